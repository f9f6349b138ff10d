// SPDX-License-Identifier: MIT
/* Filling the counters. This uses the library's internals, so it needs libpmcshim.a. */
#include <stdio.h>

#include "counting.h"
#include "events/machine/machine.h"
#include "machine.h"
#include "rival.h"

/* Retired branches, with a different threshold each. */
const char *distinct_events(unsigned int first, unsigned int n)
{
	static const char *const modes[] = { "u", "k", "uk" };
	static char list[1024];
	size_t length = 0;

	for (unsigned int i = first; i < first + n; i++)
		length += snprintf(list + length, sizeof(list) - length, "%sr%lx:%s",
				   length ? "," : "", i / 3 << 24 | rival_branches(),
				   modes[i % 3]);
	return list;
}

static unsigned int nr_general(const struct pmcshim_pmu *type)
{
	return __builtin_popcount(pmcshim_pmu_usable(type));
}

static const struct pmcshim_pmu *smallest_type(void)
{
	const struct pmcshim_machine *machine = pmcshim_machine_host();
	const struct pmcshim_pmu *smallest = &machine->types[0];

	for (unsigned int i = 1; i < machine->nr_types; i++)
		if (nr_general(&machine->types[i]) < nr_general(smallest))
			smallest = &machine->types[i];
	return smallest;
}

int cpu_with_fewest_counters(void)
{
	return (int)smallest_type()->core.first_cpu;
}

unsigned int general_counters(void)
{
	/* On Intel the watchdog is on a fixed counter. */
	return nr_general(smallest_type()) -
	       (is_amd_cpu() && read_setting(WATCHDOG_SETTING) > 0);
}
