/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From the counters of a loaded plan to its sets' totals and counter pages. This runs in every
 * switch of a watched thread, so the usual case is inline: events that each have a counter.
 */
#ifndef PMCSHIM_TALLY_H
#define PMCSHIM_TALLY_H

#include "cpu.h"

void pmcshim_tally_follow(struct pmcshim_cpu *cpu, const struct task_struct *next);
void pmcshim_tally_start_software(struct pmcshim_cpu *cpu, const struct task_struct *task);
void pmcshim_tally_clear_software(struct pmcshim_cpu *cpu);
void pmcshim_tally_add_mixed(const struct pmcshim_cpu *cpu, const struct pmcshim_entry *entry,
			     u64 elapsed);

/* The only reader that passes the gate is the thread that this CPU is about to run. */
static __always_inline void pmcshim_open_gate(const struct pmcshim_cpu *cpu,
					      const struct pmcshim_plan *plan,
					      struct pmcshim_set *set,
					      const struct pmcshim_tally *tally, const u8 *tap)
{
	const struct pmcshim_tally_event *event = tally->events;
	const u8 *end = tap + set->nr_events;
	struct pmcshim_page_event *to = set->page->event;

	do {
		const struct pmcshim_slot *slot = &plan->bank.slots[*tap];

		to->offset = event->value - slot->last;
		to->index = cpu->hw.counters[slot->counter].rdpmc;
	} while (to++, event++, ++tap < end);
	set->gate += PMCSHIM_GATE_STEP;
	WRITE_ONCE(*set->page_gate, set->gate);
}

/* The bank has just been started, for @task. */
static __always_inline void pmcshim_tally_open(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan,
					       const struct task_struct *task)
{
	struct pmcshim_entry *entry = plan->entries;
	unsigned int left;

	if (unlikely(plan->software))
		pmcshim_tally_start_software(cpu, task);
	for (left = plan->nr_entries; left; left--, entry++) {
		const unsigned int id = cpu->id;
		struct pmcshim_set *set = entry->set;
		struct pmcshim_tally *tally = pmcshim_set_tally(set, id);

		entry->tally = tally;
		WRITE_ONCE(tally->loaded_on, id + 1);
		if (entry->gated && likely(!atomic_read(&set->flags)))
			pmcshim_open_gate(cpu, plan, set, tally, &plan->taps[entry->first_tap]);
	}
}

static __always_inline void pmcshim_tally_add_entry(const struct pmcshim_cpu *cpu,
						    const struct pmcshim_plan *plan,
						    const struct pmcshim_entry *entry, u64 elapsed)
{
	struct pmcshim_tally *tally = entry->tally;

	tally->sequence++;
	smp_wmb();	/* pairs with the barriers in total.c's take_share() */
	tally->time += elapsed;
	if (likely(entry->plain)) {
		const u8 *tap = &plan->taps[entry->first_tap], *end = tap + entry->set->nr_events;
		struct pmcshim_tally_event *event = tally->events;

		do {
			event->value += plan->bank.slots[*tap].delta;
		} while (event++, ++tap < end);
	} else {
		pmcshim_tally_add_mixed(cpu, entry, elapsed);
	}
	smp_wmb();	/* likewise */
	tally->sequence++;
}

/*
 * The bank has just been read or, if @closing, stopped. After a read, a total and its counter
 * have moved by as much, so the page's offsets still hold.
 */
static __always_inline void pmcshim_tally_add(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan,
					      u64 now, bool closing)
{
	/* Never 0, however coarse the clock: a gap in the count must show as time. */
	const u64 elapsed = max_t(s64, now - cpu->since, 1);
	const struct pmcshim_entry *entry = plan->entries;
	unsigned int left;

	if (!closing)
		cpu->since = now;
	plan->ran += elapsed;
	if (unlikely(plan->software))
		pmcshim_tally_follow(cpu, current);
	for (left = plan->nr_entries; left; left--, entry++) {
		pmcshim_tally_add_entry(cpu, plan, entry, elapsed);
		if (!closing)
			continue;
		if (entry->gated)
			WRITE_ONCE(*entry->set->page_gate, 0);
		/* Pairs with total.c's sync_tally(): a reader that sees 0 sees the totals. */
		smp_store_release(&entry->tally->loaded_on, 0);
	}
	if (!closing && plan->software)
		pmcshim_tally_clear_software(cpu);
}

#endif
