// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>

#include "cmd/compare/judge.h"
#include "util/memory.h"

static const struct interval unknown = { NAN, NAN, NAN };

/* The deciding rows share the risk, so that a gate on many is no likelier to raise a false alarm. */
static double deciding_risk(const struct comparison *comparison)
{
	size_t n = 0;

	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next)
		for_each_row(row, scope)
			n += row->quantity.decides;
	return INTERVAL_RISK / (double)(n ?: 1);
}

size_t judge_least_pairs(const struct comparison *comparison)
{
	return interval_least_pairs(deciding_risk(comparison));
}

/* Why there is no ratio to take, or NULL. */
static const char *gap_in(const struct series *series, size_t runs)
{
	for (size_t i = 0; i < runs; i++) {
		if (i >= series->n || isnan(series->values[i]))
			return STATUS_INTERMITTENT;
		if (series->values[i] < 0)
			return STATUS_BELOW_ZERO;
	}
	return NULL;
}

const char *series_status(const struct series *series, size_t runs)
{
	return series->status ?: gap_in(series, runs);
}

static const char *row_status(const struct comparison *comparison, const struct row *row)
{
	if (!row->sides[SIDE_A].n)
		return STATUS_ONLY_B;
	if (!row->sides[SIDE_B].n)
		return STATUS_ONLY_A;
	return series_status(&row->sides[SIDE_A], comparison->runs[SIDE_A]) ?:
	       series_status(&row->sides[SIDE_B], comparison->runs[SIDE_B]);
}

static double series_median(const struct series *series, size_t runs, double *scratch)
{
	size_t n = 0;

	for (size_t i = 0; i < runs && i < series->n; i++)
		if (!isnan(series->values[i]))
			scratch[n++] = series->values[i];
	return n ? median_of(scratch, n) : NAN;
}

/* A baseline's runs are independent of today's, so its n-th run may pair with the n-th of those. */
static struct interval interval_of_pairs(const struct comparison *comparison, const struct row *row,
					 double risk, double *scratch)
{
	const size_t *runs = comparison->runs;
	size_t n = runs[SIDE_A] < runs[SIDE_B] ? runs[SIDE_A] : runs[SIDE_B];

	for (size_t i = 0; i < n; i++)
		scratch[i] = ratio_of(row->sides[SIDE_A].values[i], row->sides[SIDE_B].values[i]);
	return n ? interval_of(scratch, n, risk) : unknown;
}

/* A report keeps only the extremes of its n runs. They miss the median with a chance of 2^(1-n). */
static struct interval interval_of_reports(struct comparison *comparison, const struct row *row,
					   double risk)
{
	const struct series *a = &row->sides[SIDE_A], *b = &row->sides[SIDE_B];
	struct interval interval = { ratio_of(a->values[0], b->values[0]), NAN, NAN };
	size_t needed = 1;

	while (ldexp(2, 1 - (int)needed) > risk)
		needed++;
	if (a->runs < needed || b->runs < needed) {
		if (row->quantity.decides && row->quantity.repeatable)
			comparison_note(comparison, "The reports have too few runs to show noise, so user-mode instructions and branches are taken to have none.");
		else if (row->quantity.decides)
			comparison_note(comparison, "Only user-mode instructions and branches get a verdict from so few runs; for other events, save 'pmcread stat -r %zu --json'.",
					needed);
		if (!row->quantity.repeatable)
			return interval;
	}
	interval.low = ratio_of(a->max, b->min);
	interval.high = ratio_of(a->min, b->max);
	return interval;
}

static void judge_row(struct comparison *comparison, struct row *row, double risk, double *scratch)
{
	for (enum side side = SIDE_A; side < NR_SIDES; side++)
		row->medians[side] = series_median(&row->sides[side], comparison->runs[side],
						   scratch);
	row->status = row_status(comparison, row);
	if (row->status)
		row->interval = unknown;
	else if (comparison->from_reports)
		row->interval = interval_of_reports(comparison, row, risk);
	else
		row->interval = interval_of_pairs(comparison, row, risk, scratch);
	row->higher_is_better = comparison_maximizes(comparison, &row->quantity);
	row->verdict = verdict_of(&row->interval, comparison->margin, row->higher_is_better);
}

struct outcome judge_rows(struct comparison *comparison)
{
	double *scratch = xcalloc(comparison->runs[SIDE_A] + comparison->runs[SIDE_B],
				  sizeof(*scratch));
	double risk = deciding_risk(comparison);
	unsigned int verdicts = 0;
	bool open = false;

	for (struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			judge_row(comparison, row, row->quantity.decides ? risk : INTERVAL_RISK,
				  scratch);
			if (!row->quantity.decides)
				continue;
			verdicts |= 1U << row->verdict;
			open |= row->verdict == VERDICT_INCONCLUSIVE && !row->status;
		}
	}
	free(scratch);

	if (verdicts & 1U << VERDICT_WORSE)
		return (struct outcome){ VERDICT_WORSE, true };
	if (verdicts & 1U << VERDICT_INCONCLUSIVE || !verdicts)
		return (struct outcome){ VERDICT_INCONCLUSIVE, !open };
	return (struct outcome){ verdicts & 1U << VERDICT_BETTER ? VERDICT_BETTER : VERDICT_SAME,
				 true };
}
