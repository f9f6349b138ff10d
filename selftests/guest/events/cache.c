// SPDX-License-Identifier: MIT
/* Each generic cache event beside the kernel's own PERF_TYPE_HW_CACHE, which is what perf opens. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <pmcshim.h>

#include "base/sysfs.h"
#include "counting.h"
#include "harness.h"

#define PAGE		4096L
#define PAGES		500
#define AREA		(4L << 20)	/* room for 2 * PAGES, in whole page tables */
#define MAX_MOVES	200
#define RET		0xc3
/* Around the work, each side runs a little code of its own. */
#define CACHE_SLACK	60

static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node" };
static const char *const operations[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses"
};

#define NR_EVENTS	(ARRAY_SIZE(caches) * ARRAY_SIZE(operations))

static char *area;

/* The rig's caches go by virtual address, so after this they all miss. */
static void move_area(void)
{
	area = mremap(area, AREA, AREA, MREMAP_MAYMOVE | MREMAP_FIXED, area + AREA);
}

static void work(void)
{
	for (long i = 0; i < PAGES; i++) {
		(void)*(volatile char *)(area + i * PAGE + 64);
		*(volatile char *)(area + (PAGES + i) * PAGE + 64) = 1;
	}
	move_area();
	for (long i = 0; i < PAGES; i++)
		((void (*)(void))(area + i * PAGE))();
	move_area();
}

/* -1 if Linux has no such event. */
static int64_t count_with_perf(uint64_t config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_HW_CACHE, .config = config, .exclude_kernel = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	int64_t count = -1;

	if (fd < 0)
		return -1;
	work();
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		count = INT32_MAX;
	close(fd);
	return count;
}

static void compare(struct __test_metadata *_metadata, int cpu, uint64_t pmu)
{
	unsigned int compared = 0, busy = 0;
	cpu_set_t only = { 0 };

	CPU_SET(cpu, &only);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(only), &only));
	area = mmap(NULL, AREA * MAX_MOVES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, area);
	area += -(uintptr_t)area % AREA;
	ASSERT_EQ(0, mprotect(area, AREA, PROT_READ | PROT_WRITE | PROT_EXEC));
	for (long i = 0; i < 2 * PAGES; i++)
		area[i * PAGE] = (char)RET;

	/* The first count also binds the C library's functions. */
	count_with_perf(pmu << PERF_PMU_TYPE_SHIFT);
	for (unsigned int i = 0; i < NR_EVENTS; i++) {
		unsigned int cache = i / ARRAY_SIZE(operations), operation = i % ARRAY_SIZE(operations);
		int64_t perfs = count_with_perf(pmu << PERF_PMU_TYPE_SHIFT | cache |
						operation / 2 << 8 | operation % 2 << 16);
		uint64_t before, after;
		struct pmcshim_error err;
		struct pmcshim_set *set;
		char name[64];

		snprintf(name, sizeof(name), "%s-%s:u", caches[cache], operations[operation]);
		/* For this one Linux gives small cores an encoding that Intel does not list for them. */
		if (perfs < 0 || (cpu && !strcmp(name, "iTLB-load-misses:u")))
			continue;
		/* Linux 6.12 gives a hybrid CPU the servers' node events, and 7.3 no longer does. */
		if (pmu && !strcmp(caches[cache], "node"))
			continue;
		ASSERT_EQ(0, pmcshim_open(&set, name, NULL, &err))
			TH_LOG("%s", err.message);
		ASSERT_EQ(0, pmcshim_read(set, &before, 1));
		work();
		ASSERT_EQ(0, pmcshim_read(set, &after, 1));
		pmcshim_close(set);
		TH_LOG("%s: %" PRIu64 ", and perf %" PRId64, name, after - before, perfs);
		EXPECT_LE(llabs(perfs - (int64_t)(after - before)), CACHE_SLACK);
		compared++;
		busy += perfs >= PAGES;
	}
	/* The rig has no prefetcher and no second node, so some count nothing on either side. */
	EXPECT_GE(busy, 8U);
	EXPECT_GE(2 * busy, compared);
}

TEST(each_counts_what_perf_counts)
{
	long small_cores = pmcshim_sysfs_number("/sys/bus/event_source/devices/cpu_atom/type", 0);

	if (perf_driver_is_generic())
		SKIP(return, "this kernel's perf has no cache events for this CPU");
	compare(_metadata, 0, small_cores ? PERF_TYPE_RAW : 0);
	if (small_cores)
		compare(_metadata, 1, (uint64_t)small_cores);
}

TEST_HARNESS_MAIN
