// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counting.h"
#include "machine.h"

#define NOBODY		65534
#define TRIES		6

static unsigned int magnified;

#define CPUID_HYBRID	(1U << 15)

bool perf_driver_is_generic(void)
{
	FILE *file = fopen("/sys/devices/cpu/caps/pmu_name", "re");
	char name[32];
	bool generic;

	if (!file)
		return false;
	generic = fgets(name, sizeof(name), file) && strstr(name, "generic");
	fclose(file);
	return generic;
}

bool perf_is_blind_to_core_types(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (edx & CPUID_HYBRID) &&
	       perf_driver_is_generic();
}

bool on_rig(void)
{
	return getenv("PMCSHIM_RIG");
}

bool rig_magnify(unsigned int shift)
{
	magnified = shift;
	return shift ? rig("set multiplier=%llu", 1ULL << shift) : rig("clear multiplier");
}

struct pmcshim_set *open_set(const char *events, const struct pmcshim_options *options)
{
	struct pmcshim_error err;
	struct pmcshim_set *set;

	if (pmcshim_open(&set, events, options, &err))
		fprintf(stderr, "# cannot open %s: %s\n", events, err.message);
	return set;
}

bool count_is(uint64_t count, uint64_t expected, uint64_t slack)
{
	uint64_t tolerance = on_rig() ? 0 : expected / 50;

	if (count + tolerance >= expected && count <= expected + slack + tolerance)
		return true;
	fprintf(stderr, "# counted %" PRIu64 ", expected %" PRIu64 " and at most %" PRIu64 " more\n",
		count, expected, slack);
	return false;
}

/* What the two counts gain beyond the loop itself. */
static __attribute__((noinline)) bool surplus(struct pmcshim_set *set, void (*loop)(uint64_t),
					      uint64_t rounds, int64_t more[2])
{
	uint64_t before[2] = {}, after[2] = {};
	int first, second;

	first = pmcshim_read(set, before, 2);
	loop(rounds);
	second = pmcshim_read(set, after, 2);
	if (first || second) {
		fprintf(stderr, "# the reads returned %d and %d\n", first, second);
		return false;
	}
	more[0] = (int64_t)(((after[0] - before[0]) >> magnified) - 2 * rounds);
	more[1] = (int64_t)(((after[1] - before[1]) >> magnified) - rounds);
	return true;
}

bool counts_exactly(struct pmcshim_set *set, void (*loop)(uint64_t rounds), uint64_t rounds)
{
	int64_t fixed[2] = {}, more[2], tolerance = 0;

	if (!on_rig())
		tolerance = (int64_t)rounds / 50 + 100;
	else if (pmcshim_backend(set) == PMCSHIM_BACKEND_PERF && !pmcshim_uses_rdpmc(set))
		tolerance = 60;		/* that read branches on the times that it is given */

	for (int i = 0; i < TRIES; i++) {
		if (!surplus(set, loop, 1, more))
			return false;
		if (!i || more[0] + more[1] < fixed[0] + fixed[1])
			memcpy(fixed, more, sizeof(fixed));
	}
	/* A read that is preempted takes a longer path, and that is counted too. */
	for (int i = 0; i < TRIES; i++) {
		if (!surplus(set, loop, rounds, more))
			return false;
		more[0] -= fixed[0];
		more[1] -= fixed[1];
		if (imaxabs(more[0]) <= tolerance && imaxabs(more[1]) <= tolerance)
			return true;
		if (more[0] + more[1] < 0 || more[0] > 1000)
			break;
	}
	fprintf(stderr, "# %" PRIu64 " rounds: instructions are off by %" PRId64 ", branches by %"
		PRId64 "\n", rounds, more[0], more[1]);
	return false;
}

static void plain_loop(uint64_t rounds)
{
	run_loop(rounds);
}

bool loop_is_exact(struct pmcshim_set *set, uint64_t rounds)
{
	return counts_exactly(set, plain_loop, rounds);
}

bool pin_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

bool become_nobody(void)
{
	return !setgroups(0, NULL) && !setresgid(NOBODY, NOBODY, NOBODY) &&
	       !setresuid(NOBODY, NOBODY, NOBODY);
}

int wait_for_child(pid_t child)
{
	int status;

	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool write_setting(const char *path, long value)
{
	FILE *file = fopen(path, "we");

	if (!file)
		return false;
	fprintf(file, "%ld\n", value);
	return !fclose(file);
}
