// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel's events that need a second MSR: offcore response, front end, and load latency. */
#include "model.h"

#define MSR_OFFCORE_0		0x1a6
#define HIGH_REQUESTS		0x7ffff00000000000ULL
/* The length and width of a bubble, and with them an event number whose holes fault. */
#define FRONTEND_BUBBLE		0x7fff00ULL
#define FRONTEND_FIELDS		(FRONTEND_BUBBLE | 0x17)

const struct pmcshim_extra *pmcshim_find_extra(const struct pmcshim_pmu *pmu,
					       struct pmcshim_code code, unsigned int *side)
{
	unsigned int i;

	for (i = 0; pmu->model && i < pmu->model->table->nr_extras; i++) {
		const struct pmcshim_extra *extra = &pmu->model->table->extras[i];

		for (*side = 0; *side < 2; ++*side)
			if (extra->msr[*side] && extra->code[*side] == (code.mask << 8 | code.event))
				return extra;
	}
	return NULL;
}

static unsigned int add_msr(__u32 msrs[], unsigned int n, __u32 msr)
{
	unsigned int i;

	if (!msr || msr == MSR_LOAD_LATENCY || n == PMCSHIM_MAX_EXTRA_MSRS)
		return n;
	for (i = 0; i < n; i++)
		if (msrs[i] == msr)
			return n;
	msrs[n] = msr;
	return n + 1;
}

unsigned int pmcshim_pmu_extra_msrs(const struct pmcshim_pmu *pmu,
				    __u32 msrs[PMCSHIM_MAX_EXTRA_MSRS])
{
	unsigned int i, n = 0;

	for (i = 0; pmu->model && i < pmu->model->table->nr_extras; i++) {
		n = add_msr(msrs, n, pmu->model->table->extras[i].msr[0]);
		n = add_msr(msrs, n, pmu->model->table->extras[i].msr[1]);
	}
	return n;
}

static __u64 writable_bits(const struct pmcshim_pmu *pmu, const struct pmcshim_extra *extra,
			   unsigned int side)
{
	__u64 bits = extra->bits[side];

	if (extra->msr[0] == MSR_OFFCORE_0 && pmu->model->offcore)
		bits |= pmu->model->offcore[side];
	if (extra->msr[0] == MSR_FRONTEND && (bits & FRONTEND_BUBBLE))
		bits |= FRONTEND_FIELDS;
	return bits;
}

static void rule_frontend(const struct pmcshim_table *table, const struct pmcshim_extra *extra,
			  struct pmcshim_ruling *ruling)
{
	unsigned int i;

	for (i = 0; i < table->nr_frontend; i++)
		if (table->frontend[i] == ((__u64)extra->code[0] << 32 | ruling->need.extra))
			return;
	mark_unlisted(ruling, "the vendor does not list this value of the second MSR");
}

/* A request is counted if its type and its response are both selected. */
static void rule_offcore(const struct pmcshim_pmu *pmu, const struct pmcshim_extra *extra,
			 struct pmcshim_ruling *ruling)
{
	__u64 requests = is_uarch(pmu, U_NHM_WSM) ? 0xff : 0xffff;
	__u64 value = ruling->need.extra;

	/* From Tremont on, small cores have further request types above the responses. */
	if (is_uarch(pmu, U_GLM | U_GRT))
		requests |= HIGH_REQUESTS;

	if (extra->msr[0] == MSR_OFFCORE_0 && !((value & requests) && (value & ~requests)))
		refuse(ruling, PMCSHIM_REASON_EXTRA_MISSING, true,
		       "an offcore value needs both a request type and a response type");
	if (value & ~(extra->bits[0] | extra->bits[1]))
		mark_unlisted(ruling, "the second MSR's value has bits that the vendor's list never sets");
}

void pmcshim_rule_extra(const struct pmcshim_pmu *pmu, struct pmcshim_code code,
			struct pmcshim_ruling *ruling)
{
	const __u64 code_bits = PMCSHIM_SEL_EVENT | PMCSHIM_SEL_UMASK;
	struct pmcshim_need *need = &ruling->need;
	const struct pmcshim_extra *extra;
	unsigned int side, i, n = 0;

	extra = pmcshim_find_extra(pmu, code, &side);
	if (!extra) {
		if (need->extra)
			refuse(ruling, PMCSHIM_REASON_EXTRA_INVALID, false,
			       "the tables know no second MSR for this event on this CPU");
		return;
	}
	if (extra->msr[0] == MSR_LOAD_LATENCY) {
		refuse(ruling, PMCSHIM_REASON_SAMPLING_ONLY, false, NULL);
		return;
	}

	/* Twins differ in the bits that they have; the one that was asked for comes first. */
	for (i = 0; i < 2; i++, side ^= 1) {
		__u64 config = (need->config & ~code_bits) | extra->code[side];

		if (!extra->msr[side] || (need->extra & ~writable_bits(pmu, extra, side)))
			continue;
		*(n ? &need->twin_config : &need->config) = config;
		need->extra_msr[n++] = extra->msr[side];
	}

	if (!n)
		refuse(ruling, PMCSHIM_REASON_EXTRA_INVALID, false, NULL);
	else if (!need->extra)
		refuse(ruling, PMCSHIM_REASON_EXTRA_MISSING, true, NULL);
	else if (extra->msr[0] == MSR_FRONTEND)
		rule_frontend(pmu->model->table, extra, ruling);
	else
		rule_offcore(pmu, extra, ruling);
}
