// SPDX-License-Identifier: GPL-2.0-only
/* Tallying the events that have no counter: software events, and those that go without. */
#include <linux/sched.h>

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

void pmcshim_tally_start_software(struct pmcshim_cpu *cpu, const struct task_struct *task)
{
	struct pmcshim_context *thread = cpu->thread;

	pmcshim_tally_clear_software(cpu);
	cpu->software.minor_base = task->min_flt;
	cpu->software.major_base = task->maj_flt;
	if (thread)
		cpu->software.migrations = thread->last_cpu >= 0 && thread->last_cpu != cpu->id;
}

void pmcshim_tally_clear_software(struct pmcshim_cpu *cpu)
{
	cpu->software.minor = 0;
	cpu->software.major = 0;
	cpu->software.switches = 0;
	cpu->software.migrations = 0;
}

void pmcshim_tally_add_mixed(const struct pmcshim_cpu *cpu, const struct pmcshim_entry *entry,
			     u64 elapsed)
{
	const struct pmcshim_plan *plan = cpu->plan;
	struct pmcshim_set *set = entry->set;
	unsigned int i;

	for (i = 0; i < set->nr_events; i++) {
		struct pmcshim_tally_event *event = &entry->tally->events[i];
		const u8 tap = entry->tapless ? PMCSHIM_TAP_WAITING :
						plan->taps[entry->first_tap + i];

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
			break;
		case PMCSHIM_TAP_SAMPLED:
			break;
		default:
			event->value += plan->bank.slots[tap].delta;
		}
	}
	/* All its events are for counters, so one of them has gone without. */
	if (set->gated)
		pmcshim_set_flag(set, PMCSHIM_FLAG_GAPS);
}
