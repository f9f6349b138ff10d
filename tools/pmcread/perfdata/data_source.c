// SPDX-License-Identifier: MIT
#include <linux/perf_event.h>

#include "perfdata/data_source.h"
#include "util/memory.h"

/* Older kernel headers have no names for these. */
#define LEVEL_NUMBER_UNCACHED	0x08
#define LEVEL_NUMBER_EXTENSION	0x09
#define LEVEL_NUMBER_IO		0x0a

/* Decoding takes the first row that matches, so perf's "L3 or near cache" is L3. */
static const struct {
	const char *name;
	unsigned int level;
	unsigned int number;
} sources[NR_SOURCES] = {
	[SOURCE_L1] = { "l1", PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1 },
	[SOURCE_L2] = { "l2", PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2 },
	[SOURCE_L3] = { "l3", PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3 },
	[SOURCE_NEAR_CACHE] = { "near_cache", PERF_MEM_LVL_REM_CCE1, PERF_MEM_LVLNUM_ANY_CACHE },
	[SOURCE_FAR_CACHE] = { "far_cache", PERF_MEM_LVL_REM_CCE2, PERF_MEM_LVLNUM_ANY_CACHE },
	[SOURCE_DRAM] = { "dram", PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM },
	[SOURCE_REMOTE_DRAM] = { "remote_dram", PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
				 PERF_MEM_LVLNUM_RAM },
	[SOURCE_PERSISTENT] = { "persistent", 0, PERF_MEM_LVLNUM_PMEM },
	[SOURCE_EXTENSION] = { "extension", 0, LEVEL_NUMBER_EXTENSION },
	[SOURCE_IN_FLIGHT] = { "in_flight", PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB },
	[SOURCE_OTHER_MISS] = { "other_miss", 0, 0 },
	[SOURCE_IO] = { "io", PERF_MEM_LVL_IO, LEVEL_NUMBER_IO },
	[SOURCE_UNCACHED] = { "uncached", PERF_MEM_LVL_UNC, LEVEL_NUMBER_UNCACHED },
};

const char *source_name(enum source source)
{
	return sources[source].name;
}

uint64_t ibs_field(const struct pmcshim_ibs *ibs, enum pmcshim_ibs_field field)
{
	uint64_t value;

	return pmcshim_ibs_get(ibs, field, &value) ? 0 : value;
}

static enum source source_of(const struct pmcshim_ibs *ibs)
{
	static const uint8_t from[] = {
		[PMCSHIM_FROM_L1] = SOURCE_L1,
		[PMCSHIM_FROM_L2] = SOURCE_L2,
		[PMCSHIM_FROM_L3] = SOURCE_L3,
		[PMCSHIM_FROM_NEAR_CACHE] = SOURCE_NEAR_CACHE,
		[PMCSHIM_FROM_FAR_CACHE] = SOURCE_FAR_CACHE,
		[PMCSHIM_FROM_DRAM] = SOURCE_DRAM,
		[PMCSHIM_FROM_PERSISTENT] = SOURCE_PERSISTENT,
		[PMCSHIM_FROM_EXTENSION] = SOURCE_EXTENSION,
		[PMCSHIM_FROM_IO] = SOURCE_IO,
		[PMCSHIM_FROM_PEER] = SOURCE_OTHER_MISS,
		[PMCSHIM_FROM_UNCACHED] = SOURCE_UNCACHED,
	};
	uint64_t value;

	if (!pmcshim_ibs_get(ibs, PMCSHIM_FIELD_SOURCE, &value) && value < ARRAY_SIZE(from)) {
		if (value == PMCSHIM_FROM_DRAM && ibs_field(ibs, PMCSHIM_FIELD_REMOTE_NODE))
			return SOURCE_REMOTE_DRAM;
		return from[value];
	}
	if (ibs_field(ibs, PMCSHIM_FIELD_MISS_MERGED))
		return SOURCE_IN_FLIGHT;
	return ibs_field(ibs, PMCSHIM_FIELD_L1_MISS) ? SOURCE_OTHER_MISS : SOURCE_NONE;
}

static unsigned int operation_of(const struct pmcshim_ibs *ibs)
{
	if (ibs->unit == PMCSHIM_IBS_UNIT_FETCH)
		return PERF_MEM_OP_EXEC;
	if (ibs_field(ibs, PMCSHIM_FIELD_SOFTWARE_PREFETCH))
		return PERF_MEM_OP_PFETCH;
	return (ibs_field(ibs, PMCSHIM_FIELD_LOAD) ? PERF_MEM_OP_LOAD : 0) |
	       (ibs_field(ibs, PMCSHIM_FIELD_STORE) ? PERF_MEM_OP_STORE : 0);
}

uint64_t data_src_encode(const struct pmcshim_ibs *ibs)
{
	union perf_mem_data_src out = {
		.mem_op = PERF_MEM_OP_NA, .mem_lvl = PERF_MEM_LVL_NA,
		.mem_snoop = PERF_MEM_SNOOP_NA, .mem_lock = PERF_MEM_LOCK_NA,
		.mem_dtlb = PERF_MEM_TLB_NA, .mem_lvl_num = PERF_MEM_LVLNUM_NA,
	};
	unsigned int operation = operation_of(ibs);
	enum source source = source_of(ibs);
	uint64_t tlb_miss;

	if (!operation)
		return out.val;
	out.mem_op = operation;

	if (source == SOURCE_OTHER_MISS) {
		out.mem_lvl = PERF_MEM_LVL_L1 | PERF_MEM_LVL_MISS;
		out.mem_lvl_num = PERF_MEM_LVLNUM_L1;
	} else if (source) {
		unsigned int level = sources[source].level;

		/* Older readers go by the level and newer ones by its number, as Linux sets both. */
		out.mem_lvl = (level & -level) | PERF_MEM_LVL_HIT;
		out.mem_lvl_num = sources[source].number;
		out.mem_remote = source == SOURCE_NEAR_CACHE || source == SOURCE_FAR_CACHE ||
				 source == SOURCE_REMOTE_DRAM;
	}
	if (ibs_field(ibs, PMCSHIM_FIELD_HIT_MODIFIED))
		out.mem_snoop = PERF_MEM_SNOOP_HITM;
	if (ibs_field(ibs, PMCSHIM_FIELD_LOCKED))
		out.mem_lock = PERF_MEM_LOCK_LOCKED;

	if (pmcshim_ibs_get(ibs, PMCSHIM_FIELD_L1_TLB_MISS, &tlb_miss))
		return out.val;
	if (!tlb_miss)
		out.mem_dtlb = PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT;
	else if (!ibs_field(ibs, PMCSHIM_FIELD_L2_TLB_MISS))
		out.mem_dtlb = PERF_MEM_TLB_L2 | PERF_MEM_TLB_HIT;
	else
		out.mem_dtlb = PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS;
	return out.val;
}

static enum source decode_level(union perf_mem_data_src in)
{
	enum source source;

	if (in.mem_lvl & PERF_MEM_LVL_MISS)
		return SOURCE_OTHER_MISS;
	for (source = SOURCE_L1; source < NR_SOURCES; source++)
		if (in.mem_lvl & sources[source].level)
			return source;
	for (source = SOURCE_L1; in.mem_lvl_num && source < NR_SOURCES; source++)
		if (in.mem_lvl_num == sources[source].number)
			return source == SOURCE_DRAM && in.mem_remote ? SOURCE_REMOTE_DRAM : source;
	return SOURCE_NONE;
}

struct access data_src_decode(uint64_t data_src)
{
	union perf_mem_data_src in = { .val = data_src };
	struct access access = {
		.load = in.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_EXEC),
		.store = in.mem_op & PERF_MEM_OP_STORE,
	};

	if (!access.load && !access.store)
		return access;
	access.source = decode_level(in);
	access.tlb_known = in.mem_dtlb & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS);
	access.page_walk = in.mem_dtlb & PERF_MEM_TLB_MISS;
	access.tlb_miss = access.page_walk ||
			  (access.tlb_known && !(in.mem_dtlb & PERF_MEM_TLB_L1));
	return access;
}
