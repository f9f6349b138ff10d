// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/region_format.h"
#include "base/rename.h"
#include "regions/process.h"
#include "regions/publish.h"

const char *pmcshim_path_extension(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return dot && dot != name ? dot : name + strlen(name);
}

static void stat_or_zero(struct stat *status, const char *path)
{
	if (stat(path, status))
		memset(status, 0, sizeof(*status));
}

void pmcshim_file_look(struct pmcshim_file *file)
{
	stat_or_zero(&file->seen, file->path);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

int pmcshim_write_all(int fd, const char *text)
{
	size_t size = strlen(text);

	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, text, size));

		if (written <= 0)
			return written ? -errno : -ENOSPC;
		text += written;
		size -= written;
	}
	return 0;
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

static int create_new(const char *path, mode_t mode)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	return fd < 0 ? -errno : fd;
}

/* Hosts and containers that share a directory can have the same pids. */
static int create_scratch(char scratch[PATH_MAX], const char *path, mode_t mode)
{
	int fd = -EEXIST;

	for (unsigned int i = 0; fd == -EEXIST; i++) {
		if (snprintf(scratch, PATH_MAX, "%s.%d-%u.tmp", path, getpid(), i) >= PATH_MAX)
			return -ENAMETOOLONG;
		fd = create_new(scratch, mode);
	}
	return fd;
}

static int move_to_scratch(char scratch[PATH_MAX], const char *path)
{
	int ret = create_scratch(scratch, path, 0600);

	if (ret < 0)
		return ret;
	close(ret);
	ret = rename(path, scratch) ? -errno : 0;
	if (ret)
		unlink(scratch);
	return ret;
}

/* Another process may move @to aside meanwhile, so a rename over it could destroy a third's. */
static int copy_to_new(const char *from, const char *to, struct stat *copy)
{
	int in = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW), out, ret;
	struct stat status;
	ssize_t copied;

	if (in < 0)
		return -errno;
	out = fstat(in, &status) ? -errno : create_new(to, status.st_mode & ACCESSPERMS);
	ret = out;
	if (out >= 0) {
		do
			copied = sendfile(out, in, NULL, INT_MAX);
		while (copied > 0);
		ret = copied < 0 || (copy && fstat(out, copy)) ? -errno : 0;
		if (close(out) && !ret)
			ret = -errno;
	}
	close(in);
	return ret;
}

/* -EEXIST if @to is taken. If the file has to be copied, @copy describes it, unless it is NULL. */
static int rename_to_new(const char *from, const char *to, struct stat *copy)
{
	int ret = pmcshim_rename_to_new(from, to);

	if (ret != -EOPNOTSUPP)
		return ret;
	ret = copy_to_new(from, to, copy);
	if (!ret)
		unlink(from);
	return ret;
}

/* The reports of the earlier run's children, NAME.pidN.EXT, go with it. */
static void move_children(const char *path, const char *to_directory)
{
	const char *name = basename(path);
	int stem = (int)(pmcshim_path_extension(name) - name), prefix = (int)(name - path);
	char from[PATH_MAX], to[PATH_MAX];
	const struct dirent *entry;
	struct stat status;
	DIR *directory;

	snprintf(from, sizeof(from), "%.*s", prefix, path);
	directory = opendir(from);
	while (directory && (entry = readdir(directory))) {
		if (strncmp(entry->d_name, name, stem) != 0 ||
		    strncmp(entry->d_name + stem, ".pid", 4) != 0 ||
		    strcmp(pmcshim_path_extension(entry->d_name), name + stem) != 0 ||
		    snprintf(from, PATH_MAX, "%.*s%s", prefix, path, entry->d_name) >= PATH_MAX ||
		    snprintf(to, PATH_MAX, "%s/%s", to_directory, entry->d_name) >= PATH_MAX)
			continue;
		if (!stat(from, &status) &&
		    pmcshim_timespec_ns(status.st_mtim) < pmcshim_origin.file_time_ns)
			rename_to_new(from, to, NULL);
	}
	if (directory)
		closedir(directory);
}

static int move_to_earlier_directory(const char *from, const char *path)
{
	int length = (int)(basename(path) - path) - 1, ret = -EEXIST;
	char directory[PATH_MAX], to[PATH_MAX];
	struct stat status;

	snprintf(directory, sizeof(directory), "%.*s", length, path);
	if (stat(directory, &status))
		return -errno;
	for (unsigned int i = 1; ret == -EEXIST; i++) {
		snprintf(directory, sizeof(directory), "%.*s" PMCSHIM_EARLIER_MARK "%u", length,
			 path, i);
		if (snprintf(to, sizeof(to), "%s/%s", directory, basename(path)) >= PATH_MAX)
			return -ENAMETOOLONG;
		mkdir(directory, status.st_mode & ALLPERMS);
		ret = rename_to_new(from, to, NULL);
	}
	if (!ret)
		move_children(path, directory);
	return ret;
}

static int move_to_earlier_name(const char *from, const char *path)
{
	const char *suffix = pmcshim_path_extension(path);
	char to[PATH_MAX];
	int ret = -EEXIST;

	for (unsigned int i = 1; ret == -EEXIST; i++) {
		if (snprintf(to, sizeof(to), "%.*s" PMCSHIM_EARLIER_MARK "%u%s",
			     (int)(suffix - path), path, i, suffix) >= PATH_MAX)
			return -ENAMETOOLONG;
		ret = rename_to_new(from, to, NULL);
	}
	return ret;
}

/* What was at @path is now at @scratch. If no better name can be had, it keeps that one. */
static void dispose_of_earlier(const struct pmcshim_file *file, const char *scratch, const char *path)
{
	struct stat status;

	if (!lstat(scratch, &status) && is_same(&status, &file->seen) &&
	    (file->written || !status.st_size))
		unlink(scratch);
	else if (!file->own_directory || move_to_earlier_directory(scratch, path))
		move_to_earlier_name(scratch, path);
}

static int take_name(const struct pmcshim_file *file, const char *scratch, const char *path,
		     bool insist, struct stat *written)
{
	char earlier[PATH_MAX];
	struct stat now;
	int ret;

	while ((ret = rename_to_new(scratch, path, written)) == -EEXIST) {
		stat_or_zero(&now, path);
		if (!insist && !is_same(&now, &file->seen))
			break;
		/* With an exchange, a reader always finds a report. */
		if (!renameat2(AT_FDCWD, scratch, AT_FDCWD, path, RENAME_EXCHANGE)) {
			dispose_of_earlier(file, scratch, path);
			return 0;
		}
		ret = move_to_scratch(earlier, path);
		if (!ret)
			dispose_of_earlier(file, earlier, path);
		else if (ret != -ENOENT)
			break;
	}
	return ret;
}

/* A group that cannot be kept must not pass its rights to another. */
static void copy_access(int fd, const struct stat *like)
{
	mode_t mode = (like->st_mode & ACCESSPERMS) | S_IWUSR;

	if (fchown(fd, like->st_uid, like->st_gid) && fchown(fd, -1, like->st_gid))
		mode &= ~S_IRWXG;
	fchmod(fd, mode);
}

int pmcshim_file_publish(struct pmcshim_file *file, const char *text, bool insist)
{
	char target[PATH_MAX], scratch[PATH_MAX];
	/* A symbolic link stays, and what it points to is replaced. */
	const char *path = realpath(file->path, target) ?: file->path;
	struct stat written = { 0 };
	int fd, ret;

	make_parents(file->path);
	fd = create_scratch(scratch, path, file->like.st_mode ? 0600 : 0666);
	if (fd < 0)
		return fd;
	if (file->like.st_mode)
		copy_access(fd, &file->like);
	ret = pmcshim_write_all(fd, text);
	if (close(fd) && !ret)
		ret = -errno;
	/* After the close, at which a network file system sets the time. */
	stat_or_zero(&written, scratch);
	if (!ret)
		ret = take_name(file, scratch, path, insist, &written);
	if (ret) {
		unlink(scratch);
		return ret;
	}
	file->seen = written;
	file->written = true;
	return 0;
}
