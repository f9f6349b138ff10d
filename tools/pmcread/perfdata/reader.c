// SPDX-License-Identifier: MIT
/* The records of a recording. linux/perf_event.h gives their layouts. */
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "perfdata/reader.h"
#include "util/memory.h"

#define BUFFER_SIZE		(256U << 10)

#define SAMPLE_ID_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static unsigned int count_bits(uint64_t bits)
{
	return __builtin_popcountll(bits);
}

/*
 * The event that wrote a record; if it does not say, the one that is reported. perf makes sure that
 * all events keep their id in one place.
 */
static const struct recorded_event *event_of(const struct recording *recording,
					     struct cursor body, bool sample)
{
	uint64_t type = recording->attr.sample_type, id;
	size_t words = body.left / 8;
	const size_t *index;

	if (!recording->ids.count || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return &recording->events[recording->family];
	if (type & PERF_SAMPLE_IDENTIFIER)
		take_array(&body, sample ? 0 : words - 1, 8);
	else if (sample)
		take_array(&body, count_bits(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						     PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)), 8);
	else
		take_array(&body, words - 1 -
			   count_bits(type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)), 8);
	id = take_u64(&body);
	index = dict_find(&recording->ids, &id, sizeof(id));
	return &recording->events[index ? *index : recording->family];
}

static void skip_counts(struct cursor *body, uint64_t format)
{
	size_t each = 1 + count_bits(format & (PERF_FORMAT_ID | PMCSHIM_PERF_FORMAT_LOST));
	uint64_t n = format & PERF_FORMAT_GROUP ? take_u64(body) : 1;

	take_array(body, count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					      PERF_FORMAT_TOTAL_TIME_RUNNING)), 8);
	take_array(body, n, 8 * each);
}

/* What lies between the call chain and the weight. */
static void skip_raw_to_stack(struct cursor *body, const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type, n;

	if (type & PERF_SAMPLE_RAW)
		take_array(body, take_u32(body), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		n = take_u64(body);
		take_array(body, !!(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX), 8);
		take_array(body, n, sizeof(struct perf_branch_entry));
		take_array(body, attr->branch_sample_type & BRANCH_COUNTERS ? n : 0, 8);
	}
	if (type & PERF_SAMPLE_REGS_USER && take_u64(body))
		take_array(body, count_bits(attr->sample_regs_user), 8);
	if (type & PERF_SAMPLE_STACK_USER) {
		n = take_u64(body);
		take_array(body, n, 1);
		take_array(body, !!n, 8);
	}
}

static void parse_sample(const struct recording *recording, struct cursor *body,
			 struct record *record)
{
	const struct recorded_event *event = event_of(recording, *body, true);
	const struct perf_event_attr *attr = &event->attr;
	uint64_t type = attr->sample_type;

	record->family = event->family;
	if (record->family != recording->family)
		return;

	if (type & PERF_SAMPLE_IDENTIFIER)
		take_u64(body);
	record->sample.ip = take_u64(body);
	record->pid = take_u32(body);
	record->tid = take_u32(body);
	record->time = type & PERF_SAMPLE_TIME ? take_u64(body) : UINT64_MAX;
	record->sample.address = type & PERF_SAMPLE_ADDR ? take_u64(body) : 0;
	take_array(body, !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID), 8);
	record->sample.cpu = type & PERF_SAMPLE_CPU ? take_u64(body) : UINT32_MAX;
	record->sample.period = type & PERF_SAMPLE_PERIOD ? take_u64(body) : attr->sample_period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(body, attr->read_format);
	record->sample.nr_frames = type & PERF_SAMPLE_CALLCHAIN ? take_u64(body) : 0;
	record->sample.frames = take_array(body, record->sample.nr_frames, 8);
	skip_raw_to_stack(body, attr);
	/* In both layouts of the weight, the latency is in the low half. */
	record->sample.weight = type & PERF_SAMPLE_WEIGHT_TYPE ? (uint32_t)take_u64(body) : 0;
	record->sample.data_src = type & PERF_SAMPLE_DATA_SRC ? take_u64(body) : 0;
}

/* Takes the time from the fields that end every other record, and cuts them off @body. */
static void parse_sample_id(const struct recording *recording, struct cursor *body,
			    struct record *record)
{
	const struct perf_event_attr *attr = &event_of(recording, *body, false)->attr;
	uint64_t type = attr->sample_id_all ? attr->sample_type & SAMPLE_ID_FIELDS : 0;
	size_t size = 8UL * count_bits(type);
	struct cursor tail = *body;

	record->time = 0;
	if (size > body->left) {
		body->overrun = true;
		return;
	}
	body->left -= size;
	take_array(&tail, body->left + (type & PERF_SAMPLE_TID ? 8 : 0), 1);
	if (type & PERF_SAMPLE_TIME)
		record->time = take_u64(&tail);
}

static void parse_map(struct recording *recording, struct cursor *body, struct record *record)
{
	struct identity *identity = &record->map.identity;
	struct mmap2_body map = {};

	*identity = (struct identity){};
	if (record->type == PERF_RECORD_MMAP) {
		take(body, &map, offsetof(struct mmap2_body, major));
		map.prot = record->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_READ : PROT_EXEC;
	} else {
		take(body, &map, sizeof(map));
	}
	record->type = PERF_RECORD_MMAP2;
	record->pid = map.pid;
	record->tid = map.tid;
	record->map.start = map.start;
	record->map.length = map.length;
	record->map.offset = map.offset;
	record->map.prot = map.prot;
	record->map.path = take_string(body);

	if (!(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		identity->inode = map.inode;
	else if (map.build_id_size <= MAX_BUILD_ID)
		identity_set_build_id(identity, map.build_id, map.build_id_size);
	else
		body->overrun = true;
	if (body->left >= sizeof(struct stamp))
		take(body, &recording->stamp, sizeof(struct stamp));
	if (recording->stamp.magic == STAMP_MAGIC)
		identity->stamp = recording->stamp;
	recording->stamp.magic = 0;
	identity->foreign = recording->foreign;
	recording->foreign = (struct foreign){};
}

static void take_heap_event(struct cursor *events, struct record *record)
{
	struct heap_event event;

	take(events, &event, sizeof(event));
	record->type = RECORD_HEAP;
	record->pid = event.pid;
	record->time = event.time;
	record->heap.address = event.address;
	record->heap.size = event.size;
	record->heap.nr_frames = event.nr_frames;
	record->heap.frames = take_array(events, event.nr_frames, 8);
	if (event.nr_frames > HEAP_MAX_FRAMES || event.address + event.size < event.address)
		events->overrun = true;
}

static void parse_update(struct recording *recording, struct cursor *body, struct record *record)
{
	uint64_t kind = take_u64(body);

	take_u64(body);
	if (kind == EVENT_UPDATE_STAMP)
		take(body, &recording->stamp, sizeof(recording->stamp));
	if (kind == EVENT_UPDATE_FOREIGN)
		take(body, &recording->foreign, sizeof(recording->foreign));
	if (kind != EVENT_UPDATE_HEAP)
		return;
	/* They are all checked now, and returned one by one afterwards. */
	recording->heap = *body;
	while (body->left)
		take_heap_event(body, record);
}

/* Whether a record about lost or throttled samples is of the event that is reported. */
static bool is_about_event(const struct recording *recording, struct cursor body)
{
	return !recording->summary.version ||
	       event_of(recording, body, false)->family == recording->family;
}

/* Returns false for a record that reports have no use for. */
static bool parse_other(struct recording *recording, struct cursor *body, struct record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		parse_sample_id(recording, body, record);
		parse_map(recording, body, record);
		return true;
	case PERF_RECORD_COMM:
		parse_sample_id(recording, body, record);
		record->pid = take_u32(body);
		record->tid = take_u32(body);
		record->comm = take_string(body);
		return true;
	case PERF_RECORD_FORK:
		record->pid = take_u32(body);
		record->parent.pid = take_u32(body);
		record->tid = take_u32(body);
		record->parent.tid = take_u32(body);
		take_u64(body);
		parse_sample_id(recording, body, record);
		return true;
	case RECORD_CALLCHAIN_DEFERRED:
		record->deferred.cookie = take_u64(body);
		record->deferred.nr_frames = take_u64(body);
		record->deferred.frames = take_array(body, record->deferred.nr_frames, 8);
		return true;
	case PERF_RECORD_LOST:
		take_u64(body);
		record->lost = take_u64(body);
		return true;
	case PERF_RECORD_LOST_SAMPLES:
		record->lost = take_u64(body);
		return is_about_event(recording, *body);
	case PERF_RECORD_THROTTLE:
		return is_about_event(recording, *body);
	case RECORD_EVENT_UPDATE:
		parse_update(recording, body, record);
		return false;
	default:
		return false;
	}
}

void recording_rewind(struct recording *recording)
{
	recording->position = recording->data_start;
	recording->used = 0;
	recording->filled = 0;
	recording->heap.left = 0;
}

/* Makes @size bytes available. Returns 1, 0 if the data ends sooner, or a negative errno. */
static int fill(struct recording *recording, size_t size, struct pmcshim_error *err)
{
	uint64_t left = recording->data_end - recording->position;
	ssize_t got;

	if (recording->filled - recording->used >= size)
		return 1;
	if (left < size)
		return 0;
	if (!recording->buffer)
		recording->buffer = xcalloc(BUFFER_SIZE, 1);
	got = pread(recording->fd, recording->buffer, left < BUFFER_SIZE ? left : BUFFER_SIZE,
		    recording->position);
	if (got < 0)
		return pmcshim_fail(err, -errno, "cannot read it: %m");
	if ((size_t)got < size)
		return pmcshim_fail(err, -EIO, "it shrank while it was being read");
	recording->used = 0;
	recording->filled = got;
	return 1;
}

static int bad_record(uint64_t position, struct pmcshim_error *err)
{
	return pmcshim_fail(err, -EBADMSG,
			    "the file is damaged at byte %" PRIu64 "; `head -c %" PRIu64 "` gives the part that can be read",
			    position, position);
}

int recording_next(struct recording *recording, enum pass pass, struct record *record,
		   struct pmcshim_error *err)
{
	while (recording->heap.left || recording->position < recording->data_end) {
		uint64_t position = recording->position;
		struct perf_event_header header;
		struct cursor body = {};
		bool wanted = true;
		int ret;

		if (recording->heap.left) {
			take_heap_event(&recording->heap, record);
			return 1;
		}
		ret = fill(recording, sizeof(header), err);
		if (ret > 0) {
			memcpy(&header, recording->buffer + recording->used, sizeof(header));
			if (header.size < sizeof(header) || !header.type || header.type > 255)
				return bad_record(position, err);
			ret = fill(recording, header.size, err);
		}
		if (ret <= 0)
			return ret || recording->torn ? ret : bad_record(position, err);

		body.at = recording->buffer + recording->used + sizeof(header);
		body.left = header.size - sizeof(header);
		recording->used += header.size;
		recording->position += header.size;
		if (header.type == RECORD_COMPRESSED || header.type == RECORD_AUXTRACE)
			return pmcshim_fail(err, -ENOTSUP,
					    "it holds compressed or trace data; use perf report");
		if ((header.type == PERF_RECORD_SAMPLE) != (pass == PASS_SAMPLES))
			continue;

		record->type = header.type;
		record->misc = header.misc;
		if (pass == PASS_SAMPLES)
			parse_sample(recording, &body, record);
		else
			wanted = parse_other(recording, &body, record);
		if (body.overrun)
			return bad_record(position, err);
		if (wanted)
			return 1;
	}
	return 0;
}
