/* SPDX-License-Identifier: MIT */
/* The guest's first process. It is static, and finds its job in the initramfs. */
#ifndef RIG_INIT_H
#define RIG_INIT_H

#include <stdbool.h>
#include <stddef.h>

#define RIG_FAILURE	125

/* init.c */
void __attribute__((noreturn, format(printf, 1, 2))) die(const char *format, ...);
char **read_words(const char *path);

/* system.c */
int load_module(const char *path);
void system_enter_host(const char *directory);
int device_watch(void);
void device_grant(void);

/* relay.c */
bool relay_text(int call, const char *text, size_t size);
int relay_command(char **argv, char **envp, bool one_output, int uevents);

#endif
