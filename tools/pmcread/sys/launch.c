// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/launch.h"
#include "sys/signals.h"
#include "util/dict.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/output.h"

static struct rlimit inherited_files;
/* The children that pmcread had before the command: a shell's jobs, or an earlier run's orphans. */
static struct dict earlier_children;

void raise_file_limit(void)
{
	rlim_t most;

	if (inherited_files.rlim_max || getrlimit(RLIMIT_NOFILE, &inherited_files))
		return;
	most = inherited_files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most });
}

bool launch_rewind_input(void)
{
	static off_t start = -1;
	struct stat input;

	if (fstat(STDIN_FILENO, &input))
		return true;
	if (!S_ISREG(input.st_mode))
		return !S_ISFIFO(input.st_mode);
	start = start < 0 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : lseek(STDIN_FILENO, start, SEEK_SET);
	if (start < 0)
		die("cannot rewind standard input for the next run: %m");
	return true;
}

/* Add pmcread's children to @known. Returns whether any was new, or may have been. */
static bool find_new_children(struct dict *known)
{
	size_t size, before = known->count;
	char *pid = NULL;
	siginfo_t info;
	FILE *file;

	/* This fails if there are no children at all. */
	if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
		return false;
	file = fopen("/proc/thread-self/children", "re");
	if (!file)
		return true;
	while (getdelim(&pid, &size, ' ', file) > 0)
		dict_intern(known, pid);
	free(pid);
	fclose(file);
	return known->count > before;
}

/* From now on the command's orphans become pmcread's children, where it can see them. */
static void adopt_orphans(void)
{
	dict_free(&earlier_children);
	find_new_children(&earlier_children);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* Stops at @command, whose status is for reap(). */
static void reap_orphans(pid_t command)
{
	siginfo_t info;

	while (!waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) && info.si_pid &&
	       info.si_pid != command)
		waitpid(info.si_pid, NULL, 0);
}

/* The gate carries one byte in, and exec's errno out. A good exec closes it. */
static NO_RETURN void run_child(int gate, char *const argv[], void (*set_up)(const void *context),
				const void *context)
{
	int error;
	char go;

	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(EXIT_TOOL);
	signals_restore();
	if (inherited_files.rlim_max)
		setrlimit(RLIMIT_NOFILE, &inherited_files);
	if (set_up)
		set_up(context);
	execvp(argv[0], argv);
	error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

void launch_prepare(struct launch *launch, char *const argv[],
		    void (*set_up)(const void *context), const void *context)
{
	int ends[2];

	*launch = (struct launch){ .argv = argv, .gate = -1 };
	signals_fd();
	if (!argv || !argv[0])
		return;
	if (strchr(argv[0], '/'))
		output_note_input(argv[0]);
	adopt_orphans();

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot start '%s': %m", argv[0]);
	launch->pid = fork();
	if (launch->pid < 0)
		die("cannot start '%s': %m", argv[0]);
	if (!launch->pid) {
		close(ends[0]);
		run_child(ends[1], argv, set_up, context);
	}
	close(ends[1]);
	launch->gate = ends[0];
}

static void reap(struct launch *launch, int options)
{
	int status;
	pid_t pid = TEMP_FAILURE_RETRY(wait4(launch->pid, &status, options, &launch->usage));

	if (pid < 0)
		die("cannot wait for '%s': %m", launch->argv[0]);
	if (!pid)
		return;
	launch->done = true;
	reap_orphans(0);
	launch->left_children = find_new_children(&earlier_children);
	launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	launch->status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) :
					       WEXITSTATUS(status);
}

bool launch_start(struct launch *launch)
{
	ssize_t got;
	int error;

	if (!launch->pid)
		return true;
	send(launch->gate, "", 1, MSG_NOSIGNAL);
	got = TEMP_FAILURE_RETRY(recv(launch->gate, &error, sizeof(error), MSG_WAITALL));
	close(launch->gate);
	launch->gate = -1;
	if (got != sizeof(error))
		return true;

	reap(launch, 0);
	if (error == ENOENT && !strchr(launch->argv[0], '/'))
		complain("'%s' is not a command on PATH; 'pmcread --help' lists the subcommands",
			 launch->argv[0]);
	else
		complain("cannot run '%s': %s", launch->argv[0], strerror(error));
	return false;
}

char *launch_describe_death(const struct launch *launch)
{
	if (!launch->signal || launch->signal == launch->interrupt)
		return NULL;
	return xasprintf("The command was killed by signal %d (%s), so it may not have done all its work.",
			 launch->signal, strsignal(launch->signal));
}

void launch_cancel(struct launch *launch)
{
	if (launch->gate < 0)
		return;
	/* Children forked since then hold a copy of our end, so close() alone is not enough. */
	shutdown(launch->gate, SHUT_RDWR);
	close(launch->gate);
	launch->gate = -1;
	reap(launch, 0);
}

static void take_signals(struct launch *launch)
{
	bool from_terminal;
	int number;

	while ((number = signals_next(&from_terminal))) {
		if (number == SIGCHLD) {
			if (launch->pid && !launch->done) {
				reap_orphans(launch->pid);
				reap(launch, WNOHANG);
			}
			continue;
		}
		launch->interrupt = number;
		if (!launch->pid)
			launch->done = true;
		else if (!launch->done && !from_terminal)
			kill(launch->pid, number);
	}
}

enum launch_event launch_wait(struct launch *launch, int fd, int timeout_ms)
{
	uint64_t deadline = timeout_ms < 0 ? 0 : now_ns() + timeout_ms * NS_PER_MS;

	while (!launch->done) {
		struct pollfd fds[] = {
			{ .fd = signals_fd(), .events = POLLIN },
			{ .fd = fd, .events = POLLIN },
		};
		int ready = poll(fds, ARRAY_SIZE(fds), timeout_ms);

		if (ready < 0 && errno != EINTR)
			die("cannot wait: %m");
		if (fds[0].revents)
			take_signals(launch);
		if (launch->done)
			break;
		if (fds[1].revents)
			return LAUNCH_READY;
		timeout_ms = deadline ? ms_until(deadline) : -1;
		if (!timeout_ms)
			return LAUNCH_TIMEOUT;
	}
	return LAUNCH_DONE;
}
