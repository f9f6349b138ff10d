// SPDX-License-Identifier: GPL-2.0-only
#include "draft.h"

void pmcshim_draft_init(struct pmcshim_draft *draft, unsigned int type, u64 usable)
{
	draft->usable = usable;
	draft->type = type;
	draft->nr_needs = 0;
	draft->nr_samplers = 0;
	draft->ibs_units = 0;
	draft->sampling = 0;
}

static unsigned int find_twin(const struct pmcshim_draft *draft, unsigned int nr_needs,
			      const struct pmcshim_need *need, u8 modes)
{
	unsigned int i;

	for (i = 0; i < nr_needs; i++) {
		const struct pmcshim_need *other = draft->needs[i];

		if (other->config == need->config && other->extra == need->extra &&
		    other->counters == need->counters && draft->modes[i] == modes &&
		    !(draft->sampling & BIT(i)))
			break;
	}
	return i;
}

static u8 counterless_tap(const struct pmcshim_event *event)
{
	switch (event->type) {
	case PMCSHIM_EVENT_HARDWARE:
		return PMCSHIM_TAP_ABSENT;
	case PMCSHIM_EVENT_SOFTWARE:
		return PMCSHIM_TAP_SOFTWARE;
	default:
		return PMCSHIM_TAP_SAMPLED;
	}
}

static enum pmcshim_reason check_sampler(const struct pmcshim_draft *draft,
					 const struct pmcshim_set *set)
{
	if (draft->nr_samplers == PMCSHIM_MAX_SAMPLERS)
		return PMCSHIM_REASON_TARGET_FULL;
	if (set->ibs.unit && (draft->ibs_units & set->ibs.unit->cap))
		return PMCSHIM_REASON_IBS_BUSY;
	return PMCSHIM_REASON_NONE;
}

/*
 * Add events @first to @end - 1 of @set, all or none; earlier ones may move to make room.
 * @taps is indexed by event. Those that did not get their counter are left waiting.
 */
enum pmcshim_reason pmcshim_draft_add(struct pmcshim_draft *draft, const struct pmcshim_set *set,
				      unsigned int first, unsigned int end, u8 *taps)
{
	struct pmcshim_place places[PMCSHIM_MAX_COUNTERS];
	const bool samples = pmcshim_set_samples(set);
	enum pmcshim_reason reason = samples ? check_sampler(draft, set) : PMCSHIM_REASON_NONE;
	unsigned int i, n = draft->nr_needs;

	for (i = first; i < end; i++) {
		const struct pmcshim_ruling *ruling = pmcshim_set_ruling(set, i, draft->type);
		const u8 modes = set->events[i].flags & (PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL);

		if (!ruling) {
			taps[i] = counterless_tap(&set->events[i]);
			continue;
		}
		taps[i] = samples ? n : find_twin(draft, n, &ruling->need, modes);
		if (taps[i] == PMCSHIM_MAX_COUNTERS) {
			reason = PMCSHIM_REASON_TOO_MANY;
		} else if (taps[i] == n) {
			draft->needs[n] = &ruling->need;
			draft->modes[n++] = modes;
		}
	}
	if (!reason && n > draft->nr_needs) {
		reason = pmcshim_assign(draft->needs, n, draft->usable, places);
		if (!reason)
			memcpy(draft->places, places, n * sizeof(*places));
	}
	if (reason) {
		for (i = first; i < end; i++) {
			if (taps[i] < PMCSHIM_MAX_COUNTERS || taps[i] == PMCSHIM_TAP_SAMPLED)
				taps[i] = PMCSHIM_TAP_WAITING;
		}
		return reason;
	}

	if (samples) {
		draft->nr_samplers++;
		if (set->ibs.unit)
			draft->ibs_units |= set->ibs.unit->cap;
		else if (n > draft->nr_needs)
			draft->sampling |= BIT(draft->nr_needs);
	}
	draft->nr_needs = n;
	return PMCSHIM_REASON_NONE;
}
