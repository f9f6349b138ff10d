/* SPDX-License-Identifier: MIT */
/*
 * From an event list to a program: the events for the kernel, and for each event of the list a
 * formula that says which of those to add up. These are the steps:
 *
 *	syntax/list.c		a list		-> items
 *	syntax/parser.c		an item		-> a spelling: a name, words and modifiers
 *	encode/resolve.c	a spelling	-> parts, each with an encoding for every core type
 *	encode/judge.c		parts		-> rulings, or a refusal in words
 *	encode/place.c		events		-> counters, or why they do not fit
 */
#ifndef PMCSHIM_EVENTS_ENCODE_COMPILE_H
#define PMCSHIM_EVENTS_ENCODE_COMPILE_H

#include "events/machine/machine.h"

struct pmcshim_term {
	char *name;			/* the spelling of this part alone */
	unsigned int event;		/* index in pmcshim_program.events */
	int weight;			/* negative in a preset that is a difference */
};

/* One event as the user sees it: the weighted sum of its terms. */
struct pmcshim_formula {
	char *name;			/* as typed, or the name= label */
	char *package;			/* for pmcshim_package_find(), or NULL */
	unsigned int traits;		/* PMCSHIM_TRAIT_* */
	unsigned int modes;		/* that were asked for; a software event ignores them */
	bool explicit_mode;		/* a modifier chose them */
	unsigned int nr_terms;
	struct pmcshim_term terms[PMCSHIM_MAX_PARTS];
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
 *
 * In the result, -ENOENT is a name that this machine lacks, -EINVAL bad syntax
 * or a refusal by the rules (err->reason says which), -EOPNOTSUPP an event or modifier that
 * pmcshim does not provide, -E2BIG a limit, -ENOSPC too few counters, and -ENODEV no PMU.
 */
int pmcshim_compile(struct pmcshim_program **program, const struct pmcshim_machine *machine,
		    const char *text, unsigned int flags, unsigned int default_modes,
		    struct pmcshim_error *err);
void pmcshim_program_free(struct pmcshim_program *program);
/* The index of the formula that has @event as a term, or -1. @program may be NULL. */
int pmcshim_formula_of(const struct pmcshim_program *program, int event);

#endif
