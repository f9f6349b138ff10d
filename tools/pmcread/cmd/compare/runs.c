// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/energy.h"
#include "cmd/compare/command.h"
#include "cmd/compare/inbox.h"
#include "cmd/compare/judge.h"
#include "cmd/compare/reports.h"
#include "cmd/compare/runs.h"
#include "sys/hardware.h"
#include "util/memory.h"

#define SAVED_RUNS	20
/* A baseline leaves room for the environment of the jobs that will use it to be larger. */
#define SPARE_VARIABLES	64
#define SPARE_BYTES	32768

/* One run of one command. */
struct run {
	struct runs *runs;
	enum side side;
	size_t pass_index;
	struct pass pass;
};

static void make_environment(struct runs *runs, enum side side, size_t pass)
{
	char *events = xasprintf("PMCSHIM_EVENTS=%s", plan_pass(&runs->plan, pass).region_list);
	const char *const for_regions[] = { events, runs->report_setting, "PMCSHIM_FORMAT",
					    "PMCSHIM_MULTIPLEX", "PMCSHIM_METRICS", NULL };

	environment_free(runs->environments[side][pass]);
	runs->environments[side][pass] =
		environment_make(runs->words[side],
				 runs->region_reports ? for_regions : (const char *[]){ NULL },
				 &runs->conditions.environment);
	free(events);
}

/* Each may raise the size, so once all have been made, all are made again. */
static void make_environments(struct runs *runs)
{
	struct environment_size before, *size = &runs->conditions.environment;

	do {
		before = *size;
		for (enum side side = SIDE_A; side < NR_SIDES; side++)
			for (size_t i = 0; runs->words[side] && i < runs->plan.passes->nr_passes; i++)
				make_environment(runs, side, i);
	} while (before.variables != size->variables || before.bytes != size->bytes);
}

static void size_environments(struct runs *runs)
{
	struct environment_size *size = &runs->conditions.environment, saved = *size;

	make_environments(runs);
	if (runs->request->save) {
		size->variables = (size->variables / SPARE_VARIABLES + 2) * SPARE_VARIABLES;
		size->bytes += SPARE_BYTES;
		make_environments(runs);
	}
	if (runs->request->baseline && size->variables > saved.variables)
		comparison_note(runs->comparison, "The environment has %zu more variables than the baseline left room for, and each adds some hundred instructions to every program's start; run both under 'env -i'.",
				size->variables - saved.variables);
}

static int run_hook(const struct compare_request *request, const char *text)
{
	char **words = command_words(text, true);
	struct command_run hook = {
		.words = words,
		.title = text,
		.show_output = request->show_output,
	};
	int interrupt;

	command_prepare(&hook);
	interrupt = command_finish(&hook, NULL);
	free(words);
	return interrupt;
}

static void adjust_child(const void *context)
{
	const struct run *run = context;

	environ = run->runs->environments[run->side][run->pass_index];
	conditions_apply(&run->runs->conditions);
}

static void take_region_report(const char *path, void *context)
{
	const struct run *run = context;
	struct comparison *comparison = run->runs->comparison;
	const char *title = run->runs->request->operands[run->side];
	struct quantity events[PMCSHIM_MAX_EVENTS], inputs[PMCSHIM_MAX_EVENTS];
	struct metrics *metrics = &run->runs->plan.metrics;
	struct regions_file file;
	bool as_told;

	regions_load(&file, path);
	if (file.nr_errors)
		die("'%s' could not count its regions; mend that, or add --no-regions: %s", title,
		    regions_error(&file, 0));
	as_told = file.nr_events == run->pass.nr_region_events;
	for (size_t i = 0; as_told && i < file.nr_events; i++) {
		events[i] = run->runs->plan.quantities[run->pass.events[i]];
		inputs[i] = metrics->inputs[run->pass.events[i]];
		as_told = !strcmp(events[i].name, file.events[i].name);
	}
	if (!as_told && file.nr_regions)
		die("the regions of '%s' count other events than PMCSHIM_EVENTS names; leave that to pmcread, or add --no-regions",
		    title);
	reports_add_regions(comparison, run->side, &file, events, run->pass.nr_shown, false);
	if (metrics->library)
		reports_add_regions(&metrics->counts, run->side, &file, inputs, file.nr_events,
				    run->pass_index + 1 == run->runs->plan.passes->nr_passes);
	regions_free(&file);
}

static void add_value(struct comparison *comparison, enum side side, const struct quantity *quantity,
		      double value, const char *status)
{
	comparison_add(comparison,
		       &comparison_row(comparison, &comparison->whole, quantity)->sides[side],
		       comparison->runs[side], value, status);
}

static void collect(struct run *run, struct pmcshim_set *set, const struct command_run *command)
{
	const char *doubt = command->launch.left_children ? STATUS_LEFT_CHILDREN : NULL;
	struct pmcshim_value values[PMCSHIM_MAX_EVENTS];
	struct comparison *comparison = run->runs->comparison;
	struct plan *plan = &run->runs->plan;
	struct metrics *metrics = &plan->metrics;

	check_read(pmcshim_read_values(set, -1, values, ARRAY_SIZE(values)));
	for (size_t i = 0; i < run->pass.nr_events; i++) {
		size_t event = run->pass.events[i];
		unsigned int flags = values[i].flags |
				     pmcshim_energy_flags(pmcshim_event_traits(set, i),
							  values[i].value, command->elapsed_ns);
		double value = flags & PMCSHIM_NOT_COUNTED ? NAN : (double)values[i].value;
		const char *status = flags ? pmcshim_status_name(flags) :
				     plan->unlisted[event] ? STATUS_UNLISTED : doubt;

		if (i < run->pass.nr_shown)
			add_value(comparison, run->side, &plan->quantities[event], value, status);
		if (metrics->library)
			add_value(&metrics->counts, run->side, &metrics->inputs[event], value, status);
	}
	/* The events of metrics, such as rates, are in the last pass. */
	if (run->pass_index + 1 == plan->passes->nr_passes) {
		add_value(comparison, run->side, &elapsed_time, (double)command->elapsed_ns, doubt);
		if (metrics->library)
			add_value(&metrics->counts, run->side, &elapsed_time,
				  (double)command->elapsed_ns, NULL);
	}
	inbox_empty(run->runs->request->no_regions ? NULL : take_region_report, run);
}

static int run_once(struct runs *runs, enum side side, size_t pass, bool counted)
{
	const struct compare_request *request = runs->request;
	struct run run = { runs, side, pass, plan_pass(&runs->plan, pass) };
	struct command_run command = {
		.words = runs->words[side],
		.title = request->operands[side],
		.show_output = request->show_output,
		.takes_input = true,
		.adjust = adjust_child,
		.context = &run,
	};
	struct pmcshim_set *set = NULL;
	int interrupt = request->prepare[side] ? run_hook(request, request->prepare[side]) : 0;

	if (interrupt)
		return interrupt;
	command_prepare(&command);
	if (counted)
		set = plan_open(&runs->plan, &run.pass, command.launch.pid);
	interrupt = command_finish(&command, set);
	if (set && !interrupt)
		collect(&run, set, &command);
	pmcshim_close(set);
	return interrupt;
}

/* It ends in a carriage return, so that whatever comes next takes its place. NULL erases it. */
static PRINTF_LIKE(2, 3) void show_progress(const struct runs *runs, const char *format, ...)
{
	const char *terminal = getenv("TERM");
	va_list args;

	if (runs->request->show_output || !isatty(STDERR_FILENO) || !terminal ||
	    !strcmp(terminal, "dumb"))
		return;
	fputs("\033[K", stderr);
	va_start(args, format);
	if (format)
		vfprintf(stderr, format, args);
	va_end(args);
	fputc('\r', stderr);
}

int runs_warm_up(struct runs *runs)
{
	bool has_regions = false;
	int interrupt = 0;

	if (runs->region_reports)
		runs->report_setting = inbox_open();
	size_environments(runs);
	for (unsigned int i = 0; i < runs->request->warmups && !interrupt; i++) {
		show_progress(runs, "warm-up %u of %u", i + 1, runs->request->warmups);
		for (enum side side = SIDE_A; side < NR_SIDES && !interrupt; side++)
			if (runs->words[side])
				interrupt = run_once(runs, side, 0, false);
		has_regions |= inbox_empty(NULL, NULL);
	}
	show_progress(runs, NULL);
	if (has_regions && !interrupt) {
		plan_leave_room(&runs->plan, runs->comparison);
		make_environments(runs);
	}
	return interrupt;
}

/* A random order keeps the first run's advantage, or a periodic disturbance, from taking sides. */
static int run_pair(struct runs *runs, unsigned short random[3])
{
	for (size_t pass = 0; pass < runs->plan.passes->nr_passes; pass++) {
		unsigned int first = jrand48(random) < 0;

		for (unsigned int i = 0; i < NR_SIDES; i++) {
			enum side side = (first + i) % NR_SIDES;
			int interrupt = runs->words[side] ? run_once(runs, side, pass, true) : 0;

			if (interrupt)
				return interrupt;
		}
	}
	if (runs->plan.metrics.library)
		metrics_evaluate(&runs->plan.metrics, runs->comparison);
	for (enum side side = SIDE_A; side < NR_SIDES; side++)
		runs->comparison->runs[side] += !!runs->words[side];
	return 0;
}

static size_t most_pairs(const struct runs *runs)
{
	const struct compare_request *request = runs->request;
	size_t most = request->runs ?: request->max_runs, least;

	if (request->baseline && runs->comparison->runs[SIDE_A] < most)
		return runs->comparison->runs[SIDE_A];
	if (!request->save || request->runs)
		return most;
	least = judge_least_pairs(runs->comparison);
	return least > SAVED_RUNS ? least : SAVED_RUNS;
}

/* So that the rows are in the order of the plan, and not in that of the passes. */
static void add_rows(const struct runs *runs)
{
	struct comparison *comparison = runs->comparison;
	size_t n;
	struct quantity *quantities = plan_quantities(&runs->plan, &n);

	for (size_t i = 0; i < n; i++)
		comparison_row(comparison, &comparison->whole, &quantities[i]);
	free(quantities);
	comparison_row(comparison, &comparison->whole, &elapsed_time)->quantity.decides =
		runs->request->time_decides;
	comparison_check_maximized(comparison);
}

int runs_measure(struct runs *runs)
{
	const struct compare_request *request = runs->request;
	unsigned short random[3] = { 0x330e, request->seed, request->seed >> 16 };
	bool may_stop = !request->runs && !request->save;
	int interrupt = 0;

	add_rows(runs);
	for (size_t n = 1; n <= most_pairs(runs) && !interrupt; n++) {
		show_progress(runs, "%s %zu of %s%zu", request->save ? "run" : "pair", n,
			      may_stop ? "at most " : "", most_pairs(runs));
		interrupt = run_pair(runs, random);
		if (may_stop && !interrupt && judge_rows(runs->comparison).settled)
			break;
	}
	show_progress(runs, NULL);
	/* Only now, since the program that feeds the pipe may be slow to start. */
	if (command_input_is_lost())
		comparison_note(runs->comparison, "Standard input is a pipe, which only one run could read, so every run got /dev/null; redirect a file instead.");
	return interrupt ?: command_interrupt();
}

void runs_free(struct runs *runs)
{
	for (enum side side = SIDE_A; side < NR_SIDES; side++) {
		for (size_t pass = 0; pass < PMCSHIM_MAX_EVENTS; pass++)
			environment_free(runs->environments[side][pass]);
		free(runs->words[side]);
	}
	plan_free(&runs->plan);
	free(runs->conditions.pinned);
	free(runs->report_setting);
}
