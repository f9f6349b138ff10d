/* SPDX-License-Identifier: MIT */
/*
 * A stream that builds a string. When memory runs out, glibc's open_memstream() drops text, and
 * neither ferror() nor fclose() says so. This one gives the whole text or none.
 */
#ifndef PMCSHIM_BASE_BUFFER_H
#define PMCSHIM_BASE_BUFFER_H

#include <stdio.h>

struct pmcshim_buffer {
	FILE *file;
	struct pmcshim_buffer_text *text;
};

/* NULL if memory has run out. */
FILE *pmcshim_buffer_open(struct pmcshim_buffer *buffer);
/* Close the stream. Returns the text, which the caller frees, or NULL if memory has run out. */
char *pmcshim_buffer_close(struct pmcshim_buffer *buffer);

#endif
