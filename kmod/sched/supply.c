// SPDX-License-Identifier: GPL-2.0-only
/*
 * A slot goes before the events of every task, so each one that we hold can starve a user of
 * perf. Three rules keep that from happening while both sides fit:
 *
 * - Take only counters that are idle, and only on the CPUs where a set may run.
 * - For events that can take turns, leave one more counter idle.
 * - Give slots back when their set closes, or soon after if a program opens sets in a loop.
 */
#include <linux/cpu.h>
#include <linux/module.h>

#include "compat/compat.h"
#include "core/slot.h"
#include "hw/survey.h"
#include "sched/admit.h"
#include "sched/supply.h"

#define RETRY_JIFFIES	HZ

/* These are under the locks that core/slot.h names. */
static struct cpumask lacking, grown;
unsigned int pmcshim_nr_hardware_sets;

static bool requested;

static unsigned int shortfall(u32 wanted, u32 held, u32 kind)
{
	return max_t(int, hweight32(wanted & kind) - hweight32(held & kind), 0);
}

bool pmcshim_slots_suffice(u32 held, u32 wanted)
{
	return !(wanted & ~held) ||
	       (!(wanted & ~held & PMCSHIM_FIXED_SLOTS) &&
		!shortfall(wanted, held, PMCSHIM_GENERAL_SLOTS) &&
		!shortfall(wanted, held, PMCSHIM_PAIR_SLOTS));
}

/* @afresh gives counters that were broken another chance, where nothing is using the others. */
void pmcshim_supply_survey(void *afresh)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	if (afresh && !cpu->hw.held)
		pmcshim_hw_init(&cpu->hw);
	cpu->idle = pmcshim_hw_idle(&cpu->hw, &cpu->foreign);
	/* perf writes the whole fixed control register, and would switch firmware's counter off. */
	if (cpu->foreign & ~PMCSHIM_GENERAL_MASK)
		cpu->idle &= PMCSHIM_GENERAL_MASK;
	cpu->denied = ~(cpu->idle >> PMCSHIM_FIXED_BASE << PMCSHIM_FIRST_FIXED_SLOT) &
		      PMCSHIM_FIXED_SLOTS & ~cpu->hw.held;
	cpu->may_crowd = !cpu->foreign && !pmcshim_task_pins_events(current);
}

static void test_slots_here(void *misunderstood)
{
	pmcshim_cpu_unload();
	if (!pmcshim_slots_test(&pmcshim_this_cpu()->hw))
		WRITE_ONCE(*(bool *)misunderstood, true);
	pmcshim_cpu_replan(NULL);
}

/* Test the new slots of @cpus, and start to use those that work. The rest are released. */
static int test_slots(const struct cpumask *cpus)
{
	bool misunderstood = false;
	unsigned int id;

	on_each_cpu_mask(cpus, test_slots_here, &misunderstood, true);
	for_each_cpu(id, cpus)
		pmcshim_slots_release(&pmcshim_cpu(id)->hw);
	if (misunderstood)
		return pmcshim_slots_distrust("perf does not keep its counters in the expected way");
	return 0;
}

static void stop_using_here(void *slots)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	pmcshim_cpu_unload();
	WRITE_ONCE(cpu->hw.held, cpu->hw.held & ~*(u32 *)slots);
	pmcshim_cpu_replan(NULL);
}

/* Release @slots of @cpu, and any that it has stopped using because perf took them away. */
void pmcshim_supply_release(struct pmcshim_cpu *cpu, u32 slots)
{
	if (slots & READ_ONCE(cpu->hw.held))
		smp_call_function_single(cpu->id, stop_using_here, &slots, true);
	pmcshim_slots_release(&cpu->hw);
}

static int take_slot(struct pmcshim_cpu *cpu, u32 kind, int counter, u64 counters)
{
	unsigned int slot;

	for_each_bit(slot, kind) {
		if (!cpu->hw.slots[slot].event) {
			cpu->idle &= ~counters;
			return pmcshim_slot_take(&cpu->hw, cpu->id, slot, counter);
		}
	}
	return -EBUSY;
}

/* Take slots of @kind, while that leaves @spared general counters idle. */
static int take_general(struct pmcshim_cpu *cpu, u32 wanted, u32 kind, unsigned int spared)
{
	const bool pairs = kind == PMCSHIM_PAIR_SLOTS;
	int err = 0;

	while (!err && shortfall(wanted, pmcshim_slots_of(cpu), kind)) {
		const u32 idle = cpu->idle, even = idle & (idle >> 1) & 0x55555555;
		const u32 fitting = pairs ? even : idle;
		const unsigned int counter = fitting ? __ffs(fitting) : 0;

		if (hweight32(idle) <= spared + pairs)
			return -EBUSY;
		/* perf can move its own events so that two idle counters become a pair. */
		if (fitting)
			err = take_slot(cpu, kind, counter, (pairs ? 3ULL : 1ULL) << counter);
		else
			err = take_slot(cpu, kind, PMCSHIM_ANY_COUNTER,
					cpu->idle & PMCSHIM_GENERAL_MASK);
	}
	return err;
}

static int take_slots(struct pmcshim_cpu *cpu, u32 wanted, unsigned int spared)
{
	unsigned int slot;
	int err;

	for_each_bit(slot, wanted & ~pmcshim_slots_of(cpu) & PMCSHIM_FIXED_SLOTS) {
		const int counter = slot - PMCSHIM_FIRST_FIXED_SLOT + PMCSHIM_FIXED_BASE;

		err = take_slot(cpu, BIT(slot), counter, BIT_ULL(counter));
		if (err == -EBUSY)
			cpu->refused |= BIT(slot);
		else if (err)
			return err;
	}
	return take_general(cpu, wanted, PMCSHIM_PAIR_SLOTS, spared) ?:
	       take_general(cpu, wanted, PMCSHIM_GENERAL_SLOTS, spared);
}

/* Returns an error other than the lack of room, or 0. */
static int meet_demand(struct pmcshim_cpu *cpu)
{
	const struct pmcshim_demand *demand = &cpu->demand;
	int err;

	pmcshim_slots_release(&cpu->hw);
	err = pmcshim_slots_find_counters(&cpu->hw, cpu->id);
	if (err)
		return err;
	cpu->idle &= cpu->hw.counters;
	err = take_slots(cpu, demand->exact, 0) ?: take_slots(cpu, demand->least, 0) ?:
	      take_slots(cpu, demand->wish, 1);
	/* If perf's own events fill the PMU and can take turns, ours still get a share. */
	if (err == -EBUSY && cpu->may_crowd && !(pmcshim_slots_of(cpu) & ~PMCSHIM_FIXED_SLOTS) &&
	    !(demand->exact & ~PMCSHIM_FIXED_SLOTS) && (demand->least & PMCSHIM_GENERAL_SLOTS))
		err = take_slot(cpu, PMCSHIM_GENERAL_SLOTS, PMCSHIM_ANY_COUNTER, 0);
	return err == -EBUSY ? 0 : err;
}

/* Fills in @lacking. With @refused, every CPU of @set is, as a denied counter may be free now. */
static bool find_lacking(const struct pmcshim_set *set, bool refused, bool least)
{
	unsigned int id;
	bool any = false;

	cpumask_clear(&lacking);
	for_each_online_cpu(id) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (!cpu->supplied ||
		    (set && !cpumask_test_cpu(id, refused ? set->cpus : set->slot_cpus)))
			continue;
		if (refused || (cpu->demand.unmet && cpu->denied) ||
		    !pmcshim_slots_suffice(pmcshim_slots_of(cpu),
					   least ? cpu->demand.least : cpu->demand.wish)) {
			__cpumask_set_cpu(id, &lacking);
			any = true;
		}
	}
	return any;
}

/* For INFO: what the latest survey and test found, on any CPU of each type. */
void pmcshim_supply_publish(void)
{
	struct pmcshim_pmu *types = pmcshim_topology.types;
	unsigned int id, type;

	for (type = 0; type < pmcshim_topology.nr_types; type++) {
		types[type].core.foreign = 0;
		types[type].core.broken = 0;
	}
	for_each_online_cpu(id) {
		const struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		if (cpu->hw.type == PMCSHIM_NO_TYPE)
			continue;
		types[cpu->hw.type].core.foreign |= cpu->foreign;
		types[cpu->hw.type].core.broken |= cpu->hw.broken;
	}
}

/* One round on the CPUs in @lacking. Sets *@again if it has changed what another could do. */
static int grow_all(bool *again)
{
	unsigned int id;
	int err = 0;

	*again = false;
	cpumask_clear(&grown);
	for_each_cpu(id, &lacking) {
		struct pmcshim_cpu *cpu = pmcshim_cpu(id);
		const u32 refused = cpu->refused;

		err = err ?: meet_demand(cpu);
		*again |= refused != cpu->refused;
		cpu->expected = pmcshim_slots_of(cpu);
		if (cpu->hw.untested)
			__cpumask_set_cpu(id, &grown);
	}
	err = test_slots(&grown) ?: err;
	for_each_cpu(id, &grown)
		*again |= pmcshim_cpu(id)->expected != pmcshim_slots_of(pmcshim_cpu(id));
	return err;
}

/*
 * Take the slots that @set needs, or with NULL that any set needs, as far as perf has room. What
 * they are depends on which fixed counters can be had and which counters work, so it takes rounds.
 * @refusal says whether the sets conflict among themselves, and each CPU is left its demand.
 */
int pmcshim_supply_provide(const struct pmcshim_set *set, struct pmcshim_refusal *refusal)
{
	const bool refused = pmcshim_admit(set, refusal) && set;
	unsigned int round, id;
	bool again = true;
	int err = 0;

	if (!find_lacking(set, refused, false))
		return 0;
	for (round = 0; !err && again && round < PMCSHIM_MAX_COUNTERS; round++) {
		on_each_cpu_mask(&lacking, pmcshim_supply_survey, round ? NULL : &lacking, true);
		for_each_cpu(id, &lacking) {
			struct pmcshim_cpu *cpu = pmcshim_cpu(id);

			cpu->refused = round ? cpu->refused : 0;
			cpu->denied |= cpu->refused;
		}
		if ((pmcshim_admit(set, refusal) && set) || !find_lacking(set, false, false))
			break;
		err = grow_all(&again);
	}
	pmcshim_supply_publish();
	return err;
}

/* Of @held, the slots that are not needed to satisfy @wanted. */
static u32 surplus(u32 held, u32 wanted)
{
	static const u32 kinds[] = { PMCSHIM_GENERAL_SLOTS, PMCSHIM_PAIR_SLOTS };
	u32 slots = held & ~wanted & PMCSHIM_FIXED_SLOTS;
	unsigned int i, n;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (n = shortfall(held, wanted, kinds[i]); n; n--)
			slots |= BIT(__fls(held & ~slots & kinds[i]));
	}
	return slots;
}

/*
 * A demand assumes each fixed counter that is not denied. Where we hold none, its event is on a
 * general slot, which must stay.
 */
bool pmcshim_supply_trim(void)
{
	struct pmcshim_refusal ignored;
	bool released = false;
	unsigned int id;

	for_each_online_cpu(id)
		pmcshim_cpu(id)->denied = PMCSHIM_FIXED_SLOTS & ~pmcshim_slots_of(pmcshim_cpu(id));
	pmcshim_admit(NULL, &ignored);
	for_each_online_cpu(id) {
		struct pmcshim_cpu *cpu = pmcshim_cpu(id);
		const u32 slots = surplus(pmcshim_slots_of(cpu),
					  cpu->supplied ? cpu->demand.wish : 0);

		pmcshim_supply_release(cpu, slots);
		released |= !!slots;
	}
	return released;
}

static void tidy_in_worker(struct work_struct *work)
{
	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	pmcshim_supply_tidy();
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
}
static DECLARE_DELAYED_WORK(tidying, tidy_in_worker);

/* Until sets that can wait have had their least, perf's users may leave and make room. */
void pmcshim_supply_retry(const struct pmcshim_set *set)
{
	if (find_lacking(set, false, true))
		queue_delayed_work(pmcshim_unbound_wq, &tidying, RETRY_JIFFIES);
}

void pmcshim_supply_tidy(void)
{
	struct pmcshim_refusal ignored;

	pmcshim_supply_trim();
	if (!pmcshim_nr_hardware_sets || !find_lacking(NULL, false, true))
		return;
	pmcshim_supply_provide(NULL, &ignored);
	pmcshim_supply_retry(NULL);
}

void pmcshim_supply_tidy_within(unsigned long delay)
{
	if (!delayed_work_pending(&tidying) || time_after(tidying.timer.expires, jiffies + delay))
		mod_delayed_work(pmcshim_unbound_wq, &tidying, delay);
}

static void replace_lost_slots(void)
{
	mod_delayed_work(pmcshim_unbound_wq, &tidying, 0);
}

/* The thread has reached a CPU that was not in its affinity when its sets were opened. */
static void serve_request(struct callback_head *work)
{
	struct pmcshim_thread *thread = container_of(work, struct pmcshim_thread, request);
	unsigned int i;

	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	raw_spin_lock_irq(&thread->lock);
	pmcshim_for_each_binding(i, &thread->bindings) {
		struct pmcshim_set *set = thread->bindings.at[i].set;

		cpumask_or(set->slot_cpus, set->slot_cpus, current->cpus_ptr);
		cpumask_set_cpu(smp_processor_id(), set->slot_cpus);
	}
	raw_spin_unlock_irq(&thread->lock);
	pmcshim_supply_tidy();
	local_irq_disable();
	raw_spin_lock(&thread->lock);
	thread->requesting = false;
	raw_spin_unlock(&thread->lock);
	pmcshim_cpu_reload(NULL);
	local_irq_enable();
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
	pmcshim_thread_put(thread);
	module_put(THIS_MODULE);
}

/*
 * @task is about to run here with too few slots. Returns true if it will try to get them before
 * it next runs in user mode: that is so unless it has tried already.
 */
static bool request_slots(struct task_struct *task, struct pmcshim_thread *thread)
{
	bool untried = false, requesting;
	unsigned int i;

	if (task->flags & PF_KTHREAD)
		return false;
	raw_spin_lock(&thread->lock);
	pmcshim_for_each_binding(i, &thread->bindings) {
		const struct pmcshim_set *set = thread->bindings.at[i].set;

		untried |= set->hardware && !cpumask_test_cpu(smp_processor_id(), set->slot_cpus);
	}
	if (untried && !thread->requesting) {
		init_task_work(&thread->request, serve_request);
		thread->requesting = pmcshim_task_work_add(task, &thread->request);
		if (thread->requesting) {
			refcount_inc(&thread->refs);
			__module_get(THIS_MODULE);
			WRITE_ONCE(requested, true);
		}
	}
	requesting = thread->requesting;
	raw_spin_unlock(&thread->lock);
	return requesting;
}

const struct pmcshim_supplier pmcshim_supplier = {
	.request = request_slots,
	.replace_lost = replace_lost_slots,
};

/* The last request still has a few of our instructions to run after it has let the module go. */
void pmcshim_supply_exit(void)
{
	cancel_delayed_work_sync(&tidying);
	if (READ_ONCE(requested))
		synchronize_rcu_tasks();
}
