/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What hooks.patch calls. Only hooks.c talks to the model. */
#ifndef RIG_HOOKS_H
#define RIG_HOOKS_H

void rig_realize(X86CPU *cpu);
const struct block *rig_describe(const struct rig_insn *insns, unsigned int count, bool user,
				 bool code64);
void rig_interrupt(X86CPU *cpu, uint64_t eip, int vector, bool external);
void rig_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
bool rig_msr(CPUX86State *env, bool write, uintptr_t retaddr);
void rig_rdpmc(CPUX86State *env, uintptr_t retaddr);
bool rig_apic(X86CPU *cpu, uint32_t offset, uint32_t *value, bool write);

/* In hw/intc/apic.c. */
void apic_deliver_lvtpc(DeviceState *dev, bool mask);

#endif
