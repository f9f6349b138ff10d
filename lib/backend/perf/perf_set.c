// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/perf/exec_watch.h"
#include "backend/perf/exit_check.h"
#include "backend/perf/perf_set.h"
#include "backend/perf/room.h"
#include "backend/perf/unit.h"
#include "backend/perf/user_page.h"
#include "base/threads.h"

/* Attempts to attach to a process while no thread starts in it. */
#define ATTACH_TRIES	8
/* A CPU would have to start 5,000 programs a second to fill its ring in this time. */
#define TEND_MS		50
#define HEAD_START_TRIES 3

/* What a core type has that we know nothing of: Gracemont's six general and three fixed. */
#define ANY_CORES_COUNTERS	(0x3fULL | 0x7ULL << PMCSHIM_FIXED_BASE)

struct pmcshim_perf {
	struct pmcshim_perf_plan plan;
	unsigned int nr_units;
	struct pmcshim_unit *units;
	bool enabled;
	unsigned int flags;		/* PMCSHIM_COUNT_* that hold for every event */
	/* One for each slot, or none. A page keeps its event alive. */
	struct perf_event_mmap_page *pages[PMCSHIM_PAGE_EVENTS * PMCSHIM_MAX_CORE_TYPES];
	unsigned int nr_pages;
	bool shed;			/* the descriptors have been given back to the program */
	struct pmcshim_exec_watch execs;
	struct pmcshim_exit_check *exit_check;	/* for the pinned groups of the opening thread */
};

static void close_units(struct pmcshim_perf *perf)
{
	while (perf->nr_units) {
		pmcshim_unit_close(&perf->plan, &perf->units[--perf->nr_units]);
		free(perf->units[perf->nr_units].fds);
	}
}

static int add_unit(struct pmcshim_set *set, int pid, int cpu,
		    const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct pmcshim_perf *perf = set->perf;
	struct pmcshim_unit *units = reallocarray(perf->units, perf->nr_units + 1, sizeof(*units));
	struct pmcshim_fd *fds;
	int ret;

	if (!units)
		return pmcshim_no_memory(err);
	perf->units = units;
	fds = calloc(perf->plan.nr_slots + 1, sizeof(*fds));
	if (!fds)
		return pmcshim_no_memory(err);
	units[perf->nr_units] = (struct pmcshim_unit){ .pid = pid, .cpu = cpu, .fds = fds };
	ret = pmcshim_unit_open(&perf->plan, &units[perf->nr_units], PMCSHIM_NO_TRIAL, &set->program,
				request, err);
	if (ret)
		free(fds);
	else
		perf->nr_units++;
	return ret;
}

static int add_cpus(struct pmcshim_set *set, const struct pmcshim_request *request,
		    struct pmcshim_error *err)
{
	struct pmcshim_cpus online;
	const struct pmcshim_cpus *cpus = request->has_cpus ? &request->cpus : &online;
	int ret = pmcshim_cpus_online(&online, err), cpu = -1;

	while (!ret && (cpu = pmcshim_cpus_next(cpus, cpu)) >= 0) {
		if (!pmcshim_cpus_has(&online, cpu))
			return pmcshim_refuse(err, -ENODEV, PMCSHIM_REASON_NO_CPU, NULL, -1,
					      "CPU %d: %s", cpu,
					      pmcshim_reason_text(PMCSHIM_REASON_NO_CPU));
		ret = add_unit(set, -1, cpu, request, err);
	}
	return ret;
}

/* Threads that have ended are passed over, unless all have. */
static int add_threads(struct pmcshim_set *set, const int *tids, int n,
		       const struct pmcshim_request *request, struct pmcshim_error *err)
{
	const int cpu = request->has_cpus ? pmcshim_cpus_next(&request->cpus, -1) : -1;
	struct pmcshim_perf *perf = set->perf;
	int ret;

	pmcshim_exec_watch_close(&perf->execs, false);
	ret = pmcshim_exec_watch_open(&perf->execs, request, tids, n, err);
	for (int i = 0; i < n && !ret; i++) {
		ret = add_unit(set, tids[i], cpu, request, err);
		if (ret == -ESRCH)
			ret = 0;
	}
	if (!ret && !perf->nr_units)
		return pmcshim_perf_explain(-ESRCH, NULL, false, NULL, request, err);
	return ret;
}

/* A thread that appears meanwhile may or may not have inherited the events, so then try again. */
static int add_process(struct pmcshim_set *set, const struct pmcshim_request *request,
		       struct pmcshim_error *err)
{
	for (int tries = 0; tries < ATTACH_TRIES; tries++) {
		int *tids, n, ret;

		close_units(set->perf);
		n = pmcshim_list_threads(&tids, request->pid);
		if (n < 0)
			return pmcshim_fail(err, n, "cannot list the threads of the process in /proc: %s",
					    strerror(-n));
		ret = add_threads(set, tids, n, request, err) ?:
		      pmcshim_has_new_thread(request->pid, tids, n);
		free(tids);
		if (ret <= 0)
			return ret;
	}
	set->perf->flags |= PMCSHIM_COUNT_MISSED_CHILD;
	return 0;
}

static void unmap_pages(struct pmcshim_perf *perf)
{
	while (perf->nr_pages)
		munmap(perf->pages[--perf->nr_pages], PMCSHIM_PAGE_SIZE);
}

static bool map_pages(struct pmcshim_perf *perf)
{
	for (unsigned int i = 0; i < perf->plan.nr_slots; i++) {
		struct perf_event_mmap_page *page = mmap(NULL, PMCSHIM_PAGE_SIZE, PROT_READ,
							 MAP_SHARED, perf->units[0].fds[i].number, 0);

		if (page != MAP_FAILED)
			perf->pages[perf->nr_pages++] = page;
		if (page == MAP_FAILED || !page->cap_user_rdpmc) {
			unmap_pages(perf);
			return false;
		}
	}
	return true;
}

static bool use_rdpmc(struct pmcshim_set *set, const struct pmcshim_machine *machine)
{
	struct pmcshim_perf_pages *pages = &set->perf_pages;
	struct pmcshim_perf *perf = set->perf;
	const struct pmcshim_perf_plan *plan = &perf->plan;
	uint64_t common = plan->nr_types > 1 ? UINT64_MAX : ANY_CORES_COUNTERS;

	/* Only the times tell whether an event has missed a core type that lacks it. */
	for (unsigned int i = 0; i < set->program.nr_events; i++)
		for (unsigned int type = 0; type < plan->nr_types; type++)
			if (plan->slot_of[i][type] < 0)
				return false;
	if (!map_pages(perf))
		return false;

	for (unsigned int type = 0; type < plan->nr_types; type++) {
		common &= machine->types[type].core.counters;
		for (unsigned int i = 0; i < set->program.nr_events; i++)
			pages->of[i][type] = perf->pages[plan->slot_of[i][type]];
	}
	pages->nr_types = plan->nr_types;
	pages->spare_bits = (64 - pages->of[0][0]->pmc_width) & 63;
	pages->hybrid = plan->hybrid;
	pages->nr_general = __builtin_ctzll(~(common & GENERAL_COUNTERS_MASK));
	pages->nr_fixed = __builtin_ctzll(~(common >> PMCSHIM_FIXED_BASE));
	pmcshim_perf_pages_start(set);
	return true;
}

/*
 * The groups of the core types are enabled one after another, so their times differ even if
 * nothing is missed. A type's own times are read last, which can make its figure too large by the
 * length of a system call, but never too small. The least of a few tries leaves out any interrupt.
 */
static int find_head_start(struct pmcshim_set *set, unsigned int type)
{
	const struct pmcshim_perf *perf = set->perf;
	const unsigned int nr_types = perf->plan.nr_types;
	int64_t least = INT64_MAX;

	for (int tries = 0; tries < HEAD_START_TRIES; tries++) {
		struct pmcshim_perf_reading reading = {};
		uint64_t running = 0;

		for (unsigned int i = 1; i <= nr_types; i++) {
			const int slot = perf->plan.slot_of[0][(type + i) % nr_types];
			const int ret = pmcshim_perf_read(&perf->units[0].fds[slot], &reading);

			if (ret)
				return ret;
			running += reading.running;
		}
		if ((int64_t)(reading.enabled - running) < least)
			least = (int64_t)(reading.enabled - running);
	}
	set->perf_pages.head_start[type] = least;
	return 0;
}

static void check_cpu(struct pmcshim_perf *perf, const struct pmcshim_unit *unit)
{
	for (unsigned int i = 0; i < perf->plan.nr_slots; i++) {
		if (!unit->fds[i].serial)
			continue;
		if (pmcshim_perf_has_stopped(unit->clock.serial ? &unit->clock : &unit->fds[i]) &&
		    __atomic_load_n(&perf->enabled, __ATOMIC_SEQ_CST))
			__atomic_or_fetch(&perf->flags, PMCSHIM_COUNT_INTERRUPTED,
					  __ATOMIC_RELAXED);
		return;
	}
}

static int enable_units(struct pmcshim_set *set, bool on)
{
	struct pmcshim_perf_pages *pages = &set->perf_pages;
	struct pmcshim_perf *perf = set->perf;
	int ret = 0;

	if (!on) {
		for (unsigned int i = 0; i < perf->nr_units && perf->units[i].pid < 0; i++)
			check_cpu(perf, &perf->units[i]);
		__atomic_store_n(&perf->enabled, false, __ATOMIC_SEQ_CST);
	}
	/* Enabling a displaced group would revive it, and leave no trace of the gap. */
	for (unsigned int i = 0; on && i < perf->nr_units && !ret; i++)
		ret = pmcshim_unit_check(&perf->plan, &perf->units[i]) ?:
		      pmcshim_exit_check_result(perf->exit_check);
	for (unsigned int i = 0; i < perf->nr_units && !ret; i++)
		ret = pmcshim_unit_enable(&perf->plan, &perf->units[i], on);
	if (on && !ret)
		__atomic_store_n(&perf->enabled, true, __ATOMIC_SEQ_CST);
	if (ret || !pages->nr_types)
		return ret;

	pmcshim_perf_pages_clock(pages, on);
	for (unsigned int type = 0; on && pages->nr_types > 1 && type < pages->nr_types; type++)
		ret = ret ?: find_head_start(set, type);
	return ret;
}

/* If a set's descriptors have been closed, its owner can still read through the mapped pages. */
static bool can_do_without_descriptors(const struct pmcshim_set *set)
{
	return set->perf_pages.nr_types && set->owner_key == pmcshim_thread_key;
}

static int perf_enable(struct pmcshim_set *set, bool on)
{
	const int ret = set->perf->shed ? -EMFILE : enable_units(set, on);

	if ((ret == -EMFILE || ret == -EBADF) && can_do_without_descriptors(set))
		return pmcshim_perf_pages_enable(set, on);
	return ret;
}

/* Whether any of the thread's descriptors lies in the last 1/@fraction of the program's limit. */
static bool crowds_the_program(const struct pmcshim_perf *perf, unsigned int fraction)
{
	for (unsigned int i = 0; i < perf->plan.nr_slots; i++)
		if (pmcshim_fd_is_in_last(&perf->units[0].fds[i], fraction))
			return true;
	return false;
}

/* Close the descriptors and keep the pages. Start the events first: nothing can afterwards. */
static int shed_descriptors(struct pmcshim_set *set, bool on)
{
	const int ret = enable_units(set, true);

	if (ret)
		return ret;
	close_units(set->perf);
	set->perf->shed = true;
	if (!on)
		pmcshim_perf_pages_hold_at_zero(set);
	return 0;
}

/* Another thread may read the set after this one has exited. */
static int add_exit_check(struct pmcshim_perf *perf)
{
	if (!perf->plan.nr_slots || !perf->plan.slots[0].attr.pinned || perf->units[0].pid)
		return 0;
	return pmcshim_exit_check_add(&perf->exit_check, &perf->plan, &perf->units[0]);
}

static int perf_connect(struct pmcshim_set *set, struct pmcshim_machine *machine, bool *kernel,
			struct pmcshim_error *err)
{
	int ret = pmcshim_set_map_page(set, -1, err);

	if (ret)
		return ret;
	set->page.abi_version = PMCSHIM_ABI_VERSION;
	set->perf = calloc(1, sizeof(*set->perf));
	if (!set->perf)
		return pmcshim_no_memory(err);
	*machine = *pmcshim_machine_host();
	/* Only an attempt can tell, with security modules and containers about. */
	*kernel = true;
	return 0;
}

static int perf_start(struct pmcshim_set *set, const struct pmcshim_machine *machine,
		      const struct pmcshim_request *request, struct pmcshim_error *err)
{
	const bool on = !(request->flags & (PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_ON_EXEC));
	struct pmcshim_perf *perf = set->perf;
	int ret;

	close_units(perf);
	ret = pmcshim_perf_plan(&perf->plan, &set->program, machine, request, err);
	if (ret)
		return ret;
	if (request->target == PMCSHIM_TARGET_CPUS)
		ret = add_cpus(set, request, err);
	else if (request->target == PMCSHIM_TARGET_PROCESS)
		ret = add_process(set, request, err);
	else
		ret = add_threads(set, &request->pid, 1, request, err);
	if (!ret && perf->plan.nr_slots && perf->plan.slots[0].core_type >= 0)
		ret = pmcshim_perf_check_pmu(perf->plan.type_pmu, machine, err);
	if (!ret && !(request->flags & PMCSHIM_OPEN_MULTIPLEX))
		ret = pmcshim_perf_check_room(&perf->plan, &set->program, request, err);
	if (ret)
		return ret;

	if (!set->owner_key || !use_rdpmc(set, machine)) {
		set->owner_key = 0;
		pmcshim_set_reader(set, set->by_syscall);
	}
	/* Each thread of a pool may have a set of its own, and the program needs files too. */
	if (!set->owner_key && request->target == PMCSHIM_TARGET_THREAD && !request->pid &&
	    crowds_the_program(perf, 8))
		return pmcshim_perf_explain(-EMFILE, NULL, false, NULL, request, err);
	if (set->owner_key && crowds_the_program(perf, 2))
		ret = shed_descriptors(set, on);
	else
		ret = add_exit_check(perf) ?: (on ? enable_units(set, true) : 0);
	return ret ? pmcshim_fail(err, ret, "cannot start the events: %s", strerror(-ret)) : 0;
}

/* Add what @unit has counted of @event, over the core types. */
static int add_unit_count(const struct pmcshim_set *set, const struct pmcshim_unit *unit,
			  unsigned int event, struct pmcshim_count *count)
{
	const struct pmcshim_perf_plan *plan = &set->perf->plan;
	bool software = set->program.events[event].type != PMCSHIM_EVENT_HARDWARE;
	unsigned int nr_types = software ? 1 : plan->nr_types, nr_read = 0;
	uint64_t enabled = UINT64_MAX, running = 0;
	bool pinned = false, everywhere;

	/* See pmcshim_unit_enable() for the order. */
	for (unsigned int type = nr_types; type--;) {
		int slot = plan->slot_of[event][type], ret;
		struct pmcshim_perf_reading reading = {};

		if (slot < 0 || !unit->fds[slot].serial)
			continue;
		ret = pmcshim_perf_read(&unit->fds[slot], &reading);
		if (ret)
			return ret;
		count->value += reading.value;
		running += reading.running;
		if (reading.enabled < enabled)
			enabled = reading.enabled;
		pinned = plan->slots[plan->slots[slot].leader].attr.pinned;
		nr_read++;
	}
	if (!nr_read) {
		count->flags |= software ? PMCSHIM_COUNT_ABSENT : PMCSHIM_COUNT_CORE_TYPE;
		return 0;
	}

	everywhere = software || (nr_read == nr_types && !plan->strays);
	/* The core types are read at different moments, so their times do not quite add up. */
	if (running > enabled || (pinned && nr_types > 1 && everywhere))
		running = enabled;
	/* Nor do a cgroup's two clocks, though a software event never waits. */
	if (software && unit->clock.serial)
		running = enabled;
	/* The rest of the time, the thread was on other CPUs. */
	if (set->flags & PMCSHIM_OPEN_ONE_CPU)
		enabled = running;
	count->time_enabled += enabled;
	count->time_running += running;
	if (running == enabled)
		return 0;
	if (unit->cpu < 0 && !everywhere) {
		/* perf does not say how much of that was waiting, so none of it is scaled. */
		count->flags |= PMCSHIM_COUNT_CORE_TYPE;
	} else {
		count->flags |= PMCSHIM_COUNT_MULTIPLEXED;
		count->time_waiting += enabled - running;
	}
	return 0;
}

static int read_units(struct pmcshim_set *set, int cpu, struct pmcshim_count *counts)
{
	unsigned int nr_events = set->program.nr_events, flags;
	struct pmcshim_perf *perf = set->perf;
	bool found = false;
	int ret = 0;

	memset(counts, 0, nr_events * sizeof(*counts));
	for (unsigned int u = 0; u < perf->nr_units; u++) {
		const struct pmcshim_unit *unit = &perf->units[u];

		if (cpu >= 0 && unit->cpu != cpu)
			continue;
		found = true;
		for (unsigned int i = 0; i < nr_events && !ret; i++)
			ret = add_unit_count(set, unit, i, &counts[i]);
		/* Afterwards, since the thread may exit at any point. */
		if (!ret && unit->witness.serial)
			ret = pmcshim_unit_check(&perf->plan, unit);
		ret = ret ?: pmcshim_exit_check_result(perf->exit_check);
		if (ret)
			return ret;
		if (unit->pid < 0 && __atomic_load_n(&perf->enabled, __ATOMIC_SEQ_CST))
			check_cpu(perf, unit);
	}
	flags = __atomic_load_n(&perf->flags, __ATOMIC_RELAXED) |
		pmcshim_exec_watch_flags(&perf->execs);
	for (unsigned int i = 0; i < nr_events; i++) {
		counts[i].flags |= flags;
		if (counts[i].flags & PMCSHIM_COUNT_CORE_TYPE && !counts[i].time_running)
			counts[i].flags |= PMCSHIM_COUNT_ABSENT;
	}
	return found ? 0 : -ENODEV;
}

static int perf_read(struct pmcshim_set *set, int cpu, struct pmcshim_count *counts)
{
	const int ret = set->perf->shed ? -EMFILE : read_units(set, cpu, counts);

	if ((ret == -EMFILE || ret == -EBADF) && can_do_without_descriptors(set))
		return pmcshim_perf_pages_read(set, counts);
	return ret;
}

static int perf_tend(struct pmcshim_set *set)
{
	pmcshim_exec_watch_drain(&set->perf->execs);
	return set->perf->execs.ring_size ? TEND_MS : -1;
}

static void perf_close(struct pmcshim_set *set)
{
	struct pmcshim_perf *perf = set->perf;

	if (!perf)
		return;
	pmcshim_exit_check_remove(perf->exit_check, pmcshim_set_is_inherited(set));
	/* A forked child has copies of the descriptors, which would keep counting, but no pages. */
	if (!pmcshim_set_is_inherited(set)) {
		for (unsigned int i = 0; i < perf->nr_units; i++)
			pmcshim_unit_enable(&perf->plan, &perf->units[i], false);
		unmap_pages(perf);
	}
	pmcshim_exec_watch_close(&perf->execs, pmcshim_set_is_inherited(set));
	close_units(perf);
	free(perf->units);
	free(perf);
}

const struct pmcshim_backend_ops pmcshim_perf_ops = {
	.id = PMCSHIM_BACKEND_PERF,
	.connect = perf_connect,
	.start = perf_start,
	.enable = perf_enable,
	.rdpmc = pmcshim_perf_pages_totals,
	.read = perf_read,
	.tend = perf_tend,
	.close = perf_close,
};
