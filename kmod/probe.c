// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/string.h>

#include "compat.h"
#include "probe.h"
#include "set.h"

/*
 * Probes go with their last user, so that an idle module adds nothing to a context switch. But
 * to attach them again patches kernel text and waits for an RCU grace period. So once they have
 * been called back a few times in a row, they stay until their users have paused.
 */
#define PAUSE_JIFFIES	(HZ / 10)
#define LOOP_RETURNS	3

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
	group->detached_at = jiffies;
}

static int attach(struct pmcshim_probes *group)
{
	const bool soon = time_before(jiffies, group->detached_at + PAUSE_JIFFIES);
	unsigned int i;

	for (i = 0; i < group->nr; i++) {
		int err = tracepoint_probe_register(group->probes[i].tracepoint,
						    group->probes[i].function, NULL);

		if (err) {
			detach(group, i);
			return err;
		}
	}
	group->attached = true;
	group->returns = soon ? group->returns + 1 : 0;
	return 0;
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
	if (--group->users)
		return;
	if (group->returns < LOOP_RETURNS)
		detach(group, group->nr);
	else
		mod_delayed_work(pmcshim_unbound_wq, &group->retirement, PAUSE_JIFFIES);
}

/* Detach now what has no user left. Not under pmcshim_sets_lock. */
void pmcshim_probes_flush(struct pmcshim_probes *group)
{
	flush_delayed_work(&group->retirement);
}
