/* SPDX-License-Identifier: MIT */
/* Events in perf's spelling, by their encodings, so that perf needs no table of names. */
#ifndef PMCREAD_SYS_PERF_SPELLING_H
#define PMCREAD_SYS_PERF_SPELLING_H

#include <stdbool.h>

#include <pmcshim-events.h>

extern const char *const software_event_names[PMCSHIM_SW_MIGRATIONS + 1];

/* Whether @event is accepted, or is refused only because it is meant for sampling. */
bool perf_can_take(const struct pmcshim_explained_event *event);
/* A list for perf's -e, which the caller frees. NULL unless perf can take every event. */
char *perf_spelling(const struct pmcshim_processor *processor,
		    const struct pmcshim_explanation *explanation);

#endif
