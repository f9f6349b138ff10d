/* SPDX-License-Identifier: MIT */
/*
 * perf's cache of sampled files, from which a report takes a program that has since been rebuilt,
 * or that was in a container.
 *
 *	PATH/KEY/elf		the copy; beside it may be "debug", and the vDSO's is called "vdso"
 *	.build-id/KE/Y		a link to that directory, if the key is a build ID
 *	.pmcread/KEY		a link to each directory that we made; its time is that of the last use
 *
 * A file without a build ID has its size, time and inode as the key.
 *
 * Anyone can give a file the build ID of the C library. So the key of a foreign file goes on with
 * its struct foreign, and its PATH is .foreign. Only the recordings of that very file lead there.
 */
#ifndef PMCREAD_PERFDATA_FILE_CACHE_H
#define PMCREAD_PERFDATA_FILE_CACHE_H

#include "perfdata/identity.h"

#define CACHE_OWN_LINKS	".pmcread"
#define CACHE_FOREIGN	".foreign"
#define CACHE_KEY_SIZE	128

/* The cache's directory, allocated. NULL if the user has no home. */
char *file_cache_directory(void);
void file_cache_key(char key[CACHE_KEY_SIZE], const struct identity *identity);
/* The allocated path of the link by which readers find the directory of @key. */
char *file_cache_link(const char *cache, const char *key);
/*
 * Opens the copy called @name, as identity_open() does. Check what it holds: perf caches a file by
 * a hard link, so its copy changes if the original is overwritten.
 */
int file_cache_open(const struct identity *identity, const char *name, struct stat *status);

#endif
