/* SPDX-License-Identifier: MIT */
/* Machines by name, and programs as text, for the tests of lib/events. */
#ifndef SELFTESTS_EVENTS_FIXTURE_H
#define SELFTESTS_EVENTS_FIXTURE_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-events.h>

#include "events/encode/compile.h"
#include "events/encode/decode.h"
#include "events/encode/judge.h"
#include "events/encode/place.h"
#include "events/encode/resolve.h"
#include "events/encode/single.h"
#include "events/names/preset.h"

#define BOTH_MODES	(PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL)
#define SHOWN_SIZE	4096

static inline struct pmcshim_machine machine_named(const char *name)
{
	struct pmcshim_machine machine;
	struct pmcshim_error err;

	unsetenv("PMCSHIM_EVENTS_PATH");
	if (pmcshim_machine_named(&machine, name, &err))
		errx(1, "%s", err.message);
	return machine;
}

/* CONFIG[/EXTRA] for each core type between '|', then ":u" or ":k" and "@COUNTER" if it has them. */
static inline void show_event(char *shown, const struct pmcshim_event *event, unsigned int nr_types)
{
	unsigned int modes = event->flags & BOTH_MODES;

	if (event->type == PMCSHIM_EVENT_SOFTWARE) {
		pmcshim_append(shown, SHOWN_SIZE, "sw%llu", event->on[0].config);
		return;
	}
	for (unsigned int type = 0; type < nr_types; type++) {
		pmcshim_append(shown, SHOWN_SIZE, event->core_types >> type & 1 ? "%s%llx" : "%s-",
			       type ? "|" : "", event->on[type].config);
		if (event->on[type].extra)
			pmcshim_append(shown, SHOWN_SIZE, "/%llx", event->on[type].extra);
	}
	if (modes != BOTH_MODES)
		pmcshim_append(shown, SHOWN_SIZE, modes == PMCSHIM_MODE_USER ? ":u" : ":k");
	if (event->counters)
		pmcshim_append(shown, SHOWN_SIZE, "@%s", counters_text(event->counters));
}

/*
 * Compile @text, and put the result in @shown: formulas between ',' (or '&' in a group), each of
 * signed terms such as "110+410" or "1c7+2*4c7". After a failure it holds the message.
 */
static inline int show(char shown[SHOWN_SIZE], const struct pmcshim_machine *machine,
		       const char *text, unsigned int flags)
{
	struct pmcshim_program *program;
	struct pmcshim_error err;
	int ret = pmcshim_compile(&program, machine, text, flags, BOTH_MODES, &err);

	shown[0] = '\0';
	if (ret) {
		pmcshim_append(shown, SHOWN_SIZE, "%s", err.message);
		return ret;
	}
	for (unsigned int i = 0; i < program->nr_formulas; i++) {
		const struct pmcshim_formula *formula = &program->formulas[i];

		for (unsigned int t = 0; t < formula->nr_terms; t++) {
			const struct pmcshim_event *event = &program->events[formula->terms[t].event];
			int weight = formula->terms[t].weight;

			if (t)
				pmcshim_append(shown, SHOWN_SIZE, weight < 0 ? "-" : "+");
			else if (i)
				pmcshim_append(shown, SHOWN_SIZE,
					       event->flags & PMCSHIM_EVENT_GROUPED ? "&" : ",");
			if (abs(weight) != 1)
				pmcshim_append(shown, SHOWN_SIZE, "%d*", abs(weight));
			show_event(shown, event, machine->nr_types);
		}
	}
	pmcshim_program_free(program);
	return 0;
}

#endif
