// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. Anyone can reach it, whatever the device's mode. */
#include <linux/cpu.h>
#include <net/genetlink.h>

#include "api/create.h"
#include "api/netlink.h"
#include "compat/compat.h"
#include "core/errno.h"
#include "core/notify.h"
#include "core/slot.h"
#include "core/validate.h"
#include "hw/dump.h"
#include "sched/admit.h"
#include "sched/cpu_state.h"

#define RULING_SIZE	(NLA_HDRLEN + 5 * nla_total_size(sizeof(u32)))

static struct genl_family family;

static bool sender_privileged(const struct sk_buff *skb)
{
	return netlink_capable(skb, CAP_PERFMON) || netlink_capable(skb, CAP_SYS_ADMIN);
}

static int put_cpus(struct sk_buff *skb, const struct cpumask *cpus)
{
	return nla_put(skb, PMCSHIM_A_CPUS, BITS_TO_LONGS(nr_cpu_ids) * sizeof(long),
		       cpumask_bits(cpus));
}

/* Sends @skb if @err is 0, and frees it otherwise. */
static int reply(struct sk_buff *skb, void *header, struct genl_info *info, int err)
{
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	genlmsg_end(skb, header);
	return genlmsg_reply(skb, info);
}

static int put_core_type(struct sk_buff *skb, unsigned int type)
{
	static struct cpumask cpus;	/* under pmcshim_sets_lock */
	struct nlattr *nest = nla_nest_start(skb, PMCSHIM_A_CORE_TYPE);
	struct pmcshim_core core;

	pmcshim_topology_get(type, &core, &cpus);
	if (!nest || nla_put_u32(skb, PMCSHIM_A_INDEX, type) ||
	    nla_put(skb, PMCSHIM_A_CORE, sizeof(core), &core) || put_cpus(skb, &cpus))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_caps(struct sk_buff *skb, bool privileged)
{
	const u32 flags = (privileged ? PMCSHIM_INFO_PRIVILEGED : 0) |
			  (pmcshim_slots_held() ? PMCSHIM_INFO_LEASED : 0);
	unsigned int type;
	int err;

	err = nla_put_u32(skb, PMCSHIM_A_ABI_VERSION, PMCSHIM_ABI_VERSION) ?:
	      nla_put_u32(skb, PMCSHIM_A_FLAGS, flags);
	for (type = 0; !err && type < pmcshim_topology.nr_types; type++)
		err = put_core_type(skb, type);
	return err;
}

static int get_caps(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(SZ_1K + PMCSHIM_MAX_CORE_TYPES * cpumask_size(),
					  GFP_KERNEL);
	const bool privileged = sender_privileged(request);
	void *header;
	int err;

	if (!skb)
		return -ENOMEM;
	header = genlmsg_put_reply(skb, info, &family, 0, PMCSHIM_CMD_GET_CAPS);
	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	err = header ? put_caps(skb, privileged) : -EMSGSIZE;
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
	return reply(skb, header, info, err);
}

static int put_ruling(struct sk_buff *skb, const struct pmcshim_ruling *ruling, unsigned int event,
		      unsigned int type, u8 counter)
{
	struct nlattr *nest = nla_nest_start(skb, PMCSHIM_A_RULING);

	if (!nest || nla_put_u32(skb, PMCSHIM_A_INDEX, event) ||
	    nla_put_u32(skb, PMCSHIM_A_CORE_INDEX, type) ||
	    nla_put_u32(skb, PMCSHIM_A_VERDICT, ruling->verdict) ||
	    nla_put_u32(skb, PMCSHIM_A_REASON, ruling->reason) ||
	    (counter != PMCSHIM_NO_COUNTER && nla_put_u32(skb, PMCSHIM_A_COUNTER, counter)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* *@verdict is what CREATE would return. The return value is about the message alone. */
static int put_dry_run(struct sk_buff *skb, struct pmcshim_set *set,
		       struct pmcshim_refusal *refusal, int *verdict)
{
	u8 counters[PMCSHIM_MAX_EVENTS];
	unsigned int i, type;
	int err = 0;

	*verdict = pmcshim_validate_events(set, refusal);
	for (type = 0; set->orders && type < set->nr_types; type++) {
		const struct pmcshim_core *core = &pmcshim_topology.types[type].core;

		memset(counters, PMCSHIM_NO_COUNTER, sizeof(counters));
		if (!*verdict)
			*verdict = pmcshim_admit_alone(set, type, core->counters, counters,
						       refusal);
		for (i = 0; !err && i < set->nr_events; i++) {
			const struct pmcshim_ruling *ruling = pmcshim_set_ruling(set, i, type);

			if (ruling)
				err = put_ruling(skb, ruling, i, type, counters[i]);
		}
	}
	if (!err && refusal->reason)
		err = nla_put(skb, PMCSHIM_A_REFUSAL, sizeof(*refusal), refusal);
	return err;
}

/* The rules' own sentence on the very case says more than the reason's. */
static const char *refusal_text(const struct pmcshim_set *set,
				const struct pmcshim_refusal *refusal)
{
	const struct pmcshim_ruling *ruling = NULL;

	if (refusal->core_type >= 0)
		ruling = pmcshim_set_ruling(set, refusal->event, refusal->core_type);
	if (ruling && ruling->reason == refusal->reason && ruling->note)
		return ruling->note;
	return pmcshim_reason_text(refusal->reason);
}

static struct pmcshim_set *set_from_request(struct genl_info *info)
{
	const struct nlattr *events = info->attrs[PMCSHIM_A_EVENTS];
	const struct nlattr *flags = info->attrs[PMCSHIM_A_FLAGS];
	struct pmcshim_event *copy;

	if (!events || !nla_len(events) || nla_len(events) % sizeof(*copy)) {
		GENL_SET_ERR_MSG(info, "PMCSHIM_A_EVENTS must hold whole struct pmcshim_event");
		return ERR_PTR(-EINVAL);
	}
	copy = nla_memdup(events, GFP_KERNEL);
	if (!copy)
		return ERR_PTR(-ENOMEM);
	return pmcshim_set_alloc(copy, nla_len(events) / sizeof(*copy),
				 flags ? nla_get_u32(flags) : 0) ?: ERR_PTR(-ENOMEM);
}

static int validate(struct sk_buff *request, struct genl_info *info)
{
	struct pmcshim_refusal refusal = PMCSHIM_NO_REFUSAL;
	struct pmcshim_set *set = set_from_request(info);
	int verdict = 0, err = -ENOMEM;
	struct sk_buff *skb;
	void *header;

	if (IS_ERR(set))
		return PTR_ERR(set);
	skb = genlmsg_new(set->nr_events * PMCSHIM_MAX_CORE_TYPES * RULING_SIZE +
			  nla_total_size(sizeof(refusal)), GFP_KERNEL);
	if (skb) {
		header = genlmsg_put_reply(skb, info, &family, 0, PMCSHIM_CMD_VALIDATE);
		cpus_read_lock();
		err = header ? put_dry_run(skb, set, &refusal, &verdict) : -EMSGSIZE;
		cpus_read_unlock();
		err = reply(skb, header, info, err);
	}
	if (!err && refusal.reason && info->extack)
		info->extack->_msg = refusal_text(set, &refusal);
	pmcshim_set_put(set);
	return err ?: verdict;
}

static void *start_part(struct sk_buff *skb, struct netlink_callback *cb, u8 command)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
			   NLM_F_MULTI, command);
}

static int end_part(struct sk_buff *skb, void *header, bool failed)
{
	if (failed) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int put_target(struct sk_buff *skb, const struct pmcshim_set *set)
{
	pid_t target;

	if (!set->task)
		return put_cpus(skb, set->cpus);
	target = set->scope == PMCSHIM_SCOPE_PROCESS ? task_tgid_vnr(set->task) :
						       task_pid_vnr(set->task);
	return nla_put_u32(skb, PMCSHIM_A_TARGET, target) ?:
	       nla_put_u32(skb, PMCSHIM_A_THREADS, atomic_read(&set->nr_threads));
}

static int put_set(struct sk_buff *skb, struct netlink_callback *cb, const struct pmcshim_set *set)
{
	const u32 flags = (set->options & ~PMCSHIM_SET_DISABLED) |
			  (set->enabled ? 0 : PMCSHIM_SET_DISABLED);
	void *header = start_part(skb, cb, PMCSHIM_CMD_GET_SETS);

	if (!header)
		return -EMSGSIZE;
	return end_part(skb, header,
			nla_put_u32(skb, PMCSHIM_A_SET_ID, set->id) ||
			nla_put_u32(skb, PMCSHIM_A_UID,
				    from_kuid_munged(current_user_ns(), set->cred->uid)) ||
			nla_put_u32(skb, PMCSHIM_A_PID, pid_vnr(set->pid)) ||
			nla_put_u32(skb, PMCSHIM_A_SCOPE, set->scope) ||
			nla_put_u32(skb, PMCSHIM_A_FLAGS, flags) ||
			nla_put(skb, PMCSHIM_A_EVENTS, set->nr_events * sizeof(*set->events),
				set->events) ||
			put_target(skb, set));
}

static int start_sets(struct netlink_callback *cb)
{
	cb->min_dump_alloc = PMCSHIM_MAX_EVENTS * sizeof(struct pmcshim_event) + cpumask_size() +
			     SZ_256;
	return 0;
}

static int dump_sets(struct sk_buff *skb, struct netlink_callback *cb)
{
	const bool privileged = sender_privileged(cb->skb);
	struct pmcshim_set *set;
	unsigned long id;
	int err = 0;

	mutex_lock(&pmcshim_sets_lock);
	xa_for_each_start(&pmcshim_sets, id, set, cb->args[0]) {
		if (privileged || (!set->privileged && uid_eq(set->cred->uid, current_uid())))
			err = put_set(skb, cb, set);
		if (err)
			break;
		cb->args[0] = id + 1;
	}
	mutex_unlock(&pmcshim_sets_lock);
	return skb->len ?: err;
}

static void read_regs(void *dump)
{
	const struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	pmcshim_hw_dump(dump, &cpu->hw.layout, &pmcshim_topology.types[cpu->hw.type]);
}

static int put_reg(struct sk_buff *skb, const struct pmcshim_reg *reg)
{
	struct nlattr *nest = nla_nest_start(skb, PMCSHIM_A_REG);

	if (!nest || nla_put_u32(skb, PMCSHIM_A_MSR, reg->msr) ||
	    nla_put_string(skb, PMCSHIM_A_NAME, reg->name) ||
	    nla_put_u64_64bit(skb, PMCSHIM_A_VALUE, reg->value, PMCSHIM_A_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_regs(struct sk_buff *skb, struct netlink_callback *cb, unsigned int cpu,
		    struct pmcshim_dump *dump)
{
	void *header = start_part(skb, cb, PMCSHIM_CMD_GET_REGS);
	unsigned int i;
	int err;

	if (!header)
		return -EMSGSIZE;
	err = smp_call_function_single(cpu, read_regs, dump, true) ?:
	      nla_put_u32(skb, PMCSHIM_A_CPU, cpu) ?:
	      nla_put_u32(skb, PMCSHIM_A_CORE_INDEX, pmcshim_cpu(cpu)->hw.type);
	for (i = 0; !err && i < dump->nr_regs; i++)
		err = put_reg(skb, &dump->regs[i]);
	return end_part(skb, header, err);
}

static int start_regs(struct netlink_callback *cb)
{
	if (!sender_privileged(cb->skb)) {
		NL_SET_ERR_MSG(cb->extack, "reading the PMU's registers needs CAP_PERFMON");
		return -EPERM;
	}
	cb->min_dump_alloc = SZ_4K;
	return 0;
}

static int dump_regs(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pmcshim_dump *dump = kmalloc(sizeof(*dump), GFP_KERNEL);
	unsigned int cpu;
	int err = 0;

	if (!dump)
		return -ENOMEM;
	cpus_read_lock();
	for (cpu = cb->args[0]; cpu < nr_cpu_ids; cpu++) {
		if (cpu_online(cpu) && pmcshim_cpu(cpu)->hw.type != PMCSHIM_NO_TYPE)
			err = put_regs(skb, cb, cpu, dump);
		if (err)
			break;
	}
	cpus_read_unlock();
	cb->args[0] = cpu;
	kfree(dump);
	return skb->len ?: err;
}

static const struct nla_policy validate_policy[] = {
	[PMCSHIM_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, PMCSHIM_SET_MULTIPLEX),
	[PMCSHIM_A_EVENTS] = {
		.type = NLA_BINARY,
		.len = PMCSHIM_MAX_EVENTS * sizeof(struct pmcshim_event),
	},
};

static const struct genl_ops ops[] = {
	{
		.cmd = PMCSHIM_CMD_GET_CAPS,
		.doit = get_caps,
	}, {
		.cmd = PMCSHIM_CMD_VALIDATE,
		.doit = validate,
		.policy = validate_policy,
		.maxattr = ARRAY_SIZE(validate_policy) - 1,
	}, {
		.cmd = PMCSHIM_CMD_GET_SETS,
		.start = start_sets,
		.dumpit = dump_sets,
	}, {
		.cmd = PMCSHIM_CMD_GET_REGS,
		.start = start_regs,
		.dumpit = dump_regs,
	},
};

static const struct genl_multicast_group groups[] = {
	{ .name = PMCSHIM_GENL_NOTICES, PMCSHIM_GENL_GROUP_GUARD },
};

static struct genl_family family __ro_after_init = {
	.name = PMCSHIM_GENL_NAME,
	.version = PMCSHIM_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = PMCSHIM_GENL_GROUPS_GUARDED ? ARRAY_SIZE(groups) : 0,
};

int __init pmcshim_netlink_init(void)
{
	pmcshim_notify_init(&family);
	return genl_register_family(&family);
}

void pmcshim_netlink_exit(void)
{
	pmcshim_notify_exit();
	genl_unregister_family(&family);
}
