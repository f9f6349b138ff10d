/* SPDX-License-Identifier: MIT */
/* Messages to the user, and exit statuses. */
#ifndef PMCREAD_UTIL_MESSAGE_H
#define PMCREAD_UTIL_MESSAGE_H

#include <stdbool.h>
#include <stdlib.h>

#define EXIT_NEGATIVE		1	/* pmcread worked, and the answer is no */
#define EXIT_TOOL		125	/* pmcread's own failure, bad usage included */
#define EXIT_CANNOT_RUN		126
#define EXIT_NOT_FOUND		127
#define EXIT_SIGNAL_BASE	128

#define PRINTF_LIKE(fmt, args)	__attribute__((format(printf, fmt, args)))
#define NO_RETURN		__attribute__((noreturn))

/* "pmcread: ...\n" on stderr, made safe for a terminal. @usage adds a pointer to --help. */
void print_message(bool usage, const char *format, ...) PRINTF_LIKE(2, 3);
#define complain(...)	print_message(false, __VA_ARGS__)
#define die(...)	(print_message(false, __VA_ARGS__), exit(EXIT_TOOL))
#define die_usage(...)	(print_message(true, __VA_ARGS__), exit(EXIT_TOOL))
/* Whose --help that is. */
void set_subcommand(const char *name);

#endif
