/* SPDX-License-Identifier: MIT */
#ifndef RIG_RETIRE_H
#define RIG_RETIRE_H

#include "block.h"
#include "cpu.h"

void retire_and_enter(struct cpu *cpu, const struct block *block, uint64_t pc);
void retire_and_interrupt(struct cpu *cpu, uint64_t pc, bool user, unsigned int vector,
			  bool external);
void retire_preceding(struct cpu *cpu);

#endif
