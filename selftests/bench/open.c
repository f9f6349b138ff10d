// SPDX-License-Identifier: MIT
/* What a program pays that opens and closes a set again and again. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"
#include "counting.h"

#define SKIPPED		4
#define TRIES		50

static struct pmcshim_set *open_or_exit(const struct pmcshim_options *options)
{
	struct pmcshim_set *set = open_set("cycles:u", options);

	if (!set)
		exit(1);
	return set;
}

static void with_set(void *options)
{
	pmcshim_close(open_or_exit(options));
}

static void with_perf(void *attr)
{
	const int fd = (int)syscall(SYS_perf_event_open, attr, 0, -1, -1, 0);

	if (fd < 0)
		err(on_rig() ? 1 : SKIPPED, "perf cannot count");
	close(fd);
}

int main(void)
{
	struct bench_row row = { 75, "Open and close the only set, in a loop", .peer = "perf",
				 .budget = -1, .msr_budget = -1 };
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	struct pmcshim_options options = { .size = sizeof(options) };
	struct pmcshim_set *other;

	if (on_rig())
		options.backend = PMCSHIM_BACKEND_MODULE;
	row.cost = bench_measure_all(with_set, &options, TRIES);
	row.peer_cost = bench_measure_all(with_perf, &attr, TRIES);
	bench_print(&row);

	other = open_or_exit(&options);
	row.order++;
	row.operation = "The same, beside another set";
	row.cost = bench_measure_all(with_set, &options, TRIES);
	bench_print(&row);
	pmcshim_close(other);
	return 0;
}
