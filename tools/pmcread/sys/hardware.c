// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/error.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/text.h"

struct pmcshim_processor *open_processor(const char *name)
{
	struct pmcshim_processor *processor;
	struct pmcshim_error err;

	if (pmcshim_processor_open(&processor, name, &err))
		die("%s", err.message);
	return processor;
}

void die_pointing_to_rig(const struct pmcshim_error *err)
{
	if (err->code != -ENODEV || !open_processor(NULL)->no_pmu)
		die("%s", err->message);
	complain("%s", err->message);
	die("with no PMU here, use the emulated one, whose instruction counts are exact: put 'tools/rig/run --', from pmcshim's source, before this command");
}

struct pmcshim_explanation *explain_events(const struct pmcshim_processor *processor,
					   const char *events, unsigned int flags)
{
	struct pmcshim_explanation *explanation;
	struct pmcshim_error err;

	if (pmcshim_explain(&explanation, processor, events, flags, &err))
		die("%s", err.message);
	return explanation;
}

struct pmcshim_set *open_set(const char *events, enum pmcshim_backend backend, unsigned int flags,
			     struct pmcshim_error *err)
{
	struct pmcshim_options options = { .size = sizeof(options), .flags = flags, .backend = backend };
	struct pmcshim_set *set;

	return pmcshim_open(&set, events, &options, err) ? NULL : set;
}

bool can_open(const char *events, enum pmcshim_backend backend, unsigned int flags,
	      struct pmcshim_error *err)
{
	struct pmcshim_set *set = open_set(events, backend, flags, err);
	bool opened = set;

	pmcshim_close(set);
	return opened;
}

void check_read(int ret)
{
	if (ret == -EBUSY)
		die("another user of the PMU took the counters in mid-run; stop it and try again");
	if (ret < 0)
		die("cannot read the counts: %s", strerror(-ret));
}

int hardware_open(struct hardware *hardware, struct pmcshim_error *err)
{
	int ret;

	*hardware = (struct hardware){};
	ret = pmcshim_control_open(&hardware->control, err) ?:
	      pmcshim_control_describe(hardware->control, &hardware->module, err) ?:
	      pmcshim_processor_from_cores(&hardware->processor, hardware->module->cores,
					   hardware->module->nr_core_types, err);
	if (ret)
		hardware->processor = open_processor(NULL);
	if (ret == -ENOENT && hardware->processor->no_pmu)
		pmcshim_fail(err, ret, "the pmcshim module cannot load without a PMU: %s",
			     hardware->processor->no_pmu);
	hardware->nr_types = hardware->processor->no_pmu ? 0 : hardware->processor->nr_core_types;
	return ret;
}

void hardware_close(struct hardware *hardware)
{
	pmcshim_processor_close(hardware->processor);
	pmcshim_control_close(hardware->control);
}

static void append_ranges(char **text, const char *prefix, const struct pmcshim_cpus *numbers,
			  bool in_full)
{
	for (int last = -1, first; (first = pmcshim_cpus_next(numbers, last)) >= 0;) {
		for (last = first; pmcshim_cpus_has(numbers, last + 1);)
			last++;
		text_append(text, in_full ? ", " : ",", "%s%d", prefix, first);
		if (last > first)
			text_append(text, "-", "%s%d", in_full ? prefix : "", last);
	}
}

static const char *join_counters(uint64_t mask, bool in_full)
{
	struct pmcshim_cpus numbers = { { mask & GENERAL_COUNTERS_MASK } };
	char *text = NULL;

	append_ranges(&text, "pmc", &numbers, in_full);
	numbers.bits[0] = mask >> PMCSHIM_FIXED_BASE;
	append_ranges(&text, "fixed", &numbers, in_full);
	return xkeep(text);
}

const char *format_counters(uint64_t mask)
{
	return join_counters(mask, false) ?: "none";
}

const char *format_counters_in_full(uint64_t mask)
{
	return join_counters(mask, true) ?: "";
}

char *format_cpus(const uint64_t bits[PMCSHIM_MAX_CPUS / 64])
{
	char *text = NULL;

	append_ranges(&text, "", (const struct pmcshim_cpus *)bits, false);
	return text ?: xstrdup("");
}

const char *format_core_type(const struct pmcshim_core_type *type)
{
	const struct pmcshim_core *core = &type->core;

	return textf("%s (%s family 0x%x model 0x%x stepping %u)",
		     type->title ?: "a CPU that the tables lack",
		     core->vendor == PMCSHIM_VENDOR_AMD ? "AMD" : "Intel", core->family,
		     core->model, core->stepping);
}

const char *format_encoding(const struct pmcshim_processor *processor, unsigned int type,
			    const struct pmcshim_encoding *encoding)
{
	char name[PMCSHIM_MAX_SPELLING + 1];

	if (!pmcshim_encoding_name(processor, type, encoding, name, sizeof(name)))
		return textf("%s", name);
	if (encoding->extra)
		return textf("cpu/config=0x%llx,config1=0x%llx/", encoding->config, encoding->extra);
	return textf("r%04llx", encoding->config);
}
