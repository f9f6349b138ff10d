/* SPDX-License-Identifier: MIT */
/*
 * The emulated PMU. Instructions are classified once (decode.c), and retired (retire.c) through
 * models of the caches and the branch predictor into running totals of signals. A counter
 * (counter.c) is computed from those totals when somebody looks, or when it might overflow.
 *
 * A vCPU's state belongs to its own thread. Whatever reaches across vCPUs stops them all first,
 * except in sibling.c.
 */
#ifndef RIG_MODEL_H
#define RIG_MODEL_H

#include "../qemu/interface.h"
#include "fault.h"
#include "profile.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BIT(n)			(1ULL << (n))
#define NEVER			UINT64_MAX

#define MAX_CPUS		64
#define MAX_GENERAL		10
#define MAX_FIXED		7
#define FIXED0			32	/* counters are numbered as in Intel's global registers */
#define COUNTER_WIDTH		48
#define COUNTERS		(FIXED0 + MAX_FIXED)

/* Event selectors, of both vendors. */
#define SEL_UMASK_SHIFT		8
#define SEL_THRESHOLD_SHIFT	24
#define SEL_CODE_HIGH_SHIFT	32	/* AMD: bits 11:8 of the event's code */
#define SEL_USER		BIT(16)
#define SEL_KERNEL		BIT(17)
#define SEL_INTERRUPT		BIT(20)
#define SEL_ENABLE		BIT(22)
#define SEL_INVERT		BIT(23)
#define SEL_GUEST_ONLY		BIT(40)
#define SEL_HOST_ONLY		BIT(41)

/* CPUID leaf 0x8000001b. */
#define IBS_VALID		BIT(0)
#define IBS_FETCH		BIT(1)
#define IBS_OP			BIT(2)
#define IBS_CURRENT_COUNT	BIT(3)
#define IBS_COUNT_OPS		BIT(4)
#define IBS_BRANCH_TARGET	BIT(5)
#define IBS_COUNT_EXTENSION	BIT(6)
#define IBS_RIP_CHECK		BIT(7)
#define IBS_BRANCH_FUSE		BIT(8)
#define IBS_FETCH_EXTENSION	BIT(9)
#define IBS_DATA4		BIT(10)
#define IBS_ZEN4		BIT(11)
#define IBS_SECOND_CONTROL	BIT(13)

enum mode { KERNEL, USER, MODES };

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
	uint8_t cycles;		/* when nothing misses */
	uint8_t signal;		/* what it is besides an instruction, or SIG_NONE */
	uint8_t branch;		/* BR_TAKEN if conditional, BRANCHES if not a branch */
	uint8_t flags;
	uint8_t size[2];	/* by enum stream */
};

struct block {
	struct block *next;	/* in the table that shares equal blocks */
	enum mode mode;
	unsigned int count, last_offset;
	unsigned int cycles;	/* when nothing misses */
	unsigned int flags;	/* of all its instructions */
	struct insn insn[];
};

struct access {
	uint64_t address;
	enum level level;
	enum tlb_level tlb;
	unsigned int latency, tlb_latency;	/* beyond those of a hit */
};

/* One execution of an instruction. */
struct op {
	const struct insn *insn;
	uint64_t pc, next_pc;
	unsigned int cycles;
	struct access data;
	bool loads, stores, taken, mispredicted;
};

struct counter {
	uint64_t selector;	/* a fixed counter's is derived from its control field */
	uint64_t value;
	struct sum sum[2];
	uint64_t seen[2];	/* the sums when value was last brought up to date */
	uint64_t leaked;	/* by the sibling, since then */
};

/* For nehalem.c. The masks are of counters, except the first. */
struct clearing {
	uint64_t magic_seen;
	uint64_t begun, cleared;	/* has run a magic selector; awaits its event */
	uint64_t sound;			/* counts that event */
	uint16_t event[MAX_GENERAL];
};

/* The PMU's shape: the profile, as amended by faults. */
struct shape {
	unsigned int version, width;
	uint64_t counters;
	uint64_t ibs_caps;
};

enum ibs_register { FETCH_CTL, FETCH_LINEAR, FETCH_PHYSICAL, OP_CTL, OP_RIP, OP_DATA, OP_DATA2,
		    OP_DATA3, DC_LINEAR, DC_PHYSICAL, IBS_CTL, BRANCH_TARGET, FETCH_CTL_EXTENDED,
		    OP_DATA4, OP_CTL2, FETCH_CTL2, IBS_REGISTERS };

struct ibs {
	uint64_t reg[IBS_REGISTERS];
	uint32_t op_count, fetch_count;
	bool op_running, fetch_running;
};

enum source { FROM_COUNTER, FROM_IBS, SOURCES };

struct cpu {
	struct rig_vcpu *vcpu;
	struct rig_trace *trace;
	const uint64_t *cr3;
	unsigned int index;
	const struct core *core;
	struct cpu *sibling;		/* or NULL */

	const struct block *block;	/* running now */
	unsigned int retired;		/* of its instructions */
	uint64_t pc;			/* of the first one that is not */
	uint64_t fetched;		/* the last window of code */
	uint64_t instructions, msr_writes;	/* the meter */
	uint64_t signal[MODES][SIGNALS];
	uint64_t overflow_due;		/* in cycles: no counter can interrupt sooner */
	uint64_t nmi_due[SOURCES];	/* in instructions */
	bool nmi_again;
	unsigned int pauses;
	uint64_t random;
	struct memory *memory;
	struct predictor *predictor;

	struct shape shape;
	struct counter counter[COUNTERS];
	uint64_t running;		/* counters */
	uint64_t clocks;		/* those that count cycles in both modes, as a watchdog does */
	bool counted[MODES];		/* by one of the others */
	uint64_t backed, refused;	/* counters that a KVM host has, and had no, room for */
	struct clearing clearing;
	uint64_t core_offcore;		/* in a core's first thread, if both share the register */
	uint64_t global_control, global_status, fixed_control;
	uint64_t offcore[2], frontend, load_latency, pebs_enable, metrics, force_abort;
	struct ibs ibs;
	uint32_t lvt[4];		/* AMD's extended ones */
	struct faults faults;
	uint64_t request;		/* the guest's address of a command for control.c */
	uint64_t stale;			/* and of code for stale.c */
};

static inline uint64_t low_bits(unsigned int count)
{
	return count >= 64 ? UINT64_MAX : BIT(count) - 1;
}

static inline uint64_t min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t cpu_cycles(const struct cpu *cpu)
{
	return cpu->signal[KERNEL][SIG_CYCLE] + cpu->signal[USER][SIG_CYCLE];
}

#define for_each_bit(bit, mask) \
	for (uint64_t rest_ = (mask), bit; rest_ && (bit = __builtin_ctzll(rest_), true); \
	     rest_ &= rest_ - 1)

/* model.c */
extern const struct rig_host *host;
extern const struct profile *profile;
extern struct cpu *cpus[MAX_CPUS];
extern unsigned int cpu_count;
void *allocate(size_t size);
uint64_t cpu_random(struct cpu *cpu);
void cpu_reshape(struct cpu *cpu);
void cpu_wipe(struct cpu *cpu);

/* decode.c */
struct insn decode(const struct rig_insn *raw, bool code64);

/* block.c */
const struct block *block_describe(const struct rig_insn *insns, unsigned int count, bool user,
				   bool code64);

/* retire.c */
void retire_start(void);
void retire_and_enter(struct cpu *cpu, const struct block *block, uint64_t pc);
void retire_and_interrupt(struct cpu *cpu, uint64_t pc, unsigned int vector, bool external);
void retire_preceding(struct cpu *cpu);

/* stale.c */
void stale_invite(const struct block *block);
void stale_check(struct cpu *cpu, uint64_t address);
void stale_drop(struct cpu *cpu);
void stale_print_dropped(FILE *out);

/* memory.c */
struct memory *memory_create(void);
struct access memory_access(struct cpu *cpu, enum stream stream, uint64_t address);
unsigned int memory_load_latency(enum level level);

/* predictor.c */
struct predictor *predictor_create(void);
bool predictor_misses(struct predictor *predictor, const struct op *op);

/* counter.c */
void counters_update(struct cpu *cpu);
void counters_reprogram(struct cpu *cpu);
uint64_t counter_read(struct cpu *cpu, unsigned int counter);
void counter_write(struct cpu *cpu, unsigned int counter, uint64_t value);
void counter_select(struct cpu *cpu, unsigned int counter, uint64_t selector);
bool counter_is_merged(const struct cpu *cpu, unsigned int counter);
bool counter_rdpmc(struct cpu *cpu, uint32_t index, uint64_t *value);

/* sibling.c */
void sibling_publish_offcore(struct cpu *cpu);
void sibling_follow_offcore(struct cpu *cpu);
bool sibling_leaks(const struct cpu *cpu, unsigned int counter);
uint64_t sibling_exchange_leaks(struct cpu *cpu, unsigned int counter, uint64_t events);

/* nehalem.c */
uint64_t nehalem_stale_counters(struct cpu *cpu, uint64_t running);

/* kvm.c */
uint64_t kvm_dead_counters(struct cpu *cpu, uint64_t running);
void kvm_emulated(struct cpu *cpu);

/* nmi.c */
void nmi_request(struct cpu *cpu, enum source source);
void nmi_deliver_due(struct cpu *cpu, bool halting);

/* msr.c. A bank is a row of like registers, of which a given CPU may have some or none. */
struct msr_bank {
	const char *name;
	uint32_t first;
	unsigned int count, stride;
	/* False for #GP. */
	bool (*access)(struct cpu *cpu, unsigned int index, uint64_t *value, bool write);
	unsigned int first_index;
};

extern const struct msr_bank intel_msrs[], amd_msrs[], ibs_msrs[];
enum rig_msr_result msr_access(struct cpu *cpu, uint32_t address, uint64_t *value, bool write);
bool msr_foreign_write(struct cpu *cpu, uint32_t address, uint64_t value);
bool msr_plain(uint64_t *reg, uint64_t valid, uint64_t *value, bool write);
bool msr_counter_exists(const struct cpu *cpu, unsigned int counter);
uint64_t msr_accesses(void);
void msr_print_registers(FILE *out);
void msr_print_writes(FILE *out);
void msr_print_log(FILE *out);
void msr_print_accesses(FILE *out);
void msr_forget(void);

/* ibs.c */
void ibs_op(struct cpu *cpu, const struct op *op);
void ibs_fetch(struct cpu *cpu, const struct access *fetch);
void ibs_interrupt(struct cpu *cpu);
void ibs_wipe(struct cpu *cpu);

/* apic.c */
void apic_power_on(struct cpu *cpu);
bool apic_access(struct cpu *cpu, uint32_t offset, uint32_t *value, bool write);
void apic_interrupt(struct cpu *cpu, unsigned int lvt);

/* cpuid.c */
struct maker {
	const char *name, *cpuid;
};

extern const struct maker makers[];
void cpuid_answer(struct cpu *cpu, const uint64_t in[4], uint32_t out[4]);

/* channel.c */
uint32_t channel_call(struct cpu *cpu, uint32_t call, uint64_t address, uint64_t size);
void channel_report(const char *key, const char *value);

/* control.c */
void control_serve(struct cpu *cpu);

#endif
