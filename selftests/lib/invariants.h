/* SPDX-License-Identifier: MIT */
/*
 * What must hold after any fault:
 *
 *   1. The kernel has logged no report.
 *   2. Every number was right, flagged or an error.
 *   3. Only the expected MSRs were written, and none of another owner's.
 *   4. The registers are as they were, the module is idle, and the next set works.
 *
 * Only the rig shows MSR writes and registers.
 */
#ifndef SELFTESTS_INVARIANTS_H
#define SELFTESTS_INVARIANTS_H

#include "subject.h"

struct invariants {
	int log;
	uint64_t foreign;	/* counters that firmware has */
	int files;		/* of the device, that the test keeps open */
	bool needs_wipe;	/* the case leaves registers to nobody: wipe them before the next set */
	bool perf_may_fault;	/* so the kernel may report unchecked accesses and unknown NMIs */
	bool keep_switches;	/* the next invariants_hold() does not clear them */
	char registers[32 << 10];
};

/* Clears the rig's switches, and notes the state of an idle module. */
bool invariants_begin(struct invariants *invariants);
/* The test has changed the registers on purpose: this is now the state to come back to. */
bool invariants_rebase(struct invariants *invariants);
/* Give every register its power-on value, and take that as the state to come back to. */
bool invariants_wipe(struct invariants *invariants);
/* Has firmware enable these counters, until invariants_hold(). */
bool invariants_add_firmware(struct invariants *invariants, uint64_t counters);
/* With every set closed; @outcome is the worst that was seen. Clears the switches. */
bool invariants_hold(struct invariants *invariants, enum outcome outcome);

/* Whether the kernel has logged a line with @text since the last look. Reports count as none. */
bool kernel_said(struct invariants *invariants, const char *text);

/* The core type of one of the rig's CPUs, where each type's CPUs follow the last type's. */
const struct pmcshim_core *core_of(unsigned int cpu);

#endif
