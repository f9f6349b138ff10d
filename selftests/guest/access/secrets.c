// SPDX-License-Identifier: MIT
/* RDPMC reads every counter, and netlink is open to all: neither may tell of root's sets. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/socket.h>

#include <pmcshim-control.h>

#include "rival.h"
#include "unprivileged.h"

#define USER_RDPMC	"/sys/module/pmcshim/parameters/user_rdpmc"
#define RDPMC_FIXED	(1U << 30)
#define SWEPT		24

static __thread sigjmp_buf escape;

static void on_fault(int signal)
{
	siglongjmp(escape, signal);
}

static bool try_rdpmc(uint32_t index, uint64_t *value)
{
	uint32_t low, high;

	if (sigsetjmp(escape, 1))
		return false;
	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
	*value = (uint64_t)high << 32 | low;
	return true;
}

static uint32_t swept_index(int i)
{
	return i < 16 ? (uint32_t)i : RDPMC_FIXED | (i - 16);
}

/* Returns the number of counters that could be read. */
static int sweep(uint64_t values[SWEPT])
{
	int readable = 0;

	for (int i = 0; i < SWEPT; i++) {
		values[i] = 0;
		readable += try_rdpmc(swept_index(i), &values[i]);
	}
	return readable;
}

static bool has_rdpmc(void)
{
	uint64_t value;

	return try_rdpmc(0, &value);
}

/* The two processes of a test take turns: this ends one's turn, and waits for its next. */
static bool hand_over(int socket)
{
	char token = 0;

	return send(socket, &token, 1, MSG_NOSIGNAL) == 1 && read(socket, &token, 1) == 1;
}

/* Returns Alice's pid to root, whose turn it is, and 0 to Alice when root hands over. */
static pid_t fork_alice(int *socket)
{
	int ends[2];
	char token;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -1;
	pid = fork();
	*socket = ends[!pid];
	close(ends[!!pid]);
	if (!pid && (!become_user(ALICE, 0) || read(*socket, &token, 1) != 1))
		_exit(1);
	return pid;
}

FIXTURE(rdpmc) {
	struct subject own, roots;
	long watchdog;
};

FIXTURE_SETUP(rdpmc)
{
	need_root_and_the_pmu(_metadata);
	if (_metadata->exit_code)
		return;
	signal(SIGSEGV, on_fault);
	if (read_setting(RDPMC_SETTING) != 1)
		SKIP(return, "needs the sysfs setting rdpmc=1");
	ASSERT_FALSE(has_rdpmc());
	ASSERT_TRUE(pin_to_cpu(0));
}

FIXTURE_TEARDOWN_PARENT(rdpmc)
{
	if (self->watchdog > 0)
		EXPECT_TRUE(write_setting(WATCHDOG_SETTING, 1));
}

TEST_F(rdpmc, ends_with_the_last_set)
{
	struct subject second;

	ASSERT_TRUE(become_user(ALICE, 0));
	ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
	ASSERT_EQ(0, subject_open(&second, KIND_THREAD, 0));
	subject_close(&self->own);
	EXPECT_TRUE(has_rdpmc());
	subject_close(&second);
	EXPECT_FALSE(has_rdpmc());

	ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
	EXPECT_TRUE(has_rdpmc());
	ASSERT_EQ(0, subject_control(&self->own, PMCSHIM_IOC_DESTROY));
	EXPECT_FALSE(has_rdpmc());
}

static int spinner_step;

/* Never sleeps, so no context switch would take RDPMC away by chance. */
static void *spinner(void *had)
{
	pin_to_cpu(1);
	((bool *)had)[0] = has_rdpmc();
	__atomic_store_n(&spinner_step, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&spinner_step, __ATOMIC_SEQ_CST) != 2)
		;
	((bool *)had)[1] = has_rdpmc();
	return NULL;
}

TEST_F(rdpmc, ends_for_a_thread_on_another_cpu_too)
{
	pthread_t thread;
	bool had[2];

	ASSERT_TRUE(become_user(ALICE, 0));
	ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
	ASSERT_EQ(0, pthread_create(&thread, NULL, spinner, had));
	while (!__atomic_load_n(&spinner_step, __ATOMIC_SEQ_CST))
		usleep(1000);
	subject_close(&self->own);
	__atomic_store_n(&spinner_step, 2, __ATOMIC_SEQ_CST);
	pthread_join(thread, NULL);
	EXPECT_TRUE(had[0]);
	EXPECT_FALSE(had[1]);
}

TEST_F(rdpmc, is_not_left_to_a_child)
{
	pid_t child;

	ASSERT_TRUE(become_user(ALICE, 0));
	ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
	child = fork();
	if (!child)
		_exit(has_rdpmc() || self->own.page->abi_version);
	EXPECT_EQ(0, wait_for_child(child));
	EXPECT_TRUE(has_rdpmc());
}

TEST_F(rdpmc, is_not_left_to_the_next_program)
{
	const int program = open("/proc/self/exe", O_PATH);
	const pid_t child = fork();

	if (!child) {
		/* The set lives on in the new program. */
		if (!subject_open(&self->own, KIND_THREAD, 0) && has_rdpmc() &&
		    dup(self->own.fd) >= 0)
			fexecve(program, (char *[]){ "test", NULL },
				(char *[]){ "ONLY_TRY_RDPMC=1", NULL });
		_exit(2);
	}
	EXPECT_EQ(0, wait_for_child(child));
}

static void __attribute__((constructor)) be_the_next_program(void)
{
	if (!getenv("ONLY_TRY_RDPMC"))
		return;
	signal(SIGSEGV, on_fault);
	_exit(has_rdpmc());
}

TEST_F(rdpmc, is_withheld_while_root_watches_the_cpus)
{
	uint64_t values[SWEPT];
	int socket;
	const pid_t alice = fork_alice(&socket);

	if (!alice) {
		ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
		EXPECT_EQ(0, sweep(values));
		subject_work(&self->own, SUBJECT_ROUNDS);
		self->own.slack += SLACK;
		EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->own));
		_exit(0);
	}
	ASSERT_EQ(0, subject_open(&self->roots, KIND_CPUS, 0));
	hand_over(socket);
	EXPECT_EQ(0, wait_for_child(alice));
	self->roots.least = 2ULL * SUBJECT_ROUNDS;
	EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->roots));
}

TEST_F(rdpmc, can_be_kept_from_users)
{
	pid_t alice;

	ASSERT_TRUE(write_setting(USER_RDPMC, 0));
	alice = fork();
	if (!alice) {
		ASSERT_TRUE(become_user(ALICE, 0));
		ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
		subject_work(&self->own, SUBJECT_ROUNDS);
		_exit(has_rdpmc() || subject_judge(&self->own) != OUTCOME_RIGHT);
	}
	EXPECT_EQ(0, wait_for_child(alice));
	EXPECT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
	EXPECT_TRUE(has_rdpmc());
	EXPECT_TRUE(write_setting(USER_RDPMC, 1));
}

/* Minus perf's longest period, with full-width writes and without. Such a slot tells nothing. */
static bool is_at_rest(uint64_t value)
{
	return value == (1ULL << 47) + 1 || value == (1ULL << 48) - INT32_MAX;
}

/* Alice has RDPMC first. Then root counts branches in both modes, on her CPU. */
static void sweep_beside(struct __test_metadata *_metadata, struct _test_data_rdpmc *self,
			 enum kind kind, bool of_alice)
{
	uint64_t before[SWEPT], after[SWEPT];
	pid_t alice;
	int socket;

	/* Any grant of RDPMC shows the watchdog's counter, which moves. */
	self->watchdog = read_setting(WATCHDOG_SETTING);
	ASSERT_TRUE(self->watchdog <= 0 || write_setting(WATCHDOG_SETTING, 0));
	alice = fork_alice(&socket);
	if (!alice) {
		ASSERT_EQ(0, subject_open(&self->own, KIND_THREAD, 0));
		ASSERT_LE(4, sweep(before));
		ASSERT_TRUE(hand_over(socket));
		subject_work(&self->own, SUBJECT_ROUNDS);
		ASSERT_LE(4, sweep(after));
		for (int i = 0; i < SWEPT; i++) {
			if (swept_index(i) == self->own.page->event[0].index || is_at_rest(after[i]))
				continue;
			EXPECT_EQ(before[i], after[i]) TH_LOG("counter %#x", swept_index(i));
		}
		self->own.slack += 2ULL * SLACK;
		EXPECT_EQ(OUTCOME_RIGHT, subject_judge(&self->own));
		_exit(0);
	}
	ASSERT_TRUE(hand_over(socket));
	subject_prepare(&self->roots, kind);
	self->roots.create.pid = of_alice ? alice : 0;
	self->roots.event.flags |= PMCSHIM_EVENT_KERNEL;
	event_use_branches(&self->roots.event);
	ASSERT_EQ(0, subject_create(&self->roots));
	run_loop(SUBJECT_ROUNDS);
	hand_over(socket);
	EXPECT_EQ(0, wait_for_child(alice));

	ASSERT_EQ(0, subject_read(&self->roots));
	EXPECT_EQ(of_alice || kind == KIND_CPUS, !!(self->roots.flags & PMCSHIM_COUNT_HIDDEN));
}

TEST_F(rdpmc, shows_nothing_of_a_cpu_set)
{
	sweep_beside(_metadata, self, KIND_CPUS, false);
}

TEST_F(rdpmc, shows_nothing_of_a_set_that_root_has_on_the_reader)
{
	sweep_beside(_metadata, self, KIND_THREAD, true);
}

TEST_F(rdpmc, shows_nothing_of_a_sampler_that_root_has_on_the_reader)
{
	sweep_beside(_metadata, self, KIND_SAMPLER, true);
}

TEST_F(rdpmc, shows_no_trace_of_the_thread_that_ran_before)
{
	sweep_beside(_metadata, self, KIND_THREAD, false);
}

FIXTURE(netlink) {
	struct subject roots, bobs;
	struct pmcshim_error err;
	struct pmcshim_control *nl;
};

static void add_id(const struct pmcshim_control_set *set, void *sum)
{
	*(uint64_t *)sum += (1ULL << 32) + set->id;
}

static void count_cpu(const struct pmcshim_control_register *reg, void *cpus)
{
	*(int *)cpus += !strcmp(reg->name, "evtsel0");
}

/* A set records the real user. So the second is Alice's, but privileged. */
FIXTURE_SETUP(netlink)
{
	struct subject privileged;

	need_root_and_the_pmu(_metadata);
	if (_metadata->exit_code)
		return;
	ASSERT_EQ(0, subject_open(&self->roots, KIND_CPUS, 0));
	ASSERT_EQ(0, setresuid(ALICE, 0, 0));
	ASSERT_EQ(0, subject_open(&privileged, KIND_THREAD, 0));
	ASSERT_EQ(0, setresuid(0, 0, 0));
}

FIXTURE_TEARDOWN(netlink)
{
}

static void expect_only_own(struct __test_metadata *_metadata, struct _test_data_netlink *self)
{
	struct subject own;
	uint64_t sum = 0;
	int cpus = 0;

	ASSERT_EQ(0, subject_open(&own, KIND_THREAD, 0));
	ASSERT_EQ(0, pmcshim_control_sets(self->nl, add_id, &sum, &self->err));
	EXPECT_EQ((1ULL << 32) + own.create.id, sum);
	EXPECT_EQ(-EPERM, pmcshim_control_registers(self->nl, count_cpu, &cpus, &self->err));
	EXPECT_EQ(0, cpus);
	EXPECT_EQ(-EPERM, pmcshim_control_subscribe(self->nl, &self->err));
	subject_close(&own);
}

TEST_F(netlink, shows_a_user_only_their_own_sets)
{
	int socket;
	const pid_t alice = fork_alice(&socket);

	if (!alice) {
		ASSERT_EQ(0, pmcshim_control_open(&self->nl, &self->err));
		expect_only_own(_metadata, self);
		_exit(0);
	}
	ASSERT_TRUE(become_user(BOB, 0));
	ASSERT_EQ(0, subject_open(&self->bobs, KIND_THREAD, 0));
	hand_over(socket);
	EXPECT_EQ(0, wait_for_child(alice));
}

TEST_F(netlink, shows_no_more_through_a_socket_that_root_opened)
{
	int cpus = 0;

	ASSERT_EQ(0, pmcshim_control_open(&self->nl, &self->err));
	ASSERT_EQ(0, pmcshim_control_registers(self->nl, count_cpu, &cpus, &self->err));
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_ONLN), cpus);
	ASSERT_TRUE(become_user(ALICE, 0));
	expect_only_own(_metadata, self);
}

TEST_F(netlink, shows_no_more_in_a_user_namespace)
{
	ASSERT_TRUE(become_user(ALICE, 0));
	if (unshare(CLONE_NEWUSER))
		SKIP(return, "users may not create user namespaces");
	ASSERT_EQ(0, pmcshim_control_open(&self->nl, &self->err));
	expect_only_own(_metadata, self);
}

TEST_HARNESS_MAIN
