// SPDX-License-Identifier: MIT
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/request.h"
#include "papi/counters.h"
#include "sample/sampler.h"

#define for_each_part(part, set) \
	for (struct papi_part *part = &(set)->first; part; part = part->next)

static bool on_same_cpu(const struct papi_qualifiers *a, const struct papi_qualifiers *b)
{
	return a->has_cpu == b->has_cpu && a->cpu == b->cpu;
}

/* How many of the members from @first on can share a stopwatch. */
static int part_length(const struct papi_set *set, int first)
{
	const struct papi_member *members = &set->members[first];
	int n = 0, events = 0;

	for (; first + n < set->nr_members; n++) {
		events += members[n].nr_terms;
		if (events > PMCSHIM_MAX_EVENTS ||
		    !on_same_cpu(&members[n].qualifiers, &members->qualifiers))
			break;
	}
	return n;
}

static int choose_options(struct pmcshim_options *options, struct papi_part *part,
			  const struct papi_set *set, const struct papi_qualifiers *qualifiers)
{
	int cpu = set->state & PAPI_CPU_ATTACHED ? (int)set->cpu : sched_getcpu();

	*options = (struct pmcshim_options){ .flags = PMCSHIM_OPEN_USER_DEFAULT, .pid = set->tid };
	options->flags |= (set->inherit ? PMCSHIM_OPEN_CHILDREN : 0) |
			  (set->state & PAPI_MULTIPLEXING ? PMCSHIM_OPEN_MULTIPLEX : 0);
	if (set->state & PAPI_CPU_ATTACHED || set->granularity == PAPI_GRN_SYS) {
		options->target = PMCSHIM_TARGET_CPUS;
	} else {
		if (!qualifiers->has_cpu)
			return PAPI_OK;
		if (set->inherit)
			return papi_errorf(PAPI_ENOSUPP,
					   "an inherited set cannot have an event with cpu=");
		options->backend = PMCSHIM_BACKEND_PERF;
		options->flags = PMCSHIM_OPEN_USER_DEFAULT | PMCSHIM_OPEN_ONE_CPU |
				 PMCSHIM_OPEN_NO_RDPMC;
	}
	snprintf(part->cpu_list, sizeof(part->cpu_list), "%d",
		 qualifiers->has_cpu ? qualifiers->cpu : cpu);
	options->cpus = part->cpu_list;
	return PAPI_OK;
}

/* Define @part, and as many after it as the members from @first on need. */
static int define_parts(struct papi_set *set, struct papi_part *part, int first)
{
	const int n = part_length(set, first);
	struct pmcshim_options options;
	struct pmcshim_error err;
	char *text;
	int ret = choose_options(&options, part, set, &set->members[first].qualifiers);

	if (ret)
		return ret;
	text = papi_members_spell(&set->members[first], n, set->domain);
	if (!text)
		return papi_error(PAPI_ENOMEM);
	ret = pmcshim_stopwatch_define(&part->watch, text, &options, &err);
	free(text);
	if (ret)
		return papi_error_from(&err);
	if (first + n == set->nr_members)
		return PAPI_OK;
	part->next = calloc(1, sizeof(*part->next));
	return part->next ? define_parts(set, part->next, first + n) : papi_error(PAPI_ENOMEM);
}

int papi_counters_define(struct papi_set *set)
{
	int ret = define_parts(set, &set->first, 0);

	if (ret)
		papi_counters_clear(set);
	return ret;
}

void papi_counters_clear(struct papi_set *set)
{
	pmcshim_stopwatch_clear(&set->first.watch);
	while (set->first.next) {
		struct papi_part *part = set->first.next;

		set->first.next = part->next;
		pmcshim_stopwatch_clear(&part->watch);
		free(part);
	}
}

int papi_counters_start(struct papi_set *set, struct pmcshim_error *err)
{
	int ret;

	for_each_member(member, set) {
		ret = member->counter ? pmcshim_sampler_count(member->counter, &member->base) : 0;
		if (ret < 0)
			return pmcshim_fail(err, ret, "cannot read the counter of %s: %s",
					    member->name, strerror(-ret));
	}
	for_each_part(part, set) {
		ret = pmcshim_stopwatch_start(&part->watch, err);
		if (ret) {
			papi_counters_close(set);
			return ret;
		}
	}
	return 0;
}

int papi_counters_begin(struct papi_set *set)
{
	struct pmcshim_error err;
	int ret = set->first.watch.events ? PAPI_OK : papi_counters_define(set);

	if (ret)
		return ret;
	return papi_counters_start(set, &err) ? papi_error_from(&err) : PAPI_OK;
}

void papi_counters_stop(struct papi_set *set)
{
	for_each_part(part, set)
		pmcshim_stopwatch_stop(&part->watch);
}

void papi_counters_close(struct papi_set *set)
{
	for_each_part(part, set)
		pmcshim_stopwatch_close(&part->watch);
}

/* The first error, or else all the flags. */
static int merge_results(int so_far, int result)
{
	if (so_far < 0)
		return so_far;
	return result < 0 ? result : so_far | result;
}

static int read_all(struct papi_set *set, uint64_t *values, bool reset)
{
	uint64_t *next = values;
	int ret = 0;

	for_each_part(part, set) {
		ret = merge_results(ret, reset ? pmcshim_stopwatch_lap(&part->watch, next, ~0) :
						 pmcshim_stopwatch_read(&part->watch, next));
		next += part->watch.n;
	}
	for_each_member(member, set) {
		uint64_t now = member->base;

		if (!member->counter)
			continue;
		ret = merge_results(ret, pmcshim_sampler_count(member->counter, &now));
		values[member - set->members] = now - member->base;
		if (reset && ret >= 0)
			member->base = now;
	}
	return ret;
}

int papi_counters_read(struct papi_set *set, uint64_t *values)
{
	return read_all(set, values, false);
}

int papi_counters_lap(struct papi_set *set, uint64_t *values, int tolerated)
{
	int ret;

	if (!set->first.next && !(set->state & PAPI_OVERFLOWING))
		return pmcshim_stopwatch_lap(&set->first.watch, values, tolerated);
	/* Look first, or one part would lose its counts for the sake of a flag on another. */
	ret = read_all(set, values, false);
	return ret < 0 || ret & ~tolerated ? ret : read_all(set, values, true);
}

int papi_counters_write(struct papi_set *set, const uint64_t *values)
{
	int ret = 0;

	for_each_part(part, set) {
		ret = merge_results(ret, pmcshim_stopwatch_write(&part->watch, values));
		values += part->watch.n;
	}
	return ret;
}
