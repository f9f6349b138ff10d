// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counting.h"
#include "machine.h"
#include "rig/guest/channel.h"
#include "subject.h"

#define EVENT_INSTRUCTIONS	0xc0
#define EVENT_AMD_BRANCHES	0xc2
#define EVENT_INTEL_BRANCHES	0xc4
#define READER_KEY		0x5eed
#define INLINE_SLACK		60
#define INLINE_TRIES		50

const char *const kind_names[NR_KINDS] = {
	"thread", "family", "CPU", "multiplexed", "sampling", "IBS",
};

static struct pmcshim_ioc_info machine;
static bool metered;

bool subjects_init(void)
{
	metered = on_rig();
	return !module_info(&machine);
}

const struct pmcshim_ioc_info *subjects_machine(void)
{
	return &machine;
}

bool kind_exists(enum kind kind)
{
	return kind != KIND_IBS || (machine.cores[0].ibs & PMCSHIM_IBS_CAP_DISPATCHED_OPS);
}

void event_use_branches(struct pmcshim_event *event)
{
	const bool amd = machine.cores[0].vendor == PMCSHIM_VENDOR_AMD;

	for (unsigned int type = 0; type < machine.nr_core_types; type++)
		event->on[type].config = amd ? EVENT_AMD_BRANCHES : EVENT_INTEL_BRANCHES;
}

/* The instructions of all vCPUs, in both modes. */
static uint32_t meter(void)
{
	return metered ? rig_meter().all_instructions : 0;
}

static bool samples(const struct subject *subject)
{
	return subject->create.flags & PMCSHIM_SET_SAMPLE;
}

void subject_prepare(struct subject *subject, enum kind kind)
{
	static const struct pmcshim_ioc_create requests[NR_KINDS] = {
		[KIND_THREAD] = { .reader_key = READER_KEY },
		[KIND_FAMILY] = { .scope = PMCSHIM_SCOPE_PROCESS, .flags = PMCSHIM_SET_CHILDREN },
		[KIND_CPUS] = { .scope = PMCSHIM_SCOPE_CPUS },
		[KIND_MULTIPLEXED] = { .flags = PMCSHIM_SET_MULTIPLEX },
		[KIND_SAMPLER] = { .flags = PMCSHIM_SET_SAMPLE },
		[KIND_IBS] = { .flags = PMCSHIM_SET_SAMPLE },
	};

	*subject = (struct subject){
		.kind = kind,
		.create = requests[kind],
		.event.flags = PMCSHIM_EVENT_USER,
		.fd = -1,
		.slack = SLACK,
	};
	subject->create.size = sizeof(subject->create);
	subject->create.nr_events = 1;
	subject->create.event_size = sizeof(subject->event);
	subject->create.events = (uintptr_t)&subject->event;
	if (samples(subject))
		subject->create.sampling = (struct pmcshim_sampling){
			.flags = PMCSHIM_SAMPLE_CALLCHAIN | PMCSHIM_SAMPLE_TASKS,
			.period = SUBJECT_PERIOD,
			.ring_pages = 4,
		};
	if (kind == KIND_IBS) {
		subject->event.type = PMCSHIM_EVENT_IBS_OP;
		return;
	}
	for (unsigned int type = 0; type < machine.nr_core_types; type++) {
		subject->event.core_types |= 1U << type;
		subject->event.on[type].config = EVENT_INSTRUCTIONS;
	}
}

int subject_create(struct subject *subject)
{
	void *page = NULL;
	int err;

	subject->fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);
	if (subject->fd < 0)
		return -errno;
	subject->meter = meter();
	err = ioctl(subject->fd, PMCSHIM_IOC_CREATE, &subject->create);
	if (!err && (subject->create.created & PMCSHIM_CREATED_RDPMC))
		page = mmap(NULL, sizeof(*subject->page), PROT_READ, MAP_SHARED, subject->fd, 0);
	if (err || page == MAP_FAILED) {
		err = -errno;
		subject_close(subject);
		return err;
	}
	subject->page = page;
	return 0;
}

int subject_open(struct subject *subject, enum kind kind, uint32_t flags)
{
	subject_prepare(subject, kind);
	subject->create.flags |= flags;
	return subject_create(subject);
}

int subject_control(struct subject *subject, unsigned long request)
{
	return ioctl(subject->fd, request, 0) ? -errno : 0;
}

void subject_close(struct subject *subject)
{
	if (subject->page)
		munmap((void *)subject->page, sizeof(*subject->page));
	if (subject->fd >= 0)
		close(subject->fd);
	subject->page = NULL;
	subject->fd = -1;
}

void subject_work(struct subject *subject, uint64_t rounds)
{
	subject->least += 2 * rounds;
	run_loop(rounds);
}

bool subject_suffer(struct subject *subject, const char *command)
{
	const uint32_t before = meter();
	const bool done = rig("%s", command);

	subject->slack += meter() - before;
	return done;
}

static int read_stats(const struct subject *subject, struct pmcshim_ioc_stats *stats)
{
	*stats = (struct pmcshim_ioc_stats){ .size = sizeof(*stats), .cpu = -1 };
	return ioctl(subject->fd, PMCSHIM_IOC_STATS, stats) ? -errno : 0;
}

int subject_read(struct subject *subject)
{
	struct pmcshim_count count = {};
	struct pmcshim_ioc_read request = { sizeof(request), 1, -1, 0, (uintptr_t)&count };
	struct pmcshim_ioc_stats stats;
	int err;

	if (samples(subject)) {
		err = read_stats(subject, &stats);
		count.value = stats.delivered + stats.lost;
		count.flags = stats.flags;
	} else {
		err = ioctl(subject->fd, PMCSHIM_IOC_READ, &request) ? -errno : 0;
	}
	subject->value = count.value;
	subject->flags = count.flags;
	return err;
}

static enum outcome within(const struct subject *subject, uint64_t value, uint64_t least,
			   uint64_t most)
{
	if (!metered) {
		least -= least / 50;
		most += most / 50;
	}
	if (value >= least && value <= most)
		return OUTCOME_RIGHT;
	fprintf(stderr, "# a %s set gave an unflagged %" PRIu64 ", not %" PRIu64 " to %" PRIu64
		"\n", kind_names[subject->kind], value, least, most);
	return OUTCOME_WRONG;
}

enum outcome subject_judge(struct subject *subject)
{
	uint64_t least = subject->least, most = least + subject->slack;
	struct pmcshim_ioc_stats stats;

	if (samples(subject)) {
		if (subject_control(subject, PMCSHIM_IOC_DISABLE) || read_stats(subject, &stats))
			return OUTCOME_ERROR;
		if (stats.taken != stats.delivered + stats.filtered + stats.lost) {
			fprintf(stderr, "# the %llu samples taken do not add up\n", stats.taken);
			return OUTCOME_WRONG;
		}
	}
	if (subject_read(subject))
		return OUTCOME_ERROR;
	if (subject->flags)
		return OUTCOME_FLAGGED;

	switch (subject->kind) {
	case KIND_CPUS:
		most = metered ? (uint32_t)(meter() - subject->meter) + most : INT64_MAX;
		return within(subject, subject->value, least, most);
	case KIND_SAMPLER:
		/* Each CPU may hold an unfinished period. An overflow may land in the kernel. */
		return within(subject, stats.taken + machine.nr_cpu_ids, least / SUBJECT_PERIOD + 1,
			      most / SUBJECT_PERIOD + machine.nr_cpu_ids);
	case KIND_IBS:
		/* Its periods run on through the kernel, and an op is not an instruction. */
		return within(subject, stats.taken, least / SUBJECT_PERIOD / 2, INT64_MAX);
	default:
		return within(subject, subject->value, least, most);
	}
}

static bool work_between_reads(struct subject *subject, uint64_t rounds, uint64_t *before,
			       uint64_t *after)
{
	if (!pmcshim_inline_try(subject->page, READER_KEY, before, 1))
		return false;
	subject_work(subject, rounds);
	return pmcshim_inline_try(subject->page, READER_KEY, after, 1);
}

enum outcome subject_judge_inline(struct subject *subject, uint64_t rounds)
{
	uint64_t before, after;

	if (!subject->page)
		return OUTCOME_FLAGGED;
	/* As for any reader, the ioctl either says why the gate is shut or opens it again. */
	for (int tries = 1; !work_between_reads(subject, rounds, &before, &after); tries++) {
		if (subject_read(subject))
			return OUTCOME_ERROR;
		if (subject->flags)
			return OUTCOME_FLAGGED;
		if (tries == INLINE_TRIES) {
			fprintf(stderr, "# the gate of an unflagged set stays shut\n");
			return OUTCOME_WRONG;
		}
		/* A short stretch is less likely to be disturbed again. */
		rounds = rounds / 2 + 1;
	}
	if (within(subject, after - before, 2 * rounds, 2 * rounds + INLINE_SLACK))
		return OUTCOME_WRONG;
	return within(subject, after, subject->least, subject->least + subject->slack);
}

enum outcome subject_life(enum kind kind)
{
	struct subject subject;
	enum outcome inlined = OUTCOME_RIGHT, outcome;

	if (subject_open(&subject, kind, 0))
		return OUTCOME_ERROR;
	subject_work(&subject, SUBJECT_PERIOD);
	if (subject.page)
		inlined = subject_judge_inline(&subject, SUBJECT_PERIOD);
	outcome = subject_judge(&subject);
	subject_close(&subject);
	return outcome > inlined ? outcome : inlined;
}
