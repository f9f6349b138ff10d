/* SPDX-License-Identifier: MIT */
/* Which events each run counts, and the sets that count them. */
#ifndef PMCREAD_MEASURE_RUN_SETS_H
#define PMCREAD_MEASURE_RUN_SETS_H

#include <pmcshim-measure.h>

#include "measure/measurement.h"

struct stat_plan {
	struct pmcshim_passes *passes;	/* with --exact */
	struct pmcshim_set *model;	/* with --exact: all the events; it never counts */
	const char *events;		/* the defaults that this machine has */
};

/* The list of the default events, whether or not this machine has them. The caller frees it. */
char *stat_default_events(const struct stat_options *options);

/*
 * These two describe the events in @result, and die if the events are refused. @pid is the process
 * or thread to count. With --per-thread, one that has just ended gives NULL.
 */
void stat_plan(struct stat_plan *plan, struct stat_result *result);
struct pmcshim_set *stat_open(struct stat_plan *plan, unsigned int pass, struct stat_result *result,
			      int pid);
void stat_plan_free(struct stat_plan *plan);

#endif
