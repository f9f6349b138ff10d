/* SPDX-License-Identifier: MIT */
/* The CPUs that the rig can be. */
#ifndef RIG_PROFILE_H
#define RIG_PROFILE_H

#include "event.h"

enum vendor { NO_PMU, INTEL, AMD };

struct core {
	const struct event *events[5];
	unsigned int general, fixed;		/* counters that exist */
	unsigned int issue_width;
	bool metrics;				/* it has PERF_METRICS */
	unsigned int hybrid_type;		/* CPUID leaf 0x1a */
	uint64_t offcore_valid[2], frontend_valid;	/* 0 if there is no such MSR */
	uint64_t offcore_any, offcore_l3, offcore_dram;	/* response bits */
	uint64_t offcore_fetch;				/* request bit */
	bool shares_offcore, leaks_to_sibling;	/* see sibling.c */
};

struct profile {
	const char *name;
	enum vendor vendor;
	unsigned int family, model, stepping;
	const struct core *core, *small_core;
	unsigned int version;			/* of Intel's perfmon, or 2 for AMD's PerfMonV2 */
	unsigned int general, fixed;		/* counters that CPUID admits to */
	unsigned int masked_events;
	bool full_width_writes;
	bool core_counters;			/* AMD's MSRs at 0xc0010200 */
	unsigned int ibs_caps;
};

const struct profile *profile_find(const char *name);

#endif
