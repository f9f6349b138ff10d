// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Why a request was refused, and what to do about it. */
#include "rules.h"

const char *pmcshim_reason_text(enum pmcshim_reason reason)
{
	switch (reason) {
	case PMCSHIM_REASON_NONE:
		return "nothing was refused";
	case PMCSHIM_REASON_MALFORMED:
		return "the request has an unknown flag, a count out of range or a reserved field set; check it against pmcshim.h, and that the module is as new as the program";

	case PMCSHIM_REASON_SELECTOR_BITS:
		return "the selector sets bits that are not allowed (mode, interrupt, enable, pin control, any-thread, guest or host, or a field that this CPU lacks); give only the event, unit mask, edge, invert and threshold";
	case PMCSHIM_REASON_MASK_COMBINATION:
		return "these unit masks cannot share a counter on this CPU; give each mask a counter of its own";
	case PMCSHIM_REASON_MASK_MISSING:
		return "this event counts nothing without a unit mask; add one, from `pmcread list`";
	case PMCSHIM_REASON_EVENT_ABSENT:
		return "this CPU's core counters do not have the event; choose one from `pmcread list`";
	case PMCSHIM_REASON_NO_COUNTER:
		return "no usable counter can host this event; `pmcread explain` shows the counters that it needs, and `pmcread info` those that are usable";
	case PMCSHIM_REASON_EXTRA_MISSING:
		return "this event counts nothing without a complete value for its second MSR; use a full event name, or give the value as config1";
	case PMCSHIM_REASON_EXTRA_INVALID:
		return "the value for the second MSR sets reserved bits, or no such MSR is known for this event on this CPU; correct config1, or leave it out";
	case PMCSHIM_REASON_THRESHOLD:
		return "invert does nothing without a threshold; add one, such as cmask=1, or leave invert out";
	case PMCSHIM_REASON_ERRATUM:
		return "an erratum of this CPU makes the event miscount, or corrupt other counts; `pmcread explain` names it and the way around it";
	case PMCSHIM_REASON_SAMPLING_ONLY:
		return "this event only works with PEBS or LBR sampling, which pmcshim does not use; count another event, or sample with `perf mem` or `perf record -b`";

	case PMCSHIM_REASON_TOO_MANY:
		return "the events do not fit on the counters together; ask for fewer at once, or allow multiplexing";
	case PMCSHIM_REASON_EXTRA_CONFLICT:
		return "the events need different values in one second MSR; count them separately, or allow multiplexing";
	case PMCSHIM_REASON_COUNTERS_TAKEN:
		return "other sets hold the counters that these events need; close one (`pmcread info` lists them), allow multiplexing, or ask for fewer events";
	case PMCSHIM_REASON_PERF_OWNS_PMU:
		return "perf, the NMI watchdog or firmware holds the counters that these events need; ask for fewer events, allow multiplexing, or stop the other user";
	case PMCSHIM_REASON_NO_LOCK:
		return "this kernel's perf does not share its counters in the way that the module needs (`sudo dmesg` says why); use the perf back end (PMCSHIM_BACKEND=perf, or pmcread's --backend perf)";
	case PMCSHIM_REASON_PMU_BROKEN:
		return "the PMU faults or does not count; in a virtual machine enable its virtual PMU (QEMU: -cpu host), and otherwise look for a firmware setting that reserves the counters";
	case PMCSHIM_REASON_IBS_BUSY:
		return "perf or another set is sampling with IBS; stop it, or wait until it ends";
	case PMCSHIM_REASON_TARGET_FULL:
		return "this thread or CPU already has as many sets or events as it can take; close some of them";
	case PMCSHIM_REASON_SET_LIMIT:
		return "this user has reached the limit on open sets; close some, or raise the limit in /sys/module/pmcshim/parameters";
	case PMCSHIM_REASON_MEMORY_LIMIT:
		return "this user has reached the limit on memory for sample rings; use smaller rings, or raise the limit in /sys/module/pmcshim/parameters";
	case PMCSHIM_REASON_OLD_DRIVER:
		return "this kernel is older than the CPU, and lends only the counters that all its cores have; ask for fewer or other events, or use a later kernel";

	case PMCSHIM_REASON_NO_TASK:
		return "the thread or process does not exist, or is exiting; check its id";
	case PMCSHIM_REASON_NO_CPU:
		return "the list of CPUs is empty, or names one that is offline; choose from /sys/devices/system/cpu/online";
	case PMCSHIM_REASON_DENIED_KERNEL:
		return "counting kernel mode needs CAP_PERFMON; count user mode alone (:u), or run as root";
	case PMCSHIM_REASON_DENIED_CPU:
		return "watching whole CPUs needs CAP_PERFMON; watch a command of your own, or run as root";
	case PMCSHIM_REASON_DENIED_TASK:
		return "watching anything but your own unprivileged descendants, in your security domain, needs CAP_PERFMON; start the program under pmcread, or run as root";
	case PMCSHIM_REASON_DENIED_PHYSICAL:
		return "physical addresses need CAP_PERFMON; sample without them, or run as root";
	case PMCSHIM_REASON_DENIED_NODE:
		return "a northbridge event counts the work of every core of the node, so it needs CAP_PERFMON; count an event of the core, or run as root";
	case PMCSHIM_REASON_DENIED_RAWIO:
		return "overriding a refusal, or writing to a counter, needs CAP_SYS_RAWIO; run as root";
	case PMCSHIM_REASON_LOCKDOWN:
		return "kernel lockdown forbids this request; keep to user mode, without physical addresses or overrides, or boot without lockdown";

	case PMCSHIM_REASON_PERIOD:
		return "the period, with its jitter, is out of range; keep it from 1024 to 2147483647 for a counter, and to 1048560 for IBS (134217712 for ops on CPUs with the longer count)";
	case PMCSHIM_REASON_RING_SIZE:
		return "the size of the ring is not possible; use a power of two up to 65536 pages, and a wake-up amount within it";
	case PMCSHIM_REASON_NO_IBS:
		return "this machine has no usable IBS of that kind, which needs an AMD CPU and is hidden by most hypervisors and some firmware; sample on a counter, such as cycles";
	case PMCSHIM_REASON_NO_DISPATCHED_OPS:
		return "this CPU's IBS cannot count dispatched ops; sample by cycles, with ibs_op/cnt_ctl=0/";
	case PMCSHIM_REASON_NO_L3_FILTER:
		return "the L3-miss filter of IBS needs Zen 4 or later; leave out l3missonly, and filter on cache misses or latency";
	case PMCSHIM_REASON_NO_APIC:
		return "sampling needs the local APIC, which is off; boot without nolapic, or count instead";
	}
	return "the module gave a reason that this program does not know; update the program to the module's version";
}
