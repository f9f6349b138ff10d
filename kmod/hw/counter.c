// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loading, reading and unloading a bank. Most of this runs in a context switch. Interrupts are
 * off, so only perf's NMI handler can come between two instructions. That one may read, reload
 * or stop a counter, but never moves an event.
 */
#include <linux/errno.h>

#include "hw/bind.h"
#include "hw/counter.h"
#include "hw/survey.h"

/* The upper 16 bits of a negative count, which an AMD pair keeps in its odd counter. */
#define MERGE_ALL_ONES		0xffff
#define WRITE_TRIES		3

static inline u64 top_bit(const struct pmcshim_hw *hw)
{
	return hw->mask ^ hw->mask >> 1;
}

static const struct pmcshim_counter *odd_of(const struct pmcshim_hw *hw,
					    const struct pmcshim_job *job)
{
	return job->order->ruling.need.paired ? &hw->layout.counters[job->event->hw.idx + 1] : NULL;
}

/*
 * The counter is not counting. It is written before perf's copies of it: the other way round,
 * an NMI in between would leave perf a stale copy, and a count of nearly the whole range.
 */
static __always_inline void set_counter(struct perf_event *event, u32 msr, u64 value, s64 left,
					int *err)
{
	msr_put(msr, value, err);
	local64_set(&event->hw.prev_count, value);
	local64_set(&event->hw.period_left, left);
	local64_set(&event->count, 0);
}

/* With a check, and again if the NMI of an earlier overflow has reloaded it meanwhile. */
static bool set_counter_checked(const struct pmcshim_hw *hw, struct perf_event *event, s64 left,
				u64 *raw)
{
	const u64 value = -left & hw->mask;
	unsigned int tries;

	for (tries = 0; tries < WRITE_TRIES; tries++) {
		int err = 0;

		set_counter(event, event->hw.event_base, value, left, &err);
		*raw = pmc_get(event->hw.event_base_rdpmc, &err);
		if (!err && (*raw & hw->mask) == value)
			return true;
	}
	return false;
}

/* For a slot that no job is on. False if its counter does not hold the value. */
bool pmcshim_hw_rest(const struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	u64 raw;

	return set_counter_checked(hw, slot->event, slot->period, &raw);
}

/* Write the kernel's latest value with our changes, and again if an NMI has a later one. */
noinline bool pmcshim_hw_merge_fixed(struct pmcshim_hw *hw, u64 clear, u64 set)
{
	bool written;
	u64 epoch;

	do {
		epoch = READ_ONCE(hw->fixed_epoch);
		written = msr_restore(hw->layout.fixed_msr,
				      (READ_ONCE(hw->fixed_seen) & ~clear) | set);
	} while (epoch != READ_ONCE(hw->fixed_epoch));
	return written;
}

/*
 * Returns what the register held. If @hw->fixed_epoch moves meanwhile, an NMI has changed perf's
 * fields and this may have undone that: the caller must then merge.
 */
static __always_inline u64 swap_fixed(struct pmcshim_hw *hw, u64 clear, u64 set, int *err)
{
	int unread = 0;
	const u64 was = msr_get(hw->layout.fixed_msr, &unread);

	/* Junk must not reach perf's fields. */
	if (unlikely(unread))
		*err = unread;
	else
		msr_put(hw->layout.fixed_msr, (was & ~clear) | set, err);
	return was;
}

void pmcshim_hw_put_fixed(struct pmcshim_hw *hw, u64 clear, u64 set, int *err)
{
	const u64 epoch = READ_ONCE(hw->fixed_epoch);

	swap_fixed(hw, clear, set, err);
	if (epoch != READ_ONCE(hw->fixed_epoch))
		pmcshim_hw_merge_fixed(hw, clear, set);
}

/* perf programs these, but someone else may have changed them while the slot was at rest. */
static void restore_companions(const struct pmcshim_hw *hw, const struct pmcshim_job *job, int *err)
{
	const struct hw_perf_event_extra *extra = &job->event->hw.extra_reg;
	const struct pmcshim_counter *odd = odd_of(hw, job);

	if (extra->reg && msr_get(extra->reg, err) != extra->config)
		msr_put(extra->reg, extra->config, err);
	if (odd && msr_get(odd->select_msr, err) != SELECT_MERGE)
		msr_put(odd->select_msr, SELECT_MERGE, err);
	if (odd && job->samples)
		msr_put(odd->value_msr, MERGE_ALL_ONES, err);
}

/* perf calls an event's overflow handler only while its attributes have a period. */
static noinline int prepare_job(const struct pmcshim_hw *hw, struct pmcshim_job *job)
{
	struct perf_event *event = job->event;
	const bool arms = job->samples && job->period;
	int err = 0;

	restore_companions(hw, job, &err);
	job->last = pmc_get(job->rdpmc, &err);
	if ((arms || (job->last & hw->mask) != job->rest) &&
	    !set_counter_checked(hw, event, arms ? job->left : event->hw.sample_period, &job->last))
		return -EIO;
	if (arms) {
		job->due = job->left;
		event->hw.sample_period = job->period;
		barrier();
		WRITE_ONCE(event->attr.sample_period, job->period);
	}
	return err;
}

/* Compiled twice. The usual bank needs no call, and so no registers saved for one. */
static __always_inline int start_jobs(struct pmcshim_hw *hw, struct pmcshim_bank *bank, bool slowly)
{
	struct pmcshim_job *job = bank->jobs;
	int err = 0;

	do {
		if (slowly) {
			err |= prepare_job(hw, job);
		} else {
			job->last = pmc_get(job->rdpmc, &err);
			if (unlikely(job->last != job->rest))
				return -EAGAIN;
		}
		if (job->select_msr)
			msr_put(job->select_msr, job->select, &err);
	} while (++job < bank->end);
	return err;
}

static __always_inline bool start_controls(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	int err = 0;
	u64 epoch;

	if (hw->layout.global_msr) {
		const u64 global = msr_get(hw->layout.global_msr, &err);

		if (unlikely(~global & bank->counters) && !err)
			msr_put(hw->layout.global_msr, global | bank->counters, &err);
	}
	hw->fixed_modes = bank->fixed & FIXED_ALL_MODES;
	if (!bank->fixed)
		return !err;
	epoch = READ_ONCE(hw->fixed_epoch);
	swap_fixed(hw, bank->fixed_mask, bank->fixed, &err);
	if (likely(epoch == READ_ONCE(hw->fixed_epoch)))
		return !err;
	return pmcshim_hw_merge_fixed(hw, bank->fixed_mask, bank->fixed) && !err;
}

/* A job that the quick way has started already stops again, so that its counter can be set. */
static noinline bool start_slowly(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	struct pmcshim_job *job;
	int err;

	for_each_job(job, bank) {
		if (!bank->unusual && job->select_msr)
			msr_restore(job->select_msr, pmcshim_rest_select(job->event));
	}
	err = start_jobs(hw, bank, true);
	return start_controls(hw, bank) && !err;
}

/* @bank has been placed, and has a job. */
notrace bool pmcshim_hw_start(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	bank->on = true;
	barrier();
	WRITE_ONCE(hw->bank, bank);
	if (unlikely(bank->unusual || start_jobs(hw, bank, false)))
		return start_slowly(hw, bank);
	return start_controls(hw, bank);
}

/* The count since the job started, by perf's accounts. @gap is the part that those lack yet. */
static u64 count_of(const struct pmcshim_hw *hw, const struct pmcshim_job *job, u64 *raw, u64 *gap,
		    int *err)
{
	struct perf_event *event = job->event;
	u64 count, previous;

	do {
		previous = local64_read(&event->hw.prev_count);
		count = local64_read(&event->count);
		barrier();
		*raw = pmc_get(job->rdpmc, err);
		barrier();
	} while (previous != local64_read(&event->hw.prev_count) ||
		 count != local64_read(&event->count));
	*gap = (*raw - previous) & hw->mask;
	return (count + *gap) & hw->count_mask;
}

/* A counter that is not negative has just wrapped, or else someone has cleared it. */
static bool has_overflowed(const struct pmcshim_hw *hw, const struct pmcshim_job *job, int *err)
{
	return hw->layout.status_msr &&
	       (msr_get(hw->layout.status_msr, err) & BIT_ULL(job->event->hw.idx));
}

static noinline int take_delta_slowly(const struct pmcshim_hw *hw, struct pmcshim_job *job)
{
	u64 epoch, count, raw, gap;
	bool plausible;
	int err = 0;

	do {
		epoch = READ_ONCE(hw->epoch);
		count = count_of(hw, job, &raw, &gap, &err);
		plausible = raw & top_bit(hw) ? !(gap & top_bit(hw)) :
						has_overflowed(hw, job, &err);
	} while (epoch != READ_ONCE(hw->epoch));

	job->delta = 0;
	if (err || !plausible || job->overwritten || count < job->seen)
		return -EBUSY;
	job->delta = count - job->seen;
	job->last = raw;
	job->seen = count;
	return 0;
}

/*
 * A sampler's counter wraps at every sample, and is not negative until the interrupt reloads it.
 * Without a status register, only the distances tell that from a counter that has been cleared.
 */
static bool has_just_wrapped(const struct pmcshim_hw *hw, const struct pmcshim_job *job, u64 raw,
			     u64 gap, int *err)
{
	if (!hw->layout.status_msr)
		return gap <= U32_MAX && (raw & hw->mask) <= PMCSHIM_MAX_SKID;
	return has_overflowed(hw, job, err);
}

static int take_sampled_delta(const struct pmcshim_hw *hw, struct pmcshim_job *job)
{
	u64 carried, counted, count, raw, gap;
	bool plausible;
	int err = 0;

	/* An interrupt in between clears the status, and moves one of the two counts. */
	do {
		carried = READ_ONCE(job->carried);
		counted = local64_read(&job->event->count);
		count = carried + count_of(hw, job, &raw, &gap, &err);
		plausible = (raw & top_bit(hw)) || has_just_wrapped(hw, job, raw, gap, &err);
		barrier();
	} while (counted != local64_read(&job->event->count) || carried != READ_ONCE(job->carried));

	if (err || !plausible || count < job->seen)
		return -EBUSY;
	job->delta = count - job->seen;
	job->seen = count;
	return 0;
}

/* Not positive once the sampling job has overflowed, until its handler has run. */
s64 pmcshim_hw_left(const struct pmcshim_hw *hw, const struct pmcshim_job *job)
{
	u64 due, count, raw, gap;
	int err = 0;

	do {
		due = READ_ONCE(job->due);
		count = count_of(hw, job, &raw, &gap, &err);
	} while (due != READ_ONCE(job->due));
	return err ? S64_MIN / 2 : due - count;
}

static bool job_intact(const struct pmcshim_hw *hw, const struct pmcshim_job *job, u64 fixed)
{
	const struct hw_perf_event *hwc = &job->event->hw;
	const struct pmcshim_counter *odd = odd_of(hw, job);
	u64 changes;
	int err = 0;

	if (job->select_msr)
		changes = msr_get(job->select_msr, &err) ^ job->select;
	else
		changes = (fixed >> FIXED_SHIFT(hwc->idx) & FIXED_FIELD) ^ pmcshim_job_field(job);
	if (hwc->extra_reg.reg)
		changes |= msr_get(hwc->extra_reg.reg, &err) ^ hwc->extra_reg.config;
	if (odd)
		changes |= msr_get(odd->select_msr, &err) ^ SELECT_MERGE;
	/* Last, since an NMI can throttle a sampler at any time. */
	if (job->samples && (READ_ONCE(hwc->state) & PERF_HES_STOPPED))
		changes = 0;
	return !changes && !err && !job->overwritten;
}

/* perf leaves a count behind when it moves a slot, and the next task could read it. */
static bool rebind(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	const u64 before = bank->counters | hw->visited;
	const bool sound = pmcshim_hw_bind(hw, bank);
	const u64 left = before & ~bank->counters;
	unsigned int i;

	hw->visited = 0;
	for_each_bit(i, left ? left & pmcshim_hw_idle(hw, NULL) : 0)
		msr_restore(hw->layout.counters[i].value_msr, 0);
	return sound;
}

/* Follow perf to where it has the slots now, and compare the controls with what we wrote. */
static bool bank_intact(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	const bool moved = !pmcshim_bank_current(hw, bank);
	const struct pmcshim_job *job;
	bool intact;
	u64 fixed = 0;
	int err = 0;

	bank->epoch = READ_ONCE(hw->epoch);
	intact = !moved || rebind(hw, bank);
	if (!intact || (bank->counters & ~hw->tested))
		bank->hw = NULL;
	if (hw->layout.global_msr)
		intact &= !(~msr_get(hw->layout.global_msr, &err) & bank->counters);
	if (bank->fixed)
		fixed = msr_get(hw->layout.fixed_msr, &err);
	for_each_job(job, bank)
		intact &= job->event && job_intact(hw, job, fixed);
	return intact && !err;
}

static int take_delta(const struct pmcshim_hw *hw, struct pmcshim_job *job)
{
	return job->samples ? take_sampled_delta(hw, job) : take_delta_slowly(hw, job);
}

bool pmcshim_hw_read(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	bool intact = bank_intact(hw, bank);
	struct pmcshim_job *job;

	for_each_job(job, bank) {
		job->delta = 0;
		if (job->event)
			intact &= !take_delta(hw, job);
	}
	return intact;
}

/* perf's throttle stops a sampler, and would leave it to the next tick to start it again. */
static void restart_slot(struct perf_event *event)
{
	struct pmu *pmu = event->pmu;

	pmu->pmu_disable(pmu);
	pmu->stop(event, PERF_EF_UPDATE);
	pmu->start(event, PERF_EF_RELOAD);
	pmu->pmu_enable(pmu);
}

static bool stop_job(const struct pmcshim_hw *hw, struct pmcshim_job *job)
{
	const struct pmcshim_slot *slot = &hw->slots[job->slot];
	struct perf_event *event = slot->event;
	bool intact = true;

	if (job->samples) {
		WRITE_ONCE(event->attr.sample_period, 0);
		barrier();
		event->hw.sample_period = slot->period;
	}
	job->delta = 0;
	if (job->event) {
		if (job->select_msr)
			msr_restore(job->select_msr, pmcshim_rest_select(event));
		if (job->samples)
			job->left = pmcshim_hw_left(hw, job);
		intact = !take_delta(hw, job);
		if (event->hw.state & PERF_HES_STOPPED)
			restart_slot(event);
		intact &= pmcshim_hw_rest(hw, slot);
	}
	job->seen = 0;
	job->carried = 0;
	job->overwritten = false;
	return intact;
}

static noinline bool stop_slowly(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	bool intact = bank_intact(hw, bank);
	struct pmcshim_job *job;
	int err = 0;

	WRITE_ONCE(bank->on, false);
	if (bank->fixed)
		pmcshim_hw_put_fixed(hw, bank->fixed & FIXED_ALL_MODES, 0, &err);
	for_each_job(job, bank)
		intact &= stop_job(hw, job);
	WRITE_ONCE(hw->bank, NULL);
	return intact && !err;
}

/* After a fault, the write that was to stop a counter may be the one that failed. */
static noinline __cold bool stop_again(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	struct pmcshim_job *job;
	int err = 0;

	if (bank->fixed)
		pmcshim_hw_put_fixed(hw, bank->fixed & FIXED_ALL_MODES, 0, &err);
	for_each_job(job, bank) {
		if (job->select_msr)
			msr_restore(job->select_msr, pmcshim_rest_select(job->event));
		pmcshim_hw_rest(hw, &hw->slots[job->slot]);
		job->delta = 0;
		job->seen = 0;
		job->overwritten = false;
	}
	WRITE_ONCE(hw->bank, NULL);
	return false;
}

/* An NMI has come between, or a counter has fallen. The jobs before @job have stopped. */
static noinline bool stop_the_rest(struct pmcshim_hw *hw, struct pmcshim_bank *bank,
				   struct pmcshim_job *job, bool intact)
{
	if (bank->fixed)
		intact &= pmcshim_hw_merge_fixed(hw, bank->fixed & FIXED_ALL_MODES, 0);
	for (; job < bank->end; job++) {
		intact &= !job->select_msr || job_intact(hw, job, 0);
		intact &= stop_job(hw, job);
	}
	WRITE_ONCE(hw->bank, NULL);
	return intact;
}

/* The usual bank needs no call here, and so few registers saved. */
notrace bool pmcshim_hw_stop(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	struct pmcshim_job *job = bank->jobs;
	u64 changes = 0;
	int err = 0;

	if (unlikely(bank->unusual || !pmcshim_bank_placed(hw, bank)))
		return stop_slowly(hw, bank);

	WRITE_ONCE(bank->on, false);
	if (hw->layout.global_msr)
		changes = ~msr_get(hw->layout.global_msr, &err) & bank->counters;
	/* What moves the fixed epoch moves the other too, which the loop tests. */
	if (bank->fixed)
		changes |= (swap_fixed(hw, bank->fixed & FIXED_ALL_MODES, 0, &err) &
			    bank->fixed_mask) ^ bank->fixed;
	do {
		const s64 delta = pmc_get(job->rdpmc, &err) - job->last;
		struct perf_event *event = job->event;

		if (unlikely(delta < 0 || !pmcshim_bank_current(hw, bank)))
			return err ? stop_again(hw, bank) : stop_the_rest(hw, bank, job, !changes);
		job->delta = delta;
		job->seen = 0;
		if (job->select_msr) {
			changes |= msr_get(job->select_msr, &err) ^ job->select;
			msr_put(job->select_msr, pmcshim_rest_select(event), &err);
		}
		set_counter(event, job->value_msr, job->rest, event->hw.sample_period, &err);
	} while (++job < bank->end);
	if (unlikely(err))
		return stop_again(hw, bank);
	WRITE_ONCE(hw->bank, NULL);
	return !changes;
}

/* True once a counter has used an eighth of its range: over a quarter is still ahead. */
bool pmcshim_hw_wants_restart(const struct pmcshim_hw *hw, const struct pmcshim_bank *bank)
{
	const struct pmcshim_job *job;

	for_each_job(job, bank) {
		if (job->seen > hw->mask / 8)
			return true;
	}
	return false;
}

/* In a sampling job's overflow handler, where perf has armed it with another number. */
bool pmcshim_hw_rearm(const struct pmcshim_hw *hw, struct pmcshim_job *job, s64 left)
{
	struct perf_event *event = hw->slots[job->slot].event;
	int err = 0;

	WRITE_ONCE(job->carried, job->carried + (local64_read(&event->count) & hw->count_mask));
	set_counter(event, event->hw.event_base, -left & hw->mask, left, &err);
	WRITE_ONCE(job->due, left);
	return !err;
}
