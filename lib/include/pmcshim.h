/* SPDX-License-Identifier: MIT */
/*
 * libpmcshim: hardware event counts that are right, flagged, or an error.
 *
 * Functions return 0 or a negative errno unless noted. They never print or exit.
 */
#ifndef PMCSHIM_H
#define PMCSHIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pmcshim_set;

struct pmcshim_error {
	int code;		/* the negative errno that the call returned */
	int event;		/* index of the event at fault, or -1 */
	int reason;		/* enum pmcshim_reason of <linux/pmcshim.h>, or 0 */
	int reserved;
	char message[1008];	/* for a person: the cause and the fix */
};

enum pmcshim_backend {
	PMCSHIM_BACKEND_AUTO,
	PMCSHIM_BACKEND_MODULE,
	PMCSHIM_BACKEND_PERF,
};

enum pmcshim_target {
	PMCSHIM_TARGET_THREAD,	/* @pid; 0 is the caller */
	PMCSHIM_TARGET_PROCESS,	/* every thread of @pid; 0 is the caller's process */
	PMCSHIM_TARGET_CPUS,	/* @cpus */
	PMCSHIM_TARGET_CGROUP,	/* on @cpus, the cgroup whose open directory is @pid */
};

#define PMCSHIM_OPEN_DISABLED		(1U << 0)	/* wait for pmcshim_enable() */
#define PMCSHIM_OPEN_ON_EXEC		(1U << 1)	/* count from the target's next exec */
#define PMCSHIM_OPEN_CHILDREN		(1U << 2)	/* and what the target starts */
#define PMCSHIM_OPEN_MULTIPLEX		(1U << 3)
#define PMCSHIM_OPEN_NO_SPLIT		(1U << 4)	/* one counter for each named event */
#define PMCSHIM_OPEN_NO_RDPMC		(1U << 5)
#define PMCSHIM_OPEN_USER_DEFAULT	(1U << 6)	/* no modifier means :u */
#define PMCSHIM_OPEN_ALLOW_REFUSED	(1U << 7)	/* needs CAP_SYS_RAWIO and the module */
#define PMCSHIM_OPEN_ANY_COUNTER	(1U << 8)	/* ignore counters that spellings name */
#define PMCSHIM_OPEN_TENDED		(1U << 9)	/* the caller will call pmcshim_tend() */

#define PMCSHIM_MAX_SPELLING	1024	/* bytes in one event of a list */
#define PMCSHIM_MAX_PARTS	16	/* counters behind one event */

/* Zero is the default of every field but @size. */
struct pmcshim_options {
	uint32_t size;		/* sizeof(struct pmcshim_options) */
	uint32_t flags;		/* PMCSHIM_OPEN_* */
	uint32_t backend;	/* enum pmcshim_backend */
	uint32_t target;	/* enum pmcshim_target */
	int32_t pid;
	uint32_t reserved;
	const char *cpus;	/* a list such as "0,2-3"; NULL is every CPU */
};

/*
 * Why a value is not exact. pmcshim_read() returns these, ORed over the events. Later versions
 * add bits: those below 16 are the module's, and the rest the library's.
 */
#define PMCSHIM_SCALED		(1 << 0)	/* multiplexed: an estimate */
#define PMCSHIM_PARTIAL		(1 << 1)	/* a core type lacks the event */
#define PMCSHIM_HIDDEN		(1 << 2)	/* paused beside an unprivileged RDPMC user */
#define PMCSHIM_DISTURBED	(1 << 3)	/* someone else wrote to the PMU */
#define PMCSHIM_DETACHED	(1 << 4)	/* left a thread at a privileged exec */
#define PMCSHIM_MISSED_CHILD	(1 << 5)	/* a thread may have gone uncounted */
#define PMCSHIM_INTERRUPTED	(1 << 6)	/* a counted CPU went offline or slept */
#define PMCSHIM_THROTTLED	(1 << 7)	/* sampling only */
#define PMCSHIM_NOT_COUNTED	(1 << 16)	/* never had a counter: the value means nothing */
#define PMCSHIM_NEGATIVE	(1 << 17)	/* a difference of counters has fallen */
#define PMCSHIM_COARSE		(1 << 18)	/* reports only: a package event that is rough */
#define PMCSHIM_LOSS_UNKNOWN	(1 << 19)	/* sampling only: the number lost may be wrong */

struct pmcshim_value {
	uint64_t value;		/* scaled if PMCSHIM_SCALED */
	uint64_t raw;		/* as counted */
	uint64_t time_enabled;	/* nanoseconds */
	uint64_t time_running;
	uint32_t flags;
	uint32_t reserved;
};

#define PMCSHIM_MODE_USER	(1U << 0)
#define PMCSHIM_MODE_KERNEL	(1U << 1)

#define PMCSHIM_TRAIT_UNLISTED	(1U << 0)	/* the vendor does not list the encoding */
#define PMCSHIM_TRAIT_SOFTWARE	(1U << 1)
#define PMCSHIM_TRAIT_NANOSECONDS (1U << 2)
#define PMCSHIM_TRAIT_SPLIT	(1U << 3)	/* unit masks on several counters, summed */
#define PMCSHIM_TRAIT_PACKAGE	(1U << 4)	/* of the whole processor, whatever the target */
#define PMCSHIM_TRAIT_NANOJOULES (1U << 5)
#define PMCSHIM_TRAIT_BYTES	(1U << 6)

/* Counting starts at once. @options and @err may be NULL. */
int pmcshim_open(struct pmcshim_set **set, const char *events,
		 const struct pmcshim_options *options, struct pmcshim_error *err);
/* In a forked child this frees the child's copy, and leaves the parent's set counting. */
void pmcshim_close(struct pmcshim_set *set);
int pmcshim_enable(struct pmcshim_set *set);
int pmcshim_disable(struct pmcshim_set *set);
/*
 * Do the housekeeping that a read would, without touching the counters. Returns the milliseconds
 * after which to call it again, or -1 if the set has none.
 */
int pmcshim_tend(struct pmcshim_set *set);

/*
 * Store one total for each event; @n is the room in @values. Returns 0 if all are exact,
 * positive flags, or a negative errno: -ERANGE for too little room, -EBADF in a forked child.
 * Async-signal-safe, and leaves errno alone. Fastest when @n is a constant and equals the
 * number of events.
 */
int pmcshim_read(struct pmcshim_set *set, uint64_t *values, size_t n);

/* The same, after all earlier instructions have finished and before any later one starts. */
int pmcshim_read_ordered(struct pmcshim_set *set, uint64_t *values, size_t n);

/* With each event's flags and times. @cpu is -1, or one CPU of a CPU set. */
int pmcshim_read_values(struct pmcshim_set *set, int cpu, struct pmcshim_value *values, size_t n);

/* The counters that event @index is made of; returns their number, or a negative errno. */
int pmcshim_read_parts(struct pmcshim_set *set, size_t index, struct pmcshim_value *parts,
		       size_t n);

size_t pmcshim_nr_events(const struct pmcshim_set *set);
const char *pmcshim_event_name(const struct pmcshim_set *set, size_t index);	/* as typed */
unsigned int pmcshim_event_modes(const struct pmcshim_set *set, size_t index);
unsigned int pmcshim_event_traits(const struct pmcshim_set *set, size_t index);
const char *pmcshim_part_name(const struct pmcshim_set *set, size_t index, size_t part);
int pmcshim_part_weight(const struct pmcshim_set *set, size_t index, size_t part);

enum pmcshim_backend pmcshim_backend(const struct pmcshim_set *set);
/* If `auto` passed over the module: why, and how to get it. Else NULL. */
const char *pmcshim_backend_note(const struct pmcshim_set *set);
/* Not 0 if the owner's reads take no system call. */
int pmcshim_uses_rdpmc(const struct pmcshim_set *set);

/* A word for the gravest of @flags, such as "scaled"; "ok" for none. */
const char *pmcshim_status_name(unsigned int flags);
const char *pmcshim_version(void);

/*
 * The rest is the inline form of the two reads, and is not for direct use. Define
 * PMCSHIM_NO_INLINE to call the library instead.
 */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(PMCSHIM_NO_INLINE)

#define PMCSHIM_INLINE		__attribute__((__always_inline__, __unused__))
#define PMCSHIM_GATES		32

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

/* What a set points at: the start of the kernel ABI's struct pmcshim_page. */
struct pmcshim_inline_page {
	uint64_t gate[PMCSHIM_GATES];
	struct {
		uint64_t offset;
		uint32_t index;
		uint32_t reserved;
	} event[PMCSHIM_GATES];
};

/* Unique to a thread that has opened a set. In any other thread, it opens no gate. */
extern __thread uint32_t pmcshim_thread_key __attribute__((__tls_model__("initial-exec")));

/* Returns 0 if the total is negative, as it is once someone else has cleared the counter. */
PMCSHIM_INLINE
static inline int pmcshim_inline_event(const struct pmcshim_inline_page *page, uint64_t *values,
				       size_t i)
{
	uint64_t low, high, total;

	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(page->event[i].index)
			     : "memory");
	total = (high << 32 | low) + page->event[i].offset;
	if (__builtin_expect((int64_t)total < 0, 0))
		return 0;
	values[i] = total;
	return 1;
}

/*
 * Returns 0 unless @values now holds one snapshot. The module rewrites the gate, on this CPU,
 * whenever it changes an index or an offset, so compiler barriers order the loads.
 */
PMCSHIM_INLINE
static inline int pmcshim_inline_try(const void *set, uint32_t key, uint64_t *values, size_t n)
{
	const struct pmcshim_inline_page *page = (const struct pmcshim_inline_page *)set;
	uint64_t gate;
	size_t i;

	if (__builtin_expect(n - 1 >= PMCSHIM_GATES, 0))
		return 0;
	gate = __atomic_load_n(&page->gate[n - 1], __ATOMIC_RELAXED);
	if (__builtin_expect((uint32_t)gate != key, 0))
		return 0;
	__asm__ __volatile__("" : : : "memory");

	/* Written out, because -O2 would keep the loop. */
	if (__builtin_constant_p(n) && n <= 8) {
		if (!pmcshim_inline_event(page, values, 0) ||
		    (n > 1 && !pmcshim_inline_event(page, values, 1)) ||
		    (n > 2 && !pmcshim_inline_event(page, values, 2)) ||
		    (n > 3 && !pmcshim_inline_event(page, values, 3)) ||
		    (n > 4 && !pmcshim_inline_event(page, values, 4)) ||
		    (n > 5 && !pmcshim_inline_event(page, values, 5)) ||
		    (n > 6 && !pmcshim_inline_event(page, values, 6)) ||
		    (n > 7 && !pmcshim_inline_event(page, values, 7)))
			return 0;
	} else {
		for (i = 0; i < n; i++)
			if (!pmcshim_inline_event(page, values, i))
				return 0;
	}

	__asm__ __volatile__("" : : : "memory");
	return page->gate[n - 1] == gate;
}

PMCSHIM_INLINE
static inline int pmcshim_inline_read(struct pmcshim_set *set, uint64_t *values, size_t n)
{
	if (__builtin_expect(pmcshim_inline_try(set, pmcshim_thread_key, values, n), 1))
		return 0;
	return pmcshim_read(set, values, n);
}

PMCSHIM_INLINE
static inline int pmcshim_inline_ordered(struct pmcshim_set *set, uint64_t *values, size_t n)
{
	int status;

	__asm__ __volatile__("lfence" : : : "memory");
	status = pmcshim_inline_read(set, values, n);
	__asm__ __volatile__("lfence" : : : "memory");
	return status;
}

#ifdef __cplusplus
#pragma GCC diagnostic pop
#endif

#define pmcshim_read(...)		pmcshim_inline_read(__VA_ARGS__)
#define pmcshim_read_ordered(...)	pmcshim_inline_ordered(__VA_ARGS__)

#endif

#ifdef __cplusplus
}
#endif

#endif
