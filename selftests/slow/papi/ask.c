// SPDX-License-Identifier: MIT
/*
 * Add each event string of standard input to an empty set, and print the string, PAPI's result,
 * what the library asked of perf_event, and its message, between tabs. With an argument, list the
 * events of libpfm4 instead, each with its PMU, masks and qualifiers.
 */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <perfmon/pfmlib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char asked[4096];
static int recording;

static void record(const struct perf_event_attr *attr, int cpu)
{
	const size_t length = strlen(asked);

	/* Our probes of the PMU have no more than the first version of the struct. */
	if (!recording || attr->size == PERF_ATTR_SIZE_VER0)
		return;
	snprintf(asked + length, sizeof(asked) - length, "%u,%llu,%llu,%d,%d,%d ", attr->type,
		 attr->config, attr->config1, !attr->exclude_user, !attr->exclude_kernel, cpu);
}

/* Both libraries reach perf_event_open() through this. */
long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	long words[6];
	va_list args;

	va_start(args, number);
	for (int i = 0; i < 6; i++)
		words[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_perf_event_open)
		record((const void *)words[0], (int)words[2]);
	return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static void list_event(const char *pmu, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_event_attr_info_t word = { .size = sizeof(word) };

	if (pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, &event))
		return;
	printf("%s %s", pmu, event.name);
	for (int i = 0; i < event.nattrs; i++)
		if (!pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT_EXT, &word))
			printf(" %s%s", word.name, word.type == PFM_ATTR_UMASK ? "" :
			       word.type == PFM_ATTR_MOD_BOOL ? "=flag" : "=number");
	putchar('\n');
}

/* PAPI's own enumeration gives the same, but needs the CPU, and takes minutes in the rig. */
static int list_events(void)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	if (pfm_initialize())
		return 1;
	for (pfm_pmu_t number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(number, &pmu) || pmu.type == PFM_PMU_TYPE_UNCORE)
			continue;
		for (int i = pmu.first_event; i >= 0; i = pfm_get_event_next(i))
			list_event(pmu.name, i);
	}
	return 0;
}

static void ask(int set, const char *name)
{
	int code, ret = PAPI_event_name_to_code(name, &code);

	*asked = '\0';
	recording = 1;
	ret = ret ?: PAPI_add_event(set, code);
	recording = 0;
	printf("%s\t%d\t%s\t", name, ret, asked);
	fflush(stdout);
	if (ret)
		PAPI_perror(NULL);
	else
		putchar('\n');
	PAPI_cleanup_eventset(set);
}

int main(int argc, char **argv)
{
	int set = PAPI_NULL;
	char line[1024];

	(void)argv;
	if (argc > 1)
		return list_events();
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set))
		return 1;
	dup2(STDOUT_FILENO, STDERR_FILENO);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		ask(set, line);
	}
	return 0;
}
