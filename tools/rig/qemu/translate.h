/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Included by QEMU's x86 translator: describes each block, and emits the code that traces it. */
#include "rig/hooks.h"

QEMU_BUILD_BUG_ON(TCG_MAX_INSNS > RIG_BLOCK_MAX);

#define RIG_TRACE(field) (offsetof(X86CPU, rig_trace.field) - offsetof(X86CPU, env))

static __thread struct {
	struct rig_insn insns[RIG_BLOCK_MAX];
	unsigned int count;
	TCGOp *block_op;
} rig;

/* This precedes QEMU's check for interrupts, so that an NMI raised by the model is not delayed. */
static void rig_block_start(void)
{
	TCGv_i64 block = tcg_temp_new_i64();

	rig.count = 0;
	tcg_gen_movi_i64(block, 0);
	rig.block_op = tcg_last_op();
	gen_helper_rig_enter(cpu_env, block);
	tcg_temp_free_i64(block);
}

static void rig_block_end(DisasContext *s)
{
	const struct block *block = rig_describe(rig.insns, rig.count, s->cpl != 0,
						 s->flags & HF_CS64_MASK);

	tcg_set_insn_param(rig.block_op, 1, tcgv_i64_arg(tcg_constant_i64((uintptr_t)block)));
}

static void rig_insn_start(void)
{
	memset(&rig.insns[rig.count], 0, sizeof(rig.insns[0]));
	tcg_gen_st_i32(tcg_constant_i32(rig.count + 1), cpu_env, RIG_TRACE(started));
}

static void rig_insn_end(DisasContext *s)
{
	rig.insns[rig.count++].length = MIN(s->pc - s->base.pc_next, RIG_INSN_MAX);
}

/* The model gets the very bytes that QEMU decodes: another vCPU may be patching those in memory. */
static uint64_t rig_fetched(const DisasContextBase *db, target_ulong pc, uint64_t value, int size)
{
	target_ulong offset = pc - db->pc_next;

	for (int i = 0; i < size && offset + i < RIG_INSN_MAX; i++)
		rig.insns[rig.count].bytes[offset + i] = value >> (8 * i);
	return value;
}

/* A vector access is several of QEMU's; the first has the address, and the sizes add up. */
static void rig_access(TCGv address, enum rig_access access, unsigned int size)
{
	struct rig_insn *insn = &rig.insns[rig.count];

	if (!insn->size[access])
		tcg_gen_st_tl(address, cpu_env, RIG_TRACE(address[rig.count][access]));
	insn->size[access] += size;
}

static void rig_update(TCGv address, unsigned int size)
{
	rig_access(address, RIG_LOAD, size);
	rig_access(address, RIG_STORE, size);
}

/* Each of these wraps the function of the same name for the rest of the translator. */
#define RIG_FETCH(op, size, env, db, pc) \
	({ target_ulong pc_ = (pc); rig_fetched(db, pc_, op(env, db, pc_), size); })
#define translator_ldub(...) RIG_FETCH(translator_ldub, 1, __VA_ARGS__)
#define translator_lduw(...) RIG_FETCH(translator_lduw, 2, __VA_ARGS__)
#define translator_ldl(...) RIG_FETCH(translator_ldl, 4, __VA_ARGS__)
#define translator_ldq(...) RIG_FETCH(translator_ldq, 8, __VA_ARGS__)

#define RIG_MOVE(op, access, value, address, index, memop) \
	(rig_access(address, access, memop_size(memop)), op(value, address, index, memop))
#define tcg_gen_qemu_ld_i32(...) RIG_MOVE(tcg_gen_qemu_ld_i32, RIG_LOAD, __VA_ARGS__)
#define tcg_gen_qemu_ld_i64(...) RIG_MOVE(tcg_gen_qemu_ld_i64, RIG_LOAD, __VA_ARGS__)
#define tcg_gen_qemu_st_i32(...) RIG_MOVE(tcg_gen_qemu_st_i32, RIG_STORE, __VA_ARGS__)
#define tcg_gen_qemu_st_i64(...) RIG_MOVE(tcg_gen_qemu_st_i64, RIG_STORE, __VA_ARGS__)

#define RIG_ATOMIC(op, result, address, value, index, memop) \
	(rig_update(address, memop_size(memop)), op(result, address, value, index, memop))
#define tcg_gen_atomic_add_fetch_i64(...) RIG_ATOMIC(tcg_gen_atomic_add_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_and_fetch_i64(...) RIG_ATOMIC(tcg_gen_atomic_and_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_or_fetch_i64(...) RIG_ATOMIC(tcg_gen_atomic_or_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_xor_fetch_i64(...) RIG_ATOMIC(tcg_gen_atomic_xor_fetch_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_add_i64(...) RIG_ATOMIC(tcg_gen_atomic_fetch_add_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_and_i64(...) RIG_ATOMIC(tcg_gen_atomic_fetch_and_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_or_i64(...) RIG_ATOMIC(tcg_gen_atomic_fetch_or_i64, __VA_ARGS__)
#define tcg_gen_atomic_fetch_xor_i64(...) RIG_ATOMIC(tcg_gen_atomic_fetch_xor_i64, __VA_ARGS__)
#define tcg_gen_atomic_xchg_i64(...) RIG_ATOMIC(tcg_gen_atomic_xchg_i64, __VA_ARGS__)
#define tcg_gen_atomic_cmpxchg_i64(result, address, old, new, index, memop) \
	(rig_update(address, memop_size(memop)), \
	 tcg_gen_atomic_cmpxchg_i64(result, address, old, new, index, memop))
