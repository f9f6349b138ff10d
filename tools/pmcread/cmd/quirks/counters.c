// SPDX-License-Identifier: MIT
/* Which counters can host an event: count the same work on each one in turn. */
#include <fnmatch.h>
#include <inttypes.h>

#include "cmd/quirks/experiments.h"
#include "util/memory.h"
#include "util/text.h"

#define INSTRUCTIONS	0x00c0	/* on both vendors */

/* Events that the mixed workload excites, on the models that list them. */
static const struct {
	unsigned int vendor;
	uint64_t config;
	const char *models;	/* a pattern, since other cores may give the code another meaning */
} excited[] = {
	{ INTEL, 0x003c, "*" },				/* cycles */
	{ INTEL, 0x00c4, "*" },				/* branches */
	{ INTEL, 0x0110, "@(nhm|wsm|snb|ivb)*" },	/* x87 arithmetic */
	{ INTEL, 0x01c7, "*" },				/* one kind of SSE arithmetic */
	{ INTEL, 0x0f40, "nhm*" },			/* first-level loads */
	{ INTEL, 0x0151, "*" },				/* first-level replacements */
	{ INTEL, 0x0148, "*" },				/* pending first-level misses */
	{ INTEL, 0x81d0, "*" },				/* retired loads */
	{ AMD, 0x0076, "*" },				/* cycles */
	{ AMD, 0x00c2, "*" },				/* branches */
	{ AMD, 0x0103, "*" },				/* SSE additions */
	{ AMD, 0x0129, "*" },				/* dispatched loads */
};

struct survey {
	uint64_t counts[64];
	uint64_t highest;
	uint64_t held;		/* by perf or the NMI watchdog, and so not tested */
};

typedef void test_fn(struct lab *lab, const char *name, const struct pmcshim_encoding *encoding);

/* The module keeps a counter that failed its test: that one is silent, and has no figure. */
static int survey_counters(struct lab *lab, struct finding *finding, struct probe probe,
			   uint64_t counters, struct survey *survey)
{
	for_each_counter(counter, counters) {
		struct spread spread = {};
		int ret;

		probe.counters = 1ULL << counter;
		ret = lab_count(lab, &probe, &spread);
		if (ret && lab->err.reason == PMCSHIM_REASON_PERF_OWNS_PMU) {
			survey->held |= probe.counters;
			continue;
		}
		if (ret && (lab->err.reason == PMCSHIM_REASON_NO_COUNTER ||
			    lab->err.reason == PMCSHIM_REASON_OLD_DRIVER ||
			    lab->err.reason == PMCSHIM_REASON_PMU_BROKEN))
			continue;
		if (ret) {
			finding_skip(finding, lab->err.message);
			return ret;
		}
		survey->counts[counter] = spread.median;
		if (spread.median > survey->highest)
			survey->highest = spread.median;
		finding_figure(finding, format_counters(probe.counters), (int64_t)spread.median);
	}
	return 0;
}

/*
 * Cache events vary from run to run, so this tells counting from not counting, and no more. A far
 * higher count is of something else: perf runs Nehalem's reset only for an event that it allows.
 */
static uint64_t counters_that_count(const struct survey *survey, uint64_t counters)
{
	uint64_t counting = 0;

	for_each_counter(counter, counters)
		if (survey->counts[counter] >= survey->highest / 4 &&
		    survey->counts[counter] / 4 <= survey->highest)
			counting |= 1ULL << counter;
	return counting;
}

static bool survey_hosts(struct lab *lab, struct finding *finding, const struct probe *probe,
			 uint64_t hosts, struct survey *survey)
{
	if (probe->refused && !lab->allow_refused) {
		finding_skip(finding, NEEDS_ALLOW_REFUSED);
		return false;
	}
	if (survey_counters(lab, finding, *probe, hosts, survey))
		return false;
	if (!(hosts & ~survey->held)) {
		finding_skip(finding, "no counter that can host it is free");
		return false;
	}
	if (survey->highest < MIN_SIGNAL) {
		finding_inconclusive(finding, "the workload does not excite the event");
		return false;
	}
	return true;
}

/* Do all the counters that the tables allow really count? */
static void test_hosts(struct lab *lab, const char *name, const struct pmcshim_encoding *encoding)
{
	struct ruling ruling = lab_rule(lab, encoding);
	struct probe probe = { *encoding, 0, ruling.verdict == PMCSHIM_VERDICT_REFUSED };
	struct finding *finding = lab_finding(lab, name);
	uint64_t hosts = ruling.hosts & lab->pmu->core.counters & ~lab->pmu->core.foreign, counting;
	const char *held = "";
	struct survey survey = {};

	if (!survey_hosts(lab, finding, &probe, hosts, &survey))
		return;
	hosts &= ~survey.held;
	counting = counters_that_count(&survey, hosts);
	if (survey.held)
		held = textf("; held by perf or the watchdog: %s", format_counters(survey.held));
	finding_result(finding, format_counters(counting), format_counters(hosts),
		       "up to %" PRIu64 " events; not counting: %s%s", survey.highest,
		       format_counters(hosts & ~counting), held);
}

/* And do the others stay silent? If not, the tables are only stricter than they need to be. */
static void test_others(struct lab *lab, const char *name, const struct pmcshim_encoding *encoding)
{
	struct ruling ruling = lab_rule(lab, encoding);
	uint64_t usable = usable_counters(&lab->pmu->core);
	uint64_t others = usable & GENERAL_COUNTERS_MASK & ~ruling.hosts, counting, best_host;
	struct probe probe = { *encoding, 0, true };
	struct survey survey = {};
	struct finding *finding;

	if (!others || ruling.paired)
		return;
	finding = lab_finding(lab, name);
	if (!survey_hosts(lab, finding, &probe, ruling.hosts & usable, &survey))
		return;
	best_host = survey.highest;
	if (survey_counters(lab, finding, probe, others, &survey))
		return;
	survey.highest = best_host;

	others &= ~survey.held;
	if (!others) {
		finding_skip(finding, "no counter that the tables rule out is free");
		return;
	}
	counting = counters_that_count(&survey, others);
	finding_result(finding, counting ? "not-enforced" : "enforced", "enforced",
		       "ruled out by the tables, and %s: %s",
		       counting ? "counting all the same" : "not counting",
		       format_counters(counting ?: others));
	if (counting)
		finding->judgement = NO_CLAIM;
}

static void test_users_events(struct lab *lab, test_fn *test)
{
	struct pmcshim_explanation *x = lab_encode(lab, lab->events);

	for (const struct pmcshim_explained_event *event = x->events; event; event = event->next) {
		const char *name = event->label ?: event->name;

		if (event->parts[0].core_types >> lab->type & 1)
			test(lab, name, &event->parts[0].on[lab->type]);
		else
			finding_skip(lab_finding(lab, name), "this core type lacks the event");
	}
	pmcshim_explanation_free(x);
}

static void test_excited_events(struct lab *lab, test_fn *test)
{
	for (size_t i = 0; i < ARRAY_SIZE(excited); i++) {
		struct pmcshim_encoding encoding = { .config = excited[i].config };

		if (excited[i].vendor == lab->pmu->core.vendor &&
		    !fnmatch(excited[i].models, lab->pmu->model ?: "", FNM_EXTMATCH) &&
		    lab_rule(lab, &encoding).verdict == PMCSHIM_VERDICT_LISTED)
			test(lab, format_encoding(lab->hardware.processor, lab->type, &encoding),
			     &encoding);
	}
}

void test_counters(struct lab *lab)
{
	if (lab->events) {
		test_users_events(lab, test_hosts);
		return;
	}
	test_hosts(lab, "instructions", &(struct pmcshim_encoding){ .config = INSTRUCTIONS });
	test_excited_events(lab, test_hosts);
}

void test_constraint(struct lab *lab)
{
	if (lab->events)
		test_users_events(lab, test_others);
	else
		test_excited_events(lab, test_others);
}
