// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "backend/perf/groups.h"
#include "backend/refusal.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "events/syntax/text.h"
#include "sample/period.h"

#define OP_FILTERS	(PMCSHIM_SAMPLER_LOADS | PMCSHIM_SAMPLER_STORES)
#define IBS_CONTENT	(OP_FILTERS | PMCSHIM_SAMPLER_PHYSICAL | PMCSHIM_SAMPLER_MISSES | \
			 PMCSHIM_SAMPLER_L3_MISSES)

#define IBS_STEP		16
#define IBS_MAX_PERIOD		0xffff0
#define IBS_MAX_LONG_PERIOD	0x7fffff0
#define IBS_MAX_LATENCY		0xffff
#define IBS_FILTER_STEP		128	/* of the hardware's latency filter */
#define IBS_FILTER_MAX		2048
#define TIMER_MIN_PERIOD	10000	/* the kernel raises a shorter one without a word */

/* Primes, so that no short loop divides them. */
#define FREQUENT_EVENT_PERIOD	1000003
#define RARE_EVENT_PERIOD	100003
#define IBS_PERIOD		(IBS_STEP * 15629)
#define TIMER_PERIOD		250007

#define AUTO_FREQUENCY		4000
#define MAX_SAMPLE_RATE		"/proc/sys/kernel/perf_event_max_sample_rate"
/*
 * With a frequency, the first and shortest periods. The kernel's return from an IBS sample counts
 * towards the next, and must not use up a period.
 */
#define FIRST_RARE_PERIOD	1031
#define FIRST_FREQUENT_PERIOD	10007
#define FIRST_IBS_PERIOD	(IBS_STEP * 1031)

/* A call and a return take a CPU a few cycles, and an emulator over this many nanoseconds. */
#define SLOW_CALL		10
#define PROBE_CALLS		4096UL

#define refuse(err, code, reason, ...) \
	pmcshim_refuse(err, code, PMCSHIM_REASON_##reason, NULL, -1, __VA_ARGS__)

/* As in perf, ldlat=N keeps the loads that took more than N cycles. */
static int plan_latency_filter(struct pmcshim_sampler *sampler, const struct pmcshim_pmu *pmu,
			       struct pmcshim_error *err)
{
	struct pmcshim_sampler_info *info = &sampler->info;
	struct pmcshim_sample_event *event = &sampler->event;

	if (!(pmu->core.ibs & PMCSHIM_IBS_CAP_LATENCY_FILTER))
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "%s: the latency filter of IBS needs Zen 5 or later: filter by a minimum latency instead (--min-latency)",
				    event->name);
	if (event->latency < IBS_FILTER_STEP || event->latency > IBS_FILTER_MAX || info->min_latency)
		return pmcshim_fail(err, -EINVAL,
				    "%s: ldlat must be from %u to %u, and excludes a minimum latency (--min-latency), which takes any value",
				    event->name, IBS_FILTER_STEP, IBS_FILTER_MAX);
	event->flags |= PMCSHIM_SAMPLE_LATENCY_FILTER;
	info->min_latency = event->latency + 1;
	if (pmu->quirks & PMCSHIM_QUIRK_IBS_LATENCY_L3)
		info->content |= PMCSHIM_SAMPLER_L3_MISSES;
	return 0;
}

static int plan_ibs(struct pmcshim_sampler *sampler, const struct pmcshim_core *core,
		    struct pmcshim_error *err)
{
	struct pmcshim_sampler_info *info = &sampler->info;
	struct pmcshim_sample_event *event = &sampler->event;
	bool fetch = event->event.type == PMCSHIM_EVENT_IBS_FETCH;

	if (!(core->ibs & (fetch ? PMCSHIM_IBS_CAP_FETCH : PMCSHIM_IBS_CAP_OP)))
		return refuse(err, -EOPNOTSUPP, NO_IBS,
			      "%s: this machine has no such IBS, which is AMD's: sample a counter such as cycles instead",
			      event->name);
	if (event->flags & PMCSHIM_SAMPLE_L3_MISS)
		info->content |= PMCSHIM_SAMPLER_L3_MISSES;
	if (info->content & PMCSHIM_SAMPLER_L3_MISSES && !(core->ibs & PMCSHIM_IBS_CAP_ZEN4))
		return refuse(err, -EOPNOTSUPP, NO_L3_FILTER,
			      "%s: the L3-miss filter needs Zen 4 or later: filter by a minimum latency instead",
			      event->name);
	if (info->min_latency > IBS_MAX_LATENCY)
		return pmcshim_fail(err, -EINVAL, "IBS measures latencies of up to %u cycles, not %u",
				    IBS_MAX_LATENCY, info->min_latency);
	if (fetch && info->content & OP_FILTERS)
		return pmcshim_fail(err, -EINVAL,
				    "%s: a fetch is no load or store: drop that filter, or sample ibs_op//",
				    event->name);

	if (!fetch && !(event->flags & PMCSHIM_SAMPLE_CYCLES) &&
	    !(core->ibs & PMCSHIM_IBS_CAP_DISPATCHED_OPS)) {
		if (event->explicit_clock)
			return refuse(err, -EOPNOTSUPP, NO_DISPATCHED_OPS,
				      "%s: this CPU's IBS cannot count dispatched ops: use ibs_op/cnt_ctl=0/, which counts cycles",
				      event->name);
		event->flags |= PMCSHIM_SAMPLE_CYCLES;
		append(sampler->mode_note, "this CPU's IBS cannot count dispatched ops, so cycles are used");
	}

	info->has_address = !fetch;
	/* perf's config for IBS is the control register. */
	if (fetch) {
		info->mode = PMCSHIM_BY_IBS_FETCH;
		info->config = (uint64_t)!!(event->flags & PMCSHIM_SAMPLE_RANDOM) << 57;
	} else if (event->flags & PMCSHIM_SAMPLE_CYCLES) {
		info->mode = PMCSHIM_BY_IBS_CYCLES;
	} else {
		info->mode = PMCSHIM_BY_IBS_OPS;
		info->config = 1ULL << 19;
	}
	if (info->content & PMCSHIM_SAMPLER_L3_MISSES)
		info->config |= 1ULL << (fetch ? 59 : 16);
	return pmcshim_ibs_init(&sampler->ibs, fetch ? PMCSHIM_IBS_UNIT_FETCH : PMCSHIM_IBS_UNIT_OP,
				core->family, core->model, core->ibs);
}

static int plan_software(struct pmcshim_sampler *sampler, struct pmcshim_error *err)
{
	struct pmcshim_sampler_info *info = &sampler->info;
	struct pmcshim_sample_event *event = &sampler->event;
	const uint64_t which = event->event.on[0].config;

	if (which >= ARRAY_SIZE(pmcshim_perf_software))
		return pmcshim_fail(err, -EOPNOTSUPP, "%s can be counted, but not sampled", event->name);
	info->mode = which == PMCSHIM_SW_TASK_CLOCK ? PMCSHIM_BY_TIMER : PMCSHIM_BY_SOFTWARE;
	info->config = pmcshim_perf_software[which].config;
	info->has_address = which >= PMCSHIM_SW_PAGE_FAULTS && which <= PMCSHIM_SW_MAJOR_FAULTS;
	if (pmcshim_perf_software[which].counted_in != KERNEL_ONLY)
		return 0;

	/* Without kernel mode perf_event would accept these, and never take a sample. */
	if (event->explicit_mode && !(info->modes & PMCSHIM_MODE_KERNEL))
		return pmcshim_fail(err, -EINVAL, "%s happen only in kernel mode: leave the u out",
				    event->name);
	info->modes |= PMCSHIM_MODE_KERNEL;
	event->explicit_mode = true;
	return 0;
}

static int plan_counter(struct pmcshim_sampler *sampler, struct pmcshim_error *err)
{
	const struct pmcshim_event *event = &sampler->event.event;
	struct pmcshim_sampler_info *info = &sampler->info;

	if (info->content & IBS_CONTENT || info->min_latency)
		return pmcshim_fail(err, -EINVAL,
				    "%s: filters and physical addresses need AMD's IBS and the module: drop them, or sample ibs_op//",
				    sampler->event.name);
	if (event->type == PMCSHIM_EVENT_SOFTWARE)
		return plan_software(sampler, err);
	info->mode = PMCSHIM_BY_OVERFLOW;
	info->config = event->on[__builtin_ctz(event->core_types)].config;
	return 0;
}

static __attribute__((noinline)) void do_nothing(void)
{
	asm volatile("");
}

/* Three tries, since one may be interrupted. */
static bool is_emulated(void)
{
	for (int try = 0; try < 3; try++) {
		const uint64_t start = pmcshim_clock_ns(CLOCK_MONOTONIC);

		for (unsigned long i = 0; i < PROBE_CALLS; i++)
			do_nothing();
		if (pmcshim_clock_ns(CLOCK_MONOTONIC) - start < PROBE_CALLS * SLOW_CALL)
			return false;
	}
	return true;
}

/* Returns the samples a second to aim at, or 0 for a fixed period. */
static uint32_t choose_frequency(struct pmcshim_sampler *sampler)
{
	const struct pmcshim_sampler_options *options = &sampler->options;
	long limit;

	if (!options->frequency || options->period || options->jitter || sampler->event.period)
		return 0;
	limit = pmcshim_sysfs_number(MAX_SAMPLE_RATE, PMCSHIM_MAX_FREQUENCY);
	if (options->frequency != PMCSHIM_FREQUENCY_AUTO) {
		if (options->frequency <= limit)
			return options->frequency;
		append(sampler->mode_note,
		       "%sthe frequency was lowered to %ld, which is kernel.perf_event_max_sample_rate",
		       *sampler->mode_note ? "; " : "", limit);
		return limit;
	}
	/* A hardware filter hides how many periods have passed. */
	if (sampler->event.latency || sampler->info.content & PMCSHIM_SAMPLER_L3_MISSES)
		return 0;
	/* Every software event is sampled, unless with stacks, of which a burst would fill any ring. */
	if (sampler->info.mode == PMCSHIM_BY_SOFTWARE && !sampler->info.stack_size)
		return 0;
	/*
	 * perf_event starts from a period of 1. An emulator's interrupts are so slow that it is
	 * throttled for most of the run before it finds a better one.
	 */
	if (sampler->ops->id == PMCSHIM_BACKEND_PERF && sampler->info.mode == PMCSHIM_BY_OVERFLOW &&
	    is_emulated()) {
		sampler->emulated = true;
		return 0;
	}
	/* Right at the limit, every burst would be throttled. */
	return limit / 2 < AUTO_FREQUENCY ? (limit + 1) / 2 : AUTO_FREQUENCY;
}

static uint64_t default_period(const struct pmcshim_sampler *sampler,
			       const struct pmcshim_core *core, uint32_t frequency)
{
	uint64_t config = sampler->info.config;
	bool frequent;

	if (sampler->info.mode == PMCSHIM_BY_TIMER)
		return frequency ? 1000000000 / frequency : TIMER_PERIOD;
	if (sampler->info.mode == PMCSHIM_BY_SOFTWARE)
		return 1;
	if (pmcshim_sampler_is_ibs(sampler))
		return frequency ? FIRST_IBS_PERIOD : IBS_PERIOD;
	/* Cycles and instructions. */
	if (core->vendor == PMCSHIM_VENDOR_AMD)
		frequent = config == 0x76 || config == 0xc0;
	else
		frequent = config == 0x3c || config == 0x300 || config == 0xc0;
	if (frequency)
		return frequent || sampler->event.period_step > 1 ||
		       sampler->event.min_period > FIRST_RARE_PERIOD ? FIRST_FREQUENT_PERIOD :
								       FIRST_RARE_PERIOD;
	if (sampler->emulated)
		return frequent ? RARE_EVENT_PERIOD : FIRST_FREQUENT_PERIOD;
	return frequent ? FREQUENT_EVENT_PERIOD : RARE_EVENT_PERIOD;
}

static int plan_period(struct pmcshim_sampler *sampler, const struct pmcshim_core *core,
		       struct pmcshim_error *err)
{
	const struct pmcshim_sample_event *event = &sampler->event;
	uint64_t min = PMCSHIM_MIN_PERIOD, max = INT32_MAX, step = event->period_step;
	uint64_t asked = sampler->options.period ?: event->period, period;
	uint32_t jitter = sampler->options.jitter, frequency = choose_frequency(sampler);

	if (event->period && asked != event->period)
		return refuse(err, -EINVAL, PERIOD,
			      "%s: the event has one period and the options another, %" PRIu64 ": give it once",
			      event->name, asked);
	if (sampler->info.mode == PMCSHIM_BY_TIMER)
		min = TIMER_MIN_PERIOD;
	if (sampler->info.mode == PMCSHIM_BY_SOFTWARE)
		min = 1;
	if (event->min_period > min)
		min = event->min_period;
	if (pmcshim_sampler_is_ibs(sampler)) {
		step = IBS_STEP;
		max = IBS_MAX_PERIOD;
		if (sampler->info.mode != PMCSHIM_BY_IBS_FETCH &&
		    core->ibs & PMCSHIM_IBS_CAP_LONG_PERIOD)
			max = IBS_MAX_LONG_PERIOD;
	}

	period = asked ?: default_period(sampler, core, frequency);
	if (period < min || period > max)
		return refuse(err, -EINVAL, PERIOD,
			      "%s: the period must be from %" PRIu64 " to %" PRIu64 " here, not %" PRIu64,
			      event->name, min, max, period);
	period -= period % step;
	if (period < min + jitter || period + jitter > max)
		return refuse(err, -EINVAL, PERIOD,
			      "%s: a period of %" PRIu64 " with a jitter of %u leaves the range %" PRIu64 " to %" PRIu64 ": use less jitter",
			      event->name, period, jitter, min, max);

	if (asked && period != asked)
		append(sampler->mode_note,
		       "%sthe period was rounded down from %" PRIu64 " to a multiple of %" PRIu64,
		       *sampler->mode_note ? "; " : "", asked, step);
	sampler->info.period = period;
	sampler->info.jitter = jitter;
	sampler->info.frequency = sampler->info.mode == PMCSHIM_BY_TIMER ? 0 : frequency;
	return 0;
}

int pmcshim_sampler_plan(struct pmcshim_sampler *sampler, const struct pmcshim_machine *machine,
			 const char *text, unsigned int modes, struct pmcshim_error *err)
{
	static const struct pmcshim_core no_core;
	const struct pmcshim_core *core = machine->nr_types ? &machine->types[0].core : &no_core;
	struct pmcshim_sample_event *event = &sampler->event;
	struct pmcshim_sampler_info *info = &sampler->info;
	const bool module = sampler->ops->id == PMCSHIM_BACKEND_MODULE;
	char timer[32] = "task-clock";
	int ret;

	/* cycles:P asks for the best that there is, and perf too falls back to a timer for it. */
	if (!machine->nr_types && (!text || (!strncmp(text, "cycles:", 7) && strchr(text, 'P')))) {
		append(timer, "%s", text ? strchr(text, ':') : "");
		append(sampler->mode_note, "there is no PMU, so a timer is sampled in place of cycles");
		text = timer;
	}
	if (!text && core->ibs & PMCSHIM_IBS_CAP_OP && module)
		text = "ibs_op//";
	ret = pmcshim_compile_sampling(event, machine, text ?: "cycles",
				       module ? 0 : PMCSHIM_SAMPLING_NO_IBS, modes, err);
	if (ret)
		return ret;

	sampler->formula = (struct pmcshim_formula){ .name = event->name, .nr_terms = 1 };
	sampler->program.formulas = &sampler->formula;
	sampler->program.nr_formulas = 1;
	sampler->program.events[sampler->program.nr_events++] = event->event;
	info->event = event->name;
	info->backend = sampler->ops->id;
	info->modes = event->event.flags & (PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL);
	info->traits = event->traits;
	info->content = sampler->options.content;
	info->min_latency = sampler->options.min_latency;
	info->stack_size = sampler->options.stack_size;
	if (event->event.type == PMCSHIM_EVENT_IBS_OP ||
	    event->event.type == PMCSHIM_EVENT_IBS_FETCH)
		ret = plan_ibs(sampler, core, err);
	else
		ret = plan_counter(sampler, err);
	if (!(info->modes & PMCSHIM_MODE_KERNEL) || !(info->content & PMCSHIM_SAMPLER_CALLCHAIN))
		info->content &= ~PMCSHIM_SAMPLER_KERNEL_FRAMES;
	if (!ret && event->latency)
		ret = plan_latency_filter(sampler, &machine->types[0], err);
	if (!ret)
		ret = plan_period(sampler, core, err);
	if (*sampler->mode_note)
		info->mode_note = sampler->mode_note;
	return ret;
}
