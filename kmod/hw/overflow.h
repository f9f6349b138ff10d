/* SPDX-License-Identifier: GPL-2.0-only */
/* What the NMI handler does to a sampling counter. Inline, as a sample has a budget. */
#ifndef PMCSHIM_HW_OVERFLOW_H
#define PMCSHIM_HW_OVERFLOW_H

#include <asm/apic.h>

#include "hw/hw.h"

/* The upper 16 bits of a negative count, which an AMD pair keeps in its odd counter. */
#define MERGE_ALL_ONES		0xffff

/* Make a sampling slot overflow after @left events. False if an MSR faulted. */
static __always_inline bool pmcshim_hw_arm(const struct pmcshim_slot *slot,
					   const struct pmcshim_counter *counter, u32 left)
{
	int err = 0;

	if (unlikely(slot->paired))
		msr_put(counter[1].value_msr, MERGE_ALL_ONES, &err);
	msr_put(counter->value_msr, -(u64)left & counter->mask, &err);
	return !err;
}

static __always_inline void pmcshim_hw_acknowledge(const struct pmcshim_hw *hw,
						   const struct pmcshim_slot *slot)
{
	if (hw->ack_msr)
		msr_restore(hw->ack_msr, BIT_ULL(slot->counter));
}

/*
 * An armed counter is negative until it overflows, so no status register is needed. @excess
 * is the count since the overflow.
 */
static __always_inline bool pmcshim_hw_overflowed(const struct pmcshim_hw *hw,
						  const struct pmcshim_slot *slot,
						  const struct pmcshim_counter *counter, u64 *excess)
{
	int err = 0;

	*excess = pmc_get(counter->rdpmc, &err) & counter->mask;
	if (unlikely(err || *excess > counter->mask / 2))
		return false;
	pmcshim_hw_acknowledge(hw, slot);
	return true;
}

static __always_inline void pmcshim_hw_unmask(const struct pmcshim_hw *hw)
{
	/* apic_write() is a static call that modules cannot link to. */
	if (hw->masks_lvt && hw->claimed)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
}

#endif
