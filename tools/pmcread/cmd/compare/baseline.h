/* SPDX-License-Identifier: MIT */
/*
 * A baseline: every run of one command, and the conditions of those runs, in a JSON file. It is a
 * stored format, which Documentation/man/pmcread-compare.1 describes.
 */
#ifndef PMCREAD_COMPARE_BASELINE_H
#define PMCREAD_COMPARE_BASELINE_H

#include "cmd/compare/conditions.h"

/* Rises only when an older reader would go wrong. Readers skip fields that they do not know. */
#define BASELINE_VERSION	1

/* What the next runs must repeat. Its texts last until baseline_free(). */
struct baseline {
	const char *path;
	const char *events;		/* NULL for the defaults */
	const char *metrics;		/* NULL for none */
	const char *core_type;
	bool time_decides;
	bool region_reports;		/* the command was told where to write them */
	struct environment_size environment;
	void *document;
};

/* Everything here dies on failure. */

/* Fill in side A, and the margin unless the user gave one. */
void baseline_load(struct baseline *baseline, const struct compare_request *request,
		   struct comparison *comparison);
/* Refuse another CPU, or another command. */
void baseline_check_job(const struct baseline *baseline, const struct conditions *conditions,
			char *const words[], bool any_command, struct comparison *comparison);
/* Refuse other deciding quantities than these @n. Note what else has changed. */
void baseline_check_plan(const struct baseline *baseline, const struct conditions *conditions,
			 const struct quantity *quantities, size_t n, struct comparison *comparison);
void baseline_free(struct baseline *baseline);

/* Save side A, whole or not at all. */
void baseline_save(const struct compare_request *request, const struct conditions *conditions,
		   char *const words[], const struct comparison *comparison);

#endif
