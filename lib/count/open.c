// SPDX-License-Identifier: MIT
/* Opening and closing a set, and choosing its back end. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/module/module_set.h"
#include "backend/package_set.h"
#include "backend/perf/perf_set.h"
#include "backend/refusal.h"
#include "backend/values.h"
#include "base/error.h"
#include "count/program_cache.h"

#define HOW_TO_MULTIPLEX	"open the set with PMCSHIM_OPEN_MULTIPLEX"

/* Returns 0 once the keys have run out; the thread then reads by system call. */
static uint32_t claim_key(void)
{
	static uint64_t last;

	if (pmcshim_thread_key == PMCSHIM_NO_KEY) {
		uint64_t key = __atomic_add_fetch(&last, 2, __ATOMIC_RELAXED);

		if ((key | 1) >= PMCSHIM_NO_KEY)
			return 0;
		pmcshim_thread_key = key;
	}
	return pmcshim_thread_key;
}

static bool may_use_rdpmc(const struct pmcshim_program *program,
			  const struct pmcshim_request *request)
{
	if (request->target != PMCSHIM_TARGET_THREAD || request->pid ||
	    program->nr_events > PMCSHIM_PAGE_EVENTS ||
	    request->flags & (PMCSHIM_OPEN_NO_RDPMC | PMCSHIM_OPEN_ON_EXEC |
			      PMCSHIM_OPEN_CHILDREN | PMCSHIM_OPEN_MULTIPLEX))
		return false;
	for (unsigned int i = 0; i < program->nr_events; i++)
		if (program->events[i].type != PMCSHIM_EVENT_HARDWARE)
			return false;
	return true;
}

static bool is_direct(const struct pmcshim_program *program)
{
	for (unsigned int i = 0; i < program->nr_formulas; i++) {
		const struct pmcshim_formula *formula = &program->formulas[i];

		if (formula->nr_terms != 1 || formula->terms[0].event != i ||
		    formula->terms[0].weight != 1 || formula->package)
			return false;
	}
	return program->nr_formulas == program->nr_events;
}

/* Take kernel mode from the events that did not ask for it. Returns whether any had it. */
static bool drop_kernel_mode(struct pmcshim_program *program)
{
	bool dropped = false;

	for (unsigned int i = 0; i < program->nr_formulas; i++) {
		const struct pmcshim_formula *formula = &program->formulas[i];

		for (unsigned int t = 0; t < formula->nr_terms && !formula->explicit_mode; t++) {
			struct pmcshim_event *event = &program->events[formula->terms[t].event];

			dropped |= event->flags & PMCSHIM_EVENT_KERNEL;
			event->flags &= ~PMCSHIM_EVENT_KERNEL;
		}
	}
	return dropped;
}

static int start_program(struct pmcshim_set *set, const struct pmcshim_machine *machine,
			 const struct pmcshim_program *program, const struct pmcshim_request *request,
			 struct pmcshim_error *err)
{
	int ret;

	memcpy(&set->program, program, offsetof(struct pmcshim_program, events[program->nr_events]));
	set->by_syscall = pmcshim_read_in_full;
	pmcshim_set_reader(set, pmcshim_read_any);
	set->direct = is_direct(&set->program);
	if (may_use_rdpmc(&set->program, request))
		set->owner_key = claim_key();

	ret = set->ops->start(set, machine, request, err);
	if (ret && pmcshim_lacks_kernel_mode(err) && drop_kernel_mode(&set->program))
		ret = set->ops->start(set, machine, request, err);
	return ret;
}

static bool names_counters(const struct pmcshim_program *program)
{
	for (unsigned int i = 0; i < program->nr_events; i++)
		if (program->events[i].counters)
			return true;
	return false;
}

/*
 * LIKWID's spellings must name a counter, and the NMI watchdog holds the one that its groups name
 * first. So if perf keeps a named counter, try again on any counter, unless the caller allows refused
 * events and so wants exactly what it wrote. A multiplexed set of the module would not be refused,
 * but would wait for that counter for ever, so it ignores the names from the start.
 */
static int compile_and_start(struct pmcshim_set *set, const struct pmcshim_machine *machine,
			     bool kernel, const char *events, const struct pmcshim_request *request,
			     struct pmcshim_error *err)
{
	const unsigned int flags = request->flags;
	unsigned int modes = PMCSHIM_MODE_USER;
	bool yields;
	int ret;

	if (kernel && !(flags & PMCSHIM_OPEN_USER_DEFAULT))
		modes |= PMCSHIM_MODE_KERNEL;
	ret = pmcshim_compiled_get(&set->compiled, machine, events, flags, modes, err);
	if (ret)
		return ret;
	yields = !(flags & PMCSHIM_OPEN_ALLOW_REFUSED) && names_counters(set->compiled->program);
	if (!yields || !(flags & PMCSHIM_OPEN_MULTIPLEX) || set->ops != &pmcshim_module_ops) {
		ret = start_program(set, machine, set->compiled->program, request, err);
		if (!ret || !yields || (err->reason != PMCSHIM_REASON_PERF_OWNS_PMU &&
					err->reason != PMCSHIM_REASON_OLD_DRIVER))
			return ret;
	}
	pmcshim_compiled_put(set->compiled);
	set->compiled = NULL;
	return pmcshim_compiled_get(&set->compiled, machine, events,
				    flags | PMCSHIM_OPEN_ANY_COUNTER, modes, err) ?:
	       start_program(set, machine, set->compiled->program, request, err);
}

/* After a failure, @unavailable blames the back end rather than the request. */
static int open_with(const struct pmcshim_backend_ops *ops, struct pmcshim_set **result,
		     const char *events, const struct pmcshim_request *request,
		     bool *unavailable, struct pmcshim_error *err)
{
	struct pmcshim_set *set = pmcshim_set_allocate();
	struct pmcshim_machine machine;
	bool kernel;
	int ret;

	*unavailable = false;
	if (!set)
		return pmcshim_fail(err, -errno, "cannot map a set: %s", strerror(errno));
	set->ops = ops;
	set->flags = request->flags;
	set->target = request->target;

	ret = ops->connect(set, &machine, &kernel, err);
	*unavailable = ret;
	ret = ret ?: compile_and_start(set, &machine, kernel, events, request, err);
	if (!ret) {
		*result = set;
		return 0;
	}
	*unavailable |= pmcshim_perf_may_serve(err);
	pmcshim_close(set);
	/* The address of the set's first page has been taken; see pmcshim_set_map_page(). */
	return ret == -EEXIST ? open_with(ops, result, events, request, unavailable, err) : ret;
}

static int open_any(struct pmcshim_set **set, const char *events,
		    const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct pmcshim_error module;
	bool unavailable = true;
	int ret;

	if (request->backend == PMCSHIM_BACKEND_PERF)
		return open_with(&pmcshim_perf_ops, set, events, request, &unavailable, err);
	if (request->has_cgroup)
		ret = pmcshim_fail(err, -EOPNOTSUPP, "the module does not count cgroups, but the perf back end does");
	else
		ret = open_with(&pmcshim_module_ops, set, events, request, &unavailable, err);
	if (!unavailable || request->backend == PMCSHIM_BACKEND_MODULE ||
	    request->flags & PMCSHIM_OPEN_ALLOW_REFUSED)
		return ret;

	module = *err;
	ret = open_with(&pmcshim_perf_ops, set, events, request, &unavailable, err);
	if (*set)
		(*set)->note = strdup(module.message);
	else if (!request->has_cgroup)
		pmcshim_explain_both(err, &module, request->target);
	return ret;
}

/* They belong to no thread, so no exec can start them: with ON_EXEC they count from now. */
static int add_package_events(struct pmcshim_set **set, struct pmcshim_error *err)
{
	int ret = pmcshim_package_open(&(*set)->package, &(*set)->program, err);

	if (!ret && (*set)->package && !((*set)->flags & PMCSHIM_OPEN_DISABLED)) {
		ret = pmcshim_package_enable((*set)->package, true);
		if (ret)
			pmcshim_fail(err, ret, "cannot read the package events: %s", strerror(-ret));
	}
	if (ret) {
		pmcshim_close(*set);
		*set = NULL;
	}
	return ret;
}

int pmcshim_open(struct pmcshim_set **set, const char *events,
		 const struct pmcshim_options *options, struct pmcshim_error *err)
{
	struct pmcshim_request request;
	struct pmcshim_error why;
	int ret, state;

	if (!set)
		return pmcshim_fail(err, -EINVAL, "the place for the new set is NULL");
	*set = NULL;
	if (!events)
		return pmcshim_fail(err, -EINVAL,
				    "the event list is NULL: pass one such as \"instructions,cycles\"");
	ret = pmcshim_request_parse(&request, options, err);
	if (ret)
		return ret;

	why.reason = PMCSHIM_REASON_NONE;
	state = pmcshim_fds_lock();
	ret = open_any(set, events, &request, &why);
	if (*set)
		ret = add_package_events(set, &why);
	pmcshim_fds_unlock(state);
	if (ret && err) {
		*err = why;
		pmcshim_advise_multiplexing(err, HOW_TO_MULTIPLEX);
	}
	return ret;
}

/* Not a cancellation point: the layers above hold locks here. */
void pmcshim_close(struct pmcshim_set *set)
{
	int cancel;

	if (!set)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	set->ops->close(set);
	if (set->package)
		pmcshim_package_close(set->package);
	pthread_setcancelstate(cancel, NULL);
	pmcshim_compiled_put(set->compiled);
	free(set->note);
	pmcshim_set_free(set);
}

static int switch_set(struct pmcshim_set *set, bool on)
{
	const int ret = pmcshim_set_is_inherited(set) ? -EBADF : set->ops->enable(set, on);

	return ret || !set->package ? ret : pmcshim_package_enable(set->package, on);
}

int pmcshim_enable(struct pmcshim_set *set)
{
	return switch_set(set, true);
}

int pmcshim_disable(struct pmcshim_set *set)
{
	return switch_set(set, false);
}

int pmcshim_tend(struct pmcshim_set *set)
{
	return set->ops->tend && !pmcshim_set_is_inherited(set) ? set->ops->tend(set) : -1;
}
