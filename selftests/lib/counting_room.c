// SPDX-License-Identifier: MIT
/* Filling the counters. This uses the library's internals, so it needs libpmcshim.a. */
#include <stdio.h>

#include "counting.h"
#include "events/events.h"

/* Retired branches, with a different threshold each. */
const char *distinct_events(unsigned int first, unsigned int n)
{
	bool amd = pmcshim_machine_host()->types[0].core.vendor == PMCSHIM_VENDOR_AMD;
	static const char *const modes[] = { "u", "k", "uk" };
	static char list[1024];
	size_t length = 0;

	for (unsigned int i = first; i < first + n; i++)
		length += snprintf(list + length, sizeof(list) - length, "%sr%x:%s",
				   length ? "," : "", i / 3 << 24 | (amd ? 0xc2 : 0xc4),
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
	return fewest;
}
