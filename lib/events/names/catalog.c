// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "events/names/built_in.h"
#include "events/names/catalog.h"
#include "events/names/json_tree.h"
#include "events/names/libpfm.h"
#include "events/syntax/text.h"

struct catalog {
	struct catalog *next;
	struct pmcshim_machine machine;
	struct pmcshim_string *strings;
	struct pmcshim_mask *masks;
	struct pmcshim_native *natives;
	int nr_natives;
	char search_path[];
};

/* It guards libpfm4 too, which is not thread-safe. */
static pthread_mutex_t catalogs_lock = PTHREAD_MUTEX_INITIALIZER;
static struct catalog *catalogs;

static void take_lock(void)
{
	pthread_mutex_lock(&catalogs_lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&catalogs_lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

static void lock_catalogs(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	take_lock();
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

/*
 * Whether @row, from a user's JSON, gives a built-in name a new encoding. A copy of the vendor's
 * list does not: it matches one of the name's built-in rows, if only in the fields that it states.
 * That may be a row that an earlier one corrects.
 */
static bool redefines(const struct pmcshim_row *first, const struct pmcshim_row *row)
{
	for (; first < row; first++) {
		if (first->type != row->type)
			continue;
		if (first->source != PMCSHIM_SOURCE_BUILT_IN ||
		    ((first->encoding.config & ~row->unstated) == row->encoding.config &&
		     first->encoding.extra == row->encoding.extra))
			return false;
	}
	return row->chosen;
}

static bool contradicts_its_file(const struct pmcshim_row *first, const struct pmcshim_row *row)
{
	for (; first < row; first++)
		if (row->file && first->file == row->file && first->type == row->type &&
		    !same_encoding(&first->encoding, &row->encoding))
			return true;
	return false;
}

/* The rows of one name start at @first, in the order of their sources. The earliest stands. */
static void merge_row(struct pmcshim_mask *mask, const struct pmcshim_row *first,
		      const struct pmcshim_row *row)
{
	struct pmcshim_encoding *on = &mask->on[row->type];
	unsigned char *sources = &mask->sources[row->type];

	if (!*mask->description)
		mask->description = row->description;
	/* Its spelling, with '_' for a dot, is the one that PAPI shows and that libpfm4 can parse. */
	if (row->source == PMCSHIM_SOURCE_LIBPFM)
		mask->name = *row->mask ? row->mask : row->event;
	if (row->incomplete)
		return;

	if (!*sources) {
		*on = row->encoding;
		mask->core_types |= 1U << row->type;
		mask->doubt = mask->doubt ?: row->doubt;
	} else if (redefines(first, row)) {
		*on = row->encoding;
		*sources = 0;
		mask->description = row->description;
		mask->doubt = "a file on $" EVENTS_PATH_VARIABLE " redefines this name, which the vendor's list encodes otherwise; rename or remove its entry";
	} else if (!(*sources & PMCSHIM_SOURCE_BUILT_IN) && contradicts_its_file(first, row)) {
		mask->doubt = "a file on $" EVENTS_PATH_VARIABLE " has two encodings for this name, and the first is used; remove one";
	}
	if (!same_encoding(on, &row->encoding))
		return;
	*sources |= row->source;
	if (row->counters)
		mask->counters = (mask->counters ?: ~0ULL) & row->counters;
}

static struct pmcshim_mask *mask_of(struct pmcshim_native *native, const struct pmcshim_row *row)
{
	return *row->mask ? (struct pmcshim_mask *)pmcshim_mask_find(native, row->mask) :
			    &native->bare;
}

/*
 * If libpfm4 has the wrong encoding for a mask, it has the same one for the mask's aliases, and for
 * the bare event if the mask is its default. Give @alias the corrected encoding too, or none if it
 * could stand for several masks. The event's rows are from @first to before @end.
 */
static void follow_correction(struct pmcshim_native *native, const struct pmcshim_row *first,
			      const struct pmcshim_row *end, const struct pmcshim_row *alias)
{
	const struct pmcshim_encoding *right = NULL;
	unsigned int type = alias->type;
	struct pmcshim_mask *mask;
	bool ambiguous = false;

	for (; first < end; first++) {
		if (first->source != PMCSHIM_SOURCE_LIBPFM || first->type != type ||
		    first->incomplete || !same_encoding(&first->encoding, &alias->encoding))
			continue;
		mask = mask_of(native, first);
		if (!(mask->sources[type] & PMCSHIM_SOURCE_BUILT_IN))
			continue;
		ambiguous |= right && !same_encoding(right, &mask->on[type]);
		right = &mask->on[type];
	}
	mask = mask_of(native, alias);
	if (!right || mask->sources[type] != PMCSHIM_SOURCE_LIBPFM ||
	    (!ambiguous && same_encoding(right, &alias->encoding)))
		return;
	mask->sources[type] = 0;
	mask->on[type] = ambiguous ? (struct pmcshim_encoding){ 0 } : *right;
	if (ambiguous)
		mask->core_types &= ~(1U << type);
}

/* Make one event of the rows from @first to before @end, with its masks in @masks. */
static void merge_event(struct pmcshim_native *native, struct pmcshim_mask *masks,
			const struct pmcshim_row *first, const struct pmcshim_row *end)
{
	const struct pmcshim_row *row, *first_of_mask = first;
	struct pmcshim_mask *mask = &native->bare;
	bool corrected = false;

	native->masks = masks;
	native->bare = (struct pmcshim_mask){ .name = first->event, .description = "" };
	for (row = first; row < end; row++) {
		if (*row->mask &&
		    (mask == &native->bare || pmcshim_name_compare(mask->name, row->mask))) {
			mask = &masks[native->nr_masks++];
			*mask = (struct pmcshim_mask){ .name = row->mask, .description = "" };
			first_of_mask = row;
		}
		merge_row(mask, first_of_mask, row);
		corrected |= row->source == PMCSHIM_SOURCE_LIBPFM && !row->incomplete &&
			     !(mask->sources[row->type] & PMCSHIM_SOURCE_LIBPFM);
	}
	for (row = first; corrected && row < end; row++)
		if (row->source == PMCSHIM_SOURCE_LIBPFM && !row->incomplete)
			follow_correction(native, first, end, row);
}

static int merge_rows(struct catalog *catalog, struct pmcshim_rows *rows)
{
	size_t nr_masks = 0, nr_natives = 1;

	if (rows->n)
		qsort(rows->rows, rows->n, sizeof(*rows->rows), compare_rows);
	for (size_t i = 1; i < rows->n; i++)
		nr_natives += !!pmcshim_name_compare(rows->rows[i - 1].event, rows->rows[i].event);
	catalog->natives = calloc(nr_natives, sizeof(*catalog->natives));
	catalog->masks = calloc(rows->n + 1, sizeof(*catalog->masks));
	if (!catalog->natives || !catalog->masks)
		return -ENOMEM;

	for (size_t first = 0, end = 1; first < rows->n; end++) {
		struct pmcshim_native *native = &catalog->natives[catalog->nr_natives];

		if (end < rows->n &&
		    !pmcshim_name_compare(rows->rows[first].event, rows->rows[end].event))
			continue;
		merge_event(native, &catalog->masks[nr_masks], &rows->rows[first], &rows->rows[end]);
		catalog->nr_natives++;
		nr_masks += native->nr_masks;
		first = end;
	}
	return 0;
}

static int fill_catalog(struct catalog *catalog, struct pmcshim_error *err)
{
	const struct pmcshim_machine *machine = &catalog->machine;
	struct pmcshim_rows rows = { .machine = machine };
	struct pmcshim_json_job json = { .rows = &rows, .machine = machine, .err = err };
	int ret = 0;

	for (unsigned int type = 0; type < machine->nr_types && !ret; type++) {
		json.type = type;
		/* Our own come first: a name must not depend on what happens to be installed. */
		ret = pmcshim_built_in_rows(&rows, type) ?:
		      pmcshim_json_walk(&json, catalog->search_path) ?:
		      pmcshim_libpfm_rows(&rows, type);
	}
	ret = ret ?: merge_rows(catalog, &rows);
	if (ret) {
		pmcshim_rows_free_strings(&rows);
		free(catalog->natives);
		free(catalog->masks);
	}
	catalog->strings = rows.strings;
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
	const size_t path_size = strlen(search_path) + 1;
	struct catalog *catalog;
	int ret;

	for (*found = catalogs; *found; *found = (*found)->next)
		if (is_for(*found, machine, search_path))
			return 0;

	catalog = calloc(1, sizeof(*catalog) + path_size);
	if (!catalog)
		return pmcshim_no_memory(err);
	catalog->machine = *machine;
	memcpy(catalog->search_path, search_path, path_size);
	ret = fill_catalog(catalog, err);
	if (ret) {
		free(catalog);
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
	lock_catalogs();
	ret = find_catalog(&catalog, machine, err);
	drop_lock();
	pthread_setcancelstate(cancel, NULL);

	*natives = catalog ? catalog->natives : NULL;
	return catalog ? catalog->nr_natives : ret;
}

bool pmcshim_ask_libpfm(const struct pmcshim_pmu *pmu, const char *name,
			struct pmcshim_encoding *encoding)
{
	bool accepted;

	lock_catalogs();
	accepted = pmcshim_libpfm_encode(pmu, name, encoding);
	drop_lock();
	return accepted;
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
