/* SPDX-License-Identifier: MIT */
/* From an event's text and the options to a mode and a period. */
#ifndef PMCSHIM_SAMPLE_PERIOD_H
#define PMCSHIM_SAMPLE_PERIOD_H

#include "sample/sampler.h"

/* Fill in the sampler's @event, @program and @info, and refuse what cannot work. */
int pmcshim_sampler_plan(struct pmcshim_sampler *sampler, const struct pmcshim_machine *machine,
			 const char *text, unsigned int modes, struct pmcshim_error *err);

#endif
