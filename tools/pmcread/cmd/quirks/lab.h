/* SPDX-License-Identifier: MIT */
/*
 * Experiments on the PMU. An experiment gets its result from measurement alone; pmcshim's
 * tables only say what is worth measuring, and what was expected.
 */
#ifndef PMCREAD_QUIRKS_LAB_H
#define PMCREAD_QUIRKS_LAB_H

#include "sys/hardware.h"
#include "sys/snippet.h"

#define INTEL		PMCSHIM_VENDOR_INTEL
#define AMD		PMCSHIM_VENDOR_AMD
#define MAX_PAIRS	32

struct lab {
	struct hardware hardware;
	bool allow_refused;
	char *events;			/* the user's, for the counter experiments; or NULL */
	const char *pairs[MAX_PAIRS];
	unsigned int nr_pairs;
	char **command;			/* may be empty */
	struct snippet *snippet;	/* or NULL */

	/* The core type under test, and the CPU of it that pmcread is pinned to. */
	unsigned int type;
	const struct pmcshim_core_type *pmu;
	unsigned int cpu;

	const char *experiment;		/* the name of the one that is running */
	struct finding *findings;
	struct finding **tail;
	struct pmcshim_error err;	/* why the last measurement failed */
};

/* Encode the user's list, with one counter for each event, or die. */
struct pmcshim_explanation *lab_encode(const struct lab *lab, const char *text);

/* What the tables say of an encoding, on the core type under test. */
struct ruling {
	enum pmcshim_verdict verdict;
	uint64_t hosts;
	bool paired;
};

struct ruling lab_rule(const struct lab *lab, const struct pmcshim_encoding *encoding);

/* What to count, in user mode. */
struct probe {
	struct pmcshim_encoding encoding;
	uint64_t counters;	/* 0 for any */
	bool refused;		/* by the rules, so it needs --allow-refused */
};

/* A descriptor of the device that has no set yet. Dies on failure. */
int lab_open_device(void);
/* These fail with a negative errno, and fill in lab->err. The first returns the set's descriptor. */
int lab_open(struct lab *lab, const struct probe *probe);
int lab_run(struct lab *lab, int set, void (*workload)(uint64_t), uint64_t rounds, uint64_t *count);

struct spread {
	uint64_t median;
	uint64_t range;
};

/* Count the user's command or snippet, or else the built-in mixed workload, a few times. */
int lab_count(struct lab *lab, const struct probe *probe, struct spread *spread);

#define NEEDS_ALLOW_REFUSED	"needs --allow-refused"
/* Fewer events than this are noise: the workload does not excite the event. */
#define MIN_SIGNAL		1000

#endif
