// SPDX-License-Identifier: MIT
#include <string.h>

#include "events/machine/core_kinds.h"
#include "events/names/portable.h"

#define ABSENT_BRANCH_MISSES	(1U << 6)
#define ZEN4_REF_CYCLES		0x100000120ULL	/* event 0x120, mask 1 */

#define SOFTWARE(name, aliases, description, number) \
	{ name, aliases, description, PMCSHIM_EVENT_SOFTWARE, .intel = (number) }

/* The selectors are those of Linux, so that a count can be compared with perf's. */
static const struct pmcshim_portable portables[] = {
	{ "instructions", "PERF_COUNT_HW_INSTRUCTIONS INSTR_RETIRED_ANY", "Retired instructions",
	  .intel = 0xc0, .amd = 0xc0, .zen = 0xc0 },
	{ "cycles",
	  "cpu-cycles PERF_COUNT_HW_CPU_CYCLES CPU_CLK_UNHALTED_CORE CPU_CLOCK_UNHALTED_THREAD_P CPU_CLOCKS_UNHALTED",
	  "Core cycles while not halted", .intel = 0x3c, .amd = 0x76, .zen = 0x76 },
	{ "ref-cycles", "PERF_COUNT_HW_REF_CPU_CYCLES CPU_CLK_UNHALTED_REF",
	  "Cycles at the TSC's rate while not halted", .intel = 0x300, .zen = ZEN4_REF_CYCLES,
	  .absent = "AMD's counters have no event for reference cycles before Zen 4; count cycles, or task-clock for time" },
	{ "bus-cycles", "PERF_COUNT_HW_BUS_CYCLES",
	  "Cycles of a reference clock whose rate depends on the model", .intel = 0x13c,
	  .absent = "AMD's counters have no event for bus cycles; count cycles, or task-clock for time" },
	{ "branches", "branch-instructions PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "Retired branches",
	  .intel = 0xc4, .amd = 0xc2, .zen = 0xc2 },
	{ "branch-misses", "PERF_COUNT_HW_BRANCH_MISSES", "Retired branches that were mispredicted",
	  .intel = 0xc5, .amd = 0xc3, .zen = 0xc3 },
	{ "cache-references", "PERF_COUNT_HW_CACHE_REFERENCES",
	  "Requests to the last-level cache; on AMD, to the L2",
	  .intel = 0x4f2e, .amd = 0x77d, .zen = 0xff60 },
	{ "cache-misses", "PERF_COUNT_HW_CACHE_MISSES",
	  "Misses in the last-level cache; on AMD, in the L2",
	  .intel = 0x412e, .amd = 0x77e, .zen = 0x964 },
	{ "slots", "TOPDOWN_SLOTS", "Issue slots, for top-down analysis", .intel = 0x400,
	  .absent = "only Intel's big cores since Ice Lake count slots; multiply cycles by the core's width" },

	SOFTWARE("task-clock", "cpu-clock PERF_COUNT_SW_TASK_CLOCK PERF_COUNT_SW_CPU_CLOCK",
		 "Nanoseconds on a CPU", PMCSHIM_SW_TASK_CLOCK),
	SOFTWARE("page-faults", "faults PERF_COUNT_SW_PAGE_FAULTS", "Page faults",
		 PMCSHIM_SW_PAGE_FAULTS),
	SOFTWARE("minor-faults", "PERF_COUNT_SW_PAGE_FAULTS_MIN", "Page faults without I/O",
		 PMCSHIM_SW_MINOR_FAULTS),
	SOFTWARE("major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ", "Page faults with I/O",
		 PMCSHIM_SW_MAJOR_FAULTS),
	SOFTWARE("context-switches", "cs PERF_COUNT_SW_CONTEXT_SWITCHES", "Context switches",
		 PMCSHIM_SW_CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", "migrations PERF_COUNT_SW_CPU_MIGRATIONS",
		 "Moves to another CPU", PMCSHIM_SW_MIGRATIONS),
};

const struct pmcshim_portable *pmcshim_portable_at(unsigned int index)
{
	return index < ARRAY_SIZE(portables) ? &portables[index] : NULL;
}

const struct pmcshim_portable *pmcshim_portable_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(portables); i++)
		if (same(name, portables[i].name))
			return &portables[i];
	for (size_t i = 0; i < ARRAY_SIZE(portables); i++)
		if (pmcshim_among(name, portables[i].aliases))
			return &portables[i];
	return NULL;
}

__u64 pmcshim_portable_config(const struct pmcshim_portable *portable,
			      const struct pmcshim_pmu *pmu)
{
	if (portable->type != PMCSHIM_EVENT_HARDWARE)
		return 0;
	if (!is_amd_pmu(pmu)) {
		/* Erratum AAJ80: count executed mispredictions in place of retired ones. */
		if (portable->intel == 0xc5 && pmu->core.absent_events & ABSENT_BRANCH_MISSES &&
		    pmcshim_core_kinds(pmu) & NHM)
			return 0x7f89;
		return portable->intel;
	}
	if (portable->zen == ZEN4_REF_CYCLES && pmu->core.family < FAMILY_ZEN5 &&
	    !(pmcshim_core_kinds(pmu) & ZEN4))
		return 0;
	return pmu->core.family >= FAMILY_ZEN ? portable->zen : portable->amd;
}

void pmcshim_portable_hints(struct pmcshim_hints *hints)
{
	for (size_t i = 0; i < ARRAY_SIZE(portables); i++) {
		pmcshim_hints_offer(hints, portables[i].name);
		pmcshim_hints_offer_all(hints, portables[i].aliases, 1);
	}
}

const char *pmcshim_foreign_name(const char *name)
{
	static const struct {
		const char *names;
		const char *why;
	} kinds[] = {
		{ "stalled-cycles-frontend stalled-cycles-backend idle-cycles-frontend idle-cycles-backend",
		  "perf's stall events mean something else on each CPU, so pmcshim leaves them out; choose from `pmcread list stall`" },
		{ "topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound",
		  "it comes from the PERF_METRICS register, which pmcshim does not read; use `pmcread stat --topdown`" },
		{ "mem-loads mem-stores",
		  "it needs PEBS, which pmcshim does not use; count L1-dcache-loads or L1-dcache-stores, or use `perf mem`" },
		{ "duration_time user_time system_time",
		  "it is a time that perf takes itself, not an event; count task-clock" },
		{ "alignment-faults emulation-faults cgroup-switches bpf-output dummy PERF_COUNT_SW_CGROUP_SWITCHES",
		  "it is a software event that pmcshim does not provide; use perf for it" },
		{ "sched syscalls raw_syscalls irq block kmem net timer signal power probe",
		  "tracepoints are not events of the core PMU, which is all that pmcshim counts; use perf for them" },
		{ "ACTUAL_CPU_CLOCK MAX_CPU_CLOCK",
		  "LIKWID reads it from APERF or MPERF, which are not counters of the core PMU; count cycles" },
		{ "MERGE",
		  "it counts nothing itself, and pmcshim programs it beside each event that needs it; leave it out" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (pmcshim_among(name, kinds[i].names))
			return kinds[i].why;
	if (pmcshim_after(name, "UNC_") || pmcshim_after(name, "RAPL_") ||
	    pmcshim_after(name, "PWR_") || pmcshim_after(name, "FREERUN_") ||
	    pmcshim_after(name, "umc_") || pmcshim_after(name, "l3_xi_") ||
	    same(name, "l3_lookup_state") || strstr(name, "_beats_"))
		return "uncore and energy events go by the kernel's names here, such as power/energy-pkg/; see `pmcread list package`";
	return NULL;
}
