// SPDX-License-Identifier: MIT
/* While a set exists, the module's probe sees each MSR that the kernel writes. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "counting.h"

#define SKIPPED		4
#define MSR_CSTAR	0xc0000083	/* it has nothing to do with the PMU, and gets its own value */

static uint64_t value;

static void write_msr(void *device)
{
	if (pwrite(*(int *)device, &value, sizeof(value), MSR_CSTAR) != sizeof(value))
		abort();
}

int main(void)
{
	struct bench_row row = { 74, "What a set adds to an MSR write", .budget = 40,
				 .msr_budget = -1 };
	struct pmcshim_set *set;
	struct bench_cost base;
	int device;

	if (!on_rig())
		errx(SKIPPED, "writes an MSR, which is left to the rig");
	if (!pin_to_cpu(0) || system("modprobe msr allow_writes=on"))
		errx(1, "cannot load the msr driver");
	device = open("/dev/cpu/0/msr", O_RDWR | O_CLOEXEC);
	if (pread(device, &value, sizeof(value), MSR_CSTAR) != sizeof(value))
		err(1, "cannot read an MSR");
	sleep(1);
	base = bench_measure(write_msr, &device);
	set = bench_open("instructions:u,cycles:u", 0);
	row.cost.work = bench_measure(write_msr, &device).work - base.work;
	pmcshim_close(set);
	bench_print(&row);
	return 0;
}
