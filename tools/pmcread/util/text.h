/* SPDX-License-Identifier: MIT */
/* Laying out text for people. */
#ifndef PMCREAD_UTIL_TEXT_H
#define PMCREAD_UTIL_TEXT_H

#include <stdint.h>

#include "base/text.h"
#include "util/memory.h"

/* pmcshim_text_put() for a command line, quoted where a shell would need it. */
void text_put_command(FILE *file, char *const argv[]);
/* pmcshim_text_put() for an allocated @line, which it frees. It adds the newline. */
void text_put_line(FILE *file, char *line);
#define text_line(file, ...)	text_put_line(file, xasprintf(__VA_ARGS__))

/* A formatted string that xkeep() has, so that nobody frees it. */
#define textf(...)	((const char *)xkeep(xasprintf(__VA_ARGS__)))
/* The same, of the NULL-terminated @texts, which may be NULL itself. */
const char *text_join(char *const texts[], const char *separator);
/* Add @separator, unless the allocated *@text is still NULL, and then the rest. */
void text_append(char **text, const char *separator, const char *format, ...) PRINTF_LIKE(3, 4);

/* "512 bytes", "3.4 kB" or "1.2 MB". Returns @buffer. */
#define TEXT_SIZE_LENGTH	16
char *text_size(char buffer[TEXT_SIZE_LENGTH], uint64_t bytes);

/* "1,234,567", in a buffer that lasts until the end of the caller's block. */
#define grouped(value)	pmcshim_text_grouped((char[PMCSHIM_GROUPED_SIZE]) { 0 }, value)

#endif
