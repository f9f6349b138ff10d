// SPDX-License-Identifier: MIT
#include <math.h>

#include <pmcshim-sample.h>

#include "base/names.h"
#include "perfdata/summary.h"
#include "util/text.h"

/*
 * Every run leaves some events without a sample, since it ends in the middle of a period on each
 * CPU. Only when both of these limits are passed does a report warn of a bias.
 */
#define FAIR_UNCOVERED_SHARE	0.1
#define FAIR_UNCOVERED_PERIODS	2
/* With fewer, chance alone moves a share of a half by over 14 points, one time in twenty. */
#define ENOUGH_SAMPLES		50

static const struct mode {
	const char *name;
	const char *phrase;
	const char *unit;
} modes[] = {
	[PMCSHIM_BY_OVERFLOW] = { "overflow", "counter overflow", "events" },
	[PMCSHIM_BY_TIMER] = { "timer", "timer", "ns" },
	[PMCSHIM_BY_IBS_OPS] = { "dispatched-ops", "IBS by dispatched ops", "ops" },
	[PMCSHIM_BY_IBS_CYCLES] = { "cycles", "IBS by cycles", "cycles" },
	[PMCSHIM_BY_IBS_FETCH] = { "fetch", "IBS by fetches", "fetches" },
	[PMCSHIM_BY_SOFTWARE] = { "software", "software event", "events" },
};

const char *summary_mode(const struct summary *summary)
{
	return summary->mode < ARRAY_SIZE(modes) ? modes[summary->mode].name : NULL;
}

void summary_filters(const struct summary *summary, const char *names[5])
{
	if (summary->content & PMCSHIM_SAMPLER_LOADS)
		*names++ = "loads";
	if (summary->content & PMCSHIM_SAMPLER_STORES)
		*names++ = "stores";
	if (summary->content & PMCSHIM_SAMPLER_MISSES)
		*names++ = "misses";
	if (summary->content & PMCSHIM_SAMPLER_L3_MISSES)
		*names++ = "l3-misses";
	*names = NULL;
}

bool summary_drops_hits(const struct summary *summary)
{
	return summary->min_latency ||
	       summary->content & (PMCSHIM_SAMPLER_MISSES | PMCSHIM_SAMPLER_L3_MISSES);
}

uint64_t summary_period(const struct summary *summary)
{
	uint64_t seen = summary->delivered + summary->thinned;

	return summary->frequency && seen ? summary->covered / seen : summary->period;
}

static uint64_t uncovered_events(const struct summary *summary)
{
	__uint128_t covered = (__uint128_t)summary->taken * summary_period(summary);

	return covered < summary->events ? summary->events - (uint64_t)covered : 0;
}

double summary_uncovered(const struct summary *summary)
{
	return summary->events ? (double)uncovered_events(summary) / (double)summary->events : NAN;
}

bool summary_is_biased(const struct summary *summary)
{
	return summary_uncovered(summary) > FAIR_UNCOVERED_SHARE &&
	       uncovered_events(summary) / FAIR_UNCOVERED_PERIODS > summary_period(summary);
}

void summary_print(FILE *file, const struct summary *summary, const char *event)
{
	static const struct mode unknown = { NULL, "unknown", "events" };
	const struct mode *mode = summary_mode(summary) ? &modes[summary->mode] : &unknown;
	const char *filters[5];

	fputs("event    ", file);
	pmcshim_text_put(file, event);
	fprintf(file, ", %s mode, %s back end\n", modes_name(summary->modes) ?: "unknown",
		backend_name(summary->backend) ?: "unknown");
	fprintf(file, "mode     %s, ", mode->phrase);
	if (summary->frequency)
		fprintf(file, "%s samples a second, mean ", grouped(summary->frequency));
	fprintf(file, "period %s", grouped(summary_period(summary)));
	if (summary->jitter)
		fprintf(file, " +- %s", grouped(summary->jitter));
	fprintf(file, " %s\n", mode->unit);

	summary_filters(summary, filters);
	if (filters[0] || summary->min_latency) {
		fputs("filter  ", file);
		for (const char **name = filters; *name; name++)
			fprintf(file, " %s", *name);
		if (summary->min_latency)
			fprintf(file, " latency >= %s cycles", grouped(summary->min_latency));
		fputc('\n', file);
	}

	fprintf(file, "samples  %s taken: %s delivered, %s filtered, %s lost", grouped(summary->taken),
		grouped(summary->delivered), grouped(summary->filtered), grouped(summary->lost));
	if (summary->throttles)
		fprintf(file, "; throttled %s times for %s ms", grouped(summary->throttles),
			grouped(summary->time_throttled / 1000000));
	fputc('\n', file);
	if (summary->thinned)
		fprintf(file, "thinned  %s of the filtered, to keep a long run small; -F or -c keeps all\n",
			grouped(summary->thinned));
	if (summary->events)
		fprintf(file, "counted  %s %s, of which no sample covers %.1f%%\n",
			grouped(summary->events), mode->unit, 100 * summary_uncovered(summary));
}

void summary_warnings(const struct summary *summary, struct strings *warnings)
{
	static const struct {
		unsigned int flag;
		const char *text;
	} flags[] = {
		{ PMCSHIM_DISTURBED,
		  "disturbed: perf, the NMI watchdog or another event had the hardware, so samples are missing; record fewer events at once, or stop the other user" },
		{ PMCSHIM_THROTTLED,
		  "throttled: sampling paused to keep the machine responsive; use a longer period" },
		{ PMCSHIM_PARTIAL, "partial: a core type without this event was not sampled" },
		{ PMCSHIM_HIDDEN, "hidden: sampling paused beside an unprivileged user of RDPMC" },
		{ PMCSHIM_DETACHED, "detached: a thread was left at a privileged exec" },
		{ PMCSHIM_MISSED_CHILD, "a new thread may not have been followed" },
		{ PMCSHIM_INTERRUPTED, "interrupted: a CPU went offline or slept" },
		{ PMCSHIM_LOSS_UNKNOWN,
		  "loss-unknown: a ring filled up, and this kernel does not tell exactly how many samples or task records that cost; use larger rings (-m)" },
	};
	unsigned int left = summary->flags;

	if (*summary->note)
		strings_add_once(warnings, summary->note);
	if (summary->lost)
		strings_add_once(warnings, "samples were lost because a ring was full; use larger rings (-m) or a longer period (-c)");
	if (summary->lost_task_records)
		strings_add_once(warnings, "task records were lost, so symbols may be missing or wrong; use larger rings (-m)");
	if (summary_is_biased(summary))
		strings_add_once(warnings, "uncovered: no sample covers over a tenth of the events, as perf_event starts a whole new period in each thread, so short-lived ones are missing; use a shorter period (-c), or the module");
	/* A sample of every event is a count, and exact however small it is. */
	if (summary->ending == ENDING_COMPLETE && summary->taken && summary->samples < ENOUGH_SAMPLES &&
	    summary_period(summary) > 1)
		strings_add_once(warnings, "too few samples: with fewer than 50, the shares are mostly chance; record a longer run, or sample more often with -F or -c");
	if (summary->heap == HEAP_EMPTY)
		strings_add_once(warnings, "--heap saw no block of 1,024 bytes or more; it needs a dynamically linked 64-bit program that is not set-uid, and takes malloc() from a library");
	if (summary->heap == HEAP_INCOMPLETE)
		strings_add_once(warnings, "--heap missed some blocks, so their names may be missing or wrong: a process was stopped, overwrote the log, ran in a pid namespace, or has an allocator without malloc_usable_size()");
	if (summary->heap == HEAP_NOT_ALL_PROCESSES)
		strings_add_once(warnings, "--heap did not reach every process, so some blocks have no names; pmcread record lists those processes as it ends");
	if (summary->traits & PMCSHIM_TRAIT_UNLISTED)
		strings_add_once(warnings, "the vendor does not list this event's encoding");
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (left & flags[i].flag)
			strings_add_once(warnings, flags[i].text);
		left &= ~flags[i].flag;
	}
	if (left)
		strings_add_once(warnings, "the samples carry a flag that this version of pmcread does not know");
}
