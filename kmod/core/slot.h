/* SPDX-License-Identifier: GPL-2.0-only */
/* Borrowing counters from perf, and giving them back. */
#ifndef PMCSHIM_CORE_SLOT_H
#define PMCSHIM_CORE_SLOT_H

#include "compat/compat.h"
#include "core/set.h"

/* For pmcshim_slot_take(): any counter, even if one of perf's own events must then take turns. */
#define PMCSHIM_ANY_COUNTER	(-1)

/*
 * To change the slots takes pmcshim_sets_lock and the hotplug lock. A hotplug callback, which runs
 * in its CPU's own thread, needs neither: it excludes whoever would hold both, or else runs as the
 * module loads or unloads, with no set.
 */
#define pmcshim_assert_slots_locked() \
	lockdep_assert(lockdep_is_held(&pmcshim_sets_lock) || is_percpu_thread())

int pmcshim_slots_find_counters(struct pmcshim_hw *hw, unsigned int cpu);
int pmcshim_slot_take(struct pmcshim_hw *hw, unsigned int cpu, unsigned int slot, int counter);
bool pmcshim_slots_test(struct pmcshim_hw *hw);
void pmcshim_slots_release(struct pmcshim_hw *hw);
int pmcshim_slots_distrust(const char *why);
int pmcshim_slot_extra(unsigned int type, struct pmcshim_order *order);

/* Stable under either lock. */
bool pmcshim_slots_held(void);
/* perf's core PMU, of any core type; NULL until a slot has been taken. */
struct pmu *pmcshim_slots_pmu(void);

/* perf calls @handler when a slot that samples overflows. */
int pmcshim_slots_init(perf_overflow_handler_t handler);
void pmcshim_slots_exit(void);

#endif
