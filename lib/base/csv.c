// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/csv.h"
#include "base/text.h"

void pmcshim_csv_field(FILE *file, bool quoted, bool terminal, const char *const *parts, size_t n)
{
	const char *quote = quoted ? "\"" : "";

	fputs(quote, file);
	/* A spreadsheet runs a field that starts like a formula, whether or not it is quoted. */
	if (*parts[0] && strchr("=+-@\t\r", *parts[0]))
		fputc('\'', file);
	for (size_t i = 0; i < n; i++) {
		const char *text = parts[i];

		if (i)
			fputc('/', file);
		while (*text) {
			if (*text == '"')
				fputc('"', file);
			text = pmcshim_text_put_one(file, text, terminal);
		}
	}
	fputs(quote, file);
}

void pmcshim_csv_text(FILE *file, bool terminal, const char *const *parts, size_t n)
{
	bool quoted = false;

	for (size_t i = 0; i < n; i++)
		quoted |= !!strpbrk(parts[i], "\",\r\n");
	pmcshim_csv_field(file, quoted, terminal, parts, n);
}
