// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>
#include <linux/smp.h>

#include "tally.h"
#include "task.h"

/* Take in the current task's faults, and count those of @next from here on. */
void pmcshim_tally_follow(struct pmcshim_cpu *cpu, const struct task_struct *next)
{
	struct pmcshim_software_state *software = &cpu->software;

	software->minor += current->min_flt - software->minor_base;
	software->major += current->maj_flt - software->major_base;
	software->minor_base = next->min_flt;
	software->major_base = next->maj_flt;
}

static u64 software_delta(const struct pmcshim_software_state *software, u64 event, u64 elapsed)
{
	switch (event) {
	case PMCSHIM_SW_TASK_CLOCK:
		return elapsed;
	case PMCSHIM_SW_PAGE_FAULTS:
		return software->minor + software->major;
	case PMCSHIM_SW_MINOR_FAULTS:
		return software->minor;
	case PMCSHIM_SW_MAJOR_FAULTS:
		return software->major;
	case PMCSHIM_SW_CONTEXT_SWITCHES:
		return software->switches;
	default:
		return software->migrations;
	}
}

static noinline void add_counterless(const struct pmcshim_cpu *cpu, struct pmcshim_set *set,
				     unsigned int i, enum pmcshim_tap tap, u64 elapsed)
{
	struct pmcshim_tally_event *event = &pmcshim_set_tally(set, cpu->id)->events[i];

	switch (tap) {
	case PMCSHIM_TAP_WAITING:
		event->waiting += elapsed;
		break;
	case PMCSHIM_TAP_ABSENT:
		event->absent += elapsed;
		break;
	case PMCSHIM_TAP_HIDDEN:
		event->hidden += elapsed;
		break;
	case PMCSHIM_TAP_SOFTWARE:
		event->value += software_delta(&cpu->software, set->events[i].on[0].config,
					       elapsed);
		return;
	case PMCSHIM_TAP_SAMPLED:
		return;
	}
	if (set->reader_key)
		pmcshim_set_flag(set, PMCSHIM_FLAG_GAPS);
}

static __always_inline void add_entry(const struct pmcshim_cpu *cpu,
				      const struct pmcshim_plan *plan,
				      const struct pmcshim_entry *entry,
				      struct pmcshim_tally *tally, u64 elapsed)
{
	const u8 *taps = &plan->taps[entry->first_tap];
	const unsigned int n = entry->set->nr_events;
	unsigned int i;

	WRITE_ONCE(tally->sequence, tally->sequence + 1);
	smp_wmb();	/* pairs with the barriers in take_share() */
	tally->time += elapsed;
	for (i = 0; i < n; i++) {
		const u8 tap = unlikely(entry->tapless) ? PMCSHIM_TAP_WAITING : taps[i];

		if (likely(tap < PMCSHIM_MAX_COUNTERS))
			tally->events[i].value += plan->bank.slots[tap].delta;
		else
			add_counterless(cpu, entry->set, i, tap, elapsed);
	}
	smp_wmb();	/* likewise */
	WRITE_ONCE(tally->sequence, tally->sequence + 1);
}

static __always_inline void add_plan(struct pmcshim_cpu *cpu, u64 now, bool closing)
{
	struct pmcshim_plan *plan = cpu->plan;
	const struct pmcshim_entry *entry = plan->entries, *end = entry + plan->nr_entries;
	/* Never 0, however coarse the clock: a gap in the count must show as time. */
	const u64 elapsed = max_t(s64, now - cpu->since, 1);

	cpu->since = now;
	plan->ran += elapsed;
	if (unlikely(plan->software))
		pmcshim_tally_follow(cpu, current);
	for (; entry < end; entry++) {
		struct pmcshim_set *set = entry->set;
		struct pmcshim_tally *tally = pmcshim_set_tally(set, cpu->id);

		add_entry(cpu, plan, entry, tally, elapsed);
		if (!closing)
			continue;
		if (entry->gated)
			WRITE_ONCE(set->page->gate[set->nr_events - 1], 0);
		/* Pairs with sync_tally(): a reader that sees 0 sees the totals. */
		smp_store_release(&tally->loaded_on, 0);
	}
	if (unlikely(plan->software)) {
		cpu->software.minor = 0;
		cpu->software.major = 0;
		cpu->software.switches = 0;
		cpu->software.migrations = 0;
	}
}

/* A total and its counter have moved by as much, so the page's offsets still hold. */
void pmcshim_tally_add(struct pmcshim_cpu *cpu, u64 now)
{
	add_plan(cpu, now, false);
}

void pmcshim_tally_close(struct pmcshim_cpu *cpu, u64 now)
{
	add_plan(cpu, now, true);
}

/* The only reader that passes the gate is the thread that this CPU is about to run. */
static __always_inline void open_gate(const struct pmcshim_cpu *cpu,
				      const struct pmcshim_plan *plan,
				      const struct pmcshim_entry *entry)
{
	const u8 *taps = &plan->taps[entry->first_tap];
	struct pmcshim_set *set = entry->set;
	const unsigned int n = set->nr_events;
	struct pmcshim_page *page = set->page;
	const struct pmcshim_tally *tally = set->solo;
	unsigned int i;

	for (i = 0; i < n; i++) {
		const struct pmcshim_slot *slot = &plan->bank.slots[taps[i]];

		page->event[i].offset = tally->events[i].value - slot->last;
		page->event[i].index = cpu->hw.counters[slot->counter].rdpmc;
	}
	WRITE_ONCE(page->gate[n - 1], (u64)++set->gate_sequence << 32 | set->reader_key);
}

static noinline void open_software(struct pmcshim_cpu *cpu, const struct task_struct *task)
{
	struct pmcshim_context *thread = cpu->thread;

	cpu->software.minor_base = task->min_flt;
	cpu->software.major_base = task->maj_flt;
	if (thread)
		cpu->software.migrations = thread->last_cpu >= 0 && thread->last_cpu != cpu->id;
}

void pmcshim_tally_open(struct pmcshim_cpu *cpu, struct task_struct *task)
{
	const struct pmcshim_plan *plan = cpu->plan;
	const struct pmcshim_entry *entry = plan->entries, *end = entry + plan->nr_entries;

	if (unlikely(plan->software))
		open_software(cpu, task);
	if (cpu->thread)
		cpu->thread->last_cpu = cpu->id;
	for (; entry < end; entry++) {
		const struct pmcshim_set *set = entry->set;

		WRITE_ONCE(pmcshim_set_tally(set, cpu->id)->loaded_on, cpu->id + 1);
		if (entry->gated && likely(!atomic_read(&set->flags)))
			open_gate(cpu, plan, entry);
	}
}

/* If the set leaves that CPU before the IPI lands, it has settled its tally on the way. */
static __always_inline void sync_tally(const struct pmcshim_tally *tally)
{
	/* Pairs with add_plan(). */
	const unsigned int loaded_on = smp_load_acquire(&tally->loaded_on);
	bool here;

	if (!loaded_on)
		return;
	local_irq_disable();
	here = loaded_on - 1 == smp_processor_id();
	if (here)
		pmcshim_cpu_sync(NULL);
	local_irq_enable();
	if (!here)
		smp_call_function_single(loaded_on - 1, pmcshim_cpu_sync, NULL, true);
}

void pmcshim_tally_sync(const struct pmcshim_set *set, int cpu)
{
	if (set->solo || cpu >= 0) {
		sync_tally(pmcshim_set_tally(set, cpu));
		return;
	}
	for_each_possible_cpu(cpu)
		sync_tally(per_cpu_ptr(set->tallies, cpu));
}

static __always_inline void take_share(const struct pmcshim_tally *tally, unsigned int i,
				       struct pmcshim_count *count)
{
	struct pmcshim_tally_event event;
	unsigned int sequence;
	u64 time;

	for (;; cpu_relax()) {
		sequence = READ_ONCE(tally->sequence);
		smp_rmb();	/* pairs with the barriers in add_entry() */
		time = tally->time;
		event = tally->events[i];
		smp_rmb();	/* likewise */
		if (likely(!(sequence & 1) && sequence == READ_ONCE(tally->sequence)))
			break;
	}
	count->value += event.value;
	count->time_enabled += time;
	count->time_running += time - event.waiting - event.absent - event.hidden;
	count->time_waiting += event.waiting;
	if (unlikely(event.waiting | event.absent | event.hidden))
		count->flags |= (event.waiting ? PMCSHIM_COUNT_MULTIPLEXED : 0) |
				(event.absent ? PMCSHIM_COUNT_CORE_TYPE : 0) |
				(event.hidden ? PMCSHIM_COUNT_HIDDEN : 0);
}

void pmcshim_tally_get(const struct pmcshim_set *set, unsigned int event, int cpu,
		       struct pmcshim_count *count)
{
	struct pmcshim_count sum = {};

	if (set->solo || cpu >= 0) {
		take_share(pmcshim_set_tally(set, cpu), event, &sum);
	} else {
		for_each_possible_cpu(cpu)
			take_share(per_cpu_ptr(set->tallies, cpu), event, &sum);
	}
	sum.flags |= atomic_read(&set->flags) & ~PMCSHIM_FLAG_GAPS;
	*count = sum;
}
