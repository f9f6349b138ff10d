// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static ssize_t grow(void *cookie, const char *data, size_t size)
{
	struct pmcshim_buffer *buffer = cookie;
	char *text = realloc(buffer->text, buffer->length + size);

	if (!text)
		return 0;
	memcpy(text + buffer->length, data, size);
	buffer->text = text;
	buffer->length += size;
	return (ssize_t)size;
}

/* Only for ftell(). */
static int find_end(void *cookie, off64_t *offset, int whence)
{
	if (*offset || whence == SEEK_SET)
		return -1;
	*offset = (off64_t)((struct pmcshim_buffer *)cookie)->length;
	return 0;
}

FILE *pmcshim_buffer_open(struct pmcshim_buffer *buffer)
{
	const cookie_io_functions_t functions = { .write = grow, .seek = find_end };

	*buffer = (struct pmcshim_buffer){ .file = fopencookie(buffer, "w", functions) };
	return buffer->file;
}

char *pmcshim_buffer_close(struct pmcshim_buffer *buffer)
{
	const bool whole = fputc('\0', buffer->file) != EOF && !ferror(buffer->file);

	if (!fclose(buffer->file) && whole)
		return buffer->text;
	free(buffer->text);
	return NULL;
}
