/* SPDX-License-Identifier: MIT */
/* A sampler, and what a back end must do for it. */
#ifndef PMCSHIM_SAMPLE_SAMPLER_H
#define PMCSHIM_SAMPLE_SAMPLER_H

#include <signal.h>

#include <pmcshim-sample.h>

#include "base/descriptor.h"
#include "base/mapping.h"
#include "events/encode/compile.h"
#include "events/encode/single.h"
#include "sample/existing_tasks.h"

#define PMCSHIM_MAX_RECORD	65536	/* perf's limit, which a copied stack comes near */

/* Both back ends have a control page and then the data, with the same protocol. */
struct pmcshim_ring {
	void *map;
	const __u64 *head;
	__u64 *tail;
	size_t size;			/* of the data */
	int cpu;			/* -1 if it follows a thread */
	uint64_t throttled_at;		/* perf_event */
	uint64_t full_at;		/* perf_event: the head when it last had no room to spare */
};

struct pmcshim_sampler_ops {
	enum pmcshim_backend id;
	size_t head_offset, tail_offset;	/* in a ring's control page */
	unsigned int size_shift;	/* a record's size is in its first word, from this bit up */
	/* Describe the machine, and say whether kernel mode is worth asking for. */
	int (*connect)(struct pmcshim_sampler *sampler, struct pmcshim_machine *machine,
		       bool *kernel, struct pmcshim_error *err);
	int (*start)(struct pmcshim_sampler *sampler, const struct pmcshim_machine *machine,
		     const struct pmcshim_request *request, struct pmcshim_error *err);
	int (*enable)(struct pmcshim_sampler *sampler, bool on);
	int (*wait)(struct pmcshim_sampler *sampler, int timeout);
	int (*stats)(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats);
	int (*count)(struct pmcshim_sampler *sampler, uint64_t *events);
	/* From sampler->record to sampler->entry. Returns 1, 0 to skip it, or a negative errno. */
	int (*decode)(struct pmcshim_sampler *sampler, struct pmcshim_ring *ring, size_t size);
	bool (*signalled)(const struct pmcshim_sampler *sampler, const siginfo_t *info);
	/* Undo @connect and @start, but for the rings and sampler->fd. */
	void (*close)(struct pmcshim_sampler *sampler);
};

struct pmcshim_sampler {
	union {
		bool ours;		/* false in a forked child, which has no rings */
		char first_page[PMCSHIM_PAGE_SIZE];
	};
	const struct pmcshim_sampler_ops *ops;
	struct pmcshim_sampler_options options;
	struct pmcshim_sample_event event;
	struct pmcshim_sampler_info info;
	char backend_note[sizeof(((struct pmcshim_error *)0)->message)];
	char mode_note[256];
	bool emulated;			/* so fixed, short periods stand in for a frequency */
	struct pmcshim_fd fd;		/* the device, or an epoll of perf events */
	struct pmcshim_perf_events *perf;
	struct pmcshim_existing existing;

	struct pmcshim_ring *rings;
	unsigned int nr_rings;
	/* pmcshim_sampler_next() is reading rings[@visited - 1], up to the position @limit. */
	unsigned int visited;
	uint64_t limit;

	struct pmcshim_entry entry;
	struct pmcshim_ibs ibs;
	struct pmcshim_stack stack;
	uint64_t record[PMCSHIM_MAX_RECORD / 8 + 1];

	/* @event as the one formula of a program, for the helpers of lib/backend. */
	struct pmcshim_formula formula;
	struct pmcshim_program program;
};

/* The events that its counter has counted. Returns what pmcshim_read() does. Async-signal-safe. */
static inline int pmcshim_sampler_count(struct pmcshim_sampler *sampler, uint64_t *events)
{
	return sampler->ours ? sampler->ops->count(sampler, events) : -EBADF;
}

static inline bool pmcshim_sampler_is_ibs(const struct pmcshim_sampler *sampler)
{
	return sampler->info.mode >= PMCSHIM_BY_IBS_OPS && sampler->info.mode <= PMCSHIM_BY_IBS_FETCH;
}

/* An unwinder needs them too, since a file's tables are not in its mapping of code. */
static inline bool pmcshim_sampler_needs_data_maps(const struct pmcshim_sampler *sampler)
{
	return sampler->info.has_address || sampler->info.stack_size;
}

static inline bool pmcshim_sampler_needs_perf(const struct pmcshim_sampler *sampler)
{
	return sampler->info.traits & PMCSHIM_TRAIT_SOFTWARE || sampler->info.stack_size;
}

#endif
