// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "cmd/record/cache_writer.h"
#include "perfdata/file_cache.h"
#include "util/memory.h"
#include "util/options.h"

#define DEFAULT_LIMIT_MB	2000
/* The copies leave this part of the disk free, or this many bytes if that is less. */
#define RESERVED_PART		20
#define RESERVED_BYTES		1000000000

/* A directory that we made. */
struct own_entry {
	uint64_t last_use;	/* is first, for compare_u64() */
	char key[CACHE_KEY_SIZE];
};

void cache_writer_open(struct cache_writer *cache)
{
	const char *limit = getenv(CACHE_LIMIT_VARIABLE);

	*cache = (struct cache_writer){
		.directory = file_cache_directory(),
		.limit = 1000000ULL * (limit && *limit ?
				       option_number(CACHE_LIMIT_VARIABLE, limit, 1, INT32_MAX) :
				       DEFAULT_LIMIT_MB),
		/* Files get their times from the coarse clock. */
		.started = pmcshim_clock_ns(CLOCK_REALTIME_COARSE),
	};
}

void cache_writer_close(struct cache_writer *cache)
{
	free(cache->directory);
	free(cache->entries);
}

static char *own_link(const struct cache_writer *cache, const char *key)
{
	return xasprintf("%s/" CACHE_OWN_LINKS "/%s", cache->directory, key);
}

/* They are private, since the copies may be of programs that others cannot read. */
static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

/* Returns the size of the files in the directory @path, and removes them if asked to. */
static uint64_t visit_files(const char *path, bool remove)
{
	DIR *directory = opendir(path);
	uint64_t size = 0;
	struct stat status;

	if (!directory)
		return 0;
	for (const struct dirent *file; (file = readdir(directory));)
		if (!fstatat(dirfd(directory), file->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && (!remove || !unlinkat(dirfd(directory), file->d_name, 0)))
			size += status.st_size;
	closedir(directory);
	return size;
}

static void measure(struct cache_writer *cache)
{
	char *path = own_link(cache, "");
	DIR *links = opendir(path);
	struct stat status;

	free(path);
	cache->measured = true;
	if (!links)
		return;
	for (const struct dirent *link; (link = readdir(links));) {
		struct own_entry entry;

		if (strlen(link->d_name) >= sizeof(entry.key) ||
		    fstatat(dirfd(links), link->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISLNK(status.st_mode))
			continue;
		entry.last_use = pmcshim_timespec_ns(status.st_mtim);
		memcpy(entry.key, link->d_name, strlen(link->d_name) + 1);
		path = own_link(cache, entry.key);
		cache->used += visit_files(path, false);
		free(path);
		cache->entries = xgrow(cache->entries, cache->nr_entries, sizeof(entry));
		cache->entries[cache->nr_entries++] = entry;
	}
	closedir(links);
	if (cache->nr_entries)
		qsort(cache->entries, cache->nr_entries, sizeof(*cache->entries), compare_u64);
}

/* Removes nothing outside the cache, wherever the link has been made to point. */
static void remove_entry(struct cache_writer *cache, const char *key, const char *own)
{
	char *top = realpath(cache->directory, NULL), *path = realpath(own, NULL);
	char *link = file_cache_link(cache->directory, key);

	if (top && path && !strncmp(path, top, strlen(top)) && path[strlen(top)] == '/' &&
	    !strcmp(basename(path), key)) {
		uint64_t size = visit_files(path, true);

		cache->used -= size < cache->used ? size : cache->used;
		while (strlen(path) > strlen(top) && !rmdir(path))
			*strrchr(path, '/') = '\0';
	}
	if (access(link, F_OK))
		unlink(link);
	unlink(own);
	free(link);
	free(path);
	free(top);
}

static const char *make_room(struct cache_writer *cache, uint64_t size)
{
	struct statvfs disk;
	uint64_t reserve;

	if (!cache->measured)
		measure(cache);
	while (size <= cache->limit && cache->used + size > cache->limit &&
	       cache->nr_passed < cache->nr_entries) {
		const char *key = cache->entries[cache->nr_passed++].key;
		char *own = own_link(cache, key);
		struct stat status;

		if (!lstat(own, &status) && pmcshim_timespec_ns(status.st_mtim) < cache->started)
			remove_entry(cache, key, own);
		free(own);
	}
	if (cache->used + size > cache->limit)
		return "that would pass the limit, which " CACHE_LIMIT_VARIABLE " sets";
	if (statvfs(cache->directory, &disk))
		return strerror(errno);
	reserve = disk.f_blocks / RESERVED_PART * disk.f_frsize;
	reserve = reserve < RESERVED_BYTES ? reserve : RESERVED_BYTES;
	return disk.f_blocks && disk.f_bavail * disk.f_frsize < size + reserve ?
	       "the disk is nearly full" : NULL;
}

/* Whoever owns the directory could send our writes anywhere, with a link. */
static const char *claim_directory(const struct cache_writer *cache)
{
	char *inside = xasprintf("%s/", cache->directory);
	struct stat status;

	make_parents(inside);
	free(inside);
	if ((mkdir(cache->directory, 0700) && errno != EEXIST) || stat(cache->directory, &status))
		return strerror(errno);
	return status.st_uid == geteuid() ? NULL : "it belongs to another user";
}

/* Takes @link, and points it to @up followed by @entry. Returns 0 or an errno. */
static int make_link(char *link, const char *up, const char *entry)
{
	char *target = xasprintf("%s%s", up, entry);
	int error;

	make_parents(link);
	unlink(link);
	error = symlink(target, link) && errno != EEXIST ? errno : 0;
	free(target);
	free(link);
	return error;
}

static const char *place_of(const struct identity *identity, const char *path)
{
	if (identity->foreign.inode)
		return CACHE_FOREIGN;
	/* The target chose @path. It must not reach the links, which are in hidden directories. */
	return strncmp(path, "/.", 2) && !strstr(path, "/../") ? path + (*path == '/') : "[hidden]";
}

/* Our own link comes first, so that whatever a kill leaves behind is removed in its turn. */
static int make_entry(const struct cache_writer *cache, const char *key, const char *place)
{
	char *entry = xasprintf("%s/%s", place, key);
	char *inside = xasprintf("%s/%s/", cache->directory, entry);
	char *own = own_link(cache, key), *link = file_cache_link(cache->directory, key);
	bool has_two_links = strcmp(own, link) != 0;
	int error = make_link(own, "../", entry);

	if (!error)
		make_parents(inside);
	if (!error && has_two_links)
		error = make_link(link, "../../", entry);
	else
		free(link);
	free(inside);
	free(entry);
	return error;
}

/* Never a hard link, which would change with the original. Returns NULL, or why it failed. */
static const char *copy_file(int from, const struct stat *status, const char *directory,
			     const char *name)
{
	char *path = xasprintf("%s/%s", directory, name), *temporary = xasprintf("%s.XXXXXX", path);
	int to = mkostemp(temporary, O_CLOEXEC), error = to < 0 ? errno : 0;
	const struct timespec times[] = { status->st_atim, status->st_mtim };

	for (off_t done = 0; !error && done < status->st_size;) {
		ssize_t n = TEMP_FAILURE_RETRY(sendfile(to, from, &done, status->st_size - done));

		if (n <= 0)
			error = n ? errno : ENODATA;
	}
	if (!error && futimens(to, times))
		error = errno;
	if (to >= 0 && close(to) && !error)
		error = errno;
	if (!error && rename(temporary, path))
		error = errno;
	if (error && to >= 0)
		unlink(temporary);
	free(temporary);
	free(path);
	return error ? strerror(error) : NULL;
}

/* A stripped file has the build ID of the whole one, so of two the larger is kept. */
static bool has_copy(const struct identity *identity, const char *name, off_t size)
{
	struct identity present;
	struct stat status;
	int fd = file_cache_open(identity, name, &status);
	bool fits;

	if (fd < 0)
		return false;
	fits = identity_read(&present, fd, &status) || !strcmp(name, "debug");
	close(fd);
	return fits && identity_matches(identity, &present) && status.st_size >= size;
}

static void note_use(const struct cache_writer *cache, const char *key)
{
	char *own = own_link(cache, key);

	utimensat(AT_FDCWD, own, NULL, AT_SYMLINK_NOFOLLOW);
	free(own);
}

const char *cache_writer_add(struct cache_writer *cache, const struct identity *identity,
			     const char *path, const char *name, int fd)
{
	char key[CACHE_KEY_SIZE], *link;
	const char *failure;
	struct stat status;
	int error;

	if (!cache->directory)
		return "this user has no home directory";
	if (fstat(fd, &status))
		return strerror(errno);
	failure = claim_directory(cache);
	if (failure)
		return failure;
	file_cache_key(key, identity);
	note_use(cache, key);
	if (has_copy(identity, name, status.st_size))
		return NULL;
	failure = make_room(cache, status.st_size);
	if (failure)
		return failure;

	link = file_cache_link(cache->directory, key);
	error = access(link, F_OK) ? make_entry(cache, key, place_of(identity, path)) : 0;
	failure = error ? strerror(error) : copy_file(fd, &status, link, name);
	if (!failure)
		cache->used += status.st_size;
	free(link);
	return failure;
}
