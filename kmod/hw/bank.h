/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counting on counters that perf has lent us.
 *
 * A slot is a pinned perf event on one CPU that excludes both user and kernel mode. perf keeps
 * it on some counter, where it counts nothing. A job is an event that a set wants counted, and a
 * bank is the jobs that run together. To load a bank we write each job's selector over that of
 * its slot, and to unload it we write perf's own back.
 *
 * The counter itself stays perf's, which may move or reload it at any time. perf first adds what
 * has been counted to the slot's event, so nothing is lost. follow.c sees those writes.
 *
 * An unloaded slot is at rest: its count is 0, and its counter holds minus perf's longest period.
 * So a counter never shows one task's count to the next, and is seen to fall if it is cleared.
 *
 * Every function that takes a struct pmcshim_hw runs on that CPU with interrupts off.
 */
#ifndef PMCSHIM_HW_BANK_H
#define PMCSHIM_HW_BANK_H

#include "hw/layout.h"

/* A CPU's slots by index: for any general counter, for each fixed one, and for AMD's pairs. */
#define PMCSHIM_FIRST_FIXED_SLOT	PMCSHIM_MAX_GENERAL
#define PMCSHIM_FIRST_PAIR_SLOT		(PMCSHIM_FIRST_FIXED_SLOT + PMCSHIM_MAX_FIXED)
#define PMCSHIM_MAX_SLOTS		(PMCSHIM_FIRST_PAIR_SLOT + PMCSHIM_MAX_GENERAL / 2)

#define PMCSHIM_GENERAL_SLOTS	((u32)GENMASK(PMCSHIM_FIRST_FIXED_SLOT - 1, 0))
#define PMCSHIM_FIXED_SLOTS	((u32)GENMASK(PMCSHIM_FIRST_PAIR_SLOT - 1, PMCSHIM_FIRST_FIXED_SLOT))
#define PMCSHIM_PAIR_SLOTS	((u32)GENMASK(PMCSHIM_MAX_SLOTS - 1, PMCSHIM_FIRST_PAIR_SLOT))

/* The most events that may pass between a counter's overflow and its NMI. */
#define PMCSHIM_MAX_SKID	(1U << 20)

/*
 * The event that perf must take a general slot for, if it is to place or program it rightly.
 * All zeros is the plain event that the slot was created as, which any counter can host.
 */
struct pmcshim_shape {
	u64 config;
	struct hw_perf_event_extra extra;
};

/* An event on one core type: what the rules say of it, and what it asks of a slot. */
struct pmcshim_order {
	struct pmcshim_ruling ruling;
	struct pmcshim_shape shape;
	bool picky;		/* perf's own events can be in its way, though a slot is free */
};

struct pmcshim_slot {
	struct perf_event *event;
	struct pmcshim_shape shape;
	/* As perf created the event. */
	struct hw_perf_event_extra plain_extra;
	u64 plain_config;
	u64 period;
	int flags;
};

struct pmcshim_job {
	u64 last;		/* the counter at the latest reading */
	u64 delta;		/* how far the count had moved since the one before */
	u64 seen;		/* the count at the latest reading, since the bank was loaded */

	/* Where perf has the slot. @event is NULL once perf has taken it away. */
	struct perf_event *event;
	u64 select;
	u64 rest;
	u32 select_msr;		/* 0 on a fixed counter */
	u32 value_msr;
	u32 rdpmc;

	/* From the plan. */
	u8 slot;
	u8 modes;		/* PMCSHIM_EVENT_USER and _KERNEL */
	bool samples;
	bool gated;		/* its thread reads it by RDPMC */
	bool overwritten;	/* its counter holds a value that perf did not write */
	const struct pmcshim_order *order;

	/* Sampling. @left goes into a start and comes out of a stop. */
	s64 left;		/* events until the next sample */
	u64 carried;		/* what it had counted when perf's count last went back to 0 */
	u64 due;		/* the count at that sample */
	u32 period;		/* of the samples after it; 0 to take none */
};

struct pmcshim_bank {
	/* The jobs' addresses hold for that CPU while it has this epoch. */
	const struct pmcshim_hw *hw;
	u64 epoch;
	u64 counters;
	u64 fixed;		/* the jobs' fields in the fixed control register */
	u64 fixed_mask;
	u64 inline_veto;	/* a total with one of these bits must not be read inline */
	struct pmcshim_job *end;
	bool unusual;		/* a job samples, has a second MSR, or is paired */
	bool on;		/* the selectors are, or are about to be, ours */
	struct pmcshim_job jobs[PMCSHIM_MAX_COUNTERS];
};

#define for_each_job(job, bank)	for (job = (bank)->jobs; job < (bank)->end; job++)

struct pmcshim_hw {
	struct pmcshim_bank *bank;	/* the loaded one, or NULL */
	u64 epoch;		/* moves whenever a slot may have been moved or reloaded */
	u64 fixed_epoch;	/* moves when the kernel writes the fixed control register */
	u64 fixed_seen;		/* what it wrote last, without our mode bits */
	u64 fixed_modes;	/* the mode bits that the loaded bank has set there */
	u64 mask;		/* of a counter's width, which may be less than CPUID says */
	u64 count_mask;		/* the bits of perf's count that are right all the same */
	u64 plain_event;	/* what general slots are created as, and tested with */
	u64 counters;		/* those that exist */
	u64 tested;		/* those that have passed a test since the CPU took its first slot */
	u64 visited;		/* those that perf has moved the loaded bank to, since it was bound */
	u64 broken;		/* those that fault, lie or stand still */
	unsigned int type;	/* the core type */
	u32 untested;		/* slots that have been taken, but not yet tested */
	u32 held;		/* the slots that jobs may use */
	struct pmcshim_layout layout;
	struct pmcshim_slot slots[PMCSHIM_MAX_SLOTS];
};

static inline u64 pmcshim_hw_good(const struct pmcshim_hw *hw)
{
	return hw->counters & ~hw->broken;
}

/* perf throws a pinned event out, for good, if a reschedule finds no counter for it. */
static inline bool pmcshim_slot_active(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/* The selector that perf itself gives a slot, with which it counts nothing. */
static inline u64 pmcshim_rest_select(const struct perf_event *event)
{
	return event->hw.config | ARCH_PERFMON_EVENTSEL_ENABLE;
}

static inline bool pmcshim_bank_current(const struct pmcshim_hw *hw,
					const struct pmcshim_bank *bank)
{
	return bank->epoch == READ_ONCE(hw->epoch);
}

/* Can @bank be started without pmcshim_hw_place()? */
static inline bool pmcshim_bank_placed(const struct pmcshim_hw *hw,
				       const struct pmcshim_bank *bank)
{
	return bank->hw == hw && pmcshim_bank_current(hw, bank);
}

static inline u64 pmcshim_job_field(const struct pmcshim_job *job)
{
	return FIXED_INTERRUPT | (job->modes & PMCSHIM_EVENT_USER ? FIXED_USER : 0) |
	       (job->modes & PMCSHIM_EVENT_KERNEL ? FIXED_KERNEL : 0);
}

/* Where a CPU can hide one counter from user mode, perf hides a slot's. */
static inline bool pmcshim_job_hidden(const struct pmcshim_job *job, const struct perf_event *event)
{
	return !job->gated && (event->hw.config & SELECT_NO_USER_RDPMC);
}

/* @job's bits of the fixed control register, on the counter where perf has @event. */
static inline u64 pmcshim_job_fixed(const struct pmcshim_job *job, const struct perf_event *event)
{
	return (pmcshim_job_field(job) | (pmcshim_job_hidden(job, event) ? FIXED_NO_USER_RDPMC : 0))
	       << FIXED_SHIFT(event->hw.idx);
}

#endif
