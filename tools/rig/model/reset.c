// SPDX-License-Identifier: MIT
/* Brings a vCPU's PMU into line with its fault switches, or back to its power-on state. */
#include <string.h>

#include "counter.h"
#include "ibs.h"
#include "reset.h"
#include "sibling_offcore.h"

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
			fixed |= setting_or(&faults->fixed_mask, cpu->core->further_fixed);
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
	cpu->fractions = (struct fractions){ 0 };
	cpu->force_abort = 0;
	for (int source = 0; source < SOURCES; source++)
		cpu->nmi_due[source] = NEVER;
	cpu->nmi_again = false;
	ibs_wipe(cpu);
	counters_reprogram(cpu);
}
