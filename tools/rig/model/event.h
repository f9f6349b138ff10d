/* SPDX-License-Identifier: MIT */
/* The rows that event tables are written in. A table ends with a row of zeros. */
#ifndef RIG_EVENT_H
#define RIG_EVENT_H

#include <stdbool.h>
#include <stdint.h>

#include "slots.h"

enum unit {
	EACH,
	FMA_TWICE,
	FLOPS,		/* one for each lane, and two if fused */
	SLOTS,		/* the core's issue width */
	BUS_CLOCK,
	/* In these three, a misprediction stands for some of its cycles; see slots.h. */
	ISSUED,		/* the uops of the wrong path */
	RECOVERY,	/* the cycles after those */
	WASTED,		/* the slots of both */
	BACKEND,	/* the slots that nothing else accounts for */
	IDLE,		/* cycles without a uop that retires */
};

enum event_flag {
	EXACT = 1 << 0,		/* the unit mask is a code, not a set of bits */
	ALONE = 1 << 1,		/* two unit masks together count nothing */
	MERGED = 1 << 2,	/* needs the next counter as its upper half */
	OFFCORE0 = 1 << 3,	/* these four take their meaning from a second MSR */
	OFFCORE1 = 1 << 4,
	FRONTEND = 1 << 5,
	LATENCY = 1 << 6,
	STALL = 1 << 7,		/* counts cycles, under the threshold that its vendor lists */
};

/*
 * A selector counts the union of the rows whose unit mask bits it has all of. A row with a @filter
 * applies if just those bits of the mask equal its own, and narrows the earlier rows to its signals.
 */
struct event {
	signal_set signals;
	uint16_t code;
	uint16_t umask;		/* Intel's second unit mask is the upper byte */
	uint16_t filter;
	uint16_t counters;	/* those that can host it; 0 for all */
	uint8_t flags;
	uint8_t unit;
};

#define EVENT(c, u, s, ...)	{ .code = (c), .umask = (u), .signals = (s), __VA_ARGS__ }
#define CODE(c, u, s, ...)	EVENT(c, u, s, .flags = EXACT, __VA_ARGS__)

#endif
