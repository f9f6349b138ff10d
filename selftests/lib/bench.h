/* SPDX-License-Identifier: MIT */
/* Measuring an operation, and printing its row of the cost table. See selftests/bench/run. */
#ifndef SELFTESTS_BENCH_H
#define SELFTESTS_BENCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <unistd.h>

#define BENCH_TRIES	200

struct bench_cost {
	int64_t work;		/* instructions in the rig; elsewhere, cycles of the TSC */
	int64_t msr_writes;	/* to the PMU's MSRs; known only in the rig */
};

/* The meter now: this vCPU's instructions, or those of @all. Only the low 32 bits count. */
struct bench_cost bench_meter(bool all);

/* The least that one call of @operation costs in BENCH_TRIES, beyond a call that does nothing. */
struct bench_cost bench_measure(void (*operation)(void *context), void *context);
/* The same over all vCPUs, for work that leaves the caller's. */
struct bench_cost bench_measure_all(void (*operation)(void *context), void *context, int tries);

/* Opens a set, through the module if this is the rig, or exits. */
struct pmcshim_set *bench_open(const char *events, pid_t pid);

/* Waits until the module has detached its probes, which would add to a peer's cost. */
static inline void bench_settle(void)
{
	usleep(200000);
}

struct bench_row {
	int order;		/* the row's place in the table */
	const char *operation;
	struct bench_cost cost;
	const char *peer;	/* or NULL */
	struct bench_cost peer_cost;
	int64_t budget;		/* the most instructions allowed; -1 for no limit */
	int64_t msr_budget;	/* likewise */
	const char *unit;	/* if the figures are not instructions or cycles */
};

void bench_print(const struct bench_row *row);

#endif
