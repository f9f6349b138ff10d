// SPDX-License-Identifier: MIT
/* Suspend, after which every PMU register has its power-on value. Needs the rig's --suspend. */
#include <fcntl.h>

#include "faults.h"

static bool write_text(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY | O_CLOEXEC);
	const bool written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	if (!written)
		fprintf(stderr, "# cannot write %s to %s: %s\n", text, path, strerror(errno));
	close(fd);
	return written;
}

static bool sleep_in(const char *mode)
{
	return write_text("/sys/power/mem_sleep", mode) &&
	       write_text("/sys/class/rtc/rtc0/wakealarm", "0") &&
	       write_text("/sys/class/rtc/rtc0/wakealarm", "+3") &&
	       write_text("/sys/power/state", "mem");
}

static void sleep_under_every_kind(struct __test_metadata *_metadata, FIXTURE_DATA(fault) *self,
				   const char *mode)
{
	struct subject subjects[NR_KINDS];

	ASSERT_TRUE(rig("set wipe") && invariants_rebase(&self->invariants));
	for_each_kind(kind)
		ASSERT_EQ(0, subject_open(&subjects[kind], kind, 0));
	run_loop(SUBJECT_ROUNDS);
	ASSERT_TRUE(sleep_in(mode));

	for (int cpu = 1; cpu >= 0; cpu--) {
		ASSERT_TRUE(pin_to_cpu(cpu));
		for_each_kind(kind) {
			struct subject *subject = &subjects[kind];
			const uint64_t step = subject->create.sampling.period ?: 1;
			uint64_t before;

			ASSERT_EQ(0, subject_read(subject));
			before = subject->value;
			EXPECT_LE(SUBJECT_ROUNDS, before * step);
			run_loop(SUBJECT_ROUNDS);
			ASSERT_EQ(0, subject_read(subject));
			EXPECT_EQ(PMCSHIM_COUNT_INTERRUPTED,
				  subject->flags & ~PMCSHIM_COUNT_THROTTLED);
			EXPECT_LT(before, subject->value) TH_LOG("%s", kind_names[kind]);
			if (step == 1 && kind != KIND_CPUS)
				EXPECT_TRUE(count_is(subject->value - before, 2ULL * SUBJECT_ROUNDS,
						     1000));
		}
	}
	for_each_kind(kind)
		subject_close(&subjects[kind]);
	EXPECT_INVARIANTS(OUTCOME_FLAGGED, "after %s", mode);
}

TEST_F(fault, suspend_to_idle_flags_every_set_and_counting_resumes)
{
	sleep_under_every_kind(_metadata, self, "s2idle");
}

TEST_F(fault, suspend_to_ram_flags_every_set_and_counting_resumes)
{
	sleep_under_every_kind(_metadata, self, "deep");
}

TEST_HARNESS_MAIN
