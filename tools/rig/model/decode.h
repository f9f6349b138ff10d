/* SPDX-License-Identifier: MIT */
#ifndef RIG_DECODE_H
#define RIG_DECODE_H

#include "../qemu/interface.h"

enum insn_flag {
	REPEATS = 1 << 0,
	HALTS = 1 << 1,
	LOCKS = 1 << 2,
	PAUSES = 1 << 3,
	BREAKS = 1 << 4,
	PLAIN = 1 << 5,		/* no access, no branch and no signal of its own */
};

struct insn {
	uint8_t length;
	uint8_t cycles;		/* when nothing misses; 0 if it overlaps the one before */
	uint8_t signal;		/* what it is besides an instruction, or SIG_NONE */
	uint8_t branch;		/* BR_FORWARD for any conditional one, BRANCHES for no branch */
	uint8_t flags;
	uint8_t size[2];	/* by enum stream */
};

struct insn decode(const struct rig_insn *raw, bool code64);

#endif
