// SPDX-License-Identifier: MIT
/* The cost of a read, beside PAPI's and read(2)'s. */
#include <cpuid.h>
#include <err.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "counting.h"

#define FOUR_EVENTS	"instructions:u,cycles:u,branches:u,branch-misses:u"
#define CPUID_HYBRID	(1U << 15)

static uint64_t values[4];

static void read_one(void *set)
{
	if (pmcshim_read(set, values, 1))
		abort();
}

static void read_four(void *set)
{
	if (pmcshim_read(set, values, 4))
		abort();
}

static void call_one(void *set)
{
	if ((pmcshim_read)(set, values, 1))
		abort();
}

static void papi_read(void *set)
{
	if (PAPI_read(*(int *)set, (long long *)values) != PAPI_OK)
		abort();
}

static void perf_read(void *fd)
{
	if (read(*(int *)fd, values, sizeof(values[0])) != sizeof(values[0]))
		abort();
}

static struct bench_cost ours(void (*operation)(void *), const char *events, unsigned int flags,
			      enum pmcshim_backend backend)
{
	struct pmcshim_options options = { sizeof(options), .flags = flags, .backend = backend };
	struct pmcshim_set *set = open_set(events, &options);
	struct bench_cost cost;

	if (!set)
		exit(1);
	cost = bench_measure(operation, set);
	pmcshim_close(set);
	return cost;
}

/* PAPI does not know every CPU. No budget depends on it, so its column may be left empty. */
static const char *measure_papi(int n, struct bench_cost *cost)
{
	int events[] = { PAPI_TOT_INS, PAPI_TOT_CYC, PAPI_BR_INS, PAPI_BR_MSP };
	int set = PAPI_NULL;
	bool counting;

	counting = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
		   PAPI_create_eventset(&set) == PAPI_OK &&
		   PAPI_add_events(set, events, n) == PAPI_OK && PAPI_start(set) == PAPI_OK;
	if (counting) {
		*cost = bench_measure(papi_read, &set);
		PAPI_stop(set, NULL);
	}
	PAPI_cleanup_eventset(set);
	return counting ? "PAPI_read" : NULL;
}

static const char *measure_syscall(struct bench_cost *cost)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	/* On a hybrid CPU this event counts on big cores only, and is cheaper to read elsewhere. */
	pin_to_cpu(0);
	if (fd < 0 && on_rig())
		err(1, "perf cannot count");
	if (fd < 0)
		return NULL;
	*cost = bench_measure(perf_read, &fd);
	close(fd);
	return "read(2)";
}

static bool is_hybrid(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && edx & CPUID_HYBRID;
}

/* The dearest CPU's figure, since core types take different paths. */
static struct bench_cost through_perf(void)
{
	struct bench_cost most = {};

	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		struct bench_cost cost;

		if (!pin_to_cpu(cpu))
			continue;
		cost = ours(read_one, "instructions:u", 0, PMCSHIM_BACKEND_PERF);
		if (cost.work > most.work)
			most = cost;
	}
	return most;
}

int main(void)
{
	enum pmcshim_backend backend = on_rig() ? PMCSHIM_BACKEND_MODULE : PMCSHIM_BACKEND_AUTO;
	struct bench_row one = { 10, "Read 1 event", .budget = 13, .msr_budget = -1 };
	struct bench_row four = { 20, "Read 4 events", .budget = 34, .msr_budget = -1 };
	struct bench_row call = { 30, "Read 1 event by system call", .msr_budget = -1 }, other;

	one.cost = ours(read_one, "instructions:u", 0, backend);
	four.cost = ours(read_four, FOUR_EVENTS, 0, backend);
	call.cost = ours(read_one, "instructions:u", PMCSHIM_OPEN_NO_RDPMC, backend);
	one.peer = measure_papi(1, &one.peer_cost);
	four.peer = measure_papi(4, &four.peer_cost);
	call.peer = measure_syscall(&call.peer_cost);
	call.budget = call.peer_cost.work / 2;
	bench_print(&one);
	bench_print(&four);
	bench_print(&call);

	other = one;
	other.budget = 25;
	other.order = 21;
	other.operation = "Read 1 event, not inlined";
	other.cost = ours(call_one, "instructions:u", 0, backend);
	bench_print(&other);
	if (call.peer) {
		other.order = 22;
		other.operation = is_hybrid() ? "Read 1 event, perf back end, hybrid CPU" :
						"Read 1 event, perf back end";
		other.budget = is_hybrid() ? 70 : 45;
		other.cost = through_perf();
		bench_print(&other);
	}
	return 0;
}
