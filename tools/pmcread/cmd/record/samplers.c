// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "cmd/record/samplers.h"
#include "sys/hardware.h"
#include "sys/launch.h"

#define IBS_CONTENT	(PMCSHIM_SAMPLER_PHYSICAL | PMCSHIM_SAMPLER_LOADS | PMCSHIM_SAMPLER_STORES | \
			 PMCSHIM_SAMPLER_MISSES | PMCSHIM_SAMPLER_L3_MISSES)

/* Without -F or -c, the share of the samples that is kept halves after each so many. */
#define SAMPLES_A_STEP	65536
#define STACKS_A_STEP	8192

static void open_one(struct samplers *samplers, const char *event,
		     struct pmcshim_sampler_options options)
{
	const struct record_request *request = samplers->request;
	const size_t index = samplers->count;
	struct epoll_event readable = { .events = EPOLLIN };
	const struct pmcshim_sampler_info *info;
	struct pmcshim_error err;

	if (index == MAX_RECORDED_EVENTS)
		die("a recording holds at most %d events; record the rest in another run",
		    MAX_RECORDED_EVENTS);
	/* Beside IBS, the other events are recorded without its filters. */
	if (event && strstr(request->events, "ibs_") && !strstr(event, "ibs_")) {
		options.content &= ~IBS_CONTENT;
		options.min_latency = 0;
	}
	if (pmcshim_sampler_open(&samplers->all[index], event, &options, &err)) {
		if (err.reason == PMCSHIM_REASON_SAMPLING_ONLY)
			die_for_perf(request, err.message);
		if (index && (err.reason == PMCSHIM_REASON_COUNTERS_TAKEN ||
			      err.reason == PMCSHIM_REASON_PERF_OWNS_PMU))
			die("no counter is left for %s beside the events before it; record it in another run, or stop the PMU's other users%s",
			    event, watchdog_is_on() ? " (as root, --pause-watchdog frees one)" : "");
		die("%s", err.message);
	}
	samplers->stats[index].size = sizeof(samplers->stats[index]);
	samplers->count++;
	if (epoll_ctl(samplers->fd, EPOLL_CTL_ADD, pmcshim_sampler_fd(samplers->all[index]),
		      &readable))
		die("cannot wait for samples: %m");

	info = pmcshim_sampler_info(samplers->all[index]);
	for (size_t i = 0; i < index; i++)
		if (!strcmp(info->event, pmcshim_sampler_info(samplers->all[i])->event))
			die("%s is given twice; drop one, or tell them apart with name=", info->event);
	if (info->backend_note && !(info->traits & PMCSHIM_TRAIT_SOFTWARE) && !request->quiet)
		complain("using perf_event: %s", info->backend_note);
	/*
	 * perf_event tells of an exec before the new program's mappings, and the module after them.
	 * With the module's record, a reader would forget the mappings that perf_event has told.
	 */
	if (info->backend == PMCSHIM_BACKEND_PERF) {
		samplers->leader = index;
		samplers->report_all_maps = !request->attached;
	}
}

static void open_list(struct samplers *samplers, const struct pmcshim_sampler_options *options)
{
	struct pmcshim_processor *processor = open_processor(NULL);
	struct pmcshim_explanation *list = explain_events(processor, samplers->request->events,
							  PMCSHIM_OPEN_MULTIPLEX);

	for (const struct pmcshim_explained_event *event = list->events; event; event = event->next)
		open_one(samplers, event->spelling, *options);
	pmcshim_explanation_free(list);
	pmcshim_processor_close(processor);
}

void samplers_open(struct samplers *samplers, const struct record_request *request, int pid)
{
	struct pmcshim_sampler_options options = request->options;
	bool has_address = false;

	*samplers = (struct samplers){ .request = request, .fd = epoll_create1(EPOLL_CLOEXEC) };
	/* perf_event takes descriptors for each thread on each CPU. */
	raise_file_limit();
	if (request->attached) {
		options.flags = PMCSHIM_OPEN_DISABLED;
	} else {
		options.target = PMCSHIM_TARGET_PROCESS;
		options.pid = pid;
		options.flags = PMCSHIM_OPEN_ON_EXEC;
	}
	if (options.target == PMCSHIM_TARGET_PROCESS && !request->no_inherit)
		options.flags |= PMCSHIM_OPEN_CHILDREN;
	if (request->events && strchr(request->events, ','))
		open_list(samplers, &options);
	else
		open_one(samplers, request->events, options);

	for (size_t i = 0; i < samplers->count; i++)
		has_address |= pmcshim_sampler_info(samplers->all[i])->has_address;
	if (request->heap && !has_address)
		die("--heap needs samples with a data address, which %s does not give; use -e ibs_op// on AMD, or -e page-faults",
		    pmcshim_sampler_info(samplers->all[0])->event);
}

static void note_result(struct samplers *samplers, int ret)
{
	if (ret < 0 && !samplers->error)
		samplers->error = -ret;
}

void samplers_enable(struct samplers *samplers, bool on)
{
	for (size_t i = 0; i < samplers->count; i++)
		note_result(samplers, on ? pmcshim_sampler_enable(samplers->all[i]) :
					   pmcshim_sampler_disable(samplers->all[i]));
}

bool samplers_have_ended(struct samplers *samplers)
{
	bool ended = true;

	for (size_t i = 0; i < samplers->count; i++) {
		int state = pmcshim_sampler_wait(samplers->all[i], 0);

		ended &= state > 0 && state & PMCSHIM_SAMPLER_HUNG_UP;
	}
	return ended;
}

/*
 * A sample that is kept stands for those that are not, by a longer period. They are picked by
 * chance, since every second or fourth one could keep step with a loop.
 */
static const struct pmcshim_entry *thin(struct samplers *samplers, const struct pmcshim_entry *entry)
{
	const struct record_request *request = samplers->request;
	const size_t index = samplers->current;
	uint64_t steps = samplers->kept[index] / (entry->sample.stack ? STACKS_A_STEP : SAMPLES_A_STEP);

	if (request->options.frequency != PMCSHIM_FREQUENCY_AUTO)
		steps = 0;
	if (steps && random() % (1ULL << steps)) {
		samplers->thinned[index]++;
		return NULL;
	}
	samplers->kept[index]++;
	samplers->sample = *entry;
	samplers->sample.sample.period <<= steps;
	if (entry->sample.nr_frames > request->max_frames)
		samplers->sample.sample.nr_frames = request->max_frames;
	return &samplers->sample;
}

/* Every sampler sees the same tasks come and go. The module's mappings differ from one to the next. */
static bool is_repeated(const struct pmcshim_entry *entry)
{
	return entry->type == PMCSHIM_ENTRY_FORK || entry->type == PMCSHIM_ENTRY_EXIT ||
	       (entry->type == PMCSHIM_ENTRY_COMM && entry->flags & PMCSHIM_ENTRY_EXEC);
}

const struct pmcshim_entry *samplers_next(struct samplers *samplers, size_t *index)
{
	while (samplers->current < samplers->count) {
		struct pmcshim_sampler *sampler = samplers->all[samplers->current];
		const struct pmcshim_entry *entry;
		int ret = pmcshim_sampler_next(sampler, &entry);

		*index = samplers->current;
		if (ret <= 0) {
			note_result(samplers,
				    ret ?: pmcshim_sampler_stats(sampler, &samplers->stats[*index]));
			samplers->current++;
			continue;
		}
		/* perf never names pid 0, the idle threads, and pprof fails on a file that does. */
		if (entry->type == PMCSHIM_ENTRY_COMM && !entry->pid)
			continue;
		if (entry->type == PMCSHIM_ENTRY_SAMPLE)
			entry = thin(samplers, entry);
		if (entry && (*index == samplers->leader || !is_repeated(entry)))
			return entry;
	}
	samplers->current = 0;
	return NULL;
}

void samplers_close(struct samplers *samplers)
{
	for (size_t i = 0; i < samplers->count; i++)
		pmcshim_sampler_close(samplers->all[i]);
	close(samplers->fd);
}
