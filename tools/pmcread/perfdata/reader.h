/* SPDX-License-Identifier: MIT */
/* Reads a perf.data file, ours or perf's, through a buffer of fixed size. Trusts nothing in it. */
#ifndef PMCREAD_PERFDATA_READER_H
#define PMCREAD_PERFDATA_READER_H

#include <pmcshim.h>

#include "perfdata/cursor.h"
#include "perfdata/identity.h"
#include "util/dict.h"

struct recorded_event {
	struct perf_event_attr attr;
	char name[256];			/* may be empty */
	struct summary summary;
	/* A hybrid CPU has an event for each core type. This is the index of the first of them. */
	size_t family;
};

struct recording {
	struct perf_event_attr attr;	/* of the event that is reported */
	struct summary summary;		/* likewise; all zero if perf wrote the file */
	char event[256];		/* may be empty */
	char os_release[65];		/* likewise */
	bool cut_short;
	struct dict build_ids;		/* path to struct identity, from perf's own table */

	/* Private. */
	int fd;
	bool torn;			/* the last record may be incomplete */
	uint64_t file_size, data_start, data_end;
	struct recorded_event *events;
	size_t nr_events, family;	/* the family that is reported */
	struct dict ids;		/* with several events: id to its index, a size_t */
	unsigned char *buffer;
	uint64_t position;		/* of buffer[used], in the file */
	size_t used, filled;
	struct stamp stamp;		/* for the next mapping */
	struct foreign foreign;		/* likewise */
	struct cursor heap;		/* the rest of a record of heap events */
};

/* In no file: a struct record of this type is one struct heap_event. */
#define RECORD_HEAP	256

/* One record, decoded as far as a report needs. Pointers last until the next one. */
struct record {
	uint32_t type;
	uint16_t misc;
	size_t family;			/* of a sample's event; only the reported one's are decoded */
	uint32_t pid, tid;
	uint64_t time;
	union {
		struct {
			uint64_t ip, address, period, weight, data_src;
			uint32_t cpu;
			uint64_t nr_frames;
			const unsigned char *frames;	/* 64-bit words, perhaps not aligned */
		} sample;
		struct {
			uint64_t start, length, offset;
			uint32_t prot;
			struct identity identity;
			const char *path;
		} map;			/* type is PERF_RECORD_MMAP2 for both kinds */
		struct {
			uint32_t pid, tid;
		} parent;
		struct {
			uint64_t cookie, nr_frames;
			const unsigned char *frames;
		} deferred;		/* the user's part of the call chains that end in @cookie */
		struct {
			uint64_t address, size, nr_frames;
			const unsigned char *frames;
		} heap;
		const char *comm;
		uint64_t lost;
	};
};

/* Of a sample or a mapping: whether its addresses are those of a virtual machine. */
static inline bool is_in_guest(uint16_t misc)
{
	return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_GUEST_KERNEL ||
	       (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_GUEST_USER;
}

enum pass {
	PASS_TASKS,	/* everything but samples */
	PASS_SAMPLES,
};

void recording_rewind(struct recording *recording);
/* Returns 1, 0 at the end, or a negative errno. */
int recording_next(struct recording *recording, enum pass pass, struct record *record,
		   struct pmcshim_error *err);

#endif
