// SPDX-License-Identifier: MIT
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/region_format.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/output.h"

/* What nobody means to replace with a report. A file starts with its mark. */
static const struct {
	const char *mark, *kind;
} precious[] = {
	{ "PERFILE2", "a recording" },
	{ "{\n  \"format\": \"" PMCSHIM_REPORT_FORMAT "\"", "a region report" },
	{ "{\n  \"format\": \"" BASELINE_FORMAT "\"", "a baseline" },
	{ ELFMAG, "a program or a library" },
};

static struct output *open_outputs;
static struct stat *inputs;
static size_t nr_inputs;

void reserve_standard_fds(void)
{
	int fd;

	do {
		fd = open("/", O_PATH | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

/* The command may have written to the file, and another pmcread that appends may be about to. */
static void remove_if_unused(const struct output *out)
{
	struct stat status;

	if (out->created && out->stale && !out->appending && !fstat(out->fd, &status) &&
	    !status.st_size)
		unlink(out->name);
}

static __attribute__((destructor)) void remove_all_unused(void)
{
	for (const struct output *out = open_outputs; out; out = out->next)
		remove_if_unused(out);
}

static void drop_old_contents(struct output *out)
{
	if (out->stale && !out->appending && ftruncate(out->fd, 0))
		out->error = errno;
	out->stale = false;
}

static ssize_t write_all(void *cookie, const char *data, size_t size)
{
	struct output *out = cookie;
	size_t done = 0;

	drop_old_contents(out);
	while (done < size && !out->error) {
		struct pollfd room = { .fd = out->fd, .events = POLLOUT };
		ssize_t written = write(out->fd, data + done, size - done);

		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)	/* the command may have set O_NONBLOCK */
			poll(&room, 1, -1);
		else if (errno != EINTR)
			out->error = errno;
	}
	return out->error ? 0 : (ssize_t)size;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Opening /dev/stdout anew would write over what the command has put there. */
static int standard_fd_for(const char *path)
{
	struct stat named, standard;

	if (!strcmp(path, "-"))
		return STDOUT_FILENO;
	if (stat(path, &named) || S_ISCHR(named.st_mode))
		return -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &standard) && is_same_file(&standard, &named))
			return fd;
	return -1;
}

static bool is_input(const struct stat *file)
{
	struct stat standard;

	for (size_t i = 0; i < nr_inputs; i++)
		if (is_same_file(file, &inputs[i]))
			return true;
	return !fstat(STDIN_FILENO, &standard) && is_same_file(file, &standard);
}

void output_refuse_input(const char *path)
{
	struct stat named;

	if (!stat(path, &named) && S_ISREG(named.st_mode) && is_input(&named))
		die("the output would replace its own input, %s; name another file", path);
}

void output_note_input(const char *path)
{
	struct stat status;

	if (stat(path, &status) || is_input(&status))
		return;
	inputs = xreallocarray(inputs, nr_inputs + 1, sizeof(*inputs));
	inputs[nr_inputs++] = status;
	for (const struct output *out = open_outputs; out; out = out->next)
		if (out->stale)
			output_refuse_input(out->name);
}

/* -o is easily typed for -i, or before a command in place of a file name. */
static void refuse_precious(const char *path)
{
	struct stat status;
	char head[64] = "";
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return;
	if (read(fd, head, sizeof(head) - 1) < 0)
		head[0] = '\0';
	close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(precious); i++)
		if (!strncmp(head, precious[i].mark, strlen(precious[i].mark)))
			die("%s is %s, and -o would replace it; name another file, or remove it first",
			    path, precious[i].kind);
}

static void open_file(struct output *out, const char *path)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;
	struct stat status;

	out->name = path;
	out->fd = open(path, flags | O_EXCL, 0666);
	out->created = out->fd >= 0;
	if (out->fd < 0 && errno == EEXIST) {
		output_refuse_input(path);
		refuse_precious(path);
		out->fd = open(path, flags, 0666);
	}
	if (out->fd < 0 || fstat(out->fd, &status))
		die("cannot write to '%s': %m", path);
	out->stale = S_ISREG(status.st_mode);
}

struct output *output_open(const char *path, int fallback)
{
	struct output *out = xcalloc(1, sizeof(*out));

	out->next = open_outputs;
	open_outputs = out;

	out->fd = path ? standard_fd_for(path) : fallback;
	if (out->fd < 0 && path)
		open_file(out, path);
	else
		out->name = out->fd == STDOUT_FILENO ? "standard output" : "standard error";
	out->terminal = isatty(out->fd);
	out->file = fopencookie(out, "w", (cookie_io_functions_t){ .write = write_all });
	if (!out->file)
		die("out of memory");
	return out;
}

void output_append(struct output *out)
{
	if (!out->stale)
		return;
	if (fcntl(out->fd, F_SETFL, O_APPEND))
		die("cannot append to '%s': %m", out->name);
	out->appending = true;
}

bool output_continues(const struct output *out)
{
	return out->appending && lseek(out->fd, 0, SEEK_END) > 0;
}

void output_protect(const struct output *out, const char *input)
{
	struct stat from, to;

	if (!stat(input, &from) && !fstat(out->fd, &to) && is_same_file(&from, &to))
		die("the report would go to its own input, %s; name another file", input);
}

bool output_flush(struct output *out)
{
	fflush(out->file);
	return !out->error;
}

int output_close(struct output *out, int status)
{
	struct output **link = &open_outputs;

	fclose(out->file);
	/* An empty answer must not leave an earlier one in its place. */
	if (status <= EXIT_NEGATIVE)
		drop_old_contents(out);
	remove_if_unused(out);
	if (out->fd > STDERR_FILENO && close(out->fd) && !out->error)
		out->error = errno;
	/* A reader such as head leaves early on purpose. */
	if (out->error && out->error != EPIPE)
		complain("the report is incomplete: writing to %s failed: %s", out->name,
			 strerror(out->error));
	if (out->error)
		status = EXIT_TOOL;
	while (*link != out)
		link = &(*link)->next;
	*link = out->next;
	free(out);
	return status;
}
