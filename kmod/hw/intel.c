// SPDX-License-Identifier: GPL-2.0-only
/* Intel's architectural performance monitoring: where its registers are. */
#include "compat.h"
#include "hw/hw.h"
#include "hw/msr.h"

#define INTEL_PMC0			0x0c1
#define INTEL_PERFEVTSEL0		0x186
#define INTEL_FIXED_CTR0		0x309
#define INTEL_PERF_CAPABILITIES		0x345
#define INTEL_FIXED_CTR_CTRL		0x38d
#define INTEL_GLOBAL_STATUS		0x38e
#define INTEL_GLOBAL_CTRL		0x38f
#define INTEL_GLOBAL_OVF_CTRL		0x390
#define INTEL_A_PMC0			0x4c1

/* Version 6 has more counters than fit the old address ranges, and new ranges for them. */
#define INTEL_OLD_GENERAL		8
#define INTEL_OLD_FIXED			4
#define INTEL_V6_GP0_CTR		0x1900
#define INTEL_V6_GP0_CFG_A		0x1901
#define INTEL_V6_FX0_CTR		0x1980
#define INTEL_V6_STRIDE			4

#define CPUID_1_ECX_PDCM		BIT(15)
#define CAPABILITY_FULL_WRITES		BIT_ULL(13)
#define RDPMC_FIXED			BIT(30)

static void intel_refine(struct pmcshim_core *core)
{
	u64 capabilities;
	int err = 0;

	if (!(cpuid_ecx(1) & CPUID_1_ECX_PDCM))
		return;
	capabilities = msr_get(INTEL_PERF_CAPABILITIES, &err);
	if (!err && (capabilities & CAPABILITY_FULL_WRITES))
		core->features |= PMCSHIM_FEATURE_FULL_WRITES;
}

/*
 * Errata AAK100, AAP53 and BD53: on Nehalem and Westmere a newly programmed counter may
 * miscount unless these events have first run on all four for an instant. The selectors of
 * @starting are about to be written anyway.
 */
static int nehalem_reset(struct pmcshim_hw *hw, u64 starting)
{
	static const u32 events[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	const u32 ours = hw->usable & GENMASK(ARRAY_SIZE(events) - 1, 0);
	const u64 others = hw->global & hw->foreign;
	unsigned int i;
	int err = 0;

	msr_put(INTEL_GLOBAL_CTRL, others, &err);
#pragma GCC unroll 4
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		if (ours & BIT(i)) {
			msr_put(INTEL_PERFEVTSEL0 + i, events[i], &err);
			msr_put(INTEL_PMC0 + i, 0, &err);
		}
	}
	msr_put(INTEL_GLOBAL_CTRL, others | ours, &err);
	msr_put(INTEL_GLOBAL_CTRL, others, &err);
#pragma GCC unroll 4
	for (i = 0; i < ARRAY_SIZE(events); i++) {
		if (ours & ~starting & BIT(i))
			msr_put(INTEL_PERFEVTSEL0 + i, 0, &err);
		if (ours & BIT(i))
			msr_put(INTEL_PMC0 + i, hw->counters[i].rest, &err);
	}
	return err;
}

static void lay_out_general(struct pmcshim_counter *counter, unsigned int i,
			    const struct pmcshim_core *core)
{
	const bool full_writes = core->features & PMCSHIM_FEATURE_FULL_WRITES;

	counter->rdpmc = i;
	if (core->version < 6 || i < INTEL_OLD_GENERAL) {
		counter->select_msr = INTEL_PERFEVTSEL0 + i;
		counter->legacy_msr = INTEL_PMC0 + i;
		counter->value_msr = full_writes ? INTEL_A_PMC0 + i : counter->legacy_msr;
	} else {
		counter->select_msr = INTEL_V6_GP0_CFG_A + INTEL_V6_STRIDE * i;
		counter->value_msr = INTEL_V6_GP0_CTR + INTEL_V6_STRIDE * i;
	}
}

static void lay_out_fixed(struct pmcshim_counter *counter, unsigned int i,
			  const struct pmcshim_core *core)
{
	counter->rdpmc = RDPMC_FIXED | i;
	if (core->version < 6 || i < INTEL_OLD_FIXED)
		counter->value_msr = INTEL_FIXED_CTR0 + i;
	else
		counter->value_msr = INTEL_V6_FX0_CTR + INTEL_V6_STRIDE * i;
}

static void intel_lay_out(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu)
{
	const struct pmcshim_core *core = &pmu->core;
	unsigned int i;

	for_each_counter(i, core->counters) {
		if (i < PMCSHIM_FIXED_BASE)
			lay_out_general(&hw->counters[i], i, core);
		else
			lay_out_fixed(&hw->counters[i], i - PMCSHIM_FIXED_BASE, core);
	}
	hw->masks_lvt = true;
	if (core->counters & ~PMCSHIM_GENERAL_MASK)
		hw->fixed_msr = INTEL_FIXED_CTR_CTRL;
	if (core->features & PMCSHIM_FEATURE_GLOBAL_CTRL) {
		hw->global_msr = INTEL_GLOBAL_CTRL;
		hw->status_msr = INTEL_GLOBAL_STATUS;
		hw->ack_msr = INTEL_GLOBAL_OVF_CTRL;
		if (pmu->quirks & PMCSHIM_QUIRK_NHM_RESET)
			hw->reset = nehalem_reset;
	}
}

const struct pmcshim_hw_ops pmcshim_intel_ops = {
	.refine = intel_refine,
	.lay_out = intel_lay_out,
	.first_select_msr = INTEL_PERFEVTSEL0,
};
