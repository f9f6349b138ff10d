// SPDX-License-Identifier: MIT
/* Dividing an event list among passes, so that no event has to take turns on a counter. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-measure.h>

#include "backend/set.h"
#include "base/buffer.h"
#include "base/error.h"
#include "events/syntax/list.h"

#define MAX_SETS	8

struct plan {
	const struct pmcshim_program *program;
	struct pmcshim_list *list;
	struct pmcshim_options options;
	unsigned int sets;
	uint32_t nr_passes;
	uint32_t pass_of[PMCSHIM_MAX_EVENTS];
	char *lists[PMCSHIM_MAX_EVENTS];
};

/* Only a real attempt knows of the counters that the watchdog and other sets hold. */
static int try_list(const struct plan *plan, const char *list, struct pmcshim_error *err)
{
	struct pmcshim_set *sets[MAX_SETS] = {};
	int ret = 0;

	for (unsigned int i = 0; i < plan->sets && !ret; i++)
		ret = pmcshim_open(&sets[i], list, &plan->options, err);
	for (unsigned int i = 0; i < plan->sets; i++)
		pmcshim_close(sets[i]);
	return ret;
}

/* A list must mean the same to a program that opens it without PMCSHIM_OPEN_USER_DEFAULT. */
static void put_event(FILE *file, const struct plan *plan, uint32_t index)
{
	const struct pmcshim_formula *formula = &plan->program->formulas[index];
	const struct pmcshim_item *item = &plan->list->items[index];
	bool add_mode = plan->options.flags & PMCSHIM_OPEN_USER_DEFAULT && !formula->explicit_mode &&
			!(formula->traits & PMCSHIM_TRAIT_SOFTWARE);

	/* Modifiers behind a brace leave the event's name as it was typed. */
	if (*item->suffix || add_mode)
		fprintf(file, "{%s}%s%s%s", item->text, *item->suffix ? ":" : "", item->suffix,
			add_mode ? ":u" : "");
	else
		fputs(item->text, file);
}

/* Add the events from @first to just before @end, if they fit. */
static int try_adding(struct plan *plan, uint32_t pass, uint32_t first, uint32_t end,
		      struct pmcshim_error *err)
{
	const char *before = plan->lists[pass];
	struct pmcshim_buffer buffer;
	FILE *file = pmcshim_buffer_open(&buffer);
	char *list;
	int ret;

	if (!file)
		return pmcshim_no_memory(err);
	fputs(before ?: "", file);
	for (uint32_t i = first; i < end; i++) {
		fputs(before || i > first ? "," : "", file);
		put_event(file, plan, i);
	}
	list = pmcshim_buffer_close(&buffer);
	ret = list ? try_list(plan, list, err) : pmcshim_no_memory(err);
	if (ret) {
		free(list);
		return ret;
	}
	free(plan->lists[pass]);
	plan->lists[pass] = list;
	for (uint32_t i = first; i < end; i++)
		plan->pass_of[i] = pass;
	return 0;
}

/* A {group}, or an event by itself, joins the first pass that has room, or else starts one. */
static int place_groups(struct plan *plan, struct pmcshim_error *err)
{
	const struct pmcshim_list *list = plan->list;

	for (uint32_t first = 0, end = 1; first < list->n; first = end++) {
		uint32_t pass = 0;
		int ret;

		while (end < list->n && list->items[end].grouped)
			end++;
		while ((ret = try_adding(plan, pass, first, end, err)) && pass < plan->nr_passes)
			pass++;
		if (ret) {
			if (err && err->event >= 0)
				err->event += (int)first;
			return ret;
		}
		plan->nr_passes += pass == plan->nr_passes;
	}
	return 0;
}

/* One block, for the caller to free. */
static int pack(struct pmcshim_passes **result, const struct plan *plan, struct pmcshim_error *err)
{
	struct {
		struct pmcshim_passes passes;
		char *lists[PMCSHIM_MAX_EVENTS];
		uint32_t pass_of[PMCSHIM_MAX_EVENTS];
		char text[];
	} *block;
	size_t size = sizeof(*block);
	char *text;

	for (uint32_t i = 0; i < plan->nr_passes; i++)
		size += strlen(plan->lists[i]) + 1;
	block = calloc(1, size);
	if (!block)
		return pmcshim_no_memory(err);
	block->passes = (struct pmcshim_passes){ plan->nr_passes, plan->list->n, block->lists,
						 block->pass_of };
	memcpy(block->pass_of, plan->pass_of, sizeof(block->pass_of));
	text = block->text;
	for (uint32_t i = 0; i < plan->nr_passes; i++) {
		block->lists[i] = text;
		text = stpcpy(text, plan->lists[i]) + 1;
	}
	*result = &block->passes;
	return 0;
}

int pmcshim_plan_passes(struct pmcshim_passes **passes, const char *events,
			const struct pmcshim_options *options, unsigned int sets,
			struct pmcshim_error *err)
{
	struct plan plan = { .options.size = sizeof(plan.options), .sets = sets };
	struct pmcshim_options loose;
	struct pmcshim_set *model;
	int ret;

	if (!passes || !sets || sets > MAX_SETS)
		return pmcshim_fail(err, -EINVAL, "give a place for the passes, and 1 to %d sets",
				    MAX_SETS);
	*passes = NULL;
	if (options) {
		ret = pmcshim_check_options_size(options, sizeof(*options), "pmcshim_options", err);
		if (ret)
			return ret;
		plan.options = *options;
		plan.options.size = sizeof(plan.options);
	}
	plan.options.flags &= ~PMCSHIM_OPEN_MULTIPLEX;

	/* This set never counts. It checks the whole list, and tells about each event. */
	loose = plan.options;
	loose.flags &= ~PMCSHIM_OPEN_ON_EXEC;
	loose.flags |= PMCSHIM_OPEN_MULTIPLEX | PMCSHIM_OPEN_DISABLED;
	ret = pmcshim_open(&model, events, &loose, err);
	if (ret)
		return ret;
	plan.program = &model->program;
	ret = pmcshim_list_split(&plan.list, events, err) ?: place_groups(&plan, err) ?:
	      pack(passes, &plan, err);
	for (uint32_t i = 0; i < plan.nr_passes; i++)
		free(plan.lists[i]);
	free(plan.list);
	pmcshim_close(model);
	return ret;
}
