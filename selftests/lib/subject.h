/* SPDX-License-Identifier: MIT */
/*
 * A set made by plain ioctls, with a record of the work that it should have seen. No library
 * stands in between, so what is judged is the module's own answer.
 */
#ifndef SELFTESTS_SUBJECT_H
#define SELFTESTS_SUBJECT_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/pmcshim.h"

#define SUBJECT_PERIOD		20000
#define SUBJECT_ROUNDS		100000

/* All of them watch user-mode instructions, or ops. */
enum kind {
	KIND_THREAD,		/* the caller, with RDPMC */
	KIND_FAMILY,		/* the caller's process and its children */
	KIND_CPUS,
	KIND_MULTIPLEXED,
	KIND_SAMPLER,
	KIND_IBS,
	NR_KINDS
};

enum outcome { OUTCOME_RIGHT, OUTCOME_FLAGGED, OUTCOME_ERROR, OUTCOME_WRONG, NR_OUTCOMES };

struct subject {
	enum kind kind;
	struct pmcshim_ioc_create create;
	struct pmcshim_event event;
	int fd;
	const struct pmcshim_page *page;	/* NULL without RDPMC */
	uint64_t least;		/* the instructions that were certainly run */
	uint64_t slack;		/* and the most that may have been run besides */
	uint32_t meter;
	uint64_t value;		/* these two are as of subject_judge() */
	uint32_t flags;
};

extern const char *const kind_names[NR_KINDS];

/* Asks the module about the machine. Call it first, and again after a change to CPUID. */
bool subjects_init(void);
const struct pmcshim_ioc_info *subjects_machine(void);
bool kind_exists(enum kind kind);

/* Only the last kind can be missing. */
#define for_each_kind(kind) \
	for (enum kind kind = 0; kind < NR_KINDS && kind_exists(kind); kind++)

/* Makes a hardware event count retired branches. */
void event_use_branches(struct pmcshim_event *event);

/* Fills in the request, for a test to change before subject_create(). */
void subject_prepare(struct subject *subject, enum kind kind);
/* These return 0 or a negative errno. After a failure there is nothing to close. */
int subject_create(struct subject *subject);
int subject_open(struct subject *subject, enum kind kind, uint32_t flags);
int subject_control(struct subject *subject, unsigned long request);
void subject_close(struct subject *subject);

void subject_work(struct subject *subject, uint64_t rounds);
/* A command for the rig, given with the subject's counters loaded. */
bool subject_suffer(struct subject *subject, const char *command);

/* Reads the set by ioctl into @value and @flags. A sampler's value is its number of samples. */
int subject_read(struct subject *subject);
/* Is the total right, flagged or an error? Says why if it is none of them. Stops a sampler. */
enum outcome subject_judge(struct subject *subject);
/*
 * Works between two inline reads. Flagged means that there is no page, or that it sent a read to
 * the ioctl, which gave a flag. A gate that stays shut without a flag is wrong.
 */
enum outcome subject_judge_inline(struct subject *subject, uint64_t rounds);
/* Open, work, judge and close. */
enum outcome subject_life(enum kind kind);

#endif
