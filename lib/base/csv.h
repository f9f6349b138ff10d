/* SPDX-License-Identifier: MIT */
/*
 * Fields of RFC 4180. CSV has no escapes, so control characters go to a file or a pipe as they
 * are, for a parser to give back. Only on a terminal, which would act on them, are they \xNN.
 */
#ifndef PMCSHIM_BASE_CSV_H
#define PMCSHIM_BASE_CSV_H

#include <stdbool.h>
#include <stdio.h>

/* Write one field: the @n @parts, with '/' between them. */
void pmcshim_csv_text(FILE *file, bool terminal, const char *const *parts, size_t n);
/* The same, for a format with its own separator, which decides whether a field needs quotes. */
void pmcshim_csv_field(FILE *file, bool quoted, bool terminal, const char *const *parts, size_t n);

#endif
