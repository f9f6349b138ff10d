// SPDX-License-Identifier: MIT
/* The classic calls as PAPI 5.7 has them, and each fault that PAPI 5.0 had in them. */
#include <papi.h>
#include <time.h>

#include "counting.h"
#include "harness.h"

#define ROUNDS	100000LL
#define CALLS	2000	/* more than the instructions of a few calls */

/* What a program built with PAPI 7.0's header calls. */
int papi7_ipc(float *real_time, float *cpu_time, long long *count, float *ipc) __asm__("PAPI_ipc");

struct rate {
	float real_time, cpu_time, rate;
	long long count;
};

#define CALL(function, r)	function(&(r).real_time, &(r).cpu_time, &(r).count, &(r).rate)
#define FLOPS_RATE(code, r) \
	PAPI_flops_rate(code, &(r).real_time, &(r).cpu_time, &(r).count, &(r).rate)

static int loop_events[] = { PAPI_TOT_INS, PAPI_BR_INS };

static double seconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void add_doubles(long rounds)
{
	double sum = 0;

	asm volatile("1: addsd %1, %1; dec %0; jnz 1b" : "+r"(rounds), "+x"(sum) : : "cc");
}

TEST(read_resets_and_accum_adds)
{
	long long first[2], sums[2] = { 0, ROUNDS }, last[2];

	EXPECT_EQ(PAPI_NOT_INITED, PAPI_is_initialized());
	ASSERT_GE(PAPI_num_counters(), 4);
	EXPECT_EQ(PAPI_HIGH_LEVEL_INITED, PAPI_is_initialized());
	ASSERT_EQ(PAPI_OK, PAPI_start_counters(loop_events, 2));
	run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_read_counters(first, 2));
	run_loop(2 * ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_accum_counters(sums, 2));
	run_loop(4 * ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_stop_counters(last, 2));
	EXPECT_TRUE(count_is(first[0], 2 * ROUNDS, CALLS));
	EXPECT_TRUE(count_is(sums[1], 3 * ROUNDS, CALLS));
	EXPECT_TRUE(count_is(last[1], 4 * ROUNDS, CALLS));
}

TEST(error_codes)
{
	long long values[2];
	struct rate r;

	EXPECT_EQ(PAPI_EINVAL, PAPI_start_counters(NULL, 1));
	EXPECT_EQ(PAPI_EINVAL, PAPI_start_counters(loop_events, 0));
	EXPECT_EQ(PAPI_EINVAL, PAPI_read_counters(values, 2));
	EXPECT_EQ(PAPI_EINVAL, PAPI_accum_counters(values, 2));
	EXPECT_EQ(PAPI_ENOTRUN, PAPI_stop_counters(values, 2));

	ASSERT_EQ(PAPI_OK, PAPI_start_counters(loop_events, 2));
	EXPECT_EQ(PAPI_EINVAL, PAPI_start_counters(loop_events, 2));
	EXPECT_EQ(PAPI_EINVAL, PAPI_read_counters(values, 1));
	EXPECT_EQ(PAPI_EINVAL, PAPI_accum_counters(NULL, 2));
	EXPECT_EQ(PAPI_EINVAL, CALL(PAPI_ipc, r));
	EXPECT_EQ(PAPI_EINVAL, PAPI_stop_counters(values, 1));
	EXPECT_EQ(PAPI_EINVAL, PAPI_stop_counters(NULL, 0));
	EXPECT_EQ(PAPI_OK, PAPI_stop_counters(values, 2));

	EXPECT_EQ(PAPI_EINVAL, PAPI_ipc(NULL, &r.cpu_time, &r.count, &r.rate));
	ASSERT_EQ(PAPI_OK, CALL(PAPI_ipc, r));
	EXPECT_EQ(PAPI_EINVAL, CALL(PAPI_flops, r));
	EXPECT_EQ(PAPI_EINVAL, PAPI_read_counters(values, 2));
	EXPECT_EQ(PAPI_OK, PAPI_stop_counters(NULL, 0));
	EXPECT_EQ(PAPI_ENOEVNT, PAPI_rate_stop());
	EXPECT_EQ(PAPI_ENOEVNT, FLOPS_RATE(PAPI_TOT_INS, r));
}

static __attribute__((noinline)) long long total_after(long long rounds)
{
	struct rate r;

	asm volatile("1: nop; dec %0; jnz 1b" : "+r"(rounds) : : "cc");
	return CALL(PAPI_ipc, r) ? -1 : r.count;
}

/*
 * PAPI 5.0 kept the total in a float, which holds only even numbers here. Each of these laps is
 * 3 longer than the one before, unless a context switch has repeated a read.
 */
TEST(total_is_exact_past_2_to_the_24)
{
	long long totals[13];
	int exact = 0;

	if (!on_rig())
		SKIP(return, "needs exact counts");
	ASSERT_EQ(0, total_after(1));
	ASSERT_GT(total_after(6000000), 1 << 24);
	for (int i = 0; i < 13; i++)
		totals[i] = total_after(1000 + i);
	for (int i = 2; i < 13; i++)
		exact += (totals[i] - totals[i - 1]) - (totals[i - 1] - totals[i - 2]) == 3;
	EXPECT_GE(exact, 8);
}

/* It divided cycles by the highest clock rate. */
TEST(times_come_from_clocks)
{
	double real[4], cpu[4];
	struct rate r;

	real[0] = seconds(CLOCK_MONOTONIC);
	cpu[0] = seconds(CLOCK_THREAD_CPUTIME_ID);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_ipc, r));
	real[1] = seconds(CLOCK_MONOTONIC);
	cpu[1] = seconds(CLOCK_THREAD_CPUTIME_ID);
	run_loop(20 * ROUNDS);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_ipc, r));
	usleep(50000);
	real[2] = seconds(CLOCK_MONOTONIC);
	cpu[2] = seconds(CLOCK_THREAD_CPUTIME_ID);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_ipc, r));
	real[3] = seconds(CLOCK_MONOTONIC);
	cpu[3] = seconds(CLOCK_THREAD_CPUTIME_ID);
	EXPECT_TRUE(r.real_time >= real[2] - real[1] && r.real_time <= real[3] - real[0]);
	EXPECT_TRUE(r.cpu_time >= cpu[2] - cpu[1] && r.cpu_time <= cpu[3] - cpu[0]);
}

/* It left the results of a first call unwritten, and the rate of an empty lap. */
TEST(every_result_is_written)
{
	struct rate r = { -1, -1, -1, -1 };
	long long cycles = -1, ref = -1;

	/* The small cores of a hybrid CPU may lack the preset. */
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(PAPI_OK, PAPI_epc(PAPI_BR_INS, &r.real_time, &r.cpu_time, &ref, &cycles, &r.count,
				    &r.rate));
	EXPECT_TRUE(r.real_time == 0 && r.cpu_time == 0 && r.rate == 0);
	EXPECT_EQ(0, r.count | cycles | ref);
	run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_epc(PAPI_BR_INS, &r.real_time, &r.cpu_time, &ref, &cycles, &r.count,
				    &r.rate));
	EXPECT_TRUE(count_is(r.count, ROUNDS, SLACK));
	EXPECT_TRUE(r.rate == (float)((double)r.count / (double)cycles));
	ASSERT_EQ(PAPI_OK, PAPI_rate_stop());

	if (CALL(PAPI_flops, r) == PAPI_ENOEVNT)
		return;
	r.rate = -1;
	ASSERT_EQ(PAPI_OK, CALL(PAPI_flops, r));
	EXPECT_TRUE(r.rate >= 0);
}

/* It kept the events of a call that failed. */
TEST(a_failure_leaves_no_events_behind)
{
	int bad[] = { PAPI_TOT_CYC, PAPI_NATIVE_MASK | 0xfff }, set = PAPI_NULL;
	long long values[2] = { 0, -7 };
	struct rate r;

	EXPECT_EQ(PAPI_ENOEVNT, PAPI_start_counters(bad, 2));
	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&set));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(set, PAPI_TOT_INS));
	ASSERT_EQ(PAPI_OK, PAPI_start(set));
	EXPECT_EQ(PAPI_EISRUN, CALL(PAPI_ipc, r));
	ASSERT_EQ(PAPI_OK, PAPI_stop(set, NULL));

	ASSERT_EQ(PAPI_OK, PAPI_start_counters(loop_events + 1, 1));
	run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_stop_counters(values, 1));
	EXPECT_TRUE(count_is(values[0], ROUNDS, CALLS));
	EXPECT_EQ(-7, values[1]);
}

/* It stopped the counters in each call. The witness is a set of libpmcshim, in this process. */
TEST(no_event_is_lost_between_calls)
{
	struct pmcshim_set *witness = open_set("instructions:u", NULL);
	uint64_t before, after;
	long long first;

	ASSERT_NE(NULL, witness);
	total_after(1);
	ASSERT_EQ(0, pmcshim_read(witness, &before, 1));
	first = total_after(1);
	for (int i = 0; i < 200; i++)
		total_after(1);
	first = total_after(1) - first;
	ASSERT_EQ(0, pmcshim_read(witness, &after, 1));
	EXPECT_TRUE(count_is(after - before, first, CALLS));
	pmcshim_close(witness);
}

/* It counted cycles too. Here, others hold all the counters but the preset's, and cycles in :k. */
TEST(flops_takes_no_counter_for_cycles)
{
	struct pmcshim_set *others[32];
	struct rate r;
	int n = 0;

	ASSERT_GT(PAPI_num_counters(), 0);
	if (PAPI_query_event(PAPI_FP_OPS))
		SKIP(return, "this CPU has no PAPI_FP_OPS");
	others[n++] = open_set("PAPI_FP_OPS:u,cycles:k", NULL);
	ASSERT_NE(NULL, others[0]);
	for (; n < 32; n++) {
		char event[32];

		snprintf(event, sizeof(event), "r%x:u", n << 24 | 0xc0);
		if (pmcshim_open(&others[n], event, NULL, NULL))
			break;
	}
	ASSERT_EQ(PAPI_ECNFLCT, PAPI_start_counters((int[]){ PAPI_TOT_CYC }, 1));

	ASSERT_EQ(PAPI_OK, CALL(PAPI_flops, r));
	add_doubles(ROUNDS);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_flops, r));
	EXPECT_TRUE(count_is(r.count, ROUNDS, 100));
	EXPECT_TRUE(count_is((uint64_t)(r.rate * r.cpu_time * 1e6), r.count - 10, 20));
	while (n)
		pmcshim_close(others[--n]);
}

TEST(papi_7_gives_laps_and_switches_modes)
{
	struct rate r;

	/* The small cores of a hybrid CPU may lack the preset. */
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(PAPI_OK, CALL(papi7_ipc, r));
	for (int lap = 1; lap <= 2; lap++) {
		run_loop(lap * ROUNDS);
		ASSERT_EQ(PAPI_OK, CALL(papi7_ipc, r));
		EXPECT_TRUE(count_is(r.count, 2 * ROUNDS * lap, SLACK));
	}
	if (PAPI_query_event(PAPI_FP_OPS))
		return;
	ASSERT_EQ(PAPI_OK, FLOPS_RATE(PAPI_FP_OPS, r));
	for (int lap = 1; lap <= 2; lap++) {
		add_doubles(lap * ROUNDS / 10);
		ASSERT_EQ(PAPI_OK, FLOPS_RATE(PAPI_FP_OPS, r));
		EXPECT_TRUE(count_is(r.count, lap * ROUNDS / 10, 100));
	}
	EXPECT_EQ(PAPI_OK, PAPI_rate_stop());
}

TEST(flips_counts_instructions)
{
	struct rate r;

	/* The small cores of a hybrid CPU may lack the preset. */
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_GT(PAPI_num_counters(), 0);
	if (PAPI_query_event(PAPI_FP_INS))
		SKIP(return, "this CPU has no PAPI_FP_INS");
	ASSERT_EQ(PAPI_OK, CALL(PAPI_flips, r));
	add_doubles(ROUNDS);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_flips, r));
	EXPECT_TRUE(count_is(r.count, ROUNDS, 100));
	ASSERT_EQ(PAPI_OK, PAPI_rate_stop());

	for (int lap = 0; lap <= 1; lap++) {
		ASSERT_EQ(PAPI_OK, PAPI_flips_rate(PAPI_FP_INS, &r.real_time, &r.cpu_time, &r.count,
						   &r.rate));
		EXPECT_TRUE(count_is(r.count, lap * ROUNDS, 100));
		add_doubles(ROUNDS);
	}
}

TEST(nanosecond_timers_follow_the_clocks)
{
	const double before[] = { seconds(CLOCK_MONOTONIC), seconds(CLOCK_THREAD_CPUTIME_ID) };
	const double real = (double)PAPI_get_real_nsec() / 1e9;
	const double cpu = (double)PAPI_get_virt_nsec() / 1e9;

	EXPECT_TRUE(before[0] <= real && real <= seconds(CLOCK_MONOTONIC));
	EXPECT_TRUE(before[1] <= cpu && cpu <= seconds(CLOCK_THREAD_CPUTIME_ID));
}

TEST(a_forked_child_starts_idle)
{
	long long values[2];
	pid_t child;

	ASSERT_EQ(PAPI_OK, PAPI_start_counters(loop_events, 2));
	child = fork();
	if (!child) {
		if (PAPI_stop_counters(values, 2) != PAPI_ENOTRUN ||
		    PAPI_start_counters(loop_events, 2))
			_exit(1);
		run_loop(2 * ROUNDS);
		_exit(PAPI_stop_counters(values, 2) || !count_is(values[1], 2 * ROUNDS, CALLS));
	}
	EXPECT_EQ(0, wait_for_child(child));
	run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_stop_counters(values, 2));
	EXPECT_TRUE(count_is(values[1], ROUNDS, SLACK));
}

TEST_HARNESS_MAIN
