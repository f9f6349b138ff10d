// SPDX-License-Identifier: MIT
/*
 * The public calls that plan metrics. They take these steps:
 *
 *	wish.c		a list		-> a recipe for each metric and core type
 *	grammar.c	its text	-> a tree, with scope.c saying what each name means
 *	grouping.c	the trees	-> groups of events that fit on the counters
 *
 * Each tree is then written as a formula over the positions of those events, for value.c.
 */
#include <stdlib.h>
#include <string.h>

#include <pmcshim-metrics.h>

#include "base/buffer.h"
#include "base/sysfs.h"
#include "events/processor.h"
#include "events/syntax/hints.h"
#include "metrics/grouping.h"

#define FIXED_CYCLES	(1ULL << (PMCSHIM_FIXED_BASE + 1))

struct plan {
	struct pmcshim_metrics public;
	struct pmcshim_metric *metrics;
	const struct pmcshim_metric **pointers;
	struct pmcshim_strings strings;
};

struct planner {
	struct pmcshim_wishes wishes;
	struct pmcshim_machine spare;	/* the scope's, less the watchdog's counter */
	struct pmcshim_grouping grouping;
	struct plan *plan;
	struct pmcshim_error err;
	bool unlisted;			/* an input of the tree that is being written */
};

static void leave_watchdog_a_counter(struct pmcshim_machine *machine)
{
	for_each_type(type, all_types(machine)) {
		__u64 usable = pmcshim_pmu_usable(&machine->types[type]);

		machine->types[type].core.foreign |= usable & FIXED_CYCLES ?: usable & -usable;
	}
}

static struct planner *planner_new(const struct pmcshim_processor *processor)
{
	struct planner *planner = calloc(1, sizeof(*planner));

	if (!planner)
		return NULL;
	planner->spare = processor ? *pmcshim_processor_machine(processor) : *pmcshim_machine_host();
	pmcshim_scope_init(&planner->wishes.scope, &planner->spare, &planner->err);
	if (!processor && watchdog_is_on())
		leave_watchdog_a_counter(&planner->spare);
	planner->grouping.scope = &planner->wishes.scope;
	planner->grouping.machine = &planner->spare;
	return planner;
}

/* Passes on @ret. */
static int planner_free(struct planner *planner, int ret, struct pmcshim_error *err)
{
	if (ret && err)
		*err = planner->err;
	pmcshim_scope_free(&planner->wishes.scope);
	free(planner->wishes.at);
	free(planner);
	return ret;
}

static void put_name(FILE *file, const struct pmcshim_node *node, void *context)
{
	const struct planner *planner = context;

	fputs(planner->wishes.scope.inputs.at[node->input].spelling, file);
}

static void put_position(FILE *file, const struct pmcshim_node *node, void *context)
{
	struct planner *planner = context;
	const struct pmcshim_input *input = &planner->wishes.scope.inputs.at[node->input];
	bool typed = planner->spare.nr_types > 1 && pmcshim_after(input->name, "cpu_");

	if (node->group < 0) {
		fputs("NaN", file);
		return;
	}
	fprintf(file, "%s%c%u%s", typed ? "on_type(" : "", INPUT_MARK,
		planner->plan->public.first_event + pmcshim_group_position(&planner->grouping, node),
		typed ? ")" : "");
	planner->unlisted |= !!(input->program->formulas->traits & PMCSHIM_TRAIT_UNLISTED);
}

static const char *write_tree(struct planner *planner, int root, pmcshim_put_input_fn *put_input)
{
	return pmcshim_strings_keep(&planner->plan->strings,
				    pmcshim_node_text(&planner->wishes.scope.nodes, root, put_input,
						      planner));
}

static const char *copy(struct planner *planner, const char *text)
{
	return text ? pmcshim_strings_keep(&planner->plan->strings, strdup(text)) : NULL;
}

/* The group one level below a metric in the JSON of perf or of Intel, or else the table's advice. */
static const char *find_next(struct planner *planner, const struct pmcshim_wanted *wanted)
{
	const struct pmcshim_namespace *scope = &planner->wishes.scope;
	char group[2 * HINT_SIZE] = "";
	const char *bare = group + strlen("tma_");

	append(group, "tma_%s_group", wanted->recipe.name);
	for_each_recipe(recipe, wanted->recipe.level && wanted->type >= 0 ? scope->json[wanted->type].at : NULL) {
		if (pmcshim_among(group, recipe->groups))
			return copy(planner, group);
		if (pmcshim_among(bare, recipe->groups))
			return copy(planner, bare);
	}
	return wanted->recipe.next;
}

static int describe(struct planner *planner, const struct pmcshim_wanted *wanted,
		    struct pmcshim_metric *metric)
{
	static const struct pmcshim_value no_counts[PMCSHIM_MAX_EVENTS];
	struct pmcshim_strings *strings = &planner->plan->strings;
	bool typed = planner->spare.nr_types > 1 && wanted->type != ALL_TYPES;
	double value;

	*metric = (struct pmcshim_metric){
		.size = sizeof(*metric),
		.level = wanted->recipe.level,
		.name = copy(planner, wanted->name),
		.unit = copy(planner, wanted->recipe.unit),
		.description = copy(planner, wanted->recipe.description),
		.groups = copy(planner, wanted->recipe.groups),
		.core_type = typed ? pmcshim_machine_pmu(&planner->spare, (unsigned int)wanted->type) : NULL,
		.next = find_next(planner, wanted),
		.refusal = copy(planner, wanted->refusal),
	};
	if (wanted->refusal)
		return 0;
	planner->unlisted = false;
	metric->expression = write_tree(planner, wanted->value, put_name);
	metric->formula = write_tree(planner, wanted->value, put_position);
	if (planner->unlisted)
		metric->formula = pmcshim_strings_format(strings, "unlisted(%s)", metric->formula);
	/* Its groups take turns, or are counted in different runs. */
	if (pmcshim_group_is_split(&planner->grouping, wanted->value))
		metric->formula = pmcshim_strings_format(strings, "approximate(%s)", metric->formula);
	if (wanted->threshold >= 0)
		metric->threshold = write_tree(planner, wanted->threshold, put_position);

	/* The formula is a little deeper than its tree, and may be longer than its text was. */
	if (!strings->failed &&
	    pmcshim_metric_value(metric->formula, no_counts, ARRAY_SIZE(no_counts), 0, &value) < 0)
		return pmcshim_fail(&planner->err, -E2BIG, "metric '%s': written out, it passes the limit of %d levels or of %d bytes; make it shorter",
				    quote(wanted->name), EXPRESSION_MAX_DEPTH, EXPRESSION_MAX_BYTES);
	return 0;
}

static int list_events(struct planner *planner, const char *events)
{
	struct plan *plan = planner->plan;
	struct pmcshim_program *program = NULL;
	size_t length = events ? strlen(events) : 0;
	struct pmcshim_buffer buffer;
	FILE *file = pmcshim_buffer_open(&buffer);
	int ret;

	if (!file)
		return pmcshim_no_memory(&planner->err);
	while (length && (is_space(events[length - 1]) || events[length - 1] == ','))
		length--;
	fprintf(file, "%.*s", (int)length, events ?: "");
	pmcshim_group_print(&planner->grouping, file);
	/* A set needs an event, even if the metrics are of time alone. */
	if (!ftell(file))
		fputs("task-clock", file);
	plan->public.events = pmcshim_strings_keep(&plan->strings, pmcshim_buffer_close(&buffer));

	ret = pmcshim_compile(&program, &planner->spare, plan->public.events, 0, PMCSHIM_MODE_USER |
			      PMCSHIM_MODE_KERNEL, &planner->err);
	pmcshim_program_free(program);
	if (ret == -ENOSPC)
		plan->public.open_flags = PMCSHIM_OPEN_MULTIPLEX;
	return ret == -ENOSPC ? 0 : ret;
}

static int count_callers_events(struct planner *planner, const char *events)
{
	struct pmcshim_program *program;
	int ret;

	planner->grouping.room = PMCSHIM_MAX_EVENTS;
	if (!events)
		return 0;
	ret = pmcshim_compile(&program, &planner->wishes.scope.machine, events, PMCSHIM_OPEN_MULTIPLEX,
			      PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL, &planner->err);
	if (ret)
		return ret;
	planner->plan->public.first_event = program->nr_formulas;
	planner->grouping.room -= program->nr_events;
	pmcshim_program_free(program);
	return 0;
}

/* Even after a failure, the caller closes planner->plan. */
static int make_plan(struct planner *planner, const char *events)
{
	const struct pmcshim_wishes *wishes = &planner->wishes;
	struct plan *plan = calloc(1, sizeof(*plan));
	int ret;

	planner->plan = plan;
	if (!plan)
		return pmcshim_no_memory(&planner->err);
	plan->metrics = calloc(wishes->n + 1, sizeof(*plan->metrics));
	plan->pointers = calloc(wishes->n + 1, sizeof(const struct pmcshim_metric *));
	if (!plan->metrics || !plan->pointers)
		return pmcshim_no_memory(&planner->err);
	plan->public = (struct pmcshim_metrics){
		.size = sizeof(plan->public),
		.nr_metrics = wishes->n,
		.metrics = plan->pointers,
	};
	ret = count_callers_events(planner, events) ?:
	      pmcshim_group_events(&planner->grouping, wishes) ?: list_events(planner, events);
	for (unsigned int i = 0; i < wishes->n && !ret; i++) {
		plan->pointers[i] = &plan->metrics[i];
		ret = describe(planner, &wishes->at[i], &plan->metrics[i]);
	}
	return plan->strings.failed || wishes->scope.strings.failed ? pmcshim_no_memory(&planner->err) : ret;
}

void pmcshim_metrics_close(struct pmcshim_metrics *metrics)
{
	struct plan *plan = (struct plan *)metrics;

	if (!plan)
		return;
	pmcshim_strings_free(&plan->strings);
	free(plan->metrics);
	free(plan->pointers);
	free(plan);
}

int pmcshim_metrics_open(struct pmcshim_metrics **metrics,
			 const struct pmcshim_processor *processor, const char *list,
			 const char *events, struct pmcshim_error *err)
{
	struct planner *planner = planner_new(processor);
	int ret;

	*metrics = NULL;
	if (!planner)
		return pmcshim_no_memory(err);
	ret = pmcshim_wish_list(&planner->wishes, list ?: "") ?: make_plan(planner, events);
	if (ret)
		pmcshim_metrics_close((struct pmcshim_metrics *)planner->plan);
	else
		*metrics = &planner->plan->public;
	return planner_free(planner, ret, err);
}

static int list_one(struct planner *planner, enum metric_source source, const char *name,
		    void (*fn)(const struct pmcshim_metric *metric, void *context), void *context)
{
	struct pmcshim_wishes *wishes = &planner->wishes;
	int ret;

	wishes->n = 0;
	wishes->scope.nodes.n = 0;
	planner->plan = NULL;
	ret = pmcshim_wish_metric(wishes, source, name, "") ?: make_plan(planner, NULL);
	/* What would fail if it were opened is listed with that reason. */
	if (ret == -E2BIG && planner->plan) {
		for (unsigned int i = 0; i < wishes->n; i++) {
			wishes->at[i].refusal = pmcshim_strings_format(&wishes->scope.strings, "%s",
								       planner->err.message);
			wishes->at[i].value = -1;
			wishes->at[i].threshold = -1;
		}
		pmcshim_metrics_close(&planner->plan->public);
		ret = make_plan(planner, NULL);
	}
	for (unsigned int i = 0; i < wishes->n && !ret; i++)
		fn(&planner->plan->metrics[i], context);
	pmcshim_metrics_close((struct pmcshim_metrics *)planner->plan);
	return ret;
}

int pmcshim_list_metrics(const struct pmcshim_processor *processor,
			 void (*fn)(const struct pmcshim_metric *metric, void *context),
			 void *context, struct pmcshim_error *err)
{
	struct planner *planner = planner_new(processor);
	struct pmcshim_namespace *scope;
	int ret;

	if (!planner)
		return pmcshim_no_memory(err);
	scope = &planner->wishes.scope;
	ret = pmcshim_scope_read_json(scope);
	for_each_recipe(recipe, pmcshim_scope_table(scope, BUILT_IN, 0))
		ret = ret ?: list_one(planner, BUILT_IN, recipe->name, fn, context);
	for_each_type(type, metric_types(&scope->machine)) {
		for_each_recipe(recipe, scope->json[type].at) {
			bool listed = false;

			for (unsigned int earlier = 0; earlier < type; earlier++)
				listed = listed || pmcshim_recipe_find(scope->json[earlier].at, recipe->name);
			if (!listed && !ret)
				ret = list_one(planner, FROM_JSON, recipe->name, fn, context);
		}
	}
	return planner_free(planner, ret, err);
}
