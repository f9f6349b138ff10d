/* SPDX-License-Identifier: MIT */
/* The region report: its contents, its three forms, and where it goes. */
#ifndef PMCSHIM_HIGHLEVEL_REPORT_H
#define PMCSHIM_HIGHLEVEL_REPORT_H

#include <stdio.h>
#include <sys/stat.h>

#include "highlevel/tally.h"
#include "highlevel/tree.h"

#define PMCSHIM_REPORT_FORMAT		"pmcshim-regions"
/* Rises only when an older reader would go wrong. Readers skip fields that they do not know. */
#define PMCSHIM_REPORT_VERSION		1
#define PMCSHIM_REPORT_MAX_ERRORS	8

enum pmcshim_format {
	PMCSHIM_FORMAT_TABLE,
	PMCSHIM_FORMAT_CSV,
	PMCSHIM_FORMAT_JSON,
	PMCSHIM_FORMAT_NONE,
};

struct pmcshim_report {
	long rank, ranks;	/* -1 if unknown */
	enum pmcshim_backend backend;
	size_t nr_events, width;
	struct pmcshim_report_event {
		char *name;
		unsigned int modes, traits;
	} events[PMCSHIM_MAX_EVENTS];
	struct pmcshim_tree tree;
	double ns_per_tick;
	size_t nr_errors;
	char *errors[PMCSHIM_REPORT_MAX_ERRORS];
};

void pmcshim_report_print(FILE *file, const struct pmcshim_report *report,
			  enum pmcshim_format format);

struct pmcshim_destination {
	enum pmcshim_format format;
	char *pattern;		/* an absolute path with % fields; NULL is stderr */
	long rank;
	bool forked;
	char *path;		/* the file that @seen describes */
	struct stat seen;	/* as we found it or left it; zeros if there was none */
};

/* From the environment of an MPI launcher or Slurm; -1 for what it does not say. */
void pmcshim_find_rank(long *rank, long *ranks);
/* From $PMCSHIM_REPORT, or else @fallback, and $PMCSHIM_FORMAT. After an error it is stderr. */
int pmcshim_destination_choose(struct pmcshim_destination *to, const char *fallback, long rank,
			       struct pmcshim_error *err);
int pmcshim_destination_write(struct pmcshim_destination *to, const struct pmcshim_report *report,
			      struct pmcshim_error *err);

#endif
