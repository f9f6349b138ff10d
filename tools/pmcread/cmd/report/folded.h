/* SPDX-License-Identifier: MIT */
/* "command;outer;inner samples", a line for each stack, as flame-graph tools read it. */
#ifndef PMCREAD_REPORT_FOLDED_H
#define PMCREAD_REPORT_FOLDED_H

#include <stdio.h>

#include "cmd/report/callchain.h"
#include "cmd/report/tasks.h"

struct folded {
	struct tasks *tasks;
	bool by_period;		/* the period varies, so samples are not all worth the same */

	/* Private. */
	struct dict stacks;	/* from an array of names to the weight of its samples */
	uint64_t samples, weight;
};

void folded_add(struct folded *folded, const struct deferred_chains *deferred,
		const struct record *record);
void folded_print(const struct folded *folded, FILE *file);
void folded_free(struct folded *folded);

#endif
