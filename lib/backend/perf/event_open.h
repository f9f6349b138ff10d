/* SPDX-License-Identifier: MIT */
/* perf_event_open(2): what it will allow here, and its refusals in words. */
#ifndef PMCSHIM_BACKEND_PERF_EVENT_OPEN_H
#define PMCSHIM_BACKEND_PERF_EVENT_OPEN_H

#include "backend/refusal.h"
#include "backend/request.h"
#include "base/descriptor.h"
#include "base/perf_abi.h"

/* One perf event, to be opened on each thread or CPU. */
struct pmcshim_perf_slot {
	struct perf_event_attr attr;
	int leader;			/* its own index, for a leader */
	int core_type;			/* -1 for a software event */
	int event;			/* the first of the program's events that it serves */
};

struct pmcshim_perf_reading {
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
};

static inline bool pmcshim_perf_inherits(const struct pmcshim_request *request)
{
	return request->target == PMCSHIM_TARGET_PROCESS || request->flags & PMCSHIM_OPEN_CHILDREN;
}

/* Have @attr pass to those of the target's new tasks that @request follows. */
static inline void pmcshim_perf_inherit(struct perf_event_attr *attr,
					const struct pmcshim_request *request)
{
	attr->inherit = pmcshim_perf_inherits(request);
	pmcshim_perf_set_bit(attr, PMCSHIM_PERF_INHERIT_THREAD,
			     attr->inherit && !(request->flags & PMCSHIM_OPEN_CHILDREN));
}

static inline void pmcshim_perf_disinherit(struct perf_event_attr *attr)
{
	attr->inherit = 0;
	pmcshim_perf_set_bit(attr, PMCSHIM_PERF_INHERIT_THREAD, false);
}

/* Have @attr count nothing, and need no counter. */
static inline void pmcshim_perf_make_dummy(struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->config1 = 0;
	attr->freq = 0;
	attr->pinned = 0;
}

/* Takes the arguments of perf_event_open(2). Returns the descriptor, or a negative errno. */
int pmcshim_perf_open(const struct perf_event_attr *attr, int pid, int cpu, int leader,
		      unsigned long flags);
/* The same into @fd, under pmcshim_fds_lock(). Returns 0 or a negative errno. */
int pmcshim_perf_keep(struct pmcshim_fd *fd, const struct perf_event_attr *attr, int pid, int cpu,
		      int leader, unsigned long flags);
/*
 * A pinned event that finds no counter stops, and its times with it. A read tells of that only
 * until the thread exits or the event is enabled again, and never for a child's copy. A *witness* is a
 * dummy event of the same target, whose time goes on. This opens one for events like @hardware.
 */
int pmcshim_perf_keep_witness(struct pmcshim_fd *fd, const struct perf_event_attr *dummy,
			      const struct perf_event_attr *hardware, int pid, int cpu);
/*
 * Whether the clock of an enabled event of a CPU stands still, as it does for good once that CPU has
 * gone offline. The second word of its read format must be the time enabled. Async-signal-safe.
 */
bool pmcshim_perf_has_stopped(const struct pmcshim_fd *fd);
/* Returns 0 if this much may be counted on the calling thread, or a negative errno. */
int pmcshim_perf_probe(bool kernel);
/* Whether the kernel knows PMCSHIM_PERF_FORMAT_LOST. */
bool pmcshim_perf_counts_losses(void);

/* Refuse a virtual PMU that accepts events and then leaves them at 0. @pmus has each type's. */
int pmcshim_perf_check_pmu(const uint32_t *pmus, const struct pmcshim_machine *machine,
			   struct pmcshim_error *err);

/* Explain why perf_event_open() failed with @code for @slot. */
int pmcshim_perf_explain(int code, const struct pmcshim_perf_slot *slot, bool in_group,
			 const struct pmcshim_program *program,
			 const struct pmcshim_request *request, struct pmcshim_error *err);

#endif
