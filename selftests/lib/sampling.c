// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sampling.h"

#define NOBODY		65534
#define SYSLOG_READ_ALL	3
#define LOG_SIZE	(1 << 18)

extern const char spin_end[];

asm(".text\n"
	".globl spin\n"
	"spin:	dec %rdi\n"
	"	jnz spin\n"
	"	ret\n"
	"spin_end:\n");

bool in_spin(uint64_t address)
{
	return address >= (uintptr_t)spin && address < (uintptr_t)spin_end;
}

struct pmcshim_sampler *open_sampler(const char *event, struct pmcshim_sampler_options options)
{
	struct pmcshim_sampler *sampler;
	struct pmcshim_error err;

	options.size = sizeof(options);
	if (pmcshim_sampler_open(&sampler, event, &options, &err))
		fprintf(stderr, "# cannot sample %s: %s\n", event ?: "the default", err.message);
	return sampler;
}

int refusal_of(const char *event, struct pmcshim_sampler_options options)
{
	struct pmcshim_sampler *sampler;
	struct pmcshim_error err;

	options.size = sizeof(options);
	if (pmcshim_sampler_open(&sampler, event, &options, &err))
		return err.reason ?: -1;
	pmcshim_sampler_close(sampler);
	return 0;
}

void drain(struct pmcshim_sampler *sampler, struct haul *haul,
	   void (*visit)(const struct pmcshim_entry *entry, void *context), void *context)
{
	const struct pmcshim_entry *entry;
	uint32_t self = getpid();
	int ret;

	while ((ret = pmcshim_sampler_next(sampler, &entry)) > 0) {
		if (entry->type == PMCSHIM_ENTRY_LOST)
			haul->lost += entry->lost.samples;
		if (entry->type != PMCSHIM_ENTRY_SAMPLE)
			continue;
		haul->samples++;
		haul->in_spin += in_spin(entry->sample.ip);
		haul->in_kernel += entry->flags & PMCSHIM_ENTRY_KERNEL || entry->sample.ip >> 63;
		haul->of_others += entry->pid != self;
		haul->periods += entry->sample.period;
		if (!haul->shortest || entry->sample.period < haul->shortest)
			haul->shortest = entry->sample.period;
		if (entry->sample.period > haul->longest)
			haul->longest = entry->sample.period;
		if (visit)
			visit(entry, context);
	}
	haul->stats.size = sizeof(haul->stats);
	ret = ret ?: pmcshim_sampler_stats(sampler, &haul->stats);
	if (ret) {
		fprintf(stderr, "# cannot read the rings: %s\n", strerror(-ret));
		abort();
	}
}

bool adds_up(const struct haul *haul)
{
	const struct pmcshim_sampler_stats *stats = &haul->stats;

	if (stats->taken == stats->delivered + stats->filtered + stats->lost &&
	    stats->delivered == haul->samples)
		return true;
	fprintf(stderr, "# taken %" PRIu64 ", delivered %" PRIu64 ", filtered %" PRIu64,
		stats->taken, stats->delivered, stats->filtered);
	fprintf(stderr, ", lost %" PRIu64 ", read %" PRIu64 "\n", stats->lost, haul->samples);
	return false;
}

unsigned int ibs_caps(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (!__get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) || !(ecx & 1 << 10))
		return 0;
	if (!__get_cpuid(0x8000001b, &eax, &ebx, &ecx, &edx) || !(eax & PMCSHIM_IBS_CAP_VALID))
		return PMCSHIM_IBS_CAP_VALID | PMCSHIM_IBS_CAP_FETCH | PMCSHIM_IBS_CAP_OP;
	return eax;
}

int perf_ibs_op_type(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/ibs_op/type", "re");
	char text[16] = "-1";

	if (file && !fgets(text, sizeof(text), file))
		text[0] = '\0';
	if (file)
		fclose(file);
	return *text ? (int)strtol(text, NULL, 10) : -1;
}

bool become_device_user(void)
{
	struct stat device;

	return !stat(PMCSHIM_DEVICE, &device) && !setgroups(1, &device.st_gid) &&
	       !setresgid(NOBODY, NOBODY, NOBODY) && !setresuid(NOBODY, NOBODY, NOBODY);
}

int unknown_nmis(void)
{
	static char text[LOG_SIZE + 1];
	int size = klogctl(SYSLOG_READ_ALL, text, LOG_SIZE), count = 0;

	if (size < 0)
		return -1;
	text[size] = '\0';
	for (const char *at = text; (at = strstr(at, "NMI received for unknown")); at++)
		count++;
	return count;
}
