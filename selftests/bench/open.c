// SPDX-License-Identifier: MIT
/* What a program pays that opens and closes a set again and again. */
#include <err.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "counting.h"

#define SKIPPED		4
#define TRIES		50

static void with_set(void *events)
{
	pmcshim_close(bench_open(events, 0));
}

static void with_perf(void *attr)
{
	const int fd = (int)syscall(SYS_perf_event_open, attr, 0, -1, -1, 0);
	void *page;

	if (fd < 0)
		err(on_rig() ? 1 : SKIPPED, "perf cannot count");
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		err(1, "cannot map perf's page");
	munmap(page, getpagesize());
	close(fd);
}

int main(void)
{
	struct bench_row row = { 75, "Open and close the only set, in a loop", .peer = "perf",
				 .msr_budget = -1 };
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	char events[] = "cycles:u";
	struct pmcshim_set *other;

	row.cost = bench_measure_all(with_set, events, TRIES);
	bench_settle();
	row.peer_cost = bench_measure_all(with_perf, &attr, TRIES);
	row.budget = 2 * row.peer_cost.work;
	bench_print(&row);

	other = bench_open(events, 0);
	row.order++;
	row.operation = "The same, beside another set";
	row.cost = bench_measure_all(with_set, events, TRIES);
	bench_print(&row);
	pmcshim_close(other);
	return 0;
}
