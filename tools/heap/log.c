// SPDX-License-Identifier: MIT
/* The C library's wrappers of most system calls are cancellation points, which malloc() is not. */
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/clock.h"
#include "heap/log.h"
#include "heap/second_log.h"

static struct heap_log *shared;

/* After the recorder's end, or in another IPC namespace, the id may be that of a stranger. */
static struct heap_log *attach(uint64_t name)
{
	struct shmid_ds status;
	struct heap_log *log;

	if (shmctl((int)name, IPC_STAT, &status) || status.shm_segsz != sizeof(*log) ||
	    status.shm_perm.cuid != geteuid())
		return NULL;
	log = shmat((int)name, NULL, 0);
	if ((intptr_t)log == -1)
		return NULL;
	if (log->name == name && status.shm_cpid)
		return log;
	/* Where the recorder has no pid, ours is not the one that its samples have. */
	if (log->name == name)
		__atomic_store_n(&log->incomplete, true, __ATOMIC_RELAXED);
	shmdt(log);
	return NULL;
}

bool log_is_open(void)
{
	static bool tried;

	/* The loader allocates before the C library has set up the environment. */
	if (!tried && environ) {
		const char *text = secure_getenv(HEAP_LOG_VARIABLE);
		uint64_t name = text ? strtoull(text, NULL, 10) : 0;

		tried = true;
		shared = text ? attach(name) ?: second_log_map(name) : NULL;
	}
	return shared && !__atomic_load_n(&shared->closed, __ATOMIC_RELAXED);
}

bool log_wants_maps(void)
{
	return shared->wants_maps;
}

void log_set_incomplete(void)
{
	__atomic_store_n(&shared->incomplete, true, __ATOMIC_RELAXED);
}

uint64_t log_time(void)
{
	return pmcshim_clock_ns(CLOCK_MONOTONIC);
}

/*
 * A dropped event would give a block the wrong name, so a full log makes the program wait. If the
 * recorder or the lock's holder seems to have died, the log ends there, and is marked incomplete.
 */
static bool lock_with_room(size_t words, uint64_t *used)
{
	for (int ms = 0; ms < HEAP_PATIENCE_MS; ms++) {
		if (!log_is_open())
			return false;
		if (!heap_log_lock(shared, HEAP_PATIENCE_MS))
			break;
		*used = __atomic_load_n(&shared->used, __ATOMIC_RELAXED);
		if (*used <= HEAP_LOG_WORDS - words)
			return true;
		heap_log_unlock(shared);
		heap_log_pause();
	}
	log_set_incomplete();
	__atomic_store_n(&shared->closed, true, __ATOMIC_RELAXED);
	return false;
}

void log_append(struct heap_event event, const void *rest, size_t size)
{
	const size_t words = (sizeof(event) + size + 7) / 8;
	uint64_t used;

	event.pid = getpid();
	event.nr_frames = words - sizeof(event) / 8;
	if (!lock_with_room(words, &used))
		return;
	event.time = event.time ?: log_time();
	memcpy(&shared->words[used], &event, sizeof(event));
	if (size)
		memcpy(&shared->words[used + sizeof(event) / 8], rest, size);
	__atomic_store_n(&shared->used, used + words, __ATOMIC_RELEASE);
	heap_log_unlock(shared);
}

void log_greet(void)
{
	struct timespec now = {};

	/* Every exec pays for this, and the vDSO's first use takes page faults that cost far more. */
	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	log_append((struct heap_event){ .time = pmcshim_timespec_ns(now) }, NULL, 0);
}
