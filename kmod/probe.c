// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/signal.h>
#include <linux/string.h>

#include "compat.h"
#include "probe.h"
#include "set.h"

/*
 * Probes go after their last user, so that an idle module adds nothing to a context switch. But
 * to attach them again patches kernel text and waits for a grace period, so they stay a moment.
 */
#define PAUSE_JIFFIES	(HZ / 10)
#define GRACE_JIFFIES	(2 * HZ)

static unsigned long grace_period;	/* since the latest detachment; under pmcshim_sets_lock */

/*
 * This does not wait for running probes. They reach sets only through contexts and loaded
 * plans, and the module waits once, as it is unloaded.
 */
static void detach(struct pmcshim_probes *group, unsigned int nr)
{
	while (nr--)
		tracepoint_probe_unregister(group->probes[nr].tracepoint,
					    group->probes[nr].function, NULL);
	group->attached = false;
	grace_period = pmcshim_tracepoint_grace_start();
}

/*
 * Registration would wait for this itself, without limit, through a worker that is bound to the
 * boot CPU. A real-time task there could hold it up for ever.
 */
static int await_grace_period(void)
{
	const unsigned long deadline = jiffies + GRACE_JIFFIES;

	while (grace_period && !pmcshim_tracepoint_grace_ended(grace_period)) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (time_after(jiffies, deadline)) {
			pr_warn_ratelimited("not counting: a task keeps a CPU from its kernel workers\n");
			return -ETIMEDOUT;
		}
		schedule_timeout_killable(1);
	}
	grace_period = 0;
	return 0;
}

static int attach(struct pmcshim_probes *group)
{
	int err = await_grace_period();
	unsigned int i;

	for (i = 0; !err && i < group->nr; i++) {
		err = tracepoint_probe_register(group->probes[i].tracepoint,
						group->probes[i].function, NULL);
		if (err)
			detach(group, i);
	}
	group->attached = !err;
	return err;
}

static void retire(struct work_struct *work)
{
	struct pmcshim_probes *group = container_of(work, struct pmcshim_probes, retirement.work);

	mutex_lock(&pmcshim_sets_lock);
	if (group->attached && !group->users)
		detach(group, group->nr);
	mutex_unlock(&pmcshim_sets_lock);
}

static void match(struct tracepoint *tracepoint, void *argument)
{
	struct pmcshim_probes *group = argument;
	unsigned int i;

	for (i = 0; i < group->nr; i++) {
		if (!strcmp(tracepoint->name, group->probes[i].name))
			group->probes[i].tracepoint = tracepoint;
	}
}

/* These tracepoints are not exported as symbols, but the list of all of them is. */
int pmcshim_probes_find(struct pmcshim_probes *group)
{
	unsigned int i;

	INIT_DELAYED_WORK(&group->retirement, retire);
	for_each_kernel_tracepoint(match, group);
	for (i = 0; i < group->nr; i++) {
		if (!group->probes[i].tracepoint) {
			pr_err("this kernel lacks the %s tracepoint\n", group->probes[i].name);
			return -ENOENT;
		}
	}
	return 0;
}

int pmcshim_probes_get(struct pmcshim_probes *group)
{
	int err;

	lockdep_assert_held(&pmcshim_sets_lock);
	err = group->attached ? 0 : attach(group);
	if (!err)
		group->users++;
	return err;
}

void pmcshim_probes_put(struct pmcshim_probes *group)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (!--group->users)
		mod_delayed_work(pmcshim_unbound_wq, &group->retirement, PAUSE_JIFFIES);
}

/* Detach now what has no user left. Not under pmcshim_sets_lock. */
void pmcshim_probes_flush(struct pmcshim_probes *group)
{
	flush_delayed_work(&group->retirement);
}
