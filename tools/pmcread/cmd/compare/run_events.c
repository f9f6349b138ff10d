// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "cmd/compare/run_events.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/text.h"

static const char *const default_events[] = {
	"instructions:u", "cycles:u", "branches:u", "branch-misses:u", "page-faults",
};

static struct pmcshim_options open_options(const struct plan *plan, unsigned int flags)
{
	return (struct pmcshim_options){
		.size = sizeof(struct pmcshim_options),
		.flags = flags | PMCSHIM_OPEN_USER_DEFAULT | PMCSHIM_OPEN_ANY_COUNTER |
			 PMCSHIM_OPEN_NO_RDPMC,
		.backend = plan->backend,
	};
}

/* A set that only tells about its events, and never counts. */
static struct pmcshim_set *open_model(const struct plan *plan, const char *events)
{
	struct pmcshim_options options = open_options(plan, PMCSHIM_OPEN_MULTIPLEX |
							    PMCSHIM_OPEN_DISABLED);
	struct pmcshim_error err;
	struct pmcshim_set *set;

	if (pmcshim_open(&set, events, &options, &err))
		die_pointing_to_rig(&err);
	return set;
}

static int make_passes(struct plan *plan, const char *events, unsigned int sets,
		       struct pmcshim_error *err)
{
	struct pmcshim_options options = open_options(plan, 0);

	free(plan->passes);
	return pmcshim_plan_passes(&plan->passes, events, &options, sets, err);
}

/* Nobody asked for these by name, so one that the machine lacks or has no room for is left out. */
static int choose_defaults(struct plan *plan, unsigned int sets, struct pmcshim_error *err)
{
	bool left_out[ARRAY_SIZE(default_events)] = {};

	for (;;) {
		size_t listed[ARRAY_SIZE(default_events)], n = 0;
		int ret;

		free(plan->events);
		plan->events = NULL;
		for (size_t i = 0; i < ARRAY_SIZE(default_events); i++) {
			if (left_out[i])
				continue;
			text_append(&plan->events, ",", "%s", default_events[i]);
			listed[n++] = i;
		}
		ret = make_passes(plan, plan->events, sets, err);
		if (ret && (n == 1 || !err->event))
			return ret;
		if (ret)
			left_out[listed[err->event > 0 ? (size_t)err->event : n - 1]] = true;
		else if (plan->passes->nr_passes == 1)
			return 0;
		for (size_t i = 0; !ret && i < n; i++)
			left_out[listed[i]] = plan->passes->pass_of[i];
	}
}

static int choose_passes(struct plan *plan, unsigned int sets, struct pmcshim_error *err)
{
	return plan->defaults ? choose_defaults(plan, sets, err) :
				make_passes(plan, plan->events, sets, err);
}

/* What the PMU is told to count, such as "0xc4 -1*0x20c4", with core types side by side. */
static char *format_definition(const struct pmcshim_set *set, size_t index)
{
	const struct pmcshim_event *part;
	char *text = NULL;

	for (size_t i = 0; (part = pmcshim_part_event(set, index, i)); i++) {
		const char *separator = " ";
		int weight = pmcshim_part_weight(set, index, i);

		if (weight != 1) {
			text_append(&text, separator, "%d*", weight);
			separator = "";
		}
		if (part->type != PMCSHIM_EVENT_HARDWARE) {
			text_append(&text, separator, "software%llu", part->on[0].config);
			continue;
		}
		for (unsigned int type = 0; type < PMCSHIM_MAX_CORE_TYPES; type++) {
			if (!(part->core_types >> type & 1))
				continue;
			text_append(&text, separator, "%#llx", part->on[type].config);
			if (part->on[type].extra)
				text_append(&text, "+", "%#llx", part->on[type].extra);
			separator = "/";
		}
	}
	return text;
}

static void describe_events(struct plan *plan, const struct pmcshim_set *set,
			    struct comparison *comparison)
{
	plan->nr_shown = plan->metrics.library ? plan->metrics.library->first_event :
						 pmcshim_nr_events(set);
	for (size_t i = 0; i < pmcshim_nr_events(set); i++) {
		unsigned int traits = pmcshim_event_traits(set, i);
		char *definition = format_definition(set, i);

		plan->unlisted[i] = traits & PMCSHIM_TRAIT_UNLISTED;
		plan->quantities[i] = (struct quantity){
			.kind = QUANTITY_EVENT,
			.name = comparison_text(comparison, pmcshim_event_name(set, i)),
			.modes = event_modes_name(pmcshim_event_modes(set, i), traits),
			.unit = unit_name(traits),
			.definition = comparison_text(comparison, definition),
			.decides = !plan->defaults || !i,
		};
		free(definition);
		for (size_t earlier = 0; earlier < i && i < plan->nr_shown; earlier++)
			if (plan->quantities[earlier].name == plan->quantities[i].name)
				die("%s is named twice; leave one out", plan->quantities[i].name);
	}
}

static void describe_choice(struct plan *plan, struct comparison *comparison)
{
	struct pmcshim_set *set = open_model(plan, plan->events);

	describe_events(plan, set, comparison);
	pmcshim_close(set);
}

void plan_make(struct plan *plan, const struct compare_request *request, const char *core_type,
	       struct comparison *comparison)
{
	const char *events = request->events ?: default_events[0];
	struct pmcshim_error err;
	struct pmcshim_set *set;

	*plan = (struct plan){ .defaults = !request->events && !request->metrics };
	if (request->metrics) {
		metrics_open(&plan->metrics, request->metrics, events, core_type, comparison);
		events = plan->metrics.library->events;
	}
	plan->events = xstrdup(events);

	/* This settles the back end, so that no pair has a run on each. */
	set = open_model(plan, plan->events);
	plan->backend = pmcshim_backend(set);
	if (pmcshim_backend_note(set))
		comparison_note(comparison, "Counted through perf_event: %s.",
				pmcshim_backend_note(set));
	if (choose_passes(plan, 1, &err))
		die("%s", err.message);
	describe_choice(plan, comparison);
	pmcshim_close(set);
}

void plan_leave_room(struct plan *plan, struct comparison *comparison)
{
	struct pmcshim_error err;

	if (choose_passes(plan, 2, &err))
		die("there is no room to count both the command and its regions, so add --no-regions: %s",
		    err.message);
	describe_choice(plan, comparison);
}

struct quantity *plan_quantities(const struct plan *plan, size_t *n)
{
	size_t nr_metrics = plan->metrics.library ? plan->metrics.library->nr_metrics : 0;
	struct quantity *all = xcalloc(plan->nr_shown + nr_metrics, sizeof(*all));

	memcpy(all, plan->quantities, plan->nr_shown * sizeof(*all));
	*n = plan->nr_shown;
	for (size_t i = 0; i < nr_metrics; i++)
		*n += metrics_quantity(&plan->metrics, i, &all[*n]);
	return all;
}

struct pass plan_pass(const struct plan *plan, size_t index)
{
	struct pass pass = { .list = plan->passes->lists[index] };

	for (size_t i = 0; i < plan->passes->nr_events; i++) {
		if (plan->passes->pass_of[i] != index)
			continue;
		pass.events[pass.nr_events++] = i;
		pass.nr_shown += i < plan->nr_shown;
	}
	/* With a software event among them, each region would cost system calls. */
	pass.region_list = plan->defaults ? default_events[0] : pass.list;
	pass.nr_region_events = plan->defaults ? 1 : pass.nr_events;
	return pass;
}

struct pmcshim_set *plan_open(const struct plan *plan, const struct pass *pass, int pid)
{
	struct pmcshim_options options = open_options(plan, PMCSHIM_OPEN_ON_EXEC |
							    PMCSHIM_OPEN_CHILDREN |
							    PMCSHIM_OPEN_TENDED);
	struct pmcshim_error err;
	struct pmcshim_set *set;

	options.pid = pid;
	if (pmcshim_open(&set, pass->list, &options, &err))
		die("%s", err.message);
	return set;
}

void plan_free(struct plan *plan)
{
	free(plan->events);
	free(plan->passes);
	metrics_close(&plan->metrics);
}
