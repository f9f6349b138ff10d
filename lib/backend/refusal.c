// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "backend/refusal.h"

int pmcshim_refuse(struct pmcshim_error *err, int code, enum pmcshim_reason reason,
		   const struct pmcshim_program *program, int event, const char *format, ...)
{
	int formula = pmcshim_formula_of(program, event);
	char text[sizeof(err->message)];
	va_list args;

	if (!err)
		return code;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (formula < 0)
		pmcshim_fail(err, code, "%s", text);
	else
		pmcshim_fail(err, code, "%.200s: %s", program->formulas[formula].name, text);
	err->event = formula;
	err->reason = reason;
	return code;
}

void pmcshim_explain_both(struct pmcshim_error *err, const struct pmcshim_error *module,
			  enum pmcshim_target target)
{
	struct pmcshim_error perf = *err;

	/* To join the device's group would not be enough for whole CPUs. */
	if (module->code == -EACCES && perf.code == -EACCES && !module->reason &&
	    target == PMCSHIM_TARGET_CPUS)
		return;
	/* Both lack the same counters. */
	if (module->reason == PMCSHIM_REASON_PERF_OWNS_PMU && perf.code == -EBUSY) {
		*err = *module;
		return;
	}
	if (module->code == -ENODEV || (perf.code != -EACCES && perf.code != -EBUSY &&
					perf.code != -ENOSYS && perf.code != -EOPNOTSUPP))
		return;
	pmcshim_fail(err, perf.code, "%s. Without the module: %s", module->message, perf.message);
	err->event = perf.event;
	err->reason = perf.reason;
	if (!perf.reason && perf.code == -EACCES && module->reason == PMCSHIM_REASON_DENIED_TASK)
		err->reason = module->reason;
}
