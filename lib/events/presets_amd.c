// SPDX-License-Identifier: MIT
#include "events/preset.h"

const struct pmcshim_definition pmcshim_presets_amd[] = {
	{ "TOT_INS", ANY_AMD, "RETIRED_INSTRUCTIONS=c0", NULL },
	{ "TOT_CYC", ANY_AMD, "cycles=76", NULL },
	{ "BR_INS", ANY_AMD, "RETIRED_BRANCH_INSTRUCTIONS=c2", NULL },
	{ 0 }
};
