// SPDX-License-Identifier: MIT
/* One file of vendor JSON, in the form of Intel's perfmon lists or of perf's pmu-events. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <jansson.h>

#include "events/cores.h"
#include "events/json.h"

#define LIBRARY		"libjansson.so.4"
#define MAX_NAME	120
#define NAME_CHARACTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."

static struct {
	bool ready;
	typeof(json_loadf) *load;
	typeof(json_delete) *delete;
	typeof(json_object_get) *member;
	typeof(json_array_get) *element;
	typeof(json_string_value) *string;
	typeof(json_integer_value) *integer;
} jansson;

struct reader {
	const struct pmcshim_json_job *job;
	const char *path;
	const json_t *event;
	const char *name;
};

static bool load_jansson(void)
{
	void *library = jansson.ready ? NULL : dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return jansson.ready;
	jansson.load = dlsym(library, "json_loadf");
	jansson.delete = dlsym(library, "json_delete");
	jansson.member = dlsym(library, "json_object_get");
	jansson.element = dlsym(library, "json_array_get");
	jansson.string = dlsym(library, "json_string_value");
	jansson.integer = dlsym(library, "json_integer_value");
	jansson.ready = jansson.load && jansson.delete && jansson.member && jansson.element &&
			jansson.string && jansson.integer;
	return jansson.ready;
}

static const char *text_of(const struct reader *reader, const char *key)
{
	return jansson.string(jansson.member(reader->event, key));
}

/* A missing field is 0. One with two values has one for each offcore MSR. */
static int number_of(const struct reader *reader, const char *key, __u64 max, __u64 *value)
{
	const json_t *field = jansson.member(reader->event, key);
	const char *text = jansson.string(field), *msr = text_of(reader, "MSRIndex");
	bool good = !field || json_is_integer(field) || json_is_null(field);
	char digits[32];

	*value = (__u64)jansson.integer(field);
	if (text) {
		if (msr && same(msr, "0x1a7") && strchr(text, ','))
			text = strchr(text, ',') + 1;
		snprintf(digits, sizeof(digits), "%.*s", (int)strcspn(text, ","), text);
		good = !*text || pmcshim_number(pmcshim_trim(digits), 10, value);
	}
	if (good && *value <= max)
		return 0;
	return pmcshim_fail(reader->job->err, -EINVAL, "in '%s', the %s of %s is not a number from 0 to %#llx; correct it, or take the file off $%s",
			    quote(reader->path), key, quote(reader->name), max,
			    EVENTS_PATH_VARIABLE);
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

static int encode(const struct reader *reader, const struct pmcshim_pmu *pmu,
		  struct pmcshim_encoding *encoding)
{
	static const struct {
		const char *key;
		__u64 bits;
	} fields[] = {
		{ "UMaskExt", PMCSHIM_SEL_UMASK2 }, { "EdgeDetect", PMCSHIM_SEL_EDGE },
		{ "AnyThread", SEL_ANY_THREAD }, { "Invert", PMCSHIM_SEL_INVERT },
		{ "CounterMask", PMCSHIM_SEL_THRESHOLD }, { "Equal", PMCSHIM_SEL_EQUAL },
	};
	bool amd = is_amd_pmu(pmu);
	__u64 event, umask, value;
	int ret;

	ret = number_of(reader, "EventCode", amd ? 0xfff : 0xff, &event) ?:
	      number_of(reader, "UMask", amd ? 0xff : 0xffff, &umask) ?:
	      number_of(reader, "MSRValue", ~0ULL, &encoding->extra);
	if (ret)
		return ret;
	encoding->config = event_bits(event) | umask_bits(umask);
	if (!amd && !umask && (!event || event == 0xa) && fixed_selector(reader->name))
		encoding->config = fixed_selector(reader->name);

	for (size_t i = 0; i < ARRAY_SIZE(fields) && !ret; i++) {
		int shift = __builtin_ctzll(fields[i].bits);

		ret = number_of(reader, fields[i].key, fields[i].bits >> shift, &value);
		encoding->config |= value << shift;
	}
	return ret;
}

/* Where the rules do not know the CPU, the file's "Counter" is all that is known of constraints. */
static __u64 counters_of(const struct reader *reader, const struct pmcshim_pmu *pmu)
{
	const char *text = text_of(reader, "Counter");
	__u64 counters = 0, number;
	char digits[8];

	for (; text && *text && !pmu->model; text += *text == ',') {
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
static bool is_ours(const struct reader *reader, const char *unit)
{
	const struct pmcshim_json_job *job = reader->job;
	const char *pmu = pmcshim_machine_pmu(job->machine, job->type);

	if (same(pmu, "cpu"))
		pmu = pmcshim_core_is_small(&job->machine->types[job->type]) ? "cpu_atom" : "cpu_core";
	return same(unit, "cpu") || same(unit, pmu);
}

static int add_event(struct reader *reader, bool for_this_type)
{
	const struct pmcshim_json_job *job = reader->job;
	const struct pmcshim_pmu *pmu = &job->machine->types[job->type];
	struct pmcshim_row row = { .type = job->type, .source = PMCSHIM_SOURCE_JSON };
	const char *unit = text_of(reader, "Unit"), *name = text_of(reader, "EventName");
	const char *description = text_of(reader, "BriefDescription") ?: "";
	size_t length = name ? strlen(name) : 0;
	int ret;

	/* This passes over metrics, and deprecated names with "request=" in them. */
	if (!length || length > MAX_NAME || strspn(name, NAME_CHARACTERS) < length ||
	    *name == '.' || name[length - 1] == '.' || (unit && !is_ours(reader, unit)))
		return 0;
	if (!unit && !for_this_type)
		return pmcshim_fail(job->err, -EINVAL, "'%s' does not say which core type its events are for; point $%s at the tree with mapfile.csv",
				    quote(reader->path), EVENTS_PATH_VARIABLE);

	reader->name = name;
	ret = encode(reader, pmu, &row.encoding);
	if (ret || (!row.encoding.config && !text_of(reader, "EventCode")))
		return ret;
	row.counters = counters_of(reader, pmu);
	row.description = pmcshim_rows_keep(job->rows, description, strlen(description));
	return row.description ? pmcshim_rows_add_dotted(job->rows, &row, name, length) : -ENOMEM;
}

static json_t *parse(FILE *file, json_error_t *error)
{
	char mark[3];

	if (fread(mark, 1, sizeof(mark), file) != sizeof(mark) ||
	    memcmp(mark, "\xef\xbb\xbf", sizeof(mark)))
		rewind(file);
	return jansson.load(file, 0, error);
}

int pmcshim_json_file(const struct pmcshim_json_job *job, const char *path, bool for_this_type,
		      bool must_be_list)
{
	struct reader reader = { .job = job, .path = path };
	const json_t *events;
	json_error_t error;
	json_t *root;
	FILE *file;
	int ret = 0;

	if (!load_jansson())
		return pmcshim_fail(job->err, -ELIBACC, "$%s needs %s, which is not installed; install it (Debian: libjansson4), or unset the variable",
				    EVENTS_PATH_VARIABLE, LIBRARY);
	file = fopen(path, "re");
	if (!file)
		return pmcshim_json_unreadable(job, path);
	root = parse(file, &error);
	fclose(file);
	if (!root)
		return pmcshim_fail(job->err, -EINVAL, "'%s' is not valid JSON at line %d (%s); correct it, or take it off $%s",
				    quote(path), error.line, quote(error.text),
				    EVENTS_PATH_VARIABLE);

	events = json_is_array(root) ? root : jansson.member(root, "Events");
	if (!json_is_array(events) && must_be_list)
		ret = pmcshim_fail(job->err, -EINVAL, "'%s' is not a list of events in Intel's or perf's form; take it off $%s",
				   quote(path), EVENTS_PATH_VARIABLE);
	for (size_t i = 0; !ret && (reader.event = jansson.element(events, i)); i++)
		ret = add_event(&reader, for_this_type);
	jansson.delete(root);
	return ret;
}
