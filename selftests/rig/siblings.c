// SPDX-License-Identifier: MIT
/*
 * SMT, and the errata of Nehalem and Haswell. Each fault shows on the bare registers, and Linux's
 * own driver, which knows of it, counts exactly all the same. Needs --smt --no-watchdog, and
 * on Nehalem --fault nhm-stale.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "bare_pmu.h"
#include "counting.h"
#include "harness.h"
#include "machine.h"

#define CPU_DIR		"/sys/devices/system/cpu/"
#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

#define SELECTOR(n)	(0x186 + (n))
#define COUNTER(n)	(0xc1 + (n))
#define OFFCORE_RSP	0x1a6
#define GLOBAL_CONTROL	0x38f
#define USER		0x410000	/* enabled, in user mode */

#define INSTRUCTIONS	0x00c0
#define BRANCHES	0x00c4
#define OFFCORE		0x01b7
#define NHM_L1D_LOADS	0x0f40		/* on pmc0 and pmc1 only */
#define NHM_MMX		0x0210
#define HSW_LOADS	0x81d0
#define HSW_ASSISTS	0x1eca		/* the rig has none */

#define ROUNDS		100000
#define THIS_THREAD	(-1)
#define NOT_COUNTED	UINT64_MAX

/* Each round: 3 instructions, 1 branch and 1 load. */
static __attribute__((noinline)) void work(uint64_t rounds)
{
	asm volatile("1: mov (%%rsp), %%rax; dec %0; jnz 1b" : "+r"(rounds) : : "rax", "cc");
}

static int perf_open(int cpu, uint64_t config, uint64_t config1, bool pinned)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW, .size = sizeof(attr), .config = config, .config1 = config1,
		.pinned = pinned, .exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, cpu == THIS_THREAD ? 0 : -1, cpu, -1, 0);
}

static uint64_t perf_read(int event)
{
	uint64_t count;

	return read(event, &count, sizeof(count)) == sizeof(count) ? count : NOT_COUNTED;
}

static __attribute__((noinline)) uint64_t perf_count(int event, uint64_t rounds)
{
	const uint64_t before = perf_read(event);

	work(rounds);
	return perf_read(event) - before;
}

/* What ROUNDS add to an event of this thread. The reads' own share cancels out. */
static uint64_t perf_measure(int event)
{
	perf_count(event, 1);
	return perf_count(event, 2 * ROUNDS) - perf_count(event, ROUNDS);
}

/* The least of some tries, because a bare counter also sees any other task that gets this CPU. */
static uint64_t bare_measure(int counter, uint64_t event)
{
	uint64_t least = UINT64_MAX, count;

	for (int i = 0; i < 5; i++) {
		bare_put(0, COUNTER(counter), 0);
		bare_put(0, SELECTOR(counter), event | USER);
		work(ROUNDS);
		bare_put(0, SELECTOR(counter), 0);
		count = bare_get(0, COUNTER(counter));
		least = count < least ? count : least;
	}
	return least;
}

/* The same, in events for each round. */
static uint64_t bare_rate(int counter, uint64_t event)
{
	return bare_measure(counter, event) / ROUNDS;
}

static bool set_smt(const char *state)
{
	FILE *control = fopen(CPU_DIR "smt/control", "w");

	return control && fputs(state, control) >= 0 && !fclose(control);
}

#define BARE_FIXTURE(name)						\
	FIXTURE(name) {};						\
	FIXTURE_SETUP(name)						\
	{								\
		ASSERT_TRUE(pin_to_cpu(0));				\
		ASSERT_TRUE(bare_open(2));				\
		ASSERT_NE(NULL, rig("set wipe"));			\
	}								\
	FIXTURE_TEARDOWN_PARENT(name)					\
	{								\
		EXPECT_TRUE(set_smt("on"));				\
		EXPECT_TRUE(write_setting(WATCHDOG, 0));		\
	}								\
	struct name##_needs_a_semicolon

BARE_FIXTURE(smt);
BARE_FIXTURE(nehalem);
BARE_FIXTURE(haswell);

TEST_F(smt, linux_finds_the_siblings)
{
	const bool hybrid = !access("/sys/devices/cpu_atom", F_OK);

	for (long cpu = 0, cpus = sysconf(_SC_NPROCESSORS_ONLN); cpu < cpus; cpu++) {
		const bool small = hybrid && cpu >= read_setting("/sys/devices/cpu_atom/cpus");
		char path[96];

		snprintf(path, sizeof(path), CPU_DIR "cpu%ld/topology/thread_siblings_list", cpu);
		EXPECT_EQ(small ? cpu : cpu & ~1, read_setting(path));
	}
}

TEST_F(smt, can_be_switched)
{
	EXPECT_EQ(1, read_setting(CPU_DIR "smt/active"));
	ASSERT_TRUE(set_smt("off"));
	EXPECT_EQ(0, read_setting(CPU_DIR "smt/active"));
	EXPECT_FALSE(pin_to_cpu(1));
	ASSERT_TRUE(set_smt("on"));
	ASSERT_TRUE(pin_to_cpu(1));
	EXPECT_EQ(3 * ROUNDS, perf_measure(perf_open(THIS_THREAD, INSTRUCTIONS, 0, true)));
}

TEST_F(nehalem, siblings_share_the_offcore_register)
{
	EXPECT_TRUE(bare_put(0, OFFCORE_RSP, 0x4001));
	EXPECT_EQ(0x4001, bare_get(1, OFFCORE_RSP));
	EXPECT_TRUE(bare_put(1, OFFCORE_RSP, 0x0102));
	EXPECT_EQ(0x0102, bare_get(0, OFFCORE_RSP));
}

TEST_F(nehalem, perf_gives_it_one_value)
{
	EXPECT_NE(NOT_COUNTED, perf_read(perf_open(0, OFFCORE, 0x4001, true)));
	EXPECT_EQ(NOT_COUNTED, perf_read(perf_open(1, OFFCORE, 0x0102, true)));
	EXPECT_NE(NOT_COUNTED, perf_read(perf_open(1, OFFCORE, 0x4001, true)));
}

/* Runs the first @values of the erratum's three selectors, one after another, on @counter. */
static void clear_counter(int counter, int values)
{
	static const uint64_t magic[] = { 0x4300d2, 0x4300b1, 0x4300b5 };

	for (int i = 0; i < values; i++)
		bare_put(0, SELECTOR(counter), magic[i]);
	bare_put(0, SELECTOR(counter), 0);
}

/* A round takes 3 cycles. */
TEST_F(nehalem, a_new_event_miscounts_until_cleared)
{
	EXPECT_EQ(3, bare_rate(0, BRANCHES));
	EXPECT_EQ(0, bare_measure(1, BRANCHES));

	clear_counter(0, 3);
	EXPECT_EQ(1, bare_rate(0, BRANCHES));
	EXPECT_EQ(0, bare_measure(1, BRANCHES));
	EXPECT_EQ(3, bare_rate(0, NHM_MMX));
	EXPECT_EQ(3, bare_rate(0, BRANCHES));

	bare_put(0, GLOBAL_CONTROL, 0);
	clear_counter(0, 3);
	bare_put(0, GLOBAL_CONTROL, 0xf);
	EXPECT_EQ(3, bare_rate(0, BRANCHES));
	clear_counter(0, 2);
	EXPECT_EQ(3, bare_rate(0, BRANCHES));
}

TEST_F(nehalem, perf_is_exact_while_events_come_and_go)
{
	const int branches = perf_open(THIS_THREAD, BRANCHES, 0, true);
	int turns[6];

	for (size_t i = 0; i < ARRAY_SIZE(turns); i++)
		turns[i] = perf_open(THIS_THREAD, NHM_MMX, 0, false);
	for (int round = 0; round < 24; round++) {
		const int mover = perf_open(round & 1 ? 0 : THIS_THREAD, NHM_L1D_LOADS, 0, true);
		const int loads = perf_open(THIS_THREAD, NHM_L1D_LOADS, 0, true);

		if (round % 6 == 0)
			ASSERT_TRUE(write_setting(WATCHDOG, round % 12 == 0));
		ASSERT_NE(NOT_COUNTED, perf_read(mover));
		EXPECT_EQ(ROUNDS, perf_measure(branches));
		EXPECT_EQ(ROUNDS, perf_measure(loads));
		close(mover);
		close(loads);
		usleep(1000);
		EXPECT_EQ(ROUNDS, perf_measure(branches));
	}
	for (size_t i = 0; i < ARRAY_SIZE(turns); i++)
		EXPECT_EQ(0, perf_read(turns[i]));
}

TEST_F(haswell, loads_leak_into_the_siblings_counter)
{
	for (int counter = 0; counter < 2; counter++)
		bare_put(1, SELECTOR(counter), HSW_ASSISTS | USER);
	EXPECT_EQ(1, bare_rate(0, BRANCHES));
	EXPECT_EQ(0, bare_get(1, COUNTER(0)));

	EXPECT_EQ(1, bare_rate(0, HSW_LOADS));
	EXPECT_EQ(1, bare_rate(2, HSW_LOADS));
	EXPECT_GE(bare_get(1, COUNTER(0)), 5 * ROUNDS);
	EXPECT_EQ(0, bare_get(1, COUNTER(1)));
	EXPECT_EQ(0, bare_get(1, COUNTER(2)));
	EXPECT_NE(NULL, rig("set wipe"));
}

TEST_F(haswell, perf_keeps_them_apart)
{
	const int first = perf_open(1, HSW_ASSISTS, 0, true);
	const int loads = perf_open(THIS_THREAD, HSW_LOADS, 0, true);
	const int second = perf_open(1, HSW_ASSISTS, 0, true);

	EXPECT_EQ(ROUNDS, perf_measure(loads));
	EXPECT_EQ(0, perf_read(first));
	EXPECT_EQ(0, perf_read(second));
}

TEST_HARNESS_MAIN
