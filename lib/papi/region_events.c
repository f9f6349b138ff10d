// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "events/syntax/list.h"
#include "events/syntax/text.h"
#include "papi/region_events.h"
#include "papi/spelling.h"
#include "regions/stopwatch.h"

#define DEFAULT_EVENTS	"PAPI_TOT_INS,PAPI_TOT_CYC"

struct candidate {
	char name[PMCSHIM_MAX_SPELLING + 1];
	char event[PMCSHIM_MAX_SPELLING + 1];	/* pmcshim's spelling */
	const char *group_modifiers;
	unsigned int group;
	bool instant;
};

struct choice {
	struct papi_region_events *events;
	unsigned int n, nr_errors;
	struct candidate candidates[];
};

bool papi_variable_is_set(const char *variable)
{
	const char *value = secure_getenv(variable);

	return value && *value && strcmp(value, "0") != 0;
}

static int read_candidate(struct candidate *candidate, const char *text, bool with_instant,
			  struct pmcshim_error *err)
{
	const char *type = strrchr(text, '=');
	struct papi_spelling spelling;
	int ret;

	append(candidate->name, "%s", text);
	if (type && pmcshim_among(type + 1, "instant delta")) {
		candidate->instant = same(type + 1, "instant");
		candidate->name[type - text] = '\0';
	}
	if (candidate->instant && !with_instant)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "=instant cannot be summed over calls: remove it, or set PMCSHIM_PAPI_JSON=1");
	ret = papi_spelling_parse(&spelling, candidate->name, err);
	if (ret)
		return ret;
	if (spelling.qualifiers.has_cpu)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "a region counts its thread on every CPU: remove cpu=, or use an event set");
	append(candidate->event, "%s%s", spelling.event,
	       papi_qualifiers_modes(&spelling.qualifiers, PAPI_DOM_USER));
	return 0;
}

/* An event that has been respelled gets a label, as the last of its terms. */
static void print_candidate(FILE *out, const struct candidate *candidate)
{
	const char *event = candidate->event, *slash = strrchr(event, '/');

	if (!strcmp(event, candidate->name) || strpbrk(candidate->name, "'\"/"))
		fputs(event, out);
	else if (slash)
		fprintf(out, "%.*s,name='%s'%s", (int)(slash - event), event, candidate->name, slash);
	else
		fprintf(out, "%s/name='%s'/", event, candidate->name);
}

static char *spell_list(const struct choice *choice)
{
	const struct candidate *first = choice->candidates, *last = first + choice->n - 1;
	struct pmcshim_buffer buffer;
	FILE *out = pmcshim_buffer_open(&buffer);

	if (!out)
		return NULL;
	for (const struct candidate *one = first; one <= last; one++) {
		const bool opens = one == first || one[-1].group != one->group;
		const bool closes = one == last || one[1].group != one->group;
		const bool braces = !opens || !closes || *one->group_modifiers;

		fprintf(out, "%s%s", one == first ? "" : ",", braces && opens ? "{" : "");
		print_candidate(out, one);
		if (braces && closes)
			fprintf(out, "}%s%s", *one->group_modifiers ? ":" : "", one->group_modifiers);
	}
	return pmcshim_buffer_close(&buffer);
}

/* Returns -ENOMEM, or 0 with the whole message in @err. */
static int leave_out(struct choice *choice, unsigned int index, struct pmcshim_error *err)
{
	struct candidate *candidate = &choice->candidates[index];
	struct pmcshim_error cause = *err;

	pmcshim_advise_multiplexing(&cause, PAPI_TO_MULTIPLEX);
	pmcshim_fail(err, cause.code, "PAPI_EVENTS: %s is not counted: %s", quote(candidate->name),
		     cause.message);
	choice->events->errors[choice->nr_errors] = strdup(err->message);
	memmove(candidate, candidate + 1, (--choice->n - index) * sizeof(*candidate));
	return choice->events->errors[choice->nr_errors++] ? 0 : pmcshim_no_memory(err);
}

static int add_candidates(struct choice *choice, const struct pmcshim_list *list, bool with_instant,
			  struct pmcshim_error *err)
{
	unsigned int group = 0;

	for (const struct pmcshim_item *item = list->items; item < list->items + list->n; item++) {
		struct candidate *candidate = &choice->candidates[choice->n++];

		group += !item->grouped;
		*candidate = (struct candidate){ .group = group, .group_modifiers = item->suffix };
		if (read_candidate(candidate, item->text, with_instant, err) &&
		    leave_out(choice, choice->n - 1, err))
			return -ENOMEM;
	}
	return choice->n ? 0 : err->code;
}

/* The index of an event that stands in the way of the others, or -1. */
static int find_obstacle(const struct choice *choice, struct pmcshim_error *err)
{
	const struct pmcshim_options options = { .flags = choice->events->flags };
	struct pmcshim_stopwatch trial = {};
	int ret = pmcshim_stopwatch_define(&trial, choice->events->list, &options, err) ?:
		  pmcshim_stopwatch_start(&trial, err);

	pmcshim_stopwatch_clear(&trial);
	if (!ret)
		return -1;
	if (err->event >= 0 && err->event < (int)choice->n)
		return err->event;
	return ret == -EBUSY || ret == -ENOSPC ? (int)choice->n - 1 : -1;
}

static int keep_countable(struct choice *choice, struct pmcshim_error *err)
{
	struct papi_region_events *events = choice->events;

	for (;;) {
		int obstacle;

		free(events->list);
		events->list = spell_list(choice);
		if (!events->list)
			return pmcshim_no_memory(err);
		obstacle = choice->n > 1 ? find_obstacle(choice, err) : -1;
		if (obstacle < 0)
			break;
		if (leave_out(choice, obstacle, err))
			return -ENOMEM;
	}
	for (; events->n < choice->n; events->n++) {
		events->instant |= (uint64_t)choice->candidates[events->n].instant << events->n;
		events->names[events->n] = strdup(choice->candidates[events->n].name);
		if (!events->names[events->n])
			return pmcshim_no_memory(err);
	}
	return 0;
}

int papi_region_events_choose(struct papi_region_events *events, bool with_instant,
			      struct pmcshim_error *err)
{
	const char *text = secure_getenv("PAPI_EVENTS");
	struct pmcshim_error why = {};
	struct pmcshim_list *list;
	struct choice *choice;
	int ret = pmcshim_list_split(&list, text && *text ? text : DEFAULT_EVENTS, &why);

	if (ret)
		return pmcshim_fail(err, ret, "cannot count regions with PAPI_EVENTS: %s",
				    why.message);
	events->flags = PMCSHIM_OPEN_USER_DEFAULT |
			(papi_variable_is_set("PAPI_MULTIPLEX") ? PMCSHIM_OPEN_MULTIPLEX : 0);
	choice = calloc(1, sizeof(*choice) + list->n * sizeof(*choice->candidates));
	if (choice) {
		choice->events = events;
		ret = add_candidates(choice, list, with_instant, &why) ?: keep_countable(choice, &why);
	} else {
		ret = pmcshim_no_memory(&why);
	}
	free(choice);
	free(list);
	if (ret)
		*err = why;
	return ret;
}
