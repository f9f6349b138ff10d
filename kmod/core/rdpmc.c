// SPDX-License-Identifier: GPL-2.0-only
#include <linux/moduleparam.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <asm/special_insns.h>
#include <trace/events/sched.h>

#include "compat/compat.h"
#include "core/rdpmc.h"
#include "core/set.h"
#include "core/slot.h"
#include "core/tracepoint.h"

struct pmcshim_grant {
	struct list_head link;
	struct mm_struct *mm;
	unsigned int users;
};

struct mm_struct *pmcshim_grant_fading;

static bool user_rdpmc = true;
module_param(user_rdpmc, bool, 0644);
MODULE_PARM_DESC(user_rdpmc, "Grant RDPMC to callers without CAP_PERFMON");

/* Under pmcshim_sets_lock. */
static LIST_HEAD(grants);
static struct perf_event *stand_in_event;
static struct mm_struct *stand_in_mm;

/* Fork copies the word with the rest of the mm. */
static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	if (child->mm && child->mm != parent->mm)
		atomic_andnot(PMCSHIM_RDPMC_GRANTED | PMCSHIM_RDPMC_TRUSTED,
			      &child->mm->context.perf_rdpmc_allowed);
}

static struct pmcshim_probe fork_probe = { "sched_process_fork", on_fork };
static struct pmcshim_probes probes = { &fork_probe, 1 };

/* The probe then stays: a fork may have copied the word just before the last grant ended. */
int pmcshim_grants_prepare(void)
{
	return probes.users ? 0 : pmcshim_probes_get(&probes);
}

/*
 * Make CR4.PCE follow the word on @mm's CPUs. The CR4 helpers are not for modules, but perf does
 * just this when an address space's last event is unmapped: each of its CPUs looks again at the
 * one that it is running. A stand-in keeps the real word from passing through values that a
 * fork could copy, and needs no mmap lock.
 */
static void refresh_cpus(struct mm_struct *mm)
{
	atomic_set(&stand_in_mm->context.perf_rdpmc_allowed, 1);
	cpumask_copy(mm_cpumask(stand_in_mm), mm_cpumask(mm));
	pmcshim_slots_pmu()->event_unmapped(stand_in_event, stand_in_mm);
}

/* A CPU enters mm_cpumask() before it reads the word, so none that matters is missed. */
static void change_word(struct mm_struct *mm, int set, int clear)
{
	atomic_or(set, &mm->context.perf_rdpmc_allowed);
	atomic_andnot(clear, &mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic();	/* the word before the mask: pairs with switch_mm_irqs_off() */
	refresh_cpus(mm);
}

/* NULL without memory, or if @only_existing and the address space has no grant yet. */
struct pmcshim_grant *pmcshim_grant_get(bool trusted, bool only_existing)
{
	const int bits = PMCSHIM_RDPMC_GRANTED | (trusted ? PMCSHIM_RDPMC_TRUSTED : 0);
	struct mm_struct *mm = current->mm;
	struct pmcshim_grant *grant;

	lockdep_assert_held(&pmcshim_sets_lock);
	if (!pmcshim_slots_pmu() || (!trusted && !READ_ONCE(user_rdpmc)))
		return NULL;
	if (atomic_read(&mm->context.perf_rdpmc_allowed) & PMCSHIM_RDPMC_GRANTED) {
		list_for_each_entry(grant, &grants, link) {
			if (grant->mm == mm) {
				grant->users++;
				atomic_or(bits, &mm->context.perf_rdpmc_allowed);
				return grant;
			}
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
	return grant;
}

void pmcshim_grant_put(struct pmcshim_grant *grant)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (--grant->users)
		return;
	list_del(&grant->link);
	if (!(atomic_read(&grant->mm->context.perf_rdpmc_allowed) & PMCSHIM_RDPMC_TRUSTED))
		WRITE_ONCE(pmcshim_grant_fading, grant->mm);
	smp_mb__before_atomic();	/* pairs with pmcshim_grant_exposes() */
	change_word(grant->mm, 0, PMCSHIM_RDPMC_GRANTED | PMCSHIM_RDPMC_TRUSTED);
	WRITE_ONCE(pmcshim_grant_fading, NULL);
	mmdrop(grant->mm);
	kfree(grant);
}

/* With the sysfs setting rdpmc=0 a grant does nothing. That setting is not exported. */
bool pmcshim_grant_works(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

static void free_stand_ins(void)
{
	kfree(stand_in_event);
	kfree(stand_in_mm);
}

int pmcshim_grants_init(void)
{
	int err = pmcshim_probes_find(&probes);

	check_trace_callback_type_sched_process_fork(on_fork);
	if (err)
		return err;
	stand_in_event = kzalloc(sizeof(*stand_in_event), GFP_KERNEL);
	stand_in_mm = kzalloc(sizeof(*stand_in_mm) + cpumask_size(), GFP_KERNEL);
	if (!stand_in_event || !stand_in_mm) {
		free_stand_ins();
		return -ENOMEM;
	}
	stand_in_event->hw.flags = PMCSHIM_EVENT_GRANTS_RDPMC;
	return 0;
}

void pmcshim_grants_exit(void)
{
	mutex_lock(&pmcshim_sets_lock);
	if (probes.users)
		pmcshim_probes_put(&probes);
	mutex_unlock(&pmcshim_sets_lock);
	pmcshim_probes_flush(&probes);
	free_stand_ins();
}
