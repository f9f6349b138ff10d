// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cmd/record/target_root.h"
#include "perfdata/identity.h"

static int open_root(uint32_t id)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/root", id);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int root_of_target(const struct pmcshim_entry *entry)
{
	/* Either the thread or the process's first one may have ended. */
	int fd = open_root(entry->tid);

	return fd < 0 && entry->tid != entry->pid ? open_root(entry->pid) : fd;
}

/* In another mount namespace the same directory is another mount, with other mounts below it. */
static bool is_same_place(int root, int directory, const char *path)
{
	struct statx a = {}, b = {};

	return !statx(root, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &a) &&
	       !statx(directory, path, AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &b) &&
	       a.stx_mnt_id == b.stx_mnt_id && a.stx_ino == b.stx_ino;
}

bool root_is_same(int root, int other)
{
	return is_same_place(root, other, "");
}

uint64_t root_mount(int root)
{
	struct statx status = {};

	statx(root, "", AT_EMPTY_PATH, STATX_MNT_ID, &status);
	return status.stx_mnt_id;
}

bool root_is_ours(int root)
{
	return is_same_place(root, AT_FDCWD, "/");
}

int root_find(int root, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | flags,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int fd = (int)syscall(__NR_openat2, root, path, &how, sizeof(how));

	return fd < 0 ? -errno : fd;
}

/* By way of the descriptor, the target cannot put a device in the file's place after the check. */
int open_found(int found, struct stat *status)
{
	char path[32];
	int fd;

	if (found < 0)
		return found;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", found);
	fd = identity_open(path, status);
	close(found);
	return fd;
}

/* Whether @id is root's, our @own, or that of whoever ran us through sudo. */
static bool is_trusted(unsigned int id, unsigned int own, const char *sudo_variable)
{
	const char *caller = geteuid() ? NULL : getenv(sudo_variable);

	return !id || id == own || (caller && id == strtoul(caller, NULL, 10));
}

/*
 * A container chooses its paths. It could choose one that here leads back into it: through a link
 * in /proc, or through the overlay that is its root.
 */
static bool is_at_path(const char *path, int fd, const struct stat *status)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
	struct stat here;
	struct statfs fs;
	int found;
	bool same;

	if (fstatfs(fd, &fs) || fs.f_type == OVERLAYFS_SUPER_MAGIC)
		how.resolve |= RESOLVE_NO_XDEV;
	found = (int)syscall(__NR_openat2, AT_FDCWD, path, &how, sizeof(how));
	if (found < 0)
		return false;
	same = !fstat(found, &here) && here.st_dev == status->st_dev && here.st_ino == status->st_ino;
	close(found);
	return same;
}

bool is_foreign(const char *path, int fd, const struct stat *status)
{
	return !is_trusted(status->st_uid, geteuid(), "SUDO_UID") || status->st_mode & S_IWOTH ||
	       (status->st_mode & S_IWGRP && !is_trusted(status->st_gid, getegid(), "SUDO_GID")) ||
	       !is_at_path(path, fd, status);
}
