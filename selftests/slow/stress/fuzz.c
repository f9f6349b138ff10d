// SPDX-License-Identifier: MIT
/*
 * A seeded fuzzer of the module's ioctls, mappings and netlink family. Requests start out
 * valid and are then damaged, so that they get past the first check. Two threads share the
 * descriptors, and every other process is unprivileged. The seed fixes each thread's choices,
 * but not how the threads interleave.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "counting.h"
#include "harness.h"
#include "invariants.h"
#include "machine.h"
#include "stress.h"

#define PAGE		4096UL
#define ARENA		(4 * PAGE)
#define FILES		6
#define THREADS		2
#define BATCH		2500	/* calls by one thread of one process */
#define FIRST_POKES	60	/* a poke needs a moment with no set at all */
#define I386_IOCTL	54
#define PICK(...)	({ const uint64_t from_[] = { __VA_ARGS__ }; \
			   from_[random_below(ARRAY_SIZE(from_))]; })

static int files[FILES];
static uint16_t family;
static bool has_i386, privileged;

/* Below 4 GB, for 32-bit calls, and followed by a page that faults. */
static __thread char *arena;
static __thread char *map;	/* the latest mapping of a set */
static __thread int netlink, scratch;

static uint64_t odd_number(void)
{
	return PICK(0, 1, 2, 7, 8, 31, 32, 33, 63, 64, 65, 1023, 1024, PAGE, PAGE + 1, 0xffff,
		    INT32_MAX, 1U << 31, UINT32_MAX, UINT64_MAX, 1ULL << random_below(64),
		    random_bits());
}

static void damage(void *object, size_t size)
{
	const size_t word = random_below(size / 4);

	if (one_in(2))
		((uint32_t *)object)[word] ^= 1U << random_below(32);
	else
		((uint32_t *)object)[word] = odd_number();
}

/* No bad pointer leads to memory that the fuzzer needs. */
static uint64_t pointer_to(const void *object)
{
	if (!one_in(24))
		return (uintptr_t)object;
	return PICK(0, 1, (uintptr_t)arena + ARENA - random_below(64), (uintptr_t)object + 1,
		    1ULL << 47, 1ULL << 63, -PAGE);
}

static int call(unsigned int request, uint64_t argument)
{
	const int fd = files[random_below(FILES)];
	long result = I386_IOCTL;

	if (!has_i386 || argument >> 32 || !one_in(8))
		return ioctl(fd, request, argument) < 0 ? -errno : 0;
	asm volatile("int $0x80" : "+a"(result) : "b"(fd), "c"(request), "d"(argument)
		     : "memory", "r8", "r9", "r10", "r11");
	return result < 0 ? (int)result : 0;
}

/* A zeroed request with its size, followed by enough zeros for a somewhat longer one. */
static void *request_of(size_t size)
{
	memset(arena, 0, size + 64);
	*(uint32_t *)arena = one_in(16) ? PICK(size + 8, size - 4, odd_number()) : size;
	return arena;
}

static void make_event(struct pmcshim_event *event, bool wild)
{
	struct subject model;

	subject_prepare(&model, KIND_THREAD);
	*event = model.event;
	if (one_in(4)) {
		*event = (struct pmcshim_event){ PMCSHIM_EVENT_SOFTWARE,
						 .on[0].config = random_below(6) };
	} else if (one_in(2)) {
		event_use_branches(event);
	} else if (wild) {
		event->on[0].config = PICK(0x3c, 0x76, 0x300, 0xff03, 0x1b7, 0x1bb, 0x12a, 0x1c6,
					   0x410, 0x510, 0x148, random_below(1 << 16));
		if (one_in(3))
			event->on[0].extra = PICK(0x10001, 0x4033, 0x11, odd_number());
		if (one_in(4))
			event->counters = 1ULL << PICK(0, 1, 2, 3, 32, 33, 34);
	}
	if (one_in(privileged ? 3 : 24))
		event->flags |= PMCSHIM_EVENT_KERNEL;
	if (wild && one_in(8))
		event->flags |= PMCSHIM_EVENT_GROUPED;
	if (wild && one_in(6))
		damage(event, sizeof(*event));
}

static unsigned int make_events(struct pmcshim_event *events)
{
	const unsigned int n = one_in(12) ? 1 + random_below(PMCSHIM_MAX_EVENTS) :
					    1 + random_below(3);

	for (unsigned int i = 0; i < n; i++)
		make_event(&events[i], one_in(n + 1));
	return n;
}

static void make_sampler(struct pmcshim_ioc_create *create, struct pmcshim_event *event)
{
	struct pmcshim_sampling *sampling = &create->sampling;

	create->flags = (create->flags & ~PMCSHIM_SET_MULTIPLEX) | PMCSHIM_SET_SAMPLE;
	create->nr_events = 1;
	sampling->flags = random_below(4);
	sampling->period = one_in(30) ? PMCSHIM_MIN_PERIOD : 50000 + random_below(900000);
	sampling->jitter = one_in(3) ? random_below(sampling->period) : 0;
	sampling->ring_pages = 1U << random_below(3);
	sampling->wakeup = one_in(3) ? odd_number() : 0;
	sampling->signal = one_in(6) ? SIGURG : 0;
	if (!one_in(3))
		return;
	*event = (struct pmcshim_event){ PICK(PMCSHIM_EVENT_IBS_OP, PMCSHIM_EVENT_IBS_FETCH),
					 .flags = event->flags | PMCSHIM_EVENT_USER };
	sampling->flags |= one_in(2) ? 1U << random_below(9) : 0;
}

static bool needs_privilege(const struct pmcshim_ioc_create *create,
			    const struct pmcshim_event *events)
{
	for (unsigned int i = 0; i < create->nr_events; i++)
		if (events[i].type != PMCSHIM_EVENT_SOFTWARE &&
		    (events[i].flags & PMCSHIM_EVENT_KERNEL))
			return true;
	return create->scope == PMCSHIM_SCOPE_CPUS || create->pid == getppid() ||
	       (create->flags & PMCSHIM_SET_ALLOW_REFUSED) ||
	       (create->sampling.flags & PMCSHIM_SAMPLE_PHYSICAL);
}

static int fuzz_create(void)
{
	struct pmcshim_ioc_create *create = request_of(sizeof(*create));
	struct pmcshim_event *events = (void *)(arena + PAGE);
	uint64_t *cpus = (void *)(arena + PAGE / 2);
	int err;

	create->flags = random_below(16);
	create->flags &= random_below(16);
	create->flags |= one_in(10) ? PMCSHIM_SET_ALLOW_REFUSED : 0;
	create->scope = PICK(PMCSHIM_SCOPE_THREAD, random_below(3));
	create->nr_events = make_events(events);
	create->event_size = sizeof(*events);
	create->reader_key = random_below(2);
	if (create->scope != PMCSHIM_SCOPE_CPUS)
		create->pid = (int)PICK(0, 0, 0, getpid(), getpid() + 1, getppid());
	else if (one_in(2))
		create->cpus_size = PICK(1, 8, 9, PMCSHIM_MAX_CPUS / 8);
	*cpus = one_in(8) ? odd_number() : 1 + random_below(3);
	if (one_in(3))
		make_sampler(create, events);
	while (one_in(3))
		damage(create, sizeof(*create));

	create->events = pointer_to(events);
	create->cpus = create->cpus_size ? pointer_to(cpus) : 0;
	if (create->sampling.signal && create->sampling.signal < NSIG)
		create->sampling.signal = SIGURG;
	/* Root may lock all of memory, and that would test the OOM killer. */
	if (privileged && create->sampling.ring_pages <= PMCSHIM_MAX_RING_PAGES)
		create->sampling.ring_pages %= 256;
	err = call(PMCSHIM_IOC_CREATE, pointer_to(create));
	if (!err && !privileged && create->event_size == sizeof(*events) &&
	    create->events == (uintptr_t)events && needs_privilege(create, events))
		return -ENOTRECOVERABLE;
	return err;
}

static int fuzz_read(void)
{
	struct pmcshim_ioc_read *request = request_of(sizeof(*request));

	request->nr_counts = PICK(PMCSHIM_MAX_EVENTS, PMCSHIM_MAX_EVENTS, random_below(4));
	request->cpu = one_in(4) ? (int)random_below(3) : -1;
	if (one_in(6))
		damage(request, sizeof(*request));
	request->counts = pointer_to(arena + PAGE);
	return call(PMCSHIM_IOC_READ, pointer_to(request));
}

static int fuzz_totals(void)
{
	return call(PMCSHIM_IOC_TOTALS, pointer_to(arena));
}

static int fuzz_stats(void)
{
	struct pmcshim_ioc_stats *stats = request_of(sizeof(*stats));

	stats->cpu = (int)random_below(4) - 1;
	if (one_in(4))
		damage(stats, sizeof(*stats));
	return call(PMCSHIM_IOC_STATS, pointer_to(stats));
}

static int fuzz_info(void)
{
	return call(PMCSHIM_IOC_INFO, pointer_to(request_of(sizeof(struct pmcshim_ioc_info))));
}

static int fuzz_poke(void)
{
	struct pmcshim_ioc_poke *poke = request_of(sizeof(*poke));

	poke->flags = random_below(2);
	poke->cpu = random_below(2);
	poke->counter = PICK(0, 3, 32, random_below(70));
	poke->value = odd_number();
	if (one_in(3))
		damage(poke, sizeof(*poke));
	return call(PMCSHIM_IOC_POKE, pointer_to(poke));
}

static int fuzz_control(void)
{
	if (one_in(4))
		return call(_IO(PMCSHIM_IOC_MAGIC, 0xc0 + random_below(0x40)) | random_bits() << 16,
			    pointer_to(arena));
	return call(one_in(20) ? PMCSHIM_IOC_DESTROY :
		    PICK(PMCSHIM_IOC_ENABLE, PMCSHIM_IOC_ENABLE, PMCSHIM_IOC_DISABLE),
		    one_in(8) ? odd_number() : 0);
}

/* dup3() closes the old file under the other thread, and the number never names anything else. */
static int fuzz_reopen(void)
{
	const int fd = open(PMCSHIM_DEVICE, (one_in(12) ? O_RDONLY : O_RDWR) | O_CLOEXEC);

	if (fd < 0 || dup3(fd, files[random_below(FILES)], O_CLOEXEC) < 0)
		return -errno;
	return close(fd);
}

static int fuzz_poll(void)
{
	struct pollfd wanted = { files[random_below(FILES)], POLLIN, 0 };

	return poll(&wanted, 1, 0) < 0 ? -errno : 0;
}

/* The kernel does the touching, so that a page that is not there is an errno. */
static void touch(size_t size)
{
	const uint64_t junk[2] = { odd_number(), odd_number() };
	const size_t at = PICK(offsetof(struct pmcshim_ring_page, tail), 0,
			       random_below(size - 16));

	if (pwrite(scratch, junk, sizeof(junk), 0) > 0 && pread(scratch, map + at, 16, 0) < 0)
		(void)!pwrite(scratch, map + at, 16, 0);
}

static int fuzz_forward(void)
{
	struct pmcshim_ioc_forward *forward = request_of(sizeof(*forward));

	forward->request = PICK(PMCSHIM_IOC_TOTALS, PMCSHIM_IOC_TOTALS, PMCSHIM_IOC_READ,
				PMCSHIM_IOC_ENABLE, PMCSHIM_IOC_DISABLE, PMCSHIM_IOC_FORWARD);
	forward->page = pointer_to(map);
	if (one_in(6))
		damage(forward, sizeof(*forward));
	forward->argument = one_in(2) ? pointer_to(arena + PAGE) : 0;
	return call(PMCSHIM_IOC_FORWARD, pointer_to(forward));
}

static int fuzz_mmap(void)
{
	static __thread size_t size;
	const bool ring = one_in(2);
	const size_t new_size = PAGE * (one_in(6) ? 1 + random_below(9) :
					ring ? 1 + (1U << random_below(3)) : 1);
	uint64_t offset = ring ? PMCSHIM_RING_OFFSET(random_below(3)) : 0;
	int protection = ring ? PROT_READ | PROT_WRITE : PROT_READ;
	char *moved;

	if (one_in(8))
		offset += odd_number() * PAGE;
	if (one_in(6))
		protection = (int)random_below(8);
	moved = mmap(NULL, new_size, protection, one_in(8) ? MAP_PRIVATE : MAP_SHARED,
		     files[random_below(FILES)], (off_t)offset);
	if (moved == MAP_FAILED)
		return -errno;
	/* The last mapping stays, to outlive its descriptor. */
	if (map)
		munmap(map, size);
	map = moved;
	size = new_size;

	if (one_in(4))
		mprotect(map, PICK(PAGE, size), (int)random_below(8));
	if (one_in(4))
		madvise(map, size, (int)PICK(MADV_DONTNEED, MADV_DOFORK, MADV_KEEPONFORK));
	if (one_in(4)) {
		const size_t resized = PICK(PAGE, size + PAGE);

		moved = mremap(map, size, resized, MREMAP_MAYMOVE);
		if (moved != MAP_FAILED) {
			map = moved;
			size = resized;
		}
	}
	touch(size);
	if (one_in(100)) {
		const pid_t child = fork();

		if (!child) {
			touch(size);
			_exit(0);
		}
		if (wait_for_child(child))
			return -ENOTRECOVERABLE;
	}
	return 0;
}

static struct nlmsghdr *message_for(uint16_t type, uint8_t command)
{
	struct nlmsghdr *message = (void *)arena;

	*message = (struct nlmsghdr){ NLMSG_LENGTH(GENL_HDRLEN), type, NLM_F_REQUEST | NLM_F_ACK,
				      0, 0 };
	*(struct genlmsghdr *)NLMSG_DATA(message) = (struct genlmsghdr){ command, 1, 0 };
	return message;
}

static void *add_attribute(struct nlmsghdr *message, uint16_t type, size_t size)
{
	struct nlattr *attribute = (void *)((char *)message + message->nlmsg_len);

	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	message->nlmsg_len += NLA_ALIGN(attribute->nla_len);
	return attribute + 1;
}

/* Every reply is there once send() returns, or follows each read of a dump. */
static int transact(const struct nlmsghdr *message, int reads)
{
	static __thread char replies[32 << 10] __attribute__((aligned(8)));
	ssize_t length;
	int err = 0;

	if (send(netlink, message, message->nlmsg_len, 0) < 0)
		return -errno;
	while (reads-- && (length = recv(netlink, replies, sizeof(replies), MSG_DONTWAIT)) > 0) {
		for (struct nlmsghdr *reply = (void *)replies; NLMSG_OK(reply, length);
		     reply = NLMSG_NEXT(reply, length)) {
			struct nlattr *first = NLMSG_DATA(reply) + GENL_HDRLEN;

			if (reply->nlmsg_type == NLMSG_ERROR)
				err = *(int *)NLMSG_DATA(reply);
			for (; reply->nlmsg_type == GENL_ID_CTRL && !family;
			     first = (void *)first + NLA_ALIGN(first->nla_len))
				if (first->nla_type == CTRL_ATTR_FAMILY_ID)
					family = *(uint16_t *)(first + 1);
		}
	}
	return err;
}

static int fuzz_netlink(void)
{
	const uint8_t command = one_in(2) ? PMCSHIM_CMD_VALIDATE : random_below(8);
	struct nlmsghdr *message = message_for(family, command);
	const bool dump = command == PMCSHIM_CMD_GET_SETS || command == PMCSHIM_CMD_GET_REGS;
	const bool abandon = one_in(50);
	int err;

	if (dump != one_in(12))
		message->nlmsg_flags |= NLM_F_DUMP;
	if (command == PMCSHIM_CMD_VALIDATE || one_in(8)) {
		size_t size;

		if (one_in(2))
			*(uint32_t *)add_attribute(message, PMCSHIM_A_FLAGS, 4) =
				one_in(6) ? odd_number() : PMCSHIM_SET_MULTIPLEX;
		size = make_events((void *)message + message->nlmsg_len + NLA_HDRLEN) *
		       sizeof(struct pmcshim_event);
		add_attribute(message, PMCSHIM_A_EVENTS, one_in(10) ? random_below(size) : size);
	}
	if (one_in(10))
		add_attribute(message, random_below(PMCSHIM_A_MAX + 3), random_below(24));
	/* The outer header stays whole, so that nothing reaches another family. */
	if (one_in(5))
		damage(NLMSG_DATA(message),
		       PICK(GENL_HDRLEN + 8, message->nlmsg_len - NLMSG_HDRLEN));
	err = transact(message, abandon ? 0 : -1);
	if (abandon) {
		close(netlink);
		netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	}
	if (!err && !abandon && !privileged && message->nlmsg_flags & NLM_F_DUMP &&
	    *(uint8_t *)NLMSG_DATA(message) == PMCSHIM_CMD_GET_REGS)
		return -ENOTRECOVERABLE;
	return err;
}

static const struct operation {
	const char *name;
	int (*run)(void);
	unsigned int weight;	/* out of 100 */
} operations[] = {
	{ "poke", fuzz_poke, 4 },
	{ "create", fuzz_create, 16 },
	{ "read", fuzz_read, 12 },
	{ "forward", fuzz_forward, 4 },
	{ "totals", fuzz_totals, 10 },
	{ "stats", fuzz_stats, 14 },
	{ "info", fuzz_info, 4 },
	{ "control", fuzz_control, 12 },
	{ "reopen", fuzz_reopen, 2 },
	{ "poll", fuzz_poll, 4 },
	{ "mmap", fuzz_mmap, 10 },
	{ "netlink", fuzz_netlink, 8 },
};

static struct {
	unsigned long accepted[ARRAY_SIZE(operations)], refused[ARRAY_SIZE(operations)];
	unsigned long surprises;
} *score;

/* ENOTRECOVERABLE is the fuzzer's own word for a call that should have been refused. */
static bool is_documented(int err)
{
	static const int errors[] = {
		0, EINVAL, E2BIG, EFAULT, ENOENT, EEXIST, ERANGE, ENOTTY, EBUSY, ENOSPC, EACCES,
		EPERM, ESRCH, ENODEV, ENOMEM, EMFILE, EOPNOTSUPP, EIO, EOVERFLOW, EBADF,
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (err == -errors[i])
			return true;
	return false;
}

static bool equip_thread(void)
{
	arena = mmap(NULL, ARENA + PAGE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	scratch = memfd_create("scratch", MFD_CLOEXEC);
	return arena != MAP_FAILED && !mprotect(arena + ARENA, PAGE, PROT_NONE) && netlink >= 0 &&
	       scratch >= 0;
}

static void *fuzz_thread(void *stream)
{
	if (!equip_thread())
		_exit(1);
	random_start(*(uint64_t *)stream);
	for (int i = 0; i < BATCH; i++) {
		unsigned int ticket = i < FIRST_POKES ? 0 : random_below(100), n = 0;
		int err;

		while (ticket >= operations[n].weight)
			ticket -= operations[n++].weight;
		err = operations[n].run();
		__atomic_fetch_add(err ? &score->refused[n] : &score->accepted[n], 1,
				   __ATOMIC_RELAXED);
		if (!is_documented(err) && score->surprises++ < 20)
			fprintf(stderr, "# stream %lu, call %d, %s: %s\n", *(uint64_t *)stream, i,
				operations[n].name, strerror(-err));
	}
	return NULL;
}

/* Its files are left for the kernel to close. */
static void fuzz_process(uint64_t batch)
{
	pthread_t threads[THREADS];
	uint64_t streams[THREADS];

	privileged = batch % 2 == 0;
	if (!privileged && !become_user(ALICE, 0))
		_exit(1);
	for (int i = 0; i < FILES; i++)
		files[i] = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);
	for (int i = 0; i < THREADS; i++) {
		streams[i] = batch * THREADS + i;
		if (pthread_create(&threads[i], NULL, fuzz_thread, &streams[i]))
			_exit(1);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	_exit(0);
}

static bool kernel_takes_i386_calls(void)
{
	const pid_t child = fork();

	if (!child) {
		has_i386 = true;
		for (int i = 0; i < 100; i++)
			call(PMCSHIM_IOC_ENABLE, 0);
		_exit(0);
	}
	return !wait_for_child(child);
}

FIXTURE(fuzz) {
	struct invariants invariants;
};

FIXTURE_SETUP(fuzz)
{
	struct nlmsghdr *message;

	if (!on_rig())
		SKIP(return, "needs the rig");
	score = shared_memory(sizeof(*score));
	ASSERT_TRUE(invariants_begin(&self->invariants));
	ASSERT_TRUE(equip_thread());
	message = message_for(GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	memcpy(add_attribute(message, CTRL_ATTR_FAMILY_NAME, sizeof(PMCSHIM_GENL_NAME)),
	       PMCSHIM_GENL_NAME, sizeof(PMCSHIM_GENL_NAME));
	ASSERT_EQ(0, transact(message, -1));
	ASSERT_NE(0, family);
	random_start(0);
	memset(files, -1, sizeof(files));
	has_i386 = kernel_takes_i386_calls();
}

FIXTURE_TEARDOWN(fuzz)
{
}

TEST_F_TIMEOUT(fuzz, calls, STRESS_SECONDS)
{
	const unsigned long batches = stress_size(1000000 / (THREADS * BATCH));

	for (unsigned long batch = 0; batch < batches; batch++) {
		/*
		 * Without the honest set beside the fuzzer, the slots come and go. The first such
		 * batch is a privileged one, since a short run has no other chance of a poke.
		 */
		const bool watched = batch % 5 != 2;
		enum outcome outcome = OUTCOME_RIGHT;
		struct subject bystander;
		pid_t child;

		if (watched)
			ASSERT_EQ(0, subject_open(&bystander, KIND_THREAD, 0));
		child = fork();
		if (!child)
			fuzz_process(batch);
		ASSERT_EQ(0, wait_for_child(child));
		if (watched) {
			subject_work(&bystander, SUBJECT_ROUNDS);
			outcome = subject_judge(&bystander);
			EXPECT_EQ(OUTCOME_RIGHT, outcome);
			subject_close(&bystander);
		}
		EXPECT_TRUE(invariants_hold(&self->invariants, outcome))
			TH_LOG("after batch %lu", batch);
		if (batch % 20 == 19)
			TH_LOG("%lu calls", (batch + 1) * THREADS * BATCH);
	}
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		TH_LOG("%s: %lu accepted, %lu refused", operations[i].name, score->accepted[i],
		       score->refused[i]);
		EXPECT_LT(0, score->accepted[i]);
	}
	EXPECT_EQ(0, score->surprises);
}

TEST_HARNESS_MAIN
