/* SPDX-License-Identifier: MIT */
/* The fields of an event selector, the register that tells a counter what to count. */
#ifndef PMCSHIM_EVENTS_SYNTAX_SELECTOR_H
#define PMCSHIM_EVENTS_SYNTAX_SELECTOR_H

#include "rules/rules.h"

#define SEL_UMASKS	(PMCSHIM_SEL_UMASK | PMCSHIM_SEL_UMASK2)
#define SEL_ANY_THREAD	(1ULL << 21)
/* The bits that make an event count cycles or edges, where counts no longer add. */
#define SEL_COMPARISON	(PMCSHIM_SEL_EDGE | PMCSHIM_SEL_INVERT | PMCSHIM_SEL_THRESHOLD | \
			 PMCSHIM_SEL_EQUAL)
/* User, kernel, interrupt and enable, which a pasted selector has and an encoding has not. */
#define SEL_CONTROL	0x530000ULL

/* The encodings that stand for fixed counters 0, 1 and 3. */
#define SELECTOR_FIXED_INSTRUCTIONS	0x100
#define SELECTOR_FIXED_CYCLES		0x200
#define SELECTOR_SLOTS			0x400

#define GENERAL_COUNTERS_MASK	((1ULL << PMCSHIM_FIXED_BASE) - 1)

static inline bool is_amd_pmu(const struct pmcshim_pmu *pmu)
{
	return pmu->core.vendor == PMCSHIM_VENDOR_AMD;
}

static inline bool same_encoding(const struct pmcshim_encoding *a, const struct pmcshim_encoding *b)
{
	return a->config == b->config && a->extra == b->extra;
}

/* The event number of a selector: 12 bits on AMD. */
static inline unsigned int event_of(const struct pmcshim_pmu *pmu, __u64 config)
{
	return (config & 0xff) | (is_amd_pmu(pmu) ? config >> 24 & 0xf00 : 0);
}

/* Its unit mask, with Intel's second one in bits 15:8. */
static inline unsigned int umask_of(__u64 config)
{
	return (config >> 8 & 0xff) | (config >> 32 & 0xff00);
}

static inline __u64 event_bits(__u64 event)
{
	return (event & 0xff) | (event & 0xf00) << 24;
}

static inline __u64 umask_bits(__u64 umask)
{
	return (umask & 0xff) << 8 | (umask & 0xff00) << 32;
}

/* A mask of counters as text, such as "pmc0-pmc3, fixed1". */
#define COUNTERS_SIZE	160
const char *pmcshim_counters_text(char buffer[COUNTERS_SIZE], __u64 counters);
#define counters_text(counters)	pmcshim_counters_text((char[COUNTERS_SIZE]) { 0 }, counters)

#endif
