// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/compare/inbox.h"
#include "util/memory.h"
#include "util/text.h"

static char *inbox;

static int is_file(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

bool inbox_empty(void (*take)(const char *path, void *context), void *context)
{
	struct dirent **entries = NULL;
	int n = inbox ? scandir(inbox, &entries, is_file, versionsort) : 0;

	if (n < 0 && take)
		die("cannot look for region reports in %s: %m; the commands must leave it in place",
		    inbox);
	for (int i = 0; i < n; i++) {
		char *path = xasprintf("%s/%s", inbox, entries[i]->d_name);

		if (take && !fnmatch("*.json", entries[i]->d_name, 0))
			take(path, context);
		unlink(path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return n > 0;
}

static void remove_inbox(void)
{
	inbox_empty(NULL, NULL);
	rmdir(inbox);
}

char *inbox_open(void)
{
	const char *parent = getenv("TMPDIR");
	char *setting = xstrdup("PMCSHIM_REPORT="), *pattern;

	parent = parent && *parent ? parent : P_tmpdir;
	pattern = xasprintf("%s/pmcread-XXXXXX", parent);
	/* The commands may change their directory. */
	inbox = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
	if (!inbox || atexit(remove_inbox))
		die("cannot make a directory for region reports in %s: %m; set TMPDIR, or add --no-regions",
		    parent);
	free(pattern);
	for (const char *p = inbox; *p; p++)
		text_append(&setting, *p == '%' ? "%" : "", "%c", *p);
	text_append(&setting, "/", "%%p.json");
	return setting;
}
