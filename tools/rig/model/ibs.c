// SPDX-License-Identifier: MIT
/*
 * AMD's instruction-based sampling. An instruction is one op, and so is each round of a REP.
 * When the op counter has reached its maximum, the next op is tagged. Counting cycles therefore
 * favours whatever follows a slow instruction, and counting ops does not.
 */
#include <string.h>

#include "apic.h"
#include "ibs.h"
#include "nmi.h"

#define FETCH_MAX_COUNT		0xffffULL
#define FETCH_COUNT_SHIFT	16
#define FETCH_LATENCY_SHIFT	32
#define FETCH_ENABLE		BIT(48)
#define FETCH_VALID		BIT(49)
#define FETCH_COMPLETE		BIT(50)
#define FETCH_IC_MISS		BIT(51)
#define FETCH_PHYSICAL_VALID	BIT(52)
#define FETCH_L1_TLB_MISS	BIT(55)
#define FETCH_L2_TLB_MISS	BIT(56)
#define FETCH_RANDOMIZE		BIT(57)
#define FETCH_L2_MISS		BIT(58)
#define FETCH_L3_MISS_ONLY	BIT(59)
#define FETCH_L3_MISS		BIT(61)

#define OP_MAX_COUNT		0xffffULL
#define OP_L3_MISS_ONLY		BIT(16)
#define OP_ENABLE		BIT(17)
#define OP_VALID		BIT(18)
#define OP_COUNT_OPS		BIT(19)
#define OP_MAX_COUNT_EXTENSION	0x7f00000ULL
#define OP_COUNT_SHIFT		32
#define OP_COUNT_BITS		20
#define OP_LONG_COUNT_BITS	27
#define OP_RANDOM_BITS		7
#define OP_THRESHOLD_SHIFT	59
#define OP_THRESHOLD		(0xfULL << OP_THRESHOLD_SHIFT)
#define OP_LATENCY_FILTER	BIT(63)
#define OP_LATENCY_STEP		128

#define DATA_TAG_TO_RETIRE_SHIFT 16
#define DATA_RETURN		BIT(34)
#define DATA_TAKEN		BIT(35)
#define DATA_MISPREDICTED	BIT(36)
#define DATA_BRANCH		BIT(37)
#define DATA_RIP_INVALID	BIT(38)
#define DATA_MICROCODE		BIT(40)

#define SOURCE_L3		1
#define SOURCE_L3_ZEN3		2	/* and earlier Zens */
#define SOURCE_DRAM		3

#define DATA3_LOAD		BIT(0)
#define DATA3_STORE		BIT(1)
#define DATA3_L1_TLB_MISS	BIT(2)
#define DATA3_L2_TLB_MISS	BIT(3)
#define DATA3_DC_MISS		BIT(7)
#define DATA3_MISALIGNED	BIT(8)
#define DATA3_LOCKED		BIT(15)
#define DATA3_LINEAR_VALID	BIT(17)
#define DATA3_PHYSICAL_VALID	BIT(18)
#define DATA3_L2_MISS		BIT(20)
#define DATA3_WIDTH_SHIFT	22
#define DATA3_LATENCY_SHIFT	32
#define DATA3_TLB_LATENCY_SHIFT	48

#define CTL2_DISABLE		BIT(0)

#define PIPELINE_CYCLES		6
#define MIN_PERIOD		16

static bool has(const struct cpu *cpu, uint64_t capability)
{
	return cpu->shape.ibs_caps & capability;
}

static bool is_zen(void)
{
	return profile->family >= 0x17;
}

/* A counter stands still while its sample waits to be read. */
static void update_running(struct ibs *ibs)
{
	ibs->op_running = (ibs->reg[OP_CTL] & (OP_ENABLE | OP_VALID)) == OP_ENABLE &&
			  !(ibs->reg[OP_CTL2] & CTL2_DISABLE);
	ibs->fetch_running = (ibs->reg[FETCH_CTL] & (FETCH_ENABLE | FETCH_VALID)) == FETCH_ENABLE &&
			     !(ibs->reg[FETCH_CTL2] & CTL2_DISABLE);
}

/* What a register holds when its valid bit is clear. */
static uint64_t undefined(struct cpu *cpu)
{
	return cpu->faults.ibs_junk.on ? cpu_random(cpu) : 0;
}

/* With junk asked for, some samples also lose fields that they would have had. */
static bool spoiled(struct cpu *cpu)
{
	return cpu->faults.ibs_junk.on && cpu_random(cpu) % 8 == 0;
}

static void tag_branch(struct cpu *cpu, const struct op *op)
{
	uint64_t *reg = cpu->ibs.reg;

	reg[OP_DATA] |= DATA_BRANCH | (op->taken ? DATA_TAKEN : 0) |
			(op->mispredicted ? DATA_MISPREDICTED : 0) |
			(op->insn->branch == BR_RETURN ? DATA_RETURN : 0);
	reg[BRANCH_TARGET] = op->next_pc;
}

static void tag_addresses(struct cpu *cpu, uint64_t linear)
{
	uint64_t physical = host->physical(cpu->vcpu, linear);
	uint64_t *reg = cpu->ibs.reg;

	reg[OP_DATA3] |= DATA3_LINEAR_VALID;
	reg[DC_LINEAR] = linear;
	if (physical != UINT64_MAX) {
		reg[OP_DATA3] |= DATA3_PHYSICAL_VALID;
		reg[DC_PHYSICAL] = physical;
	}
}

static unsigned int data_source(const struct cpu *cpu, enum level level)
{
	static const unsigned int usual[LEVELS] = { [IN_L3] = SOURCE_L3, [IN_DRAM] = SOURCE_DRAM };
	static const unsigned int zen3[LEVELS] = { [IN_L3] = SOURCE_L3_ZEN3,
						   [IN_DRAM] = SOURCE_DRAM };

	return is_zen() && !has(cpu, IBS_ZEN4) ? zen3[level] : usual[level];
}

static void tag_access(struct cpu *cpu, const struct op *op)
{
	unsigned int size = op->insn->size[op->loads ? LOAD : STORE];
	unsigned int log_size = 31 - __builtin_clz(size);
	const struct access *data = &op->data;
	uint64_t *reg = cpu->ibs.reg;

	reg[OP_DATA3] = (op->loads ? DATA3_LOAD : 0) | (op->stores ? DATA3_STORE : 0) |
			(data->tlb >= IN_STLB ? DATA3_L1_TLB_MISS : 0) |
			(data->tlb == WALKED ? DATA3_L2_TLB_MISS : 0) |
			(data->level > IN_L1 ? DATA3_DC_MISS : 0) |
			(data->address & low_bits(log_size) ? DATA3_MISALIGNED : 0) |
			(op->insn->flags & LOCKS ? DATA3_LOCKED : 0);
	if (is_zen())
		reg[OP_DATA3] |= (data->level > IN_L2 ? DATA3_L2_MISS : 0) |
				 (uint64_t)(log_size + 1) << DATA3_WIDTH_SHIFT |
				 (uint64_t)data->tlb_latency << DATA3_TLB_LATENCY_SHIFT;
	if (!spoiled(cpu))
		tag_addresses(cpu, data->address);

	/* Only a load that misses has a latency and a source. */
	if (!op->loads || data->level == IN_L1) {
		reg[OP_DATA3] |= (undefined(cpu) & UINT16_MAX) << DATA3_LATENCY_SHIFT;
		return;
	}
	reg[OP_DATA3] |= (uint64_t)data->latency << DATA3_LATENCY_SHIFT;
	reg[OP_DATA2] = data_source(cpu, data->level);
}

static void tag(struct cpu *cpu, const struct op *op)
{
	uint64_t *reg = cpu->ibs.reg;

	reg[OP_RIP] = op->pc;
	reg[OP_DATA] = (uint64_t)(PIPELINE_CYCLES + op->cycles) << DATA_TAG_TO_RETIRE_SHIFT | 1;
	reg[OP_DATA2] = undefined(cpu) & 7;
	reg[OP_DATA3] = 0;
	reg[DC_LINEAR] = undefined(cpu);
	reg[DC_PHYSICAL] = undefined(cpu);
	reg[BRANCH_TARGET] = undefined(cpu);

	if (op->insn->flags & REPEATS && is_zen())
		reg[OP_DATA] |= DATA_MICROCODE;
	if (has(cpu, IBS_RIP_CHECK) && spoiled(cpu)) {
		reg[OP_DATA] |= DATA_RIP_INVALID;
		reg[OP_RIP] = undefined(cpu);
	}
	if (op->insn->branch != BRANCHES)
		tag_branch(cpu, op);
	if (op->loads || op->stores)
		tag_access(cpu, op);
}

static bool passes_latency_filter(uint64_t control, const struct op *op)
{
	uint64_t steps = ((control & OP_THRESHOLD) >> OP_THRESHOLD_SHIFT) + 1;

	/* Linux always sets both filters there. What silicon does with this one alone is a guess. */
	if (profile->ibs_latency_needs_l3 && !(control & OP_L3_MISS_ONLY))
		return true;
	return !(control & OP_LATENCY_FILTER) ||
	       (op->loads && op->data.level > IN_L1 && op->data.latency > steps * OP_LATENCY_STEP);
}

void ibs_op(struct cpu *cpu, const struct op *op)
{
	struct ibs *ibs = &cpu->ibs;
	uint64_t control = ibs->reg[OP_CTL];
	uint32_t period = (control & OP_MAX_COUNT) << 4 | (control & OP_MAX_COUNT_EXTENSION);
	bool by_ops = control & OP_COUNT_OPS && !cpu->faults.ibs_uneven.on;

	if (period < MIN_PERIOD)
		return;
	if (ibs->op_count < period) {
		ibs->op_count = min(period, ibs->op_count + (by_ops ? 1 : op->cycles));
		return;
	}
	ibs->op_count = cpu_random(cpu) & low_bits(OP_RANDOM_BITS);
	if ((control & OP_L3_MISS_ONLY && op->data.level != IN_DRAM) ||
	    !passes_latency_filter(control, op))
		return;
	tag(cpu, op);
	ibs->reg[OP_CTL] |= OP_VALID;
	update_running(ibs);
	nmi_request(cpu, FROM_IBS);
}

static uint32_t fetch_start(struct cpu *cpu)
{
	return cpu->ibs.reg[FETCH_CTL] & FETCH_RANDOMIZE ? cpu_random(cpu) & 0xf : 0;
}

void ibs_fetch(struct cpu *cpu, const struct access *fetch)
{
	struct ibs *ibs = &cpu->ibs;
	uint64_t *reg = ibs->reg, physical;
	uint32_t period = (reg[FETCH_CTL] & FETCH_MAX_COUNT) << 4;
	uint64_t latency = memory_load_latency(fetch->level) + fetch->tlb_latency;

	if (period < MIN_PERIOD || ++ibs->fetch_count < period)
		return;
	if (reg[FETCH_CTL] & FETCH_L3_MISS_ONLY && fetch->level != IN_DRAM) {
		ibs->fetch_count = fetch_start(cpu);
		return;
	}
	physical = spoiled(cpu) ? UINT64_MAX : host->physical(cpu->vcpu, fetch->address);
	reg[FETCH_CTL] |= FETCH_VALID | FETCH_COMPLETE | latency << FETCH_LATENCY_SHIFT |
			  (fetch->level > IN_L1 ? FETCH_IC_MISS : 0) |
			  (fetch->level > IN_L2 && is_zen() ? FETCH_L2_MISS : 0) |
			  (fetch->level > IN_L3 && has(cpu, IBS_ZEN4) ? FETCH_L3_MISS : 0) |
			  (fetch->tlb >= IN_STLB ? FETCH_L1_TLB_MISS : 0) |
			  (fetch->tlb == WALKED ? FETCH_L2_TLB_MISS : 0) |
			  (physical != UINT64_MAX ? FETCH_PHYSICAL_VALID : 0);
	reg[FETCH_LINEAR] = fetch->address;
	reg[FETCH_PHYSICAL] = physical != UINT64_MAX ? physical : undefined(cpu);
	reg[FETCH_CTL_EXTENDED] = fetch->tlb_latency;
	update_running(ibs);
	nmi_request(cpu, FROM_IBS);
}

void ibs_wipe(struct cpu *cpu)
{
	memset(cpu->ibs.reg, 0, sizeof(cpu->ibs.reg));
	cpu->ibs.op_count = 0;
	cpu->ibs.fetch_count = 0;
	update_running(&cpu->ibs);
}

static bool fetch_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	uint64_t writable = FETCH_MAX_COUNT | FETCH_ENABLE | FETCH_VALID | FETCH_RANDOMIZE |
			    (has(cpu, IBS_ZEN4) ? FETCH_L3_MISS_ONLY : 0);
	struct ibs *ibs = &cpu->ibs;

	if (!has(cpu, IBS_FETCH))
		return false;
	if (!write) {
		*value = ibs->reg[FETCH_CTL] |
			 (ibs->fetch_count >> 4 & FETCH_MAX_COUNT) << FETCH_COUNT_SHIFT;
		return true;
	}
	ibs->reg[FETCH_CTL] = *value & writable;
	ibs->fetch_count = (*value >> FETCH_COUNT_SHIFT & FETCH_MAX_COUNT) << 4 | fetch_start(cpu);
	update_running(ibs);
	return true;
}

static bool op_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	bool extended = has(cpu, IBS_COUNT_EXTENSION);
	uint64_t count = has(cpu, IBS_CURRENT_COUNT) ?
			 low_bits(extended ? OP_LONG_COUNT_BITS : OP_COUNT_BITS) : 0;
	uint64_t writable = OP_MAX_COUNT | OP_ENABLE | OP_VALID |
			    (has(cpu, IBS_COUNT_OPS) ? OP_COUNT_OPS : 0) |
			    (has(cpu, IBS_ZEN4) ? OP_L3_MISS_ONLY : 0) |
			    (has(cpu, IBS_LATENCY_FILTER) ? OP_LATENCY_FILTER | OP_THRESHOLD : 0) |
			    (extended ? OP_MAX_COUNT_EXTENSION : 0);
	struct ibs *ibs = &cpu->ibs;

	if (!has(cpu, IBS_OP))
		return false;
	if (!write) {
		*value = ibs->reg[OP_CTL] | (ibs->op_count & count) << OP_COUNT_SHIFT;
		return true;
	}
	ibs->reg[OP_CTL] = *value & writable;
	/* Where software cannot set the counter, hardware keeps only its random start. */
	ibs->op_count = count ? *value >> OP_COUNT_SHIFT & count :
				ibs->op_count & low_bits(OP_RANDOM_BITS);
	update_running(ibs);
	return true;
}

static bool second_control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	if (!has(cpu, IBS_SECOND_CONTROL) ||
	    !msr_plain(&cpu->ibs.reg[index], CTL2_DISABLE, value, write))
		return false;
	update_running(&cpu->ibs);
	return true;
}

static bool control(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	*value = apic_ibs_control(cpu);
	return has(cpu, IBS_FETCH | IBS_OP) && !write;
}

static bool data(struct cpu *cpu, unsigned int index, uint64_t *value, bool write)
{
	static const uint64_t needs[IBS_REGISTERS] = {
		[FETCH_LINEAR] = IBS_FETCH,
		[FETCH_PHYSICAL] = IBS_FETCH,
		[OP_RIP] = IBS_OP,
		[OP_DATA] = IBS_OP,
		[OP_DATA2] = IBS_OP,
		[OP_DATA3] = IBS_OP,
		[DC_LINEAR] = IBS_OP,
		[DC_PHYSICAL] = IBS_OP,
		[BRANCH_TARGET] = IBS_BRANCH_TARGET,
		[FETCH_CTL_EXTENDED] = IBS_FETCH_EXTENSION,
		[OP_DATA4] = IBS_DATA4,
	};

	return has(cpu, needs[index]) && msr_plain(&cpu->ibs.reg[index], UINT64_MAX, value, write);
}

const struct msr_bank ibs_msrs[] = {
	{ "IbsFetchCtl", 0xc0011030, 1, 1, fetch_control, 0 },
	{ "IbsFetchLinAd", 0xc0011031, 1, 1, data, FETCH_LINEAR },
	{ "IbsFetchPhysAd", 0xc0011032, 1, 1, data, FETCH_PHYSICAL },
	{ "IbsOpCtl", 0xc0011033, 1, 1, op_control, 0 },
	{ "IbsOpRip", 0xc0011034, 1, 1, data, OP_RIP },
	{ "IbsOpData", 0xc0011035, 1, 1, data, OP_DATA },
	{ "IbsOpData2", 0xc0011036, 1, 1, data, OP_DATA2 },
	{ "IbsOpData3", 0xc0011037, 1, 1, data, OP_DATA3 },
	{ "IbsDcLinAd", 0xc0011038, 1, 1, data, DC_LINEAR },
	{ "IbsDcPhysAd", 0xc0011039, 1, 1, data, DC_PHYSICAL },
	{ "IbsCtl", 0xc001103a, 1, 1, control, 0 },
	{ "IbsBrTarget", 0xc001103b, 1, 1, data, BRANCH_TARGET },
	{ "IbsFetchCtlExtd", 0xc001103c, 1, 1, data, FETCH_CTL_EXTENDED },
	{ "IbsOpData4", 0xc001103d, 1, 1, data, OP_DATA4 },
	{ "IbsOpCtl2", 0xc001103e, 1, 1, second_control, OP_CTL2 },
	{ "IbsFetchCtl2", 0xc001103f, 1, 1, second_control, FETCH_CTL2 },
	{ 0 }
};
