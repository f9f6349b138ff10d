// SPDX-License-Identifier: MIT
/* The stock NMI watchdog works on the rig, and reports nothing but real lockups. */
#include <errno.h>

#include "counting.h"
#include "harness.h"
#include "lockup.h"
#include "machine.h"

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

FIXTURE(watchdog) {
	long was_on;
};

FIXTURE_SETUP(watchdog)
{
	self->was_on = read_setting(WATCHDOG);
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_TRUE(write_setting(WATCHDOG, 1));
}

FIXTURE_TEARDOWN_PARENT(watchdog)
{
	EXPECT_NE(NULL, rig("clear"));
	EXPECT_TRUE(write_setting(WATCHDOG, self->was_on));
}

TEST_F(watchdog, reports_a_lockup)
{
	EXPECT_EQ(0, lock_up_until_reported());
}

TEST_F(watchdog, cannot_with_a_dead_counter)
{
	ASSERT_NE(NULL, rig("set frozen=all"));
	EXPECT_EQ(-ETIME, lock_up_until_reported());
}

/* Were its cycles multiplied too, NMIs would keep the timer out, and a report fail the boot. */
TEST_F(watchdog, keeps_its_pace_under_a_multiplier)
{
	ASSERT_NE(NULL, rig("set multiplier=0x40000000"));
	ASSERT_NE(NULL, rig("forget"));
	run_loop(1000000);
	EXPECT_LT(rig_accesses(), 100);
}

TEST_HARNESS_MAIN
