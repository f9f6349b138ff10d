// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/report/shorten.h"
#include "util/memory.h"
#include "util/text.h"

#define ELLIPSIS	"..."
#define MAX_NESTING	4	/* of template arguments that a shortened name keeps */

/* Not the '<' of "operator<", nor the one that starts Rust's "<Type as Trait>::method". */
static bool opens_arguments(const char *name, const char *at)
{
	if (*at != '<' || at == name || (at - name >= 8 && !strncmp(at - 8, "operator", 8)))
		return false;
	return isalnum((unsigned char)at[-1]) || strchr("_:]", at[-1]);
}

/* The '>' that closes the '<' at @at, or NULL. */
static const char *closing_bracket(const char *at)
{
	for (size_t depth = 0; *at; at++) {
		if (*at == '<')
			depth++;
		else if (*at == '>' && at[-1] != '-' && !--depth)
			return at;
	}
	return NULL;
}

/* Replaces the template arguments that lie inside @nesting others, or more, with an ellipsis. */
static char *drop_arguments(const char *name, size_t nesting)
{
	char *result = xstrdup(name), *to = result;
	const char *ends[MAX_NESTING];
	size_t depth = 0;

	for (const char *at = name; *at; at++) {
		const char *end = opens_arguments(name, at) ? closing_bracket(at) : NULL;

		*to++ = *at;
		if (depth && at == ends[depth - 1]) {
			depth--;
		} else if (end && depth < nesting) {
			ends[depth++] = end;
		} else if (end && (size_t)(end - at) > sizeof(ELLIPSIS)) {
			to = stpcpy(to, ELLIPSIS ">");
			at = end;
		}
	}
	*to = '\0';
	return result;
}

/* Steps over whole characters, for as long as the rest of @text is wider than @width. */
static const char *tail_of(const char *text, size_t width)
{
	for (size_t left = pmcshim_text_width(text); left > width;) {
		size_t length = pmcshim_text_decode(text).length;
		char character[8] = "";

		left -= pmcshim_text_width(memcpy(character, text, length));
		text += length;
	}
	return text;
}

/* A function's own name comes after its namespaces, so the end gets two thirds of the room. */
static char *drop_middle(const char *name, size_t width)
{
	size_t room = width - strlen(ELLIPSIS), length = 0;
	char *head = xcalloc(strlen(name) + 1, 1), *result;

	while (name[length]) {
		size_t next = pmcshim_text_decode(name + length).length;

		memcpy(head + length, name + length, next);
		if (pmcshim_text_width(head) > room / 3)
			break;
		length += next;
	}
	head[length] = '\0';
	result = xasprintf("%s" ELLIPSIS "%s", head, tail_of(name + length, room - pmcshim_text_width(head)));
	free(head);
	return result;
}

char *shorten_name(const char *name, size_t width)
{
	char *shorter = xstrdup(name), *result;

	for (size_t nesting = MAX_NESTING + 1; nesting-- && pmcshim_text_width(shorter) > width;) {
		free(shorter);
		shorter = drop_arguments(name, nesting);
	}
	if (pmcshim_text_width(shorter) <= width)
		return shorter;
	result = drop_middle(shorter, width);
	free(shorter);
	return result;
}
