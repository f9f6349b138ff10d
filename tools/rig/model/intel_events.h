/* SPDX-License-Identifier: MIT */
#ifndef RIG_INTEL_EVENTS_H
#define RIG_INTEL_EVENTS_H

#include "event.h"

extern const struct event architectural_events[], nehalem_events[], big_core_events[],
	before_lion_cove_events[], since_skylake_events[], skylake_golden_cove_events[],
	haswell_skylake_events[], haswell_events[], skylake_events[], since_golden_cove_events[],
	golden_cove_events[], lion_cove_events[], small_core_events[], gracemont_events[],
	skymont_events[];

#endif
