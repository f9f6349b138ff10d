// SPDX-License-Identifier: MIT
/* AMD's encodings. A row with no unit mask ignores the selector's. */
#include "amd_events.h"

const struct event amd_events[] = {
	/* Cycles not in halt, retired instructions, retired ops */
	EVENT(0x76, 0x00, CYCLES),
	EVENT(0xc0, 0x00, INSNS),
	EVENT(0xc1, 0x00, UOPS),
	/* Retired branches, taken branches, far transfers and returns, and their mispredictions */
	EVENT(0xc2, 0x00, RETIRED(B_ALL)),
	EVENT(0xc3, 0x00, MISSED(B_ALL)),
	EVENT(0xc4, 0x00, RETIRED(B_ALL_TAKEN)),
	EVENT(0xc5, 0x00, MISSED(B_ALL_TAKEN)),
	EVENT(0xc6, 0x00, SIG(SIG_FAR_BRANCH)),
	EVENT(0xc8, 0x00, RETIRED(B(RETURN))),
	EVENT(0xc9, 0x00, MISSED(B(RETURN))),
	EVENT(0xca, 0x00, MISSED(B_INDIRECT)),
	/* Retired x87, MMX and SSE instructions */
	EVENT(0xcb, 0x01, X87_ALL),
	EVENT(0xcb, 0x02, SIG(SIG_MMX)),
	EVENT(0xcb, 0x04, SSE_ALL | SIG(SIG_SSE_OTHER) | SIG(SIG_VECTOR_INTEGER)),
	/* Data cache accesses, instruction fetches and misses, ITLB misses */
	EVENT(0x40, 0x00, DATA_REACH(IN_L1)),
	EVENT(0x80, 0x00, REACH(FETCH, IN_L1)),
	EVENT(0x81, 0x00, REACH(FETCH, IN_L2)),
	EVENT(0x82, 0x00, HIT(FETCH, IN_L2)),
	EVENT(0x83, 0x00, REACH(FETCH, IN_L3)),
	EVENT(0x84, 0x00, TLB(FETCH, IN_STLB)),
	EVENT(0x85, 0x01, TLB(FETCH, WALKED)),
	{ 0 }
};

const struct event family10h_events[] = {
	/* RETIRED_SSE_OPERATIONS: uops, or FLOPs with OP_TYPE */
	EVENT(0x03, 0x01, SSE_OP(FP_ADD) & SSE_SINGLE),
	EVENT(0x03, 0x02, SSE_OP(FP_MUL) & SSE_SINGLE),
	EVENT(0x03, 0x04, SSE_OP(FP_DIV) & SSE_SINGLE),
	EVENT(0x03, 0x08, SSE_OP(FP_ADD) & SSE_DOUBLE),
	EVENT(0x03, 0x10, SSE_OP(FP_MUL) & SSE_DOUBLE),
	EVENT(0x03, 0x20, SSE_OP(FP_DIV) & SSE_DOUBLE),
	EVENT(0x03, 0x40, 0, .unit = FLOPS),
	/* RETIRED_X87_OPS, LOCKED_OPS, INTERRUPTS_TAKEN, DECODER_EMPTY, DISPATCH_STALLS */
	EVENT(0x1c0, 0x01, SIG(SIG_X87 + FP_ADD)),
	EVENT(0x1c0, 0x02, SIG(SIG_X87 + FP_MUL)),
	EVENT(0x1c0, 0x04, SIG(SIG_X87 + FP_DIV)),
	EVENT(0x24, 0x01, SIG(SIG_LOCKED)),
	EVENT(0xcf, 0x00, SIG(SIG_INTERRUPT)),
	EVENT(0xd0, 0x00, SIG(SIG_FRONTEND_STALL)),
	EVENT(0xd1, 0x00, SIG(SIG_MEMORY_STALL)),
	/* DATA_CACHE_MISSES, DATA_CACHE_REFILLS, DATA_CACHE_REFILLS_FROM_SYSTEM */
	EVENT(0x41, 0x00, DATA_REACH(IN_L2)),
	EVENT(0x42, 0x01, DATA_REACH(IN_L3)),
	EVENT(0x42, 0x04, DATA_HIT(IN_L2)),
	EVENT(0x43, 0x04, DATA_REACH(IN_L3)),
	/* L1_DTLB_MISS_AND_L2_DTLB_HIT, L1_DTLB_AND_L2_DTLB_MISS, L1_DTLB_HIT */
	EVENT(0x45, 0x01, DATA_TLB(IN_STLB)),
	EVENT(0x46, 0x01, DATA_TLB(WALKED)),
	EVENT(0x4d, 0x01, DATA_TLB(IN_TLB)),
	/* REQUESTS_TO_L2, L2_CACHE_MISS, READ_REQUEST_TO_L3_CACHE, L3_CACHE_MISSES */
	EVENT(0x7d, 0x01, REACH(FETCH, IN_L2)),
	EVENT(0x7d, 0x02, DATA_REACH(IN_L2)),
	EVENT(0x7e, 0x01, REACH(FETCH, IN_L3)),
	EVENT(0x7e, 0x02, DATA_REACH(IN_L3)),
	EVENT(0x4e0, 0x01, REACH(LOAD, IN_L3)),
	EVENT(0x4e0, 0x02, REACH(FETCH, IN_L3)),
	EVENT(0x4e0, 0x04, REACH(STORE, IN_L3)),
	EVENT(0x4e1, 0x01, REACH(LOAD, IN_DRAM)),
	EVENT(0x4e1, 0x02, REACH(FETCH, IN_DRAM)),
	EVENT(0x4e1, 0x04, REACH(STORE, IN_DRAM)),
	{ 0 }
};

const struct event zen_events[] = {
	/* RETIRED_X87_FP_OPS, RETIRED_SSE_AVX_FLOPS */
	EVENT(0x02, 0x01, SIG(SIG_X87 + FP_ADD)),
	EVENT(0x02, 0x02, SIG(SIG_X87 + FP_MUL)),
	EVENT(0x02, 0x04, SIG(SIG_X87 + FP_DIV)),
	EVENT(0x03, 0x01, SSE_OP(FP_ADD), .unit = FLOPS, .flags = MERGED),
	EVENT(0x03, 0x02, SSE_OP(FP_MUL), .unit = FLOPS, .flags = MERGED),
	EVENT(0x03, 0x04, SSE_OP(FP_DIV), .unit = FLOPS, .flags = MERGED),
	EVENT(0x03, 0x08, SSE_OP(FP_FMA), .unit = FLOPS, .flags = MERGED),
	/* Retired indirect and conditional branches, interrupts taken, stalls */
	EVENT(0xcc, 0x00, RETIRED(B_INDIRECT)),
	EVENT(0xd1, 0x00, RETIRED(B_CONDITIONAL)),
	EVENT(0x2c, 0x00, SIG(SIG_INTERRUPT)),
	EVENT(0x87, 0x01, SIG(SIG_MEMORY_STALL)),
	EVENT(0x87, 0x02, SIG(SIG_FRONTEND_STALL)),
	/* LS_DISPATCH, MAB_ALLOCATION_BY_TYPE, demand fills and all fills by source */
	EVENT(0x29, 0x01, REACH(LOAD, IN_L1)),
	EVENT(0x29, 0x02, REACH(STORE, IN_L1)),
	EVENT(0x41, 0x01, REACH(LOAD, IN_L2)),
	EVENT(0x41, 0x02, REACH(STORE, IN_L2)),
	EVENT(0x43, 0x01, DATA_HIT(IN_L2)),
	EVENT(0x43, 0x02, DATA_HIT(IN_L3)),
	EVENT(0x43, 0x08, DATA_HIT(IN_DRAM)),
	EVENT(0x44, 0x01, DATA_HIT(IN_L2)),
	EVENT(0x44, 0x02, DATA_HIT(IN_L3)),
	EVENT(0x44, 0x08, DATA_HIT(IN_DRAM)),
	/* L1_DTLB_MISS, IC_TAG_HIT_MISS */
	EVENT(0x45, 0x01, DATA_TLB(IN_STLB)),
	EVENT(0x45, 0x10, DATA_TLB(WALKED)),
	EVENT(0x18e, 0x07, HIT(FETCH, IN_L1)),
	EVENT(0x18e, 0x18, REACH(FETCH, IN_L2)),
	/* REQUESTS_TO_L2_GROUP1, CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS */
	EVENT(0x60, 0x80, REACH(LOAD, IN_L2)),
	EVENT(0x60, 0x40, REACH(STORE, IN_L2)),
	EVENT(0x60, 0x10, REACH(FETCH, IN_L2)),
	EVENT(0x64, 0x01, REACH(FETCH, IN_L3)),
	EVENT(0x64, 0x02, HIT(FETCH, IN_L2)),
	EVENT(0x64, 0x08, DATA_REACH(IN_L3)),
	EVENT(0x64, 0x10, HIT(STORE, IN_L2)),
	EVENT(0x64, 0x40, HIT(LOAD, IN_L2)),
	{ 0 }
};

const struct event since_zen4_events[] = {
	/* Cycles not in halt, at the reference frequency */
	EVENT(0x120, 0x01, CYCLES),
	/* Slots without dispatch: for lack of ops, and for back-end stalls. A sibling takes none. */
	CODE(0x1a0, 0x01, SIG(SIG_FRONTEND_STALL), .unit = SLOTS),
	CODE(0x1a0, 0x1e, BACKEND_SIGNALS, .unit = BACKEND),
	/* Ops dispatched from the decoder. AMD has no recovery, so its slots go to the wrong path. */
	EVENT(0xaa, 0x01, UOPS | MISSED(B_ALL), .unit = WASTED),
	/* Retired floating-point ops by type: all scalar ones, and all vectors */
	EVENT(0x0a, 0x0f, SSE_SCALAR),
	EVENT(0x0a, 0xf0, SSE_ALL & ~SSE_SCALAR),
	/* Cycles with no retire: the oldest op is not complete, and it is a load */
	CODE(0xd6, 0x02, IDLE_SIGNALS, .unit = IDLE),
	CODE(0xd6, 0xa2, SIG(SIG_MEMORY_STALL)),
	{ 0 }
};

const struct event zen5_events[] = {
	/* Bits 7:5 choose the type of the FLOPs. QEMU has no bfloat16, and the last two are reserved. */
	EVENT(0x03, 0x20, 0, .filter = 0xe0),
	EVENT(0x03, 0x40, SSE_SINGLE & SSE_SCALAR, .filter = 0xe0),
	EVENT(0x03, 0x60, SSE_SINGLE & ~SSE_SCALAR, .filter = 0xe0),
	EVENT(0x03, 0x80, SSE_DOUBLE & SSE_SCALAR, .filter = 0xe0),
	EVENT(0x03, 0xa0, SSE_DOUBLE & ~SSE_SCALAR, .filter = 0xe0),
	EVENT(0x03, 0xc0, 0, .filter = 0xc0),
	{ 0 }
};
