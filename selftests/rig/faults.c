// SPDX-License-Identifier: MIT
/*
 * Each fault switch has its effect, as seen through Linux's msr driver. These tests leave the PMU
 * and the kernel's log untidy, so they have boots of their own: skylake and zen4.
 */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "bare_pmu.h"
#include "harness.h"
#include "rig/guest/channel.h"

#define USER		0x410000	/* enabled, in user mode */
#define INTERRUPT	0x100000
#define INSTRUCTIONS	0xc0
#define KERNEL		0x420000
#define CYCLES		(intel ? 0x3c : 0x76)
#define BRANCHES	(intel ? 0xc4 : 0xc2)
#define SELECTOR(n)	(intel ? 0x186U + (n) : 0xc0010200 + 2 * (n))
#define COUNTER(n)	(intel ? 0x4c1U + (n) : 0xc0010201 + 2 * (n))
#define GLOBAL_STATUS	(intel ? 0x38e : 0xc0000300)
#define GLOBAL_STATUS_SET (intel ? 0x391 : 0xc0000303)
#define GLOBAL_CONTROL	(intel ? 0x38f : 0xc0000301)
#define IBS_OP_CONTROL	0xc0011033
#define IBS_OP_RIP	0xc0011034
#define IBS_DC_LINEAR	0xc0011038
#define IBS_CONTROL	0xc001103a
#define IBS_ENABLE	(1 << 17)
#define IBS_VALID	(1 << 18)
#define IBS_COUNT_OPS	(1 << 19)
#define FAULTED		BARE_FAULTED
#define ROUNDS		20000
#define SLACK		2000		/* the test's own instructions around a loop */

#define EXPECT_NEAR(expected, seen)			\
	do {						\
		uint64_t near_ = (seen);		\
							\
		EXPECT_GE(near_, (uint64_t)(expected));	\
		EXPECT_LE(near_, (uint64_t)(expected) + SLACK);	\
	} while (0)
#define RIGCTL(command)	ASSERT_TRUE(rig_control(&request, command))

enum { EAX, EBX, ECX, EDX };

static struct rig_request request;
static bool intel;

static uint64_t get(uint32_t address)
{
	return bare_get(0, address);
}

static bool put(uint32_t address, uint64_t value)
{
	return bare_put(0, address, value);
}

static unsigned int leaf(unsigned int number, int reg)
{
	unsigned int regs[4];

	__cpuid_count(number, 0, regs[EAX], regs[EBX], regs[ECX], regs[EDX]);
	return regs[reg];
}

/* Each round: 5 instructions, 1 branch, 1 scalar double and 2 packed single operations. */
static void work(unsigned long rounds)
{
	__asm__ volatile("1: addsd %%xmm0, %%xmm0; addps %%xmm1, %%xmm1; addps %%xmm2, %%xmm2;"
			 "dec %0; jnz 1b" : "+r"(rounds) : : "xmm0", "xmm1", "xmm2");
}

static int by_value(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

/* A median, because the counter also sees any other task that gets this CPU. */
static uint64_t measure(int counter, uint64_t event)
{
	uint64_t counts[7];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		sched_yield();
		put(COUNTER(counter), 0);
		put(SELECTOR(counter), event | USER);
		work(ROUNDS);
		put(SELECTOR(counter), 0);
		counts[i] = get(COUNTER(counter));
	}
	qsort(counts, ARRAY_SIZE(counts), sizeof(counts[0]), by_value);
	return counts[ARRAY_SIZE(counts) / 2];
}

static long nmis(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[256];
	long count = -1;

	while (file && fgets(line, sizeof(line), file))
		if (strstr(line, "NMI:"))
			count = strtol(strchr(line, ':') + 1, NULL, 10);
	if (file)
		fclose(file);
	return count;
}

static void overflow(void)
{
	put(COUNTER(0), (1ULL << 48) - 1000);
	put(SELECTOR(0), INSTRUCTIONS | USER | INTERRUPT);
	work(1000);
	put(SELECTOR(0), 0);
}

FIXTURE(rig)
{
};

FIXTURE_SETUP(rig)
{
	cpu_set_t first = { { 1 } };

	if (!rig_present())
		SKIP(return, "needs the rig");
	intel = leaf(0, EBX) == signature_INTEL_ebx;
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	ASSERT_TRUE(bare_open(1));
	RIGCTL("expect NMI received for unknown");
	RIGCTL("set wipe");
	ASSERT_TRUE(put(GLOBAL_CONTROL, 0xf));
}

FIXTURE_TEARDOWN(rig)
{
	rig_control(&request, "clear");
	rig_control(&request, "set wipe");
}

TEST_F(rig, cpuid_overrides)
{
	static const struct {
		const char *command;
		bool intel;
		unsigned int leaf, reg, mask, value;
	} rows[] = {
		{ "set version=2 counters=255 width=40", true, 0xa, EAX, 0xffffff, 0x28ff02 },
		{ "set version=0", true, 0xa, EAX, ~0U, 0 },
		{ "set fixed=1", true, 0xa, EDX, 0x1f, 1 },
		{ "set version=5 fixed-mask=0x51", true, 0xa, ECX, ~0U, 0x51 },
		{ "set masked-events=0x12", true, 0xa, EBX, ~0U, 0x12 },
		{ "set max-leaf=9", true, 0, EAX, ~0U, 9 },
		{ "set vendor=amd", true, 0, ECX, ~0U, signature_AMD_ecx },
		{ "set family=0x1a model=0x44", true, 1, EAX, ~0xfU, 0xb40f40 },
		{ "set hybrid=1", true, 7, EDX, 1 << 15, 1 << 15 },
		{ "set force-abort", true, 7, EDX, 1 << 13, 1 << 13 },
		{ "set counters=4", false, 0x80000022, EBX, 0xf, 4 },
		{ "set version=0", false, 0x80000022, EAX, 1, 0 },
		{ "set ibs-caps=7", false, 0x8000001b, EAX, ~0U, 7 },
		{ "set ibs-caps=0", false, 0x80000001, ECX, 1 << 10, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (rows[i].intel != intel)
			continue;
		EXPECT_NE(rows[i].value, leaf(rows[i].leaf, rows[i].reg) & rows[i].mask);
		RIGCTL(rows[i].command);
		EXPECT_EQ(rows[i].value, leaf(rows[i].leaf, rows[i].reg) & rows[i].mask);
		RIGCTL("clear");
	}
}

TEST_F(rig, bad_commands_change_nothing)
{
	static const char *const commands[] = {
		"", "sett", "set", "set frozen=pmc0 nonsense", "set frozen", "set frozen=pmc99",
		"set frozen=pmc0@9", "set multiplier=0", "set multiplier=-1", "set multiplier=2x",
		"set wipe=1", "set foreign-write=0x10:0", "clear nonsense", "set gp-at=1@0",
		"set frozen=pmcfixed1", "set frozen=fixedall",
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_FALSE(rig_control(&request, commands[i]));
		EXPECT_NE('\0', request.text[0]);
	}
	EXPECT_NEAR(5 * ROUNDS, measure(0, INSTRUCTIONS));
}

TEST_F(rig, faults_where_silicon_does)
{
	EXPECT_EQ(FAULTED, get(intel ? 0xc0010000 : 0x186));
	/* AMD drops what Intel refuses. */
	EXPECT_EQ(!intel, put(GLOBAL_CONTROL, 1 << 6 | 0xf));
	EXPECT_EQ(0xf, get(GLOBAL_CONTROL));
	EXPECT_EQ(!intel, put(GLOBAL_STATUS, 2));
	EXPECT_EQ(0, get(GLOBAL_STATUS) & 2);
	EXPECT_TRUE(put(GLOBAL_STATUS_SET, 2));
	EXPECT_EQ(2, get(GLOBAL_STATUS) & 2);
	EXPECT_FALSE(intel && put(GLOBAL_STATUS_SET, 1ULL << 48));
	if (intel) {
		EXPECT_EQ(FAULTED, get(SELECTOR(4)));
		EXPECT_FALSE(put(SELECTOR(0), 1ULL << 35));
		EXPECT_FALSE(put(COUNTER(0), 1ULL << 48));
		EXPECT_TRUE(put(0xc1, 0x180000000));
		EXPECT_EQ(0xffff80000000, get(COUNTER(0)));
	}
}

TEST_F(rig, gp_and_access_records)
{
	RIGCTL("forget");
	RIGCTL("set gp-at=2 faulting=pmc1@0");
	EXPECT_TRUE(put(SELECTOR(0), 5));
	EXPECT_FALSE(put(SELECTOR(0), 6));
	EXPECT_EQ(5, get(SELECTOR(0)));
	EXPECT_EQ(FAULTED, get(COUNTER(1)));
	RIGCTL("accesses");
	EXPECT_STREQ("4\n", request.text);
	RIGCTL("writes");
	EXPECT_STREQ(intel ? "0x186 2\n" : "0xc0010200 2\n", request.text);
	RIGCTL("log");
	EXPECT_TRUE(strstr(request.text, " 0x5\ncpu0 "));
	RIGCTL("regs");
	EXPECT_TRUE(strstr(request.text, intel ? "cpu0 0x186 0x5 " : "cpu0 0xc0010200 0x5 "));
}

TEST_F(rig, lying_counters)
{
	RIGCTL("set drop-writes=pmc0 frozen=pmc1 reads-zero=pmc2");
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(0, measure(i, INSTRUCTIONS));
		EXPECT_TRUE(put(COUNTER(i), 7));
		EXPECT_EQ(i == 1 ? 7 : 0, get(COUNTER(i)));
	}
	EXPECT_NEAR(5 * ROUNDS, measure(3, INSTRUCTIONS));
}

TEST_F(rig, other_owners)
{
	RIGCTL("set firmware=pmc2");
	EXPECT_EQ(intel ? 0x43003c : 0x430076, get(SELECTOR(2)));
	EXPECT_GT(get(COUNTER(2)), 0);
	RIGCTL("clear firmware");
	EXPECT_EQ(0, get(SELECTOR(2)));
	RIGCTL("set foreign-global foreign-counter=pmc2 foreign-selector=pmc1");
	EXPECT_EQ(0, get(GLOBAL_CONTROL));
	EXPECT_EQ(0, get(COUNTER(2)));
	EXPECT_NE(0, get(SELECTOR(1)));
	RIGCTL(intel ? "set foreign-write=0x186:0x77" : "set foreign-write=0xc0010200:0x77");
	EXPECT_EQ(0x77, get(SELECTOR(0)));
	RIGCTL("set wipe");
	EXPECT_EQ(0, get(SELECTOR(0)));
}

TEST_F(rig, host_takes)
{
	uint64_t before;

	RIGCTL("set host-takes=pmc1");
	EXPECT_NEAR(5 * ROUNDS, measure(0, INSTRUCTIONS));
	EXPECT_EQ(0, measure(1, INSTRUCTIONS));
	put(SELECTOR(1), CYCLES | USER | KERNEL);
	EXPECT_EQ(0, get(COUNTER(1)));

	/* The WRMSR that enables it counts, as do a few that the kernel's interrupts make. */
	put(SELECTOR(1), INSTRUCTIONS | KERNEL);
	put(SELECTOR(1), INSTRUCTIONS | USER);
	before = get(COUNTER(1));
	EXPECT_NEAR(1, before);
	for (int i = 0; i < 100; i++)
		__asm__ volatile("xor %%eax, %%eax; cpuid" : : : "rax", "rbx", "rcx", "rdx");
	EXPECT_EQ(before + 100, get(COUNTER(1)));
}

/* Which of the first four counters move. */
static unsigned int moving(void)
{
	unsigned int counters = 0;

	for (int i = 0; i < 4; i++)
		put(COUNTER(i), 0);
	work(ROUNDS);
	for (int i = 0; i < 4; i++)
		counters |= (get(COUNTER(i)) >= ROUNDS) << i;
	return counters;
}

TEST_F(rig, host_room)
{
	RIGCTL("set host-room=2");
	for (int i = 0; i < 4; i++)
		EXPECT_NEAR(5 * ROUNDS, measure(i, INSTRUCTIONS));
	for (int i = 3; i >= 0; i--)
		put(SELECTOR(i), CYCLES | USER);
	EXPECT_EQ(0xc, moving());

	/* Room that comes free goes to a counter only when that is programmed again. */
	put(SELECTOR(3), 0);
	EXPECT_EQ(0x4, moving());
	put(SELECTOR(1), INSTRUCTIONS | USER);
	EXPECT_EQ(0x6, moving());
	put(GLOBAL_CONTROL, 0);
	put(GLOBAL_CONTROL, 0xf);
	EXPECT_EQ(0x3, moving());
	RIGCTL("clear");
	EXPECT_EQ(0x7, moving());
}

TEST_F(rig, widths)
{
	RIGCTL("set multiplier=0x1000000");
	EXPECT_NEAR(5 * ROUNDS, measure(0, INSTRUCTIONS) >> 24);
	EXPECT_EQ(0, get(GLOBAL_STATUS));
	RIGCTL("set real-width=40");
	EXPECT_NEAR(5 * ROUNDS % 0x10000, measure(0, INSTRUCTIONS) >> 24);
	EXPECT_EQ(1, get(GLOBAL_STATUS));
	RIGCTL("set sign-extend");
	put(COUNTER(0), 0x80000000);
	EXPECT_EQ(0xff80000000, get(COUNTER(0)));
}

TEST_F(rig, overcount)
{
	RIGCTL("set overcount=1000");
	put(SELECTOR(0), INSTRUCTIONS | USER);
	work(500L * ROUNDS);
	EXPECT_GT(get(COUNTER(0)), 2500L * ROUNDS + SLACK);
}

TEST_F(rig, unit_masks)
{
	/* Both: scalar double and packed single instructions, or FLOPs added and multiplied. */
	uint64_t pair = intel ? 0x09c7 : 0x0303, one = intel ? 0x01c7 : 0x0103;
	uint64_t merge = intel ? 0 : 0xf004000ff, part = intel ? ROUNDS : 9 * ROUNDS;

	if (!intel)
		EXPECT_EQ(part / 2, measure(0, one));
	put(SELECTOR(1), merge);
	EXPECT_EQ(intel ? 3 * ROUNDS : part, measure(0, pair));
	RIGCTL(intel ? "set pair-overlaps=0xc7" : "set pair-overlaps=3");
	EXPECT_EQ(intel ? 2 * ROUNDS : part, measure(0, pair));
	RIGCTL(intel ? "set pair-zero=0xc7" : "set pair-zero=3");
	EXPECT_EQ(0, measure(0, pair));
	EXPECT_EQ(part, measure(0, one));
}

TEST_F(rig, constraints)
{
	RIGCTL(intel ? "set confine=0xc4:pmc1,pmc3" : "set confine=0xc2:pmc1,pmc3");
	EXPECT_EQ(0, measure(0, BRANCHES));
	EXPECT_NEAR(ROUNDS, measure(1, BRANCHES));
	if (!intel)
		return;
	EXPECT_EQ(0, measure(0, 0x01c0));
	EXPECT_NEAR(5 * ROUNDS, measure(1, 0x01c0));
	RIGCTL("set force-abort");
	EXPECT_NEAR(3 * ROUNDS, measure(3, BRANCHES));
	EXPECT_TRUE(put(0x10f, 1));
	EXPECT_NEAR(ROUNDS, measure(3, BRANCHES));
}

TEST_F(rig, stray_nmis)
{
	long before = nmis();

	RIGCTL("set stray-nmi@0 nmi-at=2");
	get(COUNTER(0));
	EXPECT_EQ(before + 1, nmis());
	get(COUNTER(0));
	EXPECT_EQ(before + 2, nmis());
}

TEST_F(rig, overflow_nmis)
{
	static const char *const delays[] = { "set skid=30000000", "set late-nmi=30000000" };
	long expected = nmis() + 1;

	overflow();
	EXPECT_EQ(expected, nmis());
	/* Intel masks the vector on delivery, and nobody here unmasks it. */
	overflow();
	expected += !intel;
	EXPECT_EQ(expected, nmis());
	if (intel)
		return;

	for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
		RIGCTL(delays[i]);
		overflow();
		EXPECT_EQ(expected, nmis());
		work(6000000);
		expected++;
		EXPECT_EQ(expected, nmis());
		RIGCTL("clear");
	}
	RIGCTL("set double-nmi");
	overflow();
	EXPECT_EQ(expected + 2, nmis());
	RIGCTL("set lost-nmi");
	overflow();
	EXPECT_EQ(expected + 2, nmis());
}

/* Takes one sample of a loop, and says whether it is the op that follows the division. */
static bool ibs_tags_after_division(unsigned int start)
{
	unsigned long rounds = 20000, after;

	put(IBS_OP_CONTROL, (uint64_t)start << 32 | IBS_ENABLE | IBS_COUNT_OPS | 0x2000);
	__asm__ volatile("1: xor %%edx, %%edx; div %0; 2: .rept 3; nop; .endr; dec %0; jnz 1b;"
			 "lea 2b(%%rip), %1" : "+r"(rounds), "=&r"(after) : : "rax", "rdx");
	return get(IBS_OP_CONTROL) & IBS_VALID && get(IBS_OP_RIP) == after;
}

/* Only on AMD; Intel has no such registers. */
TEST_F(rig, ibs)
{
	int even = 0, uneven = 0, junk = 0;
	long before = nmis();

	EXPECT_EQ(intel ? FAULTED : 0x101, get(IBS_CONTROL));
	if (intel)
		return;
	RIGCTL("set ibs-lvt=0");
	EXPECT_EQ(0, get(IBS_CONTROL));
	for (int i = 0; i < 70; i++)
		even += ibs_tags_after_division(80000 + i);
	RIGCTL("set ibs-uneven ibs-junk");
	for (int i = 0; i < 70; i++) {
		uneven += ibs_tags_after_division(i);
		junk += get(IBS_DC_LINEAR) >> 48 != 0;
	}
	/* One op in seven, against 30 cycles in 36 less the samples that junk spoils. */
	EXPECT_GE(even, 1);
	EXPECT_LE(even, 25);
	EXPECT_GE(uneven, 32);
	EXPECT_GE(junk, 60);
	EXPECT_EQ(before, nmis());
}

TEST_F(rig, the_meter_is_exact)
{
	uint32_t writes = leaf(RIG_METER_LEAF, EBX), least = UINT32_MAX, first, second, all;

	/* The least of several tries, since the meter counts interrupt handlers too. */
	for (int i = 0; i < 20; i++) {
		__asm__ volatile("mov %3, %%eax; cpuid; mov %%eax, %0; nop; mov %3, %%eax; cpuid"
				 : "=&r"(first), "=&a"(second), "=&c"(all)
				 : "i"(RIG_METER_LEAF) : "rbx", "rdx");
		least = second - first < least ? second - first : least;
	}
	EXPECT_EQ(4, least);
	all = leaf(RIG_METER_LEAF, ECX);
	work(ROUNDS);
	EXPECT_GE(leaf(RIG_METER_LEAF, ECX) - all, 5 * ROUNDS);
	put(SELECTOR(0), 0);
	EXPECT_EQ(writes + 1, leaf(RIG_METER_LEAF, EBX));
}

TEST_HARNESS_MAIN
