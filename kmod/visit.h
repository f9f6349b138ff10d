/* SPDX-License-Identifier: GPL-2.0-only */
/* Making CPUs switch address spaces, for the side effects. */
#ifndef PMCSHIM_VISIT_H
#define PMCSHIM_VISIT_H

#include <linux/cpumask.h>
#include <linux/mm_types.h>

/* @enter is NULL, or an mm with users. One caller at a time, under the hotplug lock. */
void pmcshim_visit(const struct cpumask *cpus, struct mm_struct *enter);
/* From a kernel thread that is bound to its CPU. */
void pmcshim_visit_here(struct mm_struct *enter);

int pmcshim_visits_init(void);
void pmcshim_visits_exit(void);

#endif
