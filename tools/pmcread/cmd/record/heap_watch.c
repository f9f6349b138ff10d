// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/proc_maps.h"
#include "cmd/record/heap_library.h"
#include "cmd/record/heap_watch.h"
#include "util/memory.h"

#define EVENT_WORDS	(sizeof(struct heap_event) / 8)
#define ANY_ADDRESS	UINT64_MAX
/* A block that outlives this many samples is kept without a look at the rest. */
#define MAX_LOOKS	256
#define LOCK_PATIENCE_MS 200

/* A sample's data address. A fork counts as ANY_ADDRESS, since the child keeps every block. */
struct touch {
	uint64_t time;		/* first, for compare_u64() */
	uint64_t address;
};

/* It is marked for removal at once, so it ends with its last user, however that ends. */
static struct heap_log *create_log(void)
{
	int id = shmget(IPC_PRIVATE, sizeof(struct heap_log), 0600);
	struct heap_log *log = id < 0 ? NULL : shmat(id, NULL, 0);
	uint32_t chance;

	if (!log || shmctl(id, IPC_RMID, NULL) || (intptr_t)log == -1 ||
	    getrandom(&chance, sizeof(chance), 0) < 0)
		die("--heap cannot get 4 MiB of System V shared memory: %m; see kernel.shmmni and kernel.shmall");
	log->name = (uint64_t)chance << 32 | id;
	return log;
}

void heap_watch_start(struct heap_watch *heap)
{
	char *name;

	heap_library_preload();
	heap->log = create_log();
	heap->words = xcalloc(2UL * HEAP_LOG_WORDS, sizeof(*heap->words));
	heap_socket_open(&heap->socket);
	name = xasprintf("%" PRIu64, heap->log->name);
	if (setenv(HEAP_LOG_VARIABLE, name, true))
		die("cannot set up --heap: %m");
	free(name);
}

void heap_watch_ask_for_maps(struct heap_watch *heap)
{
	if (heap->log)
		heap->log->wants_maps = true;
}

void heap_watch_wake(struct heap_watch *heap, int epoll_fd)
{
	struct epoll_event readable = { .events = EPOLLIN };

	if (heap->log)
		epoll_ctl(epoll_fd, EPOLL_CTL_ADD, heap->socket.listener, &readable);
}

static void take_log(struct heap_watch *heap, struct heap_log *log)
{
	size_t used;

	heap->incomplete |= log->incomplete;
	heap->closed |= log->closed;
	/* A process that was stopped may hold the lock, and the rings cannot wait for it. */
	if (!heap_log_lock(log, LOCK_PATIENCE_MS)) {
		heap->behind = true;
		return;
	}
	used = __atomic_exchange_n(&log->used, 0, __ATOMIC_ACQUIRE) % (HEAP_LOG_WORDS + 1);
	memcpy(heap->words + heap->used, log->words, used * sizeof(*heap->words));
	heap_log_unlock(log);
	heap->used += used;
	heap->hurried = heap->used > HEAP_LOG_WORDS / 64;
}

void heap_watch_take(struct heap_watch *heap)
{
	if (!heap->log)
		return;
	heap->used = 0;
	heap->next_map = 0;
	heap->behind = false;
	heap_socket_serve(&heap->socket, heap->log, &heap->census);
	take_log(heap, heap->log);
	if (heap->socket.log)
		take_log(heap, heap->socket.log);
}

void heap_watch_see(struct heap_watch *heap, const struct pmcshim_entry *entry)
{
	uint64_t address = 0;

	if (!heap->log)
		return;
	heap_census_see(&heap->census, entry);
	if (entry->type == PMCSHIM_ENTRY_FORK && entry->pid == entry->tid)
		address = ANY_ADDRESS;
	else if (entry->type == PMCSHIM_ENTRY_SAMPLE)
		address = entry->sample.address;
	if (!address)
		return;
	if (heap->nr_touches == heap->room) {
		heap->room = 2 * heap->room + 256;
		heap->touches = xreallocarray(heap->touches, heap->room, sizeof(*heap->touches));
	}
	heap->touches[heap->nr_touches++] = (struct touch){ entry->time, address };
}

/* Steps over the event at *@at. A program can write anything into the log, so this checks it. */
static struct heap_event *next_event(struct heap_watch *heap, size_t *at)
{
	struct heap_event *event = (struct heap_event *)&heap->words[*at];
	size_t left = heap->used - *at;

	if (!left)
		return NULL;
	if (left < EVENT_WORDS || event->nr_frames > left - EVENT_WORDS ||
	    (event->address && event->nr_frames > HEAP_MAX_FRAMES)) {
		heap->incomplete = true;
		return NULL;
	}
	*at += EVENT_WORDS + event->nr_frames;
	return event;
}

bool heap_watch_next_map(struct heap_watch *heap, struct pmcshim_entry *entry)
{
	struct heap_event *event;

	while (heap->log && (event = next_event(heap, &heap->next_map))) {
		char *line = (char *)(event + 1);

		*entry = (struct pmcshim_entry){
			.type = PMCSHIM_ENTRY_MMAP, .pid = event->pid, .tid = event->pid,
			.time = event->time,
		};
		if (!event->address && memchr(line, 0, 8UL * event->nr_frames) &&
		    pmcshim_parse_map(line, entry))
			return true;
	}
	return false;
}

static int compare_events(const void *a, const void *b)
{
	const struct heap_event *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->pid != y->pid)
		return x->pid < y->pid ? -1 : 1;
	return compare_u64(&x->address, &y->address) ?: compare_u64(&x->time, &y->time) ?:
	       (x > y) - (x < y);
}

/* Whether @end frees the block of @begin, and none of the sorted @touches fell in it meanwhile. */
static bool went_unsampled(const struct heap_event *begin, const struct heap_event *end,
			   const struct touch *touches, size_t n)
{
	size_t low = 0, high = n;

	if (!begin->size || end->size || end->pid != begin->pid || end->address != begin->address)
		return false;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (touches[middle].time < begin->time)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; i < n && touches[i].time <= end->time; i++)
		if (touches[i].address - begin->address < begin->size ||
		    touches[i].address == ANY_ADDRESS || i - low == MAX_LOOKS)
			return false;
	return true;
}

/*
 * A program may allocate and free millions of buffers, and those that no sample met are left out.
 * The rings are read after the log is taken, so the samples of a block that lived and died within
 * this batch came in this pass or in the last.
 */
static void write_blocks(struct heap_watch *heap, struct writer *writer)
{
	struct heap_event *event, **events = xcalloc(heap->used / EVENT_WORDS + 1, sizeof(void *));
	struct touch *touches = xcalloc(heap->nr_touches + 1, sizeof(*touches));
	size_t at = 0, n = 0;

	while ((event = next_event(heap, &at))) {
		if (event->address)
			events[n++] = event;
		else if (!event->nr_frames)
			heap_census_greet(&heap->census, event->pid, event->time);
	}
	heap->any_block |= n > 0;
	qsort(events, n, sizeof(void *), compare_events);
	if (heap->nr_touches)
		memcpy(touches, heap->touches, heap->nr_touches * sizeof(*touches));
	qsort(touches, heap->nr_touches, sizeof(*touches), compare_u64);

	for (size_t i = 0; i < n; i++) {
		if (i + 1 < n && went_unsampled(events[i], events[i + 1], touches, heap->nr_touches))
			i++;
		else
			writer_add_heap(writer, events[i]);
	}
	free(touches);
	free(events);
}

void heap_watch_write(struct heap_watch *heap, struct writer *writer)
{
	if (!heap->log)
		return;
	if (heap->used)
		write_blocks(heap, writer);
	writer->heap = heap->behind || heap->incomplete ? HEAP_INCOMPLETE :
		       heap->any_block ? HEAP_WHOLE : HEAP_EMPTY;
	if (heap->behind || !heap->nr_touches)
		return;
	heap->nr_touches -= heap->nr_old_touches;
	memmove(heap->touches, heap->touches + heap->nr_old_touches,
		heap->nr_touches * sizeof(*heap->touches));
	heap->nr_old_touches = heap->nr_touches;
}

void heap_watch_stop(struct heap_watch *heap, struct writer *writer, pid_t command)
{
	if (!heap->log)
		return;
	/* A log that is stuck has lost greetings too, and draws a warning of its own. */
	if (!heap->behind && !heap->closed && heap_census_warn(&heap->census, command) &&
	    writer->heap == HEAP_WHOLE)
		writer->heap = HEAP_NOT_ALL_PROCESSES;
	heap_census_free(&heap->census);
	heap_socket_close(&heap->socket);
	__atomic_store_n(&heap->log->closed, true, __ATOMIC_RELAXED);
	shmdt(heap->log);
	free(heap->touches);
	free(heap->words);
	*heap = (struct heap_watch){};
}
