// SPDX-License-Identifier: MIT
/* A set concerns only the CPUs that it runs on, and waits for no thread on any of them. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <pmcshim-control.h>

#include "sampling.h"
#include "sharing.h"

#define RT_RUNTIME	"/proc/sys/kernel/sched_rt_runtime_us"

static int last_cpu(void)
{
	return (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

static int free_counters(int cpu)
{
	int events[16];
	const int n = rival_fill(cpu, events);

	rival_close(events, n);
	return n;
}

TEST_F(shared, slots_follow_a_thread_that_widens_its_affinity)
{
	const int room = free_counters(last_cpu());
	uint64_t before[2], after[2];

	ASSERT_TRUE(pin_to_cpu(0));
	OPEN(LOOP_EVENTS);
	/* A module that cannot fetch slots later takes them on every CPU at once. */
	if (system("nm -u \"$PMCSHIM_KO\" | awk '/task_work_add/ { n++ } END { exit n || !NR }'"))
		EXPECT_EQ(room, free_counters(last_cpu()));
	for (int cpu = last_cpu(); cpu >= 0; cpu--) {
		const cpu_set_t only = { { 1UL << cpu } };

		ASSERT_EQ(0, pmcshim_read(self->set, before, 2));
		sched_setaffinity(0, sizeof(only), &only);
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_read(self->set, after, 2));
		EXPECT_TRUE(count_is(after[1] - before[1], ROUNDS, 1000));
		EXPECT_TRUE(reads_inline(self->set, 2));
	}
	EXPECT_GT(room, free_counters(last_cpu()));
}

TEST_F(shared, kernel_mode_is_not_flagged_for_that)
{
	uint64_t value;

	ASSERT_TRUE(pin_to_cpu(0));
	OPEN("instructions:uk");
	ASSERT_TRUE(pin_to_cpu(last_cpu()));
	run_loop(ROUNDS);
	EXPECT_EQ(0, pmcshim_read(self->set, &value, 1));
	EXPECT_LT(2 * ROUNDS, value);
}

TEST_F(shared, a_thread_that_reaches_a_full_cpu_is_flagged)
{
	int events[16];
	uint64_t value;

	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_LT(0, rival_fill(last_cpu(), events));
	OPEN("branches:u");
	ASSERT_TRUE(pin_to_cpu(last_cpu()));
	run_loop(ROUNDS);
	EXPECT_LT(0, pmcshim_read(self->set, &value, 1));
}

static unsigned long calls_to(int cpu)
{
	FILE *file = fopen("/proc/interrupts", "re");
	unsigned long count = 0;
	char line[1024], *at;

	while (file && fgets(line, sizeof(line), file)) {
		at = strstr(line, "CAL:");
		for (int i = 0; at && i <= cpu; i++)
			count = strtoul(i ? at : at + 4, &at, 10);
	}
	if (file)
		fclose(file);
	return count;
}

static int spinner_state, spinner_cpu;

static void *spin_until_told(void *priority)
{
	const struct sched_param realtime = { (int)(long)priority };

	if (!pin_to_cpu(spinner_cpu) || (priority && sched_setscheduler(0, SCHED_FIFO, &realtime)))
		abort();
	__atomic_store_n(&spinner_state, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&spinner_state, __ATOMIC_SEQ_CST) != 2)
		run_loop(1000);
	return NULL;
}

static pthread_t start_spinner(int cpu, long priority)
{
	pthread_t thread;

	spinner_cpu = cpu;
	if (pthread_create(&thread, NULL, spin_until_told, (void *)priority))
		abort();
	while (!__atomic_load_n(&spinner_state, __ATOMIC_SEQ_CST))
		usleep(1000);
	return thread;
}

static void stop_spinner(pthread_t thread)
{
	__atomic_store_n(&spinner_state, 2, __ATOMIC_SEQ_CST);
	pthread_join(thread, NULL);
}

/* The kernel has calls of its own to make, but not one for each of ours. */
TEST_F(shared, an_open_set_does_not_interrupt_other_cpus)
{
	unsigned long before;
	pthread_t spinner;
	uint64_t values[2];

	ASSERT_TRUE(pin_to_cpu(0));
	spinner = start_spinner(last_cpu(), 0);
	OPEN(LOOP_EVENTS);
	before = calls_to(last_cpu());
	for (int i = 0; i < 200; i++) {
		ASSERT_EQ(0, pmcshim_disable(self->set));
		ASSERT_EQ(0, pmcshim_enable(self->set));
		ASSERT_EQ(0, pmcshim_read(self->set, values, 2));
		sched_yield();
	}
	EXPECT_GT(20, calls_to(last_cpu()) - before);
	stop_spinner(spinner);
}

static void count_cpu(const struct pmcshim_control_register *reg, void *cpus)
{
	*(int *)cpus += !strcmp(reg->name, "evtsel0");
}

FIXTURE(realtime) {
	long runtime;
};

FIXTURE_SETUP(realtime)
{
	if (!on_rig())
		SKIP(return, "starves a CPU, which is left to the rig");
	self->runtime = read_setting(RT_RUNTIME);
	/* On PREEMPT_RT the spinner also starves the interrupt thread that would page us in. */
	ASSERT_EQ(0, mlockall(MCL_CURRENT));
	/* If a spinner starts just as an earlier set's probes go, an open is refused. */
	usleep(500000);
	ASSERT_TRUE(write_setting(RT_RUNTIME, -1));
}

FIXTURE_TEARDOWN_PARENT(realtime)
{
	EXPECT_TRUE(!on_rig() || write_setting(RT_RUNTIME, self->runtime));
}

/* The spinner shares our address space, and ends only once everything has returned. */
TEST_F_TIMEOUT(realtime, a_spinner_at_the_highest_priority_holds_nothing_up, 120)
{
	struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_control *netlink;
	struct pmcshim_set *set;
	pthread_t spinner;
	int cpus = 0;

	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(0, pmcshim_control_open(&netlink, NULL));
	spinner = start_spinner(last_cpu(), 99);
	for (int i = 0; i < 4; i++) {
		options.target = i % 2 ? PMCSHIM_TARGET_CPUS : PMCSHIM_TARGET_THREAD;
		set = open_set(LOOP_EVENTS, &options);
		EXPECT_TRUE(set && (i % 2 || loop_is_exact(set, ROUNDS)));
		EXPECT_EQ(0, pmcshim_control_registers(netlink, count_cpu, &cpus, NULL));
		pmcshim_close(set);
	}
	EXPECT_EQ(0, refusal_of("instructions:u", (struct pmcshim_sampler_options){}));
	stop_spinner(spinner);
	EXPECT_EQ(4 * (last_cpu() + 1), cpus);
}

/* Just after the probes have gone, the kernel would wait for a worker on the boot CPU. */
TEST_F_TIMEOUT(realtime, nor_does_one_on_the_boot_cpu_while_the_probes_come_and_go, 120)
{
	struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	pthread_t spinner;

	ASSERT_TRUE(pin_to_cpu(last_cpu()));
	spinner = start_spinner(0, 99);
	for (int pause = 100000; pause <= 116000; pause += 2000) {
		struct pmcshim_set *set = open_set(LOOP_EVENTS, &options);

		EXPECT_TRUE(set && loop_is_exact(set, ROUNDS));
		pmcshim_close(set);
		usleep(pause);
	}
	stop_spinner(spinner);
}

TEST_HARNESS_MAIN
