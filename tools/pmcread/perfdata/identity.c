// SPDX-License-Identifier: MIT
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysfs.h"
#include "perfdata/cursor.h"
#include "perfdata/identity.h"

int identity_open(const char *path, struct stat *status)
{
	int fd;

	/* Opening a device or a FIFO can block, or have effects. */
	if (stat(path, status))
		return -errno;
	if (!S_ISREG(status->st_mode))
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	if (fstat(fd, status) || !S_ISREG(status->st_mode)) {
		close(fd);
		return -ENOEXEC;
	}
	return fd;
}

void identity_set_build_id(struct identity *identity, const void *id, size_t size)
{
	identity->build_id_size = size < MAX_BUILD_ID ? size : MAX_BUILD_ID;
	memcpy(identity->build_id, id, identity->build_id_size);
}

/* Look for the build ID among the ELF notes in @size bytes at @offset. */
static void read_notes(struct identity *identity, int fd, uint64_t offset, uint64_t size)
{
	unsigned char bytes[4096];
	ssize_t got = pread(fd, bytes, size < sizeof(bytes) ? size : sizeof(bytes), offset);
	struct cursor notes = { .at = bytes, .left = got > 0 ? got : 0 };

	while (notes.left) {
		const unsigned char *name, *id;
		Elf64_Nhdr note;

		take(&notes, &note, sizeof(note));
		name = take_array(&notes, (note.n_namesz + 3ULL) / 4, 4);
		id = take_array(&notes, (note.n_descsz + 3ULL) / 4, 4);
		if (!notes.overrun && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			identity_set_build_id(identity, id, note.n_descsz);
	}
}

/* Defines identity_read() for the segments of a file of one class, Elf32 or Elf64. */
#define DEFINE_READ_SEGMENTS(name, class)						\
static bool name(struct identity *identity, int fd, class##_Ehdr header)		\
{											\
	class##_Phdr segment;								\
	bool whole = true;								\
											\
	for (size_t i = 0; i < header.e_phnum && !identity->build_id_size; i++) {	\
		if (pread(fd, &segment, sizeof(segment),				\
			  header.e_phoff + i * sizeof(segment)) != sizeof(segment))	\
			break;								\
		if (segment.p_type == PT_NOTE)						\
			read_notes(identity, fd, segment.p_offset, segment.p_filesz);	\
		if (segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_X))	\
			whole &= segment.p_filesz == segment.p_memsz;			\
	}										\
	return whole;									\
}

DEFINE_READ_SEGMENTS(read_segments32, Elf32)
DEFINE_READ_SEGMENTS(read_segments64, Elf64)

/* libelf could find the build ID, but then every run of pmcread would have to load it. */
bool identity_read(struct identity *identity, int fd, const struct stat *status)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	*identity = (struct identity){
		.stamp.magic = STAMP_MAGIC,
		.stamp.size = status->st_size,
		.stamp.mtime = pmcshim_timespec_ns(status->st_mtim),
		.inode = status->st_ino,
	};
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(&header, ELFMAG, SELFMAG) != 0)
		return false;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS64)
		return read_segments64(identity, fd, header.wide);
	return read_segments32(identity, fd, header.narrow);
}

bool identity_matches(const struct identity *recorded, const struct identity *present)
{
	/* Both are padded with zeros; old versions of perf record no length. */
	if (recorded->build_id_size)
		return !memcmp(recorded->build_id, present->build_id, MAX_BUILD_ID);
	if (recorded->stamp.magic)
		return !memcmp(&recorded->stamp, &present->stamp, sizeof(recorded->stamp));
	return recorded->inode == present->inode;
}

bool is_vdso64(const char *path, uint64_t start)
{
	return start > UINT32_MAX && !strcmp(path, VDSO_NAME);
}

int vdso_open(struct stat *status)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number. */
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	ssize_t size;

	if (fd < 0)
		return -errno;
	/* The table of sections comes last. */
	size = (ssize_t)(image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
	if (write(fd, image, size) == size && !fstat(fd, status))
		return fd;
	close(fd);
	return -EIO;
}

uint64_t kernel_text_address(void)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[640], *rest;

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file)) {
		uint64_t value = strtoull(line, &rest, 16);

		if (!strcmp(rest, " T _text\n")) {
			address = value;
			break;
		}
	}
	fclose(file);
	return address;
}

bool kernel_identity(struct identity *identity)
{
	int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);

	*identity = (struct identity){};
	if (fd < 0)
		return false;
	read_notes(identity, fd, 0, UINT64_MAX);
	close(fd);
	return identity->build_id_size;
}

void kernel_boot_id(char id[40])
{
	memset(id, 0, 40);
	pmcshim_sysfs_text("/proc/sys/kernel/random/boot_id", id, 40);
}
