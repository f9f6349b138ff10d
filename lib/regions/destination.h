/* SPDX-License-Identifier: MIT */
/* Where the region report goes. No process destroys another's report, of this run or any other. */
#ifndef PMCSHIM_REGIONS_DESTINATION_H
#define PMCSHIM_REGIONS_DESTINATION_H

#include "regions/publish.h"
#include "regions/report.h"

struct pmcshim_destination {
	enum pmcshim_format format;
	char *pattern;		/* an absolute path with % fields; NULL is stderr */
	long rank;
	bool forked;
	pid_t own_name_of;	/* the process whose pid is in @file's name, or 0 */
	struct pmcshim_file file;
};

/* What is left to write to a terminal, a pipe or a device, which may block for any time. */
struct pmcshim_pending {
	char *text;		/* NULL if there is nothing */
	char *for_terminal;	/* for CSV, the same with its controls escaped; else NULL */
	char *device;		/* NULL for a standard stream */
	char remark[sizeof(((struct pmcshim_error *)0)->message)];
};

/* @pattern below @directory, in whose name a % is no field. NULL if memory has run out. */
char *pmcshim_pattern_in(const char *directory, const char *pattern);
/* From $PMCSHIM_REPORT, or else @fallback, and $PMCSHIM_FORMAT. After an error it is stderr. */
int pmcshim_destination_choose(struct pmcshim_destination *to, const char *fallback, long rank,
			       struct pmcshim_error *err);
/* Write @report if it goes to a regular file, and leave all else in @pending, which is zeros. */
int pmcshim_destination_write(struct pmcshim_destination *to, struct pmcshim_report *report,
			      struct pmcshim_pending *pending, struct pmcshim_error *err);

/* Returns false if memory has run out. */
bool pmcshim_pending_fill(struct pmcshim_pending *pending, const struct pmcshim_report *report,
			  enum pmcshim_format format);
/* Write it to its device, or else to @stream, and free it. Call this with no lock held. */
int pmcshim_pending_flush(struct pmcshim_pending *pending, FILE *stream, struct pmcshim_error *err);

#endif
