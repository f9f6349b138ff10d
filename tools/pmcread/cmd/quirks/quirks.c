// SPDX-License-Identifier: MIT
/* pmcread quirks: its options, and the order of the experiments. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/quirks/experiments.h"
#include "cmd/quirks/quirks.h"
#include "sys/watchdog.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/text.h"

static const char *const names[] = { EXPERIMENTS(AS_NAME) NULL };
static const struct {
	void (*test)(struct lab *lab);
	unsigned int takes;
	const char *summary;
} experiments[] = { EXPERIMENTS(AS_ENTRY) };

_Static_assert(ARRAY_SIZE(experiments) <= 32, "a choice of experiments has a bit for each");

/* The experiments that take @input, as a bit for each. */
static unsigned int experiments_taking(unsigned int input)
{
	unsigned int chosen = 0;

	for (unsigned int i = 0; names[i]; i++)
		if (experiments[i].takes & input)
			chosen |= 1U << i;
	return chosen;
}

static const char *names_taking(unsigned int input)
{
	char *list = NULL;

	for (unsigned int i = 0; names[i]; i++)
		if (experiments[i].takes & input)
			text_append(&list, experiments_taking(input) >> i > 1 ? ", " : " and ",
				    "%s", names[i]);
	return xkeep(list);
}

static const char *end_of_help(void)
{
	char *text = xstrdup("Experiments:");

	for (unsigned int i = 0; names[i]; i++)
		text_append(&text, "\n", "  %-11s %s", names[i], experiments[i].summary);
	return textf("%s\n\nCOMMAND or a snippet replaces the built-in workload of %s.\n"
		     "Exits with 1 if a measurement differs from the tables.",
		     (char *)xkeep(text), names_taking(WORKLOAD));
}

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
	const struct usage usage = {
		"Usage: pmcread quirks [OPTION...] [[--] COMMAND...]\n"
		"Measure what the PMU really does, and compare it with pmcshim's tables.",
		end_of_help(), .command_follows = true,
	};
	const struct option_row *row, rows[] = {
		{ "--allow-refused", "also count encodings that the tables refuse (CAP_SYS_RAWIO)",
		  .flag = &lab->allow_refused },
		{ "-x, --experiment NAME", "run only this one; may be repeated", .key = 'x' },
		{ "--pair A,B", textf("run %s on these two events; may be repeated", names_taking(PAIRS)),
		  .key = 'p' },
		{ "-e, --event EVENTS", textf("run %s on these events", names_taking(EVENTS)),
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
	if (lab->nr_pairs && !(chosen & experiments_taking(PAIRS)))
		chosen |= experiments_taking(PAIRS);
	if (lab->events && !(chosen & experiments_taking(EVENTS)))
		chosen |= experiments_taking(EVENTS);
	if (!lab->command[0] && !lab->snippet)
		return chosen ?: UINT32_MAX;
	if (chosen && !(chosen & experiments_taking(WORKLOAD)))
		die_usage("only %s can measure a command or a snippet", names_taking(WORKLOAD));
	return chosen ?: experiments_taking(WORKLOAD);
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
	struct pmcshim_set *holder = experiments[index].takes & WORKLOAD ? hold_pmu(lab) : NULL;
	struct finding **first = lab->tail;

	experiments[index].test(lab);
	pmcshim_close(holder);
	/* One that was asked for must not pass by saying nothing. */
	if (named && !*first)
		finding_skip(lab_finding(lab, "all"), "there is nothing to measure on this core type");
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
		for (unsigned int i = 0; names[i]; i++) {
			if (!(request->experiments >> i & 1))
				continue;
			lab->experiment = names[i];
			if (pinned)
				run_experiment(lab, i, request->named >> i & 1);
			else
				finding_skip(lab_finding(lab, "all"),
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
