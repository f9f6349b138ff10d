// SPDX-License-Identifier: MIT
/* PMUs as hypervisors offer them: registers that fault or lie, and CPUID that makes no sense. */
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "faults.h"

#define I386_IOCTL	54
/* A life has fewer accesses than this, unless a slow kernel fills it with samples. */
#define EVERY_ACCESS	128

static const char *const lies[] = { "faulting", "drop-writes", "frozen", "reads-zero" };

/* Keeps the tracepoints attached, which spares each case the patching of kernel text. */
static int hold_tracepoints(struct subject *holder)
{
	subject_prepare(holder, KIND_THREAD);
	holder->event = (struct pmcshim_event){ .type = PMCSHIM_EVENT_SOFTWARE };
	holder->create.flags = PMCSHIM_SET_DISABLED;
	return subject_create(holder);
}

/*
 * Fail access 1, 2, ... of a set's life, perf's included, until a life ends before the fault.
 * CPU 1 may be busy with its counters at the same time, so it is offline: each N is then one step.
 */
static void fault_each_access(struct __test_metadata *_metadata, struct _test_data_fault *self,
			      enum kind kind)
{
	unsigned int seen[NR_OUTCOMES] = {};
	struct subject holder;
	long n = 0, accesses;

	WITHOUT_THE_WATCHDOG();
	ASSERT_TRUE(set_cpu_online(1, false) && invariants_wipe(&self->invariants));
	ASSERT_EQ(0, hold_tracepoints(&holder));
	ASSERT_NE(NULL, rig("expect unchecked MSR access|NMI received for unknown"));
	self->invariants.perf_may_fault = true;
	self->invariants.files = 1;
	do {
		enum outcome outcome = OUTCOME_ERROR;
		int err;

		self->invariants.needs_wipe = true;
		n += n < EVERY_ACCESS ? 1 : n / 8;
		ASSERT_TRUE(module_becomes_idle() && rig("forget") && rig("set gp-at=%ld", n));
		err = subject_open(&self->subject, kind, 0);
		if (!err) {
			subject_work(&self->subject, 2ULL * SUBJECT_PERIOD);
			outcome = subject_judge(&self->subject);
			subject_close(&self->subject);
		} else {
			EXPECT_EQ(-EIO, err);
		}
		accesses = rig_accesses();
		ASSERT_NE(NULL, rig("clear gp-at"));
		seen[outcome]++;
		EXPECT_INVARIANTS(outcome, "a fault on access %ld of %ld", n, accesses);
	} while (accesses >= n);
	TH_LOG("%ld accesses: %u right, %u flagged, %u errors", accesses, seen[OUTCOME_RIGHT],
	       seen[OUTCOME_FLAGGED], seen[OUTCOME_ERROR]);
	EXPECT_LT(0, seen[OUTCOME_FLAGGED]);
}

TEST_F(fault, each_msr_access_of_a_count)
{
	fault_each_access(_metadata, self, KIND_THREAD);
}

TEST_F(fault, each_msr_access_of_a_sampler)
{
	fault_each_access(_metadata, self, KIND_SAMPLER);
}

TEST_F(fault, each_msr_access_of_ibs)
{
	if (!kind_exists(KIND_IBS))
		SKIP(return, "this CPU has no IBS");
	fault_each_access(_metadata, self, KIND_IBS);
}

TEST_F(fault, a_lying_counter_is_found_and_left_out)
{
	const uint64_t counters = core_of(0)->counters & core_of(1)->counters;
	const cpu_set_t both = { { 3 } };
	const unsigned int victims[] = { 0, PMCSHIM_FIXED_BASE, 31 - __builtin_clz(counters) };

	WITHOUT_THE_WATCHDOG();
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(both), &both));
	for (size_t i = 0; i < ARRAY_SIZE(lies) * ARRAY_SIZE(victims); i++) {
		const unsigned int victim = victims[i / ARRAY_SIZE(lies)];
		const char *lie = lies[i % ARRAY_SIZE(lies)];
		const size_t cpu = (i + i / 4) % 2;

		if (!(counters >> victim & 1))
			continue;
		/* On one CPU alone, which need not be the caller's. */
		ASSERT_TRUE(invariants_wipe(&self->invariants));
		ASSERT_NE(NULL, rig("set %s=%s%u@%zu", lie,
				    victim < PMCSHIM_FIXED_BASE ? "pmc" : "fixed",
				    victim % PMCSHIM_FIXED_BASE, cpu));
		EXPECT_EQ(OUTCOME_RIGHT, subject_life(KIND_THREAD));
		subject_prepare(&self->subject, KIND_THREAD);
		self->subject.event.counters = 1ULL << victim;
		EXPECT_EQ(-EIO, subject_create(&self->subject));
		EXPECT_EQ(PMCSHIM_REASON_PMU_BROKEN, self->subject.create.refusal.reason);
		subject_close(&self->subject);
		ASSERT_TRUE(subjects_init());
		EXPECT_EQ(1ULL << victim, core_of(cpu)->broken);
		EXPECT_INVARIANTS(OUTCOME_RIGHT, "%s, counter %u", lie, victim);
	}
}

TEST_F(fault, a_pmu_whose_counters_all_lie_is_refused)
{
	WITHOUT_THE_WATCHDOG();
	for (size_t i = 0; i < ARRAY_SIZE(lies); i++) {
		ASSERT_TRUE(invariants_wipe(&self->invariants));
		ASSERT_NE(NULL, rig("set %s=pmc0,pmc1,pmc2,pmc3,pmc4,pmc5,pmc6,pmc7,%s", lies[i],
				    "pmc8,pmc9,fixed0,fixed1,fixed2"));
		EXPECT_EQ(-EIO, subject_open(&self->subject, KIND_THREAD, 0));
		subject_close(&self->subject);
		EXPECT_INVARIANTS(OUTCOME_ERROR, "%s", lies[i]);
	}
}

/* KVM still adds the instructions that it emulates, and may have room for each counter alone. */
TEST_F(fault, counters_that_the_host_has_taken_are_refused)
{
	const struct pmcshim_options options = {
		sizeof(options), .backend = PMCSHIM_BACKEND_MODULE,
	};
	struct pmcshim_set *set;

	WITHOUT_THE_WATCHDOG();
	ASSERT_NE(NULL, rig("set host-takes=all"));
	EXPECT_EQ(-EIO, subject_open(&self->subject, KIND_THREAD, 0));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "with none left");

	ASSERT_NE(NULL, rig("set host-room=2"));
	set = open_set(LOOP_EVENTS, &options);
	EXPECT_TRUE(set && loop_is_exact(set, SUBJECT_ROUNDS));
	pmcshim_close(set);
	EXPECT_EQ(-EIO, pmcshim_open(&set, LOOP_EVENTS ",branch-misses:u", &options, NULL));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "with room for two");
}

/* As after a live migration. A counter that merely freezes cannot be told from a rare event. */
TEST_F(fault, counters_that_start_to_lie_in_mid_run)
{
	static const char *const commands[] = {
		"set faulting=all", "set drop-writes=all", "set reads-zero=all",
	};

	WITHOUT_THE_WATCHDOG();
	for (size_t i = 0; i < 2 * ARRAY_SIZE(commands); i++) {
		const enum kind kind = i % 2 ? KIND_CPUS : KIND_MULTIPLEXED;
		enum outcome outcome;

		ASSERT_EQ(0, subject_open(&self->subject, kind, 0));
		ASSERT_TRUE(pin_to_cpu(1) && pin_to_cpu(0));
		subject_work(&self->subject, SUBJECT_ROUNDS);
		ASSERT_TRUE(subject_suffer(&self->subject, commands[i / 2]));
		for (int cpu = 1; cpu >= 0; cpu--) {
			ASSERT_TRUE(pin_to_cpu(cpu));
			subject_work(&self->subject, SUBJECT_ROUNDS);
		}
		outcome = subject_judge(&self->subject);
		/* Nothing could be restored while the writes fail. */
		ASSERT_NE(NULL, rig("clear"));
		subject_close(&self->subject);
		EXPECT_INVARIANTS(outcome, "%s, a %s set", commands[i / 2], kind_names[kind]);
	}
}

TEST_F(fault, counters_narrower_than_cpuid_says)
{
	static const char *const commands[] = {
		"set real-width=32", "set real-width=40", "set sign-extend", "set real-width=24",
	};

	WITHOUT_THE_WATCHDOG();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		enum outcome outcome;

		ASSERT_TRUE(invariants_wipe(&self->invariants));
		ASSERT_NE(NULL, rig("%s", commands[i]));
		outcome = subject_life(KIND_THREAD);
		if (i < 3)
			EXPECT_EQ(OUTCOME_RIGHT, outcome) TH_LOG("%s", commands[i]);
		EXPECT_NE(OUTCOME_WRONG, subject_life(KIND_SAMPLER)) TH_LOG("%s", commands[i]);
		EXPECT_INVARIANTS(outcome, "%s", commands[i]);
	}
}

static const struct {
	const char *switches;
	enum pmcshim_vendor vendor;
	int general;	/* the counters that the module should offer; 0 if it should not load */
	bool counts;	/* perf goes by what it saw at boot, and those registers are still there */
} cpuids[] = {
	{ "version=0", PMCSHIM_VENDOR_INTEL, 0, false },
	{ "max-leaf=9", PMCSHIM_VENDOR_INTEL, 0, false },
	{ "counters=0 fixed=0", PMCSHIM_VENDOR_INTEL, 0, false },
	{ "width=0", PMCSHIM_VENDOR_INTEL, 0, false },
	{ "width=64", PMCSHIM_VENDOR_INTEL, 0, false },
	{ "version=1 counters=2", PMCSHIM_VENDOR_INTEL, 2, false },
	{ "version=2 counters=1 width=32", PMCSHIM_VENDOR_INTEL, 1, false },
	{ "version=4 counters=255 width=40", PMCSHIM_VENDOR_INTEL, 10, false },
	{ "version=5 counters=8 fixed=1 fixed-mask=5", PMCSHIM_VENDOR_INTEL, 8, false },
	{ "version=255 counters=10 fixed=4", PMCSHIM_VENDOR_INTEL, 10, true },
	{ "model=0xfe counters=4 masked-events=0x7d", PMCSHIM_VENDOR_INTEL, 4, true },
	{ "vendor=unknown", PMCSHIM_VENDOR_AMD, 0, false },
	{ "family=0x30 version=2 counters=5", PMCSHIM_VENDOR_AMD, 5, false },
	{ "vendor=hygon family=0x18 version=2 counters=6 ibs-caps=0", PMCSHIM_VENDOR_AMD, 6, true },
};

TEST_F(fault, odd_cpuid_gives_a_working_pmu_or_a_clean_refusal)
{
	const enum pmcshim_vendor vendor = first_core()->vendor;

	if (subjects_machine()->nr_core_types > 1)
		SKIP(return, "a hybrid CPU describes its counters in another leaf");
	WITHOUT_THE_WATCHDOG();
	ASSERT_EQ(0, module_unload());
	for (size_t i = 0; i < ARRAY_SIZE(cpuids); i++) {
		const char *switches = cpuids[i].switches;

		if (cpuids[i].vendor != vendor)
			continue;
		ASSERT_TRUE(rig("clear") && rig("set %s", switches));
		ASSERT_TRUE(rig("set wipe") && rig("forget"));
		EXPECT_EQ(cpuids[i].general ? 0 : -ENODEV, module_load()) TH_LOG("%s", switches);
		if (!cpuids[i].general) {
			EXPECT_EQ(0, rig_accesses());
			EXPECT_TRUE(kernel_said(&self->invariants, "pmcshim: not loading: "));
			EXPECT_NE(0, access(PMCSHIM_DEVICE, F_OK));
			continue;
		}
		ASSERT_TRUE(subjects_init() && invariants_rebase(&self->invariants));
		EXPECT_EQ(cpuids[i].general, __builtin_popcount(first_core()->counters))
			TH_LOG("%s", switches);
		if (cpuids[i].counts) {
			EXPECT_EQ(OUTCOME_RIGHT, subject_life(KIND_THREAD)) TH_LOG("%s", switches);
			EXPECT_GE(OUTCOME_FLAGGED, subject_life(KIND_SAMPLER))
				TH_LOG("%s", switches);
			self->invariants.keep_switches = true;
			EXPECT_INVARIANTS(OUTCOME_RIGHT, "%s", switches);
		}
		ASSERT_EQ(0, module_unload());
	}
}

TEST_F(fault, loading_and_bad_requests_write_no_msr)
{
	static const size_t fields[] = {
		offsetof(struct pmcshim_ioc_create, size),
		offsetof(struct pmcshim_ioc_create, flags),
		offsetof(struct pmcshim_ioc_create, scope),
		offsetof(struct pmcshim_ioc_create, pid),
		offsetof(struct pmcshim_ioc_create, cpus),
		offsetof(struct pmcshim_ioc_create, nr_events),
		offsetof(struct pmcshim_ioc_create, events) + 4,
		offsetof(struct pmcshim_ioc_create, event_size),
		offsetof(struct pmcshim_ioc_create, sampling.frequency),
	};

	WITHOUT_THE_WATCHDOG();
	ASSERT_EQ(0, module_unload());
	ASSERT_NE(NULL, rig("forget"));
	ASSERT_EQ(0, module_load());
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		subject_prepare(&self->subject, KIND_THREAD);
		memset((char *)&self->subject.create + fields[i], 0x7f, 4);
		EXPECT_GT(0, subject_create(&self->subject));
	}
	EXPECT_STREQ("", rig("writes"));
	EXPECT_INVARIANTS(OUTCOME_ERROR, "after the requests");
}

TEST_F(fault, a_32_bit_caller_uses_the_same_structs)
{
	struct subject *low = mmap(NULL, sizeof(*low), PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	long result = I386_IOCTL;

	ASSERT_NE(MAP_FAILED, low);
	subject_prepare(low, KIND_MULTIPLEXED);
	low->fd = open(PMCSHIM_DEVICE, O_RDWR);
	asm volatile("int $0x80" : "+a"(result)
		     : "b"(low->fd), "c"(PMCSHIM_IOC_CREATE), "d"(&low->create)
		     : "memory", "r8", "r9", "r10", "r11");
	ASSERT_EQ(0, result);
	subject_work(low, SUBJECT_ROUNDS);
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge(low));
	subject_close(low);
	EXPECT_INVARIANTS(OUTCOME_RIGHT, "after the set");
}

TEST_HARNESS_MAIN
