/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The tables behind rules.h. Private to this directory and its tests. */
#ifndef PMCSHIM_RULES_MODEL_H
#define PMCSHIM_RULES_MODEL_H

#include "rules.h"

#define COUNT_OF(array)		(sizeof(array) / sizeof((array)[0]))

#define GENERAL_COUNTERS	((1ULL << PMCSHIM_MAX_GENERAL) - 1)
#define EVEN_COUNTERS		(0x5555555555555555ULL & GENERAL_COUNTERS)
#define FIXED_COUNTERS		(((1ULL << PMCSHIM_MAX_FIXED) - 1) << PMCSHIM_FIXED_BASE)
#define FIXED_COUNTER(i)	(1ULL << (PMCSHIM_FIXED_BASE + (i)))

/* The top byte of pmcshim_core.core_id. */
#define CORE_SMALL		0x20
#define CORE_BIG		0x40

/* Intel's architectural events, by their bit in CPUID 0xa EBX. */
enum arch_event {
	ARCH_CYCLES,
	ARCH_INSTRUCTIONS,
	ARCH_REFERENCE,
	ARCH_LLC_REFERENCES,
	ARCH_LLC_MISSES,
	ARCH_BRANCHES,
	ARCH_BRANCH_MISSES,
	ARCH_SLOTS,
	ARCH_BACKEND_BOUND,
	ARCH_BAD_SPECULATION,
	ARCH_FRONTEND_BOUND,
	ARCH_RETIRING,
	ARCH_LBR_INSERTS,
	NR_ARCH_EVENTS
};

#define ALL_ARCH_EVENTS		((1U << NR_ARCH_EVENTS) - 1)

/*
 * A row is an encoding that the vendor lists, written 0xEEHHUUFC: the event's low byte, a high
 * byte (Intel's second unit mask, or AMD's event bits 11:8), the unit mask, ROW_* flags, and an
 * index into pmcshim_counter_sets[]. Rows are sorted, and EEHHUU is unique.
 */
#define ROW_COMBINES		0x10	/* a flag bit, which may be set with others like it */
#define ROW_THRESHOLD		0x20	/* listed only with a threshold */
#define ROW_BARE_EDGE		0x40	/* listed with edge and no threshold */
#define ROW_BARE_INVERT		0x80	/* listed with invert and no threshold */
#define ROW_COUNTERS(row)	pmcshim_counter_sets[(row) & 0xf]

/* The second MSR of an event, as the vendor's list uses it. */
struct pmcshim_extra {
	__u16 code[2];		/* unit mask and event, for each MSR */
	__u16 msr[2];		/* the second is 0 without a twin */
	__u64 bits[2];		/* every bit that a listed value sets */
};

struct pmcshim_table {
	const __u32 *rows;
	const struct pmcshim_extra *extras;
	const __u64 *frontend;	/* listed values of MSR_FRONTEND, with the code in bits 47:32 */
	__u16 nr_rows;
	__u8 nr_extras;
	__u8 nr_frontend;
};

#define MSR_LOAD_LATENCY	0x3f6
#define MSR_FRONTEND		0x3f7

extern const __u16 pmcshim_counter_sets[16];

/* Cores that share their quirks. A fact names the ones that it holds for, as a mask. */
#define U_CORE2			(1U << 0)
#define U_NHM			(1U << 1)
#define U_WSM			(1U << 2)
#define U_SNB			(1U << 3)
#define U_IVB			(1U << 4)
#define U_HSW			(1U << 5)
#define U_BDW			(1U << 6)
#define U_SKL			(1U << 7)
#define U_ICL			(1U << 8)
#define U_GLC			(1U << 9)	/* Golden Cove to Redwood Cove */
#define U_LNC			(1U << 10)	/* Lion Cove and later */
#define U_BNL			(1U << 11)
#define U_SLM			(1U << 12)	/* and Knights Landing */
#define U_GLM			(1U << 13)	/* to Tremont */
#define U_GRT			(1U << 14)	/* Gracemont and later */
#define U_K10			(1U << 15)	/* families 10h to 14h */
#define U_F15			(1U << 16)
#define U_F16			(1U << 17)
#define U_ZEN1			(1U << 18)
#define U_ZEN2			(1U << 19)	/* and Zen 3 */
#define U_ZEN4			(1U << 20)	/* and later */
/* These come on top of one of the above, for what a later core has changed. */
#define U_CYC			(1U << 21)	/* Coyote Cove */
#define U_ARW			(1U << 22)	/* Arctic Wolf */
#define U_ZEN5			(1U << 23)

#define U_NHM_WSM		(U_NHM | U_WSM)
#define U_FP_ARITH		(U_BDW | U_SKL | U_ICL | U_GLC | U_LNC)
#define U_ZEN			(U_ZEN1 | U_ZEN2 | U_ZEN4)

struct pmcshim_model {
	const char *name;
	const char *libpfm;
	const char *title;
	const struct pmcshim_table *table;
	__u32 uarch;		/* U_* */
	/* Bits of the two offcore MSRs known to be writable, beyond those that @table uses. */
	const __u64 *offcore;

	/* A typical part, for pmcshim_pmu_example(). */
	__u8 version;
	__u8 nr_general;
	__u8 fixed;		/* a mask */
	__u32 features;
};

/* The event and unit mask of a selector, at their full widths. */
struct pmcshim_code {
	unsigned int event;
	unsigned int mask;
};

enum fact_kind {
	FACT_COUNTERS,		/* only the counters in @value */
	FACT_COUNTERS_UNLISTED,	/* likewise, where the vendor's list is silent */
	FACT_ONE_MASK,		/* one bit of the unit mask at a time; else the outcome @value */
	FACT_NEEDS_MASK,
	FACT_ABSENT,
	FACT_SAMPLING_ONLY,
	FACT_DOUBTFUL,		/* flagged if the unit mask has none of the bits in @value */
	FACT_SMT_CORRUPTS,
	FACT_MIN_PERIOD,
	FACT_PERIOD_STEP,
};

#define ANY_MASK		0xffffffffU

/* Something known about a range of events, beyond the vendor's list. */
struct pmcshim_fact {
	__u32 uarchs;
	__u16 first;
	__u16 last;
	__u32 mask;		/* the unit mask that it holds for, or ANY_MASK */
	enum fact_kind kind;
	__u32 value;
	const char *note;
};

/* The note for an event that counts only while the last branch record is on. */
extern const char pmcshim_needs_lbr[];

/* The next fact about @code after @fact, which is NULL at first; NULL after the last. */
const struct pmcshim_fact *pmcshim_next_fact(const struct pmcshim_pmu *pmu,
					     struct pmcshim_code code,
					     const struct pmcshim_fact *fact);
/* The counters that family 15h wires to @code. */
__u64 pmcshim_f15_counters(struct pmcshim_code code);

const struct pmcshim_model *pmcshim_find_model(const struct pmcshim_core *core);

/* What a model's table says of a code. */
struct pmcshim_listing {
	__u32 row;		/* its own row, if @listed */
	bool listed;
	bool combined;		/* made of ROW_COMBINES bits alone */
	__u64 counters;		/* its row's, or what the event's other rows agree on */
};

struct pmcshim_listing pmcshim_look_up(const struct pmcshim_pmu *pmu, struct pmcshim_code code);

/* The event's entry for a second MSR, or NULL; @side gets the index of its code there. */
const struct pmcshim_extra *pmcshim_find_extra(const struct pmcshim_pmu *pmu,
					       struct pmcshim_code code, unsigned int *side);
void pmcshim_rule_extra(const struct pmcshim_pmu *pmu, struct pmcshim_code code,
			struct pmcshim_ruling *ruling);

/* The first refusal gives the reason, unless a later one cannot be overridden. */
static inline void refuse(struct pmcshim_ruling *ruling, enum pmcshim_reason reason,
			  bool overridable, const char *note)
{
	if (ruling->verdict == PMCSHIM_VERDICT_REFUSED && (overridable || !ruling->overridable))
		return;
	ruling->verdict = PMCSHIM_VERDICT_REFUSED;
	ruling->reason = reason;
	ruling->overridable = overridable;
	ruling->note = note;
}

static inline void mark_unlisted(struct pmcshim_ruling *ruling, const char *note)
{
	if (ruling->verdict == PMCSHIM_VERDICT_REFUSED)
		return;
	ruling->verdict = PMCSHIM_VERDICT_UNLISTED;
	if (note)
		ruling->note = note;
}

static inline bool is_amd(const struct pmcshim_pmu *pmu)
{
	return pmu->core.vendor == PMCSHIM_VENDOR_AMD;
}

static inline bool is_uarch(const struct pmcshim_pmu *pmu, __u32 uarchs)
{
	return pmu->model && (pmu->model->uarch & uarchs);
}

/* The compiler's builtin would call libgcc, which the kernel lacks. */
static inline unsigned int count_bits(__u64 bits)
{
	unsigned int n;

	for (n = 0; bits; bits &= bits - 1)
		n++;
	return n;
}

#endif
