// SPDX-License-Identifier: MIT
/* pmcread regs: the live PMU registers, decoded. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cmd/regs/regs.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/table.h"
#include "util/text.h"

#define SELECT_ENABLE		(1ULL << 22)
/* Mode, pin control, interrupt, any-thread and enable; on AMD, guest and host too. */
#define SELECT_CONTROL		0x7b0000ULL
#define SELECT_AMD_CONTROL	(3ULL << 40)
#define AMD_MERGE		0xf000000ffULL
#define FIXED_FIELD_BITS	4

static const struct usage usage = {
	.intro = "Usage: pmcread regs [OPTION...]\n"
		 "Show each CPU's PMU registers, decoded. Needs the module and CAP_PERFMON.",
};

/* A one-bit field shows as its name, and a wider one as name=value. Zero does not show. */
struct field {
	const char *name;
	unsigned int shift;
	unsigned int width;
};

static const struct field intel_select[] = {
	{ "enable", 22, 1 }, { "event", 0, 8 }, { "umask", 8, 8 }, { "umask2", 40, 8 },
	{ "user", 16, 1 }, { "kernel", 17, 1 }, { "edge", 18, 1 }, { "pin", 19, 1 },
	{ "interrupt", 20, 1 }, { "any", 21, 1 }, { "inv", 23, 1 }, { "cmask", 24, 8 },
	{ "in_tx", 32, 1 }, { "in_tx_cp", 33, 1 }, { "eq", 36, 1 }, {}
}, amd_select[] = {
	{ "enable", 22, 1 }, { "event", 0, 8 }, { "event_high", 32, 4 }, { "umask", 8, 8 },
	{ "user", 16, 1 }, { "kernel", 17, 1 }, { "edge", 18, 1 }, { "interrupt", 20, 1 },
	{ "inv", 23, 1 }, { "cmask", 24, 8 }, { "guest", 40, 1 }, { "host", 41, 1 }, {}
}, fixed_control[] = {
	{ "user", 1, 1 }, { "kernel", 0, 1 }, { "any", 2, 1 }, { "interrupt", 3, 1 }, {}
}, ibs_op_control[] = {
	{ "enable", 17, 1 }, { "valid", 18, 1 }, { "dispatched_ops", 19, 1 },
	{ "l3_miss_only", 16, 1 }, { "max_count", 0, 16 }, { "max_count_ext", 20, 7 },
	{ "count", 32, 27 }, {}
}, ibs_fetch_control[] = {
	{ "enable", 48, 1 }, { "valid", 49, 1 }, { "random", 57, 1 }, { "l3_miss_only", 59, 1 },
	{ "max_count", 0, 16 }, { "count", 16, 16 }, { "latency", 32, 16 }, {}
};

static const struct column columns[] = {
	{ "cpu", "cpu", COLUMN_RIGHT },
	{ "name", "register", 0 },
	{ "msr", "msr", COLUMN_RIGHT },
	{ "value", "value", 0 },
	{ "decoded", "decoded", 0 },
	{ "event", "event", COLUMN_SPARSE },
};

struct dump {
	struct hardware hardware;
	const char *cpu_list;
	struct pmcshim_cpus cpus;
	struct table *table;
};

/* Bits that no field explains show too. */
static const char *decode_fields(const struct field *fields, uint64_t value, const char *separator)
{
	char *text = NULL;

	for (; fields->name; fields++) {
		uint64_t mask = (1ULL << fields->width) - 1, own = value >> fields->shift & mask;

		if (own && fields->width == 1)
			text_append(&text, separator, "%s", fields->name);
		else if (own)
			text_append(&text, separator, "%s=0x%" PRIx64, fields->name, own);
		value &= ~(mask << fields->shift);
	}
	if (value)
		text_append(&text, separator, "other=0x%" PRIx64, value);
	return xkeep(text);
}

static const char *decode_fixed_control(uint64_t value)
{
	char *text = NULL;

	for (unsigned int i = 0; value; i++, value >>= FIXED_FIELD_BITS) {
		const char *field = decode_fields(fixed_control, value % (1U << FIXED_FIELD_BITS), "+");

		if (field)
			text_append(&text, " ", "fixed%u=%s", i, field);
	}
	return xkeep(text);
}

static const char *decode_global(const struct pmcshim_core *core, uint64_t value)
{
	char *text = NULL;

	if (value & core->counters)
		text = xstrdup(format_counters(value & core->counters));
	if (value & ~core->counters)
		text_append(&text, " ", "other=0x%llx", value & ~core->counters);
	return xkeep(text);
}

static bool is_named(const struct pmcshim_control_register *reg, const char *stem)
{
	size_t length = strlen(stem);

	return !strncmp(reg->name, stem, length) &&
	       !reg->name[length + strspn(reg->name + length, "0123456789")];
}

static const char *decode_register(const struct pmcshim_core *core,
				   const struct pmcshim_control_register *reg)
{
	if (is_named(reg, "evtsel"))
		return decode_fields(core->vendor == PMCSHIM_VENDOR_AMD ? amd_select : intel_select,
				     reg->value, " ");
	if (is_named(reg, "pmc") || is_named(reg, "fixed"))
		return textf("%" PRIu64, reg->value);
	if (is_named(reg, "fixed_ctrl"))
		return decode_fixed_control(reg->value);
	if (is_named(reg, "global_ctrl") || is_named(reg, "global_status"))
		return decode_global(core, reg->value);
	if (is_named(reg, "ibs_op_ctl"))
		return decode_fields(ibs_op_control, reg->value, " ");
	if (is_named(reg, "ibs_fetch_ctl"))
		return decode_fields(ibs_fetch_control, reg->value, " ");
	return NULL;
}

static const char *name_event(const struct pmcshim_processor *processor,
			      const struct pmcshim_control_register *reg)
{
	struct pmcshim_encoding encoding = { .config = reg->value & ~SELECT_CONTROL };

	if (!is_named(reg, "evtsel") || !(reg->value & SELECT_ENABLE))
		return NULL;
	if (processor->core_types[reg->core_type]->core.vendor == PMCSHIM_VENDOR_AMD) {
		encoding.config &= ~SELECT_AMD_CONTROL;
		if (encoding.config == AMD_MERGE)
			return "merge";
	}
	return format_encoding(processor, reg->core_type, &encoding);
}

static void add_register(const struct pmcshim_control_register *reg, void *context)
{
	struct dump *dump = context;
	const struct pmcshim_processor *processor = dump->hardware.processor;

	if (dump->cpu_list && !pmcshim_cpus_has(&dump->cpus, reg->cpu))
		return;
	if (reg->core_type >= processor->nr_core_types)
		die("CPU %u came online just now; try again", reg->cpu);
	table_id(dump->table, reg->cpu);
	table_text(dump->table, reg->name);
	table_textf(dump->table, "0x%x", reg->msr);
	table_textf(dump->table, "0x%016" PRIx64, reg->value);
	table_text(dump->table, decode_register(&processor->core_types[reg->core_type]->core, reg));
	table_text(dump->table, name_event(processor, reg));
}

static void choose_cpus(struct dump *dump)
{
	struct pmcshim_cpus online;
	struct pmcshim_error err;

	if (pmcshim_cpus_parse(&dump->cpus, dump->cpu_list, &err) ||
	    pmcshim_cpus_online(&online, &err))
		die("%s", err.message);
	for (int cpu = -1; (cpu = pmcshim_cpus_next(&dump->cpus, cpu)) >= 0;)
		if (!pmcshim_cpus_has(&online, cpu))
			die("CPU %d: %s", cpu, pmcshim_reason_text(PMCSHIM_REASON_NO_CPU));
}

int cmd_regs(int argc, char **argv)
{
	struct dump dump = { .table = table_new(columns, ARRAY_SIZE(columns)) };
	enum format format = FORMAT_TABLE;
	const struct option_row rows[] = {
		{ "-C, --cpu CPUS", "only these CPUs, such as 0,2-3", .cpus = &dump.cpu_list },
		OPTION_FORMAT("--json", "print JSON", &format, FORMAT_JSON),
		OPTION_FORMAT("--csv", "print CSV", &format, FORMAT_CSV),
		{}
	};
	struct pmcshim_error err;
	struct output *out;

	take_options(argc, argv, &usage, rows);
	expect_no_operands(argc, argv);
	if (dump.cpu_list)
		choose_cpus(&dump);

	if (hardware_open(&dump.hardware, &err) ||
	    pmcshim_control_registers(dump.hardware.control, add_register, &dump, &err))
		die("%s", err.message);
	hardware_close(&dump.hardware);

	out = output_open(NULL, STDOUT_FILENO);
	if (format == FORMAT_JSON) {
		struct json json = { .file = out->file };

		json_document(&json);
		table_json(dump.table, &json, "registers");
		json_end(&json);
	} else {
		table_print(dump.table, out, format);
	}
	table_free(dump.table);
	return output_close(out, 0);
}
