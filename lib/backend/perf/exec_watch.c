// SPDX-License-Identifier: MIT
/*
 * An exec that leaves a task undumpable ends its perf events as an exit would, and their counts
 * do not show it. The side band does: begin_new_exec() writes a COMM record, and then either ends
 * the events, with an EXIT record, or goes on to map the program, with an MMAP record. An exec
 * that fails between the two looks like the first, so it is flagged too.
 *
 * A ring takes records from one CPU or from one thread. To follow new threads, each must therefore
 * inherit an event for every CPU, unless we may watch the CPUs themselves and pick the target's
 * records out of everyone's.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "backend/perf/exec_watch.h"
#include "backend/perf/groups.h"
#include "base/error.h"
#include "base/mapping.h"

#define MOST_PAGES	32
#define FEWEST_PAGES	2
/* An MMAP record with the longest path, and a LOST record before it. */
#define LONGEST_WRITE	(4096 + 128)
#define PID_LIMIT	(4 << 20)	/* the kernel's PID_MAX_LIMIT */

struct pmcshim_exec_ring {
	struct perf_event_mmap_page *page;
	int cpu;			/* -1 if it follows the one thread */
	uint64_t head, tail;		/* during a drain */
};

/* Every record ends with this. */
struct origin {
	uint32_t pid, tid;
	uint64_t time;
};

struct record {
	struct perf_event_header header;
	uint32_t subject;		/* a pid; in a FORK record, the new task's */
	struct origin origin;
};

/* The caller's own exec closes the events anyway. */
static bool can_be_left(const struct pmcshim_request *request)
{
	if (request->target == PMCSHIM_TARGET_CPUS)
		return false;
	return request->flags & PMCSHIM_OPEN_CHILDREN ||
	       (request->pid && tgkill(getpid(), request->pid, 0));
}

/* One ring for each of @cpus, or a single one if that is NULL. */
static int plan_rings(struct pmcshim_exec_watch *watch, const struct pmcshim_cpus *cpus,
		      int nr_threads, struct pmcshim_error *err)
{
	int cpu = -1;

	watch->nr_rings = cpus ? pmcshim_cpus_count(cpus) : 1;
	watch->rings = calloc(watch->nr_rings, sizeof(*watch->rings));
	watch->fds = calloc((size_t)nr_threads * watch->nr_rings, sizeof(*watch->fds));
	if (!watch->rings || !watch->fds)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		if (cpus)
			cpu = pmcshim_cpus_next(cpus, cpu);
		watch->rings[i].cpu = cpu;
	}
	return 0;
}

static void close_from(struct pmcshim_exec_watch *watch, unsigned int first)
{
	while (watch->nr_fds > first)
		pmcshim_fd_close(&watch->fds[--watch->nr_fds]);
}

/* A thread that has ended is passed over: the caller finds that out for itself. */
static int add_thread(struct pmcshim_exec_watch *watch, const struct perf_event_attr *attr, int tid)
{
	unsigned int first = watch->nr_fds;

	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		int ret = pmcshim_perf_keep(&watch->fds[watch->nr_fds], attr, tid,
					    watch->rings[i].cpu, -1, 0);

		if (ret) {
			close_from(watch, first);
			return ret == -ESRCH ? 0 : ret;
		}
		watch->nr_fds++;
	}
	return 0;
}

static void unmap_rings(struct pmcshim_exec_watch *watch, unsigned int n, size_t size)
{
	while (n--)
		munmap(watch->rings[n].page, PMCSHIM_PAGE_SIZE + size);
}

/* The first thread's events own the rings. */
static void map_rings(struct pmcshim_exec_watch *watch, size_t size)
{
	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		watch->rings[i].page = mmap(NULL, PMCSHIM_PAGE_SIZE + size, PROT_READ | PROT_WRITE,
					    MAP_SHARED, watch->fds[i].number, 0);
		if (watch->rings[i].page == MAP_FAILED) {
			unmap_rings(watch, i, size);
			return;
		}
	}
	watch->ring_size = size;
}

/* With no memory left to lock, a flagged count is of more use than none. */
static void connect_rings(struct pmcshim_exec_watch *watch)
{
	bool whole;

	for (size_t pages = MOST_PAGES; pages >= FEWEST_PAGES && !watch->ring_size; pages /= 2)
		map_rings(watch, pages * PMCSHIM_PAGE_SIZE);
	whole = watch->ring_size;
	for (unsigned int i = watch->nr_rings, ring = 0; whole && i < watch->nr_fds; i++) {
		whole = !ioctl(watch->fds[i].number, PERF_EVENT_IOC_SET_OUTPUT,
			       watch->fds[ring].number);
		ring = ring + 1 < watch->nr_rings ? ring + 1 : 0;
	}
	if (!whole)
		watch->flags |= PMCSHIM_MISSED_CHILD;
}

static bool in_family(const struct pmcshim_exec_watch *watch, uint32_t pid)
{
	return pid < PID_LIMIT && watch->family[pid / 8] >> pid % 8 & 1;
}

static void set_in_family(struct pmcshim_exec_watch *watch, uint32_t pid, bool in)
{
	if (in_family(watch, pid) != in && pid < PID_LIMIT)
		watch->family[pid / 8] ^= 1 << pid % 8;
}

/*
 * Other people's programs fill the rings of whole CPUs too, so someone must keep emptying them.
 * And the family is one of processes: a thread stands for its own only from an exec on.
 */
static bool can_watch_cpus(const struct pmcshim_request *request)
{
	if (!(request->flags & PMCSHIM_OPEN_TENDED) || !pmcshim_perf_inherits(request))
		return false;
	return request->target == PMCSHIM_TARGET_PROCESS ||
	       (request->flags & PMCSHIM_OPEN_ON_EXEC && !tgkill(request->pid, request->pid, 0));
}

static bool watch_cpus(struct pmcshim_exec_watch *watch, struct perf_event_attr attr,
		       const int *threads, int nr_threads)
{
	struct pmcshim_cpus online;

	pmcshim_perf_disinherit(&attr);
	watch->online = pmcshim_cpus_online_hash();
	if (pmcshim_cpus_online(&online, NULL) || plan_rings(watch, &online, 1, NULL) ||
	    add_thread(watch, &attr, -1))
		return false;
	watch->family = calloc(PID_LIMIT / 8, 1);
	for (int i = 0; watch->family && i < nr_threads; i++)
		set_in_family(watch, threads[i], true);
	return watch->family;
}

static int watch_threads(struct pmcshim_exec_watch *watch, const struct pmcshim_perf_slot *slot,
			 const struct pmcshim_request *request, const int *threads, int nr_threads,
			 struct pmcshim_error *err)
{
	const bool inherit = slot->attr.inherit;
	struct pmcshim_cpus present;
	int ret;

	/* An offline CPU gets a ring too, since it may come online. */
	ret = inherit ? pmcshim_cpus_load(&present, "/sys/devices/system/cpu/present", err) : 0;
	ret = ret ?: plan_rings(watch, inherit ? &present : NULL, nr_threads, err);
	if (ret)
		return ret;
	for (int i = 0; i < nr_threads && !ret; i++)
		ret = add_thread(watch, &slot->attr, threads[i]);
	return ret ? pmcshim_perf_explain(ret, slot, false, NULL, request, err) : 0;
}

int pmcshim_exec_watch_open(struct pmcshim_exec_watch *watch, const struct pmcshim_request *request,
			    const int *threads, int nr_threads, struct pmcshim_error *err)
{
	struct pmcshim_perf_slot slot = {
		.attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = PERF_ATTR_SIZE_VER3,
			.config = PERF_COUNT_SW_DUMMY,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.exclude_kernel = 1,
			.mmap = 1,
			.comm = 1,
			.task = 1,
			.sample_id_all = 1,
			.use_clockid = 1,
			.clockid = CLOCK_MONOTONIC,
		},
		.event = -1,
	};
	int ret;

	*watch = (struct pmcshim_exec_watch){ .drain_lock = PTHREAD_MUTEX_INITIALIZER };
	if (!nr_threads || !can_be_left(request))
		return 0;
	pmcshim_perf_inherit(&slot.attr, request);
	if (!can_watch_cpus(request) || !watch_cpus(watch, slot.attr, threads, nr_threads)) {
		pmcshim_exec_watch_close(watch, false);
		ret = watch_threads(watch, &slot, request, threads, nr_threads, err);
		if (ret)
			return ret;
	}
	watch->children = request->flags & PMCSHIM_OPEN_CHILDREN;
	if (watch->nr_fds)
		connect_rings(watch);
	return 0;
}

void pmcshim_exec_watch_close(struct pmcshim_exec_watch *watch, bool inherited)
{
	if (watch->ring_size && !inherited)
		unmap_rings(watch, watch->nr_rings, watch->ring_size);
	close_from(watch, 0);
	free(watch->fds);
	free(watch->rings);
	free(watch->family);
	*watch = (struct pmcshim_exec_watch){ .drain_lock = PTHREAD_MUTEX_INITIALIZER };
}

/* Pairs with the kernel's release of the head, once a record is whole. */
static uint64_t load_head(const struct pmcshim_exec_ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static struct record record_at(const struct pmcshim_exec_watch *watch,
			       const struct pmcshim_exec_ring *ring, uint64_t at)
{
	struct record record;

	pmcshim_ring_copy(ring->page, watch->ring_size, at, &record, offsetof(struct record, origin));
	pmcshim_ring_copy(ring->page, watch->ring_size,
			  at + record.header.size - sizeof(record.origin), &record.origin,
			  sizeof(record.origin));
	return record;
}

static uint64_t latest_time(const struct pmcshim_exec_watch *watch)
{
	uint64_t latest = 0;

	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		const struct pmcshim_exec_ring *ring = &watch->rings[i];

		for (uint64_t at = ring->tail, head = load_head(ring); at < head;) {
			struct record record = record_at(watch, ring, at);

			if (record.origin.time > latest)
				latest = record.origin.time;
			at += record.header.size;
		}
	}
	return latest;
}

/* Take the earliest record of all the rings, unless it is later than @limit. */
static bool take_earliest(struct pmcshim_exec_watch *watch, uint64_t limit, struct record *earliest)
{
	struct pmcshim_exec_ring *source = NULL;

	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		struct pmcshim_exec_ring *ring = &watch->rings[i];
		struct record record;

		if (ring->tail == ring->head)
			continue;
		record = record_at(watch, ring, ring->tail);
		if (record.origin.time <= limit) {
			limit = record.origin.time;
			*earliest = record;
			source = ring;
		}
	}
	if (source)
		source->tail += earliest->header.size;
	return source;
}

static bool forget_exec(struct pmcshim_exec_watch *watch, uint32_t tid)
{
	for (unsigned int i = 0; i < watch->nr_execs; i++) {
		if (watch->execs[i] == tid) {
			watch->execs[i] = watch->execs[--watch->nr_execs];
			return true;
		}
	}
	return false;
}

static unsigned int follow(struct pmcshim_exec_watch *watch, const struct record *record)
{
	const struct perf_event_header *header = &record->header;

	if (watch->family) {
		const bool ours = in_family(watch, record->origin.pid);

		/* A stranger's child may take a pid that was ours. */
		if (header->type == PERF_RECORD_FORK && record->subject != record->origin.pid)
			set_in_family(watch, record->subject, ours && watch->children);
		if (!ours)
			return 0;
	}
	if (header->type == PERF_RECORD_EXIT)
		return forget_exec(watch, record->origin.tid) ? PMCSHIM_DETACHED : 0;
	if (header->type == PERF_RECORD_MMAP)
		forget_exec(watch, record->origin.tid);
	if (header->type != PERF_RECORD_COMM || !(header->misc & PERF_RECORD_MISC_COMM_EXEC))
		return 0;
	if (watch->nr_execs == PMCSHIM_MAX_EXECS)
		return PMCSHIM_MISSED_CHILD;
	watch->execs[watch->nr_execs++] = record->origin.tid;
	return 0;
}

/*
 * A thread that moves between CPUs leaves its records in several rings. The heads are loaded
 * after @limit has passed, so a record up to that time comes with all of its thread's earlier ones.
 */
static void drain(struct pmcshim_exec_watch *watch)
{
	uint64_t limit = latest_time(watch);
	unsigned int found = 0, missed = 0;
	struct record record = {};

	for (unsigned int i = 0; i < watch->nr_rings; i++)
		watch->rings[i].head = load_head(&watch->rings[i]);
	while (take_earliest(watch, limit, &record))
		found |= follow(watch, &record);

	/* The kernel tells of a loss only with the next record, which may never come. */
	for (unsigned int i = 0; i < watch->nr_rings; i++) {
		struct pmcshim_exec_ring *ring = &watch->rings[i];
		uint64_t old = __atomic_exchange_n(&ring->page->data_tail, ring->tail,
						   __ATOMIC_SEQ_CST);

		if (load_head(ring) - old > watch->ring_size - LONGEST_WRITE)
			missed = PMCSHIM_MISSED_CHILD;
	}
	/* Once an MMAP record may have been lost, an ordinary exit looks the same. */
	if (!(watch->flags & PMCSHIM_MISSED_CHILD))
		watch->flags |= missed ?: found;
}

unsigned int pmcshim_exec_watch_drain(struct pmcshim_exec_watch *watch)
{
	unsigned int flags;
	sigset_t all, old;

	if (!watch->ring_size)
		return watch->flags;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	pthread_mutex_lock(&watch->drain_lock);
	drain(watch);
	flags = watch->flags;
	pthread_mutex_unlock(&watch->drain_lock);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return flags;
}

unsigned int pmcshim_exec_watch_flags(struct pmcshim_exec_watch *watch)
{
	bool whole = !watch->family || watch->online == pmcshim_cpus_online_hash();

	for (unsigned int i = 0; watch->family && i < watch->nr_fds && whole; i++)
		whole = !pmcshim_perf_has_stopped(&watch->fds[i]);
	return pmcshim_exec_watch_drain(watch) | (whole ? 0 : PMCSHIM_MISSED_CHILD);
}
