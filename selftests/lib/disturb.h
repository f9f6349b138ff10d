/* SPDX-License-Identifier: MIT */
#ifndef SELFTESTS_DISTURB_H
#define SELFTESTS_DISTURB_H

#include "rig/guest/channel.h"

/* Have the rig zero every counter now, while the calling thread's events are on them. */
static inline bool zero_counters(void)
{
	static struct rig_request request;

	return rig_control(&request, "set foreign-counter=all");
}

#endif
