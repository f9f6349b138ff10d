/* SPDX-License-Identifier: GPL-2.0-only */
/* Following the kernel's writes to the PMU, which the write_msr tracepoint reports. */
#ifndef PMCSHIM_HW_FOLLOW_H
#define PMCSHIM_HW_FOLLOW_H

#include "hw/bank.h"

#define PMCSHIM_MSR_HASH(msr)	((msr) & 0xfff)

/* By hash: 0, or 1 + the index of the range that the address may be in. */
extern u8 pmcshim_msr_ranges[PMCSHIM_MSR_HASH(~0U) + 1];

/* What a write means to the loaded bank. ORing two gives the graver. */
enum pmcshim_news {
	PMCSHIM_NEWS_NONE = 0,
	PMCSHIM_NEWS_MOVED = 1,		/* indexes and offsets that readers have are out of date */
	PMCSHIM_NEWS_SUSPECT = 3,	/* and perf may not be the writer, or the counter is new */
};

enum pmcshim_role pmcshim_msr_role(u32 msr, unsigned int *counter);
enum pmcshim_news pmcshim_hw_follow(struct pmcshim_hw *hw, u32 msr, u64 value);
void pmcshim_follow_init(const struct pmcshim_pmu *pmu);

#endif
