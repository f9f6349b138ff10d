// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sysfs.h"
#include "measure/run_sets.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

static const char *const default_events[] = {
	"task-clock", "context-switches", "cpu-migrations", "page-faults",
	"cycles", "instructions", "branches", "branch-misses",
};

/* @pid is 0 for a set that only tries the events out, and never counts. */
static struct pmcshim_options open_options(const struct stat_result *result, int pid)
{
	const struct stat_options *options = result->options;
	struct pmcshim_options open = {
		.size = sizeof(open),
		.flags = PMCSHIM_OPEN_NO_RDPMC | PMCSHIM_OPEN_TENDED |
			 (options->no_split ? PMCSHIM_OPEN_NO_SPLIT : 0),
		.backend = result->backend ?: options->backend,
		.pid = pid || !options->nr_pids ? pid : options->pids[0],
	};
	unsigned int children = options->no_inherit ? 0 : PMCSHIM_OPEN_CHILDREN;

	switch (options->target) {
	case STAT_COMMAND:
		open.target = children ? PMCSHIM_TARGET_THREAD : PMCSHIM_TARGET_PROCESS;
		open.flags |= children | (pid && !options->delay_ms ? PMCSHIM_OPEN_ON_EXEC :
								      PMCSHIM_OPEN_DISABLED);
		break;
	case STAT_PROCESS:
		open.target = pid && options->per_thread ? PMCSHIM_TARGET_THREAD :
							   PMCSHIM_TARGET_PROCESS;
		open.flags |= children | PMCSHIM_OPEN_DISABLED;
		break;
	case STAT_THREAD:
		open.target = PMCSHIM_TARGET_THREAD;
		open.flags |= PMCSHIM_OPEN_DISABLED;
		break;
	case STAT_CPUS:
		open.target = options->cgroup ? PMCSHIM_TARGET_CGROUP : PMCSHIM_TARGET_CPUS;
		open.pid = options->cgroup_fd;
		open.cpus = options->cpus;
		open.flags |= PMCSHIM_OPEN_DISABLED;
		break;
	}
	return open;
}

static bool lacks_room(const struct pmcshim_error *err)
{
	return err->code == -ENOSPC || err->reason == PMCSHIM_REASON_COUNTERS_TAKEN ||
	       err->reason == PMCSHIM_REASON_PERF_OWNS_PMU;
}

static bool lacks_event(const struct pmcshim_error *err)
{
	return err->event >= 0 && (err->code == -ENOENT || err->code == -ENODEV ||
				   err->reason == PMCSHIM_REASON_EVENT_ABSENT ||
				   err->reason == PMCSHIM_REASON_NO_COUNTER);
}

static bool thread_has_ended(const struct stat_result *result, const struct pmcshim_options *open,
			     const struct pmcshim_error *err)
{
	return stat_splits_processes(result->options) && open->target == PMCSHIM_TARGET_THREAD &&
	       err->code == -ESRCH;
}

static NO_RETURN void die_of_refusal(struct pmcshim_error *err)
{
	pmcshim_advise_multiplexing(err, "leave out --no-multiplex, or use --exact");
	if (err->reason == PMCSHIM_REASON_PERF_OWNS_PMU && watchdog_is_on())
		die("%s; as root, --pause-watchdog frees one more", err->message);
	die("%s", err->message);
}

char *stat_default_events(const struct stat_options *options)
{
	char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(default_events); i++)
		if (options->target != STAT_CPUS || strcmp(default_events[i], "cpu-migrations") != 0)
			text_append(&list, ",", "%s", default_events[i]);
	return list;
}

/* Take event @position out of @list, if it is a default. Those lead the list, and are plain names. */
static bool drop_default(char *list, int position)
{
	char *name = list, *end = strchrnul(name, ',');

	if (position >= (int)ARRAY_SIZE(default_events))
		return false;
	for (; position && *end; position--) {
		name = end + 1;
		end = strchrnul(name, ',');
	}
	for (size_t i = 0; i < ARRAY_SIZE(default_events); i++) {
		const size_t length = end - name;

		if (!strncmp(name, default_events[i], length) && !default_events[i][length]) {
			end += *end == ',';
			memmove(name, end, strlen(end) + 1);
			return true;
		}
	}
	return false;
}

static bool lacks_pmu(void)
{
	struct pmcshim_processor *processor = open_processor(NULL);
	bool lacks = processor->no_pmu;

	pmcshim_processor_close(processor);
	return lacks;
}

/* Nobody asked for these by name, so those that the machine lacks are left out. */
static struct pmcshim_set *open_defaults(struct stat_plan *plan, struct stat_result *result,
					 const struct pmcshim_options *open)
{
	struct pmcshim_error err;
	struct pmcshim_set *set;
	char *list = xkeep(stat_default_events(result->options));

	while (pmcshim_open(&set, list, open, &err)) {
		if (thread_has_ended(result, open, &err))
			return NULL;
		if (!lacks_event(&err) || !drop_default(list, err.event) || !*list)
			die_of_refusal(&err);
	}
	plan->events = list;
	if (pmcshim_backend(set) == PMCSHIM_BACKEND_PERF && lacks_pmu())
		stat_note(result, "There is no PMU here, so only software events were counted; 'pmcread doctor' says more.");
	return set;
}

static struct pmcshim_set *open_all(struct stat_plan *plan, struct stat_result *result,
				    struct pmcshim_options open)
{
	const struct stat_options *options = result->options;
	const char *events = options->events ?: plan->events;
	struct pmcshim_error err;
	struct pmcshim_set *set;

	/* The defaults yield to a command that counts for itself. */
	if (options->exact || ((!options->events || options->with_defaults) && !options->no_multiplex))
		open.flags |= PMCSHIM_OPEN_MULTIPLEX;
	if (!events)
		return open_defaults(plan, result, &open);
	if (!pmcshim_open(&set, events, &open, &err))
		return set;

	if (lacks_room(&err) && !options->no_multiplex && !(open.flags & PMCSHIM_OPEN_MULTIPLEX)) {
		open.flags |= PMCSHIM_OPEN_MULTIPLEX;
		if (!pmcshim_open(&set, events, &open, &err))
			return set;
	}
	if (thread_has_ended(result, &open, &err))
		return NULL;
	die_of_refusal(&err);
}

static void describe_event(struct stat_event *event, const struct pmcshim_set *set,
			   unsigned int index)
{
	event->name = textf("%s", pmcshim_event_name(set, index));
	event->modes = pmcshim_event_modes(set, index);
	event->traits = pmcshim_event_traits(set, index);
	if (!pmcshim_part_name(set, index, 1) && pmcshim_part_weight(set, index, 0) == 1) {
		event->encoding = *pmcshim_part_event(set, index, 0);
		return;
	}
	for (unsigned int i = 0; pmcshim_part_name(set, index, i); i++) {
		event->parts[i].name = textf("%s", pmcshim_part_name(set, index, i));
		event->parts[i].weight = pmcshim_part_weight(set, index, i);
		event->nr_parts++;
	}
}

/* The first set settles the back end and the events for every later run. */
static void describe_set(struct stat_result *result, const struct pmcshim_set *set)
{
	const char *note = pmcshim_backend_note(set);

	result->backend = pmcshim_backend(set);
	if (note)
		result->backend_note = textf("%s", note);
	result->nr_events = pmcshim_nr_events(set);
	result->events = xcalloc(result->nr_events, sizeof(*result->events));
	for (unsigned int i = 0; i < result->nr_events; i++)
		describe_event(&result->events[i], set, i);
}

/* As in any multiplexed set, a counter that a spelling names must not cost a further run. */
static struct pmcshim_options pass_options(const struct stat_result *result, int pid)
{
	struct pmcshim_options open = open_options(result, pid);

	open.flags |= PMCSHIM_OPEN_ANY_COUNTER;
	return open;
}

static NO_RETURN void die_of_pass(struct pmcshim_error *err)
{
	pmcshim_advise_multiplexing(err, "leave out --exact");
	die("%s", err->message);
}

static void plan_passes(struct stat_plan *plan, struct stat_result *result)
{
	const struct stat_options *options = result->options;
	const struct pmcshim_options open = pass_options(result, 0);
	char *list = xstrdup(options->events ?: plan->events);
	struct stat_event *listed[PMCSHIM_MAX_EVENTS + 1] = {};
	struct pmcshim_error err;

	for (unsigned int i = 0; i < result->nr_events; i++)
		listed[i] = &result->events[i];
	/* A default that perf_event withholds from this user is reported as not counted. */
	while (pmcshim_plan_passes(&plan->passes, list, &open, 1, &err)) {
		if ((options->events && !options->with_defaults) || err.event < 0 ||
		    !(listed[err.event]->traits & PMCSHIM_TRAIT_SOFTWARE) || !drop_default(list, err.event))
			die_of_pass(&err);
		listed[err.event]->pass = STAT_NO_PASS;
		for (unsigned int i = err.event; i < PMCSHIM_MAX_EVENTS; i++)
			listed[i] = listed[i + 1];
	}
	for (unsigned int i = 0; listed[i]; i++)
		listed[i]->pass = plan->passes->pass_of[i];
	result->nr_passes = plan->passes->nr_passes;
	free(list);
}

/* All sets of a run need the same back end, and the module may refuse one target but not another. */
static void choose_backend(struct stat_result *result)
{
	const struct stat_options *options = result->options;

	for (unsigned int i = 1; i < options->nr_pids && !options->backend && !result->backend; i++) {
		struct pmcshim_options open = open_options(result, 0);
		struct pmcshim_set *set;

		open.pid = options->pids[i];
		if (pmcshim_open(&set, "task-clock", &open, NULL))
			continue;
		if (pmcshim_backend_note(set)) {
			result->backend = pmcshim_backend(set);
			result->backend_note = textf("%s", pmcshim_backend_note(set));
		}
		pmcshim_close(set);
	}
}

void stat_plan(struct stat_plan *plan, struct stat_result *result)
{
	choose_backend(result);
	*plan = (struct stat_plan){};
	result->nr_passes = 1;
	if (!result->options->exact)
		return;
	plan->model = open_all(plan, result, open_options(result, 0));
	describe_set(result, plan->model);
	plan_passes(plan, result);
}

struct pmcshim_set *stat_open(struct stat_plan *plan, unsigned int pass, struct stat_result *result,
			      int pid)
{
	struct pmcshim_error err;
	struct pmcshim_set *set;

	if (plan->passes) {
		const struct pmcshim_options open = pass_options(result, pid);

		if (pmcshim_open(&set, plan->passes->lists[pass], &open, &err) &&
		    !thread_has_ended(result, &open, &err))
			die_of_pass(&err);
		return set;
	}
	set = open_all(plan, result, open_options(result, pid));
	if (set && !result->events)
		describe_set(result, set);
	return set;
}

void stat_plan_free(struct stat_plan *plan)
{
	free(plan->passes);
	pmcshim_close(plan->model);
}
