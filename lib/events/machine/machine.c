// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcshim-events.h>

#include "base/core_types.h"
#include "base/sysfs.h"
#include "base/threads.h"
#include "events/machine/core_kinds.h"
#include "events/machine/machine.h"
#include "events/syntax/hints.h"

static struct pmcshim_machine host;

static void run_cpuid(void *context, __u32 leaf, __u32 subleaf, __u32 regs[4])
{
	(void)context;
	__cpuid_count(leaf, subleaf, regs[0], regs[1], regs[2], regs[3]);
}

static void add_cpu(struct pmcshim_machine *machine, const struct pmcshim_pmu *pmu, int cpu)
{
	unsigned int type = 0;

	while (type < machine->nr_types && machine->types[type].core.core_id != pmu->core.core_id)
		type++;
	if (type == PMCSHIM_MAX_CORE_TYPES)
		return;
	if (type == machine->nr_types) {
		machine->types[machine->nr_types++] = *pmu;
		machine->types[type].core.first_cpu = (__u32)cpu;
	}
	machine->types[type].core.nr_cpus++;
}

static void *visit_cpus(void *machine)
{
	cpu_set_t mask[PMCSHIM_MAX_CPUS / CPU_SETSIZE];
	long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	struct pmcshim_pmu pmu;

	for (int cpu = 0; cpu < nr_cpus && cpu < PMCSHIM_MAX_CPUS; cpu++) {
		CPU_ZERO_S(sizeof(mask), mask);
		CPU_SET_S(cpu, sizeof(mask), mask);
		if (!sched_setaffinity(0, sizeof(mask), mask) &&
		    !pmcshim_pmu_describe(&pmu, run_cpuid, NULL))
			add_cpu(machine, &pmu, cpu);
	}
	return NULL;
}

/* False if `pmcread compare` has not listed this machine's core types. We are on @own. */
static bool take_listed_types(struct pmcshim_pmu own)
{
	const char *text = secure_getenv(PMCSHIM_CORE_TYPES) ?: "";
	struct pmcshim_machine listed = {};
	char boot[PMCSHIM_BOOT_ID_SIZE];
	bool has_own = false;

	if (!*text || pmcshim_sysfs_text(PMCSHIM_BOOT_ID, boot, sizeof(boot)) ||
	    strncmp(text, boot, strlen(boot)))
		return false;
	text += strlen(boot);
	for (int length; *text && listed.nr_types < PMCSHIM_MAX_CORE_TYPES; text += length) {
		struct pmcshim_pmu *pmu = &listed.types[listed.nr_types++];
		struct pmcshim_core *core = &pmu->core;

		*pmu = own;
		length = 0;
		/* NOLINTNEXTLINE(cert-err34-c): the numbers were printed from these very types. */
		if (sscanf(text, PMCSHIM_CORE_TYPE_FORMAT "%n", &core->core_id, &core->features,
			   &core->absent_events, &core->counters, &core->first_cpu, &core->nr_cpus,
			   &length) != 6 || !length)
			return false;
		pmcshim_pmu_bind(pmu);
		has_own |= core->core_id == own.core.core_id;
	}
	if (has_own)
		host = listed;
	return has_own;
}

static void describe_host(void)
{
	struct pmcshim_pmu *first = &host.types[0];

	host.no_pmu = pmcshim_pmu_describe(first, run_cpuid, NULL);
	if (host.no_pmu)
		return;
	if (first->core.features & PMCSHIM_FEATURE_HYBRID) {
		/* A thread of our own goes round the CPUs, so that the caller's affinity stays. */
		if (!take_listed_types(*first))
			pmcshim_run_in_thread(visit_cpus, &host);
		if (!host.nr_types)
			host.no_pmu = "this CPU has several core types, and no thread could visit them to tell which; allow threads and sched_setaffinity, or load the module";
	} else {
		host.nr_types = 1;
		first->core.nr_cpus = (__u32)sysconf(_SC_NPROCESSORS_ONLN);
	}
	if (!pmcshim_sysfs_number("/sys/devices/system/cpu/smt/active", 0))
		return;
	for_each_type(type, all_types(&host)) {
		struct pmcshim_pmu *pmu = &host.types[type];

		if (host.nr_types == 1 || !pmcshim_core_is_small(pmu))
			pmu->core.features |= PMCSHIM_FEATURE_SMT;
		pmcshim_pmu_bind(pmu);
	}
}

const struct pmcshim_machine *pmcshim_machine_host(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, describe_host);
	return &host;
}

void pmcshim_machine_from_info(struct pmcshim_machine *machine, const struct pmcshim_ioc_info *info)
{
	*machine = (struct pmcshim_machine){ .nr_cpu_ids = info->nr_cpu_ids };
	while (machine->nr_types < info->nr_core_types &&
	       machine->nr_types < PMCSHIM_MAX_CORE_TYPES) {
		struct pmcshim_pmu *pmu = &machine->types[machine->nr_types];

		pmu->core = info->cores[machine->nr_types++];
		pmcshim_pmu_bind(pmu);
		if (!(info->flags & PMCSHIM_INFO_LEASED)) {
			pmu->core.foreign = 0;
			pmu->core.broken = 0;
		}
	}
	if (!machine->nr_types)
		machine->no_pmu = "the module found no PMU; `pmcread doctor` says why";
}

/* Names beside the models' own. The rig's profiles are among them. */
static const struct {
	const char *name;
	const char *model;
} aliases[] = {
	{ "nehalem", "nhm" }, { "westmere", "wsm" }, { "sandybridge", "snb" },
	{ "ivybridge", "ivb" }, { "haswell", "hsw" }, { "broadwell", "bdw" },
	{ "skylake", "skl" }, { "cascadelake", "clx" }, { "icelake", "icl" },
	{ "tigerlake", "tgl" }, { "sapphirerapids", "spr" }, { "emeraldrapids", "emr" },
	{ "graniterapids", "gnr" }, { "sierraforest", "srf" }, { "clearwaterforest", "cwf" },
	{ "alderlake", "adl" }, { "raptorlake", "adl" }, { "meteorlake", "mtl" },
	{ "lunarlake", "lnl" }, { "arrowlake", "arl" }, { "pantherlake", "ptl" },
	{ "novalake", "nvl" },
	{ "barcelona", "amd64_fam10h_barcelona" }, { "shanghai", "amd64_fam10h_shanghai" },
	{ "istanbul", "amd64_fam10h_istanbul" }, { "bulldozer", "amd64_fam15h_interlagos" },
	{ "amd64_fam17h", "amd64_fam17h_zen1" }, { "zen1", "amd64_fam17h_zen1" },
	{ "zen2", "amd64_fam17h_zen2" }, { "zen3", "amd64_fam19h_zen3" },
	{ "zen4", "amd64_fam19h_zen4" }, { "zen5", "amd64_fam1ah_zen5" },
};

const char *pmcshim_processor_name(size_t index)
{
	struct pmcshim_pmu pmu;

	if (index < ARRAY_SIZE(aliases))
		return aliases[index].name;
	index -= ARRAY_SIZE(aliases);
	return index <= UINT_MAX && pmcshim_pmu_example(&pmu, index) ? pmcshim_pmu_name(&pmu) : NULL;
}

/* A CPU that the tables lack: it has the architectural events, and the names in vendor JSON. */
static void describe_generic(struct pmcshim_pmu *pmu)
{
	*pmu = (struct pmcshim_pmu){ .core = {
		.vendor = PMCSHIM_VENDOR_INTEL,
		.family = 6,
		.version = 3,
		.features = PMCSHIM_FEATURE_GLOBAL_CTRL,
		.general_width = 48,
		.fixed_width = 48,
		.counters = 0xf | 0x7ULL << PMCSHIM_FIXED_BASE,
		.nr_cpus = 1,
	} };
	pmcshim_pmu_bind(pmu);
}

/* The models of a hybrid product are its name, an underscore and a core. */
static bool is_named(const struct pmcshim_pmu *pmu, const char *name)
{
	const char *rest = pmcshim_after(pmcshim_pmu_name(pmu), name);

	return rest && (!*rest || (*rest == '_' && pmu->core.features & PMCSHIM_FEATURE_HYBRID));
}

int pmcshim_machine_named(struct pmcshim_machine *machine, const char *name,
			  struct pmcshim_error *err)
{
	struct pmcshim_hints hints = { .typed = name };
	const char *model = name, *known;
	struct pmcshim_pmu pmu;

	*machine = (struct pmcshim_machine){ .named = true };
	if (same(name, "none")) {
		machine->no_pmu = "the CPU called none has no PMU; name another, such as skylake";
		return 0;
	}
	if (same(name, "ix86arch"))
		describe_generic(&machine->types[machine->nr_types++]);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (same(name, aliases[i].name))
			model = aliases[i].model;
	for (unsigned int i = 0; pmcshim_pmu_example(&pmu, i); i++)
		if (is_named(&pmu, model) && machine->nr_types < PMCSHIM_MAX_CORE_TYPES)
			machine->types[machine->nr_types++] = pmu;
	if (machine->nr_types)
		return 0;

	for (unsigned int i = 0; (known = pmcshim_processor_name(i)); i++)
		pmcshim_hints_offer(&hints, known);
	return pmcshim_fail(err, -ENOENT, "pmcshim knows no CPU called '%s' (`pmcread list --cpus` names them all)%s",
			    quote(name), pmcshim_hints_text(&hints, ""));
}

const char *pmcshim_machine_pmu(const struct pmcshim_machine *machine, unsigned int type)
{
	const struct pmcshim_pmu *pmu = &machine->types[type];
	const char *name = pmcshim_pmu_name(pmu);

	if (!(pmu->core.features & PMCSHIM_FEATURE_HYBRID))
		return "cpu";
	if (!pmcshim_core_is_small(pmu))
		return "cpu_core";
	return name && same(name, "arl_cmt") ? "cpu_lowpower" : "cpu_atom";
}

const char *pmcshim_machine_title(char buffer[TITLE_SIZE], const struct pmcshim_machine *machine,
				  int type)
{
	const struct pmcshim_pmu *pmu = &machine->types[type < 0 ? 0 : type];
	const char *title = pmcshim_pmu_title(pmu), *core;

	if (!machine->nr_types)
		return "a CPU without a PMU";
	if (!title) {
		snprintf(buffer, TITLE_SIZE, "this %s CPU (family %#x, model %#x%s%s)",
			 is_amd_pmu(pmu) ? "AMD" : "Intel", pmu->core.family, pmu->core.model,
			 type >= 0 && machine->nr_types > 1 ? ", " : "",
			 type >= 0 && machine->nr_types > 1 ?
			 pmcshim_machine_pmu(machine, (unsigned int)type) : "");
		return buffer;
	}
	/* "Alder Lake P-core" is a type of "Alder Lake". */
	core = strstr(title, "-core") ? strrchr(title, ' ') : NULL;
	if (!core || type >= 0 || machine->nr_types == 1)
		return title;
	snprintf(buffer, TITLE_SIZE, "%.*s", (int)(core - title), title);
	return buffer;
}
