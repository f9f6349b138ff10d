/* SPDX-License-Identifier: MIT */
/* One event of a list, taken apart: its PMU, its name, and the words and modifiers after that. */
#ifndef PMCSHIM_EVENTS_SYNTAX_SPELLING_H
#define PMCSHIM_EVENTS_SYNTAX_SPELLING_H

#include "events/syntax/list.h"
#include "events/syntax/text.h"

#define MAX_WORDS	32	/* masks and modifiers after one name */

/* What a modifier or a term can set. */
enum pmcshim_field {
	FIELD_EVENT,
	FIELD_UMASK,
	FIELD_UMASK2,
	FIELD_EDGE,
	FIELD_INVERT,
	FIELD_THRESHOLD,
	FIELD_EQUAL,
	FIELD_IN_TX,
	FIELD_IN_TXCP,
	FIELD_CONFIG,
	FIELD_EXTRA,
	FIELD_LATENCY,
	FIELD_FRONTEND_LATENCY,
	FIELD_USER,
	FIELD_KERNEL,
	FIELD_COUNTER,
	FIELD_PRECISE,
	FIELD_PERIOD,
	FIELD_IBS_OPS,
	FIELD_IBS_L3_MISS,
	FIELD_IBS_RANDOM,
	NR_FIELDS
};

#define FIELD(name)		(1U << FIELD_##name)
#define FIELDS_MODE		(FIELD(USER) | FIELD(KERNEL))
#define FIELDS_IBS		(FIELD(IBS_OPS) | FIELD(IBS_L3_MISS) | FIELD(IBS_RANDOM))
#define FIELDS_ENCODING		(FIELD(USER) - 1)

struct pmcshim_modifiers {
	unsigned int given;	/* a bit for each field */
	__u64 value[NR_FIELDS];
	char doubtful;		/* a letter that perf and libpfm4 read differently, or 0 */
	bool most_precise;	/* perf's P, which takes whatever precision there is */
};

struct pmcshim_spelling {
	const char *text;	/* as typed */
	const char *pmu;	/* the word before "::" or "/", or NULL */
	const char *name;	/* NULL if terms give the whole encoding */
	const char *label;	/* name=, or NULL */
	bool hexadecimal;	/* LIKWID's GENERIC_EVENT: numbers need no 0x */

	/* What follows the name. Only its event can tell a unit mask from a modifier. */
	unsigned int nr_words;
	char *words[MAX_WORDS];
	__u32 dotted;		/* a bit for each word that follows a dot */
	struct pmcshim_modifiers modifiers;
	unsigned int own;	/* those of modifiers.given that are not just its group's */
	char storage[2 * (PMCSHIM_MAX_SPELLING + 1)];
};

/* Fail with a message that starts with the spelling. */
int pmcshim_reject(const struct pmcshim_spelling *spelling, struct pmcshim_error *err, int code,
		   const char *format, ...) __attribute__((format(printf, 4, 5)));

#endif
