// SPDX-License-Identifier: MIT
/* The entry point, and the life of a vCPU. tools/rig/run configures it through the environment. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "model.h"

const struct rig_host *host;
const struct profile *profile;
struct cpu *cpus[MAX_CPUS];
unsigned int cpu_count;

static void __attribute__((noreturn)) fail(const char *why)
{
	channel_report("error", why);
	_exit(1);
}

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		fail("the model is meant to be started by tools/rig/run");
	return value;
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		fail("the host is out of memory");
	return memory;
}

uint64_t cpu_random(struct cpu *cpu)
{
	cpu->random ^= cpu->random << 13;
	cpu->random ^= cpu->random >> 7;
	cpu->random ^= cpu->random << 17;
	return cpu->random;
}

/* Hardware follows its CPUID as far as its registers' addresses allow. */
void cpu_reshape(struct cpu *cpu)
{
	const struct faults *faults = &cpu->faults;
	uint64_t general = setting_or(&faults->counters, cpu->core->general);
	uint64_t fixed = low_bits(setting_or(&faults->fixed, cpu->core->fixed));
	struct shape *shape = &cpu->shape;

	shape->version = setting_or(&faults->version, profile->version);
	shape->width = COUNTER_WIDTH;
	if (profile->vendor == INTEL && shape->version) {
		shape->width = min(setting_or(&faults->width, COUNTER_WIDTH), 64);
		if (shape->version >= 5)
			fixed |= faults->fixed_mask.value;
		shape->counters = low_bits(min(general, MAX_GENERAL));
		if (shape->version >= 2)
			shape->counters |= (fixed & low_bits(MAX_FIXED)) << FIXED0;
	} else {
		shape->counters = profile->vendor == AMD ?
				  low_bits(min(general, cpu->core->general)) : 0;
	}
	shape->ibs_caps = profile->vendor == AMD ?
			  setting_or(&faults->ibs_caps, profile->ibs_caps) : 0;
	counters_reprogram(cpu);
}

/* Give every PMU register its power-on value. */
void cpu_wipe(struct cpu *cpu)
{
	memset(cpu->counter, 0, sizeof(cpu->counter));
	cpu->running = 0;
	cpu->global_control = (uint32_t)cpu->shape.counters;
	cpu->global_status = 0;
	cpu->fixed_control = 0;
	cpu->offcore[0] = 0;
	cpu->offcore[1] = 0;
	sibling_publish_offcore(cpu);
	cpu->clearing = (struct clearing){ 0 };
	cpu->frontend = 0;
	cpu->load_latency = 0;
	cpu->pebs_enable = 0;
	cpu->metrics = 0;
	cpu->force_abort = 0;
	for (int source = 0; source < SOURCES; source++)
		cpu->nmi_due[source] = NEVER;
	cpu->nmi_again = false;
	ibs_wipe(cpu);
	counters_reprogram(cpu);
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

static const struct rig_model model = {
	.create = cpu_create,
	.reset = cpu_power_on,
	.describe = block_describe,
	.enter = retire_and_enter,
	.interrupt = retire_and_interrupt,
	.cpuid = cpuid_answer,
	.msr = msr_access,
	.rdpmc = counter_rdpmc,
	.apic = apic_access,
	.stopped = cpu_stopped,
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
