// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "perfdata/data_source.h"
#include "perfdata/writer.h"
#include "uapi/pmcshim.h"
#include "util/memory.h"

#define BATCH_SIZE	(256U << 10)
#define MAX_RECORD	(1U << 16)
#define MAX_COMMAND	(32U << 10)	/* of the command line, in bytes */
#define MAX_HEAP_RECORD	(32U << 10)

/* perf sorts two rounds at a time, so a task record may be this late. In nanoseconds. */
#define ROUND_LENGTH	1000000000ULL

/* The kernel numbers these as it boots; in a file, FEATURE_PMU_MAPPINGS defines them. */
#define TYPE_IBS_FETCH	10
#define TYPE_IBS_OP	11

struct file_attr {
	unsigned char attr[PERF_ATTR_SIZE_VER6];
	struct file_section ids;
};

_Static_assert(sizeof(struct file_header) + MAX_RECORDED_EVENTS * sizeof(struct summary) <= 4096,
	       "what changes in the head must fit in one page");

static struct written_event *current(struct writer *writer)
{
	return &writer->events[writer->current];
}

/* An event's id is its place in the file, from 1. */
static uint64_t current_id(const struct writer *writer)
{
	return writer->current + 1;
}

static void put(struct writer *writer, const void *bytes, size_t size)
{
	memcpy(writer->buffer + writer->used, bytes, size);
	writer->used += size;
}

static void put_u64(struct writer *writer, uint64_t value)
{
	put(writer, &value, sizeof(value));
}

static void put_u32(struct writer *writer, uint32_t value)
{
	put(writer, &value, sizeof(value));
}

static void put_pair(struct writer *writer, uint32_t first, uint32_t second)
{
	put_u64(writer, (uint64_t)second << 32 | first);
}

static size_t text_length(const char *text)
{
	return strnlen(text, PATH_MAX - 1);
}

static void put_string(struct writer *writer, const char *text)
{
	static const char zeros[8];
	size_t length = text_length(text);

	put(writer, text, length);
	put(writer, zeros, 8 - length % 8);
}

static void put_counted_string(struct writer *writer, const char *text)
{
	put_u32(writer, text_length(text) / 8 * 8 + 8);
	put_string(writer, text);
}

static void begin_record(struct writer *writer, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	writer->record_start = writer->used;
	writer->in_heap_record = false;
	put(writer, &header, sizeof(header));
}

static void end_record(struct writer *writer)
{
	uint16_t size = writer->used - writer->record_start;

	memcpy(writer->buffer + writer->record_start + offsetof(struct perf_event_header, size),
	       &size, sizeof(size));
}

static void end_with_origin(struct writer *writer, const struct pmcshim_entry *entry)
{
	put_pair(writer, entry->pid, entry->tid);
	put_u64(writer, entry->time);
	put_pair(writer, entry->cpu, 0);
	if (writer->nr_events > 1)
		put_u64(writer, current_id(writer));
	end_record(writer);
}

static void begin_update(struct writer *writer, uint64_t kind, uint64_t id)
{
	begin_record(writer, RECORD_EVENT_UPDATE, 0);
	put_u64(writer, kind);
	put_u64(writer, id);
}

/* Returns how much was written. */
static size_t write_at(struct writer *writer, const void *bytes, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t n = TEMP_FAILURE_RETRY(pwrite(writer->fd, (const char *)bytes + done,
						      size - done, offset + done));

		if (n <= 0) {
			if (!writer->error)
				writer->error = n ? errno : ENOSPC;
			break;
		}
		done += n;
	}
	return done;
}

/* What changes is within one page, so a kill cannot tear it, and it needs no new block. */
static void write_head(struct writer *writer)
{
	unsigned char head[sizeof(struct file_header) + MAX_RECORDED_EVENTS *
			   (sizeof(struct summary) + sizeof(uint64_t) + sizeof(struct file_attr))];
	unsigned char *at = mempcpy(head, &writer->header, sizeof(writer->header));
	uint64_t ids;

	for (size_t i = 0; i < writer->nr_events; i++) {
		struct summary *summary = &writer->events[i].summary;

		summary->heap = writer->heap;
		if (writer->error)
			summary->ending = ENDING_FAILED;
		at = mempcpy(at, summary, sizeof(*summary));
	}
	ids = at - head;
	for (uint64_t id = 1; id <= writer->nr_events; id++)
		at = mempcpy(at, &id, sizeof(id));
	for (size_t i = 0; i < writer->nr_events; i++) {
		struct file_attr event = { .ids = { ids + 8 * i, 8 } };

		memcpy(event.attr, &writer->events[i].attr, sizeof(event.attr));
		at = mempcpy(at, &event, sizeof(event));
	}
	write_at(writer, head, at - head, 0);
}

/* The head names only whole records that are already in the file. */
static void write_batch(struct writer *writer)
{
	struct perf_event_header header;
	size_t at, done = 0;

	if (!writer->error)
		done = write_at(writer, writer->buffer, writer->used, writer->size);
	for (at = 0; at + sizeof(header) <= done; at += header.size) {
		uint64_t id = 1;

		memcpy(&header, writer->buffer + at, sizeof(header));
		if (at + header.size > done)
			break;
		if (header.type != PERF_RECORD_SAMPLE)
			continue;
		if (writer->nr_events > 1)
			memcpy(&id, writer->buffer + at + sizeof(header), sizeof(id));
		writer->events[id - 1].summary.samples++;
	}
	writer->size += at;
	writer->header.data.size += at;
	writer->used = 0;
	writer->in_heap_record = false;
	write_head(writer);
}

static void describe_event(struct perf_event_attr *attr, const struct pmcshim_sampler_info *info)
{
	bool ibs = info->mode >= PMCSHIM_BY_IBS_OPS && info->mode <= PMCSHIM_BY_IBS_FETCH;

	*attr = (struct perf_event_attr){
		.type = info->traits & PMCSHIM_TRAIT_SOFTWARE ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW,
		.size = PERF_ATTR_SIZE_VER6,
		.config = info->config,
		.sample_period = info->frequency ?: info->period,
		.freq = !!info->frequency,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
		.exclude_user = !(info->modes & PMCSHIM_MODE_USER),
		.exclude_kernel = !(info->modes & PMCSHIM_MODE_KERNEL),
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1,
		.mmap_data = ibs || info->has_address || info->stack_size,
		.sample_id_all = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	if (info->content & PMCSHIM_SAMPLER_CALLCHAIN)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (info->content & PMCSHIM_SAMPLER_PHYSICAL)
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	if (info->has_address)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (info->stack_size) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = PMCSHIM_STACK_REGS;
		attr->sample_stack_user = info->stack_size;
		attr->exclude_callchain_user = 1;
	}
	if (!ibs)
		return;
	attr->type = info->mode == PMCSHIM_BY_IBS_FETCH ? TYPE_IBS_FETCH : TYPE_IBS_OP;
	attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
}

void writer_open(struct writer *writer, int fd, const struct pmcshim_sampler_info *info)
{
	*writer = (struct writer){
		.fd = fd,
		.header.size = sizeof(struct file_header),
		.header.attr_size = sizeof(struct file_attr),
		.buffer = xcalloc(BATCH_SIZE + MAX_RECORD, 1),
	};
	memcpy(writer->header.magic, FILE_MAGIC, sizeof(writer->header.magic));
	writer_add_event(writer, info);
}

void writer_add_event(struct writer *writer, const struct pmcshim_sampler_info *info)
{
	struct written_event *event = &writer->events[writer->nr_events++];
	struct file_header *header = &writer->header;
	const size_t n = writer->nr_events;

	event->summary = (struct summary){
		.magic = SUMMARY_MAGIC, .version = SUMMARY_VERSION,
		.size = sizeof(struct summary), .backend = info->backend,
		.mode = info->mode, .modes = info->modes, .traits = info->traits,
		.content = info->content, .min_latency = info->min_latency,
		.jitter = info->jitter, .period = info->period, .frequency = info->frequency,
		.stack_size = info->stack_size,
	};
	snprintf(event->summary.note, sizeof(event->summary.note), "%s", info->mode_note ?: "");
	event->name = xstrdup(info->event);
	describe_event(&event->attr, info);
	for (size_t i = 0; n > 1 && i < n; i++)
		writer->events[i].attr.sample_type |= PERF_SAMPLE_IDENTIFIER;

	header->attrs.offset = sizeof(*header) + n * (sizeof(struct summary) + sizeof(uint64_t));
	header->attrs.size = n * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;
	writer->size = header->data.offset;

	/* The event's name is a feature, and a recording that is cut short has none. */
	begin_update(writer, EVENT_UPDATE_NAME, n);
	put_string(writer, event->name);
	end_record(writer);
}

void writer_add_kernel(struct writer *writer, uint64_t text_address)
{
	for (size_t i = 0; i < writer->nr_events; i++)
		kernel_boot_id(writer->events[i].summary.boot_id);
	begin_record(writer, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);
	put_pair(writer, UINT32_MAX, 0);
	put_u64(writer, text_address);
	put_u64(writer, UINT64_MAX - text_address);
	put_u64(writer, text_address);
	put_string(writer, KERNEL_MAP_NAME);
	end_with_origin(writer, &(struct pmcshim_entry){});
}

/* IBS tags an op before the interrupt, so its address may not belong on the stack that is found. */
static void put_callchain(struct writer *writer, const struct pmcshim_entry *entry)
{
	bool kernel = entry->flags & PMCSHIM_ENTRY_KERNEL;
	uint32_t n = entry->sample.nr_frames, nr_kernel = entry->sample.nr_kernel_frames;
	bool with_ip = !(kernel ? nr_kernel : n) || !(entry->flags & PMCSHIM_ENTRY_EXACT_IP);

	/* The unwinder of a copied stack starts with the user's address itself. */
	if (entry->sample.stack && !kernel) {
		put_u64(writer, 0);
		return;
	}
	put_u64(writer, 1 + with_ip + nr_kernel + (kernel && n) + n);
	put_u64(writer, kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
	if (with_ip)
		put_u64(writer, entry->sample.ip);
	if (nr_kernel)
		put(writer, entry->sample.frames - nr_kernel, nr_kernel * sizeof(uint64_t));
	if (kernel && n)
		put_u64(writer, PERF_CONTEXT_USER);
	if (n)
		put(writer, entry->sample.frames, n * sizeof(uint64_t));
}

/* The kernel leaves room for a whole stack in each sample. Only the part that it filled is kept. */
static void put_stack(struct writer *writer, const struct pmcshim_stack *stack)
{
	uint64_t size = stack->size / 8 * 8;

	put_u64(writer, stack->abi);
	if (stack->abi)
		put(writer, stack->regs, sizeof(uint64_t) * __builtin_popcount(PMCSHIM_STACK_REGS));
	put_u64(writer, size);
	if (!size)
		return;
	put(writer, stack->bytes, size);
	put_u64(writer, size);
}

static void put_ibs(struct writer *writer, const struct pmcshim_ibs *ibs)
{
	size_t size = sizeof(ibs->regs[0]) * (ibs->unit == PMCSHIM_IBS_UNIT_OP ?
					      PMCSHIM_IBS_OP_NR_REGS : PMCSHIM_IBS_FETCH_NR_REGS);

	if (!writer->ibs.unit)
		writer->ibs = *ibs;
	/* The raw data is laid out as by the kernel's IBS driver. */
	put_pair(writer, sizeof(ibs->caps) + size, ibs->caps);
	put(writer, ibs->regs, size);
	put_u64(writer, ibs_field(ibs, PMCSHIM_FIELD_LATENCY));
	put_u64(writer, data_src_encode(ibs));
	if (current(writer)->attr.sample_type & PERF_SAMPLE_PHYS_ADDR)
		put_u64(writer, ibs_field(ibs, PMCSHIM_FIELD_PHYSICAL_ADDRESS));
}

static void add_sample(struct writer *writer, const struct pmcshim_entry *entry)
{
	uint64_t type = current(writer)->attr.sample_type;
	uint16_t misc = entry->flags & PMCSHIM_ENTRY_KERNEL ? PERF_RECORD_MISC_KERNEL :
							      PERF_RECORD_MISC_USER;

	if (entry->flags & PMCSHIM_ENTRY_EXACT_IP)
		misc |= PERF_RECORD_MISC_EXACT_IP;
	begin_record(writer, PERF_RECORD_SAMPLE, misc);
	if (type & PERF_SAMPLE_IDENTIFIER)
		put_u64(writer, current_id(writer));
	put_u64(writer, entry->sample.ip);
	put_pair(writer, entry->pid, entry->tid);
	put_u64(writer, entry->time);
	if (type & PERF_SAMPLE_ADDR)
		put_u64(writer, entry->sample.address);
	put_pair(writer, entry->cpu, 0);
	put_u64(writer, entry->sample.period);
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_callchain(writer, entry);
	if (type & PERF_SAMPLE_RAW)
		put_ibs(writer, entry->sample.ibs);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(writer, entry->sample.stack);
	current(writer)->summary.covered += entry->sample.period;
	end_record(writer);
}

static void add_map(struct writer *writer, const struct pmcshim_entry *entry,
		    const struct identity *identity)
{
	bool build_id = identity && identity->build_id_size;
	uint16_t misc = PERF_RECORD_MISC_USER;
	struct mmap2_body map = {
		.pid = entry->pid, .tid = entry->tid, .start = entry->map.start,
		.length = entry->map.length, .offset = entry->map.offset,
		.major = entry->map.major, .minor = entry->map.minor, .inode = entry->map.inode,
		.generation = entry->map.generation, .prot = entry->map.prot,
		.flags = entry->map.flags,
	};

	if (!(entry->map.prot & PROT_EXEC))
		misc |= PERF_RECORD_MISC_MMAP_DATA;
	if (build_id) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		map.major = 0;
		map.build_id_size = identity->build_id_size;
		memcpy(map.build_id, identity->build_id, MAX_BUILD_ID);
	} else if (identity) {
		begin_update(writer, EVENT_UPDATE_STAMP, current_id(writer));
		put(writer, &identity->stamp, sizeof(identity->stamp));
		end_record(writer);
	}
	if (identity && identity->foreign.inode) {
		begin_update(writer, EVENT_UPDATE_FOREIGN, current_id(writer));
		put(writer, &identity->foreign, sizeof(identity->foreign));
		end_record(writer);
	}
	begin_record(writer, PERF_RECORD_MMAP2, misc);
	put(writer, &map, sizeof(map));
	put_string(writer, entry->map.path);
	end_with_origin(writer, entry);
}

void writer_add(struct writer *writer, const struct pmcshim_entry *entry,
		const struct identity *identity)
{
	if (writer->used >= BATCH_SIZE)
		write_batch(writer);
	if (entry->time > writer->last_time)
		writer->last_time = entry->time;

	switch (entry->type) {
	case PMCSHIM_ENTRY_SAMPLE:
		add_sample(writer, entry);
		return;
	case PMCSHIM_ENTRY_MMAP:
		add_map(writer, entry, identity);
		return;
	case PMCSHIM_ENTRY_LOST:
		begin_record(writer, PERF_RECORD_LOST_SAMPLES, 0);
		put_u64(writer, entry->lost.samples);
		current(writer)->lost += entry->lost.samples;
		break;
	case PMCSHIM_ENTRY_THROTTLE:
		begin_record(writer, PERF_RECORD_THROTTLE, 0);
		put_u64(writer, entry->time);
		put_u64(writer, current_id(writer));
		put_u64(writer, current_id(writer));
		break;
	case PMCSHIM_ENTRY_COMM:
		begin_record(writer, PERF_RECORD_COMM,
			     entry->flags & PMCSHIM_ENTRY_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0);
		put_pair(writer, entry->pid, entry->tid);
		put_string(writer, entry->comm.name);
		break;
	case PMCSHIM_ENTRY_FORK:
	case PMCSHIM_ENTRY_EXIT:
		begin_record(writer,
			     entry->type == PMCSHIM_ENTRY_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT,
			     0);
		put_pair(writer, entry->pid, entry->task.parent_pid);
		put_pair(writer, entry->tid, entry->task.parent_tid);
		put_u64(writer, entry->time);
		break;
	default:
		return;
	}
	end_with_origin(writer, entry);
}

/* Many share a record, since pprof prints a line for each one that it skips. */
void writer_add_heap(struct writer *writer, const struct heap_event *event)
{
	if (writer->used >= BATCH_SIZE)
		write_batch(writer);
	if (!writer->in_heap_record || writer->used - writer->record_start > MAX_HEAP_RECORD)
		begin_update(writer, EVENT_UPDATE_HEAP, current_id(writer));
	put(writer, event, sizeof(*event) + event->nr_frames * sizeof(uint64_t));
	end_record(writer);
	writer->in_heap_record = true;
}

uint64_t writer_samples(const struct writer *writer)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < writer->nr_events; i++)
		samples += writer->events[i].summary.samples;
	return samples;
}

static void update_summary(struct summary *summary, const struct pmcshim_sampler_stats *stats)
{
	summary->flags = stats->flags;
	summary->taken = stats->taken;
	summary->delivered = stats->delivered - summary->thinned;
	summary->filtered = stats->filtered + summary->thinned;
	summary->lost = stats->lost;
	summary->lost_task_records = stats->lost_task_records;
	summary->throttles = stats->throttles;
	summary->time_throttled = stats->time_throttled;
	summary->events = stats->events;
}

void writer_flush(struct writer *writer, const struct pmcshim_sampler_stats *stats)
{
	for (size_t i = 0; i < writer->nr_events; i++)
		update_summary(&writer->events[i].summary, &stats[i]);
	if (writer->last_time - writer->round_time >= ROUND_LENGTH) {
		writer->round_time = writer->last_time;
		begin_record(writer, RECORD_FINISHED_ROUND, 0);
		end_record(writer);
	}
	write_batch(writer);
}

static void put_command_line(struct writer *writer, char *const argv[])
{
	size_t size = 0;
	uint32_t n;

	for (n = 0; argv[n] && size < MAX_COMMAND; n++)
		size += text_length(argv[n]) + 12;
	put_u32(writer, n);
	for (uint32_t i = 0; i < n; i++)
		put_counted_string(writer, argv[i]);
}

static void put_event_names(struct writer *writer)
{
	put_pair(writer, writer->nr_events, PERF_ATTR_SIZE_VER6);
	for (size_t i = 0; i < writer->nr_events; i++) {
		put(writer, &writer->events[i].attr, PERF_ATTR_SIZE_VER6);
		put_u32(writer, 1);
		put_counted_string(writer, writer->events[i].name);
		put_u64(writer, i + 1);
	}
}

static void put_feature(struct writer *writer, enum feature feature, char *const argv[])
{
	struct utsname system = {};
	char text[64];

	uname(&system);
	switch (feature) {
	case FEATURE_OS_RELEASE:
		put_counted_string(writer, system.release);
		break;
	case FEATURE_ARCH:
		put_counted_string(writer, system.machine);
		break;
	case FEATURE_NR_CPUS:
		put_pair(writer, sysconf(_SC_NPROCESSORS_CONF), sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_CPUID:
		snprintf(text, sizeof(text), "AuthenticAMD,%u,%u,0", writer->ibs.family,
			 writer->ibs.model);
		put_counted_string(writer, text);
		break;
	case FEATURE_COMMAND_LINE:
		put_command_line(writer, argv);
		break;
	case FEATURE_EVENT_DESC:
		put_event_names(writer);
		break;
	case FEATURE_PMU_MAPPINGS:
		put_pair(writer, 2, TYPE_IBS_OP);
		put_counted_string(writer, "ibs_op");
		put_u32(writer, TYPE_IBS_FETCH);
		put_counted_string(writer, "ibs_fetch");
		break;
	case FEATURE_PMU_CAPS:
		put_pair(writer, 1, 1 + !!(writer->ibs.caps & PMCSHIM_IBS_CAP_PAGE_SIZE));
		put_counted_string(writer, "zen4_ibs_extensions");
		put_counted_string(writer, "1");
		if (writer->ibs.caps & PMCSHIM_IBS_CAP_PAGE_SIZE) {
			put_counted_string(writer, "dtlb_pgsize");
			put_counted_string(writer, "1");
		}
		put_counted_string(writer, "ibs_op");
		break;
	default:
		break;
	}
}

static void write_features(struct writer *writer, char *const argv[])
{
	uint64_t features = 1 << FEATURE_OS_RELEASE | 1 << FEATURE_ARCH | 1 << FEATURE_NR_CPUS |
			    1 << FEATURE_COMMAND_LINE | 1 << FEATURE_EVENT_DESC;
	unsigned char *table = writer->buffer;

	/* With these, `perf script -D` decodes the IBS registers. */
	if (writer->ibs.unit)
		features |= 1 << FEATURE_CPUID | 1 << FEATURE_PMU_MAPPINGS;
	if (writer->ibs.caps & PMCSHIM_IBS_CAP_ZEN4)
		features |= 1ULL << FEATURE_PMU_CAPS;

	writer->used = __builtin_popcountll(features) * sizeof(struct file_section);
	for (uint64_t left = features; left; left &= left - 1) {
		struct file_section section = { .offset = writer->size + writer->used };

		put_feature(writer, __builtin_ctzll(left), argv);
		section.size = writer->size + writer->used - section.offset;
		table = mempcpy(table, &section, sizeof(section));
	}
	if (write_at(writer, writer->buffer, writer->used, writer->size) == writer->used) {
		writer->header.features[0] = features;
		writer->size += writer->used;
	}
}

void writer_close(struct writer *writer, const struct pmcshim_sampler_stats *stats,
		  enum ending ending, char *const argv[])
{
	/* Samples that were lost at the very end have no record in a ring. */
	for (writer->current = 0; writer->current < writer->nr_events; writer->current++)
		if (stats[writer->current].lost > current(writer)->lost)
			writer_add(writer, &(struct pmcshim_entry){
				.type = PMCSHIM_ENTRY_LOST, .time = writer->last_time,
				.lost.samples = stats[writer->current].lost - current(writer)->lost,
			}, NULL);
	writer_flush(writer, stats);
	if (!writer->error)
		write_features(writer, argv);
	for (size_t i = 0; i < writer->nr_events; i++) {
		writer->events[i].summary.ending = ending;
		free(writer->events[i].name);
	}
	write_head(writer);
	free(writer->buffer);
}
