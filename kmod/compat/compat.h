/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The differences between kernels. The HAVE_* macros come from compat/probes.c; what the kernel
 * defines as a macro needs no probe.
 */
#ifndef PMCSHIM_COMPAT_COMPAT_H
#define PMCSHIM_COMPAT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/security.h>
#include <linux/task_work.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>
#include <asm/processor.h>

#include "pmcshim-probes.h"

#ifdef HAVE_CPUID_API_H
#include <asm/cpuid/api.h>
#endif
#ifndef HAVE_GET_DUMPABLE
#include <linux/sched/exec_state.h>
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_VMA_LOOKUP
static inline struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *vma = find_vma(mm, address);

	return vma && address >= vma->vm_start ? vma : NULL;
}
#endif

#ifndef for_each_cpu_andnot
static inline unsigned int pmcshim_next_andnot(int cpu, const struct cpumask *mask,
					       const struct cpumask *excluded)
{
	do {
		cpu = cpumask_next(cpu, mask);
	} while (cpu < nr_cpu_ids && cpumask_test_cpu(cpu, excluded));
	return cpu;
}

#define for_each_cpu_andnot(cpu, mask, excluded) \
	for ((cpu) = -1; ((cpu) = pmcshim_next_andnot(cpu, mask, excluded)) < nr_cpu_ids;)
#endif

#ifndef HAVE_CPUMASK_WEIGHT_AND
static inline unsigned int cpumask_weight_and(const struct cpumask *a, const struct cpumask *b)
{
	unsigned int cpu, weight = 0;

	for_each_cpu_and(cpu, a, b)
		weight++;
	return weight;
}
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

#if !defined(lockdep_assert) && defined(CONFIG_LOCKDEP)
#define lockdep_assert(condition)	WARN_ON(debug_locks && !(condition))
#elif !defined(lockdep_assert)
#define lockdep_assert(...)		do { } while (0)
#endif

/* The flag of an event that grants RDPMC. Where the x86 driver keeps it private, set them all. */
#ifdef PERF_EVENT_FLAG_USER_READ_CNT
#define PMCSHIM_EVENT_GRANTS_RDPMC	PERF_EVENT_FLAG_USER_READ_CNT
#else
#define PMCSHIM_EVENT_GRANTS_RDPMC	(~0)
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* Is perf in the middle of changing @pmu on this CPU? It disables it first. */
static inline bool pmcshim_pmu_disabled(struct pmu *pmu)
{
#ifdef HAVE_PMU_DISABLE_COUNT
	return *this_cpu_ptr(pmu->pmu_disable_count);
#elif defined(HAVE_CPU_PMU_CONTEXT_POINTER)
	return (*this_cpu_ptr((struct perf_cpu_pmu_context * __percpu __force *)
			      pmu->cpu_pmu_context))->pmu_disable_count;
#else
	return false;
#endif
}

/* Has the current task perf events that die if they ever find no counter? Interrupts are off. */
static inline bool pmcshim_task_pins_events(const struct task_struct *task)
{
	/* An array on older kernels, whose first entry is for hardware events. */
	const struct perf_event_context *context = READ_ONCE(*(void **)&task->perf_event_ctxp);

	return context && !RB_EMPTY_ROOT(&context->pinned_groups.tree);
}

/* A number that moves when the address space is locked for writing, or always 0. */
static inline u32 pmcshim_mm_lock_seq(const struct mm_struct *mm)
{
#ifdef HAVE_MM_LOCK_SEQ
	/* An int, or a seqcount_t that starts with one. */
	return READ_ONCE(*(const u32 *)&mm->mm_lock_seq);
#else
	return 0;
#endif
}

/* The caller holds task_lock(), or is @task. */
static inline bool pmcshim_task_dumpable(struct task_struct *task)
{
#ifdef HAVE_GET_DUMPABLE
	return task->mm && get_dumpable(task->mm) == SUID_DUMP_USER;
#else
	bool dumpable;

	/* The accessor is not exported. */
	rcu_read_lock();
	dumpable = READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
	rcu_read_unlock();
	return task->mm && dumpable;
#endif
}

/* On overlayfs, a mapping's file is the underlying one. These give the file as it was opened. */
#ifdef HAVE_FILE_USER_PATH
#define pmcshim_mapped_path(file)	file_user_path(file)
#define pmcshim_mapped_inode(file)	d_inode(file_user_path(file)->dentry)
#else
#define pmcshim_mapped_path(file)	(&(file)->f_path)
#define pmcshim_mapped_inode(file)	file_inode(file)
#endif

/* Without this, KASAN in 6.12 may allocate in task_work_add(), which a hard interrupt must not. */
#ifndef HAVE_TWAF_NO_ALLOC
#define TWAF_NO_ALLOC	0
#endif

/* Do the security modules give both tasks the same labels? */
static inline bool pmcshim_same_labels(struct task_struct *a, struct task_struct *b)
{
#ifdef HAVE_LSM_PROP
	struct lsm_prop labels[2];

	security_task_getlsmprop_obj(a, &labels[0]);
	security_task_getlsmprop_obj(b, &labels[1]);
#elif defined(HAVE_TASK_GETSECID_OBJ)
	u32 labels[2];

	security_task_getsecid_obj(a, &labels[0]);
	security_task_getsecid_obj(b, &labels[1]);
#else
	u32 labels[2];

	security_task_getsecid(a, &labels[0]);
	security_task_getsecid(b, &labels[1]);
#endif
	return !memcmp(&labels[0], &labels[1], sizeof(labels[0]));
}

/* Returns false if @work will not run. Not every kernel exports task_work_add(). */
static inline bool pmcshim_task_work_add(struct task_struct *task, struct callback_head *work)
{
#ifdef HAVE_TASK_WORK_ADD
	return !task_work_add(task, work, TWA_RESUME | TWAF_NO_ALLOC);
#else
	return false;
#endif
}

/* For work that takes a lock: a worker bound to one CPU could starve behind a real-time task. */
#ifdef HAVE_SYSTEM_DFL_WQ
#define pmcshim_unbound_wq	system_dfl_wq
#else
#define pmcshim_unbound_wq	system_unbound_wq
#endif

/*
 * Can @task return to user mode on a CPU that is going down? The scheduler pushes every task off
 * such a CPU, unless the task has disabled migration. Both came in one change: before it, tasks
 * ran on until the CPU was dead.
 */
#ifdef HAVE_MIGRATION_DISABLED
#define pmcshim_stays_on_dying_cpu(task)	((task)->migration_disabled)
#else
#define pmcshim_stays_on_dying_cpu(task)	((void)(task), IS_ENABLED(CONFIG_SMP))
#endif

#ifdef HAVE_SWITCH_PREV_STATE
#define PMCSHIM_SWITCH_PROBE(name) name(void *data, bool preempt, struct task_struct *prev, \
					struct task_struct *next, unsigned int prev_state)
#else
#define PMCSHIM_SWITCH_PROBE(name) name(void *data, bool preempt, struct task_struct *prev, \
					struct task_struct *next)
#endif

#ifdef HAVE_CLONE_FLAGS_U64
#define pmcshim_clone_flags_t	u64
#else
#define pmcshim_clone_flags_t	unsigned long
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define PMCSHIM_EXIT_PROBE(name) name(void *data, struct task_struct *task, bool group_dead)
#else
#define PMCSHIM_EXIT_PROBE(name) name(void *data, struct task_struct *task)
#endif

/*
 * A multicast group cannot ask for CAP_PERFMON, and a family's bind hook cannot refuse. Where a
 * group can ask for nothing, anyone could listen, so the family must have none.
 */
#ifdef HAVE_GENL_MCAST_CAP
#define PMCSHIM_GENL_GROUP_GUARD	.flags = GENL_MCAST_CAP_SYS_ADMIN
#elif defined(HAVE_GENL_MCAST_FLAGS)
#define PMCSHIM_GENL_GROUP_GUARD	.flags = GENL_UNS_ADMIN_PERM
#else
#define PMCSHIM_GENL_GROUP_GUARD
#endif
#define PMCSHIM_GENL_GROUPS_GUARDED	__is_defined(HAVE_GENL_MCAST_FLAGS)

#endif
