/* SPDX-License-Identifier: MIT */
/* What to count, and the counts that came of it. run.h fills them in. */
#ifndef PMCREAD_MEASURE_MEASUREMENT_H
#define PMCREAD_MEASURE_MEASUREMENT_H

#include <pmcshim-events.h>

#include "measure/statistics.h"
#include "util/memory.h"
#include "util/output.h"

enum stat_target {
	STAT_COMMAND,
	STAT_PROCESS,
	STAT_THREAD,
	STAT_CPUS,
};

struct stat_options {
	char *events;			/* NULL for the defaults */
	bool with_defaults;		/* @events starts with them, and is treated as they are */
	char **command;			/* may be empty */
	enum stat_target target;
	int *pids;			/* of -p or -t */
	unsigned int nr_pids;
	const char *cpus;
	const char *cgroup;		/* with STAT_CPUS: count only what this one does */
	int cgroup_fd;
	const char *output;
	const char *separator;		/* of -x; it overrides @format */
	enum format format;
	enum pmcshim_backend backend;
	unsigned int interval_ms;
	unsigned int delay_ms;
	unsigned int repeats;
	bool exact;
	bool no_multiplex;
	bool no_split;
	bool no_inherit;
	bool per_cpu;
	bool per_thread;
	bool append;
	bool pause_watchdog;
};

/* Whether each thread of the processes has a set of its own. */
static inline bool stat_splits_processes(const struct stat_options *options)
{
	return options->per_thread && options->target == STAT_PROCESS;
}

/* A CPU of -A, or a thread of --per-thread. */
struct stat_row {
	int cpu;			/* or -1 */
	int tid;			/* or 0 */
	char name[17];			/* the thread's */
};

#define STAT_NO_PASS	(~0U)

struct stat_event {
	const char *name;
	unsigned int modes;
	unsigned int traits;
	unsigned int pass;		/* the one that counts it */
	unsigned int nr_parts;		/* 0 for an event that is one plain counter */
	struct stat_part {
		const char *name;
		int weight;
		struct tally tally;
	} parts[PMCSHIM_MAX_PARTS];
	struct pmcshim_event encoding;	/* if it has no parts */
};

/* The counts of the whole measurement, or of one interval. */
struct stat_counts {
	struct tally *tallies;		/* the totals, then those of each of stat_result.rows */
	struct tally elapsed;		/* nanoseconds */
};

struct stat_result {
	const struct stat_options *options;
	enum pmcshim_backend backend;
	const char *backend_note;
	unsigned int nr_events;
	unsigned int nr_passes;
	struct stat_event *events;
	unsigned int nr_rows;
	struct stat_row *rows;
	struct stat_counts counts;
	struct tally user;		/* the command's times, in nanoseconds */
	struct tally system;
	unsigned int nr_runs;
	int status;
	bool interrupted;
	struct strings notes;
};

/* Row 0 is the total, and row n is rows[n - 1]. */
static inline struct tally *stat_tally(const struct stat_result *result,
				       const struct stat_counts *counts, unsigned int row,
				       unsigned int event)
{
	return &counts->tallies[(size_t)row * result->nr_events + event];
}

/* No CPU or thread has a share of a package event. */
static inline unsigned int stat_event_rows(const struct stat_result *result, unsigned int event)
{
	return result->events[event].traits & PMCSHIM_TRAIT_PACKAGE ? 0 : result->nr_rows;
}

/* Of two timeouts, where -1 is never. */
static inline int stat_sooner(int a, int b)
{
	return a < 0 || (b >= 0 && b < a) ? b : a;
}

/* Add a remark for the reader, unless it is there already. */
#define stat_note(result, text)	strings_add_once(&(result)->notes, text)

#endif
