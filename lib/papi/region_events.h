/* SPDX-License-Identifier: MIT */
/* $PAPI_EVENTS. As in PAPI, an event that cannot be counted leaves the others counting. */
#ifndef PMCSHIM_PAPI_REGION_EVENTS_H
#define PMCSHIM_PAPI_REGION_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include <pmcshim.h>

#include "uapi/pmcshim.h"

#define PAPI_TO_MULTIPLEX	"set PAPI_MULTIPLEX=1"

struct papi_region_events {
	/* What to open. The events have their names as typed. */
	char *list;
	unsigned int flags;		/* PMCSHIM_OPEN_* */

	/* For each event of @list. */
	unsigned int n;
	char *names[PMCSHIM_MAX_EVENTS];
	unsigned int traits[PMCSHIM_MAX_EVENTS];	/* for whoever opens the list to fill in */
	uint64_t instant;		/* a bit for those with "=instant" */

	/* For each event that was left out, and then NULL. */
	char *errors[PMCSHIM_MAX_EVENTS + 1];
};

/* Whether one of PAPI's switches is on. */
bool papi_variable_is_set(const char *variable);
/*
 * Fill in @events, which is zeros, for good. If nothing can be counted, then either this fails or
 * the opening of the list will.
 */
int papi_region_events_choose(struct papi_region_events *events, bool with_instant,
			      struct pmcshim_error *err);

#endif
