// SPDX-License-Identifier: MIT
/* PAPI's overflow handlers and profiles. */
#include <papi.h>

#include "counting.h"
#include "machine.h"
#include "papi-fixture.h"

#define PERIOD	200000

static volatile int overflows, strays;
static bool restarts;

static __attribute__((noinline)) void hot_loop(long long rounds)
{
	run_loop(rounds);
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
	int index = -1, number = 1;

	overflows++;
	PAPI_get_overflow_event_index(set, vector, &index, &number);
	strays += index != 1 || !context || (uintptr_t)address - (uintptr_t)hot_loop > 32;
	if (restarts)
		strays += PAPI_stop(set, NULL) || PAPI_start(set);
}

TEST_F(papi, overflow)
{
	ASSERT_EQ(PAPI_OK, PAPI_add_events(self->set, (int[]){ PAPI_TOT_CYC, PAPI_TOT_INS }, 2));
	EXPECT_EQ(PAPI_ENOEVNT, PAPI_overflow(self->set, PAPI_BR_INS, PERIOD, 0, on_overflow));
	EXPECT_EQ(PAPI_EINVAL, PAPI_overflow(self->set, PAPI_TOT_INS, 1023, 0, on_overflow));
	ASSERT_EQ(PAPI_OK, PAPI_overflow(self->set, PAPI_TOT_INS, PERIOD, 0, on_overflow));
	for (int round = 1; round <= 2; round++) {
		restarts = round == 2;
		ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
		hot_loop(PERIOD * 21 / 4);
		ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, NULL));
		hot_loop(PERIOD);
		EXPECT_EQ(10 * round, overflows);
	}
	EXPECT_EQ(0, strays);
}

static void count_overflow(int set, void *address, long long vector, void *context)
{
	int index, number = 1;

	overflows += !PAPI_get_overflow_event_index(set, vector, &index, &number) && address && context;
}

static void check_full_set_overflows(struct __test_metadata *_metadata, int set)
{
	long long values[32], sums[32] = { 0 };
	int twin;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(set, PAPI_TOT_INS));
	twin = 1 + fill(set);
	ASSERT_GE(twin, 3);
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(set, "PAPI_BR_INS:u"));
	ASSERT_EQ(PAPI_OK, PAPI_overflow(set, PAPI_BR_INS, PERIOD, 0, count_overflow));
	/* Without remove_on_exec, a signal of perf_event could kill the next program. */
	if (kernel_is_before(5, 13) && !strcmp(getenv("PMCSHIM_BACKEND") ?: "", "perf")) {
		EXPECT_EQ(PAPI_ENOSUPP, PAPI_start(set));
		return;
	}
	for (int round = 1; round <= 2; round++) {
		ASSERT_EQ(PAPI_OK, PAPI_start(set));
		run_loop(PERIOD * 5 / 2);
		ASSERT_EQ(PAPI_OK, PAPI_read(set, values));
		EXPECT_TRUE(count_is(values[1], PERIOD * 5 / 2, SLACK));
		ASSERT_EQ(PAPI_OK, PAPI_reset(set));
		usleep(1000);
		run_loop(PERIOD);
		ASSERT_EQ(PAPI_OK, PAPI_accum(set, sums));
		EXPECT_TRUE(count_is(sums[1], PERIOD * round, SLACK));
		run_loop(2 * PERIOD);
		ASSERT_EQ(PAPI_OK, PAPI_stop(set, values));
		EXPECT_TRUE(count_is(values[0], 4 * PERIOD, SLACK));
		EXPECT_TRUE(count_is(values[1], 2 * PERIOD, SLACK));
		EXPECT_TRUE(count_is(values[twin], 2 * PERIOD, SLACK));
		EXPECT_EQ(5 * round, overflows);
	}
	ASSERT_EQ(PAPI_OK, PAPI_overflow(set, PAPI_BR_INS, 0, 0, NULL));
	ASSERT_EQ(PAPI_OK, PAPI_start(set));
	run_loop(PERIOD);
	ASSERT_EQ(PAPI_OK, PAPI_stop(set, values));
	EXPECT_TRUE(count_is(values[1], PERIOD, CALLS));
}

TEST_F(papi, a_full_set_overflows)
{
	check_full_set_overflows(_metadata, self->set);
}

TEST_F(papi, a_full_set_overflows_on_perf)
{
	setenv("PMCSHIM_BACKEND", "perf", 1);
	check_full_set_overflows(_metadata, self->set);
}

/* The module arms the counter itself when it throttles, and must not lose count by that. */
TEST_F(papi, dropped_overflows_leave_the_count_exact)
{
	long long branches = 0;
	int ret;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_EQ(PAPI_OK, PAPI_overflow(self->set, PAPI_BR_INS, PERIOD / 10, 0, count_overflow));
	ASSERT_TRUE(throttle_all_sampling());
	ret = PAPI_start(self->set);
	run_loop(30 * PERIOD);
	ret = ret ?: PAPI_stop(self->set, &branches);
	stop_throttling();
	EXPECT_EQ(PAPI_ECLOST, ret);
	EXPECT_LT(overflows, 300);
	/* Where NMIs are slow, perf's own throttle may stop the counter first. */
	if (branches != -1 || read_setting("/proc/sys/kernel/perf_event_max_sample_rate") > 1000)
		EXPECT_TRUE(count_is(branches, 30 * PERIOD, 200 * overflows + CALLS));
}

TEST_F(papi, overflow_by_timer)
{
	long long values[2];

	ASSERT_EQ(PAPI_OK, PAPI_add_events(self->set, (int[]){ PAPI_TOT_CYC, PAPI_TOT_INS }, 2));
	ASSERT_EQ(PAPI_OK, PAPI_overflow(self->set, PAPI_TOT_INS, PERIOD,
					 PAPI_OVERFLOW_FORCE_SW, on_overflow));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	for (int i = 0; overflows < 3 && i < 5000; i++)
		hot_loop(PERIOD);
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
	EXPECT_TRUE(overflows >= 3 && overflows <= values[1] / PERIOD);
}

TEST_F(papi, profile)
{
	unsigned int here[16] = { 0 }, rest = 0, sum = 0;
	PAPI_sprofil_t ranges[] = {
		{ &rest, sizeof(rest), NULL, 2 },
		{ here, sizeof(here), (void *)hot_loop, 65536 },
	};

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_TOT_INS));
	ASSERT_EQ(PAPI_OK, PAPI_sprofil(ranges, 2, self->set, PAPI_TOT_INS, PERIOD,
					PAPI_PROFIL_BUCKET_32));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	hot_loop(PERIOD * 21 / 4);
	run_loop(PERIOD * 3 / 2);
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, NULL));
	for (int i = 0; i < 16; i++)
		sum += here[i];
	EXPECT_EQ(10, sum);
	EXPECT_EQ(3, rest);
}

TEST_HARNESS_MAIN
