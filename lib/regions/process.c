// SPDX-License-Identifier: MIT
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include "base/dynamic.h"
#include "regions/process.h"

/* From the caller, through the C library's fork(), to what called that. */
#define FORK_FRAMES	6

struct pmcshim_origin pmcshim_origin;

/*
 * Threads run our destructors when they end, which may be long after a dlclose(). The shared
 * library is linked with -z nodelete for this; a plugin that holds the static one gets it here.
 */
static void stay_loaded(void)
{
	typeof(dlopen) *open_library;
	struct link_map *object;
	Dl_info info;

	if (!dladdr1(&pmcshim_origin, &info, (void **)&object, RTLD_DL_LINKMAP) || !*object->l_name)
		return;
	open_library = pmcshim_loader(dlopen);
	if (open_library)
		open_library(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static __attribute__((constructor(101))) void note_origin(void)
{
	pmcshim_origin.pid = getpid();
	pmcshim_origin.time_us = pmcshim_clock_ns(CLOCK_REALTIME) / 1000;
	pmcshim_origin.file_time_ns = pmcshim_clock_ns(CLOCK_REALTIME_COARSE);
	stay_loaded();
}

void pmcshim_signals_block(sigset_t *saved)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS };
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, saved);
}

void pmcshim_signals_restore(const sigset_t *saved)
{
	pthread_sigmask(SIG_SETMASK, saved, NULL);
}

struct walk {
	int frames;
	bool found;
};

static _Unwind_Reason_Code look_for_daemon(struct _Unwind_Context *frame, void *data)
{
	struct walk *walk = data;

	walk->found = _Unwind_GetRegionStart(frame) == (uintptr_t)daemon;
	return walk->found || ++walk->frames == FORK_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool pmcshim_is_daemonizing(void)
{
	struct walk walk = { 0 };

	_Unwind_Backtrace(look_for_daemon, &walk);
	return walk.found;
}
