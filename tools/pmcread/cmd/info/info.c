// SPDX-License-Identifier: MIT
/* pmcread info: the PMU, and the sets that are using it. */
#include <unistd.h>

#include "base/sysfs.h"
#include "cmd/info/info.h"
#include "sys/hardware.h"
#include "sys/perf_spelling.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/table.h"
#include "util/text.h"

static const struct usage usage = {
	.intro = "Usage: pmcread info [--json]\n"
		 "Describe the PMU and list the live sets. Exits with 1 if there is no PMU.",
};

struct info {
	struct hardware hardware;
	struct pmcshim_error why_not;
	struct table *sets;
};

static const struct column set_columns[] = {
	{ "id", "set", COLUMN_RIGHT },
	{ "uid", "uid", COLUMN_RIGHT },
	{ "owner", "owner", COLUMN_RIGHT },
	{ "target", "target", 0 },
	{ "pid", "pid", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "threads", "threads", COLUMN_RIGHT | COLUMN_SPARSE },
	{ "cpus", "cpus", COLUMN_SPARSE },
	{ "flags", "flags", COLUMN_SPARSE },
	{ "events", "events", 0 },
};

struct bit_name {
	unsigned int bit;
	const char *name;
};

static const struct bit_name features[] = {
	{ PMCSHIM_FEATURE_HYBRID, "hybrid" },
	{ PMCSHIM_FEATURE_GLOBAL_CTRL, "global-control" },
	{ PMCSHIM_FEATURE_FULL_WRITES, "full-width-writes" },
	{ PMCSHIM_FEATURE_CORE_BANK, "core-bank" },
	{ PMCSHIM_FEATURE_UMASK2, "umask2" },
	{ PMCSHIM_FEATURE_EQ, "eq" },
	{ PMCSHIM_FEATURE_TSX, "tsx" },
	{ PMCSHIM_FEATURE_SMT, "smt" },
	{ PMCSHIM_FEATURE_HYPERVISOR, "hypervisor" },
	{}
}, ibs_features[] = {
	{ PMCSHIM_IBS_CAP_FETCH, "fetch" },
	{ PMCSHIM_IBS_CAP_OP, "op" },
	{ PMCSHIM_IBS_CAP_DISPATCHED_OPS, "dispatched-ops" },
	{ PMCSHIM_IBS_CAP_BRANCH_TARGET, "branch-target" },
	{ PMCSHIM_IBS_CAP_LONG_PERIOD, "long-period" },
	{ PMCSHIM_IBS_CAP_ZEN4, "l3-miss-filter" },
	{ PMCSHIM_IBS_CAP_LATENCY_FILTER, "latency-filter" },
	{}
}, set_flags[] = {
	{ PMCSHIM_SET_SAMPLE, "sample" },
	{ PMCSHIM_SET_MULTIPLEX, "multiplex" },
	{ PMCSHIM_SET_CHILDREN, "children" },
	{ PMCSHIM_SET_ON_EXEC, "on-exec" },
	{ PMCSHIM_SET_DISABLED, "disabled" },
	{ PMCSHIM_SET_ALLOW_REFUSED, "allow-refused" },
	{}
};

static char **name_bits(const struct bit_name *names, unsigned int bits)
{
	struct strings found = {};

	for (; names->name; names++)
		if (bits & names->bit)
			strings_add(&found, (char *)names->name);
	return xkeep(found.all);
}

static const char *name_event(const struct info *info, const struct pmcshim_event *event)
{
	static const char *const modes[] = { "", ":u", ":k", ":uk" };
	const char *mode = modes[event->flags & (PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL)];

	if (event->type == PMCSHIM_EVENT_HARDWARE && event->core_types) {
		unsigned int type = __builtin_ctz(event->core_types);

		return textf("%s%s", format_encoding(info->hardware.processor, type, &event->on[type]),
			     mode);
	}
	if (event->type == PMCSHIM_EVENT_SOFTWARE && event->on[0].config < ARRAY_SIZE(software_event_names))
		return software_event_names[event->on[0].config];
	if (event->type == PMCSHIM_EVENT_IBS_OP || event->type == PMCSHIM_EVENT_IBS_FETCH)
		return textf("ibs_%s%s", event->type == PMCSHIM_EVENT_IBS_OP ? "op" : "fetch", mode);
	return "unknown";
}

static void add_set(const struct pmcshim_control_set *set, void *context)
{
	const struct info *info = context;
	struct table *table = info->sets;
	struct strings events = {};

	table_id(table, set->id);
	table_id(table, set->uid);
	table_id(table, set->pid);
	if (set->scope == PMCSHIM_SCOPE_CPUS) {
		table_text(table, "cpus");
		table_null(table);
		table_null(table);
		table_text(table, xkeep(format_cpus(set->cpus)));
	} else {
		table_text(table, set->scope == PMCSHIM_SCOPE_THREAD ? "thread" : "process");
		table_id(table, set->target);
		table_u64(table, set->threads);
		table_null(table);
	}
	table_texts(table, name_bits(set_flags, set->flags));
	for (unsigned int i = 0; i < set->nr_events; i++)
		strings_add(&events, (char *)name_event(info, &set->events[i]));
	table_texts(table, xkeep(events.all));
}

/* Only the module knows which CPUs are of a core type. */
static const char *cpus_of(const struct info *info, unsigned int type)
{
	return info->hardware.module ? xkeep(format_cpus(info->hardware.module->cpus[type])) : NULL;
}

static void print_fact(FILE *file, const char *label, const char *text)
{
	if (text && *text)
		text_line(file, "  %-10s%s", label, text);
}

static void print_counters(FILE *file, const char *label, uint64_t mask, const char *remark)
{
	if (mask)
		print_fact(file, label, textf("%s%s", format_counters(mask), remark));
}

static void print_core(FILE *file, const struct info *info, unsigned int type)
{
	const struct pmcshim_core_type *pmu = info->hardware.processor->core_types[type];
	const struct pmcshim_core *core = &pmu->core;

	fprintf(file, "%s\n", format_core_type(pmu));
	print_fact(file, "cpus", cpus_of(info, type));
	print_fact(file, "version", textf("%u", core->version));
	print_counters(file, "general", core->counters & GENERAL_COUNTERS_MASK,
		       textf(", %u bits", core->general_width));
	print_counters(file, "fixed", core->counters & ~GENERAL_COUNTERS_MASK,
		       textf(", %u bits", core->fixed_width));
	print_counters(file, "foreign", core->foreign,
		       ": firmware or another driver had it enabled when the module last looked");
	print_counters(file, "broken", core->broken,
		       ": it faulted, dropped a write or did not count in its latest test");
	print_fact(file, "features", text_join(name_bits(features, core->features), " "));
	print_fact(file, "ibs", text_join(name_bits(ibs_features, core->ibs), " "));
	fputc('\n', file);
}

static void print_info(struct output *out, const struct info *info)
{
	const struct pmcshim_control_pmu *module = info->hardware.module;

	if (!info->hardware.nr_types) {
		fprintf(out->file, "No PMU: %s.\n", info->hardware.processor->no_pmu);
		return;
	}
	for (unsigned int i = 0; i < info->hardware.nr_types; i++)
		print_core(out->file, info, i);

	fprintf(out->file, "NMI watchdog: %s\n", watchdog_is_on() ? "on" : "off");
	if (!module) {
		text_line(out->file, "Module: %s", info->why_not.message);
		return;
	}
	fprintf(out->file, "Module: loaded, ABI %u, %s\n", module->abi_version,
		module->flags & PMCSHIM_INFO_LEASED ? "holding counters" : "idle");
	fprintf(out->file, "%s: %zu\n", module->flags & PMCSHIM_INFO_PRIVILEGED ? "Sets" : "Your sets",
		table_rows(info->sets));
	if (table_rows(info->sets))
		table_print(info->sets, out, FORMAT_TABLE);
}

static void json_counters(struct json *json, const char *key, uint64_t mask)
{
	json_list(json, key);
	for_each_counter(counter, mask)
		json_text(json, NULL, format_counters(1ULL << counter));
	json_end(json);
}

static void json_core(struct json *json, const struct info *info, unsigned int type)
{
	const struct pmcshim_core_type *pmu = info->hardware.processor->core_types[type];
	const struct pmcshim_core *core = &pmu->core;

	json_map(json, NULL);
	json_text(json, "core_type", pmu->pmu);
	json_text(json, "name", pmu->model);
	json_text(json, "vendor", core->vendor == PMCSHIM_VENDOR_AMD ? "amd" : "intel");
	json_u64(json, "family", core->family);
	json_u64(json, "model", core->model);
	json_u64(json, "stepping", core->stepping);
	json_text(json, "cpus", cpus_of(info, type));
	json_u64(json, "pmu_version", core->version);
	json_u64(json, "general_width", core->general_width);
	json_u64(json, "fixed_width", core->fixed_width);
	json_counters(json, "counters", core->counters);
	json_counters(json, "withheld", core->withheld);
	json_counters(json, "foreign", core->foreign);
	json_counters(json, "broken", core->broken);
	json_texts(json, "features", name_bits(features, core->features));
	json_texts(json, "ibs", name_bits(ibs_features, core->ibs));
	json_end(json);
}

static void json_info(struct output *out, const struct info *info)
{
	const struct pmcshim_control_pmu *module = info->hardware.module;
	struct json json = { .file = out->file };

	json_document(&json);
	json_text(&json, "no_pmu", info->hardware.processor->no_pmu);
	json_list(&json, "core_types");
	for (unsigned int i = 0; i < info->hardware.nr_types; i++)
		json_core(&json, info, i);
	json_end(&json);
	json_bool(&json, "watchdog", watchdog_is_on());
	json_bool(&json, "module", module);
	json_bool(&json, "leased", module && module->flags & PMCSHIM_INFO_LEASED);
	table_json(info->sets, &json, "sets");
	json_end(&json);
}

int cmd_info(int argc, char **argv)
{
	struct info info = { .sets = table_new(set_columns, ARRAY_SIZE(set_columns)) };
	struct pmcshim_error err;
	struct output *out;
	bool json = false;
	const struct option_row rows[] = { { "--json", "print JSON", .flag = &json }, {} };

	take_options(argc, argv, &usage, rows);
	expect_no_operands(argc, argv);

	if (!hardware_open(&info.hardware, &info.why_not) &&
	    pmcshim_control_sets(info.hardware.control, add_set, &info, &err))
		die("%s", err.message);

	out = output_open(NULL, STDOUT_FILENO);
	if (json)
		json_info(out, &info);
	else
		print_info(out, &info);
	table_free(info.sets);
	hardware_close(&info.hardware);
	return output_close(out, info.hardware.nr_types ? 0 : EXIT_NEGATIVE);
}
