// SPDX-License-Identifier: MIT
/* PAPI_get_hardware_info(), from /proc and /sys, and the timers. */
#include <cpuid.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/sysfs.h"
#include "papi/error.h"
#include "papi/hardware.h"
#include "papi/state.h"

#define CPU0		"/sys/devices/system/cpu/cpu0/"
#define CPUFREQ		CPU0 "cpufreq/cpuinfo_"
#define CPUID_HYPERVISOR	(1U << 31)

static PAPI_hw_info_t hardware;

static const struct pmcshim_proc_field cpuinfo[] = {
	{ "vendor_id : %127[^\n]", hardware.vendor_string },
	{ "model name : %127[^\n]", hardware.model_string },
	{ "cpu family : %d", &hardware.cpuid_family },
	{ "model : %d", &hardware.cpuid_model },
	{ "stepping : %d", &hardware.cpuid_stepping },
	{ "cpu MHz : %d", &hardware.cpu_max_mhz },
	{ "cpu cores : %d", &hardware.cores },
};

static int count_list(const char *path)
{
	struct pmcshim_cpus list;

	return pmcshim_cpus_load(&list, path, NULL) ? 1 : (int)pmcshim_cpus_count(&list) ?: 1;
}

static void read_topology(void)
{
	int per_socket = count_list(CPU0 "topology/core_siblings_list");

	hardware.totalcpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	hardware.threads = count_list(CPU0 "topology/thread_siblings_list");
	hardware.sockets = (hardware.totalcpus + per_socket - 1) / per_socket;
	hardware.nnodes = count_list("/sys/devices/system/node/has_cpu");
	hardware.ncpu = hardware.totalcpus / hardware.nnodes;
}

static int cache_number(const char *directory, const char *name)
{
	char path[PATH_MAX], text[32];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	if (pmcshim_sysfs_text(path, text, sizeof(text)))
		return 0;
	if (!strcmp(name, "type"))
		return *text == 'D' ? PAPI_MH_TYPE_DATA :
		       *text == 'I' ? PAPI_MH_TYPE_INST : PAPI_MH_TYPE_UNIFIED;
	return (int)strtol(text, NULL, 10) * (strchr(text, 'K') ? 1024 : 1);
}

static void read_caches(PAPI_mh_info_t *hierarchy)
{
	int used[PAPI_MAX_MEM_HIERARCHY_LEVELS] = { 0 };
	glob_t found;

	if (glob(CPU0 "cache/index*", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *directory = found.gl_pathv[i];
		int level = cache_number(directory, "level") - 1;
		PAPI_mh_cache_info_t *cache;

		if (level < 0 || level >= PAPI_MAX_MEM_HIERARCHY_LEVELS ||
		    used[level] == PAPI_MH_MAX_LEVELS)
			continue;
		cache = &hierarchy->level[level].cache[used[level]++];
		cache->type = cache_number(directory, "type");
		cache->size = cache_number(directory, "size");
		cache->line_size = cache_number(directory, "coherency_line_size");
		cache->num_lines = cache->line_size ? cache->size / cache->line_size : 0;
		cache->associativity = cache_number(directory, "ways_of_associativity");
		if (level >= hierarchy->levels)
			hierarchy->levels = level + 1;
	}
	globfree(&found);
}

static void read_hypervisor(void)
{
	unsigned int eax, name[3];

	__cpuid(1, eax, name[0], name[1], name[2]);
	hardware.virtualized = !!(name[1] & CPUID_HYPERVISOR);
	if (!hardware.virtualized)
		return;
	__cpuid(0x40000000, eax, name[0], name[1], name[2]);
	memcpy(hardware.virtual_vendor_string, name, sizeof(name));
}

static void describe(void)
{
	long khz;

	pmcshim_proc_scan("/proc/cpuinfo", cpuinfo, ARRAY_SIZE(cpuinfo));
	read_topology();
	read_caches(&hardware.mem_hierarchy);
	read_hypervisor();
	if (!strcmp(hardware.vendor_string, "GenuineIntel"))
		hardware.vendor = PAPI_VENDOR_INTEL;
	else if (!strcmp(hardware.vendor_string, "AuthenticAMD"))
		hardware.vendor = PAPI_VENDOR_AMD;
	hardware.model = hardware.cpuid_model;
	hardware.revision = (float)hardware.cpuid_stepping;

	khz = hardware.cpu_max_mhz * 1000L;
	hardware.cpu_max_mhz = (int)(pmcshim_sysfs_number(CPUFREQ "max_freq", khz) / 1000);
	hardware.cpu_min_mhz = (int)(pmcshim_sysfs_number(CPUFREQ "min_freq", khz) / 1000);
	hardware.clock_mhz = hardware.cpu_max_mhz;
	hardware.mhz = (float)hardware.cpu_max_mhz;
}

const PAPI_hw_info_t *papi_hardware(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, describe);
	return &hardware;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
	return papi_init_level ? papi_hardware() : NULL;
}

long long PAPI_get_real_cyc(void)
{
	return (long long)__builtin_ia32_rdtsc();
}

long long PAPI_get_real_nsec(void)
{
	return (long long)pmcshim_clock_ns(CLOCK_MONOTONIC);
}

long long PAPI_get_real_usec(void)
{
	return PAPI_get_real_nsec() / 1000;
}

long long PAPI_get_virt_nsec(void)
{
	return (long long)pmcshim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
	return PAPI_get_virt_nsec() / 1000;
}

/* As PAPI defines it: CPU time at the highest clock rate, not a count of cycles. */
long long PAPI_get_virt_cyc(void)
{
	int mhz = papi_hardware()->cpu_max_mhz;

	if (mhz <= 0)
		return papi_errorf(PAPI_ESYS, "/proc/cpuinfo does not give the clock rate");
	return (long long)((__int128)PAPI_get_virt_nsec() * mhz / 1000);
}
