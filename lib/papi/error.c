// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "papi/error.h"
#include "papi/layouts.h"
#include "papi/state.h"
#include "papi/version.h"

static const char *const texts[PAPI_NUM_ERRORS] = {
	[-PAPI_OK] = "No error",
	[-PAPI_EINVAL] = "Invalid argument",
	[-PAPI_ENOMEM] = "Out of memory",
	[-PAPI_ESYS] = "A system call failed",
	[-PAPI_ECMP] = "The component cannot do this",
	[-PAPI_ECLOST] = "The counts were disturbed or not taken",
	[-PAPI_EBUG] = "Internal error",
	[-PAPI_ENOEVNT] = "Event does not exist",
	[-PAPI_ECNFLCT] = "The event does not fit the free counters",
	[-PAPI_ENOTRUN] = "The event set is not running",
	[-PAPI_EISRUN] = "An event set is running",
	[-PAPI_ENOEVST] = "No such event set",
	[-PAPI_ENOTPRESET] = "Not a preset event",
	[-PAPI_ENOCNTR] = "This machine has no performance counters",
	[-PAPI_EMISC] = "Unspecified error",
	[-PAPI_EPERM] = "Permission denied",
	[-PAPI_ENOINIT] = "PAPI_library_init has not been called",
	[-PAPI_ENOCMP] = "No such component, or the event set has none yet",
	[-PAPI_ENOSUPP] = "Not supported",
	[-PAPI_ENOIMPL] = "Not implemented",
	[-PAPI_EBUF] = "The buffer is too small",
	[-PAPI_EINVAL_DOM] = "This domain cannot be counted",
	[-PAPI_EATTR] = "The event's unit mask or attribute is missing or wrong",
	[-PAPI_ECOUNT] = "Too many events",
	[-PAPI_ECOMBO] = "These unit masks cannot be counted together",
	[-PAPI_ECMP_DISABLED] = "The component is disabled",
	[-PAPI_EDELAY_INIT] = "The component is not initialised yet",
	[-PAPI_EMULPASS] = "The event needs several passes",
};

char *PAPI_strerror(int code)
{
	if (code == PAPI72_PARTIAL && !papi_version_before(7, 2))
		return "The component is partly disabled";
	return code <= 0 && code > -PAPI_NUM_ERRORS ? (char *)texts[-code] : NULL;
}

/* For a thread that has no state yet: making one is not safe in a signal handler. */
static __thread FAST_TLS int last_code;

int papi_errorf(int code, const char *format, ...)
{
	const char *verbose = secure_getenv("PMCSHIM_PAPI_VERBOSE");
	struct pmcshim_error error = { .code = code };
	int saved = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(error.message, sizeof(error.message), format, args);
	va_end(args);
	if (verbose && !strcmp(verbose, "1"))
		pmcshim_complain(*error.message ? error.message : PAPI_strerror(code));
	last_code = code;
	if (papi_self)
		papi_self->error = error;
	errno = saved;
	return code;
}

int papi_error(int code)
{
	return papi_errorf(code, "%s", "");
}

int papi_code_for(const struct pmcshim_error *err)
{
	/* The first row that fits counts. One without a reason fits any. */
	static const struct {
		int papi, code, reason;
	} rows[] = {
		{ PAPI_ECOMBO, EINVAL, PMCSHIM_REASON_MASK_COMBINATION },
		{ PAPI_EATTR, EINVAL, PMCSHIM_REASON_MASK_MISSING },
		{ PAPI_EATTR, EINVAL, PMCSHIM_REASON_EXTRA_MISSING },
		{ PAPI_EATTR, EINVAL, PMCSHIM_REASON_EXTRA_INVALID },
		{ PAPI_EATTR, EINVAL, PMCSHIM_REASON_THRESHOLD },
		{ PAPI_ENOEVNT, EINVAL, PMCSHIM_REASON_EVENT_ABSENT },
		{ PAPI_ENOEVNT, EINVAL, PMCSHIM_REASON_NO_COUNTER },
		{ PAPI_ENOSUPP, EINVAL, PMCSHIM_REASON_ERRATUM },
		{ PAPI_ENOSUPP, EINVAL, PMCSHIM_REASON_SAMPLING_ONLY },
		{ PAPI_EINVAL, ENODEV, PMCSHIM_REASON_NO_CPU },
		{ PAPI_EINVAL, EINVAL, 0 },
		{ PAPI_EINVAL, ESRCH, 0 },
		{ PAPI_ENOEVNT, ENOENT, 0 },
		{ PAPI_ENOSUPP, EOPNOTSUPP, 0 },
		{ PAPI_ECNFLCT, EBUSY, 0 },
		{ PAPI_ECNFLCT, ENOSPC, 0 },
		{ PAPI_ECOUNT, E2BIG, 0 },
		{ PAPI_EPERM, EACCES, 0 },
		{ PAPI_EPERM, EPERM, 0 },
		{ PAPI_ENOCNTR, ENODEV, 0 },
		{ PAPI_ENOMEM, ENOMEM, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (err->code == -rows[i].code && (!rows[i].reason || err->reason == rows[i].reason))
			return rows[i].papi;
	return PAPI_ESYS;
}

int papi_error_from(const struct pmcshim_error *err)
{
	struct pmcshim_error advised = *err;

	pmcshim_advise_multiplexing(&advised, "call PAPI_set_multiplex");
	errno = -err->code;
	return papi_errorf(papi_code_for(err), "%s", advised.message);
}

void PAPI_perror(const char *prefix)
{
	flockfile(stderr);
	if (prefix && *prefix)
		fprintf(stderr, "%s: ", prefix);
	fputs(PAPI_strerror(last_code), stderr);
	if (papi_self && *papi_self->error.message) {
		fputs(": ", stderr);
		pmcshim_text_put(stderr, papi_self->error.message);
	}
	fputc('\n', stderr);
	funlockfile(stderr);
}
