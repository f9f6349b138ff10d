/* SPDX-License-Identifier: MIT */
/* The metrics of $PMCSHIM_METRICS, over the ranks of a job. */
#ifndef PMCREAD_REPORT_MERGED_METRICS_H
#define PMCREAD_REPORT_MERGED_METRICS_H

#include "stored/region_file.h"
#include "util/table.h"

/* One region's. All zeros is that of no rank. */
struct merged_metrics {
	struct metric_spread *spreads;
	/* A ratio of the whole job is that of the summed counts, and not a mean of ratios. */
	uint64_t time_ns;
	struct pmcshim_value *sums;
};

size_t regions_nr_metrics(const struct regions_file *file);
/* Die unless the two reports have the same metrics. */
void regions_match_metrics(const struct regions_file *first, const struct regions_file *file);

/* Add region @index of @file, which is in @row. */
void merged_metrics_add(struct merged_metrics *merged, const struct regions_file *file, size_t index,
			const struct regions_row *row);
/* The columns from "name" to "unit" of one metric. @first is any of the reports. */
void merged_metrics_put(struct table *table, const struct merged_metrics *merged,
			const struct regions_file *first, size_t metric);
/* A cell that is empty unless @rank is @known, and is one. */
void put_rank(struct table *table, bool known, int64_t rank);
void merged_metrics_free(struct merged_metrics *merged, const struct regions_file *first);

#endif
