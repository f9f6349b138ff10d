// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "papi/call_json.h"
#include "papi/call_log.h"
#include "papi/error.h"
#include "papi/library.h"
#include "papi/state.h"
#include "regions/process.h"

#define publish_link(link, value)	__atomic_store_n(&(link), value, __ATOMIC_RELEASE)

/* It outlives its thread. */
struct logger {
	struct papi_thread_calls log;
	struct papi_call **end_of_calls, *innermost;
	long nr_calls;
	bool counting;			/* @watch is open, and had no flag at the latest reading */
	struct pmcshim_stopwatch watch;
};

static __thread FAST_TLS struct logger *logger;
static struct papi_thread_calls *threads;	/* changed under papi_lock() */
static struct papi_region_events events;
static struct pmcshim_error settings_error;
static pthread_key_t exit_key;
static pid_t reporter;			/* the process that has calls to report */

/* Programs seldom look at the results of these calls, so the first error is printed too. */
static COLD int fail(const struct pmcshim_error *err)
{
	static bool complained;

	if (!__atomic_exchange_n(&complained, true, __ATOMIC_RELAXED))
		pmcshim_complain(err->message);
	errno = -err->code;
	return papi_errorf(papi_code_for(err), "%s", err->message);
}

static COLD int lack_memory(void)
{
	struct pmcshim_error err;

	pmcshim_fail(&err, -ENOMEM, "out of memory: a call of a region is not counted");
	return fail(&err);
}

static void thread_ended(void *data)
{
	struct logger *ended = data;

	pmcshim_stopwatch_clear(&ended->watch);
	ended->counting = false;
}

/* After atexit() handlers and C++ destructors, which may hold regions too. */
static __attribute__((destructor(101))) void report_at_exit(void)
{
	const pid_t pid = __atomic_load_n(&reporter, __ATOMIC_RELAXED);

	if (pid && pid == getpid())
		papi_json_write(&events, papi_follow(threads));
}

/* daemon(3) ends the parent with _exit(), so this is its last chance to report. */
static void in_parent(void)
{
	const int saved = errno;

	if (pmcshim_is_daemonizing())
		report_at_exit();
	errno = saved;
}

/* The child may end the regions that are open, but reports only those that it begins. */
static void in_child(void)
{
	threads = logger ? &logger->log : NULL;
	if (!logger)
		return;
	logger->log = (struct papi_thread_calls){ .tid = gettid() };
	logger->end_of_calls = &logger->log.calls;
	logger->nr_calls = 0;
	logger->counting = false;
	for (struct papi_call *call = logger->innermost; call; call = call->parent)
		call->id = -1;
}

static void set_up(void)
{
	if (papi_need_library() || pthread_key_create(&exit_key, thread_ended) ||
	    pthread_atfork(NULL, in_parent, in_child))
		pmcshim_no_memory(&settings_error);
	else if (!papi_region_events_choose(&events, true, &settings_error))
		papi_json_prepare(&settings_error);
	for (char **error = events.errors; *error; error++)
		if (strcmp(*error, settings_error.message) != 0)
			pmcshim_complain(*error);
}

static bool new_logger(void)
{
	struct papi_thread_calls **link = &threads;

	logger = calloc(1, sizeof(*logger));
	if (!logger)
		return false;
	logger->log.tid = gettid();
	logger->end_of_calls = &logger->log.calls;
	papi_lock();
	while (*link && (*link)->tid <= logger->log.tid)
		link = &(*link)->next;
	logger->log.next = *link;
	publish_link(*link, &logger->log);
	papi_unlock();
	return true;
}

static int start_counting(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct pmcshim_error err, cause;
	int ret = 0;

	pthread_once(&once, set_up);
	if (settings_error.code)
		return fail(&settings_error);
	if ((!logger && !new_logger()) || pthread_setspecific(exit_key, logger))
		return lack_memory();
	if (!logger->watch.events)
		ret = pmcshim_stopwatch_define(&logger->watch, events.list,
					       &(struct pmcshim_options){ .flags = events.flags },
					       &cause);
	if (ret || pmcshim_stopwatch_start(&logger->watch, &cause)) {
		pmcshim_advise_multiplexing(&cause, PAPI_TO_MULTIPLEX);
		pmcshim_fail(&err, cause.code, "cannot count regions with PAPI_EVENTS: %s",
			     cause.message);
		err.reason = cause.reason;
		return fail(&err);
	}
	logger->counting = true;
	for (unsigned int i = 0; i < events.n; i++)
		__atomic_store_n(&events.traits[i], pmcshim_event_traits(logger->watch.set, i),
				 __ATOMIC_RELAXED);
	if (!__atomic_exchange_n(&reporter, getpid(), __ATOMIC_RELAXED))
		papi_json_make_room();
	return PAPI_OK;
}

static size_t reading_size(void)
{
	return sizeof(struct papi_reading) +
	       (PAPI_CLOCK_WORDS + papi_snapshot_width(&events)) * sizeof(uint64_t);
}

/* Returns the flags. */
static int take_snapshot(uint64_t *words)
{
	int flags = -EBADF;

	words[PAPI_WORD_NS] = pmcshim_clock_ns(CLOCK_MONOTONIC);
	words[PAPI_WORD_CYCLES] = __builtin_ia32_rdtsc();
	if (logger->watch.set)
		flags = pmcshim_stopwatch_snapshot(&logger->watch, words + PAPI_CLOCK_WORDS);
	if (flags)
		logger->counting = false;
	return flags < 0 ? PMCSHIM_NOT_COUNTED : flags;
}

static int code_for_flags(int flags)
{
	if (!flags)
		return PAPI_OK;
	return papi_errorf(PAPI_ECLOST, "the region's status is '%s'", pmcshim_status_name(flags));
}

/* What has been counted since @call began. @reading may be the call's start. */
static int measure(struct papi_reading *reading, const struct papi_call *call)
{
	uint64_t now[PAPI_CLOCK_WORDS + PMCSHIM_MAX_WORDS];
	const size_t width = papi_snapshot_width(&events);

	memcpy(now, call->start->words, (PAPI_CLOCK_WORDS + width) * sizeof(*now));
	reading->flags = call->start->flags | take_snapshot(now);
	for (size_t i = 0; i < PAPI_CLOCK_WORDS + width; i++) {
		const size_t word = i - PAPI_CLOCK_WORDS;
		const bool instant = word < width && events.instant >> word % events.n & 1;

		reading->words[i] = now[i] - (instant ? logger->watch.base[word] :
							call->start->words[i]);
	}
	return reading->flags;
}

/* Flags last as long as a set. It is replaced once no call that it has counted for is open. */
static bool needs_counters(void)
{
	return !logger || (!logger->counting && (!logger->innermost || logger->innermost->id < 0));
}

int papi_log_begin(const char *name)
{
	struct papi_call *call;
	size_t size;
	int ret;

	if (!name || !*name)
		return papi_errorf(PAPI_EINVAL, "a region needs a name");
	ret = needs_counters() ? start_counting() : PAPI_OK;
	if (ret)
		return ret;
	size = strlen(name) + 1;
	call = calloc(1, sizeof(*call) + reading_size() + size);
	if (!call)
		return lack_memory();
	call->start = (struct papi_reading *)(call + 1);
	call->name = memcpy((char *)call->start + reading_size(), name, size);
	call->id = logger->nr_calls++;
	call->parent = logger->innermost;
	call->end_of_reads = &call->reads;
	publish_link(*logger->end_of_calls, call);
	logger->end_of_calls = &call->next;
	logger->innermost = call;
	call->start->flags = take_snapshot(call->start->words);
	return PAPI_OK;
}

static int find_innermost(const char *name, const char *verb, struct papi_call **call)
{
	struct pmcshim_error err;

	*call = logger ? logger->innermost : NULL;
	if (!*call || !name || strcmp(name, (*call)->name) != 0) {
		pmcshim_fail(&err, -EINVAL,
			     "cannot %s region '%.200s': it is not this thread's innermost open one",
			     verb, name ?: "");
		fail(&err);
		return PAPI_EINVAL;
	}
	return PAPI_OK;
}

int papi_log_end(const char *name)
{
	struct papi_call *call;
	int ret = find_innermost(name, "end", &call), flags;

	if (ret)
		return ret;
	logger->innermost = call->parent;
	if (call->id < 0)
		return code_for_flags(PMCSHIM_NOT_COUNTED);
	flags = measure(call->start, call);
	publish_link(call->total, call->start);
	return code_for_flags(flags);
}

int papi_log_read(const char *name)
{
	struct papi_reading *reading;
	struct papi_call *call;
	int ret = find_innermost(name, "read", &call);

	if (ret || call->id < 0)
		return ret ?: code_for_flags(PMCSHIM_NOT_COUNTED);
	reading = calloc(1, reading_size());
	if (!reading)
		return lack_memory();
	/* The writer looks at a call's reads only after its end. */
	*call->end_of_reads = reading;
	call->end_of_reads = &reading->next;
	return code_for_flags(measure(reading, call));
}

int papi_log_stop(void)
{
	if (logger && logger->innermost)
		return papi_errorf(PAPI_EISRUN, "a region is open: end it first");
	if (!logger || !logger->watch.set)
		return papi_errorf(PAPI_ENOEVNT, "this thread's regions hold no counters");
	pmcshim_stopwatch_close(&logger->watch);
	logger->counting = false;
	return PAPI_OK;
}
