// SPDX-License-Identifier: MIT
#include "events/preset.h"

const struct pmcshim_definition pmcshim_presets_atom[] = {
	{ 0 }
};
