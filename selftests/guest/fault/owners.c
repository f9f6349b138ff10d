// SPDX-License-Identifier: MIT
/* Other users of the PMU: perf, the NMI watchdog, firmware, and programs that write MSRs. */
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "faults.h"

/* perf leaves selectors set, and zeroes its counters when some process next gains RDPMC. */
TEST_F(fault, counters_that_perf_left_dirty)
{
	for_each_kind(kind) {
		enum outcome outcome;
		int events[4];

		for (int i = 0; i < 4; i++) {
			events[i] = rival_open(RIVAL_THIS_THREAD, i ? rival_branches() : 0xc0, 0, 0);
			ASSERT_LE(0, events[i]);
		}
		ASSERT_TRUE(pin_to_cpu(1) && pin_to_cpu(0));
		for (int i = 0; i < 4; i++)
			close(events[i]);

		ASSERT_EQ(0, subject_open(&self->subject, kind, 0));
		for (int cpu = 1; cpu >= 0; cpu--) {
			struct subject reader;

			ASSERT_TRUE(pin_to_cpu(cpu));
			subject_work(&self->subject, SUBJECT_ROUNDS);
			ASSERT_EQ(0, subject_open(&reader, KIND_THREAD, 0));
			EXPECT_NE(NULL, reader.page);
			subject_close(&reader);
		}
		outcome = subject_judge(&self->subject);
		EXPECT_TRUE(is_undisturbed(&self->subject, outcome));
		subject_close(&self->subject);
		EXPECT_INVARIANTS(outcome, "a %s set", kind_names[kind]);
	}
}

TEST_F(fault, a_selector_that_is_set_but_off_is_free)
{
	WITHOUT_THE_WATCHDOG();
	ASSERT_NE(NULL, rig("set foreign-write=%s", is_intel() ? "0x186:0x1300c0" :
								 "0xc0010000:0x1300c0"));
	ASSERT_NE(NULL, rig("set foreign-write=%s:0x1234", is_intel() ? "0xc1" : "0xc0010004"));
	ASSERT_TRUE(invariants_rebase(&self->invariants));
	subject_prepare(&self->subject, KIND_THREAD);
	self->subject.event.counters = 1;
	ASSERT_EQ(0, subject_create(&self->subject));
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge_inline(&self->subject, SUBJECT_ROUNDS));
	subject_close(&self->subject);
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the set");
}

/* perf zeroes the counters that it has used when a process next gains RDPMC, whoever has them. */
static bool let_perf_zero_its_counters(void)
{
	const int event = rival_open(0, rival_branches(), 0, RIVAL_DISABLED);
	void *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, event, 0);

	return page != MAP_FAILED && !munmap(page, 4096) && !close(event);
}

TEST_F(fault, a_counter_that_firmware_enabled_is_left_alone)
{
	const uint64_t counters = first_core()->counters;

	WITHOUT_THE_WATCHDOG();
	for (unsigned int i = 0; i < 64; i++) {
		if (!(counters >> i & 1))
			continue;
		ASSERT_TRUE(module_becomes_idle() && let_perf_zero_its_counters());
		ASSERT_TRUE(invariants_add_firmware(&self->invariants, 1ULL << i));
		EXPECT_EQ(OUTCOME_RIGHT, subject_life(KIND_THREAD));
		EXPECT_GE(OUTCOME_FLAGGED, subject_life(KIND_SAMPLER));
		ASSERT_TRUE(subjects_init());
		EXPECT_EQ(1ULL << i, first_core()->foreign);
		EXPECT_INVARIANTS(OUTCOME_RIGHT, "counter %u", i);
	}
}

TEST_F(fault, firmware_holds_every_counter)
{
	WITHOUT_THE_WATCHDOG();
	ASSERT_TRUE(invariants_add_firmware(&self->invariants, first_core()->counters));
	EXPECT_EQ(-EBUSY, subject_open(&self->subject, KIND_THREAD, 0));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "after the refusal");
}

static const char *const intrusions[] = {
	"set foreign-selector=all@0", "set foreign-counter=all@0", "set foreign-global@0",
	"set wipe@0",
};

static bool is_possible(const char *intrusion)
{
	return !strstr(intrusion, "global") ||
	       (first_core()->features & PMCSHIM_FEATURE_GLOBAL_CTRL);
}

TEST_F(fault, a_foreign_write_in_mid_run_is_flagged)
{
	ASSERT_TRUE(invariants_wipe(&self->invariants));
	for (size_t i = 0; i < ARRAY_SIZE(intrusions); i++) {
		for_each_kind(kind) {
			enum outcome outcome;

			if (!is_possible(intrusions[i]) || kind == KIND_FAMILY ||
			    (kind == KIND_IBS && !strstr(intrusions[i], "wipe")))
				continue;
			ASSERT_EQ(0, subject_open(&self->subject, kind, 0));
			subject_work(&self->subject, SUBJECT_ROUNDS);
			ASSERT_TRUE(subject_suffer(&self->subject, intrusions[i]));
			subject_work(&self->subject, 10ULL * SUBJECT_ROUNDS);
			outcome = subject_judge(&self->subject);
			if (kind < KIND_SAMPLER)
				EXPECT_EQ(PMCSHIM_COUNT_DISTURBED, self->subject.flags);
			subject_close(&self->subject);
			self->invariants.needs_wipe = true;
			EXPECT_INVARIANTS(outcome, "%s, a %s set", intrusions[i], kind_names[kind]);
		}
	}
}

static uint32_t flags_of_total(const struct subject *subject)
{
	struct pmcshim_count count = {};
	struct pmcshim_ioc_read request = { sizeof(request), 1, -1, 0, (uintptr_t)&count };

	return ioctl(subject->fd, PMCSHIM_IOC_READ, &request) ? ~0U : count.flags;
}

/*
 * Taken for an overflow, it would add the rest of the period to the total. AMD may have no overflow
 * status: then it shows only after more events than any skid, and if no context switch comes earlier.
 */
TEST_F(fault, a_sampling_counter_that_is_cleared_is_flagged)
{
	uint32_t flags = 0;

	WITHOUT_THE_WATCHDOG();
	/* PREEMPT_RT would otherwise switch to a thread of its own at nearly every tick. */
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
	for (int tries = is_intel() ? 1 : 5; tries && !flags; tries--) {
		subject_prepare(&self->subject, KIND_SAMPLER);
		self->subject.create.sampling.period = 1000000000;
		ASSERT_EQ(0, subject_create(&self->subject));
		subject_work(&self->subject, SUBJECT_ROUNDS);
		EXPECT_EQ(0, flags_of_total(&self->subject));
		ASSERT_TRUE(subject_suffer(&self->subject, "set foreign-counter=all@0"));
		subject_work(&self->subject, is_intel() ? 1 : 1 << 20);
		flags = flags_of_total(&self->subject);
		subject_close(&self->subject);
	}
	EXPECT_EQ(PMCSHIM_COUNT_DISTURBED, flags);
	self->invariants.needs_wipe = true;
	EXPECT_INVARIANTS(OUTCOME_FLAGGED, "after the set");
}

TEST_F(fault, a_foreign_write_before_the_set_is_enabled)
{
	for (size_t i = 0; i < ARRAY_SIZE(intrusions); i++) {
		for (enum kind kind = KIND_THREAD; kind <= KIND_SAMPLER; kind += KIND_SAMPLER) {
			enum outcome outcome;

			if (!is_possible(intrusions[i]))
				continue;
			ASSERT_EQ(0, subject_open(&self->subject, kind, PMCSHIM_SET_DISABLED));
			ASSERT_NE(NULL, rig("%s", intrusions[i]));
			ASSERT_EQ(0, subject_control(&self->subject, PMCSHIM_IOC_ENABLE));
			subject_work(&self->subject, SUBJECT_ROUNDS);
			outcome = subject_judge(&self->subject);
			subject_close(&self->subject);
			self->invariants.needs_wipe = true;
			EXPECT_INVARIANTS(outcome, "%s, a %s set", intrusions[i], kind_names[kind]);
		}
	}
}

/* The kernel does not see these writes. The module shuts the gate when it next looks. */
TEST_F(fault, inline_reads_stop_after_a_foreign_write)
{
	for (size_t i = 0; i < ARRAY_SIZE(intrusions); i++) {
		const uint64_t *gate;

		if (!is_possible(intrusions[i]))
			continue;
		ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
		gate = (const uint64_t *)self->subject.page->gate;
		ASSERT_TRUE(subject_suffer(&self->subject, intrusions[i]));
		if (strstr(intrusions[i], "counter"))
			EXPECT_EQ(OUTCOME_FLAGGED, subject_judge_inline(&self->subject, 1));
		/* With no system call, and for far longer than the module's 100 ms. */
		for (int n = 0; n < 10000 && (uint32_t)__atomic_load_n(gate, __ATOMIC_RELAXED); n++)
			run_loop(SUBJECT_ROUNDS);
		EXPECT_EQ(OUTCOME_FLAGGED, subject_judge_inline(&self->subject, 1));
		subject_close(&self->subject);
		self->invariants.needs_wipe = true;
		EXPECT_INVARIANTS(OUTCOME_FLAGGED, "%s", intrusions[i]);
	}
}

/* The registers of the set's one event, which is on a general counter or on fixed counter 0. */
static uint32_t register_of(const struct subject *subject, int which)
{
	const uint32_t index = subject->page->event[0].index;
	const uint32_t fixed[] = { 0x38d, 0x309, 0x38f };
	const uint32_t intel[] = { 0x186 + index, 0xc1 + index, 0x38f };
	const uint32_t amd[] = { 0xc0010200 + 2 * index, 0xc0010201 + 2 * index, 0xc0000301 };

	return (index >> 30 ? fixed : is_intel() ? intel : amd)[which];
}

/* As LIKWID and pcm write: a selector, a counter or the global control, and perhaps back again. */
TEST_F(fault, a_write_through_the_msr_driver_is_flagged_at_once)
{
	int msr;

	ASSERT_EQ(0, system("modprobe msr allow_writes=on"));
	msr = open("/dev/cpu/0/msr", O_RDWR | O_CLOEXEC);
	ASSERT_LE(0, msr);
	for (int i = 0; i < 12; i++) {
		const int which = i % 3;
		const bool restores = i / 3 % 2;
		uint64_t was, value = which == 1 ? 0xffff00000000 : 0;
		uint32_t address;

		subject_prepare(&self->subject, KIND_THREAD);
		if (i >= 6)
			event_use_branches(&self->subject.event);
		ASSERT_EQ(0, subject_create(&self->subject));
		ASSERT_EQ(OUTCOME_RIGHT, subject_judge_inline(&self->subject, 1));
		address = register_of(&self->subject, which);
		ASSERT_EQ(8, pread(msr, &was, 8, address));
		ASSERT_EQ(8, pwrite(msr, &value, 8, address));
		if (restores)
			ASSERT_EQ(8, pwrite(msr, &was, 8, address));
		EXPECT_EQ(0, (uint32_t)self->subject.page->gate[0]) TH_LOG("MSR %#x", address);
		ASSERT_EQ(0, subject_read(&self->subject));
		EXPECT_EQ(PMCSHIM_COUNT_DISTURBED, self->subject.flags) TH_LOG("MSR %#x", address);
		subject_close(&self->subject);
		self->invariants.needs_wipe = true;
		EXPECT_INVARIANTS(OUTCOME_FLAGGED, "MSR %#x", address);
	}
}

/* Is any counter of the last CPU counting both modes with an interrupt, as the watchdog's is? */
static bool watchdog_is_armed(void)
{
	for (const char *line = rig("regs"); line && (line = strstr(line, "cpu1 ")); line++) {
		char *rest;
		const unsigned long msr = strtoul(line + 5, &rest, 16);
		const unsigned long value = strtoul(rest, NULL, 16);
		const bool selector = (msr >= 0x186 && msr < 0x18e) ||
				      (msr >= 0xc0010000 && msr < 0xc0010004);

		if ((selector && (value & 0x530000) == 0x530000) ||
		    (msr == 0x38d && (value & 0xb0) == 0xb0))
			return true;
	}
	return false;
}

TEST_F(fault, the_watchdog_is_on_at_the_start)
{
	ASSERT_TRUE(write_setting(WATCHDOG_SETTING, 1));
	for_each_kind(kind) {
		EXPECT_GE(OUTCOME_FLAGGED, subject_life(kind)) TH_LOG("%s", kind_names[kind]);
		EXPECT_TRUE(watchdog_is_armed());
	}
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the sets");
}

TEST_F(fault, the_watchdog_is_switched_on_in_mid_run)
{
	WITHOUT_THE_WATCHDOG();
	ASSERT_FALSE(watchdog_is_armed());
	ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
	subject_work(&self->subject, SUBJECT_ROUNDS);
	EXPECT_TRUE(write_setting(WATCHDOG_SETTING, 1));
	subject_work(&self->subject, SUBJECT_ROUNDS);
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->subject));
	EXPECT_TRUE(watchdog_is_armed());
	subject_close(&self->subject);
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the set");
}

TEST_HARNESS_MAIN
