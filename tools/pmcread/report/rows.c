// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "report/rows.h"

static void add_load(struct rows *rows, struct row *row, const struct access *access,
		     uint32_t latency)
{
	struct bin bin = { row, latency, access->source };
	bool miss = source_is_miss(access->source);

	row->loads++;
	row->lookups += miss || access->source == SOURCE_L1;
	row->tlb_lookups += access->tlb_known;
	row->tlb_misses += access->tlb_miss;
	row->page_walks += access->page_walk;
	if (!miss)
		return;
	row->misses++;
	row->timed += !!latency;
	row->latency += latency;
	++*(uint64_t *)dict_get(&rows->bins, &bin, sizeof(bin), sizeof(uint64_t));
}

void rows_add(struct rows *rows, const union value values[NR_FIELDS], const struct record *record,
	      const struct access *access)
{
	const struct keys *keys = &rows->keys;
	union value key[NR_FIELDS];
	struct row *row;

	if ((keys_need_address(keys->mask) && !record->sample.address) ||
	    (keys_need_source(keys->mask) && !access->source)) {
		rows->left_out++;
		return;
	}
	for (unsigned int i = 0; i < keys->count; i++)
		key[i] = values[keys->fields[i]];
	row = dict_get(&rows->all, key, keys->count * sizeof(key[0]), sizeof(*row));
	row->samples++;
	row->events += record->sample.period;
	rows->events += record->sample.period;
	row->stores += access->store;
	if (access->load)
		add_load(rows, row, access, record->sample.weight);
}

static const struct bin *bin_of(const void *count)
{
	return dict_key(count, NULL);
}

static int compare_bins(const void *a, const void *b)
{
	const struct bin *x = bin_of(*(void *const *)a), *y = bin_of(*(void *const *)b);

	if (x->row != y->row)
		return (uintptr_t)x->row < (uintptr_t)y->row ? -1 : 1;
	return (x->latency > y->latency) - (x->latency < y->latency);
}

/* Percentiles are exact, by nearest rank. Returns the first count of the next row. */
static void **summarize_row(void **count)
{
	struct row *row = bin_of(*count)->row;
	uint64_t sources[NR_SOURCES] = {}, seen = 0;

	for (; *count && bin_of(*count)->row == row; count++) {
		const struct bin *bin = bin_of(*count);

		sources[bin->source] += *(uint64_t *)*count;
		if (!bin->latency)
			continue;
		seen += *(uint64_t *)*count;
		if (!row->p50 && 2 * seen >= row->timed)
			row->p50 = bin->latency;
		if (!row->p99 && 100 * seen >= 99 * row->timed)
			row->p99 = bin->latency;
	}
	for (enum source source = 0; source < NR_SOURCES; source++)
		if (sources[source] > sources[row->source])
			row->source = source;
	return count;
}

struct ordering {
	const struct keys *keys;
	enum order order;
};

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
	const struct ordering *by = context;

	if (by->order == ORDER_LATENCY && x->latency != y->latency)
		return x->latency > y->latency ? -1 : 1;
	if (by->order >= ORDER_MISSES && x->misses != y->misses)
		return x->misses > y->misses ? -1 : 1;
	if (x->events != y->events)
		return x->events > y->events ? -1 : 1;
	return keys_compare(by->keys, dict_key(x, NULL), dict_key(y, NULL));
}

void rows_finish(struct rows *rows, enum order order)
{
	struct ordering by = { &rows->keys, order };
	void **counts = dict_values(&rows->bins);

	qsort(counts, rows->bins.count, sizeof(*counts), compare_bins);
	for (void **count = counts; *count;)
		count = summarize_row(count);
	free(counts);

	if (order == ORDER_DEFAULT)
		by.order = keys_need_address(rows->keys.mask) ? ORDER_LATENCY : ORDER_SAMPLES;
	rows->sorted = (struct row **)dict_values(&rows->all);
	qsort_r(rows->sorted, rows->all.count, sizeof(void *), compare_rows, &by);
}

void rows_free(struct rows *rows)
{
	free(rows->sorted);
	dict_free(&rows->all);
	dict_free(&rows->bins);
}
