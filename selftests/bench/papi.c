// SPDX-License-Identifier: MIT
/*
 * The cost of the PAPI layer and of regions. papi.sh runs this one binary on real PAPI, where it
 * prints the peer's costs, and then on ours, with the arguments "--rows" and those costs, if any.
 */
#include <err.h>
#include <inttypes.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#include <pmcshim-highlevel.h>

#include "bench.h"
#include "counting.h"

#define SKIPPED	4

enum { READ, RESTART, REGION, NR_OPERATIONS };

static long long values[4];

static void read_set(void *set)
{
	if (PAPI_read(*(int *)set, values))
		abort();
}

static void restart_set(void *set)
{
	if (PAPI_stop(*(int *)set, values) || PAPI_start(*(int *)set))
		abort();
}

static void papi_region(void *name)
{
	if (PAPI_hl_region_begin(name) || PAPI_hl_region_end(name))
		abort();
}

static void own_region(void *name)
{
	if (pmcshim_region_begin(name) || pmcshim_region_end(name))
		abort();
}

static struct bench_cost measure_set(void (*operation)(void *set), int n)
{
	int events[] = { PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_BR_INS, PAPI_BR_MSP };
	struct bench_cost cost;
	int set = PAPI_NULL;

	if (PAPI_create_eventset(&set) || PAPI_add_events(set, events, n) || PAPI_start(set))
		errx(on_rig() ? 1 : SKIPPED, "PAPI cannot count");
	cost = bench_measure(operation, &set);
	PAPI_stop(set, NULL);
	PAPI_cleanup_eventset(set);
	return cost;
}

int main(int argc, char **argv)
{
	struct bench_row rows[] = {
		[READ] = { 40, "PAPI_read, 1 event", .budget = 35, .msr_budget = -1 },
		[RESTART] = { 50, "PAPI_stop + PAPI_start, 4 events", .budget = 130 },
		[REGION] = { 61, "PAPI_hl_region_begin + end, 2 events", .budget = 100,
			     .msr_budget = -1 },
	}, own;
	/* The library's own, since papi.sh preloads each of ours. */
	int version = (int)(PAPI_get_opt(PAPI_LIB_VERSION, NULL) & 0xffff0000);
	char buffer[] = "solve";

	if (PAPI_library_init(version) != version)
		errx(1, "PAPI does not start");
	rows[READ].cost = measure_set(read_set, 1);
	rows[RESTART].cost = measure_set(restart_set, 4);
	rows[REGION].cost = bench_measure(papi_region, "solve");
	PAPI_hl_stop();

	for (int i = 0; i < NR_OPERATIONS; i++) {
		if (argc == 1) {
			printf("%" PRId64 " %" PRId64 " ", rows[i].cost.work,
			       rows[i].cost.msr_writes);
			continue;
		}
		if (argc == 2 + 2 * NR_OPERATIONS) {
			rows[i].peer = "PAPI";
			rows[i].peer_cost.work = strtoll(argv[2 + 2 * i], NULL, 10);
			rows[i].peer_cost.msr_writes = strtoll(argv[3 + 2 * i], NULL, 10);
		}
		bench_print(&rows[i]);
	}
	if (argc == 1)
		return 0;

	own = rows[REGION];
	own.order = 60;
	own.operation = "Region begin + end, 2 events";
	own.cost = bench_measure(own_region, "solve");
	bench_print(&own);
	own.order = 62;
	own.operation = "The same, named by a library's literal";
	own.cost = bench_measure(own_region, (void *)pmcshim_status_name(PMCSHIM_SCALED));
	bench_print(&own);
	own.order = 63;
	own.operation = "The same, with the name in a buffer";
	own.budget = -1;
	own.cost = bench_measure(own_region, buffer);
	bench_print(&own);
	return 0;
}
