// SPDX-License-Identifier: GPL-2.0-only
#include <asm/msr-trace.h>

#include "hw/follow.h"
#include "sched/accumulate.h"
#include "sched/msr_probe.h"

/* Whoever has written the PMU cannot have been preempted since, or it was another CPU's. */
static noinline __noclone notrace void on_pmu_write(void *data, unsigned int msr, u64 value,
						    int failed)
{
	const struct pmcshim_plan *plan;
	enum pmcshim_news news;
	struct pmcshim_cpu *cpu;
	unsigned long flags;

	if (failed)
		return;
	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(pmcshim_cpus);
	news = pmcshim_hw_follow(&cpu->hw, msr, value);
	plan = READ_ONCE(cpu->plan);
	if (news && plan) {
		pmcshim_shut_gates(plan);
		if (news == PMCSHIM_NEWS_SUSPECT)
			irq_work_queue(&cpu->recheck);
	}
	raw_local_irq_restore(flags);
}

/* This runs for every MSR that the kernel writes: in NMIs, on the way to idle, and preemptibly. */
static notrace void on_write(void *data, unsigned int msr, u64 value, int failed)
{
	if (unlikely(pmcshim_msr_ranges[PMCSHIM_MSR_HASH(msr)]))
		on_pmu_write(data, msr, value, failed);
}

static struct pmcshim_probe probe = { "write_msr", on_write };
struct pmcshim_probes pmcshim_msr_probes = { &probe, 1 };

int __init pmcshim_msr_probe_init(void)
{
	check_trace_callback_type_write_msr(on_write);
	return pmcshim_probes_find(&pmcshim_msr_probes);
}
