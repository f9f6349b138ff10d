// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the vendors' lists leave out: quirks, errata, and the constraints of unlisted events. */
#include "model.h"

static const char one_mask[] =
	"Nehalem and Westmere accept two unit masks of this event, and are reported to count 0";
const char pmcshim_needs_lbr[] =
	"it counts the entries written to the last branch record, which is off; count taken branches";
static const char northbridge[] =
	"on this family, northbridge events have counters of their own; use perf's amd_nb PMU";

static const struct pmcshim_fact facts[] = {
	/* FP_COMP_OPS_EXE and SSEX_UOPS_RETIRED, and family 15h's LS event 0x031 */
	{ U_NHM_WSM, 0x10, 0x10, ANY_MASK, FACT_ONE_MASK, PMCSHIM_OUTCOME_ZERO, one_mask },
	{ U_NHM_WSM, 0xc7, 0xc7, ANY_MASK, FACT_ONE_MASK, PMCSHIM_OUTCOME_ZERO, one_mask },
	{ U_F15, 0x031, 0x031, ANY_MASK, FACT_ONE_MASK, PMCSHIM_OUTCOME_UNKNOWN, NULL },

	/* Floating-point events, whose masks choose the operations to count */
	{ U_NHM_WSM | U_SNB | U_IVB, 0x10, 0x10, 0, FACT_NEEDS_MASK, 0, NULL },
	{ U_SNB | U_IVB, 0x11, 0x11, 0, FACT_NEEDS_MASK, 0, NULL },
	{ U_NHM_WSM | U_FP_ARITH, 0xc7, 0xc7, 0, FACT_NEEDS_MASK, 0, NULL },
	{ U_F15 | U_F16 | U_ZEN, 0x003, 0x003, 0, FACT_NEEDS_MASK, 0, NULL },

	{ U_ZEN5, 0x003, 0x003, ANY_MASK, FACT_DOUBTFUL, 0x0f,
	  "this unit mask chooses a precision but no operation, and may count nothing; add 0x0f to it, as libpfm4 and LIKWID do" },

	/* MEM_TRANS_RETIRED.PRECISE_STORE */
	{ U_SNB | U_IVB, 0xcd, 0xcd, 0x02, FACT_SAMPLING_ONLY, 0, NULL },
	/* LBR_INSERTS; rule.c knows the architectural one */
	{ U_SNB | U_IVB | U_HSW | U_BDW | U_SKL | U_ICL | U_GLC, 0xcc, 0xcc, 0x20,
	  FACT_SAMPLING_ONLY, 0, pmcshim_needs_lbr },
	{ U_LNC | U_GRT, 0xe4, 0xe4, 0x01, FACT_SAMPLING_ONLY, 0, pmcshim_needs_lbr },

	/* Errata BJ122, BV98 and HSD29: these leak into the same counter of the SMT sibling. */
	{ U_SNB | U_IVB | U_HSW, 0xd0, 0xd3, ANY_MASK, FACT_SMT_CORRUPTS, 0, NULL },

	/* Short periods overrun the interrupt; HSW11 and BDM11 concern INST_RETIRED.ALL. */
	{ U_NHM | U_HSW, 0x00, 0xff, ANY_MASK, FACT_MIN_PERIOD, 32, NULL },
	{ U_HSW | U_BDW, 0xc0, 0xc0, 0x01, FACT_MIN_PERIOD, 128, NULL },
	{ U_BDW, 0xc0, 0xc0, 0x01, FACT_PERIOD_STEP, 64, NULL },

	{ U_F15 | U_F16, 0x0e0, 0x0ff, ANY_MASK, FACT_ABSENT, 0, northbridge },
	{ U_F15 | U_F16, 0x1e0, 0x1ff, ANY_MASK, FACT_ABSENT, 0, northbridge },
	{ U_F15 | U_F16, 0x4e0, 0x4ff, ANY_MASK, FACT_ABSENT, 0, northbridge },

	/* Constraints that Linux's driver applies to whole events, listed or not */
	{ U_CORE2, 0x10, 0x10, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CORE2, 0x11, 0x13, ANY_MASK, FACT_COUNTERS, 0x2, NULL },
	{ U_CORE2, 0x14, 0x14, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CORE2, 0x18, 0x18, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CORE2, 0x19, 0x19, ANY_MASK, FACT_COUNTERS, 0x2, NULL },
	{ U_CORE2, 0xa1, 0xa1, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CORE2, 0xc9, 0xc9, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CORE2, 0xcb, 0xcb, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_NHM, 0x40, 0x43, ANY_MASK, FACT_COUNTERS, 0x3, NULL },
	{ U_NHM, 0x48, 0x48, ANY_MASK, FACT_COUNTERS, 0x3, NULL },
	{ U_NHM, 0x4e, 0x4e, ANY_MASK, FACT_COUNTERS, 0x3, NULL },
	{ U_NHM_WSM, 0x51, 0x51, ANY_MASK, FACT_COUNTERS, 0x3, NULL },
	{ U_NHM_WSM, 0x63, 0x63, ANY_MASK, FACT_COUNTERS, 0x3, NULL },
	{ U_WSM, 0x60, 0x60, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_WSM, 0xb3, 0xb3, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_SNB, 0x48, 0x48, ANY_MASK, FACT_COUNTERS, 0x4, NULL },
	{ U_SNB | U_IVB | U_HSW | U_BDW | U_SKL, 0xd0, 0xd3, ANY_MASK, FACT_COUNTERS, 0xf, NULL },

	/* Intel lists offcore response for every counter, but Linux 6.12 places it on the first four. */
	{ U_LNC, 0x2a, 0x2b, 0x01, FACT_COUNTERS, 0xf, NULL },

	/* Nova Lake, where Linux's driver is stricter than Intel's first lists */
	{ U_CYC, 0x20, 0x20, ANY_MASK, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0x47, 0x47, 0x08, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0x76, 0x76, 0x01, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0x79, 0x79, ANY_MASK, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0xb2, 0xb2, 0x01, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0xb2, 0xb2, 0x02, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0xce, 0xce, ANY_MASK, FACT_COUNTERS, 0x1, NULL },
	{ U_CYC, 0xd0, 0xd1, ANY_MASK, FACT_COUNTERS, 0xf, NULL },
	{ U_CYC, 0xdf, 0xdf, ANY_MASK, FACT_COUNTERS, 0xf, NULL },
	{ U_ARW, 0x75, 0x75, 0x01, FACT_COUNTERS, 0x1, NULL },
	{ U_ARW, 0x75, 0x75, 0x02, FACT_COUNTERS, 0x2, NULL },
	{ U_ARW, 0xb7, 0xb7, 0x01, FACT_COUNTERS, 0x1, NULL },
	{ U_ARW, 0xb7, 0xb7, 0x02, FACT_COUNTERS, 0x2, NULL },
	{ U_ARW, 0xb7, 0xb7, 0x04, FACT_COUNTERS, 0x4, NULL },
	{ U_ARW, 0xb7, 0xb7, 0x08, FACT_COUNTERS, 0x8, NULL },
	{ U_ARW, 0xd3, 0xd3, 0x21, FACT_COUNTERS, 0x1, NULL },
	{ U_ARW, 0xd3, 0xd3, 0x22, FACT_COUNTERS, 0x1, NULL },

	/* From Ice Lake on, much of the core is wired to the first four counters only. */
	{ U_ICL | U_GLC, 0x01, 0x8f, ANY_MASK, FACT_COUNTERS_UNLISTED, 0xf, NULL },
	{ U_ICL, 0xa8, 0xbd, ANY_MASK, FACT_COUNTERS_UNLISTED, 0xf, NULL },
	{ U_ICL, 0xd0, 0xf4, ANY_MASK, FACT_COUNTERS_UNLISTED, 0xf, NULL },
	{ U_GLC, 0xce, 0xce, ANY_MASK, FACT_COUNTERS_UNLISTED, 0x1, NULL },
	{ U_LNC, 0xa3, 0xa3, 0x08, FACT_COUNTERS_UNLISTED, 0x4, NULL },
	{ U_LNC, 0xa3, 0xa3, 0x0c, FACT_COUNTERS_UNLISTED, 0x4, NULL },
	{ U_GLC | U_LNC, 0xd0, 0xdf, ANY_MASK, FACT_COUNTERS_UNLISTED, 0xf, NULL },
};

const struct pmcshim_fact *pmcshim_next_fact(const struct pmcshim_pmu *pmu,
					     struct pmcshim_code code,
					     const struct pmcshim_fact *fact)
{
	const __u32 uarch = pmu->model ? pmu->model->uarch : 0;

	for (fact = fact ? fact + 1 : facts; fact < facts + COUNT_OF(facts); fact++)
		if ((fact->uarchs & uarch) && code.event >= fact->first && code.event <= fact->last &&
		    (fact->mask == ANY_MASK || fact->mask == code.mask))
			return fact;
	return NULL;
}

__u64 pmcshim_f15_counters(struct pmcshim_code code)
{
	/* By bits 7:4 of the event, which name the unit of the core that it comes from. */
	static const __u8 units[16] = {
		0x38, 0x38, 0x3f, 0x3f, 0x3f, 0x3f, 0x07, 0x07,
		0x07, 0x07, 0x00, 0x00, 0x3f, 0x07, 0x00, 0x00,
	};
	static const struct {
		__u16 first;
		__u16 last;
		__u8 counters;
	} exceptions[] = {
		{ 0x003, 0x003, 0x08 }, { 0x00b, 0x00b, 0x08 }, { 0x00d, 0x00d, 0x08 },
		{ 0x023, 0x023, 0x07 }, { 0x02d, 0x02d, 0x08 }, { 0x02e, 0x02e, 0x09 },
		{ 0x031, 0x031, 0x07 }, { 0x043, 0x043, 0x07 }, { 0x045, 0x046, 0x07 },
		{ 0x054, 0x055, 0x07 }, { 0x08f, 0x08f, 0x01 }, { 0x0db, 0x0df, 0x3f },
		{ 0x187, 0x188, 0x01 }, { 0x1c0, 0x1c0, 0x38 }, { 0x1d6, 0x1d6, 0x3f },
		{ 0x1d8, 0x1d8, 0x3f },
	};
	unsigned int i;

	/* With these masks the two FPU events count in steps that only counter 3 can take. */
	if ((code.event == 0x000 && (code.mask & 0x0f) && (code.mask & 0xf0)) ||
	    (code.event == 0x004 && count_bits(code.mask) > 1))
		return 0x08;
	for (i = 0; i < COUNT_OF(exceptions); i++)
		if (code.event >= exceptions[i].first && code.event <= exceptions[i].last)
			return exceptions[i].counters;
	return units[code.event >> 4 & 0xf];
}
