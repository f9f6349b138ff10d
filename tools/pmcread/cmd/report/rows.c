// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "cmd/report/rows.h"

/* The bins of all rows outgrow the CPU's caches. So each miss waits until its bin has been fetched. */
static void hold_miss(struct rows *rows, struct held_miss next)
{
	const struct held_miss *held = &rows->held;

	if (held->bins)
		misses_add(held->bins, held->latency, held->source, held->weight);
	if (next.bins)
		misses_prefetch(next.bins, next.latency, next.source);
	rows->held = next;
}

static void add_load(struct rows *rows, struct row *row, const struct access *access,
		     uint32_t latency, uint64_t weight)
{
	bool miss = source_is_miss(access->source);

	row->loads++;
	row->lookups += miss || access->source == SOURCE_L1;
	row->tlb_lookups += access->tlb_known;
	row->tlb_misses += access->tlb_miss;
	row->page_walks += access->page_walk;
	row->weighted.loads += weight;
	row->weighted.lookups += weight * (miss || access->source == SOURCE_L1);
	row->weighted.tlb_lookups += weight * access->tlb_known;
	row->weighted.tlb_misses += weight * access->tlb_miss;
	if (!miss)
		return;
	row->misses++;
	row->timed += !!latency;
	row->weighted.misses += weight;
	row->weighted.timed += latency ? weight : 0;
	row->weighted.latency += (double)weight * latency;
	hold_miss(rows, (struct held_miss){ &row->bins, latency, access->source, weight });
}

static struct row *row_of(struct rows *rows, const union value values[NR_FIELDS])
{
	const struct keys *keys = &rows->keys;
	union value key[NR_FIELDS];

	/* Without keys there is only one row. */
	if (!keys->count && rows->last)
		return rows->last;
	for (unsigned int i = 0; i < keys->count; i++)
		key[i] = values[keys->fields[i]];
	rows->last = dict_get(&rows->all, key, keys->count * sizeof(key[0]), sizeof(struct row));
	return rows->last;
}

void rows_add(struct rows *rows, const union value values[NR_FIELDS], const struct record *record,
	      const struct access *access)
{
	const struct keys *keys = &rows->keys;
	struct row *row;

	if ((keys_need_address(keys->mask) && !record->sample.address) ||
	    (keys_need_source(keys->mask) && !access->source)) {
		rows->left_out++;
		return;
	}
	row = row_of(rows, values);
	row->samples++;
	row->events += record->sample.period;
	rows->events += record->sample.period;
	row->stores += access->store;
	if (access->load)
		add_load(rows, row, access, record->sample.weight, weight_of(record));
}

void rows_add_inclusive(struct rows *rows, const union value values[NR_FIELDS], uint64_t chain,
			uint64_t period)
{
	struct row *row = row_of(rows, values);

	if (row->last_chain != chain)
		row->inclusive += period;
	row->last_chain = chain;
}

/* Percentiles are by nearest rank. */
static void find_percentiles_and_source(struct row *row)
{
	uint64_t sources[NR_SOURCES] = {}, seen = 0;

	misses_sort(&row->bins);
	for (uint32_t i = 0; i < row->bins.count; i++) {
		const struct bin *bin = &row->bins.bins[i];

		sources[bin->source] += bin->weight;
		if (!bin->latency)
			continue;
		seen += bin->weight;
		if (!row->p50 && 2 * seen >= row->weighted.timed)
			row->p50 = bin->latency;
		if (!row->p99 && 100 * seen >= 99 * row->weighted.timed)
			row->p99 = bin->latency;
	}
	for (enum source source = 0; source < NR_SOURCES; source++)
		if (sources[source] > sources[row->source])
			row->source = source;
}

struct ordering {
	const struct keys *keys;
	enum order order;
};

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
	const struct ordering *by = context;

	if (by->order == ORDER_INCLUSIVE && x->inclusive != y->inclusive)
		return x->inclusive > y->inclusive ? -1 : 1;
	if (by->order == ORDER_LATENCY && x->weighted.latency != y->weighted.latency)
		return x->weighted.latency > y->weighted.latency ? -1 : 1;
	if (by->order >= ORDER_MISSES && x->weighted.misses != y->weighted.misses)
		return x->weighted.misses > y->weighted.misses ? -1 : 1;
	if (x->events != y->events)
		return x->events > y->events ? -1 : 1;
	if (x->inclusive != y->inclusive)
		return x->inclusive > y->inclusive ? -1 : 1;
	return keys_compare(by->keys, dict_key(x, NULL), dict_key(y, NULL));
}

void rows_sort_rest(const struct rows *rows, size_t first, enum order order)
{
	struct ordering by = { &rows->keys, order };

	qsort_r(rows->sorted + first, rows->all.count - first, sizeof(void *), compare_rows, &by);
}

void rows_finish(struct rows *rows, enum order order)
{
	if (order == ORDER_DEFAULT)
		order = keys_need_address(rows->keys.mask) ? ORDER_LATENCY : ORDER_SAMPLES;
	hold_miss(rows, (struct held_miss){});
	rows->sorted = (struct row **)dict_values(&rows->all);
	for (struct row **row = rows->sorted; *row; row++)
		find_percentiles_and_source(*row);
	rows_sort_rest(rows, 0, order);
}

void rows_free(struct rows *rows)
{
	struct row **all = rows->sorted ?: (struct row **)dict_values(&rows->all);

	for (struct row **row = all; *row; row++)
		free((*row)->bins.bins);
	free(all);
	dict_free(&rows->all);
}
