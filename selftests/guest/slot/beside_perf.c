// SPDX-License-Identifier: MIT
/* The module and perf count side by side, whichever came first, for as long as both fit. */
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "sampling.h"
#include "sharing.h"
#include "stress.h"

#define TURNS		48
#define READ_SLACK	600	/* a read that perf sends to the ioctl is counted too */

static void counts_inline(struct __test_metadata *_metadata, FIXTURE_DATA(shared) * self)
{
	struct pmcshim_sampler *sampler;
	struct haul haul = {};

	self->options.backend = PMCSHIM_BACKEND_AUTO;
	OPEN(LOOP_EVENTS);
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_backend(self->set));
	for (int cpu = 0; cpu < 2 && pin_to_cpu(cpu); cpu++) {
		EXPECT_TRUE(reads_inline(self->set, 2));
		EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
	}
	pmcshim_close(self->set);

	sampler = open_sampler("instructions:u", (struct pmcshim_sampler_options){
		.period = 50000,
	});
	ASSERT_NE(NULL, sampler);
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_sampler_info(sampler)->backend);
	spin(250000);
	pmcshim_sampler_disable(sampler);
	drain(sampler, &haul, NULL, NULL);
	EXPECT_TRUE(haul.stats.flags == PMCSHIM_THROTTLED || count_is(haul.stats.taken, 10, 0));
}

TEST_F(shared, root_counts_inline_and_samples)
{
	counts_inline(_metadata, self);
}

/* Debian's default for perf_event_paranoid keeps such a user from perf_event altogether. */
TEST_F(shared, so_does_a_member_of_the_group)
{
	ASSERT_TRUE(become_user(ALICE, 0));
	counts_inline(_metadata, self);
}

/* Takes its turns on the reader's CPU and on the other, and toggles the watchdog between them. */
static void be_the_rival(volatile unsigned int *turns, bool toggles)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (unsigned int turn = 0; turn < TURNS; turn++) {
		int event;

		if (!pin_to_cpu(0) || !rival_take_turn(turn))
			_exit(1);
		/* From afar, so that perf moves the reader's slots while they are loaded. */
		if (pin_to_cpu(1)) {
			event = rival_open(0, is_amd_cpu() ? rival_branches() : 0x0148, 0,
					   RIVAL_PINNED | (turn % 3 ? 0 : RIVAL_SAMPLES));
			usleep(1000);
			if (rival_read(event) == RIVAL_NOT_COUNTED)
				_exit(2);
			close(event);
		}
		if (toggles && turn % 8 == 0 && !write_setting(WATCHDOG_SETTING, turn % 16 == 8))
			_exit(3);
		*turns = turn + 1;
	}
	_exit(0);
}

/*
 * The general slots are made after one of perf's events, which then goes: so perf's next
 * reschedule shifts each of them to the other's counter.
 */
TEST_F(shared, perf_comes_and_goes_while_a_thread_reads_inline)
{
	const bool few = general_counters() < 4;
	const char *events = few ? LOOP_EVENTS : LOOP_EVENTS ",r10000c0:u";
	volatile unsigned int *turns = shared_memory(sizeof(*turns));
	unsigned int intervals = 0, moves = 0, inline_reads = 0;
	const size_t n = few ? 2 : 3;
	uint64_t before[3], after[3];
	int first, status;
	uint32_t counter;
	pid_t rival;

	ASSERT_TRUE(pin_to_cpu(0));
	first = rival_open(0, rival_branches(), 0, RIVAL_PINNED);
	OPEN(events);
	close(first);
	counter = counter_of(self->set, 1);

	rival = fork();
	if (!rival)
		be_the_rival(turns, self->watchdog);
	while (!waitpid(rival, &status, WNOHANG)) {
		inline_reads += pmcshim_inline_try(self->set, pmcshim_thread_key, before, n);
		ASSERT_EQ(0, pmcshim_read(self->set, before, n));
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_read(self->set, after, n));
		for (size_t i = 0; i < n; i++) {
			ASSERT_TRUE(count_is(after[i] - before[i], i == 1 ? ROUNDS : 2 * ROUNDS,
					     READ_SLACK))
				TH_LOG("event %zu, after %u turns", i, *turns);
		}
		moves += counter != counter_of(self->set, 1);
		counter = counter_of(self->set, 1);
		intervals++;
	}
	TH_LOG("%u intervals, %u of them read inline; %u moves", intervals, inline_reads, moves);
	EXPECT_EQ(0, status);
	EXPECT_LT(0, inline_reads);
	if (on_rig())
		EXPECT_LT(0, moves);
}

TEST_F(shared, both_count_one_thread_in_either_order)
{
	ASSERT_TRUE(pin_to_cpu(0));
	for (int perf_first = 0; perf_first < 2; perf_first++) {
		int event = perf_first ? rival_open(RIVAL_THIS_THREAD, 0xc0, 0, RIVAL_PINNED) : -1;

		OPEN(LOOP_EVENTS);
		if (!perf_first)
			event = rival_open(RIVAL_THIS_THREAD, 0xc0, 0, RIVAL_PINNED);
		usleep(1000);
		EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
		EXPECT_TRUE(rival_is_right(event, 2));
		pmcshim_close(self->set);
		EXPECT_TRUE(rival_is_right(event, 2));
		close(event);
	}
}

/* A slot would go before these events, and perf would throw one of them out for good. */
TEST_F(shared, a_full_pmu_is_refused_and_perf_keeps_it)
{
	const unsigned int n = general_counters();
	int events[16];

	ASSERT_TRUE(pin_to_cpu(1) || pin_to_cpu(0));
	for (unsigned int i = 0; i < n; i++)
		events[i] = rival_open(RIVAL_THIS_THREAD, rival_branches(), 0, RIVAL_PINNED);
	for (int backend = PMCSHIM_BACKEND_AUTO; backend <= PMCSHIM_BACKEND_MODULE; backend++) {
		/* There the perf back end has a refusal of its own to add. */
		if (backend == PMCSHIM_BACKEND_AUTO && perf_is_blind_to_core_types())
			continue;
		self->options.backend = backend;
		EXPECT_EQ(-EBUSY, pmcshim_open(&self->set, "branches:u", &self->options, &self->err));
		EXPECT_EQ(PMCSHIM_REASON_PERF_OWNS_PMU, self->err.reason);
		EXPECT_NE(NULL, strstr(self->err.message, "perf"));
	}

	self->options.flags = PMCSHIM_OPEN_MULTIPLEX;
	OPEN("branches:u");
	for (unsigned int i = 0; i < n; i++)
		EXPECT_TRUE(rival_is_right(events[i], 1));

	/* The set that had to wait gets its counter once there is one. */
	rival_close(events, (int)n);
	for (uint64_t value = 0, tries = 0; !value; tries++) {
		ASSERT_GT(3000, tries);
		usleep(10000);
		EXPECT_LT(0, pmcshim_read(self->set, &value, 1));
	}
}

TEST_F(shared, a_multiplexed_set_leaves_perf_a_counter)
{
	uint64_t values[20];
	int event;

	ASSERT_TRUE(pin_to_cpu(0));
	self->options.flags = PMCSHIM_OPEN_MULTIPLEX;
	OPEN(distinct_events(0, 20));
	event = rival_open(RIVAL_THIS_THREAD, rival_branches(), 0, RIVAL_PINNED);
	EXPECT_TRUE(rival_is_right(event, 1));
	/* On a busy host, the first event's turn can pass before the thread is back in user mode. */
	for (int tries = 0; !tries || !values[0]; tries++) {
		ASSERT_GT(1000, tries);
		run_loop(100000);
		EXPECT_LT(0, pmcshim_read(self->set, values, 20));
	}
}

/* Pinned events that are older than a slot go before it, whenever they are enabled. */
TEST_F(shared, a_set_that_loses_its_slot_is_flagged)
{
	int events[16], n;
	uint64_t value;

	ASSERT_TRUE(pin_to_cpu(0));
	n = rival_fill(0, events);
	for (int i = 0; i < n; i++)
		ASSERT_EQ(0, ioctl(events[i], PERF_EVENT_IOC_DISABLE, 0));
	OPEN("branches:u");
	ASSERT_TRUE(reads_inline(self->set, 1));
	for (int i = 0; i < n; i++)
		ASSERT_EQ(0, rival_enable(events[i]));
	run_loop(ROUNDS);
	EXPECT_LT(0, pmcshim_read(self->set, &value, 1));
	for (int i = 0; i < n; i++)
		EXPECT_NE(RIVAL_NOT_COUNTED, rival_read(events[i]));
}

TEST_F(shared, slots_go_back_at_the_close_or_soon_after_a_loop)
{
	const unsigned int all = general_counters();
	int events[16], room, n;

	ASSERT_TRUE(pin_to_cpu(0));
	room = rival_fill(0, events);
	rival_close(events, room);
	for (int opens = 1; opens <= 8; opens += 7) {
		for (int i = 0; i < opens; i++) {
			OPEN(distinct_events(0, all));
			pmcshim_close(self->set);
		}
		if (opens > 1)
			ASSERT_TRUE(module_becomes_idle());
		n = rival_fill(0, events);
		EXPECT_EQ(room, n);
		rival_close(events, n);
	}
}

/* Slots are shared, so each process can have all that there are, for events of its own. */
TEST_F(shared, unrelated_processes_count_different_events)
{
	const unsigned int n = general_counters();
	uint64_t before[16], after[16];
	char events[256] = "";
	pid_t other;
	bool mine;

	ASSERT_TRUE(pin_to_cpu(0));
	other = fork();
	mine = other;
	/* Thresholds above 1 count nothing in this loop. */
	for (unsigned int i = 0; i < n; i++)
		sprintf(events + strlen(events), "%sr%lx:u", i ? "," : "",
			(unsigned long)(i + 1) << 24 | (mine ? rival_branches() : 0xc0));
	OPEN(events);
	sched_yield();
	for (int i = 0; i < 50; i++) {
		ASSERT_EQ(0, pmcshim_read(self->set, before, n));
		run_loop(ROUNDS);
		sched_yield();
		ASSERT_EQ(0, pmcshim_read(self->set, after, n));
		if (on_rig())
			ASSERT_TRUE(count_is(after[0] - before[0], (mine ? 1 : 2) * ROUNDS,
					     READ_SLACK));
		usleep(1000);
	}
	if (!mine)
		_exit(0);
	EXPECT_EQ(0, wait_for_child(other));
}

TEST_HARNESS_MAIN
