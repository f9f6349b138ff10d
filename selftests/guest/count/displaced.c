// SPDX-License-Identifier: MIT
/* On the perf back end, another thread's events can lose their counter without a word from perf. */
#include "harness.h"
#include "machine.h"
#include "rival.h"
#include "sampling.h"

#define EVENT	"branches:u"
#define ROUNDS	200000
#define PERIOD	50021

FIXTURE(displaced) {
	struct worker worker;
	struct pmcshim_sampler *sampler;
};

FIXTURE_SETUP(displaced)
{
	ASSERT_TRUE(worker_start(&self->worker, 0));
}

FIXTURE_TEARDOWN(displaced)
{
	pmcshim_sampler_close(self->sampler);
}

static bool run_without_counters(struct worker *worker, enum work where)
{
	int rivals[16], n = rival_fill(0, rivals);
	bool ran = worker_run(worker, where, ROUNDS);

	rival_close(rivals, n);
	return n && ran;
}

TEST_F(displaced, a_count_is_flagged_after_the_thread_has_exited)
{
	struct pmcshim_set *set = open_set(EVENT, &(struct pmcshim_options){
		sizeof(struct pmcshim_options), .backend = PMCSHIM_BACKEND_PERF, .pid = self->worker.pid,
	});
	uint64_t branches;

	ASSERT_NE(NULL, set);
	ASSERT_TRUE(worker_run(&self->worker, WORK_HERE, ROUNDS));
	EXPECT_EQ(0, pmcshim_read(set, &branches, 1));
	EXPECT_TRUE(count_is(branches, ROUNDS, SLACK));
	ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
	worker_stop(&self->worker);
	EXPECT_EQ(PMCSHIM_SCALED, pmcshim_read(set, &branches, 1));
	pmcshim_close(set);
}

static bool start_sampling(FIXTURE_DATA(displaced) * self)
{
	self->sampler = open_sampler(EVENT, (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_PERF, .period = PERIOD, .flags = PMCSHIM_OPEN_CHILDREN,
		.target = PMCSHIM_TARGET_PROCESS, .pid = self->worker.pid,
	});
	return self->sampler;
}

static bool is_disturbed(struct pmcshim_sampler *sampler)
{
	struct haul haul = {};

	drain(sampler, &haul, NULL, NULL);
	return haul.stats.flags & PMCSHIM_DISTURBED;
}

TEST_F(displaced, so_are_samples)
{
	ASSERT_TRUE(start_sampling(self));
	ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
	worker_stop(&self->worker);
	EXPECT_TRUE(is_disturbed(self->sampler));
}

TEST_F(displaced, and_those_of_a_child)
{
	ASSERT_TRUE(start_sampling(self));
	ASSERT_TRUE(worker_run(&self->worker, WORK_IN_CHILD, ROUNDS));
	EXPECT_FALSE(is_disturbed(self->sampler));
	ASSERT_TRUE(run_without_counters(&self->worker, WORK_IN_CHILD));
	worker_stop(&self->worker);
	EXPECT_TRUE(is_disturbed(self->sampler));
}

/* Each run is a context switch. On older kernels, a busy host can make the clocks drift far there. */
TEST_F(displaced, neither_a_pause_nor_a_switch_is_a_loss)
{
	const int runs = kernel_is_before(6, 2) ? 2 : 200;

	ASSERT_TRUE(start_sampling(self));
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < runs; i++)
			ASSERT_TRUE(worker_run(&self->worker, WORK_HERE, 10 * ROUNDS / runs));
		ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler));
		ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
		EXPECT_FALSE(is_disturbed(self->sampler));
		ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
	}
	worker_stop(&self->worker);
	EXPECT_FALSE(is_disturbed(self->sampler));
}

TEST_HARNESS_MAIN
