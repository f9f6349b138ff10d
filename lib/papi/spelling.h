/* SPDX-License-Identifier: MIT */
/*
 * PAPI's event strings. They are libpfm4's, with qualifiers for perf_event that PAPI obeys,
 * overrides or ignores. This turns one into pmcshim's spelling of the same count.
 */
#ifndef PMCSHIM_PAPI_SPELLING_H
#define PMCSHIM_PAPI_SPELLING_H

#include <stdbool.h>

#include <papi/papi.h>

#include "base/error.h"

/* What a string says that pmcshim's spelling cannot. All zeros is nothing. */
struct papi_qualifiers {
	int domains_on, domains_off;	/* by u= and k=; the set's domain decides the others */
	bool has_cpu;
	int cpu;
};

struct papi_spelling {
	char event[PAPI_HUGE_STR_LEN];
	struct papi_qualifiers qualifiers;
};

/* It does not check that the event exists. */
int papi_spelling_parse(struct papi_spelling *spelling, const char *text,
			struct pmcshim_error *err);
/* Add @qualifiers to the string in @buffer, in PAPI's form. */
void papi_qualifiers_print(char *buffer, size_t size, const struct papi_qualifiers *qualifiers);
/* The modifiers that make an event count in @domain, as far as @qualifiers leave that open. */
const char *papi_qualifiers_modes(const struct papi_qualifiers *qualifiers, int domain);

/* What an event with @qualifiers counts, in a set of @domain. */
static inline int papi_qualifiers_domain(const struct papi_qualifiers *qualifiers, int domain)
{
	return (domain | qualifiers->domains_on) & ~qualifiers->domains_off;
}

static inline bool papi_qualifiers_name_modes(const struct papi_qualifiers *qualifiers)
{
	return qualifiers->domains_on || qualifiers->domains_off;
}

#endif
