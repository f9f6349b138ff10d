// SPDX-License-Identifier: MIT
/* pmcread compare: its options, and its three jobs. It is a program of its own, for jansson's sake. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "cmd/compare/baseline.h"
#include "cmd/compare/command.h"
#include "cmd/compare/judge.h"
#include "cmd/compare/print.h"
#include "cmd/compare/reports.h"
#include "cmd/compare/runs.h"
#include "sys/signals.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/whole_file.h"

#define DEFAULT_MAX_RUNS	100

static const struct usage usage = {
	"Usage: pmcread compare [OPTION...] 'COMMAND A' 'COMMAND B'\n"
	"       pmcread compare [OPTION...] --save FILE 'COMMAND'\n"
	"       pmcread compare [OPTION...] --baseline FILE 'COMMAND'\n"
	"       pmcread compare [OPTION...] A.json B.json\n"
	"Say whether B is better than A, worse, or the same.",
	.outro = "Exits with 0 for better or the same, 1 for worse, 2 for inconclusive, and 125 for a failure.",
};

static double option_margin(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) ||
	    !(percent >= 0 && percent <= MAX_MARGIN_PERCENT))
		die("--margin takes a percentage from 0 to %d, such as 0.5, not '%s'",
		    MAX_MARGIN_PERCENT, text);
	return percent / 100;
}

/* Returns whether any of them is about running commands. */
static bool read_options(struct compare_request *to, struct comparison *comparison, int argc,
			 char **argv)
{
	/* Those from RUN on are about that. */
	enum { MAXIMIZE = 1, MARGIN, RUN, PREPARE, BACKEND };
	const struct option_row *row, rows[] = {
		{ "-e, --event EVENTS", "decide by these, and not by instructions:u; may be repeated",
		  .events = &to->events },
		{ "-M, --metric METRICS", "decide by these too; may be repeated ('pmcread list --metrics')",
		  RUN, .metrics = &to->metrics },
		{ "--maximize NAME", "more of this event or metric is better; may be repeated",
		  .key = MAXIMIZE },
		{ "--time", "decide by elapsed time too", RUN, .flag = &to->time_decides },
		{ "--margin PERCENT", "a smaller change is none (1, or the baseline's)", MARGIN,
		  .flag = &to->has_margin },
		{ "--save FILE", "keep the runs of one command as a baseline", RUN, .text = &to->save },
		{ "--overwrite", "even if FILE exists", RUN, .flag = &to->overwrite },
		{ "--baseline FILE", "take A from there", RUN, .text = &to->baseline },
		{ "--any-command", "even if it is of other arguments", RUN, .flag = &to->any_command },
		{ "--reports", "A and B are saved reports, whatever their names", .flag = &to->reports },
		{ "-r, --runs N", "run exactly N pairs", RUN, .number = &to->runs, 1, INTERVAL_MAX_PAIRS },
		{ "--max-runs N", "give up after N pairs (100)", RUN,
		  .number = &to->max_runs, 1, INTERVAL_MAX_PAIRS },
		{ "-w, --warmup N", "run each command N times first (1)", RUN,
		  .number = &to->warmups, 1, INTERVAL_MAX_PAIRS },
		{ "-p, --prepare COMMAND", "run this in a shell before each run; twice, for A and for B",
		  .key = PREPARE },
		{ "-S, --shell", "run the commands with /bin/sh, and count it too", RUN, .flag = &to->shell },
		{ "--show-output", "pass their output to standard error", RUN, .flag = &to->show_output },
		{ "-C, --cpu CPUS", "run them on these CPUs", RUN, .cpus = &to->cpus },
		{ "--aslr", "leave address randomisation on", RUN, .flag = &to->aslr },
		{ "--no-regions", "do not compare their named regions", RUN, .flag = &to->no_regions },
		{ "--seed N", "for the order within pairs", RUN, .number = &to->seed, 0, UINT32_MAX },
		OPTION_BACKEND(.key = BACKEND),
		{ "-o, --output FILE", "report there", .text = &to->output },
		OPTION_FORMAT("--json", "report for programs", &to->format, FORMAT_JSON),
		OPTION_FORMAT("--markdown", "report for a pull request", &to->format, FORMAT_MARKDOWN),
		{}
	};
	bool about_runs = false;

	while ((row = next_option(argc, argv, &usage, rows))) {
		about_runs |= row->key >= RUN;
		if (row->key == MAXIMIZE)
			strings_add(&comparison->maximized, xstrdup(optarg));
		else if (row->key == MARGIN)
			comparison->margin = option_margin(optarg);
		else if (row->key == PREPARE && to->prepare[SIDE_B])
			die_usage("give --prepare once for both commands, or once for each");
		else if (row->key == PREPARE)
			to->prepare[to->prepare[SIDE_A] ? SIDE_B : SIDE_A] = optarg;
		else if (row->key == BACKEND)	/* the commands' regions must use the same */
			setenv("PMCSHIM_BACKEND", backend_name(option_backend(optarg)), 1);
	}
	return about_runs;
}

/* One word that ends in .json, or the name of such a file. */
static bool names_a_report(const char *operand)
{
	const char *extension = strrchr(operand, '.');

	return extension && !strcasecmp(extension, ".json") &&
	       (!strpbrk(operand, " \t") || !access(operand, F_OK));
}

static void take_operands(struct compare_request *request, char **operands, int n)
{
	if (request->save && request->baseline)
		die_usage("--save and --baseline are separate steps; give one of them");
	if (request->save || request->baseline) {
		if (n != 1)
			die_usage("give one command, in quotes if it has arguments");
		if (request->prepare[SIDE_B])
			die_usage("there is one command, so give --prepare once");
		request->operands[request->save ? SIDE_A : SIDE_B] = operands[0];
	} else {
		if (n != 2)
			die_usage("give two commands, each in quotes if it has arguments");
		request->operands[SIDE_A] = operands[0];
		request->operands[SIDE_B] = operands[1];
		request->reports |= names_a_report(operands[0]) && names_a_report(operands[1]);
	}
	request->prepare[SIDE_B] = request->prepare[SIDE_B] ?: request->prepare[SIDE_A];
}

static void parse_options(struct compare_request *request, struct comparison *comparison, int argc,
			  char **argv)
{
	const bool about_runs = read_options(request, comparison, argc, argv);

	take_operands(request, argv + optind, argc - optind);
	if (request->reports && about_runs)
		die_usage("saved reports are not run again, so only -e, --maximize, --margin and the output's options apply");
	if (request->overwrite && !request->save)
		die_usage("--overwrite goes with --save");
	if (request->any_command && !request->baseline)
		die_usage("--any-command goes with --baseline");
	if (request->save && request->output)
		die_usage("--save writes its own file, and no report for -o");
	if (request->max_runs && (request->runs || request->save))
		die_usage("--max-runs cannot go with --runs or --save, which never stop early");
	request->max_runs = request->max_runs ?: DEFAULT_MAX_RUNS;
}

static int exit_status(enum verdict verdict)
{
	if (verdict == VERDICT_WORSE)
		return EXIT_NEGATIVE;
	return verdict == VERDICT_INCONCLUSIVE ? EXIT_INCONCLUSIVE : 0;
}

static int compare_reports(const struct compare_request *request, struct comparison *comparison,
			   struct output *out)
{
	struct answer answer = { .comparison = comparison };

	reports_load(comparison, request);
	comparison_check_maximized(comparison);
	answer.verdict = judge_rows(comparison).verdict;
	print_answer(&answer, out, request->format);
	return exit_status(answer.verdict);
}

static void split_commands(struct runs *runs)
{
	for (enum side side = SIDE_A; side < NR_SIDES; side++) {
		const char *text = runs->request->operands[side];

		if (!text)
			continue;
		runs->words[side] = command_words(text, runs->request->shell);
		runs->comparison->labels[side] = text;
		/* The output must not replace the program, or a file that it is given. */
		for (size_t i = 0; runs->words[side][i]; i++)
			output_note_input(runs->words[side][i]);
	}
}

/* Everything that can be refused is refused before the first run. */
static void set_up_runs(struct runs *runs, struct compare_request *request)
{
	struct comparison *comparison = runs->comparison;
	struct baseline baseline = { .region_reports = !request->no_regions };

	split_commands(runs);
	if (request->save)
		whole_file_check(request->save, request->overwrite);
	if (request->baseline)
		baseline_load(&baseline, request, comparison);
	runs->region_reports = baseline.region_reports;
	runs->conditions = (struct conditions){ .environment = baseline.environment, .backend = "" };
	conditions_choose(&runs->conditions, request, baseline.core_type, comparison);
	if (request->baseline) {
		baseline_check_job(&baseline, &runs->conditions, runs->words[SIDE_B],
				   request->any_command, comparison);
		if (request->runs > comparison->runs[SIDE_A])
			die("%s has %zu runs, so there cannot be %u pairs; lower --runs, or save it with more",
			    request->baseline, comparison->runs[SIDE_A], request->runs);
		if (!request->events && baseline.events)
			request->events = xstrdup(baseline.events);
		if (!request->metrics && baseline.metrics)
			request->metrics = xstrdup(baseline.metrics);
		request->time_decides |= baseline.time_decides;
	}

	plan_make(&runs->plan, request, runs->conditions.core_type, comparison);
	runs->conditions.backend = backend_name(runs->plan.backend);
	if (request->baseline) {
		size_t n;
		struct quantity *quantities = plan_quantities(&runs->plan, &n);

		baseline_check_plan(&baseline, &runs->conditions, quantities, n, comparison);
		free(quantities);
	}
	baseline_free(&baseline);
}

static int save_runs(const struct runs *runs, int interrupt)
{
	const struct comparison *comparison = runs->comparison;
	size_t least = judge_least_pairs(comparison);

	if (interrupt) {
		complain("interrupted, so nothing was saved");
		return EXIT_SIGNAL_BASE + interrupt;
	}
	if (comparison->runs[SIDE_A] < least)
		die("nothing was saved, since a verdict needs %zu runs; raise --runs", least);
	baseline_save(runs->request, &runs->conditions, runs->words[SIDE_A], comparison);
	for (size_t i = 0; i < comparison->notes.count; i++)
		complain("%s", comparison->notes.all[i]);
	complain("saved %zu runs in %s", comparison->runs[SIDE_A], runs->request->save);
	return 0;
}

static void note_what_would_help(const struct runs *runs)
{
	struct comparison *comparison = runs->comparison;
	size_t pairs = comparison->runs[SIDE_B], least = judge_least_pairs(comparison);

	if (pairs < least)
		comparison_note(comparison, "A verdict needs at least %zu pairs.", least);
	else if (runs->request->baseline && pairs == comparison->runs[SIDE_A])
		comparison_note(comparison, "The interval still crosses the margin, and the baseline has no more runs; widen --margin, or save it with more --runs.");
	else
		comparison_note(comparison, "The interval still crosses the margin; widen --margin, or allow more pairs.");
}

static int report_runs(const struct runs *runs, int interrupt, struct output *out)
{
	struct outcome outcome = judge_rows(runs->comparison);
	struct answer answer = {
		.comparison = runs->comparison,
		.verdict = outcome.verdict,
		.conditions = &runs->conditions,
		.passes = runs->plan.passes->nr_passes,
		.seed = runs->request->seed,
		.interrupted = interrupt,
	};

	if (interrupt)
		complain("interrupted after %zu pairs", runs->comparison->runs[SIDE_B]);
	if (!outcome.settled)
		note_what_would_help(runs);
	if (runs->comparison->runs[SIDE_B])
		print_answer(&answer, out, runs->request->format);
	return interrupt ? EXIT_SIGNAL_BASE + interrupt : exit_status(answer.verdict);
}

static int compare_commands(struct compare_request *request, struct comparison *comparison,
			    struct output *out)
{
	struct runs runs = { .request = request, .comparison = comparison };
	int interrupt, status;

	set_up_runs(&runs, request);
	/* From here on a signal only asks, so that pmcread can clean up. */
	signals_fd();
	interrupt = runs_warm_up(&runs) ?: runs_measure(&runs);
	status = request->save ? save_runs(&runs, interrupt) : report_runs(&runs, interrupt, out);
	runs_free(&runs);
	return status;
}

int main(int argc, char **argv)
{
	struct compare_request request = { .warmups = 1, .seed = now_ns() };
	struct comparison comparison = { .margin = 0.01 };
	struct output *out;
	int status;

	reserve_standard_fds();
	signals_init();
	set_subcommand("compare");
	parse_options(&request, &comparison, argc, argv);
	out = output_open(request.output, STDOUT_FILENO);
	status = request.reports ? compare_reports(&request, &comparison, out) :
				   compare_commands(&request, &comparison, out);
	comparison_free(&comparison);
	free(request.events);
	free(request.metrics);
	return output_close(out, status);
}
