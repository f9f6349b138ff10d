// SPDX-License-Identifier: MIT
/* The back end for perf_event_open(2). */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/device.h"
#include "core/error.h"
#include "core/perf.h"
#include "core/perf_exec.h"
#include "core/sysfs.h"
#include "core/threads.h"

/* Attempts to attach to a process while no thread starts in it. */
#define ATTACH_TRIES	8
/* A CPU would have to start 5,000 programs a second to fill its ring in this time. */
#define TEND_MS		50

/* A thread or a CPU, with a descriptor or -1 for each slot. */
struct unit {
	int pid;
	int cpu;
	int *fds;
};

struct pmcshim_perf {
	struct pmcshim_perf_plan plan;
	unsigned int nr_units;
	struct unit *units;
	bool enabled;
	unsigned int flags;		/* PMCSHIM_COUNT_* that hold for every event */
	struct perf_event_mmap_page *pages[PMCSHIM_PAGE_EVENTS];
	struct pmcshim_exec_watch execs;
};

static int read_fd(int fd, struct pmcshim_perf_reading *reading)
{
	long ret = pmcshim_syscall3(SYS_read, fd, (long)reading, sizeof(*reading));

	if (ret == sizeof(*reading))
		return 0;
	/* End of file is how a pinned group reports that it has lost its counters. */
	return ret < 0 ? (int)ret : -EBUSY;
}

static void close_unit(const struct pmcshim_perf_plan *plan, struct unit *unit)
{
	for (unsigned int i = plan->nr_slots; i--;)
		if (unit->fds[i] >= 0)
			close(unit->fds[i]);
	free(unit->fds);
}

static void close_units(struct pmcshim_perf *perf)
{
	while (perf->nr_units)
		close_unit(&perf->plan, &perf->units[--perf->nr_units]);
}

/* A @trial has the hardware events only, pinned to the calling thread. */
static int open_unit(struct pmcshim_set *set, struct unit *unit, bool trial,
		     const struct pmcshim_request *request, struct pmcshim_error *err)
{
	const struct pmcshim_perf_plan *plan = &set->perf->plan;

	unit->fds = malloc((plan->nr_slots + 1) * sizeof(*unit->fds));
	if (!unit->fds)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	memset(unit->fds, -1, (plan->nr_slots + 1) * sizeof(*unit->fds));

	for (int i = 0; i < (int)plan->nr_slots; i++) {
		const struct pmcshim_perf_slot *slot = &plan->slots[i];
		struct perf_event_attr attr = slot->attr;
		int fd;

		if (!pmcshim_perf_serves(plan, slot, unit->cpu) || (trial && slot->core_type < 0))
			continue;
		if (trial) {
			attr.pinned = slot->leader == i;
			attr.inherit = 0;
			attr.inherit_thread = 0;
			attr.enable_on_exec = 0;
		}
		fd = pmcshim_perf_open(&attr, unit->pid, unit->cpu, unit->fds[slot->leader]);
		if (fd < 0) {
			close_unit(plan, unit);
			return pmcshim_perf_explain(fd, slot, slot->leader != i, &set->program,
						    request, err);
		}
		unit->fds[i] = fd;
	}
	return 0;
}

static int add_unit(struct pmcshim_set *set, int pid, int cpu,
		    const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct pmcshim_perf *perf = set->perf;
	struct unit *units = reallocarray(perf->units, perf->nr_units + 1, sizeof(*units));
	int ret;

	if (!units)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	perf->units = units;
	units[perf->nr_units] = (struct unit){ .pid = pid, .cpu = cpu };
	ret = open_unit(set, &units[perf->nr_units], false, request, err);
	perf->nr_units += !ret;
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
	struct pmcshim_perf *perf = set->perf;
	int ret;

	pmcshim_exec_watch_close(&perf->execs, false);
	ret = pmcshim_exec_watch_open(&perf->execs, request, tids, n, err);
	for (int i = 0; i < n && !ret; i++) {
		ret = add_unit(set, tids[i], -1, request, err);
		if (ret == -ESRCH)
			ret = 0;
	}
	if (!ret && !perf->nr_units)
		return pmcshim_perf_explain(-ESRCH, NULL, false, NULL, request, err);
	return ret;
}

/* Returns 1 if a thread appeared meanwhile: it may or may not have inherited the events. */
static int try_process(struct pmcshim_set *set, const struct pmcshim_request *request,
		       struct pmcshim_error *err)
{
	int *tids, n = pmcshim_list_threads(&tids, request->pid), ret;

	if (n < 0)
		ret = pmcshim_fail(err, n, "cannot list the threads of the process in /proc: %s",
				   strerror(-n));
	else
		ret = add_threads(set, tids, n, request, err) ?:
		      pmcshim_has_new_thread(request->pid, tids, n);
	free(tids);
	return ret;
}

static int add_process(struct pmcshim_set *set, const struct pmcshim_request *request,
		       struct pmcshim_error *err)
{
	for (int tries = 1;; tries++) {
		int ret = try_process(set, request, err);

		if (ret <= 0)
			return ret;
		if (tries == ATTACH_TRIES) {
			set->perf->flags |= PMCSHIM_COUNT_MISSED_CHILD;
			return 0;
		}
		close_units(set->perf);
	}
}

static int control_unit(const struct pmcshim_perf_plan *plan, const struct unit *unit, bool on)
{
	long request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, ret = 0;

	for (int i = 0; i < (int)plan->nr_slots && !ret; i++)
		if (plan->slots[i].leader == i && unit->fds[i] >= 0)
			ret = pmcshim_syscall3(SYS_ioctl, unit->fds[i], request, 0);
	return (int)ret;
}

/* -EBUSY if a pinned group has lost its counters. */
static int check_unit(const struct pmcshim_perf_plan *plan, const struct unit *unit)
{
	struct pmcshim_perf_reading reading;
	int ret = 0;

	for (int i = 0; i < (int)plan->nr_slots && !ret; i++)
		if (plan->slots[i].leader == i && plan->slots[i].core_type >= 0 && unit->fds[i] >= 0)
			ret = read_fd(unit->fds[i], &reading);
	return ret;
}

/*
 * perf admits a group that would fit an idle PMU, and then never runs it beside the NMI
 * watchdog. An exact set must be refused now instead, so try its groups on this thread.
 */
static int try_counters(struct pmcshim_set *set, const struct pmcshim_request *request,
			struct pmcshim_error *err)
{
	const struct pmcshim_perf_plan *plan = &set->perf->plan;
	struct unit unit = { .cpu = -1 };
	int ret = open_unit(set, &unit, true, request, err);

	if (ret)
		return ret;
	ret = control_unit(plan, &unit, true) ?: check_unit(plan, &unit);
	close_unit(plan, &unit);
	if (!ret)
		return 0;
	return pmcshim_refuse(err, -EBUSY, PMCSHIM_REASON_COUNTERS_TAKEN, NULL, -1,
			      "too few counters are free for these events: count fewer at once, multiplex, or %s",
			      pmcshim_sysfs_number(PMCSHIM_SYSCTL_WATCHDOG, 0) ?
			      "free the NMI watchdog's with `sudo sysctl kernel.nmi_watchdog=0`" :
			      "stop the PMU's other users");
}

static void unmap_pages(struct pmcshim_perf *perf)
{
	for (unsigned int i = 0; i < PMCSHIM_PAGE_EVENTS && perf->pages[i]; i++) {
		munmap(perf->pages[i], PMCSHIM_PAGE_SIZE);
		perf->pages[i] = NULL;
	}
}

static bool map_pages(struct pmcshim_perf *perf)
{
	/* After a move to another core type, RDPMC could name a counter that faults there. */
	if (perf->plan.nr_types != 1)
		return false;
	for (unsigned int i = 0; i < perf->plan.nr_slots; i++) {
		struct perf_event_mmap_page *page = mmap(NULL, PMCSHIM_PAGE_SIZE, PROT_READ,
							 MAP_SHARED, perf->units[0].fds[i], 0);

		if (page != MAP_FAILED)
			perf->pages[i] = page;
		if (page == MAP_FAILED || !page->cap_user_rdpmc) {
			unmap_pages(perf);
			return false;
		}
	}
	return true;
}

/* perf stops a CPU's events for good when it goes offline; their clock then stands still. */
static void check_cpu(struct pmcshim_perf *perf, const struct unit *unit)
{
	struct pmcshim_perf_reading first = {}, second = {};

	for (unsigned int i = 0; i < perf->plan.nr_slots; i++) {
		if (unit->fds[i] < 0)
			continue;
		if (!read_fd(unit->fds[i], &first) && !read_fd(unit->fds[i], &second) &&
		    first.enabled == second.enabled &&
		    __atomic_load_n(&perf->enabled, __ATOMIC_SEQ_CST))
			__atomic_or_fetch(&perf->flags, PMCSHIM_COUNT_INTERRUPTED,
					  __ATOMIC_RELAXED);
		return;
	}
}

static int perf_enable(struct pmcshim_set *set, bool on)
{
	struct pmcshim_perf *perf = set->perf;
	int ret = 0;

	if (!on) {
		for (unsigned int i = 0; i < perf->nr_units && perf->units[i].cpu >= 0; i++)
			check_cpu(perf, &perf->units[i]);
		__atomic_store_n(&perf->enabled, false, __ATOMIC_SEQ_CST);
	}
	/* Enabling a displaced group would revive it, and leave no trace of the gap. */
	for (unsigned int i = 0; on && i < perf->nr_units && !ret; i++)
		ret = check_unit(&perf->plan, &perf->units[i]);
	for (unsigned int i = 0; i < perf->nr_units && !ret; i++)
		ret = control_unit(&perf->plan, &perf->units[i], on);
	if (on && !ret)
		__atomic_store_n(&perf->enabled, true, __ATOMIC_SEQ_CST);
	return ret;
}

static int perf_connect(struct pmcshim_set *set, struct pmcshim_machine *machine, bool *kernel,
			struct pmcshim_error *err)
{
	set->perf = calloc(1, sizeof(*set->perf));
	if (!set->perf)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	*machine = *pmcshim_machine_host();
	/* Only an attempt can tell, with security modules and containers about. */
	*kernel = true;
	return 0;
}

static int perf_start(struct pmcshim_set *set, const struct pmcshim_machine *machine,
		      const struct pmcshim_request *request, struct pmcshim_error *err)
{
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
		ret = pmcshim_perf_check_pmu(machine, err);
	if (!ret && !(request->flags & PMCSHIM_OPEN_MULTIPLEX))
		ret = try_counters(set, request, err);
	if (ret)
		return ret;

	if (set->owner_key && !map_pages(perf))
		set->owner_key = 0;
	if (request->flags & (PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_ON_EXEC))
		return 0;
	ret = perf_enable(set, true);
	return ret ? pmcshim_fail(err, ret, "cannot start the events: %s", strerror(-ret)) : 0;
}

/* The kernel bumps a page's lock, on this CPU, whenever it changes the index or the offset. */
static bool perf_rdpmc(struct pmcshim_set *set, uint64_t *totals)
{
	const struct pmcshim_perf *perf = set->perf;
	uint32_t leader_lock = __atomic_load_n(&perf->pages[0]->lock, __ATOMIC_ACQUIRE);

	for (unsigned int i = 0; i < set->program.nr_events; i++) {
		const struct perf_event_mmap_page *page = perf->pages[perf->plan.slot_of[i][0]];
		uint32_t lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		uint32_t index = __atomic_load_n(&page->index, __ATOMIC_RELAXED);
		unsigned int spare = (64 - page->pmc_width) & 63;
		uint64_t low, high;

		if (!index)
			return false;
		asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
		totals[i] = page->offset + ((int64_t)((high << 32 | low) << spare) >> spare);
		asm volatile("" : : : "memory");
		if (page->lock != lock)
			return false;
	}
	/* The group is scheduled as one, so this makes the totals one snapshot. */
	return perf->pages[0]->lock == leader_lock;
}

/* Add what @unit has counted of @event, over the core types. */
static int add_event(const struct pmcshim_set *set, const struct unit *unit, unsigned int event,
		     struct pmcshim_count *count)
{
	const struct pmcshim_perf_plan *plan = &set->perf->plan;
	bool software = set->program.events[event].type != PMCSHIM_EVENT_HARDWARE;
	unsigned int nr_types = software ? 1 : plan->nr_types, nr_read = 0;
	uint64_t enabled = UINT64_MAX, running = 0;
	bool pinned = false;

	for (unsigned int type = 0; type < nr_types; type++) {
		int slot = plan->slot_of[event][type], ret;
		struct pmcshim_perf_reading reading = {};

		if (slot < 0 || unit->fds[slot] < 0)
			continue;
		ret = read_fd(unit->fds[slot], &reading);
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

	/* The core types are read at different moments, so their times do not quite add up. */
	if (running > enabled || (pinned && nr_types > 1 && nr_read == nr_types))
		running = enabled;
	count->time_enabled += enabled;
	count->time_running += running;
	if (running == enabled)
		return 0;
	if (unit->cpu < 0 && nr_read < nr_types) {
		/* perf does not say how much of that was waiting, so none of it is scaled. */
		count->flags |= PMCSHIM_COUNT_CORE_TYPE;
	} else {
		count->flags |= PMCSHIM_COUNT_MULTIPLEXED;
		count->time_waiting += enabled - running;
	}
	return 0;
}

static int perf_read(struct pmcshim_set *set, int cpu, struct pmcshim_count *counts)
{
	unsigned int nr_events = set->program.nr_events, flags;
	struct pmcshim_perf *perf = set->perf;
	bool found = false;

	memset(counts, 0, nr_events * sizeof(*counts));
	for (unsigned int u = 0; u < perf->nr_units; u++) {
		const struct unit *unit = &perf->units[u];

		if (cpu >= 0 && unit->cpu != cpu)
			continue;
		found = true;
		for (unsigned int i = 0; i < nr_events; i++) {
			int ret = add_event(set, unit, i, &counts[i]);

			if (ret)
				return ret;
		}
		if (unit->cpu >= 0 && __atomic_load_n(&perf->enabled, __ATOMIC_SEQ_CST))
			check_cpu(perf, unit);
	}
	flags = __atomic_load_n(&perf->flags, __ATOMIC_RELAXED) |
		pmcshim_exec_watch_drain(&perf->execs);
	for (unsigned int i = 0; i < nr_events; i++) {
		counts[i].flags |= flags;
		if (counts[i].flags & PMCSHIM_COUNT_CORE_TYPE && !counts[i].time_running)
			counts[i].flags |= PMCSHIM_COUNT_ABSENT;
	}
	return found ? 0 : -ENODEV;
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
	/* A forked child has copies of the descriptors, which would keep counting, but no pages. */
	if (!pmcshim_set_is_inherited(set)) {
		for (unsigned int i = 0; i < perf->nr_units; i++)
			control_unit(&perf->plan, &perf->units[i], false);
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
	.rdpmc = perf_rdpmc,
	.read = perf_read,
	.tend = perf_tend,
	.close = perf_close,
};
