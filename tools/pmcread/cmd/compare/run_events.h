/* SPDX-License-Identifier: MIT */
/* Which events the runs count, and in which passes. */
#ifndef PMCREAD_COMPARE_RUN_EVENTS_H
#define PMCREAD_COMPARE_RUN_EVENTS_H

#include <pmcshim-events.h>
#include <pmcshim-measure.h>

#include "cmd/compare/metrics.h"
#include "cmd/compare/request.h"

struct plan {
	char *events;
	bool defaults;		/* then only the first decides, and the others may be left out */
	enum pmcshim_backend backend;
	struct pmcshim_passes *passes;
	struct quantity quantities[PMCSHIM_MAX_EVENTS];
	bool unlisted[PMCSHIM_MAX_EVENTS];
	size_t nr_shown;	/* the events after these are there only for the metrics */
	struct metrics metrics;
};

/* The events of one pass, by their indexes in the plan. */
struct pass {
	const char *list;
	size_t nr_events;
	size_t events[PMCSHIM_MAX_EVENTS];
	size_t nr_shown;	/* those that get a row come first */
	/* The command's regions count the first few of them. */
	const char *region_list;
	size_t nr_region_events;
};

/* These die if the events cannot be counted. */
void plan_make(struct plan *plan, const struct compare_request *request, const char *core_type,
	       struct comparison *comparison);
/* Plan again, and leave as many counters free for the command itself. */
void plan_leave_room(struct plan *plan, struct comparison *comparison);
struct pmcshim_set *plan_open(const struct plan *plan, const struct pass *pass, int pid);

/* What gets a row: the events, and then the metrics. The caller frees the array. */
struct quantity *plan_quantities(const struct plan *plan, size_t *n);
struct pass plan_pass(const struct plan *plan, size_t index);
void plan_free(struct plan *plan);

#endif
