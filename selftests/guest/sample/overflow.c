// SPDX-License-Identifier: MIT
/* Counter-overflow sampling through the library, on both back ends. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "harness.h"
#include "machine.h"
#include "sampling.h"

#define EVENT		"instructions:u"
#define PERIOD		50021
#define ROUNDS_FOR(n)	((n) * (uint64_t)PERIOD / 2)

FIXTURE(overflow) {
	struct pmcshim_sampler *sampler;
	struct pmcshim_sampler_options options;
	struct haul haul;
};

FIXTURE_VARIANT(overflow) {
	enum pmcshim_backend backend;
};

FIXTURE_VARIANT_ADD(overflow, module) { PMCSHIM_BACKEND_MODULE };
FIXTURE_VARIANT_ADD(overflow, perf) { PMCSHIM_BACKEND_PERF };

FIXTURE_SETUP(overflow)
{
	if (variant->backend == PMCSHIM_BACKEND_PERF && perf_is_blind_to_core_types())
		SKIP(return, ONE_PMU_FOR_BOTH);
	self->options.backend = variant->backend;
	self->options.period = PERIOD;
}

FIXTURE_TEARDOWN(overflow)
{
	pmcshim_sampler_close(self->sampler);
}

/* A pause, which a stalled host can cause, is flagged, and leaves only the upper bound. */
static bool took_about(const struct haul *haul, uint64_t expected)
{
	uint64_t taken = haul->stats.taken, slack = on_rig() ? 2 : 2 + expected / 20;

	if (taken <= expected + slack &&
	    (taken + slack >= expected || (taken && haul->stats.flags & PMCSHIM_THROTTLED)))
		return true;
	fprintf(stderr, "# took %lu samples, expected %lu\n", taken, expected);
	return false;
}

TEST_F(overflow, one_sample_for_each_period)
{
	self->options.flags = PMCSHIM_OPEN_DISABLED;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	EXPECT_EQ(variant->backend, pmcshim_sampler_info(self->sampler)->backend);

	spin(ROUNDS_FOR(10));
	for (int cpu = 0; cpu < 2; cpu++) {
		pin_to_cpu(cpu);
		ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
		spin(ROUNDS_FOR(50));
		ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler));
		spin(ROUNDS_FOR(10));
	}
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_TRUE(adds_up(&self->haul));
	EXPECT_TRUE(took_about(&self->haul, 100));
	EXPECT_GE(self->haul.in_spin + 2, self->haul.samples);
	EXPECT_EQ(0, self->haul.of_others);
	EXPECT_EQ(self->haul.samples * PERIOD, self->haul.periods);
}

/* The period's remainder must survive each switch, or a thread that runs briefly is never seen. */
TEST_F(overflow, short_runs_add_up)
{
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	for (int i = 0; i < 200; i++) {
		spin(ROUNDS_FOR(1) / 10);
		usleep(100);
	}
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_TRUE(took_about(&self->haul, 20));
}

TEST_F(overflow, a_stalled_reader_is_told_what_it_lost)
{
	struct pmcshim_sampler_stats stats = { .size = sizeof(stats) };
	uint64_t lost, periods = 0;

	pin_to_cpu(0);
	self->options.ring_pages = 1;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	EXPECT_EQ(0, pmcshim_sampler_wait(self->sampler, 0));
	while (!pmcshim_sampler_stats(self->sampler, &stats) && !stats.lost && periods < 15000) {
		spin(ROUNDS_FOR(150));
		periods += 150;
	}
	pmcshim_sampler_disable(self->sampler);
	EXPECT_EQ(PMCSHIM_SAMPLER_READY, pmcshim_sampler_wait(self->sampler, 10000));

	/* Loss at the very end has no record. */
	drain(self->sampler, &self->haul, NULL, NULL);
	lost = self->haul.stats.lost;
	EXPECT_TRUE(adds_up(&self->haul));
	/* perf's throttle records share the ring, and those that it loses count as samples. */
	if (variant->backend == PMCSHIM_BACKEND_MODULE) {
		EXPECT_TRUE(took_about(&self->haul, periods));
		/* A throttle record takes less room than a sample. */
		EXPECT_GE(self->haul.samples + self->haul.stats.throttles, 95);
	}
	EXPECT_GT(self->haul.samples, 0);
	EXPECT_LE(self->haul.samples, 4096 / 40);
	EXPECT_EQ(0, self->haul.lost);
	/* Before Linux 6.0, perf may give the number only in the next record. */
	if (self->haul.stats.flags & PMCSHIM_LOSS_UNKNOWN)
		lost = 0;
	else
		EXPECT_GT(lost, 0);

	/* These records straddle the ring's end. */
	pmcshim_sampler_enable(self->sampler);
	spin(ROUNDS_FOR(20));
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_TRUE(adds_up(&self->haul));
	EXPECT_GT(self->haul.lost, 0);
	EXPECT_EQ(self->haul.lost, self->haul.stats.lost);
	EXPECT_EQ(lost ?: self->haul.lost, self->haul.lost);
	EXPECT_GE(self->haul.in_spin + 2, self->haul.samples);
}

static uint64_t return_addresses[2];

/* spin() has no frame, so its chain starts with the return from here. */
static __attribute__((noinline)) void inner(void)
{
	return_addresses[0] = ((uint64_t *)__builtin_frame_address(0))[1];
	spin(ROUNDS_FOR(20));
	asm volatile("");
}

static __attribute__((noinline)) void outer(void)
{
	return_addresses[1] = ((uint64_t *)__builtin_frame_address(0))[1];
	inner();
	asm volatile("");
}

static void count_right_chains(const struct pmcshim_entry *entry, void *right)
{
	*(uint64_t *)right += in_spin(entry->sample.ip) && entry->sample.nr_frames >= 2 &&
			      !memcmp(entry->sample.frames, return_addresses, 16);
}

TEST_F(overflow, call_chains)
{
	uint64_t right = 0;

	self->options.content = PMCSHIM_SAMPLER_CALLCHAIN;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	outer();
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, count_right_chains, &right);
	EXPECT_GT(right, 0);
	EXPECT_EQ(self->haul.in_spin, right);
}

static void spin_with_frame_pointer(uintptr_t frame)
{
	uint64_t rounds = ROUNDS_FOR(5);

	asm volatile("xchg %1, %%rbp; 1: dec %0; jnz 1b; xchg %1, %%rbp"
		     : "+a"(rounds), "+b"(frame) : : "cc", "memory");
}

static void check_depth(const struct pmcshim_entry *entry, void *too_deep)
{
	*(int *)too_deep += entry->sample.nr_frames > PMCSHIM_MAX_FRAMES;
}

TEST_F(overflow, code_without_frame_pointers_is_sampled_all_the_same)
{
	uintptr_t circle[2] = { (uintptr_t)circle, 0x1234 };
	const uintptr_t frames[] = { 0, 9, (uintptr_t)circle, 1UL << 50, -4096UL };
	int too_deep = 0;

	self->options.content = PMCSHIM_SAMPLER_CALLCHAIN;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		spin_with_frame_pointer(frames[i]);
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, check_depth, &too_deep);
	EXPECT_TRUE(took_about(&self->haul, 25));
	EXPECT_TRUE(adds_up(&self->haul));
	EXPECT_EQ(0, too_deep);
}

static FIXTURE_DATA(overflow) * signalled;
static volatile uint64_t own_signals, other_signals;

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	if (pmcshim_sampler_signalled(signalled->sampler, info)) {
		own_signals++;
		drain(signalled->sampler, &signalled->haul, NULL, NULL);
	} else {
		other_signals++;
	}
}

TEST_F(overflow, a_signal_follows_each_sample)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };

	if (variant->backend == PMCSHIM_BACKEND_PERF && kernel_is_before(5, 13))
		SKIP(return, "perf_event has no remove_on_exec, so the library refuses signals");
	signalled = self;
	sigaction(SIGRTMIN, &action, NULL);
	self->options.signal = SIGRTMIN;
	self->options.flags = PMCSHIM_OPEN_DISABLED;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	raise(SIGRTMIN);
	pmcshim_sampler_enable(self->sampler);
	spin(ROUNDS_FOR(50));
	pmcshim_sampler_disable(self->sampler);
	usleep(1000);

	EXPECT_TRUE(took_about(&self->haul, 50));
	EXPECT_TRUE(adds_up(&self->haul));
	/* Only the handler reads samples, so a signal has followed each even where they merge. */
	if (variant->backend != PMCSHIM_BACKEND_PERF || access("/sys/kernel/realtime", F_OK))
		EXPECT_LE(self->haul.samples, own_signals);
	/* On a slow host perf sends a spare signal at times, but never more than overflows. */
	EXPECT_GE(variant->backend == PMCSHIM_BACKEND_PERF ? 52 : self->haul.samples, own_signals);
	EXPECT_EQ(1, other_signals);
	self->options.flags = PMCSHIM_OPEN_CHILDREN;
	EXPECT_NE(0, refusal_of(EVENT, self->options));
}

TEST_F(overflow, a_process_with_its_threads_and_children)
{
	struct worker worker;

	ASSERT_TRUE(worker_start(&worker, -1));
	self->options.target = PMCSHIM_TARGET_PROCESS;
	self->options.pid = worker.pid;
	self->options.flags = PMCSHIM_OPEN_CHILDREN;
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	for (enum work where = WORK_HERE; where <= WORK_IN_CHILD; where++)
		ASSERT_TRUE(worker_run(&worker, where, ROUNDS_FOR(10) + 100));
	spin(ROUNDS_FOR(10));
	EXPECT_EQ(0, pmcshim_sampler_wait(self->sampler, 0));
	worker_stop(&worker);

	EXPECT_EQ(PMCSHIM_SAMPLER_HUNG_UP, pmcshim_sampler_wait(self->sampler, 60000));
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_TRUE(took_about(&self->haul, 40));
	EXPECT_TRUE(adds_up(&self->haul));
	EXPECT_EQ(self->haul.samples, self->haul.of_others);
}

static void count_wrong_cpu(const struct pmcshim_entry *entry, void *wrong)
{
	*(int *)wrong += entry->cpu != 1;
}

TEST_F(overflow, one_cpu)
{
	int wrong = 0;

	if (geteuid() || !pin_to_cpu(1))
		SKIP(return, "needs root and two CPUs");
	self->options.target = PMCSHIM_TARGET_CPUS;
	self->options.cpus = "1";
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	spin(ROUNDS_FOR(20));
	pin_to_cpu(0);
	spin(ROUNDS_FOR(40));
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, count_wrong_cpu, &wrong);
	EXPECT_GE(self->haul.in_spin, self->haul.stats.throttles ? 1 : 18);
	EXPECT_LE(self->haul.in_spin, 22);
	EXPECT_EQ(0, wrong);
}

TEST_F(overflow, a_forked_child_gets_errors_and_leaves_the_sampler_alone)
{
	const struct pmcshim_entry *entry;
	pid_t child;

	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	/* In the middle of a pass. */
	spin(ROUNDS_FOR(2));
	ASSERT_EQ(1, pmcshim_sampler_next(self->sampler, &entry));
	child = fork();
	if (!child) {
		int next = pmcshim_sampler_next(self->sampler, &entry);
		int disable = pmcshim_sampler_disable(self->sampler);

		spin(ROUNDS_FOR(10));
		pmcshim_sampler_close(self->sampler);
		_exit(next != -EBADF || disable != -EBADF);
	}
	EXPECT_EQ(0, wait_for_child(child));
	spin(ROUNDS_FOR(8));
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_TRUE(took_about(&self->haul, 10));
}

TEST_F(overflow, jitter)
{
	self->options.jitter = PERIOD / 2;
	if (variant->backend == PMCSHIM_BACKEND_PERF) {
		EXPECT_EQ(-1, refusal_of(EVENT, self->options));
		return;
	}
	self->sampler = open_sampler(EVENT, self->options);
	ASSERT_NE(NULL, self->sampler);
	spin(ROUNDS_FOR(200));
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_GE(self->haul.shortest, PERIOD - PERIOD / 2);
	EXPECT_LT(self->haul.shortest, PERIOD - PERIOD / 4);
	EXPECT_GT(self->haul.longest, PERIOD + PERIOD / 4);
	EXPECT_LE(self->haul.longest, PERIOD + PERIOD / 2);
	/* Each sample carries its own interval, so they add up to the loop. */
	self->haul.stats.taken = self->haul.periods / PERIOD;
	EXPECT_TRUE(took_about(&self->haul, 200));
}

TEST_F(overflow, bad_requests)
{
	struct pmcshim_sampler_options options = self->options;
	struct pmcshim_error err;

	EXPECT_EQ(-EINVAL, pmcshim_sampler_open(&self->sampler, EVENT, &options, &err));
	EXPECT_NE(NULL, strstr(err.message, "sizeof"));
	EXPECT_NE(0, refusal_of("instructions,cycles", options));
	EXPECT_NE(0, refusal_of("context-switches:u", options));
	options.content = PMCSHIM_SAMPLER_LOADS;
	EXPECT_NE(0, refusal_of(EVENT, options));
	options.content = 0;
	options.ring_pages = 3;
	EXPECT_EQ(PMCSHIM_REASON_RING_SIZE, refusal_of(EVENT, options));
	options.ring_pages = 0;
	options.period = 1023;
	EXPECT_EQ(PMCSHIM_REASON_PERIOD, refusal_of(EVENT, options));
	options.period = (1ULL << 32) + PERIOD;
	EXPECT_EQ(PMCSHIM_REASON_PERIOD, refusal_of(EVENT, options));
	options.period = INT32_MAX;
	EXPECT_EQ(0, refusal_of(EVENT, options));
}

TEST_HARNESS_MAIN
