/* SPDX-License-Identifier: MIT */
/* Opens files as a sampled process sees them. It may be in a container, and is not trusted. */
#ifndef PMCREAD_RECORD_TARGET_ROOT_H
#define PMCREAD_RECORD_TARGET_ROOT_H

#include <pmcshim-sample.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Functions that open return a descriptor or a negative errno. */

/* The root directory of @entry's thread, which outlasts the thread. */
int root_of_target(const struct pmcshim_entry *entry);
bool root_is_same(int root, int other);
bool root_is_ours(int root);
/* The id of the mount that @root is in. */
uint64_t root_mount(int root);
/* An O_PATH descriptor of @path. Neither a symbolic link nor ".." leads out of @root. */
int root_find(int root, const char *path, int flags);
/* Takes the O_PATH descriptor or the errno @found, and opens it for reading if it is a regular file. */
int open_found(int found, struct stat *status);
/* Whether another user or a container may have made the file @fd, which was mapped as @path. */
bool is_foreign(const char *path, int fd, const struct stat *status);

#endif
