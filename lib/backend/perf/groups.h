/* SPDX-License-Identifier: MIT */
/* Which perf events to open for a program, and in which groups. */
#ifndef PMCSHIM_BACKEND_PERF_GROUPS_H
#define PMCSHIM_BACKEND_PERF_GROUPS_H

#include "backend/perf/event_open.h"

#define PMCSHIM_PERF_MAX_SLOTS	(PMCSHIM_MAX_EVENTS * PMCSHIM_MAX_CORE_TYPES)

/* For each of our software events: perf's number, and the modes in which perf sees it happen. */
extern const struct pmcshim_perf_software {
	uint64_t config;
	enum { ANY_MODE, EITHER_MODE, KERNEL_ONLY } counted_in;
} pmcshim_perf_software[PMCSHIM_SW_MIGRATIONS + 1];

struct pmcshim_perf_plan {
	unsigned int nr_types;
	unsigned int nr_offline;	/* types without an online CPU, which get no slots */
	bool hybrid;			/* the kernel has a PMU for each core type */
	/* The next three are set only if @hybrid. */
	struct pmcshim_cpus type_cpus[PMCSHIM_MAX_CORE_TYPES];
	uint32_t type_pmu[PMCSHIM_MAX_CORE_TYPES];	/* perf_event_attr.type */
	bool strays;			/* the target may run on a type that the machine lacks */

	/* For each event and core type, or -1. A software event has only the first. */
	short slot_of[PMCSHIM_MAX_EVENTS][PMCSHIM_MAX_CORE_TYPES];
	unsigned int nr_slots;
	struct pmcshim_perf_slot slots[PMCSHIM_PERF_MAX_SLOTS];	/* hardware ones first */
};

/* Whether @slot can count on @cpu, which is -1 for a thread. */
static inline bool pmcshim_perf_serves(const struct pmcshim_perf_plan *plan,
				       const struct pmcshim_perf_slot *slot, int cpu)
{
	return cpu < 0 || slot->core_type < 0 || !plan->hybrid ||
	       pmcshim_cpus_has(&plan->type_cpus[slot->core_type], cpu);
}

/* Gives software events in @program the modes that perf will count. */
int pmcshim_perf_plan(struct pmcshim_perf_plan *plan, struct pmcshim_program *program,
		      const struct pmcshim_machine *machine, const struct pmcshim_request *request,
		      struct pmcshim_error *err);

#endif
