/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning an interrupt into a record. All of this runs in the NMI. */
#ifndef PMCSHIM_SAMPLE_H
#define PMCSHIM_SAMPLE_H

#include <asm/ptrace.h>

#include "known.h"
#include "sideband.h"

/* Room for the longest sample record. */
struct pmcshim_sample {
	struct pmcshim_record_sample record;
	u64 words[PMCSHIM_IBS_OP_NR_REGS + PMCSHIM_MAX_FRAMES];
};

void pmcshim_sample_deliver_full(struct pmcshim_ring *ring, struct pmcshim_sample *sample,
				 struct pt_regs *regs, u64 data_address);

/* The caller has set the record's flags, time, ip and period, and @nr_regs registers. */
static __always_inline void pmcshim_sample_deliver(struct pmcshim_ring *ring,
						   struct pmcshim_sample *sample,
						   unsigned int nr_regs, struct pt_regs *regs,
						   u64 data_address)
{
	struct pmcshim_record_sample *record = &sample->record;
	const u32 size = sizeof(*record) + nr_regs * sizeof(u64);

	record->header.type = PMCSHIM_RECORD_SAMPLE;
	record->header.size = size;
	record->nr_regs = nr_regs;
	record->nr_frames = 0;
	pmcshim_record_identify(&record->header, ring->set, current);

	if (unlikely(ring->elaborate || ring->lost != ring->lost_told ||
		     (ring->known && !pmcshim_all_known(ring, record->ip, data_address))))
		pmcshim_sample_deliver_full(ring, sample, regs, data_address);
	else if (likely(pmcshim_ring_write_nmi(ring, &record->header, size)))
		ring->delivered++;
	else
		ring->lost++;
}

#endif
