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

FILE *pmcshim_buffer_open(struct pmcshim_buffer *buffer)
{
	*buffer = (struct pmcshim_buffer){
		.file = fopencookie(buffer, "w", (cookie_io_functions_t){ .write = grow }),
	};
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
