/* SPDX-License-Identifier: MIT */
#ifndef RIG_LAUNCHER_H
#define RIG_LAUNCHER_H

#include <stddef.h>
#include <stdint.h>

void launcher_report(const char *key, const char *value);
/* Ends the run with the guest's status. One above 255 must not pass for 0, and becomes 255. */
void __attribute__((noreturn)) launcher_exit(uint64_t status);
void __attribute__((noreturn)) fail(const char *why);

/* Zeroed memory, or the run fails. */
void *allocate(size_t size);

#endif
