/* SPDX-License-Identifier: GPL-2.0-only */
/* A placement in the making. Admission and the planner both use it, so they cannot disagree. */
#ifndef PMCSHIM_DRAFT_H
#define PMCSHIM_DRAFT_H

#include "set.h"

#define PMCSHIM_MAX_SAMPLERS	8	/* on a thread and its CPU together */

/* A tap says where an event's count comes from: a need's index, or one of these. */
enum pmcshim_tap {
	PMCSHIM_TAP_WAITING = PMCSHIM_MAX_COUNTERS,
	PMCSHIM_TAP_ABSENT,
	PMCSHIM_TAP_HIDDEN,
	PMCSHIM_TAP_SOFTWARE,
	PMCSHIM_TAP_SAMPLED,
};

struct pmcshim_draft {
	u64 usable;
	unsigned int type;
	unsigned int nr_needs;
	unsigned int nr_samplers;
	u32 ibs_units;			/* their PMCSHIM_IBS_CAP_* bits */
	u32 sampling;			/* a bit for each need that samples */
	const struct pmcshim_need *needs[PMCSHIM_MAX_COUNTERS];
	u8 modes[PMCSHIM_MAX_COUNTERS];
	struct pmcshim_place places[PMCSHIM_MAX_COUNTERS];
};

void pmcshim_draft_init(struct pmcshim_draft *draft, unsigned int type, u64 usable);
enum pmcshim_reason pmcshim_draft_add(struct pmcshim_draft *draft, const struct pmcshim_set *set,
				      unsigned int first, unsigned int end, u8 *taps);

#endif
