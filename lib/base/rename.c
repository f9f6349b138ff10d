// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/rename.h"

int pmcshim_rename_to_new(const char *from, const char *to)
{
	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return 0;
	if (errno != EINVAL && errno != ENOSYS)
		return -errno;
	/* Network file systems lack that flag. A few lack hard links too, and say so in many ways. */
	if (!link(from, to)) {
		unlink(from);
		return 0;
	}
	if (errno == EEXIST || errno == ENOENT || errno == ENOSPC || errno == EDQUOT || errno == EIO)
		return -errno;
	return -EOPNOTSUPP;
}
