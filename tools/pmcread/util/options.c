// SPDX-License-Identifier: MIT
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcshim-events.h>

#include "base/names.h"
#include "util/options.h"
#include "util/text.h"

#define MAX_OPTIONS	40
#define HELP_COLUMN	25
#define FIRST_LONG	256	/* getopt_long() returns this, plus the index of the row */

static NO_RETURN void print_help(const struct usage *usage, const struct option_row *row)
{
	struct output *out = output_open(NULL, STDOUT_FILENO);

	fprintf(out->file, "%s\n\n", usage->intro);
	for (; row->usage || row->help; row++) {
		int column = 0;

		if (row->help && row->usage)
			column = fprintf(out->file, "%*s%s", row->usage[1] == '-' ? 6 : 2, "", row->usage);
		if (column >= HELP_COLUMN) {
			fputc('\n', out->file);
			column = 0;
		}
		for (const char *line = row->help; line; column = 0) {
			const char *end = strchrnul(line, '\n');

			fprintf(out->file, "%*s%.*s\n", row->usage ? HELP_COLUMN - column : 0, "",
				(int)(end - line), line);
			line = *end ? end + 1 : NULL;
		}
	}
	if (usage->outro)
		fprintf(out->file, "\n%s\n", usage->outro);
	exit(output_close(out, 0));
}

/* The rows as getopt_long() takes them. */
struct syntax {
	char shorts[4 + 2 * MAX_OPTIONS], names[MAX_OPTIONS][24];
	struct option longs[MAX_OPTIONS + 2];
	int row_of_letter[FIRST_LONG];
};

static void describe_rows(struct syntax *syntax, const struct usage *usage,
			  const struct option_row *rows)
{
	char *shorts = stpcpy(syntax->shorts, usage->command_follows ? "+:h" : ":h");
	struct option *next = syntax->longs;

	for (int i = 0; rows[i].usage || rows[i].help; i++) {
		const char *text = rows[i].usage ?: "", *name = strstr(text, "--");
		const int has_value = strchr(name ?: text, ' ') ? required_argument : no_argument;

		assert(i < MAX_OPTIONS);
		if (*text && name != text) {
			syntax->row_of_letter[(unsigned char)text[1]] = i;
			*shorts++ = text[1];
			shorts = stpcpy(shorts, has_value ? ":" : "");
		}
		if (name)
			*next++ = (struct option){
				memcpy(syntax->names[i], name + 2, strcspn(name + 2, " ")),
				rows[i].optional ? optional_argument : has_value, NULL, FIRST_LONG + i
			};
	}
	*next = (struct option){ "help", no_argument, NULL, 'h' };
}

static void store_value(const struct option_row *row, const char *name)
{
	if (row->cpus && *row->cpus)
		die_usage("give -C once, with a list such as 0,2-3");
	if (row->format && *row->format != FORMAT_TABLE && *row->format != row->chosen)
		die_usage("choose one output format");

	if (row->flag)
		*row->flag = true;
	if (row->format)
		*row->format = row->chosen;
	if (!optarg)
		return;
	if (row->text || row->cpus)
		*(row->text ?: row->cpus) = optarg;
	else if (row->events)
		option_events(row->events, optarg);
	else if (row->metrics)
		option_metrics(row->metrics, optarg);
	else if (row->number)
		*row->number = option_number(name, optarg, row->min, row->max);
	else if (row->backend)
		*row->backend = option_backend(optarg);
}

/* In the middle of a cluster such as -xa, optind has not moved on from @before. */
static NO_RETURN void die_of_option(int option, int before, char **argv)
{
	const char *word = argv[optind - 1];

	if (option == ':')
		die_usage("%s needs a value", word);
	if (optind == before || strncmp(word, "--", 2) != 0)
		die_usage("unknown option -%c", optopt);
	if (optopt)
		die_usage("%.*s takes no value", (int)strcspn(word, "="), word);
	die_usage("unknown or ambiguous option %s", word);
}

const struct option_row *next_option(int argc, char **argv, const struct usage *usage,
				     const struct option_row *rows)
{
	struct syntax syntax = {};
	int before = optind, option, index;

	describe_rows(&syntax, usage, rows);
	option = getopt_long(argc, argv, syntax.shorts, syntax.longs, NULL);
	if (option == -1)
		return NULL;
	if (option == ':' || option == '?')
		die_of_option(option, before, argv);
	if (option == 'h')
		print_help(usage, rows);
	index = option < FIRST_LONG ? syntax.row_of_letter[option] : option - FIRST_LONG;
	store_value(&rows[index], option < FIRST_LONG ? textf("-%c", option) :
							textf("--%s", syntax.names[index]));
	return &rows[index];
}

void take_options(int argc, char **argv, const struct usage *usage, const struct option_row *rows)
{
	while (next_option(argc, argv, usage, rows))
		;
}

/* A list may end in a comma, which must not become an empty event when another follows. */
static size_t length_without_comma(const char *list)
{
	size_t length = strlen(list);

	while (length && isspace((unsigned char)list[length - 1]))
		length--;
	return length - (length && list[length - 1] == ',');
}

void option_events(char **list, const char *text)
{
	char *from_file = NULL, *old = *list;
	struct pmcshim_error err;

	if (text[0] == '@') {
		if (pmcshim_events_from_file(&from_file, text + 1, &err))
			die("%s", err.message);
		output_note_input(text + 1);
		text = from_file;
	}
	if (!length_without_comma(text))
		die("-e names no event; 'pmcread list' shows what can be counted");
	if (old)
		*list = xasprintf("%.*s,%s", (int)length_without_comma(old), old, text);
	else
		*list = xstrdup(text);
	free(old);
	free(from_file);
}

void option_metrics(char **list, const char *text)
{
	if (!*text)
		die("-M names no metric; 'pmcread list --metrics' shows them");
	text_append(list, ",", "%s", text);
}

void expect_no_operands(int argc, char **argv)
{
	if (optind < argc)
		die_usage("unexpected argument '%s'", argv[optind]);
}

bool parse_number(const char *text, uint64_t *value)
{
	bool hex = !strncmp(text, "0x", 2);
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : 10);
	return !errno;
}

uint64_t option_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t value;

	if (!parse_number(text, &value) || value < min || value > max)
		die("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
		    min, max, text);
	return value;
}

unsigned int option_choice(const char *option, const char *text, const char *const choices[])
{
	char *list = NULL;

	for (unsigned int i = 0; choices[i]; i++)
		if (!strcmp(text, choices[i]))
			return i;
	for (unsigned int i = 0; choices[i]; i++)
		text_append(&list, choices[i + 1] ? ", " : " or ", "%s", choices[i]);
	die("%s takes %s, not '%s'", option, list, text);
}

unsigned int option_backend(const char *text)
{
	const char *const choices[] = {
		backend_name(PMCSHIM_BACKEND_AUTO), backend_name(PMCSHIM_BACKEND_MODULE),
		backend_name(PMCSHIM_BACKEND_PERF), NULL
	};

	return option_choice("--backend", text, choices);
}
