/* SPDX-License-Identifier: MIT */
/* What the sampling tests share. */
#ifndef SELFTESTS_SAMPLING_H
#define SELFTESTS_SAMPLING_H

#include <pmcshim-sample.h>

#include "counting.h"

/* Two instructions for each of @rounds, which is not 0. in_spin() knows their addresses. */
void spin(uint64_t rounds);
bool in_spin(uint64_t address);

/* Sets options->size. Returns NULL after printing why. */
struct pmcshim_sampler *open_sampler(const char *event, struct pmcshim_sampler_options options);
/* The reason that opening is refused for; 0 if it is not, and -1 if the refusal has none. */
int refusal_of(const char *event, struct pmcshim_sampler_options options);

/* What came out of the rings. */
struct haul {
	uint64_t samples;
	uint64_t in_spin;
	uint64_t in_kernel;
	uint64_t of_others;	/* not of this process */
	uint64_t lost;		/* by the LOST entries */
	uint64_t periods, shortest, longest;
	struct pmcshim_sampler_stats stats;
};

/* One pass over the rings. @visit, which may be NULL, sees each sample. */
void drain(struct pmcshim_sampler *sampler, struct haul *haul,
	   void (*visit)(const struct pmcshim_entry *entry, void *context), void *context);
/* Whether taken = delivered + filtered + lost, and every delivered sample was read. */
bool adds_up(const struct haul *haul);

/* The CPU's PMCSHIM_IBS_CAP_* bits, from CPUID. */
unsigned int ibs_caps(void);
/* The perf_event_attr.type of the kernel's own IBS driver, or -1. */
int perf_ibs_op_type(void);
/* Keep only what the group of /dev/pmcshim gives. */
bool become_device_user(void);
/* The kernel log's reports of an NMI that nobody claimed, or -1. */
int unknown_nmis(void);

#endif
