/* SPDX-License-Identifier: MIT */
/* Hands a second heap log to the processes that cannot attach the first. See perfdata/heap_log.h. */
#ifndef PMCREAD_RECORD_HEAP_SOCKET_H
#define PMCREAD_RECORD_HEAP_SOCKET_H

#include "cmd/record/heap_census.h"
#include "perfdata/heap_log.h"

struct heap_socket {
	int listener;		/* readable when a process waits; -1 if there can be none */
	struct heap_log *log;	/* NULL until a process has asked for it */

	/* Private. */
	int log_fd;
};

/* Listen, and name the socket in the environment that the command inherits. */
void heap_socket_open(struct heap_socket *server);
/* Answer those that wait. The second log gets the name and the settings of the @first. */
void heap_socket_serve(struct heap_socket *server, const struct heap_log *first,
		       struct heap_census *census);
void heap_socket_close(struct heap_socket *server);

#endif
