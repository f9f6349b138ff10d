// SPDX-License-Identifier: MIT
/* What a selector counts on a given counter. Like silicon, it counts 0 for what it lacks. */
#include "memory.h"
#include "selector.h"

#define BUS_RATIO	16
#define MERGE_EVENT	0xf000000ffULL

#define OFFCORE_READ	BIT(0)
#define OFFCORE_RFO	BIT(1)

static const struct event fixed_events[MAX_FIXED] = {
	{ .signals = INSNS },
	{ .signals = CYCLES },
	{ .signals = CYCLES },			/* the core runs at its reference frequency */
	{ .signals = CYCLES, .unit = SLOTS },
	{ .signals = MISSED(B_ALL), .unit = WASTED },
	{ .signals = SIG(SIG_FRONTEND_STALL), .unit = SLOTS },
	{ .signals = UOPS },
};

static signal_set offcore_signals(const struct core *core, uint64_t msr)
{
	const uint64_t request[STREAMS] = { OFFCORE_READ, OFFCORE_RFO, core->offcore_fetch };
	signal_set signals = 0;

	for (int stream = 0; stream < STREAMS; stream++) {
		if (!(msr & request[stream]))
			continue;
		if (msr & (core->offcore_any | core->offcore_l3))
			signals |= HIT(stream, IN_L3);
		if (msr & (core->offcore_any | core->offcore_dram))
			signals |= HIT(stream, IN_DRAM);
	}
	return signals;
}

static signal_set frontend_signals(uint64_t msr)
{
	switch (msr & 0xff) {
	case 0x01:	/* ANY_DSB_MISS */
	case 0x11:	/* DSB_MISS */
	case 0x12:	/* L1I_MISS */
	case 0x06:	/* LATENCY_GE_n */
		return REACH(FETCH, IN_L2);
	case 0x13:	/* L2_MISS */
		return REACH(FETCH, IN_L3);
	case 0x14:	/* ITLB_MISS */
		return TLB(FETCH, IN_STLB) | TLB(FETCH, WALKED);
	case 0x15:	/* STLB_MISS */
		return TLB(FETCH, WALKED);
	default:
		return 0;
	}
}

static signal_set slow_loads(uint64_t threshold)
{
	for (int level = 0; level < LEVELS; level++)
		if (memory_load_latency(level) > threshold)
			return REACH(LOAD, level);
	return 0;
}

static signal_set row_signals(const struct cpu *cpu, const struct event *row)
{
	if (row->flags & (OFFCORE0 | OFFCORE1))
		return offcore_signals(cpu->core, cpu->offcore[!(row->flags & OFFCORE0)]);
	if (row->flags & FRONTEND)
		return frontend_signals(cpu->frontend);
	if (row->flags & LATENCY)
		return slow_loads(cpu->load_latency);
	return row->signals;
}

static bool row_matches(const struct event *row, unsigned int code, unsigned int umask,
			unsigned int counter)
{
	if (row->code != code || (row->counters && !(row->counters & BIT(counter))))
		return false;
	if (row->flags & EXACT)
		return umask == row->umask;
	return (umask & (row->umask | row->filter)) == row->umask;
}

/* The union of the matching rows. */
static struct event look_up(const struct cpu *cpu, unsigned int code, unsigned int umask,
			    unsigned int counter)
{
	struct event found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cpu->core->events) && cpu->core->events[i]; i++) {
		for (const struct event *row = cpu->core->events[i]; row->code; row++) {
			if (!row_matches(row, code, umask, counter))
				continue;
			if (row->filter)
				found.signals &= row->signals;
			else
				found.signals |= row_signals(cpu, row);
			found.flags |= row->flags;
			if (row->unit != EACH)
				found.unit = row->unit;
		}
	}
	return found;
}

/* An occurrence of a signal adds @rate to an event in each of @cycles. */
struct weight {
	int cycles, rate;
};

static struct weight weigh(const struct cpu *cpu, enum unit unit, unsigned int signal)
{
	static const int lanes[FP_SHAPES] = { 1, 1, 4, 2, 8, 4 };
	int width = cpu->core->issue_width, fused;
	bool missed = SIG(signal) & MISSED(B_ALL);

	switch (unit) {
	case SLOTS:
		return (struct weight){ 1, width };
	case ISSUED:
	case WASTED:
		if (missed)
			return (struct weight){ unit == ISSUED ? WRONG_PATH_CYCLES : WASTED_CYCLES, width };
		break;
	case RECOVERY:
		return (struct weight){ RECOVERY_CYCLES, 1 };
	case BACKEND:
		return (struct weight){ signal == SIG_CYCLE ? 1 : missed ? -WASTED_CYCLES : -1,
					signal == SIG_UOP ? 1 : width };
	case IDLE:
		return (struct weight){ signal == SIG_UOP ? -1 : 1, 1 };
	case FMA_TWICE:
	case FLOPS:
		if (signal < SIG_SSE)
			break;
		fused = (signal - SIG_SSE) / FP_SHAPES == FP_FMA ? 2 : 1;
		return (struct weight){ 1, unit == FLOPS ? fused * lanes[(signal - SIG_SSE) % FP_SHAPES] :
							   fused };
	default:
		break;
	}
	return (struct weight){ 1, 1 };
}

static void add_term(struct sum *sum, unsigned int signal, int factor)
{
	sum->term[sum->terms].signal = signal;
	sum->term[sum->terms++].weight = factor;
}

/* Intel's equality flag asks for exactly the threshold. Inverted, it asks for less, but not 0. */
static bool meets_threshold(uint64_t selector, int rate, int threshold)
{
	if (!(selector & SEL_EQUAL))
		return rate >= threshold;
	return selector & SEL_INVERT ? rate < threshold : rate == threshold;
}

/*
 * A threshold counts the cycles in which an event grows by that much, and an edge counts each run of
 * them once. Instructions that overlap are one cycle's worth, and meet only a threshold of 1.
 */
static void compile(const struct cpu *cpu, const struct event *event, uint64_t selector,
		    struct sum *sum)
{
	int threshold = (uint8_t)(selector >> SEL_THRESHOLD_SHIFT);
	bool invert = threshold && selector & SEL_INVERT && !(selector & SEL_EQUAL);
	signal_set signals = event->signals;
	int sign = invert ? -1 : 1;

	sum->terms = 0;
	sum->divisor = event->unit == BUS_CLOCK ? BUS_RATIO : 1;
	if (invert && event->signals)
		add_term(sum, SIG_CYCLE, 1);
	if (threshold && meets_threshold(selector, 1, threshold) && signals & (INSNS | UOPS) &&
	    event->unit != IDLE)
		add_term(sum, SIG_OVERLAPPED, -sign);
	for (unsigned int signal = 0; signals; signal++, signals >>= 1) {
		struct weight weight;

		if (!(signals & 1))
			continue;
		weight = weigh(cpu, event->unit, signal);
		if (!threshold)
			add_term(sum, signal, weight.cycles * weight.rate);
		else if (meets_threshold(selector, weight.rate, threshold) || event->flags & STALL)
			add_term(sum, signal, sign * (selector & SEL_EDGE ? 1 : weight.cycles));
	}
}

static bool pair_reads_zero(const struct faults *faults, const struct event *event,
			    unsigned int code)
{
	if (setting_is(&faults->pair_zero, code))
		return true;
	return event->flags & ALONE && !setting_is(&faults->pair_overlaps, code) &&
	       !setting_is(&faults->pair_adds, code) && !setting_is(&faults->pair_adds, 0);
}

bool selector_is_merged(const struct cpu *cpu, unsigned int counter)
{
	const uint64_t merge = MERGE_EVENT | SEL_ENABLE;

	return profile->core_counters && counter % 2 == 0 &&
	       (cpu->counter[counter + 1].selector & merge) == merge;
}

void selector_compile(const struct cpu *cpu, unsigned int counter, struct sum sum[2])
{
	uint64_t selector = cpu->counter[counter].selector;
	unsigned int umask = selector >> SEL_UMASK_SHIFT & 0xff, lowest;
	unsigned int code = selector & 0xff;
	const struct faults *faults = &cpu->faults;
	struct event event, overlapping = { 0 };

	if (profile->vendor == AMD)
		code |= (selector >> SEL_CODE_HIGH_SHIFT & 0xf) << 8;
	else
		umask |= (selector >> SEL_UMASK2_SHIFT & 0xff) << 8;
	lowest = umask & -umask;
	event = counter >= FIXED0 ? fixed_events[counter - FIXED0] :
				    look_up(cpu, code, umask, counter);

	if (umask != lowest && pair_reads_zero(faults, &event, code)) {
		event.signals = 0;
	} else if (umask != lowest && setting_is(&faults->pair_overlaps, code)) {
		overlapping = look_up(cpu, code, lowest, counter);
		event.signals &= ~overlapping.signals;
	}
	if (counter < FIXED0 && setting_is(&faults->confine, code) &&
	    !(faults->confine.second & BIT(counter))) {
		event.signals = 0;
		overlapping.signals = 0;
	}
	compile(cpu, &event, selector, &sum[0]);
	compile(cpu, &overlapping, selector, &sum[1]);

	/* AMD only says that the count is then wrong. */
	if (event.flags & MERGED && !selector_is_merged(cpu, counter))
		sum[0].divisor = 2;
}
