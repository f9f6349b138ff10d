// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "base/text.h"
#include "util/message.h"

/* Longer messages are cut: they can only be quoting an absurd argument. */
#define MAX_MESSAGE	2048

static const char *subcommand;

void set_subcommand(const char *name)
{
	subcommand = name;
}

void print_message(bool usage, const char *format, ...)
{
	char text[MAX_MESSAGE];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fputs("pmcread: ", stderr);
	pmcshim_text_put(stderr, text);
	if (length >= MAX_MESSAGE)
		fputs("...", stderr);
	if (usage)
		fprintf(stderr, "; see 'pmcread %s%s--help'", subcommand ?: "",
			subcommand ? " " : "");
	fputc('\n', stderr);
}
