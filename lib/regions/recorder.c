// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcshim-highlevel.h>

#include "base/error.h"
#include "base/text.h"
#include "regions/destination.h"
#include "regions/recorder.h"
#include "regions/settings.h"
#include "regions/thread.h"
#include "regions/totals.h"

/* So many ended threads keep their own values. Later ones are summed, to bound the memory. */
#define MAX_ENDED_THREADS	1024

__thread FAST_TLS struct pmcshim_recorder *pmcshim_recorder;

/* Guards all below, and the shape of every thread's tree. */
static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, pmcshim_recorder) recorders;
static sigset_t holders_mask;
static struct pmcshim_thread_regions *ended_threads;	/* the latest first */
static size_t nr_ended_threads;
static struct pmcshim_region_settings settings;
static struct pmcshim_error settings_error;
static struct pmcshim_report report;
static struct pmcshim_destination destination;
static pid_t reporter;		/* the process that has something to report */
static bool exiting;		/* the last report has been written */
static uint64_t first_tick, first_ns;
static pthread_key_t exit_key;
static bool have_exit_key;

static void lock_report(void)
{
	sigset_t mask;

	pmcshim_signals_block(&mask);
	pthread_mutex_lock(&report_lock);
	holders_mask = mask;
}

static void unlock_report(void)
{
	sigset_t mask = holders_mask;

	pthread_mutex_unlock(&report_lock);
	pmcshim_signals_restore(&mask);
}

/* Errors are only appended, so this needs no lock. */
static bool wants_error(const char *message)
{
	size_t n = __atomic_load_n(&report.nr_errors, __ATOMIC_ACQUIRE);

	for (size_t i = 0; i < n; i++)
		if (!strcmp(report.errors[i], message))
			return false;
	return n < PMCSHIM_REPORT_MAX_ERRORS;
}

/* Returns whether it is the first. */
static bool note_error(const char *message)
{
	if (!wants_error(message))
		return false;
	report.errors[report.nr_errors] = strdup(message);
	return report.errors[report.nr_errors] &&
	       __atomic_add_fetch(&report.nr_errors, 1, __ATOMIC_RELEASE) == 1;
}

int pmcshim_recorder_fail(const struct pmcshim_error *err)
{
	struct pmcshim_error *last = pmcshim_thread_error();
	bool first;

	if (last)
		*last = *err;
	/* On a machine that cannot count, every region comes here. */
	if (!wants_error(err->message))
		return err->code;
	lock_report();
	first = note_error(err->message);
	unlock_report();
	if (first)
		pmcshim_complain(err->message);
	return err->code;
}

static void free_recorder(struct pmcshim_recorder *recorder)
{
	LIST_REMOVE(recorder, link);
	pmcshim_stopwatch_clear(&recorder->watch);
	pmcshim_tree_free(&recorder->tree);
	pmcshim_tree_free(&recorder->missed);
	free(recorder->refused);
	free(recorder);
}

static struct pmcshim_region *innermost(const struct pmcshim_recorder *recorder)
{
	return __atomic_load_n(&recorder->current, __ATOMIC_RELAXED);
}

static bool add_to_copy(struct pmcshim_thread_regions *copy, const struct pmcshim_recorder *recorder)
{
	return pmcshim_tree_merge(&copy->tree, &recorder->tree, innermost(recorder)) &&
	       pmcshim_tree_merge(&copy->tree, &recorder->missed, NULL);
}

/* Put a copy of the thread's regions at the head of *@list. */
static bool push_copy(struct pmcshim_thread_regions **list, const struct pmcshim_recorder *recorder)
{
	struct pmcshim_thread_regions *copy = calloc(1, sizeof(*copy));

	if (!copy || !pmcshim_tree_init(&copy->tree, report.width)) {
		free(copy);
		return false;
	}
	copy->tid = recorder->tid;
	copy->next = *list;
	*list = copy;
	return add_to_copy(copy, recorder);
}

/* Those at the head of *@list, up to @end. */
static void free_copies(struct pmcshim_thread_regions **list, struct pmcshim_thread_regions *end)
{
	while (*list != end) {
		struct pmcshim_thread_regions *copy = *list;

		*list = copy->next;
		pmcshim_tree_free(&copy->tree);
		free(copy);
	}
}

static bool keep_ended(const struct pmcshim_recorder *recorder)
{
	/* A copy from before any thread could count has no room for counts. */
	if (nr_ended_threads++ <= MAX_ENDED_THREADS || !ended_threads ||
	    ended_threads->tree.width != report.width)
		return push_copy(&ended_threads, recorder);
	ended_threads->tid = 0;
	return add_to_copy(ended_threads, recorder);
}

static void thread_ended(void *data)
{
	struct pmcshim_recorder *recorder = data;
	sigset_t mask;

	pmcshim_recorder = NULL;
	pmcshim_signals_block(&mask);
	pmcshim_recorder_close(recorder);
	pmcshim_signals_restore(&mask);
	lock_report();
	if (!keep_ended(recorder))
		note_error("out of memory: a thread's regions are missing");
	free_recorder(recorder);
	unlock_report();
}

/* Keep the open regions, so that the child may end them, but none of the parent's counts. */
static void forget_counts(struct pmcshim_recorder *recorder)
{
	struct pmcshim_region *region;

	pmcshim_recorder_close(recorder);
	recorder->tid = gettid();
	for (region = recorder->tree.root->next; region; region = region->next) {
		region->sequence = 0;
		region->ticks = 0;
		region->flags = 0;
		region->partial = 0;
		region->not_counted = 0;
		memset(region->words, 0, recorder->tree.width * sizeof(uint64_t));
	}
	for (region = recorder->missed.root->next; region; region = region->next)
		region->missed = 0;
	for (region = recorder->current; region; region = region->parent)
		pmcshim_region_skip_call(region);
}

/* daemon(3) ends the parent with _exit(), so this is its last chance to report. */
static void after_fork_in_parent(void)
{
	int saved = errno;

	unlock_report();
	if (pmcshim_is_daemonizing())
		pmcshim_region_report();
	errno = saved;
}

static void after_fork_in_child(void)
{
	struct pmcshim_recorder *recorder, *next;

	for (recorder = LIST_FIRST(&recorders); recorder; recorder = next) {
		next = LIST_NEXT(recorder, link);
		if (recorder == pmcshim_recorder)
			forget_counts(recorder);
		else
			free_recorder(recorder);
	}
	free_copies(&ended_threads, NULL);
	nr_ended_threads = 0;
	while (report.nr_errors)
		free(report.errors[--report.nr_errors]);
	report.job.rank = -1;
	report.job.ranks = -1;
	report.round = 1;
	exiting = false;
	destination.file.written = false;
	destination.forked = true;
	unlock_report();
}

static void set_up(void)
{
	int ret;

	have_exit_key = !pthread_key_create(&exit_key, thread_ended) &&
			!pthread_atfork(lock_report, after_fork_in_parent, after_fork_in_child);
	first_ns = pmcshim_clock_ns(CLOCK_MONOTONIC);
	first_tick = __builtin_ia32_rdtsc();
	report.started_us = pmcshim_origin.time_us;
	pmcshim_job_find(&report.job);
	/* The unwinder sets itself up on first use, which must not be inside a region. */
	pmcshim_is_daemonizing();

	ret = pmcshim_region_configure(&settings, &settings_error) ?:
	      pmcshim_settings_switch("PMCSHIM_PER_THREAD", &report.per_thread, &settings_error) ?:
	      pmcshim_region_metrics_open(&report.metrics, &settings, &settings_error);
	pmcshim_destination_choose(&destination, settings.report, report.job.rank,
				   ret ? NULL : &settings_error);
}

static void new_recorder(void)
{
	struct pmcshim_recorder *recorder = calloc(1, sizeof(*recorder));

	if (!recorder)
		return;
	LIST_INSERT_HEAD(&recorders, recorder, link);
	recorder->refused = calloc(1, sizeof(*recorder->refused));
	if (!recorder->refused || !pmcshim_tree_init(&recorder->tree, 0) ||
	    !pmcshim_tree_init(&recorder->missed, 0) || !have_exit_key ||
	    pthread_setspecific(exit_key, recorder)) {
		free_recorder(recorder);
		return;
	}
	pmcshim_region_skip_call(recorder->refused);
	pmcshim_region_skip_call(recorder->tree.root);
	pmcshim_recorder_forget_recent(recorder);
	recorder->tid = gettid();
	recorder->current = recorder->tree.root;
	pmcshim_recorder = recorder;
}

struct pmcshim_recorder *pmcshim_recorder_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (pmcshim_recorder)
		return pmcshim_recorder;
	pthread_once(&once, set_up);
	lock_report();
	new_recorder();
	unlock_report();
	return pmcshim_recorder;
}

/* A thread that has dropped its privileges may count other modes than the first one did. */
static int describe_events(const struct pmcshim_stopwatch *watch, struct pmcshim_error *err)
{
	for (size_t i = 0; i < watch->n; i++) {
		struct pmcshim_report_event *event = &report.events[i];

		if (!event->name) {
			event->name = strdup(pmcshim_event_name(watch->set, i));
			event->modes = pmcshim_event_modes(watch->set, i);
			event->traits = pmcshim_event_traits(watch->set, i);
		}
		if (!event->name)
			return pmcshim_fail(err, -ENOMEM, "out of memory");
		if (event->modes != pmcshim_event_modes(watch->set, i))
			return pmcshim_fail(err, -EACCES,
					    "threads may count different modes of '%s': add :u to it",
					    event->name);
	}
	report.nr_events = watch->n;
	report.width = watch->width;
	report.backend = pmcshim_backend(watch->set);
	return 0;
}

int pmcshim_recorder_open(struct pmcshim_recorder *recorder, struct pmcshim_error *err)
{
	struct pmcshim_stopwatch *watch = &recorder->watch;
	struct pmcshim_error cause;
	sigset_t mask;
	int ret = 0;

	lock_report();
	/* After _Fork() no handler has run, and the totals are still the parent's. */
	if (!reporter || destination.forked)
		reporter = getpid();
	unlock_report();
	if (settings_error.code) {
		*err = settings_error;
		return err->code;
	}
	pmcshim_signals_block(&mask);
	if (!watch->events)
		ret = pmcshim_stopwatch_define(watch, settings.events,
					       &(struct pmcshim_options){ .flags = settings.flags },
					       err);
	if (!ret)
		ret = pmcshim_stopwatch_start(watch, err);
	pmcshim_signals_restore(&mask);
	if (!ret) {
		lock_report();
		ret = describe_events(watch, err);
		recorder->tree.width = watch->width;
		unlock_report();
	}
	if (!ret)
		return 0;
	pmcshim_recorder_close(recorder);
	pmcshim_advise_multiplexing(err, settings.to_multiplex);
	cause = *err;
	pmcshim_fail(err, ret, "cannot count regions with %s: %s", settings.variable,
		     cause.message);
	err->event = cause.event;
	err->reason = cause.reason;
	return ret;
}

void pmcshim_recorder_forget_recent(struct pmcshim_recorder *recorder)
{
	for (size_t i = 0; i < PMCSHIM_RECENT_REGIONS; i++)
		recorder->recent[i] = recorder->tree.root;
}

void pmcshim_recorder_close(struct pmcshim_recorder *recorder)
{
	pmcshim_recorder_forget_recent(recorder);
	pmcshim_stopwatch_close(&recorder->watch);
	recorder->broken = false;
	recorder->disturbed = false;
}

struct pmcshim_region *pmcshim_recorder_add(struct pmcshim_tree *tree,
					    struct pmcshim_region *parent, const char *name)
{
	struct pmcshim_region *region;

	lock_report();
	region = pmcshim_tree_add(tree, parent, name);
	if (region)
		region->first = __builtin_ia32_rdtsc();
	unlock_report();
	return region;
}

/* Adds copies of the live threads to *@threads. Returns false if memory has run out. */
static bool merge_threads(struct pmcshim_thread_regions **threads)
{
	struct pmcshim_recorder *recorder;
	bool whole = pmcshim_tree_init(&report.tree, report.width);
	uint64_t ticks;

	/* If no thread could count, the errors say it all. */
	if (report.nr_events) {
		LIST_FOREACH(recorder, &recorders, link)
			whole = whole && push_copy(threads, recorder);
		whole = whole && pmcshim_totals_make(&report.tree, *threads);
	}
	ticks = __builtin_ia32_rdtsc() - first_tick;
	report.ns_per_tick = (double)(pmcshim_clock_ns(CLOCK_MONOTONIC) - first_ns) / (double)ticks;
	report.written_us = pmcshim_clock_ns(CLOCK_REALTIME) / 1000;
	return whole;
}

static int write_report(bool last, struct pmcshim_error *err)
{
	struct pmcshim_pending pending = { 0 }, echo = { 0 };
	int ret = 0;

	lock_report();
	/* The process may end at any moment after that, and would leave half a file. */
	if (!exiting) {
		struct pmcshim_thread_regions *threads = ended_threads;

		if (merge_threads(&threads) &&
		    (!settings.echo || pmcshim_pending_fill(&echo, &report, PMCSHIM_FORMAT_TABLE)))
			ret = pmcshim_destination_write(&destination, &report, &pending, err);
		else
			ret = pmcshim_fail(err, -ENOMEM, "out of memory: the region report is lost");
		pmcshim_totals_free(&report.tree);
		free_copies(&threads, ended_threads);
	}
	exiting = exiting || last;
	unlock_report();

	pmcshim_pending_flush(&echo, stdout, NULL);
	return pmcshim_pending_flush(&pending, stderr, err) ?: ret;
}

static int report_now(bool last)
{
	struct pmcshim_error err;
	int ret, cancel;

	if (__atomic_load_n(&reporter, __ATOMIC_RELAXED) != getpid())
		return 0;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	ret = write_report(last, &err);
	pthread_setcancelstate(cancel, NULL);
	if (ret) {
		pmcshim_complain(err.message);
		pmcshim_fail(pmcshim_thread_error(), ret, "%s", err.message);
	}
	return ret;
}

int pmcshim_region_report(void)
{
	return report_now(false);
}

/* After atexit() handlers and C++ destructors, which may hold regions too. */
static __attribute__((destructor(101))) void report_at_exit(void)
{
	if (__atomic_load_n(&reporter, __ATOMIC_RELAXED))
		report_now(true);
}
