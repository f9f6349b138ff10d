// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "events/names/preset.h"
#include "events/names/preset_table.h"

#define PREFIX		"PAPI_"

/* In the order of PAPI's codes. */
static const struct {
	char name[16];
	char description[48];
} presets[PMCSHIM_NR_PRESETS] = {
	{ "PAPI_L1_DCM", "L1 cache misses for data" },
	{ "PAPI_L1_ICM", "L1 cache misses for instructions" },
	{ "PAPI_L2_DCM", "L2 cache misses for data" },
	{ "PAPI_L2_ICM", "L2 cache misses for instructions" },
	{ "PAPI_L3_DCM", "L3 cache misses for data" },
	{ "PAPI_L3_ICM", "L3 cache misses for instructions" },
	{ "PAPI_L1_TCM", "L1 cache misses, for data and instructions" },
	{ "PAPI_L2_TCM", "L2 cache misses, for data and instructions" },
	{ "PAPI_L3_TCM", "L3 cache misses, for data and instructions" },
	{ "PAPI_CA_SNP", "Cache snoops" },
	{ "PAPI_CA_SHR", "Requests for a shared cache line" },
	{ "PAPI_CA_CLN", "Requests to own a clean cache line" },
	{ "PAPI_CA_INV", "Cache line invalidations" },
	{ "PAPI_CA_ITV", "Cache line interventions" },
	{ "PAPI_L3_LDM", "Loads that miss the L3 cache" },
	{ "PAPI_L3_STM", "Stores that miss the L3 cache" },
	{ "PAPI_BRU_IDL", "Idle cycles of the branch units" },
	{ "PAPI_FXU_IDL", "Idle cycles of the integer units" },
	{ "PAPI_FPU_IDL", "Idle cycles of the floating-point units" },
	{ "PAPI_LSU_IDL", "Idle cycles of the load and store units" },
	{ "PAPI_TLB_DM", "TLB misses for data" },
	{ "PAPI_TLB_IM", "TLB misses for instructions" },
	{ "PAPI_TLB_TL", "TLB misses, for data and instructions" },
	{ "PAPI_L1_LDM", "Loads that miss the L1 cache" },
	{ "PAPI_L1_STM", "Stores that miss the L1 cache" },
	{ "PAPI_L2_LDM", "Loads that miss the L2 cache" },
	{ "PAPI_L2_STM", "Stores that miss the L2 cache" },
	{ "PAPI_BTAC_M", "Misses in the branch target cache" },
	{ "PAPI_PRF_DM", "Data prefetches that miss the cache" },
	{ "PAPI_L3_DCH", "L3 cache hits for data" },
	{ "PAPI_TLB_SD", "TLB shootdowns" },
	{ "PAPI_CSR_FAL", "Conditional stores that fail" },
	{ "PAPI_CSR_SUC", "Conditional stores that succeed" },
	{ "PAPI_CSR_TOT", "Conditional stores" },
	{ "PAPI_MEM_SCY", "Cycles stalled on memory" },
	{ "PAPI_MEM_RCY", "Cycles stalled on memory reads" },
	{ "PAPI_MEM_WCY", "Cycles stalled on memory writes" },
	{ "PAPI_STL_ICY", "Cycles that issue nothing" },
	{ "PAPI_FUL_ICY", "Cycles that issue at full width" },
	{ "PAPI_STL_CCY", "Cycles that retire nothing" },
	{ "PAPI_FUL_CCY", "Cycles that retire at full width" },
	{ "PAPI_HW_INT", "Interrupts from hardware" },
	{ "PAPI_BR_UCN", "Unconditional branches" },
	{ "PAPI_BR_CN", "Conditional branches" },
	{ "PAPI_BR_TKN", "Taken conditional branches" },
	{ "PAPI_BR_NTK", "Conditional branches that fall through" },
	{ "PAPI_BR_MSP", "Mispredicted conditional branches" },
	{ "PAPI_BR_PRC", "Conditional branches predicted rightly" },
	{ "PAPI_FMA_INS", "Fused multiply-add instructions" },
	{ "PAPI_TOT_IIS", "Issued instructions" },
	{ "PAPI_TOT_INS", "Retired instructions" },
	{ "PAPI_INT_INS", "Instructions on integers" },
	{ "PAPI_FP_INS", "Floating-point instructions" },
	{ "PAPI_LD_INS", "Loads" },
	{ "PAPI_SR_INS", "Stores" },
	{ "PAPI_BR_INS", "Branches" },
	{ "PAPI_VEC_INS", "Vector instructions" },
	{ "PAPI_RES_STL", "Cycles stalled for lack of a resource" },
	{ "PAPI_FP_STAL", "Cycles with the floating-point units stalled" },
	{ "PAPI_TOT_CYC", "Core cycles" },
	{ "PAPI_LST_INS", "Loads and stores" },
	{ "PAPI_SYC_INS", "Instructions that synchronize" },
	{ "PAPI_L1_DCH", "L1 cache hits for data" },
	{ "PAPI_L2_DCH", "L2 cache hits for data" },
	{ "PAPI_L1_DCA", "L1 cache accesses for data" },
	{ "PAPI_L2_DCA", "L2 cache accesses for data" },
	{ "PAPI_L3_DCA", "L3 cache accesses for data" },
	{ "PAPI_L1_DCR", "L1 cache reads for data" },
	{ "PAPI_L2_DCR", "L2 cache reads for data" },
	{ "PAPI_L3_DCR", "L3 cache reads for data" },
	{ "PAPI_L1_DCW", "L1 cache writes for data" },
	{ "PAPI_L2_DCW", "L2 cache writes for data" },
	{ "PAPI_L3_DCW", "L3 cache writes for data" },
	{ "PAPI_L1_ICH", "L1 cache hits for instructions" },
	{ "PAPI_L2_ICH", "L2 cache hits for instructions" },
	{ "PAPI_L3_ICH", "L3 cache hits for instructions" },
	{ "PAPI_L1_ICA", "L1 cache accesses for instructions" },
	{ "PAPI_L2_ICA", "L2 cache accesses for instructions" },
	{ "PAPI_L3_ICA", "L3 cache accesses for instructions" },
	{ "PAPI_L1_ICR", "L1 cache reads for instructions" },
	{ "PAPI_L2_ICR", "L2 cache reads for instructions" },
	{ "PAPI_L3_ICR", "L3 cache reads for instructions" },
	{ "PAPI_L1_ICW", "L1 cache writes for instructions" },
	{ "PAPI_L2_ICW", "L2 cache writes for instructions" },
	{ "PAPI_L3_ICW", "L3 cache writes for instructions" },
	{ "PAPI_L1_TCH", "L1 cache hits, for data and instructions" },
	{ "PAPI_L2_TCH", "L2 cache hits, for data and instructions" },
	{ "PAPI_L3_TCH", "L3 cache hits, for data and instructions" },
	{ "PAPI_L1_TCA", "L1 cache accesses, for data and instructions" },
	{ "PAPI_L2_TCA", "L2 cache accesses, for data and instructions" },
	{ "PAPI_L3_TCA", "L3 cache accesses, for data and instructions" },
	{ "PAPI_L1_TCR", "L1 cache reads, for data and instructions" },
	{ "PAPI_L2_TCR", "L2 cache reads, for data and instructions" },
	{ "PAPI_L3_TCR", "L3 cache reads, for data and instructions" },
	{ "PAPI_L1_TCW", "L1 cache writes, for data and instructions" },
	{ "PAPI_L2_TCW", "L2 cache writes, for data and instructions" },
	{ "PAPI_L3_TCW", "L3 cache writes, for data and instructions" },
	{ "PAPI_FML_INS", "Floating-point multiplications" },
	{ "PAPI_FAD_INS", "Floating-point additions" },
	{ "PAPI_FDV_INS", "Floating-point divisions" },
	{ "PAPI_FSQ_INS", "Floating-point square roots" },
	{ "PAPI_FNV_INS", "Floating-point reciprocals" },
	{ "PAPI_FP_OPS", "FLOPs of either precision" },
	{ "PAPI_SP_OPS", "Single-precision FLOPs" },
	{ "PAPI_DP_OPS", "Double-precision FLOPs" },
	{ "PAPI_VEC_SP", "Single-precision vector instructions" },
	{ "PAPI_VEC_DP", "Double-precision vector instructions" },
	{ "PAPI_REF_CYC", "Cycles at a constant reference rate" },
};

int pmcshim_preset_find(const char *name)
{
	for (int i = 0; i < PMCSHIM_NR_PRESETS && pmcshim_after(name, PREFIX); i++)
		if (same(name, presets[i].name))
			return i;
	return -ENOENT;
}

void pmcshim_preset_hints(struct pmcshim_hints *hints)
{
	for (int i = 0; i < PMCSHIM_NR_PRESETS; i++)
		pmcshim_hints_offer(hints, presets[i].name);
}

static const struct pmcshim_definition *find_definition(__u64 kinds, const char *name)
{
	const struct pmcshim_definition *const tables[] = {
		pmcshim_presets_atom, pmcshim_presets_intel, pmcshim_presets_amd,
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct pmcshim_definition *row = tables[i]; row->presets; row++)
			if (row->kinds & kinds && pmcshim_among(name, row->presets))
				return row;
	return NULL;
}

/* Put the terms of @formula, each @factor times, in @terms as core type 0's. Returns how many. */
static unsigned int read_terms(struct pmcshim_preset_term *terms, const char *formula, int factor,
			       __u64 kinds)
{
	char *rest = strdupa(formula), *end;
	unsigned int n = 0;

	for (const char *sign = "+"; sign; sign = strsep(&rest, " ")) {
		const char *name = strsep(&rest, " "), *equals = strrchr(name, '=');
		int weight = *sign == '-' ? -factor : factor;
		struct pmcshim_preset_term *term = &terms[n];

		if (strchr(name, '*')) {
			weight *= (int)strtol(name, &end, 10);
			name = end + 1;
		}
		if (!equals) {
			n += read_terms(term, find_definition(kinds, name)->formula, weight, kinds);
			continue;
		}
		*term = (struct pmcshim_preset_term){ .weight = weight };
		append(term->name, "%.*s", (int)(equals - name), name);
		term->on[0].config = strtoull(equals + 1, &end, 16);
		term->on[0].extra = *end == '/' ? strtoull(end + 1, NULL, 16) : 0;
		n++;
	}
	return n;
}

/* The first core type gives the formula. It serves all, so a later one needs the same weights. */
static bool define_on(struct pmcshim_preset *preset, const char *formula, __u64 kinds,
		      unsigned int type)
{
	struct pmcshim_preset_term own[PMCSHIM_MAX_PARTS];
	const unsigned int n = read_terms(own, formula, 1, kinds);

	for (unsigned int i = 0; i < n && !preset->core_types; i++) {
		preset->terms[preset->nr_terms++].weight = own[i].weight;
		append(preset->terms[i].name, "%s", own[i].name);
		if (i)
			append(preset->formula, " %c ", own[i].weight < 0 ? '-' : '+');
		if (abs(own[i].weight) > 1)
			append(preset->formula, "%d*", abs(own[i].weight));
		append(preset->formula, "%s", own[i].name);
	}
	for (unsigned int i = 0; i < n; i++)
		if (n != preset->nr_terms || own[i].weight != preset->terms[i].weight)
			return false;
	for (unsigned int i = 0; i < n; i++)
		preset->terms[i].on[type] = own[i].on[0];
	return true;
}

void pmcshim_preset_on(struct pmcshim_preset *preset, const struct pmcshim_machine *machine,
		       unsigned int types, unsigned int index)
{
	memset(preset, 0, sizeof(*preset));
	preset->name = presets[index].name;
	preset->description = presets[index].description;

	/* Big cores first, so that the formula does not depend on the order of the types. */
	for (int small = 0; small < 2; small++) {
		for_each_type(type, types) {
			const struct pmcshim_pmu *pmu = &machine->types[type];
			const __u64 kinds = pmcshim_core_kinds(pmu);
			const struct pmcshim_definition *row;

			if (pmcshim_core_is_small(pmu) != small)
				continue;
			row = find_definition(kinds, preset->name + strlen(PREFIX));
			if (!row || !define_on(preset, row->formula, kinds, type))
				continue;
			preset->core_types |= 1U << type;
			preset->leaves_out_on[type] = row->leaves_out;
			preset->leaves_out = preset->leaves_out ?: row->leaves_out;
		}
	}
}

int pmcshim_preset_get(struct pmcshim_preset *preset, const struct pmcshim_machine *machine,
		       unsigned int index)
{
	if (index >= PMCSHIM_NR_PRESETS)
		return -ENOENT;
	pmcshim_preset_on(preset, machine, all_types(machine), index);
	return 0;
}
