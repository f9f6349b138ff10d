// SPDX-License-Identifier: MIT
/* The counters and rates that need no set-up. regions.sh has the regions. */
#include <errno.h>
#include <pthread.h>

#include <pmcshim-highlevel.h>

#include "counting.h"
#include "harness.h"

#define ROUNDS	100000ULL
#define CALLS	1000	/* more than the instructions of a few calls */

static void *count_own_loop(void *result)
{
	uint64_t *values = result;

	if (pmcshim_counters_read(values, 2) != -EBADF || pmcshim_counters_start(LOOP_EVENTS))
		return NULL;
	run_loop(3 * ROUNDS);
	return pmcshim_counters_read(values, 2) ? NULL : result;
}

TEST(start_read_accum_stop)
{
	uint64_t values[2], sums[2] = { 7 * ROUNDS, 0 };

	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(0, pmcshim_counters_start(LOOP_EVENTS));
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_counters_read(values, 2));
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_counters_accum(sums, 2));
		EXPECT_TRUE(count_is(values[0], 2 * ROUNDS, SLACK));
		run_loop(3 * ROUNDS);
		ASSERT_EQ(0, pmcshim_counters_stop(values, 2));
		EXPECT_TRUE(count_is(values[1], 3 * ROUNDS, CALLS));
		run_loop(ROUNDS);
	}
	EXPECT_TRUE(count_is(sums[0], 15 * ROUNDS, SLACK));
}

TEST(misuse_is_explained)
{
	uint64_t values[2];

	EXPECT_EQ(0, pmcshim_last_error()->code);
	EXPECT_EQ(-EBADF, pmcshim_counters_stop(NULL, 0));
	EXPECT_EQ(-ENOENT, pmcshim_counters_start("instructions,bogus_event"));
	EXPECT_NE(NULL, strstr(pmcshim_last_error()->message, "bogus_event"));
	EXPECT_EQ(1, pmcshim_last_error()->event);
	EXPECT_EQ(-ENOSPC, pmcshim_counters_start(distinct_events(0, general_counters() + 2)));
	EXPECT_NE(NULL, strstr(pmcshim_last_error()->message, "PMCSHIM_MULTIPLEX=1"));
	setenv("PMCSHIM_EVENTS", "instructions:u,branches:u", 1);
	ASSERT_EQ(0, pmcshim_counters_start(NULL));
	EXPECT_EQ(-EALREADY, pmcshim_counters_start(NULL));
	EXPECT_EQ(-ERANGE, pmcshim_counters_read(values, 1));
	EXPECT_EQ(-EINVAL, pmcshim_counters_accum(NULL, 2));
	EXPECT_EQ(-ERANGE, pmcshim_counters_stop(values, 1));
	EXPECT_EQ(0, pmcshim_counters_stop(NULL, 0));
}

TEST(threads_and_children_have_their_own)
{
	uint64_t mine[2], theirs[2];
	pthread_t thread;
	void *result;
	pid_t child;

	ASSERT_EQ(0, pmcshim_counters_start(LOOP_EVENTS));
	ASSERT_EQ(0, pthread_create(&thread, NULL, count_own_loop, theirs));
	pthread_join(thread, &result);
	ASSERT_NE(NULL, result);
	EXPECT_TRUE(count_is(theirs[1], 3 * ROUNDS, CALLS));
	child = fork();
	if (!child)
		_exit(!count_own_loop(theirs) || !count_is(theirs[1], 3 * ROUNDS, CALLS));
	EXPECT_EQ(0, wait_for_child(child));
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_counters_stop(mine, 2));
	EXPECT_TRUE(count_is(mine[1], ROUNDS, SLACK));
}

static void *work_while_cancelled(void *finished)
{
	if (pmcshim_region_begin("first") || pmcshim_region_end("first"))
		return NULL;
	pthread_cancel(pthread_self());
	*(bool *)finished = !pmcshim_region_report() && !pmcshim_release() &&
			    !pmcshim_counters_start(LOOP_EVENTS);
	pthread_testcancel();
	return NULL;
}

TEST(a_cancelled_thread_leaves_no_lock_held)
{
	bool finished = false;
	pthread_t thread;
	void *result;

	setenv("PMCSHIM_REPORT", "/dev/null", 1);
	ASSERT_EQ(0, pthread_create(&thread, NULL, work_while_cancelled, &finished));
	pthread_join(thread, &result);
	EXPECT_EQ(PTHREAD_CANCELED, result);
	EXPECT_TRUE(finished);
	EXPECT_EQ(0, pmcshim_counters_start(LOOP_EVENTS));
}

TEST(stopped_counters_yield_and_release_frees)
{
	unsigned int room = general_counters();
	struct pmcshim_rate rate = { .size = sizeof(rate) };
	struct pmcshim_set *set;

	ASSERT_EQ(0, pmcshim_counters_start(distinct_events(0, room)));
	EXPECT_EQ(-EBUSY, pmcshim_flops(&rate, distinct_events(room, 1)));
	ASSERT_EQ(0, pmcshim_counters_stop(NULL, 0));
	EXPECT_EQ(0, pmcshim_flops(&rate, distinct_events(room, 1)));
	ASSERT_EQ(0, pmcshim_release());
	set = open_set(distinct_events(0, room), NULL);
	EXPECT_NE(NULL, set);
	pmcshim_close(set);
}

TEST(rates)
{
	struct pmcshim_rate ipc = { .size = sizeof(ipc), .count = 1 }, flops = ipc;

	EXPECT_EQ(-EINVAL, pmcshim_ipc(&(struct pmcshim_rate){ 0 }));
	EXPECT_EQ(-EINVAL, pmcshim_flops(&flops, LOOP_EVENTS));
	ASSERT_EQ(0, pmcshim_ipc(&ipc));
	EXPECT_EQ(0, ipc.count);
	ASSERT_EQ(0, pmcshim_flops(&flops, "branches:u"));
	EXPECT_EQ(-EALREADY, pmcshim_flops(&flops, "instructions:u"));
	run_loop(10 * ROUNDS);
	ASSERT_EQ(0, pmcshim_flops(&flops, "branches:u"));
	ASSERT_EQ(0, pmcshim_ipc(&ipc));
	EXPECT_TRUE(count_is(flops.count, 10 * ROUNDS, SLACK));
	EXPECT_TRUE(count_is((uint64_t)(flops.rate * (double)flops.cpu_ns / 1e9 + 0.5),
			     flops.count, 0));
	EXPECT_GT(ipc.count, 20 * ROUNDS);
	EXPECT_TRUE(ipc.rate > 0.1 && ipc.rate < 8);
}

TEST_HARNESS_MAIN
