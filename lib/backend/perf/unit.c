// SPDX-License-Identifier: MIT
#include "backend/perf/unit.h"

int pmcshim_perf_read(const struct pmcshim_fd *fd, struct pmcshim_perf_reading *reading)
{
	long ret = pmcshim_fd_read(fd, reading, sizeof(*reading));

	if (ret == sizeof(*reading))
		return 0;
	/* End of file is how a pinned group reports that it has lost its counters. */
	return ret < 0 ? (int)ret : -EBUSY;
}

void pmcshim_unit_close(const struct pmcshim_perf_plan *plan, struct pmcshim_unit *unit)
{
	for (unsigned int i = plan->nr_slots; i--;)
		pmcshim_fd_close(&unit->fds[i]);
	pmcshim_fd_close(&unit->clock);
	pmcshim_fd_close(&unit->witness);
}

/* A cgroup's events stand still whenever it does not run, so they cannot tell that a CPU has gone. */
static int open_clock(struct pmcshim_unit *unit, const struct pmcshim_request *request,
		      struct pmcshim_error *err)
{
	const struct pmcshim_perf_slot slot = { .event = -1, .attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.exclude_kernel = 1,
	} };
	struct pmcshim_fd trial = {};
	int ret = pmcshim_perf_keep(&trial, &slot.attr, request->cgroup, unit->cpu, -1,
				    PERF_FLAG_PID_CGROUP);

	pmcshim_fd_close(&trial);
	if (ret == -EBADF || ret == -ENOENT || ret == -EINVAL)
		return pmcshim_fail(err, ret, "the target is no directory of a cgroup that perf_event can count; name one under /sys/fs/cgroup");
	ret = ret ?: pmcshim_perf_keep(&unit->clock, &slot.attr, -1, unit->cpu, -1, 0);
	return ret ? pmcshim_perf_explain(ret, &slot, false, NULL, request, err) ?: ret : 0;
}

static int open_witness(struct pmcshim_unit *unit, const struct pmcshim_perf_slot *leader,
			const struct pmcshim_program *program,
			const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct perf_event_attr dummy = leader->attr;
	int ret;

	pmcshim_perf_make_dummy(&dummy);
	ret = pmcshim_perf_keep_witness(&unit->witness, &dummy, &leader->attr, unit->pid, unit->cpu);
	return ret ? pmcshim_perf_explain(ret, leader, false, program, request, err) ?: ret : 0;
}

int pmcshim_unit_open(const struct pmcshim_perf_plan *plan, struct pmcshim_unit *unit,
		      enum pmcshim_trial trial, const struct pmcshim_program *program,
		      const struct pmcshim_request *request, struct pmcshim_error *err)
{
	const bool cgroup = request->has_cgroup && !trial;
	int ret = cgroup ? open_clock(unit, request, err) : 0;

	for (int i = 0; i < (int)plan->nr_slots && !ret; i++) {
		const struct pmcshim_perf_slot *slot = &plan->slots[i];
		const int leader = slot->leader == i ? -1 : unit->fds[slot->leader].number;
		struct perf_event_attr attr = slot->attr;

		if (!pmcshim_perf_serves(plan, slot, unit->cpu) || (trial && slot->core_type < 0))
			continue;
		if (trial) {
			attr.pinned = slot->leader == i && trial == PMCSHIM_TRIAL_PINNED;
			pmcshim_perf_disinherit(&attr);
			attr.enable_on_exec = 0;
		}
		ret = pmcshim_perf_keep(&unit->fds[i], &attr, cgroup ? request->cgroup : unit->pid,
					unit->cpu, leader, cgroup ? PERF_FLAG_PID_CGROUP : 0);
		if (ret)
			ret = pmcshim_perf_explain(ret, slot, slot->leader != i, program, request,
						   err) ?: ret;
		else if (attr.pinned && unit->pid > 0 && !unit->witness.serial)
			ret = open_witness(unit, slot, program, request, err);
	}
	if (ret)
		pmcshim_unit_close(plan, unit);
	return ret;
}

/* @type is -1 for the software events. */
static long switch_groups(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit,
			  int type, unsigned int request)
{
	long ret = 0;

	for (unsigned int i = 0; i < plan->nr_slots && !ret; i++)
		if (plan->slots[i].core_type == type && pmcshim_unit_leads(plan, unit, i))
			ret = pmcshim_fd_ioctl(&unit->fds[i], request, NULL);
	return ret;
}

/*
 * Times are compared, so they are nested: each core type's lies within that of the type before, and
 * the witness's within all. What is enabled last is thus disabled first, and must be read first.
 */
int pmcshim_unit_enable(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit,
			bool on)
{
	const unsigned int request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
	const int last = (int)plan->nr_types - 1;
	long ret = 0;

	if (!on && unit->witness.serial)
		ret = pmcshim_fd_ioctl(&unit->witness, request, NULL);
	for (int i = 0; i <= last && !ret; i++)
		ret = switch_groups(plan, unit, on ? i : last - i, request);
	if (on && unit->witness.serial && !ret)
		ret = pmcshim_fd_ioctl(&unit->witness, request, NULL);
	return (int)(ret ?: switch_groups(plan, unit, -1, request));
}

int pmcshim_unit_check(const struct pmcshim_perf_plan *plan, const struct pmcshim_unit *unit)
{
	struct pmcshim_perf_reading before = {}, after = {}, reading;
	int ret = unit->witness.serial ? pmcshim_perf_read(&unit->witness, &before) : 0;
	bool behind = false;

	for (unsigned int i = 0; i < plan->nr_slots && !ret; i++) {
		if (!pmcshim_unit_leads(plan, unit, i) || plan->slots[i].core_type < 0)
			continue;
		ret = pmcshim_perf_read(&unit->fds[i], &reading);
		behind |= !ret && reading.enabled < before.enabled;
	}
	if (ret || !behind)
		return ret;
	/* A thread that still runs needs no witness, and its times may be of two CPUs' clocks. */
	return pmcshim_perf_read(&unit->witness, &after) ?: after.enabled == before.enabled ? -EBUSY : 0;
}
