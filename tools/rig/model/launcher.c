// SPDX-License-Identifier: MIT
/* Tells tools/rig/run how the run went, and ends one that cannot go on. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher.h"

#define REPORT_FD	7

void launcher_report(const char *key, const char *value)
{
	dprintf(REPORT_FD, "%s %s\n", key, value);
}

void launcher_exit(uint64_t status)
{
	dprintf(REPORT_FD, "status %u\n", status > UINT8_MAX ? UINT8_MAX : (unsigned int)status);
	_exit(0);
}

void fail(const char *why)
{
	launcher_report("error", why);
	_exit(1);
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		fail("the host is out of memory");
	return memory;
}
