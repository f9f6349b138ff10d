// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>

#include "base/sysfs.h"
#include "sample/perf_record.h"

/* Upper bounds, in bytes. A sample's call chain and stack come on top. */
#define LOST_SIZE	64
#define SAMPLE_SIZE	512
#define MMAP_SIZE	(4096 + 128)
#define MAX_STACK	"/proc/sys/kernel/perf_event_max_stack"

/* The fields of PMCSHIM_PERF_SAMPLE_TYPE that end any record but a sample. */
struct origin {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
};

union body {
	struct {
		uint32_t pid, tid;
	} comm;
	struct {
		uint32_t pid, parent_pid, tid, parent_tid;
	} task;
	struct {
		uint32_t pid, tid;
		uint64_t start, length, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t prot, flags;
	} map;
	struct lost {
		uint64_t id, records;
	} lost;
};

void pmcshim_perf_plan_losses(struct pmcshim_sampler *sampler)
{
	const struct pmcshim_sampler_info *info = &sampler->info;
	struct pmcshim_perf_events *perf = sampler->perf;
	size_t longest = SAMPLE_SIZE + info->stack_size;

	perf->counts_losses = pmcshim_perf_counts_losses();
	if (info->content & PMCSHIM_SAMPLER_CALLCHAIN)
		longest += sizeof(uint64_t) * pmcshim_sysfs_number(MAX_STACK, PERF_MAX_STACK_DEPTH);
	if (info->content & PMCSHIM_SAMPLER_TASKS && longest < MMAP_SIZE)
		longest = MMAP_SIZE;
	perf->longest_write = LOST_SIZE + longest;
}

/* @tail is where the reader has been until now. */
static void note_fill(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, uint64_t tail)
{
	struct pmcshim_perf_events *perf = sampler->perf;
	uint64_t head;

	/* The new tail before the head: the kernel either has the room, or we see what it wrote. */
	if (!perf->counts_losses)
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	head = __atomic_load_n(ring->head, __ATOMIC_RELAXED);
	if (head - tail + perf->longest_write > ring->size) {
		ring->full_at = head;
		perf->was_full = true;
	}
}

/* Where the kernel counts losses only for each ring: are the numbers that it has told exact? */
static bool losses_are_known(struct pmcshim_sampler *sampler, uint64_t lost)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++) {
		const struct pmcshim_ring *ring = &sampler->rings[i];
		const uint64_t head = __atomic_load_n(ring->head, __ATOMIC_RELAXED);

		if (head && head == ring->full_at)
			return false;
	}
	return !lost || !(sampler->info.content & PMCSHIM_SAMPLER_TASKS);
}

static uint64_t lost_at(const struct pmcshim_ring *ring, uint64_t at)
{
	struct lost lost;

	pmcshim_ring_copy(ring->map, ring->size, at + sizeof(struct perf_event_header), &lost,
			  sizeof(lost));
	return lost.records;
}

static int read_events(struct pmcshim_perf_events *perf, struct pmcshim_sampler_stats *stats)
{
	struct pmcshim_perf_event_totals witness = {}, reading;

	for (unsigned int i = 0; i < perf->count; i++) {
		const struct pmcshim_perf_event *event = &perf->events[i];
		int ret = pmcshim_perf_event_read(perf, event, &reading);

		if (!ret && event->samples)
			ret = pmcshim_perf_event_is_behind(perf, event, witness.time, reading.time);
		if (ret < 0)
			return ret;
		if (ret)
			stats->flags |= PMCSHIM_DISTURBED;
		if (event->samples) {
			stats->events += reading.count;
			stats->lost += reading.lost;
			continue;
		}
		witness = reading;
		stats->lost_task_records += reading.lost;
		if (perf->of_cpus && pmcshim_perf_has_stopped(&event->fd))
			perf->flags |= PMCSHIM_INTERRUPTED;
	}
	return 0;
}

int pmcshim_perf_stats(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats)
{
	struct pmcshim_perf_events *perf = sampler->perf;
	int ret = read_events(perf, stats);

	if (!perf->counts_losses)
		stats->lost = perf->lost;
	stats->delivered = perf->samples;
	stats->throttles = perf->throttles;
	stats->time_throttled = perf->time_throttled;
	for (unsigned int i = 0; i < sampler->nr_rings && !ret; i++) {
		struct pmcshim_ring *ring = &sampler->rings[i];
		/* Pairs with the kernel's release of the head. */
		uint64_t head = __atomic_load_n(ring->head, __ATOMIC_ACQUIRE);
		struct perf_event_header header;

		note_fill(sampler, ring, *ring->tail);
		for (uint64_t at = *ring->tail; at < head && !ret; at += header.size) {
			pmcshim_ring_copy(ring->map, ring->size, at, &header, sizeof(header));
			stats->delivered += header.type == PERF_RECORD_SAMPLE;
			stats->throttles += header.type == PERF_RECORD_THROTTLE;
			if (header.type == PERF_RECORD_LOST && !perf->counts_losses)
				stats->lost += lost_at(ring, at);
			if (!header.size)
				ret = -EPROTO;
		}
	}
	if (perf->online && perf->online != pmcshim_cpus_online_hash())
		perf->flags |= PMCSHIM_INTERRUPTED;
	/* A timer counts the time in both modes, whichever it samples. */
	if (sampler->info.mode == PMCSHIM_BY_TIMER &&
	    sampler->info.modes != (PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL))
		stats->events = 0;
	/*
	 * Some kernels count a sample as lost for each period by which the timer was late, as it is when
	 * a virtual CPU is held up. Those were never taken, and show as events that no sample covers.
	 */
	if (sampler->info.mode == PMCSHIM_BY_TIMER && !perf->was_full)
		stats->lost = 0;
	stats->taken = stats->delivered + stats->lost;
	stats->flags |= perf->flags | pmcshim_exec_watch_drain(&perf->execs) |
			(stats->throttles ? PMCSHIM_THROTTLED : 0);
	if (!perf->counts_losses && !losses_are_known(sampler, stats->lost))
		stats->flags |= PMCSHIM_LOSS_UNKNOWN;
	return ret;
}

/*
 * Each mode's part of perf's chain is a marker, the address at the interrupt, and the callers.
 * This drops the markers and the sample's own address, in place.
 */
static void decode_frames(struct pmcshim_entry *entry, uint64_t *chain, uint64_t n)
{
	uint32_t kept = 0, kernel = 0;
	uint64_t context = 0;

	for (uint64_t i = 0; i < n; i++) {
		if (chain[i] >= PERF_CONTEXT_MAX) {
			context = chain[i];
		} else if (i != 1 || chain[i] != entry->sample.ip) {
			kernel += context == PERF_CONTEXT_KERNEL;
			chain[kept++] = chain[i];
		}
	}
	entry->sample.nr_kernel_frames = kernel;
	entry->sample.frames = chain + kernel;
	entry->sample.nr_frames = kept - kernel;
}

static int decode_stack(struct pmcshim_stack *stack, const uint64_t *at, const uint64_t *end)
{
	uint64_t room;

	stack->abi = *at++;
	stack->regs = at;
	at += stack->abi ? __builtin_popcount(PMCSHIM_STACK_REGS) : 0;
	if (at >= end)
		return -EPROTO;
	room = *at++;
	if (room && room / 8 >= (uint64_t)(end - at))
		return -EPROTO;
	/* After the room that was asked for comes the number of bytes that could be copied. */
	stack->bytes = at;
	stack->size = room ? at[room / 8] : 0;
	return stack->size <= room ? 1 : -EPROTO;
}

static int decode_sample(struct pmcshim_sampler *sampler, unsigned int misc, size_t size)
{
	const struct pmcshim_sampler_info *info = &sampler->info;
	uint64_t *at = sampler->record + 1, *end = sampler->record + size / 8, n;
	struct pmcshim_entry *entry = &sampler->entry;

	sampler->perf->samples++;
	*entry = (struct pmcshim_entry){
		.type = PMCSHIM_ENTRY_SAMPLE, .sample.ip = at[0], .pid = at[1], .tid = at[1] >> 32,
		.time = at[2],
	};
	at += 3;
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		entry->flags = PMCSHIM_ENTRY_KERNEL;
	entry->sample.address = info->has_address ? *at++ : 0;
	entry->cpu = *at++;
	entry->sample.period = info->frequency ? *at++ : info->period;
	n = info->content & PMCSHIM_SAMPLER_CALLCHAIN ? *at++ : 0;
	if (at > end || n > (uint64_t)(end - at))
		return -EPROTO;
	decode_frames(entry, at, n);
	if (!info->stack_size)
		return 1;
	entry->sample.stack = &sampler->stack;
	return decode_stack(&sampler->stack, at + n, end);
}

/* The ring's own count, @records, mixes samples and task records. So it is the last resort. */
static int decode_lost(struct pmcshim_sampler *sampler, uint64_t records)
{
	struct pmcshim_sampler_stats stats = {};
	int ret = 0;

	if (sampler->perf->counts_losses)
		ret = read_events(sampler->perf, &stats);
	else
		stats.lost = sampler->perf->lost + records;
	if (ret || stats.lost <= sampler->perf->lost)
		return ret;
	sampler->entry.type = PMCSHIM_ENTRY_LOST;
	sampler->entry.lost.samples = stats.lost - sampler->perf->lost;
	sampler->perf->lost = stats.lost;
	return 1;
}

int pmcshim_perf_decode(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, size_t size)
{
	const char *bytes = (const char *)sampler->record, *body = bytes + 8;
	struct pmcshim_entry *entry = &sampler->entry;
	struct perf_event_header header;
	struct origin origin;
	union body in;

	note_fill(sampler, ring, *ring->tail - size);
	if (size < sizeof(header) + sizeof(origin))
		return 0;
	memcpy(&header, bytes, sizeof(header));
	if (header.type == PERF_RECORD_SAMPLE)
		return decode_sample(sampler, header.misc, size);
	memcpy(&in, body, sizeof(in));
	memcpy(&origin, bytes + size - sizeof(origin), sizeof(origin));
	*entry = (struct pmcshim_entry){
		.pid = origin.pid, .tid = origin.tid, .time = origin.time, .cpu = origin.cpu,
	};

	switch (header.type) {
	case PERF_RECORD_LOST:
		sampler->perf->was_full = true;
		return decode_lost(sampler, in.lost.records);
	case PERF_RECORD_THROTTLE:
		sampler->perf->throttles++;
		ring->throttled_at = origin.time;
		entry->type = PMCSHIM_ENTRY_THROTTLE;
		return 1;
	case PERF_RECORD_UNTHROTTLE:
		if (ring->throttled_at)
			sampler->perf->time_throttled += origin.time - ring->throttled_at;
		ring->throttled_at = 0;
		return 0;
	case PERF_RECORD_COMM:
		entry->type = PMCSHIM_ENTRY_COMM;
		entry->flags = header.misc & PERF_RECORD_MISC_COMM_EXEC ? PMCSHIM_ENTRY_EXEC : 0;
		entry->pid = in.comm.pid;
		entry->tid = in.comm.tid;
		entry->comm.name = body + sizeof(in.comm);
		return 1;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		entry->type = header.type == PERF_RECORD_FORK ? PMCSHIM_ENTRY_FORK :
								PMCSHIM_ENTRY_EXIT;
		entry->pid = in.task.pid;
		entry->tid = in.task.tid;
		entry->task.parent_pid = in.task.parent_pid;
		entry->task.parent_tid = in.task.parent_tid;
		return 1;
	case PERF_RECORD_MMAP2:
		entry->type = PMCSHIM_ENTRY_MMAP;
		entry->map.start = in.map.start;
		entry->map.length = in.map.length;
		entry->map.offset = in.map.offset;
		entry->map.inode = in.map.inode;
		entry->map.generation = in.map.generation;
		entry->map.major = in.map.major;
		entry->map.minor = in.map.minor;
		entry->map.prot = in.map.prot;
		entry->map.flags = in.map.flags;
		entry->map.path = body + sizeof(in.map);
		return 1;
	default:
		return 0;
	}
}
