/* SPDX-License-Identifier: MIT */
/* Strict parsing of command-line options. */
#ifndef PMCREAD_UTIL_OPTIONS_H
#define PMCREAD_UTIL_OPTIONS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include <pmcshim.h>

#include "util/message.h"
#include "util/output.h"

/* One option, for both the parser and --help. A row with no @usage is a heading. */
struct option_row {
	const char *usage;	/* "-o, --output FILE", "--exact" or "-g" */
	const char *help;	/* may have several lines; NULL hides the option */
	int key;		/* for the caller, to tell the rows apart */
	bool optional;		/* the value may be left out */

	/* Where next_option() stores the value, if anywhere. */
	bool *flag;
	const char **text;
	const char **cpus;	/* a text that may be given only once */
	char **events, **metrics;	/* allocated lists, which each use adds to */
	unsigned int *number, min, max;
	enum pmcshim_backend *backend;
	enum format *format, chosen;
};

#define OPTION_GROUP(...)	__VA_ARGS__
#define OPTION_FORMAT(usage, help, where, which) { usage, help, .format = where, .chosen = which }
#define OPTION_BACKEND(...)	{ "--backend NAME", "auto, module or perf", __VA_ARGS__ }
#define OPTION_PAUSE_WATCHDOG(where) \
	{ "--pause-watchdog", "free the NMI watchdog's counter meanwhile (root)", .flag = where }

struct usage {
	const char *intro, *outro;	/* of --help, around the options */
	bool command_follows;		/* so options end at the first word that is none */
};

/*
 * Take the next option and return its row, or NULL after the last. @rows end with an empty one.
 * Prints --help and exits, or dies at an option that is unknown or has a bad value.
 */
const struct option_row *next_option(int argc, char **argv, const struct usage *usage,
				     const struct option_row *rows);
/* The same for all options, where their rows say all that there is to do. */
void take_options(int argc, char **argv, const struct usage *usage, const struct option_row *rows);
/* Die if operands are left after the options. */
void expect_no_operands(int argc, char **argv);

/* Add the value of -e (a list or @FILE) or of -M to the allocated *@list, which may be NULL. */
void option_events(char **list, const char *text);
void option_metrics(char **list, const char *text);
/* Decimal, or hexadecimal after 0x; no sign, space or suffix. */
bool parse_number(const char *text, uint64_t *value);
/* The same within @min..@max, or die naming @option. */
uint64_t option_number(const char *option, const char *text, uint64_t min, uint64_t max);
/* The index of @text in the NULL-terminated @choices, or die listing them. */
unsigned int option_choice(const char *option, const char *text, const char *const choices[]);
/* The value of --backend, as an enum pmcshim_backend. */
unsigned int option_backend(const char *text);

#endif
