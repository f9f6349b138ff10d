/* SPDX-License-Identifier: MIT */
/* A caller's options, checked and with the defaults filled in. */
#ifndef PMCSHIM_CORE_REQUEST_H
#define PMCSHIM_CORE_REQUEST_H

#include "core/cpus.h"

struct pmcshim_request {
	unsigned int flags;		/* PMCSHIM_OPEN_* */
	enum pmcshim_backend backend;	/* $PMCSHIM_BACKEND has been applied */
	enum pmcshim_target target;
	int pid;			/* 0 for the caller, however it was named */
	bool has_cpus;			/* else a CPU set is of every CPU */
	struct pmcshim_cpus cpus;
};

/* @options may be NULL. */
int pmcshim_request_parse(struct pmcshim_request *request, const struct pmcshim_options *options,
			  struct pmcshim_error *err);

#endif
