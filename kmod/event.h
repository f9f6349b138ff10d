/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCSHIM_EVENT_H
#define PMCSHIM_EVENT_H

#include "set.h"

int pmcshim_events_check(struct pmcshim_set *set, struct pmcshim_refusal *refusal);
int pmcshim_events_check_sampling(struct pmcshim_set *set, struct pmcshim_refusal *refusal);

#endif
