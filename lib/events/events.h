/* SPDX-License-Identifier: MIT */
/* From the text that people type to the kernel's events. Internal to libpmcshim and pmcread. */
#ifndef PMCSHIM_EVENTS_H
#define PMCSHIM_EVENTS_H

#include <pmcshim.h>

#include "rules/rules.h"

#define PMCSHIM_MAX_TEXT	16384	/* bytes in an event list */
#define PMCSHIM_MAX_SPELLING	1024	/* bytes in one event of a list */
#define PMCSHIM_MAX_FILE	(1 << 20)	/* bytes in an event file, comments included */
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
/* The same for a new set, without the faults of an earlier one: the module tests its counters anew. */
void pmcshim_machine_for_set(struct pmcshim_machine *machine, const struct pmcshim_ioc_info *info);
/* Any machine, by a libpfm4 PMU name or a rig profile. */
int pmcshim_machine_named(struct pmcshim_machine *machine, const char *name,
			  struct pmcshim_error *err);

struct pmcshim_term {
	char *name;			/* the spelling of this part alone */
	unsigned int event;		/* index in pmcshim_program.events */
	int weight;			/* negative in a preset that is a difference */
};

/* One event as the user sees it: the weighted sum of its terms. */
struct pmcshim_formula {
	char *name;			/* as typed, or the name= label */
	unsigned int traits;		/* PMCSHIM_TRAIT_* */
	unsigned int modes;		/* that were asked for; a software event ignores them */
	bool explicit_mode;		/* a modifier chose them */
	bool grouped;			/* in a {group} with the formula before it */
	char *spelling;			/* compiles by itself to the same, modifiers included */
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

/* Beside the PMCSHIM_OPEN_* flags: ignore the counters that spellings name. */
#define PMCSHIM_COMPILE_ANY_COUNTER	(1U << 31)

/*
 * Parse @text, encode it for each core type, and apply the rules. An exact list must fit the
 * counters; with PMCSHIM_OPEN_MULTIPLEX each group must. @flags are PMCSHIM_OPEN_*, and events
 * without a modifier get @default_modes, which are PMCSHIM_MODE_*.
 */
int pmcshim_compile(struct pmcshim_program **program, const struct pmcshim_machine *machine,
		    const char *text, unsigned int flags, unsigned int default_modes,
		    struct pmcshim_error *err);
void pmcshim_program_free(struct pmcshim_program *program);
/* The index of the formula that has @event as a term, or -1. @program may be NULL. */
int pmcshim_formula_of(const struct pmcshim_program *program, int event);

/* Read an event file (comments, blank lines, CRLF, a BOM) into a list; the caller frees it. */
int pmcshim_events_from_file(char **text, const char *path, struct pmcshim_error *err);

/*
 * The one spelling that stands for all the ways to type the single event in @text, such as
 * "INST_RETIRED:ANY_P:u" or "PAPI_TOT_INS". For a native event without modifiers it is the
 * name of its pmcshim_native, then ":" and the name of each mask.
 *
 * Here and in pmcshim_compile(), -ENOENT is a name that this machine lacks, -EINVAL bad syntax
 * or a refusal by the rules (err->reason says which), -EOPNOTSUPP an event or modifier that
 * pmcshim does not provide, -E2BIG a limit, -ENOSPC too few counters, and -ENODEV no PMU.
 */
int pmcshim_canonical(char *name, size_t size, const struct pmcshim_machine *machine,
		      const char *text, struct pmcshim_error *err);

/* A name for @encoding on core type @type, or -ENOENT. Loads the native events. */
int pmcshim_decode(char *name, size_t size, const struct pmcshim_machine *machine,
		   unsigned int type, const struct pmcshim_encoding *encoding);

/* ---- Sampling ---- */

struct pmcshim_sample_event {
	struct pmcshim_event event;
	__u32 flags;			/* PMCSHIM_SAMPLE_CYCLES, _L3_MISS and _RANDOM */
	__u32 period;			/* from period=, or 0 */
	__u32 min_period;		/* the event's own floor, or 0 */
	__u32 period_step;		/* the period must be a multiple of this; at least 1 */
	unsigned int traits;		/* PMCSHIM_TRAIT_* */
	bool explicit_mode;
	bool explicit_clock;		/* IBS op: the spelling chose cycles or ops */
	char name[PMCSHIM_MAX_SPELLING + 1];	/* as typed, or the name= label */
};

/*
 * Parse one event to sample: IBS, or a hardware event that takes one counter. Whether this CPU
 * has the IBS features that @out asks for is left to the caller.
 */
int pmcshim_compile_sampling(struct pmcshim_sample_event *out,
			     const struct pmcshim_machine *machine, const char *text,
			     unsigned int flags, unsigned int default_modes,
			     struct pmcshim_error *err);

/* ---- Presets. These load nothing. ---- */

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
		__u64 config[PMCSHIM_MAX_CORE_TYPES];
		__u64 extra[PMCSHIM_MAX_CORE_TYPES];
	} terms[PMCSHIM_MAX_TERMS];
};

/* The index of a preset, in any letter case, or -ENOENT. */
int pmcshim_preset_find(const char *name);
/* -ENOENT past the last index. */
int pmcshim_preset_get(struct pmcshim_preset *preset, const struct pmcshim_machine *machine,
		       unsigned int index);

/* ---- Native events ---- */

struct pmcshim_mask {
	const char *name;
	const char *description;	/* never NULL; may be empty */
	unsigned int core_types;	/* valid entries of @on */
	struct pmcshim_encoding on[PMCSHIM_MAX_CORE_TYPES];
	unsigned char sources[PMCSHIM_MAX_CORE_TYPES];	/* PMCSHIM_SOURCE_* that agree on @on */
	const char *doubt;		/* why its counts are flagged, or NULL */
	__u64 counters;			/* from JSON, for a CPU that the rules lack; or 0 */
};

#define PMCSHIM_SOURCE_BUILT_IN	(1U << 0)
#define PMCSHIM_SOURCE_JSON	(1U << 1)
#define PMCSHIM_SOURCE_LIBPFM	(1U << 2)

struct pmcshim_native {
	/* The name without a mask; core_types is 0 where the event needs one. */
	struct pmcshim_mask bare;
	unsigned int nr_masks;
	const struct pmcshim_mask *masks;
};

/*
 * The machine's native events, and each one's masks, sorted by name. Returns their number or a
 * negative errno. The list is loaded once and lives as long as the process. Thread-safe.
 */
int pmcshim_natives(const struct pmcshim_native **natives, const struct pmcshim_machine *machine,
		    struct pmcshim_error *err);

#endif
