/* SPDX-License-Identifier: MIT */
/* How a report can tell that a file, or the kernel, is still the one that was sampled. */
#ifndef PMCREAD_PERFDATA_IDENTITY_H
#define PMCREAD_PERFDATA_IDENTITY_H

#include <stdbool.h>
#include <sys/stat.h>

#include "perfdata/format.h"

/* Has no padding, so that it can be part of a key. */
struct identity {
	uint32_t build_id_size;		/* if not 0, the rest is not needed */
	uint8_t build_id[MAX_BUILD_ID];
	struct stamp stamp;		/* valid if it has its magic */
	uint64_t inode;
	struct foreign foreign;		/* valid if it has an inode */
};

/* Opens a regular file, and nothing else. Returns a descriptor or a negative errno. */
int identity_open(const char *path, struct stat *status);
/*
 * Returns whether it is an ELF file with its code. A separate debug file has its program's build
 * ID, but not its layout, so it cannot stand in for the program.
 */
bool identity_read(struct identity *identity, int fd, const struct stat *status);
void identity_set_build_id(struct identity *identity, const void *id, size_t size);
bool identity_matches(const struct identity *recorded, const struct identity *present);

#define VDSO_NAME	"[vdso]"

/* A process with 32-bit addresses has another vDSO under the same name. */
bool is_vdso64(const char *path, uint64_t start);
/* This process's vDSO as a file. Returns a descriptor or a negative errno. */
int vdso_open(struct stat *status);

/* The address of the running kernel's _text, or 0 if it is hidden. */
uint64_t kernel_text_address(void);
/* False if the running kernel does not tell its build ID. */
bool kernel_identity(struct identity *identity);
/* Empty if unknown. */
void kernel_boot_id(char id[40]);

#endif
