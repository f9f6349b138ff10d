/* SPDX-License-Identifier: MIT */
/* Running the commands: the warm-up, and then pairs until the answer is sound. */
#ifndef PMCREAD_COMPARE_RUNS_H
#define PMCREAD_COMPARE_RUNS_H

#include "cmd/compare/conditions.h"
#include "cmd/compare/run_events.h"

struct runs {
	const struct compare_request *request;
	struct comparison *comparison;
	struct conditions conditions;	/* its environment is at first the least size to have */
	struct plan plan;
	char **words[NR_SIDES];		/* NULL for a side that is not run */
	bool region_reports;		/* tell the commands where to write them */

	/* Private. */
	char *report_setting;
	char **environments[NR_SIDES][PMCSHIM_MAX_EVENTS];	/* for each pass */
};

/* These two return 0, or the signal that stopped them. They die if a command fails. */
int runs_warm_up(struct runs *runs);
int runs_measure(struct runs *runs);
void runs_free(struct runs *runs);

#endif
