/* SPDX-License-Identifier: GPL-2.0-only */
/* The registers of IBS, and the checked access to a control register that ibs.c explains. */
#ifndef PMCSHIM_HW_IBS_REGS_H
#define PMCSHIM_HW_IBS_REGS_H

#include <linux/bitfield.h>

#include "hw/ibs.h"
#include "hw/msr.h"

#define IBS_MSR_FETCH_CTL	0xc0011030
#define IBS_MSR_FETCH_LINEAR	0xc0011031
#define IBS_MSR_FETCH_PHYSICAL	0xc0011032
#define IBS_MSR_OP_CTL		0xc0011033
#define IBS_MSR_OP_RIP		0xc0011034
#define IBS_MSR_OP_DATA		0xc0011035
#define IBS_MSR_OP_DATA2	0xc0011036
#define IBS_MSR_OP_DATA3	0xc0011037
#define IBS_MSR_DC_LINEAR	0xc0011038
#define IBS_MSR_DC_PHYSICAL	0xc0011039
#define IBS_MSR_CONTROL		0xc001103a
#define IBS_MSR_BRANCH_TARGET	0xc001103b
#define IBS_MSR_FETCH_CTL_EXTD	0xc001103c
#define IBS_MSR_OP_CTL2		0xc001103e
#define IBS_MSR_FETCH_CTL2	0xc001103f

#define CTL2_DISABLE		BIT_ULL(0)
#define CONTROL_LVT_VALID	BIT_ULL(8)

#define MAX_COUNT		GENMASK_ULL(15, 0)	/* bits 19:4 of the period, in both units */
#define SHORT_PERIOD		GENMASK(19, 4)

#define OP_L3_MISS_ONLY		BIT_ULL(16)
#define OP_ENABLE		BIT_ULL(17)
#define OP_VALID		BIT_ULL(18)
#define OP_DISPATCHED		BIT_ULL(19)
#define OP_MAX_COUNT_EXT	GENMASK_ULL(26, 20)	/* those bits of the period, in place */
#define OP_COUNT		GENMASK_ULL(58, 32)
#define OP_COUNT_SHORT		GENMASK_ULL(51, 32)
#define OP_COUNT_RANDOM		GENMASK_ULL(38, 32)

#define DATA_BRANCH		BIT_ULL(37)
#define DATA_RIP_INVALID	BIT_ULL(38)

#define DATA3_LOAD		BIT_ULL(0)
#define DATA3_STORE		BIT_ULL(1)
#define DATA3_MISS		BIT_ULL(7)
#define DATA3_LINEAR_VALID	BIT_ULL(17)
#define DATA3_PHYSICAL_VALID	BIT_ULL(18)
#define DATA3_PREFETCH		BIT_ULL(21)
#define DATA3_LATENCY		GENMASK_ULL(47, 32)

#define FETCH_COUNT		GENMASK_ULL(31, 16)	/* in steps of 16 */
#define FETCH_LATENCY		GENMASK_ULL(47, 32)
#define FETCH_ENABLE		BIT_ULL(48)
#define FETCH_VALID		BIT_ULL(49)
#define FETCH_MISS		BIT_ULL(51)
#define FETCH_PHYSICAL_VALID	BIT_ULL(52)
#define FETCH_RANDOM		BIT_ULL(57)
#define FETCH_L3_MISS_ONLY	BIT_ULL(59)

static inline u64 op_encode(const struct pmcshim_ibs_config *config, u32 period, u32 done)
{
	u64 ctl = (period & SHORT_PERIOD) >> 4 | (period & OP_MAX_COUNT_EXT);

	if (likely(config->caps & PMCSHIM_IBS_CAP_RW_COUNT))
		ctl |= FIELD_PREP(OP_COUNT, done);
	return ctl;
}

static inline u64 fetch_encode(const struct pmcshim_ibs_config *config, u32 period, u32 done)
{
	return period >> 4 | FIELD_PREP(FETCH_COUNT, done >> 4);
}

static __always_inline bool write_ctl(const struct pmcshim_ibs_config *config,
				      struct pmcshim_ibs_state *state, u64 ctl)
{
	const struct pmcshim_ibs_unit *unit = config->unit;
	int err = 0;

	ctl |= config->mode | unit->enable;
	state->shadow = ctl & unit->settings;
	/* On these, the fetch count restarts only when the enable bit rises. */
	if (unit == &pmcshim_ibs_fetch && (config->quirks & PMCSHIM_QUIRK_IBS_FETCH_RESET))
		msr_put(unit->ctl_msr, ctl & ~unit->enable, &err);
	msr_put(unit->ctl_msr, ctl, &err);
	if (unlikely(err))
		msr_restore(unit->ctl_msr, state->saved);
	return !err;
}

static __always_inline bool read_ctl(const struct pmcshim_ibs_config *config,
				     struct pmcshim_ibs_state *state)
{
	int err = 0;

	state->seen = msr_get(config->unit->ctl_msr, &err);
	/* One fault must not leave a unit of ours running with nobody to stop it. */
	if (unlikely(err)) {
		err = 0;
		state->seen = msr_get(config->unit->ctl_msr, &err);
	}
	return !err && (state->seen & config->unit->settings) == state->shadow;
}

#endif
