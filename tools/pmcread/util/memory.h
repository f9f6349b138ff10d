/* SPDX-License-Identifier: MIT */
/* Allocation that dies when memory runs out, and helpers for arrays. */
#ifndef PMCREAD_UTIL_MEMORY_H
#define PMCREAD_UTIL_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/compiler.h"
#include "util/message.h"

void *xcalloc(size_t n, size_t size);
void *xreallocarray(void *old, size_t n, size_t size);
/* Make room for one more in an array of @count items that only this function has allocated. */
void *xgrow(void *array, size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);
FILE *xbuffer_open(struct pmcshim_buffer *buffer);
char *xbuffer_close(struct pmcshim_buffer *buffer);
/*
 * Take over @memory, which then lasts until pmcread ends, and return it. This is for the words of
 * one report. What is allocated for each sample or each interval must be freed instead.
 */
void *xkeep(void *memory);

/* Allocated strings. @all ends with NULL, unless there are none and it is NULL itself. */
struct strings {
	char **all;
	size_t count;
};

/* Takes @text. */
void strings_add(struct strings *strings, char *text);
/* Add a copy of @text, unless it is there already. */
void strings_add_once(struct strings *strings, const char *text);
void strings_free(struct strings *strings);

static inline int compare_u64(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

#endif
