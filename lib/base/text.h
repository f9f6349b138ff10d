/* SPDX-License-Identifier: MIT */
/*
 * Text from outside, such as a name or an argument, which may hold any bytes. Every output format
 * writes a byte that is not UTF-8 as the four characters \xNN.
 */
#ifndef PMCSHIM_BASE_TEXT_H
#define PMCSHIM_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define UTF8_BOM	"\xef\xbb\xbf"

struct pmcshim_character {
	size_t length;		/* in bytes */
	wchar_t code;		/* -1 for a byte that is not UTF-8 */
	bool control;		/* a terminal would act on it, rather than show it */
};

/* The first character of @text. */
struct pmcshim_character pmcshim_text_decode(const char *text);
/* Write @text for a terminal: controls become \xNN too. */
void pmcshim_text_put(FILE *file, const char *text);
/* The columns that pmcshim_text_put() takes for @text. */
size_t pmcshim_text_width(const char *text);
/* Write the first character of @text, as \xNN if it is a control and @terminal. Returns the rest. */
const char *pmcshim_text_put_one(FILE *file, const char *text, bool terminal);

/* "1,234,567", in any locale. Returns @buffer. */
#define PMCSHIM_GROUPED_SIZE	27
char *pmcshim_text_grouped(char buffer[PMCSHIM_GROUPED_SIZE], unsigned long long value);

/* "pmcshim: MESSAGE" on stderr. */
void pmcshim_complain(const char *message);

#endif
