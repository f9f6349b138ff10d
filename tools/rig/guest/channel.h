/* SPDX-License-Identifier: MIT */
/*
 * How a guest program talks to the rig: through CPUID leaves, which need no driver or privilege.
 * A test includes this to set a fault without leaving its CPU, so with its own counters loaded.
 */
#ifndef RIG_CHANNEL_H
#define RIG_CHANNEL_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define RIG_METER_LEAF		0x4d455452	/* returns itself in EDX */
#define RIG_CHANNEL_LEAF	0x4d455453	/* ECX is a rig_call, RBX a buffer, RDX its size */

#define RIG_CHUNK		4096		/* the most that one call moves */
#define RIG_CLOSED		(-1)

/* The first four return the bytes moved, 0 if they would have to wait, or RIG_CLOSED. */
enum rig_call { RIG_STDIN, RIG_STDOUT, RIG_STDERR, RIG_KERNEL_LOG, RIG_EXIT, RIG_CONTROL };

enum rig_outcome { RIG_PENDING, RIG_DONE, RIG_REFUSED };

/* A command of rigctl's on the way in, and its output on the way back. */
struct rig_request {
	uint32_t outcome;
	char text[(128 << 10) - sizeof(uint32_t)];
};

struct rig_meter {
	uint32_t instructions, msr_writes;	/* of this vCPU */
	uint32_t all_instructions;
	uint32_t signature;
};

static inline struct rig_meter rig_meter(void)
{
	struct rig_meter now;

	__cpuid(RIG_METER_LEAF, now.instructions, now.msr_writes, now.all_instructions,
		now.signature);
	return now;
}

static inline bool rig_present(void)
{
	return rig_meter().signature == RIG_METER_LEAF;
}

/* The buffer's pages must be present, and written before if the call is to fill them. */
static inline int rig_call(enum rig_call call, const void *buffer, uint64_t size)
{
	uint64_t rax = RIG_CHANNEL_LEAF, rbx = (uintptr_t)buffer, rcx = call;

	__asm__ volatile("cpuid" : "+a"(rax), "+b"(rbx), "+c"(rcx), "+d"(size) : : "memory");
	return (int)rax;
}

/* Run a command such as "set wipe". Its output, or why it was refused, is in request->text. */
static inline bool rig_control(struct rig_request *request, const char *command)
{
	memset(request, 0, sizeof(*request));
	snprintf(request->text, sizeof(request->text), "%s", command);
	if (!rig_present() || rig_call(RIG_CONTROL, request, sizeof(*request))) {
		snprintf(request->text, sizeof(request->text), "this is not a guest of the rig\n");
		return false;
	}
	while (__atomic_load_n(&request->outcome, __ATOMIC_ACQUIRE) == RIG_PENDING)
		;
	return request->outcome == RIG_DONE;
}

#endif
