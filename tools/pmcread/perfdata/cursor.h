/* SPDX-License-Identifier: MIT */
/* Takes values from untrusted bytes. Past the end it gives zeros, and remembers that it did. */
#ifndef PMCREAD_PERFDATA_CURSOR_H
#define PMCREAD_PERFDATA_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const unsigned char *at;
	size_t left;
	bool overrun;
};

/* Steps over @n items of @size bytes, and returns the first, or NULL. */
static inline const unsigned char *take_array(struct cursor *cursor, uint64_t n, size_t size)
{
	const unsigned char *start = cursor->at;

	if (n > cursor->left / size) {
		cursor->overrun = true;
		cursor->left = 0;
		return NULL;
	}
	cursor->at += n * size;
	cursor->left -= n * size;
	return start;
}

static inline void take(struct cursor *cursor, void *value, size_t size)
{
	const unsigned char *bytes = take_array(cursor, size, 1);

	if (bytes)
		memcpy(value, bytes, size);
	else
		memset(value, 0, size);
}

static inline uint64_t take_u64(struct cursor *cursor)
{
	uint64_t value;

	take(cursor, &value, sizeof(value));
	return value;
}

static inline uint32_t take_u32(struct cursor *cursor)
{
	uint32_t value;

	take(cursor, &value, sizeof(value));
	return value;
}

/* A string that ends with a NUL and is padded to 8 bytes. Never NULL. */
static inline const char *take_string(struct cursor *cursor)
{
	const char *text = (const char *)cursor->at;
	size_t length = strnlen(text, cursor->left);

	return take_array(cursor, length / 8 + 1, 8) ? text : "";
}

#endif
