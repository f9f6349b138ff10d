// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpus.h"
#include "events/encode/compile.h"
#include "events/names/preset.h"
#include "events/syntax/text.h"
#include "papi/code.h"
#include "papi/component.h"
#include "papi/event.h"
#include "papi/version.h"

#define COPY(field, text)	snprintf(field, sizeof(field), "%.*s", (int)sizeof(field) - 1, text)

/* The classes of a preset, by its name after "PAPI_". Every row that matches applies. */
static const struct {
	const char *pattern;
	unsigned int classes;
} preset_classes[] = {
	{ "L1_*", PAPI_PRESET_BIT_CACH | PAPI_PRESET_BIT_L1 },
	{ "L2_*", PAPI_PRESET_BIT_CACH | PAPI_PRESET_BIT_L2 },
	{ "L3_*", PAPI_PRESET_BIT_CACH | PAPI_PRESET_BIT_L3 },
	{ "@(CA_*|PRF_DM)", PAPI_PRESET_BIT_CACH },
	{ "TLB_*", PAPI_PRESET_BIT_TLB },
	{ "@(BR*|BTAC_M)", PAPI_PRESET_BIT_BR },
	{ "@(BR_!(INS)|CSR_*)", PAPI_PRESET_BIT_CND },
	{ "@(CSR_*|MEM_*|LSU_IDL|LD_INS|SR_INS|LST_INS)", PAPI_PRESET_BIT_MEM },
	{ "@(*_IDL|RES_STL|FP_STAL)", PAPI_PRESET_BIT_IDL },
	{ "@(F?[ADLQV]_INS|FP*|?P_OPS|VEC_?P)", PAPI_PRESET_BIT_FP },
	{ "@(*_INS|*_IIS|*_[IC]CY|*_OPS|VEC_?P|L?_IC?)", PAPI_PRESET_BIT_INS },
	{ "@(HW_INT|*_CYC|SYC_INS)", PAPI_PRESET_BIT_MSC },
};

static bool is_available(const struct pmcshim_preset *preset)
{
	return preset->core_types && !papi_component.disabled;
}

static int next_preset(int *code, int modifier)
{
	struct pmcshim_preset preset;

	for (int i = (*code & PAPI_UE_AND_MASK) + 1;
	     !pmcshim_preset_get(&preset, pmcshim_machine_host(), i); i++) {
		if (modifier & PAPI_PRESET_ENUM_AVAIL && !is_available(&preset))
			continue;
		*code = PAPI_PRESET_MASK | i;
		return PAPI_OK;
	}
	return PAPI_ENOEVNT;
}

int PAPI_enum_event(int *code, int modifier)
{
	if (!code || !(*code & PAPI_UE_MASK))
		return papi_error(PAPI_EINVAL);
	modifier = papi_modifier_from_program(modifier);
	if (IS_USER_DEFINED(*code) || modifier < 0)
		return PAPI_ENOEVNT;
	if (IS_NATIVE(*code) && papi_component.disabled)
		return PAPI_ENOCMP;
	if (modifier == PAPI_ENUM_FIRST) {
		*code &= PAPI_UE_MASK;
		return PAPI_OK;
	}
	if (IS_PRESET(*code))
		return next_preset(code, modifier);
	if (modifier != PAPI_ENUM_EVENTS && modifier != PAPI_NTV_ENUM_UMASKS)
		return PAPI_ENOSUPP;
	/* PAPI ends the native lists, unlike the presets, with this code. */
	return papi_code_next(code, modifier == PAPI_NTV_ENUM_UMASKS) ? PAPI_OK : PAPI_EINVAL;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
	return component ? papi_error(PAPI_ENOCMP) : PAPI_enum_event(code, modifier);
}

int papi_available_domains(void)
{
	struct pmcshim_set *set;
	int ret = pmcshim_open(&set, "instructions:uk", NULL, NULL);

	pmcshim_close(set);
	return ret == -EACCES || ret == -EPERM ? PAPI_DOM_USER : PAPI_DOMAINS;
}

/* What is costly to find is filled in here, since programs that only count never need it. */
const PAPI_component_info_t *PAPI_get_component_info(int component)
{
	struct pmcshim_preset preset;
	int presets = 0;

	if (component)
		return NULL;
	if (!papi_init_level || papi_component.disabled || papi_component.num_native_events)
		return papi_component_publish();
	for (int i = 0; !pmcshim_preset_get(&preset, pmcshim_machine_host(), i); i++)
		presets += is_available(&preset);
	papi_component.available_domains = papi_available_domains();
	papi_component.num_preset_events = presets;
	papi_component.num_native_events = papi_code_count_natives();
	return papi_component_publish();
}

static int need_counters(void)
{
	if (papi_component.disabled)
		return papi_errorf(papi_component.disabled, "%s", papi_component.disabled_reason);
	return PAPI_OK;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
	struct pmcshim_error err;
	int ret;

	if (!name || !code)
		return papi_error(PAPI_EINVAL);
	ret = PAPI_register_thread();
	if (!ret && pmcshim_preset_find(name) < 0)
		ret = need_counters();
	if (ret)
		return ret;
	ret = papi_code_find(name, code, &err);
	return ret ? papi_errorf(ret, "%s", err.message) : PAPI_OK;
}

int PAPI_event_code_to_name(int code, char *name)
{
	struct papi_event event;
	int ret = name ? papi_code_decode(code, &event) : PAPI_EINVAL;

	if (!ret && strlen(event.name) >= PAPI_MAX_STR_LEN)
		ret = PAPI_EBUF;
	if (ret)
		return papi_error(ret);
	memcpy(name, event.name, strlen(event.name) + 1);
	return PAPI_OK;
}

int PAPI_get_event_component(int code)
{
	struct papi_event event;

	return papi_code_decode(code, &event) ? papi_error(PAPI_ENOEVNT) : 0;
}

static int check_cpu(const struct papi_event *event)
{
	struct pmcshim_cpus online;
	struct pmcshim_error err;

	if (!event->qualifiers.has_cpu)
		return PAPI_OK;
	if (pmcshim_cpus_online(&online, &err))
		return papi_error_from(&err);
	if (!pmcshim_cpus_has(&online, event->qualifiers.cpu))
		return papi_errorf(PAPI_EINVAL, "%s: that CPU is not online", event->name);
	return PAPI_OK;
}

int papi_member_init(struct papi_member *member, int code)
{
	struct pmcshim_program *program;
	struct pmcshim_error err;
	struct papi_event event;
	int ret = PAPI_register_thread() ?: need_counters();

	*member = (struct papi_member){ .code = code };
	if (ret)
		return ret;
	ret = papi_code_decode(code, &event);
	if (ret)
		return papi_errorf(ret, "no event has the code %#x: papi_native_avail lists them",
				   code);
	ret = check_cpu(&event);
	if (ret)
		return ret;
	event.name[strnlen(event.name, event.length)] = '\0';
	if (pmcshim_compile(&program, pmcshim_machine_host(), event.name, 0, PMCSHIM_MODE_USER,
			    &err))
		return papi_error_from(&err);
	member->qualifiers = event.qualifiers;
	member->nr_terms = (int)program->nr_events;
	member->term = program->events[0];
	member->takes_domain = papi_qualifiers_name_modes(&event.qualifiers) ||
			       (!program->formulas->explicit_mode &&
				!(program->formulas->traits & PMCSHIM_TRAIT_SOFTWARE));
	member->derived = program->nr_events > 1 || program->formulas->terms->weight != 1 ||
			  program->formulas->traits & PMCSHIM_TRAIT_SOFTWARE;
	pmcshim_program_free(program);
	member->name = strdup(event.name);
	return member->name ? PAPI_OK : papi_error(PAPI_ENOMEM);
}

/* Counters that are busy now say nothing about the event. */
static int try_event(const struct papi_member *member)
{
	struct pmcshim_options options = { sizeof(options), .flags = PMCSHIM_OPEN_USER_DEFAULT };
	char *event = papi_members_spell(member, 1, papi_component.default_domain);
	struct pmcshim_error err;
	struct pmcshim_set *set;
	int ret;

	if (!event)
		return papi_error(PAPI_ENOMEM);
	ret = pmcshim_open(&set, event, &options, &err);
	free(event);
	pmcshim_close(set);
	return !ret || ret == -EBUSY || ret == -EMFILE ? PAPI_OK : papi_error_from(&err);
}

/* Unlike PAPI's, this says yes only if an empty event set would take the event. */
int PAPI_query_event(int code)
{
	struct papi_member member;
	int ret = papi_member_init(&member, code);

	if (!ret)
		ret = try_event(&member);
	free(member.name);
	return ret == PAPI_ENOCNTR || ret == PAPI_EPERM || ret == PAPI_ECMP_DISABLED ?
	       PAPI_ENOEVNT : ret;
}

int PAPI_query_named_event(const char *name)
{
	int code = 0;

	return PAPI_event_name_to_code(name, &code) ?: PAPI_query_event(code);
}

/* In PAPI's reverse Polish form, where Nk is term k: "N0|N1|3|*|+|". */
static void write_postfix(PAPI_event_info_t *info, const struct pmcshim_preset *preset)
{
	for (unsigned int i = 0; i < preset->nr_terms; i++) {
		int weight = preset->terms[i].weight;

		append(info->postfix, "%sN%u|", !i && weight < 0 ? "0|" : "", i);
		if (abs(weight) != 1)
			append(info->postfix, "%d|*|", abs(weight));
		if (i || weight < 0)
			append(info->postfix, "%c|", weight < 0 ? '-' : '+');
	}
}

static const char *derivation(const struct pmcshim_preset *preset)
{
	bool adds = true, subtracts = true;

	for (unsigned int i = 0; i < preset->nr_terms; i++) {
		adds &= preset->terms[i].weight == 1;
		subtracts &= preset->terms[i].weight == (i ? -1 : 1);
	}
	if (adds)
		return preset->nr_terms > 1 ? "DERIVED_ADD" : "NOT_DERIVED";
	return subtracts ? "DERIVED_SUB" : "DERIVED_POSTFIX";
}

/* A preset's own tables may know an event that the lists of native events lack. */
static int term_code(const struct pmcshim_preset *preset, unsigned int index)
{
	const struct pmcshim_preset_term *term = &preset->terms[index];
	struct pmcshim_error err;
	int code = PAPI_NULL;
	char raw[32];

	snprintf(raw, sizeof(raw), "r%llx", term->on[__builtin_ctz(preset->core_types)].config);
	if (papi_code_find(term->name, &code, &err))
		papi_code_find(raw, &code, &err);
	return code;
}

static void describe_preset(PAPI_event_info_t *info, int index)
{
	struct pmcshim_preset preset;

	pmcshim_preset_get(&preset, pmcshim_machine_host(), index);
	COPY(info->short_descr, preset.description);
	COPY(info->long_descr, preset.description);
	for (size_t i = 0; i < ARRAY_SIZE(preset_classes); i++)
		if (!fnmatch(preset_classes[i].pattern, preset.name + strlen("PAPI_"),
			     FNM_EXTMATCH))
			info->event_type |= papi_classes_for_program(preset_classes[i].classes);
	if (!is_available(&preset))
		preset.nr_terms = 0;
	else if (preset.leaves_out)
		COPY(info->note, preset.leaves_out);

	COPY(info->derived, derivation(&preset));
	if (!strcmp(info->derived, "DERIVED_POSTFIX"))
		write_postfix(info, &preset);
	for (; info->count < preset.nr_terms && info->count < PAPI_MAX_INFO_TERMS; info->count++) {
		COPY(info->name[info->count], preset.terms[info->count].name);
		info->code[info->count] = term_code(&preset, info->count);
	}
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
	struct papi_event event;
	int ret = info ? papi_code_decode(code, &event) : PAPI_EINVAL;

	if (ret)
		return papi_error(code & PAPI_UE_MASK || !info ? ret : PAPI_ENOTPRESET);
	memset(info, 0, papi_event_info_size());
	info->event_code = code;
	COPY(info->symbol, event.name);
	if (IS_PRESET(code)) {
		describe_preset(info, code & PAPI_UE_AND_MASK);
		return PAPI_OK;
	}
	COPY(info->units, event.units);
	/* PAPI's tools split the text at "masks:". */
	if (event.mask_description)
		snprintf(info->long_descr, sizeof(info->long_descr), "%.400s, masks:%.600s",
			 event.description, event.mask_description);
	else
		COPY(info->long_descr, *event.description ? event.description : event.name);
	return PAPI_OK;
}
