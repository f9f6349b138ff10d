/* SPDX-License-Identifier: MIT */
/* The fixture of the tests that count beside perf and the NMI watchdog. */
#ifndef SELFTESTS_SHARING_H
#define SELFTESTS_SHARING_H

#include <errno.h>

#include "counting.h"
#include "harness.h"
#include "machine.h"
#include "rival.h"

#define ROUNDS		20000ULL

FIXTURE(shared) {
	struct pmcshim_options options;
	struct pmcshim_error err;
	struct pmcshim_set *set;
	long watchdog;
};

FIXTURE_SETUP(shared)
{
	if (geteuid())
		SKIP(return, "needs root");
	self->options.size = sizeof(self->options);
	self->options.backend = PMCSHIM_BACKEND_MODULE;
	self->watchdog = read_setting(WATCHDOG_SETTING);
	ASSERT_TRUE(module_becomes_idle());
}

/* Even after a crash, the next test finds the machine as this one did. */
FIXTURE_TEARDOWN_PARENT(shared)
{
	if (geteuid())
		return;
	EXPECT_TRUE(module_becomes_idle());
	EXPECT_TRUE(write_setting(WATCHDOG_SETTING, self->watchdog));
}

#define OPEN(events) do {								\
	self->set = open_set(events, &self->options);					\
	ASSERT_NE(NULL, self->set);							\
} while (0)

/* Would the set's next read of @n events be inline? A system call mends a gate that perf shut. */
static inline bool reads_inline(struct pmcshim_set *set, size_t n)
{
	uint64_t values[PMCSHIM_MAX_EVENTS];

	for (int tries = 0; tries < 10 && !pmcshim_read(set, values, n); tries++)
		if (pmcshim_inline_try(set, pmcshim_thread_key, values, n))
			return true;
	return false;
}

/* The RDPMC index of the set's event @i. */
static inline uint32_t counter_of(const struct pmcshim_set *set, size_t i)
{
	return __atomic_load_n(&((const struct pmcshim_inline_page *)set)->event[i].index,
			       __ATOMIC_RELAXED);
}

#endif
