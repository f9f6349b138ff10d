/* SPDX-License-Identifier: MIT */
/* A sampler for each event of a recording, read as one stream of entries. */
#ifndef PMCREAD_RECORD_SAMPLERS_H
#define PMCREAD_RECORD_SAMPLERS_H

#include "cmd/record/request.h"
#include "perfdata/format.h"

struct samplers {
	size_t count;
	struct pmcshim_sampler *all[MAX_RECORDED_EVENTS];
	struct pmcshim_sampler_stats stats[MAX_RECORDED_EVENTS];	/* after the latest pass */
	uint64_t thinned[MAX_RECORDED_EVENTS];	/* samples that samplers_next() has left out */
	bool report_all_maps;	/* of the command's code, and not only those that have samples */
	int fd;			/* readable when samplers_have_ended() is worth a call */
	int error;		/* the errno of the first failure */

	/* Private. */
	const struct record_request *request;
	size_t current;
	size_t leader;		/* the one whose forks, execs and exits are kept */
	uint64_t kept[MAX_RECORDED_EVENTS];
	struct pmcshim_entry sample;
};

/* @pid is the command's, which has not started. Dies on failure. */
void samplers_open(struct samplers *samplers, const struct record_request *request, int pid);
void samplers_enable(struct samplers *samplers, bool on);
/* Call before a pass. Returns whether every thread of the target has gone. */
bool samplers_have_ended(struct samplers *samplers);
/* The next entry of a pass over all rings, and its event's index; NULL at the end of the pass. */
const struct pmcshim_entry *samplers_next(struct samplers *samplers, size_t *index);
void samplers_close(struct samplers *samplers);

#endif
