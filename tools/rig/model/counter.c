// SPDX-License-Identifier: MIT
/*
 * Counters, of both vendors. Whoever changes what a counter counts calls counters_update() before
 * and counters_reprogram() after, or counter_select().
 */
#include "counter.h"
#include "fractions.h"
#include "kvm.h"
#include "nehalem.h"
#include "nmi.h"
#include "selector.h"
#include "sibling_leak.h"

#define MAX_RATE	32	/* no event adds more in a cycle */
#define LEAK_CYCLES	256	/* how soon a sibling sees a leak */
#define EVENT_FIELDS	0xf0000ffffULL	/* the code and the unit mask */
#define INSTRUCTIONS	0xc0
#define MERGE_SHIFT	48
#define TSX_COUNTER	3

static uint64_t total(const struct cpu *cpu, uint64_t selector, const struct sum *sum)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < sum->terms; i++) {
		uint64_t count = 0;

		if (selector & SEL_USER)
			count += cpu->signal[USER][sum->term[i].signal];
		if (selector & SEL_KERNEL)
			count += cpu->signal[KERNEL][sum->term[i].signal];
		value += count * sum->term[i].weight;
	}
	return sum->divisor > 1 ? value / sum->divisor : value;
}

/* How much the event has grown since the last call. */
static uint64_t growth(const struct cpu *cpu, struct counter *counter)
{
	int64_t most = 0;

	for (int i = 0; i < 2; i++) {
		uint64_t now = total(cpu, counter->selector, &counter->sum[i]);

		if ((int64_t)(now - counter->seen[i]) > most)
			most = now - counter->seen[i];
		counter->seen[i] = now;
	}
	return most;
}

static unsigned int width(const struct cpu *cpu, unsigned int counter)
{
	if (selector_is_merged(cpu, counter))
		return 64;
	return min(cpu->shape.width, setting_or(&cpu->faults.real_width, 64));
}

/* A merged pair is one 64-bit counter, whose top bits are the odd counter's lowest. */
static uint64_t load(const struct cpu *cpu, unsigned int counter)
{
	uint64_t value = cpu->counter[counter].value;

	if (selector_is_merged(cpu, counter))
		value |= cpu->counter[counter + 1].value << MERGE_SHIFT;
	return value & low_bits(width(cpu, counter));
}

static void store(struct cpu *cpu, unsigned int counter, uint64_t value)
{
	if (selector_is_merged(cpu, counter)) {
		cpu->counter[counter + 1].value = value >> MERGE_SHIFT;
		value &= low_bits(MERGE_SHIFT);
	}
	cpu->counter[counter].value = value & low_bits(width(cpu, counter));
}

static uint64_t multiplier(const struct cpu *cpu, unsigned int counter)
{
	/* A multiplied watchdog would leave the CPU no time between its NMIs. */
	uint64_t factor = cpu->clocks & BIT(counter) ? 1 : setting_or(&cpu->faults.multiplier, 1);

	/* While TSX may run, such a CPU uses this counter for itself. */
	if (cpu->faults.force_abort.on && !cpu->force_abort && counter == TSX_COUNTER)
		factor *= 3;
	return factor;
}

static uint64_t headroom(const struct cpu *cpu, unsigned int counter)
{
	return low_bits(width(cpu, counter)) - load(cpu, counter);
}

static void advance(struct cpu *cpu, unsigned int index)
{
	struct counter *counter = &cpu->counter[index];
	uint64_t step = growth(cpu, counter);

	step += sibling_exchange_leaks(cpu, index, step);
	if (__builtin_mul_overflow(step, multiplier(cpu, index), &step) ||
	    step > headroom(cpu, index)) {
		if (cpu->shape.version >= 2)
			cpu->global_status |= BIT(index);
		if (counter->selector & SEL_INTERRUPT)
			nmi_request(cpu, FROM_COUNTER);
	}
	store(cpu, index, load(cpu, index) + step);
}

static void plan_overflow(struct cpu *cpu)
{
	cpu->quiet_cycles = 0;
	cpu->overflow_due = NEVER;
	for_each_bit(i, cpu->running) {
		if (cpu->counter[i].selector & SEL_INTERRUPT)
			cpu->overflow_due = min(cpu->overflow_due, cpu_cycles(cpu) +
						headroom(cpu, i) / MAX_RATE / multiplier(cpu, i));
		if (sibling_leaks(cpu, i))
			cpu->overflow_due = min(cpu->overflow_due, cpu_cycles(cpu) + LEAK_CYCLES);
	}
}

void counters_update(struct cpu *cpu)
{
	for_each_bit(i, cpu->running)
		advance(cpu, i);
	plan_overflow(cpu);
}

static bool is_running(const struct cpu *cpu, unsigned int counter)
{
	uint64_t selector = cpu->counter[counter].selector;

	/* SVM is never enabled, and without it either of these bits alone stops the counter. */
	if (profile->vendor == AMD && !(selector & SEL_GUEST_ONLY) != !(selector & SEL_HOST_ONLY))
		return false;
	if (cpu->shape.version >= 2 && !(cpu->global_control & BIT(counter)))
		return false;
	return selector & SEL_ENABLE && !setting_has(&cpu->faults.frozen, counter);
}

static bool is_clock(const struct counter *counter)
{
	return counter->selector & SEL_USER && counter->selector & SEL_KERNEL &&
	       counter->sum[0].terms == 1 && counter->sum[0].term[0].signal == SIG_CYCLE;
}

/* Makes a counter count @signal, which may be SIG_NONE, whatever its event. */
static void divert(struct counter *counter, enum signal signal)
{
	counter->sum[0] = (struct sum){ .terms = signal != SIG_NONE, .term = { { signal, 1 } } };
	counter->sum[1].terms = 0;
}

static bool counts_instructions(const struct counter *counter, unsigned int index)
{
	return index == FIXED0 || (counter->selector & EVENT_FIELDS) == INSTRUCTIONS;
}

void counters_reprogram(struct cpu *cpu)
{
	uint64_t running = 0, stale, dead;

	for_each_bit(i, cpu->shape.counters)
		running |= is_running(cpu, i) ? BIT(i) : 0;
	stale = nehalem_stale_counters(cpu, running);
	dead = kvm_dead_counters(cpu, running);
	__atomic_store_n(&cpu->running, running, __ATOMIC_RELAXED);

	fractions_update(cpu);
	cpu->clocks = 0;
	cpu->counted[USER] = cpu->fractions.selector & SEL_USER;
	cpu->counted[KERNEL] = cpu->fractions.selector & SEL_KERNEL;
	for_each_bit(i, running) {
		struct counter *counter = &cpu->counter[i];

		if (dead & BIT(i))
			divert(counter, counts_instructions(counter, i) ? SIG_EMULATED : SIG_NONE);
		else if (stale & BIT(i))
			divert(counter, i % 2 ? SIG_NONE : SIG_CYCLE);
		else
			selector_compile(cpu, i, counter->sum);
		growth(cpu, counter);
		if (is_clock(counter)) {
			cpu->clocks |= BIT(i);
			continue;
		}
		cpu->counted[USER] |= !!(counter->selector & SEL_USER);
		cpu->counted[KERNEL] |= !!(counter->selector & SEL_KERNEL);
	}
	plan_overflow(cpu);
}

bool counter_exists(const struct cpu *cpu, unsigned int counter)
{
	return cpu->shape.counters & BIT(counter) && !setting_has(&cpu->faults.faulting, counter);
}

void counter_select(struct cpu *cpu, unsigned int counter, uint64_t selector)
{
	counters_update(cpu);
	if (selector != cpu->counter[counter].selector)
		cpu->refused &= ~BIT(counter);
	if (!setting_has(&cpu->faults.drop_writes, counter))
		cpu->counter[counter].selector = selector;
	counters_reprogram(cpu);
}

uint64_t counter_read(struct cpu *cpu, unsigned int counter)
{
	counters_update(cpu);
	return setting_has(&cpu->faults.reads_zero, counter) ? 0 : load(cpu, counter);
}

void counter_write(struct cpu *cpu, unsigned int counter, uint64_t value)
{
	counters_update(cpu);
	if (cpu->faults.sign_extend.on)
		value = (int64_t)(int32_t)value;
	if (!setting_has(&cpu->faults.drop_writes, counter))
		cpu->counter[counter].value = value & low_bits(min(width(cpu, counter),
								   cpu->shape.width));
	plan_overflow(cpu);
}
