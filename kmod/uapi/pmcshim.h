/* SPDX-License-Identifier: (GPL-2.0-only WITH Linux-syscall-note) OR MIT */
/*
 * The pmcshim kernel ABI.
 *
 * Sets
 * ====
 *
 * An open file of /dev/pmcshim owns at most one set: a list of events and a
 * target, given to PMCSHIM_IOC_CREATE. The set ends at PMCSHIM_IOC_DESTROY or
 * when the last descriptor and mapping of the file are gone. After DESTROY its
 * totals and rings stay readable, ENABLE and DISABLE give ENOENT, and the file
 * takes no other set.
 *
 * An exact set keeps its counters for life, enabled or not, and is refused with
 * EBUSY if they cannot be promised. A PMCSHIM_SET_MULTIPLEX set takes turns on
 * what the exact sets leave. The counters are borrowed from perf; if it takes
 * one back, the counts are flagged PMCSHIM_COUNT_MULTIPLEXED. Counting events
 * with equal encodings and modes share a counter, within a set and between sets.
 *
 * A set that lacks PMCSHIM_SET_SAMPLE counts. Totals are 64 bits wide and come
 * from PMCSHIM_IOC_READ, PMCSHIM_IOC_TOTALS or the counter page. A set that has
 * it holds one event, and writes records to a ring on each CPU. Unless that event
 * is IBS, PMCSHIM_IOC_READ gives its total too. There PMCSHIM_COUNT_THROTTLED is
 * set only if the count has paused, and not just the samples.
 *
 * Whoever can open the device may watch the user mode of their own threads and
 * descendants. Kernel mode, CPUs, other processes and physical addresses need
 * CAP_PERFMON. Capabilities are checked once, at PMCSHIM_IOC_CREATE.
 *
 * Growth
 * ======
 *
 * Every ioctl struct starts with its size, and the request numbers hold no
 * size. The sizes of version 1 will always be accepted. A longer struct than the
 * module knows is accepted if the excess is zero, else E2BIG; that holds for INFO
 * and STATS too, which write back the size that they filled. Unknown flags and
 * non-zero reserved fields are EINVAL. An array without a stride, in an ioctl or
 * on netlink, has the structs of version 1 for ever.
 *
 * Readers must skip unknown record types and attributes, and treat an unknown
 * PMCSHIM_COUNT_* bit as a flag on the value. The layout is the same for 32-bit
 * callers, which need mmap64() and atomic access to a ring's head and tail.
 *
 * Mappings
 * ========
 *
 *   offset 0                         struct pmcshim_page, read-only, one page
 *   offset PMCSHIM_RING_OFFSET(cpu)  struct pmcshim_ring_page, then the data
 *                                    pages; shared and writable. ENODEV if the
 *                                    set has no ring for that CPU. A ring is
 *                                    mapped whole, and fork does not copy it
 *
 * poll() gives EPOLLIN while any ring holds its wake-up amount, and EPOLLHUP
 * once the set has ended or every thread of a thread set has gone.
 */
#ifndef _UAPI_PMCSHIM_H
#define _UAPI_PMCSHIM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMCSHIM_DEVICE			"/dev/pmcshim"
#define PMCSHIM_ABI_VERSION		1

#define PMCSHIM_MAX_CORE_TYPES		4
#define PMCSHIM_MAX_EVENTS		64	/* in one set */
#define PMCSHIM_MAX_SETS_PER_TARGET	32	/* on one thread or CPU */
#define PMCSHIM_MAX_CPUS		8192

/* A counter's number: general counters from 0, fixed counters from here. */
#define PMCSHIM_FIXED_BASE		32

/* ---- The machine ---- */

enum pmcshim_vendor {
	PMCSHIM_VENDOR_INTEL = 1,
	PMCSHIM_VENDOR_AMD = 2,
};

#define PMCSHIM_FEATURE_HYBRID		(1U << 0)
#define PMCSHIM_FEATURE_GLOBAL_CTRL	(1U << 1)	/* perfmon v2, or AMD PerfMonV2 */
#define PMCSHIM_FEATURE_FULL_WRITES	(1U << 2)	/* counters take all their bits */
#define PMCSHIM_FEATURE_CORE_BANK	(1U << 3)	/* AMD: the MSRs at 0xc0010200 */
#define PMCSHIM_FEATURE_UMASK2		(1U << 4)	/* selector bits 47:40 */
#define PMCSHIM_FEATURE_EQ		(1U << 5)	/* selector bit 36 */
#define PMCSHIM_FEATURE_TSX		(1U << 6)	/* selector bits 33:32 */
#define PMCSHIM_FEATURE_SMT		(1U << 7)	/* cores run more than one thread */
#define PMCSHIM_FEATURE_HYPERVISOR	(1U << 8)
#define PMCSHIM_FEATURE_TSX_COUNTER3	(1U << 9)	/* TSX may use general counter 3 */

/* Bits of CPUID 0x8000001b EAX. */
#define PMCSHIM_IBS_CAP_VALID		(1U << 0)
#define PMCSHIM_IBS_CAP_FETCH		(1U << 1)
#define PMCSHIM_IBS_CAP_OP		(1U << 2)
#define PMCSHIM_IBS_CAP_RW_COUNT	(1U << 3)
#define PMCSHIM_IBS_CAP_DISPATCHED_OPS	(1U << 4)
#define PMCSHIM_IBS_CAP_BRANCH_TARGET	(1U << 5)
#define PMCSHIM_IBS_CAP_LONG_PERIOD	(1U << 6)
#define PMCSHIM_IBS_CAP_RIP_INVALID	(1U << 7)
#define PMCSHIM_IBS_CAP_BRANCH_FUSE	(1U << 8)
#define PMCSHIM_IBS_CAP_FETCH_EXTD	(1U << 9)
#define PMCSHIM_IBS_CAP_OP_DATA4	(1U << 10)
#define PMCSHIM_IBS_CAP_ZEN4		(1U << 11)
#define PMCSHIM_IBS_CAP_LATENCY_FILTER	(1U << 12)
#define PMCSHIM_IBS_CAP_CONTROL2	(1U << 13)
#define PMCSHIM_IBS_CAP_PAGE_SIZE	(1U << 19)

/* The PMU of one core type. Masks of counters have a bit for each counter's number. */
struct pmcshim_core {
	__u32 vendor;		/* enum pmcshim_vendor */
	__u32 family;
	__u32 model;
	__u32 stepping;
	__u32 core_id;		/* CPUID 0x1a EAX on a hybrid CPU, else 0 */
	__u32 version;		/* Intel's perfmon version; AMD: 2 for PerfMonV2, else 1 */
	__u32 features;		/* PMCSHIM_FEATURE_* */
	__u32 absent_events;	/* architectural events that CPUID 0xa says are missing */
	__u32 ibs;		/* PMCSHIM_IBS_CAP_*; 0 without usable IBS */
	__u16 general_width;
	__u16 fixed_width;
	__u64 counters;		/* the counters that exist */
	__u64 withheld;		/* 0: perf works around the errata of single counters */
	__u64 foreign;		/* last seen counting for an owner other than perf */
	__u64 broken;		/* failed their latest test */
	__u32 nr_cpus;		/* online */
	__u32 first_cpu;
	__u64 reserved[2];
};

#define PMCSHIM_INFO_LEASED		(1U << 0)	/* the module holds counters now */
#define PMCSHIM_INFO_PRIVILEGED		(1U << 1)	/* the caller has CAP_PERFMON */

/* A core type's index in @cores holds for as long as the module is loaded. */
struct pmcshim_ioc_info {
	__u32 size;		/* in; all the rest is out */
	__u32 abi_version;
	__u32 flags;		/* PMCSHIM_INFO_* */
	__u32 nr_core_types;
	__u32 nr_cpu_ids;	/* every CPU's number is below this */
	__u32 min_period;
	struct pmcshim_core cores[PMCSHIM_MAX_CORE_TYPES];
};

/* ---- Events ---- */

enum pmcshim_event_type {
	PMCSHIM_EVENT_HARDWARE,
	PMCSHIM_EVENT_SOFTWARE,		/* on[0].config is an enum pmcshim_software */
	PMCSHIM_EVENT_IBS_OP,		/* sampling only; on[] and core_types are zero */
	PMCSHIM_EVENT_IBS_FETCH,	/* likewise */
};

/* These come from the scheduler's accounts: they take no counter, and know no mode. */
enum pmcshim_software {
	PMCSHIM_SW_TASK_CLOCK,		/* nanoseconds */
	PMCSHIM_SW_PAGE_FAULTS,
	PMCSHIM_SW_MINOR_FAULTS,
	PMCSHIM_SW_MAJOR_FAULTS,
	PMCSHIM_SW_CONTEXT_SWITCHES,
	PMCSHIM_SW_MIGRATIONS,		/* thread sets only */
};

#define PMCSHIM_EVENT_USER		(1U << 0)
#define PMCSHIM_EVENT_KERNEL		(1U << 1)
#define PMCSHIM_EVENT_GROUPED		(1U << 2)	/* runs with the event before it */

/*
 * @config is a general counter's selector without its mode, interrupt and enable
 * bits, wherever the event ends up. Events that only a fixed counter has are
 * event 0 with the counter's index plus one as the mask: 0x0300 is reference
 * cycles. @extra is the value for the event's second MSR, or 0.
 */
struct pmcshim_encoding {
	__u64 config;
	__u64 extra;
};

struct pmcshim_event {
	__u16 type;		/* enum pmcshim_event_type */
	__u16 core_types;	/* hardware events: a bit for each valid entry of @on */
	__u32 flags;		/* PMCSHIM_EVENT_*; a mode is needed except on software events */
	__u64 counters;		/* if not 0, use one of these counters */
	struct pmcshim_encoding on[PMCSHIM_MAX_CORE_TYPES];
};

enum pmcshim_verdict {
	PMCSHIM_VERDICT_LISTED,		/* the vendor lists it, or its masks combine */
	PMCSHIM_VERDICT_UNLISTED,	/* nothing is known: counted, and CREATE says so */
	PMCSHIM_VERDICT_REFUSED,	/* known not to count what was asked */
};

/* Why a request was refused. Later versions add reasons. */
enum pmcshim_reason {
	PMCSHIM_REASON_NONE,
	PMCSHIM_REASON_MALFORMED,		/* EINVAL: a flag, a count, a reserved field */

	/* An encoding; EINVAL. */
	PMCSHIM_REASON_SELECTOR_BITS = 16,	/* outside the allow-list; never overridden */
	PMCSHIM_REASON_MASK_COMBINATION,	/* unit masks that cannot share a counter */
	PMCSHIM_REASON_MASK_MISSING,		/* the event counts nothing without a mask */
	PMCSHIM_REASON_EVENT_ABSENT,		/* this CPU lacks the event */
	PMCSHIM_REASON_NO_COUNTER,		/* no usable counter can host it */
	PMCSHIM_REASON_EXTRA_MISSING,		/* needs a value for its second MSR */
	PMCSHIM_REASON_EXTRA_INVALID,		/* reserved bits there, or no such MSR */
	PMCSHIM_REASON_THRESHOLD,		/* invert or edge that would do nothing */
	PMCSHIM_REASON_ERRATUM,			/* miscounts here, or corrupts other counts */
	PMCSHIM_REASON_SAMPLING_ONLY,		/* has no meaning as a count */

	/* Room. */
	PMCSHIM_REASON_TOO_MANY = 64,		/* ENOSPC: the set or group alone does not fit */
	PMCSHIM_REASON_EXTRA_CONFLICT,		/* ENOSPC: two values for one second MSR */
	PMCSHIM_REASON_COUNTERS_TAKEN,		/* EBUSY: other exact sets hold the counters */
	PMCSHIM_REASON_PERF_OWNS_PMU,		/* EBUSY: perf or the NMI watchdog holds them */
	PMCSHIM_REASON_NO_LOCK,			/* EBUSY: the module cannot share with this perf */
	PMCSHIM_REASON_PMU_BROKEN,		/* EIO: an MSR faulted, or no counter counts */
	PMCSHIM_REASON_IBS_BUSY,		/* EBUSY: perf or another set samples with IBS */
	PMCSHIM_REASON_TARGET_FULL,		/* EBUSY: too many sets or events on the target */
	PMCSHIM_REASON_SET_LIMIT,		/* EMFILE: the user's limit on sets */
	PMCSHIM_REASON_MEMORY_LIMIT,		/* ENOMEM: the user's limit on ring memory */
	PMCSHIM_REASON_OLD_DRIVER,		/* ENOSPC: perf knows too few of the counters */

	/* The target, and access. */
	PMCSHIM_REASON_NO_TASK = 96,		/* ESRCH */
	PMCSHIM_REASON_NO_CPU,			/* ENODEV: an empty mask, or an offline CPU */
	PMCSHIM_REASON_DENIED_KERNEL,		/* EACCES, as are the next six */
	PMCSHIM_REASON_DENIED_CPU,
	PMCSHIM_REASON_DENIED_TASK,
	PMCSHIM_REASON_DENIED_PHYSICAL,
	PMCSHIM_REASON_DENIED_RAWIO,
	PMCSHIM_REASON_LOCKDOWN,
	PMCSHIM_REASON_DENIED_NODE,		/* the event counts the work of other cores */

	/* Sampling. */
	PMCSHIM_REASON_PERIOD = 128,		/* EINVAL: period or jitter out of range */
	PMCSHIM_REASON_RING_SIZE,		/* EINVAL */
	PMCSHIM_REASON_NO_IBS,			/* EOPNOTSUPP, as are the next three */
	PMCSHIM_REASON_NO_DISPATCHED_OPS,
	PMCSHIM_REASON_NO_L3_FILTER,
	PMCSHIM_REASON_NO_APIC,			/* nothing would deliver the interrupt */
};

struct pmcshim_refusal {
	__u32 reason;		/* enum pmcshim_reason */
	__s32 event;		/* index of the event at fault, or -1 */
	__s32 core_type;	/* index of the core type, or -1 */
	__u32 reserved;
};

/* ---- Creating a set ---- */

enum pmcshim_scope {
	PMCSHIM_SCOPE_THREAD,	/* @pid is a thread; 0 is the caller */
	PMCSHIM_SCOPE_PROCESS,	/* all present and future threads of @pid; 0 is the caller */
	PMCSHIM_SCOPE_CPUS,	/* @cpus; without a mask, every CPU, later ones included */
};

#define PMCSHIM_SET_DISABLED		(1U << 0)	/* wait for PMCSHIM_IOC_ENABLE */
#define PMCSHIM_SET_ON_EXEC		(1U << 1)	/* a thread counts from its next exec */
#define PMCSHIM_SET_CHILDREN		(1U << 2)	/* and all that it starts from now on */
#define PMCSHIM_SET_MULTIPLEX		(1U << 3)
#define PMCSHIM_SET_SAMPLE		(1U << 4)	/* @sampling applies; never multiplexed */
/*
 * Needs CAP_SYS_RAWIO. Counts refused encodings, and lets pmcshim_event.counters
 * override an event's counter constraint. The selector allow-list still holds.
 */
#define PMCSHIM_SET_ALLOW_REFUSED	(1U << 5)

#define PMCSHIM_SAMPLE_CALLCHAIN	(1U << 0)	/* user frames, by frame pointer */
#define PMCSHIM_SAMPLE_TASKS		(1U << 1)	/* COMM, FORK, EXIT and MMAP records */
/* The rest are for IBS. */
#define PMCSHIM_SAMPLE_PHYSICAL		(1U << 2)	/* keep physical addresses */
#define PMCSHIM_SAMPLE_L3_MISS		(1U << 3)	/* the hardware filter of Zen 4 */
#define PMCSHIM_SAMPLE_CYCLES		(1U << 4)	/* op: by cycles, not dispatched ops */
#define PMCSHIM_SAMPLE_RANDOM		(1U << 5)	/* fetch: the hardware's RandEn */
#define PMCSHIM_SAMPLE_LOADS		(1U << 6)	/* op: keep loads ... */
#define PMCSHIM_SAMPLE_STORES		(1U << 7)	/* ... or stores; neither keeps all */
#define PMCSHIM_SAMPLE_MISSES		(1U << 8)	/* keep first-level cache misses */
/*
 * Op: the hardware drops most of what @min_latency would, without an interrupt, and no statistic
 * counts those. It needs a @min_latency from 129 to 2049. Zen 5 then keeps only L3 misses.
 */
#define PMCSHIM_SAMPLE_LATENCY_FILTER	(1U << 9)
/* For any event that samples kernel mode, and with CALLCHAIN: the kernel's frames too. */
#define PMCSHIM_SAMPLE_KERNEL_FRAMES	(1U << 10)

#define PMCSHIM_MIN_PERIOD		1024
#define PMCSHIM_MAX_FREQUENCY		100000
#define PMCSHIM_MAX_FRAMES		127
#define PMCSHIM_MAX_RING_PAGES		(1U << 16)

/*
 * Each interval is drawn from period - jitter .. period + jitter, and all of that
 * range must be possible: at least PMCSHIM_MIN_PERIOD, and at most 2^31 - 1 for a
 * counter, 0xffff0 for IBS, or 0x7fffff0 for ops with PMCSHIM_IBS_CAP_LONG_PERIOD.
 * A period is rounded down to the hardware's step (16 for IBS) and written back.
 * A @wakeup above half the ring acts as half.
 *
 * With a @frequency, @period is the first interval and the shortest, and @jitter must
 * be 0. Each CPU then adjusts the interval, towards so many samples taken for each
 * second that the set runs there.
 */
struct pmcshim_sampling {
	__u32 flags;		/* PMCSHIM_SAMPLE_* */
	__u32 min_latency;	/* IBS: keep samples whose miss or fetch took this many cycles */
	__u32 period;
	__u32 jitter;
	__u32 ring_pages;	/* data pages for each CPU, a power of two */
	__u32 wakeup;		/* unread bytes that wake poll(); 0 is a quarter of the ring */
	__u32 signal;		/* after a sample, or several; for a set of the caller alone */
	union {
		__u32 frequency;	/* 0, or up to PMCSHIM_MAX_FREQUENCY */
		__u32 reserved;		/* its name in release 0.1 */
	};
	__u64 signal_value;	/* its si_value; si_code is SI_QUEUE */
};

#define PMCSHIM_CREATED_RDPMC		(1U << 0)	/* the caller may use the counter page */

struct pmcshim_ioc_create {
	__u32 size;
	__u32 flags;		/* PMCSHIM_SET_* */
	__u32 scope;		/* enum pmcshim_scope */
	__s32 pid;
	__u64 cpus;		/* pointer to a bitmap, or 0 */
	__u32 cpus_size;	/* in bytes, at most PMCSHIM_MAX_CPUS / 8 */
	__u32 nr_events;
	__u64 events;		/* pointer to struct pmcshim_event[nr_events] */
	__u32 event_size;	/* the stride of that array */
	__u32 reader_key;	/* not 0: ask for RDPMC; see struct pmcshim_page */
	struct pmcshim_sampling sampling;

	/* Out, also after a refusal. Ignored on the way in. */
	__u32 id;		/* names the set on netlink */
	__u32 created;		/* PMCSHIM_CREATED_* */
	struct pmcshim_refusal refusal;
	__u64 unlisted;		/* a bit for each event whose verdict is not LISTED */
};

/* ---- Reading ---- */

/* Flags stay set for the life of the set. */
#define PMCSHIM_COUNT_MULTIPLEXED	(1U << 0)	/* waited for a counter: @time_waiting */
#define PMCSHIM_COUNT_CORE_TYPE		(1U << 1)	/* ran on a core type without the event */
#define PMCSHIM_COUNT_HIDDEN		(1U << 2)	/* unloaded beside unprivileged RDPMC */
#define PMCSHIM_COUNT_DISTURBED		(1U << 3)	/* a foreign write, or a failing PMU */
#define PMCSHIM_COUNT_DETACHED		(1U << 4)	/* left a thread at a privileged exec */
#define PMCSHIM_COUNT_MISSED_CHILD	(1U << 5)	/* no room to follow a new thread */
#define PMCSHIM_COUNT_INTERRUPTED	(1U << 6)	/* hotplug or suspend came in its way */
#define PMCSHIM_COUNT_THROTTLED		(1U << 7)	/* sampling paused to keep the CPU alive */

/* Times are nanoseconds that the target spent on a CPU, summed over threads or CPUs. */
struct pmcshim_count {
	__u64 value;		/* as counted; never scaled */
	__u64 time_enabled;
	__u64 time_running;
	__u64 time_waiting;	/* of enabled - running, the part lost to multiplexing */
	__u32 flags;		/* PMCSHIM_COUNT_* */
	__u32 reserved;
};

struct pmcshim_ioc_read {
	__u32 size;
	__u32 nr_counts;	/* room in @counts; ERANGE if less than the set's events */
	__s32 cpu;		/* -1 for the total, or one CPU's share of a CPU set */
	__u32 reserved;
	__u64 counts;		/* pointer to struct pmcshim_count[] */
};

/*
 * PMCSHIM_IOC_TOTALS is the short form. Its argument points to a __u64 for each
 * event of the set, which gets the value; it has no size, so use it only on a set
 * whose length you know. It returns the events' flags, ORed: if that is not 0, use
 * PMCSHIM_IOC_READ to learn more. Where the counter page would serve, it checks
 * no more than a reader of that page does.
 */

#define PMCSHIM_PAGE_EVENTS		32

/*
 * The counter page lets a thread read a set of its own with RDPMC. Its gate
 * opens only for an exact counting set of the creating thread alone, with
 * hardware events only and a reader_key, while that thread runs and no count is
 * flagged. On a hybrid CPU it also needs counters that every core type has. To
 * read a set of n events:
 *
 *	gate = page->gate[n - 1];
 *	if ((__u32)gate != my_key)
 *		use the ioctl;
 *	for (i = 0; i < n; i++)
 *		value[i] = rdpmc(page->event[i].index) + page->event[i].offset;
 *	if (any value has bit 63 set || page->gate[n - 1] != gate)
 *		start again, or use the ioctl;
 *
 * A gate holds a sequence number in its upper half, and in its lower half the
 * reader_key when open and 0 when closed. Only the gate for the set's own length
 * ever opens, so one comparison covers the length, the owner and the fast path.
 * The owner's CPU writes the page, so compiler barriers are enough. The raw value
 * needs no sign extension: a sum is negative if the counter has wrapped, or if
 * someone else has cleared it. A foreign write shuts the gate at once if it
 * passes the kernel's write_msr tracepoint, and otherwise within 100 ms.
 *
 * In any address space but the creator's, a forked child's included, the whole
 * page reads as zeros. RDPMC stays allowed until the set ends.
 *
 * @closes is odd, and changes whenever a descriptor of the set's file is closed.
 * While it stays the same, a library knows that its program has not closed the
 * descriptor and reused the number.
 */
struct pmcshim_page {
	__u64 gate[PMCSHIM_PAGE_EVENTS];
	struct pmcshim_page_event {
		__u64 offset;
		__u32 index;
		__u32 reserved;
	} event[PMCSHIM_PAGE_EVENTS];
	__u32 abi_version;
	__u32 nr_events;
	__u32 closes;
	__u32 reserved;
};

/*
 * PMCSHIM_IOC_FORWARD, on any descriptor of the device, makes @request of another
 * file's set, and returns its result. So one descriptor can serve any number of
 * sets that only their mappings keep alive. @request is ENABLE, DISABLE, DESTROY,
 * READ or TOTALS. EBADF unless @page is the address of a counter page whose set
 * was created in the caller's address space.
 */
struct pmcshim_ioc_forward {
	__u32 size;
	__u32 request;
	__u64 page;
	__u64 argument;
};

/* ---- Samples ---- */

#define PMCSHIM_RING_OFFSET(cpu)	(((__u64)(cpu) + 1) << 32)

/*
 * @head and @tail count bytes and never wrap; the data lies at their value modulo
 * the ring's size, and a record may straddle the end. Load @head with acquire
 * semantics, read, and store @tail with release semantics. The module never
 * overwrites unread records: it drops new ones and counts them. Records of one
 * ring are not strictly in time order: sort by time.
 */
struct pmcshim_ring_page {
	__u64 head;
	__u32 abi_version;
	__u32 data_size;
	__u64 reserved[6];
	__u64 tail;
};

enum pmcshim_record_type {
	PMCSHIM_RECORD_SAMPLE = 1,
	PMCSHIM_RECORD_LOST,
	PMCSHIM_RECORD_THROTTLE,
	PMCSHIM_RECORD_COMM,
	PMCSHIM_RECORD_FORK,
	PMCSHIM_RECORD_EXIT,
	PMCSHIM_RECORD_MMAP,
};

#define PMCSHIM_RECORD_F_KERNEL		(1U << 0)	/* SAMPLE: @ip is in the kernel */
#define PMCSHIM_RECORD_F_EXACT_IP	(1U << 1)	/* SAMPLE: the tagged instruction's own */
#define PMCSHIM_RECORD_F_EXEC		(1U << 2)	/* COMM: old mappings are gone */

struct pmcshim_record {
	__u16 type;		/* enum pmcshim_record_type */
	__u16 flags;		/* PMCSHIM_RECORD_F_* */
	__u32 size;		/* of the whole record, a multiple of 8 */
	__u32 pid;		/* both in the pid namespace of the set's creator */
	__u32 tid;
	__u64 time;		/* CLOCK_MONOTONIC, in nanoseconds */
};

/*
 * The IBS registers of a sample, in this order. Addresses that are not valid, or
 * not the reader's to see, are zero, and so are their valid bits. But with
 * PMCSHIM_IBS_CAP_PAGE_SIZE an op's physical address keeps its valid bit, which
 * covers the TLB fields too.
 */
enum pmcshim_ibs_op_reg {
	PMCSHIM_IBS_OP_CTL,
	PMCSHIM_IBS_OP_RIP,
	PMCSHIM_IBS_OP_DATA,
	PMCSHIM_IBS_OP_DATA2,
	PMCSHIM_IBS_OP_DATA3,
	PMCSHIM_IBS_OP_LINEAR,
	PMCSHIM_IBS_OP_PHYSICAL,
	PMCSHIM_IBS_OP_TARGET,
	PMCSHIM_IBS_OP_NR_REGS
};

enum pmcshim_ibs_fetch_reg {
	PMCSHIM_IBS_FETCH_CTL,
	PMCSHIM_IBS_FETCH_LINEAR,
	PMCSHIM_IBS_FETCH_PHYSICAL,
	PMCSHIM_IBS_FETCH_CTL_EXTD,
	PMCSHIM_IBS_FETCH_NR_REGS
};

/*
 * Followed by @nr_regs registers, then @nr_frames user addresses, innermost first:
 * the return addresses at the interrupt. The user address of the interrupt comes
 * first if that is not @ip: in kernel mode, and with PMCSHIM_RECORD_F_EXACT_IP. An
 * exact @ip is earlier than the interrupt, and may belong to another stack.
 *
 * With PMCSHIM_SAMPLE_KERNEL_FRAMES, the frames of a sample with PMCSHIM_RECORD_F_KERNEL
 * start with the kernel's, by the same rule. Only those have bit 63 set.
 */
struct pmcshim_record_sample {
	struct pmcshim_record header;
	__u64 ip;
	__u32 period;		/* the interval that ended with this sample */
	__u16 nr_regs;
	__u16 nr_frames;
};

/* Written when there is room again. Loss at the very end shows only in the statistics. */
struct pmcshim_record_lost {
	struct pmcshim_record header;
	__u64 samples;
};

struct pmcshim_record_throttle {
	struct pmcshim_record header;
	__u64 pause;		/* nanoseconds */
};

struct pmcshim_record_comm {
	struct pmcshim_record header;
	char comm[16];
};

/* FORK and EXIT; the header names the new or the ending thread. */
struct pmcshim_record_task {
	struct pmcshim_record header;
	__u32 parent_pid;
	__u32 parent_tid;
};

/*
 * A mapping that a sample's instruction, frame or data address fell in. It is
 * written soon after that sample, with a time just before it, and may be repeated.
 * Followed by a NUL-terminated path, or "[heap]", "[stack]", "[vdso]" or "//anon".
 */
struct pmcshim_record_mmap {
	struct pmcshim_record header;
	__u64 start;
	__u64 length;
	__u64 offset;		/* in the file, in bytes */
	__u64 inode;
	__u32 generation;
	__u32 major;
	__u32 minor;
	__u16 prot;		/* PROT_* */
	__u16 map_flags;	/* MAP_SHARED or MAP_PRIVATE */
};

/* taken = delivered + filtered + lost, exactly, whenever the set is disabled or hung up. */
struct pmcshim_ioc_stats {
	__u32 size;		/* in */
	__s32 cpu;		/* in: one ring, or -1 for all */
	__u64 taken;
	__u64 delivered;
	__u64 filtered;
	__u64 lost;
	__u64 lost_task_records;
	__u64 throttles;
	__u64 time_throttled;
	__u32 flags;		/* PMCSHIM_COUNT_*; DISTURBED if perf took IBS over */
	__u32 reserved;
};

/* ---- Experiments ---- */

#define PMCSHIM_POKE_LEGACY		(1U << 0)	/* Intel: not through the full-width alias */

/*
 * Write @value to a stopped counter of @cpu, read it back into @value, and restore
 * the counter. Needs CAP_SYS_RAWIO, and is EBUSY while any set holds counters or
 * perf has this one. EIO means that the write faulted.
 */
struct pmcshim_ioc_poke {
	__u32 size;
	__u32 flags;		/* PMCSHIM_POKE_* */
	__u32 cpu;
	__u32 counter;
	__u64 value;
};

/* Calls that need a set give ENOENT without one; a second CREATE gives EEXIST. */
#define PMCSHIM_IOC_MAGIC		0xbc
#define PMCSHIM_IOC_INFO		_IO(PMCSHIM_IOC_MAGIC, 0x80)
#define PMCSHIM_IOC_CREATE		_IO(PMCSHIM_IOC_MAGIC, 0x81)
#define PMCSHIM_IOC_ENABLE		_IO(PMCSHIM_IOC_MAGIC, 0x82)	/* argument 0 */
#define PMCSHIM_IOC_DISABLE		_IO(PMCSHIM_IOC_MAGIC, 0x83)	/* argument 0 */
#define PMCSHIM_IOC_DESTROY		_IO(PMCSHIM_IOC_MAGIC, 0x84)	/* argument 0 */
#define PMCSHIM_IOC_READ		_IO(PMCSHIM_IOC_MAGIC, 0x85)
#define PMCSHIM_IOC_STATS		_IO(PMCSHIM_IOC_MAGIC, 0x86)
#define PMCSHIM_IOC_POKE		_IO(PMCSHIM_IOC_MAGIC, 0x87)
#define PMCSHIM_IOC_TOTALS		_IO(PMCSHIM_IOC_MAGIC, 0x88)
#define PMCSHIM_IOC_FORWARD		_IO(PMCSHIM_IOC_MAGIC, 0x89)

/* ---- Generic netlink ----
 *
 * PMCSHIM_CMD_GET_CAPS
 *	Reply: ABI_VERSION, FLAGS (PMCSHIM_INFO_*), and a CORE_TYPE for each core
 *	type, which nests INDEX, CORE and CPUS.
 *
 * PMCSHIM_CMD_VALIDATE
 *	A dry run: would these events be accepted on an otherwise idle PMU?
 *	Request: EVENTS, and optionally FLAGS (PMCSHIM_SET_MULTIPLEX).
 *	Reply: a RULING for each hardware event and core type, which nests INDEX
 *	(the event), CORE_INDEX, VERDICT, REASON and, if it has one, COUNTER. Then,
 *	for a refusal, REFUSAL. After the reply a refusal ends with CREATE's errno and
 *	extended ACK text.
 *
 * PMCSHIM_CMD_GET_SETS (dump)
 *	A message for each set: SET_ID, UID, PID (the creator), SCOPE, FLAGS
 *	(PMCSHIM_SET_*; DISABLED is the present state), EVENTS, and either TARGET and
 *	THREADS or CPUS. Without CAP_PERFMON, only the caller's own unprivileged sets.
 *
 * PMCSHIM_CMD_GET_REGS (dump, CAP_PERFMON)
 *	A message for each online CPU: CPU, CORE_INDEX, and a REG for each register,
 *	which nests MSR, NAME and VALUE. Counters of a thread set show only while
 *	that thread runs.
 *
 * PMCSHIM_CMD_NOTICE (multicast group "notices")
 *	NOTICE, and CPU where one is concerned. Joining needs CAP_SYS_ADMIN, as
 *	generic netlink has no way to ask a group's members for CAP_PERFMON; on
 *	kernels that cannot ask for that either, CAP_NET_ADMIN. Notices go to the
 *	initial network namespace alone.
 */
#define PMCSHIM_GENL_NAME		"pmcshim"
#define PMCSHIM_GENL_VERSION		1
#define PMCSHIM_GENL_NOTICES		"notices"

enum pmcshim_cmd {
	PMCSHIM_CMD_UNSPEC,
	PMCSHIM_CMD_GET_CAPS,
	PMCSHIM_CMD_VALIDATE,
	PMCSHIM_CMD_GET_SETS,
	PMCSHIM_CMD_GET_REGS,
	PMCSHIM_CMD_NOTICE,
};

enum pmcshim_notice {
	PMCSHIM_NOTICE_LEASE_TAKEN,
	PMCSHIM_NOTICE_LEASE_RELEASED,
	PMCSHIM_NOTICE_INTERFERENCE,
	PMCSHIM_NOTICE_THROTTLE,
};

enum pmcshim_attr {
	PMCSHIM_A_UNSPEC,
	PMCSHIM_A_PAD,
	PMCSHIM_A_ABI_VERSION,	/* u32, as is every attribute with no remark */
	PMCSHIM_A_FLAGS,
	PMCSHIM_A_CORE_TYPE,	/* nest */
	PMCSHIM_A_INDEX,
	PMCSHIM_A_CORE,		/* struct pmcshim_core */
	PMCSHIM_A_CPUS,		/* bitmap */
	PMCSHIM_A_EVENTS,	/* array of struct pmcshim_event */
	PMCSHIM_A_RULING,	/* nest */
	PMCSHIM_A_CORE_INDEX,
	PMCSHIM_A_VERDICT,
	PMCSHIM_A_REASON,
	PMCSHIM_A_COUNTER,
	PMCSHIM_A_REFUSAL,	/* struct pmcshim_refusal */
	PMCSHIM_A_SET_ID,
	PMCSHIM_A_UID,
	PMCSHIM_A_PID,
	PMCSHIM_A_SCOPE,
	PMCSHIM_A_TARGET,
	PMCSHIM_A_THREADS,
	PMCSHIM_A_CPU,
	PMCSHIM_A_REG,		/* nest */
	PMCSHIM_A_MSR,
	PMCSHIM_A_NAME,		/* string */
	PMCSHIM_A_VALUE,	/* u64 */
	PMCSHIM_A_NOTICE,
	__PMCSHIM_A_LAST
};
#define PMCSHIM_A_MAX (__PMCSHIM_A_LAST - 1)

#endif /* _UAPI_PMCSHIM_H */
