// SPDX-License-Identifier: MIT
/* Branch prediction: gshare for directions, the last target for indirect branches, and a stack. */
#include "launcher.h"
#include "predictor.h"

#define HISTORY_BITS	12

struct predictor {
	uint8_t strength[1 << 14];	/* 0 to 3; taken from 2 */
	uint64_t target[1 << 10];
	uint64_t returns[32];
	unsigned int depth, history;
};

struct predictor *predictor_create(void)
{
	return allocate(sizeof(struct predictor));
}

static bool direction_misses(struct predictor *p, const struct op *op)
{
	uint8_t *strength = &p->strength[(op->pc ^ p->history) % ARRAY_SIZE(p->strength)];
	bool guess = *strength >= 2;

	if (op->taken)
		*strength += *strength < 3;
	else
		*strength -= *strength > 0;
	p->history = (p->history << 1 | op->taken) & low_bits(HISTORY_BITS);
	return guess != op->taken;
}

static bool target_misses(struct predictor *p, const struct op *op)
{
	uint64_t *target = &p->target[op->pc % ARRAY_SIZE(p->target)];
	uint64_t guess = *target;

	*target = op->next_pc;
	return guess != op->next_pc;
}

bool predictor_misses(struct predictor *p, const struct op *op)
{
	enum branch kind = op->insn->branch;

	if (kind == BR_CALL || kind == BR_CALL_INDIRECT)
		p->returns[p->depth++ % ARRAY_SIZE(p->returns)] = op->pc + op->insn->length;

	switch (kind) {
	case BR_FORWARD:
		return direction_misses(p, op);
	case BR_JUMP_INDIRECT:
	case BR_CALL_INDIRECT:
		return target_misses(p, op);
	case BR_RETURN:
		return p->returns[--p->depth % ARRAY_SIZE(p->returns)] != op->next_pc;
	default:
		return false;
	}
}
