/* SPDX-License-Identifier: MIT */
/* An event set as data, and the table of them. One thread at a time may change a set; any may read. */
#ifndef PMCSHIM_PAPI_SET_H
#define PMCSHIM_PAPI_SET_H

#include "papi/error.h"
#include "papi/spelling.h"
#include "papi/state.h"

#define PAPI_MAX_SETS	65536

struct papi_member;

struct papi_profile {
	/* Takes each overflow in place of the handler. NULL without a profile. */
	void (*hit)(const struct papi_member *member, uintptr_t address, uint64_t excess);
	PAPI_sprofil_t *ranges;		/* the caller's; NULL stands for @only */
	PAPI_sprofil_t only;
	int nr_ranges;
	int flags;
};

struct papi_member {
	int code;
	char *name;			/* pmcshim's spelling, without @qualifiers */
	struct papi_qualifiers qualifiers;
	int nr_terms;			/* the kernel's events that it is made of */
	struct pmcshim_event term;	/* the first of them, in the default domain */
	bool takes_domain;		/* its name chose no mode, or only by u= and k= */
	bool derived;			/* needs several counters, or none */

	int threshold;			/* 0 without an overflow */
	bool by_timer;
	uint64_t deadline;		/* by timer: the count that is due next */
	struct pmcshim_sampler *sampler;
	struct pmcshim_sampler *counter;	/* @sampler, or an equal event's, or NULL */
	uint64_t base;			/* the count of @counter that reads as zero */
	struct papi_profile profile;
};

/* The counters of some consecutive members; see counters.h. */
struct papi_part {
	struct pmcshim_stopwatch watch;
	char cpu_list[12];
	struct papi_part *next;
};

struct papi_set;

/* What PAPI_start() and PAPI_stop() do for a set. */
struct papi_switches {
	int (*start)(struct papi_set *set);
	int (*stop)(struct papi_set *set, long long *values);
};

struct papi_set {
	struct papi_part first;		/* defined at the first start after a change */
	int state;			/* PAPI_RUNNING and so on */
	int lost;			/* why @last is void, or PAPI_OK */
	/*
	 * The counter page of the only part while the set runs. Otherwise a page on which every
	 * inline read fails, so that PAPI_read() need not look at @state.
	 */
	const struct pmcshim_inline_page *live;
	struct papi_switches switches;	/* count.c's fast ones, or else a copy of *@slow */
	const struct papi_switches *slow;
	struct papi_thread *runner;	/* whose running set this is or was last, or NULL */
	uint64_t last[PMCSHIM_MAX_EVENTS];	/* the counts at the latest stop */

	int handle;
	bool bound;			/* to the component: the defaults have been copied */
	int domain, granularity, inherit;
	PAPI_multiplex_option_t multiplex;
	pid_t tid;
	unsigned int cpu;

	PAPI_overflow_handler_t handler;
	pid_t timer_pid;		/* the process that @timer exists in, or 0 */
	timer_t timer;

	int nr_members;
	struct papi_member members[PMCSHIM_MAX_EVENTS];
};

#define for_each_member(member, set) \
	for (struct papi_member *member = (set)->members; \
	     member < (set)->members + (set)->nr_members; member++)

extern HIDDEN struct papi_set *papi_sets[PAPI_MAX_SETS];
extern HIDDEN const struct pmcshim_inline_page papi_shut_gates;

static inline struct papi_set *papi_set_find(int handle)
{
	return (unsigned int)handle < PAPI_MAX_SETS ? papi_sets[handle] : NULL;
}

#define PAPI_NEED_BOUND		(1 << 0)
#define PAPI_NEED_STOPPED	(1 << 1)

/* Find a set in the state that @needs asks for, or keep and return the error. */
int papi_set_get(int handle, int needs, struct papi_set **set);
/* The member that has @code, or NULL. */
struct papi_member *papi_set_member(struct papi_set *set, int code);
/* Send every call on @set through all the checks, until its next start. */
void papi_set_use_slow_paths(struct papi_set *set);
/*
 * An event list of @n @members in @domain; the caller frees it. NULL without memory. A member that
 * a sampler counts is task-clock there, which takes no counter and keeps the others in order.
 */
char *papi_members_spell(const struct papi_member *members, int n, int domain);

#endif
