// SPDX-License-Identifier: MIT
/* Which back end `auto` takes, and what a user is told when one cannot serve. */
#include <errno.h>
#include <signal.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <pmcshim-highlevel.h>

#include "backend/set.h"
#include "base/sysfs.h"
#include "counting.h"
#include "events/machine/machine.h"
#include "harness.h"
#include "machine.h"
#include "rival.h"
#include "sampling.h"

#define ROUNDS		100000ULL

#define EXPECT_SAYS(text, words) do {			\
	const char *said = text;			\
							\
	EXPECT_NE(NULL, strstr(said, words))		\
		TH_LOG("the message is: %s", said);	\
} while (0)

static struct pmcshim_error err;

static int try_open(struct pmcshim_set **set, const char *events, enum pmcshim_backend backend)
{
	struct pmcshim_options options = { .size = sizeof(options), .backend = backend };

	return pmcshim_open(set, events, &options, &err);
}

/* Root's settings, put back by the parent after a test has given up its privileges. */
FIXTURE(idle) {
	long paranoid;
	mode_t mode;
};

FIXTURE_SETUP(idle)
{
	struct stat device;

	ASSERT_EQ(0, stat(PMCSHIM_DEVICE, &device));
	self->mode = device.st_mode & 0777;
	self->paranoid = pmcshim_sysfs_number(PMCSHIM_SYSCTL_PARANOID, 2);
}

FIXTURE_TEARDOWN_PARENT(idle)
{
	EXPECT_EQ(0, chmod(PMCSHIM_DEVICE, self->mode));
	EXPECT_TRUE(write_setting(PMCSHIM_SYSCTL_PARANOID, self->paranoid));
}

TEST_F(idle, the_module_comes_first)
{
	struct pmcshim_set *set, *other;

	ASSERT_EQ(0, pmcshim_open(&set, LOOP_EVENTS, NULL, NULL));
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_backend(set));
	EXPECT_EQ(NULL, pmcshim_backend_note(set));
	ASSERT_EQ(0, try_open(&other, "instructions:u", PMCSHIM_BACKEND_PERF));
	EXPECT_GT(0, try_open(&other, "cycles,instrucions", PMCSHIM_BACKEND_AUTO));
	EXPECT_SAYS(err.message, "instrucions");
	EXPECT_TRUE(loop_is_exact(set, ROUNDS));
}

TEST_F(idle, perf_holds_every_counter)
{
	struct pmcshim_options other_cpu = {
		.size = sizeof(other_cpu), .target = PMCSHIM_TARGET_CPUS, .cpus = "1",
	};
	const cpu_set_t both = { { 3 } };
	struct pmcshim_set *holder, *set;

	setenv("PMCSHIM_BACKEND", "perf", 1);
	holder = open_set(distinct_events(0, general_counters()), &other_cpu);
	ASSERT_NE(NULL, holder);
	EXPECT_EQ(PMCSHIM_BACKEND_PERF, pmcshim_backend(holder));
	EXPECT_EQ(NULL, pmcshim_backend_note(holder));
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(both), &both));
	EXPECT_EQ(-EBUSY, try_open(&set, LOOP_EVENTS, PMCSHIM_BACKEND_MODULE));
	EXPECT_EQ(PMCSHIM_REASON_PERF_OWNS_PMU, err.reason);

	/* On the other CPU alone there is room. */
	unsetenv("PMCSHIM_BACKEND");
	ASSERT_TRUE(pin_to_cpu(0));
	ASSERT_EQ(0, pmcshim_open(&set, LOOP_EVENTS, NULL, NULL));
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_backend(set));
	pmcshim_close(set);

	/* perf's own events give way to an exact set on its back end, but not to a slot. */
	pmcshim_close(holder);
	for (unsigned int i = 0; i < PMCSHIM_MAX_GENERAL; i++)
		ASSERT_LE(0, rival_open(0, rival_branches(), 0, 0));
	ASSERT_EQ(0, pmcshim_open(&set, "branches:u", NULL, NULL));
	EXPECT_EQ(PMCSHIM_BACKEND_PERF, pmcshim_backend(set));
	ASSERT_NE(NULL, pmcshim_backend_note(set));
	EXPECT_SAYS(pmcshim_backend_note(set), "holds the counters");
}

TEST_F(idle, perf_works_after_a_client_is_killed)
{
	struct pmcshim_set *set;
	pid_t client = fork();

	if (!client) {
		if (!try_open(&set, LOOP_EVENTS, PMCSHIM_BACKEND_MODULE))
			raise(SIGKILL);
		_exit(1);
	}
	ASSERT_EQ(128 + SIGKILL, wait_for_child(client));
	ASSERT_EQ(0, try_open(&set, LOOP_EVENTS, PMCSHIM_BACKEND_PERF));
	EXPECT_TRUE(loop_is_exact(set, ROUNDS));
}

TEST_F(idle, a_pmu_that_does_not_count)
{
	struct pmcshim_set *set;

	if (!on_rig())
		SKIP(return, "needs the rig");
	ASSERT_TRUE(rig("set frozen=all"));
	for (int backend = PMCSHIM_BACKEND_AUTO; backend <= PMCSHIM_BACKEND_PERF; backend++)
		EXPECT_EQ(-EIO, try_open(&set, LOOP_EVENTS, backend));
	EXPECT_EQ(PMCSHIM_REASON_PMU_BROKEN,
		  refusal_of("instructions", (struct pmcshim_sampler_options){
			.backend = PMCSHIM_BACKEND_PERF,
		  }));
	EXPECT_TRUE(rig("clear frozen"));
	EXPECT_EQ(0, try_open(&set, LOOP_EVENTS, PMCSHIM_BACKEND_MODULE));
}

TEST_F(idle, perf_flags_a_cpu_that_went_offline)
{
	struct pmcshim_options cpus = {
		.size = sizeof(cpus),
		.backend = PMCSHIM_BACKEND_PERF,
		.target = PMCSHIM_TARGET_CPUS,
	};
	struct pmcshim_set *set;
	uint64_t values[2];

	if (!on_rig())
		SKIP(return, "takes a CPU offline, which is left to the rig");
	set = open_set(LOOP_EVENTS, &cpus);
	ASSERT_NE(NULL, set);
	EXPECT_EQ(0, pmcshim_read(set, values, 2));
	ASSERT_TRUE(write_setting("/sys/devices/system/cpu/cpu1/online", 0));
	ASSERT_TRUE(write_setting("/sys/devices/system/cpu/cpu1/online", 1));
	EXPECT_EQ(PMCSHIM_INTERRUPTED, pmcshim_read(set, values, 2));
}

static unsigned int flags_of(struct pmcshim_sampler *sampler)
{
	struct haul haul = {};

	drain(sampler, &haul, NULL, NULL);
	return haul.stats.flags & ~PMCSHIM_THROTTLED;
}

TEST_F(idle, perf_samplers_flag_a_cpu_that_they_do_not_see)
{
	struct pmcshim_sampler_options options = {
		.backend = PMCSHIM_BACKEND_PERF, .target = PMCSHIM_TARGET_CPUS, .period = 10000000,
	};
	struct pmcshim_sampler *early, *late;

	if (!on_rig())
		SKIP(return, "takes a CPU offline, which is left to the rig");
	early = open_sampler("instructions:u", options);
	ASSERT_NE(NULL, early);
	EXPECT_EQ(0, flags_of(early));
	ASSERT_TRUE(write_setting("/sys/devices/system/cpu/cpu1/online", 0));
	options.target = PMCSHIM_TARGET_PROCESS;
	options.flags = PMCSHIM_OPEN_CHILDREN;
	late = open_sampler("instructions:u", options);
	EXPECT_TRUE(late && !flags_of(late));
	ASSERT_TRUE(write_setting("/sys/devices/system/cpu/cpu1/online", 1));
	EXPECT_EQ(PMCSHIM_INTERRUPTED, flags_of(early));
	EXPECT_TRUE(late && flags_of(late) == PMCSHIM_INTERRUPTED);
}

/* Each is a record of 64 bytes in the ring of this CPU, which holds 2,048 at most. */
static void map_code(unsigned int times)
{
	while (times--)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
}

TEST_F(idle, perf_flags_a_gap_in_which_an_exec_could_hide)
{
	struct pmcshim_options family = {
		.size = sizeof(family),
		.backend = PMCSHIM_BACKEND_PERF,
		.flags = PMCSHIM_OPEN_CHILDREN,
	};
	struct pmcshim_set *tended = open_set("task-clock", &family);
	struct pmcshim_set *neglected = open_set("task-clock", &family);
	uint64_t nanoseconds;

	ASSERT_TRUE(tended && neglected && pin_to_cpu(0));
	for (int i = 0; i < 3; i++) {
		map_code(700);
		EXPECT_LT(0, pmcshim_tend(tended));
	}
	EXPECT_EQ(0, pmcshim_read(tended, &nanoseconds, 1));
	EXPECT_EQ(PMCSHIM_MISSED_CHILD, pmcshim_read(neglected, &nanoseconds, 1));
}

TEST_F(idle, perf_does_not_revive_a_displaced_set)
{
	char number[16];
	struct pmcshim_options cpu = {
		.size = sizeof(cpu),
		.backend = PMCSHIM_BACKEND_PERF,
		.target = PMCSHIM_TARGET_CPUS,
		.flags = PMCSHIM_OPEN_DISABLED,
		.cpus = number,
	};
	struct pmcshim_set *set, *rival;
	uint64_t value;

	snprintf(number, sizeof(number), "%d", cpu_with_fewest_counters());
	ASSERT_TRUE(pin_to_cpu(cpu_with_fewest_counters()));
	rival = open_set(distinct_events(0, general_counters()), &cpu);
	ASSERT_NE(NULL, rival);
	ASSERT_EQ(0, try_open(&set, distinct_events(general_counters(), 1), PMCSHIM_BACKEND_PERF));
	ASSERT_EQ(0, pmcshim_enable(rival));
	pmcshim_close(rival);
	EXPECT_EQ(0, pmcshim_disable(set));
	EXPECT_EQ(-EBUSY, pmcshim_enable(set));
	EXPECT_EQ(-EBUSY, pmcshim_read(set, &value, 1));
}

TEST_F(idle, a_user_with_neither_is_told_of_both)
{
	struct pmcshim_set *set;
	int ret;

	ASSERT_EQ(0, chmod(PMCSHIM_DEVICE, 0660));
	ASSERT_TRUE(write_setting(PMCSHIM_SYSCTL_PARANOID, 3));
	ASSERT_TRUE(become_nobody());
	EXPECT_EQ(-EACCES, try_open(&set, "cycles", PMCSHIM_BACKEND_MODULE));
	EXPECT_SAYS(err.message, "usermod -aG pmcshim");
	ret = try_open(&set, "cycles", PMCSHIM_BACKEND_AUTO);
	if (!ret && !on_rig())
		SKIP(return, "this kernel takes perf_event_paranoid=3 for 2");
	EXPECT_EQ(-EACCES, ret);
	EXPECT_SAYS(err.message, "usermod -aG pmcshim");
	EXPECT_SAYS(err.message, "sysctl kernel.perf_event_paranoid=2");
}

static void check_user_mode_only(struct __test_metadata *_metadata, enum pmcshim_backend backend)
{
	struct pmcshim_options cpus = { .size = sizeof(cpus), .target = PMCSHIM_TARGET_CPUS };
	struct pmcshim_options init = { .size = sizeof(init), .pid = 1 };
	struct pmcshim_set *set;

	ASSERT_TRUE(become_nobody());
	prctl(PR_SET_DUMPABLE, 1);
	EXPECT_EQ(-EACCES, try_open(&set, "branches,instructions:k", PMCSHIM_BACKEND_AUTO));
	EXPECT_EQ(1, err.event);
	EXPECT_SAYS(err.message, "instructions:k: ");
	EXPECT_EQ(-EACCES, pmcshim_open(&set, "cycles", &cpus, &err));
	EXPECT_EQ(PMCSHIM_REASON_DENIED_CPU, err.reason);
	EXPECT_EQ(-EACCES, pmcshim_open(&set, "cycles", &init, &err));
	EXPECT_EQ(PMCSHIM_REASON_DENIED_TASK, err.reason);

	set = open_set("instructions,branches", NULL);
	ASSERT_NE(NULL, set);
	EXPECT_EQ(backend, pmcshim_backend(set));
	EXPECT_EQ(PMCSHIM_MODE_USER, pmcshim_event_modes(set, 0));
	EXPECT_TRUE(loop_is_exact(set, ROUNDS));
}

TEST_F(idle, a_user_of_the_module_gets_user_mode)
{
	ASSERT_EQ(0, chmod(PMCSHIM_DEVICE, 0666));
	check_user_mode_only(_metadata, PMCSHIM_BACKEND_MODULE);
}

TEST_F(idle, a_user_of_perf_gets_user_mode)
{
	struct pmcshim_options multiplex = {
		.size = sizeof(multiplex),
		.flags = PMCSHIM_OPEN_MULTIPLEX,
	};
	struct pmcshim_value values[2];
	struct pmcshim_sampler *timer;
	struct pmcshim_set *set;
	uint64_t switches;

	ASSERT_EQ(0, chmod(PMCSHIM_DEVICE, 0660));
	ASSERT_TRUE(write_setting(PMCSHIM_SYSCTL_PARANOID, 2));
	check_user_mode_only(_metadata, PMCSHIM_BACKEND_PERF);

	/* perf itself would count 0 context switches here, and call that a result. */
	EXPECT_EQ(-EACCES, try_open(&set, "context-switches", PMCSHIM_BACKEND_PERF));
	EXPECT_SAYS(err.message, "context-switches: ");
	set = open_set("context-switches,page-faults", &multiplex);
	ASSERT_NE(NULL, set);
	EXPECT_EQ(PMCSHIM_NOT_COUNTED, pmcshim_read_values(set, -1, values, 2));
	EXPECT_EQ(0, values[1].flags);
	EXPECT_EQ(PMCSHIM_MODE_USER, pmcshim_event_modes(set, 1));
	EXPECT_EQ(-EACCES, try_open(&set, "page-faults:uk", PMCSHIM_BACKEND_PERF));

	setenv("PMCSHIM_EVENTS", "context-switches", 1);
	setenv("PMCSHIM_MULTIPLEX", "1", 1);
	ASSERT_EQ(0, pmcshim_counters_start(NULL));
	usleep(1000);
	EXPECT_EQ(PMCSHIM_NOT_COUNTED, pmcshim_counters_stop(&switches, 1));

	timer = open_sampler("task-clock:u", (struct pmcshim_sampler_options){});
	ASSERT_NE(NULL, timer);
	EXPECT_EQ(PMCSHIM_MODE_USER, pmcshim_sampler_info(timer)->modes);
}

TEST(watchdog)
{
	struct pmcshim_set *set;

	if (!watchdog_is_on())
		SKIP(return, "the NMI watchdog is off");
	/* Without a fixed counter for it, the watchdog takes a general one. */
	if (is_amd_cpu()) {
		for (int backend = PMCSHIM_BACKEND_AUTO; backend <= PMCSHIM_BACKEND_PERF; backend++) {
			EXPECT_EQ(-EBUSY, try_open(&set, distinct_events(0, general_counters() + 1),
						   backend));
			EXPECT_SAYS(err.message, "NMI watchdog");
		}
	}
	ASSERT_EQ(0, try_open(&set, distinct_events(0, general_counters()), PMCSHIM_BACKEND_AUTO));
	EXPECT_EQ(PMCSHIM_BACKEND_MODULE, pmcshim_backend(set));
}

TEST(no_pmu)
{
	const struct pmcshim_machine *host = pmcshim_machine_host();
	struct pmcshim_set *set;
	uint64_t nanoseconds;

	if (host->nr_types)
		SKIP(return, "there is a PMU");
	for (int backend = PMCSHIM_BACKEND_AUTO; backend <= PMCSHIM_BACKEND_PERF; backend++) {
		EXPECT_EQ(-ENODEV, try_open(&set, "task-clock,instructions", backend));
		EXPECT_SAYS(err.message, host->no_pmu);
		EXPECT_SAYS(err.message, "hypervisor");
	}
	ASSERT_EQ(0, try_open(&set, "task-clock", PMCSHIM_BACKEND_AUTO));
	run_loop(ROUNDS);
	ASSERT_EQ(0, pmcshim_read(set, &nanoseconds, 1));
	EXPECT_GT(nanoseconds, 10000);
}

TEST_HARNESS_MAIN
