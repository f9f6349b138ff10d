/* SPDX-License-Identifier: MIT */
/*
 * The memory that `pmcread record --heap` shares with the library that it preloads into the
 * command. Every process of the command appends to the log, and the recorder empties it.
 *
 * Some of those processes may have dropped privileges, so nothing here may be a pointer. That rules
 * out the C library's robust mutexes.
 */
#ifndef PMCREAD_PERFDATA_HEAP_LOG_H
#define PMCREAD_PERFDATA_HEAP_LOG_H

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "perfdata/format.h"

/*
 * The log is a System V segment: a process can inherit no descriptor that the program might close,
 * and a path through /proc would lead elsewhere once the recorder's pid is used again. This
 * environment variable holds the log's @name, in decimal.
 */
#define HEAP_LOG_VARIABLE	"PMCREAD_HEAP_LOG"
/*
 * No segment can be attached from another IPC namespace. A process there connects to the abstract
 * Unix socket that this variable names, and is sent a descriptor of a second log, which it maps and
 * closes. That is not the only way, since it waits for the recorder, and fails in another network
 * namespace.
 */
#define HEAP_SOCKET_VARIABLE	"PMCREAD_HEAP_SOCKET"
#define HEAP_PATIENCE_MS	3000	/* of a process that waits for the recorder */
#define HEAP_LOG_WORDS		(1U << 19)
#define HEAP_LOG_SPINS		200
/* Smaller blocks are not logged: programs make them by the million. */
#define HEAP_MIN_BLOCK		1024

struct heap_log {
	bool locked;			/* guards @used and @words */
	bool closed;			/* nothing more is logged */
	bool incomplete;		/* some process could not log its blocks */
	bool wants_maps;		/* the samplers do not report every mapping of code */
	uint64_t name;			/* the segment's id, below 32 random bits */
	uint64_t used;
	/*
	 * A series of struct heap_event, each with its frames. If the address is 0, the place of the
	 * frames holds a line of /proc/PID/maps instead, for code that later frames point to. With
	 * no line either, the event is the greeting of a program that has just started.
	 */
	uint64_t words[HEAP_LOG_WORDS];
};

/* The control message that carries the second log. */
union heap_descriptor {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

/* Not nanosleep(), which is a cancellation point. */
static inline void heap_log_pause(void)
{
	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

/* False after about @ms milliseconds: the holder may have been killed or stopped. */
static inline bool heap_log_lock(struct heap_log *log, int ms)
{
	for (int tries = -HEAP_LOG_SPINS; tries < ms; tries++) {
		if (!__atomic_exchange_n(&log->locked, true, __ATOMIC_ACQUIRE))
			return true;
		if (tries < 0)
			__builtin_ia32_pause();
		else
			heap_log_pause();
	}
	return false;
}

static inline void heap_log_unlock(struct heap_log *log)
{
	__atomic_store_n(&log->locked, false, __ATOMIC_RELEASE);
}

#endif
