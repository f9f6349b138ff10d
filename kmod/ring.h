/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampling set's ring on one CPU. Only that CPU writes, from an NMI or with interrupts off. */
#ifndef PMCSHIM_RING_H
#define PMCSHIM_RING_H

#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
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
	bool elaborate;			/* each sample has frames, or sends a signal */
	struct pmcshim_set *set;
	struct pmcshim_sideband *sideband;	/* these two are NULL without task records */
	struct pmcshim_known *known;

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

void pmcshim_ring_wake(struct pmcshim_ring *ring);
bool pmcshim_ring_write(struct pmcshim_ring *ring, const struct pmcshim_record *record);

static __always_inline void pmcshim_record_identify(struct pmcshim_record *record,
						    const struct pmcshim_set *set,
						    struct task_struct *task)
{
	if (likely(set->pid_ns == &init_pid_ns)) {
		record->pid = task->tgid;
		record->tid = task->pid;
	} else {
		record->pid = task_tgid_nr_ns(task, set->pid_ns);
		record->tid = task_pid_nr_ns(task, set->pid_ns);
	}
}

/* pmcshim_ring_write() for the NMI, which nothing interrupts. @size is the record's. */
static __always_inline bool pmcshim_ring_write_nmi(struct pmcshim_ring *ring,
						   const struct pmcshim_record *record, u64 size)
{
	const u64 at = local_read(&ring->reserved), head = at + size;
	const u64 unread = head - READ_ONCE(ring->page->tail), offset = at & (ring->size - 1);
	const u64 *from = (const u64 *)record;
	u64 *to = (void *)ring->data + offset;
	unsigned int i;

	if (unlikely(ring->writers || unread < size || unread > ring->size ||
		     offset + size > ring->size))
		return pmcshim_ring_write(ring, record);
	/* Or gcc works out each word's address afresh. */
	OPTIMIZER_HIDE_VAR(to);
#pragma GCC unroll 16
	for (i = 0; i < size / sizeof(u64); i++)
		WRITE_ONCE(to[i], from[i]);
	local_set(&ring->reserved, head);
	WRITE_ONCE(ring->published, head);
	/* The record before the head: pairs with the reader's load-acquire. */
	smp_store_release(&ring->page->head, head);
	if (unlikely(unread >= ring->wakeup))
		pmcshim_ring_wake(ring);
	return true;
}

#endif
