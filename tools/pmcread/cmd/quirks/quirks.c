// SPDX-License-Identifier: MIT
/* pmcread quirks: its options, and the order of the experiments. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/quirks/counters.h"
#include "cmd/quirks/masks.h"
#include "cmd/quirks/overcount.h"
#include "cmd/quirks/quirks.h"
#include "cmd/quirks/samples.h"
#include "cmd/quirks/writes.h"
#include "sys/watchdog.h"
#include "util/message.h"
#include "util/options.h"

static const struct usage usage = {
	"Usage: pmcread quirks [OPTION...] [[--] COMMAND...]\n"
	"Measure what the PMU really does, and compare it with pmcshim's tables.",
	"COMMAND or a snippet replaces the built-in workload of masks, counters and constraint.\n"
	"Exits with 1 if a measurement differs from the tables.",
	.command_follows = true,
};

enum { MASKS, COUNTERS, CONSTRAINT, WIDTH, WRITES, OVERCOUNT, SKID, IBS, NR_EXPERIMENTS };

#define BY_EVENT	(1U << COUNTERS | 1U << CONSTRAINT)
#define BY_WORKLOAD	(1U << MASKS | BY_EVENT)

static const char *const names[NR_EXPERIMENTS + 1] = {
	[MASKS] = "masks", [COUNTERS] = "counters", [CONSTRAINT] = "constraint", [WIDTH] = "width",
	[WRITES] = "writes", [OVERCOUNT] = "overcount", [SKID] = "skid", [IBS] = "ibs",
};

static void (*const tests[NR_EXPERIMENTS])(struct lab *lab) = {
	[MASKS] = test_masks, [COUNTERS] = test_counters, [CONSTRAINT] = test_constraints,
	[WIDTH] = test_width, [WRITES] = test_writes, [OVERCOUNT] = test_overcount,
	[SKID] = test_skid, [IBS] = test_ibs,
};

struct request {
	unsigned int named;		/* by -x */
	unsigned int experiments;
	struct snippet_source snippet;
	const char *output;
	enum format format;
	bool pause_watchdog;
};

static void parse_options(struct lab *lab, struct request *request, int argc, char **argv)
{
	const struct option_row *row, rows[] = {
		{ "--allow-refused", "also count encodings that the tables refuse (CAP_SYS_RAWIO)",
		  .flag = &lab->allow_refused },
		{ "-x, --experiment NAME", "run only this one; may be repeated: masks, counters,\n"
		  "constraint, width, writes, overcount, skid or ibs", .key = 'x' },
		{ "--pair A,B", "the masks experiment on these two events; may be repeated", .key = 'p' },
		{ "-e, --event EVENTS", "the counters and constraint experiments on these events",
		  .events = &lab->events },
		{ "--snippet ASSEMBLY", "the workload; the next six options are for it",
		  .text = &request->snippet.text },
		SNIPPET_OPTIONS(&request->snippet),
		OPTION_PAUSE_WATCHDOG(&request->pause_watchdog),
		{ "-o, --output FILE", "report there", .text = &request->output },
		OPTION_FORMAT("--json", "report in JSON", &request->format, FORMAT_JSON),
		OPTION_FORMAT("--ktap", "report as a kselftest does", &request->format, FORMAT_KTAP),
		{}
	};
	bool needs_snippet = false;

	while ((row = next_option(argc, argv, &usage, rows))) {
		if (row->key == 'x')
			request->named |= 1U << option_choice("-x", optarg, names);
		else if (row->key == 'p' && lab->nr_pairs == MAX_PAIRS)
			die("--pair can be given %d times at most", MAX_PAIRS);
		else if (row->key == 'p')
			lab->pairs[lab->nr_pairs++] = optarg;
		needs_snippet |= option_snippet(&request->snippet, row->key, optarg);
	}
	lab->command = argv + optind;
	if (needs_snippet && !request->snippet.text)
		die_usage("--init and its like go with --snippet");
	if (request->snippet.text && lab->command[0])
		die_usage("give a snippet, in single quotes, or a command, but not both");
}

static unsigned int choose_experiments(const struct lab *lab, unsigned int chosen)
{
	if (lab->nr_pairs)
		chosen |= 1U << MASKS;
	if (lab->events && !(chosen & BY_EVENT))
		chosen |= BY_EVENT;
	if (!lab->command[0] && !lab->snippet)
		return chosen ?: (1U << NR_EXPERIMENTS) - 1;
	if (chosen && !(chosen & BY_WORKLOAD))
		die_usage("only masks, counters and constraint can measure a command or a snippet");
	return chosen ?: BY_WORKLOAD;
}

/* A set that counts nothing, and keeps the module's probes attached. Dies without the module. */
static struct pmcshim_set *hold_pmu(struct lab *lab)
{
	unsigned int flags = PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_MULTIPLEX |
			     PMCSHIM_OPEN_USER_DEFAULT | PMCSHIM_OPEN_NO_RDPMC |
			     (lab->allow_refused ? PMCSHIM_OPEN_ALLOW_REFUSED : 0);
	struct pmcshim_set *set = open_set("r00c0", PMCSHIM_BACKEND_MODULE, flags, &lab->err);

	if (!set)
		die("%s", lab->err.message);
	return set;
}

/* Opening a set makes the module look at the counters, so its description knows firmware's. */
static void survey_machine(struct lab *lab)
{
	struct pmcshim_set *holder = hold_pmu(lab);

	if (hardware_open(&lab->hardware, &lab->err))
		die("%s", lab->err.message);
	pmcshim_close(holder);
}

/* False if @cpu is of another core type than the one under test, or is not allowed. */
static bool pin_to(struct lab *lab, int cpu)
{
	struct pmcshim_cpus only = {};

	if (!pmcshim_cpus_has((const struct pmcshim_cpus *)lab->hardware.module->cpus[lab->type], cpu))
		return false;
	only.bits[cpu / 64] = 1ULL << cpu % 64;
	lab->cpu = cpu;
	return !sched_setaffinity(0, sizeof(only), (const cpu_set_t *)&only);
}

static void run_experiment(struct lab *lab, unsigned int index, bool named)
{
	/* These open a set for every count, and each would attach the probes anew. */
	struct pmcshim_set *holder = BY_WORKLOAD >> index & 1 ? hold_pmu(lab) : NULL;
	struct finding **first = lab->tail;

	tests[index](lab);
	pmcshim_close(holder);
	/* One that was asked for must not pass by saying nothing. */
	if (named && !*first)
		finding_skip(lab_finding(lab, names[index], "all"),
			     "there is nothing to measure on this core type");
}

static void run_experiments(struct lab *lab, const struct request *request)
{
	int first_cpu = sched_getcpu();

	for (lab->type = 0; lab->type < lab->hardware.nr_types; lab->type++) {
		/* The CPU that pmcread is on comes first, so that taskset chooses the one to test. */
		bool pinned = pin_to(lab, first_cpu);

		for (int cpu = 0; !pinned && cpu < PMCSHIM_MAX_CPUS; cpu++)
			pinned = pin_to(lab, cpu);
		lab->pmu = lab->hardware.processor->core_types[lab->type];
		for (unsigned int i = 0; i < NR_EXPERIMENTS; i++) {
			if (!(request->experiments >> i & 1))
				continue;
			if (pinned)
				run_experiment(lab, i, request->named >> i & 1);
			else
				finding_skip(lab_finding(lab, names[i], "all"),
					     "no CPU of this core type is online and allowed");
		}
	}
}

int cmd_quirks(int argc, char **argv)
{
	struct lab lab = { .tail = &lab.findings };
	struct request request = {};
	struct snippet snippet;
	struct output *out;

	parse_options(&lab, &request, argc, argv);
	lab.snippet = request.snippet.text ? &snippet : NULL;
	request.experiments = choose_experiments(&lab, request.named);
	out = output_open(request.output, STDOUT_FILENO);
	if (lab.snippet)
		snippet_load(&snippet, &request.snippet);
	if (request.pause_watchdog)
		watchdog_pause();

	survey_machine(&lab);
	run_experiments(&lab, &request);
	findings_print(&lab, out, request.format);

	hardware_close(&lab.hardware);
	free(lab.events);
	return output_close(out, findings_count(&lab, DIFFERS) ? EXIT_NEGATIVE : 0);
}
