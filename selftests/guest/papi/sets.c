// SPDX-License-Identifier: MIT
/* PAPI's low-level calls that count. */
#include <papi.h>
#include <pthread.h>
#include <sys/mman.h>

#include "counting.h"
#include "disturb.h"
#include "machine.h"
#include "papi-fixture.h"

#define ROUNDS	100000LL

static long long count_loop(int set, long long rounds)
{
	long long values[64];

	if (PAPI_start(set))
		return -1;
	run_loop(rounds);
	return PAPI_stop(set, values) ? -1 : values[0];
}

TEST_F(papi, start_read_reset_accum_write_stop)
{
	long long values[2], sums[2] = { 5, 0 };

	ASSERT_EQ(PAPI_OK, PAPI_add_events(self->set, (int[]){ PAPI_TOT_INS, PAPI_BR_INS }, 2));
	EXPECT_EQ(PAPI_ECNFLCT, PAPI_add_event(self->set, PAPI_BR_INS));
	EXPECT_EQ(PAPI_ENOTRUN, PAPI_stop(self->set, values));
	for (int round = 1; round <= 2; round++) {
		ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_read(self->set, values));
		EXPECT_TRUE(count_is(values[0], 2 * ROUNDS, CALLS));
		EXPECT_EQ(PAPI_EISRUN, PAPI_start(self->set));
		ASSERT_EQ(PAPI_OK, PAPI_reset(self->set));
		run_loop(2 * ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_accum(self->set, sums));
		EXPECT_TRUE(count_is(sums[1], 2 * ROUNDS * round, CALLS));
		ASSERT_EQ(PAPI_OK, PAPI_write(self->set, (long long[]){ 0, 1LL << 40 }));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, NULL));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_read(self->set, values));
		EXPECT_TRUE(count_is(values[1] - (1LL << 40), ROUNDS, CALLS));
	}
	ASSERT_EQ(PAPI_OK, PAPI_remove_event(self->set, PAPI_TOT_INS));
	EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
	EXPECT_EQ(PAPI_ENOEVST, PAPI_read(-5, values));
	EXPECT_EQ(PAPI_EINVAL, PAPI_read(self->set, NULL));
}

TEST_F(papi, full_sets_take_turns)
{
	int other = PAPI_NULL, n = 1;

	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&other));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(other, PAPI_TOT_INS));
	while (n < 32 && !add_distinct(self->set, n))
		n++;
	EXPECT_EQ(PAPI_ECNFLCT, add_distinct(self->set, n));
	while (n < 64 && !add_distinct(other, n))
		n++;
	for (int round = 0; round < 3; round++) {
		EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
		EXPECT_TRUE(count_is(count_loop(other, ROUNDS), 2 * ROUNDS, CALLS));
	}
}

static void check_full_sets(struct __test_metadata *_metadata, int set)
{
	int beside_stopped = PAPI_NULL, beside_running = PAPI_NULL, room = fill(set);

	TH_LOG("room for %d events", room);
	ASSERT_GE(room, 2);
	EXPECT_EQ(PAPI_ECNFLCT, add_distinct(set, room));
	EXPECT_EQ(room, PAPI_num_events(set));
	EXPECT_TRUE(count_is(count_loop(set, ROUNDS), ROUNDS, CALLS));

	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&beside_stopped));
	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&beside_running));
	EXPECT_EQ(room, fill(beside_stopped));
	ASSERT_EQ(PAPI_OK, PAPI_start(set));
	EXPECT_EQ(room, fill(beside_running));
	EXPECT_EQ(PAPI_OK, PAPI_query_event(PAPI_BR_MSP));
	EXPECT_EQ(PAPI_OK, PAPI_stop(set, NULL));
	EXPECT_TRUE(count_is(count_loop(beside_stopped, ROUNDS), ROUNDS, CALLS));
	EXPECT_TRUE(count_is(count_loop(beside_running, ROUNDS), ROUNDS, CALLS));
}

TEST_F(papi, what_is_added_can_start)
{
	check_full_sets(_metadata, self->set);
}

TEST_F(papi, what_is_added_can_start_on_perf)
{
	setenv("PMCSHIM_BACKEND", "perf", 1);
	check_full_sets(_metadata, self->set);
}

/* Each size has its own code for a restart. */
TEST_F(papi, restarts_of_every_size)
{
	static const char *const names[] = {
		"branches", "instructions", "cycles", "branch-misses", "r10000c0",
	};
	long long values[5], again[5];
	int other = PAPI_NULL;

	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&other));
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(other, "page-faults"));
	for (int n = 1; n <= 5 && !PAPI_add_named_event(self->set, names[n - 1]); n++) {
		for (int round = 1; round <= 3; round++) {
			ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
			run_loop(round * ROUNDS);
			ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, round == 3 ? NULL : values));
			run_loop(ROUNDS);
			ASSERT_EQ(PAPI_OK, PAPI_read(self->set, again));
			EXPECT_TRUE(count_is(again[0], round * ROUNDS, CALLS));
			EXPECT_TRUE(n == 1 || count_is(again[1], 2 * ROUNDS * round, CALLS));
			EXPECT_TRUE(round == 3 || !memcmp(values, again, n * sizeof(*values)));
		}
		EXPECT_EQ(PAPI_ENOTRUN, PAPI_stop(self->set, values));
		ASSERT_EQ(PAPI_OK, PAPI_start(other));
		EXPECT_EQ(PAPI_EISRUN, PAPI_start(self->set));
		ASSERT_EQ(PAPI_OK, PAPI_stop(other, NULL));
	}
	EXPECT_GE(PAPI_num_events(self->set), 3);
}

TEST_F(papi, the_first_call_does_no_set_up)
{
	long long instructions, cycles;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_TOT_INS));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	PAPI_get_virt_cyc();
	PAPI_get_real_usec();
	PAPI_get_opt(PAPI_CLOCKRATE, NULL);
	PAPI_get_hardware_info();
	PAPI_get_executable_info();
	PAPI_read_ts(self->set, &instructions, &cycles);
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, &instructions));
	EXPECT_LT(instructions, 1000);
}

TEST_F(papi, derived_preset_is_its_formula)
{
	long long values[3];
	PAPI_event_info_t info;
	int code = PAPI_LST_INS;

	/* The small cores of a hybrid CPU may lack the preset. */
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(PAPI_OK, PAPI_get_event_info(code, &info));
	if (info.count != 2)
		SKIP(return, "this CPU's PAPI_LST_INS is not made of two events");
	EXPECT_STREQ("DERIVED_ADD", info.derived);
	ASSERT_EQ(PAPI_OK,
		  PAPI_add_events(self->set, (int[]){ code, info.code[0], info.code[1] }, 3));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	for (volatile double x = 0; x < 10000;)
		x = x + 1;
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
	EXPECT_GE(values[0], 10000);
	EXPECT_TRUE(count_is(values[1] + values[2], values[0] - 100, 200));
}

static const char *const spellings[] = { "r1c4", "instructions:k", "branches", "r2c4:u" };

/* The codes, as a fresh process finds them in one order or the other. */
static bool find_codes(int codes[4], bool reverse)
{
	int ends[2];
	pid_t child;

	if (pipe(ends))
		return false;
	child = fork();
	for (int i = 0; !child && i < 4; i++)
		if (PAPI_event_name_to_code(spellings[reverse ? 3 - i : i],
					    &codes[reverse ? 3 - i : i]))
			_exit(1);
	if (!child)
		_exit(write(ends[1], codes, 4 * sizeof(int)) < 0);
	return !wait_for_child(child) && read(ends[0], codes, 4 * sizeof(int)) > 0;
}

TEST_F(papi, native_codes_ignore_the_order_of_lookups)
{
	int forward[4], backward[4], code = PAPI_NATIVE_MASK, found, events = 0;
	char name[PAPI_MAX_STR_LEN];

	ASSERT_TRUE(find_codes(forward, false) && find_codes(backward, true));
	EXPECT_EQ(0, memcmp(forward, backward, sizeof(forward)));
	do {
		int mask = code;

		do {
			ASSERT_EQ(PAPI_OK, PAPI_event_code_to_name(mask, name));
			ASSERT_EQ(PAPI_OK, PAPI_event_name_to_code(name, &found));
			ASSERT_EQ(mask, found);
		} while (!PAPI_enum_event(&mask, PAPI_NTV_ENUM_UMASKS));
		events++;
	} while (!PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
	EXPECT_EQ(PAPI_get_component_info(0)->num_native_events, events);

	EXPECT_EQ(PAPI_ENOEVNT, PAPI_add_named_event(self->set, "NO_SUCH_EVENT"));
	EXPECT_EQ(PAPI_ENOEVNT, PAPI_add_named_event(self->set, "cycles,instructions"));
	EXPECT_EQ(PAPI_EINVAL, PAPI_add_event(self->set, 0x4000));
	if (strcmp(getenv("PMCSHIM_RIG") ?: "", "nehalem") != 0)
		return;
	EXPECT_EQ(PAPI_ECOMBO, PAPI_add_named_event(self->set, "FP_COMP_OPS_EXE:0x05"));
}

TEST_F(papi, domains)
{
	PAPI_option_t option = { .domain = { .eventset = self->set } };
	long long counts[4];

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_TOT_INS));
	for (option.domain.domain = 1; option.domain.domain <= 3; option.domain.domain++) {
		ASSERT_EQ(PAPI_OK, PAPI_set_opt(PAPI_DOMAIN, &option));
		ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
		run_loop(20 * ROUNDS);
		for (int i = 0; i < 1000; i++)
			getppid();
		ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, &counts[option.domain.domain]));
	}
	EXPECT_TRUE(count_is(counts[PAPI_DOM_USER], 40 * ROUNDS, SLACK));
	EXPECT_TRUE(counts[PAPI_DOM_KERNEL] > 50000);
	EXPECT_GT(counts[PAPI_DOM_USER | PAPI_DOM_KERNEL], 40 * ROUNDS + 50000);
	option.domain.domain = PAPI_DOM_SUPERVISOR;
	EXPECT_EQ(PAPI_EINVAL_DOM, PAPI_set_opt(PAPI_DOMAIN, &option));
}

TEST_F(papi, a_mode_with_a_value_leaves_the_other_to_the_domain)
{
	static const char *const names[] = {
		"instructions:k=1", "instructions:u=0:k=1", "perf_raw::r00c0:pinned=1:mh",
	};
	char name[PAPI_MAX_STR_LEN];
	long long values[3];
	int code, again;

	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(PAPI_OK, PAPI_event_name_to_code(names[i], &code));
		ASSERT_EQ(PAPI_OK, PAPI_event_code_to_name(code, name));
		ASSERT_EQ(PAPI_OK, PAPI_event_name_to_code(name, &again));
		EXPECT_EQ(code, again);
		ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, code));
	}
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	run_loop(ROUNDS);
	for (int i = 0; i < 1000; i++)
		getppid();
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
	EXPECT_TRUE(count_is(values[2], 2 * ROUNDS, SLACK));
	EXPECT_GT(values[1], 50000);
	EXPECT_GT(values[0], 2 * ROUNDS + 50000);
	EXPECT_NE(PAPI_OK, PAPI_query_named_event("instructions:u=0"));
	EXPECT_EQ(PAPI_ENOSUPP, PAPI_query_named_event("instructions:mg=1"));
}

TEST_F(papi, an_event_with_a_cpu_counts_the_thread_there)
{
	long long values[3];

	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(self->set, "branches"));
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(self->set, "branches:cpu=0"));
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(self->set, "branches:cpu=1"));
	EXPECT_EQ(PAPI_EINVAL, PAPI_add_named_event(self->set, "branches:cpu=8191"));
	for (int round = 0; round < 2; round++) {
		ASSERT_TRUE(pin_to_cpu(0));
		ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_read(self->set, values));
		EXPECT_TRUE(count_is(values[1], ROUNDS, SLACK));
		EXPECT_EQ(0, values[2]);
		ASSERT_TRUE(pin_to_cpu(1));
		ASSERT_EQ(PAPI_OK, PAPI_reset(self->set));
		run_loop(2 * ROUNDS);
		ASSERT_TRUE(pin_to_cpu(0));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
		EXPECT_TRUE(count_is(values[0], 3 * ROUNDS, SLACK));
		EXPECT_TRUE(count_is(values[1], ROUNDS, SLACK));
		EXPECT_TRUE(count_is(values[2], 2 * ROUNDS, SLACK));
	}
}

TEST_F(papi, a_cpu_chooses_where_a_system_wide_event_counts)
{
	PAPI_option_t option = { .granularity = { .eventset = self->set, PAPI_GRN_SYS } };
	struct worker worker;
	long long branches;

	ASSERT_TRUE(pin_to_cpu(0) && worker_start(&worker, 1));
	ASSERT_EQ(PAPI_OK, PAPI_set_opt(PAPI_GRANUL, &option));
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(self->set, "branches:cpu=1"));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	ASSERT_TRUE(worker_run(&worker, WORK_HERE, 10 * ROUNDS));
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, &branches));
	EXPECT_GE(branches, 10 * ROUNDS);
	worker_stop(&worker);
}

TEST_F(papi, all_domains_are_those_that_a_user_may_count)
{
	PAPI_option_t option = { .domain = { .eventset = self->set, .domain = PAPI_DOM_ALL } };
	int other = PAPI_NULL;

	if (!on_rig())
		SKIP(return, "needs the rig");
	ASSERT_EQ(PAPI_OK, PAPI_set_domain(PAPI_DOM_ALL));
	EXPECT_EQ(PAPI_DOM_USER | PAPI_DOM_KERNEL, PAPI_get_opt(PAPI_DEFDOM, NULL));

	ASSERT_TRUE(become_user(ALICE, 0));
	EXPECT_EQ(PAPI_DOM_USER, PAPI_get_component_info(0)->available_domains);
	ASSERT_EQ(PAPI_OK, PAPI_set_domain(PAPI_DOM_ALL));
	EXPECT_EQ(PAPI_DOM_USER, PAPI_get_opt(PAPI_DEFDOM, NULL));
	ASSERT_EQ(PAPI_OK, PAPI_set_opt(PAPI_DOMAIN, &option));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));

	ASSERT_EQ(PAPI_OK, PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL));
	ASSERT_EQ(PAPI_OK, PAPI_create_eventset(&other));
	EXPECT_EQ(PAPI_EPERM, PAPI_add_event(other, PAPI_BR_INS));
}

TEST_F(papi, attach)
{
	struct worker worker;
	long long branches;

	ASSERT_TRUE(worker_start(&worker, 0));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_EQ(PAPI_OK, PAPI_attach(self->set, worker.pid));
	for (int round = 1; round <= 2; round++) {
		ASSERT_TRUE(worker_run(&worker, WORK_HERE, ROUNDS));
		ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
		ASSERT_TRUE(worker_run(&worker, WORK_HERE, round * ROUNDS));
		run_loop(ROUNDS);
		ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, &branches));
		EXPECT_TRUE(count_is(branches, round * ROUNDS, SLACK));
	}
	worker_stop(&worker);
	ASSERT_EQ(PAPI_OK, PAPI_detach(self->set));
	EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
}

TEST_F(papi, inherit_has_children_from_before_the_start)
{
	PAPI_option_t option = { .inherit = { self->set, PAPI_INHERIT_ALL } };
	struct worker worker;
	long long branches;

	ASSERT_EQ(PAPI_OK, PAPI_set_opt(PAPI_INHERIT, &option));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_TRUE(worker_start(&worker, 0));
	ASSERT_TRUE(worker_run(&worker, WORK_HERE, ROUNDS));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	ASSERT_TRUE(worker_run(&worker, WORK_IN_CHILD, 2 * ROUNDS));
	run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, &branches));
	EXPECT_TRUE(count_is(branches, 3 * ROUNDS, SLACK));
	worker_stop(&worker);
}

static void *count_in_thread(void *set)
{
	return (void *)(intptr_t)count_loop(*(int *)set, 3 * ROUNDS);
}

TEST_F(papi, a_set_counts_the_thread_that_starts_it)
{
	pthread_t thread;
	int threads = 0;
	void *count;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	for (int round = 0; round < 2; round++) {
		EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
		ASSERT_EQ(0, pthread_create(&thread, NULL, count_in_thread, &self->set));
		pthread_join(thread, &count);
		EXPECT_TRUE(count_is((uintptr_t)count, 3 * ROUNDS, CALLS));
	}
	ASSERT_EQ(PAPI_OK, PAPI_list_threads(NULL, &threads));
	EXPECT_EQ(1, threads);
}

TEST_F(papi, a_child_cannot_read_its_parents_set)
{
	long long value;
	pid_t child;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	child = fork();
	if (!child)
		_exit(PAPI_read(self->set, &value) != PAPI_ECLOST || value != -1 ||
		      PAPI_stop(self->set, NULL) != PAPI_ECLOST ||
		      !count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
	EXPECT_EQ(0, wait_for_child(child));
	EXPECT_EQ(PAPI_OK, PAPI_stop(self->set, &value));
}

/* How good the estimate is depends on the host's load. unit/regions/values.c checks the arithmetic. */
TEST_F(papi, multiplexing_counts_more_events_than_counters)
{
	long long values[12] = { 0 };

	ASSERT_EQ(PAPI_OK, PAPI_set_multiplex(self->set));
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	for (int n = 1; n < 12; n++)
		add_distinct(self->set, n);
	ASSERT_EQ(12, PAPI_num_events(self->set));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	for (int i = 0; i < 100000 && (PAPI_read(self->set, values) || values[0] < ROUNDS); i++)
		run_loop(ROUNDS);
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
	EXPECT_GT(values[0], 0);
}

/* The preset is two of the kernel's events, so the last event is in a set of its own there. */
TEST_F(papi, the_limit_of_a_multiplexed_set_is_in_events_of_any_size)
{
	const int limit = PAPI_get_opt(PAPI_MAX_MPX_CTRS, NULL);
	long long values[64];
	PAPI_event_info_t info;

	ASSERT_EQ(PAPI_OK, PAPI_set_multiplex(self->set));
	ASSERT_EQ(PAPI_OK, PAPI_get_event_info(PAPI_BR_PRC, &info));
	ASSERT_EQ(2, info.count);
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_PRC));
	for (int n = 2; n < limit; n++)
		ASSERT_EQ(PAPI_OK, add_distinct(self->set, n));
	ASSERT_EQ(PAPI_OK, PAPI_add_named_event(self->set, "page-faults"));
	EXPECT_EQ(PAPI_ECOUNT, PAPI_add_event(self->set, PAPI_TOT_INS));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	for (int i = 0; i < 100000 && PAPI_read(self->set, values); i++)
		run_loop(ROUNDS);
	for (int i = 0; i < 100; i++)
		*(char *)mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
	ASSERT_EQ(PAPI_OK, PAPI_stop(self->set, values));
	EXPECT_TRUE(values[limit - 1] >= 100 && values[limit - 1] < 150);
}

TEST_F(papi, an_event_that_never_had_a_counter_is_an_error)
{
	struct pmcshim_set *others[32];
	long long value = 0;
	int n;

	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	for (n = 0; n < 32; n++) {
		char event[48];

		/* A big core has counters left when a small one is full. */
		snprintf(event, sizeof(event), "%s/config=%#x/u",
			 access("/sys/devices/cpu_core", F_OK) ? "cpu" : "cpu_core",
			 (n + 1) << 24 | 0xc0);
		if (pmcshim_open(&others[n], event, NULL, NULL))
			break;
	}
	EXPECT_EQ(PAPI_ECNFLCT, PAPI_start(self->set));
	ASSERT_EQ(PAPI_OK, PAPI_set_multiplex(self->set));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	run_loop(ROUNDS);
	EXPECT_EQ(PAPI_ECLOST, PAPI_stop(self->set, &value));
	EXPECT_EQ(-1, value);
	while (n)
		pmcshim_close(others[--n]);
}

TEST_F(papi, a_disturbed_count_is_an_error)
{
	long long value, sum = 5;

	if (!on_rig())
		SKIP(return, "needs the rig");
	ASSERT_EQ(PAPI_OK, PAPI_add_event(self->set, PAPI_BR_INS));
	ASSERT_EQ(PAPI_OK, PAPI_start(self->set));
	run_loop(ROUNDS);
	ASSERT_TRUE(zero_counters());
	EXPECT_EQ(PAPI_ECLOST, PAPI_read(self->set, &value));
	EXPECT_EQ(-1, value);
	EXPECT_EQ(PAPI_ECLOST, PAPI_accum(self->set, &sum));
	EXPECT_EQ(5, sum);
	EXPECT_EQ(PAPI_ECLOST, PAPI_stop(self->set, NULL));
	EXPECT_EQ(PAPI_ECLOST, PAPI_read(self->set, &value));
	EXPECT_TRUE(count_is(count_loop(self->set, ROUNDS), ROUNDS, CALLS));
}

TEST_F(papi, unsupported_calls_say_so)
{
	PAPI_option_t option = { .addr = { .eventset = self->set } };
	void *handle;

	EXPECT_EQ(PAPI_ENOSUPP, PAPI_enum_dev_type(0, &handle));
	EXPECT_EQ(PAPI_ENOSUPP, PAPI_set_opt(PAPI_DATA_ADDRESS, &option));
	EXPECT_EQ(PAPI_ENOSUPP, PAPI_set_granularity(PAPI_GRN_PROC));
	EXPECT_EQ(PAPI_ENOSUPP, PAPI_set_domain(PAPI_DOM_SUPERVISOR));
}

TEST_HARNESS_MAIN
