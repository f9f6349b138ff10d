/* SPDX-License-Identifier: MIT */
/* The CPUs that the rig can be. */
#ifndef RIG_PROFILE_H
#define RIG_PROFILE_H

#include "bits.h"
#include "event.h"

/* CPUID leaf 0x8000001b. */
#define IBS_VALID		BIT(0)
#define IBS_FETCH		BIT(1)
#define IBS_OP			BIT(2)
#define IBS_CURRENT_COUNT	BIT(3)
#define IBS_COUNT_OPS		BIT(4)
#define IBS_BRANCH_TARGET	BIT(5)
#define IBS_COUNT_EXTENSION	BIT(6)
#define IBS_RIP_CHECK		BIT(7)
#define IBS_BRANCH_FUSE		BIT(8)
#define IBS_FETCH_EXTENSION	BIT(9)
#define IBS_DATA4		BIT(10)
#define IBS_ZEN4		BIT(11)
#define IBS_LATENCY_FILTER	BIT(12)
#define IBS_SECOND_CONTROL	BIT(13)
#define IBS_PAGE_SIZE		BIT(19)

enum vendor { NO_PMU, INTEL, AMD };

struct core {
	const struct event *events[8];
	unsigned int general, fixed;		/* counters that exist */
	unsigned int further_fixed;		/* a bitmap of those after a gap */
	unsigned int issue_width;
	bool metrics;				/* it has PERF_METRICS */
	unsigned int hybrid_id;			/* CPUID leaf 0x1a: the type, and the native model */
	unsigned int own_events, own_slots;	/* leaf 0x23: architectural events; slots in a cycle */
	uint64_t offcore_valid[2], frontend_valid;	/* 0 if there is no such MSR */
	uint64_t offcore_any, offcore_l3, offcore_dram;	/* response bits */
	uint64_t offcore_fetch;				/* request bit */
	bool shares_offcore, leaks_to_sibling;	/* see sibling_*.c */
};

struct profile {
	const char *name;
	enum vendor vendor;
	unsigned int family, model, stepping;
	const struct core *core, *small_core;
	unsigned int version;			/* of Intel's perfmon, or 2 for AMD's PerfMonV2 */
	unsigned int general, fixed;		/* counters that CPUID admits to */
	unsigned int events, masked_events;	/* architectural ones: how many, and which are denied */
	bool extended_leaf;			/* leaf 0x23, a second unit mask, the equality flag */
	bool full_width_writes;
	bool core_counters;			/* AMD's MSRs at 0xc0010200 */
	unsigned int ibs_caps;
	bool ibs_latency_needs_l3;		/* that filter works only beside the L3-miss filter */
	unsigned int overlap;			/* instructions that can share a cycle, or 0 */
};

const struct profile *profile_find(const char *name);

#endif
