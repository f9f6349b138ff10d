/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning an interrupt into a record. All of this runs in the NMI. */
#ifndef PMCSHIM_SAMPLE_H
#define PMCSHIM_SAMPLE_H

#include "ring.h"

struct pt_regs;

/* Room for the longest sample record. */
struct pmcshim_sample {
	struct pmcshim_record_sample record;
	u64 words[PMCSHIM_IBS_OP_NR_REGS + PMCSHIM_MAX_FRAMES];
};

void pmcshim_sample_deliver(struct pmcshim_ring *ring, struct pmcshim_sample *sample,
			    struct pt_regs *regs, u64 data_address);

#endif
