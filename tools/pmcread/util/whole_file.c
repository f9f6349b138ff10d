// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rename.h"
#include "util/memory.h"
#include "util/output.h"
#include "util/whole_file.h"

/* A symbolic link stays, and what it points to is replaced. */
static char *resolve_links(const char *path)
{
	return realpath(path, NULL) ?: xstrdup(path);
}

void whole_file_check(const char *path, bool overwrite)
{
	char *target = resolve_links(path);
	struct stat status;
	bool exists = !lstat(target, &status);

	if (!*path || !strcmp(path, "-") || path[strlen(path) - 1] == '/' ||
	    (exists && !S_ISREG(status.st_mode)))
		die("'%s' cannot be a regular file; name one", path);
	if (exists && !overwrite)
		die("%s exists; add --overwrite to replace it, or name another file", path);
	output_refuse_input(path);
	if ((exists ? access(target, W_OK) : errno != ENOENT) || access(dirname(target), W_OK))
		die("cannot write to '%s': %m", path);
	free(target);
}

static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? DEFFILEMODE & ~mask : status.st_mode & ACCESSPERMS;
}

static bool fill(int fd, mode_t mode, const char *text, size_t size)
{
	FILE *file = fdopen(fd, "w");
	bool written = file && fwrite(text, 1, size, file) == size && !fflush(file) && !fsync(fd);

	/* Some file systems have no modes. */
	fchmod(fd, mode);
	return written && !fclose(file);
}

/* Someone may have made the file since the check. */
static bool take_free_name(const char *from, const char *to)
{
	errno = -pmcshim_rename_to_new(from, to);
	return !errno;
}

void whole_file_write(const char *path, bool overwrite, const char *text, size_t size)
{
	char *target = resolve_links(path), *directory = xstrdup(target);
	char *scratch = xasprintf("%s/.pmcread-XXXXXX", dirname(directory));
	int fd = mkostemp(scratch, O_CLOEXEC);

	if (fd < 0 || !fill(fd, mode_for(target), text, size) ||
	    !(overwrite ? !rename(scratch, target) : take_free_name(scratch, target))) {
		int error = errno;

		if (fd >= 0)
			unlink(scratch);
		die("cannot write to '%s': %s; it is as it was", path, strerror(error));
	}
	free(scratch);
	free(directory);
	free(target);
}
