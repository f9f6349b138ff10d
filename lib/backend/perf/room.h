/* SPDX-License-Identifier: MIT */
/* Whether the PMU has room for a set, which perf tells only by running it. */
#ifndef PMCSHIM_BACKEND_PERF_ROOM_H
#define PMCSHIM_BACKEND_PERF_ROOM_H

#include "backend/perf/groups.h"

/* Refuse an exact set that perf would accept and never run. */
int pmcshim_perf_check_room(const struct pmcshim_perf_plan *plan,
			    const struct pmcshim_program *program,
			    const struct pmcshim_request *request, struct pmcshim_error *err);

#endif
