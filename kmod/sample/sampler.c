// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping the samplers of a CPU. nmi.c has the rules that make this safe. */
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/random.h>

#include "core/notify.h"
#include "hw/counter.h"
#include "sample/sampler.h"

/* An overflow's NMI is expected within one period, but is given at least this many events. */
#define MIN_SKID	(1U << 13)

/* After this many cut-off samples with no sample between them, interrupts are not arriving. */
#define MAX_UNANSWERED	3U

struct pmcshim_samplers __percpu *pmcshim_samplers __read_mostly;

__cold void pmcshim_sampler_flag(struct pmcshim_sampler *sampler)
{
	pmcshim_set_flag(sampler->set, PMCSHIM_COUNT_DISTURBED);
	pmcshim_notify_here(PMCSHIM_NOTICE_INTERFERENCE);
}

/* IBS is someone else's now. The set never touches it again, on any CPU that reloads. */
__cold void pmcshim_sampler_yield_ibs(struct pmcshim_sampler *sampler)
{
	/* The new owner's write may have wiped a sample of ours whose NMI was on its way. */
	if (sampler->programmed)
		WRITE_ONCE(this_cpu_ptr(pmcshim_samplers)->owed, true);
	WRITE_ONCE(sampler->armed, false);
	sampler->programmed = false;
	pmcshim_ibs_yield(&sampler->set->ibs, &sampler->ibs);
	WRITE_ONCE(sampler->set->yielded, true);
	pmcshim_sampler_flag(sampler);
}

/*
 * After a sample of a set with a frequency: scale the period by the interval that is wanted, over
 * the mean of that and the one just seen. So it at most doubles, and one burst cannot upset it.
 */
void pmcshim_sampler_pace(struct pmcshim_ring *ring, u64 now)
{
	const struct pmcshim_set *set = ring->set;
	const u64 wanted = NSEC_PER_SEC / set->sampling.frequency;
	/* The fast clock can step back a little. */
	const u64 seen = max_t(s64, ring->ran + now - ring->since, 0);
	const u64 period = div64_u64(2 * wanted * ring->period, wanted + seen);
	const u32 longest = set->ibs.unit ? set->ibs.max_period : S32_MAX;

	ring->period = round_down(clamp_t(u64, period, set->sampling.period, longest),
				  set->period_step);
	ring->ran = 0;
	ring->since = now;
}

static void start_counter(struct pmcshim_sampler *sampler)
{
	const struct pmcshim_interval *interval = sampler->interval;

	sampler->job->left = pmcshim_events_to_arm(sampler->set, interval->period, interval->done);
	sampler->job->period = interval->period;
	WRITE_ONCE(sampler->armed, true);
}

static void start_ibs(struct pmcshim_sampler *sampler)
{
	const struct pmcshim_interval *interval = sampler->interval;
	const struct pmcshim_set *set = sampler->set;

	if (READ_ONCE(set->yielded))
		return;
	if (!pmcshim_ibs_take(&set->ibs, &sampler->ibs)) {
		pmcshim_sampler_yield_ibs(sampler);
		return;
	}
	sampler->programmed = true;
	sampler->starting = true;
	barrier();
	WRITE_ONCE(sampler->armed, true);
	if (!pmcshim_ibs_start(&set->ibs, &sampler->ibs, interval->period, interval->done))
		pmcshim_sampler_yield_ibs(sampler);
	WRITE_ONCE(sampler->starting, false);
}

/* Start @n samplers for @task, which is about to run. Their bank is started afterwards. */
void pmcshim_samplers_start(struct pmcshim_samplers *samplers,
			    const struct pmcshim_planned_sampler *planned, unsigned int n,
			    const struct task_struct *task)
{
	unsigned int i;

	lockdep_assert_irqs_disabled();
	samplers->task = task;
	for (i = 0; i < n; i++, planned++) {
		struct pmcshim_sampler *sampler = &samplers->at[i];
		struct pmcshim_interval *interval = planned->interval;
		struct pmcshim_set *set = planned->set;

		/* Since the last stop it has been neither armed nor programmed. */
		sampler->set = set;
		sampler->interval = interval;
		sampler->ring = set->rings[smp_processor_id()];
		sampler->job = planned->job;
		if (sampler->job)
			sampler->job->period = 0;
		sampler->modes = set->events[0].flags;
		WRITE_ONCE(samplers->end, sampler + 1);

		if (!sampler->ring || samplers->hw->type == PMCSHIM_NO_TYPE) {
			pmcshim_set_flag(set, PMCSHIM_COUNT_INTERRUPTED);
			continue;
		}
		if (pmcshim_throttled(&samplers->throttle)) {
			pmcshim_set_flag(set, PMCSHIM_COUNT_THROTTLED);
			continue;
		}
		if (set->sampling.frequency)
			sampler->ring->since = ktime_get_mono_fast_ns();
		if (!interval->period) {
			interval->period = pmcshim_next_period(samplers, sampler->ring);
			interval->done = reciprocal_scale(interval->phase, interval->period);
		}
		if (sampler->job)
			start_counter(sampler);
		else
			start_ibs(sampler);
	}
}

/*
 * A counter that someone has cleared looks like one that has overflowed, but raises no NMI.
 * So an overflow that a stop finds is believed only if it is recent.
 */
static bool plausible(const struct pmcshim_interval *interval, s64 left)
{
	return left <= interval->period &&
	       -left <= clamp(interval->period, MIN_SKID, PMCSHIM_MAX_SKID);
}

/* An overflow that the handler has not seen happens again as soon as the sampler resumes. */
static bool stop_counter(struct pmcshim_samplers *samplers, struct pmcshim_sampler *sampler)
{
	struct pmcshim_interval *interval = sampler->interval;
	const s64 left = sampler->job->left;

	if (!plausible(interval, left)) {
		pmcshim_sampler_flag(sampler);
		interval->done = 0;
		return false;
	}
	interval->done = interval->period - max_t(s64, left, 0);
	/* Without a status register, perf knows an overflow only by the counter, now at rest. */
	if (left <= 0 && !samplers->hw->layout.status_msr)
		WRITE_ONCE(samplers->owed, true);
	return left <= 0;
}

/* IBS may tag an op between the last look at it and the write that stops it. */
static bool stop_ibs(struct pmcshim_samplers *samplers, struct pmcshim_sampler *sampler)
{
	const struct pmcshim_ibs_config *config = &sampler->set->ibs;

	sampler->programmed = false;
	if (pmcshim_ibs_stop(config, &sampler->ibs, &sampler->interval->done))
		return sampler->ibs.seen & config->unit->valid;
	pmcshim_sampler_yield_ibs(sampler);
	return false;
}

static bool stop_sampler(struct pmcshim_samplers *samplers, struct pmcshim_sampler *sampler)
{
	bool armed;

	/* One instruction, as the handler disarms a sampler that it throttles. */
	armed = xchg(&sampler->armed, false);
	if (armed && sampler->set->sampling.frequency)
		sampler->ring->ran += ktime_get_mono_fast_ns() - sampler->ring->since;
	if (sampler->programmed) {
		WRITE_ONCE(samplers->owed, true);
		return stop_ibs(samplers, sampler) && armed;
	}
	if (sampler->job && sampler->job->period && !armed)
		sampler->interval->done = 0;
	return sampler->job && armed && stop_counter(samplers, sampler);
}

/* Stops @bank too, unless it is NULL, and returns what pmcshim_hw_stop() does. */
bool pmcshim_samplers_stop(struct pmcshim_samplers *samplers, struct pmcshim_bank *bank)
{
	struct pmcshim_sampler *sampler;
	bool cut_off = false, intact;

	WRITE_ONCE(samplers->stopping, true);
	intact = !bank || pmcshim_hw_stop(samplers->hw, bank);
	for_each_sampler(sampler, samplers) {
		if (!stop_sampler(samplers, sampler))
			continue;
		cut_off = true;
		if (unlikely(samplers->unanswered == MAX_UNANSWERED))
			pmcshim_sampler_flag(sampler);
	}
	if (cut_off)
		samplers->unanswered = min(samplers->unanswered + 1, MAX_UNANSWERED);
	WRITE_ONCE(samplers->end, &samplers->at[0]);
	WRITE_ONCE(samplers->stopping, false);
	return intact;
}

/* Is a sample waiting for its interrupt, or has someone else taken IBS? A stop will judge that. */
bool pmcshim_samplers_stalled(struct pmcshim_samplers *samplers)
{
	struct pmcshim_sampler *sampler;

	for_each_sampler(sampler, samplers) {
		if (!READ_ONCE(sampler->armed))
			continue;
		if (sampler->job ? !sampler->job->event ||
				   pmcshim_hw_left(samplers->hw, sampler->job) <= 0 :
				   !pmcshim_ibs_counting(&sampler->set->ibs, &sampler->ibs))
			return true;
	}
	return false;
}

int pmcshim_samplers_init(smp_call_func_t restart)
{
	unsigned int cpu;

	pmcshim_samplers = alloc_percpu(struct pmcshim_samplers);
	if (!pmcshim_samplers)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct pmcshim_samplers *samplers = per_cpu_ptr(pmcshim_samplers, cpu);

		samplers->end = samplers->at;
		prandom_seed_state(&samplers->random, get_random_u64());
		pmcshim_throttle_init(&samplers->throttle, restart);
	}
	return 0;
}

void pmcshim_samplers_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		pmcshim_throttle_exit(&per_cpu_ptr(pmcshim_samplers, cpu)->throttle);
	free_percpu(pmcshim_samplers);
}
