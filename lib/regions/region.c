// SPDX-License-Identifier: MIT
/* Beginning and ending regions. A known region with an exact set takes no lock and no call. */
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/error.h"
#include "regions/recorder.h"
#include "regions/region.h"
#include "regions/thread.h"

int (*pmcshim_region_translate)(int result);

struct search {
	uintptr_t address;
	bool first, found;
};

static bool holds_constant(const struct dl_phdr_info *object, uintptr_t address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

/* Returns 1 or -1 at the last object that is known to stay loaded. */
static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;

	(void)size;
	/* In a namespace of dlmopen(), any object may go. */
	if (search->first && (uintptr_t)object->dlpi_phdr != getauxval(AT_PHDR))
		return -1;
	search->first = false;
	search->found = search->found || holds_constant(object, search->address);
	if (getauxval(AT_BASE) && object->dlpi_addr != getauxval(AT_BASE))
		return 0;
	return search->found ? 1 : -1;
}

/*
 * Whether the address alone can stand for the name. A buffer is reused, and so is the memory of a
 * library after dlclose(). But dlopen() appends to the list of objects, so those from the
 * executable to the dynamic linker came with the program, and stay.
 */
static bool is_literal(const char *name)
{
	struct search search = { .address = (uintptr_t)name, .first = true };

	return dl_iterate_phdr(search_object, &search) > 0;
}

/* Every result but 0 goes through here. */
static int translated(int ret)
{
	return ret && pmcshim_region_translate ? pmcshim_region_translate(ret) : ret;
}

static inline struct pmcshim_region **recent(struct pmcshim_recorder *recorder, const char *name)
{
	uintptr_t hash = (uintptr_t)name + ((uintptr_t)recorder->current >> 4);

	return &recorder->recent[hash % PMCSHIM_RECENT_REGIONS];
}

static void replace_set_later(struct pmcshim_recorder *recorder)
{
	recorder->disturbed = true;
	pmcshim_recorder_forget_recent(recorder);
}

static void note_flags(struct pmcshim_recorder *recorder, struct pmcshim_region *region, int flags)
{
	__atomic_store_n(&region->flags, region->flags | flags, __ATOMIC_RELAXED);
	if (flags & PMCSHIM_DISTURBED)
		replace_set_later(recorder);
}

static COLD int read_failed(struct pmcshim_recorder *recorder, struct pmcshim_region *region,
			    int code)
{
	struct pmcshim_error err;

	note_flags(recorder, region, PMCSHIM_NOT_COUNTED);
	/* The program may have closed the set's descriptors, or perf taken its counters. */
	replace_set_later(recorder);
	pmcshim_fail(&err, code, "cannot read the counters in region '%s': %s", region->name,
		     strerror(-code));
	return pmcshim_recorder_fail(&err);
}

static NOINLINE int begin_call_slowly(struct pmcshim_recorder *recorder, struct pmcshim_region *region)
{
	int flags = pmcshim_stopwatch_snapshot(&recorder->watch, region->words + recorder->watch.width);

	if (flags < 0) {
		pmcshim_region_skip_call(region);
		return translated(read_failed(recorder, region, flags));
	}
	/* Every other flag stays on the set, so the read at the call's end will return it too. */
	note_flags(recorder, region, flags & PMCSHIM_NEGATIVE);
	return 0;
}

static __always_inline int begin_call_n(struct pmcshim_recorder *recorder,
				   struct pmcshim_region *region, size_t n)
{
	if (likely(pmcshim_inline_try(recorder->watch.set, pmcshim_thread_key, region->words + n,
				      n)))
		return 0;
	return begin_call_slowly(recorder, region);
}

static NOINLINE int begin_call_any(struct pmcshim_recorder *recorder, struct pmcshim_region *region)
{
	return PMCSHIM_UNROLLED(begin_call_n, recorder->watch.n, recorder, region);
}

static __always_inline int begin_call(struct pmcshim_recorder *recorder, struct pmcshim_region *region)
{
	__atomic_store_n(&recorder->current, region, __ATOMIC_RELAXED);
	region->began = __builtin_ia32_rdtsc();
	/* The default set has two events. For a set of any other size, this read fails at once. */
	if (likely(pmcshim_inline_try(recorder->watch.set, pmcshim_thread_key, region->words + 2, 2)))
		return 0;
	return begin_call_any(recorder, region);
}

/*
 * Creating a region is slow. Its cost is taken out of the counts of the regions that are open, so
 * that a child's first call adds no more to them than any later call.
 */
static struct pmcshim_region *add_region(struct pmcshim_recorder *recorder, const char *name)
{
	uint64_t before[PMCSHIM_MAX_WORDS], after[PMCSHIM_MAX_WORDS];
	uint64_t ticks = __builtin_ia32_rdtsc();
	struct pmcshim_stopwatch *watch = &recorder->watch;
	bool nested = recorder->current->parent && watch->set &&
		      pmcshim_stopwatch_snapshot(watch, before) >= 0;
	struct pmcshim_region *region = pmcshim_recorder_add(&recorder->tree, recorder->current, name);

	if (region && is_literal(name)) {
		region->literal = name;
		region->ends_by = name;
	}
	if (!nested || pmcshim_stopwatch_snapshot(watch, after) < 0)
		return region;
	ticks = __builtin_ia32_rdtsc() - ticks;
	for (struct pmcshim_region *open = recorder->current; open->parent; open = open->parent) {
		open->began += ticks;
		for (size_t i = 0; i < watch->width; i++)
			open->words[watch->width + i] += after[i] - before[i];
	}
	return region;
}

static int find_region(struct pmcshim_recorder *recorder, const char *name,
		       struct pmcshim_region **found, struct pmcshim_error *err)
{
	if (!name || !*name)
		return pmcshim_fail(err, -EINVAL, "a region needs a name");
	if (strnlen(name, PMCSHIM_REGION_MAX_NAME + 1) > PMCSHIM_REGION_MAX_NAME)
		return pmcshim_fail(err, -E2BIG, "the region name '%.40s...' has over %d bytes",
				    name,
				    PMCSHIM_REGION_MAX_NAME);
	*found = pmcshim_tree_find(&recorder->tree, recorder->current, name);
	if (*found)
		return 0;
	if (recorder->current->depth == PMCSHIM_REGION_MAX_DEPTH)
		return pmcshim_fail(err, -E2BIG,
				    "region '%s' is not counted: regions nest at most %d deep",
				    name,
				    PMCSHIM_REGION_MAX_DEPTH);
	if (recorder->tree.count == PMCSHIM_REGION_MAX_COUNT)
		return pmcshim_fail(err, -E2BIG,
				    "new regions are not counted: a thread has at most %d",
				    PMCSHIM_REGION_MAX_COUNT);
	*found = add_region(recorder, name);
	return *found ? 0 : pmcshim_fail(err, -ENOMEM, "out of memory for a new region");
}

/* NULL for a region that no thread can have. */
static struct pmcshim_region *find_missed(struct pmcshim_tree *tree, struct pmcshim_region *parent,
					  const char *name)
{
	struct pmcshim_region *region;

	if (!parent || parent->depth == PMCSHIM_REGION_MAX_DEPTH || !name || !*name ||
	    strnlen(name, PMCSHIM_REGION_MAX_NAME + 1) > PMCSHIM_REGION_MAX_NAME)
		return NULL;
	region = pmcshim_tree_find(tree, parent, name);
	if (region || tree->count == PMCSHIM_REGION_MAX_COUNT)
		return region;
	return pmcshim_recorder_add(tree, parent, name);
}

/* The region of @tree that has the path of @region. */
static struct pmcshim_region *find_same_path(struct pmcshim_tree *tree, const struct pmcshim_region *region)
{
	if (!region->parent)
		return tree->root;
	return find_missed(tree, find_same_path(tree, region->parent), region->name);
}

static void note_missed(struct pmcshim_recorder *recorder, const char *name)
{
	struct pmcshim_region *region;

	if (recorder->nr_missed != recorder->nr_refused)
		return;
	region = recorder->nr_missed ? recorder->last_missed :
				       find_same_path(&recorder->missed, recorder->current);
	region = find_missed(&recorder->missed, region, name);
	if (!region)
		return;
	__atomic_store_n(&region->missed, region->missed + 1, __ATOMIC_RELAXED);
	recorder->last_missed = region;
	recorder->nr_missed++;
}

static int refuse_region(struct pmcshim_recorder *recorder, const char *name)
{
	note_missed(recorder, name);
	if (!recorder->nr_refused++) {
		recorder->refused->parent = recorder->current;
		__atomic_store_n(&recorder->current, recorder->refused, __ATOMIC_RELEASE);
	}
	return pmcshim_recorder_fail(&recorder->refusal);
}

static NOINLINE int begin_slowly(const char *name)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder_get();
	struct pmcshim_region *region = NULL;

	if (!recorder)
		return translated(pmcshim_fail(pmcshim_thread_error(), -ENOMEM, "out of memory"));
	if (recorder->disturbed && recorder->current == recorder->tree.root)
		pmcshim_recorder_close(recorder);
	if (!recorder->nr_refused && !recorder->broken && !recorder->watch.set)
		recorder->broken = pmcshim_recorder_open(recorder, &recorder->refusal);
	if (recorder->nr_refused || recorder->broken ||
	    find_region(recorder, name, &region, &recorder->refusal) || !region)
		return translated(refuse_region(recorder, name));
	*recent(recorder, name) = region;
	return begin_call(recorder, region);
}

static NOINLINE int begin_by_text(const char *name, struct pmcshim_recorder *recorder,
				  struct pmcshim_region *region)
{
	if (likely(name && !strcmp(name, region->name)))
		return begin_call(recorder, region);
	return begin_slowly(name);
}

int pmcshim_region_begin(const char *name)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder;
	struct pmcshim_region *region;

	if (unlikely(!recorder))
		return begin_slowly(name);
	region = *recent(recorder, name);
	if (unlikely(region->parent != recorder->current))
		return begin_slowly(name);
	if (region->literal != name)
		return begin_by_text(name, recorder, region);
	return begin_call(recorder, region);
}

/* Left to reorder the sum, gcc takes two more instructions than an add to memory. */
static inline void add_difference(uint64_t *sum, uint64_t now, uint64_t before)
{
	uint64_t difference = now - before;

	asm("" : "+r"(difference));
	*sum += difference;
}

/* Pairs with the sequence check of add_totals(). On x86, stores are seen in order. */
static __always_inline void add_call(struct pmcshim_region *to, const struct pmcshim_region *from,
				     const uint64_t *now, size_t width)
{
	to->sequence++;
	barrier();
#pragma GCC unroll 4
	for (size_t i = 0; i < width; i++)
		add_difference(&to->words[i], now[i], from->words[width + i]);
	add_difference(&to->ticks, __builtin_ia32_rdtsc(), from->began);
	barrier();
	to->sequence++;
}

/*
 * On a hybrid CPU, an event of one core type is flagged once the thread has run on another. That
 * must not void the events beside it. Notes which ones are meant, and returns the other @flags.
 */
static COLD int note_event_flags(struct pmcshim_stopwatch *watch, struct pmcshim_region *region,
				 int flags)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	uint64_t partial = 0, not_counted = 0;

	if (!(flags & PMCSHIM_PARTIAL) || pmcshim_read_values(watch->set, -1, values, watch->n) < 0)
		return flags;
	for (size_t i = 0; i < watch->n; i++) {
		partial |= (uint64_t)!!(values[i].flags & PMCSHIM_PARTIAL) << i;
		not_counted |= (uint64_t)!!(values[i].flags & flags & PMCSHIM_NOT_COUNTED) << i;
	}
	__atomic_store_n(&region->partial, region->partial | partial, __ATOMIC_RELAXED);
	__atomic_store_n(&region->not_counted, region->not_counted | not_counted, __ATOMIC_RELAXED);
	return flags & ~((partial ? PMCSHIM_PARTIAL : 0) | (not_counted ? PMCSHIM_NOT_COUNTED : 0));
}

/* Add to @to what has been counted since @from began. */
static NOINLINE int add_call_slowly(struct pmcshim_recorder *recorder, struct pmcshim_region *to,
			   const struct pmcshim_region *from)
{
	uint64_t now[PMCSHIM_MAX_WORDS];
	int flags = pmcshim_stopwatch_snapshot(&recorder->watch, now);

	if (flags < 0)
		return read_failed(recorder, to, flags);
	if (flags)
		note_flags(recorder, to, note_event_flags(&recorder->watch, to, flags));
	add_call(to, from, now, recorder->watch.width);
	return flags;
}

static __always_inline bool try_end_call(struct pmcshim_recorder *recorder,
				      struct pmcshim_region *region, size_t n)
{
	uint64_t now[PMCSHIM_UNROLL_MAX];

	if (n > PMCSHIM_UNROLL_MAX ||
	    unlikely(!pmcshim_inline_try(recorder->watch.set, pmcshim_thread_key, now, n)))
		return false;
	add_call(region, region, now, n);
	return true;
}

static NOINLINE int end_call_any(struct pmcshim_recorder *recorder, struct pmcshim_region *region)
{
	if (PMCSHIM_UNROLLED(try_end_call, recorder->watch.n, recorder, region))
		return 0;
	return translated(add_call_slowly(recorder, region, region));
}

static inline int end_call(struct pmcshim_recorder *recorder, struct pmcshim_region *region)
{
	__atomic_store_n(&recorder->current, region->parent, __ATOMIC_RELAXED);
	return likely(try_end_call(recorder, region, 2)) ? 0 : end_call_any(recorder, region);
}

static int expect_innermost(const char *name, const char *verb)
{
	const struct pmcshim_region *region = pmcshim_recorder ? pmcshim_recorder->current : NULL;
	struct pmcshim_error err;

	if (!name)
		pmcshim_fail(&err, -EINVAL, "a region needs a name");
	else if (!region || !region->parent)
		pmcshim_fail(&err, -EINVAL, "cannot %s region '%.200s': this thread has none open",
			     verb, name);
	else if (strcmp(name, region->name) != 0)
		pmcshim_fail(&err, -EINVAL,
			     "cannot %s region '%.200s': the innermost open one is '%.200s'", verb,
			     name, region->name);
	else
		return 0;
	return pmcshim_recorder_fail(&err);
}

static COLD int end_slowly(const char *name)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder;
	int ret;

	if (recorder && recorder->nr_refused) {
		if (recorder->nr_missed == recorder->nr_refused) {
			recorder->last_missed = recorder->last_missed->parent;
			recorder->nr_missed--;
		}
		if (!--recorder->nr_refused)
			__atomic_store_n(&recorder->current, recorder->refused->parent,
					 __ATOMIC_RELAXED);
		return pmcshim_recorder_fail(&recorder->refusal);
	}
	ret = expect_innermost(name, "end");
	if (ret || !recorder)
		return ret;
	recorder->current->ends_by = recorder->current->literal;
	__atomic_store_n(&recorder->current, recorder->current->parent, __ATOMIC_RELAXED);
	return PMCSHIM_NOT_COUNTED;
}

static NOINLINE int end_by_text(const char *name, struct pmcshim_recorder *recorder,
				struct pmcshim_region *region)
{
	if (likely(pmcshim_region_call_counts(region) && name && !strcmp(name, region->name)))
		return end_call(recorder, region);
	return translated(end_slowly(name));
}

int pmcshim_region_end(const char *name)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder;

	if (unlikely(!recorder))
		return translated(end_slowly(name));
	if (recorder->current->ends_by != name)
		return end_by_text(name, recorder, recorder->current);
	return end_call(recorder, recorder->current);
}

int pmcshim_region_mark(const char *name)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder;
	struct pmcshim_region *region, *mark = NULL;
	struct pmcshim_error err;
	char label[32];
	int ret;

	if (recorder && recorder->nr_refused)
		return pmcshim_recorder_fail(&recorder->refusal);
	ret = expect_innermost(name, "read");
	if (ret || !recorder)
		return ret;
	region = recorder->current;
	if (!pmcshim_region_call_counts(region))
		return PMCSHIM_NOT_COUNTED;
	if (region->marks_sequence != region->sequence)
		region->marks = 0;
	region->marks_sequence = region->sequence;
	snprintf(label, sizeof(label), "read_%u", ++region->marks);
	if (find_region(recorder, label, &mark, &err) || !mark)
		return pmcshim_recorder_fail(&err);
	return add_call_slowly(recorder, mark, region);
}

int pmcshim_region_release(void)
{
	struct pmcshim_recorder *recorder = pmcshim_recorder;
	bool had_counters;

	if (!recorder)
		return 0;
	if (recorder->current != recorder->tree.root)
		return pmcshim_fail(pmcshim_thread_error(), -EBUSY,
				    "a region is open: end it first");
	had_counters = recorder->watch.set;
	pmcshim_recorder_close(recorder);
	return had_counters;
}

int pmcshim_release(void)
{
	int ret = pmcshim_region_release();

	if (ret < 0)
		return ret;
	if (pmcshim_self)
		pmcshim_thread_end_counters(pmcshim_self);
	return 0;
}
