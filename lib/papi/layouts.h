/* SPDX-License-Identifier: MIT */
/*
 * What other versions of PAPI lay out or number differently from 7.0, whose forms are in papi.h.
 * PAPI 7.1 has no difference. "make check-papi" compares these with each version's own header.
 */
#ifndef PMCSHIM_PAPI_LAYOUTS_H
#define PMCSHIM_PAPI_LAYOUTS_H

#include <papi/papi.h>

/* PAPI 5.0 to 5.3. In each of these, @flags stands for the bit fields, which have never changed. */
struct papi50_component_info {
	char name[PAPI_MAX_STR_LEN];
	char short_name[PAPI_MIN_STR_LEN];
	char description[PAPI_MAX_STR_LEN];
	char version[PAPI_MIN_STR_LEN];
	char support_version[PAPI_MIN_STR_LEN];
	char kernel_version[PAPI_MIN_STR_LEN];
	char disabled_reason[PAPI_MAX_STR_LEN];
	int disabled, CmpIdx;
	int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
	int default_domain, available_domains;
	int default_granularity, available_granularities;
	int hardware_intr_sig, component_type;
	int reserved[8];
	unsigned int flags;
};

/* PAPI 5.4 to 6.0. */
struct papi54_component_info {
	char name[PAPI_MAX_STR_LEN];
	char short_name[PAPI_MIN_STR_LEN];
	char description[PAPI_MAX_STR_LEN];
	char version[PAPI_MIN_STR_LEN];
	char support_version[PAPI_MIN_STR_LEN];
	char kernel_version[PAPI_MIN_STR_LEN];
	char disabled_reason[PAPI_MAX_STR_LEN];
	int disabled, CmpIdx;
	int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
	int default_domain, available_domains;
	int default_granularity, available_granularities;
	int hardware_intr_sig, component_type;
	char *pmu_names[40];
	int reserved[8];
	unsigned int flags;
};

struct papi72_component_info {
	char name[PAPI_MAX_STR_LEN];
	char short_name[PAPI_MIN_STR_LEN];
	char description[PAPI_MAX_STR_LEN];
	char version[PAPI_MIN_STR_LEN];
	char support_version[PAPI_MIN_STR_LEN];
	char kernel_version[PAPI_MIN_STR_LEN];
	char disabled_reason[PAPI_HUGE_STR_LEN];
	int disabled;
	char partially_disabled_reason[PAPI_HUGE_STR_LEN];
	int partially_disabled, initialized, CmpIdx;
	int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
	int default_domain, available_domains;
	int default_granularity, available_granularities;
	int hardware_intr_sig, component_type;
	char *pmu_names[PAPI_PMU_MAX];
	int reserved[8];
	unsigned int flags;
};

/* Only the presets of GPUs have qualifiers. */
struct papi72_event_info {
	PAPI_event_info_t common;
	int num_quals;
	char quals[8][PAPI_HUGE_STR_LEN];
	char quals_descrs[8][PAPI_HUGE_STR_LEN];
};

/* PAPI 7.2 put three new modifiers among the others, which keep their order. */
#define PAPI72_PRESET_ENUM_FIRST_COMP	2
#define PAPI72_PRESET_ENUM_AVAIL	3
#define PAPI72_PRESET_ENUM_FP		15
#define PAPI72_PRESET_ENUM_CPU		16
#define PAPI72_PRESET_ENUM_CPU_AVAIL	17
#define PAPI72_NTV_ENUM_UMASKS		18

#define PAPI72_PARTIAL			(-28)

#endif
