// SPDX-License-Identifier: MIT
#include "events/preset.h"

const struct pmcshim_definition pmcshim_presets_intel[] = {
	{ "TOT_INS", ANY_INTEL, "INST_RETIRED:ANY_P=c0", NULL },
	{ "TOT_CYC", ANY_INTEL, "CPU_CLK_UNHALTED:THREAD_P=3c", NULL },
	{ "REF_CYC", ANY_INTEL, "CPU_CLK_UNHALTED:REF_TSC=300", NULL },
	{ "BR_INS", ANY_INTEL, "BR_INST_RETIRED:ALL_BRANCHES=c4", NULL },
	{ 0 }
};
