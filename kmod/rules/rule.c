// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The verdict on an encoding, and what it needs of the hardware. */
#include "model.h"

#define SEL_CODE	(PMCSHIM_SEL_EVENT | PMCSHIM_SEL_UMASK)

/* Only counter 2 checkpoints, and an overflow would abort the transaction anew. */
#define TXCP_COUNTERS	(1ULL << 2)
#define TXCP_MIN_PERIOD	0x7fffffff

#define AMD_OWN_NB_PMU	0x15	/* the family whose northbridge got counters of its own */
#define AMD_FIRST_ZEN	0x17	/* family */
#define AMD_NB_EVENTS	0x0e0	/* the bits that all northbridge events have */
#define AMD_FLOPS	0x003
#define AMD_MERGE	0xfff

#define TREMONT_VERSION	5	/* of perfmon */
#define NO_ARCH_EVENT	NR_ARCH_EVENTS

static const __u16 arch_codes[NR_ARCH_EVENTS] = {
	[ARCH_CYCLES]		= 0x003c,
	[ARCH_INSTRUCTIONS]	= 0x00c0,
	[ARCH_REFERENCE]	= 0x013c,
	[ARCH_LLC_REFERENCES]	= 0x4f2e,
	[ARCH_LLC_MISSES]	= 0x412e,
	[ARCH_BRANCHES]		= 0x00c4,
	[ARCH_BRANCH_MISSES]	= 0x00c5,
	[ARCH_SLOTS]		= 0x01a4,
	[ARCH_BACKEND_BOUND]	= 0x02a4,
	[ARCH_BAD_SPECULATION]	= 0x0073,
	[ARCH_FRONTEND_BOUND]	= 0x019c,
	[ARCH_RETIRING]		= 0x02c2,
	[ARCH_LBR_INSERTS]	= 0x01e4,
};

/* The general event that counts the same as each fixed counter. */
static const __u8 fixed_events[PMCSHIM_MAX_FIXED] = {
	ARCH_INSTRUCTIONS, ARCH_CYCLES, ARCH_REFERENCE, ARCH_SLOTS,
	ARCH_BAD_SPECULATION, ARCH_FRONTEND_BOUND, ARCH_RETIRING, NO_ARCH_EVENT,
};

/* AMD has no architectural events, but these have kept their codes in every family. */
static const __u16 amd_lasting_events[] = {
	0x076,	/* cycles */
	0x0c0,	/* instructions */
	0x0c1,	/* ops */
	0x0c2,	/* branches */
	0x0c3,	/* mispredicted branches */
};

static __u64 allowed_bits(const struct pmcshim_pmu *pmu)
{
	__u64 bits = SEL_CODE | PMCSHIM_SEL_EDGE | PMCSHIM_SEL_INVERT | PMCSHIM_SEL_THRESHOLD;

	if (is_amd(pmu))
		return bits | PMCSHIM_SEL_EVENT_HIGH;
	if (pmu->core.features & PMCSHIM_FEATURE_TSX)
		bits |= PMCSHIM_SEL_IN_TX | PMCSHIM_SEL_IN_TXCP;
	if (pmu->core.features & PMCSHIM_FEATURE_EQ)
		bits |= PMCSHIM_SEL_EQUAL;
	if (pmu->core.features & PMCSHIM_FEATURE_UMASK2)
		bits |= PMCSHIM_SEL_UMASK2;
	return bits;
}

static struct pmcshim_code code_of(const struct pmcshim_pmu *pmu, __u64 config)
{
	struct pmcshim_code code = { config & 0xff, config >> 8 & 0xff };

	if (is_amd(pmu))
		code.event |= (config & PMCSHIM_SEL_EVENT_HIGH) >> 24;
	else
		code.mask |= (config & PMCSHIM_SEL_UMASK2) >> 32;
	return code;
}

static bool has_arch_event(const struct pmcshim_pmu *pmu, unsigned int event)
{
	return event != NO_ARCH_EVENT && !(pmu->core.absent_events & 1U << event);
}

/* Event 0x013c ticks with the TSC, as fixed counter 2 does, only from Tremont and Golden Cove on. */
static unsigned int general_event_of(const struct pmcshim_pmu *pmu, unsigned int fixed)
{
	if (fixed_events[fixed] != ARCH_REFERENCE || is_uarch(pmu, U_GLC | U_LNC | U_GRT) ||
	    (is_uarch(pmu, U_GLM) && pmu->core.version >= TREMONT_VERSION))
		return fixed_events[fixed];
	return NO_ARCH_EVENT;
}

/* The fixed counter that takes a general event. Linux keeps two of them for their pseudo-codes. */
static __u64 fixed_counter_for(unsigned int event)
{
	unsigned int i;

	if (event == ARCH_REFERENCE || event == ARCH_SLOTS || event == NO_ARCH_EVENT)
		return 0;
	for (i = 0; i < PMCSHIM_MAX_FIXED; i++)
		if (fixed_events[i] == event)
			return FIXED_COUNTER(i);
	return 0;
}

static unsigned int arch_event_of(struct pmcshim_code code)
{
	unsigned int event;

	for (event = 0; event < NR_ARCH_EVENTS; event++)
		if (arch_codes[event] == (code.mask << 8 | code.event))
			break;
	return event;
}

static void apply_facts(const struct pmcshim_pmu *pmu, struct pmcshim_code code, bool listed,
			struct pmcshim_ruling *ruling)
{
	const struct pmcshim_fact *fact = NULL;

	while ((fact = pmcshim_next_fact(pmu, code, fact))) {
		switch (fact->kind) {
		case FACT_COUNTERS:
			ruling->need.counters &= fact->value;
			break;
		case FACT_COUNTERS_UNLISTED:
			if (!listed)
				ruling->need.counters &= fact->value;
			break;
		case FACT_ONE_MASK:
			if (!listed && count_bits(code.mask) > 1)
				refuse(ruling, PMCSHIM_REASON_MASK_COMBINATION, true, fact->note);
			break;
		case FACT_NEEDS_MASK:
			if (!listed)
				refuse(ruling, PMCSHIM_REASON_MASK_MISSING, true, fact->note);
			break;
		case FACT_ABSENT:
			refuse(ruling, PMCSHIM_REASON_EVENT_ABSENT, false, fact->note);
			break;
		case FACT_SAMPLING_ONLY:
			refuse(ruling, PMCSHIM_REASON_SAMPLING_ONLY, true, fact->note);
			break;
		case FACT_DOUBTFUL:
			if (!(code.mask & fact->value))
				mark_unlisted(ruling, fact->note);
			break;
		case FACT_SMT_CORRUPTS:
			ruling->need.arbitrated = true;
			break;
		case FACT_MIN_PERIOD:
			if (fact->value > ruling->min_period)
				ruling->min_period = fact->value;
			break;
		case FACT_PERIOD_STEP:
			ruling->period_step = fact->value;
			break;
		}
	}
}

/* Without a threshold nothing is compared, so there is nothing to invert or to find edges in. */
static void rule_threshold(const struct pmcshim_pmu *pmu, __u32 row, struct pmcshim_ruling *ruling)
{
	__u64 config = ruling->need.config;

	if (config & PMCSHIM_SEL_THRESHOLD)
		return;
	if (row & ROW_THRESHOLD)
		mark_unlisted(ruling, "the vendor lists this unit mask only with a threshold");
	if ((config & PMCSHIM_SEL_INVERT) && !(row & ROW_BARE_INVERT))
		refuse(ruling, PMCSHIM_REASON_THRESHOLD, true, NULL);
	if ((config & PMCSHIM_SEL_EDGE) && !(row & ROW_BARE_EDGE) && !is_amd(pmu))
		mark_unlisted(ruling, "edge is not known to work without a threshold; add cmask=1");
	if (config & PMCSHIM_SEL_EQUAL)
		mark_unlisted(ruling, "the comparison for equality is not known to work without a threshold");
}

/* What holds for both vendors. An @architectural event needs no row to be listed. */
static void rule_general(const struct pmcshim_pmu *pmu, struct pmcshim_code code,
			 bool architectural, struct pmcshim_ruling *ruling)
{
	struct pmcshim_listing listing = pmcshim_look_up(pmu, code);

	ruling->need.counters = listing.counters;
	if (architectural) {
		listing.row &= ~ROW_THRESHOLD;
		if (!listing.listed)
			ruling->need.counters = GENERAL_COUNTERS;
	} else if (!listing.listed && !listing.combined) {
		mark_unlisted(ruling, pmu->model ? NULL : "this CPU is not in the tables");
	}

	apply_facts(pmu, code, listing.listed || architectural, ruling);
	rule_threshold(pmu, listing.row, ruling);
	pmcshim_rule_extra(pmu, code, ruling);
}

/* CPUID says that one of the first seven architectural events is missing. */
static void rule_absent(const struct pmcshim_pmu *pmu, struct pmcshim_code code,
			struct pmcshim_ruling *ruling)
{
	if (arch_event_of(code) == ARCH_BRANCH_MISSES && is_uarch(pmu, U_NHM))
		refuse(ruling, PMCSHIM_REASON_ERRATUM, true,
		       "erratum AAJ80: the count of retired mispredicted branches is wrong; BR_MISP_EXEC:ANY (r7f89) counts executed ones");
	else if (pmcshim_look_up(pmu, code).listed &&
		 !(pmu->core.features & PMCSHIM_FEATURE_HYPERVISOR))
		mark_unlisted(ruling, "the vendor lists this event, but CPUID marks it as unavailable");
	else
		refuse(ruling, PMCSHIM_REASON_EVENT_ABSENT, true, "CPUID marks it as unavailable");
}

static void rule_intel(const struct pmcshim_pmu *pmu, struct pmcshim_ruling *ruling)
{
	struct pmcshim_need *need = &ruling->need;
	struct pmcshim_code code = code_of(pmu, need->config);
	bool plain = !(need->config & ~SEL_CODE);
	unsigned int event = arch_event_of(code);
	__u64 fixed = 0;

	if (!code.event) {
		/* Not a selector, but the name of a fixed counter. */
		event = NO_ARCH_EVENT;
		if (code.mask >= 1 && code.mask <= PMCSHIM_MAX_FIXED) {
			fixed = pmu->core.counters & FIXED_COUNTER(code.mask - 1);
			event = general_event_of(pmu, code.mask - 1);
		}
		if (!fixed && !has_arch_event(pmu, event)) {
			refuse(ruling, PMCSHIM_REASON_EVENT_ABSENT, false,
			       "event 0 stands for a fixed counter, and this CPU has none of that number");
			return;
		}
		if (code.mask == PMCSHIM_MAX_FIXED)
			mark_unlisted(ruling, "what this fixed counter counts is not known");
		if (has_arch_event(pmu, event)) {
			need->config = (need->config & ~SEL_CODE) | arch_codes[event];
			code = code_of(pmu, need->config);
		}
	} else {
		fixed = pmu->core.counters & fixed_counter_for(event);
	}

	if (!code.event && !plain)
		refuse(ruling, PMCSHIM_REASON_NO_COUNTER, false,
		       "only a fixed counter has this event, and those take no threshold, edge or invert");
	if (!plain)
		fixed = 0;

	if (fixed && !has_arch_event(pmu, event)) {
		rule_general(pmu, code, true, ruling);
		need->counters = fixed;
		return;
	}

	if (event < ARCH_SLOTS && !has_arch_event(pmu, event))
		rule_absent(pmu, code, ruling);
	if (event == ARCH_LBR_INSERTS && has_arch_event(pmu, event))
		refuse(ruling, PMCSHIM_REASON_SAMPLING_ONLY, true, pmcshim_needs_lbr);
	rule_general(pmu, code, has_arch_event(pmu, event), ruling);
	need->counters |= fixed;

	if (need->config & PMCSHIM_SEL_IN_TXCP) {
		need->counters &= TXCP_COUNTERS;
		ruling->min_period = TXCP_MIN_PERIOD;
	}
}

static void rule_amd(const struct pmcshim_pmu *pmu, struct pmcshim_ruling *ruling)
{
	struct pmcshim_need *need = &ruling->need;
	struct pmcshim_code code = code_of(pmu, need->config);
	bool lasting = false;
	unsigned int i;

	for (i = 0; i < COUNT_OF(amd_lasting_events); i++)
		lasting |= code.event == amd_lasting_events[i] && !code.mask;
	rule_general(pmu, code, lasting, ruling);

	/* Access depends on this, so it must hold for models and events that the tables lack. */
	if (pmu->core.family < AMD_OWN_NB_PMU && (code.event & AMD_NB_EVENTS) == AMD_NB_EVENTS) {
		ruling->node_wide = true;
		mark_unlisted(ruling, "this is a northbridge event: it counts for every core of the node, only one of them may count such events at a time, and the module asks for CAP_PERFMON");
	}
	if (is_uarch(pmu, U_F15) && (pmu->core.features & PMCSHIM_FEATURE_CORE_BANK))
		need->counters &= pmcshim_f15_counters(code);
	if (pmu->core.family < AMD_FIRST_ZEN)
		return;

	/* One counter adds at most 15 in a cycle; for more it borrows its odd neighbour. */
	if (code.event == AMD_FLOPS) {
		need->paired = true;
		need->counters &= EVEN_COUNTERS & (pmu->core.counters >> 1);
	}
	if (code.event == AMD_MERGE)
		refuse(ruling, PMCSHIM_REASON_EVENT_ABSENT, false,
		       "Merge is no event of its own; it is programmed for the events that need it");
}

void pmcshim_rule(const struct pmcshim_pmu *pmu, const struct pmcshim_encoding *encoding,
		  struct pmcshim_ruling *ruling)
{
	struct pmcshim_need *need = &ruling->need;

	*ruling = (struct pmcshim_ruling){ .verdict = PMCSHIM_VERDICT_LISTED, .period_step = 1 };
	if (encoding->config & ~allowed_bits(pmu)) {
		refuse(ruling, PMCSHIM_REASON_SELECTOR_BITS, false, NULL);
		return;
	}

	need->config = encoding->config;
	need->extra = encoding->extra;
	if (is_amd(pmu))
		rule_amd(pmu, ruling);
	else
		rule_intel(pmu, ruling);

	need->counters &= pmu->core.counters;
	/* Foreign and broken counters come and go, so assignment answers for those. */
	if (!need->counters)
		refuse(ruling, PMCSHIM_REASON_NO_COUNTER, false, NULL);
	if (ruling->verdict == PMCSHIM_VERDICT_REFUSED && !ruling->overridable)
		need->counters = 0;
}
