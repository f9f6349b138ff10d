// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

static void put_word(FILE *file, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";

	if (*word && !word[strspn(word, plain)]) {
		fputs(word, file);
		return;
	}
	fputc('\'', file);
	while (*word) {
		if (*word == '\'') {
			fputs("'\\''", file);
			word++;
		} else {
			word = pmcshim_text_put_one(file, word, true);
		}
	}
	fputc('\'', file);
}

void text_put_command(FILE *file, char *const argv[])
{
	for (size_t i = 0; argv[i]; i++) {
		if (i)
			fputc(' ', file);
		put_word(file, argv[i]);
	}
}

void text_put_line(FILE *file, char *line)
{
	pmcshim_text_put(file, line);
	fputc('\n', file);
	free(line);
}

const char *text_join(char *const texts[], const char *separator)
{
	char *text = NULL;

	for (; texts && *texts; texts++)
		text_append(&text, separator, "%s", *texts);
	return text ? xkeep(text) : "";
}

void text_append(char **text, const char *separator, const char *format, ...)
{
	char *old = *text, *tail;
	va_list args;

	va_start(args, format);
	tail = xvasprintf(format, args);
	va_end(args);
	*text = xasprintf("%s%s%s", old ?: "", old ? separator : "", tail);
	free(old);
	free(tail);
}

char *text_size(char buffer[TEXT_SIZE_LENGTH], uint64_t bytes)
{
	const char *prefix = "kMGTPE";
	double scaled = (double)bytes / 1000;

	/* From 999.95 on, the number would be rounded to 1000.0. */
	for (; scaled >= 999.95; prefix++)
		scaled /= 1000;
	if (bytes < 1000)
		snprintf(buffer, TEXT_SIZE_LENGTH, "%u bytes", (unsigned int)bytes);
	else
		snprintf(buffer, TEXT_SIZE_LENGTH, "%.1f %cB", scaled, *prefix);
	return buffer;
}
