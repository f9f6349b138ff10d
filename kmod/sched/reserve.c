// SPDX-License-Identifier: GPL-2.0-only
/*
 * A set that needs counters opens only if perf lends the slots for it. If not, the refusal says
 * what is in the way. At its close the slots go back.
 */
#include <linux/cpu.h>

#include "compat/compat.h"
#include "core/errno.h"
#include "core/slot.h"
#include "hw/place.h"
#include "hw/reshape.h"
#include "hw/survey.h"
#include "sched/admit.h"
#include "sched/reserve.h"
#include "sched/supply.h"

#define LINGER_JIFFIES	(HZ / 10)
#define LOOP_RETURNS	3
/* Tidying looks at every thread, so with more sets than this it serves several closes at once. */
#define MANY_SETS	8

/* A process that opens sets in a loop. Under pmcshim_sets_lock. */
static struct {
	pid_t process;
	unsigned long closed_at;
	unsigned int returns;	/* opens in a row that came soon after its close */
} loop;

struct trial {
	const struct pmcshim_set *set;
	const struct pmcshim_cpu *failed;
};

static void add_exact_sets(struct pmcshim_placement *placement,
			   const struct pmcshim_bindings *bindings,
			   const struct pmcshim_set *except)
{
	u8 sources[PMCSHIM_MAX_EVENTS];
	unsigned int i;

	pmcshim_for_each_binding(i, bindings) {
		const struct pmcshim_set *set = bindings->at[i].set;

		if (set != except && !(set->options & PMCSHIM_SET_MULTIPLEX))
			pmcshim_placement_add(placement, set, 0, set->nr_events, sources);
	}
}

/* The slots keep the shapes that they get here, which reserves the counters and second MSRs. */
static void try_here(void *argument)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	struct trial *trial = argument;
	struct pmcshim_thread *thread;
	u8 sources[PMCSHIM_MAX_EVENTS];

	if (!cpu->supplied)
		return;
	pmcshim_cpu_unload();
	cpu->own_plan.key = 0;
	pmcshim_placement_init(&cpu->placement, cpu->hw.type, pmcshim_hw_good(&cpu->hw),
			       cpu->hw.held);
	pmcshim_placement_add(&cpu->placement, trial->set, 0, trial->set->nr_events, sources);
	add_exact_sets(&cpu->placement, &cpu->bindings, trial->set);
	thread = trial->set->task ? pmcshim_thread_find(trial->set->task) : NULL;
	if (thread) {
		raw_spin_lock(&thread->lock);
		add_exact_sets(&cpu->placement, &thread->bindings, trial->set);
		raw_spin_unlock(&thread->lock);
	}
	pmcshim_placement_fill(&cpu->placement, &cpu->own_plan.bank);
	if (cpu->placement.nr_needs && !pmcshim_hw_place(&cpu->hw, &cpu->own_plan.bank))
		WRITE_ONCE(trial->failed, cpu);
	pmcshim_cpu_replan(NULL);
}

/* @set fits the CPU. Does it need counters that pmcshim_slots_find_counters() has ruled out? */
static bool exceeds_driver(const struct pmcshim_set *set, const struct pmcshim_cpu *cpu)
{
	struct pmcshim_refusal ignored;

	return cpu->hw.counters != pmcshim_topology.types[cpu->hw.type].core.counters &&
	       pmcshim_admit_alone(set, cpu->hw.type, cpu->hw.counters, NULL, &ignored);
}

/* Would @set alone have had room in the slots that the CPU holds? */
static enum pmcshim_reason explain_shortage(const struct pmcshim_set *set,
					    const struct pmcshim_cpu *cpu)
{
	const struct pmcshim_pmu *pmu = &pmcshim_topology.types[cpu->hw.type];
	u8 sources[PMCSHIM_MAX_EVENTS];
	struct pmcshim_placement placement;

	pmcshim_placement_init(&placement, cpu->hw.type, pmcshim_hw_good(&cpu->hw),
			       pmcshim_slots_of(cpu));
	if (!pmcshim_placement_add(&placement, set, 0, set->nr_events, sources))
		return PMCSHIM_REASON_COUNTERS_TAKEN;
	return pmu->core.broken ? PMCSHIM_REASON_PMU_BROKEN : PMCSHIM_REASON_PERF_OWNS_PMU;
}

/* The sets did not fit on the counters that are left. Is that for want of those that are not? */
static enum pmcshim_reason explain_conflict(const struct pmcshim_set *set,
					    const struct pmcshim_refusal *refusal)
{
	struct pmcshim_refusal ignored;
	unsigned int id;

	if (refusal->reason != PMCSHIM_REASON_COUNTERS_TAKEN)
		return refusal->reason;
	for_each_cpu_and(id, set->cpus, cpu_online_mask) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);
		const u64 denied = (u64)(cpu->denied >> PMCSHIM_FIRST_FIXED_SLOT)
				   << PMCSHIM_FIXED_BASE;

		if (cpu->hw.type == PMCSHIM_NO_TYPE)
			continue;
		if (exceeds_driver(set, cpu))
			return PMCSHIM_REASON_OLD_DRIVER;
		if (pmcshim_admit_alone(set, cpu->hw.type, pmcshim_hw_good(&cpu->hw), NULL,
					&ignored))
			return PMCSHIM_REASON_PMU_BROKEN;
		if (pmcshim_admit_alone(set, cpu->hw.type, pmcshim_hw_good(&cpu->hw) & ~denied,
					NULL, &ignored))
			return PMCSHIM_REASON_PERF_OWNS_PMU;
	}
	return PMCSHIM_REASON_COUNTERS_TAKEN;
}

/* Has @set what it was promised on the CPUs in @required? */
static int check_supplied(const struct pmcshim_set *set, const struct cpumask *required,
			  struct pmcshim_refusal *refusal)
{
	const bool exact = !(set->options & PMCSHIM_SET_MULTIPLEX);
	struct trial trial = { set };
	unsigned int id;

	for_each_cpu_and(id, required, cpu_online_mask) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (cpu->supplied && exceeds_driver(set, cpu))
			return pmcshim_refuse_event(refusal, PMCSHIM_REASON_OLD_DRIVER, -1,
						    cpu->hw.type);
	}
	if (refusal->reason && (exact || refusal->reason != PMCSHIM_REASON_COUNTERS_TAKEN))
		return pmcshim_refuse(refusal, explain_conflict(set, refusal));
	*refusal = PMCSHIM_NO_REFUSAL;
	for_each_cpu_and(id, required, cpu_online_mask) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (!cpu->supplied)
			continue;
		if (exact && !pmcshim_slots_suffice(pmcshim_slots_of(cpu), cpu->demand.exact))
			return pmcshim_refuse_event(refusal, explain_shortage(set, cpu), -1,
						    cpu->hw.type);
		if (!exact && cpu->hw.broken &&
		    pmcshim_admit_alone(set, cpu->hw.type, pmcshim_hw_good(&cpu->hw), NULL,
					refusal))
			return pmcshim_refuse(refusal, PMCSHIM_REASON_PMU_BROKEN);
	}
	if (exact && set->picky)
		on_each_cpu_mask(required, try_here, &trial, true);
	if (!trial.failed)
		return 0;
	pmcshim_supply_publish();
	return pmcshim_refuse_event(refusal, trial.failed->hw.broken ? PMCSHIM_REASON_PMU_BROKEN :
				    PMCSHIM_REASON_PERF_OWNS_PMU, -1, trial.failed->hw.type);
}

static int find_extras(struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	unsigned int i, type;

	for (i = 0; set->picky && i < set->nr_events; i++) {
		for (type = 0; type < set->nr_types; type++) {
			struct pmcshim_order *order = pmcshim_set_order(set, i, type);
			int err;

			if (!order || !order->ruling.need.extra_msr[0])
				continue;
			err = pmcshim_slot_extra(type, order);
			if (err == -EINVAL)
				return pmcshim_refuse_event(refusal, PMCSHIM_REASON_EXTRA_INVALID,
							    i, type);
			if (err)
				return err;
		}
	}
	return 0;
}

static int provide_and_check(struct pmcshim_set *set, const struct cpumask *required,
			     struct pmcshim_refusal *refusal)
{
	return pmcshim_supply_provide(set, refusal) ?: check_supplied(set, required, refusal);
}

/* On entry @set's slot_cpus are those that it may run on now. It is still disabled. */
int pmcshim_reserve(struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	static struct cpumask required;
	const bool soon = time_before(jiffies, loop.closed_at + LINGER_JIFFIES);
	int err;

	lockdep_assert_held(&pmcshim_sets_lock);
	pmcshim_nr_hardware_sets++;
	loop.returns = soon && loop.process == current->tgid ? loop.returns + 1 : 0;

	/* A thread that reaches another CPU can get slots only as it returns to user mode. */
	cpumask_copy(&required, set->slot_cpus);
	if (!__is_defined(HAVE_TASK_WORK_ADD) || pmcshim_set_counts_kernel(set))
		cpumask_copy(set->slot_cpus, set->cpus);

	err = find_extras(set, refusal) ?: provide_and_check(set, &required, refusal);
	/* Slots that linger may be of the wrong kind. */
	if (err == -EBUSY && refusal->reason && pmcshim_supply_trim())
		err = provide_and_check(set, &required, refusal);
	if (!err && (set->options & PMCSHIM_SET_MULTIPLEX))
		pmcshim_supply_retry(set);
	if (err && err != -ENOMEM && (!refusal->reason || err == -EOPNOTSUPP))
		return pmcshim_refuse(refusal, PMCSHIM_REASON_NO_LOCK);
	if (!err)
		set->opened_at = jiffies;
	return err;
}

static bool has_shape_of(const struct pmcshim_cpu *cpu, const struct pmcshim_set *set)
{
	unsigned int slot, i;

	for_each_bit(slot, cpu->hw.held & PMCSHIM_GENERAL_SLOTS) {
		const struct pmcshim_shape *shape = &cpu->hw.slots[slot].shape;

		for (i = 0; shape->config && i < set->nr_events; i++) {
			const struct pmcshim_order *order = pmcshim_set_order(set, i, cpu->hw.type);

			if (order && order->shape.config == shape->config)
				return true;
		}
	}
	return false;
}

/* A slot that stays must not keep a counter or a second MSR from perf for a set that has gone. */
static void unshape_here(void *set)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	if (!has_shape_of(cpu, set))
		return;
	pmcshim_cpu_unload();
	pmcshim_hw_reshape(&cpu->hw, NULL);
	pmcshim_cpu_reload(NULL);
}

/* @set has left its threads or CPUs. */
void pmcshim_unreserve(struct pmcshim_set *set)
{
	const bool looping = loop.returns >= LOOP_RETURNS && set->opened_at &&
			     time_before(jiffies, set->opened_at + LINGER_JIFFIES);

	lockdep_assert_held(&pmcshim_sets_lock);
	pmcshim_nr_hardware_sets--;
	if (set->picky && (pmcshim_nr_hardware_sets || looping))
		on_each_cpu_mask(set->slot_cpus, unshape_here, set, true);
	if (!looping && pmcshim_nr_hardware_sets < MANY_SETS)
		pmcshim_supply_tidy();
	else
		pmcshim_supply_tidy_within(LINGER_JIFFIES);
	loop.process = current->tgid;
	loop.closed_at = jiffies;
}

struct poke {
	struct pmcshim_ioc_poke *request;
	int err;
};

static void poke_here(void *argument)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	struct poke *poke = argument;

	if (!cpu->supplied)
		return;
	pmcshim_supply_survey(cpu);
	poke->err = pmcshim_hw_poke(&cpu->hw, poke->request->counter,
				    poke->request->flags & PMCSHIM_POKE_LEGACY,
				    &poke->request->value);
}

int pmcshim_poke(struct pmcshim_ioc_poke *request)
{
	struct poke poke = { .request = request, .err = -ENODEV };

	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	if (pmcshim_nr_hardware_sets) {
		poke.err = -EBUSY;
	} else {
		pmcshim_supply_trim();
		smp_call_function_single(request->cpu, poke_here, &poke, true);
	}
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
	return poke.err;
}
