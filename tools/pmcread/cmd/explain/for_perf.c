// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "cmd/explain/for_perf.h"
#include "sys/perf_spelling.h"
#include "util/message.h"
#include "util/text.h"

/* perf has no sums, so it shows each part, and the reader must put them together. */
static void print_formula(const struct pmcshim_explained_event *event)
{
	const struct pmcshim_explained_counter *counter = event->counters;
	char *formula = NULL;

	if (!counter || (event->nr_parts == 1 && counter->weight == 1))
		return;
	for (; counter && counter->core_type == event->counters->core_type; counter = counter->next)
		text_append(&formula, " + ", "%d * %s", counter->weight, counter->part_name);
	complain("perf will count the parts of %s, whose value is %s", event->name, formula);
	free(formula);
}

bool print_for_perf(FILE *file, const struct pmcshim_processor *processor,
		    const struct pmcshim_explanation *explanation)
{
	char *list = perf_spelling(processor, explanation);
	const struct pmcshim_explained_event *event;

	for (event = explanation->events; event; event = event->next) {
		if (!perf_can_take(event))
			complain("%s", event->refusal->message);
		if (!list)
			continue;
		print_formula(event);
		if (event->doubts)
			complain("%s: %s", event->name, event->doubts);
	}
	if (!list)
		return false;
	text_line(file, "%s", list);
	free(list);
	return true;
}
