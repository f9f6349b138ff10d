// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>

#include "base/metric_names.h"
#include "cmd/stat/metrics.h"
#include "cmd/stat/row_labels.h"
#include "measure/run_sets.h"
#include "util/memory.h"
#include "util/text.h"

/* What -d, -dd and -ddd add. */
static const char *const details[] = { "detail", "detail2", "detail3" };

/* Nobody asked for these by name, so those that the machine lacks are left out. */
static void add_details(struct stat_metrics *metrics, struct stat_result *result)
{
	for (size_t i = 0; i < metrics->detail && i < ARRAY_SIZE(details); i++) {
		struct pmcshim_metrics *trial;
		struct pmcshim_error err;

		if (!pmcshim_metrics_open(&trial, NULL, details[i], NULL, &err)) {
			text_append(&metrics->list, ",", "%s", details[i]);
			pmcshim_metrics_close(trial);
		} else {
			stat_note(result, textf("-%.*s adds nothing: %s.", (int)i + 1, "ddd", err.message));
		}
	}
}

static void note_refusals(const struct pmcshim_metrics *plan, struct stat_result *result)
{
	const struct pmcshim_metric *first = NULL;
	unsigned int others = 0;
	char *note;

	for (size_t i = 0; i < plan->nr_metrics; i++) {
		others += first && plan->metrics[i]->refusal;
		if (!first && plan->metrics[i]->refusal)
			first = plan->metrics[i];
	}
	if (!first)
		return;
	note = xasprintf("%s cannot be counted: %s.", metric_label(first), first->refusal);
	if (others)
		text_append(&note, " ", "Nor can %u more; 'pmcread explain -M' gives each reason.", others);
	stat_note(result, note);
	free(note);
}

void stat_metrics_plan(struct stat_metrics *metrics, struct stat_options *options,
		       struct stat_result *result)
{
	struct pmcshim_error err;

	add_details(metrics, result);
	if (!metrics->list)
		return;
	options->with_defaults = metrics->detail && !options->events;
	if (options->with_defaults)
		options->events = stat_default_events(options);
	if (pmcshim_metrics_open(&metrics->plan, NULL, metrics->list, options->events, &err))
		die("%s", err.message);
	free(options->events);
	options->events = xstrdup(metrics->plan->events);
	note_refusals(metrics->plan, result);
}

void stat_metrics_free(struct stat_metrics *metrics)
{
	pmcshim_metrics_close(metrics->plan);
	table_free(metrics->rows);
	free(metrics->list);
}

bool stat_metrics_allow_ratio(const struct stat_metrics *metrics, unsigned int event,
			      const char *name)
{
	for (size_t i = 0; i < stat_nr_metrics(metrics); i++)
		if (!strcmp(metrics->plan->metrics[i]->name, name))
			return false;
	return !metrics->plan || event < metrics->plan->first_event;
}

double stat_metric_value(const char *formula, const struct stat_result *result,
			 const struct stat_counts *counts, unsigned int row, unsigned int *flags)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	double value;
	int ret;

	for (unsigned int i = 0; i < result->nr_events; i++) {
		const struct tally *tally = stat_tally(result, counts, row, i);

		values[i] = (struct pmcshim_value){
			.value = tally_value(tally),
			.flags = tally_flags(tally),
		};
		/* These are in no group, so they may be from another run than a ratio's other events. */
		if (result->nr_passes > 1 &&
		    result->events[i].traits & (PMCSHIM_TRAIT_SOFTWARE | PMCSHIM_TRAIT_PACKAGE))
			values[i].flags |= PMCSHIM_METRIC_APPROXIMATE;
	}
	ret = pmcshim_metric_value(formula, values, result->nr_events, tally_value(&counts->elapsed),
				   &value);
	*flags = ret < 0 ? PMCSHIM_NOT_COUNTED : (unsigned int)ret;
	return value;
}

unsigned int stat_metric_rows(const struct pmcshim_metric *metric, const struct stat_result *result)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	double value;

	/* A metric has the flags of the events that it needs. */
	for (unsigned int i = 0; i < result->nr_events; i++)
		values[i] = (struct pmcshim_value){
			.value = 1,
			.flags = stat_event_rows(result, i) ? 0 : PMCSHIM_COARSE,
		};
	return pmcshim_metric_value(metric->formula, values, result->nr_events, 1, &value) &
	       PMCSHIM_COARSE ? 0 : result->nr_rows;
}

/* 1 if the metric is past its threshold, 0 if not, and NaN if that is not known. */
static double past_threshold(const struct pmcshim_metric *metric, const struct stat_result *result,
			     const struct stat_counts *counts, unsigned int row)
{
	unsigned int flags;

	return stat_metric_value(metric->threshold, result, counts, row, &flags);
}

static void json_value(struct json *json, const struct pmcshim_metric *metric,
		       const struct stat_result *result, const struct stat_counts *counts,
		       unsigned int row)
{
	unsigned int flags;

	json_double(json, "value", stat_metric_value(metric->formula, result, counts, row, &flags));
	json_text(json, "status", pmcshim_metric_status(flags));
}

void stat_metrics_json(const struct stat_metrics *metrics, struct json *json,
		       const struct stat_result *result, const struct stat_counts *counts)
{
	for (size_t i = 0; i < stat_nr_metrics(metrics); i++) {
		const struct pmcshim_metric *metric = metrics->plan->metrics[i];
		double past = past_threshold(metric, result, counts, 0);

		json_map(json, NULL);
		json_text(json, "name", metric->name);
		json_value(json, metric, result, counts, 0);
		json_text(json, "unit", metric->unit);
		json_text(json, "core_type", metric->core_type);
		pmcshim_json_raw(json, "past_threshold", isnan(past) ? "null" : past ? "true" : "false");
		json_text(json, "reason", metric->refusal);
		if (stat_metric_rows(metric, result)) {
			rows_json_list(json, result);
			for (unsigned int row = 1; row <= result->nr_rows; row++) {
				row_json_map(json, result, row);
				json_value(json, metric, result, counts, row);
				json_end(json);
			}
			json_end(json);
		}
		json_end(json);
	}
}

static const struct column columns[] = {
	{ NULL, "time", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "cpu", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "tid", COLUMN_RIGHT | COLUMN_SPARSE },
	{ NULL, "thread", COLUMN_SPARSE },
	{ NULL, "          value", COLUMN_RIGHT },
	{ NULL, "metric", 0 },
	{ NULL, "unit", COLUMN_SPARSE },
	{ NULL, "status", COLUMN_SPARSE },
};

/* Returns the value. */
static double add_row(struct stat_metrics *metrics, const struct pmcshim_metric *metric,
		      const struct stat_result *result, const struct stat_counts *counts,
		      unsigned int row, uint64_t time)
{
	struct table *rows = metrics->rows;
	char *status = NULL;
	unsigned int flags;
	double value = stat_metric_value(metric->formula, result, counts, row, &flags);

	table_double(rows, time ? (double)time / 1e9 : NAN, 3);
	row_cpu_cell(rows, result, row);
	row_thread_cells(rows, result, row);
	if (isnan(value))
		table_text(rows, "-");
	else
		table_metric(rows, value, 3);
	table_text(rows, metric_label(metric));
	table_text(rows, metric->unit);
	if (flags)
		text_append(&status, ", ", "%s", pmcshim_metric_status(flags));
	/* A graver flag must not hide that the formula itself is only near. */
	if (flags & PMCSHIM_METRIC_APPROXIMATE && flags != PMCSHIM_METRIC_APPROXIMATE && !isnan(value))
		text_append(&status, ", ", "%s", pmcshim_metric_status(PMCSHIM_METRIC_APPROXIMATE));
	if (past_threshold(metric, result, counts, row) > 0)
		text_append(&status, ", ", "past its threshold");
	table_take_text(rows, status);
	metrics->flags |= flags;
	return value;
}

static void print_largest(FILE *file, const struct pmcshim_metric *metric, double value)
{
	fputc('\n', file);
	text_line(file, "The largest share is %s, at %.1f%%.%s%s", metric_label(metric), value,
		  metric->next ? " To see why, count -M " : "", metric->next ?: "");
}

void stat_metrics_print(struct stat_metrics *metrics, struct output *out,
			const struct stat_result *result, const struct stat_counts *counts,
			uint64_t time)
{
	const struct pmcshim_metrics *plan = metrics->plan;
	double *values;

	if (!plan)
		return;
	values = xcalloc(plan->nr_metrics, sizeof(*values));
	if (!time || !metrics->rows) {
		table_free(metrics->rows);
		metrics->rows = table_new(columns, ARRAY_SIZE(columns));
		metrics->flags = 0;
	}
	for (size_t i = 0; i < plan->nr_metrics; i++) {
		if (plan->metrics[i]->refusal)
			continue;
		values[i] = add_row(metrics, plan->metrics[i], result, counts, 0, time);
		for (unsigned int row = 1; row <= stat_metric_rows(plan->metrics[i], result); row++)
			add_row(metrics, plan->metrics[i], result, counts, row, time);
	}
	if (!time)
		fputc('\n', out->file);
	table_print(metrics->rows, out, FORMAT_TABLE);
	table_continue(metrics->rows);
	for (size_t i = 0; i < plan->nr_metrics && !time; i++)
		if (!plan->metrics[i]->refusal && is_largest_share(plan, values, i))
			print_largest(out->file, plan->metrics[i], values[i]);
	free(values);
}

void stat_metrics_legend(const struct stat_metrics *metrics, FILE *file)
{
	if (metrics->flags & PMCSHIM_METRIC_UNDEFINED)
		fputs("undefined: the formula divides by zero.\n", file);
	if (metrics->flags & PMCSHIM_METRIC_APPROXIMATE)
		fputs("approximate: this CPU's events only come near it, or they did not all fit at once; see 'pmcread explain -M'.\n",
		      file);
}
