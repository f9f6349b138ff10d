// SPDX-License-Identifier: MIT
/*
 * What one sample costs the sampled thread, from the NMI to the ring and back. A loop runs for
 * about one period; the cheapest run that took exactly one sample is set against one without.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "rival.h"
#include "sampling.h"

#define SKIPPED		4
#define PERIOD		65536
#define ROUNDS		(PERIOD / 2)
#define RING_PAGES	64

/* @taken returns the samples since it was last called. */
static struct bench_cost cheapest(uint64_t (*taken)(void *), void *source, uint64_t samples)
{
	struct bench_cost best = { INT64_MAX, 0 };

	for (int i = 0; i < BENCH_TRIES; i++) {
		struct bench_cost before, after;
		uint32_t work;

		/* Keeps both throttles away. */
		usleep(1000);
		taken(source);
		before = bench_meter(false);
		spin(ROUNDS);
		after = bench_meter(false);
		work = after.work - before.work;
		/* A sample that fell just outside the meter leaves a run that costs nothing more. */
		if (taken(source) == samples && work < best.work &&
		    (!samples || !on_rig() || work > 2 * ROUNDS + 100))
			best = (struct bench_cost){ work, after.msr_writes - before.msr_writes };
	}
	if (best.work == INT64_MAX)
		errx(1, "no run took %lu samples", samples);
	return best;
}

static uint64_t none_taken(void *unused)
{
	(void)unused;
	return 0;
}

static struct bench_cost one_sample(uint64_t (*taken)(void *), void *source, struct bench_cost base)
{
	struct bench_cost cost = cheapest(taken, source, 1);

	return (struct bench_cost){ cost.work - base.work, cost.msr_writes - base.msr_writes };
}

static uint64_t our_samples(void *sampler)
{
	struct haul haul = {};

	drain(sampler, &haul, NULL, NULL);
	return haul.in_spin;
}

static struct bench_cost ours(const char *event, struct bench_cost base)
{
	struct pmcshim_sampler *sampler = open_sampler(event, (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_MODULE, .content = PMCSHIM_SAMPLER_TASKS,
		.period = PERIOD,
	});
	struct bench_cost cost;

	if (!sampler)
		exit(on_rig() ? 1 : SKIPPED);
	cost = one_sample(our_samples, sampler, base);
	pmcshim_sampler_close(sampler);
	return cost;
}

/* The ring is large enough never to wrap. A sample's address follows its header. */
static uint64_t perf_samples(void *map)
{
	struct perf_event_mmap_page *page = map;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), count = 0;

	while (page->data_tail < head) {
		const struct perf_event_header *header =
			(void *)((char *)map + page->data_offset + page->data_tail);

		count += header->type == PERF_RECORD_SAMPLE && in_spin(*(uint64_t *)(header + 1));
		page->data_tail += header->size;
	}
	return count;
}

/* With the fields that our own samples have. */
static struct bench_cost theirs(bool ibs, struct bench_cost base)
{
	const size_t size = (RING_PAGES + 1) * 4096UL;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = !ibs,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD,
	};
	struct bench_cost cost;
	void *map;
	int fd;

	if (ibs) {
		attr.type = perf_ibs_op_type();
		attr.config = 1 << 19;
		attr.sample_type |= PERF_SAMPLE_RAW;
	}
	fd = (int)syscall(SYS_perf_event_open, &attr, ibs ? -1 : 0, ibs ? sched_getcpu() : -1, -1, 0);
	map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED)
		err(on_rig() ? 1 : SKIPPED, "perf cannot sample");
	cost = one_sample(perf_samples, map, base);
	munmap(map, size);
	close(fd);
	return cost;
}

static void compare(int order, const char *operation, bool ibs, bool budgeted,
		    struct bench_cost base)
{
	struct bench_row row = { order, operation, .peer = "perf", .budget = -1, .msr_budget = -1 };

	row.cost = ours(ibs ? "ibs_op//u" : "instructions:u", base);
	/* The module's NMI handler stays for a second, and would add to perf's cost. */
	sleep(2);
	row.peer_cost = theirs(ibs, base);
	/* A counter's interrupt goes through perf's handler, and that of IBS through ours alone. */
	if (budgeted)
		row.budget = ibs ? row.peer_cost.work / 2 : row.peer_cost.work * 11 / 10;
	bench_print(&row);
}

int main(void)
{
	struct bench_cost base;

	pin_to_cpu(sched_getcpu());
	base = cheapest(none_taken, NULL, 0);
	compare(90, "One sample, NMI to ring", false, true, base);
	if (!(ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
		return 0;

	/* With the watchdog on, every NMI also runs perf's handler for counters. */
	compare(91, "One IBS sample, NMI to ring", true, false, base);
	if (on_rig() && write_setting(WATCHDOG_SETTING, 0)) {
		compare(92, "The same, watchdog off", true, true, base);
		write_setting(WATCHDOG_SETTING, 1);
	}
	return 0;
}
