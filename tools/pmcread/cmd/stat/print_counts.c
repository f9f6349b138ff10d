// SPDX-License-Identifier: MIT
#include <math.h>
#include <unistd.h>

#include "base/metric_names.h"
#include "base/names.h"
#include "cmd/stat/print_counts.h"
#include "cmd/stat/print_separated.h"
#include "cmd/stat/ratios.h"
#include "cmd/stat/row_labels.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#define NS_PER_SECOND	1e9

/* One line of the report: an event's total, its share in one row, or one of its parts. */
struct line {
	const struct stat_event *event;
	const struct stat_part *part;
	const struct tally *tally;
	const struct stat_metric *metric;
	unsigned int row;
	uint64_t time;		/* when the interval ended; 0 for the whole run */
};

static const char *modes_of(const struct stat_event *event)
{
	return event_modes_name(event->modes, event->traits);
}

static const char *status_name(const struct stat_event *event, const struct tally *tally)
{
	unsigned int flags = tally_flags(tally);

	return !flags && event->traits & PMCSHIM_TRAIT_UNLISTED ? "unlisted" :
								  pmcshim_status_name(flags);
}

static const char *metric_status(const struct stat_metric *metric)
{
	return metric->implausible ? "implausible" : pmcshim_status_name(metric->flags);
}

/* Every word that applies, followed by NULL. */
#define MAX_WORDS	(32 + 2)
static void list_flags(const struct stat_event *event, const struct tally *tally,
		       const char *words[MAX_WORDS])
{
	unsigned int flags = tally_flags(tally), n = 0;

	for (int bit = 31; bit >= 0; bit--)
		if (flags >> bit & 1)
			words[n++] = pmcshim_status_name(1U << bit);
	if (event->traits & PMCSHIM_TRAIT_UNLISTED)
		words[n++] = "unlisted";
	words[n] = NULL;
}

static void json_tally(struct json *json, const struct stat_result *result,
		       const struct stat_event *event, const struct tally *tally)
{
	json_u64_if(json, "value", tally->runs, tally_value(tally));
	json_text(json, "status", status_name(event, tally));
	json_double(json, "coverage", tally_coverage(tally));
	json_u64_if(json, "raw", tally->runs, tally_raw(tally));
	if (result->options->repeats > 1) {
		json_u64(json, "runs", tally->runs);
		json_u64_if(json, "min", tally->runs, tally->min);
		json_u64_if(json, "max", tally->runs, tally->max);
		json_double(json, "stddev", tally_deviation(tally));
	}
}

static void json_event(struct json *json, const struct stat_result *result,
		       const struct stat_counts *counts, unsigned int index)
{
	const struct tally *total = stat_tally(result, counts, 0, index);
	const struct stat_event *event = &result->events[index];
	const char *words[MAX_WORDS];

	json_map(json, NULL);
	json_text(json, "name", event->name);
	json_tally(json, result, event, total);
	json_text(json, "unit", unit_name(event->traits));
	json_text(json, "modes", modes_of(event));
	json_bool(json, "package", event->traits & PMCSHIM_TRAIT_PACKAGE);
	list_flags(event, total, words);
	json_texts(json, "flags", (char *const *)words);

	if (event->nr_parts && counts == &result->counts) {
		json_list(json, "parts");
		for (unsigned int i = 0; i < event->nr_parts; i++) {
			json_map(json, NULL);
			json_text(json, "name", event->parts[i].name);
			json_i64(json, "weight", event->parts[i].weight);
			json_tally(json, result, event, &event->parts[i].tally);
			json_end(json);
		}
		json_end(json);
	}
	if (stat_event_rows(result, index)) {
		rows_json_list(json, result);
		for (unsigned int row = 1; row <= result->nr_rows; row++) {
			row_json_map(json, result, row);
			json_tally(json, result, event, stat_tally(result, counts, row, index));
			json_end(json);
		}
		json_end(json);
	}
	json_end(json);
}

static bool find_ratio(const struct stat_report *report, const struct stat_result *result,
		       const struct stat_counts *counts, unsigned int row, unsigned int index,
		       struct stat_metric *metric)
{
	return stat_metric(result, counts, row, index, metric) &&
	       stat_metrics_allow_ratio(&report->metrics, index, metric->name);
}

static void json_counts(struct stat_report *report, const struct stat_result *result,
			const struct stat_counts *counts)
{
	struct json *json = &report->json;
	struct stat_metric metric;

	json_list(json, "events");
	for (unsigned int i = 0; i < result->nr_events; i++)
		json_event(json, result, counts, i);
	json_end(json);

	json_list(json, "metrics");
	for (unsigned int i = 0; i < result->nr_events; i++) {
		if (!find_ratio(report, result, counts, 0, i, &metric))
			continue;
		json_map(json, NULL);
		json_text(json, "name", metric.name);
		json_text(json, "event", result->events[i].name);
		json_double(json, "value", metric.value);
		json_text(json, "status", metric_status(&metric));
		json_text(json, "unit", metric.unit);
		json_end(json);
	}
	stat_metrics_json(&report->metrics, json, result, counts);
	json_end(json);
	json_u64(json, "elapsed_ns", tally_value(&counts->elapsed));
}

static void json_begin(struct stat_report *report, const struct stat_result *result)
{
	static const char *const targets[] = { "command", "process", "thread", "cpus" };
	const struct stat_options *options = result->options;
	struct json *json = &report->json;

	if (report->begun)
		return;
	report->begun = true;
	json->file = report->out->file;
	json_document(json);
	json_text(json, "backend", backend_name(result->backend));
	json_text(json, "backend_note", result->backend_note);
	json_text(json, "target", options->cgroup ? "cgroup" : targets[options->target]);
	json_u64_if(json, "pid", options->nr_pids == 1, options->nr_pids ? options->pids[0] : 0);
	json_list(json, "pids");
	for (unsigned int i = 0; i < options->nr_pids; i++)
		json_i64(json, NULL, options->pids[i]);
	json_end(json);
	json_text(json, "cgroup", options->cgroup);
	json_text(json, "cpus", options->cpus);
	json_texts(json, "command", options->command);
	if (options->interval_ms)
		json_list(json, "intervals");
}

static void json_total(struct stat_report *report, const struct stat_result *result)
{
	struct json *json = &report->json;

	json_begin(report, result);
	if (result->options->interval_ms)
		json_end(json);
	json_counts(report, result, &result->counts);
	json_u64_if(json, "user_ns", result->user.runs, tally_value(&result->user));
	json_u64_if(json, "system_ns", result->system.runs, tally_value(&result->system));
	json_u64(json, "runs", result->nr_runs);
	json_i64(json, "exit_status", result->status);
	json_bool(json, "interrupted", result->interrupted);
	json_texts(json, "warnings", result->notes.all);
	json_end(json);
}

static const struct column csv_columns[] = {
	{ .key = "name" }, { .key = "value" }, { .key = "status" }, { .key = "coverage" },
	{ .key = "unit" }, { .key = "modes" }, { .key = "stddev" }, { .key = "time_ns" },
	{ .key = "cpu" }, { .key = "part_of" }, { .key = "metric" }, { .key = "metric_value" },
	{ .key = "backend" }, { .key = "metric_status" }, { .key = "weight" },
	{ .key = "tid" }, { .key = "thread" }, { .key = "package" },
};

static void add_csv_line(struct table *rows, const struct stat_result *result,
			 const struct line *line)
{
	table_text(rows, line->part ? line->part->name : line->event->name);
	table_u64_if(rows, line->tally->runs, tally_value(line->tally));
	table_text(rows, status_name(line->event, line->tally));
	table_double(rows, tally_coverage(line->tally), 6);
	table_text(rows, unit_name(line->event->traits));
	table_text(rows, modes_of(line->event));
	table_double(rows, tally_deviation(line->tally), 3);
	table_u64_if(rows, line->time, line->time);
	row_cpu_cell(rows, result, line->row);
	table_text(rows, line->part ? line->event->name : NULL);
	table_text(rows, line->metric ? line->metric->name : NULL);
	table_double(rows, line->metric ? line->metric->value : NAN, 6);
	table_text(rows, backend_name(result->backend));
	table_text(rows, line->metric ? metric_status(line->metric) : NULL);
	table_double(rows, line->part ? (double)line->part->weight : NAN, 0);
	row_thread_cells(rows, result, line->row);
	table_text(rows, line->event->traits & PMCSHIM_TRAIT_PACKAGE ? "true" : "false");
}

/* A metric that was asked for has a line of its own, with no count. */
static void add_csv_metric(struct table *rows, const struct pmcshim_metric *metric,
			   const struct stat_result *result, const struct stat_counts *counts,
			   unsigned int row, uint64_t time)
{
	unsigned int flags;
	double value = stat_metric_value(metric->formula, result, counts, row, &flags);

	table_text(rows, metric_label(metric));
	table_null(rows);
	table_text(rows, pmcshim_metric_status(flags));
	table_null(rows);
	table_text(rows, metric->unit);
	table_null(rows);
	table_null(rows);
	table_u64_if(rows, time, time);
	row_cpu_cell(rows, result, row);
	table_null(rows);
	table_text(rows, metric_label(metric));
	table_metric(rows, value, 6);
	table_text(rows, backend_name(result->backend));
	table_text(rows, pmcshim_metric_status(flags));
	table_null(rows);
	row_thread_cells(rows, result, row);
	table_null(rows);
}

static const struct column table_columns[] = {
	{ NULL, "time", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "cpu", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "tid", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "thread", COLUMN_SPARSE },
	{ NULL, "          count", COLUMN_RIGHT },
	{ NULL, "", COLUMN_SPARSE },
	{ NULL, "event", 0 },
	{ NULL, "mode", COLUMN_SPARSE },
	{ NULL, "spread", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "ratio", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "", COLUMN_SPARSE },
	{ NULL, "status", COLUMN_SPARSE },
};

static void add_status(struct table *rows, const struct line *line)
{
	double coverage = tally_coverage(line->tally);
	const char *words[MAX_WORDS];
	char *text = NULL;

	list_flags(line->event, line->tally, words);
	for (size_t i = 0; words[i]; i++)
		text_append(&text, ", ", "%s", words[i]);
	/* Rounded down, so that only a whole run reads 100%. */
	if (text && line->tally->runs && coverage < 1)
		text_append(&text, " ", "(%.1f%% counted)", floor(1000 * coverage) / 10);
	table_take_text(rows, text);
}

static void add_table_line(struct table *rows, const struct stat_result *result,
			   const struct line *line)
{
	const struct stat_metric *metric = line->metric;
	const struct tally *tally = line->tally;

	table_double(rows, line->time ? (double)line->time / NS_PER_SECOND : NAN, 3);
	row_cpu_cell(rows, result, line->row);
	row_thread_cells(rows, result, line->row);
	if (tally->runs)
		table_u64(rows, tally_value(tally));
	else
		table_text(rows, "<not counted>");
	table_text(rows, unit_name(line->event->traits));

	if (!line->part)
		table_text(rows, line->event->name);
	else if (line->part->weight == 1 || line->part->weight == -1)
		table_textf(rows, "  %c %s", line->part->weight < 0 ? '-' : '+', line->part->name);
	else
		table_textf(rows, "  %+d * %s", line->part->weight, line->part->name);
	table_text(rows, line->event->traits & PMCSHIM_TRAIT_PACKAGE ? "package" :
			 line->part ? NULL : modes_of(line->event));

	if (tally->runs > 1)
		table_textf(rows, "+-%.2f%%",
			    tally->max ? 100 * tally_deviation(tally) / (double)tally->mean : 0);
	else
		table_null(rows);
	table_double(rows, metric ? metric->value : NAN, 3);
	if (metric && (metric->implausible || metric->flags))
		table_textf(rows, "%s (%s)", metric->unit, metric_status(metric));
	else
		table_text(rows, metric ? metric->unit : NULL);
	add_status(rows, line);
}

static void add_line(struct table *rows, const struct stat_result *result, const struct line *line)
{
	if (result->options->format == FORMAT_CSV)
		add_csv_line(rows, result, line);
	else
		add_table_line(rows, result, line);
}

static void add_event(const struct stat_report *report, const struct stat_result *result,
		      const struct stat_counts *counts, unsigned int index, uint64_t time)
{
	const struct stat_event *event = &result->events[index];
	struct table *rows = report->rows;
	struct stat_metric metric;
	struct line line = {
		.event = event,
		.tally = stat_tally(result, counts, 0, index),
		.metric = find_ratio(report, result, counts, 0, index, &metric) ? &metric : NULL,
		.time = time,
	};

	add_line(rows, result, &line);
	line.metric = NULL;
	for (unsigned int i = 0; i < event->nr_parts && counts == &result->counts; i++) {
		line.part = &event->parts[i];
		line.tally = &line.part->tally;
		add_line(rows, result, &line);
	}
	line.part = NULL;
	for (line.row = 1; line.row <= stat_event_rows(result, index); line.row++) {
		line.tally = stat_tally(result, counts, line.row, index);
		line.metric = result->options->per_thread &&
			      find_ratio(report, result, counts, line.row, index, &metric) ?
			      &metric : NULL;
		add_line(rows, result, &line);
	}
}

static void print_rows(struct stat_report *report, const struct stat_result *result,
		       const struct stat_counts *counts, uint64_t time)
{
	enum format format = result->options->format;

	if (!report->rows && format == FORMAT_CSV)
		report->rows = table_new(csv_columns, ARRAY_SIZE(csv_columns));
	else if (!report->rows)
		report->rows = table_new(table_columns, ARRAY_SIZE(table_columns));
	if (format == FORMAT_CSV && output_continues(report->out))
		table_continue(report->rows);
	for (unsigned int i = 0; i < result->nr_events; i++)
		add_event(report, result, counts, i, time);
	for (size_t i = 0; format == FORMAT_CSV && i < stat_nr_metrics(&report->metrics); i++) {
		const struct pmcshim_metric *metric = report->metrics.plan->metrics[i];

		for (unsigned int row = 0; row <= stat_metric_rows(metric, result); row++)
			add_csv_metric(report->rows, metric, result, counts, row, time);
	}
	table_print(report->rows, report->out, format);
	table_continue(report->rows);
	if (format == FORMAT_TABLE)
		stat_metrics_print(&report->metrics, report->out, result, counts, time);
}

static void print_heading(FILE *file, const struct stat_result *result)
{
	const struct stat_options *options = result->options;

	fputs("\nCounts for ", file);
	if (options->cgroup) {
		fputs("cgroup ", file);
		pmcshim_text_put(file, options->cgroup);
		fputs(" on ", file);
	}
	if (options->target == STAT_COMMAND)
		text_put_command(file, options->command);
	else if (options->target == STAT_CPUS)
		fputs(options->cpus ? "CPUs " : "all CPUs", file);
	else if (options->target == STAT_THREAD)
		fputs(options->nr_pids > 1 ? "threads" : "thread", file);
	else
		fputs(options->nr_pids > 1 ? "processes" : "process", file);
	for (unsigned int i = 0; i < options->nr_pids; i++)
		fprintf(file, "%c%d", i ? ',' : ' ', options->pids[i]);
	if (options->cpus)
		pmcshim_text_put(file, options->cpus);
	fprintf(file, " (%s back end", backend_name(result->backend));
	if (options->delay_ms)
		fprintf(file, ", after %u ms", options->delay_ms);
	if (result->nr_runs > 1)
		fprintf(file, ", %u runs", result->nr_runs);
	fprintf(file, "%s)\n\n", result->interrupted ? ", interrupted" : "");
}

/* What each flag means, and what to do about it. */
static const struct {
	unsigned int flag;
	const char *meaning;
} legend[] = {
	{ PMCSHIM_NOT_COUNTED, "it never had a counter that ran, or the kernel withholds it from this user" },
	{ PMCSHIM_SCALED, "an estimate, as events took turns on the counters; --exact reruns instead" },
	{ PMCSHIM_PARTIAL, "time on a core type without the event is missing; pin with taskset" },
	{ PMCSHIM_HIDDEN, "paused while an unprivileged program could read it with RDPMC" },
	{ PMCSHIM_DISTURBED, "something else wrote to the PMU; do not trust the count" },
	{ PMCSHIM_DETACHED, "counting left a program that gained privileges; run as root, with the module" },
	{ PMCSHIM_MISSED_CHILD, "some threads or children may not have been followed" },
	{ PMCSHIM_INTERRUPTED, "a counted CPU went offline or slept" },
	{ PMCSHIM_NEGATIVE, "a difference of counters fell below zero" },
	{ PMCSHIM_COARSE, "energy is updated once a millisecond, so count for 20 ms or more" },
};

static void print_footer(FILE *file, const struct stat_result *result)
{
	const struct tally *elapsed = &result->counts.elapsed;
	unsigned int flags = 0, traits = 0;

	fprintf(file, "\n%.6f s elapsed", (double)elapsed->mean / NS_PER_SECOND);
	if (elapsed->runs > 1)
		fprintf(file, " (+-%.2f%%)", 100 * tally_deviation(elapsed) / (double)elapsed->mean);
	if (result->user.runs)
		fprintf(file, ", %.6f s user, %.6f s system",
			(double)result->user.mean / NS_PER_SECOND,
			(double)result->system.mean / NS_PER_SECOND);
	fputc('\n', file);

	for (unsigned int i = 0; i < result->nr_events; i++) {
		flags |= tally_flags(stat_tally(result, &result->counts, 0, i));
		traits |= result->events[i].traits;
	}
	for (size_t i = 0; i < ARRAY_SIZE(legend); i++)
		if (flags & legend[i].flag)
			fprintf(file, "%s: %s.\n", pmcshim_status_name(legend[i].flag),
				legend[i].meaning);
	if (traits & PMCSHIM_TRAIT_UNLISTED)
		fputs("unlisted: the vendor lists no such encoding for this CPU, so it may count anything.\n",
		      file);
	if (traits & PMCSHIM_TRAIT_PACKAGE)
		fputs("package: of the whole processor, with all else that ran meanwhile.\n", file);
	if (result->backend_note) {
		fputs("Counted through perf_event: ", file);
		pmcshim_text_put(file, result->backend_note);
		fputs(".\n", file);
	}
	for (size_t i = 0; i < result->notes.count; i++)
		fprintf(file, "%s\n", result->notes.all[i]);
}

static void print_separated(struct stat_report *report, const struct stat_result *result,
			    const struct stat_counts *counts, uint64_t time)
{
	if (!report->begun && report->out->fd > STDERR_FILENO)
		separated_heading(report->out);
	report->begun = true;
	separated_lines(report->out, &report->metrics, result, counts, time);
}

bool stat_report_interval(void *context, const struct stat_result *result,
			  const struct stat_counts *counts, uint64_t time)
{
	struct stat_report *report = context;
	struct json *json = &report->json;

	if (result->options->separator) {
		print_separated(report, result, counts, time);
	} else if (result->options->format == FORMAT_JSON) {
		json_begin(report, result);
		json_map(json, NULL);
		json->one_line = true;
		json_u64(json, "time_ns", time);
		json_counts(report, result, counts);
		json_end(json);
		json->one_line = false;
	} else {
		print_rows(report, result, counts, time);
	}
	return output_flush(report->out);
}

/* CSV has no place for sentences, and they must not land in the middle of it. */
static void warn_beside_csv(struct stat_report *report, const struct stat_result *result)
{
	if (report->out->fd == STDERR_FILENO)
		return;
	output_flush(report->out);
	if (result->backend_note)
		complain("using perf_event: %s", result->backend_note);
	for (size_t i = 0; i < result->notes.count; i++)
		complain("%s", result->notes.all[i]);
}

void stat_report_total(struct stat_report *report, const struct stat_result *result)
{
	if (result->options->separator) {
		/* After intervals, perf has no total. */
		if (!report->begun)
			print_separated(report, result, &result->counts, 0);
		warn_beside_csv(report, result);
	} else if (result->options->format == FORMAT_JSON) {
		json_total(report, result);
	} else if (result->options->format == FORMAT_CSV) {
		print_rows(report, result, &result->counts, 0);
		warn_beside_csv(report, result);
	} else {
		table_free(report->rows);
		report->rows = NULL;
		print_heading(report->out->file, result);
		print_rows(report, result, &result->counts, 0);
		print_footer(report->out->file, result);
		stat_metrics_legend(&report->metrics, report->out->file);
	}
	table_free(report->rows);
}
