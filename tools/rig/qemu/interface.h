/* SPDX-License-Identifier: MIT */
/*
 * All that QEMU and the PMU model know of each other. A change here rebuilds QEMU.
 *
 * QEMU describes each block of guest code as it translates it. At run time, translated code
 * leaves in a rig_trace how far the block got and which addresses it touched, and calls the model
 * between blocks. The model alone decides what that amounts to.
 */
#ifndef RIG_INTERFACE_H
#define RIG_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RIG_BLOCK_MAX	512
#define RIG_INSN_MAX	15

enum rig_access { RIG_LOAD, RIG_STORE };
enum rig_msr_result { RIG_MSR_UNKNOWN, RIG_MSR_DONE, RIG_MSR_FAULT };

struct rig_insn {
	uint8_t bytes[RIG_INSN_MAX];
	uint8_t length;
	uint8_t size[2];			/* bytes loaded and stored */
};

struct rig_trace {
	uint32_t started;			/* instructions of this block that have begun */
	uint32_t unwound;			/* the last of them was abandoned */
	uint64_t address[RIG_BLOCK_MAX][2];	/* each one's first load and first store */
};

struct rig_vcpu;				/* QEMU's */
struct cpu;					/* the model's */
struct block;					/* the model's */

struct rig_host {
	/* Interrupt through the APIC's LVTPC, then mask it if asked. */
	void (*raise_lvtpc)(struct rig_vcpu *vcpu, bool mask);
	void (*raise_nmi)(struct rig_vcpu *vcpu);
	/* UINT64_MAX if @address is not mapped. */
	uint64_t (*physical)(struct rig_vcpu *vcpu, uint64_t address);
	bool (*copy)(struct rig_vcpu *vcpu, uint64_t address, void *data, size_t size, bool store);
	/* Call the model's stopped() before @vcpu's next block, with no vCPU running. */
	void (*stop_all)(struct rig_vcpu *vcpu);
};

/* But for describe(), reset() and stopped(), calls come from the vCPU's own thread. */
struct rig_model {
	struct cpu *(*create)(struct rig_vcpu *vcpu, unsigned int index, struct rig_trace *trace,
			      const uint64_t *cr3);
	/* Power-on, which includes waking from S3, but not INIT. */
	void (*reset)(struct cpu *cpu);
	const struct block *(*describe)(const struct rig_insn *insns, unsigned int count, bool user,
					bool code64);
	void (*enter)(struct cpu *cpu, const struct block *block, uint64_t pc);
	/* An interrupt or exception that will return to @pc, in user mode if @user. */
	void (*interrupt)(struct cpu *cpu, uint64_t pc, bool user, unsigned int vector,
			  bool external);
	/* @in is EAX, EBX, ECX and EDX as the guest set them; @out holds QEMU's own answer. */
	void (*cpuid)(struct cpu *cpu, const uint64_t in[4], uint32_t out[4]);
	enum rig_msr_result (*msr)(struct cpu *cpu, uint32_t address, uint64_t *value, bool write);
	bool (*rdpmc)(struct cpu *cpu, uint32_t index, uint64_t *value);
	/* An APIC register that QEMU lacks; false if the model lacks it too. */
	bool (*apic)(struct cpu *cpu, uint32_t offset, uint32_t *value, bool write);
	void (*stopped)(struct cpu *cpu);
	/* The guest has written @value to the debug-exit device, and QEMU is about to exit. */
	void (*debug_exit)(uint64_t value);
};

/* The entry point of the shared object that $RIG_MODEL names. */
const struct rig_model *rig_model_init(const struct rig_host *qemu);

#endif
