/* SPDX-License-Identifier: MIT */
/* perf_event counts one thread or one CPU at a time. A set is the sum of such units. */
#ifndef PMCSHIM_BACKEND_PERF_UNIT_H
#define PMCSHIM_BACKEND_PERF_UNIT_H

#include "backend/perf/groups.h"

/* A thread or a CPU, with a descriptor for each slot that it can count. */
struct pmcshim_unit {
	int pid;
	int cpu;
	struct pmcshim_fd *fds;		/* the owner's memory, all zeros before the open */
	struct pmcshim_fd clock;	/* for a cgroup: it runs while the CPU is online */
	struct pmcshim_fd witness;	/* for the pinned groups of another thread */
};

static inline bool pmcshim_unit_leads(const struct pmcshim_perf_plan *plan,
				      const struct pmcshim_unit *unit, unsigned int slot)
{
	return plan->slots[slot].leader == (int)slot && unit->fds[slot].serial;
}

/* A trial has the hardware events only, on the calling thread. */
enum pmcshim_trial { PMCSHIM_NO_TRIAL, PMCSHIM_TRIAL_PINNED, PMCSHIM_TRIAL_UNPINNED };

int pmcshim_unit_open(const struct pmcshim_perf_plan *plan, struct pmcshim_unit *unit,
		      enum pmcshim_trial trial, const struct pmcshim_program *program,
		      const struct pmcshim_request *request, struct pmcshim_error *err);
void pmcshim_unit_close(const struct pmcshim_perf_plan *plan, struct pmcshim_unit *unit);
int pmcshim_unit_enable(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit,
			bool on);

/* These two give -EBUSY if a pinned group has lost its counters. */
int pmcshim_unit_check(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit);
int pmcshim_perf_read(const struct pmcshim_fd *fd, struct pmcshim_perf_reading *reading);

#endif
