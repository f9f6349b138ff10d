// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing locks IBS, and perf writes the control registers without looking. So each write
 * of ours follows a comparison with what we wrote last, and after a mismatch the unit is
 * left to its new owner. An owner with the very same settings cannot be told from us.
 *
 * The kernel routes the interrupt at boot, hotplug and resume; that is not ours to change.
 */
#include <linux/bitfield.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "hw/ibs.h"
#include "hw/msr.h"

#define IBS_MSR_FETCH_CTL	0xc0011030
#define IBS_MSR_FETCH_LINEAR	0xc0011031
#define IBS_MSR_FETCH_PHYSICAL	0xc0011032
#define IBS_MSR_OP_CTL		0xc0011033
#define IBS_MSR_OP_RIP		0xc0011034
#define IBS_MSR_OP_DATA		0xc0011035
#define IBS_MSR_OP_DATA2	0xc0011036
#define IBS_MSR_OP_DATA3	0xc0011037
#define IBS_MSR_DC_LINEAR	0xc0011038
#define IBS_MSR_DC_PHYSICAL	0xc0011039
#define IBS_MSR_CONTROL		0xc001103a
#define IBS_MSR_BRANCH_TARGET	0xc001103b
#define IBS_MSR_FETCH_CTL_EXTD	0xc001103c

#define CONTROL_LVT_VALID	BIT_ULL(8)

#define MAX_COUNT		GENMASK_ULL(15, 0)	/* bits 19:4 of the period, in both units */
#define SHORT_PERIOD		GENMASK(19, 4)

#define OP_L3_MISS_ONLY		BIT_ULL(16)
#define OP_ENABLE		BIT_ULL(17)
#define OP_VALID		BIT_ULL(18)
#define OP_DISPATCHED		BIT_ULL(19)
#define OP_MAX_COUNT_EXT	GENMASK_ULL(26, 20)	/* those bits of the period, in place */
#define OP_COUNT		GENMASK_ULL(58, 32)
#define OP_COUNT_SHORT		GENMASK_ULL(51, 32)
#define OP_COUNT_RANDOM		GENMASK_ULL(38, 32)

#define DATA_BRANCH		BIT_ULL(37)
#define DATA_RIP_INVALID	BIT_ULL(38)

#define DATA3_LOAD		BIT_ULL(0)
#define DATA3_STORE		BIT_ULL(1)
#define DATA3_MISS		BIT_ULL(7)
#define DATA3_LINEAR_VALID	BIT_ULL(17)
#define DATA3_PHYSICAL_VALID	BIT_ULL(18)
#define DATA3_PREFETCH		BIT_ULL(21)
#define DATA3_LATENCY		GENMASK_ULL(47, 32)

#define FETCH_COUNT		GENMASK_ULL(31, 16)	/* in steps of 16 */
#define FETCH_LATENCY		GENMASK_ULL(47, 32)
#define FETCH_ENABLE		BIT_ULL(48)
#define FETCH_VALID		BIT_ULL(49)
#define FETCH_MISS		BIT_ULL(51)
#define FETCH_PHYSICAL_VALID	BIT_ULL(52)
#define FETCH_RANDOM		BIT_ULL(57)
#define FETCH_L3_MISS_ONLY	BIT_ULL(59)

#define FILTERS		(PMCSHIM_SAMPLE_LOADS | PMCSHIM_SAMPLE_STORES | PMCSHIM_SAMPLE_MISSES)

static bool forbidden(const struct pmcshim_ibs_config *config, u64 address)
{
	return (s64)address < 0 && !config->kernel;
}

static u64 op_encode(const struct pmcshim_ibs_config *config, u32 period, u32 done)
{
	u64 ctl = (period & SHORT_PERIOD) >> 4 | (period & OP_MAX_COUNT_EXT);

	if (likely(config->caps & PMCSHIM_IBS_CAP_RW_COUNT))
		ctl |= FIELD_PREP(OP_COUNT, done);
	return ctl;
}

static u32 op_done(const struct pmcshim_ibs_config *config, u64 ctl)
{
	if (!(config->caps & PMCSHIM_IBS_CAP_RW_COUNT))
		return 0;
	return config->caps & PMCSHIM_IBS_CAP_LONG_PERIOD ? FIELD_GET(OP_COUNT, ctl) :
							    FIELD_GET(OP_COUNT_SHORT, ctl);
}

static bool op_wanted(const struct pmcshim_ibs_config *config, u64 data3)
{
	const u64 kinds = (config->flags & PMCSHIM_SAMPLE_LOADS ? DATA3_LOAD : 0) |
			  (config->flags & PMCSHIM_SAMPLE_STORES ? DATA3_STORE : 0);

	if (kinds && !(data3 & kinds))
		return false;
	if ((config->flags & PMCSHIM_SAMPLE_MISSES) &&
	    !((data3 & (DATA3_LOAD | DATA3_STORE)) && (data3 & DATA3_MISS)))
		return false;
	/* The latency means something only for a demand load that missed. */
	return !config->min_latency ||
	       ((data3 & (DATA3_LOAD | DATA3_MISS | DATA3_PREFETCH)) == (DATA3_LOAD | DATA3_MISS) &&
		FIELD_GET(DATA3_LATENCY, data3) >= config->min_latency);
}

/* This and fetch_collect() return false if the sample is filtered out. */
static __always_inline bool op_collect(const struct pmcshim_ibs_config *config, u64 ctl,
				       struct pmcshim_ibs_sample *sample, int *err)
{
	u64 data, data3 = msr_get(IBS_MSR_OP_DATA3, err);
	u64 rip = 0, linear = 0, physical = 0, target = 0;
	u64 *regs = sample->regs;

	/* Erratum 718: some bits of this register stay set from one sample to the next. */
	if (unlikely(config->quirks & PMCSHIM_QUIRK_IBS_718))
		msr_put(IBS_MSR_OP_DATA3, 0, err);
	if (unlikely(config->filters) && !op_wanted(config, data3))
		return false;

	data = msr_get(IBS_MSR_OP_DATA, err);
	if (likely(!(data & DATA_RIP_INVALID)) || !(config->caps & PMCSHIM_IBS_CAP_RIP_INVALID))
		rip = msr_get(IBS_MSR_OP_RIP, err);
	if (data3 & DATA3_LINEAR_VALID)
		linear = msr_get(IBS_MSR_DC_LINEAR, err);
	if (likely(!(config->flags & PMCSHIM_SAMPLE_PHYSICAL)))
		data3 &= ~DATA3_PHYSICAL_VALID;
	if (data3 & DATA3_PHYSICAL_VALID)
		physical = msr_get(IBS_MSR_DC_PHYSICAL, err);
	if ((config->caps & PMCSHIM_IBS_CAP_BRANCH_TARGET) && (data & DATA_BRANCH))
		target = msr_get(IBS_MSR_BRANCH_TARGET, err);

	regs[PMCSHIM_IBS_OP_CTL] = ctl;
	regs[PMCSHIM_IBS_OP_RIP] = rip;
	regs[PMCSHIM_IBS_OP_DATA] = data;
	regs[PMCSHIM_IBS_OP_DATA2] = data3 & DATA3_LOAD ? msr_get(IBS_MSR_OP_DATA2, err) : 0;
	regs[PMCSHIM_IBS_OP_DATA3] = data3;
	regs[PMCSHIM_IBS_OP_LINEAR] = linear;
	regs[PMCSHIM_IBS_OP_PHYSICAL] = physical;
	regs[PMCSHIM_IBS_OP_TARGET] = target;
	sample->ip = rip;
	sample->data_address = linear;
	/* A user instruction can touch the kernel too: SYSCALL's target, a descriptor table. */
	return likely(!forbidden(config, rip | linear | target));
}

static u64 fetch_encode(const struct pmcshim_ibs_config *config, u32 period, u32 done)
{
	return period >> 4 | FIELD_PREP(FETCH_COUNT, done >> 4);
}

static u32 fetch_done(const struct pmcshim_ibs_config *config, u64 ctl)
{
	return FIELD_GET(FETCH_COUNT, ctl) << 4;
}

static __always_inline bool fetch_collect(const struct pmcshim_ibs_config *config, u64 ctl,
					  struct pmcshim_ibs_sample *sample, int *err)
{
	u64 *regs = sample->regs;
	u64 linear;

	if ((config->flags & PMCSHIM_SAMPLE_MISSES) && !(ctl & FETCH_MISS))
		return false;
	if (FIELD_GET(FETCH_LATENCY, ctl) < config->min_latency)
		return false;
	linear = msr_get(IBS_MSR_FETCH_LINEAR, err);
	if (!linear && (config->quirks & PMCSHIM_QUIRK_IBS_1197))
		return false;
	if (!(config->flags & PMCSHIM_SAMPLE_PHYSICAL))
		ctl &= ~FETCH_PHYSICAL_VALID;

	regs[PMCSHIM_IBS_FETCH_CTL] = ctl;
	regs[PMCSHIM_IBS_FETCH_LINEAR] = linear;
	regs[PMCSHIM_IBS_FETCH_PHYSICAL] =
		ctl & FETCH_PHYSICAL_VALID ? msr_get(IBS_MSR_FETCH_PHYSICAL, err) : 0;
	regs[PMCSHIM_IBS_FETCH_CTL_EXTD] =
		config->caps & PMCSHIM_IBS_CAP_FETCH_EXTD ?
		msr_get(IBS_MSR_FETCH_CTL_EXTD, err) : 0;
	sample->ip = linear;
	sample->data_address = 0;
	return !forbidden(config, linear);
}

const struct pmcshim_ibs_unit pmcshim_ibs_op = {
	.ctl_msr = IBS_MSR_OP_CTL,
	.cap = PMCSHIM_IBS_CAP_OP,
	.enable = OP_ENABLE,
	.valid = OP_VALID,
	.settings = MAX_COUNT | OP_MAX_COUNT_EXT | OP_L3_MISS_ONLY | OP_DISPATCHED | OP_ENABLE,
	.counts = MAX_COUNT | OP_MAX_COUNT_EXT | OP_COUNT,
	.encode = op_encode,
	.done = op_done,
};

const struct pmcshim_ibs_unit pmcshim_ibs_fetch = {
	.ctl_msr = IBS_MSR_FETCH_CTL,
	.cap = PMCSHIM_IBS_CAP_FETCH,
	.enable = FETCH_ENABLE,
	.valid = FETCH_VALID,
	.settings = MAX_COUNT | FETCH_RANDOM | FETCH_L3_MISS_ONLY | FETCH_ENABLE,
	.counts = MAX_COUNT | FETCH_COUNT,
	.encode = fetch_encode,
	.done = fetch_done,
};

/* Has the kernel given IBS an interrupt vector? */
bool pmcshim_ibs_wired(void)
{
	int err = 0;

	return get_ibs_caps() && (msr_get(IBS_MSR_CONTROL, &err) & CONTROL_LVT_VALID) && !err;
}

bool pmcshim_ibs_running(const struct pmcshim_ibs_unit *unit)
{
	int err = 0;

	return (msr_get(unit->ctl_msr, &err) & unit->enable) && !err;
}

enum pmcshim_reason pmcshim_ibs_configure(struct pmcshim_ibs_config *config,
					  const struct pmcshim_pmu *pmu,
					  const struct pmcshim_event *event,
					  const struct pmcshim_sampling *sampling)
{
	const u32 op_only = PMCSHIM_SAMPLE_CYCLES | PMCSHIM_SAMPLE_LOADS | PMCSHIM_SAMPLE_STORES;
	const bool op = event->type == PMCSHIM_EVENT_IBS_OP;
	const u32 flags = sampling->flags, caps = pmu->core.ibs;

	*config = (struct pmcshim_ibs_config){
		.unit = op ? &pmcshim_ibs_op : &pmcshim_ibs_fetch,
		.caps = caps,
		.quirks = pmu->quirks,
		.flags = flags,
		.min_latency = sampling->min_latency,
		.filters = (sampling->flags & FILTERS) || sampling->min_latency,
		.max_period = SHORT_PERIOD,
		.kernel = event->flags & PMCSHIM_EVENT_KERNEL,
	};
	if (flags & (op ? PMCSHIM_SAMPLE_RANDOM : op_only))
		return PMCSHIM_REASON_MALFORMED;
	if (!(caps & config->unit->cap))
		return PMCSHIM_REASON_NO_IBS;
	if (flags & PMCSHIM_SAMPLE_L3_MISS) {
		if (!(caps & PMCSHIM_IBS_CAP_ZEN4))
			return PMCSHIM_REASON_NO_L3_FILTER;
		config->mode |= op ? OP_L3_MISS_ONLY : FETCH_L3_MISS_ONLY;
	}
	if (op && !(flags & PMCSHIM_SAMPLE_CYCLES)) {
		if (!(caps & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
			return PMCSHIM_REASON_NO_DISPATCHED_OPS;
		config->mode |= OP_DISPATCHED;
	}
	if (op && (caps & PMCSHIM_IBS_CAP_LONG_PERIOD))
		config->max_period |= OP_MAX_COUNT_EXT;
	if (flags & PMCSHIM_SAMPLE_RANDOM)
		config->mode |= FETCH_RANDOM;
	/* Erratum 1238: this CPU's instruction-cache miss bit cannot be trusted. */
	if (!op && (flags & PMCSHIM_SAMPLE_MISSES) && (pmu->quirks & PMCSHIM_QUIRK_IBS_1238))
		return PMCSHIM_REASON_ERRATUM;
	return PMCSHIM_REASON_NONE;
}

static __always_inline bool write_ctl(const struct pmcshim_ibs_config *config,
				      struct pmcshim_ibs_state *state, u64 ctl)
{
	const struct pmcshim_ibs_unit *unit = config->unit;
	int err = 0;

	ctl |= config->mode | unit->enable;
	state->shadow = ctl & unit->settings;
	/* On these, the fetch count restarts only when the enable bit rises. */
	if (unit == &pmcshim_ibs_fetch && (config->quirks & PMCSHIM_QUIRK_IBS_FETCH_RESET))
		msr_put(unit->ctl_msr, ctl & ~unit->enable, &err);
	msr_put(unit->ctl_msr, ctl, &err);
	if (unlikely(err))
		msr_restore(unit->ctl_msr, state->saved);
	return !err;
}

/* Check that the unit is idle, and note its state. */
bool pmcshim_ibs_take(const struct pmcshim_ibs_config *config, struct pmcshim_ibs_state *state)
{
	const struct pmcshim_ibs_unit *unit = config->unit;
	int err = 0;

	state->saved = msr_get(unit->ctl_msr, &err) & (unit->settings | unit->counts);
	state->shadow = 0;
	return !err && !(state->saved & unit->enable);
}

/* @done is how much of @period had passed when the unit last stopped. */
bool pmcshim_ibs_start(const struct pmcshim_ibs_config *config, struct pmcshim_ibs_state *state,
		       u32 period, u32 done)
{
	/* The hardware tags when the count meets the period, so it must start below it. */
	done = min(done, period - PMCSHIM_IBS_PERIOD_STEP);
	return write_ctl(config, state, config->unit->encode(config, period, done));
}

static __always_inline bool read_ctl(const struct pmcshim_ibs_config *config,
				     struct pmcshim_ibs_state *state)
{
	int err = 0;

	state->seen = msr_get(config->unit->ctl_msr, &err);
	/* One fault must not leave a unit of ours running with nobody to stop it. */
	if (unlikely(err)) {
		err = 0;
		state->seen = msr_get(config->unit->ctl_msr, &err);
	}
	return !err && (state->seen & config->unit->settings) == state->shadow;
}

bool pmcshim_ibs_stop(const struct pmcshim_ibs_config *config, struct pmcshim_ibs_state *state,
		      u32 *done)
{
	const struct pmcshim_ibs_unit *unit = config->unit;

	if (!read_ctl(config, state))
		return false;
	*done = state->seen & unit->valid ? 0 : unit->done(config, state->seen);
	/* Erratum 420: the unit may tag again as it stops, unless its counts are cleared first. */
	if (config->quirks & PMCSHIM_QUIRK_IBS_420)
		msr_restore(unit->ctl_msr, state->shadow & ~unit->counts);
	msr_restore(unit->ctl_msr, state->saved);
	return true;
}

/* After a sample, kept or not, the unit waits for pmcshim_ibs_rearm() or pmcshim_ibs_stop(). */
enum pmcshim_ibs_status pmcshim_ibs_collect(const struct pmcshim_ibs_config *config,
					    struct pmcshim_ibs_state *state,
					    struct pmcshim_ibs_sample *sample)
{
	int err = 0;
	bool kept;

	if (!read_ctl(config, state))
		return PMCSHIM_IBS_TAKEN_OVER;
	if (!(state->seen & config->unit->valid))
		return PMCSHIM_IBS_NOTHING;
	if (config->unit == &pmcshim_ibs_op)
		kept = op_collect(config, state->seen, sample, &err);
	else
		kept = fetch_collect(config, state->seen, sample, &err);
	if (err)
		return PMCSHIM_IBS_FAULTED;
	return kept ? PMCSHIM_IBS_KEPT : PMCSHIM_IBS_FILTERED;
}

bool pmcshim_ibs_rearm(const struct pmcshim_ibs_config *config, struct pmcshim_ibs_state *state,
		       u32 period)
{
	if (config->unit == &pmcshim_ibs_fetch)
		return write_ctl(config, state, fetch_encode(config, period, 0));
	/* The hardware has put a random number in the op count, to break lock-step with loops. */
	return write_ctl(config, state,
			 op_encode(config, period, FIELD_GET(OP_COUNT_RANDOM, state->seen)));
}
