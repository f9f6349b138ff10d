// SPDX-License-Identifier: MIT
/*
 * A line is [TIME] [CPU or THREAD] VALUE UNIT EVENT [CGROUP] [SPREAD] NANOSECONDS PERCENT RATIO UNIT.
 * That has no place for a status, so a comment line follows a count that is flagged.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/csv.h"
#include "base/metric_names.h"
#include "cmd/stat/print_separated.h"
#include "cmd/stat/ratios.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/text.h"

/* A script would take the number and pass over the comment. */
#define VOID_FLAGS	(PMCSHIM_NOT_COUNTED | PMCSHIM_DISTURBED | PMCSHIM_NEGATIVE)

static const struct unit {
	unsigned int trait;
	const char *name;
	double size;
} units[] = {
	{ PMCSHIM_TRAIT_NANOSECONDS, "msec", 1e6 },
	{ PMCSHIM_TRAIT_NANOJOULES, "Joules", 1e9 },
	{ PMCSHIM_TRAIT_BYTES, "MiB", 1 << 20 },
};

struct lines {
	FILE *file;
	const char *separator;
	const struct stat_metrics *metrics;
	const struct stat_result *result;
	const struct stat_counts *counts;
	uint64_t time;
};

void separated_heading(struct output *out)
{
	const time_t now = time(NULL);

	fprintf(out->file, "# started on %s\n", ctime(&now));
}

/* A name that would split the line into more fields, or make it a comment, is quoted as in CSV. */
static void put_text(const struct lines *lines, const char *text)
{
	const bool quoted = strstr(text, lines->separator) || strchr(text, '"') || *text == '#';

	/* Scripts read perf's format line by line, so control characters are escaped everywhere. */
	pmcshim_csv_field(lines->file, quoted, true, &text, 1);
}

static void put_field(const struct lines *lines, const char *text)
{
	put_text(lines, text);
	fputs(lines->separator, lines->file);
}

static void begin_line(const struct lines *lines, unsigned int row)
{
	const struct stat_row *own = row ? &lines->result->rows[row - 1] : NULL;
	char label[64] = "package";

	if (lines->time)
		fprintf(lines->file, "%16.9f%s", (double)lines->time / 1e9, lines->separator);
	if (own && own->tid)
		snprintf(label, sizeof(label), "%s-%d", own->name, own->tid);
	else if (own)
		snprintf(label, sizeof(label), "CPU%d", own->cpu);
	if (lines->result->nr_rows)
		put_field(lines, label);
}

static void put_value(const struct lines *lines, const struct stat_event *event,
		      const struct tally *tally)
{
	const struct unit *unit = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (event->traits & units[i].trait)
			unit = &units[i];
	if (tally_flags(tally) & VOID_FLAGS)
		fputs("<not counted>", lines->file);
	else if (unit)
		fprintf(lines->file, "%.2f", (double)tally_value(tally) / unit->size);
	else
		fprintf(lines->file, "%" PRIu64, tally_value(tally));
	fprintf(lines->file, "%s%s%s", lines->separator, unit ? unit->name : "", lines->separator);
}

static bool has_lost_kernel_mode(const struct stat_event *event)
{
	static struct pmcshim_processor *processor;
	struct pmcshim_explanation *x;
	bool lost;

	if (event->modes != PMCSHIM_MODE_USER)
		return false;
	processor = processor ?: open_processor(NULL);
	x = explain_events(processor, event->name, 0);
	lost = x->events->nr_parts && x->events->parts[0].flags & PMCSHIM_EVENT_KERNEL;
	pmcshim_explanation_free(x);
	return lost;
}

/* Like perf, add the modifier where kernel mode was not to be had. */
static void put_name(const struct lines *lines, const struct stat_event *event)
{
	const char *end = strchr(event->name, '\0') - 1;
	char *name;

	if (!has_lost_kernel_mode(event)) {
		put_field(lines, event->name);
		return;
	}
	name = xasprintf("%s%su", event->name, *end == '/' ? "" : ":");
	put_field(lines, name);
	free(name);
}

static void put_comment(const struct lines *lines, const char *name, const char *status)
{
	fputs("# ", lines->file);
	pmcshim_text_put(lines->file, name);
	fprintf(lines->file, ": %s\n", status);
}

static void put_event(const struct lines *lines, unsigned int index, unsigned int row)
{
	const struct stat_result *result = lines->result;
	const struct stat_event *event = &result->events[index];
	const struct tally *tally = stat_tally(result, lines->counts, row, index);
	/* The line itself shows these two. */
	const unsigned int flags = tally_flags(tally) & ~(PMCSHIM_SCALED | PMCSHIM_NOT_COUNTED);
	const char *separator = lines->separator;
	struct stat_metric ratio;

	begin_line(lines, row);
	put_value(lines, event, tally);
	put_name(lines, event);
	if (result->options->cgroup)
		put_field(lines, event->traits & PMCSHIM_TRAIT_PACKAGE ? "" : result->options->cgroup);
	/* perf's spread is the standard error of the mean. */
	if (result->options->repeats > 1)
		fprintf(lines->file, "%.2f%%%s", tally->runs < 2 || !tally->max ? 0 :
			100 * tally_deviation(tally) / sqrt(tally->runs) / (double)tally->mean,
			separator);
	/* Rounded down, so that only a whole run reads 100.00. */
	fprintf(lines->file, "%" PRIu64 "%s%.2f%s", (uint64_t)(tally->running / (tally->runs ?: 1)),
		separator, floor(10000 * tally_coverage(tally)) / 100, separator);
	if (stat_metric(result, lines->counts, row, index, &ratio) && !ratio.implausible &&
	    !(ratio.flags & VOID_FLAGS) && stat_metrics_allow_ratio(lines->metrics, index, ratio.name))
		fprintf(lines->file, "%.3f%s%s\n", ratio.value, separator, ratio.perf_unit);
	else
		fprintf(lines->file, "%s\n", separator);

	if (flags || event->traits & PMCSHIM_TRAIT_UNLISTED)
		put_comment(lines, event->name, flags ? pmcshim_status_name(flags) : "unlisted");
}

/* A line that has only the last two fields. */
static void put_metric(const struct lines *lines, const struct pmcshim_metric *metric,
		       unsigned int row)
{
	const struct stat_options *options = lines->result->options;
	unsigned int flags;
	const double value = stat_metric_value(metric->formula, lines->result, lines->counts, row,
					       &flags);
	char *unit = xasprintf("%s  %s", metric->unit, metric_label(metric));

	begin_line(lines, row);
	for (int empty = 5 + !!options->cgroup + (options->repeats > 1); empty; empty--)
		fputs(lines->separator, lines->file);
	if (!isnan(value) && !(flags & VOID_FLAGS))
		fprintf(lines->file, "%.6g", value);
	fputs(lines->separator, lines->file);
	put_text(lines, unit);
	fputc('\n', lines->file);
	free(unit);
	if (flags)
		put_comment(lines, metric_label(metric), pmcshim_metric_status(flags));
}

void separated_lines(struct output *out, const struct stat_metrics *metrics,
		     const struct stat_result *result, const struct stat_counts *counts,
		     uint64_t time)
{
	const struct lines lines = {
		out->file, result->options->separator, metrics, result, counts, time
	};

	/* Where there are rows, perf has no total. */
	for (unsigned int i = 0; i < result->nr_events; i++) {
		const unsigned int last = stat_event_rows(result, i);

		for (unsigned int row = !!last; row <= last; row++)
			put_event(&lines, i, row);
	}
	for (size_t i = 0; i < stat_nr_metrics(metrics); i++) {
		const struct pmcshim_metric *metric = metrics->plan->metrics[i];
		const unsigned int last = stat_metric_rows(metric, result);

		for (unsigned int row = !!last; row <= last; row++)
			put_metric(&lines, metric, row);
	}
}
