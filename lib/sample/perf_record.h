/* SPDX-License-Identifier: MIT */
/* perf's records as entries, and the statistics that they add up to. */
#ifndef PMCSHIM_SAMPLE_PERF_RECORD_H
#define PMCSHIM_SAMPLE_PERF_RECORD_H

#include "sample/perf_events.h"
#include "sample/sampler.h"

#define PMCSHIM_PERF_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
				  PERF_SAMPLE_CPU)

/* Before the events are opened. */
void pmcshim_perf_plan_losses(struct pmcshim_sampler *sampler);
int pmcshim_perf_decode(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, size_t size);
int pmcshim_perf_stats(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats);

#endif
