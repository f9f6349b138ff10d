// SPDX-License-Identifier: MIT
/* AMD's core counters: the legacy four, their six successors, and PerfMonV2's global registers. */
#include "model.h"

/* Reserved bits are dropped, not refused. */
#define SEL_VALID	0x30fffdfffffULL

static bool selector(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (!msr_counter_exists(cpu, index))
		return false;
	if (write)
		counter_select(cpu, index, *value & SEL_VALID);
	else
		*value = cpu->counter[index].selector;
	return true;
}

static bool counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (!msr_counter_exists(cpu, index))
		return false;
	if (write)
		counter_write(cpu, index, *value);
	else
		*value = counter_read(cpu, index);
	return true;
}

static bool core_selector(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return profile->core_counters && selector(cpu, index, value, write);
}

static bool core_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return profile->core_counters && counter(cpu, index, value, write);
}

static bool global_status(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 2 && !write && msr_plain(&cpu->global_status, 0, value, false);
}

static bool global_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 2 &&
	       msr_plain(&cpu->global_control, cpu->shape.counters, value, write);
}

static bool status_clear(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (cpu->shape.version < 2)
		return false;
	if (write)
		cpu->global_status &= ~*value;
	else
		*value = 0;
	return true;
}

const struct msr_bank amd_msrs[] = {
	{ "PERF_LEGACY_CTL", 0xc0010000, 4, 1, selector, 0 },
	{ "PERF_LEGACY_CTR", 0xc0010004, 4, 1, counter, 0 },
	{ "PERF_CTL", 0xc0010200, 6, 2, core_selector, 0 },
	{ "PERF_CTR", 0xc0010201, 6, 2, core_counter, 0 },
	{ "PerfCntrGlobalStatus", 0xc0000300, 1, 1, global_status, 0 },
	{ "PerfCntrGlobalCtl", 0xc0000301, 1, 1, global_control, 0 },
	{ "PerfCntrGlobalStatusClr", 0xc0000302, 1, 1, status_clear, 0 },
	{ 0 }
};
