// SPDX-License-Identifier: MIT
/*
 * What counting adds to a context switch. Two real-time threads yield to each other on one
 * CPU, so one sched_yield() switches the caller out and in again, and nothing else runs.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "rival.h"
#include "sampling.h"

#define EVENTS		"instructions:u,cycles:u"
#define SKIPPED		4

static bool ready, finished;
static const char *partners_event;

static void yield(void *unused)
{
	(void)unused;
	sched_yield();
}

static void *partner(void *unused)
{
	struct pmcshim_set *set = partners_event ? bench_open(partners_event, 0) : NULL;

	__atomic_store_n(&ready, true, __ATOMIC_RELAXED);
	while (!__atomic_load_n(&finished, __ATOMIC_RELAXED))
		sched_yield();
	pmcshim_close(set);
	return unused;
}

/* What a round trip costs beyond @base. */
static struct bench_cost round_trip(struct bench_cost base)
{
	struct sched_param realtime = { 1 }, normal = { 0 };
	struct bench_cost cost;
	pthread_t thread;

	if (sched_setscheduler(0, SCHED_FIFO, &realtime))
		errx(on_rig() ? 1 : SKIPPED, "needs the right to use SCHED_FIFO");
	ready = false;
	finished = false;
	if (pthread_create(&thread, NULL, partner, NULL))
		errx(1, "cannot start a thread");
	while (!__atomic_load_n(&ready, __ATOMIC_RELAXED))
		usleep(1000);
	cost = bench_measure(yield, NULL);
	__atomic_store_n(&finished, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	sched_setscheduler(0, SCHED_OTHER, &normal);
	return (struct bench_cost){ cost.work - base.work, cost.msr_writes - base.msr_writes };
}

static struct bench_cost with_set(const char *events, pid_t pid, struct bench_cost base)
{
	struct pmcshim_set *set = bench_open(events, pid);
	const struct bench_cost cost = round_trip(base);

	pmcshim_close(set);
	return cost;
}

static struct bench_cost with_perf(pid_t pid, struct bench_cost base)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	struct bench_cost cost;
	int leader, member;

	attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	leader = (int)syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0);
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	member = (int)syscall(SYS_perf_event_open, &attr, pid, -1, leader, 0);
	if (leader < 0 || member < 0)
		err(on_rig() ? 1 : SKIPPED, "perf cannot count");
	cost = round_trip(base);
	close(member);
	close(leader);
	return cost;
}

static struct bench_cost per_switch(struct bench_cost trip)
{
	return (struct bench_cost){ (trip.work + 1) / 2, (trip.msr_writes + 1) / 2 };
}

static void print_special(const char *operation, struct bench_cost cost)
{
	bench_print(&(struct bench_row){ 71, operation, cost, .budget = -1, .msr_budget = -1 });
}

/* Events that perf must see as they are, as the rig's profiles spell them. */
static void special_cases(struct bench_cost base)
{
	const char *profile = getenv("PMCSHIM_RIG");
	struct pmcshim_sampler *sampler = open_sampler("instructions:u",
						       (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_MODULE, .period = INT32_MAX,
	});

	if (!sampler)
		exit(1);
	print_special("Switch a sampled thread", round_trip(base));
	pmcshim_sampler_close(sampler);
	if (!strncmp(profile, "zen", 3))
		print_special("Switch a thread with a merged pair", with_set("rff03:u", 0, base));
	if (strcmp(profile, "nehalem") != 0)
		return;
	print_special("Switch a thread with a second MSR",
		      with_set("cpu/event=0xb7,umask=1,offcore_rsp=0x4001/u", 0, base));
	partners_event = "r0f40:u";
	print_special("Switch two threads that reshape a slot", with_set("branches:u", 0, base));
	partners_event = NULL;
}

int main(void)
{
	struct bench_row counted = { 70, "Switch a 2-event thread out and in", .budget = 600 };
	struct bench_row bystander = { 72, "Switch other threads, beside a set", .budget = 60 };
	struct bench_row idle = { 73, "Switch threads, 0.2 s after the last set", .budget = 0 };
	struct bench_cost base = {};
	struct worker sleeper;

	if (!pin_to_cpu(sched_getcpu()) || !worker_start(&sleeper, -1))
		err(1, "cannot set the threads up");
	/* perf leaves its scheduler hooks on for a second after its last event. */
	sleep(2);
	base = round_trip(base);

	counted.cost = with_set(EVENTS, 0, base);
	bystander.cost = per_switch(with_set(EVENTS, sleeper.pid, base));
	bench_settle();
	idle.cost = per_switch(round_trip(base));
	if (on_rig())
		special_cases(base);
	bench_settle();
	counted.peer = "perf";
	counted.peer_cost = with_perf(0, base);
	counted.msr_budget = counted.peer_cost.msr_writes;
	bystander.peer = "perf";
	bystander.peer_cost = per_switch(with_perf(sleeper.pid, base));
	worker_stop(&sleeper);

	bench_print(&counted);
	bench_print(&bystander);
	bench_print(&idle);
	return 0;
}
