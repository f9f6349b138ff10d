// SPDX-License-Identifier: MIT
/* The region report as a table, CSV or JSON. Numbers are integers, so no locale changes them. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/csv.h"
#include "base/json.h"
#include "base/names.h"
#include "base/text.h"
#include "regions/report.h"
#include "regions/totals.h"

#define for_each_region(region, report) \
	for (const struct pmcshim_region *region = next_used((report)->tree.root); region; \
	     region = next_used(region))

static bool has_calls(const struct pmcshim_region *region)
{
	return region->sequence || region->unfinished || region->missed || region->flags ||
	       region->workers;
}

/* A forked child's tree still has its parent's regions, with nothing in them. */
static bool is_used(const struct pmcshim_region *region)
{
	if (has_calls(region))
		return true;
	for (const struct pmcshim_region *below = region->first_child;
	     below && below->depth > region->depth; below = pmcshim_tree_next(below))
		if (has_calls(below))
			return true;
	return false;
}

static const struct pmcshim_region *next_used(const struct pmcshim_region *region)
{
	do
		region = pmcshim_tree_next(region);
	while (region && !is_used(region));
	return region;
}

static void csv_cell(FILE *file, struct cell cell)
{
	if (cell.known)
		fprintf(file, "%" PRIu64, cell.value);
	fputc(',', file);
}

/* Fill @path from the outermost region down; returns its length. */
static size_t find_path(const struct pmcshim_region *region, const char **path)
{
	size_t depth = region->depth;

	for (size_t i = depth; i > 0; i--, region = region->parent)
		path[i - 1] = region->name;
	return depth;
}

static void json_strings(struct json *json, const char *key, const char *const *strings, size_t n)
{
	bool one_line = json->one_line;

	json_list(json, key);
	json->one_line = true;
	for (size_t i = 0; i < n; i++)
		json_text(json, NULL, strings[i]);
	json_end(json);
	json->one_line = one_line;
}

static void json_spread(struct json *json, const char *const keys[SPREADS],
			const struct pmcshim_report *report, const struct pmcshim_region *row,
			size_t index)
{
	struct cell spread[SPREADS];

	pmcshim_find_spread(report, row, index, spread);
	for (int i = 0; i < SPREADS; i++)
		json_u64_if(json, keys[i], spread[i].known, spread[i].value);
}

static void json_values(struct json *json, const struct pmcshim_report *report,
			const struct pmcshim_region *region)
{
	json_list(json, "values");
	for (size_t i = 0; i < report->nr_events; i++) {
		struct cell cell = pmcshim_event_cell(report, region, i);

		json_map(json, NULL);
		json_u64_if(json, "value", cell.known, cell.value);
		json_text(json, "status", cell.status);
		if (region->shares)
			json_spread(json, (const char *[]){ "min", "mean", "max" }, report, region, i);
		json_end(json);
	}
	json_end(json);
}

static void json_share(struct json *json, const struct pmcshim_report *report,
		       const struct pmcshim_region *share)
{
	struct cell time = pmcshim_time_cell(report, share);
	struct pmcshim_region_counts counts;

	json_map(json, NULL);
	json_u64_if(json, "tid", share->thread->tid, share->thread->tid);
	json_u64(json, "calls", share->sequence / 2);
	json_u64_if(json, "time_ns", time.known, time.value);
	json_values(json, report, share);
	pmcshim_metrics_json_values(json, report->metrics, pmcshim_counts_of(report, share, &counts));
	json_end(json);
}

static void json_region(struct json *json, const struct pmcshim_report *report,
			const struct pmcshim_region *region)
{
	struct cell time = pmcshim_time_cell(report, region);
	struct cell elapsed = pmcshim_elapsed_cell(report, region);
	const char *path[PMCSHIM_REGION_MAX_DEPTH];
	struct pmcshim_region_counts counts;

	json_map(json, NULL);
	json->one_line = true;
	json_strings(json, "path", path, find_path(region, path));
	json_u64(json, "calls", region->sequence / 2);
	json_u64(json, "unfinished", region->unfinished);
	json_u64(json, "threads", region->threads);
	json_u64(json, "workers", region->workers);
	json_bool(json, "workers_apart", region->workers_apart);
	json_u64(json, "missed", region->missed);
	json_u64_if(json, "time_ns", time.known, time.value);
	json_u64_if(json, "elapsed_ns", elapsed.known, elapsed.value);
	json_spread(json, (const char *[]){ "min_time_ns", "mean_time_ns", "max_time_ns" }, report,
		    region, TIME);
	json_values(json, report, region);
	json_list(json, "per_thread");
	for_each_share(share, region)
		if (has_calls(share))
			json_share(json, report, share);
	json_end(json);
	pmcshim_metrics_json_values(json, report->metrics, pmcshim_counts_of(report, region, &counts));
	json_end(json);
	json->one_line = false;
}

static void json_event(struct json *json, const struct pmcshim_report_event *event)
{
	json_map(json, NULL);
	json->one_line = true;
	json_text(json, "name", event->name);
	json_text(json, "modes", modes_name(event->modes));
	json_bool(json, "unlisted", event->traits & PMCSHIM_TRAIT_UNLISTED);
	json_text(json, "unit", unit_name(event->traits));
	json_bool(json, "package", event->traits & PMCSHIM_TRAIT_PACKAGE);
	json_end(json);
	json->one_line = false;
}

/* Ends where the round's number starts. */
static void json_job(struct json *json, const struct pmcshim_job *job)
{
	json_u64_if(json, "rank", job->rank >= 0, job->rank);
	json_u64_if(json, "ranks", job->ranks >= 0, job->ranks);
	json_text(json, "run", *job->run ? job->run : NULL);
	pmcshim_json_raw(json, "round", "%s", "");
}

/* Searches for the text that json_job() writes for @job, so the library needs no JSON parser. */
unsigned long pmcshim_report_round_in(const char *path, const struct pmcshim_job *job)
{
	char head[4096] = "", object[1024] = "";
	const char *members = object + strlen("{"), *found = NULL;
	struct json json = { .file = fmemopen(object, sizeof(object) - 1, "w") };
	FILE *file;

	if (!json.file)
		return 0;
	json_map(&json, NULL);
	json_job(&json, job);
	fclose(json.file);
	file = fopen(path, "re");
	if (!file)
		return 0;
	if (fread(head, 1, sizeof(head) - 1, file))
		found = strstr(head, members);
	fclose(file);
	return found ? strtoul(found + strlen(members), NULL, 10) % INT_MAX : 0;
}

static void print_json(FILE *file, const struct pmcshim_report *report)
{
	char host[HOST_NAME_MAX + 1] = "";
	struct json json = { .file = file };

	gethostname(host, sizeof(host) - 1);
	json_map(&json, NULL);
	json_text(&json, "format", PMCSHIM_REPORT_FORMAT);
	json_u64(&json, "version", PMCSHIM_REPORT_VERSION);
	json_text(&json, "program", program_invocation_short_name);
	json_text(&json, "host", host);
	json_i64(&json, "pid", getpid());
	json_job(&json, &report->job);
	fprintf(file, "%lu", report->round);
	json_u64(&json, "started_us", report->started_us);
	json_u64(&json, "written_us", report->written_us);
	json_text(&json, "backend", report->nr_events ? backend_name(report->backend) : NULL);
	json_strings(&json, "errors", (const char *const *)report->errors, report->nr_errors);
	json_list(&json, "events");
	for (size_t i = 0; i < report->nr_events; i++)
		json_event(&json, &report->events[i]);
	json_end(&json);
	pmcshim_metrics_json_formulas(&json, report->metrics);
	json_list(&json, "regions");
	for_each_region(region, report)
		json_region(&json, report, region);
	json_end(&json);
	json_end(&json);
}

/* The fields before "event". */
static void csv_region(FILE *file, const struct pmcshim_report *report,
		       const struct pmcshim_region *row, const struct pmcshim_region *region,
		       bool terminal)
{
	const char *path[PMCSHIM_REGION_MAX_DEPTH];

	pmcshim_csv_text(file, terminal, path, find_path(row, path));
	fprintf(file, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", region->sequence / 2,
		region->unfinished, region->threads);
	csv_cell(file, pmcshim_time_cell(report, region));
}

static void csv_spread(FILE *file, const struct pmcshim_report *report,
		       const struct pmcshim_region *region, size_t index)
{
	struct cell spread[SPREADS];

	pmcshim_find_spread(report, region, index, spread);
	for (int i = 0; i < SPREADS; i++)
		csv_cell(file, spread[i]);
}

/* The fields from "workers" on. @index is TIME for a metric, which has no spread. */
static void csv_threads(FILE *file, const struct pmcshim_report *report,
			const struct pmcshim_region *region, size_t index)
{
	fprintf(file, ",%" PRIu64 ",", region->workers);
	if (index == TIME)
		fputs(",,,", file);
	else
		csv_spread(file, report, region, index);
	csv_spread(file, report, region, TIME);
	if (!region->shares)
		fprintf(file, "%d", region->thread->tid);
	fputc('\n', file);
}

/* @region is @row, or a thread's share of it. */
static void csv_rows(FILE *file, const struct pmcshim_report *report,
		     const struct pmcshim_region *row, const struct pmcshim_region *region,
		     bool terminal)
{
	struct pmcshim_region_counts counts;

	for (size_t i = 0; i < report->nr_events; i++) {
		const struct pmcshim_report_event *event = &report->events[i];
		struct cell cell = pmcshim_event_cell(report, region, i);

		csv_region(file, report, row, region, terminal);
		pmcshim_csv_text(file, terminal, (const char *[]){ event->name }, 1);
		fprintf(file, ",%s,%s,", modes_name(event->modes),
			event->traits & PMCSHIM_TRAIT_UNLISTED ? "true" : "false");
		csv_cell(file, cell);
		fprintf(file, "%s,%s,%s", cell.status, unit_name(event->traits) ?: "",
			event->traits & PMCSHIM_TRAIT_PACKAGE ? "true" : "false");
		csv_threads(file, report, region, i);
	}
	for (size_t i = 0; report->metrics && i < report->metrics->nr_metrics; i++) {
		const struct pmcshim_metric *metric = report->metrics->metrics[i];

		csv_region(file, report, row, region, terminal);
		pmcshim_metric_csv(file, terminal, metric, pmcshim_counts_of(report, region, &counts));
		fputc(',', file);
		pmcshim_csv_text(file, terminal, &metric->unit, 1);
		fputc(',', file);
		csv_threads(file, report, region, TIME);
	}
}

static void print_csv(FILE *file, const struct pmcshim_report *report, bool terminal)
{
	fputs("region,calls,unfinished,threads,time_ns,event,modes,unlisted,value,status,", file);
	fputs("unit,package,workers,min,mean,max,min_time_ns,mean_time_ns,max_time_ns,tid\n", file);
	for_each_region(row, report) {
		csv_rows(file, report, row, row, terminal);
		for_each_share(share, row)
			if (report->per_thread && has_calls(share))
				csv_rows(file, report, row, share, terminal);
	}
}

static void table_count(FILE *file, int width, struct cell cell)
{
	char digits[PMCSHIM_GROUPED_SIZE];

	fprintf(file, "%*s  ", width, cell.known ? pmcshim_text_grouped(digits, cell.value) : "-");
}

static int column_width(const struct pmcshim_report_event *event)
{
	size_t least = event->traits & PMCSHIM_TRAIT_UNLISTED ? 23 : 17;
	size_t length = pmcshim_text_width(event->name);

	return (int)(length < least ? least : length);
}

static void table_time(FILE *file, struct cell time)
{
	if (time.known)
		fprintf(file, "%5" PRIu64 ".%06" PRIu64 "  ", time.value / 1000000000,
			time.value / 1000 % 1000000);
	else
		table_count(file, 12, time);
}

/* The name comes last, where no script or width can push a number out of its column. */
static void table_row(FILE *file, const struct pmcshim_report *report,
		      const struct pmcshim_region *region, const char *name, unsigned int depth)
{
	char threads[48];

	snprintf(threads, sizeof(threads), region->workers ? "%" PRIu64 "+%" PRIu64 : "%" PRIu64,
		 region->threads, region->workers);
	table_count(file, 11, (struct cell){ .known = true, .value = region->sequence / 2 });
	fprintf(file, "%7s  ", region->shares ? threads : "");
	table_time(file, pmcshim_time_cell(report, region));
	for (size_t i = 0; i < report->nr_events; i++)
		table_count(file, column_width(&report->events[i]),
			    pmcshim_event_cell(report, region, i));
	fprintf(file, "%*s", 2 * ((int)depth - 1), "");
	pmcshim_text_put(file, name);

	if (region->workers_apart)
		fputs("  [other threads' calls are in the top-level row]", file);
	if (region->incomplete)
		fputs("  [some nested calls not counted]", file);
	if (region->unfinished)
		fprintf(file, "  [%" PRIu64 " unfinished]", region->unfinished);
	if (region->missed)
		fprintf(file, "  [%" PRIu64 " calls not counted]", region->missed);
	for (size_t i = 0; i < report->nr_events && has_counts(region); i++) {
		int flags = pmcshim_event_cell(report, region, i).flags;

		if (flags) {
			fputs("  [", file);
			pmcshim_text_put(file, report->events[i].name);
			fprintf(file, ": %s]", pmcshim_status_name(flags));
		}
	}
	fputc('\n', file);
}

static const char *share_name(char buffer[32], const struct pmcshim_region *share)
{
	snprintf(buffer, 32, "(thread %d)", share->thread->tid);
	return share->thread->tid ? buffer : "(later threads)";
}

static void table_threads(FILE *file, const struct pmcshim_report *report,
			  const struct pmcshim_region *row)
{
	static const char *const names[SPREADS] = { "least", "mean", "most" };
	struct cell time[SPREADS], counts[PMCSHIM_MAX_EVENTS][SPREADS];
	char name[32];

	pmcshim_find_spread(report, row, TIME, time);
	for (size_t i = 0; i < report->nr_events; i++)
		pmcshim_find_spread(report, row, i, counts[i]);
	for (int line = 0; line < SPREADS && row->threads > 1; line++) {
		fprintf(file, "%22s", "");
		table_time(file, time[line]);
		for (size_t i = 0; i < report->nr_events; i++)
			table_count(file, column_width(&report->events[i]), counts[i][line]);
		fprintf(file, "%*s(%s)\n", 2 * (int)row->depth, "", names[line]);
	}
	for_each_share(share, row)
		if (report->per_thread && has_calls(share))
			table_row(file, report, share, share_name(name, share), row->depth + 1);
}

static void table_of_metrics(FILE *file, const struct pmcshim_report *report)
{
	struct pmcshim_region_counts counts;
	char name[32];

	pmcshim_metrics_table_heading(file, report->metrics);
	for_each_region(row, report) {
		pmcshim_metrics_table_row(file, report->metrics,
					  pmcshim_counts_of(report, row, &counts), row->name,
					  2 * ((int)row->depth - 1));
		for_each_share(share, row)
			if (report->per_thread && has_calls(share))
				pmcshim_metrics_table_row(file, report->metrics,
							  pmcshim_counts_of(report, share, &counts),
							  share_name(name, share), 2 * (int)row->depth);
	}
}

static void print_table(FILE *file, const struct pmcshim_report *report)
{
	bool workers = false;

	fputs("Regions of ", file);
	pmcshim_text_put(file, program_invocation_short_name);
	fprintf(file, ", pid %d", getpid());
	if (report->job.rank >= 0)
		fprintf(file, ", rank %ld", report->job.rank);
	if (*report->job.run) {
		fputs(", run ", file);
		pmcshim_text_put(file, report->job.run);
	}
	if (report->nr_events)
		fprintf(file, ", %s back end", backend_name(report->backend));

	fprintf(file, "\n%11s  %7s  %12s  ", "calls", "threads", "seconds");
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct pmcshim_report_event *event = &report->events[i];

		fprintf(file, "%*s", column_width(event) - (int)pmcshim_text_width(event->name), "");
		pmcshim_text_put(file, event->name);
		fputs("  ", file);
	}
	fprintf(file, "region\n%34s", "");
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct pmcshim_report_event *event = &report->events[i];
		char note[32];
		const char *remark = event->traits & PMCSHIM_TRAIT_UNLISTED ? "unlisted" :
									      unit_name(event->traits);

		snprintf(note, sizeof(note), "(%s%s%s)",
			 event->traits & PMCSHIM_TRAIT_PACKAGE ? "package" : modes_name(event->modes),
			 remark ? ", " : "", remark ?: "");
		fprintf(file, "  %*s", column_width(event), note);
	}
	fputc('\n', file);
	for_each_region(row, report) {
		table_row(file, report, row, row->name, row->depth);
		table_threads(file, report, row);
		workers = workers || row->workers;
	}
	if (workers)
		fputs("+N: the counts include the nested regions of N more threads; the calls and seconds do not.\n",
		      file);
	if (report->metrics && report->nr_events)
		table_of_metrics(file, report);
	for (size_t i = 0; i < report->nr_errors; i++) {
		fputs("error: ", file);
		pmcshim_text_put(file, report->errors[i]);
		fputc('\n', file);
	}
}

void pmcshim_report_print(FILE *file, const struct pmcshim_report *report,
			  enum pmcshim_format format, bool terminal)
{
	if (format == PMCSHIM_FORMAT_JSON)
		print_json(file, report);
	else if (format == PMCSHIM_FORMAT_CSV)
		print_csv(file, report, terminal);
	else
		print_table(file, report);
}
