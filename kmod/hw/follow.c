// SPDX-License-Identifier: GPL-2.0-only
/*
 * When another event comes or goes, perf stops, moves and restarts our slots, with its own
 * selectors. Each time it enables one that is loaded, we write the job's selector after it.
 *
 * The tracepoint does not say who wrote. perf never leaves the PMU half programmed when
 * interrupts come back on, so a write that might be another's is only called suspect here. The
 * caller then has the bank checked from an interrupt.
 */
#include <linux/hardirq.h>

#include "compat/compat.h"
#include "hw/bind.h"
#include "hw/counter.h"
#include "hw/follow.h"
#include "hw/topology.h"

u8 pmcshim_msr_ranges[PMCSHIM_MSR_HASH(~0U) + 1] __ro_after_init;
static const struct pmcshim_msr_range *ranges __ro_after_init;

enum pmcshim_role pmcshim_msr_role(u32 msr, unsigned int *counter)
{
	const unsigned int index = pmcshim_msr_ranges[PMCSHIM_MSR_HASH(msr)];
	const struct pmcshim_msr_range *range = &ranges[index ? index - 1 : 0];
	const u32 offset = msr - range->first;

	if (!index || offset >= range->nr * range->stride)
		return PMCSHIM_ROLE_NONE;
	*counter = range->counter + offset / range->stride;
	return range->role;
}

static struct perf_event *event_of(const struct pmcshim_hw *hw, const struct pmcshim_job *job)
{
	return hw->slots[job->slot].event;
}

/* A slot that has yet to be moved is stopped, and still names the counter that it had. */
static bool is_started(const struct perf_event *event)
{
	return !(event->hw.state & PERF_HES_STOPPED);
}

static bool is_odd_half(const struct pmcshim_job *job, const struct perf_event *event, int counter)
{
	return job->order->ruling.need.paired && event->hw.idx + 1 == counter;
}

static bool perf_is_writing(const struct pmcshim_hw *hw, const struct pmcshim_bank *bank)
{
	return in_nmi() || pmcshim_pmu_disabled(event_of(hw, bank->jobs)->pmu);
}

/* Slots at rest may have moved too, so every bank must look again before its next start. */
static enum pmcshim_news bump_epoch(struct pmcshim_hw *hw, enum pmcshim_news news)
{
	WRITE_ONCE(hw->epoch, hw->epoch + 1);
	return news;
}

/* perf's interrupt reloads the counters that have overflowed, which are seldom counting ones. */
static enum pmcshim_news on_overflow(struct pmcshim_hw *hw, struct pmcshim_bank *bank, int counter)
{
	struct pmcshim_job *job;

	for_each_job(job, bank) {
		if (job->samples || event_of(hw, job)->hw.idx != counter)
			continue;
		/* Without a status register perf takes a cleared counter for one that wrapped. */
		if (!hw->layout.status_msr && hw->slots[job->slot].period > S32_MAX)
			job->overwritten = true;
		return bump_epoch(hw, PMCSHIM_NEWS_MOVED);
	}
	return PMCSHIM_NEWS_NONE;
}

/*
 * perf stops a slot before it reloads it. The exception is its workaround for Nehalem, which
 * writes a selector of its own first.
 */
static bool is_foreign_value(const struct pmcshim_job *job, const struct perf_event *event)
{
	int err = 0;

	return is_started(event) &&
	       (event->hw.idx >= PMCSHIM_FIXED_BASE ||
		msr_get(event->hw.config_base, &err) == pmcshim_job_select(job, event));
}

static enum pmcshim_news on_value(struct pmcshim_hw *hw, struct pmcshim_bank *bank, int counter)
{
	enum pmcshim_news news = PMCSHIM_NEWS_NONE;
	struct pmcshim_job *job;

	for_each_job(job, bank) {
		const struct perf_event *event = event_of(hw, job);
		const u64 fitting = job->order->ruling.need.counters & pmcshim_hw_good(hw);

		if (is_odd_half(job, event, counter))
			news |= PMCSHIM_NEWS_MOVED;
		if (event->hw.idx != counter)
			continue;
		hw->visited |= BIT_ULL(counter);
		job->overwritten |= is_foreign_value(job, event);
		if (job->overwritten || !(fitting & hw->tested & BIT_ULL(counter)))
			news |= PMCSHIM_NEWS_SUSPECT;
		news |= PMCSHIM_NEWS_MOVED;
	}
	return news;
}

static enum pmcshim_news on_own_select(struct pmcshim_hw *hw, struct pmcshim_bank *bank,
				       const struct pmcshim_job *job, u64 value)
{
	const struct perf_event *event = event_of(hw, job);
	const u64 select = pmcshim_job_select(job, event);

	if (value == pmcshim_rest_select(event)) {
		if (READ_ONCE(bank->on) && !msr_restore(event->hw.config_base, select))
			return PMCSHIM_NEWS_SUSPECT;
		return PMCSHIM_NEWS_NONE;
	}
	if (!perf_is_writing(hw, bank))
		return PMCSHIM_NEWS_SUSPECT;
	/* Without a global control, perf pauses the PMU by clearing each enable bit. */
	if (value == (select & ~ARCH_PERFMON_EVENTSEL_ENABLE))
		return PMCSHIM_NEWS_NONE;
	return PMCSHIM_NEWS_MOVED;
}

static enum pmcshim_news on_select(struct pmcshim_hw *hw, struct pmcshim_bank *bank, int counter,
				   u64 value)
{
	enum pmcshim_news news = PMCSHIM_NEWS_NONE;
	const struct pmcshim_job *job;

	for_each_job(job, bank) {
		const struct perf_event *event = event_of(hw, job);

		if (!is_started(event))
			continue;
		if (event->hw.idx == counter)
			news |= on_own_select(hw, bank, job, value);
		if (is_odd_half(job, event, counter) && value != SELECT_MERGE &&
		    !perf_is_writing(hw, bank))
			news |= PMCSHIM_NEWS_SUSPECT;
	}
	return news;
}

/* The fields that the running jobs should have where they are now, and in @mask their extent. */
static u64 fixed_fields(const struct pmcshim_hw *hw, const struct pmcshim_bank *bank, u64 *mask)
{
	const struct pmcshim_job *job;
	u64 fields = 0;

	*mask = 0;
	for_each_job(job, bank) {
		const struct perf_event *event = event_of(hw, job);

		if (is_started(event) && event->hw.idx >= PMCSHIM_FIXED_BASE) {
			fields |= pmcshim_job_fixed(job, event);
			*mask |= (FIXED_FIELD | FIXED_NO_USER_RDPMC) << FIXED_SHIFT(event->hw.idx);
		}
	}
	return fields;
}

/*
 * Before Linux 6.1, perf changes one field of the fixed control register at a time, and writes the
 * others back as it has read them, with our mode bits. This gives @value as perf alone would have
 * it: otherwise a later merge would switch on a slot that has gone to rest since.
 */
static noinline u64 with_slots_at_rest(const struct pmcshim_hw *hw, u64 value)
{
	unsigned int i;

	for_each_bit(i, hw->held) {
		const struct perf_event *event = hw->slots[i].event;
		unsigned int shift;

		if (!is_started(event) || event->hw.idx < PMCSHIM_FIXED_BASE)
			continue;
		shift = FIXED_SHIFT(event->hw.idx);
		if (value >> shift & FIXED_FIELD)
			value = (value & ~(FIXED_FIELD << shift)) | FIXED_INTERRUPT << shift;
	}
	return value;
}

/*
 * perf stops an event on a fixed counter with no write but this one. Each of our fields comes
 * with its mode bits or without, depending on whether perf has written it back or afresh.
 */
static enum pmcshim_news on_fixed(struct pmcshim_hw *hw, struct pmcshim_bank *bank, u64 value)
{
	u64 mask, fields = fixed_fields(hw, bank, &mask);
	const enum pmcshim_news news = mask == bank->fixed_mask ? PMCSHIM_NEWS_NONE :
								  PMCSHIM_NEWS_MOVED;
	const u32 written = value & mask;

	hw->fixed_modes = 0;
	if (!fields || !READ_ONCE(bank->on))
		return news;
	hw->fixed_modes = fields & FIXED_ALL_MODES;
	if ((written | hw->fixed_modes) != (u32)fields)
		return PMCSHIM_NEWS_SUSPECT;
	return pmcshim_hw_merge_fixed(hw, mask, fields) ? news : PMCSHIM_NEWS_SUSPECT;
}

/*
 * perf writes the fixed control register only if its own copy has changed, which it has not if
 * one slot has taken another's place. But it always ends by enabling the PMU.
 */
static bool settle_fixed(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	u64 mask, fields = fixed_fields(hw, bank, &mask);
	int err = 0;

	if (READ_ONCE(bank->on) && (fields & FIXED_ALL_MODES) != hw->fixed_modes) {
		pmcshim_hw_put_fixed(hw, hw->fixed_modes | mask, fields, &err);
		hw->fixed_modes = fields & FIXED_ALL_MODES;
	}
	return !err;
}

static enum pmcshim_news on_global(struct pmcshim_hw *hw, struct pmcshim_bank *bank, u64 value)
{
	const struct pmcshim_job *job;
	bool all_on = true;

	if (perf_is_writing(hw, bank))
		return PMCSHIM_NEWS_NONE;
	for_each_job(job, bank)
		all_on &= !!(value & BIT_ULL(event_of(hw, job)->hw.idx));
	return all_on && settle_fixed(hw, bank) ? PMCSHIM_NEWS_NONE :
						  bump_epoch(hw, PMCSHIM_NEWS_SUSPECT);
}

static enum pmcshim_news on_extra(struct pmcshim_hw *hw, struct pmcshim_bank *bank, u32 msr,
				  u64 value)
{
	const struct pmcshim_job *job;

	for_each_job(job, bank) {
		const struct hw_perf_event_extra *extra = &event_of(hw, job)->hw.extra_reg;

		if (extra->reg == msr && extra->config != value)
			return bump_epoch(hw, PMCSHIM_NEWS_SUSPECT);
	}
	return PMCSHIM_NEWS_NONE;
}

/* The kernel has just written @value to @msr, on this CPU. Also called in NMIs. */
enum pmcshim_news pmcshim_hw_follow(struct pmcshim_hw *hw, u32 msr, u64 value)
{
	struct pmcshim_bank *bank = READ_ONCE(hw->bank);
	unsigned int counter;

	switch (pmcshim_msr_role(msr, &counter)) {
	case PMCSHIM_ROLE_VALUE:
		if (in_nmi())
			return bank ? on_overflow(hw, bank, counter) : PMCSHIM_NEWS_NONE;
		return bump_epoch(hw, bank ? on_value(hw, bank, counter) : PMCSHIM_NEWS_NONE);
	case PMCSHIM_ROLE_SELECT:
		return bump_epoch(hw,
				  bank ? on_select(hw, bank, counter, value) : PMCSHIM_NEWS_NONE);
	case PMCSHIM_ROLE_FIXED:
		WRITE_ONCE(hw->fixed_seen, with_slots_at_rest(hw, value));
		WRITE_ONCE(hw->fixed_epoch, hw->fixed_epoch + 1);
		return bump_epoch(hw, bank ? on_fixed(hw, bank, value) : PMCSHIM_NEWS_NONE);
	case PMCSHIM_ROLE_GLOBAL:
		return bank ? on_global(hw, bank, value) : PMCSHIM_NEWS_NONE;
	case PMCSHIM_ROLE_EXTRA:
		return bank ? on_extra(hw, bank, msr, value) : PMCSHIM_NEWS_NONE;
	default:
		return PMCSHIM_NEWS_NONE;
	}
}

/* No two of a vendor's addresses have the same hash. */
void __init pmcshim_follow_init(const struct pmcshim_pmu *pmu)
{
	unsigned int index, i;

	ranges = pmcshim_hw_ops(pmu)->ranges;
	for (index = 0; ranges[index].nr; index++) {
		for (i = 0; i < ranges[index].nr; i++) {
			const u32 msr = ranges[index].first + i * ranges[index].stride;

			WARN_ON_ONCE(pmcshim_msr_ranges[PMCSHIM_MSR_HASH(msr)]);
			pmcshim_msr_ranges[PMCSHIM_MSR_HASH(msr)] = index + 1;
		}
	}
}
