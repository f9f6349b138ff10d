// SPDX-License-Identifier: MIT
/* pmcread record: sample a command, a process or CPUs into a perf.data file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/record/destination.h"
#include "cmd/record/heap_watch.h"
#include "cmd/record/jit_files.h"
#include "cmd/record/mapped_files.h"
#include "cmd/record/record.h"
#include "cmd/record/samplers.h"
#include "perfdata/summary.h"
#include "perfdata/writer.h"
#include "sys/launch.h"
#include "sys/watchdog.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#define FLUSH_INTERVAL_MS	100
#define HURRIED_INTERVAL_MS	5
#define PROGRESS_INTERVAL_NS	250000000

struct session {
	struct record_request request;
	struct samplers samplers;
	struct launch launch;
	struct destination destination;
	struct writer writer;
	struct mapped_files files;
	struct jit_files jits;
	struct heap_watch heap;
	bool progress;
	uint64_t started, shown;
};

static void open_file(struct session *session)
{
	const struct samplers *samplers = &session->samplers;
	unsigned int modes = 0;
	uint64_t text;

	destination_open(&session->destination, session->request.path);
	for (size_t i = 0; i < samplers->count; i++) {
		const struct pmcshim_sampler_info *info = pmcshim_sampler_info(samplers->all[i]);

		if (i)
			writer_add_event(&session->writer, info);
		else
			writer_open(&session->writer, session->destination.fd, info);
		modes |= info->modes;
	}
	text = modes & PMCSHIM_MODE_KERNEL ? kernel_text_address() : 0;
	if (text)
		writer_add_kernel(&session->writer, text);
	writer_flush(&session->writer, samplers->stats);
	if (session->writer.error) {
		destination_close(&session->destination);
		die("cannot write to '%s': %s", session->request.path, strerror(session->writer.error));
	}
}

static void write_entry(struct session *session, const struct pmcshim_entry *entry)
{
	writer_add(&session->writer, entry, mapped_files_add(&session->files, entry));
	jit_files_add(&session->jits, entry);
}

static void write_new_entries(struct session *session)
{
	struct samplers *samplers = &session->samplers;
	struct writer *writer = &session->writer;
	const struct pmcshim_entry *entry;
	struct pmcshim_entry map;

	heap_watch_take(&session->heap);
	while ((entry = samplers_next(samplers, &writer->current))) {
		heap_watch_see(&session->heap, entry);
		write_entry(session, entry);
	}
	while (heap_watch_next_map(&session->heap, &map))
		write_entry(session, &map);
	heap_watch_write(&session->heap, writer);
	for (size_t i = 0; i < samplers->count; i++)
		writer->events[i].summary.thinned = samplers->thinned[i];
	writer_flush(writer, samplers->stats);
}

static void show_progress(struct session *session)
{
	char size[TEXT_SIZE_LENGTH];
	uint64_t now = now_ns(), lost = 0;

	if (!session->progress || now - session->shown < PROGRESS_INTERVAL_NS)
		return;
	session->shown = now;
	for (size_t i = 0; i < session->samplers.count; i++)
		lost += session->samplers.stats[i].lost;
	/* The cursor goes back, so that the command's own output starts at the margin. */
	fprintf(stderr, "\r\033[Krecording: %s samples, %s lost, %s, %.0f s\r",
		grouped(writer_samples(&session->writer)),
		grouped(lost), text_size(size, session->writer.size),
		(double)(now - session->started) / 1e9);
}

static void clear_progress(struct session *session)
{
	if (session->progress && session->shown != session->started)
		fputs("\r\033[K", stderr);
	session->progress = false;
}

static bool has_failed(const struct session *session)
{
	return session->writer.error || session->samplers.error;
}

/* Returns whether the command, if there is one, has ended. */
static bool record_until_end(struct session *session)
{
	session->started = now_ns();
	session->shown = session->started;
	while (launch_wait(&session->launch, session->samplers.fd,
			   session->heap.hurried ? HURRIED_INTERVAL_MS : FLUSH_INTERVAL_MS) != LAUNCH_DONE) {
		bool ended = samplers_have_ended(&session->samplers);

		write_new_entries(session);
		if (has_failed(session) || ended)
			return false;
		show_progress(session);
	}
	return true;
}

static void finish_file(struct session *session, char *const argv[])
{
	struct writer *writer = &session->writer;
	int error;

	samplers_enable(&session->samplers, false);
	write_new_entries(session);
	clear_progress(session);
	heap_watch_stop(&session->heap, writer, session->launch.pid);
	writer_close(writer, session->samplers.stats,
		     session->samplers.error ? ENDING_FAILED : ENDING_COMPLETE, argv);
	jit_files_finish(&session->jits, writer->error ? -1 : session->destination.fd, &writer->size);
	error = destination_close(&session->destination);
	writer->error = writer->error ?: error;

	if (session->samplers.error)
		complain("cannot read the samples: %s", strerror(session->samplers.error));
	if (writer->error)
		complain("cannot write to %s: %s; sampling has stopped, and the file holds the samples so far",
			 session->request.path, strerror(writer->error));
}

static void warn_of_event(const struct summary *summary, const char *prefix)
{
	struct strings warnings = {};

	summary_warnings(summary, &warnings);
	for (size_t i = 0; i < warnings.count; i++)
		complain("%s%s", prefix, warnings.all[i]);
	strings_free(&warnings);
	if (!summary->taken && !(summary->flags & PMCSHIM_DISTURBED))
		complain("%sno sample was taken: %s", prefix, summary->period == 1 ?
			 "the event did not occur" :
			 "the run was shorter than one period; lower it with -c");
}

static void print_summary(const struct session *session)
{
	const struct record_request *request = &session->request;
	const struct samplers *samplers = &session->samplers;
	const struct writer *writer = &session->writer;
	char *death = launch_describe_death(&session->launch);
	char size[TEXT_SIZE_LENGTH];

	for (size_t i = 0; i < samplers->count && !request->quiet; i++)
		summary_print(stderr, &writer->events[i].summary,
			      pmcshim_sampler_info(samplers->all[i])->event);
	if (!request->quiet)
		text_line(stderr, "wrote    %s samples, %s, to %s", grouped(writer_samples(writer)),
			  text_size(size, writer->size), request->path);
	for (size_t i = 0; i < samplers->count; i++)
		warn_of_event(&writer->events[i].summary, samplers->count == 1 ? "" :
			      textf("%s: ", pmcshim_sampler_info(samplers->all[i])->event));
	if (death)
		complain("%s", death);
	free(death);
	if (session->launch.left_children && !request->attached && !request->no_inherit)
		complain("children of the command were still running when it ended, and their later work is not sampled; make it wait for them");
}

int cmd_record(int argc, char **argv)
{
	struct session session = {};
	struct record_request *request = &session.request;
	const char *terminal = getenv("TERM");
	char **command_line;
	bool ended;

	record_request_parse(request, argc, argv);
	session.progress = !request->quiet && isatty(STDERR_FILENO) &&
			   !(terminal && !strcmp(terminal, "dumb"));

	if (request->pause_watchdog)
		watchdog_pause();
	if (request->heap)
		heap_watch_start(&session.heap);
	launch_prepare(&session.launch, request->command, NULL, NULL);
	samplers_open(&session.samplers, request, session.launch.pid);
	heap_watch_wake(&session.heap, session.samplers.fd);
	if (!session.samplers.report_all_maps)
		heap_watch_ask_for_maps(&session.heap);
	if (!request->no_cache)
		mapped_files_keep(&session.files, request->heap || request->options.stack_size);
	open_file(&session);
	if (request->attached)
		samplers_enable(&session.samplers, true);
	if (session.samplers.error || !launch_start(&session.launch)) {
		destination_close(&session.destination);
		samplers_close(&session.samplers);
		if (session.samplers.error)
			die("cannot start sampling: %s", strerror(session.samplers.error));
		exit(session.launch.status);
	}
	if (!destination_commit(&session.destination, request->force))
		request->path = session.destination.path;

	ended = record_until_end(&session);
	command_line = xcalloc(argc + 2, sizeof(*command_line));
	command_line[0] = "pmcread";
	memcpy(command_line + 1, argv, argc * sizeof(*argv));
	finish_file(&session, command_line);
	free(command_line);
	mapped_files_finish(&session.files);
	/* The command runs to its end, whatever became of the recording. */
	while (!ended && session.launch.pid)
		ended = launch_wait(&session.launch, -1, -1) == LAUNCH_DONE;
	print_summary(&session);

	samplers_close(&session.samplers);
	free(session.destination.path);
	record_request_free(request);
	if (has_failed(&session))
		return EXIT_TOOL;
	return session.launch.pid ? session.launch.status : 0;
}
