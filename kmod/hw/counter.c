// SPDX-License-Identifier: GPL-2.0-only
/* Starting, reading and stopping claimed counters. Most of this runs in a context switch. */
#include <linux/errno.h>

#include "hw/hw.h"
#include "hw/overflow.h"

/* AMD's event 0xfff. The odd counter's low 16 bits then extend the even one below it. */
#define SELECT_MERGE		(0xfULL << 32 | 0xff | SELECT_ENABLE)

void pmcshim_slot_init(struct pmcshim_slot *slot, const struct pmcshim_need *need,
		       struct pmcshim_place place, unsigned int modes, bool interrupt)
{
	const bool user = modes & PMCSHIM_EVENT_USER, kernel = modes & PMCSHIM_EVENT_KERNEL;

	*slot = (struct pmcshim_slot){
		.extra = need->extra,
		.extra_msr = need->extra_msr[place.twin],
		.counter = place.counter,
		.paired = need->paired,
	};
	slot->special = slot->extra_msr || slot->paired;
	if (place.counter >= PMCSHIM_FIXED_BASE)
		slot->select = ((user ? FIXED_USER : 0) | (kernel ? FIXED_KERNEL : 0) |
				(interrupt ? FIXED_INTERRUPT : 0)) << FIXED_SHIFT(place.counter);
	else
		slot->select = (place.twin ? need->twin_config : need->config) | SELECT_ENABLE |
			       (user ? SELECT_USER : 0) | (kernel ? SELECT_KERNEL : 0) |
			       (interrupt ? SELECT_INTERRUPT : 0);
}

static int write_extra(struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < hw->nr_extras; i++) {
		if (hw->saved_extras[i].msr == slot->extra_msr) {
			hw->saved_extras[i].written = true;
			msr_put(slot->extra_msr, slot->extra, &err);
			return err;
		}
	}
	return -ENODEV;
}

static noinline int start_special(struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	int err = slot->extra_msr ? write_extra(hw, slot) : 0;

	if (slot->paired)
		msr_put(hw->counters[slot->counter + 1].select_msr, SELECT_MERGE, &err);
	return err;
}

/* Some cores share a second MSR between SMT siblings: this also catches their clashes. */
static noinline int check_special(const struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	int err = 0;

	if (slot->extra_msr && msr_get(slot->extra_msr, &err) != slot->extra)
		return -EBUSY;
	if (slot->paired &&
	    msr_get(hw->counters[slot->counter + 1].select_msr, &err) != SELECT_MERGE)
		return -EBUSY;
	return err;
}

static noinline void stop_special(const struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	if (slot->paired) {
		const struct pmcshim_counter *odd = &hw->counters[slot->counter + 1];

		msr_restore(odd->select_msr, 0);
		msr_restore(odd->value_msr, odd->rest);
	}
}

static __always_inline const struct pmcshim_counter *counter_of(const struct pmcshim_hw *hw,
								const struct pmcshim_slot *slot)
{
	const struct pmcshim_counter *counter = &hw->counters[slot->counter];

	/* Or gcc works the address out afresh for each field. */
	OPTIMIZER_HIDE_VAR(counter);
	return counter;
}

/* Compiled twice. The usual bank needs no call, and so no registers saved for one. */
static __always_inline bool start(struct pmcshim_hw *hw, struct pmcshim_bank *bank, bool unusual)
{
	struct pmcshim_slot *slot = bank->slots, *end = slot + bank->nr_counting;
	int err = 0;

	if (unusual && hw->reset && bank->any_general)
		err = hw->reset(hw, bank->general);

	for (; slot < end; slot++) {
		const struct pmcshim_counter *counter = counter_of(hw, slot);

		slot->last = counter->rest;
		if (unlikely(pmc_get(counter->rdpmc, &err) != counter->rest)) {
			msr_put(counter->value_msr, counter->rest, &err);
			if (pmc_get(counter->rdpmc, &err) != counter->rest)
				err = -EIO;
		}
		if (!counter->select_msr)
			continue;
		if (unusual && slot->special)
			err |= start_special(hw, slot);
		msr_put(counter->select_msr, slot->select, &err);
	}
	if (bank->fixed) {
		hw->fixed = hw->fixed_foreign | bank->fixed;
		msr_put(hw->fixed_msr, hw->fixed, &err);
	}
	if (hw->global_msr && unlikely(msr_get(hw->global_msr, &err) != hw->global))
		msr_put(hw->global_msr, hw->global, &err);
	return !err;
}

static noinline bool start_unusual(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	return start(hw, bank, true);
}

bool pmcshim_hw_start(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	if (unlikely(bank->special || (hw->reset && bank->any_general)))
		return start_unusual(hw, bank);
	return start(hw, bank, false);
}

/* Counters are restarted long before they wrap, so one that fell was written by another hand. */
static __always_inline void take_delta(struct pmcshim_slot *slot,
				       const struct pmcshim_counter *counter, int *err)
{
	u64 now = pmc_get(counter->rdpmc, err);

	if (unlikely(*err || now < slot->last)) {
		slot->delta = 0;
		*err = -EBUSY;
		return;
	}
	slot->delta = now - slot->last;
	slot->last = now;
}

/* Not 0 if a control register that the bank relies on has changed. */
static __always_inline u64 control_changes(const struct pmcshim_hw *hw, bool fixed, int *err)
{
	u64 changes = 0;

	if (hw->global_msr)
		changes = ~msr_get(hw->global_msr, err) & hw->usable;
	if (fixed)
		changes |= msr_get(hw->fixed_msr, err) ^ hw->fixed;
	return changes;
}

bool pmcshim_hw_read(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	struct pmcshim_slot *slot = bank->slots, *end = slot + bank->nr_counting;
	u64 changes = 0;
	int err = 0;

	for (; slot < end; slot++) {
		const struct pmcshim_counter *counter = counter_of(hw, slot);

		take_delta(slot, counter, &err);
		if (!counter->select_msr)
			continue;
		changes |= msr_get(counter->select_msr, &err) ^ slot->select;
		if (unlikely(slot->special))
			err |= check_special(hw, slot);
	}
	changes |= control_changes(hw, bank->fixed, &err);
	return !err && !changes;
}

/* After a fault, the write that was to stop a counter may be the one that failed. */
static noinline __cold bool stop_again(struct pmcshim_hw *hw)
{
	unsigned int i;

	if (hw->fixed_msr)
		msr_restore(hw->fixed_msr, hw->fixed);
	for_each_counter(i, hw->usable) {
		if (hw->counters[i].select_msr)
			msr_restore(hw->counters[i].select_msr, 0);
		msr_restore(hw->counters[i].value_msr, hw->counters[i].rest);
	}
	return false;
}

static __always_inline bool stop(struct pmcshim_hw *hw, struct pmcshim_bank *bank, bool unusual)
{
	struct pmcshim_slot *slot = bank->slots, *end = slot + bank->nr_counting;
	int err = 0;
	u64 changes;

	changes = control_changes(hw, bank->fixed, &err);
	if (bank->fixed) {
		hw->fixed = hw->fixed_foreign;
		msr_put(hw->fixed_msr, hw->fixed, &err);
	}
	for (; slot < end; slot++) {
		const struct pmcshim_counter *counter = counter_of(hw, slot);

		if (counter->select_msr) {
			changes |= msr_get(counter->select_msr, &err) ^ slot->select;
			msr_put(counter->select_msr, 0, &err);
		}
		take_delta(slot, counter, &err);
		if (unusual && slot->special) {
			err |= check_special(hw, slot);
			stop_special(hw, slot);
		}
		msr_put(counter->value_msr, counter->rest, &err);
	}
	return unlikely(err) ? stop_again(hw) : !changes;
}

static noinline bool stop_unusual(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	return stop(hw, bank, true);
}

/* Sampling slots have been disabled already. */
bool pmcshim_hw_stop(struct pmcshim_hw *hw, struct pmcshim_bank *bank)
{
	return unlikely(bank->special) ? stop_unusual(hw, bank) : stop(hw, bank, false);
}

/* True once a counter has used an eighth of its range: over half of it is still ahead. */
bool pmcshim_hw_wants_restart(const struct pmcshim_hw *hw, const struct pmcshim_bank *bank)
{
	unsigned int i;

	for (i = 0; i < bank->nr_counting; i++) {
		const struct pmcshim_counter *counter = &hw->counters[bank->slots[i].counter];

		if (bank->slots[i].last - counter->rest > counter->mask / 8)
			return true;
	}
	return false;
}

bool pmcshim_hw_enable(struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	const struct pmcshim_counter *counter = &hw->counters[slot->counter];
	int err = slot->special ? start_special(hw, slot) : 0;

	if (counter->select_msr) {
		msr_put(counter->select_msr, slot->select, &err);
	} else {
		hw->fixed |= slot->select;
		msr_put(hw->fixed_msr, hw->fixed, &err);
	}
	return !err;
}

static bool slot_intact(struct pmcshim_hw *hw, const struct pmcshim_slot *slot)
{
	const u32 select_msr = hw->counters[slot->counter].select_msr;
	int err = slot->special ? check_special(hw, slot) : 0;
	u64 changes = control_changes(hw, !select_msr, &err);

	if (select_msr)
		changes |= msr_get(select_msr, &err) ^ slot->select;
	return !err && !changes;
}

static s64 events_left(const struct pmcshim_counter *counter, int *err)
{
	return -sign_extend64(pmc_get(counter->rdpmc, err), fls64(counter->mask) - 1);
}

/* @left is not positive if the counter had overflowed. */
bool pmcshim_hw_disable(struct pmcshim_hw *hw, const struct pmcshim_slot *slot, s64 *left)
{
	const struct pmcshim_counter *counter = &hw->counters[slot->counter];
	bool intact = slot_intact(hw, slot);
	int err = 0;

	if (counter->select_msr) {
		msr_restore(counter->select_msr, 0);
	} else {
		hw->fixed &= ~slot->select;
		msr_restore(hw->fixed_msr, hw->fixed);
	}
	*left = events_left(counter, &err);
	if (*left <= 0)
		pmcshim_hw_acknowledge(hw, slot);
	stop_special(hw, slot);
	msr_restore(counter->value_msr, counter->rest);
	return intact && !err;
}
