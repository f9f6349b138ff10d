// SPDX-License-Identifier: MIT
/* Nothing here is fatal: a process that gets no log does not greet us, and the census says so. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "cmd/record/heap_socket.h"

/* Anyone can connect, and must not keep us from the rings. */
#define ANSWERS_A_PASS	64

void heap_socket_open(struct heap_socket *server)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	uint64_t chance = 0;

	*server = (struct heap_socket){ .listener = -1 };
	if (fd < 0)
		return;
	if (getrandom(&chance, sizeof(chance), 0) > 0 &&
	    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "pmcread-%" PRIx64, chance) &&
	    !bind(fd, (struct sockaddr *)&address, sizeof(address)) && !listen(fd, SOMAXCONN) &&
	    !setenv(HEAP_SOCKET_VARIABLE, address.sun_path + 1, true))
		server->listener = fd;
	else
		close(fd);
}

/* It is sealed, since a process that shrank it would kill the others, and us, with SIGBUS. */
static bool create_log(struct heap_socket *server, const struct heap_log *first)
{
	int fd = memfd_create("pmcread-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct heap_log *log = MAP_FAILED;

	if (fd < 0)
		return false;
	if (!ftruncate(fd, sizeof(*log)) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		log = mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (log == MAP_FAILED) {
		close(fd);
		return false;
	}
	log->name = first->name;
	log->wants_maps = first->wants_maps;
	server->log = log;
	server->log_fd = fd;
	return true;
}

static void send_descriptor(int peer, int fd)
{
	union heap_descriptor control = {
		.header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS },
	};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ "", 1 }, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	sendmsg(peer, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void heap_socket_serve(struct heap_socket *server, const struct heap_log *first,
		       struct heap_census *census)
{
	for (int i = 0; i < ANSWERS_A_PASS && server->listener >= 0; i++) {
		int peer = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC);
		struct ucred who;

		/* A connection that cannot be accepted would keep the recorder spinning. */
		if (peer < 0 && errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
			close(server->listener);
			server->listener = -1;
		}
		if (peer < 0)
			return;
		if (!getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &who, &(socklen_t){ sizeof(who) }) &&
		    heap_census_admit(census, who.pid, who.uid) &&
		    (server->log || create_log(server, first)))
			send_descriptor(peer, server->log_fd);
		close(peer);
	}
}

void heap_socket_close(struct heap_socket *server)
{
	if (server->listener >= 0)
		close(server->listener);
	if (!server->log)
		return;
	__atomic_store_n(&server->log->closed, true, __ATOMIC_RELAXED);
	munmap(server->log, sizeof(*server->log));
	close(server->log_fd);
}
