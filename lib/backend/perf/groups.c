// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/perf/groups.h"
#include "base/compiler.h"
#include "base/sysfs.h"

#define INTEL_NEW_BITS		(PMCSHIM_SEL_EQUAL | PMCSHIM_SEL_UMASK2)
#define INTEL_REF_CYCLES	0x0300

/* Whether the target of @request may run on any of @cpus. */
static bool may_run_on(const struct pmcshim_request *request, const struct pmcshim_cpus *cpus)
{
	struct pmcshim_cpus allowed = request->cpus;

	if (request->target == PMCSHIM_TARGET_CPUS ?
	    !request->has_cpus :
	    sched_getaffinity(request->pid, sizeof(allowed), (cpu_set_t *)&allowed))
		return true;
	for (int cpu = -1; (cpu = pmcshim_cpus_next(cpus, cpu)) >= 0;)
		if (pmcshim_cpus_has(&allowed, cpu))
			return true;
	return false;
}

/*
 * The core type behind the kernel's PMU @name, which has the online CPUs @cpus, or else nr_types.
 * The name decides only if the CPU that we know the type by has gone offline.
 */
static unsigned int type_behind(const struct pmcshim_machine *machine, const char *name,
				const struct pmcshim_cpus *cpus)
{
	unsigned int type;

	for (type = 0; type < machine->nr_types; type++)
		if (pmcshim_cpus_has(cpus, machine->types[type].core.first_cpu))
			return type;
	for (type = 0; type < machine->nr_types; type++)
		if (!strcmp(name, pmcshim_machine_pmu(machine, type)))
			break;
	return type;
}

/*
 * Where the kernel takes the CPU for a hybrid, it has no PMU called "cpu", but one for each core
 * type, known by the CPUs that it serves. @machine may still have a single type: the others may be
 * fused off, or outside our cpuset, where CPUID cannot be asked about them. @pmus gets the name for
 * each type, or NULL if all of its CPUs are offline, since that PMU then accepts no event.
 */
static int find_pmus(struct pmcshim_perf_plan *plan, const char **pmus,
		     const struct pmcshim_machine *machine, const struct pmcshim_request *request,
		     struct pmcshim_error *err)
{
	static const char *const names[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	const bool has_cpu = !access(PMCSHIM_SYSFS_PMUS "/cpu", F_OK);
	unsigned int nr_found = 0, type;
	struct pmcshim_cpus cpus;
	char path[128];

	pmus[0] = "cpu";
	for (size_t i = 0; i < ARRAY_SIZE(names) && !has_cpu; i++) {
		snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/cpus", names[i]);
		if (access(path, R_OK))
			continue;
		/* The list is empty while all CPUs of the type are offline. */
		if (pmcshim_cpus_load(&cpus, path, NULL))
			memset(&cpus, 0, sizeof(cpus));
		plan->hybrid = true;
		type = type_behind(machine, names[i], &cpus);
		if (type == machine->nr_types) {
			plan->strays |= may_run_on(request, &cpus);
			continue;
		}
		snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/type", names[i]);
		plan->type_pmu[type] = pmcshim_sysfs_number(path, PERF_TYPE_MAX);
		plan->type_cpus[type] = cpus;
		pmus[type] = pmcshim_cpus_next(&cpus, -1) < 0 ? NULL : names[i];
		plan->nr_offline += !pmus[type];
		nr_found++;
	}
	if (plan->hybrid ? nr_found == machine->nr_types : machine->nr_types == 1)
		return 0;
	return pmcshim_fail(err, -EOPNOTSUPP,
			    "this kernel's perf_event does not tell this CPU's core types apart: use a later kernel, or the module");
}

static bool has_format(const char *pmu, const char *field)
{
	char path[128];

	snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/format/%s", pmu, field);
	return !access(path, F_OK);
}

/* A driver that does not know the CPU drops the bits that it has no field for, silently. */
static bool driver_keeps(const char *pmu, const struct pmcshim_pmu *type,
			 const struct pmcshim_encoding *encoding)
{
	if (encoding->extra && !has_format(pmu, "offcore_rsp"))
		return false;
	return type->core.vendor != PMCSHIM_VENDOR_INTEL || !(encoding->config & INTEL_NEW_BITS) ||
	       has_format(pmu, "eq");
}

/*
 * For an Intel CPU that is newer than the kernel, perf has a generic driver. That one puts an event
 * on any general counter, though some count nothing there. An event code of 0 stands for a fixed
 * counter. Of those it knows reference cycles, and from its version 5 on the rest.
 */
static bool driver_places(const char *pmu, const struct pmcshim_pmu *type,
			  const struct pmcshim_encoding *encoding)
{
	const uint64_t general = type->core.counters & GENERAL_COUNTERS_MASK;
	const bool fixed_only = !(encoding->config & PMCSHIM_SEL_EVENT);
	struct pmcshim_ruling ruling;
	char path[128], driver[32];

	pmcshim_rule(type, encoding, &ruling);
	if (fixed_only ? encoding->config == INTEL_REF_CYCLES : !(general & ~ruling.need.counters))
		return true;
	snprintf(path, sizeof(path), PMCSHIM_SYSFS_PMUS "/%s/caps/pmu_name", pmu);
	if (pmcshim_sysfs_text(path, driver, sizeof(driver)) || !strstr(driver, "generic_arch"))
		return true;
	return fixed_only && strstr(driver, "v5");
}

static struct perf_event_attr base_attr(const struct pmcshim_request *request, unsigned int modes)
{
	struct perf_event_attr attr = {
		.size = PERF_ATTR_SIZE_VER1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_user = !(modes & PMCSHIM_EVENT_USER),
		.exclude_kernel = !(modes & PMCSHIM_EVENT_KERNEL),
	};

	pmcshim_perf_inherit(&attr, request);
	return attr;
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
		 * copy of one just stops. Unpinned, the loss shows in the times.
		 */
		slot->attr.pinned = slot->core_type >= 0 && !slot->attr.inherit &&
				    !(request->flags & PMCSHIM_OPEN_MULTIPLEX);
	}
	plan->slots[plan->nr_slots++] = *slot;
	return index;
}

static int plan_hardware(struct pmcshim_perf_plan *plan, const struct pmcshim_program *program,
			 const struct pmcshim_machine *machine, int type, const char *pmu,
			 const struct pmcshim_request *request, struct pmcshim_error *err)
{
	int leader = -1;

	for (int i = 0; i < (int)program->nr_events; i++) {
		const struct pmcshim_event *event = &program->events[i];
		struct pmcshim_perf_slot slot = { .core_type = type, .event = i };

		if (request->flags & PMCSHIM_OPEN_MULTIPLEX &&
		    !(event->flags & PMCSHIM_EVENT_GROUPED))
			leader = -1;
		if (event->type != PMCSHIM_EVENT_HARDWARE || !(event->core_types & 1 << type))
			continue;
		if (event->counters)
			return pmcshim_refuse(err, -EOPNOTSUPP, PMCSHIM_REASON_NO_COUNTER, program,
					      i, "perf_event cannot be told which counter to use: use the module");
		if (!driver_keeps(pmu, &machine->types[type], &event->on[type]))
			return pmcshim_perf_explain(-EOPNOTSUPP, &slot, false, program, request,
						    err);
		if (!driver_places(pmu, &machine->types[type], &event->on[type]))
			return pmcshim_refuse(err, -EOPNOTSUPP, PMCSHIM_REASON_NO_COUNTER, program,
					      i, "this kernel is older than the CPU, so perf_event does not know which counters can count it: use a later kernel, or the module");

		slot.attr = base_attr(request, event->flags);
		slot.attr.type = plan->hybrid ? plan->type_pmu[type] : PERF_TYPE_RAW;
		slot.attr.config = event->on[type].config;
		slot.attr.config1 = event->on[type].extra;
		plan->slot_of[i][type] = (short)add_slot(plan, request, &slot, leader);
		leader = plan->slots[plan->slot_of[i][type]].leader;
	}
	return 0;
}

static bool insists_on_kernel(const struct pmcshim_program *program, int event)
{
	int index = pmcshim_formula_of(program, event);

	return index >= 0 && program->formulas[index].explicit_mode &&
	       program->formulas[index].modes & PMCSHIM_MODE_KERNEL;
}

const struct pmcshim_perf_software pmcshim_perf_software[] = {
	[PMCSHIM_SW_TASK_CLOCK] = { PERF_COUNT_SW_TASK_CLOCK, ANY_MODE },
	[PMCSHIM_SW_PAGE_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS, EITHER_MODE },
	[PMCSHIM_SW_MINOR_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS_MIN, EITHER_MODE },
	[PMCSHIM_SW_MAJOR_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS_MAJ, EITHER_MODE },
	[PMCSHIM_SW_CONTEXT_SWITCHES] = { PERF_COUNT_SW_CONTEXT_SWITCHES, KERNEL_ONLY },
	[PMCSHIM_SW_MIGRATIONS] = { PERF_COUNT_SW_CPU_MIGRATIONS, KERNEL_ONLY },
};

static int plan_software(struct pmcshim_perf_plan *plan, struct pmcshim_program *program, int i,
			 bool kernel, const struct pmcshim_request *request,
			 struct pmcshim_error *err)
{
	struct pmcshim_perf_slot slot = { .core_type = -1, .event = i };
	struct pmcshim_event *event = &program->events[i];
	uint64_t which = event->on[0].config;

	if (event->type != PMCSHIM_EVENT_SOFTWARE || which >= ARRAY_SIZE(pmcshim_perf_software))
		return pmcshim_perf_explain(-EOPNOTSUPP, &slot, false, program, request, err);

	/*
	 * Without kernel mode perf would accept these, and count 0. A multiplexed set takes
	 * what it can get, so there they are flagged; an exact set asks, and is refused.
	 */
	if (pmcshim_perf_software[which].counted_in == KERNEL_ONLY && !kernel) {
		if (request->flags & PMCSHIM_OPEN_MULTIPLEX)
			return 0;
		kernel = true;
	}
	if (pmcshim_perf_software[which].counted_in == EITHER_MODE && insists_on_kernel(program, i))
		kernel = true;
	event->flags &= ~(PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL);
	if (pmcshim_perf_software[which].counted_in == EITHER_MODE && !kernel)
		event->flags |= PMCSHIM_EVENT_USER;

	slot.attr = base_attr(request, PMCSHIM_EVENT_USER | (kernel ? PMCSHIM_EVENT_KERNEL : 0));
	slot.attr.type = PERF_TYPE_SOFTWARE;
	slot.attr.config = pmcshim_perf_software[which].config;
	if (which == PMCSHIM_SW_TASK_CLOCK && request->target == PMCSHIM_TARGET_CPUS)
		slot.attr.config = PERF_COUNT_SW_CPU_CLOCK;
	plan->slot_of[i][0] = (short)add_slot(plan, request, &slot, -1);
	return 0;
}

static bool has_hardware(const struct pmcshim_program *program)
{
	for (unsigned int i = 0; i < program->nr_events; i++)
		if (program->events[i].type == PMCSHIM_EVENT_HARDWARE)
			return true;
	return false;
}

int pmcshim_perf_plan(struct pmcshim_perf_plan *plan, struct pmcshim_program *program,
		      const struct pmcshim_machine *machine, const struct pmcshim_request *request,
		      struct pmcshim_error *err)
{
	const char *pmus[PMCSHIM_MAX_CORE_TYPES] = {};
	int kernel = -1, ret = 0;

	if (request->flags & PMCSHIM_OPEN_ALLOW_REFUSED)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "only the module counts refused encodings: choose that back end");
	plan->nr_types = machine->nr_types;
	plan->nr_slots = 0;
	plan->nr_offline = 0;
	memset(plan->slot_of, -1, sizeof(plan->slot_of));

	if (has_hardware(program))
		ret = find_pmus(plan, pmus, machine, request, err);
	for (unsigned int type = 0; type < machine->nr_types && !ret; type++)
		if (pmus[type])
			ret = plan_hardware(plan, program, machine, (int)type, pmus[type], request, err);
	if (!ret && plan->nr_offline && !plan->nr_slots)
		return pmcshim_fail(err, -ENODEV,
				    "every CPU of the core type that has these events is offline: bring one online");
	for (unsigned int i = 0; i < program->nr_events && !ret; i++) {
		if (program->events[i].type == PMCSHIM_EVENT_HARDWARE)
			continue;
		if (kernel < 0)
			kernel = !pmcshim_perf_probe(true);
		ret = plan_software(plan, program, (int)i, kernel, request, err);
	}
	return ret;
}
