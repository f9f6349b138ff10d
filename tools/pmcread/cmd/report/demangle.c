// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Without this, libiberty declares a basename() that differs from the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "cmd/report/demangle.h"
#include "util/text.h"

static bool in_full;

void demangle_in_full(bool full)
{
	in_full = full;
}

/* "camlStdlib__List__map_12" is Stdlib.List.map_12, and "$2b" is the character with that code. */
static char *demangle_ocaml(const char *symbol)
{
	char *name, *to;

	if (strncmp(symbol, "caml", 4) != 0 || !isupper((unsigned char)symbol[4]))
		return NULL;
	name = xstrdup(symbol + 4);
	to = name;
	for (const char *at = symbol + 4; *at; at++) {
		if (at[0] == '_' && at[1] == '_') {
			*to++ = '.';
			at++;
		} else if (at[0] == '$' && isxdigit((unsigned char)at[1]) &&
			   isxdigit((unsigned char)at[2])) {
			*to++ = (char)strtoul((char[]){ at[1], at[2], 0 }, NULL, 16);
			at += 2;
		} else {
			*to++ = *at;
		}
	}
	*to = '\0';
	return name;
}

/* Adds the type at @at to *@name, and returns what follows it, or NULL if there is no type. */
static const char *append_java_type(char **name, const char *separator, const char *at)
{
	static const char *const primitives[] = {
		"Bbyte", "Cchar", "Ddouble", "Ffloat", "Iint", "Jlong", "Sshort", "Zboolean",
	};
	size_t dimensions = strspn(at, "[");
	const char *last = NULL;

	at += dimensions;
	if (*at == 'L' && strchr(at, ';')) {
		last = strchr(at, ';');
		text_append(name, separator, "%.*s", (int)(last - at - 1), at + 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(primitives); i++) {
		if (*at == primitives[i][0]) {
			text_append(name, separator, "%s", primitives[i] + 1);
			last = at;
		}
	}
	while (dimensions--)
		text_append(name, "", "[]");
	return last ? last + 1 : NULL;
}

/* A JVM agent writes "Ljava/lang/String;indexOf(II)I" for java.lang.String.indexOf(int, int). */
static char *demangle_java(const char *symbol)
{
	const char *method = strchr(symbol, ';'), *at = method ? strchr(method, '(') : NULL;
	char *name;

	if (symbol[0] != 'L' || !at || method[1] == ':' || !strchr(at, ')'))
		return NULL;
	name = xasprintf("%.*s.%.*s", (int)(method - symbol - 1), symbol + 1,
			 (int)(at - method - 1), method + 1);
	if (in_full) {
		text_append(&name, "", "(");
		at++;
		for (const char *separator = ""; at && *at != ')'; separator = ", ")
			at = append_java_type(&name, separator, at);
		text_append(&name, "", ")");
	}
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	return name;
}

char *demangle(const char *symbol)
{
	/* A symbol's version, or "@plt", is no part of the mangled name. */
	const char *suffix = strchrnul(symbol, '@');
	char *bare = xasprintf("%.*s", (int)(suffix - symbol), symbol), *name;

	/* Rust's older scheme is also valid C++, so it must be tried first. */
	name = rust_demangle(bare, in_full ? DMGL_VERBOSE : 0) ?:
	       cplus_demangle_v3(bare, in_full ? DMGL_PARAMS | DMGL_ANSI : 0) ?:
	       demangle_ocaml(bare) ?: demangle_java(bare);
	free(bare);
	if (name && *suffix)
		text_append(&name, "", "%s", suffix);
	return name;
}
