/* SPDX-License-Identifier: MIT */
#ifndef PMCSHIM_BASE_ERROR_H
#define PMCSHIM_BASE_ERROR_H

#include <errno.h>

#include <pmcshim.h>

#include "base/compiler.h"

#define PMCSHIM_NOT_LOADED \
	"the pmcshim module is not loaded: run `sudo modprobe pmcshim`, or `sudo insmod build/pmcshim.ko` in the source tree"

/* Fill in @err, which may be NULL, and return @code, a negative errno. */
int pmcshim_fail(struct pmcshim_error *err, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

static inline int pmcshim_no_memory(struct pmcshim_error *err)
{
	pmcshim_fail(err, -ENOMEM, "out of memory");
	return -ENOMEM;
}

/* Add @reason, an enum pmcshim_reason, to the failure in @err. Returns @code. */
static inline int pmcshim_with_reason(int code, int reason, struct pmcshim_error *err)
{
	if (err)
		err->reason = reason;
	return code;
}

/*
 * When events do not fit, the message advises to "allow multiplexing". How to do that depends on
 * the interface that the reader uses, so each adds its own way: @how goes in parentheses after that
 * advice, in place of a lower layer's. An interface that has no way passes NULL, which takes the
 * advice out. @err may be NULL.
 */
void pmcshim_advise_multiplexing(struct pmcshim_error *err, const char *how);

#endif
