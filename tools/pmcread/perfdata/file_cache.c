// SPDX-License-Identifier: MIT
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perfdata/file_cache.h"
#include "util/memory.h"

char *file_cache_directory(void)
{
	const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	const struct passwd *user;
	struct stat status;

	if (chosen && *chosen)
		return xstrdup(chosen);
	/* sudo can leave HOME at the caller's, where root's files do not belong. */
	if (!home || stat(home, &status) || status.st_uid != geteuid()) {
		user = getpwuid(geteuid());
		home = user ? user->pw_dir : NULL;
	}
	return home ? xasprintf("%s/.debug", home) : NULL;
}

void file_cache_key(char key[CACHE_KEY_SIZE], const struct identity *identity)
{
	const struct foreign *foreign = &identity->foreign;

	snprintf(key, CACHE_KEY_SIZE, "%" PRIu64 "-%" PRIu64 "-%" PRIu32, identity->stamp.size,
		 identity->stamp.mtime, (uint32_t)identity->inode);
	for (size_t i = 0; i < identity->build_id_size; i++)
		snprintf(key + 2 * i, 3, "%02x", identity->build_id[i]);
	if (foreign->inode)
		snprintf(key + strlen(key), CACHE_KEY_SIZE - strlen(key),
			 "-%" PRIu64 "-%" PRIu64 "-%" PRIu64, foreign->inode, foreign->ctime,
			 foreign->debug_ctime);
}

char *file_cache_link(const char *cache, const char *key)
{
	if (strchr(key, '-') || strlen(key) <= 2)
		return xasprintf("%s/" CACHE_OWN_LINKS "/%s", cache, key);
	return xasprintf("%s/.build-id/%.2s/%s", cache, key, key + 2);
}

int file_cache_open(const struct identity *identity, const char *name, struct stat *status)
{
	char key[CACHE_KEY_SIZE], *cache = file_cache_directory(), *link, *path;
	int fd;

	if (!cache)
		return -ENOENT;
	file_cache_key(key, identity);
	link = file_cache_link(cache, key);
	path = xasprintf("%s/%s", link, name);
	fd = identity_open(path, status);
	free(path);
	free(link);
	free(cache);
	return fd;
}
