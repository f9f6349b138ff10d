// SPDX-License-Identifier: GPL-2.0-only
/* AMD's core counters: where their registers are. */
#include "hw/amd.h"
#include "hw/ibs.h"

static void amd_refine(struct pmcshim_core *core)
{
	core->features |= PMCSHIM_FEATURE_FULL_WRITES;
	if (core->ibs && !pmcshim_ibs_wired())
		core->ibs = 0;
}

static void amd_lay_out(struct pmcshim_layout *layout, const struct pmcshim_pmu *pmu)
{
	const bool bank = pmu->core.features & PMCSHIM_FEATURE_CORE_BANK;
	unsigned int i;

	for_each_bit(i, pmu->core.counters) {
		struct pmcshim_counter *counter = &layout->counters[i];

		counter->select_msr = bank ? MSR_F15H_PERF_CTL + 2 * i : MSR_K7_EVNTSEL0 + i;
		counter->value_msr = bank ? MSR_F15H_PERF_CTR + 2 * i : MSR_K7_PERFCTR0 + i;
		counter->rdpmc = i;
	}
	if (pmu->core.features & PMCSHIM_FEATURE_GLOBAL_CTRL) {
		layout->global_msr = MSR_AMD64_PERF_CNTR_GLOBAL_CTL;
		/* A bit that nobody clears would vouch for every later fall of its counter. */
		if (PMCSHIM_PERF_CLEARS_AMD_STATUS)
			layout->status_msr = MSR_AMD64_PERF_CNTR_GLOBAL_STATUS;
	}
}

static const struct pmcshim_msr_range amd_ranges[] = {
	{ MSR_K7_EVNTSEL0, AMD64_NUM_COUNTERS, 1, PMCSHIM_ROLE_SELECT },
	{ MSR_K7_PERFCTR0, AMD64_NUM_COUNTERS, 1, PMCSHIM_ROLE_VALUE },
	{ MSR_F15H_PERF_CTL, PMCSHIM_MAX_GENERAL, 2, PMCSHIM_ROLE_SELECT },
	{ MSR_F15H_PERF_CTR, PMCSHIM_MAX_GENERAL, 2, PMCSHIM_ROLE_VALUE },
	{ MSR_AMD64_PERF_CNTR_GLOBAL_CTL, 1, 1, PMCSHIM_ROLE_GLOBAL },
	{}
};

const struct pmcshim_hw_ops pmcshim_amd_ops = {
	.refine = amd_refine,
	.lay_out = amd_lay_out,
	.ranges = amd_ranges,
};
