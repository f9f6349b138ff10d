// SPDX-License-Identifier: MIT
/* Events that perf must see as they are, errata that it works around, and its own limits. */
#include <sched.h>

#include "lockup.h"
#include "sampling.h"
#include "sharing.h"

#define MAX_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"
#define TIME_PERCENT	"/proc/sys/kernel/perf_cpu_time_max_percent"
#define ANY_RESPONSE	0x10000
#define READS		0x1
#define WRITES		0x2
#define FETCHES		0x4
#define LINES		(1 << 17)	/* 8 MiB, which no cache of the rig holds */

/* Each round: one load, and one SSE addition. */
static void load_and_add(uint64_t rounds)
{
	asm volatile("1: mov (%%rsp), %%rax; addss %%xmm0, %%xmm0; dec %0; jnz 1b"
		     : "+r"(rounds) : : "rax", "xmm0", "cc", "memory");
}

/* Does event @i of @n gain @per_round for each round, and nothing else much? */
static bool gains(struct pmcshim_set *set, size_t n, size_t i, uint64_t per_round)
{
	uint64_t before[16], after[16];

	if (pmcshim_read(set, before, n))
		return false;
	load_and_add(ROUNDS);
	return !pmcshim_read(set, after, n) && count_is(after[i] - before[i], per_round * ROUNDS, 400);
}

/* Two processes take turns on the one slot, with an event each. perf comes and goes too. */
static void alternate(struct __test_metadata *_metadata, FIXTURE_DATA(shared) * self,
		      const char *ours, uint64_t our_rate, const char *theirs, uint64_t their_rate)
{
	pid_t other;

	ASSERT_TRUE(pin_to_cpu(0));
	other = fork();
	OPEN(other ? ours : theirs);
	for (unsigned int i = 0; i < 24; i++) {
		ASSERT_TRUE(gains(self->set, 1, 0, other ? our_rate : their_rate));
		if (other)
			ASSERT_TRUE(rival_take_turn(i));
		usleep(1000);
	}
	if (!other)
		_exit(0);
	EXPECT_EQ(0, wait_for_child(other));
}

/* With nhm-stale, a counter that only had its selector changed counts cycles or nothing. */
TEST_F(shared, nehalem_runs_its_workaround_for_each_new_event)
{
	alternate(_metadata, self, "branches:u", 1, "r0f40:u", 1);
}

TEST_F(shared, a_pair_counts_beside_single_counters)
{
	alternate(_metadata, self, "r0f03:u", 1, "branches:u", 1);
}

static bool on_lunar_lake(void)
{
	return !strcmp(getenv("PMCSHIM_RIG") ?: "", "lunarlake");
}

/* The offcore event of CPU 0, on Lunar Lake or on Skylake. */
static uint64_t offcore_code(void)
{
	return on_lunar_lake() ? 0x012a : 0x01b7;
}

static const char *offcore_event(unsigned int requests)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s/config=%#lx,config1=%#x/u",
		 on_lunar_lake() ? "cpu_core" : "cpu", offcore_code(),
		 ANY_RESPONSE | requests);
	return name;
}

static uint64_t sweep(struct pmcshim_set *set, volatile char *memory)
{
	uint64_t before, after;

	if (pmcshim_read(set, &before, 1))
		return 0;
	for (size_t i = 0; i < LINES; i++)
		(void)memory[i * 64];
	return pmcshim_read(set, &after, 1) ? 0 : after - before;
}

/* An older event with another value takes our second MSR, and perf moves us to its twin. */
TEST_F(shared, an_offcore_event_is_swapped_for_its_twin)
{
	char *memory = malloc(LINES * 64UL);
	int event;

	memset(memory, 1, LINES * 64UL);
	ASSERT_TRUE(pin_to_cpu(0));
	event = rival_open(0, offcore_code(), ANY_RESPONSE | WRITES, RIVAL_PINNED | RIVAL_DISABLED);
	OPEN(offcore_event(READS));
	sweep(self->set, memory);
	EXPECT_TRUE(count_is(sweep(self->set, memory), LINES, 1000));
	ASSERT_EQ(0, rival_enable(event));
	EXPECT_TRUE(count_is(sweep(self->set, memory), LINES, 1000));
	EXPECT_GT(LINES / 10, rival_read(event));

	/* Both registers are in use now. */
	EXPECT_EQ(-EBUSY, pmcshim_open(&self->set, offcore_event(FETCHES), &self->options,
				       &self->err));
}

/* The other set keeps a slot, and has no cause to reshape it. */
TEST_F(shared, a_closed_set_leaves_perf_both_second_msrs)
{
	struct pmcshim_set *other;
	int events[2];

	ASSERT_TRUE(pin_to_cpu(0));
	self->options.flags = PMCSHIM_OPEN_DISABLED;
	other = open_set("branches:u", &self->options);
	ASSERT_NE(NULL, other);
	OPEN(offcore_event(FETCHES));
	pmcshim_close(self->set);
	events[0] = rival_open(0, offcore_code(), ANY_RESPONSE | READS, RIVAL_PINNED);
	events[1] = rival_open(0, offcore_code(), ANY_RESPONSE | WRITES, RIVAL_PINNED);
	EXPECT_NE(RIVAL_NOT_COUNTED, rival_read(events[0]));
	EXPECT_NE(RIVAL_NOT_COUNTED, rival_read(events[1]));
}

/* Three processes run in a ring: one makes the slot plain, and the next has both second MSRs. */
TEST_F(shared, the_task_before_does_not_keep_a_second_msr_from_us)
{
	int ring[3][2], place = 0;
	uint64_t value;
	char token = 0;

	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, pipe(ring[i]));
	while (place < 2 && !fork())
		place++;
	if (place < 2)
		OPEN(place ? "branches:u" : offcore_event(FETCHES));
	for (int type = READS; place == 2 && type <= WRITES; type++)
		ASSERT_LE(0, rival_open(RIVAL_THIS_THREAD, offcore_code(), ANY_RESPONSE | type, 0));
	for (int i = 0; i < 10; i++) {
		if (place)
			ASSERT_EQ(1, read(ring[place][0], &token, 1));
		ASSERT_EQ(1, write(ring[(place + 1) % 3][1], &token, 1));
		if (!place)
			ASSERT_EQ(1, read(ring[0][0], &token, 1));
	}
	if (place)
		_exit(0);
	EXPECT_EQ(0, pmcshim_read(self->set, &value, 1));
}

TEST_F(shared, a_fixed_counter_is_fetched_where_another_set_has_a_slot)
{
	const struct pmcshim_options there = {
		sizeof(there), .backend = PMCSHIM_BACKEND_MODULE, .target = PMCSHIM_TARGET_CPUS,
		.cpus = "1",
	};
	uint64_t before, after;

	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_NE(NULL, open_set("branches:u", &there));
	OPEN("ref-cycles:u");
	ASSERT_TRUE(pin_to_cpu(1));
	ASSERT_EQ(0, pmcshim_read(self->set, &before, 1));
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(self->set, &after, 1));
	EXPECT_LT(ROUNDS / 16, after - before);
}

/* Loads on one thread of a core would also be added to the same counter of the other. */
TEST_F(shared, haswell_keeps_loads_from_the_sibling)
{
	struct pmcshim_set *sibling;
	uint64_t assists;

	self->options.target = PMCSHIM_TARGET_CPUS;
	self->options.cpus = "1";
	sibling = open_set("r1eca:u", &self->options);
	ASSERT_NE(NULL, sibling);
	self->options = (struct pmcshim_options){ sizeof(self->options),
						  .backend = PMCSHIM_BACKEND_MODULE };
	ASSERT_TRUE(pin_to_cpu(0));
	OPEN("r81d0:u");
	EXPECT_TRUE(gains(self->set, 1, 0, 1));
	EXPECT_EQ(0, pmcshim_read(sibling, &assists, 1));
	EXPECT_EQ(0, assists);
}

/* Without the abort of transactions that perf asks for, pmc3 counts threefold. */
TEST_F(shared, counter_3_counts_with_tsx)
{
	OPEN("r10000c0:u,r10000c4:u,r81d0:u,branches:u");
	EXPECT_TRUE(gains(self->set, 4, 0, 4));
	for (size_t i = 1; i < 4; i++)
		EXPECT_TRUE(gains(self->set, 4, i, 1));
}

/* Returns how many of the general counters could be had by name. */
static unsigned int try_each_name(struct __test_metadata *_metadata, FIXTURE_DATA(shared) * self)
{
	unsigned int had = 0;

	for (int counter = 0; counter < (is_amd_cpu() ? 6 : (int)general_counters()); counter++) {
		char event[32];

		snprintf(event, sizeof(event), "r10000c0:PMC%d:u", counter);
		if (pmcshim_open(&self->set, event, &self->options, &self->err)) {
			EXPECT_EQ(PMCSHIM_REASON_PERF_OWNS_PMU, self->err.reason);
			continue;
		}
		EXPECT_TRUE(gains(self->set, 1, 0, 4));
		EXPECT_EQ(counter, counter_of(self->set, 0));
		pmcshim_close(self->set);
		had++;
	}
	return had;
}

TEST_F(shared, a_named_counter_is_had_if_it_is_free)
{
	int event;

	self->options.flags = PMCSHIM_OPEN_ALLOW_REFUSED;
	ASSERT_TRUE(pin_to_cpu(0));
	EXPECT_EQ(general_counters(), try_each_name(_metadata, self));
	ASSERT_TRUE(module_becomes_idle());
	event = rival_open(0, rival_branches(), 0, RIVAL_PINNED);
	EXPECT_EQ(general_counters() - 1, try_each_name(_metadata, self));
	EXPECT_NE(RIVAL_NOT_COUNTED, rival_read(event));
}

/* As in LIKWID's stock groups. */
TEST_F(shared, a_name_yields_to_the_watchdog)
{
	for (int multiplex = 0; multiplex < 2; multiplex++) {
		self->options.flags = PMCSHIM_OPEN_USER_DEFAULT | multiplex * PMCSHIM_OPEN_MULTIPLEX;
		OPEN(is_amd_cpu() ? "RETIRED_INSTRUCTIONS:PMC0,CPU_CLOCKS_UNHALTED:PMC1" :
				    "INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_CORE:FIXC1");
		EXPECT_TRUE(gains(self->set, 2, 0, 4));
		pmcshim_close(self->set);
	}
}

TEST_F_TIMEOUT(shared, the_watchdog_still_catches_a_lockup, 600)
{
	ASSERT_TRUE(pin_to_cpu(0));
	OPEN(LOOP_EVENTS);
	EXPECT_EQ(0, lock_up_until_reported());
	EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
}

/* Each NMI must leave the other's interrupt alive, and neither may keep the CPU to itself. */
TEST_F(shared, two_samplers_of_kernel_mode_both_go_on)
{
	struct pmcshim_sampler_options options = { .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_sampler *samplers[2];
	struct haul hauls[2] = {};

	ASSERT_TRUE(pin_to_cpu(0));
	for (int i = 0; i < 2; i++) {
		options.period = 20000 >> i;
		samplers[i] = open_sampler(i ? "branches:uk" : "instructions:uk", options);
		ASSERT_NE(NULL, samplers[i]);
	}
	for (int rounds = 0; hauls[0].samples < 300 || hauls[1].samples < 300; rounds++) {
		ASSERT_GT(100000, rounds);
		getppid();
		spin(5000);
		for (int i = 0; i < 2; i++)
			drain(samplers[i], &hauls[i], NULL, NULL);
	}
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(0, hauls[i].stats.flags & ~PMCSHIM_THROTTLED);
}

FIXTURE(throttled) {
	long rate, percent;
};

static bool set_limits(long rate, long percent)
{
	return write_setting(TIME_PERCENT, 25) && write_setting(MAX_RATE, rate) &&
	       write_setting(TIME_PERCENT, percent);
}

FIXTURE_SETUP(throttled)
{
	self->rate = read_setting(MAX_RATE);
	self->percent = read_setting(TIME_PERCENT);
	ASSERT_TRUE(set_limits(1, 25));
}

FIXTURE_TEARDOWN_PARENT(throttled)
{
	EXPECT_TRUE(set_limits(self->rate, self->percent));
}

/* At one sample a tick, perf stops the slot at each. The set beside it must not suffer. */
TEST_F(throttled, perfs_throttle_is_flagged_and_counts_stay_exact)
{
	struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_sampler *sampler;
	struct pmcshim_set *set;
	struct haul haul = {};

	ASSERT_TRUE(pin_to_cpu(0));
	sampler = open_sampler("branches:u", (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_MODULE, .period = 4096,
	});
	set = open_set(LOOP_EVENTS, &options);
	ASSERT_TRUE(sampler && set);
	while (haul.stats.taken < 20) {
		/* Each stop shuts the gate, so a read may take the longer way. */
		ASSERT_TRUE(gains(set, 2, 0, 4) && gains(set, 2, 1, 1));
		drain(sampler, &haul, NULL, NULL);
	}
	EXPECT_EQ(PMCSHIM_THROTTLED, haul.stats.flags);
	pmcshim_sampler_close(sampler);
	pmcshim_close(set);
	set = open_set(LOOP_EVENTS, &options);
	EXPECT_TRUE(set && loop_is_exact(set, ROUNDS));
}

/* The kernel was booted without perf's driver, and so lends no counter. */
TEST(the_module_refuses_where_perf_cannot_share)
{
	struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_error err;
	struct pmcshim_set *set;

	EXPECT_EQ(-EBUSY, pmcshim_open(&set, "instructions:u", &options, &err));
	EXPECT_EQ(PMCSHIM_REASON_NO_LOCK, err.reason);
	options.backend = PMCSHIM_BACKEND_AUTO;
	options.flags = PMCSHIM_OPEN_MULTIPLEX;
	EXPECT_GT(0, pmcshim_open(&set, "instructions:u", &options, &err));
	EXPECT_NE(PMCSHIM_REASON_NO_LOCK, err.reason) TH_LOG("perf_event was not tried");
	EXPECT_EQ(0, pmcshim_open(&set, "task-clock", &options, &err));
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_backend(set));
}

TEST_HARNESS_MAIN
