// SPDX-License-Identifier: MIT
/* Known loops, many times over. A rare wild count matters, so the worst run is the result. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/quirks/experiments.h"
#include "measure/loops.h"
#include "util/memory.h"

#define RUNS		1000
#define ROUNDS		5000
#define BASELINE_RUNS	20
/*
 * Real processors add about one instruction or branch for each interrupt. That is reported,
 * but only an error above this share of one run contradicts the tables.
 */
#define TOLERATED_PER_MILLE	2

static int measure_errors(struct lab *lab, int set, struct finding *finding, int64_t expected)
{
	int64_t worst = 0, total = 0, wrong = 0;
	uint64_t baselines[BASELINE_RUNS], count;

	/* What one round costs together with the two reads around it. */
	for (int i = 0; i < BASELINE_RUNS; i++)
		if (lab_run(lab, set, workload_loop, 1, &baselines[i]))
			return lab->err.code;
	qsort(baselines, BASELINE_RUNS, sizeof(*baselines), compare_u64);

	for (int i = 0; i < RUNS; i++) {
		int64_t error;

		if (lab_run(lab, set, workload_loop, 1 + ROUNDS, &count))
			return lab->err.code;
		error = (int64_t)(count - baselines[BASELINE_RUNS / 2]) - expected;
		total += error;
		wrong += error != 0;
		if (imaxabs(error) > imaxabs(worst))
			worst = error;
	}

	finding_figure(finding, "runs", RUNS);
	finding_figure(finding, "per_run", expected);
	finding_figure(finding, "wrong_runs", wrong);
	finding_figure(finding, "worst_error", worst);
	finding_figure(finding, "total_error", total);
	finding_result(finding, !worst ? "exact" : worst > 0 ? "overcounts" : "undercounts", "exact",
		       "%" PRId64 " of %d runs of %" PRId64 " were off; the worst by %+" PRId64, wrong,
		       RUNS, expected, worst);
	if (worst && imaxabs(worst) <= expected * TOLERATED_PER_MILLE / 1000)
		finding->judgement = NO_CLAIM;
	return 0;
}

static void test_loop(struct lab *lab, const char *name, int64_t per_round)
{
	struct pmcshim_explanation *x = explain_events(lab->hardware.processor, name, 0);
	struct finding *finding = lab_finding(lab, name);
	int set = -1;

	if (x->events->refusal)
		lab->err = *x->events->refusal;
	else
		set = lab_open(lab, &(struct probe){ .encoding = x->events->parts[0].on[lab->type] });
	pmcshim_explanation_free(x);
	if (set < 0 || measure_errors(lab, set, finding, per_round * ROUNDS))
		finding_skip(finding, lab->err.message);
	if (set >= 0)
		close(set);
}

void test_overcount(struct lab *lab)
{
	test_loop(lab, "instructions", 2);
	test_loop(lab, "branches", 1);
}
