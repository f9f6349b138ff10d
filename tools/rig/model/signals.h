/* SPDX-License-Identifier: MIT */
/* Signals: the elementary things that a core does. Every event is a weighted sum of them. */
#ifndef RIG_SIGNALS_H
#define RIG_SIGNALS_H

/* The first three are conditional. A backward one has its own address or a lower one as target. */
enum branch { BR_NOT_TAKEN, BR_FORWARD, BR_BACKWARD, BR_JUMP, BR_JUMP_INDIRECT, BR_CALL,
	      BR_CALL_INDIRECT, BR_RETURN, BRANCHES };
enum stream { LOAD, STORE, FETCH, STREAMS };
enum level { IN_L1, IN_L2, IN_L3, IN_DRAM, LEVELS };
enum tlb_level { IN_TLB, IN_STLB, WALKED, TLB_LEVELS };
enum fp_op { FP_ADD, FP_MUL, FP_DIV, FP_FMA, FP_OPS };
enum fp_shape { SCALAR_SINGLE, SCALAR_DOUBLE, XMM_SINGLE, XMM_DOUBLE, YMM_SINGLE, YMM_DOUBLE,
		FP_SHAPES };

enum signal {
	SIG_NONE,
	SIG_INSN,
	SIG_UOP,
	SIG_OVERLAPPED,			/* instructions that shared the cycle of another */
	SIG_CYCLE,
	SIG_MEMORY_STALL,		/* cycles */
	SIG_FRONTEND_STALL,		/* cycles */
	SIG_INTERRUPT,
	SIG_EMULATED,			/* instructions that KVM would emulate */
	SIG_FAR_BRANCH,
	SIG_LOCKED,
	SIG_MMX,
	SIG_VECTOR_INTEGER,
	SIG_SSE_OTHER,			/* moves, shuffles, logic and conversions */
	SIG_X87_OTHER,
	SIG_X87,			/* + fp_op */
	SIG_BRANCH = SIG_X87 + FP_OPS,				/* + branch */
	SIG_MISPREDICT = SIG_BRANCH + BRANCHES,			/* + branch */
	SIG_CACHE = SIG_MISPREDICT + BRANCHES,			/* + stream * LEVELS + level */
	SIG_TLB = SIG_CACHE + STREAMS * LEVELS,			/* + stream * TLB_LEVELS + level */
	SIG_SSE = SIG_TLB + STREAMS * TLB_LEVELS,		/* + fp_op * FP_SHAPES + fp_shape */
	SIGNALS = SIG_SSE + FP_OPS * FP_SHAPES,
};

/* A set of signals, and the sets that event tables are written in. */
#define signal_set		unsigned __int128
#define SIG(signal)		((signal_set)1 << (signal))
#define SIGS(first, count)	((SIG(count) - 1) << (first))

#define INSNS			SIG(SIG_INSN)
#define UOPS			SIG(SIG_UOP)
#define CYCLES			SIG(SIG_CYCLE)

/* Sets of enum branch, for RETIRED() and MISSED(). */
#define B(branch)		(1 << BR_##branch)
#define B_ALL			((1 << BRANCHES) - 1)
#define B_TAKEN			(B(FORWARD) | B(BACKWARD))
#define B_CONDITIONAL		(B_TAKEN | B(NOT_TAKEN))
#define B_ALL_TAKEN		(B_ALL & ~B(NOT_TAKEN))
#define B_CALLS			(B(CALL) | B(CALL_INDIRECT))
#define B_INDIRECT		(B(JUMP_INDIRECT) | B(CALL_INDIRECT))
#define RETIRED(branches)	((signal_set)(branches) << SIG_BRANCH)
#define MISSED(branches)	((signal_set)(branches) << SIG_MISPREDICT)

/* Accesses that were served by a level, and those that got at least as far as it. */
#define HIT(stream, level)	SIG(SIG_CACHE + (stream) * LEVELS + (level))
#define REACH(stream, level)	SIGS(SIG_CACHE + (stream) * LEVELS + (level), LEVELS - (level))
#define DATA_HIT(level)		(HIT(LOAD, level) | HIT(STORE, level))
#define DATA_REACH(level)	(REACH(LOAD, level) | REACH(STORE, level))
#define ANY_REACH(level)	(DATA_REACH(level) | REACH(FETCH, level))
#define TLB(stream, level)	SIG(SIG_TLB + (stream) * TLB_LEVELS + (level))
#define DATA_TLB(level)		(TLB(LOAD, level) | TLB(STORE, level))

#define SSE_OP(op)		SIGS(SIG_SSE + (op) * FP_SHAPES, FP_SHAPES)
#define SSE_SHAPE(shape)	((SIG(FP_ADD * FP_SHAPES) | SIG(FP_MUL * FP_SHAPES) | \
				  SIG(FP_DIV * FP_SHAPES) | SIG(FP_FMA * FP_SHAPES)) << \
				 (SIG_SSE + (shape)))
#define SSE_ALL			SIGS(SIG_SSE, FP_OPS * FP_SHAPES)
#define SSE_SCALAR		(SSE_SHAPE(SCALAR_SINGLE) | SSE_SHAPE(SCALAR_DOUBLE))
#define SSE_SINGLE		(SSE_SHAPE(SCALAR_SINGLE) | SSE_SHAPE(XMM_SINGLE) | \
				 SSE_SHAPE(YMM_SINGLE))
#define SSE_DOUBLE		(SSE_ALL & ~SSE_SINGLE)
#define X87_ARITHMETIC		SIGS(SIG_X87, FP_OPS)
#define X87_ALL			(X87_ARITHMETIC | SIG(SIG_X87_OTHER))

#endif
