// SPDX-License-Identifier: MIT
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/error.h"
#include "base/metric_names.h"
#include "base/text.h"
#include "metrics/expression.h"
#include "regions/region_metrics.h"

#define VARIABLE	"PMCSHIM_METRICS"
#define LEAST_WIDTH	10

struct reading {
	double value;
	const char *status;
};

int pmcshim_region_metrics_open(struct pmcshim_metrics **metrics,
				struct pmcshim_region_settings *settings, struct pmcshim_error *err)
{
	const char *list = secure_getenv(VARIABLE);
	struct pmcshim_error cause;
	int ret;

	if (!list || !*list)
		return 0;
	ret = pmcshim_metrics_open(metrics, NULL, list, settings->defaults ? NULL : settings->events,
				   &cause);
	if (ret)
		return pmcshim_fail(err, ret, "cannot count regions with " VARIABLE ": %s", cause.message);
	free(settings->events);
	settings->events = strdup((*metrics)->events);
	settings->variable = VARIABLE;
	/* One metric can need more counters than there are, and then nobody can ask for fewer. */
	settings->flags |= (*metrics)->open_flags;
	return settings->events ? 0 : pmcshim_no_memory(err);
}

static size_t nr_metrics(const struct pmcshim_metrics *metrics)
{
	return metrics ? metrics->nr_metrics : 0;
}

static struct reading evaluate(const char *formula, const struct pmcshim_region_counts *counts)
{
	struct reading reading;
	int ret = pmcshim_metric_value(formula, counts->values, counts->n, counts->time_ns,
				       &reading.value);
	unsigned int flags = ret < 0 ? PMCSHIM_NOT_COUNTED : (unsigned int)ret;

	if (counts->time_is_least && formula && strstr(formula, DURATION_NAME))
		flags |= PMCSHIM_METRIC_APPROXIMATE;
	/* As for a count, these flags leave no number that is worth showing. */
	if (flags & (PMCSHIM_DISTURBED | PMCSHIM_NEGATIVE))
		reading.value = NAN;
	reading.status = pmcshim_metric_status(flags);
	if (counts->status && !isnan(reading.value) &&
	    !(flags & ~(PMCSHIM_SCALED | PMCSHIM_METRIC_APPROXIMATE | PMCSHIM_METRIC_UNLISTED)))
		reading.status = counts->status;
	return reading;
}

static void json_identity(struct json *json, const struct pmcshim_metric *metric)
{
	json_text(json, "name", metric->name);
	json_text(json, "unit", metric->unit);
	json_text(json, "core_type", metric->core_type);
}

void pmcshim_metrics_json_formulas(struct json *json, const struct pmcshim_metrics *metrics)
{
	json_list(json, "metrics");
	for (size_t i = 0; i < nr_metrics(metrics); i++) {
		json_map(json, NULL);
		json->one_line = true;
		json_identity(json, metrics->metrics[i]);
		json_text(json, "formula", metrics->metrics[i]->formula);
		json_text(json, "reason", metrics->metrics[i]->refusal);
		json_end(json);
		json->one_line = false;
	}
	json_end(json);
}

void pmcshim_metrics_json_values(struct json *json, const struct pmcshim_metrics *metrics,
				 const struct pmcshim_region_counts *counts)
{
	json_list(json, "metrics");
	for (size_t i = 0; i < nr_metrics(metrics); i++) {
		struct reading reading = evaluate(metrics->metrics[i]->formula, counts);
		double past = evaluate(metrics->metrics[i]->threshold, counts).value;

		json_map(json, NULL);
		json_identity(json, metrics->metrics[i]);
		json_double(json, "value", reading.value);
		json_text(json, "status", reading.status);
		pmcshim_json_raw(json, "past_threshold", isnan(past) ? "null" : past ? "true" : "false");
		json_end(json);
	}
	json_end(json);
}

/* The program's locale may have a decimal comma. */
static void put_double(FILE *file, int width, int digits, double value)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs = uselocale(plain);

	fprintf(file, "%*.*g", width, digits, value);
	uselocale(programs);
	freelocale(plain);
}

void pmcshim_metric_csv(FILE *file, bool terminal, const struct pmcshim_metric *metric,
			const struct pmcshim_region_counts *counts)
{
	struct reading reading = evaluate(metric->formula, counts);

	pmcshim_csv_text(file, terminal, (const char *[]){ metric_label(metric) }, 1);
	fputs(",,,", file);
	if (!isnan(reading.value))
		put_double(file, 0, 15, reading.value);
	fprintf(file, ",%s", reading.status);
}

static int column_width(const struct pmcshim_metric *metric)
{
	size_t width = pmcshim_text_width(metric_label(metric));

	if (width < pmcshim_text_width(metric->unit))
		width = pmcshim_text_width(metric->unit);
	return width < LEAST_WIDTH ? LEAST_WIDTH : (int)width;
}

static void put_headings(FILE *file, const struct pmcshim_metrics *metrics, bool units)
{
	for (size_t i = 0; i < metrics->nr_metrics; i++) {
		const struct pmcshim_metric *metric = metrics->metrics[i];
		char buffer[METRIC_LABEL_SIZE];
		const char *text = units ? metric->unit :
					   metric_label_in(buffer, metric->name, metric->core_type);

		if (metric->refusal)
			continue;
		fprintf(file, "%*s", 2 + column_width(metric) - (int)pmcshim_text_width(text), "");
		pmcshim_text_put(file, text);
	}
	fputs(units ? "\n" : "  region\n", file);
}

void pmcshim_metrics_table_heading(FILE *file, const struct pmcshim_metrics *metrics)
{
	fputc('\n', file);
	for (size_t i = 0; i < metrics->nr_metrics; i++) {
		if (!metrics->metrics[i]->refusal)
			continue;
		pmcshim_text_put(file, metric_label(metrics->metrics[i]));
		fputs(" cannot be counted: ", file);
		pmcshim_text_put(file, metrics->metrics[i]->refusal);
		fputc('\n', file);
	}
	put_headings(file, metrics, false);
	put_headings(file, metrics, true);
}

static void put_remark(FILE *file, const struct pmcshim_metric *metric, const char *remark,
		       const char *next)
{
	fputs("  [", file);
	pmcshim_text_put(file, metric_label(metric));
	fprintf(file, ": %s%s", remark, next ? "; to see why, count " : "");
	pmcshim_text_put(file, next ?: "");
	fputc(']', file);
}

void pmcshim_metrics_table_row(FILE *file, const struct pmcshim_metrics *metrics,
			       const struct pmcshim_region_counts *counts, const char *name,
			       int indent)
{
	double *values = calloc(metrics->nr_metrics, sizeof(*values));

	for (size_t i = 0; i < metrics->nr_metrics; i++) {
		const struct pmcshim_metric *metric = metrics->metrics[i];
		double value = evaluate(metric->formula, counts).value;

		if (values)
			values[i] = value;
		if (metric->refusal)
			continue;
		if (isnan(value))
			fprintf(file, "%*s", 2 + column_width(metric), "-");
		else
			put_double(file, 2 + column_width(metric), 4, value);
	}
	fprintf(file, "  %*s", indent, "");
	pmcshim_text_put(file, name);
	for (size_t i = 0; i < metrics->nr_metrics; i++) {
		const struct pmcshim_metric *metric = metrics->metrics[i];
		const char *status = evaluate(metric->formula, counts).status;

		if (metric->refusal)
			continue;
		if (strcmp(status, pmcshim_metric_status(0)) != 0)
			put_remark(file, metric, status, NULL);
		if (evaluate(metric->threshold, counts).value > 0)
			put_remark(file, metric, "past its threshold", NULL);
		if (values && is_largest_share(metrics, values, i))
			put_remark(file, metric, "largest", metric->next);
	}
	fputc('\n', file);
	free(values);
}
