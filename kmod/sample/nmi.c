// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf's handler takes the interrupts of counters, and calls ours for a slot that samples. For
 * IBS the module has a handler of its own.
 *
 * That one can interrupt any instruction of starting and stopping. So an IBS sampler is armed
 * before its hardware can raise an NMI, and disarmed before the hardware is stopped: the handler
 * and the stop never both write one register, and nothing restarts what is being stopped.
 *
 * An NMI can arrive well after its source has stopped, and the kernel may panic over one that
 * nobody claims. After a stop that can have this effect we claim one such NMI, as perf does for
 * IBS, and only once every other handler has declined it. The next sample cancels that claim.
 */
#include <linux/ktime.h>
#include <asm/nmi.h>

#include "compat/compat.h"
#include "hw/counter.h"
#include "hw/ibs_sample.h"
#include "sample/nmi.h"
#include "sample/sampler.h"

#define LINGER_JIFFIES	HZ

/* In hw_perf_event.interrupts. */
#define PERF_THROTTLED	(~0ULL)

/*
 * For an NMI in kernel mode. A thread's samplers start in the scheduler, while current is still
 * the task before it. And during an exec, a speculative fetch may have a user address in a
 * program that the set is about to leave. IBS also tags a guest's ops, whose addresses mean
 * nothing here.
 */
static noinline bool is_foreign(const struct pmcshim_set *set)
{
	if (set->ibs.unit && (current->flags & PF_VCPU))
		return true;
	if (set->task && this_cpu_ptr(pmcshim_samplers)->task != current)
		return true;
	return current->in_execve && !(set->events[0].flags & PMCSHIM_EVENT_KERNEL);
}

/* Neither kind of hardware can keep to a mode exactly: a counter skids, and IBS knows none. */
static __always_inline void take_sample(struct pmcshim_samplers *samplers, struct pmcshim_sampler *sampler,
					struct pt_regs *regs, struct pmcshim_hit *hit)
{
	const bool kernel = hit->ip ? (s64)hit->ip < 0 : unlikely(!user_mode(regs));

	if (unlikely(!(sampler->modes & (kernel ? PMCSHIM_EVENT_KERNEL : PMCSHIM_EVENT_USER)) ||
		     (!user_mode(regs) && is_foreign(sampler->set)))) {
		sampler->ring->filtered++;
		return;
	}
	hit->flags = (kernel ? PMCSHIM_RECORD_F_KERNEL : 0) |
		     (hit->ip ? PMCSHIM_RECORD_F_EXACT_IP : 0);
	hit->ip = hit->ip ?: regs->ip;
	hit->period = sampler->interval->period;
	pmcshim_sample_deliver(sampler->ring, &samplers->sample, hit, regs);
}

/* Returns false, with the sampler disarmed, if the CPU needs a rest. */
static inline bool begin_next_period(struct pmcshim_samplers *samplers,
				     struct pmcshim_sampler *sampler, struct pt_regs *regs,
				     u64 now)
{
	sampler->ring->taken++;
	samplers->unanswered = 0;
	if (sampler->ring->varying) {
		if (sampler->set->sampling.frequency)
			pmcshim_sampler_pace(sampler->ring, now);
		sampler->interval->period = pmcshim_next_period(samplers, sampler->ring);
	}
	if (likely(pmcshim_throttle_pass(&samplers->throttle, sampler->ring, regs, now)))
		return true;
	WRITE_ONCE(sampler->armed, false);
	return false;
}

/* perf has armed the counter again, with the last period less the skid. */
static void handle_counter(struct pmcshim_samplers *samplers, struct pmcshim_sampler *sampler,
			   struct perf_event *event, struct pt_regs *regs)
{
	const struct pmcshim_set *set = sampler->set;
	const s64 left = local64_read(&event->hw.period_left);
	struct pmcshim_hit hit = { .time = ktime_get_mono_fast_ns() };
	struct pmcshim_job *job = sampler->job;
	const u32 skid = job->period - left;
	bool goes_on;
	s64 next;

	take_sample(samplers, sampler, regs, &hit);
	if (unlikely(event->hw.interrupts == PERF_THROTTLED)) {
		pmcshim_set_flag(sampler->set, PMCSHIM_FLAG_GAPS);
		pmcshim_throttle_pause(&samplers->throttle);
	}
	samplers->owed = false;
	goes_on = begin_next_period(samplers, sampler, regs, hit.time);
	if (likely(goes_on && !sampler->ring->varying && set->period_step == 1 &&
		   skid <= job->period / 2 && left >= set->min_left)) {
		WRITE_ONCE(job->due, local64_read(&event->count) + left);
		return;
	}
	if (goes_on) {
		/* The skid belongs to the new interval, but must leave the interrupted code some. */
		job->period = sampler->interval->period;
		event->hw.sample_period = job->period;
		next = pmcshim_events_to_arm(set, job->period, min(skid, job->period / 2));
	} else {
		next = samplers->hw->slots[job->slot].period;
	}
	if (!pmcshim_hw_rearm(samplers->hw, job, next)) {
		WRITE_ONCE(sampler->armed, false);
		pmcshim_sampler_flag(sampler);
	}
}

void pmcshim_nmi_overflow(struct perf_event *event, struct perf_sample_data *data,
			  struct pt_regs *regs)
{
	struct pmcshim_samplers *samplers = this_cpu_ptr(pmcshim_samplers);
	struct pmcshim_sampler *sampler;

	for_each_sampler(sampler, samplers) {
		if (sampler->job && sampler->job->event == event && READ_ONCE(sampler->armed))
			handle_counter(samplers, sampler, event, regs);
	}
	/* We have a throttle of our own, and hw/counter.c restarts a slot that perf's has stopped. */
	event->hw.interrupts = 0;
}

/* @op is a constant, so that each unit gets straight code and a record of a known size. */
static __always_inline bool handle_ibs(struct pmcshim_samplers *samplers,
				       struct pmcshim_sampler *sampler,
				       struct pt_regs *regs, bool op)
{
	const struct pmcshim_ibs_config *config = &sampler->set->ibs;
	struct pmcshim_ibs_sample ibs = { .regs = samplers->sample.words };
	const enum pmcshim_ibs_status status = pmcshim_ibs_collect(config, &sampler->ibs, op, &ibs);
	struct pmcshim_hit hit = {
		.ip = ibs.ip,
		.data_address = ibs.data_address,
		.nr_regs = op ? PMCSHIM_IBS_OP_NR_REGS : PMCSHIM_IBS_FETCH_NR_REGS,
	};

	if (status == PMCSHIM_IBS_TAKEN_OVER && !READ_ONCE(sampler->starting))
		pmcshim_sampler_yield_ibs(sampler);
	if (status == PMCSHIM_IBS_TAKEN_OVER || status == PMCSHIM_IBS_NOTHING)
		return false;

	hit.time = ktime_get_mono_fast_ns();
	if (likely(status == PMCSHIM_IBS_KEPT))
		take_sample(samplers, sampler, regs, &hit);
	else if (status == PMCSHIM_IBS_FILTERED)
		sampler->ring->filtered++;
	else
		sampler->ring->lost++;
	if (begin_next_period(samplers, sampler, regs, hit.time) &&
	    !pmcshim_ibs_rearm(config, &sampler->ibs, op, sampler->interval->period))
		pmcshim_sampler_yield_ibs(sampler);
	return true;
}

/* The true number matters: after more than one, the kernel forgives a back-to-back NMI. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmcshim_samplers *samplers = this_cpu_ptr(pmcshim_samplers);
	struct pmcshim_sampler *sampler;
	int handled = 0;

	for_each_sampler(sampler, samplers) {
		if (!READ_ONCE(sampler->armed) || sampler->job)
			continue;
		if (sampler->set->ibs.unit == &pmcshim_ibs_op)
			handled += handle_ibs(samplers, sampler, regs, true);
		else
			handled += handle_ibs(samplers, sampler, regs, false);
	}
	if (handled)
		samplers->owed = false;
	return handled;
}

/* Where IBS has second controls, these two run before and after every other handler. */
static int cover_and_handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmcshim_samplers *samplers = this_cpu_ptr(pmcshim_samplers);
	struct pmcshim_sampler *sampler;
	int handled;

	for_each_sampler(sampler, samplers) {
		if (READ_ONCE(sampler->ibs.lifted))
			pmcshim_ibs_cover(&sampler->set->ibs, &sampler->ibs);
	}
	handled = handle_nmi(type, regs);
	for_each_sampler(sampler, samplers) {
		if (sampler->ibs.covered && !READ_ONCE(sampler->armed))
			pmcshim_ibs_park(&sampler->set->ibs, &sampler->ibs);
	}
	return handled;
}

static int uncover_ibs(unsigned int type, struct pt_regs *regs)
{
	struct pmcshim_sampler *sampler;

	for_each_sampler(sampler, this_cpu_ptr(pmcshim_samplers))
		pmcshim_ibs_uncover(&sampler->set->ibs, &sampler->ibs);
	return NMI_DONE;
}

static int claim_late_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmcshim_samplers *samplers = this_cpu_ptr(pmcshim_samplers);

	if (!samplers->owed && !samplers->stopping)
		return NMI_DONE;
	samplers->owed = false;
	samplers->unanswered = 0;
	return NMI_HANDLED;
}

struct ibs_query {
	const struct pmcshim_ibs_config *config;
	bool busy;
};

static void query_ibs(void *argument)
{
	const struct pmcshim_samplers *samplers = this_cpu_ptr(pmcshim_samplers);
	const struct pmcshim_sampler *sampler;
	struct ibs_query *query = argument;

	for_each_sampler(sampler, samplers) {
		if (sampler->programmed && sampler->set->ibs.unit == query->config->unit)
			return;
	}
	if (pmcshim_ibs_running(query->config))
		WRITE_ONCE(query->busy, true);
}

/* Is someone other than this module using the set's IBS unit, on any of its CPUs? */
bool pmcshim_nmi_ibs_busy(const struct pmcshim_set *set)
{
	struct ibs_query query = { .config = &set->ibs };

	on_each_cpu_mask(set->cpus, query_ibs, &query, true);
	return query.busy;
}

/* To unregister a handler waits for RCU, so these have a lock of their own. */
static DEFINE_MUTEX(handlers_lock);
static unsigned int nr_samplers, nr_ibs;
static bool claims_late, handles_ibs;

#define LAST_HANDLER	KBUILD_MODNAME "-last"

static bool has_second_controls(void)
{
	return pmcshim_topology.types[0].core.ibs & PMCSHIM_IBS_CAP_CONTROL2;
}

static int register_ibs_handlers(void)
{
	int err;

	if (!has_second_controls())
		return register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
	err = register_nmi_handler(NMI_LOCAL, uncover_ibs, 0, LAST_HANDLER);
	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, cover_and_handle_nmi, NMI_FLAG_FIRST, KBUILD_MODNAME);
	if (err)
		unregister_nmi_handler(NMI_LOCAL, LAST_HANDLER);
	return err;
}

static void retire_handlers(struct work_struct *work)
{
	unsigned int id;

	mutex_lock(&handlers_lock);
	if (handles_ibs && !nr_ibs) {
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
		if (has_second_controls())
			unregister_nmi_handler(NMI_LOCAL, LAST_HANDLER);
		handles_ibs = false;
	}
	if (claims_late && !nr_samplers) {
		unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
		claims_late = false;
		for_each_possible_cpu(id)
			per_cpu_ptr(pmcshim_samplers, id)->owed = false;
	}
	mutex_unlock(&handlers_lock);
}
static DECLARE_DELAYED_WORK(retirement, retire_handlers);

/* Only AMD has IBS, and counters without a status register. */
static bool needs_handlers(void)
{
	return pmcshim_topology.types[0].core.vendor == PMCSHIM_VENDOR_AMD;
}

int pmcshim_nmi_get(const struct pmcshim_set *set)
{
	int err = 0;

	if (!needs_handlers())
		return 0;
	mutex_lock(&handlers_lock);
	if (!claims_late) {
		err = register_nmi_handler(NMI_UNKNOWN, claim_late_nmi, 0, KBUILD_MODNAME);
		claims_late = !err;
	}
	if (!err && set->ibs.unit && !handles_ibs) {
		err = register_ibs_handlers();
		handles_ibs = !err;
	}
	if (!err) {
		nr_samplers++;
		nr_ibs += !!set->ibs.unit;
	} else {
		mod_delayed_work(pmcshim_unbound_wq, &retirement, LINGER_JIFFIES);
	}
	mutex_unlock(&handlers_lock);
	return err;
}

/* A handler slows every NMI, perf's included, so it goes: but only after any late one. */
void pmcshim_nmi_put(const struct pmcshim_set *set)
{
	if (!needs_handlers())
		return;
	mutex_lock(&handlers_lock);
	nr_samplers--;
	nr_ibs -= !!set->ibs.unit;
	mutex_unlock(&handlers_lock);
	mod_delayed_work(pmcshim_unbound_wq, &retirement, LINGER_JIFFIES);
}

void pmcshim_nmi_exit(void)
{
	flush_delayed_work(&retirement);
}
