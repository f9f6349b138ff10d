// SPDX-License-Identifier: MIT
/* "command;outer;inner samples", a line for each stack, as flame-graph tools read it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/profile.h"
#include "text.h"

#define MAX_DEPTH	1024

/* A name, or else a path: a frame without a symbol shows as its object. */
static const char *frame_name(struct profile *profile, struct image *image, uint64_t address,
			      uint64_t time)
{
	struct place place = tasks_locate(&profile->tasks, image, address, time, false);

	if (place.symbol)
		return symbol_name(place.symbol);
	return place.object ? place.object->path : "[unknown]";
}

void folded_add(struct profile *profile, const struct record *record)
{
	struct image *image = tasks_image(&profile->tasks, record->pid, record->time);
	const char *names[MAX_DEPTH + 1];
	bool innermost = true;
	size_t depth = 0;

	for (uint64_t i = 0; i < record->sample.nr_frames && depth < MAX_DEPTH; i++) {
		uint64_t address;

		memcpy(&address, record->sample.frames + 8 * i, sizeof(address));
		/* A return address may be past the end of its function; the call is before it. */
		if (address < (uint64_t)PERF_CONTEXT_MAX)
			names[depth++] = frame_name(profile, image, address - (address && !innermost),
						    record->time);
		innermost = address >= (uint64_t)PERF_CONTEXT_MAX;
	}
	if (!depth)
		names[depth++] = frame_name(profile, image, record->sample.ip, record->time);
	names[depth++] = tasks_name(&profile->tasks, record->tid, record->time) ?: "[unknown]";
	++*(uint64_t *)dict_get(&profile->stacks, names, depth * sizeof(names[0]), sizeof(uint64_t));
}

static void put_name(FILE *file, const char *name)
{
	char *copy = name[0] == '/' ? xasprintf("[%s]", strrchr(name, '/') + 1) : xstrdup(name);

	for (char *at = copy; (at = strchr(at, ';'));)
		*at = ':';
	text_put(file, copy);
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

void folded_print(const struct profile *profile)
{
	void **counts = dict_values(&profile->stacks);
	FILE *file = profile->request->out->file;
	uint64_t samples = 0;

	qsort(counts, profile->stacks.count, sizeof(*counts), compare_stacks);
	for (void **count = counts; *count; count++) {
		size_t depth;
		const char *const *names = stack_of(*count, &depth);

		/* Different functions can have one name. */
		samples += *(uint64_t *)*count;
		if (count[1] && !compare_stacks(count, count + 1))
			continue;
		while (depth--) {
			put_name(file, names[depth]);
			fputc(depth ? ';' : ' ', file);
		}
		fprintf(file, "%" PRIu64 "\n", samples);
		samples = 0;
	}
	free(counts);
}
