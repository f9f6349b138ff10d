// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "util/dict.h"
#include "util/memory.h"

#define CHUNK_SIZE	(64U << 10)

/* In memory, the padded key comes before this, and the value after. */
struct dict_entry {
	uint32_t hash;
	uint32_t key_size;
};

static size_t key_room(size_t size)
{
	return (size + 8) & ~7UL;
}

static uint32_t hash_bytes(const unsigned char *key, size_t size)
{
	uint64_t hash = size, word;

	while (size) {
		size_t n = size < 8 ? size : 8;

		word = 0;
		if (n == 8)
			memcpy(&word, key, 8);
		else
			memcpy(&word, key, n);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
		key += n;
		size -= n;
	}
	return hash * 0x9e3779b97f4a7c15 >> 32;
}

const void *dict_key(const void *value, size_t *size)
{
	const struct dict_entry *entry = (const struct dict_entry *)value - 1;

	if (size)
		*size = entry->key_size;
	return (const char *)entry - key_room(entry->key_size);
}

static struct dict_entry **probe(const struct dict *dict, const void *key, size_t size,
				 uint32_t hash)
{
	size_t i;

	for (i = hash;; i++) {
		struct dict_entry **slot = &dict->slots[i & (dict->nr_slots - 1)];

		if (!*slot || ((*slot)->hash == hash && (*slot)->key_size == size &&
			       !memcmp(dict_key(*slot + 1, NULL), key, size)))
			return slot;
	}
}

static void grow(struct dict *dict)
{
	size_t i, j, n = dict->nr_slots ? 2 * dict->nr_slots : 64;
	struct dict_entry **slots = xcalloc(n, sizeof(void *));

	for (i = 0; i < dict->nr_slots; i++) {
		if (!dict->slots[i])
			continue;
		for (j = dict->slots[i]->hash; slots[j & (n - 1)]; j++)
			;
		slots[j & (n - 1)] = dict->slots[i];
	}
	free(dict->slots);
	dict->slots = slots;
	dict->nr_slots = n;
}

static void *allocate_chunk(long size)
{
	return xcalloc(1, size);
}

void *dict_find(const struct dict *dict, const void *key, size_t key_size)
{
	struct dict_entry *entry;

	if (!dict->count)
		return NULL;
	entry = *probe(dict, key, key_size, hash_bytes(key, key_size));
	return entry ? entry + 1 : NULL;
}

/* The C library's obstack_alloc() aligns an address as an offset from NULL. */
__attribute__((no_sanitize("pointer-overflow")))
void *dict_get(struct dict *dict, const void *key, size_t key_size, size_t value_size)
{
	uint32_t hash = hash_bytes(key, key_size);
	struct dict_entry **slot;
	unsigned char *bytes;

	if (!dict->slots)
		obstack_specify_allocation(&dict->entries, CHUNK_SIZE, 8, allocate_chunk, free);
	if (2 * dict->count >= dict->nr_slots)
		grow(dict);
	slot = probe(dict, key, key_size, hash);
	if (!*slot) {
		bytes = obstack_alloc(&dict->entries, key_room(key_size) + sizeof(**slot) + value_size);
		memcpy(bytes, key, key_size);
		*slot = (struct dict_entry *)(bytes + key_room(key_size));
		**slot = (struct dict_entry){ .hash = hash, .key_size = key_size };
		dict->count++;
	}
	return *slot + 1;
}

const char *dict_intern(struct dict *dict, const char *text)
{
	return dict_key(dict_get(dict, text, strlen(text), 0), NULL);
}

void **dict_values(const struct dict *dict)
{
	void **values = xcalloc(dict->count + 1, sizeof(*values));
	size_t i, n = 0;

	for (i = 0; i < dict->nr_slots; i++)
		if (dict->slots[i])
			values[n++] = dict->slots[i] + 1;
	return values;
}

void dict_free(struct dict *dict)
{
	if (dict->slots)
		obstack_free(&dict->entries, NULL);
	free(dict->slots);
	*dict = (struct dict){};
}
