/* SPDX-License-Identifier: MIT */
#ifndef RIG_AMD_EVENTS_H
#define RIG_AMD_EVENTS_H

#include "event.h"

extern const struct event amd_events[], family10h_events[], zen_events[], since_zen4_events[],
	zen5_events[];

#endif
