// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "bare_pmu.h"
#include "rig/guest/channel.h"

#define MOST_CPUS	64

static int devices[MOST_CPUS];

bool bare_open(int cpus)
{
	if (!rig_present() || cpus > MOST_CPUS)
		return false;
	if (access("/dev/cpu/0/msr", F_OK) && system("modprobe msr allow_writes=on"))
		return false;
	for (int cpu = 0; cpu < cpus; cpu++) {
		char path[32];

		snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
		devices[cpu] = open(path, O_RDWR | O_CLOEXEC);
		if (devices[cpu] < 0)
			return false;
	}
	return true;
}

uint64_t bare_get(int cpu, uint32_t address)
{
	uint64_t value;

	return pread(devices[cpu], &value, sizeof(value), address) < 0 ? BARE_FAULTED : value;
}

bool bare_put(int cpu, uint32_t address, uint64_t value)
{
	return pwrite(devices[cpu], &value, sizeof(value), address) > 0;
}
