// SPDX-License-Identifier: MIT
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counting.h"
#include "machine.h"
#include "rival.h"

#define ROUNDS		20000ULL
#define INSTRUCTIONS	0x00c0

bool is_amd_cpu(void)
{
	return __builtin_cpu_is("amd");
}

uint64_t rival_branches(void)
{
	return is_amd_cpu() ? 0xc2 : 0xc4;
}

int rival_open(int cpu, uint64_t config, uint64_t config1, unsigned int flags)
{
	const long first_small = read_setting("/sys/devices/cpu_atom/cpus");
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = config,
		.config1 = config1,
		.sample_period = flags & RIVAL_SAMPLES ? 10007 : 0,
		.pinned = !!(flags & RIVAL_PINNED),
		.disabled = !!(flags & RIVAL_DISABLED),
		.exclude_kernel = 1,
	};

	if (first_small >= 0 && (cpu < 0 ? sched_getcpu() : cpu) >= first_small)
		attr.type = read_setting("/sys/devices/cpu_atom/type");
	return (int)syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

int rival_enable(int event)
{
	return ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
}

uint64_t rival_read(int event)
{
	uint64_t count;

	return read(event, &count, sizeof(count)) == sizeof(count) ? count : RIVAL_NOT_COUNTED;
}

bool rival_is_right(int event, uint64_t per_round)
{
	const uint64_t before = rival_read(event);

	run_loop(ROUNDS);
	if (before != RIVAL_NOT_COUNTED &&
	    count_is(rival_read(event) - before, per_round * ROUNDS, 2000))
		return true;
	fprintf(stderr, "# perf's own event did not count its loop\n");
	return false;
}

int rival_fill(int cpu, int events[16])
{
	int n;

	for (n = 0; n < 16; n++) {
		events[n] = rival_open(cpu, rival_branches(), 0, RIVAL_PINNED);
		if (rival_read(events[n]) == RIVAL_NOT_COUNTED) {
			close(events[n]);
			break;
		}
	}
	return n;
}

void rival_close(const int *events, int n)
{
	while (n--)
		close(events[n]);
}

/* On Intel this one is confined to low counters, so that perf must move others out of its way. */
static int open_constrained(int cpu)
{
	return rival_open(cpu, is_amd_cpu() ? rival_branches() : 0x0148, 0, RIVAL_PINNED);
}

bool rival_take_turn(unsigned int turn)
{
	const int here = sched_getcpu();
	bool right;
	int event;

	switch (turn % 4) {
	case 0:
		event = rival_open(RIVAL_THIS_THREAD, rival_branches(), 0, RIVAL_PINNED);
		right = rival_is_right(event, 1);
		break;
	case 1:
		event = open_constrained(here);
		run_loop(ROUNDS);
		right = rival_read(event) != RIVAL_NOT_COUNTED;
		break;
	case 2:
		event = rival_open(RIVAL_THIS_THREAD, INSTRUCTIONS, 0, RIVAL_PINNED);
		right = rival_is_right(event, 2);
		break;
	default:
		/* This one sees other tasks too, and perf may throttle it. */
		event = rival_open(here, rival_branches(), 0, RIVAL_PINNED | RIVAL_SAMPLES);
		run_loop(ROUNDS);
		right = rival_read(event) - 1 < RIVAL_NOT_COUNTED - 1;
	}
	close(event);
	return right;
}
