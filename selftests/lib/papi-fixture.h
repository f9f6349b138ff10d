/* SPDX-License-Identifier: MIT */
/* An empty event set, and ways to fill it, for the tests of PAPI's low-level calls. */
#ifndef SELFTESTS_PAPI_FIXTURE_H
#define SELFTESTS_PAPI_FIXTURE_H

#include <papi.h>

#include "harness.h"

#define CALLS	2000	/* more than the instructions of a few calls */

FIXTURE(papi) {
	int set;
};

FIXTURE_SETUP(papi)
{
	self->set = PAPI_NULL;
	ASSERT_EQ(PAPI_ENOINIT, PAPI_create_eventset(&self->set));
	ASSERT_EQ(PAPI_EINVAL, PAPI_library_init(PAPI_VERSION_NUMBER(5, 7, 0, 0)));
	ASSERT_EQ(PAPI_VER_CURRENT, PAPI_library_init(PAPI_VER_CURRENT));
	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&self->set));
	ASSERT_EQ(PAPI_OK, PAPI_assign_eventset_component(self->set, 0));
}

FIXTURE_TEARDOWN(papi)
{
	PAPI_shutdown();
	EXPECT_EQ(PAPI_ENOEVST, PAPI_num_events(self->set));
}

/* An event for a general counter: cycles in which at least @n instructions retired. */
static inline int add_distinct(int set, int n)
{
	char name[32];

	snprintf(name, sizeof(name), "r%x", n << 24 | 0xc0);
	return PAPI_add_named_event(set, name);
}

/* Returns how many events it took. */
static inline int fill(int set)
{
	int n = PAPI_add_event(set, PAPI_BR_INS) ? 0 : 1;

	while (n && n < 32 && !add_distinct(set, n))
		n++;
	return n;
}

#endif
