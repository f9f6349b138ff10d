// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <string.h>

#include "backend/module/device.h"
#include "sample/module_sampler.h"
#include "sample/ring.h"

static int module_connect(struct pmcshim_sampler *sampler, struct pmcshim_machine *machine,
			  bool *kernel, struct pmcshim_error *err)
{
	return pmcshim_device_connect(&sampler->fd, pmcshim_fd_keep_in_place, machine, kernel, err);
}

static struct pmcshim_sampling sampling_of(const struct pmcshim_sampler *sampler)
{
	static const struct {
		unsigned int content, flag;
	} flags[] = {
		{ PMCSHIM_SAMPLER_CALLCHAIN, PMCSHIM_SAMPLE_CALLCHAIN },
		{ PMCSHIM_SAMPLER_TASKS, PMCSHIM_SAMPLE_TASKS },
		{ PMCSHIM_SAMPLER_PHYSICAL, PMCSHIM_SAMPLE_PHYSICAL },
		{ PMCSHIM_SAMPLER_LOADS, PMCSHIM_SAMPLE_LOADS },
		{ PMCSHIM_SAMPLER_STORES, PMCSHIM_SAMPLE_STORES },
		{ PMCSHIM_SAMPLER_MISSES, PMCSHIM_SAMPLE_MISSES },
		{ PMCSHIM_SAMPLER_L3_MISSES, PMCSHIM_SAMPLE_L3_MISS },
		{ PMCSHIM_SAMPLER_KERNEL_FRAMES, PMCSHIM_SAMPLE_KERNEL_FRAMES },
	};
	const struct pmcshim_sampler_info *info = &sampler->info;
	struct pmcshim_sampling sampling = {
		.flags = sampler->event.flags,
		.min_latency = info->min_latency,
		.period = info->period,
		.jitter = info->jitter,
		.frequency = info->frequency,
		.ring_pages = info->ring_pages,
		.wakeup = sampler->options.wakeup,
		.signal = sampler->options.signal,
		.signal_value = sampler->options.signal ? (uintptr_t)sampler : 0,
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (info->content & flags[i].content)
			sampling.flags |= flags[i].flag;
	return sampling;
}

static int module_start(struct pmcshim_sampler *sampler, const struct pmcshim_machine *machine,
			const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct pmcshim_ioc_create create;
	int ret;

	if (sampler->info.traits & PMCSHIM_TRAIT_SOFTWARE)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "%s is a timer or a software event, which only the perf back end samples",
				    sampler->event.name);
	if (sampler->info.stack_size)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "the module copies no stacks for DWARF unwinding: sample a counter through the perf back end, or follow frame pointers");

	pmcshim_device_prepare(&create, request, &sampler->program);
	create.flags |= PMCSHIM_SET_SAMPLE;
	if (!(request->flags & PMCSHIM_OPEN_ON_EXEC))
		create.flags |= PMCSHIM_SET_DISABLED;
	create.sampling = sampling_of(sampler);
	ret = pmcshim_device_create(sampler->fd.number, &create, &sampler->program, err);
	if (ret)
		return ret;
	sampler->info.period = create.sampling.period;
	for (int cpu = 0; cpu < (int)machine->nr_cpu_ids; cpu++)
		if (!pmcshim_ring_map(sampler, sampler->fd.number, PMCSHIM_RING_OFFSET(cpu), cpu) &&
		    errno != ENODEV)
			return pmcshim_fail(err, -errno, "cannot map the ring of CPU %d: %m", cpu);
	return 0;
}

static int module_enable(struct pmcshim_sampler *sampler, bool on)
{
	return (int)pmcshim_fd_ioctl(&sampler->fd, on ? PMCSHIM_IOC_ENABLE : PMCSHIM_IOC_DISABLE, NULL);
}

static int module_wait(struct pmcshim_sampler *sampler, int timeout)
{
	struct pollfd device = { .fd = pmcshim_fd_check(&sampler->fd), .events = POLLIN };

	if (device.fd < 0)
		return device.fd;
	if (poll(&device, 1, timeout) < 0)
		return -errno;
	if (device.revents & (POLLERR | POLLNVAL))
		return -EIO;
	return (device.revents & POLLIN ? PMCSHIM_SAMPLER_READY : 0) |
	       (device.revents & POLLHUP ? PMCSHIM_SAMPLER_HUNG_UP : 0);
}

static int module_stats(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats)
{
	struct pmcshim_ioc_stats all = { .size = sizeof(all), .cpu = -1 };
	int ret = (int)pmcshim_fd_ioctl(&sampler->fd, PMCSHIM_IOC_STATS, &all);

	if (ret)
		return ret;
	stats->flags = all.flags;
	stats->taken = all.taken;
	stats->delivered = all.delivered;
	stats->filtered = all.filtered;
	stats->lost = all.lost;
	stats->lost_task_records = all.lost_task_records;
	stats->throttles = all.throttles;
	stats->time_throttled = all.time_throttled;
	return 0;
}

static int module_count(struct pmcshim_sampler *sampler, uint64_t *events)
{
	struct pmcshim_count count = {};
	struct pmcshim_ioc_read request = {
		.size = sizeof(request), .nr_counts = 1, .cpu = -1, .counts = (uintptr_t)&count,
	};
	int ret = (int)pmcshim_fd_ioctl(&sampler->fd, PMCSHIM_IOC_READ, &request);

	*events = count.value;
	return ret ?: (int)(count.flags & INT32_MAX);
}

union record {
	struct pmcshim_record header;
	struct pmcshim_record_sample sample;
	struct pmcshim_record_lost lost;
	struct pmcshim_record_throttle throttle;
	struct pmcshim_record_task task;
	struct pmcshim_record_mmap map;
};

static int decode_sample(struct pmcshim_sampler *sampler, const struct pmcshim_record_sample *in)
{
	const uint64_t *words = sampler->record + sizeof(*in) / 8;
	size_t regs = sizeof(words[0]) * in->nr_regs;
	struct pmcshim_entry *entry = &sampler->entry;

	if (sizeof(*in) + regs + sizeof(words[0]) * in->nr_frames > in->header.size)
		return -EPROTO;
	entry->sample.ip = in->ip;
	entry->sample.period = in->period;
	entry->sample.frames = words + in->nr_regs;
	entry->sample.nr_frames = in->nr_frames;
	for (; entry->sample.nr_frames && *entry->sample.frames >> 63; entry->sample.frames++) {
		entry->sample.nr_frames--;
		entry->sample.nr_kernel_frames++;
	}
	if (pmcshim_sampler_is_ibs(sampler)) {
		memcpy(sampler->ibs.regs, words,
		       regs < sizeof(sampler->ibs.regs) ? regs : sizeof(sampler->ibs.regs));
		entry->sample.ibs = &sampler->ibs;
		pmcshim_ibs_get(&sampler->ibs, PMCSHIM_FIELD_DATA_ADDRESS, &entry->sample.address);
	}
	return 1;
}

static int module_decode(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, size_t size)
{
	const char *bytes = (const char *)sampler->record;
	struct pmcshim_entry *entry = &sampler->entry;
	union record in;

	memcpy(&in, bytes, sizeof(in));
	if (size < sizeof(in.header))
		return -EPROTO;
	/* The library's types and flags have the kernel's values. */
	*entry = (struct pmcshim_entry){
		.type = in.header.type, .flags = in.header.flags, .pid = in.header.pid,
		.tid = in.header.tid, .time = in.header.time, .cpu = ring->cpu,
	};

	switch (in.header.type) {
	case PMCSHIM_RECORD_SAMPLE:
		return decode_sample(sampler, &in.sample);
	case PMCSHIM_RECORD_LOST:
		entry->lost.samples = in.lost.samples;
		return 1;
	case PMCSHIM_RECORD_THROTTLE:
		entry->throttle.pause = in.throttle.pause;
		return 1;
	case PMCSHIM_RECORD_COMM:
		entry->comm.name = bytes + sizeof(in.header);
		return 1;
	case PMCSHIM_RECORD_FORK:
	case PMCSHIM_RECORD_EXIT:
		entry->task.parent_pid = in.task.parent_pid;
		entry->task.parent_tid = in.task.parent_tid;
		return 1;
	case PMCSHIM_RECORD_MMAP:
		entry->map.start = in.map.start;
		entry->map.length = in.map.length;
		entry->map.offset = in.map.offset;
		entry->map.inode = in.map.inode;
		entry->map.generation = in.map.generation;
		entry->map.major = in.map.major;
		entry->map.minor = in.map.minor;
		entry->map.prot = in.map.prot;
		entry->map.flags = in.map.map_flags;
		entry->map.path = bytes + sizeof(in.map);
		return size > sizeof(in.map) ? 1 : -EPROTO;
	default:
		return 0;
	}
}

static bool module_signalled(const struct pmcshim_sampler *sampler, const siginfo_t *info)
{
	return info->si_code == SI_QUEUE && info->si_value.sival_ptr == sampler;
}

static void module_close(struct pmcshim_sampler *sampler)
{
	/* A forked child's copy of the descriptor must not keep the set. */
	if (sampler->ours)
		pmcshim_fd_ioctl(&sampler->fd, PMCSHIM_IOC_DESTROY, NULL);
}

const struct pmcshim_sampler_ops pmcshim_module_sampler = {
	.id = PMCSHIM_BACKEND_MODULE,
	.head_offset = offsetof(struct pmcshim_ring_page, head),
	.tail_offset = offsetof(struct pmcshim_ring_page, tail),
	.size_shift = 8 * offsetof(struct pmcshim_record, size),
	.connect = module_connect,
	.start = module_start,
	.enable = module_enable,
	.wait = module_wait,
	.stats = module_stats,
	.count = module_count,
	.decode = module_decode,
	.signalled = module_signalled,
	.close = module_close,
};
