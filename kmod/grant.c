// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <asm/special_insns.h>

#include "compat.h"
#include "grant.h"

struct pmcshim_grant {
	struct list_head link;
	struct mm_struct *mm;
	unsigned int users;
};

struct visit {
	struct work_struct work;
	struct mm_struct *enter;
};

struct mm_struct *pmcshim_grant_fading;

static DEFINE_MUTEX(grants_lock);	/* the list, and the visits */
static LIST_HEAD(grants);
static DEFINE_PER_CPU(struct visit, visits);
static struct workqueue_struct *visit_queue;

/*
 * CR4.PCE is worked out only in a real switch of address spaces, and the CR4 helpers are not
 * for modules. From a kernel thread, drop the borrowed mm: the next return to it is real.
 *
 * Such a switch to an mm with RDPMC is also when perf, once, zeroes the counters that it has
 * used. Entering one here gets that over with before the counters are ours.
 */
static void visit_here(struct mm_struct *enter)
{
	preempt_disable();
	pmcshim_leave_mm();
	preempt_enable();
	if (!enter)
		return;
	kthread_use_mm(enter);
	kthread_unuse_mm(enter);
	preempt_disable();
	pmcshim_leave_mm();
	preempt_enable();
}

static void run_visit(struct work_struct *work)
{
	visit_here(container_of(work, struct visit, work)->enter);
}

static void visit_cpus(const struct cpumask *cpus, struct mm_struct *enter)
{
	unsigned int cpu;

	lockdep_assert_held(&grants_lock);
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		per_cpu(visits, cpu).enter = enter;
		queue_work_on(cpu, visit_queue, &per_cpu(visits, cpu).work);
	}
	flush_workqueue(visit_queue);
}

/* A CPU enters mm_cpumask() before it reads the word, so none that matters is missed. */
static void change_word(struct mm_struct *mm, int set, int clear)
{
	atomic_or(set, &mm->context.perf_rdpmc_allowed);
	atomic_andnot(clear, &mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic();	/* the word before the mask: pairs with switch_mm_irqs_off() */
	visit_cpus(mm_cpumask(mm), NULL);
}

/* NULL without memory, or if @only_existing and the address space has no grant yet. */
struct pmcshim_grant *pmcshim_grant_get(bool trusted, bool only_existing)
{
	const int bits = PMCSHIM_RDPMC_GRANTED | (trusted ? PMCSHIM_RDPMC_TRUSTED : 0);
	struct mm_struct *mm = current->mm;
	struct pmcshim_grant *grant;

	mutex_lock(&grants_lock);
	list_for_each_entry(grant, &grants, link) {
		if (grant->mm == mm) {
			grant->users++;
			atomic_or(bits, &mm->context.perf_rdpmc_allowed);
			goto out;
		}
	}
	grant = only_existing ? NULL : kmalloc(sizeof(*grant), GFP_KERNEL_ACCOUNT);
	if (grant) {
		mmgrab(mm);
		grant->mm = mm;
		grant->users = 1;
		list_add(&grant->link, &grants);
		change_word(mm, bits, 0);
	}
out:
	mutex_unlock(&grants_lock);
	return grant;
}

void pmcshim_grant_put(struct pmcshim_grant *grant)
{
	mutex_lock(&grants_lock);
	if (!--grant->users) {
		list_del(&grant->link);
		if (!(atomic_read(&grant->mm->context.perf_rdpmc_allowed) & PMCSHIM_RDPMC_TRUSTED))
			WRITE_ONCE(pmcshim_grant_fading, grant->mm);
		smp_mb__before_atomic();	/* pairs with pmcshim_grant_exposes() */
		change_word(grant->mm, 0, PMCSHIM_RDPMC_GRANTED | PMCSHIM_RDPMC_TRUSTED);
		WRITE_ONCE(pmcshim_grant_fading, NULL);
		mmdrop(grant->mm);
		kfree(grant);
	}
	mutex_unlock(&grants_lock);
}

/* With the sysfs setting rdpmc=0 a grant does nothing. That setting is not exported. */
bool pmcshim_grant_works(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

/* Have perf do its zeroing on every CPU. @grant is the caller's, so its mm is alive. */
void pmcshim_grant_drain(const struct pmcshim_grant *grant)
{
	mutex_lock(&grants_lock);
	visit_cpus(cpu_online_mask, grant->mm);
	mutex_unlock(&grants_lock);
}

/*
 * The same from the hotplug thread. With no grant to borrow, the zeroing may still come
 * later; it is then seen as a foreign write.
 */
void pmcshim_grant_drain_this_cpu(void)
{
	struct pmcshim_grant *grant;

	mutex_lock(&grants_lock);
	list_for_each_entry(grant, &grants, link) {
		if (mmget_not_zero(grant->mm)) {
			visit_here(grant->mm);
			mmput_async(grant->mm);
			break;
		}
	}
	mutex_unlock(&grants_lock);
}

int pmcshim_grants_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_WORK(&per_cpu(visits, cpu).work, run_visit);
	visit_queue = alloc_workqueue("pmcshim_rdpmc", WQ_HIGHPRI | PMCSHIM_WQ_PERCPU, 0);
	return visit_queue ? 0 : -ENOMEM;
}

void pmcshim_grants_exit(void)
{
	destroy_workqueue(visit_queue);
}
