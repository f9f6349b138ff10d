// SPDX-License-Identifier: MIT
/* Two unit masks: count A, B and A|B, each on a counter of its own. */
#include <inttypes.h>
#include <string.h>

#include "cmd/quirks/experiments.h"
#include "util/memory.h"
#include "util/text.h"

/* Intel has a second unit mask, in bits 47:40. */
#define MASK_BITS(pmu)	((pmu)->core.vendor == AMD ? 0xff00ULL : 0xff000000ff00ULL)

/* Pairs that the mixed workload excites, on the models where they mean what is noted. */
static const struct pair {
	unsigned int vendor;
	unsigned int event;
	unsigned int a;
	unsigned int b;
} pairs[] = {
	{ INTEL, 0x10, 0x01, 0x04 },	/* x87, SSE */
	{ INTEL, 0x10, 0x10, 0x20 },	/* packed, scalar */
	{ INTEL, 0x10, 0x40, 0x80 },	/* single, double */
	{ INTEL, 0x10, 0x04, 0x10 },	/* SSE, packed SSE */
	{ INTEL, 0xc7, 0x01, 0x02 },	/* two of the four kinds of SSE operation */
	{ INTEL, 0xc7, 0x04, 0x08 },	/* the other two */
	{ INTEL, 0xc4, 0x01, 0x10 },	/* conditional branches: taken, not taken */
	{ INTEL, 0xc4, 0x01, 0x20 },	/* taken conditional branches, all taken ones */
	{ INTEL, 0xd0, 0x81, 0x82 },	/* loads, stores */
	{ AMD, 0x03, 0x01, 0x02 },	/* additions, multiplications */
	{ AMD, 0x29, 0x01, 0x02 },	/* loads, stores */
};

static const char *expected_result(const struct lab *lab, uint64_t a, uint64_t b)
{
	static const char *const results[] = {
		[PMCSHIM_MASKS_ADD] = "adds",
		[PMCSHIM_MASKS_OVERLAP] = "overlaps",
		[PMCSHIM_MASKS_ZERO] = "zero",
	};

	return results[pmcshim_masks_together(lab->hardware.processor, lab->type, a, b)];
}

static void judge_pair(struct finding *finding, const struct spread counts[3], const char *expected)
{
	uint64_t a = counts[0].median, b = counts[1].median, both = counts[2].median;
	uint64_t less = a < b ? a : b, more = a < b ? b : a, slack = less / 10;
	const char *result = "inconclusive";

	finding_figure(finding, "a", (int64_t)a);
	finding_figure(finding, "b", (int64_t)b);
	finding_figure(finding, "both", (int64_t)both);
	if (less < MIN_SIGNAL) {
		finding_inconclusive(finding, "the workload does not excite both masks");
		return;
	}
	if (both + counts[2].range <= less / 100) {
		result = "zero";
	} else if (counts[0].range + counts[1].range + counts[2].range > slack) {
		finding_inconclusive(finding, "the counts vary too much from run to run");
		return;
	} else if (both + slack >= a + b && both <= a + b + slack) {
		result = "adds";
	} else if (both + slack >= more && both < a + b) {
		result = "overlaps";
	}
	/* Steady counts that fit no pattern still differ from any that was expected. */
	finding_result(finding, result, expected, "A %" PRIu64 ", B %" PRIu64 ", A|B %" PRIu64, a, b,
		       both);
}

static void test_pair(struct lab *lab, const char *name, struct pmcshim_encoding a,
		      struct pmcshim_encoding b)
{
	struct probe probes[] = {
		{ .encoding = a },
		{ .encoding = b },
		{ .encoding = { a.config | b.config, a.extra } },
	};
	struct finding *finding = lab_finding(lab, name);
	struct spread counts[ARRAY_SIZE(probes)];

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		probes[i].refused = lab_rule(lab, &probes[i].encoding).verdict ==
				    PMCSHIM_VERDICT_REFUSED;
		if (probes[i].refused && !lab->allow_refused) {
			finding_skip(finding, NEEDS_ALLOW_REFUSED);
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		if (lab_count(lab, &probes[i], &counts[i])) {
			finding_skip(finding, lab->err.message);
			return;
		}
	}
	judge_pair(finding, counts, expected_result(lab, a.config, b.config));
}

/* EVENT:A and EVENT:B make EVENT:A:B. */
static const char *name_pair(const struct lab *lab, const struct pmcshim_encoding *a,
			     const struct pmcshim_encoding *b)
{
	const char *first = format_encoding(lab->hardware.processor, lab->type, a);
	const char *second = format_encoding(lab->hardware.processor, lab->type, b);
	size_t stem = strcspn(first, ":");

	if (first[stem] && !strncmp(first, second, stem + 1))
		return textf("%s%s", first, second + stem);
	return textf("%s|%s", first, second);
}

static bool is_listed(const struct lab *lab, uint64_t config)
{
	return lab_rule(lab, &(struct pmcshim_encoding){ .config = config }).verdict ==
	       PMCSHIM_VERDICT_LISTED;
}

static void test_built_in(struct lab *lab, const struct pair *pair)
{
	struct pmcshim_encoding a = { .config = pair->event | pair->a << 8 };
	struct pmcshim_encoding b = { .config = pair->event | pair->b << 8 };

	if (pair->vendor != lab->pmu->core.vendor)
		return;
	/* On a CPU that the tables lack, any result is news. */
	if (lab->pmu->model &&
	    (!is_listed(lab, a.config) || !is_listed(lab, b.config) ||
	     !(expected_result(lab, a.config, b.config) || is_listed(lab, a.config | b.config))))
		return;
	test_pair(lab, name_pair(lab, &a, &b), a, b);
}

static void test_users_pair(struct lab *lab, const char *text)
{
	struct pmcshim_explanation *x = lab_encode(lab, text);
	const struct pmcshim_explained_event *first = x->events, *second = first->next;
	struct pmcshim_encoding a, b;

	if (!second || second->next)
		die("--pair takes two events, such as EVENT:A,EVENT:B, not '%s'", text);
	a = first->parts[0].on[lab->type];
	b = second->parts[0].on[lab->type];
	if (!((first->parts[0].core_types & second->parts[0].core_types) >> lab->type & 1))
		finding_skip(lab_finding(lab, text), "this core type lacks the event");
	else if (a.config == b.config || (a.config ^ b.config) & ~MASK_BITS(lab->pmu) ||
		 a.extra != b.extra)
		die("--pair takes two events that differ in their unit masks alone, not '%s'", text);
	else
		test_pair(lab, text, a, b);
	pmcshim_explanation_free(x);
}

void test_masks(struct lab *lab)
{
	for (unsigned int i = 0; i < lab->nr_pairs; i++)
		test_users_pair(lab, lab->pairs[i]);
	for (size_t i = 0; i < ARRAY_SIZE(pairs) && !lab->nr_pairs; i++)
		test_built_in(lab, &pairs[i]);
}
