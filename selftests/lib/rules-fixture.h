/* SPDX-License-Identifier: MIT */
/* CPUs, rulings and seeded numbers for the tests of kmod/rules. */
#ifndef SELFTESTS_RULES_FIXTURE_H
#define SELFTESTS_RULES_FIXTURE_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "rules/rules.h"

#define FIXED(i)	(1ULL << (PMCSHIM_FIXED_BASE + (i)))

static inline struct pmcshim_pmu cpu_named(const char *name)
{
	struct pmcshim_pmu pmu;

	for (unsigned int i = 0; pmcshim_pmu_example(&pmu, i); i++)
		if (!strcmp(pmcshim_pmu_name(&pmu), name))
			return pmu;
	errx(1, "the tables have no model %s", name);
}

static inline struct pmcshim_ruling rule(const struct pmcshim_pmu *pmu, __u64 config, __u64 extra)
{
	struct pmcshim_encoding encoding = { config, extra };
	struct pmcshim_ruling ruling;

	pmcshim_rule(pmu, &encoding, &ruling);
	return ruling;
}

/* A number below @limit, from a sequence that @seed fixes. */
static inline __u32 draw(unsigned short seed[3], __u64 limit)
{
	return (__u32)jrand48(seed) * limit >> 32;
}

#endif
