/* SPDX-License-Identifier: MIT */
/* A guest's MSRs through Linux's msr driver, behind the backs of perf and of the module. */
#ifndef SELFTESTS_BARE_PMU_H
#define SELFTESTS_BARE_PMU_H

#include <stdbool.h>
#include <stdint.h>

#define BARE_FAULTED	UINT64_MAX

/* Loads the driver, and opens the devices of CPUs 0 to @cpus - 1. It refuses outside the rig. */
bool bare_open(int cpus);
uint64_t bare_get(int cpu, uint32_t address);
bool bare_put(int cpu, uint32_t address, uint64_t value);

#endif
