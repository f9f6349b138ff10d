/* SPDX-License-Identifier: GPL-2.0-only */
/* From counters to a set's totals and its counter page, and from the totals to a reader. */
#ifndef PMCSHIM_TALLY_H
#define PMCSHIM_TALLY_H

#include "cpu.h"

/* For the loaded plan, on its CPU. The bank has just been started, read or stopped. */
void pmcshim_tally_open(struct pmcshim_cpu *cpu, struct task_struct *task);
void pmcshim_tally_add(struct pmcshim_cpu *cpu, u64 now);
void pmcshim_tally_close(struct pmcshim_cpu *cpu, u64 now);
void pmcshim_tally_follow(struct pmcshim_cpu *cpu, const struct task_struct *next);

/* For a reader. @cpu is one CPU, or -1 for all. */
void pmcshim_tally_sync(const struct pmcshim_set *set, int cpu);
void pmcshim_tally_get(const struct pmcshim_set *set, unsigned int event, int cpu,
		       struct pmcshim_count *count);

#endif
