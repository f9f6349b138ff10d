/* SPDX-License-Identifier: MIT */
/* The fixture of the tests that set the rig's fault switches. */
#ifndef SELFTESTS_FAULTS_H
#define SELFTESTS_FAULTS_H

#include <errno.h>

#include "counting.h"
#include "harness.h"
#include "invariants.h"
#include "machine.h"
#include "rival.h"

FIXTURE(fault) {
	struct invariants invariants;
	struct subject subject;
	long watchdog;
};

FIXTURE_SETUP(fault)
{
	if (!on_rig())
		SKIP(return, "needs the rig's fault switches");
	self->watchdog = read_setting(WATCHDOG_SETTING);
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_TRUE(invariants_begin(&self->invariants));
}

/* Even after a crash, the next test finds a plain machine. */
FIXTURE_TEARDOWN_PARENT(fault)
{
	if (!on_rig())
		return;
	EXPECT_NE(NULL, rig("clear"));
	EXPECT_TRUE(set_cpu_online(1, true));
	if (access(PMCSHIM_DEVICE, F_OK))
		EXPECT_EQ(0, module_load());
	EXPECT_TRUE(invariants_wipe(&self->invariants));
	EXPECT_TRUE(write_setting(WATCHDOG_SETTING, self->watchdog));
}

/* perf puts the watchdog on a counter without asking whether that works, or is firmware's. */
#define WITHOUT_THE_WATCHDOG()	ASSERT_TRUE(write_setting(WATCHDOG_SETTING, 0))

/* The arguments after @outcome name the case, should it fail. */
#define EXPECT_INVARIANTS(outcome, ...) do {						\
	const bool held_ = invariants_hold(&self->invariants, outcome);			\
											\
	EXPECT_TRUE(held_) TH_LOG(__VA_ARGS__);						\
} while (0)

static inline const struct pmcshim_core *first_core(void)
{
	return &subjects_machine()->cores[0];
}

static inline bool is_intel(void)
{
	return first_core()->vendor == PMCSHIM_VENDOR_INTEL;
}

/* A busy host can make the module throttle a sampler. */
static inline bool is_undisturbed(const struct subject *subject, enum outcome outcome)
{
	return outcome == OUTCOME_RIGHT ||
	       (outcome == OUTCOME_FLAGGED && subject->flags == PMCSHIM_COUNT_THROTTLED);
}

#endif
