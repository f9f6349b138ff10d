// SPDX-License-Identifier: GPL-2.0-only
/* Admission: an exact set is accepted only if it can have its counters wherever it may run. */
#include <linux/cpu.h>

#include "admit.h"
#include "cpu.h"
#include "refusal.h"
#include "task.h"

/*
 * Does @set fit on one core type with nothing else there? An exact set must fit whole, a
 * multiplexed one a group at a time. @counters, unless NULL, gets each event's counter.
 */
int pmcshim_admit_alone(const struct pmcshim_set *set, unsigned int type, u64 usable, u8 *counters,
			struct pmcshim_refusal *refusal)
{
	const bool exact = !(set->options & PMCSHIM_SET_MULTIPLEX);
	u8 taps[PMCSHIM_MAX_EVENTS];
	struct pmcshim_draft draft;
	unsigned int i, first, end;

	pmcshim_draft_init(&draft, type, usable);
	for (first = 0; first < set->nr_events; first = end) {
		enum pmcshim_reason reason;

		if (!exact)
			pmcshim_draft_init(&draft, type, usable);
		end = pmcshim_set_group_end(set, first);
		reason = pmcshim_draft_add(&draft, set, first, end, taps);
		if (reason)
			return pmcshim_refuse_event(refusal, reason, first, type);
		for (i = exact ? 0 : first; counters && i < end; i++)
			counters[i] = taps[i] < PMCSHIM_MAX_COUNTERS ?
				      draft.places[taps[i]].counter : PMCSHIM_NO_COUNTER;
	}
	return 0;
}

/* Disabled sets count too: enabling one must never fail. */
static enum pmcshim_reason add_members(struct pmcshim_draft *draft,
				       const struct pmcshim_members *members, unsigned int *nr_taps)
{
	u8 taps[PMCSHIM_MAX_EVENTS];
	unsigned int i;

	pmcshim_for_each_member(i, members) {
		const struct pmcshim_set *set = members->at[i].set;
		enum pmcshim_reason reason;

		*nr_taps += set->nr_events;
		if (*nr_taps > PMCSHIM_MAX_TAPS)
			return PMCSHIM_REASON_TARGET_FULL;
		if (set->options & PMCSHIM_SET_MULTIPLEX)
			continue;
		reason = pmcshim_draft_add(draft, set, 0, set->nr_events, taps);
		if (reason == PMCSHIM_REASON_TOO_MANY || reason == PMCSHIM_REASON_EXTRA_CONFLICT)
			return PMCSHIM_REASON_COUNTERS_TAKEN;
		if (reason)
			return reason;
	}
	return PMCSHIM_REASON_NONE;
}

/* Try the CPU's sets alone, then under each thread that @set could share the CPU with. */
static enum pmcshim_reason admit_on(const struct pmcshim_set *set, const struct pmcshim_cpu *cpu)
{
	struct pmcshim_draft base, draft;
	struct pmcshim_context *context;
	enum pmcshim_reason reason;
	unsigned int base_taps = 0;

	pmcshim_draft_init(&base, cpu->type,
			   pmcshim_pmu_usable(&pmcshim_topology.types[cpu->type]));
	reason = add_members(&base, &cpu->members, &base_taps);

	rcu_read_lock();
	for (context = pmcshim_context_first(set); context && !reason;
	     context = pmcshim_context_next(set, context)) {
		unsigned int nr_taps = base_taps;

		raw_spin_lock_irq(&context->lock);
		if (set->scope == PMCSHIM_SCOPE_CPUS ||
		    pmcshim_members_find(&context->members, set) >= 0) {
			draft = base;
			reason = add_members(&draft, &context->members, &nr_taps);
		}
		raw_spin_unlock_irq(&context->lock);
	}
	rcu_read_unlock();
	return reason;
}

static bool alike(const struct pmcshim_cpu *a, const struct pmcshim_cpu *b)
{
	unsigned int i;

	if (a->type != b->type || a->members.used != b->members.used)
		return false;
	pmcshim_for_each_member(i, &a->members) {
		if (a->members.at[i].set != b->members.at[i].set)
			return false;
	}
	return true;
}

/* @set has joined its threads or CPUs, and is still disabled. Under the hotplug lock. */
int pmcshim_admit(const struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	const struct pmcshim_cpu *previous = NULL;
	unsigned int id;

	lockdep_assert_held(&pmcshim_sets_lock);
	for_each_online_cpu(id) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);
		enum pmcshim_reason reason;

		if (cpu->type == PMCSHIM_NO_TYPE || (previous && alike(cpu, previous)) ||
		    (set->scope == PMCSHIM_SCOPE_CPUS && !cpumask_test_cpu(id, set->cpus)))
			continue;
		reason = admit_on(set, cpu);
		if (reason)
			return pmcshim_refuse_event(refusal, reason, -1, cpu->type);
		previous = cpu;
		cond_resched();
	}
	return 0;
}
