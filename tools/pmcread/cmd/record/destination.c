// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rename.h"
#include "cmd/record/destination.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/output.h"

void destination_open(struct destination *destination, const char *path)
{
	const char *slash;
	struct stat status;
	bool exists = !stat(path, &status);

	if (!exists && (errno != ENOENT || !*path))
		die("cannot write to '%s': %s", path, strerror(errno));
	if (!strcmp(path, "-") || (exists && !S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode)))
		die("cannot write to '%s': a recording is updated in place, so name a regular file",
		    path);
	output_refuse_input(path);

	/* A symbolic link stays, and what it points to is replaced. */
	*destination = (struct destination){ .path = realpath(path, NULL) ?: xstrdup(path) };
	if (exists && S_ISCHR(status.st_mode)) {
		destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		slash = strrchr(destination->path, '/');
		destination->temporary = xasprintf("%.*spmcread-XXXXXX.data",
						   slash ? (int)(slash - destination->path) + 1 : 0,
						   destination->path);
		destination->fd = mkostemps(destination->temporary, 5, O_CLOEXEC);
	}
	if (destination->fd < 0)
		die("cannot write to '%s': %s; choose another file with -o", path, strerror(errno));
}

/* Returns 0 or an errno, which is EEXIST if @to is taken. */
static int rename_to_new(const char *from, const char *to)
{
	const int error = -pmcshim_rename_to_new(from, to);
	struct stat status;

	if (error != EOPNOTSUPP)
		return error;
	/* The file is still being written, so a copy would not do. */
	if (!lstat(to, &status))
		return EEXIST;
	return rename(from, to) ? errno : 0;
}

/* Another recorder may put its file at @from at any moment, so reserve @to and move in one step. */
static int move_to_reserved(const char *from, const char *to)
{
	int fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), error;

	if (fd < 0)
		return errno;
	close(fd);
	error = rename(from, to) ? errno : 0;
	if (error)
		unlink(to);
	return error;
}

static int move_aside(const char *path)
{
	int error = EEXIST;

	for (unsigned int i = 0; error == EEXIST; i++) {
		char *old = i ? xasprintf("%s.old.%u", path, i) : xasprintf("%s.old", path);

		error = move_to_reserved(path, old);
		if (!error)
			complain("the earlier file is now %s", old);
		free(old);
	}
	return error == ENOENT ? 0 : error;
}

bool destination_commit(struct destination *destination, bool overwrite)
{
	const char *from = destination->temporary, *to = destination->path;
	struct stat status;
	int error;

	if (!from)
		return true;
	if (overwrite || (!stat(to, &status) && !status.st_size)) {
		error = rename(from, to) ? errno : 0;
	} else {
		while ((error = rename_to_new(from, to)) == EEXIST && !(error = move_aside(to)))
			;
	}
	if (error) {
		complain("cannot replace %s: %s; recording to %s instead", to, strerror(error),
			 from);
		free(destination->path);
		destination->path = xstrdup(from);
	}
	free(destination->temporary);
	destination->temporary = NULL;
	return !error;
}

/* The file's name is in its directory. One that cannot be opened is left to the kernel. */
static void sync_directory(const char *path)
{
	char *copy = xstrdup(path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(copy);
}

int destination_close(struct destination *destination)
{
	int error = 0;

	/* EINVAL is a device, or a file system, that has nothing to sync. */
	if (destination->temporary)
		unlink(destination->temporary);
	else if (!fsync(destination->fd))
		sync_directory(destination->path);
	else if (errno != EINVAL)
		error = errno;
	free(destination->temporary);
	destination->temporary = NULL;
	return close(destination->fd) ? errno : error;
}
