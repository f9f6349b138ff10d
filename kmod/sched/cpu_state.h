/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What runs on each CPU. Only the CPU itself touches this state, with interrupts off; others
 * send it an IPI. An offline CPU's state belongs to whoever holds the hotplug lock.
 */
#ifndef PMCSHIM_SCHED_CPU_STATE_H
#define PMCSHIM_SCHED_CPU_STATE_H

#include <linux/hrtimer.h>

#include "sched/thread.h"

/* Scheduler events on a CPU since they were last added to the totals. */
struct pmcshim_software_state {
	unsigned long minor_base;	/* the running task's faults at that time */
	unsigned long major_base;
	u64 minor;
	u64 major;
	u64 switches;
	u64 migrations;
};

/* Slots that the sets of a CPU need, as a placement would use them. */
struct pmcshim_demand {
	u32 exact;		/* for the exact sets */
	u32 least;		/* and for any one multiplexed group beside those */
	u32 wish;		/* and for all such groups at once */
	bool unmet;		/* something has no place, perhaps for want of a denied counter */
};

struct pmcshim_cpu {
	struct pmcshim_plan *plan;	/* what is loaded, or NULL */
	struct pmcshim_thread *thread;	/* whose plan that is; NULL for @own_plan */
	u64 since;			/* when its time was last added to the totals */
	u64 key;			/* a plan made for another key does not fit here */
	unsigned int id;
	enum pmcshim_pace pace;		/* of the running timer */
	bool active;			/* online, and not on the way to sleep */
	bool lost_slots;		/* perf has taken some away, which are yet to be replaced */
	bool retrying;			/* the plan will be placed again when interrupts are on */
	bool excused;			/* the thread will get its slots before user mode */
	struct pmcshim_software_state software;
	struct pmcshim_hw hw;
	struct pmcshim_bindings bindings;
	struct pmcshim_plan own_plan;	/* for threads that nobody watches */
	struct pmcshim_placement placement;
	struct hrtimer timer;
	struct irq_work recheck;
	struct pmcshim_samplers *samplers;

	/* Under the locks that core/slot.h names. */
	bool supplied;			/* it may hold slots: so while active, and just before */
	struct pmcshim_demand demand;
	u32 expected;			/* all slots, before the new ones were tested */
	u32 denied;			/* fixed slots that are not to be had */
	u32 refused;			/* of those, the ones that looked free */
	u64 idle;			/* counters, as of the latest survey */
	u64 foreign;
	bool may_crowd;			/* taking a busy counter would kill no event */
};

extern struct pmcshim_cpu __percpu *pmcshim_cpus;

static inline struct pmcshim_cpu *pmcshim_cpu(unsigned int id)
{
	return per_cpu_ptr(pmcshim_cpus, id);
}

static inline struct pmcshim_cpu *pmcshim_this_cpu(void)
{
	return this_cpu_ptr(pmcshim_cpus);
}

#endif
