/* SPDX-License-Identifier: MIT */
/* How many misses had each latency and source: enough for exact percentiles, in 16 bytes each. */
#ifndef PMCREAD_REPORT_MISSES_H
#define PMCREAD_REPORT_MISSES_H

#include "perfdata/data_source.h"

#define MAX_LATENCY	((1U << 20) - 1)	/* IBS measures up to 2^16 - 1 */

struct bin {
	uint64_t count : 40;
	uint64_t source : 4;
	uint64_t latency : 20;	/* 0 if unknown */
	uint64_t weight;	/* the sum of their periods */
};

/*
 * A hash table until misses_sort(); then the first @count bins, by latency. With a struct dict in
 * its place, a large report takes half as long again, and over twice the memory.
 */
struct misses {
	struct bin *bins;
	uint32_t count, room;
};

void misses_add(struct misses *misses, uint32_t latency, enum source source, uint64_t weight);
/* Fetch into the CPU's cache what misses_add() will need. */
void misses_prefetch(const struct misses *misses, uint32_t latency, enum source source);
void misses_sort(struct misses *misses);

#endif
