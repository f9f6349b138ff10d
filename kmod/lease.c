// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "grant.h"
#include "lease.h"
#include "netlink.h"
#include "refusal.h"

static unsigned int users;
static bool held;	/* changed under pmcshim_sets_lock and the hotplug lock */

bool pmcshim_lease_held(void)
{
	return held;
}

/*
 * perf takes every general counter's selector in one bitmap before it makes its first core
 * event, and gives up if any is taken. The bitmap of the counters themselves is no use:
 * with full-width writes perf names them by addresses that it does not cover.
 */
static u32 select_msr(unsigned int i)
{
	return pmcshim_hw_ops(&pmcshim_topology.types[0])->first_select_msr + i;
}

static void unreserve(unsigned int nr)
{
	while (nr--)
		release_evntsel_nmi(select_msr(nr));
}

static bool reserve(void)
{
	unsigned int i;

	for (i = 0; i < PMCSHIM_MAX_GENERAL; i++) {
		if (!reserve_evntsel_nmi(select_msr(i))) {
			unreserve(i);
			return false;
		}
	}
	return true;
}

/* From perfmon v6 on, newer kernels name the selectors too by addresses outside the bitmap. */
static int prove_reservation(struct pmcshim_refusal *refusal)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM ? -ENOMEM : 0;
	perf_event_release_kernel(event);
	return pmcshim_refuse(refusal, PMCSHIM_REASON_NO_LOCK);
}

/* A CPU that cannot be claimed has no usable counter, and sets are flagged for time there. */
void pmcshim_lease_enter(struct pmcshim_cpu *cpu)
{
	if (held && cpu->active && cpu->type != PMCSHIM_NO_TYPE &&
	    pmcshim_hw_claim(&cpu->hw, &pmcshim_topology.types[cpu->type]))
		cpu->hw.broken = pmcshim_topology.types[cpu->type].core.counters;
	pmcshim_cpu_replan(NULL);
}

/* No plan with counters is loaded. */
void pmcshim_lease_leave(struct pmcshim_cpu *cpu)
{
	pmcshim_hw_release(&cpu->hw);
	pmcshim_cpu_replan(NULL);
}

static void enter_here(void *unused)
{
	pmcshim_lease_enter(pmcshim_this_cpu());
}

static void leave_here(void *unused)
{
	pmcshim_lease_leave(pmcshim_this_cpu());
}

/* A type offers only what all of its CPUs can. */
static int gather(struct pmcshim_refusal *refusal)
{
	struct pmcshim_pmu *types = pmcshim_topology.types;
	unsigned int id, type;

	for (type = 0; type < pmcshim_topology.nr_types; type++) {
		types[type].core.foreign = 0;
		types[type].core.broken = 0;
	}
	for_each_online_cpu(id) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (!cpu->active || cpu->type == PMCSHIM_NO_TYPE)
			continue;
		types[cpu->type].core.foreign |= cpu->hw.foreign;
		types[cpu->type].core.broken |= cpu->hw.broken;
	}
	for (type = 0; type < pmcshim_topology.nr_types; type++) {
		if (!pmcshim_pmu_usable(&types[type]))
			return pmcshim_refuse_event(refusal, types[type].core.broken ?
						    PMCSHIM_REASON_PMU_BROKEN :
						    PMCSHIM_REASON_PERF_OWNS_PMU, -1, type);
	}
	return 0;
}

static void release_cpus(void)
{
	held = false;
	on_each_cpu(leave_here, NULL, true);
}

static int claim_cpus(struct pmcshim_refusal *refusal)
{
	/* The counters are at rest until a set is enabled, so this grant shows nothing. */
	struct pmcshim_grant *grant = pmcshim_grant_get(false, false);
	int err;

	if (!grant)
		return -ENOMEM;
	pmcshim_grant_drain(grant);
	pmcshim_grant_put(grant);

	held = true;
	on_each_cpu(enter_here, NULL, true);
	err = gather(refusal);
	if (err)
		release_cpus();
	return err;
}

int pmcshim_lease_get(struct pmcshim_refusal *refusal)
{
	int err;

	lockdep_assert_held(&pmcshim_sets_lock);
	if (users) {
		users++;
		return 0;
	}
	err = pmcshim_grants_prepare();
	if (err)
		return err;
	if (!reserve())
		return pmcshim_refuse(refusal, PMCSHIM_REASON_PERF_OWNS_PMU);
	err = prove_reservation(refusal);
	if (!err) {
		cpus_read_lock();
		err = claim_cpus(refusal);
		cpus_read_unlock();
	}
	if (err) {
		unreserve(PMCSHIM_MAX_GENERAL);
		return err;
	}
	users = 1;
	pmcshim_netlink_notice(PMCSHIM_NOTICE_LEASE_TAKEN);
	return 0;
}

void pmcshim_lease_put(void)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (--users)
		return;
	cpus_read_lock();
	release_cpus();
	cpus_read_unlock();
	unreserve(PMCSHIM_MAX_GENERAL);
	pmcshim_netlink_notice(PMCSHIM_NOTICE_LEASE_RELEASED);
}

struct poke {
	struct pmcshim_ioc_poke *request;
	int err;
};

static void poke_here(void *argument)
{
	struct poke *poke = argument;

	poke->err = pmcshim_hw_poke(&pmcshim_this_cpu()->hw, poke->request->counter,
				    poke->request->flags & PMCSHIM_POKE_LEGACY,
				    &poke->request->value);
}

/* Takes the lease for one write. */
int pmcshim_lease_poke(struct pmcshim_ioc_poke *request)
{
	struct pmcshim_refusal refusal = PMCSHIM_NO_REFUSAL;
	struct poke poke = { .request = request, .err = -ENODEV };
	int err;

	mutex_lock(&pmcshim_sets_lock);
	err = users ? -EBUSY : pmcshim_lease_get(&refusal);
	if (!err) {
		smp_call_function_single(request->cpu, poke_here, &poke, true);
		err = poke.err;
		pmcshim_lease_put();
	}
	mutex_unlock(&pmcshim_sets_lock);
	return err;
}
