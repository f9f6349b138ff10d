// SPDX-License-Identifier: GPL-2.0-only
/*
 * CR4.PCE is worked out only in a real switch of address spaces, and the CR4 helpers are not
 * for modules. So a kernel thread drops the mm that it has borrowed: the next return to that
 * mm is a real switch.
 *
 * Such a switch to an mm with RDPMC is also when perf, once, zeroes the counters that it has
 * used. Entering one on purpose gets that over with before the counters are ours.
 *
 * The threads run at the highest real-time priority, for microseconds. The caller holds the
 * hotplug lock, and a work item could wait behind a real-time task for ever.
 */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/smpboot.h>
#include <uapi/linux/sched/types.h>

#include "compat.h"
#include "visit.h"

static DEFINE_PER_CPU(struct task_struct *, visitor);
static DEFINE_PER_CPU(bool, wanted);
static DECLARE_COMPLETION(visited);	/* completed once by each CPU */
static struct mm_struct *mm_to_enter;

static void leave(void)
{
	preempt_disable();
	pmcshim_leave_mm();
	preempt_enable();
}

void pmcshim_visit_here(struct mm_struct *enter)
{
	leave();
	if (enter) {
		kthread_use_mm(enter);
		kthread_unuse_mm(enter);
		leave();
	}
}

void pmcshim_visit(const struct cpumask *cpus, struct mm_struct *enter)
{
	unsigned int cpu, pending = 0;

	mm_to_enter = enter;
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		/* Pairs with should_visit(). */
		smp_store_release(per_cpu_ptr(&wanted, cpu), true);
		wake_up_process(per_cpu(visitor, cpu));
		pending++;
	}
	while (pending--)
		wait_for_completion(&visited);
}

static int should_visit(unsigned int cpu)
{
	/* Pairs with pmcshim_visit(), for mm_to_enter. */
	return smp_load_acquire(per_cpu_ptr(&wanted, cpu));
}

static void visit(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(wanted, cpu), false);
	pmcshim_visit_here(mm_to_enter);
	complete(&visited);
}

static void raise_priority(unsigned int cpu)
{
	const struct sched_attr attr = {
		.sched_policy = SCHED_FIFO,
		.sched_priority = MAX_RT_PRIO - 1,
	};

	sched_setattr_nocheck(per_cpu(visitor, cpu), &attr);
}

static struct smp_hotplug_thread visitors = {
	.store = &visitor,
	.thread_should_run = should_visit,
	.thread_fn = visit,
	.create = raise_priority,
	.thread_comm = "pmcshim/%u",
};

int pmcshim_visits_init(void)
{
	return smpboot_register_percpu_thread(&visitors);
}

void pmcshim_visits_exit(void)
{
	smpboot_unregister_percpu_thread(&visitors);
}
