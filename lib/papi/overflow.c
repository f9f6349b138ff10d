// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include <pmcshim-sample.h>

#include "papi/counters.h"
#include "papi/overflow.h"

static void deliver_samples(struct papi_set *set, struct papi_member *member, void *context)
{
	long long bit = (long long)(1ULL << (member - set->members));
	const struct pmcshim_entry *entry;

	while (member->sampler && pmcshim_sampler_next(member->sampler, &entry) > 0) {
		if (entry->type != PMCSHIM_ENTRY_SAMPLE || papi_self->running != set)
			continue;
		if (member->profile.hit)
			member->profile.hit(member, entry->sample.ip, 0);
		else
			set->handler(set->handle, (void *)(uintptr_t)entry->sample.ip, bit,
				     context);
	}
}

/* As in PAPI, a tick makes one call, however many thresholds have passed. */
static void check_deadlines(struct papi_set *set, ucontext_t *context)
{
	uintptr_t address = context->uc_mcontext.gregs[REG_RIP];
	uint64_t values[PMCSHIM_MAX_EVENTS], vector = 0;

	if (papi_counters_read(set, values) & ~(PMCSHIM_SCALED | PMCSHIM_NOT_COUNTED))
		return;
	for_each_member(member, set) {
		uint64_t count = values[member - set->members];

		if (!member->threshold || (int64_t)(count - member->deadline) < 0)
			continue;
		if (member->profile.hit)
			member->profile.hit(member, address, count - member->deadline);
		else
			vector |= 1ULL << (member - set->members);
		member->deadline = count + member->threshold;
	}
	if (vector)
		set->handler(set->handle, (void *)address, (long long)vector, context);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	struct papi_thread *thread = papi_self;
	struct papi_set *set;
	int saved = errno;

	(void)number;
	(void)info;
	if (!thread)
		return;
	/* Pairs with papi_set_halt() in another thread. */
	__atomic_store_n(&thread->in_handler, 1, __ATOMIC_SEQ_CST);
	set = __atomic_load_n(&thread->running, __ATOMIC_SEQ_CST);
	if (set && set->timer_pid) {
		check_deadlines(set, context);
	} else if (set) {
		for_each_member(member, set)
			deliver_samples(set, member, context);
	}
	__atomic_store_n(&thread->in_handler, 0, __ATOMIC_RELEASE);
	errno = saved;
}

/* It stays for good: a signal that is still queued would otherwise end the process. */
static void install_handler(void)
{
	struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	sigaction(PAPI_SIGNAL, &action, NULL);
}

static int open_sampler(struct papi_set *set, struct papi_member *member)
{
	struct pmcshim_sampler_options options = {
		.size = sizeof(options),
		.flags = PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_USER_DEFAULT,
		.period = member->threshold,
		.ring_pages = 1,
		.signal = PAPI_SIGNAL,
	};
	char *event = papi_members_spell(member, 1, set->domain);
	struct pmcshim_error err;
	int ret;

	if (!event)
		return papi_error(PAPI_ENOMEM);
	do
		ret = pmcshim_sampler_open(&member->sampler, event, &options, &err);
	while ((ret == -EBUSY || ret == -EMFILE) && pmcshim_stopwatch_evict(true));
	free(event);
	if (ret)
		return papi_error_from(&err);
	/* perf_event refuses no sampler, but would never run it beside stopped sets that fill the PMU. */
	if (pmcshim_sampler_info(member->sampler)->backend == PMCSHIM_BACKEND_PERF)
		pmcshim_stopwatch_evict(false);
	return PAPI_OK;
}

static int open_timer(struct papi_set *set)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = PAPI_SIGNAL };

	event._sigev_un._tid = gettid();
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &set->timer))
		return papi_errorf(PAPI_ESYS, "cannot make a timer: %s", strerror(errno));
	set->timer_pid = getpid();
	return PAPI_OK;
}

static int domain_of(const struct papi_set *set, const struct papi_member *member)
{
	if (member->takes_domain)
		return papi_qualifiers_domain(&member->qualifiers, set->domain);
	return (member->term.flags & PMCSHIM_EVENT_USER ? PAPI_DOM_USER : 0) |
	       (member->term.flags & PMCSHIM_EVENT_KERNEL ? PAPI_DOM_KERNEL : 0);
}

/* Two names for one encoding had one counter between them when the set was found to fit. */
static void share_sampler(struct papi_set *set, const struct papi_member *sampled)
{
	for_each_member(other, set)
		if (!other->derived && !other->qualifiers.has_cpu &&
		    other->term.core_types == sampled->term.core_types &&
		    !memcmp(other->term.on, sampled->term.on, sizeof(other->term.on)) &&
		    domain_of(set, other) == domain_of(set, sampled))
			other->counter = other->sampler ?: sampled->sampler;
}

int papi_overflow_open(struct papi_set *set)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int ret = PAPI_OK;

	if (!(set->state & PAPI_OVERFLOWING))
		return PAPI_OK;
	if (set->inherit || set->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED) ||
	    set->granularity != PAPI_GRN_THR)
		return papi_errorf(PAPI_ENOSUPP, "only a set of the calling thread can overflow");
	pthread_once(&once, install_handler);
	/* What a handler left open may be another thread's. */
	if (!papi_self->in_handler)
		papi_overflow_close(set);
	for_each_member(member, set) {
		if (!member->threshold)
			continue;
		member->deadline = member->threshold;
		if (!ret && member->by_timer && !set->timer_pid)
			ret = open_timer(set);
		if (!ret && !member->by_timer && !member->sampler)
			ret = open_sampler(set, member);
	}
	for_each_member(member, set)
		if (!ret && member->sampler)
			share_sampler(set, member);
	return ret;
}

static void set_timer(struct papi_set *set, int ns)
{
	struct timespec period = { .tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000 };

	if (set->timer_pid && set->timer_pid == getpid())
		timer_settime(set->timer, 0, &(struct itimerspec){ period, period }, NULL);
}

int papi_overflow_enable(struct papi_set *set)
{
	if (!(set->state & PAPI_OVERFLOWING))
		return PAPI_OK;
	set_timer(set, papi_itimer.ns);
	for_each_member(member, set) {
		int ret = member->sampler ? pmcshim_sampler_enable(member->sampler) : 0;

		if (ret)
			return papi_errorf(PAPI_ESYS, "cannot arm an overflow: %s", strerror(-ret));
	}
	return PAPI_OK;
}

int papi_overflow_disable(struct papi_set *set)
{
	int ret = PAPI_OK;

	if (!(set->state & PAPI_OVERFLOWING))
		return PAPI_OK;
	set_timer(set, 0);
	for_each_member(member, set)
		if (member->sampler)
			pmcshim_sampler_disable(member->sampler);
	for_each_member(member, set) {
		struct pmcshim_sampler_stats stats = { .size = sizeof(stats) };

		if (member->sampler && !pmcshim_sampler_stats(member->sampler, &stats) &&
		    (stats.lost || stats.flags))
			ret = papi_errorf(PAPI_ECLOST,
					  "overflows of %s were dropped (%s): raise the threshold",
					  member->name,
					  stats.flags ? pmcshim_status_name(stats.flags) : "lost");
	}
	return ret;
}

static void close_sampler(struct papi_set *set, struct papi_member *member)
{
	struct pmcshim_sampler *sampler = member->sampler;

	for (int i = 0; sampler && i < set->nr_members; i++)
		set->members[i].counter = NULL;
	member->sampler = NULL;
	pmcshim_sampler_close(sampler);
}

void papi_overflow_close(struct papi_set *set)
{
	if (set->timer_pid && set->timer_pid == getpid())
		timer_delete(set->timer);
	set->timer_pid = 0;
	for_each_member(member, set)
		close_sampler(set, member);
}

static int check_overflow(const struct papi_set *set, const struct papi_member *member,
			  int threshold, bool by_timer)
{
	for (int i = 0; i < set->nr_members; i++)
		if (set->members[i].threshold && set->members[i].by_timer != by_timer)
			return papi_errorf(PAPI_ECNFLCT,
					   "a set cannot mix hardware and software overflows");
	if (!by_timer && member->derived)
		return papi_errorf(PAPI_EINVAL,
				   "%s is not one counter: it needs PAPI_OVERFLOW_FORCE_SW",
				   member->name);
	if (!by_timer && member->qualifiers.has_cpu)
		return papi_errorf(PAPI_ENOSUPP,
				   "an event with cpu= needs PAPI_OVERFLOW_FORCE_SW to overflow");
	if (!by_timer && threshold < PMCSHIM_MIN_PERIOD)
		return papi_errorf(PAPI_EINVAL, "the threshold must be at least %d",
				   PMCSHIM_MIN_PERIOD);
	return PAPI_OK;
}

int papi_overflow_set(struct papi_set *set, struct papi_member *member, int threshold,
		      bool by_timer)
{
	int ret = threshold ? check_overflow(set, member, threshold, by_timer) : PAPI_OK;

	if (ret)
		return ret;
	papi_set_use_slow_paths(set);
	close_sampler(set, member);
	/* The event moves between a stopwatch and a sampler. */
	if ((member->threshold && !member->by_timer) != (threshold && !by_timer))
		papi_counters_clear(set);
	member->profile.hit = NULL;
	member->threshold = threshold;
	member->by_timer = by_timer;
	set->state &= ~(PAPI_OVERFLOWING | PAPI_PROFILING);
	for_each_member(other, set)
		if (other->threshold)
			set->state |= PAPI_OVERFLOWING | (other->profile.hit ? PAPI_PROFILING : 0);
	return PAPI_OK;
}

int papi_overflow_target(int handle, int code, int threshold, struct papi_set **set,
			 struct papi_member **member)
{
	int ret = papi_set_get(handle, PAPI_NEED_BOUND | PAPI_NEED_STOPPED, set);

	if (ret)
		return ret;
	*member = papi_set_member(*set, code);
	if ((*set)->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED))
		return papi_errorf(PAPI_EINVAL, "an attached set cannot overflow");
	if (!*member)
		return papi_errorf(PAPI_ENOEVNT, "the set lacks the event %#x", code);
	if (threshold < 0 || (!threshold && !(*member)->threshold))
		return papi_errorf(PAPI_EINVAL, "the threshold must be positive");
	return PAPI_OK;
}

int PAPI_overflow(int handle, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
	struct papi_member *member;
	struct papi_set *set;
	int ret = papi_overflow_target(handle, code, threshold, &set, &member);

	if (ret)
		return ret;
	if (threshold && !handler)
		return papi_errorf(PAPI_EINVAL, "the handler is NULL");
	ret = papi_overflow_set(set, member, threshold, flags & PAPI_OVERFLOW_FORCE_SW);
	if (!ret && threshold)
		set->handler = handler;
	return ret;
}

int PAPI_get_overflow_event_index(int handle, long long vector, int *indexes, int *number)
{
	struct papi_set *set;
	int ret, n = 0;

	if (!vector || !indexes || !number || *number < 1)
		return papi_error(PAPI_EINVAL);
	ret = papi_set_get(handle, 0, &set);
	if (ret || !set->nr_members)
		return ret ?: papi_error(PAPI_EINVAL);
	for (int i = 0; i < set->nr_members && n < *number; i++)
		if ((unsigned long long)vector >> i & 1)
			indexes[n++] = i;
	*number = n;
	return PAPI_OK;
}
