// SPDX-License-Identifier: MIT
/* The files are described in Linux's Documentation/ABI/testing/sysfs-bus-event_source-devices*. */
#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpus.h"
#include "base/sysfs.h"
#include "events/names/package.h"
#include "events/syntax/text.h"

#define LINE_BYTES	64

/* Values are whole numbers, so these units of the kernel's give way to smaller ones. */
static const struct {
	const char *name;
	unsigned int trait;
	double factor;
} units[] = {
	{ "Joules", PMCSHIM_TRAIT_NANOJOULES, 1e9 },
	{ "MiB", PMCSHIM_TRAIT_BYTES, 1 << 20 },
};

/*
 * A name takes its first row that the machine has, and sums that row's terms. Each of these events
 * counts lines of 64 bytes.
 */
static const struct {
	const char *name, *pmu, *terms[2];
} portables[] = {
	{ "dram-read-bytes", "uncore_imc", { "cas_count_read" } },
	{ "dram-read-bytes", "uncore_imc", { "cas_count_read_sch0", "cas_count_read_sch1" } },
	{ "dram-read-bytes", "uncore_imc", { "data_reads" } },
	{ "dram-read-bytes", "uncore_imc_free_running", { "data_read" } },
	{ "dram-read-bytes", "amd_umc", { "event=0xa,rdwrmask=1" } },
	{ "dram-write-bytes", "uncore_imc", { "cas_count_write" } },
	{ "dram-write-bytes", "uncore_imc", { "cas_count_write_sch0", "cas_count_write_sch1" } },
	{ "dram-write-bytes", "uncore_imc", { "data_writes" } },
	{ "dram-write-bytes", "uncore_imc_free_running", { "data_write" } },
	{ "dram-write-bytes", "amd_umc", { "event=0xa,rdwrmask=2" } },
};

/* One instance of a PMU, while its terms are encoded. */
struct instance {
	const char *name;
	struct pmcshim_package_counter counter;
	unsigned int traits;
	char text[256];		/* of the file that was read last */
};

static bool read_file(struct instance *pmu, const char *folder, const char *name, const char *suffix)
{
	char path[PMCSHIM_MAX_SPELLING + 512];

	snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/%s/%s%s", pmu->name, folder, name,
		 suffix);
	return !pmcshim_sysfs_text(path, pmu->text, sizeof(pmu->text));
}

/* Spread @value, from its lowest bit up, over the bits of a @format such as "config:8-15,32-55". */
static bool deposit(uint64_t config[3], char *format, uint64_t value)
{
	const char *word = strsep(&format, ":");
	const int index = same(word, "config1") ? 1 : same(word, "config2") ? 2 : 0;
	struct pmcshim_cpus bits;

	/* The bits are listed as CPUs are. */
	if (!format || (!index && !same(word, "config")) || pmcshim_cpus_parse(&bits, format, NULL))
		return false;
	for (int bit = -1; (bit = pmcshim_cpus_next(&bits, bit)) >= 0 && bit < 64; value >>= 1)
		config[index] = (config[index] & ~(1ULL << bit)) | (value & 1) << bit;
	return !value;
}

/* @term is FIELD=VALUE, or FIELD for FIELD=1. */
static int set_field(struct instance *pmu, char *term, struct pmcshim_error *err)
{
	const char *field = strsep(&term, "=");
	__u64 value = 1;

	if (term && !pmcshim_number(term, 10, &value))
		return pmcshim_fail(err, -EINVAL, "%s takes a number, not '%s'", quote(field),
				    quote(term));
	if (pmcshim_among(field, "config config1 config2"))
		snprintf(pmu->text, sizeof(pmu->text), "%s:0-63", field);
	else if (!read_file(pmu, "format", field, ""))
		return pmcshim_fail(err, -ENOENT, "%s has no event or field called '%s'; see events/ and format/ in %s/%s",
				    pmu->name, quote(field), PMCSHIM_SYSFS_PMUS, pmu->name);
	if (!deposit(pmu->counter.config, pmu->text, value))
		return pmcshim_fail(err, -EINVAL, "%#llx does not fit the field %s; see %s/%s/format",
				    value, quote(field), PMCSHIM_SYSFS_PMUS, pmu->name);
	return 0;
}

/* An event in any other unit stays as it is counted. */
static int find_unit(struct instance *pmu, const char *event, struct pmcshim_error *err)
{
	size_t i = 0;
	locale_t plain;

	read_file(pmu, "events", event, ".unit");
	while (!same(pmu->text, units[i].name))
		if (++i == ARRAY_SIZE(units))
			return 0;
	pmu->traits = units[i].trait;
	pmu->counter.factor = units[i].factor;
	if (!read_file(pmu, "events", event, ".scale"))
		return 0;

	/* The program's locale may have a decimal comma. */
	plain = newlocale(LC_ALL_MASK, "C", NULL);
	if (!plain)
		return pmcshim_no_memory(err);
	pmu->counter.factor *= strtold_l(pmu->text, NULL, plain);
	freelocale(plain);
	return pmu->counter.factor > 0 ? 0 :
	       pmcshim_fail(err, -EINVAL, "the kernel gives its scale as '%s'", quote(pmu->text));
}

/* A term that names a file in events/ stands for the terms in that file. */
static int set_terms(struct instance *pmu, const char *terms, bool events, struct pmcshim_error *err)
{
	char copy[PMCSHIM_MAX_SPELLING + 1] = "", *rest = copy, *term;
	int ret = 0;

	append(copy, "%s", terms);
	while (!ret && (term = strsep(&rest, ","))) {
		if (events && read_file(pmu, "events", term, ""))
			ret = set_terms(pmu, pmu->text, false, err) ?: find_unit(pmu, term, err);
		else
			ret = set_field(pmu, term, err);
	}
	return ret;
}

static int add_instance(struct pmcshim_package_event *event, const char *name, const char *terms,
			struct pmcshim_error *err)
{
	struct instance pmu = { .name = name, .counter.factor = 1 };
	struct pmcshim_package_counter *more;
	char path[512];
	struct pmcshim_cpus cpus;
	__u64 type;
	int ret;

	if (!read_file(&pmu, ".", "type", "") || !pmcshim_number(pmu.text, 10, &type))
		return pmcshim_fail(err, -EIO, "cannot read %s/%s/type", PMCSHIM_SYSFS_PMUS, name);
	pmu.counter.type = (uint32_t)type;
	/* It names one CPU of each package. */
	snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/cpumask", name);
	ret = set_terms(&pmu, terms, true, err) ?: pmcshim_cpus_load(&cpus, path, err);
	if (ret)
		return ret;

	more = reallocarray(event->counters, event->nr_counters + pmcshim_cpus_count(&cpus),
			    sizeof(*more));
	if (!more)
		return pmcshim_no_memory(err);
	event->counters = more;
	event->traits |= pmu.traits;
	for (pmu.counter.cpu = -1; (pmu.counter.cpu = pmcshim_cpus_next(&cpus, pmu.counter.cpu)) >= 0;)
		more[event->nr_counters++] = pmu.counter;
	return 0;
}

/* "uncore_imc" stands for uncore_imc_0 and so on, but not for uncore_imc_free_running_0. */
static bool is_instance(const char *name, const char *pmu)
{
	const char *rest = pmcshim_after(name, pmu);

	return rest && (!*rest || (*rest == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]));
}

static int add_instances(struct pmcshim_package_event *event, const char *pmu, const char *terms,
			 struct pmcshim_error *err)
{
	DIR *directory = opendir(PMCSHIM_SYSFS_PMUS);
	const unsigned int before = event->nr_counters;
	const struct dirent *entry;
	int ret = 0;

	while (directory && !ret && (entry = readdir(directory)))
		if (is_instance(entry->d_name, pmu))
			ret = add_instance(event, entry->d_name, terms, err);
	if (directory)
		closedir(directory);
	if (ret || event->nr_counters > before)
		return ret;
	return pmcshim_fail(err, -ENOENT, "this kernel has no PMU called %s; try `sudo modprobe %s`, though a virtual machine seldom has one",
			    quote(pmu), pmcshim_after(pmu, "power") ? "rapl" :
			    pmcshim_after(pmu, "amd") ? "amd-uncore" : "intel-uncore");
}

static int find_portable(struct pmcshim_package_event *event, const char *name,
			 struct pmcshim_error *err)
{
	int ret = -ENOENT;

	for (size_t i = 0; i < ARRAY_SIZE(portables) && ret == -ENOENT; i++) {
		const char *const *terms = portables[i].terms;

		if (!same(name, portables[i].name))
			continue;
		event->nr_counters = 0;
		ret = add_instances(event, portables[i].pmu, terms[0], err);
		if (!ret && terms[1])
			ret = add_instances(event, portables[i].pmu, terms[1], err);
	}
	if (ret == -ENOENT)
		return pmcshim_fail(err, ret, "this kernel has no memory controller's PMU that counts it; try `sudo modprobe intel-uncore`, or from Zen 4 on amd-uncore, though a virtual machine seldom has one");
	event->traits |= PMCSHIM_TRAIT_BYTES;
	for (unsigned int i = 0; i < event->nr_counters; i++)
		event->counters[i].factor = LINE_BYTES;
	return ret;
}

bool pmcshim_package_is_portable(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(portables); i++)
		if (same(name, portables[i].name))
			return true;
	return false;
}

int pmcshim_package_find(struct pmcshim_package_event *event, const char *text,
			 struct pmcshim_error *err)
{
	char copy[PMCSHIM_MAX_SPELLING + 1] = "", *rest = copy;
	const char *head;
	int ret;

	append(copy, "%s", text);
	head = strsep(&rest, "/");
	*event = (struct pmcshim_package_event){ .traits = PMCSHIM_TRAIT_PACKAGE };
	ret = rest ? add_instances(event, head, strsep(&rest, "/"), err) :
		     find_portable(event, head, err);
	if (ret)
		free(event->counters);
	return ret;
}
