// SPDX-License-Identifier: MIT
/* Other users of the PMU: perf, the NMI watchdog, firmware, and programs that write MSRs. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "faults.h"

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"

static int perf_open(uint64_t config)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = config };

	attr.exclude_kernel = 1;
	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

/* perf leaves selectors set, and zeroes its counters when some process next gains RDPMC. */
TEST_F(fault, counters_that_perf_left_dirty)
{
	for_each_kind(kind) {
		enum outcome outcome;
		int events[4];

		for (int i = 0; i < 4; i++) {
			events[i] = perf_open(i ? PERF_COUNT_HW_BRANCH_INSTRUCTIONS :
						  PERF_COUNT_HW_INSTRUCTIONS);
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
		/* perf's own writes are in the record too. */
		ASSERT_TRUE(invariants_rebase(&self->invariants));
		EXPECT_INVARIANTS(outcome, "a %s set", kind_names[kind]);
	}
}

TEST_F(fault, a_selector_that_is_set_but_off_is_free_and_is_put_back)
{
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

TEST_F(fault, perf_is_kept_out_in_mid_run_and_works_afterwards)
{
	uint64_t count = 0;
	int event;

	ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
	EXPECT_EQ(-1, perf_open(PERF_COUNT_HW_INSTRUCTIONS));
	EXPECT_EQ(EBUSY, errno);
	subject_work(&self->subject, SUBJECT_ROUNDS);
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->subject));
	subject_close(&self->subject);
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the set");

	event = perf_open(PERF_COUNT_HW_INSTRUCTIONS);
	run_loop(SUBJECT_ROUNDS);
	ASSERT_EQ(sizeof(count), read(event, &count, sizeof(count)));
	EXPECT_TRUE(count_is(count, 2ULL * SUBJECT_ROUNDS, SLACK));
}

TEST_F(fault, a_counter_that_firmware_enabled_is_left_alone)
{
	const uint64_t counters = first_core()->counters;

	for (unsigned int i = 0; i < 64; i++) {
		if (!(counters >> i & 1))
			continue;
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
	/* IBS takes no lease, so nothing would put the counters back after its wipe. */
	ASSERT_TRUE(rig("set wipe") && invariants_rebase(&self->invariants));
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
			EXPECT_INVARIANTS(outcome, "%s, a %s set", intrusions[i], kind_names[kind]);
		}
	}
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
			EXPECT_INVARIANTS(outcome, "%s, a %s set", intrusions[i], kind_names[kind]);
		}
	}
}

/* An inline read cannot see the selectors. The module shuts the gate when it next looks. */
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
		EXPECT_INVARIANTS(OUTCOME_FLAGGED, "%s", intrusions[i]);
	}
}

/* Is any counter of the last CPU enabled with an interrupt, as the watchdog's is? */
static bool watchdog_is_armed(void)
{
	for (const char *line = rig("regs"); line && (line = strstr(line, "cpu1 ")); line++) {
		char *rest;
		const unsigned long msr = strtoul(line + 5, &rest, 16);
		const unsigned long value = strtoul(rest, NULL, 16);
		const bool selector = (msr >= 0x186 && msr < 0x18e) ||
				      (msr >= 0xc0010000 && msr < 0xc0010004);

		if ((selector && (value & 0x500000) == 0x500000) || (msr == 0x38d && value & 0x80))
			return true;
	}
	return false;
}

TEST_F(fault, the_watchdog_is_on_at_the_start)
{
	ASSERT_TRUE(write_setting(WATCHDOG, 1));
	EXPECT_TRUE(watchdog_is_armed());
	for_each_kind(kind) {
		const int err = subject_open(&self->subject, kind, 0);

		EXPECT_EQ(kind == KIND_IBS ? 0 : -EBUSY, err);
		EXPECT_EQ(err ? PMCSHIM_REASON_PERF_OWNS_PMU : 0,
			  self->subject.create.refusal.reason);
		subject_close(&self->subject);
	}
	EXPECT_TRUE(watchdog_is_armed());
	EXPECT_EQ(1, read_setting(WATCHDOG));
	ASSERT_TRUE(write_setting(WATCHDOG, 0));
	EXPECT_GE(OUTCOME_FLAGGED, subject_life(KIND_THREAD));
	ASSERT_TRUE(invariants_rebase(&self->invariants));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "after the watchdog");
}

TEST_F(fault, the_watchdog_is_switched_on_in_mid_run)
{
	ASSERT_EQ(0, subject_open(&self->subject, KIND_THREAD, 0));
	subject_work(&self->subject, SUBJECT_ROUNDS);
	EXPECT_TRUE(write_setting(WATCHDOG, 1));
	subject_work(&self->subject, SUBJECT_ROUNDS);
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->subject));
	subject_close(&self->subject);
	EXPECT_TRUE(write_setting(WATCHDOG, 0));
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the set");

	EXPECT_TRUE(write_setting(WATCHDOG, 1));
	EXPECT_TRUE(watchdog_is_armed());
	EXPECT_TRUE(write_setting(WATCHDOG, 0));
}

TEST_HARNESS_MAIN
