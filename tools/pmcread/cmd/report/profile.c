// SPDX-License-Identifier: MIT
/* Two passes over a recording: first the tasks' history, then the samples. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cmd/report/demangle.h"
#include "cmd/report/profile.h"
#include "perfdata/event_choice.h"
#include "perfdata/header.h"
#include "perfdata/jit_section.h"
#include "perfdata/summary.h"
#include "util/memory.h"

static int read_tasks(struct profile *profile, struct pmcshim_error *err)
{
	uint64_t lost_records = 0, lost_samples = 0;
	struct record record;
	int ret;

	while ((ret = recording_next(&profile->recording, PASS_TASKS, &record, err)) > 0) {
		if (record.type == PERF_RECORD_LOST)
			lost_records += record.lost;
		else if (record.type == PERF_RECORD_LOST_SAMPLES)
			lost_samples += record.lost;
		else if (record.type == PERF_RECORD_THROTTLE)
			profile->throttles++;
		else if (record.type == RECORD_HEAP)
			heap_add(&profile->heap, &record);
		else if (record.type != RECORD_CALLCHAIN_DEFERRED)
			tasks_add(&profile->tasks, &profile->recording, &record);
		else if (profile->request->folded || profile->has_inclusive)
			deferred_chains_add(&profile->deferred, &record);
	}
	/* Since Linux 6.0, perf tells of the same loss in both ways. */
	profile->lost = lost_records > lost_samples ? lost_records : lost_samples;
	tasks_replay(&profile->tasks);
	heap_replay(&profile->heap, &profile->tasks);
	return ret;
}

/* @values are those of the sample itself, which IBS's chain may lack. This overwrites them. */
static void add_callers(struct profile *profile, const struct record *record,
			union value values[NR_FIELDS])
{
	struct image *image = tasks_image_of(&profile->tasks, record);
	struct callchain chain;

	rows_add_inclusive(&profile->rows, values, profile->samples, record->sample.period);
	callchain_read(&chain, &profile->deferred, record);
	for (size_t i = chain.addresses[0] == record->sample.ip; i < chain.depth; i++) {
		struct place place = tasks_locate(&profile->tasks, image, chain.addresses[i],
						  record->time, false);

		/* Code without frame pointers leaves words in a chain that are no addresses. */
		if (!place.object)
			continue;
		keys_resolve_code(profile->rows.keys.mask, &place, values);
		rows_add_inclusive(&profile->rows, values, profile->samples, record->sample.period);
	}
}

static void add_sample(struct profile *profile, const struct record *record)
{
	struct access access = data_src_decode(record->sample.data_src);
	union value values[NR_FIELDS];

	keys_resolve(profile->rows.keys.mask | profile->variables.keys.mask, &profile->tasks,
		     record, &access, values);
	if (keys_need_address(profile->rows.keys.mask | profile->variables.keys.mask))
		heap_resolve(&profile->heap, record, values);
	rows_add(&profile->rows, values, record, &access);
	if (profile->has_variables)
		rows_add(&profile->variables, values, record, &access);
	if (access.load || access.store)
		rows_add(&profile->total, values, record, &access);
	profile->sources[access.source] += access.load;
	profile->source_weights[access.source] += access.load ? weight_of(record) : 0;
	if (profile->has_inclusive)
		add_callers(profile, record, values);
}

static int read_samples(struct profile *profile, struct pmcshim_error *err)
{
	const struct recording *recording = &profile->recording;
	struct record record;
	int ret;

	recording_rewind(&profile->recording);
	while ((ret = recording_next(&profile->recording, PASS_SAMPLES, &record, err)) > 0) {
		if (record.family != recording->family) {
			profile->other_samples++;
			continue;
		}
		profile->samples++;
		if (profile->request->folded)
			folded_add(&profile->folded, &profile->deferred, &record);
		else
			add_sample(profile, &record);
	}
	if (!ret && recording->summary.version && !recording->cut_short &&
	    profile->samples != recording->summary.samples)
		return pmcshim_fail(err, -EBADMSG,
				    "the file is damaged: it holds %" PRIu64 " samples and should hold %" PRIu64 "; record it again",
				    profile->samples, recording->summary.samples);
	return ret;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void warn_of_objects(struct profile *profile)
{
	void **all = dict_values(&profile->objects.all);
	struct strings *warnings = &profile->warnings;
	size_t first = warnings->count;

	for (size_t i = 0; all[i]; i++) {
		const struct object *object = all[i];

		if (object->trouble)
			strings_add(warnings, xasprintf("no symbols for %s: %s", object->path,
							object->trouble));
		if (object->jit.nr_damaged)
			strings_add(warnings,
				    xasprintf("%s is damaged: line %zu is not 'START SIZE NAME' with hexadecimal numbers; such lines (%zu in all) are left out",
					      object->path, object->jit.first_damaged,
					      object->jit.nr_damaged));
	}
	free(all);
	if (warnings->count > first)
		qsort(warnings->all + first, warnings->count - first, sizeof(char *), compare_texts);
}

static void collect_warnings(struct profile *profile)
{
	const struct summary *summary = &profile->recording.summary;
	struct strings *warnings = &profile->warnings;

	if (profile->recording.cut_short)
		strings_add(warnings, xstrdup("the recording was cut short, and is read up to its last whole record"));
	summary_warnings(summary, warnings);
	if (!summary->version && (profile->lost || profile->throttles))
		strings_add(warnings, xstrdup("perf lost samples or throttled them"));
	if (profile->other_samples && !profile->request->event) {
		char *names = recording_event_names(&profile->recording);

		strings_add(warnings,
			    xasprintf("only one event is reported; %" PRIu64 " samples of others are left out. --event chooses among %s",
				      profile->other_samples, names));
		free(names);
	}
	if (profile->recording.attr.exclude_callchain_user && profile->request->folded &&
	    profile->recording.attr.sample_type & PERF_SAMPLE_STACK_USER)
		strings_add(warnings, xstrdup("the callers are in copied stacks, which pmcread does not unwind; use perf report, perf script or hotspot"));
	if (profile->objects.kernel_unverified)
		strings_add(warnings, xstrdup("there is no build ID to compare, so the kernel's symbols are wrong if it was rebuilt under the same name"));
	warn_of_objects(profile);
}

static int no_data(struct pmcshim_error *err)
{
	return pmcshim_fail(err, -ENODATA,
			    "its samples say nothing about data; sort by code, or record with -e ibs_op// or page-faults");
}

/* With --call-graph dwarf or lbr, the samples hold the user's callers in a form that only perf reads. */
static bool has_callers(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	       (!attr->exclude_callchain_user || attr->exclude_user);
}

static int choose_inclusive(struct profile *profile, struct pmcshim_error *err)
{
	unsigned int mask = profile->rows.keys.mask;
	bool by_code = keys_need_code(mask) && !keys_need_address(mask) && !keys_need_source(mask);

	profile->has_inclusive = by_code && has_callers(&profile->recording.attr);
	if (profile->has_inclusive || profile->request->order != ORDER_INCLUSIVE)
		return 0;
	return pmcshim_fail(err, -ENODATA, "%s", by_code ?
			    "it has no call chains by frame pointer; record with -g, or use perf report" :
			    "only code has an inclusive share; sort by symbol, line, instruction or object");
}

int profile_read(struct profile *profile, const struct report_request *request, int fd,
		 struct pmcshim_error *err)
{
	uint64_t type;
	int ret;

	*profile = (struct profile){
		.request = request,
		.objects = { .symfs = request->symfs, .recording_fd = fd,
			     .boot_id = profile->recording.summary.boot_id,
			     .os_release = profile->recording.os_release },
		.folded.tasks = &profile->tasks,
		.tasks.objects = &profile->objects,
	};
	demangle_in_full(request->full_names);
	keys_parse(&profile->rows.keys, request->sort ?: "symbol");
	ret = recording_open(&profile->recording, fd, err) ?:
	      jit_section_read(&profile->objects.jit_copies, fd, profile->recording.data_end, err);
	if (!ret && request->event)
		ret = recording_select_event(&profile->recording, request->event, err);
	if (ret)
		return ret;

	profile->folded.by_period = profile->recording.attr.freq || profile->recording.summary.thinned;
	type = profile->recording.attr.sample_type;
	if ((keys_need_address(profile->rows.keys.mask) && !(type & PERF_SAMPLE_ADDR)) ||
	    ((keys_need_source(profile->rows.keys.mask) || request->order >= ORDER_MISSES) &&
	     !(type & PERF_SAMPLE_DATA_SRC)))
		return no_data(err);
	profile->has_variables = !request->sort && request->format != FORMAT_CSV &&
				 type & PERF_SAMPLE_ADDR;
	if (profile->has_variables)
		keys_parse(&profile->variables.keys, "variable");

	ret = choose_inclusive(profile, err) ?: read_tasks(profile, err) ?:
	      read_samples(profile, err);
	if (ret)
		return ret;
	/* `perf record -d` asks any event for the data's source, but most have none to give. */
	if (!profile->recording.summary.version && profile->samples && !profile->total.all.count &&
	    request->order >= ORDER_MISSES)
		return no_data(err);
	rows_finish(&profile->total, ORDER_SAMPLES);
	rows_finish(&profile->rows, request->order);
	rows_finish(&profile->variables, request->order);
	collect_warnings(profile);
	return 0;
}

void profile_free(struct profile *profile)
{
	strings_free(&profile->warnings);
	deferred_chains_free(&profile->deferred);
	folded_free(&profile->folded);
	rows_free(&profile->total);
	rows_free(&profile->rows);
	rows_free(&profile->variables);
	heap_free(&profile->heap);
	tasks_free(&profile->tasks);
	objects_free(&profile->objects);
	recording_close(&profile->recording);
}
