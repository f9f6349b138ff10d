/* SPDX-License-Identifier: MIT */
/*
 * A set that starts, stops and resets by snapshots, under the high-level and PAPI layers.
 *
 * A stopped stopwatch keeps its set open, so the next start takes no system call. It loses the set
 * when another stopwatch finds the counters taken, and then opens it again.
 */
#ifndef PMCSHIM_REGIONS_STOPWATCH_H
#define PMCSHIM_REGIONS_STOPWATCH_H

#include <stdbool.h>
#include <sys/queue.h>

#include <pmcshim.h>

#include "base/compiler.h"
#include "uapi/pmcshim.h"

#define COLD		__attribute__((noinline, cold))
#define NOINLINE	__attribute__((noinline))
#define HIDDEN		__attribute__((visibility("hidden")))
/* For thread-local variables. They must stay few and small: a dlopen() has little room. */
#define FAST_TLS	__attribute__((tls_model("initial-exec")))

/*
 * A snapshot has a word for each event. A multiplexed one goes on with each event's time enabled,
 * then each one's time running. Snapshots can be subtracted and summed, unlike scaled values.
 */
#define PMCSHIM_MAX_WORDS	(3 * PMCSHIM_MAX_EVENTS)

#define PMCSHIM_STOPWATCH_FREE	1	/* the bit of an idle stopwatch that a start clears */

enum pmcshim_stopwatch_state {
	PMCSHIM_STOPWATCH_CLOSED = 0,
	PMCSHIM_STOPWATCH_IN_USE = 2,
	/* Any thread may take it to CLOSED, holding the list's lock. */
	PMCSHIM_STOPWATCH_IDLE = PMCSHIM_STOPWATCH_IN_USE | PMCSHIM_STOPWATCH_FREE,
};

/* All zeros is a stopwatch without events. */
struct pmcshim_stopwatch {
	unsigned int state;
	bool transient;		/* closed at each stop */
	struct pmcshim_set *set;
	size_t n;		/* events, once it has started */
	size_t width;		/* words in a snapshot */
	uint64_t owner;		/* the thread that opened @set */
	char *events;
	struct pmcshim_options options;

	LIST_ENTRY(pmcshim_stopwatch) link;
	uint64_t base[PMCSHIM_MAX_WORDS];
};

/* Give new events to a stopwatch that is not running. @options->cpus must outlive them. */
int pmcshim_stopwatch_define(struct pmcshim_stopwatch *watch, const char *events,
			     const struct pmcshim_options *options, struct pmcshim_error *err);
void pmcshim_stopwatch_clear(struct pmcshim_stopwatch *watch);

int pmcshim_stopwatch_start(struct pmcshim_stopwatch *watch, struct pmcshim_error *err);
void pmcshim_stopwatch_close(struct pmcshim_stopwatch *watch);
/* Close the stopped stopwatches of this thread, or of all. Returns whether there were any. */
bool pmcshim_stopwatch_evict(bool all_threads);

/* These return what pmcshim_read() does, and are async-signal-safe. */
int pmcshim_stopwatch_snapshot(struct pmcshim_stopwatch *watch, uint64_t *words);
int pmcshim_stopwatch_read(struct pmcshim_stopwatch *watch, uint64_t *values);
/* Read, and go on from zero unless there is a flag outside @tolerated. */
int pmcshim_stopwatch_lap(struct pmcshim_stopwatch *watch, uint64_t *values, int tolerated);
/* Make the counts so far read as @values. */
int pmcshim_stopwatch_write(struct pmcshim_stopwatch *watch, const uint64_t *values);

/* Event @index of @n, from a difference of snapshots of @width words. Returns its flags. */
int pmcshim_words_value(const uint64_t *words, size_t n, size_t width, size_t index,
			uint64_t *value);

/* The forms for hot paths. If one returns false, call the function above. */

/* The most events whose counts are kept in registers. */
#define PMCSHIM_UNROLL_MAX	4

/* The counts of @set, less those in @base. */
static __always_inline bool pmcshim_try_since(const void *set, const uint64_t *base,
					      uint64_t *values, size_t n)
{
	uint64_t few[PMCSHIM_UNROLL_MAX];
	uint64_t *now = __builtin_constant_p(n) && n <= PMCSHIM_UNROLL_MAX ? few : values;

	if (unlikely(!pmcshim_inline_try(set, pmcshim_thread_key, now, n)))
		return false;
#pragma GCC unroll 4
	for (size_t i = 0; i < n; i++)
		values[i] = now[i] - base[i];
	return true;
}

static inline bool pmcshim_stopwatch_claim(struct pmcshim_stopwatch *watch)
{
	return __atomic_fetch_and(&watch->state, ~PMCSHIM_STOPWATCH_FREE, __ATOMIC_ACQUIRE) &
	       PMCSHIM_STOPWATCH_FREE;
}

/* An open gate also shows that the set is this thread's, and has no flags. */
static inline bool pmcshim_stopwatch_try_start(struct pmcshim_stopwatch *watch, size_t n)
{
	return likely(pmcshim_stopwatch_claim(watch)) &&
	       pmcshim_inline_try(watch->set, pmcshim_thread_key, watch->base, n);
}

static inline void pmcshim_stopwatch_stop(struct pmcshim_stopwatch *watch)
{
	if (unlikely(watch->transient))
		pmcshim_stopwatch_close(watch);
	/* A set that follows children would forget them if it were evicted. */
	else if (likely(!(watch->options.flags & PMCSHIM_OPEN_CHILDREN)))
		__atomic_store_n(&watch->state, PMCSHIM_STOPWATCH_IDLE, __ATOMIC_RELEASE);
}

/* @function(..., n), with a constant @n for the common sizes, so that its loops unroll. */
#define PMCSHIM_UNROLLED(function, n, ...)		\
	((n) == 2 ? function(__VA_ARGS__, 2) :		\
	 (n) == 1 ? function(__VA_ARGS__, 1) :		\
	 (n) == 4 ? function(__VA_ARGS__, 4) : function(__VA_ARGS__, n))

#endif
