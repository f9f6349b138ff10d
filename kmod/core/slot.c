// SPDX-License-Identifier: GPL-2.0-only
/*
 * hw/bank.h explains what a slot is. It relies on how perf's x86 driver works, which is no
 * kernel ABI. So each new slot is checked against those assumptions, and one failure makes the
 * module refuse counters for as long as it is loaded.
 */
#include <linux/cred.h>
#include <linux/sched/task.h>

#include "core/defer.h"
#include "core/notify.h"
#include "core/slot.h"
#include "hw/follow.h"
#include "hw/selftest.h"

#define AMD_PAIR_EVENT		0x003
#define LEAF_PERFMON		0xa

/* What perf's tables know each fixed counter by. */
static const u16 fixed_events[PMCSHIM_MAX_FIXED] = {
	0x00c0, 0x003c, 0x0300, 0x0400, 0x0073, 0x019c, 0x02c2, 0x0800,
};

static const struct cred *perf_cred;
static struct pmu *pmus[PMCSHIM_MAX_CORE_TYPES];
static struct pmu *any_pmu;
static unsigned int nr_slots;
static perf_overflow_handler_t on_overflow;
static bool distrusted;

bool pmcshim_slots_held(void)
{
	return nr_slots;
}

struct pmu *pmcshim_slots_pmu(void)
{
	return READ_ONCE(any_pmu);
}

/* A self-check has failed. No slot is taken from now on. */
int pmcshim_slots_distrust(const char *why)
{
	if (!distrusted)
		pr_warn("not counting: %s\n", why);
	distrusted = true;
	return -EOPNOTSUPP;
}

/* Disabled. Who may count what is the module's decision, so perf sees the kernel's credentials. */
static struct perf_event *create_event(unsigned int cpu, u32 type, u64 config, u64 extra)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.config1 = extra,
		.disabled = 1,
		.pinned = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
	};
	const struct cred *own = override_creds(perf_cred);
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, NULL,
								    on_overflow, NULL);

	revert_creds(own);
	return event;
}

static void release_event(void *event)
{
	perf_event_release_kernel(event);
}

/* Its counter is free on return, even if its memory is not. */
static void destroy_event(struct perf_event *event)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		perf_event_disable(event);
	pmcshim_defer_on_rt(release_event, event);
}

/* Each core type of a hybrid CPU has its own PMU. A generic event finds the one of its CPU. */
static int find_pmu(unsigned int cpu, unsigned int type)
{
	static const u64 events[] = { PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES };
	struct perf_event *event = NULL;
	unsigned int i;

	if (distrusted)
		return -EOPNOTSUPP;
	if (pmus[type])
		return 0;
	for (i = 0; i < ARRAY_SIZE(events) && IS_ERR_OR_NULL(event); i++)
		event = create_event(cpu, PERF_TYPE_HARDWARE, events[i], 0);
	if (PTR_ERR(event) == -ENOENT)
		return pmcshim_slots_distrust("perf has no driver for this PMU");
	if (IS_ERR(event))
		return PTR_ERR(event);
	pmus[type] = event->pmu;
	WRITE_ONCE(any_pmu, event->pmu);
	destroy_event(event);
	return 0;
}

/*
 * A driver that is older than a hybrid CPU has one PMU for all its cores, with only the
 * counters that they have in common. The others look idle, but a slot that asked for one of them
 * would take the place of perf's own events. So forget them.
 */
__cold int pmcshim_slots_find_counters(struct pmcshim_hw *hw, unsigned int cpu)
{
	const int err = find_pmu(cpu, hw->type);

	if (!err && (pmcshim_topology.types[hw->type].core.features & PMCSHIM_FEATURE_HYBRID) &&
	    !strcmp(pmus[hw->type]->name, "cpu")) {
		const union cpuid10_eax general = { .full = cpuid_eax(LEAF_PERFMON) };
		const union cpuid10_edx fixed = { .full = cpuid_edx(LEAF_PERFMON) };

		hw->counters &= (BIT_ULL(general.split.num_counters) - 1) |
				(BIT_ULL(fixed.split.num_counters_fixed) - 1) << PMCSHIM_FIXED_BASE;
	}
	return err;
}

static u64 event_for(const struct pmcshim_hw *hw, unsigned int slot)
{
	if (slot >= PMCSHIM_FIRST_PAIR_SLOT)
		return AMD_PAIR_EVENT;
	if (slot >= PMCSHIM_FIRST_FIXED_SLOT)
		return fixed_events[slot - PMCSHIM_FIRST_FIXED_SLOT];
	return hw->plain_event;
}

static bool names_counter(const struct hw_perf_event *hwc)
{
	unsigned int value_of = -1, select_of = hwc->idx;

	return pmcshim_msr_role(hwc->event_base, &value_of) == PMCSHIM_ROLE_VALUE &&
	       value_of == hwc->idx &&
	       (hwc->idx >= PMCSHIM_FIXED_BASE ||
		(pmcshim_msr_role(hwc->config_base, &select_of) == PMCSHIM_ROLE_SELECT &&
		 select_of == hwc->idx));
}

/*
 * Take slot number @slot of @cpu, on @counter if perf agrees. It is not used until it has been
 * tested. -EBUSY means that perf has no room, and -EOPNOTSUPP that it cannot share at all.
 */
int pmcshim_slot_take(struct pmcshim_hw *hw, unsigned int cpu, unsigned int slot, int counter)
{
	struct perf_event *event;
	int err = find_pmu(cpu, hw->type);
	u64 epoch;

	pmcshim_assert_slots_locked();
	if (err)
		return err;
	event = create_event(cpu, pmus[hw->type]->type, event_for(hw, slot), 0);
	if (IS_ERR(event))
		return PTR_ERR(event) == -EINVAL ? -EBUSY : PTR_ERR(event);
	hw->slots[slot] = (struct pmcshim_slot){
		.plain_extra = event->hw.extra_reg,
		.plain_config = event->hw.config,
		.period = event->hw.sample_period,
		.flags = event->hw.flags,
	};

	/* As in hw/reshape.c: perf leaves an event where it last was, if that counter is free. */
	event->hw.idx = counter;
	epoch = READ_ONCE(hw->epoch);
	perf_event_enable(event);
	if (!pmcshim_slot_active(event) ||
	    (counter >= PMCSHIM_FIXED_BASE && READ_ONCE(event->hw.idx) != counter))
		err = -EBUSY;
	else if (epoch == READ_ONCE(hw->epoch))
		err = pmcshim_slots_distrust("perf's writes to the PMU do not reach the write_msr tracepoint");
	pr_debug("cpu %u: slot %u, asked for counter %d, is on %d: error %d\n", cpu, slot, counter,
		 event->hw.idx, err);
	if (err) {
		destroy_event(event);
		return err;
	}
	hw->slots[slot].event = event;
	hw->untested |= BIT(slot);
	if (!nr_slots++)
		pmcshim_notify(PMCSHIM_NOTICE_LEASE_TAKEN);
	return 0;
}

/*
 * On the slots' CPU, with no bank loaded: test the new slots, and hold those that work. Returns
 * false if perf does not behave as the module relies on.
 */
bool pmcshim_slots_test(struct pmcshim_hw *hw)
{
	bool understood = true;
	unsigned int i;

	lockdep_assert_irqs_disabled();
	for_each_bit(i, hw->untested) {
		const struct perf_event *event = hw->slots[i].event;

		understood &= !pmcshim_slot_active(event) || names_counter(&event->hw);
	}
	if (understood) {
		hw->held |= hw->untested;
		understood = pmcshim_hw_test(hw);
	}
	if (!understood)
		hw->held &= ~hw->untested;
	hw->untested = 0;
	return understood;
}

/* Give perf back the slots that their CPU no longer holds. */
void pmcshim_slots_release(struct pmcshim_hw *hw)
{
	unsigned int i;

	pmcshim_assert_slots_locked();
	for_each_bit(i, (u32)~READ_ONCE(hw->held)) {
		struct pmcshim_slot *slot = &hw->slots[i];

		if (!slot->event)
			continue;
		pr_debug("cpu %d: released slot %u\n", slot->event->cpu, i);
		destroy_event(slot->event);
		slot->event = NULL;
		if (!--nr_slots)
			pmcshim_notify(PMCSHIM_NOTICE_LEASE_RELEASED);
	}
}

/*
 * Fill in the second MSR of @order's shape. perf shares these out by numbers of its own, so it is
 * shown the real event once. -EINVAL means that it does not accept the value.
 */
int pmcshim_slot_extra(unsigned int type, struct pmcshim_order *order)
{
	const unsigned int id = cpumask_first_and(&pmcshim_topology.cpus[type], cpu_online_mask);
	const struct pmcshim_need *need = &order->ruling.need;
	struct hw_perf_event_extra *extra = &order->shape.extra;
	struct perf_event *event;
	int err;

	*extra = (struct hw_perf_event_extra){ .idx = -1 };
	if (id < nr_cpu_ids) {
		err = find_pmu(id, type);
		if (err)
			return err;
		event = create_event(id, pmus[type]->type, need->config, need->extra);
		if (IS_ERR(event))
			return PTR_ERR(event) == -ENXIO ? -EINVAL : PTR_ERR(event);
		*extra = event->hw.extra_reg;
		destroy_event(event);
	}
	/* A kernel older than the CPU has no use for the MSR itself, and writes what it is told. */
	if (!extra->reg) {
		extra->reg = need->extra_msr[0];
		extra->config = need->extra;
	}
	return 0;
}

int __init pmcshim_slots_init(perf_overflow_handler_t handler)
{
	on_overflow = handler;
	perf_cred = prepare_kernel_cred(&init_task);
	return perf_cred ? 0 : -ENOMEM;
}

void pmcshim_slots_exit(void)
{
	WARN_ON_ONCE(nr_slots);
	put_cred(perf_cred);
}
