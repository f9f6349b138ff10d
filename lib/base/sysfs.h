/* SPDX-License-Identifier: MIT */
/* Small files of /sys and /proc. */
#ifndef PMCSHIM_BASE_SYSFS_H
#define PMCSHIM_BASE_SYSFS_H

#include <stdbool.h>
#include <stddef.h>

#define PMCSHIM_SYSCTL_WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define PMCSHIM_SYSCTL_PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define PMCSHIM_SYSFS_PMUS	"/sys/bus/event_source/devices"

/* The file's first line; returns 0 or a negative errno. */
int pmcshim_sysfs_text(const char *path, char *text, size_t size);
/* The number in the file, or @fallback if there is none to read. */
long pmcshim_sysfs_number(const char *path, long fallback);

static inline bool watchdog_is_on(void)
{
	return pmcshim_sysfs_number(PMCSHIM_SYSCTL_WATCHDOG, 0);
}

struct pmcshim_proc_field {
	const char *format;	/* for scanf(), with one conversion */
	void *value;		/* left alone if no line has the format */
};

/* Scan the lines of a file, up to the first empty one. Returns 0 or a negative errno. */
int pmcshim_proc_scan(const char *path, const struct pmcshim_proc_field *fields, size_t n);

#endif
