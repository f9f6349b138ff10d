/* SPDX-License-Identifier: MIT */
/* The sets of one run: one for each process or thread that is named, and else one for all. */
#ifndef PMCREAD_MEASURE_TARGETS_H
#define PMCREAD_MEASURE_TARGETS_H

#include "measure/run_sets.h"

struct stat_targets {
	unsigned int n;
	struct stat_target_set {
		int pid;
		struct pmcshim_set *set;
	} *at;
	unsigned int flags;	/* that hold for every count */
};

/* These die on failure. The first run's targets also give @result its rows. */
void targets_open(struct stat_targets *targets, struct stat_plan *plan, unsigned int pass,
		  struct stat_result *result, int command_pid);
void targets_switch(const struct stat_targets *targets, bool on);
/* A value for each event of the sets, in @row of @result. */
void targets_read(const struct stat_targets *targets, const struct stat_result *result,
		  unsigned int row, struct pmcshim_value values[PMCSHIM_MAX_EVENTS]);
void targets_read_parts(const struct stat_targets *targets, unsigned int event,
			struct pmcshim_value parts[PMCSHIM_MAX_PARTS]);
/* pmcshim_tend() for all. */
int targets_tend(const struct stat_targets *targets);
void targets_close(struct stat_targets *targets);

#endif
