// SPDX-License-Identifier: MIT
/* A machine's native events: the rows of all sources, sorted and merged, and kept for ever. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "events/catalog.h"

#define POOL_SIZE	(32 << 10)

struct pool {
	struct pool *next;
	size_t left;
	char bytes[];
};

struct pmcshim_rows {
	struct pmcshim_row *rows;
	size_t n, room;
	struct pool *pool;
};

struct catalog {
	struct catalog *next;
	struct pmcshim_machine machine;
	char *search_path;
	struct pool *pool;
	struct pmcshim_mask *masks;
	struct pmcshim_native *natives;
	int nr_natives;
};

static pthread_mutex_t catalogs_lock = PTHREAD_MUTEX_INITIALIZER;
static struct catalog *catalogs;

static void take_lock(void)
{
	pthread_mutex_lock(&catalogs_lock);
}

void pmcshim_catalog_unlock(void)
{
	pthread_mutex_unlock(&catalogs_lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, pmcshim_catalog_unlock, pmcshim_catalog_unlock);
}

void pmcshim_catalog_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	take_lock();
}

char *pmcshim_rows_keep(struct pmcshim_rows *rows, const char *text, size_t length)
{
	struct pool *pool = rows->pool;
	char *copy;

	if (!pool || pool->left <= length) {
		pool = malloc(sizeof(*pool) + POOL_SIZE + length);
		if (!pool)
			return NULL;
		pool->next = rows->pool;
		pool->left = POOL_SIZE + length;
		rows->pool = pool;
	}
	pool->left -= length + 1;
	copy = memcpy(pool->bytes + pool->left, text, length);
	copy[length] = '\0';
	return copy;
}

int pmcshim_rows_add(struct pmcshim_rows *rows, const struct pmcshim_row *row)
{
	struct pmcshim_row *new;

	if (rows->n == rows->room) {
		new = reallocarray(rows->rows, rows->room * 2 + 1024, sizeof(*new));
		if (!new)
			return -ENOMEM;
		rows->rows = new;
		rows->room = rows->room * 2 + 1024;
	}
	new = &rows->rows[rows->n];
	*new = *row;
	new->order = rows->n++;
	/* The first two fixed counters count what a general one can. */
	if (new->encoding.config == SELECTOR_FIXED_INSTRUCTIONS)
		new->encoding.config = 0xc0;
	if (new->encoding.config == SELECTOR_FIXED_CYCLES)
		new->encoding.config = 0x3c;
	return 0;
}

int pmcshim_rows_add_dotted(struct pmcshim_rows *rows, struct pmcshim_row *row, const char *name,
			    size_t length)
{
	char *mask = pmcshim_rows_keep(rows, name, length);

	if (!mask)
		return -ENOMEM;
	row->event = strsep(&mask, ".");
	row->mask = mask ?: "";
	return pmcshim_rows_add(rows, row);
}

int pmcshim_name_compare(const char *a, const char *b)
{
	for (;; a++, b++) {
		unsigned char x = *a == '.' ? '_' : (unsigned char)to_upper(*a);
		unsigned char y = *b == '.' ? '_' : (unsigned char)to_upper(*b);

		if (x != y || !x)
			return x - y;
	}
}

static int compare_rows(const void *first, const void *second)
{
	const struct pmcshim_row *a = first, *b = second;

	return (a->event == b->event ? 0 : pmcshim_name_compare(a->event, b->event)) ?:
	       pmcshim_name_compare(a->mask, b->mask) ?:
	       (a->order > b->order) - (a->order < b->order);
}

/* Rows come in the order of their sources, so the first for a core type stands. */
static void merge_row(struct pmcshim_mask *mask, const struct pmcshim_row *row)
{
	struct pmcshim_encoding *on = &mask->on[row->type];

	if (!*mask->description)
		mask->description = row->description;
	if (!(mask->core_types >> row->type & 1) && !row->incomplete) {
		mask->core_types |= 1U << row->type;
		mask->source[row->type] = (unsigned char)row->source;
		*on = row->encoding;
		if (row->counters)
			mask->counters = (mask->counters ?: ~0ULL) & row->counters;
	}
	if (row->source != PMCSHIM_SOURCE_LIBPFM && on->config == row->encoding.config)
		mask->vendors = true;
}

static int merge(struct catalog *catalog, struct pmcshim_rows *rows)
{
	struct pmcshim_native *native = NULL;
	struct pmcshim_mask *mask = NULL;
	size_t nr_masks = 0, nr_natives = 1;

	if (rows->n)
		qsort(rows->rows, rows->n, sizeof(*rows->rows), compare_rows);
	for (size_t i = 1; i < rows->n; i++)
		nr_natives += !!pmcshim_name_compare(rows->rows[i - 1].event, rows->rows[i].event);
	catalog->natives = calloc(nr_natives, sizeof(*catalog->natives));
	catalog->masks = calloc(rows->n + 1, sizeof(*catalog->masks));
	if (!catalog->natives || !catalog->masks)
		return -ENOMEM;

	for (const struct pmcshim_row *row = rows->rows; row < rows->rows + rows->n; row++) {
		if (!native || pmcshim_name_compare(native->bare.name, row->event)) {
			native = &catalog->natives[catalog->nr_natives++];
			native->masks = &catalog->masks[nr_masks];
			native->bare = (struct pmcshim_mask){ .name = row->event, .description = "" };
			mask = &native->bare;
		}
		if (*row->mask &&
		    (mask == &native->bare || pmcshim_name_compare(mask->name, row->mask))) {
			mask = &catalog->masks[nr_masks++];
			*mask = (struct pmcshim_mask){ .name = row->mask, .description = "" };
			native->nr_masks++;
		}
		merge_row(mask, row);
	}
	return 0;
}

static void catalog_free(struct catalog *catalog)
{
	while (catalog->pool) {
		struct pool *next = catalog->pool->next;

		free(catalog->pool);
		catalog->pool = next;
	}
	free(catalog->search_path);
	free(catalog->natives);
	free(catalog->masks);
	free(catalog);
}

static int fill(struct catalog *catalog, struct pmcshim_error *err)
{
	const struct pmcshim_machine *machine = &catalog->machine;
	struct pmcshim_rows rows = { 0 };
	int ret = 0;

	for (unsigned int type = 0; type < machine->nr_types && !ret; type++) {
		const struct pmcshim_pmu *pmu = &machine->types[type];
		const char *libpfm = pmcshim_pmu_libpfm(pmu);
		/* libpfm4's table for a sibling model comes after the vendor's for this one. */
		bool borrowed = libpfm && !same(libpfm, pmcshim_pmu_name(pmu));

		ret = pmcshim_json_rows(&rows, machine, type, catalog->search_path, err) ?:
		      (borrowed ? 0 : pmcshim_libpfm_rows(&rows, pmu, type)) ?:
		      pmcshim_built_in_rows(&rows, pmu, type) ?:
		      (borrowed ? pmcshim_libpfm_rows(&rows, pmu, type) : 0);
	}
	if (!ret)
		ret = merge(catalog, &rows);
	catalog->pool = rows.pool;
	free(rows.rows);
	return ret == -ENOMEM ? pmcshim_no_memory(err) : ret;
}

static bool is_for(const struct catalog *catalog, const struct pmcshim_machine *machine,
		   const char *search_path)
{
	if (catalog->machine.nr_types != machine->nr_types ||
	    strcmp(catalog->search_path, search_path))
		return false;
	for_each_type(type, all_types(machine)) {
		const struct pmcshim_pmu *a = &catalog->machine.types[type];
		const struct pmcshim_pmu *b = &machine->types[type];

		if (a->model != b->model || a->core.vendor != b->core.vendor ||
		    a->core.family != b->core.family || a->core.model != b->core.model ||
		    a->core.stepping != b->core.stepping || a->core.core_id != b->core.core_id)
			return false;
	}
	return true;
}

static int find_catalog(struct catalog **found, const struct pmcshim_machine *machine,
			struct pmcshim_error *err)
{
	/* A setuid program must not parse files that its caller chose. */
	const char *search_path = secure_getenv(EVENTS_PATH_VARIABLE) ?: "";
	struct catalog *catalog;
	int ret;

	for (*found = catalogs; *found; *found = (*found)->next)
		if (is_for(*found, machine, search_path))
			return 0;

	catalog = calloc(1, sizeof(*catalog));
	if (!catalog)
		return pmcshim_no_memory(err);
	catalog->machine = *machine;
	catalog->search_path = strdup(search_path);
	ret = catalog->search_path ? fill(catalog, err) : pmcshim_no_memory(err);
	if (ret) {
		catalog_free(catalog);
		return ret;
	}
	catalog->next = catalogs;
	catalogs = catalog;
	*found = catalog;
	return 0;
}

int pmcshim_natives(const struct pmcshim_native **natives, const struct pmcshim_machine *machine,
		    struct pmcshim_error *err)
{
	struct catalog *catalog;
	int ret, cancel;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pmcshim_catalog_lock();
	ret = find_catalog(&catalog, machine, err);
	pmcshim_catalog_unlock();
	pthread_setcancelstate(cancel, NULL);

	*natives = catalog ? catalog->natives : NULL;
	return catalog ? catalog->nr_natives : ret;
}

/* A native event starts with a mask, so this serves for both. */
static int compare_name(const void *name, const void *mask)
{
	return pmcshim_name_compare(name, ((const struct pmcshim_mask *)mask)->name);
}

const struct pmcshim_native *pmcshim_native_find(const struct pmcshim_native *natives, int n,
						 const char *name)
{
	return bsearch(name, natives, (size_t)n, sizeof(*natives), compare_name);
}

const struct pmcshim_mask *pmcshim_mask_find(const struct pmcshim_native *native, const char *name)
{
	return bsearch(name, native->masks, native->nr_masks, sizeof(*native->masks), compare_name);
}
