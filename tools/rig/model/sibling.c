// SPDX-License-Identifier: MIT
/*
 * What the two threads of a core share. Each vCPU has a host thread of its own, so one leaves a
 * value for the other to pick up, and never touches the other's counters.
 */
#include "model.h"

#define FIRST_LEAKY_EVENT	0xd0
#define LAST_LEAKY_EVENT	0xd3

static uint64_t *shared_offcore(struct cpu *cpu)
{
	return &cpus[min(cpu->index, cpu->sibling->index)]->core_offcore;
}

static bool shares_offcore(const struct cpu *cpu)
{
	return cpu->sibling && cpu->core->shares_offcore;
}

/* After a write to this thread's view of the register. */
void sibling_publish_offcore(struct cpu *cpu)
{
	if (shares_offcore(cpu))
		__atomic_store_n(shared_offcore(cpu), cpu->offcore[0], __ATOMIC_RELAXED);
}

void sibling_follow_offcore(struct cpu *cpu)
{
	uint64_t value;

	if (!shares_offcore(cpu))
		return;
	value = __atomic_load_n(shared_offcore(cpu), __ATOMIC_RELAXED);
	if (value == cpu->offcore[0])
		return;
	counters_update(cpu);
	cpu->offcore[0] = value;
	counters_reprogram(cpu);
}

/*
 * Errata BJ122, BV98 and HSD29: a retired memory event may also increment the sibling's counter
 * of the same number, if that is enabled. Here it always does.
 */
bool sibling_leaks(const struct cpu *cpu, unsigned int counter)
{
	unsigned int code = cpu->counter[counter].selector & 0xff;

	return cpu->sibling && cpu->core->leaks_to_sibling && code >= FIRST_LEAKY_EVENT &&
	       code <= LAST_LEAKY_EVENT;
}

/* @counter has counted @events. Returns how many the sibling has added to it. */
uint64_t sibling_exchange_leaks(struct cpu *cpu, unsigned int counter, uint64_t events)
{
	struct cpu *sibling = cpu->sibling;

	if (!sibling || !cpu->core->leaks_to_sibling)
		return 0;
	if (sibling_leaks(cpu, counter) &&
	    __atomic_load_n(&sibling->running, __ATOMIC_RELAXED) & BIT(counter))
		__atomic_fetch_add(&sibling->counter[counter].leaked, events, __ATOMIC_RELAXED);
	return __atomic_exchange_n(&cpu->counter[counter].leaked, 0, __ATOMIC_RELAXED);
}
