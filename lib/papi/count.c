// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "papi/count.h"
#include "papi/counters.h"
#include "papi/overflow.h"
#include "papi/thread.h"

static void use_fast_paths(struct papi_set *set);

/* The layer is built without strict aliasing, for this. */
static uint64_t *as_words(long long *values)
{
	return (uint64_t *)(void *)values;
}

static int tolerated(const struct papi_set *set)
{
	return set->state & PAPI_MULTIPLEXING ? PMCSHIM_SCALED : 0;
}

static int code_for_flags(const struct papi_set *set, int flags)
{
	if (flags == -EBADF)
		return papi_errorf(PAPI_ECLOST,
				   "the set counts the parent process: stop it, and start it again");
	if (flags < 0) {
		errno = -flags;
		return papi_errorf(PAPI_ESYS, "cannot read the counters: %s", strerror(errno));
	}
	flags &= ~tolerated(set);
	if (!flags)
		return PAPI_OK;
	return papi_errorf(PAPI_ECLOST, "the counts are withheld: their status is '%s'",
			   pmcshim_status_name(flags));
}

/* Bring @values up to date from the running or the stopped set. */
static int fetch_values(struct papi_set *set, uint64_t *values)
{
	size_t size = set->nr_members * sizeof(*values);
	int ret;

	if (set->state & PAPI_RUNNING) {
		ret = code_for_flags(set, papi_counters_read(set, values));
	} else {
		ret = set->lost ? papi_errorf(set->lost, "the latest stop had no counts") : PAPI_OK;
		memcpy(values, set->last, size);
	}
	if (ret)
		memset(values, 0xff, size);
	return ret;
}

static int get_for_values(int handle, const long long *values, struct papi_set **set)
{
	int ret = papi_set_get(handle, PAPI_NEED_BOUND, set);

	if (ret || values)
		return ret;
	papi_errorf(PAPI_EINVAL, "the place for the values is NULL");
	return PAPI_EINVAL;
}

static NOINLINE int read_slowly(int handle, long long *values)
{
	struct papi_set *set;

	return get_for_values(handle, values, &set) ?: fetch_values(set, as_words(values));
}

static NOINLINE int read_several(int handle, long long *values, struct papi_set *set)
{
	if (likely(PMCSHIM_UNROLLED(pmcshim_try_since, set->first.watch.n, set->live,
				    set->first.watch.base, as_words(values))))
		return PAPI_OK;
	return read_slowly(handle, values);
}

int PAPI_read(int handle, long long *values)
{
	struct papi_set *set = papi_set_find(handle);

	if (unlikely(!set || !values))
		return read_slowly(handle, values);
	/* Only a set of one event opens this gate. */
	if (pmcshim_try_since(set->live, set->first.watch.base, as_words(values), 1))
		return PAPI_OK;
	return read_several(handle, values, set);
}

int PAPI_read_ts(int handle, long long *values, long long *cycles)
{
	int ret = cycles ? PAPI_read(handle, values) : papi_error(PAPI_EINVAL);

	if (cycles)
		*cycles = PAPI_get_real_cyc();
	return ret;
}

static NOINLINE int start_slowly(struct papi_set *set)
{
	struct papi_thread *thread = papi_thread_get();
	int ret = papi_set_get(set->handle, PAPI_NEED_BOUND | PAPI_NEED_STOPPED, &set);

	if (ret)
		return ret;
	if (!thread)
		return papi_error(PAPI_ENOMEM);
	if (set->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED))
		thread = NULL;
	if (thread && thread->running)
		return papi_errorf(PAPI_EISRUN,
				   "this thread is running event set %d: stop it first",
				   thread->running->handle);
	if (!set->nr_members)
		return papi_errorf(PAPI_EINVAL, "the set has no events");

	ret = papi_overflow_open(set) ?: papi_counters_begin(set);
	if (ret) {
		papi_overflow_close(set);
		return ret;
	}
	set->runner = thread;
	set->state ^= PAPI_STOPPED | PAPI_RUNNING;
	use_fast_paths(set);
	if (thread)
		thread->running = set;
	ret = papi_overflow_enable(set);
	if (ret)
		papi_set_halt(set);
	return ret;
}

void papi_set_halt(struct papi_set *set)
{
	struct papi_thread *runner;

	/* Another thread's state is freed when it ends, under the lock. */
	if (set->runner == papi_self) {
		if (papi_self)
			papi_self->running = NULL;
	} else {
		papi_lock();
		runner = set->runner;
		if (runner)
			__atomic_store_n(&runner->running, NULL, __ATOMIC_SEQ_CST);
		while (runner && __atomic_load_n(&runner->in_handler, __ATOMIC_SEQ_CST))
			sched_yield();
		papi_unlock();
	}
	set->runner = NULL;
	papi_set_use_slow_paths(set);
	set->state ^= PAPI_STOPPED | PAPI_RUNNING;
	/* A handler that stops its set is still reading the ring, and will start it again. */
	if (!papi_self || !papi_self->in_handler)
		papi_overflow_close(set);
	papi_counters_stop(set);
}

static NOINLINE int stop_slowly(struct papi_set *set, long long *values)
{
	int ret = papi_set_get(set->handle, PAPI_NEED_BOUND, &set);

	if (ret)
		return ret;
	if (!(set->state & PAPI_RUNNING))
		return papi_error(PAPI_ENOTRUN);
	ret = papi_overflow_disable(set);
	/* A handler that ran meanwhile may have stopped it. */
	if (set->state & PAPI_RUNNING) {
		set->lost = fetch_values(set, set->last);
		papi_set_halt(set);
	}
	if (values)
		memmove(values, set->last, set->nr_members * sizeof(*values));
	return set->lost ?: ret;
}

/*
 * The fast start and stop, for a set without options that has run before on this thread. They are
 * pmcshim_inline_try() with more work between its steps. If the page's gate has the caller's key,
 * the caller is the thread that opened the set, and so @set->runner is the caller's own state.
 */

static __always_inline int start_n(struct papi_set *set, size_t n)
{
	const struct pmcshim_inline_page *page;
	struct papi_thread *runner;
	uint64_t gate;

	/* This fails if the set is running, or has given its counters to another. */
	if (unlikely(!pmcshim_stopwatch_claim(&set->first.watch)))
		return start_slowly(set);
	page = (const void *)set->first.watch.set;
	gate = __atomic_load_n(&page->gate[n - 1], __ATOMIC_RELAXED);
	runner = set->runner;
	if (unlikely((uint32_t)gate != pmcshim_thread_key || runner->running))
		goto give_back;
	barrier();
#pragma GCC unroll 4
	for (size_t i = 0; i < n; i++)
		if (!pmcshim_inline_event(page, set->first.watch.base, i))
			goto give_back;
	barrier();
	if (unlikely(page->gate[n - 1] != gate))
		goto give_back;
	set->live = page;
	set->state = PAPI_RUNNING;
	runner->running = set;
	return PAPI_OK;

give_back:
	__atomic_store_n(&set->first.watch.state, PMCSHIM_STOPWATCH_IDLE, __ATOMIC_RELEASE);
	return start_slowly(set);
}

static __always_inline int stop_n(struct papi_set *set, long long *values, size_t n)
{
	const struct pmcshim_inline_page *page = set->live;
	uint64_t gate = __atomic_load_n(&page->gate[n - 1], __ATOMIC_RELAXED);

	if (unlikely((uint32_t)gate != pmcshim_thread_key))
		return stop_slowly(set, values);
	if (unlikely(!values))
		return set->switches.stop(set, (long long *)set->last);
	barrier();
#pragma GCC unroll 4
	for (size_t i = 0; i < n; i++) {
		uint64_t now[PMCSHIM_GATES];

		if (!pmcshim_inline_event(page, now, i))
			return stop_slowly(set, values);
		now[i] -= set->first.watch.base[i];
		set->last[i] = now[i];
		values[i] = (long long)now[i];
	}
	barrier();
	if (unlikely(page->gate[n - 1] != gate))
		return stop_slowly(set, values);
	set->state = PAPI_STOPPED;
	set->lost = PAPI_OK;
	set->live = &papi_shut_gates;
	set->runner->running = NULL;
	__atomic_store_n(&set->first.watch.state, PMCSHIM_STOPWATCH_IDLE, __ATOMIC_RELEASE);
	return PAPI_OK;
}

#define DEFINE_SWITCHES(name, n)						\
	static int start_##name(struct papi_set *set)				\
	{									\
		return start_n(set, n);						\
	}									\
	static int stop_##name(struct papi_set *set, long long *values)		\
	{									\
		return stop_n(set, values, n);					\
	}

DEFINE_SWITCHES(1, 1)
DEFINE_SWITCHES(2, 2)
DEFINE_SWITCHES(3, 3)
DEFINE_SWITCHES(4, 4)
DEFINE_SWITCHES(many, set->nr_members)

static void use_fast_paths(struct papi_set *set)
{
	static const struct papi_switches by_size[] = {
		{ start_many, stop_many }, { start_1, stop_1 }, { start_2, stop_2 },
		{ start_3, stop_3 }, { start_4, stop_4 },
	};
	size_t n = set->nr_members;

	if (set->first.next)
		return;
	set->live = (const void *)set->first.watch.set;
	if (set->state == PAPI_RUNNING && n <= PMCSHIM_GATES)
		set->switches = by_size[n < ARRAY_SIZE(by_size) ? n : 0];
}

const struct papi_switches papi_slow_switches = { start_slowly, stop_slowly };

int PAPI_start(int handle)
{
	struct papi_set *set = papi_set_find(handle);

	return likely(set) ? set->switches.start(set) : papi_error(PAPI_ENOEVST);
}

int PAPI_stop(int handle, long long *values)
{
	struct papi_set *set = papi_set_find(handle);

	return likely(set) ? set->switches.stop(set, values) : papi_error(PAPI_ENOEVST);
}

/* Overflows by timer stay as far ahead as they were. */
static void rebase_deadlines(struct papi_set *set, const uint64_t *lap)
{
	for (int i = 0; set->state & PAPI_OVERFLOWING && i < set->nr_members; i++)
		set->members[i].deadline -= lap[i];
}

static void clear_last(struct papi_set *set)
{
	memset(set->last, 0, sizeof(set->last));
	set->lost = PAPI_OK;
}

int PAPI_reset(int handle)
{
	uint64_t lap[PMCSHIM_MAX_EVENTS];
	struct papi_set *set;
	int ret = papi_set_get(handle, PAPI_NEED_BOUND, &set);

	if (ret)
		return ret;
	if (!(set->state & PAPI_RUNNING)) {
		clear_last(set);
		return PAPI_OK;
	}
	ret = papi_counters_lap(set, lap, ~0);
	if (ret < 0)
		return code_for_flags(set, ret);
	rebase_deadlines(set, lap);
	/* The other flags last, so the next read will see them. */
	return code_for_flags(set, ret & PMCSHIM_NEGATIVE);
}

int PAPI_accum(int handle, long long *values)
{
	uint64_t lap[PMCSHIM_MAX_EVENTS];
	struct papi_set *set;
	int ret = get_for_values(handle, values, &set);

	if (ret)
		return ret;
	if (set->state & PAPI_RUNNING)
		ret = code_for_flags(set, papi_counters_lap(set, lap, tolerated(set)));
	else
		ret = fetch_values(set, lap);
	if (ret)
		return ret;
	for (int i = 0; i < set->nr_members; i++)
		as_words(values)[i] += lap[i];
	if (set->state & PAPI_RUNNING)
		rebase_deadlines(set, lap);
	else
		clear_last(set);
	return PAPI_OK;
}

int PAPI_write(int handle, long long *values)
{
	struct papi_set *set;
	int ret = get_for_values(handle, values, &set);

	if (ret)
		return ret;
	if (set->state & (PAPI_MULTIPLEXING | PAPI_OVERFLOWING))
		return papi_errorf(PAPI_ENOSUPP,
				   "a multiplexed or overflowing set cannot be written");
	for (int i = 0; i < set->nr_members; i++)
		if (values[i] < 0)
			return papi_errorf(PAPI_EINVAL, "a count cannot be negative");
	if (set->state & PAPI_RUNNING)
		return code_for_flags(set, papi_counters_write(set, as_words(values)));
	clear_last(set);
	memcpy(set->last, values, set->nr_members * sizeof(*values));
	return PAPI_OK;
}
