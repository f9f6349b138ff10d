// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/module.h>

#include "api/device.h"
#include "api/netlink.h"
#include "core/defer.h"
#include "core/rdpmc.h"
#include "core/slot.h"
#include "hw/follow.h"
#include "sample/mmap_record.h"
#include "sample/nmi.h"
#include "sched/cpu.h"
#include "sched/hotplug.h"
#include "sched/msr_probe.h"
#include "sched/supply.h"
#include "sched/task_probes.h"

static void __init print_core_types(void)
{
	unsigned int type;

	cpus_read_lock();
	for (type = 0; type < pmcshim_topology.nr_types; type++) {
		const struct pmcshim_pmu *pmu = &pmcshim_topology.types[type];
		struct pmcshim_core core;

		pmcshim_topology_get(type, &core, NULL);
		pr_info("%s (family %#x, model %#x) on %u CPUs: PMU version %u, %u general and %u fixed counters of %u bits%s\n",
			pmcshim_pmu_title(pmu) ?: "a CPU newer than the tables", core.family,
			core.model, core.nr_cpus, core.version, hweight32(core.counters),
			hweight32(core.counters >> PMCSHIM_FIXED_BASE), core.general_width,
			core.ibs ? ", IBS" : "");
	}
	cpus_read_unlock();
}

static int __init pmcshim_init(void)
{
	struct pmcshim_pmu pmu;
	const char *why;
	int err;

	why = pmcshim_topology_describe(&pmu);
	if (why) {
		pr_err("not loading: %s\n", why);
		return -ENODEV;
	}

	pmcshim_follow_init(&pmu);
	pmcshim_probes_init();
	err = pmcshim_msr_probe_init() ?: pmcshim_defer_init();
	if (err)
		return err;
	err = pmcshim_slots_init(pmcshim_nmi_overflow);
	if (err)
		goto exit_defer;
	err = pmcshim_cpus_init(&pmcshim_supplier);
	if (err)
		goto exit_slots;
	err = pmcshim_task_probes_init();
	if (err)
		goto exit_cpus;
	err = pmcshim_grants_init();
	if (err)
		goto exit_task_probes;
	err = pmcshim_hotplug_init();
	if (err)
		goto exit_grants;
	err = pmcshim_netlink_init();
	if (err)
		goto exit_hotplug;
	err = pmcshim_device_init();
	if (err)
		goto exit_netlink;
	print_core_types();
	return 0;

exit_netlink:
	pmcshim_netlink_exit();
exit_hotplug:
	pmcshim_hotplug_exit();
exit_grants:
	pmcshim_grants_exit();
exit_task_probes:
	pmcshim_task_probes_exit();
exit_cpus:
	pmcshim_cpus_exit();
exit_slots:
	pmcshim_slots_exit();
exit_defer:
	pmcshim_defer_exit();
	rcu_barrier();	/* for the sets of dry runs */
	return err;
}

static void __exit pmcshim_exit(void)
{
	pmcshim_device_exit();
	pmcshim_mmap_records_exit();
	pmcshim_probes_flush(&pmcshim_msr_probes);
	pmcshim_cpus_quiesce();
	/* Before the hotplug state, whose removal would race with the tidying work. */
	pmcshim_supply_exit();
	pmcshim_hotplug_exit();
	pmcshim_netlink_exit();
	pmcshim_nmi_exit();
	pmcshim_grants_exit();
	pmcshim_task_probes_exit();
	pmcshim_probes_exit();
	pmcshim_cpus_exit();
	pmcshim_slots_exit();
	pmcshim_defer_exit();
	WARN_ON_ONCE(!xa_empty(&pmcshim_sets));
	rcu_barrier();	/* sets and threads are freed by callbacks */
}

module_init(pmcshim_init);
module_exit(pmcshim_exit);

MODULE_DESCRIPTION("Direct x86 PMU counting and sampling, with validated events");
MODULE_LICENSE("GPL");
