// SPDX-License-Identifier: MIT
/* The kernel ABI's events as perf events, and perf's errors in words. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/device.h"
#include "core/error.h"
#include "core/perf.h"
#include "core/sysfs.h"

#define PMU_DIRECTORY		"/sys/bus/event_source/devices"

/* Intel's equality bit and second unit mask. */
#define INTEL_NEW_BITS		(1ULL << 36 | 0xffULL << 40)

struct kernel_pmu {
	const char *name;
	uint32_t type;
};

int pmcshim_perf_open(const struct perf_event_attr *attr, int pid, int cpu, int leader)
{
	/* The kernel may write to the size. */
	struct perf_event_attr copy = *attr;
	long fd = syscall(SYS_perf_event_open, &copy, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* Returns 0 if this much may be counted on the calling thread, or a negative errno. */
static int probe(bool kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = !kernel,
	};
	int fd = pmcshim_perf_open(&attr, 0, -1, -1);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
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
	int fd = pmcshim_perf_open(&attr, 0, -1, -1);
	bool zero;

	if (fd < 0)
		return false;
	zero = read(fd, &reading, sizeof(reading)) == sizeof(reading) && !reading.value &&
	       reading.running && reading.running == reading.enabled;
	close(fd);
	return zero;
}

int pmcshim_perf_check_pmu(const struct pmcshim_machine *machine, struct pmcshim_error *err)
{
	/* On Intel the first takes a fixed counter and the second a general one. */
	if (!(machine->types[0].core.features & PMCSHIM_FEATURE_HYPERVISOR) ||
	    (!stays_at_zero(PERF_COUNT_HW_INSTRUCTIONS) &&
	     !stays_at_zero(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)))
		return 0;
	return pmcshim_refuse(err, -EIO, PMCSHIM_REASON_PMU_BROKEN, NULL, -1,
			      "the hypervisor's PMU accepts events, but they stay at 0: give the guest a full virtual PMU, or use the module, which avoids dead counters");
}

static int explain_denial(const struct pmcshim_perf_slot *slot,
			  const struct pmcshim_program *program,
			  const struct pmcshim_request *request, struct pmcshim_error *err)
{
	long paranoid = pmcshim_sysfs_number(PMCSHIM_SYSCTL_PARANOID, 2);
	enum pmcshim_reason reason = PMCSHIM_REASON_NONE;
	const char *what = "count anything";
	int allowed = 2, event = -1;

	if (request->target == PMCSHIM_TARGET_CPUS && paranoid > 0 && probe(true)) {
		reason = PMCSHIM_REASON_DENIED_CPU;
	} else if (probe(false)) {
		reason = PMCSHIM_REASON_NONE;
	} else if (!slot->attr.exclude_kernel && probe(true)) {
		reason = PMCSHIM_REASON_DENIED_KERNEL;
		what = "count kernel mode";
		allowed = 1;
		event = slot->event;
	} else if (request->target == PMCSHIM_TARGET_CPUS) {
		reason = PMCSHIM_REASON_DENIED_CPU;
	} else if (request->pid) {
		return pmcshim_refuse(err, -EACCES, PMCSHIM_REASON_DENIED_TASK, NULL, -1,
				      "pid %d: no permission to count a task that is another user's or is privileged: run as root",
				      request->pid);
	} else {
		what = "count this event";
		event = slot->event;
	}
	if (reason == PMCSHIM_REASON_DENIED_CPU) {
		what = "count whole CPUs";
		allowed = 0;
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
				      "the PMU is busy: perf_event is locked out while the pmcshim module or another driver holds it; use the module, or wait for the sets that `pmcread info` lists");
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
	case ENOSPC:
		if (in_group)
			return pmcshim_refuse(err, -ENOSPC, PMCSHIM_REASON_TOO_MANY, program,
					      slot->event,
					      "perf_event has no counter for it beside the events before it: count fewer events at once, or multiplex");
		break;
	}
	return pmcshim_refuse(err, code, PMCSHIM_REASON_NONE, program, slot->event,
			      "perf_event refused it: %s", strerror(-code));
}

/* A hybrid CPU has a perf PMU for each core type, known by the CPUs that it serves. */
static int find_pmu(struct kernel_pmu *pmu, struct pmcshim_cpus *cpus,
		    const struct pmcshim_core *core, struct pmcshim_error *err)
{
	static const char *const names[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	char path[128];

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/cpus", names[i]);
		if (pmcshim_cpus_load(cpus, path, NULL) || !pmcshim_cpus_has(cpus, core->first_cpu))
			continue;
		snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/type", names[i]);
		pmu->name = names[i];
		pmu->type = pmcshim_sysfs_number(path, PERF_TYPE_MAX);
		return 0;
	}
	return pmcshim_fail(err, -EOPNOTSUPP,
			    "this kernel's perf_event does not tell this CPU's core types apart: use a later kernel, or the module");
}

static bool has_format(const struct kernel_pmu *pmu, const char *field)
{
	char path[128];

	snprintf(path, sizeof(path), PMU_DIRECTORY "/%s/format/%s", pmu->name, field);
	return !access(path, F_OK);
}

/* A driver that does not know the CPU drops the bits that it has no field for, silently. */
static bool driver_keeps(const struct kernel_pmu *pmu, const struct pmcshim_pmu *type,
			 const struct pmcshim_encoding *encoding)
{
	if (encoding->extra && !has_format(pmu, "offcore_rsp"))
		return false;
	return type->core.vendor != PMCSHIM_VENDOR_INTEL || !(encoding->config & INTEL_NEW_BITS) ||
	       has_format(pmu, "eq");
}

/* perf knows Intel's first two fixed counters only by their general events. */
static uint64_t perf_config(const struct pmcshim_pmu *type, uint64_t config)
{
	if (type->core.vendor == PMCSHIM_VENDOR_INTEL && config == 0x0100)
		return 0x00c0;
	if (type->core.vendor == PMCSHIM_VENDOR_INTEL && config == 0x0200)
		return 0x003c;
	return config;
}

static struct perf_event_attr base_attr(const struct pmcshim_perf_plan *plan,
					const struct pmcshim_request *request, unsigned int modes)
{
	return (struct perf_event_attr){
		.size = PERF_ATTR_SIZE_VER1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_user = !(modes & PMCSHIM_EVENT_USER),
		.exclude_kernel = !(modes & PMCSHIM_EVENT_KERNEL),
		.inherit = plan->inherit,
		.inherit_thread = plan->inherit && !(request->flags & PMCSHIM_OPEN_CHILDREN),
	};
}

/* Add @slot to the group of @leader, or start one if that is -1. Returns its index. */
static int add_slot(struct pmcshim_perf_plan *plan, const struct pmcshim_request *request,
		    struct pmcshim_perf_slot *slot, int leader)
{
	int index = (int)plan->nr_slots;

	/* As in the module, equal events share a counter. */
	for (int i = leader; leader >= 0 && i < index; i++) {
		const struct perf_event_attr *other = &plan->slots[i].attr;

		if (other->config == slot->attr.config && other->config1 == slot->attr.config1 &&
		    other->exclude_user == slot->attr.exclude_user &&
		    other->exclude_kernel == slot->attr.exclude_kernel)
			return i;
	}

	slot->leader = leader < 0 ? index : leader;
	if (leader < 0) {
		slot->attr.disabled = 1;
		slot->attr.enable_on_exec = (request->flags & PMCSHIM_OPEN_ON_EXEC) &&
					    !(request->flags & PMCSHIM_OPEN_DISABLED);
		/*
		 * A pinned group that loses its counters says so on the next read, but a child's
		 * copy of one just stops. Unpinned, that loss shows in the times.
		 */
		slot->attr.pinned = slot->core_type >= 0 && !plan->inherit &&
				    !(request->flags & PMCSHIM_OPEN_MULTIPLEX);
	}
	plan->slots[plan->nr_slots++] = *slot;
	return index;
}

static int plan_hardware(struct pmcshim_perf_plan *plan, const struct pmcshim_program *program,
			 const struct pmcshim_machine *machine, int type,
			 const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct kernel_pmu pmu = { "cpu", PERF_TYPE_RAW };
	int leader = -1, ret;

	for (int i = 0; i < (int)program->nr_events; i++) {
		const struct pmcshim_event *event = &program->events[i];
		struct pmcshim_perf_slot slot = { .core_type = type, .event = i };

		if (request->flags & PMCSHIM_OPEN_MULTIPLEX &&
		    !(event->flags & PMCSHIM_EVENT_GROUPED))
			leader = -1;
		if (event->type != PMCSHIM_EVENT_HARDWARE || !(event->core_types & 1 << type))
			continue;
		if (machine->nr_types > 1 && !strcmp(pmu.name, "cpu")) {
			ret = find_pmu(&pmu, &plan->type_cpus[type], &machine->types[type].core,
				       err);
			if (ret)
				return ret;
		}
		if (event->counters)
			return pmcshim_refuse(err, -EOPNOTSUPP, PMCSHIM_REASON_NO_COUNTER, program,
					      i, "perf_event cannot be told which counter to use: use the module");
		if (!driver_keeps(&pmu, &machine->types[type], &event->on[type]))
			return pmcshim_perf_explain(-EOPNOTSUPP, &slot, false, program, request,
						    err);

		slot.attr = base_attr(plan, request, event->flags);
		slot.attr.type = pmu.type;
		slot.attr.config = perf_config(&machine->types[type], event->on[type].config);
		slot.attr.config1 = event->on[type].extra;
		plan->slot_of[i][type] = (short)add_slot(plan, request, &slot, leader);
		leader = plan->slots[plan->slot_of[i][type]].leader;
	}
	return 0;
}

static int plan_software(struct pmcshim_perf_plan *plan, struct pmcshim_program *program, int i,
			 bool kernel, const struct pmcshim_request *request,
			 struct pmcshim_error *err)
{
	static const struct {
		uint64_t config;
		enum { ANY_MODE, EITHER_MODE, KERNEL_ONLY } counted_in;
	} software[] = {
		[PMCSHIM_SW_TASK_CLOCK] = { PERF_COUNT_SW_TASK_CLOCK, ANY_MODE },
		[PMCSHIM_SW_PAGE_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS, EITHER_MODE },
		[PMCSHIM_SW_MINOR_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS_MIN, EITHER_MODE },
		[PMCSHIM_SW_MAJOR_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS_MAJ, EITHER_MODE },
		[PMCSHIM_SW_CONTEXT_SWITCHES] = { PERF_COUNT_SW_CONTEXT_SWITCHES, KERNEL_ONLY },
		[PMCSHIM_SW_MIGRATIONS] = { PERF_COUNT_SW_CPU_MIGRATIONS, KERNEL_ONLY },
	};
	struct pmcshim_perf_slot slot = { .core_type = -1, .event = i };
	struct pmcshim_event *event = &program->events[i];
	uint64_t which = event->on[0].config;

	if (event->type != PMCSHIM_EVENT_SOFTWARE ||
	    which >= sizeof(software) / sizeof(software[0]))
		return pmcshim_perf_explain(-EOPNOTSUPP, &slot, false, program, request, err);

	/*
	 * Without kernel mode perf would accept these, and count 0. A multiplexed set takes
	 * what it can get, so there they are flagged; an exact set asks, and is refused.
	 */
	if (software[which].counted_in == KERNEL_ONLY && !kernel) {
		if (request->flags & PMCSHIM_OPEN_MULTIPLEX)
			return 0;
		kernel = true;
	}
	event->flags &= ~(PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL);
	if (software[which].counted_in == EITHER_MODE && !kernel)
		event->flags |= PMCSHIM_EVENT_USER;

	slot.attr = base_attr(plan, request,
			      PMCSHIM_EVENT_USER | (kernel ? PMCSHIM_EVENT_KERNEL : 0));
	slot.attr.type = PERF_TYPE_SOFTWARE;
	slot.attr.config = software[which].config;
	if (which == PMCSHIM_SW_TASK_CLOCK && request->target == PMCSHIM_TARGET_CPUS)
		slot.attr.config = PERF_COUNT_SW_CPU_CLOCK;
	plan->slot_of[i][0] = (short)add_slot(plan, request, &slot, -1);
	return 0;
}

int pmcshim_perf_plan(struct pmcshim_perf_plan *plan, struct pmcshim_program *program,
		      const struct pmcshim_machine *machine, const struct pmcshim_request *request,
		      struct pmcshim_error *err)
{
	int kernel = -1, ret = 0;

	if (request->flags & PMCSHIM_OPEN_ALLOW_REFUSED)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "only the module counts refused encodings: choose that back end");
	plan->nr_types = machine->nr_types;
	plan->nr_slots = 0;
	plan->inherit = request->target == PMCSHIM_TARGET_PROCESS ||
			request->flags & PMCSHIM_OPEN_CHILDREN;
	memset(plan->slot_of, -1, sizeof(plan->slot_of));

	for (unsigned int type = 0; type < machine->nr_types && !ret; type++)
		ret = plan_hardware(plan, program, machine, (int)type, request, err);
	for (unsigned int i = 0; i < program->nr_events && !ret; i++) {
		if (program->events[i].type == PMCSHIM_EVENT_HARDWARE)
			continue;
		if (kernel < 0)
			kernel = !probe(true);
		ret = plan_software(plan, program, (int)i, kernel, request, err);
	}
	return ret;
}
