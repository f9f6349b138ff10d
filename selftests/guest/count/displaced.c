// SPDX-License-Identifier: MIT
/* On the perf back end, events can lose their counter without a word from perf. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>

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

static struct pmcshim_set *open_by_perf(const char *events, struct pmcshim_options options)
{
	options.size = sizeof(options);
	options.backend = PMCSHIM_BACKEND_PERF;
	return open_set(events, &options);
}

TEST_F(displaced, a_count_is_an_error_even_after_the_thread_has_exited)
{
	struct pmcshim_set *set = open_by_perf(EVENT, (struct pmcshim_options){
		.pid = self->worker.pid,
	});
	uint64_t branches;

	ASSERT_NE(NULL, set);
	ASSERT_TRUE(worker_run(&self->worker, WORK_HERE, ROUNDS));
	EXPECT_EQ(0, pmcshim_read(set, &branches, 1));
	EXPECT_TRUE(count_is(branches, ROUNDS, SLACK));
	ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
	worker_stop(&self->worker);
	EXPECT_EQ(-EBUSY, pmcshim_read(set, &branches, 1));
	pmcshim_close(set);
}

TEST_F(displaced, a_count_that_kept_its_counter_is_not)
{
	struct pmcshim_set *set = open_by_perf(EVENT, (struct pmcshim_options){
		.pid = self->worker.pid,
	});
	uint64_t branches;

	ASSERT_NE(NULL, set);
	for (int i = 0; i < 200; i++) {
		ASSERT_TRUE(worker_run(&self->worker, WORK_HERE, ROUNDS / 200));
		if (i % 50 == 25)
			ASSERT_EQ(0, pmcshim_disable(set) ?: pmcshim_enable(set));
	}
	worker_stop(&self->worker);
	EXPECT_EQ(0, pmcshim_read(set, &branches, 1));
	EXPECT_TRUE(count_is(branches, ROUNDS, SLACK));
	pmcshim_close(set);
}

/* Coming to a full CPU is what takes the counter. */
static bool pass_through_full_cpu(void)
{
	int rivals[16], n = pin_to_cpu(1) ? rival_fill(0, rivals) : 0;
	bool moved = pin_to_cpu(0);

	run_loop(ROUNDS / 100);
	rival_close(rivals, n);
	return n && moved;
}

/* Leaves its set to the thread that joins it. */
static void *count_and_exit(void *displace)
{
	struct pmcshim_set *set;

	pmcshim_close(open_by_perf(EVENT, (struct pmcshim_options){}));
	set = open_by_perf(EVENT, (struct pmcshim_options){});
	run_loop(ROUNDS);
	return !displace || pass_through_full_cpu() ? set : NULL;
}

TEST_F(displaced, the_opener_checks_its_own_count_as_it_exits)
{
	for (int displace = 0; displace < 2; displace++) {
		uint64_t branches;
		pthread_t thread;
		void *set;

		ASSERT_EQ(0, pthread_create(&thread, NULL, count_and_exit, displace ? self : NULL));
		ASSERT_EQ(0, pthread_join(thread, &set));
		ASSERT_NE(NULL, set);
		EXPECT_EQ(displace ? -EBUSY : 0, pmcshim_read(set, &branches, 1));
		EXPECT_TRUE(displace || count_is(branches, ROUNDS, SLACK));
		pmcshim_close(set);
	}
}

TEST_F(displaced, the_callers_own_events_do_not_keep_it_from_counting_a_process)
{
	const struct pmcshim_options multiplexed = { .flags = PMCSHIM_OPEN_MULTIPLEX }, exact = {};
	const struct pmcshim_options other = {
		.target = PMCSHIM_TARGET_PROCESS, .pid = self->worker.pid, .flags = PMCSHIM_OPEN_CHILDREN,
	};
	int rivals[16], idle = rival_fill(0, rivals);

	rival_close(rivals, idle);
	for (int pinned = 0; pinned < 2; pinned++) {
		struct pmcshim_set *own, *set;
		uint64_t branches;

		own = open_by_perf(distinct_events(0, idle + !pinned), pinned ? exact : multiplexed);
		set = open_by_perf(EVENT, other);
		ASSERT_TRUE(own && set);
		ASSERT_TRUE(worker_run(&self->worker, WORK_HERE, ROUNDS));
		EXPECT_EQ(0, pmcshim_read(set, &branches, 1));
		EXPECT_TRUE(count_is(branches, ROUNDS, SLACK));
		pmcshim_close(set);
		pmcshim_close(own);
	}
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

TEST_F(displaced, samples_are_flagged)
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
	EXPECT_TRUE(is_disturbed(self->sampler));
	ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler) ?: pmcshim_sampler_enable(self->sampler));
	worker_stop(&self->worker);
	EXPECT_TRUE(is_disturbed(self->sampler));
}

TEST_F(displaced, a_short_loss_outlasts_a_new_start)
{
	for (int of_cpu = 0; of_cpu < 2; of_cpu++) {
		int rivals[16], n;

		ASSERT_TRUE(pin_to_cpu(0));
		n = rival_fill(0, rivals);
		self->sampler = open_sampler(EVENT, (struct pmcshim_sampler_options){
			.backend = PMCSHIM_BACKEND_PERF, .period = PERIOD, .cpus = of_cpu ? "0" : NULL,
			.target = of_cpu ? PMCSHIM_TARGET_CPUS : PMCSHIM_TARGET_THREAD,
		});
		ASSERT_NE(NULL, self->sampler);
		run_loop(10 * ROUNDS);
		rival_close(rivals, n);
		ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler));
		ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
		run_loop(200 * ROUNDS);
		EXPECT_TRUE(is_disturbed(self->sampler));
		pmcshim_sampler_close(self->sampler);
		self->sampler = NULL;
	}
}

TEST_F(displaced, a_wait_still_sleeps)
{
	ASSERT_TRUE(start_sampling(self));
	ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
	EXPECT_EQ(0, pmcshim_sampler_wait(self->sampler, 20));
	EXPECT_TRUE(is_disturbed(self->sampler));
	worker_stop(&self->worker);
	EXPECT_EQ(PMCSHIM_SAMPLER_HUNG_UP, pmcshim_sampler_wait(self->sampler, 10000));
}

/* Each run is a context switch, and some have a thread or a child that starts and exits. */
TEST_F(displaced, neither_a_pause_nor_a_switch_is_a_loss)
{
	ASSERT_TRUE(start_sampling(self));
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 100; i++)
			ASSERT_TRUE(worker_run(&self->worker, i % (WORK_IN_CHILD + 1), ROUNDS / 100));
		ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler));
		ASSERT_TRUE(run_without_counters(&self->worker, WORK_HERE));
		EXPECT_FALSE(is_disturbed(self->sampler));
		ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
	}
	worker_stop(&self->worker);
	EXPECT_FALSE(is_disturbed(self->sampler));
}

TEST_F(displaced, nor_is_an_exit_while_the_statistics_are_read)
{
	pid_t busy;
	int status;

	ASSERT_TRUE(start_sampling(self));
	busy = fork();
	ASSERT_LE(0, busy);
	if (!busy) {
		for (int i = 0; i < 100; i++)
			if (!worker_run(&self->worker, WORK_IN_THREAD, ROUNDS / 10))
				_exit(1);
		_exit(0);
	}
	while (!waitpid(busy, &status, WNOHANG))
		is_disturbed(self->sampler);
	EXPECT_EQ(0, status);
	worker_stop(&self->worker);
	EXPECT_FALSE(is_disturbed(self->sampler));
}

TEST_HARNESS_MAIN
