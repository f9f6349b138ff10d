/* SPDX-License-Identifier: MIT */
/*
 * A vCPU's state, which belongs to its own thread. Whatever reaches across vCPUs stops them all
 * first, except in sibling_leak.c and sibling_offcore.c.
 */
#ifndef RIG_CPU_H
#define RIG_CPU_H

#include "../qemu/interface.h"
#include "block.h"
#include "profile.h"
#include "switches.h"

#define NEVER			UINT64_MAX

#define MAX_CPUS		64
#define MAX_GENERAL		10
#define MAX_FIXED		7
#define FIXED0			32	/* counters are numbered as in Intel's global registers */
#define COUNTER_WIDTH		48
#define COUNTERS		(FIXED0 + MAX_FIXED)

/* What a selector comes to: a weighted sum of signals. */
struct sum {
	unsigned int terms;
	unsigned int divisor;
	struct {
		uint8_t signal;
		int8_t weight;
	} term[SIGNALS];
};

struct counter {
	uint64_t selector;	/* a fixed counter's is derived from its control field */
	uint64_t value;
	struct sum sum[2];
	uint64_t seen[2];	/* the sums when value was last brought up to date */
	uint64_t leaked;	/* by the sibling, since then */
};

/* For fractions.c: the bytes of PERF_METRICS. */
enum fraction { RETIRING, BAD_SPECULATION, FRONTEND_BOUND, BACKEND_BOUND, HEAVY_OPERATIONS,
		BRANCH_MISPREDICTS, FETCH_LATENCY, MEMORY_BOUND, FRACTIONS };

struct fractions {
	uint64_t selector;	/* fixed counter 3's, or 0 while the register stands still */
	uint64_t slots[FRACTIONS];
	uint64_t seen[FRACTIONS];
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
	uint64_t quiet_cycles;		/* left for retire.c's short way; 0 after any use of the PMU */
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
	uint64_t offcore[2], frontend, load_latency, pebs_enable, force_abort;
	struct fractions fractions;
	struct ibs ibs;
	uint32_t lvt[4];		/* AMD's extended ones */
	struct faults faults;
	uint64_t request;		/* the guest's address of a command for control.c */
	uint64_t stale;			/* and of code for stale.c */
};

extern const struct rig_host *host;
extern const struct profile *profile;
extern struct cpu *cpus[MAX_CPUS];
extern unsigned int cpu_count;

static inline uint64_t cpu_cycles(const struct cpu *cpu)
{
	return cpu->signal[KERNEL][SIG_CYCLE] + cpu->signal[USER][SIG_CYCLE];
}

uint64_t cpu_random(struct cpu *cpu);

#endif
