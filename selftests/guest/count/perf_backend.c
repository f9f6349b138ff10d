// SPDX-License-Identifier: MIT
/* The perf back end counts what perf can, on the right PMU, and refuses at once what it cannot. */
#include <errno.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "backend/set.h"
#include "base/sysfs.h"
#include "counting.h"
#include "events/machine/machine.h"
#include "harness.h"
#include "machine.h"
#include "rig/guest/channel.h"
#include "sampling.h"

#define ROUNDS		100000ULL
/* In the rig's hybrid profile. */
#define BIG		0
#define SMALL		1

static const struct pmcshim_options by_perf = { sizeof(by_perf), .backend = PMCSHIM_BACKEND_PERF };
static struct pmcshim_error err;

/* The machine is described once in a process, so only a test's own child may ask about it. */
FIXTURE(hybrid) {
	char cgroups[256], cpuset[300];
	long watchdog;
};

FIXTURE_SETUP(hybrid)
{
	self->watchdog = read_setting(PMCSHIM_SYSCTL_WATCHDOG);
	if (perf_is_blind_to_core_types())
		SKIP(return, ONE_PMU_FOR_BOTH);
	if (!on_rig() || access("/sys/bus/event_source/devices/cpu_atom", F_OK))
		SKIP(return, "needs the rig's hybrid CPU");
	snprintf(self->cgroups, sizeof(self->cgroups), "%s/cgroups", getenv("TMPDIR"));
	snprintf(self->cpuset, sizeof(self->cpuset), "%s/small", self->cgroups);
}

FIXTURE_TEARDOWN_PARENT(hybrid)
{
	if (!*self->cgroups)
		return;
	EXPECT_TRUE(set_cpu_online(SMALL, true));
	EXPECT_TRUE(write_setting(PMCSHIM_SYSCTL_WATCHDOG, self->watchdog));
	rmdir(self->cpuset);
	umount(self->cgroups);
	rmdir(self->cgroups);
}

static bool write_text(const char *directory, const char *name, const char *text)
{
	char path[512];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "we");
	return file && fputs(text, file) >= 0 && !fclose(file);
}

static bool confine_to_small_core(FIXTURE_DATA(hybrid) * self)
{
	return !mkdir(self->cgroups, 0700) && !mount("none", self->cgroups, "cgroup2", 0, NULL) &&
	       write_text(self->cgroups, "cgroup.subtree_control", "+cpuset") &&
	       !mkdir(self->cpuset, 0700) && write_text(self->cpuset, "cpuset.cpus", "1") &&
	       write_text(self->cpuset, "cgroup.procs", "0");
}

/* A system call alone takes longer. One of a few reads is not interrupted. */
static bool reads_by_rdpmc(struct pmcshim_set *set)
{
	uint64_t values[2];

	for (int i = 0; i < 5; i++) {
		const uint32_t before = rig_meter().instructions;

		if (!pmcshim_read(set, values, 2) && rig_meter().instructions - before < 400)
			return true;
	}
	return false;
}

TEST_F(hybrid, rdpmc_sums_the_core_types)
{
	struct pmcshim_set *set = open_set(LOOP_EVENTS, &by_perf);
	struct pmcshim_set *one = open_set("instructions:u", &by_perf);
	uint64_t values[2], rounds = 0;

	ASSERT_TRUE(set && one);
	for (int leg = 0; leg < 12; leg++) {
		ASSERT_TRUE(pin_to_cpu(leg % 2));
		/* The groups start and stop at different moments, which is no loss. */
		if (leg % 3 == 2)
			ASSERT_EQ(0, pmcshim_disable(set) ?: pmcshim_enable(set));
		run_loop(10 * ROUNDS);
		rounds += 10 * ROUNDS;
		EXPECT_TRUE(reads_by_rdpmc(set));
		ASSERT_EQ(0, pmcshim_read(set, values, 2));
		EXPECT_TRUE(count_is(values[1], rounds, 2 * SLACK));
		ASSERT_EQ(0, pmcshim_read(one, values, 1));
		EXPECT_TRUE(count_is(values[0], 2 * rounds, 10 * SLACK));
	}
}

/* Here only the times tell of a loss, and each core type's are taken at a moment of their own. */
TEST_F(hybrid, a_move_between_core_types_is_no_loss_to_a_process)
{
	struct pmcshim_options process = by_perf;
	uint64_t value;

	process.target = PMCSHIM_TARGET_PROCESS;
	for (int moves = 0; moves < 4; moves++) {
		struct pmcshim_set *set;

		ASSERT_TRUE(pin_to_cpu(moves / 2));
		set = open_set("branches:u", &process);
		ASSERT_NE(NULL, set);
		ASSERT_TRUE(pin_to_cpu(moves % 2));
		EXPECT_EQ(0, pmcshim_read(set, &value, 1));
		EXPECT_EQ(0, pmcshim_disable(set) ?: pmcshim_read(set, &value, 1));
		pmcshim_close(set);
	}
}

TEST_F(hybrid, a_loss_on_the_other_core_type_is_noticed)
{
	struct pmcshim_options cpu = by_perf;
	struct pmcshim_set *set, *rival;
	uint64_t value;

	ASSERT_TRUE(pin_to_cpu(BIG));
	cpu.target = PMCSHIM_TARGET_CPUS;
	cpu.cpus = "1";
	rival = open_set(distinct_events(0, general_counters()), &cpu);
	set = open_set("branches:u", &by_perf);
	ASSERT_TRUE(rival && set);
	ASSERT_EQ(0, pmcshim_read(set, &value, 1));
	ASSERT_TRUE(pin_to_cpu(SMALL));
	ASSERT_TRUE(pin_to_cpu(BIG));
	EXPECT_EQ(-EBUSY, pmcshim_read(set, &value, 1));
}

TEST_F(hybrid, a_cpuset_of_small_cores)
{
	struct pmcshim_sampler *sampler;
	struct pmcshim_set *set;
	struct haul haul = {};

	if (access("/proc/self/cgroup", F_OK))
		SKIP(return, "this kernel has no cgroups");
	ASSERT_TRUE(confine_to_small_core(self));
	ASSERT_EQ(1, pmcshim_machine_host()->nr_types);
	set = open_set(LOOP_EVENTS, &by_perf);
	ASSERT_NE(NULL, set);
	EXPECT_TRUE(loop_is_exact(set, ROUNDS));
	EXPECT_TRUE(reads_by_rdpmc(set));
	pmcshim_close(set);

	sampler = open_sampler("instructions:u", (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_PERF, .target = PMCSHIM_TARGET_PROCESS,
		.period = 20 * ROUNDS,
	});
	ASSERT_NE(NULL, sampler);
	spin(55 * ROUNDS);
	drain(sampler, &haul, NULL, NULL);
	EXPECT_EQ(5, haul.in_spin);
	EXPECT_EQ(0, haul.stats.flags);
}

TEST_F(hybrid, work_outside_the_cpuset_is_flagged)
{
	struct pmcshim_options other = by_perf, cpus = by_perf;
	struct pmcshim_set *own, *of_other, *of_cpus;
	struct worker worker;
	uint64_t values[2];

	ASSERT_TRUE(worker_start(&worker, BIG));
	if (access("/proc/self/cgroup", F_OK))
		SKIP(return, "this kernel has no cgroups");
	ASSERT_TRUE(confine_to_small_core(self));
	other.pid = worker.pid;
	cpus.target = PMCSHIM_TARGET_CPUS;
	own = open_set(LOOP_EVENTS, &by_perf);
	of_other = open_set(LOOP_EVENTS, &other);
	of_cpus = open_set(LOOP_EVENTS, &cpus);
	ASSERT_TRUE(own && of_other && of_cpus);
	ASSERT_TRUE(worker_run(&worker, WORK_HERE, ROUNDS));
	EXPECT_EQ(PMCSHIM_PARTIAL | PMCSHIM_NOT_COUNTED, pmcshim_read(of_other, values, 2));
	EXPECT_EQ(PMCSHIM_PARTIAL, pmcshim_read(of_cpus, values, 2));
	worker_stop(&worker);

	EXPECT_EQ(0, pmcshim_read(own, values, 2));
	ASSERT_TRUE(write_text(self->cgroups, "cgroup.procs", "0"));
	ASSERT_TRUE(pin_to_cpu(BIG));
	ASSERT_TRUE(pin_to_cpu(SMALL));
	EXPECT_LT(0, pmcshim_read(own, values, 2));
}

/* The kernel still calls the PMU cpu_core, and only there says that it has second MSRs. */
TEST_F(hybrid, a_part_with_big_cores_only)
{
	struct pmcshim_set *set;

	ASSERT_TRUE(set_cpu_online(SMALL, false));
	ASSERT_EQ(1, pmcshim_machine_host()->nr_types);
	set = open_set(LOOP_EVENTS ",cpu_core/event=0x2a,umask=1,offcore_rsp=0x10001/u", &by_perf);
	EXPECT_NE(NULL, set);
	pmcshim_close(set);
	set = open_set(LOOP_EVENTS, &by_perf);
	ASSERT_NE(NULL, set);
	EXPECT_TRUE(loop_is_exact(set, ROUNDS));
	EXPECT_TRUE(reads_by_rdpmc(set));
}

/* These fit beside the watchdog on the big core, where they are opened, but not on the small. */
TEST_F(hybrid, the_watchdog_is_allowed_for_on_every_core_type)
{
	struct pmcshim_set *set;
	uint64_t values[16];
	char events[1024];

	snprintf(events, sizeof(events), "cycles,%s", distinct_events(0, general_counters()));
	ASSERT_TRUE(pin_to_cpu(BIG));
	ASSERT_TRUE(write_setting(PMCSHIM_SYSCTL_WATCHDOG, 1));
	EXPECT_EQ(-EBUSY, pmcshim_open(&set, events, &by_perf, &err));
	EXPECT_EQ(PMCSHIM_REASON_COUNTERS_TAKEN, err.reason);
	EXPECT_NE(NULL, strstr(err.message, "watchdog"));

	set = open_set(distinct_events(0, general_counters()), &by_perf);
	ASSERT_NE(NULL, set);
	ASSERT_TRUE(pin_to_cpu(SMALL));
	EXPECT_EQ(0, pmcshim_read(set, values, ARRAY_SIZE(values)));
}

/* perf would accept each of these sets, and then never run it. */
TEST(no_room_beside_the_watchdog)
{
	static const unsigned int flags[] = {
		0, PMCSHIM_OPEN_DISABLED, PMCSHIM_OPEN_CHILDREN, PMCSHIM_OPEN_ON_EXEC,
	};
	const bool intel = pmcshim_machine_host()->types[0].core.vendor == PMCSHIM_VENDOR_INTEL;
	struct pmcshim_options options = by_perf;
	struct pmcshim_set *set;
	char events[1024];

	if (read_setting(PMCSHIM_SYSCTL_WATCHDOG) != 1)
		SKIP(return, "the NMI watchdog is off");
	snprintf(events, sizeof(events), "%s%s", intel ? "cycles," : "",
		 distinct_events(0, general_counters() + !intel));
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		options.flags = flags[i];
		EXPECT_EQ(-EBUSY, pmcshim_open(&set, events, &options, &err));
		EXPECT_EQ(PMCSHIM_REASON_COUNTERS_TAKEN, err.reason);
		EXPECT_NE(NULL, strstr(err.message, "watchdog"));
	}
	options.flags = PMCSHIM_OPEN_MULTIPLEX;
	EXPECT_EQ(0, pmcshim_open(&set, events, &options, &err));
}

/* perf would accept all of these, and some would count nothing. The module needs no driver. */
TEST(a_driver_older_than_the_cpu_is_not_trusted)
{
	static const char *const confined[] = { "r0148:u", "slots:u" };
	struct pmcshim_options options = by_perf;
	struct pmcshim_set *set;

	if (!on_rig())
		SKIP(return, "needs the rig's Sapphire Rapids or Alder Lake");
	if (perf_is_blind_to_core_types()) {
		EXPECT_EQ(-EOPNOTSUPP, pmcshim_open(&set, LOOP_EVENTS, &options, &err));
		EXPECT_NE(NULL, strstr(err.message, "core types"));
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(confined); i++) {
		options.backend = PMCSHIM_BACKEND_PERF;
		EXPECT_EQ(perf_driver_is_generic() ? -EOPNOTSUPP : 0,
			  pmcshim_open(&set, confined[i], &options, &err));
		EXPECT_TRUE(set || strstr(err.message, "older than the CPU"));
		pmcshim_close(set);
		options.backend = PMCSHIM_BACKEND_MODULE;
		EXPECT_EQ(0, pmcshim_open(&set, confined[i], &options, &err))
			TH_LOG("%s", err.message);
		pmcshim_close(set);
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/*
 * What the kernel spends on a short thread of a process that is counted in this way. It is the
 * lower quartile: a tick adds to a try, and a thread's last work may come after the read.
 */
static uint64_t cost_of_a_thread(struct worker *worker, struct pmcshim_set *set)
{
	uint64_t costs[101], before, after;

	for (size_t i = 0; i < ARRAY_SIZE(costs); i++) {
		if (!set || pmcshim_read(set, &before, 1) || !worker_run(worker, WORK_IN_THREAD, 1) ||
		    pmcshim_read(set, &after, 1))
			return UINT64_MAX;
		costs[i] = after - before;
	}
	qsort(costs, ARRAY_SIZE(costs), sizeof(costs[0]), by_value);
	return costs[ARRAY_SIZE(costs) / 4];
}

/* Copying an event takes the kernel thousands of instructions, and the target is charged. */
TEST(threads_of_a_tended_target_inherit_no_watch)
{
	struct pmcshim_options options = by_perf;
	uint64_t inherited, tended;
	struct pmcshim_set *set;
	struct worker worker;

	if (geteuid())
		SKIP(return, "needs root, to watch whole CPUs");
	/* On one CPU, the order of the two processes does not depend on the host's load. */
	ASSERT_TRUE(pin_to_cpu(0) && worker_start(&worker, 0));
	options.target = PMCSHIM_TARGET_PROCESS;
	options.flags = PMCSHIM_OPEN_CHILDREN;
	options.pid = worker.pid;
	set = open_set("instructions:k", &options);
	inherited = cost_of_a_thread(&worker, set);
	pmcshim_close(set);

	options.flags |= PMCSHIM_OPEN_TENDED;
	set = open_set("instructions:k", &options);
	ASSERT_NE(NULL, set);
	tended = cost_of_a_thread(&worker, set);
	TH_LOG("a thread costs %lu instructions, and %lu with an inherited watch", tended, inherited);
	ASSERT_NE(UINT64_MAX, inherited);
	EXPECT_LT(tended, inherited - 500 * sysconf(_SC_NPROCESSORS_ONLN));

	if (on_rig()) {
		EXPECT_TRUE(set_cpu_online(1, false) && set_cpu_online(1, true));
		EXPECT_EQ(PMCSHIM_MISSED_CHILD, pmcshim_read(set, &tended, 1));
	}
	worker_stop(&worker);
}

TEST_HARNESS_MAIN
