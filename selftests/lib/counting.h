/* SPDX-License-Identifier: MIT */
/* What the counting tests share: a loop of known length, and ways to judge its count. */
#ifndef SELFTESTS_COUNTING_H
#define SELFTESTS_COUNTING_H

#include <stdbool.h>
#include <sys/types.h>

#include <pmcshim.h>

#include "uapi/pmcshim.h"

/* The events that loop_is_exact() expects. */
#define LOOP_EVENTS	"instructions:u,branches:u"

/* More than the instructions of one read by system call, or of a thread's start. */
#define SLACK		20000

/* Two instructions, one of them a branch, for each of @rounds, which is not 0. */
static inline __attribute__((always_inline)) void run_loop(uint64_t rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc", "memory");
}

/* count/perf_backend checks that the library then refuses. */
#define ONE_PMU_FOR_BOTH	"this kernel's perf has one PMU for both core types"

/* Declares the fixture @name, whose tests run once on each back end with self->set to close. */
#define BACKEND_FIXTURE(name)								\
	FIXTURE(name) { struct pmcshim_set *set; struct pmcshim_options options; };	\
	FIXTURE_VARIANT(name) { enum pmcshim_backend backend; };			\
	FIXTURE_VARIANT_ADD(name, module) { PMCSHIM_BACKEND_MODULE };			\
	FIXTURE_VARIANT_ADD(name, perf) { PMCSHIM_BACKEND_PERF };			\
	FIXTURE_SETUP(name)								\
	{										\
		if (variant->backend == PMCSHIM_BACKEND_PERF &&				\
		    perf_is_blind_to_core_types())					\
			SKIP(return, ONE_PMU_FOR_BOTH);					\
		self->options.size = sizeof(self->options);				\
		self->options.backend = variant->backend;				\
	}										\
	FIXTURE_TEARDOWN(name) { pmcshim_close(self->set); }				\
	struct name##_needs_a_semicolon

bool on_rig(void);
/* Whether the CPU is newer than the kernel's perf driver, and whether it is a hybrid one too. */
bool perf_driver_is_generic(void);
bool perf_is_blind_to_core_types(void);
/* Make the rig count each event 2^@shift times, and counts_exactly() expect that; 0 undoes it. */
bool rig_magnify(unsigned int shift);

/* Returns NULL after printing why. */
struct pmcshim_set *open_set(const char *events, const struct pmcshim_options *options);

/* Whether @count is @expected, or at most @slack more; 2% either way is allowed on silicon. */
bool count_is(uint64_t count, uint64_t expected, uint64_t slack);

/*
 * Whether the calling thread's LOOP_EVENTS grow by exactly the loop's length when it runs
 * @loop, which calls run_loop() and otherwise takes a constant number of instructions.
 */
bool counts_exactly(struct pmcshim_set *set, void (*loop)(uint64_t rounds), uint64_t rounds);
bool loop_is_exact(struct pmcshim_set *set, uint64_t rounds);

/* @n hardware events that differ from each other, and that only general counters can take. */
const char *distinct_events(unsigned int first, unsigned int n);
/* The general counters that every core type can offer, beside the NMI watchdog. */
unsigned int general_counters(void);
/* A CPU that has no more than those. */
int cpu_with_fewest_counters(void);

bool pin_to_cpu(int cpu);
bool become_nobody(void);
/* The exit status of @child, or 128 plus its signal. */
int wait_for_child(pid_t child);
/* Writes a number to a file of /sys or /proc/sys. */
bool write_setting(const char *path, long value);

/* A process that runs a loop whenever it is told to, in itself, a new thread or a child. */
struct worker {
	pid_t pid;
	int socket;
};

enum work { WORK_HERE, WORK_IN_THREAD, WORK_IN_OLD_THREAD, WORK_IN_CHILD };

bool worker_start(struct worker *worker, int cpu);
bool worker_run(struct worker *worker, enum work where, uint64_t rounds);
void worker_stop(struct worker *worker);

#endif
