/* SPDX-License-Identifier: MIT */
/* Putting a back end's refusal into words, and deciding what to try next. */
#ifndef PMCSHIM_BACKEND_REFUSAL_H
#define PMCSHIM_BACKEND_REFUSAL_H

#include "base/error.h"
#include "events/encode/compile.h"

/*
 * Fill in @err with @reason and a sentence, led by the name of the kernel's event @event of
 * @program if that is not -1. Returns @code.
 */
int pmcshim_refuse(struct pmcshim_error *err, int code, enum pmcshim_reason reason,
		   const struct pmcshim_program *program, int event, const char *format, ...)
	__attribute__((format(printf, 6, 7)));

static inline bool pmcshim_lacks_slots(const struct pmcshim_error *err)
{
	return err->reason == PMCSHIM_REASON_PERF_OWNS_PMU || err->reason == PMCSHIM_REASON_NO_LOCK;
}

/* The module lets a user watch only descendants; perf_event, any process that ptrace could. */
static inline bool pmcshim_perf_may_serve(const struct pmcshim_error *err)
{
	return pmcshim_lacks_slots(err) || err->reason == PMCSHIM_REASON_DENIED_TASK;
}

static inline bool pmcshim_lacks_kernel_mode(const struct pmcshim_error *err)
{
	return err->reason == PMCSHIM_REASON_DENIED_KERNEL ||
	       err->reason == PMCSHIM_REASON_LOCKDOWN;
}

/* Both back ends have refused. If the module might serve, add its reason to perf_event's @err. */
void pmcshim_explain_both(struct pmcshim_error *err, const struct pmcshim_error *module,
			  enum pmcshim_target target);

#endif
