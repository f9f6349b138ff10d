// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counting.h"
#include "invariants.h"
#include "machine.h"
#include "rival.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

static const char *const reports[] = {
	"WARNING", "BUG", "Oops", "KASAN", "UBSAN", "general protection", "unchecked MSR",
	"NMI received for unknown", "INFO: task",
};

#define SHARED	(-1)
#define FIXED	PMCSHIM_FIXED_BASE

#define FIXED_CONTROL	0x38d
#define LOAD_LATENCY	0x3f6
#define IBS_FETCH_CTL	0xc0011030
#define IBS_OP_CTL	0xc0011033

/* From the vendors' manuals. A row's first register belongs to counter @counter, and so on. */
static const struct msr_row {
	uint32_t first, count, stride;
	int counter;
	bool selector;
} writable[] = {
	{ 0x0c1, 10, 1, 0, false },		/* IA32_PMCx */
	{ 0x186, 10, 1, 0, true },		/* IA32_PERFEVTSELx */
	{ 0x4c1, 10, 1, 0, false },		/* IA32_A_PMCx */
	{ 0x309, 4, 1, FIXED, false },		/* IA32_FIXED_CTRx */
	{ 0x1900, 16, 4, 0, false },		/* the same in version 6 */
	{ 0x1901, 16, 4, 0, true },
	{ 0x1980, 8, 4, FIXED, false },
	{ 0x38d, 1, 1, SHARED, false },		/* IA32_FIXED_CTR_CTRL */
	{ 0x38f, 2, 1, SHARED, false },		/* IA32_PERF_GLOBAL_CTRL and _STATUS_RESET */
	{ 0x1a6, 2, 1, SHARED, false },		/* MSR_OFFCORE_RSPx */
	{ 0x3f1, 1, 1, SHARED, false },		/* IA32_PEBS_ENABLE, by perf */
	{ 0x3f7, 1, 1, SHARED, false },		/* MSR_PEBS_FRONTEND */
	{ 0xc0010000, 4, 1, 0, true },		/* PERF_LEGACY_CTLx */
	{ 0xc0010004, 4, 1, 0, false },		/* PERF_LEGACY_CTRx */
	{ 0xc0010200, 6, 2, 0, true },		/* PERF_CTLx */
	{ 0xc0010201, 6, 2, 0, false },		/* PERF_CTRx */
	{ 0xc0000301, 2, 1, SHARED, false },	/* PerfCntrGlobalCtl and StatusClr */
	{ 0xc0011030, 1, 1, SHARED, false },	/* IbsFetchCtl */
	{ 0xc0011033, 1, 1, SHARED, false },	/* IbsOpCtl */
};

static bool broken(const char *what, const char *detail)
{
	fprintf(stderr, "# %s%.*s\n", what, (int)strcspn(detail, "\n"), detail);
	return false;
}

/* perf checks none of its accesses, and a lost one can leave an NMI without a cause. */
static bool is_perfs_fault(const char *report)
{
	return strstr(report, "MSR") || strstr(report, "NMI");
}

static bool log_is_clean(int log, bool excused, const char *wanted, bool *found)
{
	bool clean = true;
	char record[8192];
	ssize_t length;

	while ((length = read(log, record, sizeof(record) - 1)) > 0 || errno == EPIPE) {
		if (length < 0)
			continue;
		record[length] = '\0';
		if (wanted && strstr(record, wanted))
			*found = true;
		for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
			if (strstr(record, reports[i]) && !(excused && is_perfs_fault(reports[i])))
				clean = broken("the kernel logged: ", record);
	}
	return errno == EAGAIN ? clean : broken("cannot read the kernel's log: ", strerror(errno));
}

bool kernel_said(struct invariants *invariants, const char *text)
{
	bool found = false;

	return log_is_clean(invariants->log, false, text, &found) && found;
}

static const struct msr_row *find_row(uint32_t msr, unsigned int *index)
{
	for (const struct msr_row *row = writable; row < writable + ARRAY_SIZE(writable); row++) {
		*index = (msr - row->first) / row->stride;
		if (*index < row->count && row->first + *index * row->stride == msr)
			return row;
	}
	return NULL;
}

static bool is_foreign(const struct invariants *invariants, uint32_t msr)
{
	unsigned int index;
	const struct msr_row *row = find_row(msr, &index);

	return row && row->counter != SHARED && (invariants->foreign >> (row->counter + index) & 1);
}

static const char *next_line(const char *text)
{
	text = strchrnul(text, '\n');
	return *text ? text + 1 : text;
}

static bool writes_were_allowed(const struct invariants *invariants)
{
	const char *line = rig("writes");
	bool allowed = line;

	for (; line && *line; line = next_line(line)) {
		const uint32_t msr = strtoul(line, NULL, 16);
		unsigned int index;

		/* On a hybrid CPU, perf probes this one whenever a core type comes online. */
		if (msr == LOAD_LATENCY && subjects_machine()->nr_core_types > 1)
			continue;
		if (!find_row(msr, &index) || is_foreign(invariants, msr))
			allowed = broken("an MSR was written that is not ours: ", line);
	}
	return allowed;
}

/* perf leaves its litter in counters that it has lent. These two must be as they were. */
static bool must_stay(const struct invariants *invariants, uint32_t msr)
{
	unsigned int index;

	return msr == IBS_FETCH_CTL || msr == IBS_OP_CTL ||
	       (is_foreign(invariants, msr) && find_row(msr, &index)->selector);
}

/* The counters that this register has counting with an interrupt, as perf's and ours do. */
static int counting_in(uint32_t msr, uint64_t value)
{
	const uint64_t modes = 0x30000, on = 0x500000;
	unsigned int index;
	const struct msr_row *row = find_row(msr, &index);
	int n = 0;

	for (; msr == FIXED_CONTROL && value; value >>= 4)
		n += (value & 8) && (value & 3);
	/* Each selector once, and not by its second address. */
	if (row && row->selector && row->first != 0x1901 && (row->first != 0xc0010000 ||
	    !(subjects_machine()->cores[0].features & PMCSHIM_FEATURE_CORE_BANK)))
		n += (value & on) == on && (value & modes);
	return n;
}

static bool keeps_fields(uint64_t fixed_counters, uint64_t control)
{
	for (; fixed_counters; fixed_counters >>= 1, control >>= 4)
		if ((fixed_counters & 1) && !(control & 3))
			return false;
	return true;
}

static bool keep_registers(struct invariants *invariants, const char *registers)
{
	const size_t room = sizeof(invariants->registers);

	return registers && (size_t)snprintf(invariants->registers, room, "%s", registers) < room &&
	       rig("forget");
}

const struct pmcshim_core *core_of(unsigned int cpu)
{
	const struct pmcshim_ioc_info *machine = subjects_machine();
	unsigned int type = machine->nr_core_types - 1;

	while (type && machine->cores[type].first_cpu > cpu)
		type--;
	return &machine->cores[type];
}

/* What it finds is the state to come back to next time. */
static bool registers_are_restored(struct invariants *invariants)
{
	const char *registers = rig("regs"), *was = invariants->registers, *now = registers;
	long watchdogs = read_setting(WATCHDOG_SETTING) * sysconf(_SC_NPROCESSORS_ONLN);
	bool same = true;

	if (!registers)
		return false;
	for (; *was && *now; was = next_line(was), now = next_line(now)) {
		char *rest;
		const uint32_t msr = strtoul(strchr(now, ' '), &rest, 16);
		const uint64_t value = strtoull(rest, NULL, 16);
		const struct pmcshim_core *core = core_of(strtoul(now + strlen("cpu"), NULL, 10));

		watchdogs -= counting_in(msr, value);
		if (must_stay(invariants, msr) && strncmp(was, now, next_line(was) - was) != 0) {
			broken("a register was ", was);
			same = broken("    and is now ", now);
		}
		if (msr == FIXED_CONTROL &&
		    !keeps_fields((invariants->foreign & core->counters) >> FIXED, value))
			same = broken("a fixed counter of the firmware's is off: ", now);
	}
	if (watchdogs < 0)
		same = broken("more counters than the watchdog's are still counting", "");
	same &= !*was && !*now;
	return keep_registers(invariants, registers) && same;
}

bool invariants_rebase(struct invariants *invariants)
{
	return !on_rig() || keep_registers(invariants, rig("regs"));
}

/* perf notices neither a wipe nor what led to it, so its watchdog starts afresh too. */
bool invariants_wipe(struct invariants *invariants)
{
	const long watchdog = read_setting(WATCHDOG_SETTING);

	return module_becomes_idle() && (!watchdog || write_setting(WATCHDOG_SETTING, 0)) &&
	       rig("set wipe") && (!watchdog || write_setting(WATCHDOG_SETTING, 1)) &&
	       invariants_rebase(invariants);
}

bool invariants_add_firmware(struct invariants *invariants, uint64_t counters)
{
	char list[200] = "";
	size_t length = 0;

	for (unsigned int i = 0; i < 64 && length < sizeof(list); i++)
		if (counters >> i & 1)
			length += snprintf(list + length, sizeof(list) - length, ",%s%u",
					   i < FIXED ? "pmc" : "fixed", i % FIXED);
	invariants->foreign = counters;
	return module_becomes_idle() && rig("set firmware=%s", list + 1) && invariants_rebase(invariants);
}

bool invariants_begin(struct invariants *invariants)
{
	memset(invariants, 0, sizeof(*invariants));
	invariants->log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (invariants->log < 0 || lseek(invariants->log, 0, SEEK_END) < 0)
		return broken("cannot open the kernel's log: ", strerror(errno));
	if (on_rig() && !rig("clear"))
		return false;
	if (!subjects_init() || subject_life(KIND_THREAD) != OUTCOME_RIGHT)
		return broken("the module does not count even without a fault", "");
	return invariants_rebase(invariants);
}

bool invariants_hold(struct invariants *invariants, enum outcome outcome)
{
	const uint64_t counters = subjects_machine()->cores[0].counters;
	const bool clears = on_rig() && !invariants->keep_switches;
	bool hold = outcome != OUTCOME_WRONG;

	if (!module_users_become(invariants->files) || !module_becomes_idle())
		hold = broken("the module is still in use", "");
	hold &= !on_rig() || writes_were_allowed(invariants);
	/* A lie would hide a register's value, but clearing firmware changes it. */
	if (clears && !invariants->foreign)
		hold &= !!rig("clear");
	hold &= !on_rig() || registers_are_restored(invariants);
	if (invariants->needs_wipe)
		hold &= invariants_wipe(invariants);
	if (subject_life(KIND_THREAD) != OUTCOME_RIGHT && invariants->foreign != counters)
		hold = broken("the next set does not work", "");
	if (clears && invariants->foreign) {
		invariants->foreign = 0;
		hold &= rig("clear") && invariants_rebase(invariants);
	}
	invariants->keep_switches = false;
	invariants->needs_wipe = false;
	return log_is_clean(invariants->log, invariants->perf_may_fault, NULL, NULL) && hold;
}
