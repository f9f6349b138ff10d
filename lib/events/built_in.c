// SPDX-License-Identifier: MIT
/* The names that need nothing installed: Intel's own, and those that all CPUs of a vendor have. */
#include <stdlib.h>
#include <string.h>

#include "events/catalog.h"
#include "events/cores.h"
#include "events/intel_names.h"

static const struct {
	__u64 kinds;
	const char *name;
	__u64 config;
	const char *description;
} common[] = {
	{ ANY_INTEL, "INST_RETIRED.ANY", 0xc0, "Retired instructions" },
	{ ANY_INTEL, "INST_RETIRED.ANY_P", 0xc0, "Retired instructions" },
	{ ANY_INTEL, "INSTRUCTION_RETIRED", 0xc0, "Retired instructions" },
	{ ANY_INTEL, "INSTRUCTIONS_RETIRED", 0xc0, "Retired instructions" },
	{ ANY_INTEL, "CPU_CLK_UNHALTED.THREAD", 0x3c, "Core cycles while not halted" },
	{ ANY_INTEL, "CPU_CLK_UNHALTED.THREAD_P", 0x3c, "Core cycles while not halted" },
	{ ANY_INTEL, "UNHALTED_CORE_CYCLES", 0x3c, "Core cycles while not halted" },
	{ ANY_INTEL, "CPU_CLK_UNHALTED.REF_TSC", 0x300, "Cycles at the TSC's rate while not halted" },
	{ ANY_INTEL, "UNHALTED_REFERENCE_CYCLES", 0x300, "Cycles at the TSC's rate while not halted" },
	{ ANY_INTEL, "BR_INST_RETIRED.ALL_BRANCHES", 0xc4, "Retired branches" },
	{ ANY_INTEL, "BRANCH_INSTRUCTIONS_RETIRED", 0xc4, "Retired branches" },
	{ ANY_INTEL, "BR_MISP_RETIRED.ALL_BRANCHES", 0xc5, "Retired mispredicted branches" },
	{ ANY_INTEL, "MISPREDICTED_BRANCH_RETIRED", 0xc5, "Retired mispredicted branches" },
	{ ANY_INTEL, "LONGEST_LAT_CACHE.REFERENCE", 0x4f2e, "Requests to the last-level cache" },
	{ ANY_INTEL, "LLC_REFERENCES", 0x4f2e, "Requests to the last-level cache" },
	{ ANY_INTEL, "LONGEST_LAT_CACHE.MISS", 0x412e, "Misses in the last-level cache" },
	{ ANY_INTEL, "LLC_MISSES", 0x412e, "Misses in the last-level cache" },

	{ ANY_AMD, "RETIRED_INSTRUCTIONS", 0xc0, "Retired instructions" },
	{ ANY_AMD, "RETIRED_BRANCH_INSTRUCTIONS", 0xc2, "Retired branches" },
	{ ANY_ZEN, "CYCLES_NOT_IN_HALT", 0x76, "Core cycles while not halted" },
	{ ANY_ZEN, "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xc3, "Retired mispredicted branches" },
	{ ANY_ZEN, "RETIRED_TAKEN_BRANCH_INSTRUCTIONS", 0xc4, "Retired taken branches" },
};

static int add_intel_names(struct pmcshim_rows *rows, const char *model, struct pmcshim_row *row)
{
	unsigned int list = 0;
	int ret = 0;

	while (list < PMCSHIM_NR_INTEL_LISTS && !pmcshim_among(model, pmcshim_intel_lists[list]))
		list++;
	if (list == PMCSHIM_NR_INTEL_LISTS)
		return 0;

	for (const char *line = pmcshim_intel_names; *line && !ret; line = strchr(line, '\n') + 1) {
		char *name, *end;

		if (!(strtoull(line, &name, 16) >> list & 1))
			continue;
		end = strchr(++name, ' ');
		row->encoding.config = strtoull(end, &end, 16);
		row->encoding.extra = *end == ' ' ? strtoull(end, NULL, 16) : 0;
		ret = pmcshim_rows_add_dotted(rows, row, name, strcspn(name, " "));
	}
	return ret;
}

int pmcshim_built_in_rows(struct pmcshim_rows *rows, const struct pmcshim_pmu *pmu,
			  unsigned int type)
{
	struct pmcshim_row row = { .type = type, .source = PMCSHIM_SOURCE_BUILT_IN };
	const char *model = pmcshim_pmu_name(pmu);
	__u64 kinds = pmcshim_core_kinds(pmu);
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(common) && !ret; i++) {
		row.description = common[i].description;
		row.encoding.config = common[i].config;
		if (common[i].kinds & kinds)
			ret = pmcshim_rows_add_dotted(rows, &row, common[i].name,
						      strlen(common[i].name));
	}
	row.description = "";
	return ret || !model ? ret : add_intel_names(rows, model, &row);
}
