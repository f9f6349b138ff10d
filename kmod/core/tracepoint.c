// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include "compat/grace.h"
#include "core/set.h"
#include "core/tracepoint.h"

/*
 * An idle module should add nothing to a context switch, so probes are detached after their last
 * user. But to attach them again patches kernel text and waits for a grace period, which can take
 * milliseconds. So they stay for a moment, in case another set follows. They also stay while a
 * real-time task stalls RCU or keeps the workers off some CPU, as that wait would then not end.
 */
#define PAUSE_JIFFIES	(HZ / 10)
#define PING_JIFFIES	(HZ / 100 + 1)
#define GRACE_JIFFIES	(2 * HZ)

static DEFINE_PER_CPU(struct work_struct, ping);

/* The grace periods that began with the latest detachment. Under pmcshim_sets_lock. */
static unsigned long rcu_cookie, srcu_cookie, deadline;
static bool in_grace_period;

/*
 * This does not wait for running probes. They reach sets only through watched threads and loaded
 * plans, and the module waits once, as it is unloaded.
 */
static void detach(struct pmcshim_probes *group, unsigned int nr)
{
	while (nr--)
		tracepoint_probe_unregister(group->probes[nr].tracepoint,
					    group->probes[nr].function, NULL);
	pr_debug("detached from %s\n", group->probes[0].name);
	group->attached = false;
	rcu_cookie = pmcshim_rcu_grace_start();
	srcu_cookie = pmcshim_tracepoint_grace_start();
	deadline = jiffies + GRACE_JIFFIES;
	in_grace_period = true;
}

/*
 * Registration would wait for these itself, without limit. A real-time task can hold them up for
 * ever: SRCU needs a worker on the boot CPU, and on PREEMPT_RT, RCU needs a thread on every CPU.
 */
static int await_grace_period(void)
{
	while (in_grace_period && !(pmcshim_rcu_grace_ended(rcu_cookie) &&
				    pmcshim_tracepoint_grace_ended(srcu_cookie))) {
		if (fatal_signal_pending(current))
			return -EINTR;
		if (time_after(jiffies, deadline)) {
			pr_warn_ratelimited("not counting: a task keeps a CPU from its kernel workers\n");
			return -ETIMEDOUT;
		}
		schedule_timeout_killable(1);
	}
	in_grace_period = false;
	return 0;
}

static int attach(struct pmcshim_probes *group)
{
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < group->nr; i++) {
		err = tracepoint_probe_register(group->probes[i].tracepoint,
						group->probes[i].function, NULL);
		if (err)
			detach(group, i);
	}
	pr_debug("attached to %s: error %d\n", group->probes[0].name, err);
	group->attached = !err;
	return err;
}

static void pong(struct work_struct *work)
{
}

/* Does every CPU run a work item promptly? SRCU may need any of them to. */
static bool workers_respond(void)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		schedule_work_on(cpu, per_cpu_ptr(&ping, cpu));
	cpus_read_unlock();
	schedule_timeout_uninterruptible(PING_JIFFIES);
	for_each_possible_cpu(cpu) {
		if (work_pending(per_cpu_ptr(&ping, cpu)))
			return false;
	}
	return true;
}

static void detach_if_unused(struct pmcshim_probes *group)
{
	mutex_lock(&pmcshim_sets_lock);
	if (group->attached && !group->users)
		detach(group, group->nr);
	mutex_unlock(&pmcshim_sets_lock);
}

static void retire_soon(struct pmcshim_probes *group)
{
	WRITE_ONCE(group->idle_cookie, pmcshim_rcu_grace_start());
	mod_delayed_work(pmcshim_unbound_wq, &group->retirement, PAUSE_JIFFIES);
}

static void retire(struct work_struct *work)
{
	struct pmcshim_probes *group = container_of(work, struct pmcshim_probes, retirement.work);

	if (READ_ONCE(group->users))
		return;
	if (!pmcshim_rcu_grace_ended(READ_ONCE(group->idle_cookie)))
		queue_delayed_work(pmcshim_unbound_wq, &group->retirement, PAUSE_JIFFIES);
	else if (workers_respond())
		detach_if_unused(group);
	else
		retire_soon(group);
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
	int err = 0;

	lockdep_assert_held(&pmcshim_sets_lock);
	if (!group->attached && !group->suspended)
		err = await_grace_period() ?: attach(group);
	if (!err)
		WRITE_ONCE(group->users, group->users + 1);
	return err;
}

void pmcshim_probes_put(struct pmcshim_probes *group)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (WARN_ON_ONCE(!group->users))
		return;
	WRITE_ONCE(group->users, group->users - 1);
	if (!group->users)
		retire_soon(group);
}

/* While @suspended, the probes are detached, though they may have users. */
void pmcshim_probes_suspend(struct pmcshim_probes *group, bool suspended)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	group->suspended = suspended;
	if (suspended && group->attached)
		detach(group, group->nr);
	else if (!suspended && group->users && !group->attached && attach(group))
		pr_err("cannot attach to %s again\n", group->probes[0].name);
}

/* Detach now what has no user left. Not under pmcshim_sets_lock. */
void pmcshim_probes_flush(struct pmcshim_probes *group)
{
	cancel_delayed_work_sync(&group->retirement);
	detach_if_unused(group);
}

void __init pmcshim_probes_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_WORK(per_cpu_ptr(&ping, cpu), pong);
}

/* Every group has been flushed. */
void pmcshim_probes_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(per_cpu_ptr(&ping, cpu));
	pmcshim_rcu_grace_exit();
}
