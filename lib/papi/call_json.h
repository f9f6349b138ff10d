/* SPDX-License-Identifier: MIT */
/* The calls of regions as data, and as the files of PAPI 7 in papi_hl_output. */
#ifndef PMCSHIM_PAPI_CALL_JSON_H
#define PMCSHIM_PAPI_CALL_JSON_H

#include <sys/types.h>

#include "papi/region_events.h"

/* A reading's words are the two clocks, and then a stopwatch's snapshot. */
enum { PAPI_WORD_CYCLES, PAPI_WORD_NS, PAPI_CLOCK_WORDS };

/*
 * A thread may go on adding to its lists while the process exits. So it stores a link only once
 * what that leads to is complete, and the writer follows links with this.
 */
#define papi_follow(link)	__atomic_load_n(&(link), __ATOMIC_ACQUIRE)

/* What was counted from a call's beginning to its end, or to a PAPI_hl_read(). */
struct papi_reading {
	struct papi_reading *next;
	int flags;
	uint64_t words[];
};

struct papi_call {
	struct papi_call *next;		/* in the order in which they began */
	struct papi_call *parent;
	long id;			/* -1 if it began before a fork */
	const char *name;
	struct papi_reading *reads, **end_of_reads;
	struct papi_reading *total;	/* NULL until it has ended */
	struct papi_reading *start;	/* the snapshot, which becomes @total */
};

struct papi_thread_calls {
	struct papi_thread_calls *next;	/* in the order of their IDs */
	pid_t tid;
	struct papi_call *calls;
};

static inline size_t papi_snapshot_width(const struct papi_region_events *events)
{
	return events->flags & PMCSHIM_OPEN_MULTIPLEX ? 3 * events->n : events->n;
}

/* Choose the file. */
int papi_json_prepare(struct pmcshim_error *err);
/* Move an earlier run's directory aside. */
void papi_json_make_room(void);
/* It complains on stderr of what goes wrong. */
void papi_json_write(const struct papi_region_events *events,
		     const struct papi_thread_calls *threads);

#endif
