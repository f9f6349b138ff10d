/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A set: events, a target, and what has been counted.
 *
 * Locks, outermost first:
 *
 *   pmcshim_sets_lock     every change to a set's life, and to the slots
 *   cpus_read_lock()      the core types, and which CPUs are active
 *   pmcshim_threads_lock  which threads are watched, and by which sets
 *   thread->lock          one thread's sets and plan; taken inside the scheduler's lock
 *
 * Registering a tracepoint takes the hotplug lock itself, so it happens outside it, and hotplug
 * callbacks never take pmcshim_sets_lock. perf's own locks come after the hotplug lock.
 *
 * Threads and CPUs point to a set without a reference. pmcshim_set_stop() removes every
 * such pointer and waits for each CPU that had the set loaded.
 */
#ifndef PMCSHIM_CORE_SET_H
#define PMCSHIM_CORE_SET_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/seqlock.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "hw/bank.h"
#include "hw/ibs.h"
#include "hw/topology.h"

/* What a set has counted so far. Written by one CPU at a time, with interrupts off. */
struct pmcshim_totals {
	seqcount_t sequence;		/* only the raw calls, which need no initialisation */
	unsigned int loaded_on;		/* 1 + the CPU whose counters hold the rest, or 0 */
	u64 time;
	struct pmcshim_total {
		u64 value;
		/* The time not counted, by cause. */
		u64 waiting;
		u64 absent;
		u64 hidden;
	} events[];
};

/*
 * Not reported: it keeps the gate shut, since only the ioctl can tell of time not counted. In a
 * sampling set it means that perf's throttle has stopped the counter.
 */
#define PMCSHIM_FLAG_GAPS	BIT(30)

/* The gate's sequence number is always odd, so that 0 can mean shut to the module itself. */
#define PMCSHIM_GATE_FIRST	BIT_ULL(32)
#define PMCSHIM_GATE_STEP	BIT_ULL(33)

struct pmcshim_set {
	/* Used in every context switch. */
	struct pmcshim_totals *solo;	/* if the set follows a single thread */
	struct pmcshim_totals __percpu *totals;	/* otherwise */
	struct pmcshim_page *page;
	unsigned int nr_events;
	u64 *page_gate;			/* the one for this length */
	u64 gate;			/* its latest open value; never 0 */
	atomic_t flags;			/* PMCSHIM_COUNT_* that hold for all events */

	/* The request, fixed at creation. */
	u32 options;			/* PMCSHIM_SET_* */
	enum pmcshim_scope scope;
	struct pmcshim_event *events;
	struct pmcshim_order *orders;	/* see pmcshim_set_order() */
	unsigned int nr_types;
	bool smt;			/* the machine had it when the rulings were made */
	bool hardware;			/* some event takes a counter */
	bool software;
	bool picky;			/* some order is */
	bool gated;			/* the counter page is kept up to date */
	struct task_struct *task;	/* the target */
	cpumask_var_t cpus;		/* likewise */

	/* The creator. */
	const struct cred *cred;
	struct mm_struct *mm;		/* for its identity alone */
	struct pid *pid;
	struct pid_namespace *pid_ns;
	bool privileged;

	/* Changed under pmcshim_sets_lock. */
	u32 id;
	bool attaching;
	bool enabled;
	bool stopped;
	unsigned int holds;		/* what pmcshim_set_stop() must give back */
	cpumask_var_t slot_cpus;	/* the CPUs on which it has asked for slots */
	unsigned long opened_at;	/* jiffies */
	struct pmcshim_grant *grant;
	atomic_t nr_threads;
	u32 next_phase;			/* under pmcshim_threads_lock */

	/* Sampling. */
	struct pmcshim_sampling sampling;
	u32 period_step;
	u32 min_left;			/* the least that a counter may be armed with */
	struct pmcshim_ibs_config ibs;	/* ibs.unit is NULL for a counter */
	bool yielded;			/* someone else took IBS: keep off it */
	struct pmcshim_ring **rings;	/* by CPU; NULL where there is none */
	unsigned long locked_pages;
	struct irq_work signal_work;
	atomic_t signals_due;

	wait_queue_head_t readers;
	bool polled;			/* until then, @wake_work is never queued */
	struct irq_work wake_work;
	struct kref refs;		/* the file's, and those of pending mapping look-ups */
	void (*release)(struct kref *refs);
	struct rcu_head rcu;
};

extern struct mutex pmcshim_sets_lock;
extern struct xarray pmcshim_sets;	/* the sets that have not stopped, by id */

/* NULL unless the event takes a counter on this core type. */
static inline struct pmcshim_order *pmcshim_set_order(const struct pmcshim_set *set,
						      unsigned int event, unsigned int type)
{
	if (!(set->events[event].core_types & BIT(type)))
		return NULL;
	return &set->orders[event * set->nr_types + type];
}

static inline struct pmcshim_ruling *pmcshim_set_ruling(const struct pmcshim_set *set,
							unsigned int event, unsigned int type)
{
	struct pmcshim_order *order = pmcshim_set_order(set, event, type);

	return order ? &order->ruling : NULL;
}

/* On a counter or with IBS. Software events know no mode. */
static inline bool pmcshim_set_counts_kernel(const struct pmcshim_set *set)
{
	unsigned int i;

	for (i = 0; i < set->nr_events; i++) {
		if (set->events[i].type != PMCSHIM_EVENT_SOFTWARE &&
		    (set->events[i].flags & PMCSHIM_EVENT_KERNEL))
			return true;
	}
	return false;
}

static inline struct pmcshim_totals *pmcshim_set_totals(const struct pmcshim_set *set,
							unsigned int cpu)
{
	return set->solo ?: per_cpu_ptr(set->totals, cpu);
}

static inline bool pmcshim_set_samples(const struct pmcshim_set *set)
{
	return set->options & PMCSHIM_SET_SAMPLE;
}

/* Does @set pass from the current task to @child, which it has just started? */
static inline bool pmcshim_set_follows(const struct pmcshim_set *set, struct task_struct *child)
{
	return (set->options & PMCSHIM_SET_CHILDREN) ||
	       (set->scope == PMCSHIM_SCOPE_PROCESS && same_thread_group(current, child));
}

/* The index just past the group that starts at @first. */
static inline unsigned int pmcshim_set_group_end(const struct pmcshim_set *set, unsigned int first)
{
	do {
		first++;
	} while (first < set->nr_events && (set->events[first].flags & PMCSHIM_EVENT_GROUPED));
	return first;
}

/* Any context, the NMI included. */
static inline void pmcshim_set_flag(struct pmcshim_set *set, u32 flags)
{
	atomic_or(flags, &set->flags);
}

void pmcshim_sets_flag_all(u32 flags);

/* May sleep. The set has been stopped, unless it never started. */
static inline void pmcshim_set_put(struct pmcshim_set *set)
{
	kref_put(&set->refs, set->release);
}

#endif
