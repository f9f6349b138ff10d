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

unsigned int general_counters(void)
{
	const struct pmcshim_machine *machine = pmcshim_machine_host();
	unsigned int fewest = PMCSHIM_MAX_GENERAL;

	for (unsigned int i = 0; i < machine->nr_types; i++) {
		unsigned int n = __builtin_popcount(pmcshim_pmu_usable(&machine->types[i]));

		if (n < fewest)
			fewest = n;
	}
	/* On Intel the watchdog is on a fixed counter. */
	return fewest - (is_amd_cpu() && read_setting(WATCHDOG_SETTING) > 0);
}
