// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "backend/perf/event_open.h"
#include "base/sysfs.h"

int pmcshim_perf_open(const struct perf_event_attr *attr, int pid, int cpu, int leader,
		      unsigned long flags)
{
	/* The kernel may write to the size. */
	struct perf_event_attr copy = *attr;
	long fd = syscall(SYS_perf_event_open, &copy, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC | flags);

	return fd < 0 ? -errno : (int)fd;
}

int pmcshim_perf_keep(struct pmcshim_fd *fd, const struct perf_event_attr *attr, int pid, int cpu,
		      int leader, unsigned long flags)
{
	const int number = pmcshim_perf_open(attr, pid, cpu, leader, flags);

	return number < 0 ? number : pmcshim_fd_keep(fd, number);
}

/*
 * Before Linux 6.2, a target's hardware and software events have a clock each, and those drift at
 * every switch. But a member of a hardware group gets that group's, and keeps it when the leader goes.
 */
int pmcshim_perf_keep_witness(struct pmcshim_fd *fd, const struct perf_event_attr *dummy,
			      const struct perf_event_attr *hardware, int pid, int cpu)
{
	struct perf_event_attr attr = *hardware;
	struct utsname system;
	int leader = -1, ret;

	attr.disabled = 1;
	attr.enable_on_exec = 0;
	if (uname(&system) || strverscmp(system.release, "6.2") < 0)
		leader = pmcshim_perf_open(&attr, pid, cpu, -1, 0);
	/* If the leader is refused, so is the event itself, whose caller can say why. */
	ret = pmcshim_perf_keep(fd, dummy, pid, cpu, leader < 0 ? -1 : leader, 0);
	if (leader >= 0)
		close(leader);
	return ret;
}

bool pmcshim_perf_has_stopped(const struct pmcshim_fd *fd)
{
	struct pmcshim_perf_reading first = {}, second = {};

	return pmcshim_fd_read(fd, &first, sizeof(first)) > 0 &&
	       pmcshim_fd_read(fd, &second, sizeof(second)) > 0 && first.enabled == second.enabled;
}

/* Try the settings of @attr on an event of the calling thread that counts nothing. */
static int try_dummy(struct perf_event_attr attr)
{
	int fd;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.size = PERF_ATTR_SIZE_VER0;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.disabled = 1;
	fd = pmcshim_perf_open(&attr, 0, -1, -1, 0);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int pmcshim_perf_probe(bool kernel)
{
	return try_dummy((struct perf_event_attr){ .exclude_kernel = !kernel });
}

/* Distributions backport these features, so only an attempt can tell. */
bool pmcshim_perf_counts_losses(void)
{
	return try_dummy((struct perf_event_attr){
		.exclude_kernel = 1, .read_format = PMCSHIM_PERF_FORMAT_LOST,
	}) != -EINVAL;
}

static bool has_unknown_bit(const struct perf_event_attr *attr, enum pmcshim_perf_bit bit)
{
	struct perf_event_attr trial = { .exclude_kernel = 1, .inherit = 1 };

	pmcshim_perf_set_bit(&trial, bit, true);
	return pmcshim_perf_has_bit(attr, bit) && try_dummy(trial) == -EINVAL;
}

/* An event that cannot be opened, or gets no counter just now, proves nothing. */
static bool stays_at_zero(uint64_t config)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
	};
	struct pmcshim_perf_reading reading;
	int fd = pmcshim_perf_open(&attr, 0, -1, -1, 0);
	bool zero;

	if (fd < 0)
		return false;
	zero = read(fd, &reading, sizeof(reading)) == sizeof(reading) && !reading.value &&
	       reading.running && reading.running == reading.enabled;
	close(fd);
	return zero;
}

int pmcshim_perf_check_pmu(const uint32_t *pmus, const struct pmcshim_machine *machine,
			   struct pmcshim_error *err)
{
	if (!(machine->types[0].core.features & PMCSHIM_FEATURE_HYPERVISOR))
		return 0;
	for (unsigned int type = 0; type < machine->nr_types; type++) {
		const uint64_t pmu = (uint64_t)pmus[type] << PERF_PMU_TYPE_SHIFT;

		/* On Intel the first takes a fixed counter and the second a general one. */
		if (stays_at_zero(pmu | PERF_COUNT_HW_INSTRUCTIONS) ||
		    stays_at_zero(pmu | PERF_COUNT_HW_BRANCH_INSTRUCTIONS))
			return pmcshim_refuse(err, -EIO, PMCSHIM_REASON_PMU_BROKEN, NULL, -1,
					      "the hypervisor's PMU accepts events, but they stay at 0: give the guest a full virtual PMU, or use the module, which avoids dead counters");
	}
	return 0;
}

static int explain_denial(const struct pmcshim_perf_slot *slot,
			  const struct pmcshim_program *program,
			  const struct pmcshim_request *request, struct pmcshim_error *err)
{
	long paranoid = pmcshim_sysfs_number(PMCSHIM_SYSCTL_PARANOID, 2);
	const bool of_cpus = request->target == PMCSHIM_TARGET_CPUS;
	const bool may_user = !pmcshim_perf_probe(false), may_kernel = !pmcshim_perf_probe(true);
	const bool lacks_kernel = !may_kernel && !slot->attr.exclude_kernel;
	enum pmcshim_reason reason = PMCSHIM_REASON_NONE;
	const char *what = "count this event";
	int allowed = 2, event = slot->event;

	if (of_cpus && ((paranoid > 0 && !may_kernel) || (may_user && !lacks_kernel))) {
		reason = PMCSHIM_REASON_DENIED_CPU;
		what = "count whole CPUs";
		allowed = 0;
		event = -1;
	} else if (!may_user) {
		what = "count anything";
		event = -1;
	} else if (lacks_kernel) {
		reason = PMCSHIM_REASON_DENIED_KERNEL;
		what = "count kernel mode";
		allowed = 1;
	} else if (request->pid) {
		return pmcshim_refuse(err, -EACCES, PMCSHIM_REASON_DENIED_TASK, NULL, -1,
				      "pid %d: no permission to count a task that is another user's or is privileged: run as root",
				      request->pid);
	}

	if (paranoid <= allowed || !geteuid())
		return pmcshim_refuse(err, -EACCES, reason, program, event,
				      "perf_event gives no permission to %s: a seccomp filter, a security module or lockdown forbids it; in a container, grant CAP_PERFMON",
				      what);
	return pmcshim_refuse(err, -EACCES, reason, program, event,
			      "perf_event gives no permission to %s while kernel.perf_event_paranoid is %ld: run `sudo sysctl kernel.perf_event_paranoid=%d`, or run as root",
			      what, paranoid, allowed);
}

int pmcshim_perf_explain(int code, const struct pmcshim_perf_slot *slot, bool in_group,
			 const struct pmcshim_program *program,
			 const struct pmcshim_request *request, struct pmcshim_error *err)
{
	switch (-code) {
	case EACCES:
	case EPERM:
		return explain_denial(slot, program, request, err);
	case ESRCH:
		return pmcshim_refuse(err, code, PMCSHIM_REASON_NO_TASK, NULL, -1, "pid %d: %s",
				      request->pid, pmcshim_reason_text(PMCSHIM_REASON_NO_TASK));
	case EBUSY:
		return pmcshim_refuse(err, code, PMCSHIM_REASON_COUNTERS_TAKEN, NULL, -1,
				      "the PMU is busy: another driver or a virtual machine holds all of it; stop that, and try again");
	case EMFILE:
	case ENFILE:
		return pmcshim_fail(err, code,
				    "too many open files: perf_event takes one for each event on each thread or CPU; raise `ulimit -n`");
	case ENOSYS:
		return pmcshim_fail(err, code,
				    "perf_event_open is not available: the kernel lacks it, or a sandbox hides it");
	case ENOENT:
	case ENODEV:
	case EOPNOTSUPP:
		return pmcshim_refuse(err, -EOPNOTSUPP, PMCSHIM_REASON_EVENT_ABSENT, program,
				      slot->event,
				      "this kernel's perf_event driver cannot count it: see `dmesg | grep 'Performance Events'`, or use the module");
	case EINVAL:
		if (has_unknown_bit(&slot->attr, PMCSHIM_PERF_INHERIT_THREAD))
			return pmcshim_fail(err, -EOPNOTSUPP,
					    "before Linux 5.13, perf_event cannot follow a process's threads without its child processes: include the children, or use the module");
		if (has_unknown_bit(&slot->attr, PMCSHIM_PERF_REMOVE_ON_EXEC))
			return pmcshim_fail(err, -EOPNOTSUPP,
					    "before Linux 5.13, perf_event cannot end a sampler's signals at an exec, where they would kill the new program: use the module");
		__attribute__((fallthrough));
	case ENOSPC:
		if (in_group)
			return pmcshim_refuse(err, -ENOSPC, PMCSHIM_REASON_TOO_MANY, program,
					      slot->event,
					      "perf_event has no counter for it beside the events before it: count fewer events at once, or allow multiplexing");
		break;
	}
	return pmcshim_refuse(err, code, PMCSHIM_REASON_NONE, program, slot->event,
			      "perf_event refused it: %s", strerror(-code));
}
