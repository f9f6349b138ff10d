/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hypervisor may fault on any PMU access, so none is unchecked. A fault stores an error in
 * *@err and success leaves it alone: a run of accesses costs one test, at its end. The value
 * of a read that faulted is junk.
 */
#ifndef PMCSHIM_HW_MSR_H
#define PMCSHIM_HW_MSR_H

#include <linux/types.h>

#include "compat/registers.h"

static __always_inline u64 msr_get(u32 msr, int *err)
{
	unsigned long low, high;

	asm volatile(PMCSHIM_CHECKED("rdmsr")
		     : "+r" (*err), "=a" (low), "=d" (high) : "c" (msr));
	return high << 32 | low;
}

static __always_inline void msr_put(u32 msr, u64 value, int *err)
{
	asm volatile(PMCSHIM_CHECKED("wrmsr")
		     : "+&r" (*err) : "c" (msr), "a" (value), "d" (value >> 32) : "memory");
}

static __always_inline u64 pmc_get(u32 index, int *err)
{
	unsigned long low, high;

	asm volatile(PMCSHIM_CHECKED("rdpmc")
		     : "+r" (*err), "=a" (low), "=d" (high) : "c" (index));
	return high << 32 | low;
}

/* Tries twice. For undoing, where nothing better is left to do about a fault. */
static inline bool msr_restore(u32 msr, u64 value)
{
	int err = 0;

	msr_put(msr, value, &err);
	if (likely(!err))
		return true;
	err = 0;
	msr_put(msr, value, &err);
	return !err;
}

#endif
