// SPDX-License-Identifier: MIT
/* perf's driver works around these errata, so the perf back end must not refuse the events. */
#include <pthread.h>

#include "counting.h"
#include "events/machine/machine.h"
#include "harness.h"

#define ROUNDS		1000000ULL

static const struct pmcshim_options by_perf = { sizeof(by_perf), .backend = PMCSHIM_BACKEND_PERF };

static bool has_feature(unsigned int feature)
{
	return pmcshim_machine_host()->types[0].core.features & feature;
}

/* Unless transactions are made to abort, the rig's counter 3 gives three times the count. */
TEST(counter_3_beside_tsx)
{
	uint64_t before[4], after[4];
	struct pmcshim_set *set;

	ASSERT_TRUE(has_feature(PMCSHIM_FEATURE_TSX_COUNTER3));
	/* Branches, conditional branches and taken branches, which only general counters have. */
	set = open_set("r00c4:u,r010000c4:u,r01c4:u,r20c4:u", &by_perf);
	ASSERT_NE(NULL, set);
	ASSERT_EQ(0, pmcshim_read(set, before, 4));
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(set, after, 4));
	for (int i = 0; i < 4; i++)
		EXPECT_TRUE(count_is(after[i] - before[i], ROUNDS - 1, 1000));
	pmcshim_close(set);

	set = open_set("PAPI_DP_OPS", &by_perf);
	EXPECT_NE(NULL, set);
}

static pthread_barrier_t both;

/* Each round has one load and one branch. */
static bool counts_the_rounds(int cpu, const char *event)
{
	struct pmcshim_set *set = pin_to_cpu(cpu) ? open_set(event, &by_perf) : NULL;
	uint64_t before, after, rounds = ROUNDS;
	bool exact = set && !pmcshim_read(set, &before, 1);

	pthread_barrier_wait(&both);
	asm volatile("1: mov %1, %%rax; dec %0; jnz 1b" : "+r"(rounds) : "m"(set) : "rax", "cc");
	pthread_barrier_wait(&both);
	return exact && !pmcshim_read(set, &after, 1) && count_is(after - before, ROUNDS, SLACK);
}

static void *count_branches(void *exact)
{
	*(bool *)exact = counts_the_rounds(1, "branches:u");
	return NULL;
}

/* On counters of the same number, the sibling would get our loads on top of its branches. */
TEST(loads_beside_a_sibling)
{
	bool sibling_is_exact = false;
	pthread_t sibling;

	ASSERT_TRUE(has_feature(PMCSHIM_FEATURE_SMT));
	ASSERT_EQ(0, pthread_barrier_init(&both, NULL, 2));
	ASSERT_EQ(0, pthread_create(&sibling, NULL, count_branches, &sibling_is_exact));
	EXPECT_TRUE(counts_the_rounds(0, "MEM_UOPS_RETIRED.ALL_LOADS:u"));
	pthread_join(sibling, NULL);
	EXPECT_TRUE(sibling_is_exact);
}

TEST_HARNESS_MAIN
