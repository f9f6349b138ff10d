/* SPDX-License-Identifier: GPL-2.0-only */
/* Running samplers, and the NMI that they raise. */
#ifndef PMCSHIM_NMI_H
#define PMCSHIM_NMI_H

#include "draft.h"
#include "sample.h"
#include "throttle.h"

struct pmcshim_cpu;

struct pmcshim_sampler {
	struct pmcshim_set *set;
	struct pmcshim_member *member;
	struct pmcshim_ring *ring;
	const struct pmcshim_slot *slot;	/* NULL for IBS */
	const struct pmcshim_counter *counter;	/* the slot's */
	struct pmcshim_ibs_state ibs;
	u32 modes;		/* the event's flags */
	bool programmed;	/* the hardware needs stopping */
	bool armed;		/* the NMI handler may use it */
	bool starting;		/* armed, though the hardware may not have been written yet */
};

struct pmcshim_nmi {
	struct pmcshim_sampler *end;	/* of those in use */
	bool stopping;
	bool owed;		/* a stop has cut off a sample, and no NMI has come since */
	unsigned int unanswered;	/* how many such stops there have been */
	u64 claim_until;	/* in jiffies: an NMI with no cause before this is a late one */
	u32 random;
	struct pmcshim_sampler samplers[PMCSHIM_MAX_SAMPLERS];
	struct pmcshim_throttle throttle;
	struct pmcshim_sample sample;
};

/* For the loaded plan, on its CPU with interrupts off. */
void pmcshim_nmi_start(struct pmcshim_cpu *cpu);
void pmcshim_nmi_stop(struct pmcshim_cpu *cpu);

bool pmcshim_nmi_ibs_busy(const struct pmcshim_set *set);

/* For each sampling set, under pmcshim_sets_lock. */
int pmcshim_nmi_get(void);
void pmcshim_nmi_put(void);

void pmcshim_nmi_init(void);
void pmcshim_nmi_exit(void);

#endif
