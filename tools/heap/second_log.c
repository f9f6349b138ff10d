// SPDX-License-Identifier: MIT
/* The C library's wrappers of most of these calls are cancellation points, which malloc() is not. */
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/un.h>

#include "heap/second_log.h"

/* After the recorder's end, anyone can take its socket's name. */
static bool connect_to_recorder(long fd, const char *socket_name, struct ucred *who)
{
	const struct timeval patience = { .tv_sec = HEAP_PATIENCE_MS / 1000 };
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	strncpy(address.sun_path + 1, socket_name, sizeof(address.sun_path) - 2);
	return !syscall(SYS_setsockopt, fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) &&
	       !syscall(SYS_setsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) &&
	       !syscall(SYS_connect, fd, &address, sizeof(address)) &&
	       !syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, who, &(socklen_t){ sizeof(*who) }) &&
	       (who->uid == geteuid() || !who->uid);
}

static int receive_descriptor(long peer)
{
	union heap_descriptor control = {};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &(char){ 0 }, 1 }, .msg_iovlen = 1,
		.msg_control = &control, .msg_controllen = CMSG_LEN(sizeof(int)),
	};
	int fd = -1;

	if (TEMP_FAILURE_RETRY(syscall(SYS_recvmsg, peer, &message, MSG_CMSG_CLOEXEC)) > 0 &&
	    control.header.cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

struct heap_log *second_log_map(uint64_t name)
{
	const char *socket_name = secure_getenv(HEAP_SOCKET_VARIABLE);
	long peer = socket_name ? syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
	struct heap_log *log = MAP_FAILED;
	struct ucred recorder = {};
	uint64_t found = 0;
	int fd;

	if (peer < 0)
		return NULL;
	fd = connect_to_recorder(peer, socket_name, &recorder) ? receive_descriptor(peer) : -1;
	syscall(SYS_close, peer);
	if (fd < 0)
		return NULL;
	/* Only the recorder knows the name. Where it has no pid, ours is not that of our samples. */
	if (syscall(SYS_pread64, fd, &found, sizeof(found), offsetof(struct heap_log, name)) > 0 &&
	    found == name && recorder.pid)
		log = mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	syscall(SYS_close, fd);
	return log == MAP_FAILED ? NULL : log;
}
