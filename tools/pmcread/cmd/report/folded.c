// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/report/folded.h"
#include "cmd/report/rows.h"
#include "util/memory.h"
#include "util/text.h"

/* A name, or else a path: a frame without a symbol shows as its object. */
static const char *frame_name(struct folded *folded, struct image *image, uint64_t address,
			      uint64_t time)
{
	struct place place = tasks_locate(folded->tasks, image, address, time, false);

	if (place.symbol)
		return symbol_name(place.symbol);
	return place.object ? place.object->path : "[unknown]";
}

void folded_add(struct folded *folded, const struct deferred_chains *deferred,
		const struct record *record)
{
	struct image *image = tasks_image_of(folded->tasks, record);
	const char *names[MAX_CHAIN_DEPTH + 2];
	uint64_t weight = folded->by_period ? weight_of(record) : 1;
	struct callchain chain;
	size_t depth;

	callchain_read(&chain, deferred, record);
	for (depth = 0; depth < chain.depth; depth++)
		names[depth] = frame_name(folded, image, chain.addresses[depth], record->time);
	if (!chain.whole)
		names[depth++] = "[unknown]";
	names[depth++] = tasks_name(folded->tasks, record->tid, record->time) ?: "[unknown]";
	*(uint64_t *)dict_get(&folded->stacks, names, depth * sizeof(names[0]), sizeof(uint64_t)) +=
		weight;
	folded->weight += weight;
	folded->samples++;
}

static void put_name(FILE *file, const char *name)
{
	char *copy = name[0] == '/' ? xasprintf("[%s]", strrchr(name, '/') + 1) : xstrdup(name);

	for (char *at = copy; (at = strchr(at, ';'));)
		*at = ':';
	pmcshim_text_put(file, copy);
	free(copy);
}

static const char *const *stack_of(const void *count, size_t *depth)
{
	const char *const *names = dict_key(count, depth);

	*depth /= sizeof(names[0]);
	return names;
}

static int compare_stacks(const void *a, const void *b)
{
	size_t i, j;
	const char *const *x = stack_of(*(void *const *)a, &i);
	const char *const *y = stack_of(*(void *const *)b, &j);

	while (i && j) {
		int order = strcmp(x[--i], y[--j]);

		if (order)
			return order;
	}
	return (i > j) - (i < j);
}

/*
 * At a frequency, the number of a stack's samples tells its time and not its events. So the samples
 * are shared out by weight. Rounding the running sum, and not each line, keeps their total.
 */
static uint64_t samples_worth(const struct folded *folded, uint64_t weight)
{
	return ((__uint128_t)weight * folded->samples + folded->weight / 2) / (folded->weight ?: 1);
}

void folded_print(const struct folded *folded, FILE *file)
{
	void **counts = dict_values(&folded->stacks);
	uint64_t weight = 0, printed = 0;

	qsort(counts, folded->stacks.count, sizeof(*counts), compare_stacks);
	for (void **count = counts; *count; count++) {
		size_t depth;
		const char *const *names = stack_of(*count, &depth);

		/* Different functions can have one name. */
		weight += *(uint64_t *)*count;
		if (count[1] && !compare_stacks(count, count + 1))
			continue;
		while (depth--) {
			put_name(file, names[depth]);
			fputc(depth ? ';' : ' ', file);
		}
		fprintf(file, "%" PRIu64 "\n", samples_worth(folded, weight) - printed);
		printed = samples_worth(folded, weight);
	}
	free(counts);
}

void folded_free(struct folded *folded)
{
	dict_free(&folded->stacks);
}
