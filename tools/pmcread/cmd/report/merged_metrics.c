// SPDX-License-Identifier: MIT
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/metric_names.h"
#include "cmd/report/merged_metrics.h"
#include "util/memory.h"

struct metric_spread {
	uint64_t n;
	double min, max, sum;
	int64_t min_rank, max_rank;
	char *status;			/* the first that casts doubt on the whole job's value */
};

static const json_t *formulas_of(const struct regions_file *file)
{
	return json_object_get(file->document, "metrics");
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

size_t regions_nr_metrics(const struct regions_file *file)
{
	return json_array_size(formulas_of(file));
}

void regions_match_metrics(const struct regions_file *first, const struct regions_file *file)
{
	if ((regions_nr_metrics(first) || regions_nr_metrics(file)) &&
	    !json_equal(formulas_of(first), formulas_of(file)))
		die("%s and %s have different metrics; merge reports of the same PMCSHIM_METRICS, from one kind of CPU",
		    first->path, file->path);
}

static void add_value(struct metric_spread *spread, int64_t rank, const json_t *number,
		      const char *status)
{
	double value = json_number_value(number);

	/* A rank that divides by zero still adds its counts to the job's. */
	if (!spread->status && strcmp(status, pmcshim_metric_status(0)) != 0 &&
	    strcmp(status, pmcshim_metric_status(PMCSHIM_METRIC_UNDEFINED)) != 0)
		spread->status = xstrdup(status);
	if (json_is_null(number))
		return;
	if (!spread->n || value < spread->min) {
		spread->min = value;
		spread->min_rank = rank;
	}
	if (!spread->n || value > spread->max) {
		spread->max = value;
		spread->max_rank = rank;
	}
	spread->n++;
	spread->sum += value;
}

void merged_metrics_add(struct merged_metrics *merged, const struct regions_file *file, size_t index,
			const struct regions_row *row)
{
	const json_t *region = json_array_get(json_object_get(file->document, "regions"), index);
	size_t n = regions_nr_metrics(file);

	if (!n)
		return;
	if (!merged->spreads) {
		merged->spreads = xcalloc(n, sizeof(*merged->spreads));
		merged->sums = xcalloc(file->nr_events, sizeof(*merged->sums));
		for (size_t i = 0; i < file->nr_events; i++)
			merged->sums[i].flags = PMCSHIM_NOT_COUNTED;
	}
	for (size_t i = 0; i < n; i++) {
		const json_t *metric = json_array_get(json_object_get(region, "metrics"), i);
		const json_t *value = json_object_get(metric, "value");

		if (!(json_is_number(value) || json_is_null(value)) || !text_of(metric, "status"))
			die("%s is damaged: each region needs a value and a status for each of its \"metrics\"",
			    file->path);
		add_value(&merged->spreads[i], file->rank, value, text_of(metric, "status"));
	}
	merged->time_ns += row->elapsed_ns < 0 ? 0 : row->elapsed_ns;
	for (size_t i = 0; i < file->nr_events; i++) {
		if (row->values[i] < 0)
			continue;
		merged->sums[i].value += row->values[i];
		merged->sums[i].flags = 0;
	}
}

void put_rank(struct table *table, bool known, int64_t rank)
{
	if (known && rank >= 0)
		table_id(table, rank);
	else
		table_null(table);
}

/* Ranks that share a machine all see its package, so the job has no sum of such an event. */
static bool needs_package(const char *formula, const struct merged_metrics *merged,
			  const struct regions_file *first)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	double value;

	for (size_t i = 0; i < first->nr_events; i++)
		values[i] = (struct pmcshim_value){
			.value = merged->sums[i].value,
			.flags = first->events[i].package ? PMCSHIM_COARSE : 0,
		};
	return pmcshim_metric_value(formula, values, first->nr_events, merged->time_ns, &value) &
	       PMCSHIM_COARSE;
}

void merged_metrics_put(struct table *table, const struct merged_metrics *merged,
			const struct regions_file *first, size_t index)
{
	const json_t *metric = json_array_get(formulas_of(first), index);
	const struct metric_spread *spread = &merged->spreads[index];
	const char *name = text_of(metric, "name"), *status = spread->status;
	char label[METRIC_LABEL_SIZE];
	double value;
	int flags = pmcshim_metric_value(text_of(metric, "formula"), merged->sums, first->nr_events,
					 merged->time_ns, &value);

	if (flags < 0 || !name)
		die("%s is damaged: metric %zu lacks a name, or has a formula that cannot be read",
		    first->path, index + 1);
	/* Here the value is that of the other ranks. */
	if (status && !isnan(value) && !strcmp(status, pmcshim_metric_status(PMCSHIM_NOT_COUNTED)))
		status = PMCSHIM_STATUS_INCOMPLETE;

	if (spread->n > 1 && needs_package(text_of(metric, "formula"), merged, first))
		value = NAN;

	table_text(table, metric_label_in(label, name, text_of(metric, "core_type")));
	table_null(table);
	table_u64(table, spread->n);
	table_metric(table, spread->n ? spread->min : NAN, 3);
	table_metric(table, spread->n ? spread->sum / (double)spread->n : NAN, 3);
	table_metric(table, spread->n ? spread->max : NAN, 3);
	put_rank(table, spread->n, spread->min_rank);
	put_rank(table, spread->n, spread->max_rank);
	table_text(table, status ?: pmcshim_metric_status((unsigned int)flags));
	table_metric(table, value, 3);
	table_text(table, text_of(metric, "unit"));
}

void merged_metrics_free(struct merged_metrics *merged, const struct regions_file *first)
{
	for (size_t i = 0; merged->spreads && i < regions_nr_metrics(first); i++)
		free(merged->spreads[i].status);
	free(merged->spreads);
	free(merged->sums);
}
