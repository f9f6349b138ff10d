// SPDX-License-Identifier: MIT
/* IBS through the library: modes, content, filters, and who may see what. */
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "harness.h"
#include "machine.h"
#include "sampling.h"

#define OPS		"ibs_op//u"
#define FETCHES		"ibs_fetch/rand_en=1/u"
/* With lockdep, the return from an NMI takes some 4,000 ops. */
#define PERIOD		(has_lockdep() ? 32768U : 4096U)
#define FAR_SIZE	((on_rig() ? 8UL : 256UL) << 20)	/* more than the caches */
#define ROUNDS		100000

/* A round is 8 ops: a load that hits, one that misses every cache, and a store. */
void touch(uint64_t rounds, const char *far, uint64_t *near, uint64_t mask);
extern const char touch_hit[], touch_miss[], touch_store[], touch_branch[];

asm(".text\n"
	"touch:		mov %rcx, %r9\n"
	"		xor %ecx, %ecx\n"
	"touch_hit:	mov (%rdx), %rax\n"
	"touch_miss:	mov (%rsi, %rcx), %r8\n"
	"touch_store:	mov %rax, 8(%rdx)\n"
	"		add $4160, %rcx\n"
	"		and %r9, %rcx\n"
	"		nop\n"
	"		dec %rdi\n"
	"touch_branch:	jnz touch_hit\n"
	"		ret\n");

struct seen {
	const char *far;
	uint64_t near[2];
	uint64_t hits, misses, stores, branches;	/* samples at those instructions */
	uint64_t wrong;			/* of them, with a field that cannot be right */
	uint64_t no_address;
	uint64_t loads, missed, from_dram, shortest_latency;	/* by the fields */
	uint64_t physical, kernel_words;
};

FIXTURE(ibs) {
	struct pmcshim_sampler *sampler;
	struct pmcshim_sampler_options options;
	struct haul haul;
	struct seen seen;
};

FIXTURE_SETUP(ibs)
{
	if (!ibs_caps())
		SKIP(return, "needs IBS");
	self->options.period = PERIOD;
	self->options.flags = PMCSHIM_OPEN_DISABLED;
	/* Written pages: unwritten ones would all be one page, and hit a real cache. */
	self->seen.far = mmap(NULL, FAR_SIZE, on_rig() ? PROT_READ : PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	ASSERT_NE(MAP_FAILED, self->seen.far);
}

FIXTURE_TEARDOWN(ibs)
{
	pmcshim_sampler_close(self->sampler);
}

#define ABSENT		UINT64_MAX
#define FIELD(name)	field(entry->sample.ibs, PMCSHIM_FIELD_##name)

static uint64_t field(const struct pmcshim_ibs *ibs, enum pmcshim_ibs_field which)
{
	uint64_t value;

	return pmcshim_ibs_get(ibs, which, &value) ? ABSENT : value;
}

static void judge_instruction(const struct pmcshim_entry *entry, struct seen *seen)
{
	uint64_t ip = entry->sample.ip, address = FIELD(DATA_ADDRESS);
	bool known = address != ABSENT;

	/* Without an address from the hardware, the sample has that of the interrupt. */
	if (FIELD(IP) == ABSENT) {
		seen->wrong += !!(entry->flags & PMCSHIM_ENTRY_EXACT_IP);
		return;
	}
	if (ip == (uintptr_t)touch_hit) {
		seen->hits++;
		seen->wrong += FIELD(LOAD) != 1 || (known && address != (uintptr_t)seen->near);
	} else if (ip == (uintptr_t)touch_miss) {
		seen->misses++;
		seen->wrong += FIELD(LOAD) != 1 ||
			       (known && address - (uintptr_t)seen->far >= FAR_SIZE);
	} else if (ip == (uintptr_t)touch_store) {
		seen->stores++;
		seen->wrong += FIELD(STORE) != 1 || FIELD(LATENCY) != ABSENT ||
			       (known && address != (uintptr_t)&seen->near[1]);
	} else if (ip == (uintptr_t)touch_branch) {
		seen->branches++;
		seen->wrong += FIELD(BRANCH) != 1 || known ||
			       (FIELD(BRANCH_TAKEN) && FIELD(BRANCH_TARGET) != ABSENT &&
				FIELD(BRANCH_TARGET) != (uintptr_t)touch_hit);
		return;
	} else {
		return;
	}
	seen->no_address += !known;
	seen->wrong += !(entry->flags & PMCSHIM_ENTRY_EXACT_IP) || FIELD(IP) != ip;
}

static void look(const struct pmcshim_entry *entry, void *context)
{
	const uint64_t *regs = entry->sample.ibs->regs;
	struct seen *seen = context;

	if (entry->sample.ibs->unit == PMCSHIM_IBS_UNIT_FETCH) {
		seen->physical += regs[PMCSHIM_IBS_FETCH_PHYSICAL] ||
				  FIELD(PHYSICAL_ADDRESS) != ABSENT;
		seen->kernel_words += regs[PMCSHIM_IBS_FETCH_LINEAR] >> 63;
		seen->wrong += FIELD(IP) != entry->sample.ip || FIELD(LATENCY) == ABSENT;
		return;
	}
	judge_instruction(entry, seen);
	seen->loads += FIELD(LOAD);
	seen->missed += FIELD(L1_MISS) == 1;
	seen->from_dram += FIELD(SOURCE) == PMCSHIM_FROM_DRAM;
	if (!seen->shortest_latency || FIELD(LATENCY) < seen->shortest_latency)
		seen->shortest_latency = FIELD(LATENCY);
	seen->physical += regs[PMCSHIM_IBS_OP_PHYSICAL] || FIELD(PHYSICAL_ADDRESS) != ABSENT;
	seen->kernel_words += (regs[PMCSHIM_IBS_OP_RIP] | regs[PMCSHIM_IBS_OP_LINEAR] |
			       regs[PMCSHIM_IBS_OP_TARGET]) >> 63;
	/* The module zeroes what is not valid. */
	seen->wrong += FIELD(DATA_ADDRESS) == ABSENT && regs[PMCSHIM_IBS_OP_LINEAR];
}

static void touch_memory(struct seen *seen)
{
	touch(ROUNDS, seen->far, seen->near, FAR_SIZE - 64);
}

static void touch_and_call_the_kernel(struct seen *seen)
{
	const uint64_t rounds = has_lockdep() ? 500 : 20;

	for (int i = 0; i < 1000; i++) {
		touch(rounds, seen->far, seen->near, 4096 - 64);
		syscall(SYS_getppid);
	}
}

/* Runs @work three times, and on until @enough samples are taken: the throttle may pause. */
static bool sample(FIXTURE_DATA(ibs) * self, const char *event, void (*work)(struct seen *),
		   uint64_t enough)
{
	/* With lockdep, half of all ops are the kernel's. */
	const int scale = has_lockdep() ? 2 : 1;

	pmcshim_sampler_close(self->sampler);
	self->haul = (struct haul){};
	self->seen = (struct seen){ .far = self->seen.far };
	self->sampler = open_sampler(event, self->options);
	enough *= scale;
	for (int i = 0; self->sampler && i < 200 * scale; i++) {
		if (i >= 3 && self->haul.stats.taken >= enough)
			break;
		pmcshim_sampler_enable(self->sampler);
		work(&self->seen);
		pmcshim_sampler_disable(self->sampler);
		drain(self->sampler, &self->haul, look, &self->seen);
	}
	if (self->seen.wrong)
		fprintf(stderr, "# %lu samples have a wrong field\n", self->seen.wrong);
	return self->haul.stats.taken >= enough && adds_up(&self->haul) && !self->seen.wrong;
}

TEST_F(ibs, the_default_is_dispatched_ops_where_the_cpu_has_them)
{
	bool has_ops = ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS;
	const char *const spellings[] = { NULL, "ibs_op//" };
	struct pmcshim_error err;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		const struct pmcshim_sampler_info *info;
		struct pmcshim_sampler *sampler = open_sampler(spellings[i], self->options);

		ASSERT_NE(NULL, sampler);
		info = pmcshim_sampler_info(sampler);
		EXPECT_EQ(has_ops ? PMCSHIM_BY_IBS_OPS : PMCSHIM_BY_IBS_CYCLES, info->mode);
		EXPECT_EQ(!has_ops, info->mode_note && strstr(info->mode_note, "cycles are used"));
		pmcshim_sampler_close(sampler);
	}
	EXPECT_EQ(has_ops ? 0 : -EOPNOTSUPP,
		  pmcshim_sampler_open(&self->sampler, "ibs_op/cnt_ctl=1/", NULL, &err));
	if (!has_ops)
		EXPECT_NE(NULL, strstr(err.message, "cnt_ctl=0"));
}

TEST_F(ibs, fields_belong_to_the_tagged_instruction)
{
	ASSERT_TRUE(sample(self, OPS, touch_memory, 400));
	EXPECT_GT(self->seen.stores, 0);
	EXPECT_EQ(0, self->seen.no_address);
	EXPECT_EQ(0, self->seen.physical);
	if (!(ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
		return;
	EXPECT_GT(self->seen.hits, 15);
	EXPECT_GT(self->seen.misses, 15);
	EXPECT_GT(self->seen.branches, 15);
	EXPECT_GT(self->seen.from_dram, self->seen.misses / 2);
}

static void count_whole_stack(const struct pmcshim_entry *entry, void *count)
{
	const uintptr_t first = (uintptr_t)touch_hit, last = (uintptr_t)touch_branch;

	if (entry->type == PMCSHIM_ENTRY_SAMPLE && entry->sample.nr_frames &&
	    entry->sample.frames[0] >= first && entry->sample.frames[0] <= last)
		++*(uint64_t *)count;
}

/* The tagged op's function may have returned by the interrupt, whose stack it is. */
TEST_F(ibs, a_call_chain_starts_at_the_interrupt)
{
	uint64_t whole = 0;

	self->options.content = PMCSHIM_SAMPLER_CALLCHAIN;
	self->sampler = open_sampler(OPS, self->options);
	ASSERT_EQ(0, pmcshim_sampler_enable(self->sampler));
	touch_memory(&self->seen);
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, count_whole_stack, &whole);
	EXPECT_GT(whole, self->haul.samples / 2);
}

TEST_F(ibs, invalid_fields_are_absent)
{
	if (!on_rig())
		SKIP(return, "needs the rig");
	ASSERT_TRUE(rig("set ibs-junk"));
	EXPECT_TRUE(sample(self, OPS, touch_memory, 600));
	EXPECT_TRUE(rig("clear ibs-junk"));
	EXPECT_GT(self->seen.no_address, 0);
	EXPECT_EQ(0, self->seen.kernel_words);
	EXPECT_EQ(0, self->seen.physical);
}

TEST_F(ibs, filters_run_in_the_kernel)
{
	const struct haul *haul = &self->haul;
	const struct seen *seen = &self->seen;

	if (!(ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
		SKIP(return, "by cycles, few samples fall on the loads");
	self->options.content = PMCSHIM_SAMPLER_LOADS;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_EQ(haul->samples, seen->loads);
	EXPECT_TRUE(seen->hits && seen->misses && haul->stats.filtered > haul->samples);

	self->options.content = PMCSHIM_SAMPLER_STORES;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_TRUE(seen->stores && !seen->hits && !seen->misses && !seen->branches);

	self->options.content = PMCSHIM_SAMPLER_LOADS | PMCSHIM_SAMPLER_STORES;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_TRUE(seen->stores && seen->hits && !seen->branches);

	self->options.content = PMCSHIM_SAMPLER_MISSES;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_EQ(haul->samples, seen->missed);
	EXPECT_GT(seen->misses, 0);

	self->options.content = 0;
	self->options.min_latency = 50;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_GE(seen->shortest_latency, 50);
	EXPECT_EQ(haul->samples, seen->missed);
	EXPECT_GT(seen->misses, 0);
	self->options.min_latency = 60000;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 300));
	EXPECT_EQ(0, haul->samples);
}

TEST_F(ibs, the_l3_filter_needs_zen4)
{
	const char *event = "ibs_op/l3missonly=1/u";

	if (!(ibs_caps() & PMCSHIM_IBS_CAP_ZEN4)) {
		EXPECT_EQ(PMCSHIM_REASON_NO_L3_FILTER, refusal_of(event, self->options));
		return;
	}
	ASSERT_TRUE(sample(self, event, touch_memory, 40));
	EXPECT_EQ(self->haul.samples, self->seen.missed);
	EXPECT_GT(self->seen.misses, 30);
	EXPECT_EQ(0, self->seen.branches);
}

static void just_spin(struct seen *unused)
{
	(void)unused;
	spin(300000);
}

TEST_F(ibs, the_period_is_kept)
{
	const uint64_t period = ibs_caps() & PMCSHIM_IBS_CAP_LONG_PERIOD ? 0x120000 : 0x80000;

	if (!on_rig() || !(ibs_caps() & PMCSHIM_IBS_CAP_DISPATCHED_OPS))
		SKIP(return, "needs the rig's one op for each instruction, and dispatched ops");
	self->options.period = period + 15;
	self->sampler = open_sampler(OPS, self->options);
	ASSERT_NE(NULL, self->sampler);
	EXPECT_EQ(period, pmcshim_sampler_info(self->sampler)->period);
	EXPECT_NE(NULL, pmcshim_sampler_info(self->sampler)->mode_note);

	/* Each run is shorter than the period, so the count must survive the switches. */
	pmcshim_sampler_enable(self->sampler);
	for (int i = 0; i < 20; i++) {
		spin(period / 2 / 4);
		usleep(100);
	}
	pmcshim_sampler_disable(self->sampler);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_GE(self->haul.stats.taken, 4);
	EXPECT_LE(self->haul.in_spin, 15);
}

TEST_F(ibs, jitter)
{
	self->options.jitter = 1024;
	ASSERT_TRUE(sample(self, OPS, touch_memory, 200));
	EXPECT_GE(self->haul.shortest, PERIOD - 1024);
	EXPECT_LT(self->haul.shortest, PERIOD - 512);
	EXPECT_GT(self->haul.longest, PERIOD + 512);
	EXPECT_LE(self->haul.longest, PERIOD + 1024);
}

TEST_F(ibs, fetches)
{
	ASSERT_TRUE(sample(self, FETCHES, just_spin, 100));
	EXPECT_EQ(PMCSHIM_BY_IBS_FETCH, pmcshim_sampler_info(self->sampler)->mode);
	EXPECT_GT(self->haul.in_spin, self->haul.samples * 9 / 10);
	EXPECT_GT(self->haul.samples, 50);
}

TEST_F(ibs, root_may_see_the_kernel_and_physical_addresses)
{
	if (geteuid())
		SKIP(return, "needs root");
	self->options.content = PMCSHIM_SAMPLER_PHYSICAL;
	ASSERT_TRUE(sample(self, "ibs_op//", touch_and_call_the_kernel, 400));
	EXPECT_GT(self->haul.in_kernel, 0);
	EXPECT_GT(self->seen.physical, 0);
	ASSERT_TRUE(sample(self, "ibs_op//k", touch_and_call_the_kernel, 400));
	EXPECT_EQ(self->haul.samples, self->haul.in_kernel);
}

/* A late NMI arrives in the kernel for a user op, and the reverse; or after a switch. */
TEST_F(ibs, a_user_sees_only_their_own_user_mode)
{
	const char *const events[] = { "ibs_op//", "ibs_fetch//" };
	pid_t neighbour, user;

	if (geteuid())
		SKIP(return, "needs root, to be two users");
	ASSERT_TRUE(!on_rig() || rig("set late-nmi=700"));
	pin_to_cpu(0);
	neighbour = fork();
	if (!neighbour) {
		for (;; usleep(100))
			spin(20000);
	}

	user = fork();
	if (!user) {
		self->options.content = PMCSHIM_SAMPLER_CALLCHAIN;
		if (!become_device_user())
			_exit(1);
		for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
			if (!sample(self, events[i], touch_and_call_the_kernel, 300) ||
			    !self->haul.samples || !self->haul.stats.filtered)
				_exit(2);
			if (self->haul.in_kernel || self->seen.kernel_words || self->seen.physical)
				_exit(3);
			if (self->haul.of_others || self->haul.in_spin)
				_exit(4);
		}
		pmcshim_sampler_close(self->sampler);
		if (refusal_of("ibs_op//k", self->options) != PMCSHIM_REASON_DENIED_KERNEL)
			_exit(5);
		self->options.content = PMCSHIM_SAMPLER_PHYSICAL;
		if (refusal_of(OPS, self->options) != PMCSHIM_REASON_DENIED_PHYSICAL)
			_exit(6);
		self->options.content = 0;
		self->options.target = PMCSHIM_TARGET_CPUS;
		_exit(refusal_of(OPS, self->options) == PMCSHIM_REASON_DENIED_CPU ? 0 : 7);
	}
	EXPECT_EQ(0, wait_for_child(user));
	kill(neighbour, SIGKILL);
	wait_for_child(neighbour);
	EXPECT_TRUE(!on_rig() || rig("clear late-nmi"));
}

static int open_perf_ibs(uint64_t period)
{
	struct perf_event_attr attr = {
		.type = perf_ibs_op_type(),
		.size = sizeof(attr),
		.sample_period = period,
	};

	return (int)syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
}

static uint64_t perf_count(int fd)
{
	uint64_t count = 0;

	return read(fd, &count, sizeof(count)) == sizeof(count) ? count : 0;
}

TEST_F(ibs, perf_may_take_it_over)
{
	uint64_t taken, count;
	int perf, reason = 0;

	if (geteuid())
		SKIP(return, "needs root");
	pin_to_cpu(0);
	ASSERT_TRUE(sample(self, OPS, just_spin, 10));
	EXPECT_EQ(0, self->haul.stats.flags & PMCSHIM_DISTURBED);

	pmcshim_sampler_enable(self->sampler);
	perf = open_perf_ibs(65536);
	ASSERT_GE(perf, 0);
	spin(500000);
	usleep(20000);
	spin(500000);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_NE(0, self->haul.stats.flags & PMCSHIM_DISTURBED);
	taken = self->haul.stats.taken;

	/* perf runs on undisturbed, through our switches and our close. */
	spin(500000);
	drain(self->sampler, &self->haul, NULL, NULL);
	EXPECT_EQ(taken, self->haul.stats.taken);
	pmcshim_sampler_close(self->sampler);
	self->sampler = NULL;
	count = perf_count(perf);
	/* Its own throttle may have stopped it for a tick. */
	for (int i = 0; i < 50 && perf_count(perf) <= count + 500000; i++)
		spin(500000);
	EXPECT_GT(perf_count(perf), count + 500000);

	/* Nothing shows that perf has IBS while its own throttle has stopped it. */
	for (int i = 0; i < 50 && !reason; i++)
		reason = refusal_of(OPS, self->options);
	EXPECT_EQ(PMCSHIM_REASON_IBS_BUSY, reason);
	close(perf);
	EXPECT_TRUE(sample(self, OPS, just_spin, 10));
}

/* With this delay one of our NMIs is nearly always on its way. perf's write wipes its sample. */
TEST_F(ibs, an_nmi_is_claimed_though_perf_has_taken_over)
{
	const int before = unknown_nmis();

	if (!on_rig())
		SKIP(return, "needs the rig");
	pin_to_cpu(0);
	for (int i = 0; i < 3; i++) {
		struct pmcshim_sampler *sampler = open_sampler(OPS, self->options);
		int perf;

		ASSERT_TRUE(sampler && rig("set late-nmi=100000"));
		pmcshim_sampler_enable(sampler);
		perf = open_perf_ibs(1000000);
		EXPECT_LE(0, perf);
		spin(100000);
		EXPECT_TRUE(rig("clear late-nmi"));
		pmcshim_sampler_close(sampler);
		close(perf);
	}
	EXPECT_EQ(before, unknown_nmis());
}

TEST_HARNESS_MAIN
