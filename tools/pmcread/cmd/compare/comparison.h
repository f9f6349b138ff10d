/* SPDX-License-Identifier: MIT */
/*
 * What is known about A and B, and what follows from it. A side is filled in by running a command,
 * from a baseline, or from a saved report.
 */
#ifndef PMCREAD_COMPARE_COMPARISON_H
#define PMCREAD_COMPARE_COMPARISON_H

#include "cmd/compare/interval.h"
#include "util/dict.h"
#include "util/text.h"

#define EXIT_INCONCLUSIVE	2
#define MAX_MARGIN_PERCENT	1000
#define MAX_QUANTITIES		1024	/* in one file */

/* Why a row cannot have a verdict, beside the words of pmcshim_status_name() and of regions. */
#define STATUS_UNLISTED		"unlisted"
#define STATUS_LEFT_CHILDREN	"left-children"
#define STATUS_ONLY_A		"only-a"
#define STATUS_ONLY_B		"only-b"
#define STATUS_INTERMITTENT	"intermittent"
#define STATUS_BELOW_ZERO	"below-zero"

enum side { SIDE_A, SIDE_B, NR_SIDES };

enum quantity_kind { QUANTITY_EVENT, QUANTITY_METRIC, QUANTITY_TIME, NR_QUANTITY_KINDS };

/* The strings, but for @name, may be NULL. */
struct quantity {
	enum quantity_kind kind;
	const char *name;
	const char *modes;
	const char *unit;
	const char *definition;	/* tells apart two quantities of one name */
	bool decides;		/* its verdict counts towards the exit status */
	bool repeatable;	/* so nearly that a saved report needs only one run of it */
};

extern const struct quantity elapsed_time;

struct series {
	double *values;		/* one for each run, up to the last that had one; else NaN */
	size_t n;
	const char *status;	/* the first that was not "ok", or NULL */

	/* A saved report has one value, the mean of @runs. */
	size_t runs;
	double min, max;
};

struct row {
	struct quantity quantity;
	struct series sides[NR_SIDES];

	/* From judge_rows(). */
	double medians[NR_SIDES];
	struct interval interval;
	bool higher_is_better;
	enum verdict verdict;
	const char *status;	/* why no number of runs would give a verdict, or NULL */
};

/* The whole command, or one of its regions. */
struct scope {
	const char *const *path;	/* ends in NULL; is NULL for the whole command */
	struct row *rows;
	size_t nr_rows;
	struct scope *next;
};

struct comparison {
	double margin;
	const char *labels[NR_SIDES];
	size_t runs[NR_SIDES];	/* that are complete; later values are ignored */
	bool from_reports;
	struct scope whole;	/* the regions follow it */
	struct strings notes;
	struct strings maximized;	/* the names for which the user says that more is better */

	/* Private. */
	struct scope *last_scope;
	struct dict scopes, texts;
};

#define for_each_row(row, scope) \
	for (struct row *row = (scope)->rows; row != (scope)->rows + (scope)->nr_rows; row++)

/* These find or add. They keep copies of all texts. A row moves when its scope gains another. */
struct scope *comparison_region(struct comparison *comparison, const char *const path[],
				size_t depth);
struct row *comparison_row(struct comparison *comparison, struct scope *scope,
			   const struct quantity *quantity);
const char *comparison_text(struct comparison *comparison, const char *text);
struct row *scope_find(const struct scope *scope, const struct quantity *quantity);

/* Add @value, which may be NaN, to what @series has for @run. @status may be NULL. */
void comparison_add(struct comparison *comparison, struct series *series, size_t run, double value,
		    const char *status);
/* A sentence for the reader, unless it is there already. */
#define comparison_note(comparison, ...) strings_add_once(&(comparison)->notes, textf(__VA_ARGS__))
bool comparison_maximizes(const struct comparison *comparison, const struct quantity *quantity);
/* Die if one of those names is no row's. */
void comparison_check_maximized(const struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* "instructions:u", or "instructions:u in solve/assemble". The caller frees it. */
char *row_title(const struct scope *scope, const struct row *row);
/* What @status means, and what to do about it; without a full stop. */
const char *status_meaning(const char *status);

#endif
