// SPDX-License-Identifier: MIT
/* What only perfmon version 6 has, on the rig's Lunar Lake. CPU 0 is a big core, and CPU 1 a small one. */
#include "counting.h"
#include "harness.h"
#include "machine.h"
#include "sampling.h"

#define BIG		0
#define SMALL		1
#define ROUNDS		20000ULL
#define READ_SLACK	5000	/* each read is counted too, and may be a system call */
#define WIDTH		8	/* slots in a cycle */

/* Events that only the first four counters of a big core can host. The loop has one load. */
#define THREE_OF_FOUR	"cpu_core/config=0x81d0/u,cpu_core/config=0x82d0/u,cpu_core/config=0x2d1/u"
#define OFFCORE		"cpu_core/event=0x2a,umask=1,config1=0x10001/u"

#define OLD_DRIVER	"this kernel's perf lends only the counters that both core types have"

BACKEND_FIXTURE(lunar_lake);

/* A round has a load, a conditional branch taken forwards twice, and one taken backwards. */
static void jump_both_ways(uint64_t rounds)
{
	asm volatile("1: test %0, (%%rsp); test %0, %0; jnz 2f; nop; 2: jnz 3f; nop; 3: dec %0; jnz 1b"
		     : "+r"(rounds) : : "cc", "memory");
}

/* How much each of the @n events of @set grows in that loop. A flag fails the test. */
static void measure(struct __test_metadata *_metadata, struct pmcshim_set *set, int cpu, size_t n,
		    uint64_t *growth)
{
	uint64_t before[16];

	ASSERT_NE(NULL, set);
	ASSERT_TRUE(pin_to_cpu(cpu));
	ASSERT_EQ(0, pmcshim_read(set, before, n));
	jump_both_ways(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(set, growth, n));
	for (size_t i = 0; i < n; i++)
		growth[i] -= before[i];
}

TEST_F(lunar_lake, the_second_unit_mask_reaches_the_counter)
{
	uint64_t n[3];

	ASSERT_TRUE(pin_to_cpu(BIG));
	self->set = open_set("cpu_core/BR_INST_RETIRED.COND_TAKEN_FWD/u,cpu_core/BR_INST_RETIRED.COND_TAKEN_BWD/u,cpu_core/BR_INST_RETIRED.COND/u",
			     &self->options);
	measure(_metadata, self->set, BIG, 3, n);
	EXPECT_TRUE(count_is(n[0], 2 * ROUNDS, READ_SLACK));
	EXPECT_TRUE(count_is(n[1], ROUNDS - 1, READ_SLACK));
	EXPECT_TRUE(count_is(n[2], 3 * ROUNDS, READ_SLACK));
}

/* No cycle has more than one branch, so a threshold of 2 is never met, and always undercut. */
TEST_F(lunar_lake, so_does_the_equality_flag)
{
	uint64_t n[2];

	self->set = open_set("cpu/event=0xc4,cmask=2,eq=1/u,cpu/event=0xc4,cmask=2,eq=1,inv=1/u",
			     &self->options);
	for (int cpu = BIG; cpu <= SMALL; cpu++) {
		measure(_metadata, self->set, cpu, 2, n);
		EXPECT_EQ(0, n[0]);
		EXPECT_TRUE(count_is(n[1], 3 * ROUNDS, READ_SLACK));
	}
}

/* @n different events of the core type @pmu, each of which counts the branches of user mode. */
static const char *branch_events(const char *pmu, unsigned int n, const char *further)
{
	static char list[1024];
	size_t length = 0;

	for (unsigned int i = 0; i < n; i++)
		length += snprintf(list + length, sizeof(list) - length,
				   "%s/event=0xc4,cmask=%u,eq=1,inv=1/u,", pmu, i + 2);
	snprintf(list + length, sizeof(list) - length, "%s", further);
	return list;
}

/* RDPMC of counter 8 or 9 faults on a small core, where the thread may be by the time it reads. */
TEST_F(lunar_lake, a_big_core_has_ten_counters_and_a_thread_may_leave_it)
{
	uint64_t n[11];

	if (access("/sys/devices/cpu_core", F_OK))
		SKIP(return, OLD_DRIVER);
	ASSERT_TRUE(pin_to_cpu(BIG));
	self->set = open_set(branch_events("cpu_core", 10, "cpu_core/slots/u"), &self->options);
	measure(_metadata, self->set, BIG, 11, n);
	for (int i = 0; i < 10; i++)
		EXPECT_TRUE(count_is(n[i], 3 * ROUNDS, READ_SLACK));
	EXPECT_LT(WIDTH * 3 * ROUNDS, n[10]);
	ASSERT_TRUE(pin_to_cpu(SMALL));
	EXPECT_EQ(PMCSHIM_PARTIAL, pmcshim_read(self->set, n, 11));
}

/* An old driver has no tenth counter to lend. Only a caller that overrides refusals insists on it. */
TEST(a_named_counter_yields_to_an_old_driver)
{
	struct pmcshim_options options = { .size = sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	const char *const event = "cpu_core/branches/u:PMC9";
	const bool old = access("/sys/devices/cpu_core", F_OK);
	struct pmcshim_error err;
	struct pmcshim_set *set;
	uint64_t branches;

	ASSERT_TRUE(pin_to_cpu(BIG));
	options.flags = PMCSHIM_OPEN_ALLOW_REFUSED;
	EXPECT_EQ(old ? -ENOSPC : 0, pmcshim_open(&set, event, &options, &err));
	EXPECT_TRUE(!old || err.reason == PMCSHIM_REASON_OLD_DRIVER) TH_LOG("%s", err.message);
	pmcshim_close(set);
	options.flags = 0;
	set = open_set(event, &options);
	measure(_metadata, set, BIG, 1, &branches);
	EXPECT_TRUE(count_is(branches, 3 * ROUNDS, READ_SLACK));
	pmcshim_close(set);
}

/* With every general counter taken, the three shares can only be on fixed counters 4 to 6. */
TEST_F(lunar_lake, a_small_core_counts_top_down_on_fixed_counters)
{
	enum { BACKEND = 6, CYCLES, SPECULATION, FRONTEND, RETIRING, EVENTS };
	uint64_t n[EVENTS];

	if (access("/sys/devices/cpu_core", F_OK))
		SKIP(return, OLD_DRIVER);
	ASSERT_TRUE(pin_to_cpu(SMALL));
	self->set = open_set(branch_events("cpu_atom", BACKEND,
					   "cpu_atom/TOPDOWN_BE_BOUND.ALL/u,cpu_atom/cycles/u,cpu_atom/TOPDOWN_BAD_SPECULATION.ALL/u,cpu_atom/TOPDOWN_FE_BOUND.ALL/u,cpu_atom/TOPDOWN_RETIRING.ALL/u"),
			     &self->options);
	measure(_metadata, self->set, SMALL, EVENTS, n);
	EXPECT_TRUE(count_is(n[RETIRING], 6 * ROUNDS, READ_SLACK));
	/* The loop ends with a misprediction, which wastes 12 cycles and starves 3. */
	EXPECT_LE(12 * WIDTH, n[SPECULATION]);
	EXPECT_EQ(0, n[SPECULATION] % (12 * WIDTH));
	EXPECT_LE(3 * WIDTH, n[FRONTEND]);
	EXPECT_GT(n[RETIRING], n[SPECULATION] + n[FRONTEND]);
}

/* Intel lists offcore events for all ten counters, but Linux keeps them to the first four. */
TEST_F(lunar_lake, an_offcore_event_needs_one_of_the_first_four_counters)
{
	struct pmcshim_error err;
	uint64_t n[4];

	ASSERT_TRUE(pin_to_cpu(BIG));
	EXPECT_EQ(-ENOSPC, pmcshim_open(&self->set, THREE_OF_FOUR ",cpu_core/config=0x4d1/u," OFFCORE,
					&self->options, &err))
		TH_LOG("%s", err.message);
	self->set = open_set(THREE_OF_FOUR "," OFFCORE, &self->options);
	measure(_metadata, self->set, BIG, 4, n);
	EXPECT_TRUE(count_is(n[0], ROUNDS, READ_SLACK));
}

TEST_F(lunar_lake, those_events_can_be_sampled)
{
	static const struct {
		const char *event;
		int cpu;
		uint64_t in_a_round;
	} cases[] = {
		{ "cpu_core/BR_INST_RETIRED.COND_TAKEN_FWD/u", BIG, 2 },
		{ "cpu_atom/TOPDOWN_RETIRING.ALL/u", SMALL, 6 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pmcshim_sampler *sampler;
		struct haul haul = {};

		ASSERT_TRUE(pin_to_cpu(cases[i].cpu));
		sampler = open_sampler(cases[i].event, (struct pmcshim_sampler_options){
			.backend = variant->backend, .period = cases[i].in_a_round * 5 * ROUNDS,
		});
		ASSERT_NE(NULL, sampler);
		jump_both_ways(16 * ROUNDS);
		pmcshim_sampler_disable(sampler);
		drain(sampler, &haul, NULL, NULL);
		EXPECT_EQ(3, haul.samples) TH_LOG("%s", cases[i].event);
		pmcshim_sampler_close(sampler);
	}
}

/* The library has described the machine before, and the kernel now has a PMU without CPUs. */
TEST_F(lunar_lake, counting_goes_on_while_the_small_cores_are_offline)
{
	uint64_t values[2];

	ASSERT_TRUE(pin_to_cpu(BIG));
	pmcshim_close(open_set(LOOP_EVENTS, &self->options));
	ASSERT_TRUE(set_cpu_online(SMALL, false));
	self->set = open_set(LOOP_EVENTS, &self->options);
	EXPECT_TRUE(self->set && loop_is_exact(self->set, ROUNDS));
	ASSERT_TRUE(set_cpu_online(SMALL, true));
	ASSERT_NE(NULL, self->set);

	/* perf could open nothing for that core type, so what runs there must be flagged. */
	ASSERT_TRUE(pin_to_cpu(SMALL));
	if (variant->backend == PMCSHIM_BACKEND_PERF)
		EXPECT_EQ(PMCSHIM_PARTIAL, pmcshim_read(self->set, values, 2));
}

TEST_HARNESS_MAIN
