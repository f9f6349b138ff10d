// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/core_types.h"
#include "base/sysfs.h"
#include "cmd/compare/conditions.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/text.h"

#define QUERY_PERSONALITY	0xffffffff
#define RIG_LEAF		0x4d455452	/* of CPUID; the emulated PMU returns it in EDX */
#define CPU_DIRECTORY		"/sys/devices/system/cpu/"

static int fix_addresses(void)
{
	return personality(personality(QUERY_PERSONALITY) | ADDR_NO_RANDOMIZE);
}

static int set_cpus(const struct pmcshim_cpus *cpus)
{
	return sched_setaffinity(0, sizeof(*cpus), (const cpu_set_t *)cpus);
}

static void get_cpus(struct pmcshim_cpus *cpus)
{
	if (sched_getaffinity(0, sizeof(*cpus), (cpu_set_t *)cpus))
		die("cannot find which CPUs pmcread may use: %m");
}

/* The kernel drops the CPUs that we may not use, so trying them is the way to tell. */
static void take_users_cpus(struct pmcshim_cpus *cpus, const char *list)
{
	struct pmcshim_cpus before = *cpus, wanted;
	struct pmcshim_error err;

	if (pmcshim_cpus_parse(&wanted, list, &err))
		die("%s", err.message);
	if (!set_cpus(&wanted))
		get_cpus(cpus);
	if (memcmp(cpus, &wanted, sizeof(wanted)) != 0)
		die("-C %s names a CPU that is offline, or not in this process's cpuset", list);
	set_cpus(&before);
}

/* A kernel that is older than a hybrid CPU has no PMU for each core type, but the module knows them. */
static bool find_cpus_of(struct pmcshim_cpus *cpus, const struct hardware *hardware, const char *type)
{
	if (!pmcshim_cpus_load(cpus, textf(PMCSHIM_SYSFS_PMUS "/%s/cpus", type), NULL))
		return true;
	for (unsigned int i = 0; hardware->module && i < hardware->nr_types; i++) {
		if (!strcmp(hardware->processor->core_types[i]->pmu, type)) {
			memcpy(cpus, hardware->module->cpus[i], sizeof(*cpus));
			return true;
		}
	}
	return false;
}

static bool keep_core_type(struct conditions *conditions, const struct hardware *hardware,
			   const char *type)
{
	struct pmcshim_cpus cpus;

	if (!find_cpus_of(&cpus, hardware, type))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(cpus.bits); i++)
		cpus.bits[i] &= conditions->cpus.bits[i];
	if (!pmcshim_cpus_count(&cpus))
		return false;
	conditions->cpus = cpus;
	conditions->core_type = type;
	return true;
}

static void choose_core_type(struct conditions *conditions, const struct hardware *hardware,
			     const char *preferred)
{
	static const char *const types[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

	for (size_t i = 0; preferred && i < ARRAY_SIZE(types); i++)
		if (!strcmp(preferred, types[i]) && keep_core_type(conditions, hardware, types[i]))
			return;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (keep_core_type(conditions, hardware, types[i]))
			return;
}

/* So that a command which uses the library need not leave its CPUs to find them out. */
static void export_core_types(const struct hardware *hardware)
{
	char boot[PMCSHIM_BOOT_ID_SIZE], *list;

	if (pmcshim_sysfs_text(PMCSHIM_BOOT_ID, boot, sizeof(boot)))
		return;
	list = xstrdup(boot);
	for (unsigned int i = 0; i < hardware->nr_types; i++) {
		const struct pmcshim_core *core = &hardware->processor->core_types[i]->core;

		text_append(&list, "", PMCSHIM_CORE_TYPE_FORMAT, core->core_id, core->features,
			    core->absent_events, core->counters, core->first_cpu, core->nr_cpus);
	}
	if (setenv(PMCSHIM_CORE_TYPES, list, 1))
		die("out of memory");
	free(list);
}

void conditions_choose(struct conditions *conditions, const struct compare_request *request,
		       const char *core_type, struct comparison *comparison)
{
	int before = request->aslr ? -1 : fix_addresses();
	struct hardware hardware;

	conditions->fixed_addresses = before != -1;
	if (conditions->fixed_addresses)
		personality(before);
	else if (!request->aslr)
		comparison_note(comparison, "Address randomisation could not be turned off (%m), so counts may vary more; a container's seccomp profile can forbid it.");

	get_cpus(&conditions->cpus);
	if (request->cpus)
		take_users_cpus(&conditions->cpus, request->cpus);
	hardware_open(&hardware, NULL);
	choose_core_type(conditions, &hardware, core_type);
	if (conditions->core_type)
		export_core_types(&hardware);
	hardware_close(&hardware);
	if (request->cpus || conditions->core_type)
		conditions->pinned = format_cpus(conditions->cpus.bits);
}

void conditions_apply(const struct conditions *conditions)
{
	if ((conditions->fixed_addresses && fix_addresses() == -1) ||
	    (conditions->pinned && set_cpus(&conditions->cpus))) {
		complain("cannot fix the command's addresses and CPUs: %m");
		_exit(EXIT_TOOL);
	}
}

static PRINTF_LIKE(3, 4) struct fact fact(const char *key, bool must_match, const char *format, ...)
{
	struct fact made = { key, must_match, "" };
	va_list args;

	va_start(args, format);
	vsnprintf(made.value, sizeof(made.value), format, args);
	va_end(args);
	return made;
}

static struct fact sysfs_fact(const char *key, const char *path)
{
	char text[64];

	return fact(key, false, "%s", pmcshim_sysfs_text(path, text, sizeof(text)) ? "unknown" : text);
}

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

static struct leaf cpuid_leaf(unsigned int number)
{
	struct leaf leaf;

	__cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}

static struct fact cpu_fact(void)
{
	struct leaf name = cpuid_leaf(0);
	unsigned int vendor[] = { name.ebx, name.edx, name.ecx }, signature = cpuid_leaf(1).eax;

	return fact("cpu", true, "%.12s family 0x%x model 0x%x", (const char *)vendor,
		    (signature >> 8 & 0xf) + (signature >> 20 & 0xff),
		    (signature >> 4 & 0xf) | (signature >> 12 & 0xf0));
}

static struct fact kernel_fact(void)
{
	struct utsname system;

	return fact("kernel", false, "%s", uname(&system) ? "unknown" : system.release);
}

void conditions_facts(const struct conditions *conditions, struct fact facts[NR_FACTS])
{
	const struct fact all[] = {
		cpu_fact(),
		fact(FACT_CORE_TYPE, true, "%s", conditions->core_type ?: "cpu"),
		fact("pmu", true, cpuid_leaf(RIG_LEAF).edx == RIG_LEAF ? "emulated" : "real"),
		fact("stepping", false, "%u", cpuid_leaf(1).eax & 0xf),
		/* The C library picks its string functions by these. */
		fact("cpu_features", false, "%08x-%08x", cpuid_leaf(1).ecx,
		     cpuid_leaf(0).eax >= 7 ? cpuid_leaf(7).ebx : 0),
		sysfs_fact("microcode", CPU_DIRECTORY "cpu0/microcode/version"),
		sysfs_fact("smt", CPU_DIRECTORY "smt/active"),
		sysfs_fact("governor", CPU_DIRECTORY "cpu0/cpufreq/scaling_governor"),
		kernel_fact(),
		fact("libc", false, "%s", gnu_get_libc_version()),
		fact("addresses", false, conditions->fixed_addresses ? "fixed" : "random"),
		fact("cpus", false, "%s", conditions->pinned ?: "any"),
		fact("backend", false, "%s", conditions->backend),
		fact("pmcshim", false, PACKAGE_VERSION),
	};

	_Static_assert(ARRAY_SIZE(all) == NR_FACTS, "NR_FACTS is out of date");
	memcpy(facts, all, sizeof(all));
}
