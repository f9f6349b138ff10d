// SPDX-License-Identifier: GPL-2.0-only
/* Taking a CPU's counters, proving that they work, and giving them back as they were. */
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <asm/apic.h>

#include "hw/hw.h"
#include "hw/msr.h"

#define EVENT_CYCLES		0x3c
#define EVENT_INSTRUCTIONS	0xc0	/* on both vendors, and on any counter */
#define ABSENT_CYCLES		BIT(0)
#define ABSENT_INSTRUCTIONS	BIT(1)

/* Fixed counters from here on count conditions that a probe cannot count on meeting. */
#define FIRST_UNPROVABLE	(PMCSHIM_FIXED_BASE + 3)
#define PROBE_POLLS		2000

static u64 fixed_fields(u64 counters)
{
	unsigned int i;
	u64 fields = 0;

	for_each_counter(i, counters & ~PMCSHIM_GENERAL_MASK)
		fields |= FIXED_FIELD << FIXED_SHIFT(i);
	return fields;
}

/* Reads only. A selector that is set but not enabled is perf's litter, and counts as free. */
static int save(struct pmcshim_hw *hw, u64 wanted)
{
	unsigned int i;
	int err = 0;

	if (hw->global_msr)
		hw->saved_global = msr_get(hw->global_msr, &err);
	if (hw->fixed_msr)
		hw->saved_fixed = msr_get(hw->fixed_msr, &err);
	if (err)
		return -EIO;

	for_each_counter(i, wanted) {
		struct pmcshim_counter *counter = &hw->counters[i];
		bool enabled;

		err = 0;
		counter->saved_value = msr_get(counter->value_msr, &err);
		if (counter->select_msr) {
			counter->saved_select = msr_get(counter->select_msr, &err);
			enabled = counter->saved_select & SELECT_ENABLE;
		} else {
			enabled = hw->saved_fixed >> FIXED_SHIFT(i) & (FIXED_USER | FIXED_KERNEL);
		}
		if (err)
			hw->broken |= BIT_ULL(i);
		else if (enabled)
			hw->foreign |= BIT_ULL(i);
	}
	hw->saved_lvt = apic->read(APIC_LVTPC);
	return 0;
}

/* A second MSR that cannot be read is never written: an event that needs it is flagged. */
static void save_extras(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu)
{
	u32 msrs[PMCSHIM_MAX_EXTRA_MSRS];
	unsigned int i, n = pmcshim_pmu_extra_msrs(pmu, msrs);

	for (i = 0; i < n; i++) {
		int err = 0;

		hw->saved_extras[hw->nr_extras].msr = msrs[i];
		hw->saved_extras[hw->nr_extras].value = msr_get(msrs[i], &err);
		hw->nr_extras += !err;
	}
}

static void restore_extras(const struct pmcshim_hw *hw)
{
	unsigned int i;

	for (i = 0; i < hw->nr_extras; i++) {
		if (hw->saved_extras[i].written)
			msr_restore(hw->saved_extras[i].msr, hw->saved_extras[i].value);
	}
}

static void restore_counter(const struct pmcshim_counter *counter)
{
	if (counter->select_msr)
		msr_restore(counter->select_msr, counter->saved_select);
	msr_restore(counter->value_msr, counter->saved_value);
}

/* The width that holds a write of all ones, which may be less than CPUID says; 0 for none. */
static unsigned int probe_width(const struct pmcshim_counter *counter, unsigned int width)
{
	for (; width >= PMCSHIM_MIN_WIDTH; width--) {
		int err = 0;
		u64 ones;

		/* A stray fault must not pass for a narrower counter: it would never overflow. */
		if (!msr_restore(counter->value_msr, GENMASK_ULL(width - 1, 0)))
			continue;
		ones = pmc_get(counter->rdpmc, &err) & GENMASK_ULL(width - 1, 0);
		width = fls64(ones);
		return !err && width >= PMCSHIM_MIN_WIDTH && !(ones & (ones + 1)) ? width : 0;
	}
	return 0;
}

static bool probe_rest(struct pmcshim_counter *counter, u64 rest)
{
	int err = 0;

	counter->rest = rest;
	msr_put(counter->value_msr, rest, &err);
	return pmc_get(counter->rdpmc, &err) == rest && !err;
}

static bool probe_counts(struct pmcshim_hw *hw, unsigned int i, u64 event)
{
	const struct pmcshim_counter *counter = &hw->counters[i];
	u64 on = event | SELECT_KERNEL | SELECT_ENABLE, off = 0;
	bool moved = !event || i >= FIRST_UNPROVABLE;
	u32 msr = counter->select_msr;
	unsigned int polls;
	int err = 0;
	bool holds;

	if (!msr) {
		msr = hw->fixed_msr;
		off = hw->fixed_foreign;
		on = off | FIXED_KERNEL << FIXED_SHIFT(i);
	}
	msr_put(msr, on, &err);
	holds = msr_get(msr, &err) == on;
	for (polls = 0; holds && !moved && !err && polls < PROBE_POLLS; polls++)
		moved = pmc_get(counter->rdpmc, &err) > counter->rest;
	msr_put(msr, off, &err);
	return holds && moved && !err;
}

/* A virtual PMU may accept a write and drop it, or hold a counter that never moves. */
static bool probe(struct pmcshim_hw *hw, unsigned int i, const struct pmcshim_core *core)
{
	struct pmcshim_counter *counter = &hw->counters[i];
	unsigned int width = counter->select_msr ? core->general_width : core->fixed_width;
	u64 event = EVENT_INSTRUCTIONS;
	int err = 0;

	width = probe_width(counter, width);
	if (!width)
		return false;
	counter->mask = GENMASK_ULL(width - 1, 0);
	/* Where a write extends bit 31, the highest value that it can set will have to do. */
	if (!probe_rest(counter, BIT_ULL(min(width, 48U) - 2)) &&
	    !probe_rest(counter, min_t(u64, counter->rest, S32_MAX)))
		return false;

	if (core->absent_events & ABSENT_INSTRUCTIONS)
		event = core->absent_events & ABSENT_CYCLES ? 0 : EVENT_CYCLES;
	if (!probe_counts(hw, i, event))
		return false;
	msr_put(counter->value_msr, counter->rest, &err);
	hw->min_width = min(hw->min_width, width);
	return !err;
}

/* On failure everything is as it was. Success may still leave no counter usable. */
int pmcshim_hw_claim(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu)
{
	const u64 wanted = pmu->core.counters & ~pmu->core.withheld;
	unsigned int i;
	int err;

	memset(hw, 0, sizeof(*hw));
	pmcshim_hw_ops(pmu)->lay_out(hw, pmu);
	hw->min_width = 64;
	err = save(hw, wanted);
	if (err)
		return err;
	save_extras(hw, pmu);

	hw->claimed = true;
	hw->usable = wanted & ~(hw->foreign | hw->broken);
	hw->fixed_foreign = hw->saved_fixed & ~fixed_fields(hw->usable);
	hw->fixed = hw->fixed_foreign;
	hw->global = hw->saved_global | hw->usable;
	if (hw->global_msr)
		msr_put(hw->global_msr, hw->global, &err);
	if (err) {
		pmcshim_hw_release(hw);
		return -EIO;
	}

	for_each_counter(i, hw->usable) {
		if (probe(hw, i, &pmu->core))
			continue;
		if (!hw->counters[i].select_msr)
			msr_restore(hw->fixed_msr, hw->fixed_foreign);
		restore_counter(&hw->counters[i]);
		hw->broken |= BIT_ULL(i);
	}
	hw->usable &= ~hw->broken;
	if (hw->fixed_msr)
		msr_restore(hw->fixed_msr, hw->fixed);
	apic->write(APIC_LVTPC, APIC_DM_NMI);
	return 0;
}

void pmcshim_hw_release(struct pmcshim_hw *hw)
{
	unsigned int i;

	if (!hw->claimed)
		return;
	if (hw->fixed_msr)
		msr_restore(hw->fixed_msr, hw->saved_fixed);
	for_each_counter(i, hw->usable)
		restore_counter(&hw->counters[i]);
	restore_extras(hw);
	if (hw->global_msr)
		msr_restore(hw->global_msr, hw->saved_global);
	apic->write(APIC_LVTPC, hw->saved_lvt);
	hw->usable = 0;
	hw->claimed = false;
}

int pmcshim_hw_poke(struct pmcshim_hw *hw, unsigned int i, bool legacy, u64 *value)
{
	const struct pmcshim_counter *counter;
	int err = 0;

	if (i >= PMCSHIM_COUNTER_IDS || !(hw->usable & BIT_ULL(i)))
		return -ENODEV;
	counter = &hw->counters[i];
	msr_put(legacy && counter->legacy_msr ? counter->legacy_msr : counter->value_msr, *value,
		&err);
	*value = pmc_get(counter->rdpmc, &err);
	msr_restore(counter->value_msr, counter->rest);
	return err ? -EIO : 0;
}
