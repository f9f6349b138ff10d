// SPDX-License-Identifier: MIT
/* pmcshim_events_from_file(): a list on any number of lines, with comments. */
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-events.h>

#include "base/text.h"
#include "events/syntax/list.h"
#include "events/syntax/text.h"

#define MAX_FILE	(1 << 20)	/* bytes, comments included */
#define UTF8_NBSP	"\xc2\xa0"

static int read_all(char *data, size_t *length, const char *path, struct pmcshim_error *err)
{
	FILE *file = fopen(path, "re");
	int error = errno;

	if (file) {
		*length = fread(data, 1, MAX_FILE + 1, file);
		error = ferror(file) ? errno : 0;
		fclose(file);
	}
	if (error)
		return pmcshim_fail(err, -error, "cannot read events from '%s': %s", quote(path),
				    strerror(error));
	if (*length > MAX_FILE)
		return pmcshim_fail(err, -E2BIG, "'%s' is larger than the limit of %d bytes for a file of events; is it the right file?",
				    quote(path), MAX_FILE);
	return 0;
}

/* PowerShell writes UTF-16 with a byte-order mark. Text that does not convert is left alone. */
static void convert_utf16(char **data, size_t *length)
{
	size_t in_left = *length, room = *length * 2, out_left = room;
	char *in = *data, *converted, *out;
	iconv_t converter;

	if (memcmp(in, "\xff\xfe", 2) && memcmp(in, "\xfe\xff", 2))
		return;
	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return;
	converted = calloc(1, room + 1);
	out = converted;
	if (converted && iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1) {
		free(*data);
		*data = converted;
		*length = room - out_left;
	} else {
		free(converted);
	}
	iconv_close(converter);
}

static char *clean_line(char *line)
{
	char *mark;

	/* Files joined with cat have a mark at each seam. */
	if (!strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
		line += strlen(UTF8_BOM);
	for (mark = line; (mark = strstr(mark, UTF8_NBSP));)
		memset(mark, ' ', strlen(UTF8_NBSP));
	/* A label may hold a '#', as in name=a#1, so a comment starts after a space or comma. */
	for (mark = line; (mark = strchr(mark, '#')); mark++) {
		if (mark == line || is_space(mark[-1]) || mark[-1] == ',' ||
		    !memchr(line, '/', (size_t)(mark - line))) {
			*mark = '\0';
			break;
		}
	}
	return pmcshim_trim(line);
}

/* A line break separates events, unless punctuation on either side already does. */
static int join_lines(char *list, char *data, const char *path, struct pmcshim_error *err)
{
	size_t used = 0;

	while (data) {
		const char *line = clean_line(strsep(&data, "\r\n"));
		size_t length = strlen(line);

		if (!length || !line[strspn(line, ", \t")])
			continue;
		if (used && !strchr(",{", list[used - 1]) && !strchr(",}", *line))
			list[used++] = ',';
		if (used + length > PMCSHIM_MAX_TEXT)
			return pmcshim_fail(err, -E2BIG, "the events in '%s' are longer than the limit of %d bytes; count fewer events at once",
					    quote(path), PMCSHIM_MAX_TEXT);
		memcpy(list + used, line, length + 1);
		used += length;
	}
	if (!used)
		return pmcshim_fail(err, -EINVAL, "'%s' names no event; put one on each line",
				    quote(path));
	return 0;
}

int pmcshim_events_from_file(char **text, const char *path, struct pmcshim_error *err)
{
	char *data = calloc(1, MAX_FILE + 2), *list = calloc(1, PMCSHIM_MAX_TEXT + 2);
	size_t length = 0;
	int ret = data && list ? read_all(data, &length, path, err) : pmcshim_no_memory(err);

	if (!ret) {
		convert_utf16(&data, &length);
		if (strlen(data) < length)
			ret = pmcshim_fail(err, -EINVAL, "'%s' has a NUL byte, so it is not a text file of events; save it as UTF-8",
					   quote(path));
	}
	ret = ret ?: join_lines(list, data, path, err);
	*text = ret ? NULL : list;
	if (ret)
		free(list);
	free(data);
	return ret;
}
