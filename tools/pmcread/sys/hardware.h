/* SPDX-License-Identifier: MIT */
/* The PMU, and words for its parts. A const string lasts until pmcread ends. */
#ifndef PMCREAD_SYS_HARDWARE_H
#define PMCREAD_SYS_HARDWARE_H

#include <pmcshim-control.h>
#include <pmcshim-events.h>

#include "base/cpus.h"
#include "util/message.h"

#define GENERAL_COUNTERS_MASK	((1ULL << PMCSHIM_FIXED_BASE) - 1)

/* The first counter of @mask from @from on, or 64. */
static inline unsigned int next_counter(uint64_t mask, unsigned int from)
{
	return from < 64 && mask >> from ? from + __builtin_ctzll(mask >> from) : 64;
}

#define for_each_counter(counter, mask) \
	for (unsigned int counter = next_counter(mask, 0); counter < 64; \
	     counter = next_counter(mask, counter + 1))

static inline uint64_t usable_counters(const struct pmcshim_core *core)
{
	return core->counters & ~(core->foreign | core->broken);
}

/* This machine as the module last saw it, faults included. */
struct hardware {
	struct pmcshim_control *control;
	const struct pmcshim_control_pmu *module;	/* NULL without the module */
	struct pmcshim_processor *processor;
	unsigned int nr_types;				/* 0 without a PMU */
};

/* Fails without the module, and then describes the machine from CPUID. Close it either way. */
int hardware_open(struct hardware *hardware, struct pmcshim_error *err);
void hardware_close(struct hardware *hardware);

/* pmcshim_processor_open() and pmcshim_explain(), or die. */
struct pmcshim_processor *open_processor(const char *name);
struct pmcshim_explanation *explain_events(const struct pmcshim_processor *processor,
					   const char *events, unsigned int flags);
/* pmcshim_open(), or NULL. @err may be NULL. */
struct pmcshim_set *open_set(const char *events, enum pmcshim_backend backend, unsigned int flags,
			     struct pmcshim_error *err);
/* The same, but closes the set at once. */
bool can_open(const char *events, enum pmcshim_backend backend, unsigned int flags,
	      struct pmcshim_error *err);

/* Die if @ret, from a call that reads counts, is an error. */
void check_read(int ret);
/* Die of a failure to count. If the machine has no PMU, say where to find one. */
void die_pointing_to_rig(const struct pmcshim_error *err) NO_RETURN;

/* "pmc0-3,fixed1", or "none". */
const char *format_counters(uint64_t mask);
/* "pmc0-pmc3, fixed1", as the library's messages have it; or "". */
const char *format_counters_in_full(uint64_t mask);
/* "0,2-3", from a bitmap of the module's. The caller frees it. */
char *format_cpus(const uint64_t bits[PMCSHIM_MAX_CPUS / 64]);
/* "Nehalem (Intel family 0x6 model 0x1a stepping 5)". */
const char *format_core_type(const struct pmcshim_core_type *type);
/* The event's name on core type @type if it has one, else its raw spelling. */
const char *format_encoding(const struct pmcshim_processor *processor, unsigned int type,
			    const struct pmcshim_encoding *encoding);

#endif
