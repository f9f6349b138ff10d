// SPDX-License-Identifier: MIT
/* A set counts its target, all of it and nothing else, while it is enabled. */
#include <errno.h>
#include <sys/mman.h>
#include <time.h>

#include "counting.h"
#include "harness.h"
#include "machine.h"

#define ROUNDS		100000ULL
#define LOOP_PROGRAM	"build/selftests/workloads/loop"

BACKEND_FIXTURE(targets);

/* The instructions that @set gains while @worker runs the loop, or -1. */
static uint64_t gain(struct pmcshim_set *set, struct worker *worker, enum work where)
{
	uint64_t before[2], after[2];

	if (pmcshim_read(set, before, 2) || !worker_run(worker, where, ROUNDS))
		return -1;
	/* The reader's own work must not show. */
	run_loop(ROUNDS);
	return pmcshim_read(set, after, 2) ? -1ULL : after[0] - before[0];
}

TEST_F(targets, threads_and_processes)
{
	static const struct {
		enum pmcshim_target target;
		unsigned int flags;
		bool sees[4];		/* by enum work */
	} cases[] = {
		{ PMCSHIM_TARGET_THREAD, 0, { true, false, false, false } },
		{ PMCSHIM_TARGET_THREAD, PMCSHIM_OPEN_CHILDREN, { true, true, false, true } },
		{ PMCSHIM_TARGET_PROCESS, 0, { true, true, true, false } },
		{ PMCSHIM_TARGET_PROCESS, PMCSHIM_OPEN_CHILDREN, { true, true, true, true } },
	};
	struct worker worker;

	pin_to_cpu(0);
	ASSERT_TRUE(worker_start(&worker, sysconf(_SC_NPROCESSORS_ONLN) > 1));
	self->options.pid = worker.pid;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		self->options.target = cases[i].target;
		self->options.flags = cases[i].flags;
		pmcshim_close(self->set);
		self->set = open_set(LOOP_EVENTS, &self->options);
		if (variant->backend == PMCSHIM_BACKEND_PERF && kernel_is_before(5, 13) &&
		    cases[i].target == PMCSHIM_TARGET_PROCESS && !cases[i].flags) {
			EXPECT_EQ(-EOPNOTSUPP, pmcshim_open(&self->set, LOOP_EVENTS, &self->options, NULL));
			continue;
		}
		ASSERT_NE(NULL, self->set);
		EXPECT_EQ(0, pmcshim_uses_rdpmc(self->set));
		for (enum work where = WORK_HERE; where <= WORK_IN_CHILD; where++) {
			EXPECT_TRUE(count_is(gain(self->set, &worker, where),
					     2 * ROUNDS * cases[i].sees[where], SLACK))
				TH_LOG("case %zu, work %d", i, where);
		}
	}
	worker_stop(&worker);
}

TEST_F(targets, a_count_outlives_its_target)
{
	struct worker worker;
	uint64_t values[2];

	ASSERT_TRUE(worker_start(&worker, -1));
	self->options.pid = worker.pid;
	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	ASSERT_TRUE(worker_run(&worker, WORK_HERE, ROUNDS));
	worker_stop(&worker);
	ASSERT_EQ(0, pmcshim_read(self->set, values, 2));
	EXPECT_TRUE(count_is(values[0], 2 * ROUNDS, SLACK));
}

TEST_F(targets, missing_targets_are_refused)
{
	struct pmcshim_error err;
	pid_t gone = fork();

	if (!gone)
		_exit(0);
	ASSERT_EQ(0, wait_for_child(gone));
	self->options.pid = gone;
	EXPECT_EQ(-ESRCH, pmcshim_open(&self->set, LOOP_EVENTS, &self->options, &err));
	self->options.target = PMCSHIM_TARGET_PROCESS;
	EXPECT_EQ(-ESRCH, pmcshim_open(&self->set, LOOP_EVENTS, &self->options, &err));
	EXPECT_NE(NULL, strstr(err.message, "does not exist"));

	self->options.pid = 0;
	self->options.target = PMCSHIM_TARGET_CPUS;
	self->options.cpus = "8000";
	EXPECT_EQ(-ENODEV, pmcshim_open(&self->set, LOOP_EVENTS, &self->options, &err));
	EXPECT_EQ(NULL, self->set);
}

TEST_F(targets, from_exec)
{
	uint64_t values[2];
	int ends[2];
	pid_t child;

	ASSERT_EQ(0, pipe(ends));
	child = fork();
	if (!child) {
		close(ends[1]);
		if (!read(ends[0], values, 1)) {
			run_loop(ROUNDS);
			execl(LOOP_PROGRAM, "loop", NULL);
		}
		_exit(127);
	}
	self->options.pid = child;
	self->options.flags = PMCSHIM_OPEN_ON_EXEC | PMCSHIM_OPEN_CHILDREN;
	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(PMCSHIM_NOT_COUNTED, pmcshim_read(self->set, values, 2));
	close(ends[1]);
	ASSERT_EQ(0, wait_for_child(child));
	ASSERT_EQ(0, pmcshim_read(self->set, values, 2));
	EXPECT_TRUE(count_is(values[0], 10000004, 0));
	EXPECT_TRUE(count_is(values[1], 5000000, 0));
}

TEST_F(targets, cpus)
{
	struct pmcshim_value before[2][2], after[2][2], total[2];
	struct worker worker;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_TRUE(worker_start(&worker, 1));
	self->options.target = PMCSHIM_TARGET_CPUS;
	self->options.cpus = "0-1";
	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);

	for (int cpu = 0; cpu < 2; cpu++)
		ASSERT_EQ(0, pmcshim_read_values(self->set, cpu, before[cpu], 2));
	ASSERT_TRUE(worker_run(&worker, WORK_HERE, 30 * ROUNDS));
	run_loop(10 * ROUNDS);
	ASSERT_EQ(0, pmcshim_disable(self->set));
	for (int cpu = 0; cpu < 2; cpu++) {
		ASSERT_EQ(0, pmcshim_read_values(self->set, cpu, after[cpu], 2));
		/* Only the rig is known to be running nothing else. */
		EXPECT_TRUE(count_is(after[cpu][0].value - before[cpu][0].value,
				     (cpu ? 60 : 20) * ROUNDS,
				     on_rig() ? 10 * ROUNDS : INT64_MAX));
	}
	ASSERT_EQ(0, pmcshim_read_values(self->set, -1, total, 2));
	EXPECT_EQ(after[0][0].value + after[1][0].value, total[0].value);
	EXPECT_GT(0, pmcshim_read_values(self->set, 2, total, 2));
	worker_stop(&worker);
}

TEST_F(targets, enable_and_disable)
{
	uint64_t first[2], second[2];

	self->options.flags = PMCSHIM_OPEN_DISABLED;
	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(self->set, first, 2));
	EXPECT_EQ(0, first[0]);

	for (uint64_t i = 1; i <= 3; i++) {
		ASSERT_EQ(0, pmcshim_enable(self->set));
		ASSERT_EQ(0, pmcshim_enable(self->set));
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_disable(self->set));
		ASSERT_EQ(0, pmcshim_read(self->set, first, 2));
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_disable(self->set));
		ASSERT_EQ(0, pmcshim_read(self->set, second, 2));
		EXPECT_TRUE(count_is(first[0], 2 * ROUNDS * i, SLACK));
		EXPECT_EQ(first[0], second[0]);
	}
	ASSERT_EQ(0, pmcshim_enable(self->set));
	EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
}

TEST_F(targets, modes_add_up)
{
	uint64_t values[3];

	self->options.flags = PMCSHIM_OPEN_DISABLED;
	self->set = open_set("instructions:u,instructions:k,instructions", &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(PMCSHIM_MODE_USER, pmcshim_event_modes(self->set, 0));
	EXPECT_EQ(PMCSHIM_MODE_KERNEL, pmcshim_event_modes(self->set, 1));
	EXPECT_EQ(PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL, pmcshim_event_modes(self->set, 2));
	ASSERT_EQ(0, pmcshim_enable(self->set));
	run_loop(ROUNDS);
	for (int i = 0; i < 2000; i++)
		getppid();
	ASSERT_EQ(0, pmcshim_disable(self->set));
	ASSERT_EQ(0, pmcshim_read(self->set, values, 3));
	EXPECT_TRUE(count_is(values[0], 2 * ROUNDS, 2000 * 20));
	EXPECT_GT(values[1], 2000 * 50);
	/* The counters start and stop one after another, in kernel mode. */
	EXPECT_LT(llabs((long long)(values[0] + values[1] - values[2])), (long long)values[2] / 50);
}

TEST_F(targets, software_events)
{
	const char *events =
		"instructions:u,page-faults,context-switches,cpu-migrations,task-clock";
	const size_t pages = 200, size = pages * 4096;
	char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t before[5], after[5];
	struct timespec start, end;
	uint64_t elapsed;

	ASSERT_NE(MAP_FAILED, memory);
	madvise(memory, size, MADV_NOHUGEPAGE);
	if (!pin_to_cpu(1) || !pin_to_cpu(0))
		SKIP(return, "needs two CPUs");
	self->set = open_set(events, &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_TRUE(pmcshim_event_traits(self->set, 4) & PMCSHIM_TRAIT_NANOSECONDS);

	clock_gettime(CLOCK_MONOTONIC, &start);
	ASSERT_EQ(0, pmcshim_read(self->set, before, 5));
	for (size_t i = 0; i < pages; i++)
		memory[i * 4096] = 1;
	for (int i = 1; i <= 10; i++)
		pin_to_cpu(i % 2);
	run_loop(ROUNDS);
	usleep(100000);
	ASSERT_EQ(0, pmcshim_read(self->set, after, 5));
	clock_gettime(CLOCK_MONOTONIC, &end);
	elapsed = (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec;

	EXPECT_TRUE(count_is(after[0] - before[0], 2 * ROUNDS, SLACK));
	EXPECT_TRUE(count_is(after[1] - before[1], pages, 20));
	EXPECT_GE(after[2] - before[2], 11);
	EXPECT_EQ(10, after[3] - before[3]);
	/* No CPU runs the loop in 10 us, and the sleep is not the task's time. */
	EXPECT_GT(after[4] - before[4], 10000);
	EXPECT_LT(after[4] - before[4], elapsed - 50000000);
}

TEST_HARNESS_MAIN
