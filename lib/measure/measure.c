// SPDX-License-Identifier: MIT
/*
 * The cost of one call of a function. A round counts some calls of the function, and then as many
 * of a reference, through the same code. So the reads, the loop and the call itself drop out of
 * the difference. Rounds are short, and their median leaves out the few that an interrupt hits.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-measure.h>

#include "backend/request.h"
#include "base/clock.h"
#include "base/error.h"

#define DEFAULT_ROUNDS	21
#define ROUND_NS	100000
#define MOST_CALLS	4096	/* in a round, unless the caller chooses */

/* What the caller frees. The names follow the last event. */
struct block {
	struct pmcshim_measurement measurement;
	struct pmcshim_cost events[];
};

struct job {
	void (*function)(void *context);
	void (*reference)(void *context);
	void *context;
	struct pmcshim_options open;
	struct pmcshim_measurement *result;
	char *names_end;
	int64_t *differences;	/* a row of rounds for each event of the pass */

	/* The pass. */
	struct pmcshim_set *set;
	size_t nr_events;
	struct pmcshim_cost *costs[PMCSHIM_MAX_EVENTS];
};

/* One instruction, however the library is compiled. */
static __attribute__((naked)) void do_nothing(void *context __attribute__((unused)))
{
	__asm__("ret");
}

/* Not inlined, and blind to which function it calls, so that both get the same instructions. */
static __attribute__((noinline)) int count_calls(const struct job *job, void (*function)(void *),
						 uint64_t *counts)
{
	uint64_t before[PMCSHIM_MAX_EVENTS];
	int first, second;

	__asm__("" : "+r"(function));
	first = pmcshim_read_ordered(job->set, before, job->nr_events);
	for (uint32_t left = job->result->calls; left; left--)
		function(job->context);
	second = pmcshim_read_ordered(job->set, counts, job->nr_events);
	if (first < 0 || second < 0)
		return first < 0 ? first : second;
	for (size_t i = 0; i < job->nr_events; i++)
		counts[i] -= before[i];
	return first | second;
}

/* The first call is not timed: it pays for page faults and the dynamic linker. */
static void choose_calls(const struct job *job)
{
	uint32_t *calls = &job->result->calls;

	job->function(job->context);
	for (*calls = 1; *calls < MOST_CALLS; *calls *= 2) {
		uint64_t start = pmcshim_clock_ns(CLOCK_MONOTONIC);

		for (uint32_t i = 0; i < *calls; i++)
			job->function(job->context);
		if (pmcshim_clock_ns(CLOCK_MONOTONIC) - start >= ROUND_NS)
			break;
	}
}

/* A read gives the flags of the whole set. Those that have passed by now go to every event. */
static void assign_flags(const struct job *job, unsigned int flags)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	int lasting = pmcshim_read_values(job->set, -1, values, job->nr_events);

	for (size_t i = 0; i < job->nr_events; i++)
		job->costs[i]->flags |= lasting < 0 ? flags : values[i].flags | (flags & ~lasting);
}

static int run_round(const struct job *job, uint32_t round)
{
	uint64_t with[PMCSHIM_MAX_EVENTS], without[PMCSHIM_MAX_EVENTS];
	int first = count_calls(job, job->function, with), second;

	if (first < 0)
		return first;
	second = count_calls(job, job->reference, without);
	if (second < 0)
		return second;
	if (first | second)
		assign_flags(job, first | second);
	for (size_t i = 0; i < job->nr_events; i++)
		job->differences[i * job->result->rounds + round] = (int64_t)(with[i] - without[i]);
	return 0;
}

static int compare_differences(const void *a, const void *b)
{
	int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;

	return (left > right) - (left < right);
}

static void summarize(struct job *job, size_t index)
{
	size_t n = job->result->rounds, low = (n - 1) / 2, high = n / 2, quarter = n / 4;
	struct pmcshim_cost *cost = job->costs[index];
	int64_t *sorted = &job->differences[index * n];
	double calls = job->result->calls;

	qsort(sorted, n, sizeof(*sorted), compare_differences);
	cost->value = (double)(sorted[low] + sorted[high]) / 2 / calls;
	cost->spread = (double)(sorted[n - 1 - quarter] - sorted[quarter]) / calls;
	cost->min = (double)sorted[0] / calls;
	cost->max = (double)sorted[n - 1] / calls;
	cost->modes = pmcshim_event_modes(job->set, index);
	cost->traits = pmcshim_event_traits(job->set, index);
	cost->name = job->names_end;
	job->names_end = stpcpy(job->names_end, pmcshim_event_name(job->set, index)) + 1;
}

static int run_pass(struct job *job, const struct pmcshim_passes *passes, uint32_t pass,
		    struct pmcshim_error *err)
{
	int ret = pmcshim_open(&job->set, passes->lists[pass], &job->open, err);

	if (ret)
		return ret;
	for (size_t i = 0; i < pmcshim_nr_events(job->set) && !ret; i++)
		if (pmcshim_event_traits(job->set, i) & PMCSHIM_TRAIT_PACKAGE)
			ret = pmcshim_fail(err, -EOPNOTSUPP, "%.200s: a package event is too rough for one call; count a long run with `pmcread stat`",
					   pmcshim_event_name(job->set, i));
	if (ret) {
		pmcshim_close(job->set);
		return ret;
	}
	job->result->backend = pmcshim_backend(job->set);
	job->nr_events = 0;
	for (uint32_t i = 0; i < passes->nr_events; i++)
		if (passes->pass_of[i] == pass)
			job->costs[job->nr_events++] = &job->result->events[i];
	if (!job->result->calls)
		choose_calls(job);

	/* This round only warms the caches and predictors; the next takes its place. */
	ret = run_round(job, 0);
	for (uint32_t round = 0; round < job->result->rounds && !ret; round++)
		ret = run_round(job, round);
	for (size_t i = 0; i < job->nr_events && !ret; i++)
		summarize(job, i);
	pmcshim_close(job->set);
	return ret ? pmcshim_fail(err, ret, "cannot read the counts: %s", strerror(-ret)) : 0;
}

static int run_passes(struct job *job, const struct pmcshim_passes *passes,
		      const struct pmcshim_measure_options *options, struct pmcshim_error *err)
{
	size_t size = sizeof(struct block) + passes->nr_events * sizeof(struct pmcshim_cost);
	uint32_t rounds = options->rounds ?: DEFAULT_ROUNDS;
	struct block *block;
	int ret = 0;

	/* A name is a part of its event's spelling, so the lists have room for them all. */
	for (uint32_t pass = 0; pass < passes->nr_passes; pass++)
		size += strlen(passes->lists[pass]) + 1;
	block = calloc(1, size);
	if (!block)
		return pmcshim_no_memory(err);
	block->measurement = (struct pmcshim_measurement){
		.events = block->events,
		.nr_events = passes->nr_events,
		.passes = passes->nr_passes,
		.rounds = rounds,
		.calls = options->calls,
	};
	job->result = &block->measurement;
	job->names_end = (char *)&block->events[passes->nr_events];
	job->differences = calloc((size_t)passes->nr_events * rounds, sizeof(*job->differences));
	if (!job->differences)
		return pmcshim_no_memory(err);
	for (uint32_t pass = 0; pass < passes->nr_passes && !ret; pass++)
		ret = run_pass(job, passes, pass, err);
	free(job->differences);
	return ret;
}

int pmcshim_measure(struct pmcshim_measurement **result, const char *events,
		    void (*function)(void *context), void *context,
		    const struct pmcshim_measure_options *options, struct pmcshim_error *err)
{
	static const struct pmcshim_measure_options defaults = { .size = sizeof(defaults) };
	struct job job = { .function = function, .context = context };
	struct pmcshim_passes *passes;
	int ret;

	if (!result)
		return pmcshim_fail(err, -EINVAL, "the place for the result is NULL");
	*result = NULL;
	if (!function)
		return pmcshim_fail(err, -EINVAL, "the function to measure is NULL");
	options = options ?: &defaults;
	ret = pmcshim_check_options_size(options, sizeof(*options), "pmcshim_measure_options", err);
	if (ret)
		return ret;
	if (options->rounds > PMCSHIM_MAX_ROUNDS)
		return pmcshim_fail(err, -EINVAL, "options.rounds is %u, and the limit is %d",
				    options->rounds, PMCSHIM_MAX_ROUNDS);

	job.reference = options->reference ?: do_nothing;
	job.open = (struct pmcshim_options){
		.size = sizeof(job.open),
		.flags = PMCSHIM_OPEN_USER_DEFAULT | PMCSHIM_OPEN_ANY_COUNTER,
		.backend = options->backend,
	};
	ret = pmcshim_plan_passes(&passes, events, &job.open, 1, err) ?:
	      run_passes(&job, passes, options, err);
	free(passes);
	if (ret) {
		pmcshim_advise_multiplexing(err, NULL);
		free(job.result);
		return ret;
	}
	for (uint32_t i = 0; i < job.result->nr_events; i++)
		ret |= (int)job.result->events[i].flags;
	*result = job.result;
	return ret;
}
