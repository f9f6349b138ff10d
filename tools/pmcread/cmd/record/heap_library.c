// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/record/heap_library.h"
#include "util/memory.h"

#define LIBRARY		"libpmcread-heap.so"
/* The loader splits LD_PRELOAD at the first two and expands the last. It has no way to quote them. */
#define UNQUOTABLE	" :$"

/* It is beside pmcread in the build tree, and below the same prefix once installed. */
static char *find_library(void)
{
	static const char *const places[] = { "", "/../lib/pmcshim" };
	char *directory = realpath("/proc/self/exe", NULL), *found = NULL, *path;

	if (!directory)
		die("cannot find pmcread's own directory through /proc: %m");
	*strrchr(directory, '/') = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(places) && !found; i++) {
		path = xasprintf("%s%s/" LIBRARY, directory, places[i]);
		found = realpath(path, NULL);
		free(path);
	}
	if (!found)
		die("--heap needs " LIBRARY " in %s or in %s%s; install pmcread again, or copy it there",
		    directory, directory, places[1]);
	free(directory);
	return found;
}

/*
 * Whether only we and root can decide what a name in @directory leads to. That must hold after
 * it has been cleaned away too, which rules out everything below /tmp.
 */
static bool is_private(const char *directory)
{
	char *path = xstrdup(directory), *slash;
	struct stat status;
	bool private;

	do {
		private = !stat(*path ? path : "/", &status) && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
			  (status.st_uid == geteuid() || !status.st_uid);
		slash = strrchr(path, '/');
		if (slash)
			*slash = '\0';
	} while (private && slash);
	free(path);
	return private;
}

/* Returns a link to @library in @place, or NULL. The name has @home, the library's directory. */
static char *link_in(const char *place, const char *library, const struct stat *home)
{
	char *directory = realpath(place, NULL), *link, *fresh;
	bool made;

	if (!directory || strpbrk(directory, UNQUOTABLE) || !is_private(directory)) {
		free(directory);
		return NULL;
	}
	link = xasprintf("%s/.pmcread-heap-%ju-%ju.so", directory, (uintmax_t)home->st_dev,
			 (uintmax_t)home->st_ino);
	/* Another recording may be using the link, so it is replaced in one step. */
	fresh = xasprintf("%s.%d", link, getpid());
	made = !symlink(library, fresh) && !rename(fresh, link);
	unlink(fresh);
	free(fresh);
	free(directory);
	if (made)
		return link;
	free(link);
	return NULL;
}

/*
 * A descendant may exec long after we have ended, and then loads whatever the name leads to. So
 * the link stays, and is where no other user could make one.
 */
static char *link_to(const char *library)
{
	const char *const places[] = { getenv("XDG_RUNTIME_DIR"), "/run", getenv("HOME") };
	char *link = NULL, *directory = xstrdup(library);
	struct stat home;

	if (stat(dirname(directory), &home))
		die("cannot examine %s: %m", directory);
	free(directory);
	for (size_t i = 0; i < ARRAY_SIZE(places) && !link; i++)
		link = places[i] ? link_in(places[i], library, &home) : NULL;
	if (!link)
		die("--heap cannot preload %s, as LD_PRELOAD takes no space, ':' or '$'. Install pmcread elsewhere, or set XDG_RUNTIME_DIR to a directory for a link: one without those, and whose whole path no other user can write to",
		    library);
	return link;
}

static void prepend(const char *variable, const char *first)
{
	const char *rest = getenv(variable);
	char *value = xasprintf("%s%s%s", first, rest ? ":" : "", rest ?: "");

	if (setenv(variable, value, true))
		die("cannot set up --heap: %m");
	free(value);
}

void heap_library_preload(void)
{
	char *library = find_library(), *link = strpbrk(library, UNQUOTABLE) ? link_to(library) : NULL;

	/* Ours comes first, so that it also sees an allocator that the user preloads. */
	prepend("LD_PRELOAD", link ?: library);
	/*
	 * AddressSanitizer wants to be first so as to see every call, but we pass them all on. And it
	 * should report a bad free() as that, and not as our question about the block's size.
	 */
	prepend("ASAN_OPTIONS", "verify_asan_link_order=0:check_malloc_usable_size=0");
	free(link);
	free(library);
}
