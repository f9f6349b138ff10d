// SPDX-License-Identifier: MIT
/* Whoever reads a set, and however, gets its owner's count or an error. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "base/sysfs.h"
#include "counting.h"
#include "harness.h"
#include "machine.h"

#define ROUNDS		100000ULL
#define UNTOUCHED	0x5a5a5a5a5a5a5a5aULL

BACKEND_FIXTURE(readers);

/* From here on, the system calls that either back end reads with fail. */
static bool forbid_reading_calls(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EDOM),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

TEST_F(readers, every_form_avoids_the_kernel)
{
	uint64_t values[6][40];
	volatile size_t two = 2;
	struct pmcshim_value detail[2];

	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	if (!pmcshim_uses_rdpmc(self->set))
		SKIP(return, "RDPMC is not in use here");
	ASSERT_TRUE(forbid_reading_calls());
	run_loop(ROUNDS);

	values[3][2] = UNTOUCHED;
	EXPECT_EQ(0, pmcshim_read(self->set, values[0], 2));
	EXPECT_EQ(0, pmcshim_read(self->set, values[1], two));
	EXPECT_EQ(0, (pmcshim_read)(self->set, values[2], 2));
	EXPECT_EQ(0, pmcshim_read(self->set, values[3], 40));
	EXPECT_EQ(0, pmcshim_read_ordered(self->set, values[4], 2));
	EXPECT_EQ(0, (pmcshim_read_ordered)(self->set, values[5], 3));
	EXPECT_EQ(UNTOUCHED, values[3][2]);
	for (int i = 0; i < 6; i++) {
		EXPECT_TRUE(count_is(values[i][0], 2 * ROUNDS, SLACK));
		EXPECT_TRUE(count_is(values[i][1], ROUNDS, SLACK));
		if (i)
			EXPECT_GT(values[i][0], values[i - 1][0]);
	}

	/* The filter does bite, and a failed call leaves errno alone. */
	errno = ENOTDIR;
	values[0][0] = -pmcshim_read_values(self->set, -1, detail, 2);
	EXPECT_EQ(ENOTDIR, errno);
	EXPECT_EQ(EDOM, values[0][0]);
}

TEST_F(readers, too_little_room)
{
	uint64_t values[2] = { UNTOUCHED, UNTOUCHED };
	struct pmcshim_value detail[2];

	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(-ERANGE, pmcshim_read(self->set, values, 1));
	EXPECT_EQ(-ERANGE, pmcshim_read(self->set, values, 0));
	EXPECT_EQ(UNTOUCHED, values[0]);
	EXPECT_EQ(-ERANGE, pmcshim_read_values(self->set, -1, detail, 1));
	EXPECT_EQ(-EINVAL, pmcshim_read_values(self->set, 0, detail, 2));
	EXPECT_EQ(-EINVAL, pmcshim_read_parts(self->set, 2, detail, 2));
}

struct visit {
	struct pmcshim_set *set;
	const struct pmcshim_options *options;
	uint64_t values[2];
	const void *tls;
	int status;
	bool done;
};

/* With a set of its own, so that the thread has a key, and live counters that say otherwise. */
static void *visit(void *argument)
{
	struct visit *visit = argument;
	struct pmcshim_set *own;

	visit->tls = &pmcshim_thread_key;
	visit->status = pmcshim_read(visit->set, visit->values, 2);
	own = open_set(LOOP_EVENTS, visit->options);
	run_loop(10 * ROUNDS);
	if (!visit->status)
		visit->status = own ? pmcshim_read(visit->set, visit->values, 2) : -1;
	pmcshim_close(own);
	__atomic_store_n(&visit->done, true, __ATOMIC_RELEASE);
	return NULL;
}

TEST_F(readers, another_thread)
{
	struct visit other = { .options = &self->options };
	pthread_t thread;

	other.set = self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	run_loop(ROUNDS);
	ASSERT_EQ(0, pthread_create(&thread, NULL, visit, &other));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, other.status);
	EXPECT_TRUE(count_is(other.values[0], 2 * ROUNDS, SLACK));
}

/* The owner's gate is open all the while, so only the key keeps the visitor out. */
TEST_F(readers, another_thread_while_the_owner_runs)
{
	struct visit other = { .options = &self->options };
	uint64_t before[2], after[2];
	pthread_t thread;

	other.set = self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	run_loop(30 * ROUNDS);
	ASSERT_EQ(0, pmcshim_read(self->set, before, 2));
	ASSERT_EQ(0, pthread_create(&thread, NULL, visit, &other));
	while (!__atomic_load_n(&other.done, __ATOMIC_ACQUIRE))
		run_loop(1000);
	ASSERT_EQ(0, pmcshim_read(self->set, after, 2));
	pthread_join(thread, NULL);
	EXPECT_EQ(0, other.status);
	EXPECT_LT(before[0], other.values[0]);
	EXPECT_GE(after[0], other.values[0]);
}

static void *open_and_die(void *argument)
{
	struct visit *owner = argument;

	owner->tls = &pmcshim_thread_key;
	owner->set = open_set(LOOP_EVENTS, owner->options);
	owner->values[0] = pmcshim_thread_key;
	run_loop(ROUNDS);
	return NULL;
}

static void *report_key(void *key)
{
	*(uint32_t *)key = pmcshim_thread_key;
	return NULL;
}

TEST_F(readers, a_new_thread_in_the_dead_owners_tls)
{
	struct visit owner = { .options = &self->options }, heir = owner;
	pthread_t thread;
	uint32_t key;

	ASSERT_EQ(0, pthread_create(&thread, NULL, open_and_die, &owner));
	pthread_join(thread, NULL);
	heir.set = self->set = owner.set;
	ASSERT_NE(NULL, self->set);
	ASSERT_EQ(0, pthread_create(&thread, NULL, report_key, &key));
	pthread_join(thread, NULL);
	EXPECT_NE(owner.values[0], key);
	ASSERT_EQ(0, pthread_create(&thread, NULL, visit, &heir));
	pthread_join(thread, NULL);
	ASSERT_EQ(owner.tls, heir.tls);
	EXPECT_EQ(0, heir.status);
	EXPECT_TRUE(count_is(heir.values[0], 2 * ROUNDS, SLACK));
}

static int in_forked_child(struct pmcshim_set *set, const struct pmcshim_options *options)
{
	uint64_t values[2] = { UNTOUCHED };
	struct pmcshim_value detail[2];
	struct pmcshim_set *own;

	if (pmcshim_read(set, values, 2) != -EBADF || values[0] != UNTOUCHED)
		return 1;
	if (pmcshim_read_values(set, -1, detail, 2) != -EBADF || pmcshim_disable(set) != -EBADF)
		return 2;
	own = open_set(LOOP_EVENTS, options);
	if (!own || pmcshim_read(set, values, 2) != -EBADF)
		return 3;
	pmcshim_close(set);
	return loop_is_exact(own, ROUNDS) ? 0 : 4;
}

TEST_F(readers, forked_children)
{
	pid_t (*const forks[])(void) = { fork, _Fork };

	for (int i = 0; i < 4; i++) {
		pid_t child;

		self->options.flags = i / 2 ? PMCSHIM_OPEN_NO_RDPMC : 0;
		pmcshim_close(self->set);
		self->set = open_set(LOOP_EVENTS, &self->options);
		ASSERT_NE(NULL, self->set);
		child = forks[i % 2]();
		if (!child)
			_exit(in_forked_child(self->set, &self->options));
		/* Running meanwhile keeps the parent's gate open. */
		EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
		EXPECT_EQ(0, wait_for_child(child));
		EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
	}
}

static struct {
	struct pmcshim_set *set;
	uint64_t latest;
	int reads, wrong;
} handled;

static void read_in_handler(int signal)
{
	uint64_t values[2];

	(void)signal;
	if (pmcshim_read(handled.set, values, 2) || values[0] <= handled.latest)
		handled.wrong++;
	else
		handled.latest = values[0];
	__atomic_add_fetch(&handled.reads, 1, __ATOMIC_RELAXED);
	/* The interrupted read may now resume on the other CPU. */
	pin_to_cpu(handled.reads % 2);
}

TEST_F(readers, a_signal_handler_interrupts_reads)
{
	struct itimerval once = { .it_value.tv_usec = 2000 };
	uint64_t values[2], last = 0;
	int wrong = 0;

	handled.set = self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_NE(NULL, self->set);
	ASSERT_EQ(0, pmcshim_read(self->set, values, 2));
	last = values[0];
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = read_in_handler }, NULL);
	for (int signals = 0; signals < 50; signals++) {
		ASSERT_EQ(0, setitimer(ITIMER_REAL, &once, NULL));
		while (__atomic_load_n(&handled.reads, __ATOMIC_RELAXED) == signals) {
			wrong += pmcshim_read(self->set, values, 2) || values[0] <= last ||
				 values[0] > last + SLACK;
			last = values[0];
		}
	}
	EXPECT_EQ(0, wrong);
	EXPECT_EQ(0, handled.wrong);
}

TEST(a_counter_cleared_from_outside_is_flagged)
{
	struct pmcshim_options module = { sizeof(module), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_set *set;
	uint64_t values[2];

	if (!on_rig())
		SKIP(return, "needs the rig");
	for (int by_syscall = 0; by_syscall < 2; by_syscall++) {
		module.flags = by_syscall ? PMCSHIM_OPEN_NO_RDPMC : 0;
		set = open_set(LOOP_EVENTS, &module);
		ASSERT_NE(NULL, set);
		run_loop(ROUNDS);
		ASSERT_EQ(0, pmcshim_read(set, values, 2));
		ASSERT_TRUE(rig("set foreign-counter=all"));
		EXPECT_EQ(PMCSHIM_DISTURBED, pmcshim_read(set, values, 2));
		pmcshim_close(set);
	}
}

TEST_F(readers, each_rdpmc_setting)
{
	long saved = pmcshim_sysfs_number(RDPMC_SETTING, -1);

	if (saved < 0)
		SKIP(return, "needs root");
	for (int setting = 0; setting <= 2; setting++) {
		pid_t child;

		EXPECT_TRUE(write_setting(RDPMC_SETTING, setting));
		/* In a child, so that a fault cannot leave the setting changed. */
		child = fork();
		if (!child) {
			struct pmcshim_set *set = open_set(LOOP_EVENTS, &self->options);

			if (!set || pmcshim_uses_rdpmc(set) != !!setting)
				_exit(1);
			_exit(loop_is_exact(set, ROUNDS) ? 0 : 2);
		}
		EXPECT_EQ(0, wait_for_child(child))
			TH_LOG("with rdpmc = %d", setting);
	}
	EXPECT_TRUE(write_setting(RDPMC_SETTING, saved));
}

TEST_HARNESS_MAIN
