// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "perfdata/cursor.h"
#include "perfdata/event_choice.h"
#include "perfdata/header.h"
#include "util/memory.h"

#define MAX_EVENTS		1024
#define MAX_IDS			(1U << 20)
#define MAX_FEATURE_SIZE	(64U << 20)

static int bad_file(struct pmcshim_error *err, const char *what)
{
	return pmcshim_fail(err, -EBADMSG, "the file is damaged: %s; record it again", what);
}

static bool inside(const struct recording *recording, uint64_t offset, uint64_t size)
{
	return offset <= recording->file_size && size <= recording->file_size - offset;
}

static bool read_at(const struct recording *recording, void *to, uint64_t offset, size_t size)
{
	return inside(recording, offset, size) &&
	       pread(recording->fd, to, size, offset) == (ssize_t)size;
}

static bool has_feature(const struct file_header *header, enum feature feature)
{
	return header->features[0] >> feature & 1;
}

/* Leaves @result alone if there is none at @offset. */
static int read_summary(const struct recording *recording, uint64_t offset, struct summary *result,
			struct pmcshim_error *err)
{
	const size_t least = offsetof(struct summary, events);
	struct summary summary = {};

	if (!read_at(recording, &summary, offset, least) ||
	    memcmp(summary.magic, SUMMARY_MAGIC, sizeof(summary.magic)) != 0)
		return 0;
	if (summary.version > SUMMARY_VERSION)
		return pmcshim_fail(err, -ENOTSUP,
				    "it has format version %u, and this pmcread reads up to %u; use a newer one",
				    summary.version, SUMMARY_VERSION);
	if (!summary.version || summary.size < least ||
	    !read_at(recording, &summary, offset,
		     summary.size < sizeof(summary) ? summary.size : sizeof(summary)) ||
	    !memchr(summary.note, 0, sizeof(summary.note)) ||
	    !memchr(summary.boot_id, 0, sizeof(summary.boot_id)))
		return bad_file(err, "its summary is not valid");
	*result = summary;
	return 0;
}

/* Our records start with the name of each event, which a file that was cut short has nowhere else. */
static void read_own_names(struct recording *recording, uint64_t offset)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		struct recorded_event *event = &recording->events[i];
		struct {
			struct perf_event_header header;
			uint64_t kind, id;
			char name[sizeof(event->name) - 1];
		} update = {};

		if (pread(recording->fd, &update, sizeof(update), offset) < 0 ||
		    update.header.type != RECORD_EVENT_UPDATE || update.kind != EVENT_UPDATE_NAME)
			return;
		memcpy(event->name, update.name, sizeof(update.name));
		offset += update.header.size;
	}
}

/* A file of ours has a summary for each event, and one of perf's has none. */
static int read_summaries(struct recording *recording, const struct file_header *header,
			  struct pmcshim_error *err)
{
	const struct summary *first = &recording->summary;

	if (!first->version)
		return 0;
	for (size_t i = 0; i < recording->nr_events; i++) {
		struct summary *summary = &recording->events[i].summary;
		int ret = read_summary(recording, sizeof(*header) + i * first->size, summary, err);

		if (ret || !summary->version)
			return ret ?: bad_file(err, "an event has no summary");
	}
	recording->cut_short = first->ending != ENDING_COMPLETE;
	read_own_names(recording, header->data.offset);
	return 0;
}

static int read_ids(struct recording *recording, const struct file_section *ids, size_t index,
		    struct pmcshim_error *err)
{
	uint64_t i, id;

	if (ids->size / 8 > MAX_IDS - recording->ids.count)
		return bad_file(err, "an event has too many ids");
	for (i = 0; i < ids->size / 8; i++) {
		if (!read_at(recording, &id, ids->offset + 8 * i, 8))
			return bad_file(err, "an event's ids lie outside it");
		*(size_t *)dict_get(&recording->ids, &id, sizeof(id), sizeof(index)) = index;
	}
	return 0;
}

static int read_events(struct recording *recording, const struct file_header *header,
		       struct pmcshim_error *err)
{
	uint64_t i, n, size = header->attr_size - sizeof(struct file_section);
	int ret;

	if (size < PERF_ATTR_SIZE_VER0 || size > 4096)
		return bad_file(err, "its events have an impossible size");
	n = header->attrs.size / header->attr_size;
	if (!n || n > MAX_EVENTS)
		return bad_file(err, "it has an impossible number of events");

	recording->events = xcalloc(n, sizeof(*recording->events));
	recording->nr_events = n;
	for (i = 0; i < n; i++) {
		uint64_t offset = header->attrs.offset + i * header->attr_size;
		struct perf_event_attr *attr = &recording->events[i].attr;
		struct file_section ids;

		if (!read_at(recording, attr, offset, size < sizeof(*attr) ? size : sizeof(*attr)) ||
		    !read_at(recording, &ids, offset + size, sizeof(ids)))
			return bad_file(err, "it ends inside its header");
		ret = n > 1 ? read_ids(recording, &ids, i, err) : 0;
		if (ret)
			return ret;
	}
	return 0;
}

static void parse_build_ids(struct recording *recording, struct cursor *section)
{
	while (section->left) {
		struct perf_event_header header;
		struct identity *identity;
		struct cursor entry = {};
		uint8_t id[24];

		take(section, &header, sizeof(header));
		entry.left = header.size - sizeof(header);
		entry.at = take_array(section, entry.left, 1);
		if (!entry.at)
			return;
		if (is_in_guest(header.misc))
			continue;
		take_u32(&entry);
		take(&entry, id, sizeof(id));
		identity = dict_get(&recording->build_ids, entry.at,
				    strnlen((const char *)entry.at, entry.left), sizeof(*identity));
		identity_set_build_id(identity, id,
				      header.misc & BUILD_ID_HAS_SIZE ? id[MAX_BUILD_ID] : MAX_BUILD_ID);
	}
}

static void parse_event_names(struct recording *recording, struct cursor *section)
{
	uint32_t i, n = take_u32(section), attr_size = take_u32(section);

	for (i = 0; i < n && !section->overrun; i++) {
		const unsigned char *name;
		uint32_t nr_ids, length;

		take_array(section, attr_size, 1);
		nr_ids = take_u32(section);
		length = take_u32(section);
		name = take_array(section, length, 1);
		take_array(section, nr_ids, 8);
		if (name && i < recording->nr_events)
			snprintf(recording->events[i].name, sizeof(recording->events[i].name),
				 "%.*s", (int)length, name);
	}
}

static void parse_os_release(struct recording *recording, struct cursor *section)
{
	uint32_t length = take_u32(section);
	const unsigned char *text = take_array(section, length, 1);

	if (text)
		snprintf(recording->os_release, sizeof(recording->os_release), "%.*s", (int)length,
			 text);
}

/* A feature that was cut off the end of the file is done without. */
static int read_feature(struct recording *recording, const struct file_header *header,
			enum feature feature, void (*parse)(struct recording *, struct cursor *),
			struct pmcshim_error *err)
{
	unsigned int index = __builtin_popcountll(header->features[0] & ((1ULL << feature) - 1));
	struct file_section section;
	struct cursor cursor = {};
	void *bytes;

	if (!has_feature(header, feature) ||
	    !read_at(recording, &section, recording->data_end + index * sizeof(section),
		     sizeof(section)) ||
	    !inside(recording, section.offset, section.size))
		return 0;
	if (section.size > MAX_FEATURE_SIZE)
		return bad_file(err, "a section after the records is too large");
	bytes = xcalloc(section.size + 1, 1);
	if (read_at(recording, bytes, section.offset, section.size)) {
		cursor = (struct cursor){ .at = bytes, .left = section.size };
		parse(recording, &cursor);
	}
	free(bytes);
	return cursor.overrun ? bad_file(err, "a section after the records is not valid") : 0;
}

static int read_header(struct recording *recording, struct file_header *header,
		       struct pmcshim_error *err)
{
	if (!read_at(recording, header, 0, PIPE_HEADER_SIZE) ||
	    memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)) != 0)
		return pmcshim_fail(err, -EBADMSG,
				    "it is not a recording; make one with pmcread record");
	if (header->size == PIPE_HEADER_SIZE)
		return pmcshim_fail(err, -ENOTSUP,
				    "perf wrote it to a pipe; record to a file, or use perf report");
	if (header->size != sizeof(*header) || !read_at(recording, header, 0, sizeof(*header)))
		return bad_file(err, "its header is not whole");
	if (has_feature(header, FEATURE_COMPRESSED) || has_feature(header, FEATURE_DIRECTORY))
		return pmcshim_fail(err, -ENOTSUP,
				    "perf wrote it with -z or --threads; record without, or use perf report");
	return 0;
}

int recording_open(struct recording *recording, int fd, struct pmcshim_error *err)
{
	struct file_header header = {};
	struct stat status;
	int ret;

	*recording = (struct recording){ .fd = fd };
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return pmcshim_fail(err, -ESPIPE,
				    "a recording is read twice, so it must be a regular file; save it first");
	recording->file_size = status.st_size;

	ret = read_header(recording, &header, err);
	if (!ret)
		ret = read_summary(recording, sizeof(header), &recording->summary, err);
	if (!ret)
		ret = read_events(recording, &header, err) ?: read_summaries(recording, &header, err);
	if (ret)
		return ret;
	if (header.data.offset < sizeof(header) || header.data.offset > recording->file_size)
		return bad_file(err, "it ends before its records start");

	recording->data_start = header.data.offset;
	recording->data_end = header.data.offset + header.data.size;
	recording_rewind(recording);
	/* A perf that was killed leaves a size of 0. */
	if (!header.data.size || !inside(recording, header.data.offset, header.data.size)) {
		recording->data_end = recording->file_size;
		recording->cut_short = true;
		recording->torn = true;
	} else {
		ret = read_feature(recording, &header, FEATURE_BUILD_ID, parse_build_ids, err) ?:
		      read_feature(recording, &header, FEATURE_OS_RELEASE, parse_os_release, err) ?:
		      read_feature(recording, &header, FEATURE_EVENT_DESC, parse_event_names, err);
	}
	return ret ?: recording_choose_event(recording, err);
}

void recording_close(struct recording *recording)
{
	dict_free(&recording->ids);
	dict_free(&recording->build_ids);
	free(recording->events);
	free(recording->buffer);
}
