// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <asm/special_insns.h>
#include <trace/events/sched.h>

#include "grant.h"
#include "probe.h"
#include "set.h"
#include "visit.h"

struct pmcshim_grant {
	struct list_head link;
	struct mm_struct *mm;
	unsigned int users;
};

struct mm_struct *pmcshim_grant_fading;

static DEFINE_MUTEX(grants_lock);	/* the list, and the visits */
static LIST_HEAD(grants);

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

/* A CPU enters mm_cpumask() before it reads the word, so none that matters is missed. */
static void change_word(struct mm_struct *mm, int set, int clear)
{
	atomic_or(set, &mm->context.perf_rdpmc_allowed);
	atomic_andnot(clear, &mm->context.perf_rdpmc_allowed);
	smp_mb__after_atomic();	/* the word before the mask: pairs with switch_mm_irqs_off() */
	pmcshim_visit(mm_cpumask(mm), NULL);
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
	pmcshim_visit(cpu_online_mask, grant->mm);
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
			pmcshim_visit_here(grant->mm);
			mmput_async(grant->mm);
			break;
		}
	}
	mutex_unlock(&grants_lock);
}

int pmcshim_grants_init(void)
{
	check_trace_callback_type_sched_process_fork(on_fork);
	return pmcshim_probes_find(&probes) ?: pmcshim_visits_init();
}

void pmcshim_grants_exit(void)
{
	mutex_lock(&pmcshim_sets_lock);
	if (probes.users)
		pmcshim_probes_put(&probes);
	mutex_unlock(&pmcshim_sets_lock);
	pmcshim_visits_exit();
}
