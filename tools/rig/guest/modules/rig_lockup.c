// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hard lockup on demand, for the rig's guests. Loading this module spins with interrupts off
 * until the NMI watchdog, at watchdog_thresh=1, reports it. The load always fails, so there is
 * nothing to unload: with EINTR if the report came, and with ETIME if it is overdue.
 */
#include <linux/kmsg_dump.h>
#include <linux/module.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <asm/tsc.h>

#define RIG_METER_LEAF	0x4d455452	/* as in ../channel.h, which needs a C library */

/*
 * The watchdog reports at the second check that finds no timer tick, and touch_nmi_watchdog()
 * cancels one. The fourth is a margin.
 */
#define CHECKS		4
#define DIVISIONS	10000
#define DIVISION_CYCLES	30

#ifdef HAVE_KMSG_DUMP_ITER
static struct kmsg_dump_iter unread;
#else
static struct kmsg_dumper unread = { .active = true };
#endif

/* Divisions give the most emulated cycles for the host's time. Returns true once reported. */
static bool spin(void)
{
	static char line[256];
	unsigned long quotient = 1, remainder = 0;
	size_t length;

	for (int i = 0; i < DIVISIONS / 50; i++)
		asm volatile(".rept 50; div %2; .endr" : "+a"(quotient), "+d"(remainder) : "r"(1UL));
	while (kmsg_dump_get_line(&unread, false, line, sizeof(line), &length))
		if (strnstr(line, "hard LOCKUP", length))
			return true;
	return false;
}

/* The watchdog checks at an NMI, unless its last check was under 0.8 s ago. */
static bool spin_past_a_check(void)
{
	const u64 start = ktime_get_mono_fast_ns();

	while (ktime_get_mono_fast_ns() - start < NSEC_PER_SEC)
		if (spin())
			return true;
	for (u64 cycles = 0; cycles < cpu_khz * 1000ULL; cycles += DIVISIONS * DIVISION_CYCLES)
		if (spin())
			return true;
	return false;
}

static int __init rig_lockup_init(void)
{
	unsigned int eax = RIG_METER_LEAF, edx;
	bool reported = false;

	asm volatile("cpuid" : "+a"(eax), "=d"(edx) : : "rbx", "rcx");
	if (edx != RIG_METER_LEAF)
		return -ENODEV;

	kmsg_dump_rewind(&unread);
	unread.cur_seq = unread.next_seq;
	local_irq_disable();
	for (int i = 0; i < CHECKS && !reported; i++)
		reported = spin_past_a_check();
	local_irq_enable();
	/* Before Linux 5.15, what an NMI prints reaches the log only once interrupts are on. */
	return reported || spin() ? -EINTR : -ETIME;
}
module_init(rig_lockup_init);

MODULE_DESCRIPTION("A hard lockup for the guests of pmcshim's rig");
MODULE_LICENSE("GPL");
