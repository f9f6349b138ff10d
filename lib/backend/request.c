// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/request.h"
#include "base/error.h"
#include "base/names.h"

#define KNOWN_FLAGS		((PMCSHIM_OPEN_TENDED * 2 - 1) | PMCSHIM_OPEN_ONE_CPU)

int pmcshim_check_options_size(const void *options, size_t known, const char *type,
			       struct pmcshim_error *err)
{
	const unsigned char *bytes = options;
	uint32_t size = *(const uint32_t *)options;

	if (size < known || size > PMCSHIM_MAX_STRUCT_SIZE)
		return pmcshim_fail(err, -EINVAL, "options.size is %u: set it to sizeof(struct %s)",
				    size, type);
	for (size_t i = known; i < size; i++)
		if (bytes[i])
			return pmcshim_fail(err, -E2BIG,
					    "the options use a field that libpmcshim %s lacks: upgrade it",
					    PACKAGE_VERSION);
	return 0;
}

/* Only a pinned perf event tells a wait for a counter from time on another CPU. */
static bool suits_one_cpu(const struct pmcshim_options *options)
{
	return options->cpus && options->target == PMCSHIM_TARGET_THREAD &&
	       options->backend == PMCSHIM_BACKEND_PERF && options->flags & PMCSHIM_OPEN_NO_RDPMC &&
	       !(options->flags & (PMCSHIM_OPEN_CHILDREN | PMCSHIM_OPEN_MULTIPLEX));
}

static const char *find_mistake(const struct pmcshim_options *options)
{
	if (options->flags & ~KNOWN_FLAGS)
		return "flags has a bit that is no PMCSHIM_OPEN_* of this version";
	if (options->reserved)
		return "reserved must be 0";
	if (options->backend > PMCSHIM_BACKEND_PERF)
		return "backend must be a PMCSHIM_BACKEND_*";
	if (options->target > PMCSHIM_TARGET_CGROUP)
		return "target must be a PMCSHIM_TARGET_*";
	if (options->pid < 0)
		return "pid is negative: use 0 for the caller, or PMCSHIM_TARGET_CPUS for all";
	if (options->flags & PMCSHIM_OPEN_ONE_CPU)
		return suits_one_cpu(options) ? NULL : "flags has a bit that is not for programs";
	if (options->target < PMCSHIM_TARGET_CPUS)
		return options->cpus ? "cpus needs PMCSHIM_TARGET_CPUS" : NULL;
	if (options->pid && options->target == PMCSHIM_TARGET_CPUS)
		return "pid must be 0 with PMCSHIM_TARGET_CPUS";
	if (options->flags & (PMCSHIM_OPEN_ON_EXEC | PMCSHIM_OPEN_CHILDREN))
		return "flags: ON_EXEC and CHILDREN need a thread or a process as the target";
	return NULL;
}

static int backend_from_environment(enum pmcshim_backend *backend, struct pmcshim_error *err)
{
	const char *name = secure_getenv("PMCSHIM_BACKEND") ?: "";

	for (*backend = PMCSHIM_BACKEND_AUTO; backend_name(*backend); ++*backend)
		if (!*name || !strcmp(name, backend_name(*backend)))
			return 0;
	return pmcshim_fail(err, -EINVAL,
			    "PMCSHIM_BACKEND is '%.100s': set it to auto, module or perf", name);
}

int pmcshim_request_parse(struct pmcshim_request *request, const struct pmcshim_options *options,
			  struct pmcshim_error *err)
{
	static const struct pmcshim_options defaults = { .size = sizeof(defaults) };
	const char *mistake;
	int ret;

	if (!options)
		options = &defaults;
	ret = pmcshim_check_options_size(options, sizeof(*options), "pmcshim_options", err);
	if (ret)
		return ret;
	mistake = find_mistake(options);
	if (mistake)
		return pmcshim_fail(err, -EINVAL, "options.%s", mistake);

	*request = (struct pmcshim_request){
		.flags = options->flags,
		.backend = options->backend,
		.target = options->target,
		.pid = options->pid,
		.has_cpus = options->cpus,
	};
	if (options->target == PMCSHIM_TARGET_CGROUP) {
		request->target = PMCSHIM_TARGET_CPUS;
		request->has_cgroup = true;
		request->cgroup = options->pid;
		request->pid = 0;
	}
	if (request->pid &&
	    request->pid == (request->target == PMCSHIM_TARGET_THREAD ? gettid() : getpid()))
		request->pid = 0;
	if (options->cpus) {
		ret = pmcshim_cpus_parse(&request->cpus, options->cpus, err);
		if (ret)
			return ret;
	}
	return request->backend ? 0 : backend_from_environment(&request->backend, err);
}
