// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "events/encode/judge.h"
#include "events/encode/resolve.h"
#include "events/encode/single.h"

/* The selectors that perf turns into IBS when they are precise. */
#define AMD_CYCLES	0x76
#define AMD_OPS		0xc1

struct single {
	struct pmcshim_list *list;
	struct pmcshim_parsed *parsed;
};

static void single_free(struct single *single)
{
	free(single->parsed);
	free(single->list);
}

static int single_resolve(struct single *single, const struct pmcshim_machine *machine,
			  const char *text, unsigned int flags, unsigned int default_modes,
			  struct pmcshim_error *err)
{
	int ret = pmcshim_list_split(&single->list, text, err);

	single->parsed = calloc(1, sizeof(*single->parsed));
	if (!single->parsed)
		return pmcshim_no_memory(err);
	if (ret)
		return ret;
	if (single->list->n > 1)
		return pmcshim_fail(err, -EINVAL, "'%s' is a list of %u events; give just one here",
				    quote(text), single->list->n);
	return pmcshim_resolve(single->parsed, machine, &single->list->items[0], flags,
			       default_modes, err);
}

static int print_canonical(char *name, size_t size, const struct pmcshim_machine *machine,
			   const struct pmcshim_parsed *parsed, struct pmcshim_error *err)
{
	const struct pmcshim_spelling *spelling = &parsed->spelling;
	unsigned int types = parsed->parts[0].event.core_types;
	bool restricted = spelling->pmu && !pmcshim_among(spelling->pmu, "cpu perf") &&
			  machine->nr_types > 1 && __builtin_popcount(types) == 1;
	char text[2 * PMCSHIM_MAX_SPELLING] = "";

	if (restricted)
		append(text, "%s/", pmcshim_machine_pmu(machine, (unsigned int)__builtin_ctz(types)));
	append(text, "%s", parsed->canonical);
	pmcshim_modifiers_print(text, sizeof(text), &spelling->modifiers);
	if (restricted)
		append(text, "/");
	if (strlen(text) >= size)
		return pmcshim_reject(spelling, err, -E2BIG, "its full name is longer than the %zu bytes that there is room for",
				      size);
	memcpy(name, text, strlen(text) + 1);
	return 0;
}

int pmcshim_canonical(char *name, size_t size, const struct pmcshim_machine *machine,
		      const char *text, struct pmcshim_error *err)
{
	struct single single;
	int ret;

	ret = single_resolve(&single, machine, text, 0, PMCSHIM_MODE_USER, err) ?:
	      pmcshim_judge_counting(single.parsed, err) ?:
	      pmcshim_judge(single.parsed, machine, 0, err) ?:
	      print_canonical(name, size, machine, single.parsed, err);
	single_free(&single);
	return ret;
}

static bool ibs_can_sample(const struct pmcshim_event *event, const struct pmcshim_machine *machine)
{
	return is_amd_pmu(&machine->types[0]) &&
	       (event->on[0].config == AMD_CYCLES || event->on[0].config == AMD_OPS);
}

static int make_precise(struct pmcshim_sample_event *out, const struct pmcshim_parsed *parsed,
			const struct pmcshim_machine *machine, struct pmcshim_error *err)
{
	__u64 config = out->event.on[0].config;

	if (!is_amd_pmu(&machine->types[0]))
		return pmcshim_with_reason(pmcshim_reject(&parsed->spelling, err, -EOPNOTSUPP, "on Intel p asks for PEBS, which pmcshim does not use; write P instead, and allow for skid"),
					   PMCSHIM_REASON_SAMPLING_ONLY, err);
	if (!ibs_can_sample(&out->event, machine))
		return pmcshim_reject(&parsed->spelling, err, -EOPNOTSUPP, "on AMD p asks for IBS, which samples by cycles (cycles:p) or by ops (r0C1:p) alone; use one of those, or leave p out");
	out->event = (struct pmcshim_event){
		.type = PMCSHIM_EVENT_IBS_OP,
		.flags = out->event.flags,
	};
	out->flags = config == AMD_CYCLES ? PMCSHIM_SAMPLE_CYCLES : 0;
	out->explicit_clock = true;
	return 0;
}

static int fill_sampling(struct pmcshim_sample_event *out, struct pmcshim_parsed *parsed,
			 const struct pmcshim_machine *machine, unsigned int flags,
			 struct pmcshim_error *err)
{
	const struct pmcshim_spelling *spelling = &parsed->spelling;
	const struct pmcshim_modifiers *modifiers = &spelling->modifiers;
	const struct pmcshim_part *part = &parsed->parts[0];
	int ret;

	if (parsed->traits & PMCSHIM_TRAIT_PACKAGE)
		return pmcshim_reject(spelling, err, -EOPNOTSUPP, "a package event cannot be sampled; count it with `pmcread stat -I`");
	if (parsed->nr_parts > 1 || part->weight != 1)
		return pmcshim_reject(spelling, err, -EOPNOTSUPP, "it is a formula over %u counters, and a sample comes from one; sample a part of it, such as %s",
				      parsed->nr_parts, quote(part->name));

	*out = (struct pmcshim_sample_event){
		.event = part->event,
		.period = (__u32)modifiers->value[FIELD_PERIOD],
		.period_step = 1,
		.explicit_mode = modifiers->given & FIELDS_MODE,
		.explicit_clock = modifiers->given & FIELD(IBS_OPS),
	};
	append(out->name, "%s", spelling->label ?: spelling->text);
	if (part->event.type != PMCSHIM_EVENT_HARDWARE) {
		out->event.flags = parsed->modes;
		out->latency = (__u32)modifiers->value[FIELD_LATENCY];
		out->traits = parsed->traits;
		if (out->explicit_clock && !modifiers->value[FIELD_IBS_OPS])
			out->flags |= PMCSHIM_SAMPLE_CYCLES;
		if (modifiers->value[FIELD_IBS_L3_MISS])
			out->flags |= PMCSHIM_SAMPLE_L3_MISS;
		if (modifiers->value[FIELD_IBS_RANDOM])
			out->flags |= PMCSHIM_SAMPLE_RANDOM;
		return 0;
	}
	out->optional_ibs = modifiers->most_precise && !modifiers->value[FIELD_PRECISE] &&
			    !(flags & PMCSHIM_SAMPLING_NO_IBS) && ibs_can_sample(&out->event, machine) &&
			    machine->types[0].core.ibs & PMCSHIM_IBS_CAP_OP;
	if (modifiers->value[FIELD_PRECISE] || out->optional_ibs)
		return make_precise(out, parsed, machine, err);

	ret = pmcshim_judge(parsed, machine, flags, err);
	if (ret)
		return ret;
	out->event = part->event;
	out->traits = parsed->traits;
	for_each_type(type, part->event.core_types) {
		if (out->min_period < part->ruling[type].min_period)
			out->min_period = part->ruling[type].min_period;
		if (out->period_step < part->ruling[type].period_step)
			out->period_step = part->ruling[type].period_step;
	}
	return 0;
}

int pmcshim_compile_sampling(struct pmcshim_sample_event *out,
			     const struct pmcshim_machine *machine, const char *text,
			     unsigned int flags, unsigned int default_modes,
			     struct pmcshim_error *err)
{
	struct single single;
	int ret;

	ret = single_resolve(&single, machine, text, flags, default_modes, err) ?:
	      fill_sampling(out, single.parsed, machine, flags, err);
	single_free(&single);
	return ret;
}
