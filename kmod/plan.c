// SPDX-License-Identifier: GPL-2.0-only
#include "plan.h"

static bool hidden(const struct pmcshim_plan *plan, const struct pmcshim_set *set)
{
	return (plan->key & PMCSHIM_KEY_EXPOSED) && set->privileged && set->hardware;
}

static void hide(const struct pmcshim_set *set, u8 *taps)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++)
		taps[i] = set->events[i].type == PMCSHIM_EVENT_SOFTWARE ? PMCSHIM_TAP_SOFTWARE :
									  PMCSHIM_TAP_HIDDEN;
}

/* Admission has made sure that this fits, unless a CPU has since come up with less. */
static void place_exact(struct pmcshim_plan *plan, struct pmcshim_draft *draft,
			struct pmcshim_member *member, u8 *taps)
{
	struct pmcshim_set *set = member->set;

	if (pmcshim_draft_add(draft, set, 0, set->nr_events, taps) || !pmcshim_set_samples(set) ||
	    taps[0] == PMCSHIM_TAP_ABSENT)
		return;
	plan->samplers[plan->nr_samplers++] =
		(struct pmcshim_plan_sampler){ .member = member, .set = set };
}

/* Give each running member an entry, and place the exact ones. Returns the taps in use. */
static unsigned int enter(struct pmcshim_plan *plan, struct pmcshim_draft *draft,
			  struct pmcshim_members *members, unsigned int nr_taps)
{
	unsigned int i;

	pmcshim_for_each_member(i, members) {
		struct pmcshim_set *set = members->at[i].set;
		struct pmcshim_entry *entry;

		if (!READ_ONCE(set->enabled) || members->at[i].awaits_exec)
			continue;
		entry = &plan->entries[plan->nr_entries++];
		*entry = (struct pmcshim_entry){ .set = set, .first_tap = nr_taps };
		if (nr_taps + set->nr_events > PMCSHIM_MAX_TAPS) {
			entry->tapless = true;
			continue;
		}
		if (hidden(plan, set))
			hide(set, &plan->taps[nr_taps]);
		else if (!(set->options & PMCSHIM_SET_MULTIPLEX))
			place_exact(plan, draft, &members->at[i], &plan->taps[nr_taps]);
		plan->software |= set->software;
		nr_taps += set->nr_events;
	}
	return nr_taps;
}

/*
 * Offer counters to the multiplexed groups numbered @from to @to - 1. The first to go
 * without is served first in the next turn, unless it went without even in that place.
 */
static void place_groups(struct pmcshim_plan *plan, struct pmcshim_draft *draft,
			 unsigned int from, unsigned int to)
{
	unsigned int i, first, end, group = 0;

	for (i = 0; i < plan->nr_entries; i++) {
		const struct pmcshim_entry *entry = &plan->entries[i];
		const struct pmcshim_set *set = entry->set;

		if (!(set->options & PMCSHIM_SET_MULTIPLEX) || entry->tapless || hidden(plan, set))
			continue;
		for (first = 0; first < set->nr_events; first = end, group++) {
			end = pmcshim_set_group_end(set, first);
			if (group < from || group >= to)
				continue;
			if (pmcshim_draft_add(draft, set, first, end,
					      &plan->taps[entry->first_tap]) &&
			    plan->next_rotor == plan->rotor)
				plan->next_rotor = group;
		}
	}
}

/* Turn needs into slots, the counting ones first. @slot_of maps the former to the latter. */
static void fill_bank(struct pmcshim_bank *bank, const struct pmcshim_draft *draft, u8 *slot_of)
{
	unsigned int i, counting = 0, sampling = draft->nr_needs - hweight32(draft->sampling);

	bank->nr_counting = sampling;
	bank->fixed = 0;
	bank->general = 0;
	bank->special = false;
	bank->any_general = false;
	for (i = 0; i < draft->nr_needs; i++) {
		const bool samples = draft->sampling & BIT(i);
		const bool general = draft->places[i].counter < PMCSHIM_FIXED_BASE;
		struct pmcshim_slot *slot;

		slot_of[i] = samples ? sampling++ : counting++;
		slot = &bank->slots[slot_of[i]];
		pmcshim_slot_init(slot, draft->needs[i], draft->places[i], draft->modes[i],
				  samples);
		bank->any_general |= general;
		if (samples)
			continue;
		bank->special |= slot->special;
		if (general)
			bank->general |= BIT_ULL(slot->counter);
		else
			bank->fixed |= slot->select;
	}
}

static void finish_entry(struct pmcshim_plan *plan, struct pmcshim_entry *entry, const u8 *slot_of)
{
	const struct pmcshim_set *set = entry->set;
	u8 *taps = &plan->taps[entry->first_tap];
	unsigned int i;

	entry->plain = true;
	entry->gated = set->gated;
	for (i = 0; i < set->nr_events; i++) {
		if (taps[i] >= PMCSHIM_MAX_COUNTERS) {
			entry->plain = false;
			entry->gated = false;
			continue;
		}
		taps[i] = slot_of[taps[i]];
		/*
		 * A reader can be moved to another core type between loading an index and
		 * RDPMC. It will retry, but only if the index did not fault there.
		 */
		if (!(pmcshim_topology.common & BIT_ULL(plan->bank.slots[taps[i]].counter)))
			entry->gated = false;
	}
	for (i = 0; i < plan->nr_samplers; i++) {
		if (plan->samplers[i].set == set && !set->ibs.unit) {
			plan->samplers[i].slot = &plan->bank.slots[taps[0]];
			taps[0] = PMCSHIM_TAP_SAMPLED;
			entry->plain = false;
		}
	}
}

void pmcshim_plan_build(struct pmcshim_plan *plan, u64 key, struct pmcshim_draft *draft,
			struct pmcshim_members *cpu, struct pmcshim_members *thread)
{
	u8 slot_of[PMCSHIM_MAX_COUNTERS];
	unsigned int i, nr_taps;

	plan->key = key;
	plan->nr_entries = 0;
	plan->nr_samplers = 0;
	plan->software = false;
	nr_taps = enter(plan, draft, cpu, 0);
	if (thread)
		enter(plan, draft, thread, nr_taps);

	plan->next_rotor = plan->rotor;
	place_groups(plan, draft, plan->rotor, UINT_MAX);
	place_groups(plan, draft, 0, plan->rotor);

	fill_bank(&plan->bank, draft, slot_of);
	for (i = 0; i < plan->nr_entries; i++) {
		if (!plan->entries[i].tapless)
			finish_entry(plan, &plan->entries[i], slot_of);
	}
	plan->counters = draft->nr_needs;
	if (plan->next_rotor != plan->rotor)
		plan->pace = PMCSHIM_PACE_ROTATE;
	else if (plan->counters || plan->nr_samplers)
		plan->pace = PMCSHIM_PACE_WATCH;
	else
		plan->pace = PMCSHIM_PACE_NONE;
}
