// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <papi/papi.h>

#include "base/buffer.h"
#include "base/energy.h"
#include "base/error.h"
#include "base/json.h"
#include "base/region_format.h"
#include "base/text.h"
#include "papi/call_json.h"
#include "papi/hardware.h"
#include "regions/launcher.h"
#include "regions/process.h"
#include "regions/publish.h"
#include "regions/stopwatch.h"

/* PAPI writes every number as a string. */
#define json_digits(json, key, value)	pmcshim_json_raw(json, key, "\"%lld\"", (long long)(value))

static char *stem;			/* the file's path, without ".json" */
static long rank;

/*
 * PAPI's tools add up every file of the directory, so an earlier run's must go. A directory that
 * has changed since this program was loaded is in use by this run. Of several ranks that come here
 * at once, one renames it, and the others find it gone.
 */
static void move_earlier_run(const char *directory)
{
	char earlier[PATH_MAX];
	struct stat status;

	if (lstat(directory, &status) || !S_ISDIR(status.st_mode) ||
	    pmcshim_timespec_ns(status.st_mtim) >= pmcshim_origin.file_time_ns)
		return;
	for (unsigned int i = 1; i < INT_MAX; i++) {
		if (snprintf(earlier, PATH_MAX, "%s" PMCSHIM_EARLIER_MARK "%u", directory, i) >=
		    PATH_MAX || !rename(directory, earlier) ||
		    (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR))
			return;
	}
}

int papi_json_prepare(struct pmcshim_error *err)
{
	const char *parent = secure_getenv("PAPI_OUTPUT_DIRECTORY") ?: "";
	char here[PATH_MAX] = "";
	struct pmcshim_job job;

	/* The program may change its directory before it exits. */
	if (*parent != '/' && !getcwd(here, sizeof(here)))
		return pmcshim_fail(err, -errno, "cannot find the current directory: %m");
	pmcshim_job_find(&job);
	if (asprintf(&stem, "%s%s%s%spapi_hl_output/rank_%06ld", here, *here ? "/" : "", parent,
		     *parent ? "/" : "", job.rank < 0 ? 0 : job.rank) < 0)
		return pmcshim_no_memory(err);
	rank = job.rank;
	return 0;
}

void papi_json_make_room(void)
{
	char path[PATH_MAX];

	/* A rank that starts late must not take the files of the others for an earlier run's. */
	if (snprintf(path, sizeof(path), "%s.json", stem) >= PATH_MAX ||
	    (rank > 0 && access(path, F_OK)))
		return;
	*strrchr(path, '/') = '\0';
	move_earlier_run(path);
}

/* The format has no place for a flag. A script must stumble over such a value, not add it up. */
static void print_value(struct json *json, const char *key, const struct papi_region_events *events,
			const struct papi_reading *reading, size_t word)
{
	uint64_t value = reading->words[word];
	int flags = 0;

	if (word >= PAPI_CLOCK_WORDS) {
		const size_t index = word - PAPI_CLOCK_WORDS;

		flags = reading->flags |
			pmcshim_words_value(reading->words + PAPI_CLOCK_WORDS, events->n,
					    papi_snapshot_width(events), index, &value);
		flags |= (int)pmcshim_energy_flags(events->traits[index], value,
						   reading->words[PAPI_WORD_NS]);
	}
	if (flags & ~(events->flags & PMCSHIM_OPEN_MULTIPLEX ? PMCSHIM_SCALED : 0))
		json_text(json, key, pmcshim_status_name(flags));
	else
		json_digits(json, key, value);
}

static void print_word(struct json *json, const char *key, const struct papi_region_events *events,
		       const struct papi_call *call, size_t word)
{
	unsigned long number = 0;
	char label[32];

	if (!call->reads) {
		print_value(json, key, events, call->total, word);
		return;
	}
	json_map(json, key);
	print_value(json, "region_value", events, call->total, word);
	for (const struct papi_reading *read = call->reads; read; read = read->next) {
		snprintf(label, sizeof(label), "read_%lu", ++number);
		print_value(json, label, events, read, word);
	}
	json_end(json);
}

static void print_call(struct json *json, const struct papi_region_events *events,
		       const struct papi_call *call)
{
	char id[32];

	snprintf(id, sizeof(id), "%ld", call->id);
	json_map(json, id);
	json_text(json, "name", call->name);
	json_digits(json, "parent_region_id", call->parent ? call->parent->id : -1);
	print_word(json, "cycles", events, call, PAPI_WORD_CYCLES);
	print_word(json, "real_time_nsec", events, call, PAPI_WORD_NS);
	for (size_t i = 0; i < events->n; i++)
		print_word(json, events->names[i], events, call, PAPI_CLOCK_WORDS + i);
	json_end(json);
}

/* Returns a call that has not ended, or NULL. */
static const struct papi_call *print_threads(struct json *json,
					     const struct papi_region_events *events,
					     const struct papi_thread_calls *thread)
{
	const struct papi_call *unfinished = NULL, *call;
	char id[32];

	json_map(json, "threads");
	for (unsigned long number = 0; thread; thread = papi_follow(thread->next)) {
		if (!papi_follow(thread->calls))
			continue;
		snprintf(id, sizeof(id), "%lu", number++);
		json_map(json, id);
		json_map(json, "regions");
		for (call = thread->calls; call; call = papi_follow(call->next)) {
			if (papi_follow(call->total))
				print_call(json, events, call);
			else
				unfinished = call;
		}
		json_end(json);
		json_end(json);
	}
	json_end(json);
	return unfinished;
}

static void print_heading(struct json *json, const struct papi_region_events *events)
{
	const PAPI_hw_info_t *hardware = papi_hardware();
	const int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);

	pmcshim_json_raw(json, "papi_version", "\"%d.%d.%d.%d\"", PAPI_VERSION_MAJOR(version),
			 PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
			 PAPI_VERSION_INCREMENT(version));
	json_text(json, "cpu_info", hardware->model_string);
	json_digits(json, "max_cpu_rate_mhz", hardware->cpu_max_mhz);
	json_digits(json, "min_cpu_rate_mhz", hardware->cpu_min_mhz);
	if (events->errors[0])
		json_texts(json, "errors", events->errors);
	json_map(json, "event_definitions");
	for (size_t i = 0; i < events->n; i++) {
		json_map(json, events->names[i]);
		/* PAPI's tools sum only perf_event's over the threads, which all see the same package. */
		json_text(json, "component", events->traits[i] & PMCSHIM_TRAIT_PACKAGE ?
			  "perf_event_uncore" : "perf_event");
		json_text(json, "type", events->instant >> i & 1 ? "instant" : "delta");
		json_end(json);
	}
	json_end(json);
}

/* NULL if memory has run out. */
static char *render(const struct papi_region_events *events, const struct papi_thread_calls *threads)
{
	const struct papi_call *unfinished;
	struct pmcshim_error remark;
	struct pmcshim_buffer buffer;
	struct json json = { .file = pmcshim_buffer_open(&buffer) };

	if (!json.file)
		return NULL;
	json_map(&json, NULL);
	print_heading(&json, events);
	unfinished = print_threads(&json, events, threads);
	if (unfinished) {
		pmcshim_fail(&remark, 0, "calls that have not ended are left out, such as one of '%.200s'",
			     unfinished->name);
		json_text(&json, "warning", remark.message);
		pmcshim_complain(remark.message);
	}
	json_end(&json);
	return pmcshim_buffer_close(&buffer);
}

/*
 * A new file that is there is another process's of this run, and stays. An old one is an earlier
 * run's whose directory could not be renamed, as behind a symbolic link, and moves aside alone.
 */
static int publish(const char *text, char path[PATH_MAX])
{
	struct pmcshim_file file = { .path = path, .own_directory = true };
	int ret = -EEXIST;

	if (snprintf(path, PATH_MAX, "%s.json", stem) >= PATH_MAX)
		return -ENAMETOOLONG;
	pmcshim_file_look(&file);
	if (getpid() == pmcshim_origin.pid &&
	    pmcshim_timespec_ns(file.seen.st_mtim) < pmcshim_origin.file_time_ns)
		ret = pmcshim_file_publish(&file, text, false);
	if (ret != -EEXIST)
		return ret;
	if (snprintf(path, PATH_MAX, "%s.pid%d.json", stem, getpid()) >= PATH_MAX)
		return -ENAMETOOLONG;
	return pmcshim_file_publish(&file, text, true);
}

void papi_json_write(const struct papi_region_events *events,
		     const struct papi_thread_calls *threads)
{
	char *text = render(events, threads), path[PATH_MAX];
	struct pmcshim_error err;
	int ret;

	if (!text) {
		pmcshim_complain("out of memory: the region report is lost");
		return;
	}
	ret = publish(text, path);
	if (ret) {
		pmcshim_fail(&err, ret, "cannot write '%.800s': %s. The report follows", path,
			     strerror(-ret));
		pmcshim_complain(err.message);
		fputs(text, stderr);
	}
	if (papi_variable_is_set("PAPI_REPORT"))
		printf("\n\nPAPI-HL Output:\n%s\n", text);
	free(text);
}
