// SPDX-License-Identifier: MIT
/* The calling thread's counters and rates. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim-highlevel.h>

#include "backend/request.h"
#include "base/error.h"
#include "regions/settings.h"
#include "regions/thread.h"

static int start(struct pmcshim_counter *counter, const char *events, unsigned int flags,
		 struct pmcshim_error *err)
{
	struct pmcshim_stopwatch *watch = &counter->watch;
	int ret = 0;

	if (!watch->events || strcmp(watch->events, events) != 0 || watch->options.flags != flags)
		ret = pmcshim_stopwatch_define(watch, events,
					       &(struct pmcshim_options){ .flags = flags },
					       err);
	if (!ret && !pmcshim_stopwatch_try_start(watch, watch->n))
		ret = pmcshim_stopwatch_start(watch, err);
	counter->running = !ret;
	return ret;
}

static NOINLINE int start_from_environment(struct pmcshim_thread *thread)
{
	struct pmcshim_region_settings settings = { 0 };
	int ret = pmcshim_settings_read(&settings, &thread->error);

	if (ret)
		return ret;
	ret = start(&thread->counters, settings.events, settings.flags, &thread->error);
	if (ret)
		pmcshim_advise_multiplexing(&thread->error, settings.to_multiplex);
	free(settings.events);
	return ret;
}

int pmcshim_counters_start(const char *events)
{
	struct pmcshim_thread *thread = pmcshim_self ?: pmcshim_thread_get();
	int ret;

	if (!thread)
		return -ENOMEM;
	if (thread->counters.running)
		return pmcshim_fail(&thread->error, -EALREADY,
				    "this thread's counters are running: stop them first");
	if (!events)
		return start_from_environment(thread);
	ret = start(&thread->counters, events, 0, &thread->error);
	if (ret)
		pmcshim_advise_multiplexing(&thread->error,
					    "pass NULL, and set PMCSHIM_EVENTS and PMCSHIM_MULTIPLEX=1");
	return ret;
}

static bool can_read(const struct pmcshim_thread *thread, const uint64_t *values, size_t n)
{
	return thread && thread->counters.running && values && n >= thread->counters.watch.n;
}

static COLD int refuse_read(const uint64_t *values, size_t n)
{
	struct pmcshim_error *err = pmcshim_thread_error();

	if (!pmcshim_self || !pmcshim_self->counters.running)
		return pmcshim_fail(err, -EBADF,
				    "this thread's counters are not running: start them first");
	if (!values)
		return pmcshim_fail(err, -EINVAL, "the place for the values is NULL");
	return pmcshim_fail(err, -ERANGE, "there is room for %zu values, and %zu events", n,
			    pmcshim_self->counters.watch.n);
}

static int note_read_error(int ret)
{
	if (ret >= 0)
		return ret;
	return pmcshim_fail(pmcshim_thread_error(), ret, "cannot read the counters: %s",
			    strerror(-ret));
}

static NOINLINE int read_slowly(struct pmcshim_stopwatch *watch, uint64_t *values)
{
	return note_read_error(pmcshim_stopwatch_read(watch, values));
}

static __always_inline int read_n(struct pmcshim_stopwatch *watch, uint64_t *values, size_t n)
{
	if (likely(pmcshim_try_since(watch->set, watch->base, values, n)))
		return 0;
	return read_slowly(watch, values);
}

int pmcshim_counters_read(uint64_t *values, size_t n)
{
	struct pmcshim_thread *thread = pmcshim_self;

	if (unlikely(!can_read(thread, values, n)))
		return refuse_read(values, n);
	return PMCSHIM_UNROLLED(read_n, thread->counters.watch.n, &thread->counters.watch, values);
}

int pmcshim_counters_accum(uint64_t *values, size_t n)
{
	uint64_t lap[PMCSHIM_MAX_EVENTS];
	int ret;

	if (!can_read(pmcshim_self, values, n))
		return refuse_read(values, n);
	ret = pmcshim_stopwatch_lap(&pmcshim_self->counters.watch, lap, ~0);
	for (size_t i = 0; ret >= 0 && i < pmcshim_self->counters.watch.n; i++)
		values[i] += lap[i];
	return note_read_error(ret);
}

int pmcshim_counters_stop(uint64_t *values, size_t n)
{
	struct pmcshim_thread *thread = pmcshim_self;
	int ret = 0;

	if (!thread || !thread->counters.running || (values && n < thread->counters.watch.n))
		return refuse_read(values, n);
	if (values)
		ret = pmcshim_counters_read(values, n);
	thread->counters.running = false;
	pmcshim_stopwatch_stop(&thread->counters.watch);
	return ret;
}

static int begin_rate(struct pmcshim_counter *counter, const char *events, size_t n,
		      struct pmcshim_error *err)
{
	int ret;

	/* The first reading of a clock costs the most, so it comes before the counting. */
	pmcshim_clocks_now();
	ret = start(counter, events, 0, err);
	if (ret) {
		pmcshim_advise_multiplexing(err, NULL);
		return ret;
	}
	if (counter->watch.n != n) {
		counter->running = false;
		pmcshim_stopwatch_clear(&counter->watch);
		return pmcshim_fail(err, -EINVAL, "a rate takes one event, not '%s'", events);
	}
	counter->total = 0;
	counter->first = pmcshim_clocks_now();
	counter->previous = counter->first;
	return 0;
}

/* With two events, the rate is their ratio. With one, it is per second. */
static int take_rate(struct pmcshim_counter *counter, const char *events, size_t n,
		     struct pmcshim_rate *rate, struct pmcshim_error *err)
{
	uint64_t lap[2] = { 0 };
	struct pmcshim_clocks now;
	double per;
	int ret;

	if (!rate || rate->size < sizeof(*rate) || rate->size > PMCSHIM_MAX_STRUCT_SIZE)
		return pmcshim_fail(err, -EINVAL, "set rate->size to sizeof(struct pmcshim_rate)");
	memset((char *)rate + sizeof(rate->size), 0, rate->size - sizeof(rate->size));
	if (!counter->running)
		return begin_rate(counter, events, n, err);
	if (strcmp(counter->watch.events, events) != 0)
		return pmcshim_fail(err, -EALREADY,
				    "the rate of '%s' is running: call pmcshim_release() first",
				    counter->watch.events);
	ret = pmcshim_stopwatch_lap(&counter->watch, lap, ~0);
	if (ret < 0)
		return note_read_error(ret);
	now = pmcshim_clocks_now();
	per = n == 2 ? (double)lap[1] : (double)(now.cpu_ns - counter->previous.cpu_ns) / 1e9;
	counter->previous = now;
	counter->total += lap[0];
	rate->count = counter->total;
	rate->real_ns = now.real_ns - counter->first.real_ns;
	rate->cpu_ns = now.cpu_ns - counter->first.cpu_ns;
	if (per > 0)
		rate->rate = (double)lap[0] / per;
	else
		ret |= PMCSHIM_NOT_COUNTED;
	return ret;
}

int pmcshim_ipc(struct pmcshim_rate *rate)
{
	struct pmcshim_thread *thread = pmcshim_thread_get();

	if (!thread)
		return -ENOMEM;
	return take_rate(&thread->ipc, "instructions,cycles", 2, rate, &thread->error);
}

int pmcshim_flops(struct pmcshim_rate *rate, const char *event)
{
	struct pmcshim_thread *thread = pmcshim_thread_get();

	if (!thread)
		return -ENOMEM;
	return take_rate(&thread->flops, event ?: "PAPI_FP_OPS", 1, rate, &thread->error);
}
