// SPDX-License-Identifier: MIT
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

/* Not on a stack: a child that another thread forks meanwhile flushes the stream at its exit. */
struct pmcshim_buffer_text {
	char *bytes;
	size_t length;
};

static ssize_t grow(void *cookie, const char *data, size_t size)
{
	struct pmcshim_buffer_text *text = cookie;
	char *bytes = realloc(text->bytes, text->length + size);

	if (!bytes)
		return 0;
	memcpy(bytes + text->length, data, size);
	text->bytes = bytes;
	text->length += size;
	return (ssize_t)size;
}

/* Only for ftell(). */
static int find_end(void *cookie, off64_t *offset, int whence)
{
	if (*offset || whence == SEEK_SET)
		return -1;
	*offset = (off64_t)((struct pmcshim_buffer_text *)cookie)->length;
	return 0;
}

FILE *pmcshim_buffer_open(struct pmcshim_buffer *buffer)
{
	const cookie_io_functions_t functions = { .write = grow, .seek = find_end };

	buffer->text = calloc(1, sizeof(*buffer->text));
	buffer->file = buffer->text ? fopencookie(buffer->text, "w", functions) : NULL;
	if (!buffer->file)
		free(buffer->text);
	return buffer->file;
}

char *pmcshim_buffer_close(struct pmcshim_buffer *buffer)
{
	const bool written = fputc('\0', buffer->file) != EOF && !ferror(buffer->file);
	const bool closed = !fclose(buffer->file);
	char *bytes = buffer->text->bytes;

	free(buffer->text);
	if (written && closed)
		return bytes;
	free(bytes);
	return NULL;
}
