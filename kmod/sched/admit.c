// SPDX-License-Identifier: GPL-2.0-only
/* Do the sets fit together on each CPU, and how many slots do they need there? */
#include "core/errno.h"
#include "core/slot.h"
#include "sched/admit.h"
#include "sched/cpu_state.h"

#define ALL_SLOTS	(~0U)

static void name_counters(const struct pmcshim_placement *placement, const u8 *sources,
			  unsigned int first, unsigned int end, u8 *counters)
{
	struct pmcshim_place places[PMCSHIM_MAX_COUNTERS];

	pmcshim_assign(placement->needs, placement->nr_needs, placement->usable, places);
	for (; first < end; first++)
		counters[first] = sources[first] < PMCSHIM_MAX_COUNTERS ?
				  places[sources[first]].counter : PMCSHIM_NO_COUNTER;
}

/*
 * Does @set fit on one core type with nothing else there? An exact set must fit whole, a
 * multiplexed one a group at a time. @counters, unless NULL, gets a counter for each event.
 */
int pmcshim_admit_alone(const struct pmcshim_set *set, unsigned int type, u64 usable, u8 *counters,
			struct pmcshim_refusal *refusal)
{
	const bool exact = !(set->options & PMCSHIM_SET_MULTIPLEX);
	u8 sources[PMCSHIM_MAX_EVENTS];
	struct pmcshim_placement placement;
	unsigned int first, end;

	pmcshim_placement_init(&placement, type, usable, ALL_SLOTS);
	for (first = 0; first < set->nr_events; first = end) {
		enum pmcshim_reason reason;

		if (!exact)
			pmcshim_placement_init(&placement, type, usable, ALL_SLOTS);
		end = pmcshim_set_group_end(set, first);
		reason = pmcshim_placement_add(&placement, set, first, end, sources);
		if (reason)
			return pmcshim_refuse_event(refusal, reason, first, type);
		if (counters)
			name_counters(&placement, sources, exact ? 0 : first, end, counters);
	}
	return 0;
}

/* Disabled sets count too: enabling one must never fail. @bindings may be NULL. */
static enum pmcshim_reason add_exact(struct pmcshim_placement *placement,
				     const struct pmcshim_bindings *bindings,
				     unsigned int *nr_sources, bool *multiplexed)
{
	enum pmcshim_reason reason = PMCSHIM_REASON_NONE;
	u8 sources[PMCSHIM_MAX_EVENTS];
	unsigned int i;

	for_each_bit(i, bindings ? bindings->used : 0) {
		const struct pmcshim_set *set = bindings->at[i].set;

		*nr_sources += set->nr_events;
		if (*nr_sources > PMCSHIM_MAX_SOURCES)
			return PMCSHIM_REASON_TARGET_FULL;
		if (set->options & PMCSHIM_SET_MULTIPLEX)
			*multiplexed = true;
		else
			reason = pmcshim_placement_add(placement, set, 0, set->nr_events,
						       sources) ?: reason;
	}
	if (reason == PMCSHIM_REASON_TOO_MANY || reason == PMCSHIM_REASON_EXTRA_CONFLICT)
		return PMCSHIM_REASON_COUNTERS_TAKEN;
	return reason;
}

/* Try each multiplexed group beside the exact sets alone, and in @all beside the others too. */
static bool add_groups(const struct pmcshim_placement *exact, struct pmcshim_placement *all,
		       const struct pmcshim_bindings *bindings, struct pmcshim_demand *demand)
{
	u8 sources[PMCSHIM_MAX_EVENTS];
	unsigned int i, first, end;
	bool all_fit = true;

	for_each_bit(i, bindings ? bindings->used : 0) {
		const struct pmcshim_set *set = bindings->at[i].set;

		if (!(set->options & PMCSHIM_SET_MULTIPLEX))
			continue;
		for (first = 0; first < set->nr_events; first = end) {
			struct pmcshim_placement one = *exact;

			end = pmcshim_set_group_end(set, first);
			demand->unmet |= !!pmcshim_placement_add(&one, set, first, end, sources);
			demand->least |= one.used;
			all_fit &= !pmcshim_placement_add(all, set, first, end, sources);
		}
	}
	return all_fit;
}

/* What @cpu needs while it runs a thread with the sets of @bound, which may be NULL. */
static enum pmcshim_reason measure(const struct pmcshim_cpu *cpu,
				   const struct pmcshim_bindings *bound,
				   struct pmcshim_demand *demand)
{
	struct pmcshim_placement exact, all;
	enum pmcshim_reason reason;
	bool multiplexed = false, all_fit;
	unsigned int nr_sources = 0;

	pmcshim_placement_init(&exact, cpu->hw.type, pmcshim_hw_good(&cpu->hw), ~cpu->denied);
	reason = add_exact(&exact, &cpu->bindings, &nr_sources, &multiplexed);
	reason = add_exact(&exact, bound, &nr_sources, &multiplexed) ?: reason;
	*demand = (struct pmcshim_demand){ exact.used, exact.used, exact.used, !!reason };
	if (!multiplexed)
		return reason;

	all = exact;
	all_fit = add_groups(&exact, &all, &cpu->bindings, demand);
	all_fit &= add_groups(&exact, &all, bound, demand);
	demand->wish = demand->least | all.used;
	/* Events that take turns anyway get more from two general slots than from another pair. */
	if (!all_fit && (demand->least & PMCSHIM_GENERAL_SLOTS))
		demand->wish = demand->least | PMCSHIM_GENERAL_SLOTS;
	return reason;
}

static bool cpus_are_alike(const struct pmcshim_cpu *a, const struct pmcshim_cpu *b)
{
	unsigned int i;

	if (a->hw.type != b->hw.type || a->denied != b->denied || a->hw.broken != b->hw.broken ||
	    a->bindings.used != b->bindings.used)
		return false;
	pmcshim_for_each_binding(i, &a->bindings) {
		if (a->bindings.at[i].set != b->bindings.at[i].set)
			return false;
	}
	return true;
}

/* Does some set of the thread keep slots on that CPU? */
static bool keeps_slots_on(const struct pmcshim_bindings *bound, unsigned int id)
{
	unsigned int i;

	pmcshim_for_each_binding(i, bound) {
		if (cpumask_test_cpu(id, bound->at[i].set->slot_cpus))
			return true;
	}
	return false;
}

static bool may_count_on(const struct pmcshim_set *set, const struct pmcshim_cpu *cpu)
{
	return cpu->hw.type != PMCSHIM_NO_TYPE && (!set || cpumask_test_cpu(cpu->id, set->cpus));
}

/* What one thread, or a CPU's own sets alone, need on the CPU that was measured last. */
struct measurement {
	const struct pmcshim_cpu *cpu;
	struct pmcshim_demand demand;
	enum pmcshim_reason reason;
};

static void add_demand(struct pmcshim_cpu *cpu, const struct pmcshim_bindings *bound,
		       struct measurement *last)
{
	if (!last->cpu || !cpus_are_alike(cpu, last->cpu))
		last->reason = measure(cpu, bound, &last->demand);
	last->cpu = cpu;
	if (bound && !keeps_slots_on(bound, cpu->id))
		return;
	cpu->demand.exact |= last->demand.exact;
	cpu->demand.least |= last->demand.least;
	cpu->demand.wish |= last->demand.wish;
	cpu->demand.unmet |= last->demand.unmet;
}

/* Add to each CPU's demand that of one thread, or with NULL that of its own sets alone. */
static void add_thread(const struct pmcshim_set *set, struct pmcshim_thread *thread,
		       struct pmcshim_refusal *refusal)
{
	struct measurement last = {};
	unsigned int id;

	for_each_online_cpu(id) {
		struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (!may_count_on(set, cpu) || (!thread && !cpu->bindings.used))
			continue;
		if (thread) {
			raw_spin_lock_irq(&thread->lock);
			add_demand(cpu, &thread->bindings, &last);
			raw_spin_unlock_irq(&thread->lock);
		} else {
			add_demand(cpu, NULL, &last);
		}
		if (last.reason && !refusal->reason)
			pmcshim_refuse_event(refusal, last.reason, -1, cpu->hw.type);
	}
}

static bool is_bound(struct pmcshim_thread *thread, const struct pmcshim_set *set)
{
	bool found;

	raw_spin_lock_irq(&thread->lock);
	found = pmcshim_bindings_find(&thread->bindings, set) >= 0;
	raw_spin_unlock_irq(&thread->lock);
	return found;
}

/*
 * Try @set with every set that it could meet, and leave in each of its CPUs the demand that they
 * make together. With NULL, do so for all sets. @set has joined its threads or CPUs.
 */
int pmcshim_admit(const struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	struct pmcshim_thread *thread;
	unsigned int id;

	pmcshim_assert_slots_locked();
	*refusal = PMCSHIM_NO_REFUSAL;
	for_each_online_cpu(id)
		pmcshim_cpu(id)->demand = (struct pmcshim_demand){};
	if (!set || !set->task)
		add_thread(set, NULL, refusal);

	rcu_read_lock();
	for (thread = pmcshim_thread_first(set); thread;
	     thread = pmcshim_thread_next(set, thread)) {
		if (!set || !set->task || set->solo || is_bound(thread, set))
			add_thread(set, thread, refusal);
	}
	rcu_read_unlock();
	return refusal->reason ? pmcshim_refuse(refusal, refusal->reason) : 0;
}
