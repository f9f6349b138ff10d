// SPDX-License-Identifier: MIT
/* Runs the command, with its standard streams on pipes that lead to the host's. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"
#include "init.h"

/* The host cannot interrupt us, so its input is polled: rarely, to leave the guest quiet. */
#define INPUT_POLL_MS	200
#define OUTPUT_WAIT_US	5000

enum { INPUT = RIG_STDIN, OUTPUT = RIG_STDOUT, ERRORS = RIG_STDERR, CHILDREN, UEVENTS, WATCHED };

bool relay_text(int call, const char *text, size_t size)
{
	while (size) {
		int sent = rig_call(call, text, size);

		if (sent == RIG_CLOSED)
			return false;
		if (!sent)
			usleep(OUTPUT_WAIT_US);
		text += sent;
		size -= sent;
	}
	return true;
}

static void hang_up(struct pollfd *stream)
{
	close(stream->fd);
	stream->fd = -1;
}

/* Forward what the pipe holds now, and no more: a daemon may keep writing for ever. */
static void forward_output(struct pollfd *stream, int call)
{
	char data[RIG_CHUNK];
	int waiting = 0;

	if (stream->fd < 0 || ioctl(stream->fd, FIONREAD, &waiting))
		return;
	if (!waiting && stream->revents & POLLHUP)
		hang_up(stream);
	while (waiting > 0) {
		ssize_t size = read(stream->fd, data, sizeof(data));

		if (size <= 0 || !relay_text(call, data, size)) {
			hang_up(stream);
			return;
		}
		waiting -= size;
	}
}

/* The pipe has room for a chunk. Returns whether the host had one. */
static bool forward_input(struct pollfd *stream)
{
	char data[RIG_CHUNK] = { 0 };
	int size = rig_call(RIG_STDIN, data, sizeof(data));

	if (size == RIG_CLOSED || (size && write(stream->fd, data, size) != size))
		hang_up(stream);
	return size > 0;
}

static void __attribute__((noreturn)) become(char **argv, char **envp, const int streams[3])
{
	sigset_t none;

	for (int fd = 0; fd < 3; fd++)
		dup2(streams[fd], fd);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	environ = envp;
	execvp(argv[0], argv);
	dprintf(STDERR_FILENO, "rig: cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(errno == ENOENT ? 127 : 126);
}

static pid_t start(char **argv, char **envp, bool one_output, struct pollfd *watched)
{
	int theirs[3];
	pid_t pid;

	for (int i = INPUT; i <= ERRORS; i++) {
		int ends[2];

		/* The mode lets any user open /dev/stdout. */
		if (pipe2(ends, O_CLOEXEC) || fchmod(ends[0], 0666))
			die("cannot make a pipe");
		theirs[i] = ends[i != INPUT];
		watched[i].fd = ends[i == INPUT];
		watched[i].events = i == INPUT ? POLLOUT : POLLIN;
	}
	pid = fork();
	if (pid < 0)
		die("cannot fork");
	/* When the host sends both outputs to one place, one pipe keeps them in order. */
	if (!pid)
		become(argv, envp, (int []){ theirs[0], theirs[1], theirs[one_output ? 1 : 2] });
	for (int i = INPUT; i <= ERRORS; i++)
		close(theirs[i]);
	return pid;
}

/* Reaps orphans too. Returns the command's status as a shell gives it, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		die("cannot read a signal");
	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
		if (pid == command)
			return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	return -1;
}

static void handle_uevents(int uevents)
{
	char event[RIG_CHUNK];

	while (read(uevents, event, sizeof(event)) > 0)
		;
	device_grant();
}

int relay_command(char **argv, char **envp, bool one_output, int uevents)
{
	struct pollfd watched[WATCHED] = { [UEVENTS] = { uevents, POLLIN, 0 } };
	int status = -1;
	sigset_t blocked;
	pid_t command;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	watched[CHILDREN] = (struct pollfd){ signalfd(-1, &blocked, SFD_CLOEXEC), POLLIN, 0 };
	sigaddset(&blocked, SIGPIPE);
	if (watched[CHILDREN].fd < 0 || sigprocmask(SIG_BLOCK, &blocked, NULL))
		die("cannot watch for children");
	command = start(argv, envp, one_output, watched);

	/* So that a reloaded module's device has its group by the time insmod has returned. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });

	while (status < 0) {
		bool starved = watched[INPUT].fd >= 0 && !watched[INPUT].events;

		if (poll(watched, WATCHED, starved ? INPUT_POLL_MS : -1) < 0)
			continue;
		if (watched[INPUT].revents & POLLERR)
			hang_up(&watched[INPUT]);
		else if (starved || watched[INPUT].revents)
			watched[INPUT].events = forward_input(&watched[INPUT]) ? POLLOUT : 0;
		if (watched[UEVENTS].revents)
			handle_uevents(uevents);
		if (watched[CHILDREN].revents)
			status = reap(watched[CHILDREN].fd, command);
		forward_output(&watched[OUTPUT], RIG_STDOUT);
		forward_output(&watched[ERRORS], RIG_STDERR);
	}
	return status;
}
