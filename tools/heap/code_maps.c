// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heap/code_maps.h"
#include "heap/log.h"

#define NR_RANGES	64
#define PAGE_SHIFT	12
#define LENGTH_BITS	28
/* The kernel takes thousands of instructions for a line, and makes only those that are read. */
#define READ_SIZE	256

/* Each is a first page and a number of pages in one word, so that threads need no lock. */
static uint64_t logged[NR_RANGES];
static unsigned int nr_logged;

static bool is_logged(uint64_t address)
{
	const unsigned int used = __atomic_load_n(&nr_logged, __ATOMIC_RELAXED);

	for (unsigned int i = 0; i < NR_RANGES && i < used; i++) {
		uint64_t range = __atomic_load_n(&logged[i], __ATOMIC_ACQUIRE);

		if ((address >> PAGE_SHIFT) - (range >> LENGTH_BITS) < range % (1U << LENGTH_BITS))
			return true;
	}
	return false;
}

/* Logs @line if one of the @frames is in it. Returns where its mapping ends. */
static uint64_t log_if_needed(const char *line, const uint64_t *frames, unsigned int n)
{
	char *dash;
	uint64_t start = strtoull(line, &dash, 16), length = strtoull(dash + 1, NULL, 16) - start;

	for (unsigned int i = 0; i < n; i++) {
		unsigned int slot;

		if (frames[i] - start >= length || is_logged(frames[i]))
			continue;
		log_append((struct heap_event){}, line, strlen(line) + 1);
		slot = __atomic_fetch_add(&nr_logged, 1, __ATOMIC_RELAXED) % NR_RANGES;
		__atomic_store_n(&logged[slot], start >> PAGE_SHIFT << LENGTH_BITS | length >> PAGE_SHIFT,
				 __ATOMIC_RELEASE);
		break;
	}
	return start + length;
}

/*
 * Reads up to the address @last, and returns whether the file had any line. It does without stdio,
 * whose locks the caller of malloc() may hold.
 */
static __attribute__((noinline)) bool read_maps(const char *path, const uint64_t *frames,
						unsigned int n, uint64_t last)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	char text[PATH_MAX + 128 + READ_SIZE], *line, *end;
	uint64_t reached = 0;
	size_t kept = 0;
	long got;

	if (fd < 0)
		return false;
	while (reached <= last && kept < sizeof(text) - READ_SIZE &&
	       (got = syscall(SYS_read, fd, text + kept, READ_SIZE)) > 0) {
		text[kept + got] = '\0';
		for (line = text; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			reached = log_if_needed(line, frames, n);
		}
		kept = strlen(line);
		memmove(text, line, kept);
	}
	syscall(SYS_close, fd);
	return reached;
}

void code_maps_log(const uint64_t *frames, unsigned int n)
{
	uint64_t last = 0;

	for (unsigned int i = 0; i < n; i++)
		if (frames[i] > last && !is_logged(frames[i]))
			last = frames[i];
	/* The first path is cheaper to open, but its file is empty once the main thread has ended. */
	if (last && !read_maps("/proc/self/maps", frames, n, last))
		read_maps("/proc/thread-self/maps", frames, n, last);
}

void code_maps_forget(void)
{
	for (unsigned int i = 0; i < NR_RANGES; i++)
		__atomic_store_n(&logged[i], 0, __ATOMIC_RELAXED);
}
