// SPDX-License-Identifier: MIT
/* pmcshim_measure(), on both back ends. */
#include <errno.h>

#include <pmcshim-measure.h>

#include "counting.h"
#include "harness.h"

/* Beyond an empty function: 1 + 2 * 10 + 1 instructions, 10 branches, and 1 load. */
void ten_rounds(void *word);
void five_nops(void *unused);
__asm__(".text\n"
	"ten_rounds: mov $10, %ecx; 1: dec %ecx; jnz 1b; mov (%rdi), %eax; ret\n"
	"five_nops: nop; nop; nop; nop; nop; ret\n");

FIXTURE(measure)
{
	struct pmcshim_measure_options options;
	struct pmcshim_measurement *m;
	struct pmcshim_error err;
	int word;
};

FIXTURE_VARIANT(measure) { enum pmcshim_backend backend; };
FIXTURE_VARIANT_ADD(measure, module) { PMCSHIM_BACKEND_MODULE };
FIXTURE_VARIANT_ADD(measure, perf) { PMCSHIM_BACKEND_PERF };

FIXTURE_SETUP(measure)
{
	if (variant->backend == PMCSHIM_BACKEND_PERF && perf_is_blind_to_core_types())
		SKIP(return, ONE_PMU_FOR_BOTH);
	self->options.size = sizeof(self->options);
	self->options.backend = variant->backend;
}

FIXTURE_TEARDOWN(measure)
{
	free(self->m);
}

#define MEASURE(events, function) \
	pmcshim_measure(&self->m, events, function, &self->word, &self->options, &self->err)

TEST_F(measure, a_call_is_exact)
{
	ASSERT_EQ(0, MEASURE("instructions,branches:u", ten_rounds))
		TH_LOG("%s", self->err.message);
	EXPECT_EQ(variant->backend, self->m->backend);
	EXPECT_EQ(1, self->m->passes);
	ASSERT_EQ(2, self->m->nr_events);
	EXPECT_STREQ("instructions", self->m->events[0].name);
	EXPECT_STREQ("branches:u", self->m->events[1].name);
	EXPECT_EQ(PMCSHIM_MODE_USER, self->m->events[0].modes);
	EXPECT_TRUE(self->m->events[0].value == 22);
	EXPECT_TRUE(self->m->events[1].value == 10);
}

TEST_F(measure, the_reference_is_subtracted)
{
	self->options.reference = five_nops;
	ASSERT_EQ(0, MEASURE("instructions", ten_rounds));
	EXPECT_TRUE(self->m->events[0].value == 17);
}

TEST_F(measure, more_events_than_counters_take_passes)
{
	static const double expected[] = { 22, 10, 9, 1, 0, 10, 1, 22 };

	ASSERT_EQ(0, MEASURE("instructions,branches,{PAPI_BR_TKN,PAPI_LD_INS}:u,PAPI_SR_INS,PAPI_BR_CN,PAPI_BR_NTK,PAPI_TOT_INS",
			     ten_rounds))
		TH_LOG("%s", self->err.message);
	if (general_counters() < 7)
		EXPECT_GT(self->m->passes, 1);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		EXPECT_TRUE(self->m->events[i].value == expected[i])
			TH_LOG("%s is %g", self->m->events[i].name, self->m->events[i].value);
	}
}

/* Call n loops n times. */
static void growing(void *calls)
{
	int rounds = ++*(int *)calls;

	__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* After the call that warms up, the rounds have 2 to 10 branches. */
TEST_F(measure, the_spread_is_that_of_the_rounds)
{
	self->options.rounds = 9;
	self->options.calls = 1;
	ASSERT_EQ(0, MEASURE("branches", growing));
	EXPECT_EQ(10, self->word);
	EXPECT_TRUE(self->m->events[0].value == 6);
	EXPECT_TRUE(self->m->events[0].spread == 4);
}

/* CPU 0 of the rig's hybrid is a big core. */
TEST_F(measure, an_event_that_the_core_lacks_is_flagged)
{
	if (access("/sys/bus/event_source/devices/cpu_atom", F_OK) &&
	    !perf_is_blind_to_core_types())
		SKIP(return, "needs a hybrid CPU");
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_GT(MEASURE("instructions,cpu_atom/event=0xc4/", ten_rounds), 0);
	EXPECT_EQ(0, self->m->events[0].flags);
	EXPECT_TRUE(self->m->events[0].value == 22);
	EXPECT_NE(0, self->m->events[1].flags);
}

TEST_F(measure, mistakes_are_refused)
{
	EXPECT_EQ(-ENOENT, MEASURE("instructions,nonsense", ten_rounds));
	EXPECT_EQ(1, self->err.event);
	EXPECT_EQ(NULL, self->m);
	EXPECT_EQ(-EINVAL, MEASURE(NULL, ten_rounds));
	EXPECT_EQ(-EINVAL, MEASURE("instructions", NULL));
	self->options.rounds = PMCSHIM_MAX_ROUNDS + 1;
	EXPECT_EQ(-EINVAL, MEASURE("instructions", ten_rounds));
	self->options.size = 0;
	EXPECT_EQ(-EINVAL, MEASURE("instructions", ten_rounds));
}

TEST_HARNESS_MAIN
