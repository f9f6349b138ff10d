// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

#define ADVICE	"allow multiplexing"

int pmcshim_fail(struct pmcshim_error *err, int code, const char *format, ...)
{
	/* The arguments may point into @err, to add context to its message. */
	struct pmcshim_error fresh = { .code = code, .event = -1 };
	va_list args;

	if (!err)
		return code;
	va_start(args, format);
	vsnprintf(fresh.message, sizeof(fresh.message), format, args);
	va_end(args);
	*err = fresh;
	return code;
}

void pmcshim_advise_multiplexing(struct pmcshim_error *err, const char *how)
{
	char *start = err ? strstr(err->message, ADVICE) : NULL, *end, rest[sizeof(err->message)];
	const char *after;

	if (!start)
		return;
	end = start + strlen(ADVICE);
	after = strncmp(end, " (", 2) ? NULL : strchr(end, ')');
	snprintf(rest, sizeof(rest), "%s", after ? after + 1 : end);
	if (how) {
		snprintf(end, err->message + sizeof(err->message) - end, " (%s)%s", how, rest);
		return;
	}
	/* It is an item of a list, but never the first. */
	start = memrchr(err->message, ',', start - err->message) ?: start;
	snprintf(start, err->message + sizeof(err->message) - start, "%s", rest);
}
