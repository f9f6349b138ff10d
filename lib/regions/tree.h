/* SPDX-License-Identifier: MIT */
/* Regions by their path: the same name under two parents is two regions. */
#ifndef PMCSHIM_REGIONS_TREE_H
#define PMCSHIM_REGIONS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/region_format.h"

#define PMCSHIM_REGION_MAX_NAME		1024	/* bytes */
#define PMCSHIM_REGION_MAX_COUNT	65536	/* in one thread */

struct pmcshim_region {
	/* A caller's pointer that is known to spell @name for good, or else @name itself. */
	const char *literal;
	const char *name;
	struct pmcshim_region *parent;
	struct pmcshim_region *next;	/* in the order of creation, so parents come first */
	struct pmcshim_region *first_child, *last_child, *sibling;
	struct pmcshim_region *twin;	/* during a merge: the same path in the other tree */
	unsigned int depth;		/* 0 for the root */

	/* The call in progress. */
	/* @literal; or, if the call has no first snapshot, an address that no caller has. */
	const void *ends_by;
	unsigned int marks;
	uint64_t marks_sequence;	/* of the call that @marks belongs to */
	uint64_t began;			/* the time-stamp counter */

	/* Twice the calls, and odd while the owner adds a call, for a reader in another thread. */
	uint64_t sequence;
	uint64_t ticks;
	int flags;			/* of every event */
	uint64_t partial, not_counted;	/* bitmaps of the events that alone have these flags */
	uint64_t missed;		/* calls that could not begin */
	uint64_t first;			/* the time-stamp counter before the first call */

	/* In a copy, which sums one thread or more. @began is then that of the latest call. */
	uint64_t threads, unfinished;
	uint64_t ended;			/* no call lasted beyond this */
	const struct pmcshim_thread_regions *thread;
	struct pmcshim_region *namesake;

	/* In a row of the report, and in a thread's share of one; see totals.c. */
	struct pmcshim_region *shares;
	uint64_t workers;		/* threads that began only regions nested in it */
	bool incomplete;		/* some of the workers' calls were not counted */
	bool workers_apart;		/* other threads' calls may be in a top-level row */
	bool side_by_side;		/* several of the row's threads were in it at once */
	bool slowest;			/* of the shares that ran side by side with it */

	uint64_t words[];		/* the sum over the calls; then the first snapshot */
};

static inline void pmcshim_region_skip_call(struct pmcshim_region *region)
{
	region->ends_by = region;
}

static inline bool pmcshim_region_call_counts(const struct pmcshim_region *region)
{
	return region->ends_by != region;
}

struct pmcshim_tree {
	struct pmcshim_region *root, *newest;
	void *index;
	size_t width;			/* words in a snapshot */
	size_t count;
};

/* These return false or NULL when memory runs out. */
struct pmcshim_region *pmcshim_region_new(size_t width, const char *name);
bool pmcshim_tree_init(struct pmcshim_tree *tree, size_t width);
struct pmcshim_region *pmcshim_tree_add(struct pmcshim_tree *tree, struct pmcshim_region *parent,
					const char *name);
/*
 * Add a thread's tree @from to the copy @to. @open is the thread's innermost region or its root,
 * and it may be adding calls meanwhile. For a tree of missed calls, @open is NULL. @from has the
 * width of @to, or 0.
 */
bool pmcshim_tree_merge(struct pmcshim_tree *to, const struct pmcshim_tree *from,
			const struct pmcshim_region *open);

/* Add the sums of @from, which is in a copy. */
void pmcshim_region_add(struct pmcshim_region *to, const struct pmcshim_region *from, size_t width);

struct pmcshim_region *pmcshim_tree_find(const struct pmcshim_tree *tree,
					 struct pmcshim_region *parent, const char *name);
/* The region after @region, depth first; NULL after the last. */
const struct pmcshim_region *pmcshim_tree_next(const struct pmcshim_region *region);
void pmcshim_tree_free(struct pmcshim_tree *tree);

#endif
