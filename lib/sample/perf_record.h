/* SPDX-License-Identifier: MIT */
/* perf's records as entries, and the statistics that they add up to. */
#ifndef PMCSHIM_SAMPLE_PERF_RECORD_H
#define PMCSHIM_SAMPLE_PERF_RECORD_H

#include "backend/perf/exec_watch.h"
#include "backend/perf/groups.h"
#include "sample/sampler.h"

#define PMCSHIM_PERF_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
				  PERF_SAMPLE_CPU)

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
	struct pmcshim_perf_event {
		struct pmcshim_fd fd;
		bool samples;
	} *events;
	unsigned int count;
	struct pmcshim_perf_plan plan;
	unsigned int alive;		/* descriptors in the epoll */
	unsigned int flags;		/* PMCSHIM_PARTIAL and so on */
	struct pmcshim_exec_watch execs;
	uint64_t online;		/* if each online CPU got events, their hash; else 0 */
	bool of_cpus;			/* rather than of threads */
	bool was_full;			/* a ring may have had no room for a record */
	bool counts_losses;		/* the kernel does, for each event */
	size_t longest_write;		/* a ring with less room may refuse a record */

	/* Each dummy is also the witness of the pinned events that follow it; see event_open.h. */
	bool compares_times;
	bool on;
	uint64_t time_due;		/* while off, the witnesses' time with sampling on; else the rest */

	/* What has been taken out of the rings. */
	uint64_t samples;
	uint64_t lost;
	uint64_t throttles;
	uint64_t time_throttled;
};

/* Before the events are opened. */
void pmcshim_perf_plan_losses(struct pmcshim_sampler *sampler);
/* Call this just after sampling is switched on, and just before it is switched off. */
int pmcshim_perf_note_switch(struct pmcshim_perf_events *perf, bool on);
int pmcshim_perf_decode(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, size_t size);
int pmcshim_perf_stats(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats);

#endif
