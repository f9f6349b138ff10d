// SPDX-License-Identifier: MIT
/* What grows with the number of CPUs: taking the first slots, and reading a set of all CPUs. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "counting.h"

#define SKIPPED		4
#define OPEN_TRIES	5
#define READ_TRIES	50

static struct pmcshim_set *set;
static int *events;
static long cpus;

static void open_first(void *unused)
{
	(void)unused;
	set = bench_open("instructions:u,cycles:u", 0);
}

static void read_set(void *unused)
{
	uint64_t value;

	(void)unused;
	if (pmcshim_read(set, &value, 1))
		abort();
}

static void read_perf(void *unused)
{
	uint64_t value;

	(void)unused;
	for (long cpu = 0; cpu < cpus; cpu++)
		if (read(events[cpu], &value, sizeof(value)) != sizeof(value))
			abort();
}

int main(void)
{
	struct pmcshim_options all = { sizeof(all), .target = PMCSHIM_TARGET_CPUS };
	struct bench_row first = { 77, .cost.work = INT64_MAX, .budget = -1, .msr_budget = -1 };
	struct bench_row reads = { 78, .peer = "read(2) each", .budget = -1, .msr_budget = -1 };
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	char names[2][64];

	cpus = sysconf(_SC_NPROCESSORS_ONLN);
	snprintf(names[0], sizeof(names[0]), "Open the first set, 2 events, %ld CPUs", cpus);
	snprintf(names[1], sizeof(names[1]), "Read a set of %ld CPUs", cpus);
	first.operation = names[0];
	reads.operation = names[1];

	/* After the pause the module has neither slots nor probes. */
	for (int i = 0; i < OPEN_TRIES; i++) {
		struct bench_cost cost;

		usleep(300000);
		cost = bench_measure_all(open_first, NULL, 1);
		pmcshim_close(set);
		if (cost.work < first.cost.work)
			first.cost = cost;
	}
	bench_print(&first);

	set = open_set("cycles:u", &all);
	if (!set)
		return on_rig() ? 1 : SKIPPED;
	reads.cost = bench_measure_all(read_set, NULL, READ_TRIES);
	pmcshim_close(set);
	events = calloc(cpus, sizeof(*events));
	for (long cpu = 0; cpu < cpus; cpu++) {
		events[cpu] = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
		if (events[cpu] < 0)
			err(on_rig() ? 1 : SKIPPED, "perf cannot count");
	}
	bench_settle();
	reads.peer_cost = bench_measure_all(read_perf, NULL, READ_TRIES);
	bench_print(&reads);
	return 0;
}
