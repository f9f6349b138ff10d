// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Placing events on counters: bipartite matching, around a search for AMD's counter pairs. */
#include "model.h"

#define NR_SLOTS	(PMCSHIM_FIXED_BASE + PMCSHIM_MAX_FIXED)

struct matching {
	const struct pmcshim_need *const *needs;
	struct pmcshim_place *places;
	__u64 for_singles;
	__u64 for_pairs;
	__u64 taken;
	__u8 owner[NR_SLOTS];	/* valid for the counters in @taken */
};

static __u64 choices(const struct matching *m, unsigned int i)
{
	const struct pmcshim_need *need = m->needs[i];

	return need->counters & (need->paired ? m->for_pairs : m->for_singles);
}

static unsigned int best_of(__u64 counters)
{
	return __builtin_ctzll(counters & FIXED_COUNTERS ? counters & FIXED_COUNTERS : counters);
}

/* Place need @first, moving earlier ones along a shortest augmenting path if need be. */
static bool augment(struct matching *m, unsigned int first)
{
	__u8 queue[PMCSHIM_MAX_COUNTERS], wanted_by[PMCSHIM_MAX_COUNTERS];
	unsigned int head = 0, tail = 0, counter, i;
	__u64 seen = 0, open;

	for (i = first; !((open = choices(m, i)) & ~m->taken); i = queue[head++]) {
		for (open &= ~seen, seen |= open; open; open &= open - 1) {
			unsigned int owner = m->owner[__builtin_ctzll(open)];

			wanted_by[owner] = i;
			queue[tail++] = owner;
		}
		if (head == tail)
			return false;
	}

	counter = best_of(open & ~m->taken);
	m->taken |= 1ULL << counter;
	while (i != first) {
		unsigned int vacated = m->places[i].counter;

		m->places[i].counter = counter;
		m->owner[counter] = i;
		counter = vacated;
		i = wanted_by[i];
	}
	m->places[first].counter = counter;
	m->owner[counter] = first;
	return true;
}

static bool match(struct matching *m, unsigned int n)
{
	unsigned int i;

	m->taken = 0;
	for (i = 0; i < n; i++)
		if (!augment(m, i))
			return false;
	return true;
}

enum msr_state { MSR_CLASH, MSR_FREE, MSR_SAME };

/* What @msr holds for the needs in @settled, compared with @value. */
static enum msr_state msr_state(const struct matching *m, __u32 settled, __u32 msr, __u64 value)
{
	if (!msr)
		return MSR_CLASH;
	for (; settled; settled &= settled - 1) {
		unsigned int i = __builtin_ctz(settled);

		if (m->needs[i]->extra_msr[m->places[i].twin] == msr)
			return m->needs[i]->extra == value ? MSR_SAME : MSR_CLASH;
	}
	return MSR_FREE;
}

/*
 * An MSR has at most one twin, so once the needs without a choice are settled, the free MSRs
 * of a pair are interchangeable and the first fit is as good as any.
 */
static bool settle_msrs(struct matching *m, __u32 todo, __u32 *settled)
{
	for (; todo; todo &= todo - 1) {
		unsigned int i = __builtin_ctz(todo);
		const struct pmcshim_need *need = m->needs[i];
		enum msr_state own = msr_state(m, *settled, need->extra_msr[0], need->extra);
		enum msr_state twin = msr_state(m, *settled, need->extra_msr[1], need->extra);

		if (own == MSR_CLASH && twin == MSR_CLASH)
			return false;
		m->places[i].twin = twin > own;
		*settled |= 1U << i;
	}
	return true;
}

enum pmcshim_reason pmcshim_assign(const struct pmcshim_need *const needs[], unsigned int n,
				   __u64 usable, struct pmcshim_place places[])
{
	struct matching m = { .needs = needs, .places = places };
	__u32 one_msr = 0, two_msrs = 0, settled = 0;
	unsigned int i, nr_pairs = 0;
	__u64 pairs;

	if (n > PMCSHIM_MAX_COUNTERS)
		return PMCSHIM_REASON_TOO_MANY;

	for (i = 0; i < n; i++) {
		places[i].twin = false;
		nr_pairs += needs[i]->paired;
		if (needs[i]->extra_msr[1])
			two_msrs |= 1U << i;
		else if (needs[i]->extra_msr[0])
			one_msr |= 1U << i;
	}
	if (!settle_msrs(&m, one_msr, &settled) || !settle_msrs(&m, two_msrs, &settled))
		return PMCSHIM_REASON_EXTRA_CONFLICT;

	/* Try each way to set @nr_pairs pairs aside: one without pairs, at most 70 with. */
	usable &= GENERAL_COUNTERS | FIXED_COUNTERS;
	pairs = nr_pairs ? usable & (usable >> 1) & EVEN_COUNTERS : 0;
	do {
		if (count_bits(m.for_pairs) == nr_pairs) {
			m.for_singles = usable & ~(m.for_pairs | m.for_pairs << 1);
			if (match(&m, n))
				return PMCSHIM_REASON_NONE;
		}
		m.for_pairs = (m.for_pairs - pairs) & pairs;
	} while (m.for_pairs);

	return PMCSHIM_REASON_TOO_MANY;
}
