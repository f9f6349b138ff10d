/* SPDX-License-Identifier: MIT */
/* Writes a sampler's entries as a perf.data file that is valid after every flush. */
#ifndef PMCREAD_PERFDATA_WRITER_H
#define PMCREAD_PERFDATA_WRITER_H

#include <pmcshim-sample.h>

#include "perfdata/identity.h"

struct writer {
	struct summary summary;
	uint64_t size;		/* of the file */
	int error;		/* the errno of the first failed write; nothing is added after it */

	/* Private. */
	int fd;
	struct perf_event_attr attr;
	struct file_header header;
	char *event;
	struct pmcshim_ibs ibs;	/* the CPU, if there was an IBS sample */
	uint64_t last_time, round_time, lost;
	unsigned char *buffer;
	size_t used, record_start;
};

/* @fd stays the caller's. The first flush writes the head of the file. */
void writer_open(struct writer *writer, int fd, const struct pmcshim_sampler_info *info);
void writer_add_kernel(struct writer *writer, uint64_t text_address);
/* @identity is that of an MMAP entry's file, or NULL. */
void writer_add(struct writer *writer, const struct pmcshim_entry *entry,
		const struct identity *identity);
/* Call between passes over the rings. */
void writer_flush(struct writer *writer, const struct pmcshim_sampler_stats *stats);
/* @argv is the command line that perf shows. */
void writer_close(struct writer *writer, const struct pmcshim_sampler_stats *stats,
		  enum ending ending, char *const argv[]);

#endif
