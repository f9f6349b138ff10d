/* SPDX-License-Identifier: MIT */
/* A sampler's perf events: reading and switching them, and noticing that one has lost its counter. */
#ifndef PMCSHIM_SAMPLE_PERF_EVENTS_H
#define PMCSHIM_SAMPLE_PERF_EVENTS_H

#include "backend/perf/exec_watch.h"
#include "backend/perf/groups.h"

/* A dummy is also the witness of the events that follow it; see event_open.h. */
struct pmcshim_perf_event {
	struct pmcshim_fd fd;
	bool samples;			/* or else it is a dummy */
	bool on;
	uint64_t time_due;		/* while off, the witness's time with this on; else the rest */
};

/* What a read gives. */
struct pmcshim_perf_event_totals {
	uint64_t count, time, lost;
};

/*
 * perf counts lost records for each event, whatever their type. So task records come from dummy
 * events of their own, and the count of an event that samples is its lost samples, but for
 * any throttle records that found the ring full.
 *
 * Before Linux 6.0 it counts them only for each ring, and tells the number in a record that goes
 * before the next one that fits. That is exact if the ring takes nothing but samples, and if
 * another has followed since it was last full. Otherwise the statistics are flagged.
 */
struct pmcshim_perf_events {
	struct pmcshim_perf_event *events;
	unsigned int count;
	struct pmcshim_perf_plan plan;
	unsigned int alive;		/* descriptors in the epoll */
	unsigned int flags;		/* PMCSHIM_PARTIAL and so on */
	struct pmcshim_exec_watch execs;
	uint64_t online;		/* if each online CPU got events, their hash; else 0 */
	bool of_cpus;			/* rather than of threads */
	bool compares_times;		/* of the events that sample with their witnesses' */
	bool was_full;			/* a ring may have had no room for a record */
	bool counts_losses;		/* the kernel does, for each event */
	size_t longest_write;		/* a ring with less room may refuse a record */

	/* What has been taken out of the rings. */
	uint64_t samples;
	uint64_t lost;
	uint64_t throttles;
	uint64_t time_throttled;
};

/* These return 0 or a negative errno, and flag @perf if they find that @event has lost its counter. */
int pmcshim_perf_event_read(struct pmcshim_perf_events *perf, const struct pmcshim_perf_event *event,
			    struct pmcshim_perf_event_totals *totals);
int pmcshim_perf_event_switch(struct pmcshim_perf_events *perf, struct pmcshim_perf_event *event,
			      bool on);

/*
 * 1 if @event has had less time than is due, else 0 or a negative errno. @witness_time must have been
 * read before @time. Ask anew each time: Linux 5.10 counts a child twice for a moment as it exits.
 */
int pmcshim_perf_event_is_behind(struct pmcshim_perf_events *perf,
				 const struct pmcshim_perf_event *event, uint64_t witness_time,
				 uint64_t time);

#endif
