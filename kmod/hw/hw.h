/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The core counters of one CPU. Every function that takes a struct pmcshim_hw runs on that
 * CPU with interrupts off.
 *
 * While the module has claimed them, all usable counters are on in the global control
 * register and gated by their own enable bits. Intel PT's interrupt handler and KVM both
 * rewrite that register to "all on", which then does no harm.
 *
 * A stopped counter holds its rest value, a quarter of its range where writes reach that
 * far. So a counter never shows another task's count, has room for a long run before it
 * would wrap, and is seen to fall if someone clears it.
 */
#ifndef PMCSHIM_HW_H
#define PMCSHIM_HW_H

#include <linux/bitmap.h>

#include "hw/msr.h"
#include "rules/rules.h"

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)

/* A fixed counter's field in the fixed control register. */
#define FIXED_KERNEL		BIT_ULL(0)
#define FIXED_USER		BIT_ULL(1)
#define FIXED_INTERRUPT		BIT_ULL(3)
#define FIXED_FIELD		0xfULL
#define FIXED_SHIFT(counter)	(4 * ((counter) - PMCSHIM_FIXED_BASE))

#define PMCSHIM_COUNTER_IDS	(PMCSHIM_FIXED_BASE + PMCSHIM_MAX_FIXED)
#define PMCSHIM_GENERAL_MASK	GENMASK_ULL(PMCSHIM_FIXED_BASE - 1, 0)

static inline unsigned int next_counter(unsigned long mask, unsigned int from)
{
	return find_next_bit(&mask, PMCSHIM_COUNTER_IDS, from);
}

#define for_each_counter(i, mask) \
	for (i = next_counter(mask, 0); i < PMCSHIM_COUNTER_IDS; i = next_counter(mask, i + 1))

struct pmcshim_counter {
	u64 rest;
	u64 mask;		/* of the width that the probe found */
	u32 select_msr;		/* 0 for a fixed counter */
	u32 value_msr;
	u32 legacy_msr;		/* Intel: the address whose writes extend bit 31 */
	u32 rdpmc;
	u64 saved_select;
	u64 saved_value;
} __aligned(64);

struct pmcshim_hw {
	/* First, which saves a switch an addition for each counter. */
	struct pmcshim_counter counters[PMCSHIM_COUNTER_IDS];

	u64 usable;		/* 0 unless claimed */
	u64 global;		/* what the global control register should hold */
	u64 fixed;		/* likewise the fixed control register */
	u64 fixed_foreign;	/* the fields there that are not ours */
	u32 global_msr;		/* each 0 where the CPU has none */
	u32 fixed_msr;
	u32 status_msr;
	u32 ack_msr;
	/* Runs before general counters start, and may leave the global control off. */
	int (*reset)(struct pmcshim_hw *hw, u64 starting);
	bool claimed;
	bool masks_lvt;		/* an interrupt masks its LVT entry */
	unsigned int min_width;
	u64 foreign;
	u64 broken;
	u64 saved_global;
	u64 saved_fixed;
	u32 saved_lvt;
	unsigned int nr_extras;
	struct {
		u32 msr;
		bool written;
		u64 value;
	} saved_extras[PMCSHIM_MAX_EXTRA_MSRS];
};

struct pmcshim_hw_ops {
	/* Add to a description what only MSRs can tell. Runs on a CPU of that type. */
	void (*refine)(struct pmcshim_core *core);
	void (*lay_out)(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu);
	u32 first_select_msr;	/* perf's reservation is indexed from here */
};

extern const struct pmcshim_hw_ops pmcshim_intel_ops, pmcshim_amd_ops;

static inline const struct pmcshim_hw_ops *pmcshim_hw_ops(const struct pmcshim_pmu *pmu)
{
	return pmu->core.vendor == PMCSHIM_VENDOR_INTEL ? &pmcshim_intel_ops : &pmcshim_amd_ops;
}

/* One counter's job. A slot suits any CPU with the same type and usable counters. */
struct pmcshim_slot {
	u64 select;		/* the selector, or a fixed counter's field in its place */
	u64 last;		/* the counter at the latest reading */
	u64 delta;		/* how far it had moved since the one before */
	u64 extra;
	u32 extra_msr;
	u8 counter;
	bool paired;
	bool special;		/* has a second MSR, or is paired */
};

/* The counting slots come first; sampling slots follow them, and are run one by one. */
struct pmcshim_bank {
	unsigned int nr_counting;
	u64 fixed;		/* the counting slots' fields */
	u64 general;		/* their general counters */
	bool special;		/* one of them is */
	bool any_general;	/* sampling slots included */
	struct pmcshim_slot slots[PMCSHIM_MAX_COUNTERS];
};

/* A counter by its RDPMC index, from any context. */
static __always_inline u64 pmcshim_hw_peek(u32 index, int *err)
{
	return pmc_get(index, err);
}

/* claim.c */
int pmcshim_hw_claim(struct pmcshim_hw *hw, const struct pmcshim_pmu *pmu);
void pmcshim_hw_release(struct pmcshim_hw *hw);
int pmcshim_hw_poke(struct pmcshim_hw *hw, unsigned int counter, bool legacy, u64 *value);

/* counter.c. Where these return false, an MSR faulted or someone else has written to one. */
void pmcshim_slot_init(struct pmcshim_slot *slot, const struct pmcshim_need *need,
		       struct pmcshim_place place, unsigned int modes, bool interrupt);
bool pmcshim_hw_start(struct pmcshim_hw *hw, struct pmcshim_bank *bank);
bool pmcshim_hw_read(struct pmcshim_hw *hw, struct pmcshim_bank *bank);
bool pmcshim_hw_stop(struct pmcshim_hw *hw, struct pmcshim_bank *bank);
bool pmcshim_hw_wants_restart(const struct pmcshim_hw *hw, const struct pmcshim_bank *bank);
bool pmcshim_hw_enable(struct pmcshim_hw *hw, const struct pmcshim_slot *slot);
bool pmcshim_hw_disable(struct pmcshim_hw *hw, const struct pmcshim_slot *slot, s64 *left);

/* dump.c */
#define PMCSHIM_MAX_REGS	(2 * PMCSHIM_MAX_COUNTERS + PMCSHIM_MAX_EXTRA_MSRS + 8)

struct pmcshim_reg {
	u64 value;
	u32 msr;
	char name[20];
};

struct pmcshim_dump {
	struct pmcshim_hw layout;
	unsigned int nr_regs;
	struct pmcshim_reg regs[PMCSHIM_MAX_REGS];
};

void pmcshim_hw_dump(struct pmcshim_dump *dump, const struct pmcshim_pmu *pmu);

#endif
