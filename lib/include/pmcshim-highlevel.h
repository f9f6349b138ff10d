/* SPDX-License-Identifier: MIT */
/*
 * libpmcshim: counters, rates and named regions that need no set-up. Each thread has its own.
 *
 * Functions return 0, positive PMCSHIM_* flags if a value is not exact, or a negative errno.
 * They are not async-signal-safe.
 */
#ifndef PMCSHIM_HIGHLEVEL_H
#define PMCSHIM_HIGHLEVEL_H

#include <pmcshim.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Count @events from zero. NULL is $PMCSHIM_EVENTS, or else "instructions,cycles". */
int pmcshim_counters_start(const char *events);
/* The counts so far; @n is the room in @values. */
int pmcshim_counters_read(uint64_t *values, size_t n);
/* Add the counts to @values, and go on from zero. No event falls between the two. */
int pmcshim_counters_accum(uint64_t *values, size_t n);
/* @values may be NULL. Starting the same events again takes no system call. */
int pmcshim_counters_stop(uint64_t *values, size_t n);

struct pmcshim_rate {
	uint32_t size;		/* set by the caller to sizeof(struct pmcshim_rate) */
	uint32_t reserved;
	/* Since the first call, which reports zeros. */
	uint64_t count;
	uint64_t real_ns;
	uint64_t cpu_ns;
	double rate;		/* since the previous call */
};

/* Instructions, and instructions in a cycle. */
int pmcshim_ipc(struct pmcshim_rate *rate);
/* @event, and its count in a second of CPU time. NULL is "PAPI_FP_OPS". */
int pmcshim_flops(struct pmcshim_rate *rate, const char *event);

/*
 * Regions nest, and count the events of $PMCSHIM_EVENTS. @name is copied. The first error of
 * the process is also printed on stderr.
 */
int pmcshim_region_begin(const char *name);
int pmcshim_region_end(const char *name);
/* Write the report now, as exit() will. */
int pmcshim_region_report(void);

/*
 * End this thread's counters and rates, and give back the hardware that they and its regions
 * hold. -EBUSY inside a region.
 */
int pmcshim_release(void);

/* This thread's latest error in the calls above; never NULL. */
const struct pmcshim_error *pmcshim_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
