/* SPDX-License-Identifier: MIT */
/* The experiments, and the one header of their files. quirks.md shows how to add one. */
#ifndef PMCREAD_CMD_QUIRKS_EXPERIMENTS_H
#define PMCREAD_CMD_QUIRKS_EXPERIMENTS_H

#include "cmd/quirks/findings.h"

/* What an experiment takes from the command line. */
#define WORKLOAD	1	/* a command or a snippet, which lab_count() runs */
#define EVENTS		2	/* -e, in lab->events */
#define PAIRS		4	/* --pair, in lab->pairs */

/* ROW(name, what it takes, its line of --help), in the order that test_NAME() is called. */
#define EXPERIMENTS(ROW) \
	ROW(masks, WORKLOAD | PAIRS, "the union of two unit masks: adds, overlaps or zero") \
	ROW(counters, WORKLOAD | EVENTS, "which of an event's allowed counters count it") \
	ROW(constraint, WORKLOAD | EVENTS, "its other counters: enforced or not-enforced") \
	ROW(width, 0, "the bits that a counter keeps") \
	ROW(writes, 0, "a write to a counter: full-width, sign-extends, truncates or garbles") \
	ROW(overcount, 0, "the worst run of a known loop: exact, overcounts or undercounts") \
	ROW(skid, 0, "from an overflow to its sample: none, skids or no-samples") \
	ROW(ibs, 0, "AMD's samples of six equal loads: even, uneven or no-samples") \
	/* A new row goes above this line. */

#define AS_NAME(name, ...)	#name,
#define AS_ENTRY(name, ...)	{ test_##name, __VA_ARGS__ },
#define AS_PROTOTYPE(name, ...)	void test_##name(struct lab *lab);
EXPERIMENTS(AS_PROTOTYPE)

#endif
