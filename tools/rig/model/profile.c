// SPDX-License-Identifier: MIT
#include <string.h>

#include "amd_events.h"
#include "intel_events.h"
#include "profile.h"

static const struct core nehalem = {
	.events = { architectural_events, nehalem_events },
	.general = 4, .fixed = 3, .issue_width = 4,
	.offcore_valid = { 0xffff },
	.offcore_l3 = 0x0100, .offcore_dram = 0x4000, .offcore_fetch = 0x4,
	.shares_offcore = true,
};

static const struct core haswell = {
	.events = { architectural_events, big_core_events, before_lion_cove_events,
		    haswell_skylake_events, haswell_events },
	.general = 4, .fixed = 3, .issue_width = 4,
	.offcore_valid = { 0x3fffff8fff, 0x3fffff8fff },
	.offcore_any = 0x10000, .offcore_l3 = 0x1c0000, .offcore_dram = 0x400000,
	.offcore_fetch = 0x4,
	.leaks_to_sibling = true,
};

static const struct core skylake = {
	.events = { architectural_events, big_core_events, before_lion_cove_events,
		    since_skylake_events, skylake_golden_cove_events, haswell_skylake_events,
		    skylake_events },
	.general = 4, .fixed = 3, .issue_width = 4,
	.offcore_valid = { 0x3fffff8fff, 0x3fffff8fff }, .frontend_valid = 0x7fff17,
	.offcore_any = 0x10000, .offcore_l3 = 0x1c0000, .offcore_dram = 0x4000000,
	.offcore_fetch = 0x4,
};

static const struct core golden_cove = {
	.events = { architectural_events, big_core_events, before_lion_cove_events,
		    since_skylake_events, skylake_golden_cove_events, since_golden_cove_events,
		    golden_cove_events },
	.general = 8, .fixed = 4, .issue_width = 6, .metrics = true, .hybrid_id = 0x40000001,
	.offcore_valid = { 0x3fffffffff, 0x3fffffffff }, .frontend_valid = 0x7fff1f,
	.offcore_any = 0x10000, .offcore_l3 = 0x1c0000, .offcore_dram = 0x4000000,
	.offcore_fetch = 0x4,
};

static const struct core gracemont = {
	.events = { architectural_events, small_core_events, gracemont_events },
	.general = 6, .fixed = 3, .issue_width = 5, .hybrid_id = 0x20000001,
	.offcore_valid = { 0x3fffffffff, 0x3fffffffff },
	.offcore_any = 0x10000, .offcore_l3 = 0x1c0000, .offcore_dram = 0x4000000,
	.offcore_fetch = 0x4,
};

static const struct core lion_cove = {
	.events = { architectural_events, big_core_events, since_skylake_events,
		    since_golden_cove_events, lion_cove_events },
	.general = 10, .fixed = 4, .issue_width = 8, .metrics = true, .hybrid_id = 0x40000003,
	.own_events = 0x1dff,
	.offcore_valid = { 0xfffffffffff, 0xfffffffffff }, .frontend_valid = 0x7fff1f,
	.offcore_any = 0x10000, .offcore_l3 = 0x1e00000, .offcore_dram = 0x780000000,
	.offcore_fetch = 0x4,
};

/* Lunar Lake's small cores have no L3. The model's third level is their memory-side cache. */
static const struct core skymont = {
	.events = { architectural_events, small_core_events, skymont_events },
	.general = 8, .fixed = 3, .further_fixed = 0x70, .issue_width = 8, .hybrid_id = 0x20000003,
	.own_events = 0x1f7f, .own_slots = 8,
	.offcore_valid = { 0x800ff3ffffffffff, 0xff3ffffffffff },
	.offcore_any = 0x10000, .offcore_l3 = 0x10000000000, .offcore_dram = 0x4000000,
	.offcore_fetch = 0x4,
};

static const struct core family10h = {
	.events = { amd_events, family10h_events },
	.general = 4, .issue_width = 3,
};

static const struct core zen = {
	.events = { amd_events, zen_events },
	.general = 6, .issue_width = 6,
};

static const struct core zen4 = {
	.events = { amd_events, zen_events, since_zen4_events },
	.general = 6, .issue_width = 6,
};

static const struct core zen5 = {
	.events = { amd_events, zen_events, since_zen4_events, zen5_events },
	.general = 6, .issue_width = 8,
};

static const struct core no_core;

#define IBS_BARCELONA	(IBS_VALID | IBS_FETCH | IBS_OP)
#define IBS_SHANGHAI	(IBS_BARCELONA | IBS_CURRENT_COUNT | IBS_COUNT_OPS)
#define IBS_ZEN3	(IBS_SHANGHAI | IBS_BRANCH_TARGET | IBS_COUNT_EXTENSION | IBS_RIP_CHECK | \
			 IBS_BRANCH_FUSE | IBS_FETCH_EXTENSION)

static const struct profile profiles[] = {
	{ "nehalem", INTEL, 6, 0x1a, 5, &nehalem, .version = 3, .general = 4, .fixed = 3,
	  .events = 7, .masked_events = 0x44 },	/* bus cycles, and branch misses (erratum AAJ80) */
	{ "haswell", INTEL, 6, 0x3c, 3, &haswell, .version = 3, .general = 4, .fixed = 3,
	  .events = 7, .full_width_writes = true, .overlap = 4 },
	{ "skylake", INTEL, 6, 0x5e, 3, &skylake, .version = 4, .general = 4, .fixed = 3,
	  .events = 7, .full_width_writes = true, .overlap = 4 },
	{ "sapphirerapids", INTEL, 6, 0x8f, 8, &golden_cove, .version = 5, .general = 8, .fixed = 4,
	  .events = 8, .full_width_writes = true, .overlap = 6 },
	/* As on silicon, CPUID gives what the two core types have in common. */
	{ "alderlake", INTEL, 6, 0x97, 2, &golden_cove, &gracemont, .version = 5, .general = 6,
	  .fixed = 3, .events = 7, .full_width_writes = true, .overlap = 5 },
	{ "lunarlake", INTEL, 6, 0xbd, 1, &lion_cove, &skymont, .version = 6, .general = 8,
	  .fixed = 3, .events = 13, .masked_events = 0x280,	/* slots, and bad speculation */
	  .extended_leaf = true, .full_width_writes = true, .overlap = 8 },
	{ "barcelona", AMD, 0x10, 2, 3, &family10h, .general = 4, .ibs_caps = IBS_BARCELONA },
	{ "shanghai", AMD, 0x10, 4, 2, &family10h, .general = 4, .ibs_caps = IBS_SHANGHAI },
	{ "zen3", AMD, 0x19, 0x01, 1, &zen, .general = 6, .core_counters = true,
	  .ibs_caps = IBS_ZEN3 },
	{ "zen4", AMD, 0x19, 0x11, 1, &zen4, .version = 2, .general = 6, .core_counters = true,
	  .ibs_caps = IBS_ZEN3 | IBS_ZEN4, .overlap = 6 },
	{ "zen5", AMD, 0x1a, 0x02, 1, &zen5, .version = 2, .general = 6, .core_counters = true,
	  .ibs_caps = IBS_ZEN3 | IBS_ZEN4 | IBS_LATENCY_FILTER | IBS_PAGE_SIZE,
	  .ibs_latency_needs_l3 = true, .overlap = 8 },
	{ "none", NO_PMU, 6, 0x5e, 3, &no_core, .version = 0 },
};

const struct profile *profile_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		if (!strcmp(profiles[i].name, name))
			return &profiles[i];
	return NULL;
}
