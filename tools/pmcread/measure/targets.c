// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "base/cpus.h"
#include "base/sysfs.h"
#include "base/threads.h"
#include "measure/targets.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/message.h"

/* Attempts to attach to each thread of a process while no new one starts. */
#define ATTACH_TRIES	8

static const struct pmcshim_value not_counted = { .flags = PMCSHIM_NOT_COUNTED };

static void add_set(struct stat_targets *targets, int pid, struct pmcshim_set *set)
{
	targets->at = xreallocarray(targets->at, targets->n + 1, sizeof(*targets->at));
	targets->at[targets->n++] = (struct stat_target_set){ pid, set };
}

static void close_from(struct stat_targets *targets, unsigned int first)
{
	while (targets->n > first)
		pmcshim_close(targets->at[--targets->n].set);
}

/* Returns false if a thread appeared meanwhile: its creator's set may or may not follow it. */
static bool add_threads(struct stat_targets *targets, struct stat_plan *plan, unsigned int pass,
			struct stat_result *result, int pid)
{
	const unsigned int first = targets->n;
	int *tids, n = pmcshim_list_threads(&tids, pid);
	bool settled;

	if (n < 0)
		die("cannot list the threads of process %d: %s", pid, strerror(-n));
	for (int i = 0; i < n; i++) {
		struct pmcshim_set *set = stat_open(plan, pass, result, tids[i]);

		if (set)
			add_set(targets, tids[i], set);
	}
	if (targets->n == first)
		die("pid %d: %s", pid, pmcshim_reason_text(PMCSHIM_REASON_NO_TASK));
	settled = !pmcshim_has_new_thread(pid, tids, n);
	free(tids);
	return settled;
}

static void add_process_by_thread(struct stat_targets *targets, struct stat_plan *plan,
				  unsigned int pass, struct stat_result *result, int pid)
{
	const unsigned int first = targets->n;

	for (int tries = 1; !add_threads(targets, plan, pass, result, pid); tries++) {
		if (tries == ATTACH_TRIES) {
			targets->flags |= PMCSHIM_MISSED_CHILD;
			return;
		}
		close_from(targets, first);
	}
}

static void add_row(struct stat_result *result, struct stat_row row)
{
	result->rows = xreallocarray(result->rows, result->nr_rows + 1, sizeof(row));
	result->rows[result->nr_rows++] = row;
}

static void add_cpu_rows(struct stat_result *result)
{
	const char *list = result->options->cpus;
	struct pmcshim_error err;
	struct pmcshim_cpus cpus;

	if (list ? pmcshim_cpus_parse(&cpus, list, &err) : pmcshim_cpus_online(&cpus, &err))
		die("%s", err.message);
	for (int cpu = -1; (cpu = pmcshim_cpus_next(&cpus, cpu)) >= 0;)
		add_row(result, (struct stat_row){ .cpu = cpu });
}

static void add_thread_row(struct stat_result *result, int tid)
{
	struct stat_row row = { .cpu = -1, .tid = tid };
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/comm", tid);
	pmcshim_sysfs_text(path, row.name, sizeof(row.name));
	add_row(result, row);
}

void targets_open(struct stat_targets *targets, struct stat_plan *plan, unsigned int pass,
		  struct stat_result *result, int command_pid)
{
	const struct stat_options *options = result->options;

	*targets = (struct stat_targets){};
	if (!options->nr_pids)
		add_set(targets, 0, stat_open(plan, pass, result,
					      options->target == STAT_COMMAND ? command_pid : 0));
	for (unsigned int i = 0; i < options->nr_pids; i++) {
		const int pid = options->pids[i];

		if (stat_splits_processes(options))
			add_process_by_thread(targets, plan, pass, result, pid);
		else
			add_set(targets, pid, stat_open(plan, pass, result, pid));
	}

	if (result->counts.tallies)
		return;
	if (options->per_cpu)
		add_cpu_rows(result);
	for (unsigned int i = 0; options->per_thread && i < targets->n; i++)
		add_thread_row(result, targets->at[i].pid);
	result->counts.tallies = xcalloc((size_t)(1 + result->nr_rows) * result->nr_events,
					 sizeof(*result->counts.tallies));
}

void targets_switch(const struct stat_targets *targets, bool on)
{
	for (unsigned int i = 0; i < targets->n; i++) {
		struct pmcshim_set *set = targets->at[i].set;
		int ret = on ? pmcshim_enable(set) : pmcshim_disable(set);

		if (ret)
			die("cannot %s the counters: %s", on ? "start" : "stop", strerror(-ret));
	}
}

/* If only some of the sets had a counter, the sum is an estimate. */
static void add_value(struct pmcshim_value *sum, const struct pmcshim_value *value)
{
	const bool some = (sum->flags ^ value->flags) & PMCSHIM_NOT_COUNTED;

	sum->value += value->value;
	sum->raw += value->raw;
	sum->time_enabled += value->time_enabled;
	sum->time_running += value->time_running;
	sum->flags |= value->flags;
	if (some)
		sum->flags = (sum->flags & ~PMCSHIM_NOT_COUNTED) | PMCSHIM_SCALED;
}

void targets_read(const struct stat_targets *targets, const struct stat_result *result,
		  unsigned int row, struct pmcshim_value values[PMCSHIM_MAX_EVENTS])
{
	const struct stat_row *only = row ? &result->rows[row - 1] : NULL;
	struct pmcshim_value own[PMCSHIM_MAX_EVENTS];
	bool first = true;

	for (size_t i = 0; i < PMCSHIM_MAX_EVENTS; i++)
		values[i] = not_counted;
	for (const struct stat_target_set *t = targets->at; t < targets->at + targets->n; t++) {
		if (only && only->tid && only->tid != t->pid)
			continue;
		check_read(pmcshim_read_values(t->set, only ? only->cpu : -1, own, ARRAY_SIZE(own)));
		for (size_t i = 0; i < pmcshim_nr_events(t->set); i++) {
			/* Every set sees the same package, and no row has a share of it. */
			if (pmcshim_event_traits(t->set, i) & PMCSHIM_TRAIT_PACKAGE && (only || !first))
				continue;
			own[i].flags |= targets->flags;
			if (first)
				values[i] = own[i];
			else
				add_value(&values[i], &own[i]);
		}
		first = false;
	}
}

void targets_read_parts(const struct stat_targets *targets, unsigned int event,
			struct pmcshim_value parts[PMCSHIM_MAX_PARTS])
{
	struct pmcshim_value own[PMCSHIM_MAX_PARTS];

	for (unsigned int t = 0; t < targets->n; t++) {
		int n = pmcshim_read_parts(targets->at[t].set, event, t ? own : parts, ARRAY_SIZE(own));

		check_read(n);
		for (int i = 0; i < n; i++) {
			if (t)
				add_value(&parts[i], &own[i]);
			parts[i].flags |= targets->flags;
		}
	}
}

int targets_tend(const struct stat_targets *targets)
{
	int soonest = -1;

	for (unsigned int i = 0; i < targets->n; i++)
		soonest = stat_sooner(soonest, pmcshim_tend(targets->at[i].set));
	return soonest;
}

void targets_close(struct stat_targets *targets)
{
	close_from(targets, 0);
	free(targets->at);
}
