// SPDX-License-Identifier: MIT
#include "base/energy.h"
#include "regions/cells.h"
#include "regions/totals.h"

/* With these flags, a number would mislead. */
#define VOID_FLAGS	(PMCSHIM_DISTURBED | PMCSHIM_NOT_COUNTED | PMCSHIM_NEGATIVE)

/* The sum is negative if a thread moved to a CPU whose time-stamp counter lags. */
static struct cell ticks_cell(const struct pmcshim_report *report,
			      const struct pmcshim_region *region, uint64_t ticks)
{
	if (!has_counts(region) || (int64_t)ticks < 0 || !(report->ns_per_tick > 0))
		return (struct cell){ .known = false };
	return (struct cell){ .known = true, .value = (uint64_t)((double)ticks * report->ns_per_tick) };
}

struct cell pmcshim_time_cell(const struct pmcshim_report *report,
			      const struct pmcshim_region *region)
{
	return ticks_cell(report, region, region->ticks);
}

struct cell pmcshim_elapsed_cell(const struct pmcshim_report *report,
				 const struct pmcshim_region *region)
{
	uint64_t ticks = region->shares ? 0 : region->ticks;

	for_each_share(share, region)
		ticks += share->slowest ? share->ticks : 0;
	return ticks_cell(report, region, ticks);
}

static int sum_value(const struct pmcshim_report *report, const struct pmcshim_region *region,
		     size_t index, uint64_t *value)
{
	int flags = pmcshim_words_value(region->words, report->nr_events, report->width, index, value);

	return flags | (int)pmcshim_energy_flags(report->events[index].traits, *value,
						 pmcshim_time_cell(report, region).value /
						 (region->sequence / 2 ?: 1));
}

/* Threads that run side by side all see the same package, so their values must not be added. */
static int package_value(const struct pmcshim_report *report, const struct pmcshim_region *row,
			 size_t index, uint64_t *value)
{
	int flags = row->side_by_side ? PMCSHIM_COARSE : 0;

	*value = 0;
	for_each_share(share, row) {
		uint64_t own = 0;

		if (share->slowest)
			flags |= sum_value(report, share, index, &own);
		*value += own;
	}
	return flags;
}

struct cell pmcshim_event_cell(const struct pmcshim_report *report,
			       const struct pmcshim_region *region, size_t index)
{
	const bool missed = region->missed || region->incomplete;
	int flags = region->flags | (has_counts(region) ? 0 : PMCSHIM_NOT_COUNTED);
	struct cell cell;

	flags |= region->partial >> index & 1 ? PMCSHIM_PARTIAL : 0;
	flags |= region->not_counted >> index & 1 ? PMCSHIM_NOT_COUNTED : 0;
	if (region->shares && report->events[index].traits & PMCSHIM_TRAIT_PACKAGE)
		flags |= package_value(report, region, index, &cell.value);
	else
		flags |= sum_value(report, region, index, &cell.value);
	cell.known = !(flags & VOID_FLAGS);
	cell.flags = flags;
	cell.status = pmcshim_status_name(flags);
	/* The value is right for the calls that were counted, but there were more. */
	if (!(flags & ~(PMCSHIM_SCALED | PMCSHIM_COARSE)) && (missed || region->unfinished))
		cell.status = missed ? PMCSHIM_STATUS_INCOMPLETE : PMCSHIM_STATUS_UNFINISHED;
	return cell;
}

void pmcshim_find_spread(const struct pmcshim_report *report, const struct pmcshim_region *row,
			 size_t index, struct cell spread[SPREADS])
{
	uint64_t least = UINT64_MAX, most = 0, n = 0;
	__uint128_t sum = 0;
	bool apart = true;

	for_each_share(share, row) {
		const uint64_t threads = share->threads + share->workers;
		const struct cell cell = index == TIME ? pmcshim_time_cell(report, share) :
							 pmcshim_event_cell(report, share, index);

		if (!cell.known)
			continue;
		least = cell.value < least ? cell.value : least;
		most = cell.value > most ? cell.value : most;
		apart = apart && threads == 1;
		sum += cell.value;
		n += threads;
	}
	spread[LEAST] = (struct cell){ .known = n && apart, .value = least };
	spread[MEAN] = (struct cell){ .known = n, .value = (uint64_t)((sum + n / 2) / (n ?: 1)) };
	spread[MOST] = (struct cell){ .known = n && apart, .value = most };
}

const struct pmcshim_region_counts *pmcshim_counts_of(const struct pmcshim_report *report,
						      const struct pmcshim_region *region,
						      struct pmcshim_region_counts *counts)
{
	counts->n = report->metrics ? report->nr_events : 0;
	counts->time_ns = pmcshim_elapsed_cell(report, region).value;
	counts->time_is_least = region->side_by_side;
	counts->status = region->missed || region->incomplete ? PMCSHIM_STATUS_INCOMPLETE :
			 region->unfinished ? PMCSHIM_STATUS_UNFINISHED : NULL;
	for (size_t i = 0; i < counts->n; i++) {
		struct cell cell = pmcshim_event_cell(report, region, i);

		counts->values[i] = (struct pmcshim_value){ .value = cell.value, .flags = cell.flags };
	}
	return counts;
}
