/* SPDX-License-Identifier: MIT */
/* A caller's options, checked and with the defaults filled in. */
#ifndef PMCSHIM_BACKEND_REQUEST_H
#define PMCSHIM_BACKEND_REQUEST_H

#include "base/cpus.h"

/* A public struct that claims to be longer has a size that was never set. */
#define PMCSHIM_MAX_STRUCT_SIZE	4096

/*
 * A flag of the options that only the PAPI layer uses: count a thread only while it runs on the
 * CPU in @cpus. It needs the perf back end, and an exact set without children.
 */
#define PMCSHIM_OPEN_ONE_CPU	(1U << 24)

struct pmcshim_request {
	unsigned int flags;		/* PMCSHIM_OPEN_* */
	enum pmcshim_backend backend;	/* $PMCSHIM_BACKEND has been applied */
	enum pmcshim_target target;
	int pid;			/* 0 for the caller, however it was named */
	/* A cgroup's set is one of CPUs, which counts only while the cgroup runs. */
	bool has_cgroup;
	int cgroup;			/* the descriptor of its directory */
	bool has_cpus;			/* else a CPU set is of every CPU */
	struct pmcshim_cpus cpus;
};

/* @options is a struct @type, which starts with its size. What lies beyond @known must be 0. */
int pmcshim_check_options_size(const void *options, size_t known, const char *type,
			       struct pmcshim_error *err);

/* @options may be NULL. */
int pmcshim_request_parse(struct pmcshim_request *request, const struct pmcshim_options *options,
			  struct pmcshim_error *err);

#endif
