// SPDX-License-Identifier: MIT
/* Intel's architectural performance monitoring, and the model-specific MSRs that events need. */
#include "counter.h"
#include "fractions.h"
#include "intel.h"
#include "selector.h"
#include "sibling_offcore.h"

#define SEL_ANY_THREAD		BIT(21)
#define SEL_IN_TX		(BIT(32) | BIT(33))
#define CAP_FULL_WIDTH		BIT(13)
#define CAP_METRICS		BIT(15)
#define STATUS_TRACE		BIT(55)
#define STATUS_LBR_FROZEN	BIT(58)
#define STATUS_COUNTERS_FROZEN	BIT(59)
#define STATUS_ENCLAVE		BIT(60)
#define STATUS_UNCORE		BIT(61)
#define STATUS_BUFFER		BIT(62)
#define STATUS_CHANGED		BIT(63)
#define STATUS_OTHER_V2		(STATUS_UNCORE | STATUS_BUFFER | STATUS_CHANGED)
#define STATUS_OTHER_V4		(STATUS_TRACE | STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN | \
				 STATUS_ENCLAVE)
#define IN_USE_INTERRUPT	BIT(63)

/* A fixed counter's four bits of IA32_FIXED_CTR_CTRL. */
#define FIXED_KERNEL		1
#define FIXED_USER		2
#define FIXED_ANY_THREAD	4
#define FIXED_INTERRUPT		8

static bool selector(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t valid = UINT32_MAX;

	if (cpu->shape.version < 3)
		valid &= ~SEL_ANY_THREAD;
	if (cpu->faults.force_abort.on)
		valid |= SEL_IN_TX;
	if (profile->extended_leaf)
		valid |= SEL_EQUAL | 0xffULL << SEL_UMASK2_SHIFT;
	if (!counter_exists(cpu, index) || (write && *value & ~valid))
		return false;
	if (write)
		counter_select(cpu, index, *value);
	else
		*value = cpu->counter[index].selector;
	return true;
}

static bool whole_counter(struct cpu *cpu, unsigned int counter, uint64_t *value, bool write)
{
	if (!counter_exists(cpu, counter) || (write && *value & ~low_bits(cpu->shape.width)))
		return false;
	if (write)
		counter_write(cpu, counter, *value);
	else
		*value = counter_read(cpu, counter);
	return true;
}

/* A write ignores EDX, and extends the sign of EAX. */
static bool legacy_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (write)
		*value = (int64_t)(int32_t)*value & low_bits(cpu->shape.width);
	return whole_counter(cpu, index, value, write);
}

static bool alias_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return profile->full_width_writes && whole_counter(cpu, index, value, write);
}

static bool fixed_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return whole_counter(cpu, FIXED0 + index, value, write);
}

static bool v6_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 6 && whole_counter(cpu, index, value, write);
}

static bool v6_selector(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 6 && selector(cpu, index, value, write);
}

static bool v6_fixed_counter(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 6 && fixed_counter(cpu, index, value, write);
}

static bool fixed_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t field = cpu->shape.version >= 3 ? 0xf : 0xf & ~FIXED_ANY_THREAD, valid = 0;

	for_each_bit(i, cpu->shape.counters >> FIXED0)
		valid |= field << 4 * i;
	if (cpu->shape.version < 2 || !msr_plain(&cpu->fixed_control, valid, value, write))
		return false;

	for (unsigned int i = 0; write && i < MAX_FIXED; i++) {
		field = *value >> 4 * i;
		cpu->counter[FIXED0 + i].selector =
			(field & FIXED_KERNEL ? SEL_KERNEL | SEL_ENABLE : 0) |
			(field & FIXED_USER ? SEL_USER | SEL_ENABLE : 0) |
			(field & FIXED_INTERRUPT ? SEL_INTERRUPT : 0);
	}
	return true;
}

static bool global_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t valid = cpu->shape.counters | (cpu->core->metrics ? GLOBAL_METRICS : 0);

	return cpu->shape.version >= 2 && msr_plain(&cpu->global_control, valid, value, write);
}

static bool global_status(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->shape.version >= 2 && !write && msr_plain(&cpu->global_status, 0, value, false);
}

static uint64_t status_bits(const struct cpu *cpu)
{
	return cpu->shape.counters | STATUS_OTHER_V2 | (cpu->core->metrics ? GLOBAL_METRICS : 0) |
	       (cpu->shape.version >= 4 ? STATUS_OTHER_V4 : 0);
}

static bool status_reset(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t bits = 0;

	if (cpu->shape.version < 2 || !msr_plain(&bits, status_bits(cpu), value, write))
		return false;
	cpu->global_status &= ~bits;
	return true;
}

static bool status_set(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t bits = 0;

	if (cpu->shape.version < 4 || !msr_plain(&bits, status_bits(cpu), value, write))
		return false;
	cpu->global_status |= bits;
	return true;
}

static bool in_use(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (cpu->shape.version < 4 || write)
		return false;
	*value = 0;
	for_each_bit(i, cpu->shape.counters) {
		if (cpu->counter[i].selector & (i < FIXED0 ? 0xff : SEL_ENABLE))
			*value |= BIT(i);
		if (cpu->counter[i].selector & SEL_INTERRUPT)
			*value |= IN_USE_INTERRUPT;
	}
	return true;
}

static bool capabilities(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	*value = (profile->full_width_writes ? CAP_FULL_WIDTH : 0) |
		 (cpu->core->metrics ? CAP_METRICS : 0);
	return !write;
}

static bool offcore(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t valid = cpu->core->offcore_valid[index];

	if (!valid || !msr_plain(&cpu->offcore[index], valid, value, write))
		return false;
	if (write)
		sibling_publish_offcore(cpu);
	return true;
}

static bool frontend(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t valid = cpu->core->frontend_valid;

	return valid && msr_plain(&cpu->frontend, valid, value, write);
}

static bool load_latency(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return msr_plain(&cpu->load_latency, UINT16_MAX, value, write);
}

/* There is no PEBS, but Nehalem's erratum sequence writes this register regardless. */
static bool pebs_enable(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return msr_plain(&cpu->pebs_enable, UINT64_MAX, value, write);
}

static bool metrics(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (!cpu->core->metrics)
		return false;
	if (write)
		fractions_write(cpu, *value);
	else
		*value = fractions_read(cpu);
	return true;
}

static bool force_abort(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	return cpu->faults.force_abort.on && msr_plain(&cpu->force_abort, 1, value, write);
}

const struct msr_bank intel_msrs[] = {
	{ "IA32_PERFEVTSEL", 0x186, MAX_GENERAL, 1, selector, 0 },
	{ "IA32_PMC", 0xc1, MAX_GENERAL, 1, legacy_counter, 0 },
	{ "IA32_A_PMC", 0x4c1, MAX_GENERAL, 1, alias_counter, 0 },
	{ "IA32_FIXED_CTR", 0x309, MAX_FIXED, 1, fixed_counter, 0 },
	{ "IA32_FIXED_CTR_CTRL", 0x38d, 1, 1, fixed_control, 0 },
	{ "IA32_PERF_GLOBAL_STATUS", 0x38e, 1, 1, global_status, 0 },
	{ "IA32_PERF_GLOBAL_CTRL", 0x38f, 1, 1, global_control, 0 },
	{ "IA32_PERF_GLOBAL_STATUS_RESET", 0x390, 1, 1, status_reset, 0 },
	{ "IA32_PERF_GLOBAL_STATUS_SET", 0x391, 1, 1, status_set, 0 },
	{ "IA32_PERF_GLOBAL_INUSE", 0x392, 1, 1, in_use, 0 },
	{ "PERF_METRICS", 0x329, 1, 1, metrics, 0 },
	{ "IA32_PERF_CAPABILITIES", 0x345, 1, 1, capabilities, 0 },
	{ "IA32_PMC_GP_CTR", 0x1900, MAX_GENERAL, 4, v6_counter, 0 },
	{ "IA32_PMC_GP_CFG_A", 0x1901, MAX_GENERAL, 4, v6_selector, 0 },
	{ "IA32_PMC_FX_CTR", 0x1980, MAX_FIXED, 4, v6_fixed_counter, 0 },
	{ "MSR_OFFCORE_RSP", 0x1a6, 2, 1, offcore, 0 },
	{ "IA32_PEBS_ENABLE", 0x3f1, 1, 1, pebs_enable, 0 },
	{ "MSR_PEBS_LD_LAT", 0x3f6, 1, 1, load_latency, 0 },
	{ "MSR_PEBS_FRONTEND", 0x3f7, 1, 1, frontend, 0 },
	{ "MSR_TSX_FORCE_ABORT", 0x10f, 1, 1, force_abort, 0 },
	{ 0 }
};
