// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "events/machine/core_kinds.h"
#include "events/names/json_event.h"
#include "events/syntax/hints.h"

#define MAX_NAME	120
#define KEY_SIZE	32
#define NAME_CHARACTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

#define MSR_OFFCORE_1	0x1a7

/* Letter case, underscores, dashes and spaces do not matter in a key. */
static const struct {
	char name[20];
	char aliases[36];
	__u64 bits;		/* in the selector, if it is a plain run of them */
} keys[NR_JSON_KEYS] = {
	[KEY_EVENT] = { "EventCode", "Event Code EventSelect EventSel", 0 },
	[KEY_UMASK] = { "UMask", "UnitMask Mask", 0 },
	[KEY_UMASK2] = { "UMaskExt", "UMask2", PMCSHIM_SEL_UMASK2 },
	[KEY_EDGE] = { "EdgeDetect", "Edge", PMCSHIM_SEL_EDGE },
	[KEY_ANY_THREAD] = { "AnyThread", "Any", SEL_ANY_THREAD },
	[KEY_INVERT] = { "Invert", "Inv", PMCSHIM_SEL_INVERT },
	[KEY_THRESHOLD] = { "CounterMask", "CMask Threshold", PMCSHIM_SEL_THRESHOLD },
	[KEY_EQUAL] = { "Equal", "Eq", PMCSHIM_SEL_EQUAL },
	[KEY_MSR] = { "MSRIndex", "", 0 },
	[KEY_MSR_VALUE] = { "MSRValue", "Config1 OffcoreRsp Frontend", 0 },
	[KEY_NAME] = { "EventName", "Name", 0 },
	[KEY_UNIT] = { "Unit", "", 0 },
	[KEY_COUNTER] = { "Counter", "", 0 },
	[KEY_DESCRIPTION] = { "BriefDescription", "Description", 0 },
};

/* The vendors' keys that say nothing of the encoding. */
static const char harmless_keys[] =
	"PublicDescription SampleAfterValue PEBS Errata Deprecated DataLA Offcore TakenAlone "
	"L1HitIndication PEBScounters CollectPEBSRecord CounterHTOff Precise Speculative ELLC "
	"PDISTCounter PDIRCounter PreciseStore Offmodule CounterType ProgrammingRestriction "
	"RetirementLatencyMin RetirementLatencyMean RetirementLatencyMax Experimental PerPkg";

static void note_unknown_key(struct pmcshim_json_event *event, const char *key, const char *plain,
			     const char *value)
{
	__u64 number;

	for (int i = 0; i <= KEY_NAME; i++) {
		struct pmcshim_hints hints = { .typed = plain };

		pmcshim_hints_offer(&hints, keys[i].name);
		if (hints.n && hints.distance[0] <= 2) {
			event->misspelt = key;
			event->meant = keys[i].name;
		}
	}
	event->has_unknown_number |= pmcshim_number(value, 10, &number) && number;
}

void pmcshim_json_event_set(struct pmcshim_json_event *event, const char *key, const char *value)
{
	char plain[KEY_SIZE];
	size_t length = 0;

	for (const char *c = key; *c && length < sizeof(plain) - 1; c++)
		if (*c != '_' && *c != '-' && !is_space(*c))
			plain[length++] = *c;
	plain[length] = '\0';

	for (int i = 0; i < NR_JSON_KEYS; i++) {
		if (!same(plain, keys[i].name) && !pmcshim_among(plain, keys[i].aliases))
			continue;
		if (event->values[i] && i != KEY_DESCRIPTION)
			event->repeated = keys[i].name;
		event->values[i] = value;
		return;
	}
	if (!pmcshim_among(plain, harmless_keys))
		note_unknown_key(event, key, plain, value);
}

static const char *text_of(const struct pmcshim_json_event *event, enum pmcshim_json_key key)
{
	return event->values[key] ?: "";
}

#define refuse(event, format, ...) \
	pmcshim_fail((event)->job->err, -EINVAL, \
		     "in entry %zu of '%s', " format "; correct it, or take the file off $%s", \
		     (event)->index + 1, quote((event)->path), ##__VA_ARGS__, EVENTS_PATH_VARIABLE)

/* The vendors write codes in hexadecimal, so "24" could be either. A threshold is decimal. */
static bool is_ambiguous(enum pmcshim_json_key key, const char *digits, __u64 max)
{
	__u64 value;

	return key != KEY_THRESHOLD && !pmcshim_after(digits, "0x") &&
	       pmcshim_number(digits, 16, &value) && value > 9 && value <= max;
}

/* A field may list a number for each second MSR. Returns how many; a blank has none, and is 0. */
static int numbers_of(const struct pmcshim_json_event *event, enum pmcshim_json_key key, __u64 max,
		      __u64 values[2])
{
	const char *text = text_of(event, key), *name = text_of(event, KEY_NAME);
	int n = 0;

	memset(values, 0, 2 * sizeof(*values));
	for (; *text; text += *text == ',') {
		size_t length = strcspn(text, ",");
		char buffer[32];
		const char *digits;
		__u64 value;

		snprintf(buffer, sizeof(buffer), "%.*s", (int)length, text);
		digits = pmcshim_trim(buffer);
		if (length >= sizeof(buffer) || !pmcshim_number(digits, 10, &value) || value > max)
			return refuse(event, "the %s of %s is not a number from 0 to %#llx",
				      keys[key].name, quote(name), max);
		if (is_ambiguous(key, digits, max))
			return refuse(event, "the %s of %s is ambiguous: write \"0x%s\", or %llu without quotes",
				      keys[key].name, quote(name), digits, value);
		if (n < 2)
			values[n] = value;
		n++;
		text += length;
	}
	return n;
}

/* @msr is the entry's second MSR. Only an event that has a choice of those has several codes. */
static int number_of(const struct pmcshim_json_event *event, enum pmcshim_json_key key, __u64 max,
		     __u64 msr, __u64 *value)
{
	const char *name = text_of(event, KEY_NAME);
	__u64 values[2];
	int n = numbers_of(event, key, max, values);

	if (n < 0)
		return n;
	*value = values[n > 1 && msr == MSR_OFFCORE_1];
	if (n <= 1 || (key <= KEY_UMASK && (msr || pmcshim_after(name, "OFFCORE_RESPONSE"))))
		return 0;
	return refuse(event, "the %s of %s has %d values, where only an offcore event has one for each MSR: write one number, or an entry for each",
		      keys[key].name, quote(name), n);
}

/* The oldest lists give every fixed counter the code 0, and perf's give it none. */
static __u64 fixed_selector(const char *name)
{
	if (same(name, "INST_RETIRED.ANY"))
		return SELECTOR_FIXED_INSTRUCTIONS;
	if (pmcshim_among(name, "CPU_CLK_UNHALTED.THREAD CPU_CLK_UNHALTED.CORE"))
		return SELECTOR_FIXED_CYCLES;
	return pmcshim_among(name, "CPU_CLK_UNHALTED.REF CPU_CLK_UNHALTED.REF_TSC") ? 0x300 : 0;
}

/* Some releases of perf's lists have no "Counter", and then only the name tells. */
static bool is_fixed(const struct pmcshim_json_event *event)
{
	const char *name = text_of(event, KEY_NAME);

	return pmcshim_after(text_of(event, KEY_COUNTER), "Fixed") || fixed_selector(name) ||
	       pmcshim_among(name, "INST_RETIRED.PREC_DIST CPU_CLK_UNHALTED.THREAD_ANY TOPDOWN.SLOTS TOPDOWN_BAD_SPECULATION.ALL TOPDOWN_FE_BOUND.ALL TOPDOWN_RETIRING.ALL");
}

static int encode(const struct pmcshim_json_event *event, const struct pmcshim_pmu *pmu,
		  struct pmcshim_row *row)
{
	const char *name = text_of(event, KEY_NAME);
	__u64 code, umask, value, msrs[2];
	bool amd = is_amd_pmu(pmu);
	int ret;

	if (!*text_of(event, KEY_EVENT) && (amd || !is_fixed(event)))
		return refuse(event, "%s has no EventCode", quote(name));
	ret = numbers_of(event, KEY_MSR, ~0U, msrs);
	if (ret < 0)
		return ret;
	ret = number_of(event, KEY_EVENT, amd ? 0xfff : 0xff, msrs[0], &code) ?:
	      number_of(event, KEY_UMASK, amd ? 0xff : 0xffff, msrs[0], &umask) ?:
	      number_of(event, KEY_MSR_VALUE, ~0ULL, 0, &row->encoding.extra);
	if (ret)
		return ret;
	row->encoding.config = event_bits(code) | umask_bits(umask);
	if (!amd && !umask && (!code || code == 0xa) && fixed_selector(name))
		row->encoding.config = fixed_selector(name);

	for (int key = KEY_UMASK2; key <= KEY_EQUAL; key++) {
		int shift = __builtin_ctzll(keys[key].bits);

		ret = number_of(event, key, keys[key].bits >> shift, 0, &value);
		if (ret)
			return ret;
		row->encoding.config |= value << shift;
	}
	return 0;
}

/*
 * perf's lists have no UMaskExt. They put it above the UMask, but lose it where that is 0, so that
 * BR_INST_RETIRED.FAR_BRANCH, for one, looks like all branches.
 */
static void note_doubts(const struct pmcshim_json_event *event, const struct pmcshim_pmu *pmu,
			struct pmcshim_row *row)
{
	if (!event->values[KEY_EQUAL])
		row->unstated |= PMCSHIM_SEL_EQUAL;
	if (!event->values[KEY_UMASK2] && !(row->encoding.config & PMCSHIM_SEL_UMASK2))
		row->unstated |= PMCSHIM_SEL_UMASK2;

	if (event->has_unknown_number)
		row->doubt = "its entry on $" EVENTS_PATH_VARIABLE " has a number under a key that pmcshim does not know, so the encoding may be incomplete";
	else if (pmu->core.features & PMCSHIM_FEATURE_UMASK2 && !event->values[KEY_UMASK] &&
		 !event->values[KEY_UMASK2] && strchr(text_of(event, KEY_NAME), '.'))
		row->doubt = "its entry on $" EVENTS_PATH_VARIABLE " has no unit mask, which in perf's lists may be a lost second one; use Intel's list, or add \"UMask\": \"0\"";
}

/* Where the rules do not know the CPU, the file's "Counter" is all that is known of constraints. */
static __u64 counters_of(const struct pmcshim_json_event *event, const struct pmcshim_pmu *pmu)
{
	const char *text = text_of(event, KEY_COUNTER);
	__u64 counters = 0, number;
	char digits[8];

	for (; *text && !pmu->model; text += *text == ',') {
		size_t length = strcspn(text, ",");

		snprintf(digits, sizeof(digits), "%.*s", (int)length, text);
		if (!pmcshim_number(pmcshim_trim(digits), 10, &number) ||
		    number >= PMCSHIM_FIXED_BASE)
			return 0;
		counters |= 1ULL << number;
		text += length;
	}
	return ~counters & pmu->core.counters & GENERAL_COUNTERS_MASK ? counters : 0;
}

/* perf marks the events of other PMUs, and of each core type, with a "Unit". */
static bool is_ours(const struct pmcshim_json_job *job, const char *unit)
{
	const char *pmu = pmcshim_machine_pmu(job->machine, job->type);

	if (same(pmu, "cpu"))
		pmu = pmcshim_core_is_small(&job->machine->types[job->type]) ? "cpu_atom" : "cpu_core";
	return !*unit || same(unit, "cpu") || same(unit, pmu);
}

static int check_keys(const struct pmcshim_json_event *event)
{
	const char *name = text_of(event, KEY_NAME);
	size_t length = strlen(name);

	if (event->misspelt)
		return refuse(event, "'%s' is no key, but is close to %s", quote(event->misspelt),
			      event->meant);
	if (event->repeated)
		return refuse(event, "the %s is given twice", event->repeated);
	if (!length)
		return refuse(event, "the event has no EventName");
	if (length > MAX_NAME || strspn(name, NAME_CHARACTERS) < length || *name == '.' ||
	    name[length - 1] == '.')
		return refuse(event, "'%s' cannot be typed as an event: a name is EVENT or EVENT.MASK, in up to %d letters, digits, dashes and underscores",
			      quote(name), MAX_NAME);
	return 0;
}

int pmcshim_json_event_add(const struct pmcshim_json_event *event, bool for_this_type)
{
	const struct pmcshim_json_job *job = event->job;
	const struct pmcshim_pmu *pmu = &job->machine->types[job->type];
	const char *name = text_of(event, KEY_NAME), *unit = text_of(event, KEY_UNIT);
	const char *description = text_of(event, KEY_DESCRIPTION);
	struct pmcshim_row row = {
		.type = job->type,
		.source = PMCSHIM_SOURCE_JSON,
		.file = event->path,
		.chosen = !job->mapped,
	};
	int ret;

	/* This passes over metrics, and Intel's deprecated names with "request=" in them. */
	if ((!*name && !*text_of(event, KEY_EVENT)) || strstr(name, ":request=") ||
	    !is_ours(job, unit))
		return 0;
	if (!*unit && !for_this_type)
		return pmcshim_fail(job->err, -EINVAL, "'%s' does not say which core type its events are for; point $%s at the tree with mapfile.csv",
				    quote(event->path), EVENTS_PATH_VARIABLE);
	ret = check_keys(event) ?: encode(event, pmu, &row);
	if (ret)
		return ret;

	note_doubts(event, pmu, &row);
	row.counters = counters_of(event, pmu);
	row.description = pmcshim_rows_keep(job->rows, description);
	return row.description ? pmcshim_rows_add_dotted(job->rows, &row, name) : -ENOMEM;
}
