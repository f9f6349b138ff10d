// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

#include "bench.h"
#include "counting.h"
#include "rig/guest/channel.h"

static struct bench_cost read_meter(bool rig, bool all)
{
	struct bench_cost now = {};

	if (rig) {
		struct rig_meter meter = rig_meter();

		return (struct bench_cost){ all ? meter.all_instructions : meter.instructions,
					    meter.msr_writes };
	}
	_mm_lfence();
	now.work = (uint32_t)__rdtsc();
	_mm_lfence();
	return now;
}

struct bench_cost bench_meter(bool all)
{
	return read_meter(on_rig(), all);
}

static void nothing(void *context)
{
	(void)context;
}

/* Through a volatile pointer, so that every operation is called by the same instructions. */
static __attribute__((noinline)) struct bench_cost least(void (*volatile operation)(void *),
							 void *context, bool all, int tries)
{
	struct bench_cost best = { INT64_MAX, INT64_MAX };
	bool rig = on_rig();

	for (int i = 0; i < tries; i++) {
		struct bench_cost start = read_meter(rig, all), end;

		operation(context);
		end = read_meter(rig, all);
		if ((uint32_t)(end.work - start.work) < best.work)
			best = (struct bench_cost){ (uint32_t)(end.work - start.work),
						    (uint32_t)(end.msr_writes - start.msr_writes) };
	}
	return best;
}

static struct bench_cost measure(void (*operation)(void *), void *context, bool all, int tries)
{
	struct bench_cost cost = least(operation, context, all, tries);

	cost.work -= least(nothing, NULL, all, BENCH_TRIES).work;
	return cost;
}

struct bench_cost bench_measure(void (*operation)(void *context), void *context)
{
	return measure(operation, context, false, BENCH_TRIES);
}

struct bench_cost bench_measure_all(void (*operation)(void *context), void *context, int tries)
{
	return measure(operation, context, true, tries);
}

struct pmcshim_set *bench_open(const char *events, pid_t pid)
{
	struct pmcshim_options options = { sizeof(options), .pid = pid };
	struct pmcshim_set *set;

	if (on_rig())
		options.backend = PMCSHIM_BACKEND_MODULE;
	set = open_set(events, &options);
	if (!set)
		exit(1);
	return set;
}

void bench_print(const struct bench_row *row)
{
	printf("%d\t%s\t%" PRId64 "\t%" PRId64 "\t%s\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%" PRId64
	       "\t%s\n", row->order, row->operation, row->cost.work, row->cost.msr_writes,
	       row->peer ?: "", row->peer_cost.work, row->peer_cost.msr_writes, row->budget,
	       row->msr_budget, row->unit ?: "");
	fflush(stdout);
}
