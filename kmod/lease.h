/* SPDX-License-Identifier: GPL-2.0-only */
/* Holding the core PMU against perf, from the first set that needs a counter to the last. */
#ifndef PMCSHIM_LEASE_H
#define PMCSHIM_LEASE_H

#include "cpu.h"

/* Under pmcshim_sets_lock, and outside the hotplug lock. */
int pmcshim_lease_get(struct pmcshim_refusal *refusal);
void pmcshim_lease_put(void);

/* Stable under either lock. */
bool pmcshim_lease_held(void);

/* For a CPU that becomes active or stops being so: on that CPU, with interrupts off. */
void pmcshim_lease_enter(struct pmcshim_cpu *cpu);
void pmcshim_lease_leave(struct pmcshim_cpu *cpu);

int pmcshim_lease_poke(struct pmcshim_ioc_poke *request);

#endif
