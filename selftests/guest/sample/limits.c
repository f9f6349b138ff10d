// SPDX-License-Identifier: MIT
/* The module's sampling at its limits: raw periods and rings, storms, and late NMIs. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "events/encode/single.h"
#include "harness.h"
#include "invariants.h"
#include "machine.h"
#include "sampling.h"

#define PAGE		4096UL

FIXTURE(limits) {
	int fd;
	struct pmcshim_event event;
	struct pmcshim_ioc_create create;
	struct pmcshim_sampler *sampler;
	struct invariants invariants;
	int unknown_nmis;
};

FIXTURE_VARIANT(limits) {
	const char *event;	/* without a mode */
	bool ibs;
};

FIXTURE_VARIANT_ADD(limits, counter) { "instructions", false };
FIXTURE_VARIANT_ADD(limits, op) { "ibs_op//", true };
FIXTURE_VARIANT_ADD(limits, fetch) { "ibs_fetch//", true };

FIXTURE_SETUP(limits)
{
	struct pmcshim_sample_event compiled;

	if (variant->ibs && !ibs_caps())
		SKIP(return, "needs IBS");
	ASSERT_EQ(0, pmcshim_compile_sampling(&compiled, pmcshim_machine_host(), variant->event, 0,
					      PMCSHIM_MODE_USER, NULL));
	self->event = compiled.event;
	self->create = (struct pmcshim_ioc_create){
		.size = sizeof(self->create), .flags = PMCSHIM_SET_SAMPLE | PMCSHIM_SET_DISABLED,
		.nr_events = 1, .events = (uintptr_t)&self->event, .event_size = sizeof(self->event),
		.sampling = { .period = 4096, .ring_pages = 1 },
	};
	if (self->event.type == PMCSHIM_EVENT_IBS_OP &&
	    !(ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
		self->create.sampling.flags = PMCSHIM_SAMPLE_CYCLES;
	self->fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);
	ASSERT_GE(self->fd, 0);
	self->unknown_nmis = unknown_nmis();
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN(limits)
{
	pmcshim_sampler_close(self->sampler);
	close(self->fd);
	stop_throttling();
	if (on_rig())
		rig("clear late-nmi lost-nmi");
}

/* The period that was granted, or minus the reason. */
static long try_period(FIXTURE_DATA(limits) * self, uint32_t period, uint32_t jitter)
{
	struct pmcshim_ioc_create create = self->create;
	int fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC), failed;

	create.sampling.period = period;
	create.sampling.jitter = jitter;
	failed = ioctl(fd, PMCSHIM_IOC_CREATE, &create);
	close(fd);
	return failed ? -(long)create.refusal.reason : create.sampling.period;
}

TEST_F(limits, periods)
{
	const uint32_t too_short[] = { 0, 1, 15, 16, 1023 };
	const long refused = -PMCSHIM_REASON_PERIOD;
	uint32_t step = variant->ibs ? 16 : 1, max = variant->ibs ? 0xffff0 : INT32_MAX;

	if (self->event.type == PMCSHIM_EVENT_IBS_OP && ibs_caps() & PMCSHIM_IBS_CAP_LONG_PERIOD)
		max = 0x7fffff0;
	for (size_t i = 0; i < ARRAY_SIZE(too_short); i++)
		EXPECT_EQ(refused, try_period(self, too_short[i], 0));
	EXPECT_EQ(1024, try_period(self, 1024, 0));
	EXPECT_EQ(5001 / step * step, try_period(self, 5001, 0));
	EXPECT_EQ(max, try_period(self, max, 0));
	EXPECT_EQ(refused, try_period(self, max + step, 0));
	EXPECT_EQ(refused, try_period(self, UINT32_MAX, 0));
	EXPECT_EQ(2048, try_period(self, 2048, 1024));
	EXPECT_EQ(refused, try_period(self, 2048, 1040));
	EXPECT_EQ(refused, try_period(self, 2048, UINT32_MAX));
	EXPECT_EQ(refused, try_period(self, max, 16));
}

TEST_F(limits, ring_sizes)
{
	const uint32_t sizes[] = { 0, 3, PMCSHIM_MAX_RING_PAGES * 2, 1U << 31 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		self->create.sampling.ring_pages = sizes[i];
		EXPECT_EQ(-PMCSHIM_REASON_RING_SIZE, try_period(self, 4096, 0));
	}
}

/* Samples until @more have been taken, and returns the totals. */
static struct pmcshim_ioc_stats take(int fd, uint64_t more)
{
	struct pmcshim_ioc_stats stats = { .size = sizeof(stats), .cpu = -1 };
	uint64_t goal;

	ioctl(fd, PMCSHIM_IOC_STATS, &stats);
	goal = stats.taken + more;
	for (int i = 0; i < 2000 && stats.taken < goal; i++) {
		ioctl(fd, PMCSHIM_IOC_ENABLE, 0);
		spin(50000);
		ioctl(fd, PMCSHIM_IOC_DISABLE, 0);
		ioctl(fd, PMCSHIM_IOC_STATS, &stats);
	}
	if (stats.taken < goal || stats.taken != stats.delivered + stats.filtered + stats.lost)
		stats.taken = 0;
	return stats;
}

static uint64_t samples_before(const struct pmcshim_ring_page *page, uint64_t head)
{
	const struct pmcshim_record *record;
	uint64_t samples = 0;

	for (uint64_t at = 0; at < head; at += record->size ?: PAGE) {
		record = (const void *)((const char *)page + PAGE + at);
		samples += record->type == PMCSHIM_RECORD_SAMPLE;
	}
	return samples;
}

TEST_F(limits, a_ring_whose_reader_misbehaves)
{
	const uint64_t tails[] = { 3, PAGE * 100, 1ULL << 63, UINT64_MAX };
	struct pmcshim_ioc_stats stats, later;
	struct pmcshim_ring_page *page;
	char first[PAGE];

	ASSERT_EQ(0, ioctl(self->fd, PMCSHIM_IOC_CREATE, &self->create));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd,
				   PMCSHIM_RING_OFFSET(0)));
	page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd,
		    PMCSHIM_RING_OFFSET(0));
	ASSERT_NE(MAP_FAILED, page);

	/* Stalled: what is in the ring stays, and all the rest is counted as lost. */
	stats = take(self->fd, 200);
	ASSERT_NE(0, stats.taken);
	ASSERT_LE(page->head, PAGE);
	EXPECT_EQ(samples_before(page, page->head), stats.delivered);
	EXPECT_GT(stats.lost, 0);
	memcpy(first, (char *)page + PAGE, PAGE);
	later = take(self->fd, 20);
	EXPECT_EQ(later.taken - stats.taken - (later.filtered - stats.filtered),
		  later.lost - stats.lost);
	EXPECT_EQ(0, memcmp(first, (char *)page + PAGE, stats.delivered * 40));

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		page->tail = tails[i];
		page->head = ~tails[i];
		page->data_size = UINT32_MAX;
		EXPECT_NE(0, take(self->fd, 20).taken);
	}
	munmap(page, 2 * PAGE);
	EXPECT_NE(0, take(self->fd, 20).taken);
}

static bool start_and_stop(struct pmcshim_sampler *sampler, int cycles)
{
	struct haul haul = {};

	for (int i = 0; i < cycles; i++) {
		if (pmcshim_sampler_enable(sampler))
			return false;
		/* The stop falls at every distance from a sample. */
		spin(1 + i * 37 % 2100);
		if (pmcshim_sampler_disable(sampler))
			return false;
		drain(sampler, &haul, NULL, NULL);
		if (!adds_up(&haul))
			return false;
	}
	return haul.stats.taken;
}

static const struct pmcshim_sampler_options shortest = {
	.backend = PMCSHIM_BACKEND_MODULE, .flags = PMCSHIM_OPEN_DISABLED, .period = 1024,
};

TEST_F(limits, a_thousand_starts_and_stops_leave_no_unknown_nmi)
{
	self->sampler = open_sampler(variant->event, shortest);
	ASSERT_NE(NULL, self->sampler);
	EXPECT_TRUE(start_and_stop(self->sampler, 1000));
	if (self->unknown_nmis < 0)
		SKIP(return, "cannot read the kernel's log");
	EXPECT_EQ(self->unknown_nmis, unknown_nmis());
}

static bool begin_fault(FIXTURE_DATA(limits) * self)
{
	close(self->fd);
	self->fd = -1;
	return invariants_begin(&self->invariants);
}

TEST_F(limits, late_nmis_are_claimed_even_after_the_close)
{
	const char *const delays[] = { "late-nmi=300", "late-nmi=3000" };

	if (!on_rig())
		SKIP(return, "needs the rig");
	ASSERT_TRUE(begin_fault(self));
	for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
		ASSERT_TRUE(rig("set %s", delays[i]));
		self->sampler = open_sampler(variant->event, shortest);
		ASSERT_NE(NULL, self->sampler);
		EXPECT_TRUE(start_and_stop(self->sampler, 100));
		pmcshim_sampler_enable(self->sampler);
		spin(5000);
		pmcshim_sampler_close(self->sampler);
		self->sampler = NULL;
		spin(10000);
	}
	EXPECT_EQ(self->unknown_nmis, unknown_nmis());
	EXPECT_TRUE(invariants_hold(&self->invariants, OUTCOME_RIGHT));
}

/* No run is long enough for its overflow to look like a foreign write. */
TEST_F(limits, nmis_that_never_arrive_are_flagged)
{
	struct pmcshim_sampler_options options = shortest;
	struct haul haul = {};

	if (!on_rig())
		SKIP(return, "needs the rig");
	options.period = 100000;
	ASSERT_TRUE(begin_fault(self) && rig("set lost-nmi"));
	self->sampler = open_sampler(variant->event, options);
	ASSERT_NE(NULL, self->sampler);
	for (int i = 0; i < 200; i++) {
		ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
		spin(10000);
		ASSERT_EQ(0, pmcshim_sampler_disable(self->sampler));
	}
	drain(self->sampler, &haul, NULL, NULL);
	EXPECT_EQ(0, haul.stats.taken);
	EXPECT_EQ(PMCSHIM_DISTURBED, haul.stats.flags);
	pmcshim_sampler_close(self->sampler);
	self->sampler = NULL;
	EXPECT_TRUE(invariants_hold(&self->invariants, OUTCOME_FLAGGED));
}

/* A thread's sampler starts inside the scheduler, before the other task has given way. */
TEST_F(limits, no_sample_names_the_task_that_ran_before)
{
	struct haul haul = {};
	pid_t other;

	if (geteuid())
		SKIP(return, "needs root");
	other = fork();
	ASSERT_LE(0, other);
	if (!other) {
		for (;;)
			sched_yield();
	}
	self->sampler = open_sampler(variant->event, shortest);
	if (self->sampler && !pmcshim_sampler_enable(self->sampler)) {
		while (haul.stats.taken < 1000) {
			sched_yield();
			drain(self->sampler, &haul, NULL, NULL);
		}
	}
	kill(other, SIGKILL);
	waitpid(other, NULL, 0);
	EXPECT_LT(0, haul.in_kernel);
	EXPECT_EQ(0, haul.of_others);
}

/* Works until @samples have been taken or three pauses have begun, so that two have ended. */
static struct haul work_under(struct pmcshim_sampler *sampler, uint64_t samples)
{
	struct haul haul = {};

	pmcshim_sampler_enable(sampler);
	while (haul.stats.taken < samples && haul.stats.throttles < 3) {
		syscall(SYS_getppid);
		spin(10000);
		drain(sampler, &haul, NULL, NULL);
	}
	pmcshim_sampler_disable(sampler);
	drain(sampler, &haul, NULL, NULL);
	return haul;
}

/* An NMI runs for more than 1,024 instructions or ops, so unthrottled nothing else might. */
TEST_F(limits, the_worst_request_leaves_the_machine_alive)
{
	struct pmcshim_sampler_options options = shortest;
	struct haul haul;

	if (geteuid())
		SKIP(return, "needs root");
	options.target = PMCSHIM_TARGET_CPUS;
	options.content = PMCSHIM_SAMPLER_CALLCHAIN | PMCSHIM_SAMPLER_TASKS;
	self->sampler = open_sampler(variant->event, options);
	ASSERT_NE(NULL, self->sampler);
	haul = work_under(self->sampler, 500);
	EXPECT_TRUE(adds_up(&haul));
	EXPECT_GT(haul.in_kernel, 0);
	EXPECT_TRUE(!haul.stats.throttles || haul.stats.flags & PMCSHIM_THROTTLED);
}

TEST_F(limits, the_rate_limit_pauses_and_says_so)
{
	struct haul haul;

	if (!throttle_all_sampling())
		SKIP(return, "needs root");
	self->sampler = open_sampler(variant->event, shortest);
	ASSERT_NE(NULL, self->sampler);
	haul = work_under(self->sampler, 500);
	EXPECT_TRUE(adds_up(&haul));
	EXPECT_GE(haul.stats.throttles, 3);
	EXPECT_GT(haul.stats.time_throttled, 0);
	EXPECT_EQ(PMCSHIM_THROTTLED, haul.stats.flags);
}

TEST_HARNESS_MAIN
