// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "cmd/record/request.h"
#include "sys/hardware.h"
#include "sys/perf_spelling.h"
#include "util/options.h"
#include "util/text.h"

#define DEFAULT_STACK_SIZE	8192	/* as in perf */

static const struct usage usage = {
	"Usage: pmcread record [OPTION...] [--] COMMAND...\n"
	"       pmcread record [OPTION...] {-p PID | -t TID | -a | -C CPUS} [[--] COMMAND...]\n"
	"Sample events into a perf.data file, for pmcread report, perf, hotspot or pprof.",
	"Example: pmcread record --heap --loads -- ./program && pmcread report",
	.command_follows = true,
};

/* Keys. An option that perf has too, with the same meaning, has its letter. */
#define CALL_GRAPH	256
#define CONTENT(what)	(1 << 16 | PMCSHIM_SAMPLER_##what)

static void choose_target(struct record_request *request, enum pmcshim_target target)
{
	if (request->attached &&
	    (target != PMCSHIM_TARGET_CPUS || request->options.target != target))
		die_usage("choose one target: -p, -t, or -a and -C");
	request->attached = true;
	request->options.target = target;
}

static bool is_form(const char *text, const char *form)
{
	return text && strcspn(text, ",") == strlen(form) && !strncmp(text, form, strlen(form));
}

/* --call-graph may also stand alone, so the next word is its value only if it is one of perf's. */
static void take_call_graph(struct record_request *request, const char *next)
{
	struct pmcshim_sampler_options *options = &request->options;
	const char *how = optarg ?: "fp", *size;

	if (!optarg && (is_form(next, "fp") || is_form(next, "dwarf") || is_form(next, "lbr") ||
			is_form(next, "none"))) {
		how = next;
		optind++;
	}
	size = strchr(how, ',');
	strings_add(&request->perf_options, xasprintf("--call-graph=%s", how));
	options->content |= PMCSHIM_SAMPLER_CALLCHAIN;
	options->stack_size = 0;
	if (is_form(how, "fp")) {
		if (size)
			request->max_frames = option_number("--call-graph fp", size + 1, 1, INT32_MAX);
	} else if (is_form(how, "dwarf")) {
		options->stack_size = !size ? DEFAULT_STACK_SIZE :
				      option_number("--call-graph dwarf", size + 1, 1, UINT16_MAX);
		/* perf takes up to 65,528, and then cuts the stack until the record fits. */
		if (options->stack_size > PMCSHIM_MAX_STACK_SIZE)
			options->stack_size = PMCSHIM_MAX_STACK_SIZE;
		options->stack_size = (options->stack_size + 7) / 8 * 8;
	} else if (is_form(how, "lbr")) {
		request->needs_lbr = "--call-graph lbr";
	} else if (is_form(how, "none")) {
		options->content &= ~PMCSHIM_SAMPLER_CALLCHAIN;
	} else {
		die_usage("--call-graph takes fp, dwarf or dwarf,BYTES, not '%s'", how);
	}
}

static void take_shared_option(struct record_request *request, int letter)
{
	struct pmcshim_sampler_options *options = &request->options;

	switch (letter) {
	case 'c':
		options->period = option_number("-c", optarg, 1, INT32_MAX);
		break;
	case 'F':
		options->frequency = !strcmp(optarg, "max") ? PMCSHIM_MAX_FREQUENCY :
				     option_number("-F", optarg, 1, PMCSHIM_MAX_FREQUENCY);
		break;
	case 'g':
		options->content |= PMCSHIM_SAMPLER_CALLCHAIN;
		break;
	case 'b':
	case 'j':
		request->needs_lbr = letter == 'b' ? "-b" : "-j";
		break;
	case 'p':
	case 't':
		choose_target(request, letter == 'p' ? PMCSHIM_TARGET_PROCESS : PMCSHIM_TARGET_THREAD);
		options->pid = (int)option_number(letter == 'p' ? "-p" : "-t", optarg, 1, INT32_MAX);
		break;
	case 'a':
	case 'C':
		choose_target(request, PMCSHIM_TARGET_CPUS);
		break;
	}
	strings_add(&request->perf_options, xasprintf("-%c", letter));
	if (optarg)
		strings_add(&request->perf_options, xstrdup(optarg));
}

static void parse_options(struct record_request *to, int argc, char **argv)
{
	struct pmcshim_sampler_options *options = &to->options;
	const struct option_row *row, rows[] = {
		{ "-e, --event EVENTS", "ibs_op//, ibs_fetch//, cycles:P, page-faults, ...; up to 8\n"
		  "(default: IBS by dispatched ops on AMD, else cycles)", .events = &to->events },
		{ "-F, --freq N", "samples a second (default 4000, fewer in a long run)", .key = 'F' },
		{ "-c, --period N", "events between samples instead; also --count", .key = 'c' },
		{ "--count N", .key = 'c' },
		{ "--jitter N", "draw each interval from period - N to period + N",
		  .number = &options->jitter, 0, INT32_MAX },
		{ "-g", "record call chains, by frame pointer", .key = 'g' },
		{ "--call-graph HOW", "fp, as -g; or dwarf[,BYTES], which copies the stack for perf",
		  CALL_GRAPH, .optional = true },
		{ "-b, --branch-any", .key = 'b' },
		{ "-j, --branch-filter FILTER", .key = 'j' },
		{ "-d", .key = 'd' },	/* perf's request for data addresses, which are always recorded */
		{ "--heap", "name heap blocks by the line that allocates them", .flag = &to->heap },
		{ "-o, --output FILE", "default perf.data; an earlier FILE becomes FILE.old", 'o',
		  .text = &to->path },
		{ "-f, --force", "replace an earlier FILE instead", .flag = &to->force },
		{ "-N, --no-buildid-cache", "keep no copies of the sampled programs in ~/.debug",
		  .flag = &to->no_cache },
		{ "-p, --pid PID", "a running process, and what it starts", .key = 'p' },
		{ "-t, --tid TID", "a running thread", .key = 't' },
		{ "-a, --all-cpus", "every CPU", .key = 'a' },
		{ "-C, --cpu CPUS", "these CPUs, such as 0,2-3", 'C', .cpus = &options->cpus },
		{ "-i, --no-inherit", "do not follow child processes", 'i', .flag = &to->no_inherit },
		{ "-m, --mmap-pages N", "pages in each CPU's ring, a power of two (default 128)", 'm',
		  .number = &options->ring_pages, 1, PMCSHIM_MAX_RING_PAGES },
		OPTION_BACKEND(.backend = &options->backend),
		OPTION_PAUSE_WATCHDOG(&to->pause_watchdog),
		{ "-q, --quiet", "print only warnings and errors", .flag = &to->quiet },
		{ .help = "\nWith IBS:" },
		{ "--loads", "keep only loads", .key = CONTENT(LOADS) },
		{ "--stores", "keep only stores; with --loads, both", .key = CONTENT(STORES) },
		{ "--misses", "keep only first-level cache misses", .key = CONTENT(MISSES) },
		{ "--l3-misses", "keep only L3 misses (Zen 4)", .key = CONTENT(L3_MISSES) },
		{ "--min-latency N", "keep only misses or fetches of at least N cycles",
		  .number = &options->min_latency, 0, UINT16_MAX },
		{ "--phys-data", "record physical addresses (needs CAP_PERFMON)",
		  .key = CONTENT(PHYSICAL) },
		{}
	};

	while ((row = next_option(argc, argv, &usage, rows))) {
		if (row->key == CALL_GRAPH)
			take_call_graph(to, argv[optind]);
		else if (row->key > CALL_GRAPH)
			options->content |= (uint16_t)row->key;
		else if (row->key)
			take_shared_option(to, row->key);
	}
	to->command = argv + optind;
}

void die_for_perf(const struct record_request *request, const char *reason)
{
	struct strings words = {};
	struct pmcshim_buffer line;
	char *events = NULL;

	if (request->events) {
		struct pmcshim_processor *processor = open_processor(NULL);

		events = perf_spelling(processor, explain_events(processor, request->events,
								 PMCSHIM_OPEN_MULTIPLEX));
	}
	strings_add(&words, "perf");
	strings_add(&words, "record");
	if (request->events) {
		strings_add(&words, "-e");
		strings_add(&words, events ?: request->events);
	}
	for (size_t i = 0; i < request->perf_options.count; i++)
		strings_add(&words, request->perf_options.all[i]);
	if (*request->command)
		strings_add(&words, "--");
	for (char **word = request->command; *word; word++)
		strings_add(&words, *word);
	text_put_command(xbuffer_open(&line), words.all);
	complain("%s", reason);
	die("perf can do this: %s", xbuffer_close(&line));
}

void record_request_parse(struct record_request *request, int argc, char **argv)
{
	struct pmcshim_sampler_options *options = &request->options;

	*request = (struct record_request){
		.options.size = sizeof(*options),
		.options.content = PMCSHIM_SAMPLER_TASKS | PMCSHIM_SAMPLER_KERNEL_FRAMES,
		.path = "perf.data",
		.max_frames = UINT32_MAX,
	};
	parse_options(request, argc, argv);
	if (!*request->command && !request->attached)
		die_usage("nothing to sample: give a command, or -p, -t, -a or -C");
	if (options->frequency && (options->period || options->jitter))
		die_usage("-F lets the period vary; give it, or -c and --jitter, but not both");
	if (request->heap &&
	    (!*request->command || (request->attached && options->target != PMCSHIM_TARGET_CPUS)))
		die_usage("--heap must see a program from its start; give a command, and no -p or -t");
	if (request->needs_lbr)
		die_for_perf(request, textf("%s needs the CPU's branch records (LBR), which pmcshim does not use",
					    request->needs_lbr));
	if (!options->frequency && !options->period)
		options->frequency = PMCSHIM_FREQUENCY_AUTO;
}

void record_request_free(struct record_request *request)
{
	strings_free(&request->perf_options);
	free(request->events);
}
