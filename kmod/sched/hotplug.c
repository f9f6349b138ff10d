// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf drops a CPU's events when it goes offline, and after a suspend they look active though
 * their registers are gone. So a CPU gives its slots back on the way down, and takes new ones on
 * the way up.
 */
#include <linux/cpu.h>
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "hw/survey.h"
#include "sched/hotplug.h"
#include "sched/msr_probe.h"
#include "sched/supply.h"

static enum cpuhp_state hotplug_state;
static bool paused;	/* changed under pmcshim_sets_lock and the hotplug lock */

bool pmcshim_hotplug_paused(void)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	return paused;
}

/* The last or first work of a CPU that is plugged goes uncounted. */
static void flag_cpu_sets(struct pmcshim_cpu *cpu)
{
	unsigned int i;

	pmcshim_for_each_binding(i, &cpu->bindings)
		pmcshim_set_flag(cpu->bindings.at[i].set, PMCSHIM_COUNT_INTERRUPTED);
}

static void activate(void *unused)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	cpu->active = true;
	pmcshim_cpu_replan(NULL);
}

static void deactivate(void *unused)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	cpu->active = false;
	cpu->supplied = false;
	pmcshim_cpu_reload(NULL);
	/* These fire on this CPU with interrupts off, so neither is running now. */
	hrtimer_try_to_cancel(&cpu->timer);
	cpu->pace = PMCSHIM_PACE_NONE;
	pmcshim_throttle_cancel(&cpu->samplers->throttle);
}

/* User threads run on a CPU only after this. Those that outstay cpu_down_here() are flagged. */
static int cpu_up_here(unsigned int id)
{
	struct pmcshim_cpu *cpu = pmcshim_cpu(id);
	const bool had_smt = pmcshim_topology.smt;

	cpu->hw.type = pmcshim_topology_add_this_cpu();
	if (cpu->hw.type != PMCSHIM_NO_TYPE)
		pmcshim_hw_init(&cpu->hw);
	pr_debug("cpu %u: online, core type %u\n", id, cpu->hw.type);
	flag_cpu_sets(cpu);
	/* Some errata need SMT, so what was true of live sets may no longer hold. */
	if (pmcshim_topology.smt != had_smt) {
		pmcshim_sets_flag_all(PMCSHIM_COUNT_INTERRUPTED);
		on_each_cpu(pmcshim_cpu_reload, NULL, true);
	}
	if (paused)
		return 0;
	/* Its slots come first, or its sets would be flagged for waiting on them. */
	cpu->supplied = cpu->hw.type != PMCSHIM_NO_TYPE;
	pmcshim_supply_tidy();
	local_irq_disable();
	activate(NULL);
	local_irq_enable();
	return 0;
}

static int cpu_down_here(unsigned int id)
{
	flag_cpu_sets(pmcshim_cpu(id));
	local_irq_disable();
	deactivate(NULL);
	local_irq_enable();
	pmcshim_supply_release(pmcshim_cpu(id), ~0U);
	return 0;
}

/* Tasks run on for a while after the pause begins, and before it ends: flag every set. */
static void set_paused(bool pause)
{
	unsigned int id;

	mutex_lock(&pmcshim_sets_lock);
	if (!pause)
		pmcshim_probes_suspend(&pmcshim_msr_probes, false);
	cpus_read_lock();
	if (paused != pause) {
		pmcshim_sets_flag_all(PMCSHIM_COUNT_INTERRUPTED);
		pr_debug("counting %s\n", pause ? "pauses" : "resumes");
		paused = pause;
		if (pause) {
			on_each_cpu(deactivate, NULL, true);
			pmcshim_supply_tidy();
		} else {
			for_each_online_cpu(id)
				pmcshim_cpu(id)->supplied = pmcshim_cpu(id)->hw.type != PMCSHIM_NO_TYPE;
			pmcshim_supply_tidy();
			on_each_cpu(activate, NULL, true);
		}
	}
	cpus_read_unlock();
	/* A CPU that wakes writes MSRs before it has its per-CPU base, and a probe would crash it. */
	if (pause)
		pmcshim_probes_suspend(&pmcshim_msr_probes, true);
	mutex_unlock(&pmcshim_sets_lock);
}

static int on_sleep(struct notifier_block *block, unsigned long event, void *unused)
{
	switch (event) {
	case PM_SUSPEND_PREPARE:
	case PM_HIBERNATION_PREPARE:
	case PM_RESTORE_PREPARE:
		set_paused(true);
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		set_paused(false);
		break;
	}
	return NOTIFY_DONE;
}

/* A kernel started by kexec must not inherit counters that raise NMIs. */
static int on_reboot(struct notifier_block *block, unsigned long event, void *unused)
{
	set_paused(true);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };
static struct notifier_block reboot_notifier = { .notifier_call = on_reboot };

int pmcshim_hotplug_init(void)
{
	int ret;

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmcshim:online", cpu_up_here, cpu_down_here);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = register_pm_notifier(&sleep_notifier);
	if (ret)
		goto remove_state;
	ret = register_reboot_notifier(&reboot_notifier);
	if (!ret)
		return 0;

	unregister_pm_notifier(&sleep_notifier);
remove_state:
	cpuhp_remove_state(hotplug_state);
	return ret;
}

void pmcshim_hotplug_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state(hotplug_state);
}
