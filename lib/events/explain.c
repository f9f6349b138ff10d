// SPDX-License-Identifier: MIT
/*
 * pmcshim_explain(). It takes the steps of pmcshim_compile(), but goes on after a refusal, and
 * keeps what each step found.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/caveats.h"
#include "events/encode/judge.h"
#include "events/encode/place.h"
#include "events/encode/resolve.h"
#include "events/names/portable.h"
#include "events/processor.h"

#define EXPLAIN_FLAGS	(PMCSHIM_OPEN_MULTIPLEX | PMCSHIM_OPEN_NO_SPLIT | PMCSHIM_OPEN_ANY_COUNTER | \
			 PMCSHIM_OPEN_USER_DEFAULT | PMCSHIM_OPEN_ALLOW_REFUSED)

/* Everything after @public is what its pointers lead to, and is not cleared. */
struct event {
	struct pmcshim_explained_event public;
	struct pmcshim_error refusal;
	char spelling[2 * PMCSHIM_MAX_SPELLING + sizeof("{}:")];
	char doubts[CAVEATS_SIZE];
	char caveats[CAVEATS_SIZE];
	struct pmcshim_preset preset;
	struct pmcshim_parsed parsed;
	struct pmcshim_event parts[PMCSHIM_MAX_PARTS];
	struct pmcshim_place places[PMCSHIM_MAX_PARTS][PMCSHIM_MAX_CORE_TYPES];
	struct pmcshim_explained_counter counters[PMCSHIM_MAX_PARTS * PMCSHIM_MAX_CORE_TYPES];
};

struct explanation {
	struct pmcshim_explanation public;
	const struct pmcshim_machine *machine;
	unsigned int flags;
	struct pmcshim_list *list;
	char *text;			/* of a list that could not be split */
	struct pmcshim_error crowding;
	struct event events[];
};

static void refuse_event(struct event *event, const struct pmcshim_error *err)
{
	if (event->public.refusal)
		return;
	event->refusal = *err;
	event->public.refusal = &event->refusal;
	event->public.verdict = PMCSHIM_VERDICT_REFUSED;
}

/* @nr_parts counts those of the list's accepted events. */
static void judge_event(const struct explanation *x, struct event *event,
			const struct pmcshim_item *item, unsigned int *nr_parts)
{
	unsigned int kernel = x->flags & PMCSHIM_OPEN_USER_DEFAULT ? 0 : PMCSHIM_MODE_KERNEL;
	struct pmcshim_parsed *parsed = &event->parsed;
	struct pmcshim_error err, sampling;
	bool only_samples;

	if (pmcshim_resolve(parsed, x->machine, item, x->flags, PMCSHIM_MODE_USER | kernel, &err)) {
		refuse_event(event, &err);
		return;
	}
	/* An event with a p or a period still has an encoding, which perf could sample. */
	only_samples = pmcshim_judge_counting(parsed, &sampling);
	if (only_samples && (sampling.reason != PMCSHIM_REASON_SAMPLING_ONLY ||
			     parsed->parts[0].event.type >= PMCSHIM_EVENT_IBS_OP)) {
		refuse_event(event, &sampling);
		return;
	}
	event->public.nr_parts = parsed->nr_parts;
	if (pmcshim_judge(parsed, x->machine, x->flags, &err))
		refuse_event(event, &err);
	else if (only_samples)
		refuse_event(event, &sampling);
	if (event->public.refusal)
		return;
	*nr_parts += parsed->nr_parts;
	if (pmcshim_judge_length(parsed, *nr_parts, &err))
		refuse_event(event, &err);
}

/* Move the group of events from @first to before @end into @turn, and place that turn anew. */
static int try_turn(struct explanation *x, unsigned int first, unsigned int end, unsigned int turn,
		    unsigned int flags, struct pmcshim_error *err)
{
	struct pmcshim_placed placed[PMCSHIM_MAX_EVENTS];
	unsigned int n = 0, part = 0;
	int ret;

	for (unsigned int i = 0; i < end; i++) {
		struct event *event = &x->events[i];

		if (i >= first)
			event->public.turn = turn;
		if (event->public.refusal || event->public.turn != turn)
			continue;
		for (unsigned int p = 0; p < event->parsed.nr_parts; p++)
			placed[n++] = (struct pmcshim_placed){
				.event = &event->parsed.parts[p].event,
				.name = event->public.name,
				.owner = (int)i,
			};
	}
	ret = pmcshim_place(placed, n, x->machine, flags, err);
	for (unsigned int i = 0; i < n && !ret; i++) {
		part = i && placed[i].owner == placed[i - 1].owner ? part + 1 : 0;
		memcpy(x->events[placed[i].owner].places[part], placed[i].on, sizeof(placed[i].on));
	}
	return ret;
}

/* The group goes into the first turn that has room for it, unless it does not even fit alone. */
static int place_group(struct explanation *x, unsigned int first, unsigned int end,
		       struct pmcshim_error *err)
{
	const unsigned int fresh = x->public.nr_turns, flags = x->flags & ~PMCSHIM_OPEN_MULTIPLEX;
	int ret = try_turn(x, first, end, fresh, flags | PMCSHIM_OPEN_MULTIPLEX, err);
	unsigned int turn;

	if (ret)
		return ret;
	for (turn = 0; turn < fresh && try_turn(x, first, end, turn, flags, err); turn++) {
		if (!x->public.crowding) {
			/* Leave out the advice, which is to take turns. */
			x->crowding = *err;
			x->public.crowding = x->crowding.message;
			*(strrchr(x->crowding.message, ';') ?: strchr(x->crowding.message, 0)) = 0;
		}
		if (!(x->flags & PMCSHIM_OPEN_MULTIPLEX))
			return err->code;
	}
	/* A try that fails leaves the places of the first one. */
	for (unsigned int i = first; i < end; i++)
		x->events[i].public.turn = turn;
	x->public.nr_turns += turn == fresh;
	return 0;
}

static void describe_counter(struct pmcshim_explained_counter *counter, const struct event *event,
			     unsigned int index, unsigned int type)
{
	const struct pmcshim_part *part = &event->parsed.parts[index];
	const struct pmcshim_need *need = &part->ruling[type].need;
	const struct pmcshim_place *place = &event->places[index][type];

	*counter = (struct pmcshim_explained_counter){
		.size = sizeof(*counter),
		.core_type = type,
		.part_name = part->name,
		.part = index,
		.weight = part->weight,
		.verdict = part->ruling[type].verdict,
		.extra_msr = need->extra_msr[0],
		.encoding = part->event.on[type],
		.hosts = need->counters,
		.counter = -1,
		.paired = need->paired,
	};
	if (event->public.refusal)
		return;
	counter->counter = place->counter;
	if (place->counter < PMCSHIM_FIXED_BASE && !(counter->encoding.config & PMCSHIM_SEL_EVENT))
		counter->encoding.config = need->config;
	if (place->twin) {
		counter->encoding.config = need->twin_config;
		counter->extra_msr = need->extra_msr[1];
	}
}

/* Fill in the rest of an event that was understood. */
static void describe_event(struct event *event, const struct pmcshim_machine *machine)
{
	const struct pmcshim_explained_counter **link = &event->public.counters;
	struct pmcshim_explained_counter *counter = event->counters;
	const struct pmcshim_parsed *parsed = &event->parsed;
	const unsigned int types = parsed->parts[0].event.core_types;
	struct pmcshim_explained_event *public = &event->public;

	public->label = parsed->spelling.label;
	public->traits = parsed->traits;
	public->modes = parsed->modes;
	public->precise = parsed->spelling.modifiers.value[FIELD_PRECISE];
	public->period = parsed->spelling.modifiers.value[FIELD_PERIOD];
	public->most_precise = parsed->spelling.modifiers.most_precise;
	public->parts = event->parts;
	for (unsigned int i = 0; i < parsed->nr_parts; i++)
		event->parts[i] = parsed->parts[i].event;
	for_each_type(type, types) {
		for (unsigned int i = 0; i < parsed->nr_parts; i++) {
			describe_counter(counter, event, i, type);
			*link = counter;
			link = &counter++->next;
		}
	}
	if (parsed->preset >= 0) {
		pmcshim_preset_on(&event->preset, machine, types, (unsigned int)parsed->preset);
		public->formula = event->preset.formula;
		public->leaves_out = pmcshim_preset_caveats(event->caveats, &event->preset, machine);
	} else if (!pmcshim_portable_find(parsed->canonical)) {
		public->leaves_out = pmcshim_cache_meaning(event->caveats, parsed->canonical, machine, types);
	}
	if (public->refusal)
		return;
	public->doubts = pmcshim_event_doubts(event->doubts, parsed, machine);
	if (parsed->traits & PMCSHIM_TRAIT_UNLISTED)
		public->verdict = PMCSHIM_VERDICT_UNLISTED;
}

static void begin_event(struct event *event, const struct pmcshim_item *item, bool last)
{
	event->public = (struct pmcshim_explained_event){
		.size = sizeof(event->public),
		.next = last ? NULL : &event[1].public,
		.name = item->text,
		.spelling = *item->suffix ? event->spelling : item->text,
		.grouped = item->grouped,
	};
	if (*item->suffix)
		snprintf(event->spelling, sizeof(event->spelling), "{%s}:%s", item->text,
			 item->suffix);
}

static void explain_list(struct explanation *x, const struct pmcshim_list *list)
{
	unsigned int nr_parts = 0;
	struct pmcshim_error err;

	for (unsigned int i = 0, first = 0; i < list->n; i++) {
		begin_event(&x->events[i], &list->items[i], i + 1 == list->n);
		judge_event(x, &x->events[i], &list->items[i], &nr_parts);
		if (i + 1 < list->n && list->items[i + 1].grouped)
			continue;
		if (place_group(x, first, i + 1, &err))
			while (first <= i)
				refuse_event(&x->events[first++], &err);
		first = i + 1;
	}
	for (unsigned int i = 0; i < list->n; i++)
		if (x->events[i].public.nr_parts)
			describe_event(&x->events[i], x->machine);
}

int pmcshim_explain(struct pmcshim_explanation **explanation,
		    const struct pmcshim_processor *processor, const char *events,
		    unsigned int flags, struct pmcshim_error *err)
{
	struct pmcshim_list *list;
	struct pmcshim_error why;
	struct explanation *x;
	char *text;

	*explanation = NULL;
	if (flags & ~EXPLAIN_FLAGS)
		return pmcshim_fail(err, -EINVAL, "flags may have only PMCSHIM_OPEN_MULTIPLEX, _NO_SPLIT, _ANY_COUNTER, _USER_DEFAULT and _ALLOW_REFUSED");
	text = pmcshim_list_split(&list, events, &why) ? strdup(events ?: "") : NULL;
	x = list || text ? malloc(sizeof(*x) + (list ? list->n : 1) * sizeof(x->events[0])) : NULL;
	if (!x) {
		free(list);
		free(text);
		return pmcshim_no_memory(err);
	}
	*x = (struct explanation){
		.public = { .size = sizeof(x->public), .events = &x->events[0].public },
		.machine = pmcshim_processor_machine(processor),
		.flags = flags,
		.list = list,
		.text = text,
	};
	if (list) {
		explain_list(x, list);
	} else {
		begin_event(&x->events[0], &(struct pmcshim_item){ text, "", false }, true);
		refuse_event(&x->events[0], &why);
	}
	*explanation = &x->public;
	return 0;
}

void pmcshim_explanation_free(struct pmcshim_explanation *explanation)
{
	struct explanation *x = (struct explanation *)explanation;

	if (!x)
		return;
	free(x->list);
	free(x->text);
	free(x);
}
