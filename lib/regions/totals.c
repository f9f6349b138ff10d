// SPDX-License-Identifier: MIT
/*
 * A thread knows only the regions that it began itself. So when a parallel loop lies inside the
 * region "outer", the main thread records outer/loop, and each worker records plain "loop".
 * To tell the workers would make every region dearer, so the report puts this right afterwards:
 * a worker's top-level region joins another thread's nested one of the same name, if it ran while
 * that one's parent was open.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "regions/totals.h"

struct builder {
	struct pmcshim_tree *rows;
	void *by_name;		/* a nested region of each name, with its namesakes */
};

static int compare_names(const void *left, const void *right)
{
	const struct pmcshim_region *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* Thread IDs rise as threads are made, so this is also the order of OpenMP's thread numbers. */
static bool comes_before(const struct pmcshim_thread_regions *a,
			 const struct pmcshim_thread_regions *b)
{
	return a->tid == b->tid ? a != b : a->tid - 1U < b->tid - 1U;
}

static struct pmcshim_region *get_share(const struct builder *builder, struct pmcshim_region *row,
					const struct pmcshim_thread_regions *thread)
{
	struct pmcshim_region **link = &row->shares, *share;

	while (*link && comes_before((*link)->thread, thread))
		link = &(*link)->sibling;
	if (*link && (*link)->thread == thread)
		return *link;
	share = pmcshim_region_new(builder->rows->width, "");
	if (share) {
		share->thread = thread;
		share->sibling = *link;
		*link = share;
	}
	return share;
}

static bool index_region(struct builder *builder, struct pmcshim_region *region)
{
	struct pmcshim_region **first = tsearch(region, &builder->by_name, compare_names);

	if (first && *first != region) {
		region->namesake = (*first)->namesake;
		(*first)->namesake = region;
	}
	return first;
}

/* Afterwards each region's twin is its row. */
static bool add_subtree(const struct builder *builder, struct pmcshim_region *parent,
			struct pmcshim_region *region)
{
	struct pmcshim_region *row = pmcshim_tree_find(builder->rows, parent, region->name) ?:
				     pmcshim_tree_add(builder->rows, parent, region->name);
	struct pmcshim_region *share = row ? get_share(builder, row, region->thread) : NULL;

	if (!share)
		return false;
	region->twin = row;
	row->workers_apart |= region->workers_apart;
	pmcshim_region_add(row, region, region->thread->tree.width);
	pmcshim_region_add(share, region, region->thread->tree.width);
	for (struct pmcshim_region *child = region->first_child; child; child = child->sibling)
		if (!add_subtree(builder, row, child))
			return false;
	return true;
}

static void add_counts(struct pmcshim_region *to, const struct pmcshim_region *top)
{
	for (size_t i = 0; i < top->thread->tree.width; i++)
		to->words[i] += top->words[i];
	to->flags |= top->flags;
	to->partial |= top->partial;
	to->not_counted |= top->not_counted;
	to->incomplete |= top->missed || top->unfinished;
}

/* A row's counts include its nested rows. Its calls and its time stay those of its own threads. */
static bool add_to_parents(const struct builder *builder, const struct pmcshim_region *top)
{
	for (struct pmcshim_region *row = top->twin->parent; row->parent; row = row->parent) {
		struct pmcshim_region *share = get_share(builder, row, top->thread);

		if (!share)
			return false;
		add_counts(row, top);
		add_counts(share, top);
		share->ticks += top->ticks;
		if (!share->threads && share->workers < top->threads) {
			row->workers += top->threads - share->workers;
			share->workers = top->threads;
		}
	}
	return true;
}

static unsigned int deepest(const struct pmcshim_region *region)
{
	unsigned int depth = region->depth;

	for (const struct pmcshim_region *below = region->first_child;
	     below && below->depth > region->depth; below = pmcshim_tree_next(below))
		if (below->depth > depth)
			depth = below->depth;
	return depth;
}

static bool has_top(const struct pmcshim_thread_regions *thread, const char *name)
{
	return pmcshim_tree_find(&thread->tree, thread->tree.root, name);
}

/* A thread that begins any of @nested's parents itself is no worker in them. */
static bool may_work_for(const struct pmcshim_region *top, const struct pmcshim_region *nested)
{
	if (top->first > nested->parent->ended || top->began < nested->parent->first)
		return false;
	while ((nested = nested->parent)->parent)
		if (has_top(top->thread, nested->name))
			return false;
	return true;
}

/* Whether @region is in @row, or has no row yet and a path that fits. */
static bool belongs_to(const struct pmcshim_region *region, const struct pmcshim_region *row)
{
	if (region->twin)
		return region->twin == row;
	for (; region->parent; region = region->parent, row = row->parent)
		if (strcmp(region->name, row->name) != 0)
			return false;
	return true;
}

/* A worker has one sum for all its calls, so all of them must fit one row, and no other. */
static struct pmcshim_region *find_row(const struct pmcshim_region *top,
				       const struct pmcshim_region *namesakes)
{
	const struct pmcshim_region *nested;
	struct pmcshim_region *row = NULL;

	for (nested = namesakes; nested && !row; nested = nested->namesake)
		if (may_work_for(top, nested))
			row = nested->twin;
	if (!row || top->first < row->parent->first || top->began > row->parent->ended ||
	    row->parent->depth + deepest(top) > PMCSHIM_REGION_MAX_DEPTH)
		return NULL;
	for (nested = namesakes; nested; nested = nested->namesake)
		if (may_work_for(top, nested) &&
		    (!belongs_to(nested, row) || has_top(nested->thread, top->name)))
			return NULL;
	return row;
}

/* @top is a top-level region of one thread. */
static bool add_top(const struct builder *builder, struct pmcshim_region *top)
{
	struct pmcshim_region **first = tfind(top, &builder->by_name, compare_names);
	struct pmcshim_region *row = first ? find_row(top, *first) : NULL;

	for (struct pmcshim_region *nested = first && !row ? *first : NULL; nested;
	     nested = nested->namesake)
		if (may_work_for(top, nested))
			(nested->twin ?: nested)->workers_apart = true;
	return add_subtree(builder, row ? row->parent : builder->rows->root, top) &&
	       add_to_parents(builder, top);
}

/*
 * Threads whose calls overlap are taken to have run side by side, for as long as the slowest of
 * them. Threads that came one after another add up.
 */
static void mark_slowest(struct pmcshim_region *row)
{
	struct pmcshim_region *slowest = NULL;

	for (struct pmcshim_region *share = row->shares; share; share = share->sibling) {
		if (!share->sequence)
			continue;
		if (slowest && share->first <= slowest->ended && slowest->first <= share->ended) {
			row->side_by_side = true;
			if (share->ticks <= slowest->ticks)
				continue;
			slowest->slowest = false;
		}
		row->side_by_side |= share->threads > 1;
		share->slowest = true;
		slowest = share;
	}
}

static int compare_starts(const void *left, const void *right)
{
	const struct pmcshim_region *const *a = left, *const *b = right;

	return ((*a)->first > (*b)->first) - ((*a)->first < (*b)->first);
}

static void keep_region(void *region)
{
	(void)region;
}

bool pmcshim_totals_make(struct pmcshim_tree *rows, const struct pmcshim_thread_regions *threads)
{
	const struct pmcshim_thread_regions *thread;
	struct builder builder = { .rows = rows };
	struct pmcshim_region *region, **tops;
	size_t room = 1, n = 0;
	bool whole = true;

	for (thread = threads; thread; thread = thread->next)
		room += thread->tree.count;
	tops = calloc(room, sizeof(struct pmcshim_region *));
	if (!tops)
		return false;
	for (thread = threads; thread; thread = thread->next) {
		for (region = thread->tree.root->next; region; region = region->next) {
			/* An ended thread's copy has been through every earlier report. */
			region->thread = thread;
			region->twin = NULL;
			region->namesake = NULL;
			region->workers_apart = false;
			if (region->depth == 1)
				tops[n++] = region;
			else if (threads->next)
				whole = whole && index_region(&builder, region);
		}
	}

	/* A parent began before its workers did, so its row is there when they look for it. */
	qsort(tops, n, sizeof(struct pmcshim_region *), compare_starts);
	for (size_t i = 0; i < n && whole; i++)
		whole = add_top(&builder, tops[i]);
	for (region = rows->root; region; region = region->next)
		mark_slowest(region);
	tdestroy(builder.by_name, keep_region);
	free(tops);
	return whole;
}

void pmcshim_totals_free(struct pmcshim_tree *rows)
{
	for (struct pmcshim_region *row = rows->root; row; row = row->next) {
		while (row->shares) {
			struct pmcshim_region *share = row->shares;

			row->shares = share->sibling;
			free(share);
		}
	}
	pmcshim_tree_free(rows);
}
