/* SPDX-License-Identifier: MIT */
/*
 * A thread's exit wipes out perf's record that a pinned group has lost its counters. So a thread
 * checks its own groups as it exits, which costs less than a witness at every start and stop.
 */
#ifndef PMCSHIM_BACKEND_PERF_EXIT_CHECK_H
#define PMCSHIM_BACKEND_PERF_EXIT_CHECK_H

#include "backend/perf/unit.h"

struct pmcshim_exit_check;

/* Under pmcshim_fds_lock(). @unit counts the calling thread, and must outlast the check. */
int pmcshim_exit_check_add(struct pmcshim_exit_check **result, const struct pmcshim_perf_plan *plan,
			   const struct pmcshim_unit *unit);

/* Any thread may call these two, also with NULL. */

/* -EBUSY if the thread has exited without its counters, or else 0. Async-signal-safe. */
int pmcshim_exit_check_result(const struct pmcshim_exit_check *check);
/* @inherited is for the child of a fork. */
void pmcshim_exit_check_remove(struct pmcshim_exit_check *check, bool inherited);

#endif
