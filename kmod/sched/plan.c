// SPDX-License-Identifier: GPL-2.0-only
#include "sched/plan.h"

static bool hidden(const struct pmcshim_plan *plan, const struct pmcshim_set *set)
{
	return (plan->key & PMCSHIM_KEY_EXPOSED) && set->privileged && set->hardware;
}

static void hide(const struct pmcshim_set *set, u8 *sources)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++)
		sources[i] = set->events[i].type == PMCSHIM_EVENT_SOFTWARE ?
			     PMCSHIM_SOURCE_SOFTWARE : PMCSHIM_SOURCE_HIDDEN;
}

/* Admission has made sure that this fits, unless perf has left this CPU too few slots. */
static void place_exact(struct pmcshim_plan *plan, struct pmcshim_placement *placement,
			struct pmcshim_binding *binding, u8 *sources)
{
	struct pmcshim_set *set = binding->set;

	if (pmcshim_placement_add(placement, set, 0, set->nr_events, sources) ||
	    !pmcshim_set_samples(set) || sources[0] == PMCSHIM_SOURCE_ABSENT)
		return;
	plan->samplers[plan->nr_samplers++] =
		(struct pmcshim_planned_sampler){ .set = set, .interval = &binding->interval };
}

/* Give each enabled set an entry, and place the exact ones. Returns the sources in use. */
static unsigned int add_entries(struct pmcshim_plan *plan, struct pmcshim_placement *placement,
				struct pmcshim_bindings *bindings, unsigned int nr_sources)
{
	unsigned int i;

	pmcshim_for_each_binding(i, bindings) {
		struct pmcshim_set *set = bindings->at[i].set;
		struct pmcshim_entry *entry;

		if (!READ_ONCE(set->enabled) || bindings->at[i].awaits_exec)
			continue;
		entry = &plan->entries[plan->nr_entries++];
		*entry = (struct pmcshim_entry){ .set = set, .first_source = nr_sources };
		if (nr_sources + set->nr_events > PMCSHIM_MAX_SOURCES) {
			entry->no_room = true;
			continue;
		}
		if (hidden(plan, set))
			hide(set, &plan->sources[nr_sources]);
		else if (!(set->options & PMCSHIM_SET_MULTIPLEX))
			place_exact(plan, placement, &bindings->at[i], &plan->sources[nr_sources]);
		plan->software |= set->software;
		nr_sources += set->nr_events;
	}
	return nr_sources;
}

/*
 * Offer counters to the multiplexed groups numbered @from to @to - 1. The first to go
 * without is served first in the next turn, unless it went without even in that place.
 */
static void place_groups(struct pmcshim_plan *plan, struct pmcshim_placement *placement,
			 unsigned int from, unsigned int to)
{
	unsigned int i, first, end, group = 0;

	for (i = 0; i < plan->nr_entries; i++) {
		const struct pmcshim_entry *entry = &plan->entries[i];
		const struct pmcshim_set *set = entry->set;

		if (!(set->options & PMCSHIM_SET_MULTIPLEX) || entry->no_room || hidden(plan, set))
			continue;
		for (first = 0; first < set->nr_events; first = end, group++) {
			end = pmcshim_set_group_end(set, first);
			if (group < from || group >= to)
				continue;
			if (pmcshim_placement_add(placement, set, first, end,
						  &plan->sources[entry->first_source]) &&
			    plan->next_rotor == plan->rotor)
				plan->next_rotor = group;
		}
	}
}

static void finish_entry(struct pmcshim_plan *plan, struct pmcshim_entry *entry)
{
	const struct pmcshim_set *set = entry->set;
	u8 *sources = &plan->sources[entry->first_source];
	unsigned int i;

	entry->plain = true;
	for (i = 0; i < set->nr_events; i++) {
		entry->plain &= sources[i] < PMCSHIM_MAX_COUNTERS;
		plan->lacking |= sources[i] == PMCSHIM_SOURCE_WAITING;
	}
	entry->gated = set->gated && entry->plain;
	for (i = 0; entry->gated && i < set->nr_events; i++)
		plan->bank.jobs[sources[i]].gated = true;
	for (i = 0; i < plan->nr_samplers; i++) {
		if (plan->samplers[i].set == set && !set->ibs.unit)
			plan->samplers[i].job = &plan->bank.jobs[sources[0]];
	}
}

void pmcshim_plan_build(struct pmcshim_plan *plan, u64 key, struct pmcshim_placement *placement,
			struct pmcshim_bindings *cpu_sets, struct pmcshim_bindings *thread_sets)
{
	unsigned int i, nr_sources;

	plan->key = key;
	plan->nr_entries = 0;
	plan->nr_samplers = 0;
	plan->software = false;
	plan->lacking = false;
	nr_sources = add_entries(plan, placement, cpu_sets, 0);
	if (thread_sets)
		add_entries(plan, placement, thread_sets, nr_sources);

	plan->next_rotor = plan->rotor;
	place_groups(plan, placement, plan->rotor, UINT_MAX);
	place_groups(plan, placement, 0, plan->rotor);

	pmcshim_placement_fill(placement, &plan->bank);
	for (i = 0; i < plan->nr_entries; i++) {
		if (!plan->entries[i].no_room)
			finish_entry(plan, &plan->entries[i]);
	}
	plan->counters = placement->nr_needs;
	plan->lone = plan->nr_entries == 1 && plan->entries->plain && !plan->nr_samplers &&
		     plan->entries->set->nr_events == placement->nr_needs;
	for (i = 0; plan->lone && i < placement->nr_needs; i++)
		plan->lone = plan->sources[i] == i;
	if (plan->next_rotor != plan->rotor)
		plan->pace = PMCSHIM_PACE_ROTATE;
	else if (plan->counters || plan->nr_samplers || plan->lacking)
		plan->pace = PMCSHIM_PACE_WATCH;
	else
		plan->pace = PMCSHIM_PACE_NONE;
}
