// SPDX-License-Identifier: MIT
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "cmd/report/sampled_file.h"
#include "perfdata/file_cache.h"

/* perf also records a build ID that is in a section but in no segment. */
static bool is_unchanged(const struct identity *recorded, int fd, const struct stat *status)
{
	struct identity present;
	const void *id;
	ssize_t size;
	Elf *elf;

	identity_read(&present, fd, status);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	if (size > 0)
		identity_set_build_id(&present, id, size);
	elf_end(elf);
	return identity_matches(recorded, &present);
}

/* Takes @fd, which may be an errno. */
static int if_unchanged(const struct identity *recorded, int fd, const struct stat *status)
{
	if (fd < 0 || is_unchanged(recorded, fd, status))
		return fd;
	close(fd);
	return -ESTALE;
}

/* A debug file in the place of its program would give wrong names. */
static int open_copy(const struct identity *identity, const char *name, struct stat *status)
{
	struct identity present;
	int fd;

	if (!identity->build_id_size && !identity->stamp.magic)
		return -ENOENT;
	fd = if_unchanged(identity, file_cache_open(identity, name, status), status);
	if (fd < 0 || !strcmp(name, "debug") || identity_read(&present, fd, status))
		return fd;
	close(fd);
	return -ESTALE;
}

static bool is_stripped(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			break;
	elf_end(elf);
	return !section;
}

int sampled_file_open(const char *path, const struct identity *identity, const char **trouble)
{
	struct stat status, copy_status;
	int fd, copy;

	if (identity->stamp.replaced) {
		*trouble = "it was unreadable, or replaced, while it was being sampled";
		return -1;
	}
	/* Here, a container's path may be in anyone's hands. */
	copy = identity->foreign.inode ? open_copy(identity, "elf", &copy_status) : -1;
	if (copy >= 0)
		return copy;
	fd = if_unchanged(identity, identity_open(path, &status), &status);
	/* Stripping keeps the build ID, so the copy may have symbols that the original has lost. */
	if (fd >= 0 && !is_stripped(fd))
		return fd;
	copy = open_copy(identity, "elf", &copy_status);
	if (copy >= 0 && fd >= 0) {
		bool copy_is_better = copy_status.st_size > status.st_size;

		close(copy_is_better ? fd : copy);
		return copy_is_better ? copy : fd;
	}
	if (copy >= 0 || fd >= 0)
		return copy >= 0 ? copy : fd;

	if (fd == -ESTALE)
		*trouble = "it has changed since the recording, and this user's build-ID cache has no copy; record again, or use --symfs";
	else if (fd == -ENOENT)
		*trouble = "it is not there, and this user's build-ID cache has no copy; restore it, or use --symfs";
	else
		*trouble = "it cannot be read";
	return -1;
}

int sampled_vdso_open(const struct identity *identity, bool same_boot, const char **trouble)
{
	struct stat status;
	int fd = -1;

	if (identity->build_id_size) {
		fd = if_unchanged(identity, vdso_open(&status), &status);
		fd = fd < 0 ? open_copy(identity, "vdso", &status) : fd;
	} else if (same_boot) {
		fd = vdso_open(&status);
	}
	if (fd >= 0)
		return fd;
	*trouble = identity->build_id_size ?
		   "it is another kernel's, and this user's build-ID cache has no copy" :
		   "the recording does not say which kernel's it is; record again";
	return -1;
}

int sampled_debug_file_open(const struct identity *identity)
{
	struct stat status;
	int fd = identity->build_id_size ? open_copy(identity, "debug", &status) : -1;

	return fd < 0 ? -1 : fd;
}
