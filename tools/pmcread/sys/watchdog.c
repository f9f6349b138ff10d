// SPDX-License-Identifier: MIT
/*
 * A guard process, in a session of its own, switches the watchdog off, and on again when its
 * socket to pmcread closes. So the setting comes back even after SIGKILL.
 *
 * Guards meet in WATCHDOG_STATE. Each holds a shared lock there while its pmcread lives, and
 * the last one to leave restores the setting. A length of 1 marks the file before the watchdog is
 * switched off, so if a guard is killed too, the next one knows to switch it on.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "sys/watchdog.h"
#include "util/message.h"

#define MUTEX_BYTE	0
#define PRESENCE_BYTE	1

/* pmcread waits this long for a free counter. After that the guard waits alone. */
#define QUICK_TRIES	100
#define QUICK_US	10000
#define SLOW_US		500000

struct reply {
	int error;
	bool state_file;	/* the error is WATCHDOG_STATE's, and not the sysctl's */
};

static int guard_socket = -1;

static int lock_byte(int state, int byte, short type)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	return TEMP_FAILURE_RETRY(fcntl(state, F_OFD_SETLKW, &lock)) ? errno : 0;
}

static bool others_present(int state)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = PRESENCE_BYTE, .l_len = 1 };

	return !fcntl(state, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

static int set_watchdog(bool on)
{
	int fd = open(PMCSHIM_SYSCTL_WATCHDOG, O_WRONLY | O_CLOEXEC), error;

	if (fd < 0)
		return errno;
	error = write(fd, on ? "1\n" : "0\n", 2) < 0 ? errno : 0;
	close(fd);
	return error;
}

/* A pinned event that finds no counter gives end-of-file. If it cannot be tried, assume room. */
static bool has_room_on(int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = PERF_COUNT_HW_CPU_CYCLES, .pinned = 1,
	};
	const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	uint64_t count;
	bool room;

	if (fd < 0)
		return true;
	room = read(fd, &count, sizeof(count));
	close(fd);
	return room;
}

static struct reply join_pause(int state)
{
	struct reply reply = { .state_file = true };

	reply.error = lock_byte(state, MUTEX_BYTE, F_WRLCK) ?:
		      lock_byte(state, PRESENCE_BYTE, F_RDLCK);
	if (!reply.error && watchdog_is_on()) {
		if (ftruncate(state, 1)) {
			reply.error = errno;
		} else {
			reply = (struct reply){ .error = set_watchdog(false) };
			if (reply.error && ftruncate(state, 0))
				reply = (struct reply){ .error = errno, .state_file = true };
		}
	}
	lock_byte(state, MUTEX_BYTE, F_UNLCK);
	return reply;
}

/* Without a free counter the kernel accepts the setting, but the watchdog never starts there. */
static int restore(int state)
{
	for (int cpu = 0; cpu < get_nprocs_conf(); cpu++)
		if (!has_room_on(cpu))
			return EBUSY;
	return set_watchdog(true) ?: ftruncate(state, 0) ? errno : 0;
}

static int quit_pause(int state)
{
	int error = 0;

	lock_byte(state, MUTEX_BYTE, F_WRLCK);
	lock_byte(state, PRESENCE_BYTE, F_UNLCK);
	if (!others_present(state) && lseek(state, 0, SEEK_END) > 0)
		error = restore(state);
	lock_byte(state, MUTEX_BYTE, F_UNLCK);
	return error;
}

/* Keep nothing that could hold up a pipeline or an unmount. @peer becomes descriptor 0. */
static int detach(int peer)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_NAME, "watchdog-guard");
	if (dup2(peer, 0) < 0 || chdir("/"))
		_exit(EXIT_TOOL);
#if __GLIBC_PREREQ(2, 34)
	closefrom(1);
#else
	syscall(__NR_close_range, 1, ~0U, 0);
#endif
	return 0;
}

static NO_RETURN void run_guard(int peer)
{
	int state = open(WATCHDOG_STATE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	struct reply reply = { .error = errno, .state_file = true };
	char byte;

	if (state >= 0)
		reply = join_pause(state);
	send(peer, &reply, sizeof(reply), MSG_NOSIGNAL);
	if (reply.error)
		_exit(EXIT_TOOL);

	TEMP_FAILURE_RETRY(recv(peer, &byte, 1, 0));

	for (int tries = 0; (reply.error = quit_pause(state)) == EBUSY && tries < QUICK_TRIES; tries++)
		usleep(QUICK_US);
	send(peer, &reply, sizeof(reply), MSG_NOSIGNAL);
	while (reply.error == EBUSY) {
		usleep(SLOW_US);
		reply.error = quit_pause(state);
	}
	_exit(0);
}

static struct reply receive_reply(void)
{
	struct reply reply;

	if (TEMP_FAILURE_RETRY(recv(guard_socket, &reply, sizeof(reply), MSG_WAITALL)) !=
	    sizeof(reply))
		reply = (struct reply){ .error = ECHILD };
	return reply;
}

static void resume_watchdog(void)
{
	int error;

	shutdown(guard_socket, SHUT_WR);
	error = receive_reply().error;
	if (error == EBUSY)
		complain("others hold every counter; the NMI watchdog comes back when one is free");
	else if (error)
		complain("cannot restore the NMI watchdog: %s; run `sudo sysctl kernel.nmi_watchdog=1`",
			 error == ECHILD ? "its guard process was killed" : strerror(error));
}

void watchdog_pause(void)
{
	struct reply reply;
	int ends[2];
	pid_t pid;

	if (geteuid()) {
		if (watchdog_is_on())
			die("--pause-watchdog needs root: use sudo, or leave it out to count beside the watchdog");
		return;
	}
	/* If the state file exists, another pmcread may be about to switch the watchdog on. */
	if (!watchdog_is_on() && access(WATCHDOG_STATE, F_OK))
		return;

	pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
	if (pid < 0)
		die("cannot start the watchdog's guard: %m");
	if (!pid) {
		if (setsid() >= 0 && !fork())
			run_guard(detach(ends[1]));
		_exit(0);
	}
	close(ends[1]);
	guard_socket = ends[0];
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));

	reply = receive_reply();
	if (reply.error)
		die("cannot pause the NMI watchdog: %s: %s",
		    reply.state_file ? WATCHDOG_STATE : PMCSHIM_SYSCTL_WATCHDOG,
		    strerror(reply.error));
	if (atexit(resume_watchdog))
		die("out of memory");
}
