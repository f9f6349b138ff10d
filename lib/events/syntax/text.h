/* SPDX-License-Identifier: MIT */
/* Small helpers for text that people typed. None depends on the locale. */
#ifndef PMCSHIM_EVENTS_SYNTAX_TEXT_H
#define PMCSHIM_EVENTS_SYNTAX_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include <linux/types.h>

#include "base/compiler.h"

#define QUOTE_SIZE	200

/* @text for a message: printable ASCII with \xNN for the rest, cut short with "...". */
const char *pmcshim_quote(char buffer[QUOTE_SIZE], const char *text);
#define quote(text)	pmcshim_quote((char[QUOTE_SIZE]) { 0 }, text)

static inline char to_upper(char c)
{
	return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static inline bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* What follows @prefix in @text, without regard to case, or NULL. */
const char *pmcshim_after(const char *text, const char *prefix);
/* Whether @word is among the space-separated @words, without regard to case. */
bool pmcshim_among(const char *word, const char *words);

/* strcasecmp() would not do: in a Turkish locale, it tells I from i. */
static inline bool same(const char *a, const char *b)
{
	const char *rest = pmcshim_after(a, b);

	return rest && !*rest;
}

/* Cut the white space off both ends, in place. */
char *pmcshim_trim(char *text);
/* strpbrk() outside quotes. */
char *pmcshim_find_unquoted(char *text, const char *characters);
/* All of @text as a 64-bit number: hexadecimal after 0x, else in @base, 10 or 16. */
bool pmcshim_number(const char *text, unsigned int base, __u64 *value);
/* Add to the string in @buffer, as much as fits. */
void pmcshim_append(char *buffer, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#define append(array, ...)	pmcshim_append(array, sizeof(array), __VA_ARGS__)

#endif
