/* SPDX-License-Identifier: MIT */
/*
 * A recording is a perf.data file:
 *
 *	struct file_header
 *	struct summary		for each event; no section points here, so perf never reads them
 *	each event's id and struct perf_event_attr
 *	records
 *	feature sections	only once the recording has ended
 *
 * The header and the summaries are rewritten together after each batch of records, so the file is
 * valid at every moment. Documentation/recordings.md is the reference.
 */
#ifndef PMCREAD_PERFDATA_FORMAT_H
#define PMCREAD_PERFDATA_FORMAT_H

#include <stdint.h>

#include "base/perf_abi.h"

#define FILE_MAGIC		"PERFILE2"
#define PIPE_HEADER_SIZE	16

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size;	/* of an attribute and the file_section of ids after it */
	struct file_section attrs;
	struct file_section data;
	struct file_section unused;
	uint64_t features[4];	/* a file_section for each set bit follows the data */
};

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_OS_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NR_CPUS = 7,
	FEATURE_CPUID = 9,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_DIRECTORY = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_PMU_CAPS = 31,
};

/* Record types that perf's tools add to the kernel's. */
#define RECORD_FINISHED_ROUND	68
#define RECORD_AUXTRACE		71
#define RECORD_EVENT_UPDATE	78
#define RECORD_COMPRESSED	81
#define EVENT_UPDATE_NAME	2

/*
 * perf stops at a type of record that it does not know, and pprof at a record with extra bytes.
 * Both skip an EVENT_UPDATE of an unknown kind, so what we add to the format travels in those.
 */
#define EVENT_UPDATE_STAMP	0x504d5453	/* "STMP": a struct stamp, for the next MMAP2 */
#define EVENT_UPDATE_FOREIGN	0x4e475246	/* "FRGN": a struct foreign, for the next MMAP2 */
#define EVENT_UPDATE_HEAP	0x50414548	/* "HEAP": a series of struct heap_event */

#define HEAP_MAX_FRAMES		12

/* A block was allocated, or freed. The return addresses of an allocation follow, innermost first. */
struct heap_event {
	uint64_t time;
	uint64_t address;
	uint64_t size;		/* 0 if it was freed */
	uint32_t pid;
	uint32_t nr_frames;
};

/* These are newer than some of the kernel headers that we build with. */
#define RECORD_CALLCHAIN_DEFERRED	22
#define CONTEXT_USER_DEFERRED		((uint64_t)-640)
#define BRANCH_COUNTERS			(1U << 19)

#define KERNEL_NAME		"[kernel.kallsyms]"
#define KERNEL_MAP_NAME		KERNEL_NAME "_text"
#define MAX_BUILD_ID		20
#define BUILD_ID_HAS_SIZE	(1U << 15)	/* in the misc field of a FEATURE_BUILD_ID entry */

/* PERF_RECORD_MMAP2, between its header and its path. */
struct mmap2_body {
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, padding[3];
			uint8_t build_id[MAX_BUILD_ID];
		};
	};
	uint32_t prot, flags;
};

#define STAMP_MAGIC		0x504d5453	/* "STMP" */

/* Of a mapped file without a build ID. Version 1 has it after the padded path in the MMAP2. */
struct stamp {
	uint32_t magic;
	uint32_t replaced;	/* the file was gone or changed before it could be examined */
	uint64_t size;
	uint64_t mtime;		/* nanoseconds */
};

/*
 * Of a mapped file that is another user's or a container's. Its maker chose its build ID and its
 * stamp, but could not choose these. Times are those of the last change of status, in nanoseconds.
 */
struct foreign {
	uint64_t inode;
	uint64_t ctime;
	uint64_t debug_ctime;	/* of its debug file in the container, or 0 */
};

#define SUMMARY_MAGIC		"PMCSHIM"
/* Changes only if old readers would be misled. Fields are added by growing @size. */
#define SUMMARY_VERSION		2
/* So many summaries fit in the first page, which one write replaces whole. */
#define MAX_RECORDED_EVENTS	8

enum ending {
	ENDING_NONE,		/* still being written, or the recorder was killed */
	ENDING_COMPLETE,
	ENDING_FAILED,		/* a write or a read of the rings failed */
};

enum heap_state {
	HEAP_NONE,		/* recorded without --heap */
	HEAP_WHOLE,
	HEAP_EMPTY,		/* no process told of a block */
	HEAP_INCOMPLETE,
	HEAP_NOT_ALL_PROCESSES,	/* some never reached the log */
};

/* The constants are those of pmcshim-sample.h. */
struct summary {
	char magic[8];
	uint32_t version;
	uint32_t size;
	uint32_t ending;
	uint32_t flags;
	uint32_t backend;
	uint32_t mode;
	uint32_t modes;
	uint32_t traits;
	uint32_t content;
	uint32_t min_latency;
	uint32_t jitter;
	uint32_t heap;		/* enum heap_state */
	uint64_t period;
	uint64_t taken;
	uint64_t delivered;
	uint64_t filtered;
	uint64_t lost;
	uint64_t lost_task_records;
	uint64_t throttles;
	uint64_t time_throttled;
	uint64_t samples;	/* in the file */
	char boot_id[40];
	char note[256];
	/* The first release's summary ends here. */
	uint64_t events;
	/* Version 2. */
	uint32_t frequency;	/* if not 0, @period is only the first */
	uint32_t stack_size;
	uint64_t covered;	/* the sum of the periods of the delivered samples */
	uint64_t thinned;	/* those of @filtered that the recorder left out of a long run */
};

#endif
