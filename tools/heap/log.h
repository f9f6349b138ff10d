/* SPDX-License-Identifier: MIT */
/* This process's end of the recorder's log. Nothing here allocates, or lets a thread be cancelled. */
#ifndef HEAP_LOG_H
#define HEAP_LOG_H

#include <stddef.h>

#include "perfdata/heap_log.h"

/* Whether a recorder is listening. The first call connects to it. */
bool log_is_open(void);
bool log_wants_maps(void);
void log_set_incomplete(void);
uint64_t log_time(void);
/* Append @event, and @size bytes at @rest. This sets the pid, the length and, if it is 0, the time. */
void log_append(struct heap_event event, const void *rest, size_t size);
/* Call once a program has started. The recorder warns of each that does not. */
void log_greet(void);

#endif
