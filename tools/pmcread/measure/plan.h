/* SPDX-License-Identifier: MIT */
/* Which events each run counts, and the sets that count them. */
#ifndef PMCREAD_MEASURE_PLAN_H
#define PMCREAD_MEASURE_PLAN_H

#include "measure/measurement.h"

/* The events that one run counts. */
struct stat_pass {
	char *events;
	unsigned int nr_events;
	unsigned int event_of[PMCSHIM_MAX_EVENTS];	/* for each of them, the result's event */
};

struct stat_plan {
	unsigned int nr_passes;
	struct stat_pass *passes;	/* with --exact */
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
