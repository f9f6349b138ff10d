// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cmd/record/mapped_files.h"
#include "perfdata/file_cache.h"
#include "sys/launch.h"
#include "util/memory.h"

#define PAGE_SHIFT	12
#define MAX_HELD_FILES	4096

struct mapped_file {
	struct identity identity;
	char *path;		/* NULL unless it is an ELF file that may be kept */
	int fd, debug_fd;	/* or -1 */
	bool sampled;
};

struct mapped_range {
	struct mapped_file *file;
	uint64_t first_page, last_page;
};

void mapped_files_keep(struct mapped_files *files, bool unsampled)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	files->spare_fds = limit.rlim_cur / 4 < MAX_HELD_FILES ? limit.rlim_cur / 4 : MAX_HELD_FILES;
	files->keep = true;
	files->keep_unsampled = unsampled;
	cache_writer_open(&files->cache);
}

/* A server's clock cannot be compared with ours. */
static bool has_local_clock(int fd)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) &&
	       (fs.f_type == EXT4_SUPER_MAGIC || fs.f_type == XFS_SUPER_MAGIC ||
		fs.f_type == BTRFS_SUPER_MAGIC || fs.f_type == F2FS_SUPER_MAGIC ||
		fs.f_type == TMPFS_MAGIC || fs.f_type == OVERLAYFS_SUPER_MAGIC);
}

static bool written_since(int fd, const struct stat *status, uint64_t time)
{
	uint64_t age = now_ns() - time, mtime = pmcshim_timespec_ns(status->st_mtim);
	uint64_t now = pmcshim_clock_ns(CLOCK_REALTIME);

	return mtime <= now && now - mtime < age && has_local_clock(fd);
}

/* Takes @fd, and returns it, or -1 if too many are open already. */
static int hold(struct mapped_files *files, int fd)
{
	if (fd >= 0 && files->spare_fds) {
		files->spare_fds--;
		return fd;
	}
	if (fd >= 0)
		close(fd);
	return -1;
}

/* A container's debug packages end with it, as its programs do. */
static int open_debug_file(int root, const struct identity *identity, struct stat *status)
{
	char key[CACHE_KEY_SIZE], path[2 * CACHE_KEY_SIZE];

	if (root < 0 || !identity->build_id_size)
		return -1;
	file_cache_key(key, identity);
	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", key, key + 2);
	return open_found(root_find(root, path, 0), status);
}

static void mark_foreign(struct mapped_files *files, struct mapped_file *file,
			 const struct stat *status, int root)
{
	struct stat debug = {};

	file->debug_fd = hold(files, open_debug_file(root, &file->identity, &debug));
	file->identity.foreign = (struct foreign){
		.inode = status->st_ino, .ctime = pmcshim_timespec_ns(status->st_ctim),
		.debug_ctime = pmcshim_timespec_ns(debug.st_ctim),
	};
}

/* Takes @fd. Containers that share a file may each have their own debug file for it. */
static struct mapped_file *add_file(struct mapped_files *files, const char *path, int fd,
				    const struct stat *status, int root)
{
	const bool foreign = is_foreign(path, fd, status);
	uint64_t key[] = { status->st_dev, status->st_ino, status->st_size,
			   pmcshim_timespec_ns(status->st_ctim), foreign,
			   foreign && root >= 0 ? root_mount(root) : 0 };
	struct mapped_file *file = dict_get(&files->files, key, sizeof(key), sizeof(*file));

	if (!file->identity.stamp.magic && identity_read(&file->identity, fd, status) && files->keep) {
		file->path = xstrdup(path);
		file->fd = hold(files, fd);
		file->debug_fd = -1;
		if (foreign)
			mark_foreign(files, file, status, root);
		return file;
	}
	close(fd);
	return file;
}

static struct mapped_file *find_file(struct mapped_files *files, const struct pmcshim_entry *entry)
{
	struct stat status;
	int root, fd = file_search_open(&files->search, entry, &status, &root);

	if (fd < 0)
		return NULL;
	if (!written_since(fd, &status, entry->time))
		return add_file(files, entry->map.path, fd, &status, root);
	close(fd);
	return NULL;
}

/* Every 64-bit process has the vDSO that we have. */
static struct mapped_file *find_vdso(struct mapped_files *files)
{
	struct mapped_file *file = dict_get(&files->files, "", 0, sizeof(*file));
	struct stat status;

	if (!file->path) {
		*file = (struct mapped_file){ .path = xstrdup(VDSO_NAME), .fd = vdso_open(&status),
					      .debug_fd = -1 };
		if (file->fd >= 0)
			identity_read(&file->identity, file->fd, &status);
	}
	return file->identity.build_id_size ? file : NULL;
}

static void add_range(struct mapped_files *files, struct mapped_file *file,
		      const struct pmcshim_entry *entry)
{
	struct mapped_range range = {
		file, entry->map.start >> PAGE_SHIFT,
		(entry->map.start + entry->map.length - 1) >> PAGE_SHIFT,
	};

	/* A mapping of data is reported only once a sample has touched it. */
	if (files->keep_unsampled || !(entry->map.prot & PROT_EXEC))
		file->sampled = true;
	else if (files->keep && file->path)
		dict_get(&files->ranges, &range, sizeof(range), 0);
}

static void add_page(struct mapped_files *files, uint64_t address)
{
	uint64_t page = address >> PAGE_SHIFT;

	if (page != files->last_page && !(address >> 63))
		dict_get(&files->pages, &page, sizeof(page), 0);
	files->last_page = page;
}

const struct identity *mapped_files_add(struct mapped_files *files,
					const struct pmcshim_entry *entry)
{
	static const struct identity replaced = { .stamp = { STAMP_MAGIC, .replaced = 1 } };
	struct mapped_file *file;

	if (entry->type == PMCSHIM_ENTRY_SAMPLE && files->keep && !files->keep_unsampled) {
		add_page(files, entry->sample.ip);
		for (uint32_t i = 0; i < entry->sample.nr_frames; i++)
			add_page(files, entry->sample.frames[i]);
	}
	if (entry->type != PMCSHIM_ENTRY_MMAP)
		return NULL;
	if (is_vdso64(entry->map.path, entry->map.start))
		file = find_vdso(files);
	else if (entry->map.path[0] == '/' && entry->map.inode)
		file = find_file(files, entry);
	else
		return NULL;
	if (!file)
		return entry->map.inode ? &replaced : NULL;
	add_range(files, file, entry);
	return &file->identity;
}

static int range_holds_page(const void *key, const void *item)
{
	const struct mapped_range *range = key;
	uint64_t page = *(const uint64_t *)item;

	return (range->first_page > page) - (range->last_page < page);
}

/* Processes are not told apart. At worst, that keeps a file that was not needed. */
static void mark_sampled(struct mapped_files *files)
{
	void **keys = dict_values(&files->pages), **ranges = dict_values(&files->ranges);
	size_t n = files->pages.count;
	uint64_t *pages = xcalloc(n + 1, sizeof(*pages));

	for (size_t i = 0; i < n; i++)
		pages[i] = *(const uint64_t *)dict_key(keys[i], NULL);
	qsort(pages, n, sizeof(*pages), compare_u64);
	for (size_t i = 0; ranges[i]; i++) {
		const struct mapped_range *range = dict_key(ranges[i], NULL);

		if (bsearch(range, pages, n, sizeof(*pages), range_holds_page))
			range->file->sampled = true;
	}
	free(pages);
	free(ranges);
	free(keys);
}

static bool holds(int fd, const struct identity *identity)
{
	struct identity present;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return false;
	identity_read(&present, fd, &status);
	return identity_matches(identity, &present);
}

/* Returns NULL, or why it failed. */
static const char *keep_file(struct cache_writer *cache, struct mapped_file *file)
{
	const char *failure;
	struct stat status;

	if (file->fd < 0) {
		file->fd = open_found(open(file->path, O_PATH | O_CLOEXEC), &status);
		if (file->fd >= 0 && (status.st_ino != file->identity.inode ||
				      is_foreign(file->path, file->fd, &status) != !!file->identity.foreign.inode))
			return "the file was replaced during the recording";
	}
	if (!holds(file->fd, &file->identity))
		return "the file changed, or went away, during the recording";
	failure = cache_writer_add(cache, &file->identity, file->path,
				   strcmp(file->path, VDSO_NAME) ? "elf" : "vdso", file->fd);
	if (failure || !holds(file->debug_fd, &file->identity))
		return failure;
	return cache_writer_add(cache, &file->identity, file->path, "debug", file->debug_fd);
}

void mapped_files_finish(struct mapped_files *files)
{
	void **all = dict_values(&files->files);
	size_t failures = 0;

	mark_sampled(files);
	for (size_t i = 0; all[i]; i++) {
		struct mapped_file *file = all[i];
		const char *failure;

		if (!file->path)
			continue;
		failure = files->keep && file->sampled ? keep_file(&files->cache, file) : NULL;
		if (failure && !failures++)
			complain("cannot keep a copy of %s in %s: %s; reports will need the original. PERF_BUILDID_DIR names another directory, and -N keeps no copies",
				 file->path, files->cache.directory ?: "~/.debug", failure);
		if (file->fd >= 0)
			close(file->fd);
		if (file->debug_fd >= 0)
			close(file->debug_fd);
		free(file->path);
	}
	if (failures > 1)
		complain("nor of %zu more", failures - 1);
	free(all);
	cache_writer_close(&files->cache);
	file_search_free(&files->search);
	dict_free(&files->files);
	dict_free(&files->ranges);
	dict_free(&files->pages);
}
