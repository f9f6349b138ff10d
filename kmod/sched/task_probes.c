// SPDX-License-Identifier: GPL-2.0-only
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <trace/events/mmap.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "core/access.h"
#include "sample/task_record.h"
#include "sched/cpu.h"
#include "sched/task_probes.h"
#include "sched/thread_pool.h"

/* These records go to the sampling sets that are loaded where the event happens. */
static void write_task_events(u16 type, struct task_struct *task, const char *name)
{
	const struct pmcshim_cpu *cpu;
	unsigned long flags;
	unsigned int i;

	rcu_read_lock();
	local_irq_save(flags);
	cpu = pmcshim_this_cpu();
	for (i = 0; cpu->plan && i < cpu->plan->nr_entries; i++) {
		const struct pmcshim_set *set = cpu->plan->entries[i].set;

		if ((set->sampling.flags & PMCSHIM_SAMPLE_TASKS) && set->rings[cpu->id])
			pmcshim_write_task_event(set->rings[cpu->id], type, task, name);
	}
	local_irq_restore(flags);
	rcu_read_unlock();
}

static notrace void PMCSHIM_SWITCH_PROBE(on_switch)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	struct pmcshim_thread *thread = pmcshim_thread_find(next);

	if (cpu->plan)
		pmcshim_cpu_switch(cpu, next, thread);
	else if (thread)
		pmcshim_cpu_enter(cpu, next, thread);
}

static void pass_sets_on(struct pmcshim_thread *thread, struct task_struct *child,
			 struct pmcshim_thread **spare)
{
	unsigned int i;

	pmcshim_for_each_binding(i, &thread->bindings) {
		const struct pmcshim_binding *binding = &thread->bindings.at[i];
		struct pmcshim_set *set = binding->set;

		if (READ_ONCE(set->stopped) || !pmcshim_set_follows(set, child))
			continue;
		/* An attach may yet find that this thread has gained privilege under it. */
		if (READ_ONCE(set->attaching) && !pmcshim_access_may_watch(set, current))
			pmcshim_set_flag(set, PMCSHIM_COUNT_DETACHED);
		else if (pmcshim_thread_bind(child, set, binding->awaits_exec, spare))
			pmcshim_set_flag(set, PMCSHIM_COUNT_MISSED_CHILD);
	}
}

/* The child has not run yet. Unlike sched_process_fork, this also sees io_uring's threads. */
static void on_fork(void *data, struct task_struct *child, pmcshim_clone_flags_t flags)
{
	struct pmcshim_thread *thread, *spare;

	rcu_read_lock();
	thread = pmcshim_thread_find(current);
	if (thread && READ_ONCE(thread->inheritable)) {
		spare = pmcshim_thread_alloc_atomic();
		raw_spin_lock_irq(&pmcshim_threads_lock);
		pass_sets_on(thread, child, &spare);
		raw_spin_unlock_irq(&pmcshim_threads_lock);
		pmcshim_thread_put(spare);
	}
	rcu_read_unlock();
	write_task_events(PMCSHIM_RECORD_FORK, child, NULL);
}

/* The new credentials are in force, and none of the new program has run. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct pmcshim_thread *thread;
	unsigned int i;

	smp_mb();	/* credentials before look-up: pairs with attach_thread() */
	local_irq_disable();
	thread = pmcshim_thread_find(task);
	if (thread) {
		pmcshim_cpu_run(NULL);
		pmcshim_thread_lock(thread);
		pmcshim_for_each_binding(i, &thread->bindings) {
			struct pmcshim_set *set = thread->bindings.at[i].set;

			thread->bindings.at[i].awaits_exec = false;
			if (!pmcshim_access_may_watch(set, task)) {
				pmcshim_set_flag(set, PMCSHIM_COUNT_DETACHED);
				pmcshim_thread_unbind(thread, i);
			}
		}
		thread->plan.key = 0;
		pmcshim_thread_unlock(thread);
	}
	/* For CPU sets too: the new address space has no RDPMC to hide them from. */
	if (thread || pmcshim_this_cpu()->plan)
		pmcshim_cpu_reload(NULL);
	local_irq_enable();
	/* A reader forgets the mappings at this record, even those recorded during the exec. */
	pmcshim_mmap_cache_invalidate(task->mm);
	write_task_events(PMCSHIM_RECORD_COMM, task, NULL);
}

static void PMCSHIM_EXIT_PROBE(on_exit)
{
	struct pmcshim_thread *thread;
	unsigned int i;

	write_task_events(PMCSHIM_RECORD_EXIT, task, NULL);
	smp_mb();	/* PF_EXITING before look-up: pairs with attach_thread() */
	local_irq_disable();
	thread = pmcshim_thread_find(task);
	if (thread) {
		pmcshim_cpu_run(NULL);
		pmcshim_thread_lock(thread);
		pmcshim_for_each_binding(i, &thread->bindings)
			pmcshim_thread_unbind(thread, i);
		pmcshim_thread_unlock(thread);
	}
	local_irq_enable();
}

static void on_rename(void *data, struct task_struct *task, const char *name)
{
	if (same_thread_group(task, current) && !current->in_execve)
		write_task_events(PMCSHIM_RECORD_COMM, task, name);
}

static void on_unmapped_area(void *data, unsigned long address, struct vm_unmapped_area_info *info)
{
	pmcshim_mmap_cache_invalidate(current->mm);
}

static struct pmcshim_probe task_probes[] = {
	{ "task_newtask", on_fork },
	{ "sched_process_exec", on_exec },
	{ "sched_process_exit", on_exit },
	{ "sched_switch", on_switch },
};

static struct pmcshim_probe record_probes[] = {
	{ "task_rename", on_rename },
	{ "vm_unmapped_area", on_unmapped_area },
};

struct pmcshim_probes pmcshim_task_probes = { task_probes, ARRAY_SIZE(task_probes) };
struct pmcshim_probes pmcshim_record_probes = { record_probes, ARRAY_SIZE(record_probes) };

int __init pmcshim_task_probes_init(void)
{
	const int err = pmcshim_probes_find(&pmcshim_task_probes) ?:
			pmcshim_probes_find(&pmcshim_record_probes);

	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_task_newtask(on_fork);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_sched_process_exit(on_exit);
	check_trace_callback_type_task_rename(on_rename);
	check_trace_callback_type_vm_unmapped_area(on_unmapped_area);
	if (!err)
		pmcshim_thread_pool_init();
	return err;
}

void pmcshim_task_probes_exit(void)
{
	pmcshim_probes_flush(&pmcshim_record_probes);
	pmcshim_probes_flush(&pmcshim_task_probes);
	tracepoint_synchronize_unregister();
	WARN_ON_ONCE(!hash_empty(pmcshim_threads));
	pmcshim_thread_pool_exit();
}
