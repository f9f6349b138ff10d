// SPDX-License-Identifier: MIT
/* Where samples land: the skid of an overflow, and the evenness of IBS. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-sample.h>

#include "cmd/quirks/experiments.h"
#include "measure/loops.h"
#include "util/memory.h"
#include "util/text.h"

#define SKID_SAMPLES	15
#define SKID_TRIES	(4 * SKID_SAMPLES)

#define IBS_PERIOD	4096
#define IBS_JITTER	1024
#define IBS_BATCH	50000	/* rounds */
#define IBS_TRIES	500
/* A fair share is then 400, and chance moves it by 5%: the limit is five times that. */
#define IBS_SAMPLES	2400
#define IBS_LIMIT	25	/* per cent */

static const char *const loads[] = {
	workload_load0, workload_load1, workload_load2,
	workload_load3, workload_load4, workload_load5,
};

struct trial {
	const char *event;
	uint64_t period;
	uint32_t jitter;
	void (*workload)(uint64_t rounds);
	uint64_t rounds;
	unsigned int tries;
	unsigned int wanted;
	/* Note a sample at @ip, and return whether it was in the workload. */
	bool (*take)(struct trial *trial, uint64_t ip);

	unsigned int taken;
	uint64_t slots[SKID_SAMPLES];
};

_Static_assert(ARRAY_SIZE(loads) <= SKID_SAMPLES, "a trial needs a slot for each load");

static int drain(struct pmcshim_sampler *sampler, struct trial *trial)
{
	const struct pmcshim_entry *entry;
	int ret;

	while ((ret = pmcshim_sampler_next(sampler, &entry)) > 0)
		if (entry->type == PMCSHIM_ENTRY_SAMPLE && trial->taken < trial->wanted)
			trial->taken += trial->take(trial, entry->sample.ip);
	return ret;
}

/* Returns whether the trial got its samples; if not, @finding says why. */
static bool run_trial(struct lab *lab, struct finding *finding, struct trial *trial)
{
	struct pmcshim_sampler_options options = {
		.size = sizeof(options),
		.flags = PMCSHIM_OPEN_USER_DEFAULT,
		.backend = PMCSHIM_BACKEND_MODULE,
		.period = trial->period,
		.jitter = trial->jitter,
	};
	struct pmcshim_sampler *sampler;
	int ret = 0;

	if (pmcshim_sampler_open(&sampler, trial->event, &options, &lab->err)) {
		finding_skip(finding, lab->err.message);
		return false;
	}
	for (unsigned int i = 0; i < trial->tries && trial->taken < trial->wanted && !ret; i++) {
		trial->workload(trial->rounds);
		ret = drain(sampler, trial);
	}
	pmcshim_sampler_close(sampler);

	finding_figure(finding, "samples", trial->taken);
	if (ret)
		finding_skip(finding, strerror(-ret));
	else if (!trial->taken)
		finding_result(finding, "no-samples", "samples", "the workload got no interrupt");
	else if (trial->taken < trial->wanted)
		finding_inconclusive(finding, "too few samples fell in the workload");
	return !ret && trial->taken == trial->wanted;
}

/* The branch that overflows leads to the top of the sled, so the offset is the skid. */
static bool take_skid(struct trial *trial, uint64_t ip)
{
	uint64_t offset = ip - (uintptr_t)workload_sled;

	/* The round ends with dec, of three bytes, and the branch. */
	if (offset > WORKLOAD_SLED + 3)
		return false;
	trial->slots[trial->taken] = offset == WORKLOAD_SLED + 3 ? 0 : offset;
	return true;
}

void test_skid(struct lab *lab)
{
	struct finding *finding = lab_finding(lab, "branches");
	struct trial trial = {
		.event = "branches",
		.period = PMCSHIM_MIN_PERIOD,
		.workload = workload_sled,
		.rounds = 2ULL * PMCSHIM_MIN_PERIOD,
		.tries = SKID_TRIES,
		.wanted = SKID_SAMPLES,
		.take = take_skid,
	};
	uint64_t median, most;

	if (!run_trial(lab, finding, &trial))
		return;
	qsort(trial.slots, SKID_SAMPLES, sizeof(*trial.slots), compare_u64);
	median = trial.slots[SKID_SAMPLES / 2];
	most = trial.slots[SKID_SAMPLES - 1];
	finding_figure(finding, "min", (int64_t)trial.slots[0]);
	finding_figure(finding, "median", (int64_t)median);
	finding_figure(finding, "max", (int64_t)most);
	finding_result(finding, median ? "skids" : "none", NULL,
		       "instructions from overflow to sample: median %" PRIu64 ", most %" PRIu64,
		       median, most);
}

static bool take_load(struct trial *trial, uint64_t ip)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (ip == (uintptr_t)loads[i]) {
			trial->slots[i]++;
			return true;
		}
	}
	return false;
}

static void test_evenness(struct lab *lab, const char *event, const char *expected)
{
	const int64_t fair = IBS_SAMPLES / ARRAY_SIZE(loads);
	struct finding *finding = lab_finding(lab, event);
	struct trial trial = {
		.event = event,
		.period = IBS_PERIOD,
		.jitter = IBS_JITTER,
		.workload = workload_loads,
		.rounds = IBS_BATCH,
		.tries = IBS_TRIES,
		.wanted = IBS_SAMPLES,
		.take = take_load,
	};
	int64_t least = INT64_MAX, most = 0;

	if (!run_trial(lab, finding, &trial))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		int64_t percent = 100 * (int64_t)trial.slots[i] / fair;

		finding_figure(finding, textf("load%zu", i), (int64_t)trial.slots[i]);
		least = percent < least ? percent : least;
		most = percent > most ? percent : most;
	}
	finding_result(finding,
		       least >= 100 - IBS_LIMIT && most <= 100 + IBS_LIMIT ? "even" : "uneven",
		       expected, "equal loads got %" PRId64 "%% to %" PRId64 "%% of a fair share",
		       least, most);
}

void test_ibs(struct lab *lab)
{
	if (lab->pmu->core.vendor != AMD)
		return;
	test_evenness(lab, "ibs_op/cnt_ctl=1/", "even");
	test_evenness(lab, "ibs_op/cnt_ctl=0/", NULL);
}
