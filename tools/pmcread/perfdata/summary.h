/* SPDX-License-Identifier: MIT */
/* A recording's summary in words, the same for record and for report. */
#ifndef PMCREAD_PERFDATA_SUMMARY_H
#define PMCREAD_PERFDATA_SUMMARY_H

#include <stdbool.h>
#include <stdio.h>

#include "perfdata/format.h"
#include "util/memory.h"

/* The mode's word in JSON, or NULL if it is unknown. */
const char *summary_mode(const struct summary *summary);
/* Stores the names of the filters, at most 4, and a NULL. */
void summary_filters(const struct summary *summary, const char *names[5]);
/* Whether hits were filtered out, so that a miss rate would mean nothing. */
bool summary_drops_hits(const struct summary *summary);

/* The fixed period, or with a frequency the mean of the samples' periods. */
uint64_t summary_period(const struct summary *summary);
/* The share of the events that no sample stands for, from 0 to 1; NaN if it is unknown. */
double summary_uncovered(const struct summary *summary);
/* Whether that share can have changed the profile's shape. */
bool summary_is_biased(const struct summary *summary);

void summary_print(FILE *file, const struct summary *summary, const char *event);
/* Adds sentences about what makes the samples less than exact. */
void summary_warnings(const struct summary *summary, struct strings *warnings);

#endif
