// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/energy.h"
#include "base/sysfs.h"
#include "measure/run.h"
#include "measure/targets.h"
#include "sys/launch.h"
#include "util/memory.h"
#include "util/message.h"

/* How often to look for the end of a thread, which has no pidfd before Linux 6.9. */
#define THREAD_POLL_MS	50

struct run {
	struct stat_result *result;
	stat_interval_fn *on_interval;
	void *context;
	unsigned int pass;
	struct stat_targets targets;
	struct launch launch;
	bool delayed;			/* counting has yet to begin */
	uint64_t start;			/* of counting, or while it is delayed, of the run */
	uint64_t last_interval;
	struct pmcshim_value *previous;	/* at the last interval, laid out like the tallies */
};

/* @value took @ns to count. */
static void add_count(const struct stat_result *result, const struct stat_counts *counts,
		      unsigned int row, unsigned int event, struct pmcshim_value value, uint64_t ns)
{
	value.flags |= pmcshim_energy_flags(result->events[event].traits, value.value, ns);
	tally_add(stat_tally(result, counts, row, event), &value);
}

static void add_time(struct tally *tally, uint64_t nanoseconds)
{
	tally_add(tally, &(struct pmcshim_value){ .value = nanoseconds });
}

static bool report_interval(struct run *run, uint64_t now)
{
	const struct stat_result *result = run->result;
	size_t size = (size_t)(1 + result->nr_rows) * result->nr_events;
	struct stat_counts counts = { .tallies = xcalloc(size, sizeof(*counts.tallies)) };
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	bool taken;

	if (!run->previous)
		run->previous = xcalloc(size, sizeof(*run->previous));
	for (unsigned int row = 0; row <= result->nr_rows; row++) {
		struct pmcshim_value *previous = &run->previous[(size_t)row * result->nr_events];

		targets_read(&run->targets, result, row, values);
		for (unsigned int i = 0; i < result->nr_events; i++) {
			add_count(result, &counts, row, i, value_between(&previous[i], &values[i]),
				  now - run->last_interval);
			previous[i] = values[i];
		}
	}
	add_time(&counts.elapsed, now - run->last_interval);
	run->last_interval = now;
	taken = run->on_interval(run->context, result, &counts, now - run->start);
	free(counts.tallies);
	return taken;
}

static bool task_has_ended(int tid)
{
	char path[64], line[512];
	const char *name_end;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", tid, tid);
	if (pmcshim_sysfs_text(path, line, sizeof(line)))
		return syscall(SYS_tkill, tid, 0) && errno == ESRCH;
	name_end = strrchr(line, ')');
	return name_end && (!strncmp(name_end, ") Z ", 4) || !strncmp(name_end, ") X ", 4));
}

/* Until the delay or an interval ends; -1 if neither will. */
static int time_to_deadline(const struct run *run)
{
	const struct stat_options *options = run->result->options;
	uint64_t period = options->interval_ms * NS_PER_MS;

	if (run->delayed)
		return ms_until(run->start + options->delay_ms * NS_PER_MS);
	if (!period)
		return -1;
	return ms_until(run->last_interval + period - (run->last_interval - run->start) % period);
}

static void start_clock(struct run *run)
{
	run->start = now_ns();
	run->last_interval = run->start;
}

/* Returns false if the run is to end. */
static bool meet_deadline(struct run *run)
{
	if (!run->delayed)
		return report_interval(run, now_ns()) || run->launch.pid;
	run->delayed = false;
	start_clock(run);
	targets_switch(&run->targets, true);
	return true;
}

/* Waits for @pid, which may be 0 and have no @pidfd. Returns false if the run has ended first. */
static bool wait_for_task(struct run *run, int pid, int pidfd)
{
	for (;;) {
		int timeout = stat_sooner(time_to_deadline(run), targets_tend(&run->targets));
		enum launch_event event;

		if (pid && pidfd < 0) {
			if (task_has_ended(pid))
				return true;
			timeout = stat_sooner(timeout, THREAD_POLL_MS);
		}
		event = launch_wait(&run->launch, pidfd, timeout);
		if (event != LAUNCH_TIMEOUT)
			return event == LAUNCH_READY;
		if (!time_to_deadline(run) && !meet_deadline(run))
			return false;
	}
}

/* A command decides when the run ends. Without one, the last target's end or a signal does. */
static void wait_for_end(struct run *run)
{
	const struct stat_options *options = run->result->options;
	bool going = true;
	int *pidfds;

	if (!options->nr_pids || run->launch.pid) {
		wait_for_task(run, 0, -1);
		return;
	}
	/* All at once, since a pid may be another process's by the time that its turn comes. */
	pidfds = xcalloc(options->nr_pids, sizeof(*pidfds));
	for (unsigned int i = 0; i < options->nr_pids; i++)
		pidfds[i] = options->target == STAT_PROCESS ?
			    (int)syscall(SYS_pidfd_open, options->pids[i], 0) : -1;
	for (unsigned int i = 0; i < options->nr_pids; i++) {
		going = going && wait_for_task(run, options->pids[i], pidfds[i]);
		if (pidfds[i] >= 0)
			close(pidfds[i]);
	}
	free(pidfds);
}

static void collect_parts(const struct run *run, unsigned int index, struct stat_event *event)
{
	struct pmcshim_value parts[PMCSHIM_MAX_PARTS];

	targets_read_parts(&run->targets, index, parts);
	for (unsigned int i = 0; i < event->nr_parts; i++)
		tally_add(&event->parts[i].tally, &parts[i]);
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000ULL;
}

static void collect(const struct run *run, uint64_t end)
{
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	struct stat_result *result = run->result;

	for (unsigned int row = 0; row <= result->nr_rows; row++) {
		targets_read(&run->targets, result, row, values);
		/* The sets have the events of this pass, in the result's order. */
		for (unsigned int event = 0, i = 0; event < result->nr_events; event++) {
			if (result->events[event].pass != run->pass)
				continue;
			add_count(result, &result->counts, row, event, values[i], end - run->start);
			if (!row && result->events[event].nr_parts)
				collect_parts(run, i, &result->events[event]);
			i++;
		}
	}
	add_time(&result->counts.elapsed, end - run->start);
	/* These would include the delay. */
	if (result->options->target == STAT_COMMAND && !result->options->delay_ms) {
		add_time(&result->user, timeval_ns(run->launch.usage.ru_utime));
		add_time(&result->system, timeval_ns(run->launch.usage.ru_stime));
	}
	result->nr_runs++;
}

static void note_ending(const struct run *run)
{
	const struct stat_options *options = run->result->options;
	char *death = launch_describe_death(&run->launch);

	if (death)
		stat_note(run->result, death);
	free(death);
	if (run->launch.left_children && options->target == STAT_COMMAND && !options->no_inherit)
		stat_note(run->result, "Children of the command were still running when it ended, and their later work is not counted; make it wait for them.");
}

static void finish_run(struct run *run)
{
	struct stat_result *result = run->result;
	uint64_t end = now_ns();

	targets_switch(&run->targets, false);
	if (run->delayed) {
		stat_note(result, "The run ended before the delay of -D did, so nothing was counted.");
		run->targets.flags |= PMCSHIM_NOT_COUNTED;
		run->start = end;
		run->last_interval = end;
	}
	if (result->options->interval_ms && !run->delayed)
		report_interval(run, end);

	result->interrupted = run->launch.pid && run->launch.interrupt;
	if (result->interrupted && result->nr_runs) {
		stat_note(result, "The run that was interrupted is left out.");
		result->status = result->status ?: EXIT_SIGNAL_BASE + run->launch.interrupt;
		return;
	}
	if (result->nr_runs && result->status != run->launch.status)
		stat_note(result, "The command's exit status changed between runs, so they may not have done the same work.");
	note_ending(run);
	collect(run, end);
}

/* False if the command could not be started. */
static bool run_once(struct stat_plan *plan, unsigned int pass, struct stat_result *result,
		     stat_interval_fn *on_interval, void *context)
{
	struct run run = {
		.result = result,
		.on_interval = on_interval,
		.context = context,
		.pass = pass,
		.delayed = result->options->delay_ms,
	};
	bool started;

	launch_prepare(&run.launch, result->options->command, NULL, NULL);
	targets_open(&run.targets, plan, pass, result, run.launch.pid);
	start_clock(&run);
	if (result->options->target != STAT_COMMAND && !run.delayed)
		targets_switch(&run.targets, true);

	started = launch_start(&run.launch);
	if (started) {
		wait_for_end(&run);
		finish_run(&run);
	}
	result->status = result->status ?: run.launch.status;
	targets_close(&run.targets);
	free(run.previous);
	return started;
}

bool stat_measure(struct stat_result *result, stat_interval_fn *on_interval, void *context)
{
	struct stat_plan plan;
	unsigned int nr_runs;

	/* perf_event takes a descriptor for each event on each thread or CPU. */
	if (result->options->target != STAT_COMMAND)
		raise_file_limit();
	stat_plan(&plan, result);
	nr_runs = result->options->repeats * result->nr_passes;
	for (unsigned int i = 0; i < nr_runs && !result->interrupted; i++) {
		if (nr_runs > 1 && !launch_rewind_input() && i)
			stat_note(result, "Standard input is a pipe: what one run read of it, the later runs did not get.");
		if (!run_once(&plan, i % result->nr_passes, result, on_interval, context))
			break;
	}
	stat_plan_free(&plan);
	return result->nr_runs;
}
