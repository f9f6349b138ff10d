/* SPDX-License-Identifier: MIT */
/*
 * Running a user's assembly, for `snippet` and `quirks`.
 *
 * The text is assembled once and its machine code is copied, so its labels never clash. There are
 * two routines, which differ only in the number of copies. The difference between their counts is
 * therefore that of the extra copies alone.
 */
#ifndef PMCREAD_SYS_SNIPPET_H
#define PMCREAD_SYS_SNIPPET_H

#include <stdbool.h>
#include <stddef.h>

/* Zero is the default of every field but @text. */
struct snippet_source {
	const char *text;
	const char *init;	/* runs before each row of copies */
	const char *setup;	/* runs once */
	bool intel_syntax;
	size_t buffer_size;
	unsigned int copies;
	unsigned int timeout;	/* seconds for one routine */
};

/* For a subcommand's table of options: the rows for *@source, and their keys. */
enum { SNIPPET_INIT = 512, SNIPPET_SETUP, SNIPPET_BUFFER, SNIPPET_STORED };

#define SNIPPET_MAX_COPIES	100000
#define SNIPPET_MAX_TIMEOUT	86400

#define SNIPPET_OPTIONS(source) OPTION_GROUP(							\
	{ "--init ASSEMBLY", "set registers before each row of copies", .key = SNIPPET_INIT },	\
	{ "--setup ASSEMBLY", "run once at the start, to fill the buffer", .key = SNIPPET_SETUP }, \
	{ "--intel", "Intel's syntax, and not AT&T's", SNIPPET_STORED,				\
	  .flag = &(source)->intel_syntax },							\
	{ "--buffer BYTES", "the size of the scratch buffer (1M)", .key = SNIPPET_BUFFER },	\
	{ "--copies N", "run N copies against 2 N", SNIPPET_STORED,				\
	  .number = &(source)->copies, 1, SNIPPET_MAX_COPIES },					\
	{ "--timeout SECONDS", "for one row of copies (5)", SNIPPET_STORED,			\
	  .number = &(source)->timeout, 1, SNIPPET_MAX_TIMEOUT })

/* Take the option with the key @option. Returns false if it is not one of those. */
bool option_snippet(struct snippet_source *source, int option, const char *value);

struct snippet {
	size_t size;		/* of one copy, in bytes */
	unsigned int copies;	/* in the short routine; the long one has twice as many */

	/* Private. */
	const void *short_routine, *long_routine;
	void *buffer, *stack;
};

/*
 * Assemble @source and try it, or die. This forks, and returns only in the child, so call it
 * before opening a set. The parent stays behind to say what happened if the snippet faults, hangs
 * or ends the process. It then removes an unused output, so open that first, but write nothing
 * yet. Otherwise it exits with the child's status.
 */
void snippet_load(struct snippet *snippet, const struct snippet_source *source);

/* These take a struct snippet. */
void snippet_run_short(void *snippet);
void snippet_run_long(void *snippet);

#endif
