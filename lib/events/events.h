/* SPDX-License-Identifier: MIT */
/* From the text that people type to the kernel's events. Internal to libpmcshim and pmcread. */
#ifndef PMCSHIM_EVENTS_H
#define PMCSHIM_EVENTS_H

#include <pmcshim.h>

#include "rules/rules.h"

#define PMCSHIM_MAX_TEXT	16384	/* bytes in an event list */
#define PMCSHIM_MAX_TERMS	16	/* counters behind one value */

struct pmcshim_machine {
	unsigned int nr_types;		/* 0 without a PMU */
	const char *no_pmu;		/* then, why */
	struct pmcshim_pmu types[PMCSHIM_MAX_CORE_TYPES];
};

/* This machine, from CPUID on each core type; needs no module. Cached, and thread-safe. */
const struct pmcshim_machine *pmcshim_machine_host(void);
/* This machine as the module describes it. */
void pmcshim_machine_from_info(struct pmcshim_machine *machine,
			       const struct pmcshim_ioc_info *info);
/* Any machine, by a libpfm4 PMU name or a rig profile. */
int pmcshim_machine_named(struct pmcshim_machine *machine, const char *name,
			  struct pmcshim_error *err);

struct pmcshim_term {
	char *name;			/* the spelling of this part alone */
	unsigned int event;		/* index in pmcshim_program.events */
	int weight;
};

/* One event as the user sees it: the weighted sum of its terms. */
struct pmcshim_formula {
	char *name;			/* as typed, or the name= label */
	unsigned int traits;		/* PMCSHIM_TRAIT_* */
	bool explicit_mode;		/* a modifier chose the modes */
	unsigned int nr_terms;
	struct pmcshim_term terms[PMCSHIM_MAX_TERMS];
};

/*
 * Every term has an event of its own, in order; the kernel shares equal ones. The terms of
 * a formula, and the formulas of a {group}, are tied with PMCSHIM_EVENT_GROUPED.
 */
struct pmcshim_program {
	unsigned int nr_formulas;
	unsigned int nr_events;
	struct pmcshim_formula *formulas;
	struct pmcshim_event events[PMCSHIM_MAX_EVENTS];
};

/*
 * Parse @text, encode it for each core type, and apply the rules. An exact list must fit the
 * counters; with PMCSHIM_OPEN_MULTIPLEX each group must. @flags are PMCSHIM_OPEN_*, and events
 * without a modifier get @default_modes, which are PMCSHIM_MODE_*.
 */
int pmcshim_compile(struct pmcshim_program **program, const struct pmcshim_machine *machine,
		    const char *text, unsigned int flags, unsigned int default_modes,
		    struct pmcshim_error *err);
void pmcshim_program_free(struct pmcshim_program *program);

/* Read an event file (comments, blank lines, CRLF, a BOM) into a list; the caller frees it. */
int pmcshim_events_from_file(char **text, const char *path, struct pmcshim_error *err);

#endif
