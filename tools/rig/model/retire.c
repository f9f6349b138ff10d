// SPDX-License-Identifier: MIT
/*
 * Turns what QEMU executed into signals. A block is retired when the next one begins, because only
 * then is it known where it went, and whether its last instruction completed.
 */
#include <string.h>
#include <unistd.h>

#include "counter.h"
#include "ibs.h"
#include "memory.h"
#include "nmi.h"
#include "op.h"
#include "predictor.h"
#include "retire.h"
#include "sibling_offcore.h"
#include "stale.h"

#define INTERRUPT_CYCLES	100
#define FETCH_WINDOW		32
#define NO_ADDRESS		UINT64_MAX
#define NMI_VECTOR		2
#define PAUSES_PER_NAP		512
#define NAP_US			100

/*
 * Caches and predictors take most of the rig's time, so only the meter and plain cycles run in a
 * mode that nothing watches. The NMI watchdog, which is always there, does not count as watching.
 * Other events do not matter here: a speed that depended on them would upset multiplexing.
 */
static inline bool is_watched(const struct cpu *cpu, const struct block *block)
{
	return cpu->counted[block->mode] || cpu->ibs.op_running || cpu->ibs.fetch_running;
}

static inline bool nmi_is_pending(const struct cpu *cpu)
{
	return (cpu->nmi_due[FROM_COUNTER] & cpu->nmi_due[FROM_IBS]) != NEVER;
}

static struct access touch(struct cpu *cpu, uint64_t *signal, enum stream stream, uint64_t address)
{
	struct access access = memory_access(cpu, stream, address);

	signal[SIG_CACHE + stream * LEVELS + access.level]++;
	signal[SIG_TLB + stream * TLB_LEVELS + access.tlb]++;
	return access;
}

static unsigned int fetch(struct cpu *cpu, uint64_t *signal, uint64_t pc)
{
	struct access access = touch(cpu, signal, FETCH, pc);

	cpu->fetched = pc / FETCH_WINDOW;
	if (cpu->ibs.fetch_running)
		ibs_fetch(cpu, &access);
	signal[SIG_FRONTEND_STALL] += access.latency + access.tlb_latency;
	return access.latency + access.tlb_latency;
}

static void move_data(struct cpu *cpu, uint64_t *signal, struct op *op, const uint64_t *address)
{
	unsigned int stall = 0;

	op->loads = op->insn->size[LOAD] && address[RIG_LOAD] != NO_ADDRESS;
	op->stores = op->insn->size[STORE] && address[RIG_STORE] != NO_ADDRESS;
	if (op->loads) {
		op->data = touch(cpu, signal, LOAD, address[RIG_LOAD]);
		stall = op->data.latency + op->data.tlb_latency;
	}
	if (op->stores) {
		struct access store = touch(cpu, signal, STORE, address[RIG_STORE]);

		/* Nothing waits for a store's data. Beside a load, it is a second uop. */
		stall += store.tlb_latency;
		signal[SIG_UOP] += op->loads;
		op->cycles += op->loads;
		if (!op->loads)
			op->data = store;
	}
	signal[SIG_MEMORY_STALL] += stall;
	op->cycles += stall;
}

static void branch(struct cpu *cpu, uint64_t *signal, struct op *op)
{
	enum branch kind = op->insn->branch;

	op->taken = kind != BR_FORWARD || op->next_pc != op->pc + op->insn->length;
	if (op->taken)
		cpu->fetched = NO_ADDRESS;
	else
		kind = BR_NOT_TAKEN;
	if (kind == BR_FORWARD && op->next_pc <= op->pc)
		kind = BR_BACKWARD;
	signal[SIG_BRANCH + kind]++;

	op->mispredicted = predictor_misses(cpu->predictor, op);
	if (op->mispredicted) {
		signal[SIG_MISPREDICT + kind]++;
		signal[SIG_FRONTEND_STALL] += REFILL_CYCLES;
		op->cycles += WASTED_CYCLES + REFILL_CYCLES;
	}
}

/* Everything about an instruction but the instruction count, its first uop and its own cycles. */
static void execute(struct cpu *cpu, uint64_t *signal, unsigned int index, uint64_t pc,
		    uint64_t next_pc)
{
	const struct insn *insn = &cpu->block->insn[index];
	struct op op = { .insn = insn, .pc = pc, .next_pc = next_pc, .cycles = insn->cycles };

	if (pc / FETCH_WINDOW != cpu->fetched)
		op.cycles += fetch(cpu, signal, pc);
	if (insn->size[LOAD] || insn->size[STORE])
		move_data(cpu, signal, &op, cpu->trace->address[index]);
	if (insn->branch != BRANCHES)
		branch(cpu, signal, &op);
	if (insn->signal != SIG_NONE)
		signal[insn->signal]++;
	signal[SIG_CYCLE] += op.cycles - insn->cycles;
	if (cpu->ibs.op_running)
		ibs_op(cpu, &op);
}

/* Retire the running block's instructions below @end. @next_pc follows its last one. */
static void retire(struct cpu *cpu, unsigned int end, uint64_t next_pc)
{
	const struct block *block = cpu->block;
	uint64_t *signal = cpu->signal[block->mode], pc = cpu->pc;
	bool detail = is_watched(cpu, block), tagging = cpu->ibs.op_running;
	unsigned int first = cpu->retired, cycles = 0, overlapped = 0;

	if (end <= first)
		return;
	__atomic_store_n(&cpu->instructions, cpu->instructions + end - first, __ATOMIC_RELAXED);
	for (unsigned int i = first; i < end; i++) {
		const struct insn *insn = &block->insn[i];
		bool plain = insn->flags & PLAIN && pc / FETCH_WINDOW == cpu->fetched;

		if (detail && (tagging || !plain))
			execute(cpu, signal, i, pc, next_pc);
		cycles += insn->cycles;
		overlapped += !insn->cycles;
		pc += insn->length;
	}
	signal[SIG_INSN] += end - first;
	signal[SIG_UOP] += end - first;
	signal[SIG_OVERLAPPED] += overlapped;
	signal[SIG_CYCLE] += cycles;
	cpu->pc = pc;
	cpu->retired = end;
}

static void repeat(struct cpu *cpu, unsigned int index)
{
	uint64_t *signal = cpu->signal[cpu->block->mode];

	execute(cpu, signal, index, cpu->pc, cpu->pc);
	signal[SIG_UOP]++;
	signal[SIG_CYCLE] += cpu->block->insn[index].cycles;
}

/* For an instruction that looks at the PMU: everything before it has happened. */
void retire_preceding(struct cpu *cpu)
{
	cpu->quiet_cycles = 0;
	if (cpu->block && cpu->trace->started)
		retire(cpu, cpu->trace->started - 1, 0);
}

/*
 * An instruction that is followed by its own address has not completed: it faulted, or QEMU is
 * starting it again, or it has a REP prefix and rounds to go. The exception is a branch to itself,
 * such as the RET of a recursive function, which QEMU would have unwound had it faulted.
 */
static inline void finish_block(struct cpu *cpu, uint64_t next_pc)
{
	unsigned int started = cpu->trace->started;
	const struct insn *last;

	if (!cpu->block || !started)
		return;
	last = &cpu->block->insn[started - 1];
	if (started == cpu->block->count && !cpu->retired &&
	    next_pc != cpu->pc + cpu->block->last_offset) {
		retire(cpu, started, next_pc);
		return;
	}
	retire(cpu, started - 1, 0);
	if (next_pc != cpu->pc || (last->branch != BRANCHES && !cpu->trace->unwound))
		retire(cpu, started, next_pc);
	else if (last->flags & REPEATS && !cpu->trace->unwound && is_watched(cpu, cpu->block))
		repeat(cpu, started - 1);
}

static void begin_block(struct cpu *cpu, const struct block *block, uint64_t pc, bool halting)
{
	cpu->block = block;
	cpu->retired = 0;
	cpu->quiet_cycles = 0;
	cpu->pc = pc;
	cpu->trace->started = 0;
	cpu->trace->unwound = false;

	sibling_follow_offcore(cpu);
	if (cpu_cycles(cpu) >= cpu->overflow_due)
		counters_update(cpu);
	if (nmi_is_pending(cpu))
		nmi_deliver_due(cpu, halting);
}

static __attribute__((noinline, flatten)) void
enter(struct cpu *cpu, const struct block *block, uint64_t pc)
{
	unsigned int last = block->count - 1, flags = block->insn[last].flags;

	/* A guest that spins is waiting for another vCPU, which a busy host may not be running. */
	if (block->flags & PAUSES && ++cpu->pauses % PAUSES_PER_NAP == 0)
		usleep(NAP_US);
	if (block->flags & BREAKS)
		stale_check(cpu, pc + block->last_offset);
	finish_block(cpu, pc);
	begin_block(cpu, block, pc, flags & HALTS);

	/* The round that finds RCX zero touches nothing. */
	if (flags & REPEATS) {
		cpu->trace->address[last][RIG_LOAD] = NO_ADDRESS;
		cpu->trace->address[last][RIG_STORE] = NO_ADDRESS;
	}
	if (!is_watched(cpu, block) && !nmi_is_pending(cpu) && cpu_cycles(cpu) < cpu->overflow_due)
		cpu->quiet_cycles = cpu->overflow_due - cpu_cycles(cpu);
}

/*
 * The hottest function in QEMU. While nothing watches, as for most of a boot, a block that ran to
 * its end only adds to the meter and the cycles, and a round of a REP adds nothing. Those two cases
 * are taken here, with no call that would make the compiler save registers.
 */
void retire_and_enter(struct cpu *cpu, const struct block *block, uint64_t pc)
{
	const struct block *old = cpu->block;
	struct rig_trace *trace = cpu->trace;

	if (!old || old->cycles >= cpu->quiet_cycles || block->mode != old->mode ||
	    block->flags & (PAUSES | BREAKS) || trace->started != old->count || trace->unwound) {
		enter(cpu, block, pc);
	} else if (pc != cpu->pc + old->last_offset) {
		__atomic_store_n(&cpu->instructions, cpu->instructions + old->count, __ATOMIC_RELAXED);
		cpu->signal[old->mode][SIG_CYCLE] += old->cycles;
		cpu->quiet_cycles -= old->cycles;
		cpu->block = block;
		cpu->pc = pc;
		trace->started = 0;
	} else if (old->count == 1 && old->flags & REPEATS && block == old) {
		trace->started = 0;
	} else {
		enter(cpu, block, pc);
	}
}

void retire_and_interrupt(struct cpu *cpu, uint64_t pc, bool user, unsigned int vector,
			  bool external)
{
	finish_block(cpu, pc);
	cpu->signal[KERNEL][SIG_CYCLE] += INTERRUPT_CYCLES;
	if (external) {
		uint64_t *signal = cpu->signal[user ? USER : KERNEL];

		signal[SIG_INTERRUPT]++;
		signal[SIG_INSN] += cpu->faults.overcount.value;
	}
	if (vector == NMI_VECTOR && cpu->nmi_again) {
		cpu->nmi_again = false;
		host->raise_nmi(cpu->vcpu);
	}
	begin_block(cpu, NULL, pc, false);
}
