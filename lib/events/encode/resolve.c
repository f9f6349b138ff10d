// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/encode/native.h"
#include "events/encode/resolve.h"
#include "events/machine/core_kinds.h"
#include "events/machine/fixed_counters.h"
#include "events/names/cache_event.h"
#include "events/names/package.h"
#include "events/names/portable.h"
#include "events/names/preset.h"
#include "events/syntax/parser.h"

static struct pmcshim_part *add_only_part(struct pmcshim_parsed *parsed, const char *name)
{
	snprintf(parsed->canonical, sizeof(parsed->canonical), "%s", name);
	return pmcshim_part_add(parsed, name, 1);
}

/* For an event without named masks: the words from @first on are modifiers. */
static int take_modifiers(struct pmcshim_spelling *spelling, unsigned int first,
			  struct pmcshim_error *err)
{
	int ret = 0;

	for (unsigned int i = first; i < spelling->nr_words && !ret; i++)
		ret = pmcshim_modifier_require(spelling, spelling->words[i], err);
	return ret;
}

/* A slip in the name of a software event is the user's to mend, PMU or not. */
static int refuse_without_pmu(const struct pmcshim_spelling *spelling,
			      const struct pmcshim_machine *machine, struct pmcshim_error *err)
{
	struct pmcshim_hints hints = { .typed = spelling->name ?: "" };

	if (!pmcshim_portable_find(hints.typed))
		pmcshim_portable_hints(&hints);
	if (hints.n && hints.distance[0] <= 2 &&
	    pmcshim_portable_find(hints.name[0])->type == PMCSHIM_EVENT_SOFTWARE)
		return pmcshim_reject(spelling, err, -ENOENT, "there is no such event%s",
				      pmcshim_hints_text(&hints, ""));
	return pmcshim_reject(spelling, err, -ENODEV, "%s",
			      machine->no_pmu ?: "this machine has no PMU");
}

/* The core types that the spelling's PMU stands for, or an error. */
static int select_types(const struct pmcshim_spelling *spelling,
			const struct pmcshim_machine *machine, struct pmcshim_error *err)
{
	const char *pmu = spelling->pmu;
	int types = 0;

	if (!machine->nr_types)
		return refuse_without_pmu(spelling, machine, err);
	if (!pmu || pmcshim_among(pmu, "cpu perf"))
		return (int)all_types(machine);
	if (pmcshim_check_core_pmu(spelling, pmu, err))
		return -EOPNOTSUPP;

	for_each_type(type, all_types(machine))
		if (same(pmu, pmcshim_machine_pmu(machine, type)) ||
		    pmcshim_core_answers_to(&machine->types[type], pmu))
			types |= 1 << type;
	if (types)
		return types;
	if (pmcshim_after(pmu, "cpu_"))
		return pmcshim_reject(spelling, err, -ENOENT, "%s has no %s cores; write cpu/.../, or the event alone",
				      title_of(machine, -1), quote(pmu));
	return pmcshim_reject(spelling, err, -ENOENT, "%s is not the PMU of %s; leave the prefix out",
			      quote(pmu), title_of(machine, -1));
}

static int resolve_ibs(struct pmcshim_parsed *parsed, const char *name, struct pmcshim_error *err)
{
	struct pmcshim_spelling *spelling = &parsed->spelling;
	bool op = same(name, "ibs_op");
	unsigned int allowed = FIELDS_MODE | FIELD(PERIOD) | FIELD(PRECISE) | FIELD(IBS_L3_MISS) |
			       (op ? FIELD(IBS_OPS) | FIELD(LATENCY) : FIELD(IBS_RANDOM));

	if (spelling->modifiers.given & ~allowed || (spelling->pmu && spelling->name))
		return pmcshim_reject(spelling, err, -EINVAL, "the terms of %s are %s, l3missonly, period and name, and its modifiers are u and k",
				      op ? "ibs_op" : "ibs_fetch", op ? "cnt_ctl, ldlat" : "rand_en");
	add_only_part(parsed, op ? "ibs_op" : "ibs_fetch")->event.type =
		op ? PMCSHIM_EVENT_IBS_OP : PMCSHIM_EVENT_IBS_FETCH;
	return 0;
}

static int resolve_software(struct pmcshim_parsed *parsed, const struct pmcshim_portable *portable,
			    struct pmcshim_error *err)
{
	struct pmcshim_spelling *spelling = &parsed->spelling;
	struct pmcshim_part *part;

	if (spelling->modifiers.given & ~(FIELDS_MODE | FIELD(PERIOD)) ||
	    (spelling->pmu && !same(spelling->pmu, "perf")))
		return pmcshim_reject(spelling, err, -EINVAL, "%s is a software event, with no PMU, counter or selector; write it alone",
				      portable->name);
	part = add_only_part(parsed, portable->name);
	part->event.type = PMCSHIM_EVENT_SOFTWARE;
	part->event.on[0].config = portable->intel;
	parsed->traits |= PMCSHIM_TRAIT_SOFTWARE;
	if (portable->intel == PMCSHIM_SW_TASK_CLOCK)
		parsed->traits |= PMCSHIM_TRAIT_NANOSECONDS;
	return 0;
}

static int resolve_preset(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
			  unsigned int types, int index, struct pmcshim_error *err)
{
	struct pmcshim_spelling *spelling = &parsed->spelling;
	struct pmcshim_preset preset;

	pmcshim_preset_on(&preset, machine, types, (unsigned int)index);
	if (!preset.core_types)
		return pmcshim_reject(spelling, err, -ENOENT, "%s has no events that make up %s; `pmcread list --presets` shows those that it has",
				      title_of(machine, types == all_types(machine) ? -1 : __builtin_ctz(types)),
				      preset.name);
	if (preset.nr_terms > 1 && spelling->modifiers.given & (FIELDS_ENCODING | FIELD(COUNTER)))
		return pmcshim_reject(spelling, err, -EINVAL, "%s is made of %u events, so it takes only the modifiers u and k; modify its terms instead: %s",
				      preset.name, preset.nr_terms, preset.formula);

	parsed->preset = index;
	snprintf(parsed->canonical, sizeof(parsed->canonical), "%s", preset.name);
	for (unsigned int i = 0; i < preset.nr_terms; i++) {
		const struct pmcshim_preset_term *term = &preset.terms[i];
		struct pmcshim_part *part = pmcshim_part_add(parsed, term->name, term->weight);

		for_each_type(type, preset.core_types)
			part_encode(part, type, term->on[type]);
	}
	return 0;
}

static int resolve_portable(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
			    unsigned int types, const struct pmcshim_portable *portable,
			    struct pmcshim_error *err)
{
	struct pmcshim_part *part = add_only_part(parsed, portable->name);

	for_each_type(type, types) {
		__u64 config = pmcshim_portable_config(portable, &machine->types[type]);

		if (config)
			part_encode(part, type, (struct pmcshim_encoding){ config, 0 });
	}
	if (!part->event.core_types)
		return pmcshim_reject(&parsed->spelling, err, -ENOENT, "%s", portable->absent);
	return take_modifiers(&parsed->spelling, 0, err);
}

static int resolve_cache(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
			 unsigned int types, const struct pmcshim_cache_row *event,
			 struct pmcshim_error *err)
{
	struct pmcshim_part *part = add_only_part(parsed, event->name);

	for_each_type(type, types) {
		const struct pmcshim_cache_row *row = pmcshim_cache_event_on(event, &machine->types[type]);

		if (row)
			part_encode(part, type, row->encoding);
	}
	if (part->event.core_types)
		return 0;
	return pmcshim_reject(&parsed->spelling, err, -ENOENT, "%s has no event for it; `pmcread list --portable` shows the cache events that it has",
			      title_of(machine, types == all_types(machine) ? -1 : __builtin_ctz(types)));
}

/* A number as Intel's manual writes it: A8H. */
static bool manual_number(const char *text, __u64 *value)
{
	size_t length = strlen(text);
	char digits[4] = "";

	if (length < 2 || length > sizeof(digits) || to_upper(text[length - 1]) != 'H')
		return false;
	memcpy(digits, text, length - 1);
	return pmcshim_number(digits, 16, value);
}

/* Turn a name that is a number into terms. Returns 1 if it is not one. */
static int read_code(struct pmcshim_spelling *spelling, const struct pmcshim_machine *machine,
		     struct pmcshim_error *err)
{
	const char *name = spelling->name, *amd = pmcshim_after(name, "PMCx");
	const char *word = spelling->nr_words ? spelling->words[0] : "";
	const char *raw = pmcshim_after(name, "0x") ? name : pmcshim_after(name, "r");
	__u64 code, mask = 0;
	bool masked;

	if (same(name, "GENERIC_EVENT")) {
		spelling->hexadecimal = true;
		return take_modifiers(spelling, 0, err);
	}
	if (raw && pmcshim_number(raw, 16, &code))
		return pmcshim_modifier_set(spelling, FIELD_CONFIG, code, err) ?:
		       take_modifiers(spelling, 0, err);
	if (raw && is_digit(*raw))
		return pmcshim_reject(spelling, err, -EINVAL, "a raw code is up to 16 hexadecimal digits, as in r01a8");
	if (pmcshim_number(name, 16, &code) && is_digit(*name))
		return pmcshim_reject(spelling, err, -EINVAL, "a bare number is ambiguous; write r%llx for the raw code in hexadecimal",
				      code);

	if (amd ? !pmcshim_number(amd, 16, &code) || code > 0xfff : !manual_number(name, &code))
		return 1;
	if (amd && !is_amd_pmu(&machine->types[0]))
		return pmcshim_reject(spelling, err, -ENOENT, "PMCx numbers are AMD's, and mean other events on %s; choose from `pmcread list`",
				      title_of(machine, -1));
	masked = manual_number(word, &mask) ||
		 (pmcshim_after(word, "0x") && pmcshim_number(word, 16, &mask));
	/* Otherwise "A8H,01H" would be two wrong events. */
	if (!amd && !masked)
		return pmcshim_reject(spelling, err, -EINVAL, "an event number from the manual needs its unit mask; write them as A8H:01H, with 00H for none");
	if (mask > 0xff)
		return pmcshim_reject(spelling, err, -EINVAL, "a unit mask is at most 0xff");
	return pmcshim_modifier_set(spelling, FIELD_EVENT, code, err) ?:
	       (masked ? pmcshim_modifier_set(spelling, FIELD_UMASK, mask, err) : 0) ?:
	       take_modifiers(spelling, masked, err);
}

static int resolve_raw(struct pmcshim_parsed *parsed, unsigned int types, struct pmcshim_error *err)
{
	if (!(parsed->spelling.modifiers.given & (FIELD(EVENT) | FIELD(CONFIG))))
		return pmcshim_reject(&parsed->spelling, err, -EINVAL, "it names no event; add a name or a number, as in %s",
				      parsed->spelling.hexadecimal ? "CONFIG=0xc0" : "event=0xc0");
	pmcshim_part_add(parsed, "", 1)->event.core_types = (__u16)types;
	return 0;
}

/*
 * Neither back end counts a package event. They get task-clock in its place, which takes no counter
 * and keeps the events in order, and backend/package_set.c replaces that count.
 */
static int resolve_package(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
			   struct pmcshim_error *err)
{
	const struct pmcshim_spelling *spelling = &parsed->spelling;
	struct pmcshim_package_event event = { .traits = PMCSHIM_TRAIT_PACKAGE };
	struct pmcshim_part *part;
	struct pmcshim_error why;

	if (!spelling->name == !spelling->nr_words || spelling->own & FIELDS_MODE)
		return pmcshim_reject(spelling, err, -EINVAL, "%s", spelling->name ?
				      "it counts for the whole package, in every mode; write it alone" :
				      "it names no event; add one, as in power/energy-pkg/");
	/* A group's u or k is meant for its other members. Anything else would be dropped unseen. */
	if (spelling->modifiers.given & (FIELDS_ENCODING | FIELDS_IBS | FIELD(COUNTER)))
		return pmcshim_reject(spelling, err, -EINVAL, "a package event takes none of the core PMU's modifiers; leave them out, or give its own PMU's terms, as in uncore_imc/event=4,umask=3/");
	append(parsed->canonical, "%s", spelling->name ?: spelling->pmu);
	for (unsigned int i = 0; i < spelling->nr_words; i++)
		append(parsed->canonical, "%c%s%s", i ? ',' : '/', spelling->words[i],
		       i + 1 == spelling->nr_words ? "/" : "");
	if (!machine->named && pmcshim_package_find(&event, parsed->canonical, &why))
		return pmcshim_reject(spelling, err, why.code, "%s", why.message);
	free(event.counters);

	parsed->traits |= event.traits;
	part = pmcshim_part_add(parsed, parsed->canonical, 1);
	part->event.type = PMCSHIM_EVENT_SOFTWARE;
	part->event.on[0].config = PMCSHIM_SW_TASK_CLOCK;
	return 0;
}

static int find_parts(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
		      unsigned int flags, struct pmcshim_error *err)
{
	struct pmcshim_spelling *spelling = &parsed->spelling;
	const char *name = spelling->name, *head = spelling->pmu ?: name, *why;
	const struct pmcshim_portable *portable = name ? pmcshim_portable_find(name) : NULL;
	const struct pmcshim_cache_row *cache;
	unsigned int taken;
	int types, ret;

	if (pmcshim_among(head, "ibs_op ibs_fetch"))
		return take_modifiers(spelling, 0, err) ?: resolve_ibs(parsed, head, err);
	if (name ? pmcshim_package_is_portable(head) : pmcshim_is_package_pmu(head))
		return resolve_package(parsed, machine, err);
	if (portable && portable->type == PMCSHIM_EVENT_SOFTWARE)
		return take_modifiers(spelling, 0, err) ?: resolve_software(parsed, portable, err);
	why = name && !portable && !machine->nr_types ? pmcshim_foreign_name(name) : NULL;
	if (why)
		return pmcshim_reject(spelling, err, -EOPNOTSUPP, "%s", why);

	types = select_types(spelling, machine, err);
	if (types < 0)
		return types;
	if (portable)
		return resolve_portable(parsed, machine, (unsigned int)types, portable, err);
	taken = spelling->nr_words;
	cache = name ? pmcshim_cache_event_of_words(name, spelling->words, &taken) ?:
		       pmcshim_cache_event_find(name) : NULL;
	if (cache)
		return resolve_cache(parsed, machine, (unsigned int)types, cache, err) ?:
		       take_modifiers(spelling, taken, err);
	ret = spelling->name ? read_code(spelling, machine, err) : 0;
	if (ret <= 0)
		return ret ?: resolve_raw(parsed, (unsigned int)types, err);
	ret = pmcshim_preset_find(name);
	if (ret >= 0)
		return take_modifiers(spelling, 0, err) ?:
		       resolve_preset(parsed, machine, (unsigned int)types, ret, err);
	return pmcshim_native_resolve(parsed, machine, (unsigned int)types, flags, err);
}

static unsigned int chosen_modes(const struct pmcshim_modifiers *modifiers, unsigned int otherwise)
{
	unsigned int on = 0, off = 0;

	if (modifiers->given & FIELD(USER))
		*(modifiers->value[FIELD_USER] ? &on : &off) |= PMCSHIM_EVENT_USER;
	if (modifiers->given & FIELD(KERNEL))
		*(modifiers->value[FIELD_KERNEL] ? &on : &off) |= PMCSHIM_EVENT_KERNEL;
	if (on)
		return on;
	return off ? (PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL) & ~off : otherwise;
}

/* A raw event's name is its whole encoding, so that all the ways to write it agree. */
static void name_raw(struct pmcshim_parsed *parsed)
{
	struct pmcshim_part *part = &parsed->parts[0];
	const struct pmcshim_encoding *on = &part->event.on[__builtin_ctz(part->event.core_types)];

	append(part->name, "r%04llx", on->config);
	if (on->extra)
		append(part->name, ":config1=%#llx", on->extra);
	append(parsed->canonical, "%s", part->name);
	parsed->spelling.modifiers.given &= ~FIELDS_ENCODING;
}

/* So far, @event->counters is the limit that a vendor's file has given, if any. */
static int pin_to_counter(const struct pmcshim_spelling *spelling, struct pmcshim_event *event,
			  unsigned int flags, struct pmcshim_error *err)
{
	const __u64 wanted = 1ULL << spelling->modifiers.value[FIELD_COUNTER];

	if (event->counters && !(event->counters & wanted) && !(flags & PMCSHIM_OPEN_ALLOW_REFUSED)) {
		pmcshim_reject(spelling, err, -EINVAL, "by the vendor's list it cannot go on %s, only on %s; leave the counter out, and pmcshim chooses one",
			       counters_text(wanted), counters_text(event->counters));
		return pmcshim_with_reason(-EINVAL, PMCSHIM_REASON_NO_COUNTER, err);
	}
	event->counters = wanted;
	return 0;
}

static int apply_modifiers(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
			   unsigned int flags, unsigned int default_modes,
			   struct pmcshim_error *err)
{
	const struct pmcshim_spelling *spelling = &parsed->spelling;
	const struct pmcshim_modifiers *modifiers = &spelling->modifiers;
	unsigned int modes = chosen_modes(modifiers, default_modes);
	bool named = parsed->canonical[0];

	if (!modes)
		return pmcshim_reject(spelling, err, -EINVAL, "it counts in neither user nor kernel mode; add u or k");
	if (named && modifiers->given & (FIELD(EVENT) | FIELD(CONFIG)))
		return pmcshim_reject(spelling, err, -EINVAL, "it has both a name and an event number; keep one");

	parsed->modes = modes;
	for (unsigned int i = 0; i < parsed->nr_parts; i++) {
		struct pmcshim_event *event = &parsed->parts[i].event;

		if (event->type == PMCSHIM_EVENT_HARDWARE && modifiers->given & FIELDS_IBS)
			return pmcshim_reject(spelling, err, -EINVAL, "cnt_ctl, l3missonly and rand_en belong to ibs_op// and ibs_fetch//");
		if (event->type != PMCSHIM_EVENT_SOFTWARE)
			event->flags = modes;
		if (modifiers->given & FIELD(COUNTER) && !(flags & PMCSHIM_OPEN_ANY_COUNTER)) {
			int ret = pin_to_counter(spelling, event, flags, err);

			if (ret)
				return ret;
		}
		for_each_type(type, event->core_types) {
			const struct pmcshim_pmu *pmu = &machine->types[type];
			struct pmcshim_encoding *on = &event->on[type];
			int ret = pmcshim_modifiers_apply(spelling, pmu, on, err);

			if (ret)
				return ret;
			if (!(on->config & PMCSHIM_SEL_EVENT))
				on->config = pmcshim_fixed_fallback(pmu, on->config);
		}
	}
	if (!named)
		name_raw(parsed);
	return 0;
}

int pmcshim_resolve(struct pmcshim_parsed *parsed, const struct pmcshim_machine *machine,
		    const struct pmcshim_item *item, unsigned int flags, unsigned int default_modes,
		    struct pmcshim_error *err)
{
	/* NOLINTBEGIN(misc-redundant-expression): two headers must agree. */
	_Static_assert(PMCSHIM_MODE_USER == PMCSHIM_EVENT_USER, "modes are event flags");
	_Static_assert(PMCSHIM_MODE_KERNEL == PMCSHIM_EVENT_KERNEL, "modes are event flags");
	/* NOLINTEND(misc-redundant-expression) */
	parsed->canonical[0] = '\0';
	parsed->traits = 0;
	parsed->preset = -1;
	parsed->doubt = NULL;
	parsed->nr_parts = 0;
	return pmcshim_spelling_parse(&parsed->spelling, item, err) ?:
	       find_parts(parsed, machine, flags, err) ?:
	       apply_modifiers(parsed, machine, flags, default_modes ?: PMCSHIM_MODE_USER, err);
}
