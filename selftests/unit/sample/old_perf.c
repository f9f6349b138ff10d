// SPDX-License-Identifier: MIT
/*
 * The perf back end where perf_event_open() knows only what it did in Linux 5.10.0. Debian's 5.10
 * has been given the count of lost records, so no guest can stand in for 5.14 and 5.15 here.
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <pmcshim-sample.h>

#include "backend/perf/event_open.h"
#include "base/mapping.h"
#include "harness.h"

#define NR_OLD_BITS		34
#define NR_OLD_FORMATS		4
#define RING_PAGES		4
#define FAULTS_THAT_FIT		50
#define FAULTS_THAT_DO_NOT	2000

/* The library's calls of syscall() are linked to this one, and @real_syscall is the C library's. */
long old_syscall(long number, void *first, long b, long c, long d, long e) asm("__wrap_syscall");
long real_syscall(long number, ...) asm("__real_syscall");

long old_syscall(long number, void *first, long b, long c, long d, long e)
{
	const struct perf_event_attr *attr = first;
	uint64_t bits;

	if (number == SYS_perf_event_open) {
		memcpy(&bits, (char *)first + PMCSHIM_PERF_BITS, sizeof(bits));
		if (bits >> NR_OLD_BITS || attr->read_format >> NR_OLD_FORMATS) {
			errno = EINVAL;
			return -1;
		}
	}
	return real_syscall(number, first, b, c, d, e);
}

FIXTURE(old_kernel) {
	struct pmcshim_sampler_options options;
	struct pmcshim_sampler *sampler;
	struct pmcshim_sampler_stats stats;
	struct pmcshim_error err;
	uint64_t samples, lost;		/* by the entries */
};

FIXTURE_SETUP(old_kernel)
{
	if (pmcshim_perf_probe(false))
		SKIP(return, "this user may not use perf_event");
	self->options = (struct pmcshim_sampler_options){
		.size = sizeof(self->options), .backend = PMCSHIM_BACKEND_PERF, .period = 1,
		.ring_pages = RING_PAGES, .flags = PMCSHIM_OPEN_DISABLED,
	};
	self->stats.size = sizeof(self->stats);
}

FIXTURE_TEARDOWN(old_kernel)
{
	pmcshim_sampler_close(self->sampler);
}

/* Sample @n page faults, and the few that the calls here may add. */
static void fault(struct pmcshim_sampler *sampler, size_t n)
{
	char *pages = mmap(NULL, n * PMCSHIM_PAGE_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, n * PMCSHIM_PAGE_SIZE, MADV_NOHUGEPAGE);
	pmcshim_sampler_enable(sampler);
	for (size_t i = 0; i < n; i++)
		__atomic_store_n(&pages[i * PMCSHIM_PAGE_SIZE], 1, __ATOMIC_RELAXED);
	pmcshim_sampler_disable(sampler);
	munmap(pages, n * PMCSHIM_PAGE_SIZE);
}

static void drain(FIXTURE_DATA(old_kernel) * self)
{
	const struct pmcshim_entry *entry;

	while (pmcshim_sampler_next(self->sampler, &entry) > 0) {
		self->samples += entry->type == PMCSHIM_ENTRY_SAMPLE;
		self->lost += entry->type == PMCSHIM_ENTRY_LOST ? entry->lost.samples : 0;
	}
}

#define OPEN() \
	ASSERT_EQ(0, pmcshim_sampler_open(&self->sampler, "page-faults:u", &self->options, &self->err))
#define STATS()	ASSERT_EQ(0, pmcshim_sampler_stats(self->sampler, &self->stats))

TEST_F(old_kernel, a_ring_with_room_needs_no_flag)
{
	self->options.content = PMCSHIM_SAMPLER_TASKS;
	OPEN();
	fault(self->sampler, FAULTS_THAT_FIT);
	drain(self);
	STATS();
	EXPECT_EQ(0, self->stats.flags);
	EXPECT_EQ(0, self->stats.lost);
	EXPECT_LE(FAULTS_THAT_FIT, self->samples);
	EXPECT_EQ(self->stats.events, self->samples);
}

/* With a period of 1, the kernel's count of the events says how many samples there were. */
TEST_F(old_kernel, a_loss_is_flagged_until_the_kernel_tells_its_size)
{
	OPEN();
	fault(self->sampler, FAULTS_THAT_DO_NOT);
	STATS();
	EXPECT_EQ(PMCSHIM_LOSS_UNKNOWN, self->stats.flags);
	drain(self);
	STATS();
	EXPECT_EQ(PMCSHIM_LOSS_UNKNOWN, self->stats.flags);

	fault(self->sampler, FAULTS_THAT_FIT);
	for (int drained = 0; drained < 2; drained++) {
		STATS();
		EXPECT_EQ(0, self->stats.flags);
		EXPECT_LT(0, self->stats.lost);
		EXPECT_EQ(self->stats.events, self->stats.taken);
		drain(self);
	}
	EXPECT_EQ(self->stats.lost, self->lost);
	EXPECT_EQ(self->stats.delivered, self->samples);
}

TEST_F(old_kernel, a_loss_that_may_be_of_task_records_stays_flagged)
{
	self->options.content = PMCSHIM_SAMPLER_TASKS;
	OPEN();
	fault(self->sampler, FAULTS_THAT_DO_NOT);
	drain(self);
	fault(self->sampler, FAULTS_THAT_FIT);
	STATS();
	EXPECT_LT(0, self->stats.lost);
	EXPECT_STREQ("loss-unknown", pmcshim_status_name(self->stats.flags));
}

TEST_F(old_kernel, signals_are_refused_with_the_cause)
{
	self->options.signal = SIGPROF;
	EXPECT_EQ(-EOPNOTSUPP, pmcshim_sampler_open(&self->sampler, "page-faults:u", &self->options,
						    &self->err));
	EXPECT_NE(NULL, strstr(self->err.message, "signals at an exec"));
}

TEST_F(old_kernel, a_process_is_followed_only_with_its_children)
{
	struct pmcshim_options options = {
		.size = sizeof(options), .backend = PMCSHIM_BACKEND_PERF,
		.target = PMCSHIM_TARGET_PROCESS,
	};
	struct pmcshim_set *set;

	EXPECT_EQ(-EOPNOTSUPP, pmcshim_open(&set, "page-faults:u", &options, &self->err));
	EXPECT_NE(NULL, strstr(self->err.message, "include the children"));
	options.flags = PMCSHIM_OPEN_CHILDREN;
	ASSERT_EQ(0, pmcshim_open(&set, "page-faults:u", &options, &self->err));
	pmcshim_close(set);

	self->options.target = PMCSHIM_TARGET_PROCESS;
	EXPECT_EQ(-EOPNOTSUPP, pmcshim_sampler_open(&self->sampler, "page-faults:u", &self->options,
						    &self->err));
	EXPECT_NE(NULL, strstr(self->err.message, "include the children"));
	self->options.flags |= PMCSHIM_OPEN_CHILDREN;
	OPEN();
}

TEST_HARNESS_MAIN
