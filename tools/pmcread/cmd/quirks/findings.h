/* SPDX-License-Identifier: MIT */
/* What the experiments found. Each adds findings for the core type under test. */
#ifndef PMCREAD_CMD_QUIRKS_FINDINGS_H
#define PMCREAD_CMD_QUIRKS_FINDINGS_H

#include "cmd/quirks/lab.h"
#include "util/message.h"
#include "util/output.h"

#define MAX_FIGURES	64	/* one for each counter */

enum judgement {
	NO_CLAIM,	/* the tables say nothing, or the measurement could not tell */
	AGREES,
	DIFFERS,
	SKIPPED,
};

struct finding {
	const char *experiment;
	unsigned int core_type;
	const char *event;
	const char *result;
	const char *expected;	/* or NULL */
	const char *detail;
	enum judgement judgement;
	unsigned int nr_figures;
	struct figure {
		const char *name;
		int64_t value;
	} figures[MAX_FIGURES];
	struct finding *next;
};

/* A finding lasts until pmcread ends, and has its own copy of each string. */
struct finding *lab_finding(struct lab *lab, const char *event);
void finding_figure(struct finding *finding, const char *name, int64_t value);
/* Record the result, and judge it by @expected, which may be NULL. */
void finding_result(struct finding *finding, const char *result, const char *expected,
		    const char *format, ...) PRINTF_LIKE(4, 5);
void finding_inconclusive(struct finding *finding, const char *why);
void finding_skip(struct finding *finding, const char *why);
unsigned int findings_count(const struct lab *lab, enum judgement judgement);
void findings_print(const struct lab *lab, struct output *out, enum format format);

#endif
