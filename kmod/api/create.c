// SPDX-License-Identifier: GPL-2.0-only
/* A set's life: what it takes, in which order, and how it gives everything back. */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "api/create.h"
#include "core/access.h"
#include "core/defer.h"
#include "core/errno.h"
#include "core/quota.h"
#include "core/rdpmc.h"
#include "core/validate.h"
#include "sample/mmap_record.h"
#include "sample/nmi.h"
#include "sample/ring.h"
#include "sample/signal.h"
#include "sched/admit.h"
#include "sched/attach.h"
#include "sched/cpu.h"
#include "sched/hotplug.h"
#include "sched/msr_probe.h"
#include "sched/reserve.h"
#include "sched/task_probes.h"

#define KNOWN_OPTIONS	(PMCSHIM_SET_DISABLED | PMCSHIM_SET_ON_EXEC | PMCSHIM_SET_CHILDREN | \
			 PMCSHIM_SET_MULTIPLEX | PMCSHIM_SET_SAMPLE | PMCSHIM_SET_ALLOW_REFUSED)

/* pmcshim_set.holds */
enum {
	HOLDS_CHARGE = BIT(0),
	HOLDS_TASK_PROBES = BIT(1),
	HOLDS_RECORD_PROBES = BIT(2),
	HOLDS_MSR_PROBE = BIT(3),
	HOLDS_GUARD = BIT(4),
	HOLDS_TARGET = BIT(5),
	HOLDS_NMI = BIT(6),
	HOLDS_SLOTS = BIT(7),
};

/*
 * Privileged sets whose counters can be loaded while other people's programs run. While there
 * are any, no unprivileged address space gains RDPMC. One that had it before keeps it, since
 * its inline reads would fault; there the planner leaves privileged counters out instead.
 */
static unsigned int nr_guarded;

/* PREEMPT_RT runs this in a thread. The RCU read section keeps the set from being freed. */
static void wake_readers(struct irq_work *work)
{
	rcu_read_lock();
	wake_up_interruptible_all(&container_of(work, struct pmcshim_set, wake_work)->readers);
	rcu_read_unlock();
}

static void free_memory(struct rcu_head *rcu)
{
	struct pmcshim_set *set = container_of(rcu, struct pmcshim_set, rcu);

	if (set->task)
		put_task_struct(set->task);
	kfree(set);
}

static void free_set(void *argument)
{
	struct pmcshim_set *set = argument;

	/* On PREEMPT_RT each of these takes a grace period, queued or not. */
	if (set->polled)
		irq_work_sync(&set->wake_work);
	if (set->sampling.signal)
		irq_work_sync(&set->signal_work);
	if (set->cred) {
		put_cred(set->cred);
		mmdrop(set->mm);
		put_pid(set->pid);
		put_pid_ns(set->pid_ns);
	}
	free_page((unsigned long)set->page);
	free_percpu(set->totals);
	kfree(set->solo);
	kvfree(set->orders);
	kvfree(set->events);
	free_cpumask_var(set->slot_cpus);
	free_cpumask_var(set->cpus);
	/* An irq_work can run on two CPUs at once, and irq_work_sync() waits for only one. */
	call_rcu(&set->rcu, free_memory);
}

static void release_set(struct kref *refs)
{
	struct pmcshim_set *set = container_of(refs, struct pmcshim_set, refs);

	WARN_ON_ONCE(atomic_read(&set->nr_threads));
	pmcshim_mmap_records_free(set);
	pmcshim_rings_free(set);
	if (set->holds & HOLDS_CHARGE) {
		mutex_lock(&pmcshim_sets_lock);
		pmcshim_quota_uncharge(set);
		mutex_unlock(&pmcshim_sets_lock);
	}
	pmcshim_defer_on_rt(free_set, set);
}

/* A set that has events and nothing else, which is enough to check them. */
struct pmcshim_set *pmcshim_set_alloc(struct pmcshim_event *events, unsigned int nr_events,
				      u32 options)
{
	struct pmcshim_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);

	if (!set || !zalloc_cpumask_var(&set->cpus, GFP_KERNEL_ACCOUNT) ||
	    !zalloc_cpumask_var(&set->slot_cpus, GFP_KERNEL_ACCOUNT)) {
		if (set)
			free_cpumask_var(set->cpus);
		kfree(set);
		kvfree(events);
		return NULL;
	}
	set->events = events;
	set->nr_events = nr_events;
	set->options = options;
	kref_init(&set->refs);
	set->release = release_set;
	init_waitqueue_head(&set->readers);
	init_irq_work(&set->wake_work, wake_readers);
	pmcshim_signal_init(set);
	return set;
}

static void note_creator(struct pmcshim_set *set)
{
	set->cred = get_current_cred();
	set->mm = current->mm;
	mmgrab(set->mm);
	set->pid = get_pid(task_tgid(current));
	set->pid_ns = get_pid_ns(task_active_pid_ns(current));
	set->privileged = pmcshim_access_privileged();
}

static int find_cpus(struct pmcshim_set *set, const struct cpumask *cpus,
		     struct pmcshim_refusal *refusal)
{
	if (set->options & (PMCSHIM_SET_ON_EXEC | PMCSHIM_SET_CHILDREN))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_MALFORMED);
	if (cpus && (cpumask_empty(cpus) || !cpumask_subset(cpus, cpu_online_mask)))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_NO_CPU);
	cpumask_copy(set->cpus, cpus ?: cpu_possible_mask);
	return 0;
}

static int find_target(struct pmcshim_set *set, pid_t nr, const struct cpumask *cpus,
		       struct pmcshim_refusal *refusal)
{
	struct pid *pid;

	if (set->scope == PMCSHIM_SCOPE_CPUS && !nr)
		return find_cpus(set, cpus, refusal);
	if (set->scope >= PMCSHIM_SCOPE_CPUS || cpus || nr < 0)
		return pmcshim_refuse(refusal, PMCSHIM_REASON_MALFORMED);

	cpumask_copy(set->cpus, cpu_possible_mask);
	pid = nr ? find_get_pid(nr) : get_task_pid(current, PIDTYPE_PID);
	set->task = get_pid_task(pid, PIDTYPE_PID);
	put_pid(pid);
	return set->task ? 0 : pmcshim_refuse(refusal, PMCSHIM_REASON_NO_TASK);
}

static bool is_solo(const struct pmcshim_set *set)
{
	return set->scope == PMCSHIM_SCOPE_THREAD && !(set->options & PMCSHIM_SET_CHILDREN);
}

static bool is_callers_own(const struct pmcshim_set *set)
{
	return is_solo(set) && set->task == current;
}

/* As if every counter worked, and nobody else held one. */
static int check_fit(const struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	unsigned int type;
	int err = 0;

	for (type = 0; !err && type < set->nr_types; type++)
		err = pmcshim_admit_alone(set, type, pmcshim_topology.types[type].core.counters,
					  NULL, refusal);
	return err;
}

static int check_request(struct pmcshim_set *set, const struct pmcshim_ioc_create *request,
			 const struct cpumask *cpus, struct pmcshim_refusal *refusal)
{
	int err;

	if (set->options & ~KNOWN_OPTIONS)
		return pmcshim_refuse(refusal, PMCSHIM_REASON_MALFORMED);
	cpus_read_lock();
	err = find_target(set, request->pid, cpus, refusal) ?:
	      pmcshim_validate_events(set, refusal) ?:
	      pmcshim_validate_sampling(set, refusal) ?:
	      check_fit(set, refusal);
	cpus_read_unlock();
	if (!err && set->sampling.signal && !is_callers_own(set))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_MALFORMED);
	return err ?: pmcshim_access_check(set, refusal);
}

static int allocate(struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	const size_t size = struct_size(set->solo, events, set->nr_events);
	int err;

	set->locked_pages = pmcshim_rings_pages(set, pmcshim_mmap_records_size(set));
	mutex_lock(&pmcshim_sets_lock);
	err = pmcshim_quota_charge(set, refusal);
	mutex_unlock(&pmcshim_sets_lock);
	if (err)
		return err;
	set->holds |= HOLDS_CHARGE;

	if (is_solo(set))
		set->solo = kzalloc(size, GFP_KERNEL_ACCOUNT);
	else
		set->totals = __alloc_percpu_gfp(size, __alignof__(struct pmcshim_totals),
						 GFP_KERNEL_ACCOUNT);
	set->page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (!set->page || (!set->solo && !set->totals))
		return -ENOMEM;
	set->page->abi_version = PMCSHIM_ABI_VERSION;
	set->page->nr_events = set->nr_events;
	return pmcshim_rings_alloc(set) ?: pmcshim_mmap_records_alloc(set);
}

static int take_machine(struct pmcshim_set *set)
{
	int err = pmcshim_probes_get(&pmcshim_task_probes);

	if (err)
		return err;
	set->holds |= HOLDS_TASK_PROBES;

	if (pmcshim_set_samples(set)) {
		err = pmcshim_nmi_get(set);
		if (err)
			return err;
		set->holds |= HOLDS_NMI;
	}
	if (set->sampling.flags & PMCSHIM_SAMPLE_TASKS) {
		err = pmcshim_probes_get(&pmcshim_record_probes);
		if (err)
			return err;
		set->holds |= HOLDS_RECORD_PROBES;
	}
	if (!set->hardware)
		return 0;

	err = pmcshim_grants_prepare() ?: pmcshim_probes_get(&pmcshim_msr_probes);
	if (err)
		return err;
	set->holds |= HOLDS_MSR_PROBE;
	if (set->privileged && (!set->task || !same_thread_group(set->task, current) ||
				(set->options & PMCSHIM_SET_CHILDREN))) {
		nr_guarded++;
		set->holds |= HOLDS_GUARD;
	}
	return 0;
}

static int take_target(struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	int err = 0;

	if (set->ibs.unit && pmcshim_nmi_ibs_busy(set))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_IBS_BUSY);
	if (set->scope == PMCSHIM_SCOPE_CPUS && !pmcshim_cpus_join(set))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_TARGET_FULL);
	set->holds |= HOLDS_TARGET;
	if (set->task)
		err = pmcshim_attach(set, refusal);
	else
		cpumask_copy(set->slot_cpus, set->cpus);
	if (err || !set->hardware)
		return err ?: pmcshim_admit(set, refusal);
	set->holds |= HOLDS_SLOTS;
	return pmcshim_reserve(set, refusal);
}

/* Going without RDPMC is no error: no key fits the gate then, and reads use the ioctl. */
static void take_rdpmc(struct pmcshim_set *set, u32 reader_key)
{
	set->gated = is_callers_own(set) && !set->software &&
		     set->nr_events <= PMCSHIM_PAGE_EVENTS &&
		     !(set->options & (PMCSHIM_SET_MULTIPLEX | PMCSHIM_SET_SAMPLE |
				       PMCSHIM_SET_ON_EXEC));
	if (!set->gated)
		return;
	set->page_gate = &set->page->gate[set->nr_events - 1];
	set->gate = PMCSHIM_GATE_FIRST;
	if (!reader_key)
		return;
	set->grant = pmcshim_grant_get(set->privileged, nr_guarded && !set->privileged);
	if (!set->grant)
		return;
	if (pmcshim_grant_works()) {
		set->gate |= reader_key;
	} else {
		pmcshim_grant_put(set->grant);
		set->grant = NULL;
	}
}

static void set_enabled(struct pmcshim_set *set, bool enabled)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	WRITE_ONCE(set->enabled, enabled);
	if (set->task)
		pmcshim_attach_refresh(set);
	else
		on_each_cpu_mask(set->cpus, pmcshim_cpu_replan, NULL, true);
}

static int start(struct pmcshim_set *set, u32 reader_key, struct pmcshim_refusal *refusal)
{
	static u32 next_id;
	int err;

	err = xa_alloc_cyclic(&pmcshim_sets, &set->id, set, xa_limit_31b, &next_id, GFP_KERNEL);
	if (err < 0) {
		set->id = 0;
		return err;
	}
	err = take_machine(set);
	if (err)
		return err == -ETIMEDOUT ? pmcshim_refuse(refusal, PMCSHIM_REASON_NO_LOCK) : err;

	cpus_read_lock();
	err = take_target(set, refusal);
	if (!err) {
		take_rdpmc(set, reader_key);
		if (pmcshim_hotplug_paused() || set->smt != pmcshim_topology.smt)
			pmcshim_set_flag(set, PMCSHIM_COUNT_INTERRUPTED);
		if (!(set->options & PMCSHIM_SET_DISABLED))
			set_enabled(set, true);
	}
	cpus_read_unlock();
	return err;
}

static void stop(struct pmcshim_set *set)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (set->stopped)
		return;
	WRITE_ONCE(set->stopped, true);
	WRITE_ONCE(set->enabled, false);

	cpus_read_lock();
	if ((set->holds & HOLDS_TARGET) && set->task)
		pmcshim_attach_refresh(set);
	else if (set->holds & HOLDS_TARGET)
		pmcshim_cpus_update(set);
	if (set->grant)
		pmcshim_grant_put(set->grant);
	if (set->holds & HOLDS_SLOTS)
		pmcshim_unreserve(set);
	cpus_read_unlock();

	if (set->holds & HOLDS_GUARD)
		nr_guarded--;
	if (set->holds & HOLDS_MSR_PROBE)
		pmcshim_probes_put(&pmcshim_msr_probes);
	if (set->holds & HOLDS_RECORD_PROBES)
		pmcshim_probes_put(&pmcshim_record_probes);
	if (set->holds & HOLDS_NMI)
		pmcshim_nmi_put(set);
	if (set->holds & HOLDS_TASK_PROBES)
		pmcshim_probes_put(&pmcshim_task_probes);
	if (set->id)
		xa_erase(&pmcshim_sets, set->id);
	pr_debug("set %u: stopped, flags %#x\n", set->id, atomic_read(&set->flags));
	wake_up_interruptible_all(&set->readers);
}

/* Fills in the outputs of @request. @cpus is NULL if the request has no mask. */
struct pmcshim_set *pmcshim_set_create(struct pmcshim_ioc_create *request,
				       struct pmcshim_event *events, const struct cpumask *cpus)
{
	struct pmcshim_set *set = pmcshim_set_alloc(events, request->nr_events, request->flags);
	struct pmcshim_refusal *refusal = &request->refusal;
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->scope = request->scope;
	set->sampling = request->sampling;
	note_creator(set);

	err = check_request(set, request, cpus, refusal) ?: allocate(set, refusal);
	if (!err) {
		mutex_lock(&pmcshim_sets_lock);
		err = start(set, request->reader_key, refusal);
		if (err)
			stop(set);
		mutex_unlock(&pmcshim_sets_lock);
	}
	pr_debug("set %u: %u events, scope %u, options %#x: error %d, reason %u\n", set->id,
		 set->nr_events, set->scope, set->options, err, refusal->reason);
	if (err) {
		pmcshim_set_put(set);
		return ERR_PTR(err);
	}
	request->id = set->id;
	request->unlisted = pmcshim_unlisted_events(set);
	request->created = set->grant ? PMCSHIM_CREATED_RDPMC : 0;
	request->sampling.period = set->sampling.period;
	return set;
}

int pmcshim_set_enable(struct pmcshim_set *set, bool enabled)
{
	int err = 0;

	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	if (set->stopped)
		err = -ENOENT;
	else if (set->enabled != enabled)
		set_enabled(set, enabled);
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
	return err;
}

/* The totals and the rings stay readable. */
void pmcshim_set_stop(struct pmcshim_set *set)
{
	mutex_lock(&pmcshim_sets_lock);
	stop(set);
	mutex_unlock(&pmcshim_sets_lock);
}
