// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/clock.h>

#include "compat/compat.h"
#include "core/notify.h"
#include "core/rdpmc.h"
#include "hw/bind.h"
#include "hw/counter.h"
#include "hw/place.h"
#include "sched/accumulate.h"
#include "sched/cpu.h"

#define ROTATE_NS	(2 * NSEC_PER_MSEC)
#define WATCH_NS	(100 * NSEC_PER_MSEC)

/* No event gains 2^8 a nanosecond: 64 FLOPs a cycle at 4 GHz. */
#define MAX_RATE_SHIFT	8

#define KEY_SHARED	BIT_ULL(3)
#define KEY_UNIQUE	BIT_ULL(4)
#define KEY_SHIFT	5

static const struct pmcshim_supplier *supplier __ro_after_init;

static noinline void start_timer(struct pmcshim_cpu *cpu, enum pmcshim_pace pace)
{
	u64 delay = pace == PMCSHIM_PACE_ROTATE ? ROTATE_NS : WATCH_NS;

	/* The time in which a counter could use a quarter of its range. */
	if (cpu->hw.held)
		delay = min(delay, cpu->hw.mask >> (2 + MAX_RATE_SHIFT));
	cpu->pace = pace;
	hrtimer_start(&cpu->timer, delay, HRTIMER_MODE_REL_PINNED_HARD);
}

/* Which counter suffered, and since when, is not known: flag all that were loaded. */
static noinline __cold void flag_disturbed(const struct pmcshim_plan *plan)
{
	unsigned int i;

	for (i = 0; i < plan->nr_entries; i++) {
		if (plan->entries[i].set->hardware)
			pmcshim_set_flag(plan->entries[i].set, PMCSHIM_COUNT_DISTURBED);
	}
	pmcshim_notify_here(PMCSHIM_NOTICE_INTERFERENCE);
}

/* A CPU that is going down may still run a watched thread, though usually only in the kernel. */
static noinline __cold void flag_uncounted_run(const struct task_struct *task,
					       struct pmcshim_thread *thread)
{
	const bool stays = pmcshim_stays_on_dying_cpu(task);
	unsigned int i;

	raw_spin_lock(&thread->lock);
	pmcshim_for_each_binding(i, &thread->bindings) {
		const struct pmcshim_binding *binding = &thread->bindings.at[i];

		if (!binding->awaits_exec && READ_ONCE(binding->set->enabled) &&
		    (stays || binding->set->software || pmcshim_set_counts_kernel(binding->set)))
			pmcshim_set_flag(binding->set, PMCSHIM_COUNT_INTERRUPTED);
	}
	raw_spin_unlock(&thread->lock);
}

static noinline void build(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan, u64 key,
			   struct pmcshim_bindings *thread_sets)
{
	/* Turns are measured in run time, so that threads which run in bursts rotate too. */
	if (plan->ran >= ROTATE_NS / 2) {
		plan->ran = 0;
		plan->rotor = plan->next_rotor;
	}
	pmcshim_placement_init(&cpu->placement, cpu->hw.type, pmcshim_hw_good(&cpu->hw),
			       key & PMCSHIM_KEY_BARE ? 0 : cpu->hw.held);
	cpu->placement.plain = key & PMCSHIM_KEY_PLAIN;
	pmcshim_plan_build(plan, key, &cpu->placement, &cpu->bindings, thread_sets);
}

static inline bool stale(const struct pmcshim_plan *plan, u64 key)
{
	return plan->key != key ||
	       (plan->pace == PMCSHIM_PACE_ROTATE && plan->ran >= ROTATE_NS / 2);
}

static inline u64 key_for(const struct pmcshim_cpu *cpu, const struct task_struct *task)
{
	return cpu->key | (pmcshim_grant_exposes(task) ? PMCSHIM_KEY_EXPOSED : 0);
}

/* CPUs with no sets of their own share a key when they are alike, so plans survive migration. */
static void renew_key(struct pmcshim_cpu *cpu)
{
	const u64 general = pmcshim_hw_good(&cpu->hw) & GENMASK(PMCSHIM_MAX_GENERAL - 1, 0);
	static atomic64_t serial;

	if (cpu->bindings.used)
		cpu->key = atomic64_inc_return(&serial) << KEY_SHIFT | KEY_UNIQUE;
	else
		cpu->key = ((general << PMCSHIM_MAX_SLOTS | cpu->hw.held) << BITS_PER_BYTE |
			    cpu->hw.type) << KEY_SHIFT | KEY_SHARED;
}

/* Build the plan that is about to be loaded once more. */
static void rebuild(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan, u64 key)
{
	struct pmcshim_thread *thread = cpu->thread;

	if (!thread) {
		build(cpu, plan, key, NULL);
		return;
	}
	raw_spin_lock(&thread->lock);
	build(cpu, plan, key, &thread->bindings);
	raw_spin_unlock(&thread->lock);
}

/*
 * Each failure leaves out more: lost slots, then picky events, then all. What is left out waits,
 * and is flagged for it. The next load tries again. In a switch, perf has yet to take off the
 * events of the task that is leaving, so that load comes before @task runs.
 */
static noinline void place(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan, u64 key,
			   const struct task_struct *task)
{
	u32 held = cpu->hw.held;

	while (plan->counters && !pmcshim_hw_place(&cpu->hw, &plan->bank)) {
		pmcshim_hw_drop_lost(&cpu->hw);
		if (cpu->hw.held != held) {
			held = cpu->hw.held;
			renew_key(cpu);
			key = cpu->key | (key & (PMCSHIM_KEY_EXPOSED | PMCSHIM_KEY_PLAIN));
			cpu->lost_slots = true;
		} else {
			key |= key & PMCSHIM_KEY_PLAIN ? PMCSHIM_KEY_BARE : PMCSHIM_KEY_PLAIN;
			cpu->retrying = task != current;
		}
		if (cpu->lost_slots || cpu->retrying)
			irq_work_queue(&cpu->recheck);
		rebuild(cpu, plan, key);
	}
}

/* The lock orders this against attach.c, which then either has our CPU or voids the plan first. */
static inline bool enter_thread(struct pmcshim_cpu *cpu, struct pmcshim_thread *thread,
				u64 key)
{
	raw_spin_lock(&thread->lock);
	if (unlikely(stale(&thread->plan, key))) {
		/* Its last set has just left, which voided the plan. */
		if (!thread->bindings.used) {
			raw_spin_unlock(&thread->lock);
			return false;
		}
		build(cpu, &thread->plan, key, &thread->bindings);
	}
	thread->cpu = cpu->id;
	cpu->thread = thread;
	raw_spin_unlock(&thread->lock);
	return true;
}

static inline void publish(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan)
{
	WRITE_ONCE(cpu->plan, plan);
	if (unlikely(plan->pace > cpu->pace))
		start_timer(cpu, plan->pace);
}

static noinline void start_any(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan,
			       struct task_struct *task)
{
	if (plan->counters && !pmcshim_bank_placed(&cpu->hw, &plan->bank))
		place(cpu, plan, key_for(cpu, task), task);
	if (plan->lacking)
		cpu->excused = (cpu->thread && supplier->request(task, cpu->thread)) ||
			       cpu->retrying;
	publish(cpu, plan);
	if (plan->nr_samplers)
		pmcshim_samplers_start(cpu->samplers, plan->samplers, plan->nr_samplers, task);
	if (plan->counters && !pmcshim_hw_start(&cpu->hw, &plan->bank))
		flag_disturbed(plan);
	pmcshim_accumulate_begin_all(cpu, plan, task);
}

static noinline void stop_any(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan, u64 now)
{
	struct pmcshim_bank *bank = plan->counters ? &plan->bank : NULL;

	if (plan->nr_samplers ? !pmcshim_samplers_stop(cpu->samplers, bank) :
				bank && !pmcshim_hw_stop(&cpu->hw, bank))
		flag_disturbed(plan);
	pmcshim_accumulate_all(cpu, plan, now, true);
}

static __always_inline void load(struct pmcshim_cpu *cpu, struct task_struct *task,
				 struct pmcshim_thread *thread, u64 now)
{
	struct pmcshim_plan *plan;
	u64 key;

	if (unlikely(!cpu->active)) {
		if (thread)
			flag_uncounted_run(task, thread);
		return;
	}
	key = key_for(cpu, task);
	if (likely(thread && enter_thread(cpu, thread, key))) {
		plan = &thread->plan;
	} else {
		if (!cpu->bindings.used)
			return;
		plan = &cpu->own_plan;
		if (stale(plan, key))
			build(cpu, plan, key, NULL);
	}

	cpu->since = now;
	if (unlikely(!plan->lone || !pmcshim_bank_placed(&cpu->hw, &plan->bank))) {
		start_any(cpu, plan, task);
		return;
	}
	publish(cpu, plan);
	if (unlikely(!pmcshim_hw_start(&cpu->hw, &plan->bank)))
		flag_disturbed(plan);
	pmcshim_accumulate_begin(cpu, plan, plan->entries, true);
}

static inline void unload(struct pmcshim_cpu *cpu, struct pmcshim_plan *plan, u64 now)
{
	struct pmcshim_thread *thread;

	if (likely(plan->lone)) {
		if (unlikely(!pmcshim_hw_stop(&cpu->hw, &plan->bank)))
			flag_disturbed(plan);
		pmcshim_accumulate(cpu, plan, plan->entries, pmcshim_elapsed(cpu, now), true);
		pmcshim_accumulate_end(plan->entries);
	} else {
		stop_any(cpu, plan, now);
	}
	WRITE_ONCE(cpu->plan, NULL);
	thread = cpu->thread;
	if (thread) {
		thread->last_cpu = cpu->id;
		/* Pairs with pmcshim_attach_refresh(): after this its sets may be freed. */
		smp_store_release(&thread->cpu, -1);
		cpu->thread = NULL;
	}
}

/* Out of line, so that a switch to an unwatched thread saves fewer registers. */
static noinline notrace void load_next(struct pmcshim_cpu *cpu, struct task_struct *task,
				       struct pmcshim_thread *thread, u64 now)
{
	load(cpu, task, thread, now);
}

/* From the scheduler, with no plan loaded: @next is about to run, and is watched. */
notrace void pmcshim_cpu_enter(struct pmcshim_cpu *cpu, struct task_struct *next,
			       struct pmcshim_thread *thread)
{
	load(cpu, next, thread, sched_clock());
}

/* From the scheduler, with a plan loaded: current is about to give way to @next. */
notrace void pmcshim_cpu_switch(struct pmcshim_cpu *cpu, struct task_struct *next,
				struct pmcshim_thread *thread)
{
	struct pmcshim_plan *plan = cpu->plan;
	u64 now;

	cpu->software.switches++;

	/* CPU sets alone run on through a switch. */
	if (unlikely(plan == &cpu->own_plan) && !thread && plan->key == key_for(cpu, next)) {
		if (plan->software)
			pmcshim_accumulate_faults(cpu, next);
		return;
	}
	now = sched_clock();
	unload(cpu, plan, now);
	if (thread || cpu->bindings.used)
		load_next(cpu, next, thread, now);
}

/* Start afresh for the current task, as if @thread were its own. */
void pmcshim_cpu_run(struct pmcshim_thread *thread)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	const u64 now = sched_clock();

	lockdep_assert_irqs_disabled();
	if (cpu->plan)
		unload(cpu, cpu->plan, now);
	load_next(cpu, current, thread, now);
}

/* Leave the slots at rest, until the caller reloads. */
void pmcshim_cpu_unload(void)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();

	lockdep_assert_irqs_disabled();
	if (cpu->plan)
		unload(cpu, cpu->plan, sched_clock());
}

void pmcshim_cpu_reload(void *unused)
{
	pmcshim_cpu_run(pmcshim_thread_find(current));
}

/* After a change to this CPU's sets or slots. */
void pmcshim_cpu_replan(void *unused)
{
	renew_key(pmcshim_this_cpu());
	pmcshim_cpu_reload(NULL);
}

/* Bring the totals up to date, without stopping the counters. */
void pmcshim_cpu_sync(void *unused)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	struct pmcshim_plan *plan = cpu->plan;
	bool intact;

	lockdep_assert_irqs_disabled();
	if (!plan)
		return;
	intact = !plan->counters || pmcshim_hw_read(&cpu->hw, &plan->bank);
	/* First, or a reader on another CPU could see the total without its flag. */
	if (unlikely(!intact))
		flag_disturbed(plan);
	pmcshim_accumulate_all(cpu, plan, sched_clock(), false);
	if (!plan->counters)
		return;
	if (unlikely(!intact || !plan->bank.hw))
		pmcshim_cpu_reload(NULL);
	else
		pmcshim_reopen_gates(cpu, plan);
}

/* As soon as interrupts are on after a suspect write to the PMU, or after a failed placing. */
static void recheck_pmu(struct irq_work *work)
{
	struct pmcshim_cpu *cpu = container_of(work, struct pmcshim_cpu, recheck);

	pmcshim_cpu_sync(NULL);
	if (cpu->retrying) {
		cpu->retrying = false;
		pmcshim_cpu_reload(NULL);
	}
	if (cpu->lost_slots) {
		cpu->lost_slots = false;
		supplier->replace_lost();
	}
}

/* The timer is not stopped with a plan, which would cost every switch. It lapses here. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct pmcshim_cpu *cpu = container_of(timer, struct pmcshim_cpu, timer);
	const struct pmcshim_plan *plan = cpu->plan;

	cpu->pace = PMCSHIM_PACE_NONE;
	if (!plan || plan->pace == PMCSHIM_PACE_NONE)
		return HRTIMER_NORESTART;

	/* A plan that had to leave events out tries again, and a stalled sampler is judged. */
	if (plan->pace == PMCSHIM_PACE_ROTATE || plan->lacking ||
	    (plan->nr_samplers && pmcshim_samplers_stalled(cpu->samplers))) {
		pmcshim_cpu_reload(NULL);
		return HRTIMER_NORESTART;
	}
	start_timer(cpu, plan->pace);
	pmcshim_cpu_sync(NULL);
	if (cpu->plan && cpu->plan->counters &&
	    pmcshim_hw_wants_restart(&cpu->hw, &cpu->plan->bank))
		pmcshim_cpu_reload(NULL);
	return HRTIMER_NORESTART;
}

static void update_binding(struct pmcshim_cpu *cpu, struct pmcshim_set *set)
{
	if (set->stopped)
		pmcshim_bindings_remove(&cpu->bindings, pmcshim_bindings_find(&cpu->bindings, set));
	else
		WARN_ON_ONCE(!pmcshim_bindings_add(&cpu->bindings, set, false));
}

static void update_binding_here(void *set)
{
	update_binding(pmcshim_this_cpu(), set);
	pmcshim_cpu_replan(NULL);
}

/* Bind a new set to its CPUs, or unbind a stopped one. Offline CPUs too, since they may come up. */
void pmcshim_cpus_update(struct pmcshim_set *set)
{
	unsigned int id;

	lockdep_assert_held(&pmcshim_sets_lock);
	for_each_cpu_andnot(id, set->cpus, cpu_online_mask)
		update_binding(pmcshim_cpu(id), set);
	on_each_cpu_mask(set->cpus, update_binding_here, set, true);
}

/* False, with nothing changed, if one of the CPUs has no room. */
bool pmcshim_cpus_join(struct pmcshim_set *set)
{
	unsigned int id;

	for_each_cpu(id, set->cpus) {
		if (hweight_long(pmcshim_cpu(id)->bindings.used) == PMCSHIM_MAX_SETS_PER_TARGET)
			return false;
	}
	pmcshim_cpus_update(set);
	return true;
}

static void restart_samplers(void *unused)
{
	if (pmcshim_this_cpu()->plan)
		pmcshim_cpu_reload(NULL);
}

int __init pmcshim_cpus_init(const struct pmcshim_supplier *slots)
{
	unsigned int id;

	supplier = slots;
	pmcshim_cpus = alloc_percpu(struct pmcshim_cpu);
	if (!pmcshim_cpus || pmcshim_samplers_init(restart_samplers)) {
		free_percpu(pmcshim_cpus);
		return -ENOMEM;
	}
	for_each_possible_cpu(id) {
		struct pmcshim_cpu *cpu = pmcshim_cpu(id);

		cpu->id = id;
		cpu->hw.type = PMCSHIM_NO_TYPE;
		cpu->samplers = per_cpu_ptr(pmcshim_samplers, id);
		cpu->samplers->hw = &cpu->hw;
		cpu->recheck = IRQ_WORK_INIT_HARD(recheck_pmu);
		hrtimer_setup(&cpu->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
	return 0;
}

/* No set is left, so nothing asks for another recheck. */
void pmcshim_cpus_quiesce(void)
{
	unsigned int id;

	for_each_possible_cpu(id)
		irq_work_sync(&pmcshim_cpu(id)->recheck);
}

/* Every CPU has been stopped, and its timer with it. */
void pmcshim_cpus_exit(void)
{
	pmcshim_samplers_exit();
	free_percpu(pmcshim_cpus);
}
