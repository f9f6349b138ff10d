// SPDX-License-Identifier: MIT
/* Each interface words the advice to multiplex in its own way. */
#include "base/error.h"
#include "harness.h"

static const char *advised(const char *message, const char *how)
{
	static struct pmcshim_error err;

	pmcshim_fail(&err, -1, "%s", message);
	pmcshim_advise_multiplexing(&err, how);
	return err.message;
}

TEST(a_way_replaces_that_of_a_lower_layer)
{
	EXPECT_STREQ("wait, allow multiplexing (-m), or stop",
		     advised("wait, allow multiplexing (a flag), or stop", "-m"));
	EXPECT_STREQ("wait, or stop", advised("wait, or stop", "-m"));
}

TEST(without_a_way_the_advice_goes)
{
	EXPECT_STREQ("wait, or stop", advised("wait, allow multiplexing (a flag), or stop", NULL));
	EXPECT_STREQ("full, now; wait", advised("full, now; wait, or allow multiplexing", NULL));
}

TEST_HARNESS_MAIN
