/* SPDX-License-Identifier: MIT */
/* The machine that events are encoded for: this one, or any by name. */
#ifndef PMCSHIM_EVENTS_MACHINE_MACHINE_H
#define PMCSHIM_EVENTS_MACHINE_MACHINE_H

#include "base/error.h"
#include "events/syntax/selector.h"

struct pmcshim_machine {
	unsigned int nr_types;		/* 0 without a PMU */
	const char *no_pmu;		/* then, why */
	bool named;			/* it is not this one, so nothing is known of its kernel */
	struct pmcshim_pmu types[PMCSHIM_MAX_CORE_TYPES];
	unsigned int nr_cpu_ids;	/* if the module has described it */
};

static inline unsigned int next_type(unsigned int types, unsigned int type)
{
	while (type < PMCSHIM_MAX_CORE_TYPES && !(types >> type & 1))
		type++;
	return type;
}

/* @types has a bit for each core type to visit. */
#define for_each_type(type, types) \
	for (unsigned int type = next_type(types, 0); type < PMCSHIM_MAX_CORE_TYPES; \
	     type = next_type(types, type + 1))

static inline unsigned int all_types(const struct pmcshim_machine *machine)
{
	return (1U << machine->nr_types) - 1;
}

/* This machine, from CPUID on each core type; needs no module. Cached, and thread-safe. */
const struct pmcshim_machine *pmcshim_machine_host(void);
/* The same from the module. Faults count only while it has sets: it tests its counters anew. */
void pmcshim_machine_from_info(struct pmcshim_machine *machine, const struct pmcshim_ioc_info *info);
/* Any machine, by a libpfm4 PMU name or a rig profile. */
int pmcshim_machine_named(struct pmcshim_machine *machine, const char *name,
			  struct pmcshim_error *err);

/* A core type, or the machine if @type is -1, as a message calls it. */
#define TITLE_SIZE	160
const char *pmcshim_machine_title(char buffer[TITLE_SIZE], const struct pmcshim_machine *machine,
				  int type);
#define title_of(machine, type)	pmcshim_machine_title((char[TITLE_SIZE]) { 0 }, machine, type)
/* The core type's PMU as perf names it: "cpu", "cpu_core", "cpu_atom" or "cpu_lowpower". */
const char *pmcshim_machine_pmu(const struct pmcshim_machine *machine, unsigned int type);

#endif
