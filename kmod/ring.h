/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampling set's ring on one CPU. Only that CPU writes, from an NMI or with interrupts off. */
#ifndef PMCSHIM_RING_H
#define PMCSHIM_RING_H

#include <linux/mm_types.h>
#include <asm/local.h>

#include "set.h"

struct pmcshim_ring {
	struct pmcshim_ring_page *page;	/* the reader can write all of it: trust none */
	u64 *data;
	u64 size;
	u64 wakeup;
	local_t reserved;		/* bytes handed to writers, ever */
	u64 published;
	unsigned int writers;		/* 2 if an NMI has interrupted a writer */
	bool awaited;			/* a reader has found too little here */
	struct pmcshim_set *set;
	struct pmcshim_sideband *sideband;

	/* These change only in the NMI. */
	u64 taken;
	u64 delivered;
	u64 filtered;
	u64 lost;
	u64 lost_told;
	u64 throttles;
	u64 time_throttled;
	atomic64_t lost_task_records;
};

unsigned long pmcshim_rings_pages(const struct pmcshim_set *set);
int pmcshim_rings_alloc(struct pmcshim_set *set);
void pmcshim_rings_free(struct pmcshim_set *set);
int pmcshim_rings_mmap(const struct pmcshim_set *set, struct vm_area_struct *vma);
bool pmcshim_rings_ready(const struct pmcshim_set *set);
void pmcshim_rings_stats(const struct pmcshim_set *set, struct pmcshim_ioc_stats *stats);

void pmcshim_record_identify(struct pmcshim_record *record, const struct pmcshim_set *set,
			     struct task_struct *task);
bool pmcshim_ring_write(struct pmcshim_ring *ring, const struct pmcshim_record *record);

#endif
