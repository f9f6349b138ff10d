// SPDX-License-Identifier: MIT
/*
 * Code that one vCPU patches while another translates it does not go stale (see model/stale.c).
 * Linux patches itself whenever a tracepoint is switched, and dies if an old INT3 comes back.
 *
 * The race is a few microseconds wide, and never happens while a busy host runs both vCPUs on one
 * core. So the slow-int3 switch holds the translation up until the patch has been made.
 */
#include <linux/membarrier.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#include "counting.h"
#include "harness.h"
#include "machine.h"

#define INT3		0xcc
#define NOP		0x90
#define RET		0xc3
#define RACES		20
#define MOST_ROUNDS	1000
#define HOLD_US		40000
#define HEAD_START	(HOLD_US * 1000 / 4)	/* in ticks of the rig's TSC */

enum step { IDLE, CALL, CALLING, QUIT };

static uint8_t *code;
static enum step step;
static volatile sig_atomic_t traps;

static void trapped(int signal __attribute__((unused)))
{
	traps++;
}

static enum step step_after(enum step old)
{
	enum step now;

	while ((now = __atomic_load_n(&step, __ATOMIC_SEQ_CST)) == old)
		_mm_pause();
	return now;
}

static void set_step(enum step now)
{
	__atomic_store_n(&step, now, __ATOMIC_SEQ_CST);
}

static void *execute(void *unused)
{
	pin_to_cpu(1);
	while (step_after(IDLE) != QUIT) {
		set_step(CALLING);
		((void (*)(void))code)();
		set_step(IDLE);
	}
	return unused;
}

static void start_call(void)
{
	set_step(CALL);
	step_after(CALL);
}

static long stale_blocks(void)
{
	return strtol(rig("stale") ?: "-1", NULL, 10);
}

TEST(a_removed_int3_never_runs)
{
	const long enough = stale_blocks() + RACES;
	pthread_t thread;

	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	ASSERT_NE(MAP_FAILED, code);
	code[1] = RET;
	signal(SIGTRAP, trapped);
	ASSERT_EQ(0, syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
			     0, 0));
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, execute, NULL));
	ASSERT_NE(NULL, rig("set slow-int3=%d", HOLD_US));

	for (int round = 0; round < MOST_ROUNDS && stale_blocks() < enough; round++) {
		__atomic_store_n(code, INT3, __ATOMIC_SEQ_CST);
		start_call();
		for (uint64_t start = __rdtsc(); __rdtsc() - start < HEAD_START;)
			_mm_pause();
		__atomic_store_n(code, NOP, __ATOMIC_SEQ_CST);
		ASSERT_EQ(0, syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
				     0, 0));
		step_after(CALLING);

		/* That call might trap. This one follows a serialization, so it must not. */
		traps = 0;
		start_call();
		step_after(CALLING);
		ASSERT_EQ(0, traps);
	}
	set_step(QUIT);
	pthread_join(thread, NULL);
	EXPECT_NE(NULL, rig("clear slow-int3"));
	EXPECT_GE(stale_blocks(), enough);
}

TEST_HARNESS_MAIN
