// SPDX-License-Identifier: MIT
/* For DrHook, the profiler in ECMWF's fiat: a routine with a loop, inside the main one. */
#include <string.h>

#include "counting.h"

enum { ENTER, LEAVE };

void drhook_init(int argc, char **argv);
void dr_hook(const char *name, int what, double *handle, const char *file, int size,
	     int name_length, int file_length) __asm__("Dr_Hook");

static void mark(const char *name, int what, double *handle)
{
	dr_hook(name, what, handle, "", 0, (int)strlen(name), 0);
}

int main(int argc, char **argv)
{
	double outer, inner;

	drhook_init(argc, argv);
	mark("main", ENTER, &outer);
	mark("loop", ENTER, &inner);
	run_loop(1000000);
	mark("loop", LEAVE, &inner);
	mark("main", LEAVE, &outer);
	return 0;
}
