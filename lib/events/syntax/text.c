// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/syntax/text.h"

#define CASE_BIT	0x20	/* in an ASCII letter */

const char *pmcshim_quote(char buffer[QUOTE_SIZE], const char *text)
{
	size_t n = 0;

	for (; *text && n < QUOTE_SIZE - sizeof("\\xNN..."); text++) {
		unsigned char c = (unsigned char)*text;

		if (c >= ' ' && c <= '~')
			buffer[n++] = (char)c;
		else
			n += (size_t)snprintf(buffer + n, QUOTE_SIZE - n, "\\x%02x", c);
	}
	snprintf(buffer + n, QUOTE_SIZE - n, "%s", *text ? "..." : "");
	return buffer;
}

const char *pmcshim_after(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (to_upper(*text) != to_upper(*prefix))
			return NULL;
	return text;
}

bool pmcshim_among(const char *word, const char *words)
{
	/* Most words differ in their first character, whatever its case. */
	const char first = *word | CASE_BIT;

	while (*word && *words) {
		const char *end = strchrnul(words, ' ');

		if ((*words | CASE_BIT) == first && pmcshim_after(words, word) == end)
			return true;
		words = end + !!*end;
	}
	return false;
}

char *pmcshim_trim(char *text)
{
	size_t length;

	while (is_space(*text))
		text++;
	length = strlen(text);
	while (length && is_space(text[length - 1]))
		text[--length] = '\0';
	return text;
}

char *pmcshim_find_unquoted(char *text, const char *characters)
{
	for (; *text; text++) {
		if (strchr(characters, *text))
			return text;
		if (*text == '\'' || *text == '"')
			text = strchr(text + 1, *text);
		if (!text)
			break;
	}
	return NULL;
}

bool pmcshim_number(const char *text, unsigned int base, __u64 *value)
{
	const char *hex = pmcshim_after(text, "0x"), *digits = hex ?: text;
	const char *allowed = hex || base == 16 ? "0123456789abcdefABCDEF" : "0123456789";

	/* strtoull() would also take blanks and a sign. */
	if (!*digits || digits[strspn(digits, allowed)])
		return false;
	errno = 0;
	*value = strtoull(digits, NULL, hex ? 16 : (int)base);
	return !errno;
}

void pmcshim_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	vsnprintf(buffer + used, size - used, format, args);
	va_end(args);
}
