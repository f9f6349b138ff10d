/* SPDX-License-Identifier: MIT */
/*
 * PAPI_overflow(). An event overflows on a sampling counter, which also counts it; or, if the
 * caller asks, a timer on the thread's CPU time compares its count.
 */
#ifndef PMCSHIM_PAPI_OVERFLOW_H
#define PMCSHIM_PAPI_OVERFLOW_H

#include "papi/set.h"

/* Take the counters and the timer for the overflows, then let them fire. */
int papi_overflow_open(struct papi_set *set);
int papi_overflow_enable(struct papi_set *set);
/* Returns PAPI_ECLOST if overflows were dropped. */
int papi_overflow_disable(struct papi_set *set);
void papi_overflow_close(struct papi_set *set);
int papi_overflow_set(struct papi_set *set, struct papi_member *member, int threshold,
		      bool by_timer);
/* The member for an overflow call, if the set can have overflows. */
int papi_overflow_target(int handle, int code, int threshold, struct papi_set **set,
			 struct papi_member **member);

#endif
