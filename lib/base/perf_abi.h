/* SPDX-License-Identifier: MIT */
/* <linux/perf_event.h>, with what the header of Linux 5.10 lacks. */
#ifndef PMCSHIM_BASE_PERF_ABI_H
#define PMCSHIM_BASE_PERF_ABI_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PMCSHIM_PERF_FORMAT_LOST	(1U << 4)	/* Linux 6.0 */

#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT		32
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID	(1 << 14)
#endif
#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE		(PERF_SAMPLE_WEIGHT | 1U << 24)
#endif

/* Bit fields of perf_event_attr since Linux 5.13, by their place in the word after read_format. */
enum pmcshim_perf_bit {
	PMCSHIM_PERF_INHERIT_THREAD = 35,
	PMCSHIM_PERF_REMOVE_ON_EXEC = 36,
};

#define PMCSHIM_PERF_BITS	(offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t))

static inline bool pmcshim_perf_has_bit(const struct perf_event_attr *attr,
					enum pmcshim_perf_bit bit)
{
	return ((const uint8_t *)attr)[PMCSHIM_PERF_BITS + bit / 8] >> bit % 8 & 1;
}

static inline void pmcshim_perf_set_bit(struct perf_event_attr *attr, enum pmcshim_perf_bit bit,
					bool on)
{
	if (pmcshim_perf_has_bit(attr, bit) != on)
		((uint8_t *)attr)[PMCSHIM_PERF_BITS + bit / 8] ^= 1 << bit % 8;
}

#endif
