/* SPDX-License-Identifier: MIT */
/*
 * The rows of presets_*.c, which say what events each CPU makes a preset of. Where PAPI 7.0 has a
 * preset, or 7.2 for a later CPU, it is made of the same events here, so that results can be
 * compared; Documentation/events.md lists the exceptions.
 */
#ifndef PMCSHIM_EVENTS_NAMES_PRESET_TABLE_H
#define PMCSHIM_EVENTS_NAMES_PRESET_TABLE_H

#include "events/machine/core_kinds.h"

/*
 * A formula is terms between " + " and " - ". A term is [WEIGHT*]NAME=CONFIG[/EXTRA], where NAME
 * is a spelling of that hexadecimal encoding. The encoding makes presets independent of libpfm4.
 * A term without an encoding names another row, and stands for its formula on the same kind of core.
 */
struct pmcshim_definition {
	const char *presets;	/* without "PAPI_", between spaces */
	__u64 kinds;
	const char *formula;
	const char *leaves_out;
};

/* The kinds from @first to @last, in the order of core_kinds.h. */
#define SPAN(first, last)	(2 * (last) - (first))

/* The commonest values of @leaves_out: how a count differs from what its name promises. */
#define ANY_FP_UOPS	"counts uops, comparisons, conversions and shuffles among them"
#define DISPATCHED	"counts dispatched ops, speculative ones included"
#define DIV_AND_SQRT	"leaves out x87, and counts the elements of both divisions and square roots"
#define EXECUTED	"counts executed branches, speculative ones included"
#define FIRST_LEVEL	"counts misses of the first level, even where the second hits"
#define FMA_TWICE	"a fused multiply-add counts twice"
#define INDIRECT_TOO	"mispredicted indirect branches and returns count too"
#define INTEGER_TOO	"integer work counts too"
#define JUMPS_TOO	"unconditional branches count too"
#define LINES_IN	"counts lines brought in, by prefetches too"
#define MOVES_TOO	"moves, scalar SSE and integer vectors count too"
#define NO_L2_PREFETCH	"leaves out L2 prefetches"
#define NO_X87		"leaves out x87"
#define NO_X87_ELEMENTS	"leaves out x87, and counts elements, not instructions"
#define NO_X87_OR_HALF	"leaves out x87 and half precision; a fused multiply-add counts twice"
#define NO_X87_OR_INT	"leaves out x87 and integer vectors; a fused multiply-add counts twice"
#define ONE_STALL	"counts one kind of front-end stall alone"
#define ONLY_LOADS	"leaves out stores and prefetches"
#define OWN_SNOOPS	"counts the snoops that this core's own requests cause"
#define PAGE_WALKS	"counts page walks, so not the misses that the second level serves"
#define PREFETCHES	"which prefetches count depends on the model"
#define SCALAR_TOO	"scalar instructions count too, and a fused multiply-add counts twice"
#define TOO_LOW		"is too low: it also subtracts misses of other kinds than code and data"
#define UOPS		"counts uops, not instructions"

/* The first row for a preset and a kind counts. Each table ends with an empty row. */
extern const struct pmcshim_definition pmcshim_presets_intel[];
extern const struct pmcshim_definition pmcshim_presets_atom[];
extern const struct pmcshim_definition pmcshim_presets_amd[];

#endif
