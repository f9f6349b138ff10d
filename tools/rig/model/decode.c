// SPDX-License-Identifier: MIT
/* Classifies an instruction by its opcode. QEMU supplies its length and its memory accesses. */
#include <string.h>

#include "decode.h"
#include "signals.h"

enum cost { SIMPLE = 1, MULTIPLY = 3, FLOATING = 2, FLOATING_DIVIDE = 14, ATOMIC = 18, DIVIDE = 30,
	    SERIALIZING = 40 };
enum map { ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };
enum simd_prefix { NO_PREFIX, PREFIX_66, PREFIX_F3, PREFIX_F2 };

struct opcode {
	enum map map;
	enum simd_prefix prefix;
	uint8_t byte, modrm, reg;
	bool vex, wide, ymm, lock, repeat;
};

static bool take_prefix(struct opcode *op, uint8_t byte, bool code64)
{
	switch (byte) {
	case 0x66:
		if (op->prefix == NO_PREFIX)
			op->prefix = PREFIX_66;
		return true;
	case 0xf2:
	case 0xf3:
		op->prefix = byte == 0xf3 ? PREFIX_F3 : PREFIX_F2;
		op->repeat = true;
		return true;
	case 0xf0:
		op->lock = true;
		return true;
	case 0x26: case 0x2e: case 0x36: case 0x3e: case 0x64: case 0x65: case 0x67:
		return true;
	default:
		return code64 && (byte & 0xf0) == 0x40;
	}
}

static struct opcode parse(const struct rig_insn *raw, bool code64)
{
	uint8_t padded[RIG_INSN_MAX + 8] = { 0 };
	const uint8_t *at = padded;
	struct opcode op = { 0 };

	memcpy(padded, raw->bytes, raw->length);
	while (take_prefix(&op, *at, code64))
		at++;

	if ((at[0] == 0xc4 || at[0] == 0xc5) && (code64 || at[1] >= 0xc0)) {
		bool three_bytes = *at++ == 0xc4;

		op.vex = true;
		op.map = three_bytes ? *at++ & 3 : MAP_0F;
		op.wide = three_bytes && *at & 0x80;
		op.ymm = *at & 4;
		op.prefix = *at++ & 3;
	} else if (*at == 0x0f) {
		at++;
		op.map = *at == 0x38 ? MAP_0F38 : *at == 0x3a ? MAP_0F3A : MAP_0F;
		at += op.map != MAP_0F;
	}
	op.byte = at[0];
	op.modrm = at[1];
	op.reg = at[1] >> 3 & 7;
	return op;
}

static void x87(const struct opcode *op, struct insn *insn)
{
	static const uint8_t by_reg[] = {
		SIG_X87 + FP_ADD, SIG_X87 + FP_MUL, SIG_X87_OTHER, SIG_X87_OTHER,
		SIG_X87 + FP_ADD, SIG_X87 + FP_ADD, SIG_X87 + FP_DIV, SIG_X87 + FP_DIV,
	};
	bool conditional_move = op->byte == 0xda && op->modrm >= 0xc0;

	insn->signal = SIG_X87_OTHER;
	if (!(op->byte & 1) && !conditional_move)
		insn->signal = by_reg[op->reg];
	else if (op->byte == 0xd9 && op->modrm == 0xfa)		/* FSQRT */
		insn->signal = SIG_X87 + FP_DIV;
	insn->cycles = insn->signal == SIG_X87 + FP_DIV ? FLOATING_DIVIDE : FLOATING;
}

static void group5(const struct opcode *op, struct insn *insn)
{
	if (op->reg == 2)
		insn->branch = BR_CALL_INDIRECT;
	else if (op->reg == 4)
		insn->branch = BR_JUMP_INDIRECT;
	else if (op->reg == 3 || op->reg == 5)
		insn->signal = SIG_FAR_BRANCH;
}

static void one_byte(const struct opcode *op, struct insn *insn)
{
	switch (op->byte) {
	case 0x70 ... 0x7f:	/* Jcc */
	case 0xe0 ... 0xe3:	/* LOOPcc, JRCXZ */
		insn->branch = BR_FORWARD;
		break;
	case 0xe9: case 0xeb:
		insn->branch = BR_JUMP;
		break;
	case 0xe8:
		insn->branch = BR_CALL;
		break;
	case 0xc2: case 0xc3:
		insn->branch = BR_RETURN;
		break;
	case 0xff:
		group5(op, insn);
		break;
	case 0x9a: case 0xea:	/* far CALL and JMP */
	case 0xca ... 0xcf:	/* far RET, INT, IRET */
		insn->signal = SIG_FAR_BRANCH;
		insn->flags |= op->byte == 0xcc && insn->length == 1 ? BREAKS : 0;
		break;
	case 0x6c ... 0x6f:	/* the string instructions */
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		insn->flags |= op->repeat ? REPEATS : 0;
		break;
	case 0x86: case 0x87:	/* XCHG */
		insn->flags |= op->modrm < 0xc0 ? LOCKS : 0;
		break;
	case 0x69: case 0x6b:
		insn->cycles = MULTIPLY;
		break;
	case 0xf6: case 0xf7:
		insn->cycles = op->reg >= 6 ? DIVIDE : op->reg >= 4 ? MULTIPLY : SIMPLE;
		break;
	case 0xd8 ... 0xdf:
		x87(op, insn);
		break;
	case 0x90:
		insn->flags |= op->repeat ? PAUSES : 0;
		break;
	case 0xf4:
		insn->flags |= HALTS;
		break;
	default:
		break;
	}
}

static void sse(const struct opcode *op, struct insn *insn, enum fp_op kind, bool scalar,
		bool is_double)
{
	enum fp_shape shape = scalar ? SCALAR_SINGLE : op->ymm ? YMM_SINGLE : XMM_SINGLE;

	insn->signal = SIG_SSE + kind * FP_SHAPES + shape + is_double;
	insn->cycles = kind == FP_DIV ? FLOATING_DIVIDE : FLOATING;
}

/* The usual form, in which the prefix chooses among PS, PD, SS and SD. */
static void sse_by_prefix(const struct opcode *op, struct insn *insn, enum fp_op kind)
{
	sse(op, insn, kind, op->prefix >= PREFIX_F3,
	    op->prefix == PREFIX_66 || op->prefix == PREFIX_F2);
}

static void two_byte(const struct opcode *op, struct insn *insn)
{
	switch (op->byte) {
	case 0x80 ... 0x8f:
		insn->branch = BR_FORWARD;
		break;
	case 0x05: case 0x07: case 0x34: case 0x35:	/* SYSCALL and its kin */
		insn->signal = SIG_FAR_BRANCH;
		break;
	case 0x22: case 0x30 ... 0x33: case 0xa2:	/* MOV to CR, WRMSR to RDPMC, CPUID */
		insn->cycles = SERIALIZING;
		break;
	case 0xaf:
		insn->cycles = MULTIPLY;
		break;
	case 0x58: case 0x5c: case 0x5d: case 0x5f:	/* ADD, SUB, MIN, MAX */
		sse_by_prefix(op, insn, FP_ADD);
		break;
	case 0x59:
		sse_by_prefix(op, insn, FP_MUL);
		break;
	case 0x51 ... 0x53: case 0x5e:			/* SQRT, RSQRT, RCP, DIV */
		sse_by_prefix(op, insn, FP_DIV);
		break;
	case 0x7c: case 0x7d: case 0xd0:		/* HADD, HSUB, ADDSUB */
		sse(op, insn, FP_ADD, false, op->prefix == PREFIX_66);
		break;
	case 0x10 ... 0x17: case 0x28 ... 0x2f: case 0x50: case 0x54 ... 0x57:
	case 0x5a: case 0x5b: case 0xc2: case 0xc6: case 0xe6:
		insn->signal = SIG_SSE_OTHER;
		break;
	case 0x6e: case 0x6f: case 0x7e: case 0x7f: case 0xd6: case 0xe7:	/* moves */
		insn->signal = op->prefix == NO_PREFIX ? SIG_MMX : SIG_SSE_OTHER;
		break;
	case 0x60 ... 0x6d: case 0x70 ... 0x76: case 0xd1 ... 0xd5: case 0xd7 ... 0xe5:
	case 0xe8 ... 0xfe:
		insn->signal = op->prefix == NO_PREFIX ? SIG_MMX : SIG_VECTOR_INTEGER;
		break;
	default:
		break;
	}
}

static void three_byte(const struct opcode *op, struct insn *insn)
{
	unsigned int row = op->byte >> 4, column = op->byte & 0xf;

	if (op->map == MAP_0F38 && op->vex && row >= 9 && row <= 0xb && column >= 6)
		sse(op, insn, FP_FMA, column >= 9 && column & 1, op->wide);
	else if (op->map == MAP_0F3A && (op->byte == 0x40 || op->byte == 0x41))	/* DPPS, DPPD */
		sse(op, insn, FP_FMA, false, op->byte & 1);
	else if (row != 0xf)	/* which holds MOVBE, CRC32 and BMI */
		insn->signal = op->map == MAP_0F38 && op->prefix == PREFIX_66 ?
			       SIG_VECTOR_INTEGER : SIG_SSE_OTHER;
}

struct insn decode(const struct rig_insn *raw, bool code64)
{
	struct opcode op = parse(raw, code64);
	struct insn insn = {
		.length = raw->length,
		.cycles = SIMPLE,
		.branch = BRANCHES,
		.flags = op.lock ? LOCKS : 0,
		.size = { [LOAD] = raw->size[RIG_LOAD], [STORE] = raw->size[RIG_STORE] },
	};

	if (op.map == ONE_BYTE)
		one_byte(&op, &insn);
	else if (op.map == MAP_0F)
		two_byte(&op, &insn);
	else
		three_byte(&op, &insn);

	if (insn.flags & LOCKS) {
		insn.signal = SIG_LOCKED;
		insn.cycles = ATOMIC;
	} else if (insn.signal == SIG_FAR_BRANCH) {
		insn.cycles = SERIALIZING;
	}
	if (!insn.size[LOAD] && !insn.size[STORE] && insn.branch == BRANCHES && !insn.signal)
		insn.flags |= PLAIN;
	return insn;
}
