// SPDX-License-Identifier: GPL-2.0-or-later
/* Compiled into QEMU: loads the PMU model and passes calls in both directions. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "sysemu/reset.h"
#include "tcg/helper-tcg.h"
#include "rig/debug_exit.h"
#include "rig/hooks.h"

#include <dlfcn.h>

static const struct rig_model *model;

static X86CPU *to_x86(struct rig_vcpu *vcpu)
{
	return (X86CPU *)vcpu;
}

/* The model runs both inside and outside the lock that guards interrupt delivery. */
static bool lock_devices(void)
{
	if (qemu_mutex_iothread_locked())
		return false;
	qemu_mutex_lock_iothread();
	return true;
}

static void unlock_devices(bool taken)
{
	if (taken)
		qemu_mutex_unlock_iothread();
}

static void host_raise_lvtpc(struct rig_vcpu *vcpu, bool mask)
{
	bool taken = lock_devices();

	apic_deliver_lvtpc(to_x86(vcpu)->apic_state, mask);
	unlock_devices(taken);
}

static void host_raise_nmi(struct rig_vcpu *vcpu)
{
	bool taken = lock_devices();

	cpu_interrupt(CPU(to_x86(vcpu)), CPU_INTERRUPT_NMI);
	unlock_devices(taken);
}

static uint64_t host_physical(struct rig_vcpu *vcpu, uint64_t address)
{
	hwaddr page = cpu_get_phys_page_debug(CPU(to_x86(vcpu)), address & TARGET_PAGE_MASK);

	return page == -1 ? UINT64_MAX : page | (address & ~TARGET_PAGE_MASK);
}

static bool host_copy(struct rig_vcpu *vcpu, uint64_t address, void *data, size_t size, bool store)
{
	return !cpu_memory_rw_debug(CPU(to_x86(vcpu)), address, data, size, store);
}

static void all_stopped(CPUState *cs, run_on_cpu_data unused)
{
	model->stopped(X86_CPU(cs)->rig_cpu);
}

static void host_stop_all(struct rig_vcpu *vcpu)
{
	async_safe_run_on_cpu(CPU(to_x86(vcpu)), all_stopped, RUN_ON_CPU_NULL);
}

static const struct rig_host host = {
	.raise_lvtpc = host_raise_lvtpc,
	.raise_nmi = host_raise_nmi,
	.physical = host_physical,
	.copy = host_copy,
	.stop_all = host_stop_all,
};

static void load_model(void)
{
	const char *path = getenv("RIG_MODEL");
	void *object = path ? dlopen(path, RTLD_NOW) : NULL;
	typeof(rig_model_init) *init = object ? dlsym(object, "rig_model_init") : NULL;

	if (!init) {
		error_report("no PMU model: %s", path ? dlerror() : "RIG_MODEL is not set");
		exit(1);
	}
	model = init(&host);
}

static void power_on(void *cpu)
{
	model->reset(cpu);
}

void rig_realize(X86CPU *cpu)
{
	if (!model)
		load_model();
	cpu->rig_cpu = model->create((struct rig_vcpu *)cpu, cpu->apic_id, &cpu->rig_trace,
				     &cpu->env.cr[3]);
	qemu_register_reset(power_on, cpu->rig_cpu);
}

const struct block *rig_describe(const struct rig_insn *insns, unsigned int count, bool user,
				 bool code64)
{
	return model->describe(insns, count, user, code64);
}

void helper_rig_enter(CPUX86State *env, uint64_t block)
{
	model->enter(env_archcpu(env)->rig_cpu, (const struct block *)block,
		     env->segs[R_CS].base + env->eip);
}

void rig_interrupt(X86CPU *cpu, uint64_t eip, int vector, bool external)
{
	model->interrupt(cpu->rig_cpu, cpu->env.segs[R_CS].base + eip,
			 cpu->env.hflags & HF_CPL_MASK, vector, external);
}

void rig_debug_exit(uint64_t value)
{
	model->debug_exit(value);
}

void rig_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
	uint64_t in[] = { env->regs[R_EAX], env->regs[R_EBX], env->regs[R_ECX], env->regs[R_EDX] };
	uint32_t out[] = { *eax, *ebx, *ecx, *edx };

	model->cpuid(env_archcpu(env)->rig_cpu, in, out);
	*eax = out[0];
	*ebx = out[1];
	*ecx = out[2];
	*edx = out[3];
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

bool rig_msr(CPUX86State *env, bool write, uintptr_t retaddr)
{
	uint64_t value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);

	switch (model->msr(env_archcpu(env)->rig_cpu, env->regs[R_ECX], &value, write)) {
	case RIG_MSR_FAULT:
		raise_exception_ra(env, EXCP0D_GPF, retaddr);
	case RIG_MSR_DONE:
		if (!write)
			set_edx_eax(env, value);
		return true;
	default:
		return false;
	}
}

void rig_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	uint64_t value;

	if (!model->rdpmc(env_archcpu(env)->rig_cpu, env->regs[R_ECX], &value))
		raise_exception_ra(env, EXCP0D_GPF, retaddr);
	set_edx_eax(env, value);
}

bool rig_apic(X86CPU *cpu, uint32_t offset, uint32_t *value, bool write)
{
	return model->apic(cpu->rig_cpu, offset, value, write);
}
