/* SPDX-License-Identifier: MIT */
/* Gets the library of tools/heap into the processes of the command. */
#ifndef PMCREAD_RECORD_HEAP_LIBRARY_H
#define PMCREAD_RECORD_HEAP_LIBRARY_H

/* Set the environment that the command inherits. Dies on failure. */
void heap_library_preload(void);

#endif
