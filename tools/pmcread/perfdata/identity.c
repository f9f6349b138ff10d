// SPDX-License-Identifier: MIT
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

void identity_read(struct identity *identity, int fd, const struct stat *status)
{
	const void *id;
	ssize_t size;
	Elf *elf;

	*identity = (struct identity){
		.stamp.magic = STAMP_MAGIC,
		.stamp.size = status->st_size,
		.stamp.mtime = status->st_mtim.tv_sec * 1000000000ULL + status->st_mtim.tv_nsec,
		.inode = status->st_ino,
	};
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf)
		return;
	size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	if (size > 0) {
		identity->build_id_size = size < MAX_BUILD_ID ? size : MAX_BUILD_ID;
		memcpy(identity->build_id, id, identity->build_id_size);
	}
	elf_end(elf);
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
	FILE *file = fopen("/sys/kernel/notes", "re");
	unsigned char bytes[4096];
	struct cursor notes = { .at = bytes };

	*identity = (struct identity){};
	if (!file)
		return false;
	notes.left = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	while (notes.left) {
		const unsigned char *name, *id;
		Elf64_Nhdr note;

		take(&notes, &note, sizeof(note));
		name = take_array(&notes, (note.n_namesz + 3ULL) / 4, 4);
		id = take_array(&notes, (note.n_descsz + 3ULL) / 4, 4);
		if (notes.overrun || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		identity->build_id_size = note.n_descsz < MAX_BUILD_ID ? note.n_descsz : MAX_BUILD_ID;
		memcpy(identity->build_id, id, identity->build_id_size);
	}
	return identity->build_id_size;
}

void kernel_boot_id(char id[40])
{
	FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");

	memset(id, 0, 40);
	if (!file)
		return;
	if (fgets(id, 40, file))
		id[strcspn(id, "\n")] = '\0';
	fclose(file);
}
