/* SPDX-License-Identifier: MIT */
/*
 * Run the measured command, and wait for it, for a signal, or for the user's Ctrl-C.
 *
 *	launch_prepare(&launch, argv, NULL, NULL);
 *	open a set on launch.pid that starts at its exec; on failure just die()
 *	if (launch_start(&launch))
 *		while (launch_wait(&launch, fd, timeout) != LAUNCH_DONE)
 *			...
 *	exit with launch.status
 *
 * The command gets pmcread's own arguments, descriptors, signal dispositions and mask, as
 * they were when pmcread started. So open every descriptor with O_CLOEXEC.
 */
#ifndef PMCREAD_SYS_LAUNCH_H
#define PMCREAD_SYS_LAUNCH_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/clock.h"

struct launch {
	pid_t pid;		/* 0 without a command */
	int status;		/* once done: its exit status, 128+N, 126 or 127 */
	int signal;		/* once done: N if a signal killed it, or 0 */
	bool left_children;	/* once done: processes that it started were still there */
	int interrupt;		/* the last signal that asked pmcread to stop, or 0 */
	struct rusage usage;	/* once done */

	/* Private. */
	char *const *argv;
	int gate;
	bool done;
};

enum launch_event {
	LAUNCH_DONE,		/* the command has ended; without one, a signal came */
	LAUNCH_READY,		/* @fd is readable or hung up */
	LAUNCH_TIMEOUT,
};

/*
 * Fork a child that waits before its exec; if pmcread exits first, the command never runs.
 * @argv may be NULL or empty, for a run that lasts until a signal. Dies on failure.
 * The child calls @set_up, unless it is NULL, just before its exec.
 */
void launch_prepare(struct launch *launch, char *const argv[],
		    void (*set_up)(const void *context), const void *context);
/* Let it exec. If that fails: says why, sets @status, and returns false. */
bool launch_start(struct launch *launch);
/* End a child that was never started. */
void launch_cancel(struct launch *launch);

/*
 * @fd and @timeout_ms may be -1. Signals sent to pmcread are passed on to the command, which
 * decides whether the run ends.
 */
enum launch_event launch_wait(struct launch *launch, int fd, int timeout_ms);

/* "The command was killed by ...", to be freed; NULL if it was not, or the user did it. */
char *launch_describe_death(const struct launch *launch);

/*
 * Call before each run of a command that is run several times, so that all get the same input.
 * False if they cannot, since it is a pipe.
 */
bool launch_rewind_input(void);
/* Allow pmcread as many descriptors as it can have. Commands keep the limit that it was given. */
void raise_file_limit(void);

#define NS_PER_MS	1000000ULL
#define now_ns()	pmcshim_clock_ns(CLOCK_MONOTONIC)

static inline int ms_until(uint64_t due)
{
	uint64_t now = now_ns();

	return due > now ? (int)((due - now + NS_PER_MS - 1) / NS_PER_MS) : 0;
}

#endif
