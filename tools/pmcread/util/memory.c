// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/message.h"

static void *must_have(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t n, size_t size)
{
	return must_have(calloc(n ?: 1, size));
}

void *xreallocarray(void *old, size_t n, size_t size)
{
	return must_have(reallocarray(old, n ?: 1, size));
}

/* The array doubles whenever @count is a power of two, so its size need not be kept. */
void *xgrow(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : xreallocarray(array, 2 * count, size);
}

char *xstrdup(const char *text)
{
	return must_have(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must_have(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	return text;
}

FILE *xbuffer_open(struct pmcshim_buffer *buffer)
{
	return must_have(pmcshim_buffer_open(buffer));
}

char *xbuffer_close(struct pmcshim_buffer *buffer)
{
	return must_have(pmcshim_buffer_close(buffer));
}

void *xkeep(void *memory)
{
	/* Only so that a leak checker can tell these from what was lost by mistake. */
	static struct strings kept;

	strings_add(&kept, memory);
	return memory;
}

void strings_add(struct strings *strings, char *text)
{
	strings->all = xreallocarray(strings->all, strings->count + 2, sizeof(text));
	strings->all[strings->count++] = text;
	strings->all[strings->count] = NULL;
}

void strings_add_once(struct strings *strings, const char *text)
{
	for (size_t i = 0; i < strings->count; i++)
		if (!strcmp(strings->all[i], text))
			return;
	strings_add(strings, xstrdup(text));
}

void strings_free(struct strings *strings)
{
	while (strings->count)
		free(strings->all[--strings->count]);
	free(strings->all);
}
