// SPDX-License-Identifier: MIT
/*
 * The emulated PMU. Instructions are classified once (decode.c), and retired (retire.c) through
 * models of the caches and the branch predictor into running totals of signals. A counter
 * (counter.c) is computed from those totals when somebody looks, or when it might overflow.
 *
 * This file is QEMU's entry point. tools/rig/run configures it through the environment.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "apic.h"
#include "block.h"
#include "control.h"
#include "cpu.h"
#include "cpuid.h"
#include "fault.h"
#include "launcher.h"
#include "memory.h"
#include "msr.h"
#include "predictor.h"
#include "profile.h"
#include "rdpmc.h"
#include "reset.h"
#include "retire.h"
#include "stale.h"

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		fail("the model is meant to be started by tools/rig/run");
	return value;
}

static void cpu_power_on(struct cpu *cpu)
{
	cpu->block = NULL;
	cpu_wipe(cpu);
	apic_power_on(cpu);
	fault_firmware(cpu, cpu->faults.firmware.value, true);
}

/* QEMU creates vCPUs in the order of their APIC IDs, which have gaps if some cores lack SMT. */
static struct cpu *cpu_create(struct rig_vcpu *vcpu, unsigned int apic_id, struct rig_trace *trace,
			      const uint64_t *cr3)
{
	static unsigned int created;
	struct cpu *cpu;

	if (created >= cpu_count)
		fail("QEMU has more vCPUs than RIG_SMP");
	cpu = cpus[created++];
	cpu->vcpu = vcpu;
	cpu->trace = trace;
	cpu->cr3 = cr3;
	return cpu;
}

static void set_boot_faults(char *lines)
{
	char why[256] = "";
	FILE *out = fmemopen(why, sizeof(why) - 1, "w");

	if (!lines || !out)
		fail("the host is out of memory");
	for (char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n")) {
		if (!fault_set(line, AT_BOOT, out)) {
			fclose(out);
			fail(why);
		}
	}
	fclose(out);
	free(lines);
}

static void cpu_stopped(struct cpu *cpu)
{
	if (cpu->stale)
		stale_drop(cpu);
	if (cpu->request)
		control_serve(cpu);
}

static const struct block *describe(const struct rig_insn *insns, unsigned int count, bool user,
				    bool code64)
{
	const struct block *block = block_describe(insns, count, user, code64, profile->overlap);

	stale_invite(block);
	return block;
}

static const struct rig_model model = {
	.create = cpu_create,
	.reset = cpu_power_on,
	.describe = describe,
	.enter = retire_and_enter,
	.interrupt = retire_and_interrupt,
	.cpuid = cpuid_answer,
	.msr = msr_access,
	.rdpmc = rdpmc_answer,
	.apic = apic_access,
	.stopped = cpu_stopped,
	.debug_exit = launcher_exit,
};

__attribute__((visibility("default")))
const struct rig_model *rig_model_init(const struct rig_host *qemu)
{
	unsigned int paired;

	/* Never outlive the launcher, and take a terminal that we may not read as empty. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGTTIN, SIG_IGN);

	if (getenv("RIG_LIST_FAULTS")) {
		fault_list(stdout);
		fflush(stdout);
		_exit(0);
	}
	host = qemu;
	profile = profile_find(setting("RIG_PROFILE"));
	cpu_count = strtoul(setting("RIG_SMP"), NULL, 10);
	paired = strtoul(setting("RIG_SIBLINGS"), NULL, 10);
	if (!profile || !cpu_count || cpu_count > MAX_CPUS || paired > cpu_count || paired % 2)
		fail("RIG_PROFILE, RIG_SMP or RIG_SIBLINGS is not valid");

	for (unsigned int i = 0; i < cpu_count; i++) {
		struct cpu *cpu = allocate(sizeof(*cpu));
		bool small = profile->small_core && i >= (paired ?: (cpu_count + 1) / 2);

		cpu->index = i;
		cpu->core = small ? profile->small_core : profile->core;
		cpu->random = 0x9e3779b97f4a7c15 * (i + 1);
		cpu->memory = memory_create();
		cpu->predictor = predictor_create();
		cpu_reshape(cpu);
		cpus[i] = cpu;
	}
	for (unsigned int i = 0; i < paired; i++)
		cpus[i]->sibling = cpus[i ^ 1];
	set_boot_faults(strdup(setting("RIG_FAULTS")));
	return &model;
}
