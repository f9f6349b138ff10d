/* SPDX-License-Identifier: MIT */
/*
 * A hash table from bytes to values that never move. All zero is an empty one. The C library has
 * no equal: hsearch() takes only strings and cannot grow, and tsearch() halves a report's speed.
 */
#ifndef PMCREAD_UTIL_DICT_H
#define PMCREAD_UTIL_DICT_H

#include <obstack.h>
#include <stdint.h>

struct dict {
	size_t count;

	/* Private. */
	struct dict_entry **slots;
	size_t nr_slots;
	struct obstack entries;
};

void *dict_find(const struct dict *dict, const void *key, size_t key_size);
/* The same, but adds a value of @value_size zero bytes if there is none. */
void *dict_get(struct dict *dict, const void *key, size_t key_size, size_t value_size);
/* The key of a value, aligned to 8 bytes and followed by a NUL. @size may be NULL. */
const void *dict_key(const void *value, size_t *size);
/* The one copy of @text that the table keeps. */
const char *dict_intern(struct dict *dict, const char *text);
/* All values, in no order, in an array for the caller to free. */
void **dict_values(const struct dict *dict);
void dict_free(struct dict *dict);

#endif
