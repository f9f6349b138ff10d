/* SPDX-License-Identifier: MIT */
/*
 * Where an event set's counts come from. Most sets are one stopwatch. A set is cut into several
 * where the next event names another CPU, or would pass the kernel's limit on events. An event
 * that has a hardware overflow is counted by its sampler, as is any equal one, so that the
 * overflow takes no second counter.
 */
#ifndef PMCSHIM_PAPI_COUNTERS_H
#define PMCSHIM_PAPI_COUNTERS_H

#include "papi/set.h"

/* Give the stopwatches the set's events and options. Returns PAPI's result. */
int papi_counters_define(struct papi_set *set);
void papi_counters_clear(struct papi_set *set);
/* Open the defined stopwatches if need be, and go on from zero. */
int papi_counters_start(struct papi_set *set, struct pmcshim_error *err);
/* Both of those, as far as they are needed. Returns PAPI's result. */
int papi_counters_begin(struct papi_set *set);
void papi_counters_stop(struct papi_set *set);
void papi_counters_close(struct papi_set *set);

/* These return what pmcshim_read() does, and are async-signal-safe. */
int papi_counters_read(struct papi_set *set, uint64_t *values);
/* Read, and go on from zero unless there is a flag outside @tolerated. */
int papi_counters_lap(struct papi_set *set, uint64_t *values, int tolerated);
/* Make the counts of a set without overflows read as @values. */
int papi_counters_write(struct papi_set *set, const uint64_t *values);

#endif
