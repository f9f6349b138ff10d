// SPDX-License-Identifier: MIT
/* CPUs that go offline, and a module that is asked to go, while sets are in each state. */
#include <fcntl.h>
#include <sys/mman.h>

#include "faults.h"

#define RCU_EXPEDITED	"/sys/kernel/rcu_expedited"

/* perf resets some registers of a CPU that comes up: start from that state. */
static bool settle(struct invariants *invariants)
{
	return set_cpu_online(1, false) && set_cpu_online(1, true) && invariants_rebase(invariants);
}

static bool work_on(struct subject *subjects, int cpu)
{
	if (!pin_to_cpu(cpu))
		return false;
	run_loop(SUBJECT_ROUNDS);
	for_each_kind(kind)
		subjects[kind].least += 2ULL * SUBJECT_ROUNDS;
	return true;
}

/* Sets of every kind at once. @offline says whether CPU 1 is down when they are opened. */
static void replug_under(struct __test_metadata *_metadata, struct _test_data_fault *self,
			 uint32_t flags, bool offline)
{
	struct subject subjects[NR_KINDS];

	ASSERT_TRUE(settle(&self->invariants) && set_cpu_online(1, !offline));
	for_each_kind(kind) {
		ASSERT_EQ(0, subject_open(&subjects[kind], kind, flags));
		subjects[kind].slack += SLACK;
	}
	if (!flags)
		ASSERT_TRUE(work_on(subjects, !offline));
	/* The caller is on the CPU as it goes. */
	ASSERT_TRUE(set_cpu_online(1, false) && set_cpu_online(1, true));
	for_each_kind(kind)
		ASSERT_EQ(0, subject_control(&subjects[kind], PMCSHIM_IOC_ENABLE));
	ASSERT_TRUE(work_on(subjects, 1));
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge_inline(&subjects[KIND_THREAD], 1));
	ASSERT_TRUE(work_on(subjects, 0));

	for_each_kind(kind) {
		struct subject *subject = &subjects[kind];
		const enum outcome outcome = subject_judge(subject);

		if (kind == KIND_CPUS) {
			EXPECT_EQ(PMCSHIM_COUNT_INTERRUPTED, subject->flags);
			EXPECT_LE(subject->least, subject->value);
		} else {
			EXPECT_TRUE(is_undisturbed(subject, outcome))
				TH_LOG("a %s set, flags %#x", kind_names[kind], subject->flags);
		}
		subject_close(subject);
	}
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the sets");
}

TEST_F(fault, hotplug_while_counting_and_sampling)
{
	replug_under(_metadata, self, 0, false);
}

TEST_F(fault, hotplug_while_disabled)
{
	replug_under(_metadata, self, PMCSHIM_SET_DISABLED, false);
}

TEST_F(fault, a_cpu_comes_up_after_the_sets)
{
	replug_under(_metadata, self, 0, true);
}

/* Counts loops on CPU 1 until *@stage moves on. Only Linux 5.10 has a reason to flag them. */
static bool count_while_unplugged(volatile int *stage)
{
	const struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_set *set = pin_to_cpu(1) ? open_set("branches:u", &options) : NULL;
	uint64_t before, after, rounds = 0;
	int status = set ? pmcshim_read(set, &before, 1) : -1;

	for (*stage = 1; *stage == 1; rounds += SUBJECT_ROUNDS)
		run_loop(SUBJECT_ROUNDS);
	status = status ?: pmcshim_read(set, &after, 1);
	if (status)
		return status == PMCSHIM_INTERRUPTED && kernel_is_before(5, 11);
	return count_is(after - before, rounds, SLACK + 4 * (rounds / SUBJECT_ROUNDS));
}

TEST_F(fault, a_thread_runs_while_its_cpu_goes_offline)
{
	volatile int *stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	ASSERT_TRUE(stage != MAP_FAILED && pin_to_cpu(0));
	child = fork();
	if (!child)
		_exit(!count_while_unplugged(stage));
	while (!*stage)
		usleep(1000);
	EXPECT_TRUE(set_cpu_online(1, false));
	*stage = 2;
	EXPECT_EQ(0, wait_for_child(child));
	EXPECT_TRUE(set_cpu_online(1, true));
}

TEST_F(fault, the_last_set_closes_while_a_cpu_is_offline)
{
	ASSERT_TRUE(settle(&self->invariants));
	ASSERT_EQ(0, subject_open(&self->subject, KIND_CPUS, 0));
	ASSERT_TRUE(set_cpu_online(1, false));
	subject_close(&self->subject);

	subject_prepare(&self->subject, KIND_CPUS);
	self->subject.create.cpus = (uintptr_t)"\2";
	self->subject.create.cpus_size = 1;
	EXPECT_EQ(-ENODEV, subject_create(&self->subject));
	ASSERT_TRUE(set_cpu_online(1, true));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "after the set");
}

TEST_F(fault, a_cpu_comes_up_after_the_module_is_loaded)
{
	ASSERT_TRUE(settle(&self->invariants) && set_cpu_online(1, false));
	ASSERT_EQ(0, module_unload());
	ASSERT_EQ(0, module_load());
	ASSERT_TRUE(set_cpu_online(1, true) && pin_to_cpu(1) && subjects_init());
	EXPECT_INVARIANTS(subject_life(KIND_THREAD), "on the new CPU");
}

TEST_F(fault, a_cpu_comes_back_with_broken_counters)
{
	enum outcome outcome;

	ASSERT_TRUE(settle(&self->invariants));
	ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
	ASSERT_TRUE(set_cpu_online(1, false));
	ASSERT_TRUE(subject_suffer(&self->subject, "set frozen=all@1"));
	ASSERT_TRUE(set_cpu_online(1, true) && pin_to_cpu(1));
	subject_work(&self->subject, SUBJECT_ROUNDS);
	outcome = subject_judge(&self->subject);
	EXPECT_EQ(OUTCOME_FLAGGED, outcome);
	subject_close(&self->subject);
	EXPECT_INVARIANTS(outcome, "after the set");
}

TEST_F(fault, a_descriptor_or_a_mapping_keeps_the_module)
{
	const int fd = open(PMCSHIM_DEVICE, O_RDWR);

	EXPECT_EQ(-EWOULDBLOCK, module_unload());
	close(fd);
	for (int ring = 0; ring < 2; ring++) {
		const size_t size = ring ? 5 * 4096 : 4096;
		void *map;

		ASSERT_EQ(0, subject_open(&self->subject, ring ? KIND_SAMPLER : KIND_THREAD, 0));
		map = mmap(NULL, size, PROT_READ | ring * PROT_WRITE, MAP_SHARED, self->subject.fd,
			   ring ? PMCSHIM_RING_OFFSET(0) : 0);
		ASSERT_NE(MAP_FAILED, map);
		subject_close(&self->subject);
		EXPECT_EQ(-EWOULDBLOCK, module_unload());
		munmap(map, size);
	}
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the mappings");
}

/* The module's timer, a notice, a mapping look-up and an NMI may all be under way. */
TEST_F(fault, an_unload_straight_after_the_close_leaves_no_late_callback)
{
	for_each_kind(kind) {
		if (kind != KIND_THREAD && kind < KIND_SAMPLER)
			continue;
		ASSERT_NE(NULL, rig("set late-nmi=5000"));
		ASSERT_EQ(0, subject_open(&self->subject, kind, 0));
		if (kind == KIND_THREAD)
			ASSERT_TRUE(subject_suffer(&self->subject, "set foreign-counter=all@0"));
		subject_work(&self->subject, SUBJECT_ROUNDS);
		subject_close(&self->subject);
		ASSERT_EQ(0, module_unload());
		EXPECT_NE(0, access(PMCSHIM_DEVICE, F_OK));
		usleep(150000);
		ASSERT_EQ(0, module_load());
		EXPECT_INVARIANTS(OUTCOME_RIGHT, "a %s set", kind_names[kind]);
	}
}

/* After a loop of sets the tracepoint probes stay for 100 ms, and then go from a work item. */
static void open_and_close_in_a_loop(struct __test_metadata *_metadata, struct subject *subject)
{
	for (int i = 0; i < 8; i++) {
		ASSERT_EQ(0, subject_open(subject, KIND_SAMPLER, 0));
		subject_close(subject);
	}
}

TEST_F(fault, a_set_that_follows_a_loop_of_sets_still_follows_its_thread)
{
	enum outcome outcome;

	for (int pause_ms = 0; pause_ms <= 200; pause_ms += 100) {
		open_and_close_in_a_loop(_metadata, &self->subject);
		usleep(pause_ms * 1000);
		ASSERT_TRUE(pin_to_cpu(0));
		ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
		usleep(200000);
		ASSERT_TRUE(pin_to_cpu(1));
		subject_work(&self->subject, SUBJECT_ROUNDS);
		outcome = subject_judge(&self->subject);
		EXPECT_EQ(OUTCOME_RIGHT, outcome);
		subject_close(&self->subject);
	}
	EXPECT_INVARIANTS(outcome, "after the sets");
}

/* Expedited grace periods let the unload end before that work item is due. */
TEST_F(fault, an_unload_straight_after_a_loop_of_sets_leaves_no_probe)
{
	const long expedited = read_setting(RCU_EXPEDITED);

	ASSERT_TRUE(write_setting(RCU_EXPEDITED, 1));
	open_and_close_in_a_loop(_metadata, &self->subject);
	EXPECT_EQ(0, module_unload());
	EXPECT_TRUE(write_setting(RCU_EXPEDITED, expedited));
	usleep(200000);
	ASSERT_EQ(0, module_load());
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the reload");
}

TEST_HARNESS_MAIN
