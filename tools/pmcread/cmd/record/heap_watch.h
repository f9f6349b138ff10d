/* SPDX-License-Identifier: MIT */
/*
 * record --heap: the recorder's end of perfdata/heap_log.h. Each pass over the rings goes:
 *
 *	heap_watch_take(&heap);
 *	heap_watch_see(&heap, entry) for each entry of the rings;
 *	while (heap_watch_next_map(&heap, &entry)) write it;
 *	heap_watch_write(&heap, &writer);
 *
 * Unless heap_watch_start() was called, they do nothing.
 */
#ifndef PMCREAD_RECORD_HEAP_WATCH_H
#define PMCREAD_RECORD_HEAP_WATCH_H

#include "cmd/record/heap_socket.h"
#include "perfdata/writer.h"

struct heap_watch {
	bool hurried;		/* the log fills quickly, so come back soon */

	/* Private. */
	struct heap_log *log;
	struct heap_socket socket;
	struct heap_census census;
	uint64_t *words;	/* what was taken from both logs */
	size_t used, next_map;
	struct touch *touches;	/* of this pass, after those of the last */
	size_t nr_touches, nr_old_touches, room;
	bool any_block, behind, incomplete, closed;
};

/* Make the log, and set the environment that the command inherits. Dies on failure. */
void heap_watch_start(struct heap_watch *heap);
/* Have the command log where its code is mapped. Call before it starts. */
void heap_watch_ask_for_maps(struct heap_watch *heap);
/* Have @epoll_fd become readable when a process waits for heap_watch_take(). */
void heap_watch_wake(struct heap_watch *heap, int epoll_fd);
void heap_watch_take(struct heap_watch *heap);
void heap_watch_see(struct heap_watch *heap, const struct pmcshim_entry *entry);
bool heap_watch_next_map(struct heap_watch *heap, struct pmcshim_entry *entry);
void heap_watch_write(struct heap_watch *heap, struct writer *writer);
/* Processes that are still running stop logging. Warns of those of @command that never began. */
void heap_watch_stop(struct heap_watch *heap, struct writer *writer, pid_t command);

#endif
