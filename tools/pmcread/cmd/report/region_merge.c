// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim.h>

#include "cmd/report/merged_metrics.h"
#include "cmd/report/region_merge.h"
#include "cmd/report/region_select.h"
#include "stored/region_file.h"
#include "util/dict.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/table.h"
#include "util/text.h"

#define MERGE_FORMAT	"pmcshim-regions-merged"

enum { CALLS, TIME_NS, FIRST_EVENT };

/* A dict aligns its values to 8 bytes, which is less than the compiler would assume of this. */
#define wide_sum	__uint128_t __attribute__((packed, aligned(8)))

struct spread {
	uint64_t n, min, max;
	int64_t min_rank, max_rank;
	wide_sum sum;
	const char *status;			/* the first that is not "ok" */
};

/* The calls, the time or one event. */
struct metric {
	struct spread ranks;
	struct spread threads;		/* those of all ranks */
};

struct region {
	const char *name;
	struct region *parent;
	/* All regions form one list, depth first, with siblings in the order of their first sight. */
	struct region *next, *last_below;
	unsigned int depth;		/* 0 for the root */
	size_t seen_in;			/* the number of the latest report that had it, or 0 */
	struct merged_metrics derived;
	bool threads_summed;		/* a report lacks the values of some threads */
	struct metric metrics[];
};

/* Whose report it is: a rank's, or else a process's. A pid comes round again, and an exec keeps it. */
struct member {
	int64_t rank, pid, started_us;
	const char *host;		/* in @names */
};

struct merge {
	struct region *root;
	struct dict regions;		/* by their parent and their name in @names */
	struct dict names;		/* of regions, statuses and hosts */
	struct regions_file first;	/* the first with events; it names them */
	struct dict members;		/* the path of each one's report */
	size_t nr_reports;
	const char *first_path;
	int64_t ranks;
	bool has_threads;		/* some rank has a region with several */
	struct strings errors;
};

static size_t nr_metrics(const struct merge *merge)
{
	return FIRST_EVENT + merge->first.nr_events;
}

static void add_member(struct merge *merge, const struct regions_file *file)
{
	struct member member = { .rank = file->rank };
	const char **path;

	if (!merge->nr_reports++) {
		merge->first_path = file->path;
		merge->ranks = file->ranks;
	}
	if (file->ranks != merge->ranks)
		die("%s and %s come from jobs of different sizes; merge one job's reports",
		    merge->first_path, file->path);
	if (file->rank < 0)
		member = (struct member){ -1, file->pid, file->started_us,
					  dict_intern(&merge->names, file->host) };
	path = dict_get(&merge->members, &member, sizeof(member), sizeof(*path));
	if (*path)
		die("%s and %s report on the same %s; name only one of them", *path, file->path,
		    file->rank >= 0 ? "rank" : "process");
	*path = file->path;
}

static void match_events(struct merge *merge, const struct regions_file *file)
{
	struct regions_file *first = &merge->first;
	bool same = file->nr_events == first->nr_events;

	for (size_t i = 0; same && i < file->nr_events; i++) {
		same = !strcmp(file->events[i].name, first->events[i].name) &&
		       !strcmp(file->events[i].mode, first->events[i].mode);
		first->events[i].unlisted |= file->events[i].unlisted;
	}
	if (!same)
		die("%s and %s count different events or modes; merge reports of the same events",
		    first->path, file->path);
	regions_match_metrics(first, file);
}

static void add_value(struct spread *spread, int64_t rank, int64_t value, const char *status)
{
	if (!strcmp(status, "ok") && value < 0)
		status = pmcshim_status_name(PMCSHIM_NOT_COUNTED);
	if (!spread->status && strcmp(status, "ok") != 0)
		spread->status = status;
	if (value < 0)
		return;
	if (!spread->n || (uint64_t)value < spread->min) {
		spread->min = value;
		spread->min_rank = rank;
	}
	if (!spread->n || (uint64_t)value > spread->max) {
		spread->max = value;
		spread->max_rank = rank;
	}
	spread->n++;
	spread->sum += value;
}

static struct region *get_child(struct merge *merge, struct region *parent, const char *name)
{
	const void *key[] = { parent, dict_intern(&merge->names, name) };
	struct region *before = parent->last_below;
	struct region *child = dict_get(&merge->regions, key, sizeof(key),
					sizeof(*child) + nr_metrics(merge) * sizeof(struct metric));

	if (child->name)
		return child;
	*child = (struct region){ key[1], parent, before->next, child, .depth = parent->depth + 1 };
	before->next = child;
	for (; parent && parent->last_below == before; parent = parent->parent)
		parent->last_below = child;
	return child;
}

static void add_thread(struct region *region, const struct regions_file *file, size_t index,
		       size_t thread)
{
	struct regions_row row;

	region->threads_summed |= !regions_thread(file, index, thread, &row);
	add_value(&region->metrics[CALLS].threads, file->rank, row.calls, "ok");
	add_value(&region->metrics[TIME_NS].threads, file->rank, row.time_ns, "ok");
	for (size_t i = 0; i < file->nr_events; i++)
		add_value(&region->metrics[FIRST_EVENT + i].threads, file->rank, row.values[i], "ok");
}

static void add_row(struct merge *merge, const struct regions_file *file, size_t index,
		    const struct regions_row *row)
{
	const char *own_status = row->missed > 0 ? PMCSHIM_STATUS_INCOMPLETE :
				 row->unfinished ? PMCSHIM_STATUS_UNFINISHED : "ok";
	struct region *region = merge->root;

	for (size_t i = 0; i < row->depth; i++)
		region = get_child(merge, region, row->path[i]);
	if (region->seen_in == merge->nr_reports)
		die("%s has the region '%s' twice: it is damaged, or one name spells out the \\xNN that stands for a byte of another; rename one of those",
		    file->path, region->name);
	region->seen_in = merge->nr_reports;
	add_value(&region->metrics[CALLS].ranks, file->rank, row->calls, own_status);
	add_value(&region->metrics[TIME_NS].ranks, file->rank, row->time_ns, own_status);
	for (size_t i = 0; i < file->nr_events; i++)
		add_value(&region->metrics[FIRST_EVENT + i].ranks, file->rank, row->values[i],
			  !strcmp(row->statuses[i], "ok") ? own_status :
			  dict_intern(&merge->names, row->statuses[i]));
	merged_metrics_add(&region->derived, file, index, row);
	for (size_t i = 0; i < row->nr_threads; i++)
		add_thread(region, file, index, i);
	merge->has_threads |= row->nr_threads > 1;
}

static void add_file(struct merge *merge, struct regions_file *file)
{
	struct regions_row row;

	add_member(merge, file);
	for (size_t i = 0; i < file->nr_errors; i++)
		strings_add(&merge->errors, xasprintf("%s: %s", file->path, regions_error(file, i)));
	if (file->nr_events && !merge->first.nr_events)
		merge->first = *file;
	if (file->nr_events)
		match_events(merge, file);
	for (size_t i = 0; i < file->nr_regions; i++) {
		regions_row(file, i, &row);
		add_row(merge, file, i, &row);
	}
	if (merge->first.document != file->document)
		regions_free(file);
}

static void add_files(struct merge *merge, char **paths, size_t n)
{
	int64_t silent;
	bool *chosen = regions_select(paths, n, &silent);
	struct regions_file file;

	for (size_t i = 0; i < n; i++) {
		if (!chosen[i])
			continue;
		regions_load(&file, paths[i]);
		add_file(merge, &file);
	}
	/* With the job's size, note_missing_ranks() can tell for certain. */
	if (silent >= 0 && merge->ranks < 0)
		strings_add(&merge->errors,
			    xasprintf("rank %" PRId64 " has a report only from an earlier run", silent));
	free(chosen);
}

static void note_missing_ranks(struct merge *merge)
{
	struct member wanted = { .rank = 0 };

	if ((int64_t)merge->nr_reports >= merge->ranks)
		return;
	while (dict_find(&merge->members, &wanted, sizeof(wanted)))
		wanted.rank++;
	strings_add(&merge->errors,
		    xasprintf("%" PRId64 " of %" PRId64 " ranks have no report; the first is rank %" PRId64,
			      merge->ranks - (int64_t)merge->nr_reports, merge->ranks, wanted.rank));
}

static const struct column columns[] = {
	{ "region", "region", 0 },
	{ "name", "event", 0 },
	{ "modes", "modes", 0 },
	{ "ranks", "ranks", COLUMN_RIGHT },
	{ "min", "min", COLUMN_RIGHT },
	{ "mean", "mean", COLUMN_RIGHT },
	{ "max", "max", COLUMN_RIGHT },
	{ "min_rank", NULL, 0 },
	{ "max_rank", "max rank", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "status", "status", 0 },
	{ "value", "whole job", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "unit", "unit", COLUMN_SPARSE },
	{ "threads", "threads", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "thread_min", "thread min", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "thread_mean", "thread mean", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "thread_max", "thread max", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "thread_min_rank", NULL, 0 },
	{ "thread_max_rank", "in rank", COLUMN_RIGHT | COLUMN_SPARSE },
};

static void put_spread(struct table *table, const struct spread *spread, bool shown)
{
	const bool known = shown && spread->n;

	table_u64_if(table, shown, spread->n);
	table_u64_if(table, known, spread->min);
	table_double(table, known ? (double)((long double)spread->sum / spread->n) : NAN, 2);
	table_u64_if(table, known, spread->max);
	put_rank(table, known, spread->min_rank);
	put_rank(table, known, spread->max_rank);
}

/* The columns after "region". */
static void put_metric(struct table *table, const struct merge *merge, const struct region *region,
		       size_t index, bool threads)
{
	const struct regions_event *event =
		index < FIRST_EVENT ? NULL : &merge->first.events[index - FIRST_EVENT];
	const struct metric *metric = &region->metrics[index];

	table_text(table, event ? event->name : index == CALLS ? "calls" : "time_ns");
	table_text(table, !event ? NULL : event->package ? "package" : event->mode);
	put_spread(table, &metric->ranks, true);
	table_text(table, metric->ranks.status ?: event && event->unlisted ? "unlisted" : "ok");
	table_null(table);
	table_text(table, event ? event->unit : NULL);
	put_spread(table, &metric->threads, threads && !region->threads_summed);
}

static void put_derived(struct table *table, const struct merge *merge, const struct region *region,
			size_t index)
{
	merged_metrics_put(table, &region->derived, &merge->first, index);
	put_spread(table, &(struct spread){}, false);
}

/* @path must be all NULL. */
static void get_path(const struct region *region, char *path[PMCSHIM_REGION_MAX_DEPTH + 1])
{
	for (; region->parent; region = region->parent)
		path[region->depth - 1] = (char *)region->name;
}

static const struct region *next_merged(const struct region *region)
{
	do
		region = region->next;
	while (region && !region->seen_in);
	return region;
}

static void print_rows(const struct merge *merge, const struct report_request *request)
{
	struct table *table = table_new(columns, ARRAY_SIZE(columns));
	const struct region *region = merge->root;

	while ((region = next_merged(region))) {
		char *names[PMCSHIM_REGION_MAX_DEPTH + 1] = { NULL }, *path = NULL;

		get_path(region, names);
		for (size_t i = 0; names[i]; i++)
			text_append(&path, "/", "%s", names[i]);
		for (size_t i = 0; i < nr_metrics(merge); i++) {
			table_text(table, i && request->format == FORMAT_TABLE ? "" : path);
			put_metric(table, merge, region, i,
				   merge->has_threads || request->format != FORMAT_TABLE);
		}
		for (size_t i = 0; i < regions_nr_metrics(&merge->first); i++) {
			table_text(table, request->format == FORMAT_TABLE ? "" : path);
			put_derived(table, merge, region, i);
		}
		free(path);
	}
	table_print(table, request->out, request->format);
	table_free(table);
}

static void print_json_region(struct json *json, const struct merge *merge,
			      const struct region *region)
{
	struct table *table = table_new(columns + 1, ARRAY_SIZE(columns) - 1);
	char *path[PMCSHIM_REGION_MAX_DEPTH + 1] = { NULL };

	get_path(region, path);
	for (size_t i = 0; i < nr_metrics(merge); i++)
		put_metric(table, merge, region, i, true);
	for (size_t i = 0; i < regions_nr_metrics(&merge->first); i++)
		put_derived(table, merge, region, i);
	json_map(json, NULL);
	json_texts(json, "path", path);
	table_json(table, json, "metrics");
	json_end(json);
	table_free(table);
}

static void print_json(const struct merge *merge, FILE *file)
{
	const struct region *region = merge->root;
	struct json json = { .file = file };

	json_document(&json);
	json_text(&json, "format", MERGE_FORMAT);
	json_u64(&json, "reports", merge->nr_reports);
	json_texts(&json, "errors", merge->errors.all);
	json_list(&json, "regions");
	while ((region = next_merged(region)))
		print_json_region(&json, merge, region);
	json_end(&json);
	json_end(&json);
}

static void free_merge(struct merge *merge)
{
	for (struct region *region = merge->root; region; region = region->next)
		merged_metrics_free(&region->derived, &merge->first);
	strings_free(&merge->errors);
	dict_free(&merge->members);
	dict_free(&merge->regions);
	dict_free(&merge->names);
	regions_free(&merge->first);
}

int report_regions(const struct report_request *request)
{
	struct region root = { .last_below = &root };
	struct merge merge = { .root = &root };
	struct strings paths = {};
	int status;

	if (request->sample_option)
		die_usage("%s is for recordings, not region reports", request->sample_option);
	for (size_t i = 0; i < request->nr_inputs; i++)
		regions_list(request->inputs[i], &paths);
	for (size_t i = 0; i < paths.count; i++)
		output_protect(request->out, paths.all[i]);
	add_files(&merge, paths.all, paths.count);
	note_missing_ranks(&merge);

	if (request->format == FORMAT_JSON)
		print_json(&merge, request->out->file);
	else
		print_rows(&merge, request);
	output_flush(request->out);
	for (size_t i = 0; i < merge.errors.count; i++)
		complain("%s", merge.errors.all[i]);
	status = merge.errors.count ? EXIT_NEGATIVE : 0;

	free_merge(&merge);
	strings_free(&paths);
	return status;
}
