// SPDX-License-Identifier: GPL-2.0-only
/* AMD's core counters: where their registers are. */
#include "hw/hw.h"
#include "hw/ibs.h"

#define AMD_LEGACY_CTL0		0xc0010000
#define AMD_LEGACY_CTR0		0xc0010004
#define AMD_CORE_CTL0		0xc0010200	/* selectors and counters alternate */
#define AMD_CORE_CTR0		0xc0010201
#define AMD_GLOBAL_STATUS	0xc0000300
#define AMD_GLOBAL_CTL		0xc0000301
#define AMD_GLOBAL_STATUS_CLR	0xc0000302

static void amd_refine(struct pmcshim_core *core)
{
	core->features |= PMCSHIM_FEATURE_FULL_WRITES;
	if (core->ibs && !pmcshim_ibs_wired())
		core->ibs = 0;
}

static void amd_lay_out(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu)
{
	const bool bank = pmu->core.features & PMCSHIM_FEATURE_CORE_BANK;
	unsigned int i;

	for_each_counter(i, pmu->core.counters) {
		hw->counters[i].select_msr = bank ? AMD_CORE_CTL0 + 2 * i : AMD_LEGACY_CTL0 + i;
		hw->counters[i].value_msr = bank ? AMD_CORE_CTR0 + 2 * i : AMD_LEGACY_CTR0 + i;
		hw->counters[i].rdpmc = i;
	}
	if (pmu->core.features & PMCSHIM_FEATURE_GLOBAL_CTRL) {
		hw->global_msr = AMD_GLOBAL_CTL;
		hw->status_msr = AMD_GLOBAL_STATUS;
		hw->ack_msr = AMD_GLOBAL_STATUS_CLR;
	}
}

const struct pmcshim_hw_ops pmcshim_amd_ops = {
	.refine = amd_refine,
	.lay_out = amd_lay_out,
	.first_select_msr = AMD_LEGACY_CTL0,
};
