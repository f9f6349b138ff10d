// SPDX-License-Identifier: MIT
/* pmcread stat: its options. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/stat/print_counts.h"
#include "cmd/stat/stat.h"
#include "measure/run.h"
#include "sys/cgroup.h"
#include "sys/watchdog.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"

#define MIN_INTERVAL_MS	10
#define MAX_INTERVAL_MS	86400000
#define MAX_REPEATS	1000000
#define MAX_PIDS	1024
#define PID_SEPARATORS	", \t\r\n"

static const struct usage usage = {
	"Usage: pmcread [stat] [OPTION...] [--] COMMAND...\n"
	"       pmcread stat [OPTION...] -p PIDS | -t TIDS | -a | -C CPUS | -G CGROUP [COMMAND...]\n"
	"Count events, and report on standard error.",
	"Exits with the command's status, or 125 if pmcread itself fails.",
	.command_follows = true,
};

/* -a beside -C is how perf users write it. */
static void choose_target(struct stat_options *options, enum stat_target target)
{
	if (options->target != STAT_COMMAND && (target != STAT_CPUS || options->target != target))
		die_usage("choose one target: -p, -t, or -a, -C and -G");
	options->target = target;
}

/* A process can be named by any of its threads, and must still be counted once. */
static bool is_named(const struct stat_options *options, int pid)
{
	char path[48];

	for (unsigned int i = 0; i < options->nr_pids; i++) {
		snprintf(path, sizeof(path), "/proc/%d/task/%d", options->pids[i], pid);
		if (options->pids[i] == pid || (options->target == STAT_PROCESS && !access(path, F_OK)))
			return true;
	}
	return false;
}

/* Between commas, or the white space that pgrep and pidof print. */
static void take_pids(struct stat_options *options, const char *option, const char *list)
{
	char *copy = xstrdup(list), *rest;
	const char *word = strtok_r(copy, PID_SEPARATORS, &rest) ?: list;

	for (; word; word = strtok_r(NULL, PID_SEPARATORS, &rest)) {
		int pid = (int)option_number(option, word, 1, INT_MAX);

		if (is_named(options, pid))
			continue;
		if (options->nr_pids == MAX_PIDS)
			die("%s takes at most %d IDs; count their cgroup with -G", option, MAX_PIDS);
		options->pids = xreallocarray(options->pids, options->nr_pids + 1, sizeof(pid));
		options->pids[options->nr_pids++] = pid;
	}
	free(copy);
}

/* perf takes a cgroup for each event, so its users repeat the name. */
static void take_cgroup(struct stat_options *options, char *list)
{
	for (const char *name; (name = strsep(&list, ","));) {
		if (!*name || (options->cgroup && strcmp(options->cgroup, name) != 0))
			die_usage("-G takes one cgroup, for all events; for another, run a second pmcread");
		options->cgroup = name;
	}
}

static void parse_options(struct stat_options *to, struct stat_metrics *metrics, int argc, char **argv)
{
	const struct option_row *row, rows[] = {
		{ "-e, --event EVENTS", "a list, or @FILE; may be repeated ('pmcread list')",
		  .events = &to->events },
		{ "-M, --metrics METRICS",
		  "a list of names, groups or NAME=EXPRESSION ('pmcread list --metrics')",
		  .metrics = &metrics->list },
		{ "--topdown", "what the core's issue slots went to; the same as -M topdown", .key = 'T' },
		{ "-d, --detailed", "add perf's cache events and their ratios; up to three times",
		  .key = 'd' },
		{ "-p, --pid PIDS", "count running processes, such as 812,813", .key = 'p' },
		{ "-t, --tid TIDS", "count running threads", .key = 't' },
		{ "--per-thread", "with -p or -t, show each thread too", .flag = &to->per_thread },
		{ "-a, --all-cpus", "count everything on every CPU", .key = 'a' },
		{ "-C, --cpu CPUS", "count everything on these CPUs, such as 0,2-3", 'a',
		  .cpus = &to->cpus },
		{ "-G, --cgroup CGROUP",
		  "count a container or a service, such as system.slice/ssh.service", .key = 'G' },
		{ "-A, --per-cpu", "with -a, -C or -G, show each CPU too", .flag = &to->per_cpu },
		{ "-i, --no-inherit", "leave out child processes", .flag = &to->no_inherit },
		{ "-D, --delay MS", "begin to count after MS milliseconds",
		  .number = &to->delay_ms, 0, MAX_INTERVAL_MS },
		{ "-I, --interval MS", "also report every MS milliseconds",
		  .number = &to->interval_ms, MIN_INTERVAL_MS, MAX_INTERVAL_MS },
		{ "-r, --repeat N", "run the command N times; show the mean and the spread",
		  .number = &to->repeats, 1, MAX_REPEATS },
		{ "--exact", "rerun the command rather than multiplex", .flag = &to->exact },
		{ "--no-multiplex", "fail if the events do not fit the counters",
		  .flag = &to->no_multiplex },
		{ "--no-split", "fail if unit masks cannot share one counter", .flag = &to->no_split },
		OPTION_BACKEND(.backend = &to->backend),
		OPTION_PAUSE_WATCHDOG(&to->pause_watchdog),
		{ "-o, --output FILE", "report there; - is standard output", .text = &to->output },
		{ "--append", "add to that file", .flag = &to->append },
		OPTION_FORMAT("--json", "report in JSON", &to->format, FORMAT_JSON),
		OPTION_FORMAT("--csv", "report in CSV", &to->format, FORMAT_CSV),
		{ "-x, --field-separator SEPARATOR", "report in the columns of perf stat -x", .key = 'x' },
		{}
	};

	while ((row = next_option(argc, argv, &usage, rows))) {
		switch (row->key) {
		case 'T':
			option_metrics(&metrics->list, "topdown");
			break;
		case 'd':
			metrics->detail++;
			break;
		case 'p':
		case 't':
			choose_target(to, row->key == 'p' ? STAT_PROCESS : STAT_THREAD);
			take_pids(to, row->key == 'p' ? "-p" : "-t", optarg);
			break;
		case 'G':
			take_cgroup(to, optarg);
			choose_target(to, STAT_CPUS);
			break;
		case 'a':
			choose_target(to, STAT_CPUS);
			break;
		case 'x':
			to->separator = strcmp(optarg, "\\t") ? optarg : "\t";
			break;
		}
	}
	to->command = argv + optind;
}

static void check_options(const struct stat_options *options)
{
	bool reruns = options->exact || options->repeats > 1;

	if (options->target == STAT_COMMAND && !options->command[0])
		die_usage("give a command to count, or one of -p, -t, -a, -C and -G");
	if (reruns && !options->command[0])
		die_usage("-r and --exact need a command to run again");
	if (reruns && options->interval_ms)
		die_usage("-I follows one run, so it cannot go with -r or --exact");
	if (options->per_cpu && options->target != STAT_CPUS)
		die_usage("--per-cpu needs -a or -C");
	if (options->per_thread && !options->nr_pids)
		die_usage("--per-thread needs -p or -t; to see a program's threads from their start, give it regions");
	if (stat_splits_processes(options) && options->no_inherit)
		die_usage("--per-thread follows new threads only with new processes, so it cannot go with -i; name the threads with -t");
	if (options->append && !options->output)
		die_usage("--append needs -o, to name the file");
	if (options->separator && options->format != FORMAT_TABLE)
		die_usage("choose one output format");
	if (options->separator && !*options->separator)
		die_usage("-x needs a separator, as in -x,");
}

int cmd_stat(int argc, char **argv)
{
	struct stat_options options = { .repeats = 1 };
	struct stat_result result = { .options = &options };
	struct stat_report report = {};

	parse_options(&options, &report.metrics, argc, argv);
	check_options(&options);

	report.out = output_open(options.output, STDERR_FILENO);
	if (options.append)
		output_append(report.out);
	if (options.cgroup)
		options.cgroup_fd = cgroup_open(options.cgroup);
	if (options.pause_watchdog)
		watchdog_pause();
	stat_metrics_plan(&report.metrics, &options, &result);
	if (stat_measure(&result, stat_report_interval, &report))
		stat_report_total(&report, &result);

	stat_metrics_free(&report.metrics);
	strings_free(&result.notes);
	free(result.events);
	free(result.rows);
	free(result.counts.tallies);
	free(options.events);
	free(options.pids);
	return output_close(report.out, result.status);
}
