/* SPDX-License-Identifier: MIT */
/* Where a report goes. json.h and table.h give it a form. */
#ifndef PMCREAD_UTIL_OUTPUT_H
#define PMCREAD_UTIL_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_KTAP,
	FORMAT_MARKDOWN,
};

/*
 * Call this first. If a standard descriptor is closed, the next file opened would take its number
 * and get our messages. A placeholder refuses I/O, and the measured command does not inherit it.
 */
void reserve_standard_fds(void);

/* The "format" of a file from `pmcread compare --save`. */
#define BASELINE_FORMAT	"pmcshim-baseline"

struct output {
	FILE *file;		/* errors are kept for output_flush() and output_close() */
	int fd;
	bool terminal;

	/* Private. */
	const char *name;
	int error;
	bool created;
	bool appending;
	bool stale;		/* still holds its old contents */
	struct output *next;
};

/*
 * Open @path, or the descriptor @fallback if it is NULL; "-" is stdout. Dies on failure.
 * The file keeps its contents until the first byte is written, or it is closed with an answer.
 * If pmcread fails before that, a file that this call created is removed.
 * An input, a recording, a region report, a baseline or a program is never replaced.
 */
struct output *output_open(const char *path, int fallback);
/* Keep what the file holds, and write after it. */
void output_append(struct output *out);
/* Whether such a file holds anything by now. */
bool output_continues(const struct output *out);
/* Die if the report would replace the file at @input. */
void output_protect(const struct output *out, const char *input);
/* pmcread reads or runs @path, so no file that is named for output, before or after, may be it. */
void output_note_input(const char *path);
/* Die if @path is one of those, or standard input. output_open() does this itself. */
void output_refuse_input(const char *path);
/* False once any write has failed. */
bool output_flush(struct output *out);
/* Returns @status, or EXIT_TOOL after a failed write. */
int output_close(struct output *out, int status);

#endif
