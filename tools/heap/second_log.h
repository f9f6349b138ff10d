/* SPDX-License-Identifier: MIT */
/* The way to the recorder from another IPC namespace. See perfdata/heap_log.h. */
#ifndef HEAP_SECOND_LOG_H
#define HEAP_SECOND_LOG_H

#include "perfdata/heap_log.h"

/* Ask the recorder for its second log, which must have this @name. NULL if it gives none. */
struct heap_log *second_log_map(uint64_t name);

#endif
