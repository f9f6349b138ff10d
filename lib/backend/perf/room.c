// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "backend/perf/room.h"
#include "backend/perf/unit.h"
#include "base/sysfs.h"
#include "base/threads.h"

#define INTEL_CYCLES	0x3c

/*
 * A trial runs on one core type only. For the others, ask perf whether each group could take one
 * more member that is like the watchdog's event.
 */
static bool leaves_watchdog_room(const struct pmcshim_perf_plan *plan,
				 const struct pmcshim_unit *unit)
{
	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		const struct perf_event_attr cycles = {
			.type = plan->slots[i].attr.type,
			.size = PERF_ATTR_SIZE_VER0,
			.config = INTEL_CYCLES,
			.exclude_kernel = 1,
		};
		int fd;

		if (!pmcshim_unit_leads(plan, unit, i))
			continue;
		fd = pmcshim_perf_open(&cycles, 0, -1, unit->fds[i].number, 0);
		if (fd == -EINVAL || fd == -ENOSPC)
			return false;
		if (fd >= 0)
			close(fd);
	}
	return true;
}

/* On a hybrid CPU, a group also stands still while the thread is on another core type. */
static bool gets_no_time(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit)
{
	unsigned int waiting = 0;

	for (unsigned int i = 0; i < plan->nr_slots; i++) {
		struct pmcshim_perf_reading reading;

		if (pmcshim_unit_leads(plan, unit, i) && !pmcshim_perf_read(&unit->fds[i], &reading))
			waiting += reading.enabled && !reading.running;
	}
	return waiting && waiting == plan->nr_types && !plan->strays;
}

struct trial {
	enum pmcshim_trial kind;
	const struct pmcshim_perf_plan *plan;
	const struct pmcshim_program *program;
	const struct pmcshim_request *request;
	struct pmcshim_error *err;
	int result;	/* 1 if the groups run on the thread, 0 if they do not, or a negative errno */
};

static void *try_groups(void *argument)
{
	struct trial *trial = argument;
	const struct pmcshim_perf_plan *plan = trial->plan;
	/* No malloc(): in a new thread, the program's own may open a set, and the opener has the lock. */
	struct pmcshim_fd fds[PMCSHIM_PERF_MAX_SLOTS] = {};
	struct pmcshim_unit unit = { .cpu = -1, .fds = fds };
	int ret;

	trial->result = pmcshim_unit_open(plan, &unit, trial->kind, trial->program, trial->request,
					  trial->err);
	if (trial->result)
		return NULL;
	if (trial->kind == PMCSHIM_TRIAL_PINNED)
		ret = (!plan->hybrid || !watchdog_is_on() || leaves_watchdog_room(plan, &unit)) &&
		      !pmcshim_unit_enable(plan, &unit, true) && !pmcshim_unit_check(plan, &unit);
	else
		ret = !pmcshim_unit_enable(plan, &unit, true) && !gets_no_time(plan, &unit);
	pmcshim_unit_close(plan, &unit);
	trial->result = ret;
	return NULL;
}

static int run_trial(struct trial trial, enum pmcshim_trial kind)
{
	trial.kind = kind;
	try_groups(&trial);
	/* This thread's own events are not in the way of another target. */
	if (!trial.result && trial.request->pid)
		pmcshim_run_in_thread(try_groups, &trial);
	return trial.result;
}

/*
 * perf admits a group that would fit an idle PMU, and then never runs it beside the NMI
 * watchdog. One that is not pinned also waits behind every event of a whole CPU, as of
 * `perf stat -a`. An exact set must be refused now instead, so try its groups on this thread.
 */
int pmcshim_perf_check_room(const struct pmcshim_perf_plan *plan,
			    const struct pmcshim_program *program,
			    const struct pmcshim_request *request, struct pmcshim_error *err)
{
	const struct trial trial = { .plan = plan, .program = program, .request = request, .err = err };
	int ret = 1;

	/* In this order, since a pinned group leaves counters idle until perf next rotates its events. */
	if (plan->nr_slots && !plan->slots[0].attr.pinned)
		ret = run_trial(trial, PMCSHIM_TRIAL_UNPINNED);
	if (ret > 0)
		ret = run_trial(trial, PMCSHIM_TRIAL_PINNED);
	if (ret)
		return ret < 0 ? ret : 0;
	return pmcshim_refuse(err, -EBUSY, PMCSHIM_REASON_COUNTERS_TAKEN, NULL, -1,
			      "too few counters are free for these events: count fewer at once, allow multiplexing, or %s",
			      watchdog_is_on() ?
			      "free the NMI watchdog's with `sudo sysctl kernel.nmi_watchdog=0`" :
			      "stop the PMU's other users");
}
