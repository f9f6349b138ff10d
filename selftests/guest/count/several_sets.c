// SPDX-License-Identifier: MIT
/* More demand than counters: sharing, refusal, multiplexing and split events. */
#include <errno.h>
#include <pthread.h>

#include "counting.h"
#include "harness.h"

#define ROUNDS		100000ULL

BACKEND_FIXTURE(sharing);

TEST_F(sharing, equal_events_in_one_set)
{
	char events[20 * sizeof("branches:u,")] = "";
	uint64_t values[20];

	for (int i = 0; i < 20; i++)
		strcpy(events + strlen(events), "branches:u,");
	self->set = open_set(events, &self->options);
	ASSERT_NE(NULL, self->set);
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(self->set, values, 20));
	for (int i = 0; i < 20; i++)
		EXPECT_TRUE(count_is(values[i], ROUNDS, SLACK));
}

TEST_F(sharing, too_many_events)
{
	struct pmcshim_error err;

	EXPECT_EQ(-ENOSPC, pmcshim_open(&self->set, distinct_events(0, 20), &self->options, &err));
	EXPECT_EQ(-ENOSPC, err.code);
	EXPECT_NE(NULL, strcasestr(err.message, "multiplex"))
		TH_LOG("%s", err.message);
}

TEST_F(sharing, an_exact_set_is_never_displaced)
{
	unsigned int n = general_counters();
	struct pmcshim_set *later;
	struct pmcshim_error err;
	uint64_t values[16];

	ASSERT_TRUE(pin_to_cpu(cpu_with_fewest_counters()));
	self->set = open_set(distinct_events(0, n), &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(-EBUSY, pmcshim_open(&later, distinct_events(n, n), &self->options, &err));
	EXPECT_EQ(PMCSHIM_REASON_COUNTERS_TAKEN, err.reason);
	EXPECT_NE(NULL, strstr(err.message, "multiplex"));

	/* A set that may wait is let in, and says that it never ran. */
	self->options.flags = PMCSHIM_OPEN_MULTIPLEX;
	later = open_set(distinct_events(n, 1), &self->options);
	ASSERT_NE(NULL, later);
	run_loop(10 * ROUNDS);
	EXPECT_STREQ("not-counted", pmcshim_status_name(pmcshim_read(later, values, 1)));
	ASSERT_EQ(0, pmcshim_read(self->set, values, n));
	EXPECT_TRUE(count_is(values[0], 10 * ROUNDS, ROUNDS));
	pmcshim_close(later);
}

TEST_F(sharing, close_frees_counters_that_a_child_still_holds)
{
	unsigned int n = general_counters();
	struct worker child;

	self->set = open_set(distinct_events(0, n), &self->options);
	ASSERT_NE(NULL, self->set);
	ASSERT_TRUE(worker_start(&child, -1));
	pmcshim_close(self->set);
	self->set = open_set(distinct_events(n, n), &self->options);
	EXPECT_NE(NULL, self->set);
	worker_stop(&child);
}

static void *run_briefly(void *unused)
{
	run_loop(ROUNDS / 10);
	return unused;
}

/* Each thread ends within its first turn. perf_event gives them all the same one. */
TEST(short_threads_give_the_last_event_its_turns)
{
	struct pmcshim_options options = {
		sizeof(options), .backend = PMCSHIM_BACKEND_MODULE, .target = PMCSHIM_TARGET_PROCESS,
		.flags = PMCSHIM_OPEN_MULTIPLEX,
	};
	const unsigned int n = 4 * general_counters(), threads = 60;
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	struct pmcshim_set *set;
	char events[1024];
	pthread_t thread;

	snprintf(events, sizeof(events), "%s,branches:u", distinct_events(3, n - 1));
	set = open_set(events, &options);
	ASSERT_NE(NULL, set);
	for (unsigned int i = 0; i < threads; i++) {
		ASSERT_EQ(0, pthread_create(&thread, NULL, run_briefly, NULL));
		pthread_join(thread, NULL);
	}
	ASSERT_LT(0, pmcshim_read_values(set, -1, values, n));
	/* Its share is about a fifth. */
	EXPECT_LT(threads * (ROUNDS / 10) / 10, values[n - 1].raw);
	EXPECT_GT(threads * (ROUNDS / 10) / 2, values[n - 1].raw);
}

TEST_F(sharing, multiplexed_counts_are_scaled)
{
	unsigned int n = 2 * general_counters();
	struct pmcshim_value values[32];
	uint64_t plain[32], rounds = 0;
	bool settled;

	self->options.flags = PMCSHIM_OPEN_MULTIPLEX;
	self->set = open_set(distinct_events(0, n), &self->options);
	ASSERT_NE(NULL, self->set);
	do {
		run_loop(ROUNDS);
		rounds += ROUNDS;
		ASSERT_LE(0, pmcshim_read_values(self->set, -1, values, n));
		settled = values[0].raw && values[0].raw < rounds - ROUNDS;
		for (unsigned int i = 0; i < n; i++)
			settled &= values[i].flags == PMCSHIM_SCALED;
	} while (!settled && rounds < 10000 * ROUNDS);
	ASSERT_EQ(0, pmcshim_disable(self->set));

	ASSERT_EQ(PMCSHIM_SCALED, pmcshim_read_values(self->set, -1, values, n));
	ASSERT_EQ(PMCSHIM_SCALED, pmcshim_read(self->set, plain, n));
	for (unsigned int i = 0; i < n; i++) {
		EXPECT_EQ(PMCSHIM_SCALED, values[i].flags);
		EXPECT_EQ(values[i].value, plain[i]);
		EXPECT_LT(values[i].time_running, values[i].time_enabled);
	}
	EXPECT_LT(values[0].raw, rounds);
	/* How near that is to the truth depends on the host: it can stall a guest in any turn. */
	EXPECT_EQ((uint64_t)((__uint128_t)values[0].raw * values[0].time_enabled /
			     values[0].time_running), values[0].value);
}

/* One x87 and two SSE additions in each round. */
static void add_floats(uint64_t rounds)
{
	asm volatile("fldz; 1: fadd %%st(0); addss %%xmm0, %%xmm0; addss %%xmm0, %%xmm0;"
		     "dec %0; jnz 1b; fstp %%st(0)" : "+r"(rounds) : : "xmm0", "cc", "memory");
}

TEST_F(sharing, split_masks_are_summed)
{
	const char *profile = getenv("PMCSHIM_RIG");
	uint64_t before[3], after[3];
	struct pmcshim_value parts[2];

	if (!profile || strcmp(profile, "nehalem") != 0)
		SKIP(return, "needs the rig's Nehalem");
	self->set = open_set("FP_COMP_OPS_EXE:X87:SSE_FP:u,branches:u", &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(1, pmcshim_uses_rdpmc(self->set));
	EXPECT_TRUE(pmcshim_event_traits(self->set, 0) & PMCSHIM_TRAIT_SPLIT);

	/* Three is the number of counters, so the gate for that length is the open one. */
	for (size_t room = 2; room <= 3; room++) {
		ASSERT_EQ(0, pmcshim_read(self->set, before, room));
		add_floats(10000);
		ASSERT_EQ(0, pmcshim_read(self->set, after, room));
		EXPECT_TRUE(count_is(after[0] - before[0], 30000, 2));
		EXPECT_TRUE(count_is(after[1] - before[1], 10000, 1000));
	}
	ASSERT_EQ(2, pmcshim_read_parts(self->set, 0, parts, 2));
	EXPECT_NE(NULL, strstr(pmcshim_part_name(self->set, 0, 0), "X87"));
	EXPECT_TRUE(count_is(parts[0].value, 20000, 4));
	EXPECT_TRUE(count_is(parts[1].value, 40000, 0));
}

static const struct pmcshim_options module = {
	.size = sizeof(module),
	.backend = PMCSHIM_BACKEND_MODULE,
};

static const struct pmcshim_options module_cpus = {
	.size = sizeof(module_cpus),
	.backend = PMCSHIM_BACKEND_MODULE,
	.target = PMCSHIM_TARGET_CPUS,
};

TEST(equal_sets_share_the_modules_counters)
{
	struct pmcshim_set *sets[12];

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		sets[i] = open_set(LOOP_EVENTS, i % 4 == 1 ? &module_cpus : &module);
		ASSERT_NE(NULL, sets[i]);
		EXPECT_TRUE(loop_is_exact(sets[0], ROUNDS / 10));
	}
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		EXPECT_TRUE(loop_is_exact(sets[ARRAY_SIZE(sets) - 1], ROUNDS / 10));
		pmcshim_close(sets[i]);
	}
}

TEST(thread_sets_and_cpu_sets_are_admitted_against_each_other)
{
	unsigned int n = general_counters();

	for (int cpus_first = 0; cpus_first < 2; cpus_first++) {
		struct pmcshim_set *first, *second;

		first = open_set(distinct_events(0, n), cpus_first ? &module_cpus : &module);
		ASSERT_NE(NULL, first);
		EXPECT_EQ(-EBUSY, pmcshim_open(&second, distinct_events(n, 1),
					       cpus_first ? &module : &module_cpus, NULL));
		pmcshim_close(first);
	}
}

TEST_HARNESS_MAIN
