// SPDX-License-Identifier: MIT
#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "regions/stopwatch.h"
#include "regions/tree.h"

/* The owner needs a few instructions. It may never get them: a signal handler can call exit(). */
#define READ_TRIES	1000

static int compare(const void *left, const void *right)
{
	const struct pmcshim_region *a = left, *b = right;

	if (a->parent != b->parent)
		return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
	return strcmp(a->name, b->name);
}

struct pmcshim_region *pmcshim_region_new(size_t width, const char *name)
{
	size_t size = strlen(name) + 1;
	struct pmcshim_region *region =
		calloc(1, sizeof(*region) + 2 * width * sizeof(uint64_t) + size);

	if (region) {
		region->name = memcpy(region->words + 2 * width, name, size);
		region->literal = region->name;
		region->ends_by = region->name;
	}
	return region;
}

bool pmcshim_tree_init(struct pmcshim_tree *tree, size_t width)
{
	struct pmcshim_region *root = pmcshim_region_new(0, "");

	*tree = (struct pmcshim_tree){ .root = root, .newest = root, .width = width };
	return root;
}

void pmcshim_tree_free(struct pmcshim_tree *tree)
{
	tdestroy(tree->index, free);
	free(tree->root);
	*tree = (struct pmcshim_tree){ 0 };
}

struct pmcshim_region *pmcshim_tree_find(const struct pmcshim_tree *tree,
					 struct pmcshim_region *parent, const char *name)
{
	struct pmcshim_region key = { .parent = parent, .name = name };
	struct pmcshim_region **found = tfind(&key, &tree->index, compare);

	return found ? *found : NULL;
}

struct pmcshim_region *pmcshim_tree_add(struct pmcshim_tree *tree, struct pmcshim_region *parent,
					const char *name)
{
	struct pmcshim_region *region = pmcshim_region_new(tree->width, name);

	if (!region)
		return NULL;
	region->parent = parent;
	region->depth = parent->depth + 1;
	if (!tsearch(region, &tree->index, compare)) {
		free(region);
		return NULL;
	}
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = region;
	parent->last_child = region;
	tree->newest->next = region;
	tree->newest = region;
	tree->count++;
	return region;
}

const struct pmcshim_region *pmcshim_tree_next(const struct pmcshim_region *region)
{
	if (region->first_child)
		return region->first_child;
	while (region && !region->sibling)
		region = region->parent;
	return region ? region->sibling : NULL;
}

static void widen_span(struct pmcshim_region *region, uint64_t first, uint64_t began, uint64_t ended)
{
	if (!region->first || first < region->first)
		region->first = first;
	if (began > region->began)
		region->began = began;
	if (ended > region->ended)
		region->ended = ended;
}

void pmcshim_region_add(struct pmcshim_region *to, const struct pmcshim_region *from, size_t width)
{
	widen_span(to, from->first, from->began, from->ended);
	to->sequence += from->sequence;
	to->ticks += from->ticks;
	to->missed += from->missed;
	to->flags |= from->flags;
	to->partial |= from->partial;
	to->not_counted |= from->not_counted;
	to->threads += from->threads;
	to->unfinished += from->unfinished;
	for (size_t i = 0; i < width; i++)
		to->words[i] += from->words[i];
}

static void add_totals(struct pmcshim_region *to, const struct pmcshim_region *from, size_t width)
{
	uint64_t words[PMCSHIM_MAX_WORDS], sequence, ticks, began, now;

	for (int tries = 0;; tries++) {
		sequence = __atomic_load_n(&from->sequence, __ATOMIC_ACQUIRE);
		ticks = __atomic_load_n(&from->ticks, __ATOMIC_ACQUIRE);
		for (size_t i = 0; i < width; i++)
			words[i] = __atomic_load_n(&from->words[i], __ATOMIC_ACQUIRE);
		if (!(sequence & 1) &&
		    sequence == __atomic_load_n(&from->sequence, __ATOMIC_RELAXED))
			break;
		if (tries == READ_TRIES) {
			to->flags |= PMCSHIM_INTERRUPTED;
			break;
		}
		sched_yield();
	}
	/*
	 * A call's end is not kept, but the last call took no longer than all of them, and is over.
	 * Without the second bound, a thread that is ending would seem to overlap with the next one.
	 */
	began = __atomic_load_n(&from->began, __ATOMIC_RELAXED) ?: from->first;
	now = __builtin_ia32_rdtsc();
	widen_span(to, from->first, began, began + ticks < now ? began + ticks : now);
	to->sequence += sequence & ~1ULL;
	to->ticks += ticks;
	to->missed += __atomic_load_n(&from->missed, __ATOMIC_RELAXED);
	to->flags |= __atomic_load_n(&from->flags, __ATOMIC_RELAXED);
	to->partial |= __atomic_load_n(&from->partial, __ATOMIC_RELAXED);
	to->not_counted |= __atomic_load_n(&from->not_counted, __ATOMIC_RELAXED);
	for (size_t i = 0; i < width; i++)
		to->words[i] += words[i];
}

bool pmcshim_tree_merge(struct pmcshim_tree *to, const struct pmcshim_tree *from,
			const struct pmcshim_region *open)
{
	from->root->twin = to->root;
	for (struct pmcshim_region *region = from->root->next; region; region = region->next) {
		struct pmcshim_region *parent = region->parent->twin;

		region->twin = pmcshim_tree_find(to, parent, region->name) ?:
			       pmcshim_tree_add(to, parent, region->name);
		if (!region->twin)
			return false;
		add_totals(region->twin, region, from->width);
		region->twin->threads += !!open;
	}
	for (; open && open->parent; open = open->parent) {
		if (!open->twin)
			continue;
		open->twin->unfinished++;
		open->twin->ended = UINT64_MAX;
	}
	return true;
}
