/* SPDX-License-Identifier: MIT */
/* Presets: PAPI's names for quantities that each CPU makes of different events. */
#ifndef PMCSHIM_EVENTS_NAMES_PRESET_H
#define PMCSHIM_EVENTS_NAMES_PRESET_H

#include "events/machine/machine.h"
#include "events/syntax/hints.h"

/* In PAPI's order: PAPI's code for a preset is 0x80000000 | index. */
#define PMCSHIM_NR_PRESETS	108

struct pmcshim_preset {
	const char *name;		/* "PAPI_TOT_INS", which pmcshim_compile() accepts */
	const char *description;
	unsigned int core_types;	/* where it is defined; if 0, the rest is empty */
	const char *leaves_out;		/* a caveat without a full stop, or NULL */
	const char *leaves_out_on[PMCSHIM_MAX_CORE_TYPES];	/* each type's own */
	char formula[512];		/* "A + 2*B - C", on the first of @core_types */
	unsigned int nr_terms;
	struct pmcshim_preset_term {
		int weight;
		char name[96];
		struct pmcshim_encoding on[PMCSHIM_MAX_CORE_TYPES];
	} terms[PMCSHIM_MAX_PARTS];
};

/* The index of a preset, in any letter case, or -ENOENT. */
int pmcshim_preset_find(const char *name);
/* -ENOENT past the last index. */
int pmcshim_preset_get(struct pmcshim_preset *preset, const struct pmcshim_machine *machine,
		       unsigned int index);
/* pmcshim_preset_get() for some of the core types. */
void pmcshim_preset_on(struct pmcshim_preset *preset, const struct pmcshim_machine *machine,
		       unsigned int types, unsigned int index);
void pmcshim_preset_hints(struct pmcshim_hints *hints);

#endif
