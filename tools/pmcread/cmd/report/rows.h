/* SPDX-License-Identifier: MIT */
/* Samples summed into one row for each value of the keys. */
#ifndef PMCREAD_REPORT_ROWS_H
#define PMCREAD_REPORT_ROWS_H

#include "cmd/report/keys.h"
#include "cmd/report/misses.h"
#include "cmd/report/request.h"

/* Where the period varies, one sample stands for more loads than another. Rates and means use these. */
struct weighted {
	uint64_t loads, lookups, misses, tlb_lookups, tlb_misses, timed;
	double latency;
};

static inline uint64_t weight_of(const struct record *sample)
{
	return sample->sample.period ?: 1;
}

/* Everything after @stores is about loads only. */
struct row {
	uint64_t samples;
	uint64_t events;	/* the sum of the periods */
	uint64_t inclusive;	/* the same, of the samples that have this row in their call chain */
	uint64_t last_chain;	/* the latest of those, so that recursion counts once */
	uint64_t loads;
	uint64_t stores;
	uint64_t lookups;	/* loads known to have hit or missed the first-level cache */
	uint64_t misses;
	uint64_t tlb_lookups, tlb_misses, page_walks;
	uint64_t timed;		/* misses with a latency */
	struct weighted weighted;
	struct misses bins;
	/* After rows_finish(). */
	uint32_t p50, p99;
	enum source source;	/* of most misses */
};

struct rows {
	struct keys keys;
	uint64_t events;	/* of all rows */
	uint64_t left_out;	/* samples without the data that the keys need */
	struct row **sorted;	/* after rows_finish() */
	struct row *last;	/* that was added to */
	struct held_miss {	/* the latest, which is not in its row's bins yet */
		struct misses *bins;
		uint32_t latency;
		enum source source;
		uint64_t weight;
	} held;
	struct dict all;	/* of struct row */
};

void rows_add(struct rows *rows, const union value values[NR_FIELDS], const struct record *record,
	      const struct access *access);
/* Count the sample with the number @chain, from 1, towards the inclusive share of a row. */
void rows_add_inclusive(struct rows *rows, const union value values[NR_FIELDS], uint64_t chain,
			uint64_t period);
void rows_finish(struct rows *rows, enum order order);
/* Sort the rows from @first on again, in another order. */
void rows_sort_rest(const struct rows *rows, size_t first, enum order order);
void rows_free(struct rows *rows);

#endif
