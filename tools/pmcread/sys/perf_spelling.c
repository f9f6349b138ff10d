// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sys/perf_spelling.h"
#include "util/memory.h"
#include "util/text.h"

#define IBS_OP	"ibs_op"

const char *const software_event_names[] = {
	[PMCSHIM_SW_TASK_CLOCK] = "task-clock",
	[PMCSHIM_SW_PAGE_FAULTS] = "page-faults",
	[PMCSHIM_SW_MINOR_FAULTS] = "minor-faults",
	[PMCSHIM_SW_MAJOR_FAULTS] = "major-faults",
	[PMCSHIM_SW_CONTEXT_SWITCHES] = "context-switches",
	[PMCSHIM_SW_MIGRATIONS] = "cpu-migrations",
};

bool perf_can_take(const struct pmcshim_explained_event *event)
{
	return !event->refusal || event->refusal->reason == PMCSHIM_REASON_SAMPLING_ONLY;
}

static const char *mode_letter(const struct pmcshim_explained_event *event)
{
	return event->modes == PMCSHIM_MODE_USER ? "u" : event->modes == PMCSHIM_MODE_KERNEL ? "k" : "";
}

/* An event that is refused without a p or a period is one that counts only with PEBS or LBR. */
static const char *precision(const struct pmcshim_explained_event *event)
{
	if (event->precise)
		return &"ppp"[3 - event->precise];
	return event->most_precise || (event->refusal && !event->period) ? "P" : "";
}

/* perf's parser takes few characters in a name, and reads one such as r00c0 as an encoding. */
static void append_name(char **terms, const char *name)
{
	char *plain = xstrdup(name);
	bool like_number;

	for (char *at = plain; *at; at++)
		if (!isalnum((unsigned char)*at))
			*at = *at == ':' || *at == '.' ? '.' : '_';
	like_number = !isalpha((unsigned char)*plain) ||
		      (*plain == 'r' && isxdigit((unsigned char)plain[1]) &&
		       !plain[strspn(plain, "rx0123456789abcdefABCDEF")]);
	text_append(terms, ",", "name=%s%s", like_number ? "_" : "", plain);
	free(plain);
}

static void append_counter(char **list, const struct pmcshim_processor *processor,
			   const struct pmcshim_explained_event *event,
			   const struct pmcshim_explained_counter *counter)
{
	const struct pmcshim_event *part = &event->parts[counter->part];
	const struct pmcshim_encoding *encoding = &part->on[counter->core_type];
	char *terms = xasprintf("config=%#llx", encoding->config);

	if (encoding->extra)
		text_append(&terms, ",", "config1=%#llx", encoding->extra);
	if (event->period)
		text_append(&terms, ",", "period=%u", event->period);
	append_name(&terms, event->nr_parts > 1 ? counter->part_name : event->label ?: event->name);
	text_append(list, ",", "%s/%s/%s%s", processor->core_types[counter->core_type]->pmu, terms,
		    mode_letter(event), precision(event));
	free(terms);
}

/* For software events and IBS, which take no counter. */
static void append_other(char **list, const struct pmcshim_explained_event *event)
{
	const char *mode = mode_letter(event), *rest;

	if (event->nr_parts && event->period) {
		text_append(list, ",", "%s/period=%u/%s", software_event_names[event->parts->on[0].config],
			    event->period, mode);
	} else if (event->nr_parts) {
		text_append(list, ",", "%s%s%s", software_event_names[event->parts->on[0].config],
			    *mode ? ":" : "", mode);
	} else if (!strncmp(event->name, IBS_OP "/", strlen(IBS_OP "/")) &&
		   !strstr(event->name, "cnt_ctl")) {
		/* Without this term perf would count cycles, where we count ops. */
		rest = event->name + strlen(IBS_OP "/");
		text_append(list, ",", IBS_OP "/cnt_ctl=1%s%s", *rest == '/' ? "" : ",", rest);
	} else {
		text_append(list, ",", "%s", event->name);
	}
}

/* The events from @first to before @end, on one core type: a group cannot span two PMUs. */
static void append_group(char **list, const struct pmcshim_processor *processor, unsigned int type,
			 const struct pmcshim_explained_event *first,
			 const struct pmcshim_explained_event *end)
{
	char *members = NULL;

	for (const struct pmcshim_explained_event *event = first; event != end; event = event->next) {
		const struct pmcshim_explained_counter *counter;

		if (!event->counters && !type)
			append_other(&members, event);
		for (counter = event->counters; counter; counter = counter->next)
			if (counter->core_type == type)
				append_counter(&members, processor, event, counter);
	}
	if (members)
		text_append(list, ",", first->next == end ? "%s" : "{%s}", members);
	free(members);
}

char *perf_spelling(const struct pmcshim_processor *processor,
		    const struct pmcshim_explanation *explanation)
{
	const struct pmcshim_explained_event *first, *end;
	char *list = NULL;

	for (first = explanation->events; first; first = first->next)
		if (!perf_can_take(first))
			return NULL;
	for (first = explanation->events; first; first = end) {
		for (end = first->next; end && end->grouped;)
			end = end->next;
		for (unsigned int type = 0; !type || type < processor->nr_core_types; type++)
			append_group(&list, processor, type, first, end);
	}
	return list;
}
