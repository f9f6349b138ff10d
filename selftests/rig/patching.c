// SPDX-License-Identifier: MIT
/*
 * Code that one vCPU patches while another runs it does not go stale (see model/stale.c). Linux
 * patches itself whenever a tracepoint is switched, and hangs or dies if an old INT3 comes back.
 */
#include <linux/membarrier.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "counting.h"
#include "harness.h"

#define INT3		0xcc
#define NOP		0x90
#define RET		0xc3
#define ROUNDS		2000
#define LONGEST_PAUSE	16384		/* in turns of an empty loop */
#define PATIENCE	60		/* seconds */

static uint8_t *code;
static unsigned int removed;		/* odd while the INT3 is known to be gone */
static unsigned int seen, traps, stale;
static bool over;

/* A thread that saw @removed odd has been serialized since, so it must not find the INT3. */
static void trapped(int signal __attribute__((unused)))
{
	traps++;
	if (seen & 1 && seen == __atomic_load_n(&removed, __ATOMIC_SEQ_CST))
		stale++;
}

static void *execute(void *unused __attribute__((unused)))
{
	pin_to_cpu(1);
	while (!__atomic_load_n(&over, __ATOMIC_SEQ_CST)) {
		__atomic_store_n(&seen, __atomic_load_n(&removed, __ATOMIC_SEQ_CST),
				 __ATOMIC_SEQ_CST);
		((void (*)(void))code)();
	}
	return NULL;
}

static void wait_for_executor(void)
{
	unsigned int now = __atomic_add_fetch(&removed, 1, __ATOMIC_SEQ_CST);

	while (__atomic_load_n(&seen, __ATOMIC_SEQ_CST) != now)
		__builtin_ia32_pause();
}

/* A trap shows that the vCPUs overlapped. On a busy host that is rare, and the rounds are slow. */
static bool enough(int rounds, time_t deadline)
{
	return (rounds >= ROUNDS && __atomic_load_n(&traps, __ATOMIC_RELAXED)) ||
	       time(NULL) > deadline;
}

TEST(a_removed_int3_never_runs)
{
	const time_t deadline = time(NULL) + PATIENCE;
	unsigned int seed = 1;
	pthread_t thread;
	int round;

	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	ASSERT_NE(MAP_FAILED, code);
	code[0] = NOP;
	code[1] = RET;
	signal(SIGTRAP, trapped);
	ASSERT_EQ(0, syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
			     0, 0));
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, execute, NULL));

	for (round = 0; !enough(round, deadline); round++) {
		/* The second write aims at the time in which the other vCPU translates the first. */
		__atomic_store_n(code, INT3, __ATOMIC_SEQ_CST);
		for (int turn = rand_r(&seed) % LONGEST_PAUSE; turn; turn--)
			asm volatile("");
		__atomic_store_n(code, NOP, __ATOMIC_SEQ_CST);
		ASSERT_EQ(0, syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
				     0, 0));
		wait_for_executor();
		wait_for_executor();
	}
	__atomic_store_n(&over, true, __ATOMIC_SEQ_CST);
	pthread_join(thread, NULL);
	TH_LOG("%u traps in %d rounds", traps, round);
	if (!traps)
		SKIP(return, "the two threads never ran at once");
	EXPECT_EQ(0U, stale);
}

TEST_HARNESS_MAIN
