/* SPDX-License-Identifier: MIT */
/* PERF_SAMPLE_DATA_SRC, in both directions. */
#ifndef PMCREAD_PERFDATA_DATA_SOURCE_H
#define PMCREAD_PERFDATA_DATA_SOURCE_H

#include <stdbool.h>

#include <pmcshim-sample.h>

enum source {
	SOURCE_NONE,
	SOURCE_L1,
	/* The misses. */
	SOURCE_L2,
	SOURCE_L3,
	SOURCE_NEAR_CACHE,
	SOURCE_FAR_CACHE,
	SOURCE_DRAM,
	SOURCE_REMOTE_DRAM,
	SOURCE_PERSISTENT,
	SOURCE_EXTENSION,
	SOURCE_IN_FLIGHT,
	SOURCE_OTHER_MISS,
	/* These never look in a cache. */
	SOURCE_IO,
	SOURCE_UNCACHED,
	NR_SOURCES
};

struct access {
	bool load;		/* or an instruction fetch */
	bool store;
	bool tlb_known;
	bool tlb_miss;		/* of the first level */
	bool page_walk;
	enum source source;
};

static inline bool source_is_miss(enum source source)
{
	return source >= SOURCE_L2 && source <= SOURCE_OTHER_MISS;
}

const char *source_name(enum source source);	/* NULL for SOURCE_NONE */
/* 0 if the sample lacks that field. */
uint64_t ibs_field(const struct pmcshim_ibs *ibs, enum pmcshim_ibs_field field);
uint64_t data_src_encode(const struct pmcshim_ibs *ibs);
struct access data_src_decode(uint64_t data_src);

#endif
