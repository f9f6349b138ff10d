/* SPDX-License-Identifier: MIT */
/*
 * Which programs of the command gave no names to their heap blocks, and why. Such a program cannot
 * tell us so. Instead each of the others greets us through the log, and an exec that no greeting
 * follows is what we look for.
 */
#ifndef PMCREAD_RECORD_HEAP_CENSUS_H
#define PMCREAD_RECORD_HEAP_CENSUS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include <pmcshim-sample.h>

/* All zero is ready for use, and all is private. */
struct heap_census {
	struct census_note *notes;
	size_t count;
};

/* Call for every entry of the rings. */
void heap_census_see(struct heap_census *census, const struct pmcshim_entry *entry);
void heap_census_greet(struct heap_census *census, uint32_t pid, uint64_t time);
/* Whether a process that is waiting for a log may have it. If not, this notes why. */
bool heap_census_admit(struct heap_census *census, uint32_t pid, uid_t uid);
/* Warns of each such program among @command and its descendants. Returns whether there is any. */
bool heap_census_warn(struct heap_census *census, uint32_t command);
void heap_census_free(struct heap_census *census);

#endif
