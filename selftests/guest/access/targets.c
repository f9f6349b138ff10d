// SPDX-License-Identifier: MIT
/* What a user without privilege may watch: the user mode of their own ordinary descendants. */
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include "sampling.h"
#include "unprivileged.h"

#define APPARMOR	"/sys/kernel/security/apparmor"
#define PROGRAM		"build/selftests/workloads/loop"
#define PROGRAM_LENGTH	10000000

static const enum kind task_kinds[] = { KIND_THREAD, KIND_FAMILY, KIND_SAMPLER, KIND_IBS };

static bool is_task_kind(const enum kind *kind)
{
	return kind < task_kinds + ARRAY_SIZE(task_kinds) && kind_exists(*kind);
}

#define for_each_task_kind(at) for (const enum kind *at = task_kinds; is_task_kind(at); at++)

/* A child that takes on an identity, and sleeps until its parent has gone. Returns its pid. */
static pid_t start_sleeper(bool (*identity)(void))
{
	pid_t pid = -1;
	int ends[2];
	char end;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return -1;
	if (!fork()) {
		close(ends[0]);
		if (identity())
			pid = getpid();
		_exit(write(ends[1], &pid, sizeof(pid)) < 0 || read(ends[1], &end, 1));
	}
	close(ends[1]);
	return read(ends[0], &pid, sizeof(pid)) == sizeof(pid) ? pid : -1;
}

static bool alice(void)
{
	return become_user(ALICE, 0);
}

static bool bob(void)
{
	return become_user(BOB, 0);
}

static bool root(void)
{
	return true;
}

static bool alice_but_for(uid_t euid, uid_t suid, gid_t egid, gid_t sgid)
{
	return become_user(ALICE, CAP_BIT(CAP_SETUID) | CAP_BIT(CAP_SETGID)) &&
	       !setresgid(ALICE, egid, sgid) && !setresuid(ALICE, euid, suid) &&
	       keep_only_caps(0) && !prctl(PR_SET_DUMPABLE, 1);
}

static bool effective_uid(void)
{
	return alice_but_for(BOB, ALICE, ALICE, ALICE);
}

static bool saved_uid(void)
{
	return alice_but_for(ALICE, 0, ALICE, ALICE);
}

static bool effective_gid(void)
{
	return alice_but_for(ALICE, ALICE, BOB, ALICE);
}

static bool saved_gid(void)
{
	return alice_but_for(ALICE, ALICE, ALICE, BOB);
}

static bool capable(void)
{
	return become_user(ALICE, CAP_BIT(CAP_NET_RAW));
}

static bool undumpable(void)
{
	return alice() && !prctl(PR_SET_DUMPABLE, 0);
}

/* A new AppArmor namespace has a label of its own, without any policy being loaded. */
static bool another_domain(void)
{
	static const char request[] = "changeprofile :pmcshim:unconfined";
	int label;

	if (access(APPARMOR, F_OK) && mount("none", "/sys/kernel/security", "securityfs", 0, NULL))
		return false;
	mkdir(APPARMOR "/policy/namespaces/pmcshim", 0755);
	label = open("/proc/self/attr/apparmor/current", O_WRONLY | O_CLOEXEC);
	return write(label, request, sizeof(request) - 1) > 0 && alice();
}

FIXTURE(descendant) {
};

FIXTURE_VARIANT(descendant) {
	bool (*identity)(void);
};

FIXTURE_VARIANT_ADD(descendant, ordinary) { alice };
FIXTURE_VARIANT_ADD(descendant, another_user) { bob };
FIXTURE_VARIANT_ADD(descendant, root) { root };
FIXTURE_VARIANT_ADD(descendant, effective_uid) { effective_uid };
FIXTURE_VARIANT_ADD(descendant, saved_uid) { saved_uid };
FIXTURE_VARIANT_ADD(descendant, effective_gid) { effective_gid };
FIXTURE_VARIANT_ADD(descendant, saved_gid) { saved_gid };
FIXTURE_VARIANT_ADD(descendant, capable) { capable };
FIXTURE_VARIANT_ADD(descendant, undumpable) { undumpable };
FIXTURE_VARIANT_ADD(descendant, another_domain) { another_domain };

FIXTURE_SETUP(descendant)
{
	need_root_and_the_pmu(_metadata);
}

FIXTURE_TEARDOWN(descendant)
{
}

TEST_F(descendant, is_watched_only_if_ordinary)
{
	struct subject holder, subject;
	pid_t target;

	if (variant->identity == another_domain && access("/proc/self/attr/apparmor", F_OK))
		SKIP(return, "needs AppArmor");
	target = start_sleeper(variant->identity);
	ASSERT_LT(0, target);
	ASSERT_TRUE(alice());
	ASSERT_EQ(0, subject_open(&holder, KIND_FAMILY, PMCSHIM_SET_DISABLED));
	for_each_task_kind(kind) {
		subject_prepare(&subject, *kind);
		subject.create.pid = target;
		if (variant->identity == alice)
			EXPECT_ACCEPTED(&subject);
		else
			EXPECT_REFUSED(&subject, EACCES, DENIED_TASK);
	}
}

FIXTURE(user) {
	struct subject subject;
};

FIXTURE_SETUP(user)
{
	need_root_and_the_pmu(_metadata);
}

FIXTURE_TEARDOWN(user)
{
}

TEST_F(user, outside_the_group_cannot_open_the_device)
{
	struct stat device;

	ASSERT_EQ(0, stat(PMCSHIM_DEVICE, &device));
	EXPECT_EQ(0660, device.st_mode & 07777);
	ASSERT_TRUE(become_nobody());
	EXPECT_EQ(-EACCES, subject_open(&self->subject, KIND_THREAD, 0));
}

TEST_F(user, cannot_watch_init_a_parent_or_a_sibling)
{
	const pid_t targets[] = { 1, getpid(), start_sleeper(alice) };
	pid_t child;

	ASSERT_TRUE(alice());
	child = fork();
	for (size_t i = 0; !child && i < ARRAY_SIZE(targets); i++) {
		for_each_task_kind(kind) {
			subject_prepare(&self->subject, *kind);
			self->subject.create.pid = targets[i];
			EXPECT_REFUSED(&self->subject, EACCES, DENIED_TASK);
		}
	}
	/* The harness keeps a test's result in shared memory. */
	if (!child)
		_exit(0);
	EXPECT_EQ(0, wait_for_child(child));
}

static void expect_no_privilege(struct __test_metadata *_metadata, struct subject *subject)
{
	for_each_task_kind(kind) {
		subject_prepare(subject, *kind);
		subject->event.flags |= PMCSHIM_EVENT_KERNEL;
		EXPECT_REFUSED(subject, EACCES, DENIED_KERNEL);

		subject_prepare(subject, *kind);
		subject->create.scope = PMCSHIM_SCOPE_CPUS;
		subject->create.flags &= PMCSHIM_SET_SAMPLE;
		EXPECT_REFUSED(subject, EACCES, DENIED_CPU);
	}
	if (kind_exists(KIND_IBS)) {
		subject_prepare(subject, KIND_IBS);
		subject->create.sampling.flags |= PMCSHIM_SAMPLE_PHYSICAL;
		EXPECT_REFUSED(subject, EACCES, DENIED_PHYSICAL);
	}
}

TEST_F(user, cannot_watch_the_kernel_or_a_cpu)
{
	ASSERT_TRUE(alice());
	expect_no_privilege(_metadata, &self->subject);
}

TEST_F(user, gains_nothing_from_a_user_namespace)
{
	ASSERT_TRUE(alice());
	if (unshare(CLONE_NEWUSER))
		SKIP(return, "users may not create user namespaces");
	expect_no_privilege(_metadata, &self->subject);
}

TEST_F(user, gains_nothing_from_a_descriptor_that_root_opened)
{
	const int fd = open(PMCSHIM_DEVICE, O_RDWR);

	ASSERT_TRUE(alice());
	subject_prepare(&self->subject, KIND_CPUS);
	EXPECT_EQ(-1, ioctl(fd, PMCSHIM_IOC_CREATE, &self->subject.create));
	EXPECT_EQ(PMCSHIM_REASON_DENIED_CPU, self->subject.create.refusal.reason);
}

TEST_F(user, with_cap_perfmon_watches_all_but_cannot_break_the_rules)
{
	struct pmcshim_ioc_poke poke = { .size = sizeof(poke) };
	const pid_t target = start_sleeper(root);

	ASSERT_LT(0, target);
	ASSERT_TRUE(become_user(ALICE, CAP_BIT(CAP_PERFMON)));
	subject_prepare(&self->subject, KIND_THREAD);
	self->subject.create.pid = target;
	self->subject.event.flags |= PMCSHIM_EVENT_KERNEL;
	EXPECT_ACCEPTED(&self->subject);
	subject_prepare(&self->subject, KIND_CPUS);
	EXPECT_ACCEPTED(&self->subject);

	self->subject.create.flags |= PMCSHIM_SET_ALLOW_REFUSED;
	EXPECT_REFUSED(&self->subject, EACCES, DENIED_RAWIO);
	EXPECT_EQ(-1, ioctl(open(PMCSHIM_DEVICE, O_RDWR), PMCSHIM_IOC_POKE, &poke));
	EXPECT_EQ(EACCES, errno);
}

/* An overflow in user mode whose interrupt arrives in the kernel must not say where. */
TEST_F(user, sees_no_kernel_address_when_a_sample_skids)
{
	const size_t page = 4096, pages = 16;
	const struct pmcshim_ring_page *ring;
	struct subject *subject = &self->subject;
	const int cpu = sched_getcpu();
	unsigned int samples = 0;

	ASSERT_TRUE(pin_to_cpu(cpu) && alice());
	subject_prepare(subject, KIND_SAMPLER);
	subject->create.sampling.period = 1031;
	subject->create.sampling.ring_pages = pages;
	ASSERT_EQ(0, subject_create(subject));
	ring = mmap(NULL, (1 + pages) * page, PROT_READ | PROT_WRITE, MAP_SHARED, subject->fd,
		    PMCSHIM_RING_OFFSET(cpu));
	ASSERT_NE(MAP_FAILED, ring);

	EXPECT_TRUE(!on_rig() || rig("set skid=40"));
	for (int i = 0; i < 3000; i++) {
		run_loop(30);
		getppid();
	}
	EXPECT_EQ(0, subject_control(subject, PMCSHIM_IOC_DISABLE));
	EXPECT_TRUE(!on_rig() || rig("clear"));

	for (uint64_t at = 0; at < ring->head;) {
		const struct pmcshim_record_sample *sample = (const void *)ring + page + at;
		const uint64_t *frames = (const uint64_t *)(sample + 1);

		at += sample->header.size;
		if (sample->header.type != PMCSHIM_RECORD_SAMPLE)
			continue;
		samples++;
		EXPECT_EQ(getpid(), sample->header.pid);
		EXPECT_EQ(0, sample->ip >> 63);
		for (unsigned int i = 0; i < sample->nr_frames; i++)
			EXPECT_EQ(0, frames[i] >> 63);
	}
	EXPECT_LT(0, samples);
}

FIXTURE(exec) {
	int program;
};

FIXTURE_VARIANT(exec) {
	mode_t mode;
	bool caps;
	bool privileged;
};

FIXTURE_VARIANT_ADD(exec, ordinary) { 0755 };
FIXTURE_VARIANT_ADD(exec, setuid) { 04755, .privileged = true };
FIXTURE_VARIANT_ADD(exec, setgid) { 02755, .privileged = true };
FIXTURE_VARIANT_ADD(exec, file_capabilities) { 0755, true, true };
FIXTURE_VARIANT_ADD(exec, unreadable) { 0711, .privileged = true };

/* Bob's copy of a harmless loop. It has no name, so that no one else can run it. */
FIXTURE_SETUP(exec)
{
	const struct vfs_cap_data caps = { VFS_CAP_REVISION_2, { { 1U << CAP_NET_RAW, 0 } } };
	struct statvfs mount;
	char path[32];
	int copy;

	need_root_and_the_pmu(_metadata);
	if (_metadata->exit_code)
		return;
	copy = open(getenv("TMPDIR") ?: "/var/tmp", O_TMPFILE | O_WRONLY, 0700);
	ASSERT_EQ(0, fstatvfs(copy, &mount));
	if (mount.f_flag & (ST_NOSUID | ST_NOEXEC))
		SKIP(return, "$TMPDIR is mounted nosuid or noexec");
	ASSERT_LT(0, sendfile(copy, open(PROGRAM, O_RDONLY | O_CLOEXEC), NULL, 1 << 20));
	ASSERT_EQ(0, fchown(copy, BOB, BOB));
	ASSERT_EQ(0, fchmod(copy, variant->mode));
	if (variant->caps)
		ASSERT_EQ(0, fsetxattr(copy, "security.capability", &caps, XATTR_CAPS_SZ_2, 0));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	self->program = open(path, O_PATH);
	close(copy);
}

FIXTURE_TEARDOWN(exec)
{
}

TEST_F(exec, ends_the_watch_only_if_privileged)
{
	struct subject subjects[NR_KINDS];
	pid_t child;

	ASSERT_TRUE(alice());
	for_each_task_kind(kind) {
		subject_prepare(&subjects[*kind], *kind);
		subjects[*kind].create.flags |= PMCSHIM_SET_CHILDREN;
		if (subjects[*kind].create.sampling.period)
			subjects[*kind].create.sampling.period = PROGRAM_LENGTH / 20;
		ASSERT_EQ(0, subject_create(&subjects[*kind]));
	}
	child = fork();
	if (!child)
		_exit(fexecve(self->program, (char *[]){ "loop", NULL }, environ));
	ASSERT_EQ(0, wait_for_child(child));

	for_each_task_kind(kind) {
		struct subject *subject = &subjects[*kind];
		uint64_t seen;

		ASSERT_EQ(0, subject_read(subject));
		seen = subject->value * (subject->create.sampling.period ?: 1);
		EXPECT_EQ(variant->privileged, !!(subject->flags & PMCSHIM_COUNT_DETACHED));
		EXPECT_TRUE(variant->privileged ? seen <= PROGRAM_LENGTH / 10 :
						  seen >= PROGRAM_LENGTH / 2)
			TH_LOG("a %s set saw %lu", kind_names[*kind], seen);
	}
}

/* The library must find out for itself that perf_event has left. */
TEST_F(exec, is_flagged_by_the_perf_back_end)
{
	static const struct pmcshim_options targets[] = {
		{ .flags = PMCSHIM_OPEN_CHILDREN },
		{ .pid = 1 },
		{ .pid = 1, .target = PMCSHIM_TARGET_PROCESS },
		{ .pid = 1, .flags = PMCSHIM_OPEN_CHILDREN | PMCSHIM_OPEN_ON_EXEC },
	};
	struct pmcshim_sampler_stats stats = { .size = sizeof(stats) };
	int expected = variant->privileged ? PMCSHIM_DETACHED : 0, ends[2];
	struct pmcshim_set *sets[ARRAY_SIZE(targets)];
	struct pmcshim_sampler *sampler;
	uint64_t nanoseconds;
	pid_t child = 0;

	/* The capability lets her in at any perf_event_paranoid. The exec drops it. */
	ASSERT_TRUE(become_user(ALICE, CAP_BIT(CAP_SYS_ADMIN)));
	ASSERT_EQ(0, pipe(ends));
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		struct pmcshim_options options = targets[i];

		if (options.pid && !child) {
			child = fork();
			if (!child)
				_exit(read(ends[0], &nanoseconds, 1) != 1 ||
				      fexecve(self->program, (char *[]){ "loop", NULL }, environ));
		}
		options.size = sizeof(options);
		options.backend = PMCSHIM_BACKEND_PERF;
		options.pid = child;
		if (options.target == PMCSHIM_TARGET_PROCESS && kernel_is_before(5, 13))
			options.flags |= PMCSHIM_OPEN_CHILDREN;
		sets[i] = open_set("task-clock", &options);
	}
	sampler = open_sampler("task-clock:u", (struct pmcshim_sampler_options){
		.backend = PMCSHIM_BACKEND_PERF, .pid = child, .period = INT32_MAX,
	});
	ASSERT_EQ(1, write(ends[1], "", 1));
	ASSERT_EQ(0, wait_for_child(child));

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		ASSERT_NE(NULL, sets[i]);
		EXPECT_EQ(expected, pmcshim_read(sets[i], &nanoseconds, 1))
			TH_LOG("target %zu", i);
	}
	ASSERT_NE(NULL, sampler);
	ASSERT_EQ(0, pmcshim_sampler_stats(sampler, &stats));
	EXPECT_EQ(expected, stats.flags);
}

TEST_HARNESS_MAIN
