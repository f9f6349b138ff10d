// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "cmd/report/misses.h"
#include "util/memory.h"

static size_t hash(uint32_t latency, enum source source)
{
	return (latency << 4 | source) * 0x9e3779b97f4a7c15 >> 32;
}

static struct bin *find(const struct misses *misses, uint32_t latency, enum source source)
{
	for (size_t i = hash(latency, source);; i++) {
		struct bin *bin = &misses->bins[i & (misses->room - 1)];

		if (!bin->count || (bin->latency == latency && bin->source == source))
			return bin;
	}
}

static void grow(struct misses *misses)
{
	struct misses old = *misses;

	misses->room = old.room ? 2 * old.room : 2;
	misses->bins = xcalloc(misses->room, sizeof(*misses->bins));
	for (uint32_t i = 0; i < old.room; i++)
		if (old.bins[i].count)
			*find(misses, old.bins[i].latency, old.bins[i].source) = old.bins[i];
	free(old.bins);
}

void misses_add(struct misses *misses, uint32_t latency, enum source source, uint64_t weight)
{
	struct bin *bin;

	if (misses->count >= misses->room - misses->room / 4)
		grow(misses);
	latency = latency < MAX_LATENCY ? latency : MAX_LATENCY;
	bin = find(misses, latency, source);
	misses->count += !bin->count;
	*bin = (struct bin){ bin->count + 1, source, latency, bin->weight + weight };
}

void misses_prefetch(const struct misses *misses, uint32_t latency, enum source source)
{
	if (misses->room)
		__builtin_prefetch(&misses->bins[hash(latency, source) & (misses->room - 1)]);
}

static int compare(const void *a, const void *b)
{
	const struct bin *x = a, *y = b;

	return (int)x->latency - (int)y->latency;
}

void misses_sort(struct misses *misses)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < misses->room; i++)
		if (misses->bins[i].count)
			misses->bins[kept++] = misses->bins[i];
	if (kept)
		qsort(misses->bins, kept, sizeof(*misses->bins), compare);
}
