// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sys/cgroup.h"
#include "util/memory.h"
#include "util/message.h"

/* perf_event uses the unified hierarchy, unless one of version 1 has its controller. */
static char *find_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *root = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		if ((!strcmp(mount->mnt_type, "cgroup2") && !root) ||
		    (!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))) {
			free(root);
			root = xstrdup(mount->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	if (!root)
		die("no cgroup file system is mounted; run `sudo mount -t cgroup2 none /sys/fs/cgroup`");
	return root;
}

int cgroup_open(const char *name)
{
	char *root = find_root(), *path;
	const size_t length = strlen(root);
	int fd;

	if (!strncmp(name, root, length) && (!name[length] || name[length] == '/'))
		name += length;
	path = xasprintf("%s/%s", root, name + strspn(name, "/"));
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		die("cannot open the cgroup %s: %m; /proc/PID/cgroup names that of a process", path);
	free(path);
	free(root);
	return fd;
}
