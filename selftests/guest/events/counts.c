// SPDX-License-Identifier: MIT
/* What the module makes of compiled events: dry runs, second MSRs, pairs and core types. */
#include <stdio.h>

#include <pmcshim-control.h>

#include "rig/guest/channel.h"
#include "counting.h"
#include "events-fixture.h"
#include "harness.h"

#define ROUNDS			50000

#define MSR_OFFCORE_0		0x1a6
#define MSR_OFFCORE_1		0x1a7
#define MSR_FRONTEND		0x3f7
#define MSR_AMD_SELECT_0	0xc0010200

static bool profile_is(const char *names)
{
	return getenv("PMCSHIM_RIG") && pmcshim_among(getenv("PMCSHIM_RIG"), names);
}

static struct pmcshim_set *open_on_module(const char *events)
{
	const struct pmcshim_options options = {
		.size = sizeof(options),
		.backend = PMCSHIM_BACKEND_MODULE,
	};

	return open_set(events, &options);
}

struct rulings {
	unsigned int nr_rulings;
	struct pmcshim_control_ruling rulings[8];
};

static void keep_ruling(const struct pmcshim_control_ruling *ruling, void *context)
{
	struct rulings *result = context;

	result->rulings[result->nr_rulings++] = *ruling;
}

static int dry_run(const __u64 *configs, unsigned int n, struct rulings *result,
		   struct pmcshim_error *err)
{
	struct pmcshim_event events[8] = { 0 };
	struct pmcshim_control *nl;
	int ret = pmcshim_control_open(&nl, err);

	if (ret)
		return ret;
	for (unsigned int i = 0; i < n; i++)
		events[i] = (struct pmcshim_event){ .core_types = 1, .flags = PMCSHIM_EVENT_USER,
						    .on[0].config = configs[i] };
	result->nr_rulings = 0;
	ret = pmcshim_control_validate(nl, events, n, 0, keep_ruling, result, err);
	pmcshim_control_close(nl);
	return ret;
}

TEST(a_dry_run_gives_verdicts_and_extended_ack_text)
{
	static struct rulings result;
	struct pmcshim_error err;

	if (!profile_is("nehalem"))
		SKIP(return, "needs Nehalem");
	ASSERT_EQ(0, dry_run((__u64[]){ 0x410, 0x7777, 0x143, 0xc0 }, 4, &result, &err));
	ASSERT_EQ(4, result.nr_rulings);
	EXPECT_EQ(PMCSHIM_VERDICT_LISTED, result.rulings[0].verdict);
	EXPECT_EQ(PMCSHIM_VERDICT_UNLISTED, result.rulings[1].verdict);
	EXPECT_LE(result.rulings[2].counter, 1);
	EXPECT_EQ(PMCSHIM_FIXED_BASE, result.rulings[3].counter);

	EXPECT_EQ(-EINVAL, dry_run((__u64[]){ 0x410, 0x510 }, 2, &result, &err));
	EXPECT_EQ(PMCSHIM_REASON_MASK_COMBINATION, err.reason);
	EXPECT_EQ(1, err.event);
	EXPECT_NE(NULL, strstr(err.message, "unit masks"))
		TH_LOG("%s", err.message);

	/* Three events for counters 0 and 1. */
	EXPECT_EQ(-ENOSPC, dry_run((__u64[]){ 0x143, 0x151, 0xf40 }, 3, &result, &err));
	EXPECT_EQ(PMCSHIM_REASON_TOO_MANY, err.reason);
}

/* Whether the emulated PMU itself has @value in the @mask bits of @msr, on any CPU. */
static bool rig_has(__u32 msr, __u64 mask, __u64 value)
{
	static struct rig_request request;
	char *rest = request.text, *field;

	if (!rig_control(&request, "regs"))
		return false;
	/* A line is the CPU, the MSR, its value and its name. */
	while (rest && (field = strchr(strsep(&rest, "\n"), ' ')))
		if (strtoul(field, &field, 16) == msr && (strtoull(field, NULL, 16) & mask) == value)
			return true;
	return false;
}

TEST(second_msrs_are_programmed)
{
	static const char *const events[] = {
		"{cpu/event=0xb7,umask=1,config1=0x10001/,cpu/event=0xb7,umask=1,config1=0x10002/,FRONTEND_RETIRED.L2_MISS,MEM_LOAD_RETIRED.L2_MISS}:u",
		"{OCR.DEMAND_DATA_RD.ANY_RESPONSE,cpu/event=0x2a,umask=1,config1=0x10002/,FRONTEND_RETIRED.L2_MISS,MEM_LOAD_RETIRED.L2_MISS}:u",
		"{OCR.DEMAND_DATA_RD.ANY_RESPONSE,cpu_core/event=0x2a,umask=1,config1=0x10002/,FRONTEND_RETIRED.L2_MISS,MEM_LOAD_RETIRED.L2_MISS}:u",
	};
	const size_t size = 4 << 20, step = 4096 + 64;
	uint64_t before[4], after[4];
	struct pmcshim_set *set;
	char *memory;

	if (!profile_is("skylake sapphirerapids lunarlake"))
		SKIP(return, "needs Skylake, Sapphire Rapids or Lunar Lake");
	ASSERT_TRUE(pin_to_cpu(0));
	memory = malloc(size);
	ASSERT_NE(NULL, memory);
	memset(memory, 1, size);
	set = open_on_module(events[profile_is("lunarlake") ? 2 : profile_is("sapphirerapids")]);
	ASSERT_NE(NULL, set);
	EXPECT_TRUE(rig_has(MSR_OFFCORE_0, ~0ULL, 0x10001));
	EXPECT_TRUE(rig_has(MSR_OFFCORE_1, ~0ULL, 0x10002));
	EXPECT_TRUE(rig_has(MSR_FRONTEND, ~0ULL, 0x13));

	/* Reads that leave the core are the loads that miss its L2; these are no writes. */
	ASSERT_EQ(0, pmcshim_read(set, before, 4));
	for (size_t i = 0; i < size; i += step)
		asm volatile("cmpb $0, %0" : : "m"(memory[i]) : "cc");
	ASSERT_EQ(0, pmcshim_read(set, after, 4));
	EXPECT_GE(after[0] - before[0], size / step / 4);
	EXPECT_TRUE(count_is(after[3] - before[3] + 10, after[0] - before[0], 20));
	EXPECT_LE(after[1] - before[1], 20);

	pmcshim_close(set);
	free(memory);
}

TEST(a_flop_event_has_merge_beside_it)
{
	const __u64 event_and_enable = 0xf004000ffULL;
	struct pmcshim_set *set;
	unsigned int select;

	if (!profile_is("zen3 zen4 zen5"))
		SKIP(return, "needs Zen");
	ASSERT_TRUE(pin_to_cpu(0));
	set = open_on_module("PAPI_FP_OPS:u");
	ASSERT_NE(NULL, set);
	select = MSR_AMD_SELECT_0 + 2 * ((struct pmcshim_inline_page *)set)->event[0].index;
	EXPECT_TRUE(rig_has(select, event_and_enable, 0x000400003ULL));
	EXPECT_TRUE(rig_has(select + 2, event_and_enable, 0xf004000ffULL));
	pmcshim_close(set);
}

/* Stay on @cpu for @rounds of one conditional branch, and four times as many additions. */
static bool work_on(int cpu, uint64_t rounds)
{
	if (!pin_to_cpu(cpu))
		return false;
	asm volatile("1: .rept 4; addsd %%xmm0, %%xmm0; .endr; dec %0; jnz 1b"
		     : "+r"(rounds) : : "cc", "xmm0");
	return true;
}

TEST(a_thread_moves_between_core_types)
{
	const int big = 0, small = (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
	struct pmcshim_value values[3];
	struct pmcshim_set *set;

	if (!profile_is("alderlake"))
		SKIP(return, "needs Alder Lake");
	ASSERT_TRUE(pin_to_cpu(big));
	set = open_on_module("BR_INST_RETIRED.COND:u,FP_ARITH_INST_RETIRED.SCALAR_DOUBLE:u,cpu_atom/BR_INST_RETIRED.COND/u");
	ASSERT_NE(NULL, set);

	ASSERT_TRUE(work_on(big, ROUNDS));
	pmcshim_read_values(set, -1, values, 3);
	EXPECT_EQ(0, values[1].flags);

	ASSERT_TRUE(work_on(small, 2 * ROUNDS));
	ASSERT_TRUE(work_on(big, 4 * ROUNDS));
	EXPECT_EQ(PMCSHIM_PARTIAL, pmcshim_read_values(set, -1, values, 3));

	/* Each type has its own encoding, and neither counts the other's. */
	EXPECT_TRUE(count_is(values[0].value, 7 * ROUNDS, SLACK));
	EXPECT_EQ(0, values[0].flags);
	/* What one type lacks is flagged, and never scaled up. */
	EXPECT_EQ(4 * 5 * ROUNDS, values[1].value);
	EXPECT_EQ(PMCSHIM_PARTIAL, values[1].flags);
	EXPECT_TRUE(count_is(values[2].value, 2 * ROUNDS, SLACK));
	EXPECT_EQ(PMCSHIM_PARTIAL, values[2].flags);
	pmcshim_close(set);
}

/* The perf back end relies on CPUID, visited on each core type, to say what the module would. */
TEST(cpuid_and_the_module_agree_on_the_machine)
{
	const struct pmcshim_machine *host = pmcshim_machine_host();
	const struct pmcshim_control_pmu *pmu;
	struct pmcshim_control *nl;

	ASSERT_EQ(0, pmcshim_control_open(&nl, NULL));
	ASSERT_EQ(0, pmcshim_control_describe(nl, &pmu, NULL));
	ASSERT_EQ(pmu->nr_core_types, host->nr_types);
	for (unsigned int i = 0; i < pmu->nr_core_types; i++) {
		EXPECT_EQ(pmu->cores[i].core_id, host->types[i].core.core_id);
		EXPECT_EQ(pmu->cores[i].counters, host->types[i].core.counters);
		EXPECT_EQ(pmu->cores[i].nr_cpus, host->types[i].core.nr_cpus);
	}
	pmcshim_control_close(nl);
	if (on_rig()) {
		struct pmcshim_machine named = machine_named(getenv("PMCSHIM_RIG"));

		ASSERT_EQ(named.nr_types, host->nr_types);
		for (unsigned int i = 0; i < named.nr_types; i++) {
			EXPECT_EQ(named.types[i].model, host->types[i].model);
			EXPECT_EQ(named.types[i].core.counters, host->types[i].core.counters);
		}
	}
}

TEST_HARNESS_MAIN
