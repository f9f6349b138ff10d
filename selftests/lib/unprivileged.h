/* SPDX-License-Identifier: MIT */
/* What the tests of the access rules share. They start as root, and give that up. */
#ifndef SELFTESTS_UNPRIVILEGED_H
#define SELFTESTS_UNPRIVILEGED_H

#include <errno.h>
#include <linux/capability.h>

#include "counting.h"
#include "harness.h"
#include "machine.h"
#include "subject.h"

#define CAP_BIT(cap)	(1ULL << (cap))

/* For a fixture's set-up. The rig always has a PMU to give, so it never skips. */
static inline void need_root_and_the_pmu(struct __test_metadata *_metadata)
{
	if (geteuid())
		SKIP(return, "needs root, to become other users");
	if (!on_rig() && (!subjects_init() || subject_life(KIND_THREAD) == OUTCOME_ERROR))
		SKIP(return, "needs the module");
	ASSERT_TRUE(subjects_init());
}

#define EXPECT_REFUSED(subject, error, why) do {					\
	EXPECT_EQ(-(error), subject_create(subject));					\
	EXPECT_EQ(PMCSHIM_REASON_##why, (subject)->create.refusal.reason);		\
	subject_close(subject);								\
} while (0)

#define EXPECT_ACCEPTED(subject) do {							\
	EXPECT_EQ(0, subject_create(subject));						\
	subject_close(subject);								\
} while (0)

#endif
