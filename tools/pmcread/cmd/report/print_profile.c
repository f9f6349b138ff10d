// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/names.h"
#include "cmd/report/print_profile.h"
#include "cmd/report/shorten.h"
#include "perfdata/summary.h"
#include "util/memory.h"
#include "util/text.h"

#define NR_BUCKETS	32	/* of latencies, by powers of two */
#define BAR_WIDTH	40
#define FILE_WIDTH	160	/* of a table that does not go to a terminal */
#define NUMBER		(COLUMN_RIGHT | COLUMN_SPARSE)

static const struct column count_columns[] = {
	{ "samples", "samples", COLUMN_RIGHT },
	{ "share", NULL, 0 },
	{ NULL, "share", COLUMN_RIGHT },
};

static const struct column inclusive_columns[] = {
	{ "inclusive", NULL, 0 },
	{ NULL, "inclusive", COLUMN_RIGHT },
};

static const struct column load_columns[] = {
	{ "loads", "loads", NUMBER },
	{ "stores", NULL, 0 },
	{ "misses", NULL, 0 },
	{ "miss_rate", NULL, 0 },
	{ NULL, "miss", NUMBER },
	{ "latency_mean", "mean", NUMBER },
	{ "latency_p50", "p50", NUMBER },
	{ "latency_p99", "p99", NUMBER },
	{ "tlb_misses", NULL, 0 },
	{ NULL, "tlb", NUMBER },
	{ "page_walks", NULL, 0 },
	{ "miss_source", "from", COLUMN_SPARSE },
};

#define MAX_COLUMNS	(ARRAY_SIZE(count_columns) + ARRAY_SIZE(inclusive_columns) + \
			 ARRAY_SIZE(load_columns) + MAX_KEY_COLUMNS)

static double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

static double miss_rate(const struct profile *profile, const struct row *row)
{
	if (summary_drops_hits(&profile->recording.summary))
		return NAN;
	return ratio(row->weighted.misses, row->weighted.lookups);
}

static double mean_latency(const struct row *row)
{
	return row->weighted.timed ? row->weighted.latency / (double)row->weighted.timed : NAN;
}

static bool has_sources(const struct profile *profile)
{
	return profile->recording.attr.sample_type & PERF_SAMPLE_DATA_SRC;
}

static bool is_fetch(const struct profile *profile)
{
	return profile->recording.summary.mode == PMCSHIM_BY_IBS_FETCH;
}

static void percent_cell(struct table *table, double share)
{
	if (isnan(share))
		table_null(table);
	else
		table_textf(table, "%.1f%%", 100 * share);
}

/*
 * IBS says of every op whether it loads or stores. An event that perf recorded may mark only
 * loads, only stores, or neither. The other figure is then unknown, and must not be shown as 0.
 */
static bool knows_loads(const struct profile *profile)
{
	const struct row *total = profile->total.sorted[0];

	return profile->recording.summary.version || (total && total->loads);
}

static bool knows_stores(const struct profile *profile)
{
	const struct row *total = profile->total.sorted[0];

	return profile->recording.summary.version || (total && total->stores);
}

static bool knows_misses(const struct profile *profile, const struct row *row)
{
	return knows_loads(profile) && (row->lookups || !row->loads);
}

static bool knows_tlb(const struct profile *profile, const struct row *row)
{
	return knows_loads(profile) && (row->tlb_lookups || !row->loads);
}

static void load_cells(const struct profile *profile, const struct row *row, struct table *table)
{
	table_u64_if(table, knows_loads(profile), row->loads);
	table_u64_if(table, knows_stores(profile), row->stores);
	table_u64_if(table, knows_misses(profile, row), row->misses);
	table_double(table, miss_rate(profile, row), 6);
	percent_cell(table, miss_rate(profile, row));
	table_double(table, mean_latency(row), 1);
	table_u64_if(table, row->timed, row->p50);
	table_u64_if(table, row->timed, row->p99);
	table_u64_if(table, knows_tlb(profile, row), row->tlb_misses);
	percent_cell(table, ratio(row->weighted.tlb_misses, row->weighted.tlb_lookups));
	table_u64_if(table, knows_tlb(profile, row), row->page_walks);
	table_text(table, source_name(row->source));
}

static size_t table_width(const struct output *out)
{
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize window;

	if (columns > 0)
		return columns;
	return !ioctl(out->fd, TIOCGWINSZ, &window) && window.ws_col ? window.ws_col : FILE_WIDTH;
}

/* Prints rows from @first on, and returns where it stopped. @json is NULL for the other formats. */
static size_t print_rows(const struct profile *profile, const struct rows *rows, size_t first,
			 struct json *json, const char *key)
{
	const struct report_request *request = profile->request;
	bool inclusive = profile->has_inclusive && rows == &profile->rows;
	size_t i, n = ARRAY_SIZE(count_columns);
	struct column columns[MAX_COLUMNS];
	struct table *table;

	memcpy(columns, count_columns, sizeof(count_columns));
	if (inclusive) {
		memcpy(columns + n, inclusive_columns, sizeof(inclusive_columns));
		n += ARRAY_SIZE(inclusive_columns);
	}
	if (has_sources(profile)) {
		memcpy(columns + n, load_columns, sizeof(load_columns));
		if (is_fetch(profile))
			columns[n].title = "fetches";
		n += ARRAY_SIZE(load_columns);
	}
	n += keys_columns(&rows->keys, columns + n);

	table = table_new(columns, n);
	for (i = first; i < rows->all.count && i - first < request->limit; i++) {
		const struct row *row = rows->sorted[i];

		table_u64(table, row->samples);
		table_double(table, ratio(row->events, rows->events), 6);
		percent_cell(table, ratio(row->events, rows->events));
		if (inclusive) {
			table_double(table, ratio(row->inclusive, rows->events), 6);
			percent_cell(table, ratio(row->inclusive, rows->events));
		}
		if (has_sources(profile))
			load_cells(profile, row, table);
		keys_cells(&rows->keys, dict_key(row, NULL), table);
	}
	if (request->format == FORMAT_TABLE && !request->full_names)
		table_fit(table, table_width(request->out), shorten_name);
	if (json)
		table_json(table, json, key);
	else
		table_print(table, request->out, request->format);
	table_free(table);
	return i;
}

/* Bucket b holds the latencies from 2^b to 2^(b + 1) - 1. The bins are sorted by latency. */
static void print_histogram(const struct profile *profile, struct json *json)
{
	static const struct column columns[] = {
		{ "from", "cycles", COLUMN_RIGHT },
		{ "to", "to", COLUMN_RIGHT },
		{ "misses", "misses", COLUMN_RIGHT },
		{ NULL, "", 0 },
	};
	const struct misses *misses = &profile->total.sorted[0]->bins;
	struct table *table = table_new(columns, ARRAY_SIZE(columns));
	uint64_t buckets[NR_BUCKETS] = {}, highest = 0;
	int first = NR_BUCKETS, last = -1;

	for (uint32_t i = 0; i < misses->count; i++) {
		const struct bin *bin = &misses->bins[i];

		if (!bin->latency)
			continue;
		last = 31 - __builtin_clz(bin->latency);
		first = MIN(first, last);
		buckets[last] += bin->count;
		highest = MAX(highest, buckets[last]);
	}
	for (int bucket = first; bucket <= last; bucket++) {
		char bar[BAR_WIDTH + 1] = "";

		memset(bar, '#', (size_t)ceil(BAR_WIDTH * ratio(buckets[bucket], highest)));
		table_u64(table, 1ULL << bucket);
		table_u64(table, (2ULL << bucket) - 1);
		table_u64(table, buckets[bucket]);
		table_text(table, bar);
	}
	if (json)
		table_json(table, json, "histogram");
	else
		table_print(table, profile->request->out, FORMAT_TABLE);
	table_free(table);
}

static void print_load_summary(const struct profile *profile, const struct row *total, FILE *file)
{
	const char *separator = "source   ";

	fprintf(file, "%-8s %s", is_fetch(profile) ? "fetches" : "loads",
		grouped(total->loads));
	if (total->lookups)
		fprintf(file, ", of which %s missed L1", grouped(total->misses));
	if (!isnan(miss_rate(profile, total)))
		fprintf(file, " (%.1f%%)", 100 * miss_rate(profile, total));
	if (total->tlb_lookups)
		fprintf(file, "; %s missed the L1 TLB, %s walked the page table",
			grouped(total->tlb_misses), grouped(total->page_walks));
	fputc('\n', file);

	if (total->timed)
		fprintf(file, "latency  of misses, in cycles: mean %.1f, p50 %u, p99 %u\n",
			mean_latency(total), total->p50, total->p99);
	for (enum source source = SOURCE_L1; source < NR_SOURCES; source++) {
		if (!profile->sources[source])
			continue;
		fprintf(file, "%s%s %.1f%%", separator, source_name(source),
			100 * ratio(profile->source_weights[source], total->weighted.loads));
		separator = ", ";
	}
	if (*separator == ',')
		fputc('\n', file);
}

static void print_section(const struct profile *profile, const struct rows *rows, FILE *file)
{
	size_t shown;

	fputc('\n', file);
	shown = print_rows(profile, rows, 0, NULL, NULL);
	/* A function that does little itself would be cut off, however much its callees do. */
	if (shown < rows->all.count && rows == &profile->rows && profile->has_inclusive &&
	    !profile->request->order) {
		fputs("\nOf the rest, by inclusive share:\n", file);
		rows_sort_rest(rows, shown, ORDER_INCLUSIVE);
		shown = print_rows(profile, rows, shown, NULL, NULL);
	}
	if (shown < rows->all.count)
		fprintf(file, "(%s more; -n 0 shows all)\n",
			grouped(rows->all.count - shown));
	if (rows->left_out)
		fprintf(file, "(not shown: %s samples without a data %s)\n",
			grouped(rows->left_out),
			keys_need_address(rows->keys.mask) ? "address" : "source");
}

static void print_text(const struct profile *profile)
{
	const struct recording *recording = &profile->recording;
	const struct row *total = profile->total.sorted[0];
	FILE *file = profile->request->out->file;

	if (recording->summary.version) {
		summary_print(file, &recording->summary, recording->event);
	} else {
		fputs("event    ", file);
		pmcshim_text_put(file, *recording->event ? recording->event : "unknown");
		fprintf(file, ", recorded by perf\nmode     %s %s\n",
			recording->attr.freq ? "samples a second:" : "period",
			grouped(recording->attr.sample_period));
		fprintf(file, "samples  %s delivered, %s lost\n", grouped(profile->samples),
			grouped(profile->lost));
	}
	if (recording->cut_short)
		fprintf(file, "file     cut short, with %s samples\n",
			grouped(profile->samples));
	if (total && total->loads)
		print_load_summary(profile, total, file);

	if (profile->samples)
		print_section(profile, &profile->rows, file);
	if (profile->variables.all.count)
		print_section(profile, &profile->variables, file);
	if (total && total->timed) {
		fputc('\n', file);
		print_histogram(profile, NULL);
	}
}

static const char *status_of(const struct profile *profile)
{
	const struct summary *summary = &profile->recording.summary;

	if (profile->recording.cut_short)
		return "cut-short";
	if (summary->flags)
		return pmcshim_status_name(summary->flags);
	if (summary->lost || summary->lost_task_records || profile->lost)
		return "lost";
	if (profile->throttles)
		return pmcshim_status_name(PMCSHIM_THROTTLED);
	return summary_is_biased(summary) ? "uncovered" : "ok";
}

static void json_header(const struct profile *profile, struct json *json)
{
	const struct recording *recording = &profile->recording;
	const struct summary *summary = &recording->summary;
	const char *filters[5];
	bool ours = summary->version;

	summary_filters(summary, filters);
	json_text(json, "event", *recording->event ? recording->event : NULL);
	json_text(json, "backend", ours ? backend_name(summary->backend) : NULL);
	json_text(json, "mode", summary_mode(summary));
	json_text(json, "modes", modes_name(summary->modes));
	json_u64_if(json, "period", ours || !recording->attr.freq,
		    ours ? summary_period(summary) : recording->attr.sample_period);
	json_u64_if(json, "frequency", recording->attr.freq, recording->attr.sample_freq);
	json_u64_if(json, "jitter", ours, summary->jitter);
	json_texts(json, "filters", (char *const *)filters);
	json_u64_if(json, "min_latency", ours, summary->min_latency);
	json_text(json, "status", status_of(profile));
	json_u64(json, "samples", profile->samples);
	json_u64_if(json, "taken", ours, summary->taken);
	json_u64_if(json, "delivered", ours, summary->delivered);
	json_u64_if(json, "filtered", ours, summary->filtered);
	json_u64_if(json, "thinned", ours, summary->thinned);
	json_u64(json, "lost", ours ? summary->lost : profile->lost);
	json_u64_if(json, "lost_task_records", ours, summary->lost_task_records);
	json_u64(json, "throttles", ours ? summary->throttles : profile->throttles);
	json_u64_if(json, "throttled_ns", ours, summary->time_throttled);
	json_u64_if(json, "events", summary->events, summary->events);
	json_double(json, "uncovered", summary_uncovered(summary));
	json_texts(json, "warnings", profile->warnings.all);
}

static void json_memory(const struct profile *profile, struct json *json)
{
	const struct row *total = profile->total.sorted[0];

	if (!total) {
		json_none(json, "memory");
		return;
	}
	json_map(json, "memory");
	json_u64_if(json, "loads", knows_loads(profile), total->loads);
	json_u64_if(json, "stores", knows_stores(profile), total->stores);
	json_u64_if(json, "misses", knows_misses(profile, total), total->misses);
	json_double(json, "miss_rate", miss_rate(profile, total));
	json_double(json, "latency_mean", mean_latency(total));
	json_u64_if(json, "latency_p50", total->timed, total->p50);
	json_u64_if(json, "latency_p99", total->timed, total->p99);
	json_u64_if(json, "tlb_misses", knows_tlb(profile, total), total->tlb_misses);
	json_u64_if(json, "page_walks", knows_tlb(profile, total), total->page_walks);
	json_map(json, "sources");
	for (enum source source = SOURCE_L1; source < NR_SOURCES; source++)
		if (profile->sources[source])
			json_u64(json, source_name(source), profile->sources[source]);
	json_end(json);
	print_histogram(profile, json);
	json_end(json);
}

void profile_print(const struct profile *profile)
{
	const struct report_request *request = profile->request;
	struct json json = { .file = request->out->file };

	if (request->folded) {
		folded_print(&profile->folded, json.file);
	} else if (request->format == FORMAT_CSV) {
		print_rows(profile, &profile->rows, 0, NULL, NULL);
	} else if (request->format == FORMAT_JSON) {
		json_document(&json);
		json_header(profile, &json);
		json_memory(profile, &json);
		print_rows(profile, &profile->rows, 0, &json, "rows");
		if (profile->has_variables)
			print_rows(profile, &profile->variables, 0, &json, "variables");
		json_end(&json);
	} else {
		print_text(profile);
	}
}
