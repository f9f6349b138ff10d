/* SPDX-License-Identifier: MIT */
/*
 * Giving a report its file name without destroying another, however many processes try at once.
 * There is no lock, since network file systems have none to rely on. Instead, a name is only ever
 * taken if it is free, and a file is only deleted once it has a name that nobody else uses.
 */
#ifndef PMCSHIM_REGIONS_PUBLISH_H
#define PMCSHIM_REGIONS_PUBLISH_H

#include <stdbool.h>
#include <sys/stat.h>

struct pmcshim_file {
	char *path;
	struct stat seen;	/* as we found it or left it; zeros if there was none */
	bool written;		/* @seen is our own report */
	/* The directory is for reports alone, so earlier ones go to DIRECTORY.old1 and so on. */
	bool own_directory;
	struct stat like;	/* whose owner and mode a new file gets; zeros for the defaults */
};

/* The dot before the last component's extension, or else the end. */
const char *pmcshim_path_extension(const char *path);

/* Fill in @file->seen. */
void pmcshim_file_look(struct pmcshim_file *file);
/*
 * Make @text the file's contents, whole or not at all. What was there is moved aside, unless it
 * is empty or our own. Without @insist, returns -EEXIST if it is not what we have seen.
 */
int pmcshim_file_publish(struct pmcshim_file *file, const char *text, bool insist);
/* Returns 0 or a negative errno. */
int pmcshim_write_all(int fd, const char *text);

#endif
