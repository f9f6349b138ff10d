/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a PMU has, which encodings it counts, and where they can go.
 *
 * This is compiled into the module and into the library, so that both give the same
 * answers. It calls neither the kernel nor libc, allocates nothing, and keeps no state.
 */
#ifndef PMCSHIM_RULES_H
#define PMCSHIM_RULES_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif

#include "../uapi/pmcshim.h"

/* Counters beyond these are left out of a description. */
#define PMCSHIM_MAX_GENERAL	16
#define PMCSHIM_MAX_FIXED	8
#define PMCSHIM_MAX_COUNTERS	(PMCSHIM_MAX_GENERAL + PMCSHIM_MAX_FIXED)
#define PMCSHIM_MIN_WIDTH	32

#define PMCSHIM_QUIRK_NHM_RESET		(1U << 0)	/* AAK100, AAP53, BD53 */
#define PMCSHIM_QUIRK_IBS_420		(1U << 1)
#define PMCSHIM_QUIRK_IBS_718		(1U << 2)
#define PMCSHIM_QUIRK_IBS_FETCH_RESET	(1U << 3)
#define PMCSHIM_QUIRK_IBS_1197		(1U << 4)
#define PMCSHIM_QUIRK_IBS_1238		(1U << 5)
#define PMCSHIM_QUIRK_IBS_1293		(1U << 6)
#define PMCSHIM_QUIRK_IBS_1347		(1U << 7)
#define PMCSHIM_QUIRK_IBS_HIT_STATE	(1U << 8)

struct pmcshim_model;

struct pmcshim_pmu {
	struct pmcshim_core core;
	const struct pmcshim_model *model;	/* NULL for a CPU that the tables lack */
	__u32 quirks;				/* PMCSHIM_QUIRK_* */
};

/* Runs CPUID on the CPU being described: @regs gets EAX, EBX, ECX and EDX. */
typedef void pmcshim_cpuid_fn(void *context, __u32 leaf, __u32 subleaf, __u32 regs[4]);

/*
 * Describe a CPU from CPUID alone; vendor, family and model are filled in even on failure.
 * Returns NULL, or a sentence that says why there is no usable PMU.
 *
 * What CPUID cannot tell is left to the caller, who then calls pmcshim_pmu_bind() again:
 * FEATURE_FULL_WRITES on Intel, FEATURE_SMT, and whether FEATURE_TSX_COUNTER3 can be cleared.
 */
const char *pmcshim_pmu_describe(struct pmcshim_pmu *pmu, pmcshim_cpuid_fn *cpuid, void *context);

/* Derive model, quirks and core.withheld from the rest of pmu->core. */
void pmcshim_pmu_bind(struct pmcshim_pmu *pmu);

static inline __u64 pmcshim_pmu_usable(const struct pmcshim_pmu *pmu)
{
	return pmu->core.counters & ~(pmu->core.withheld | pmu->core.foreign | pmu->core.broken);
}

/* What an encoding asks of the hardware. */
struct pmcshim_need {
	__u64 config;
	__u64 extra;
	__u64 counters;		/* of core.counters, those that can host it */
	/* The second MSR, or 0; then a twin that serves as well, with @twin_config. */
	__u32 extra_msr[2];
	__u64 twin_config;
	bool paired;		/* AMD: an even counter, with Merge in the odd one above */
};

struct pmcshim_ruling {
	enum pmcshim_verdict verdict;
	enum pmcshim_reason reason;
	/* For a refusal: @need is valid all the same, and trying it is safe. */
	bool overridable;
	__u32 min_period;	/* for sampling; 0 if the event has no floor of its own */
	__u32 period_step;	/* a power of two that the period must be a multiple of */
	struct pmcshim_need need;
};

void pmcshim_rule(const struct pmcshim_pmu *pmu, const struct pmcshim_encoding *encoding,
		  struct pmcshim_ruling *ruling);

struct pmcshim_place {
	__u8 counter;
	bool twin;		/* uses extra_msr[1] and twin_config */
};

/*
 * Give each of @n needs its own counter among @usable. This finds a placement whenever
 * one exists, and prefers fixed counters, then low ones. Needs with equal values share a
 * second MSR. It runs inside a context switch: little stack, no recursion, bounded time.
 *
 * Returns PMCSHIM_REASON_NONE, _TOO_MANY or _EXTRA_CONFLICT.
 */
enum pmcshim_reason pmcshim_assign(const struct pmcshim_need *const needs[], unsigned int n,
				   __u64 usable, struct pmcshim_place places[]);

/* A sentence with the cause and the fix, without a full stop; never NULL. */
const char *pmcshim_reason_text(enum pmcshim_reason reason);

#endif
