// SPDX-License-Identifier: MIT
/* pmcread snippet: what one copy of some assembly costs. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include <pmcshim-measure.h>

#include "base/names.h"
#include "cmd/snippet/snippet.h"
#include "sys/hardware.h"
#include "sys/snippet.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/table.h"

#define DEFAULT_EVENTS	"instructions,branches,cycles"

static const struct usage usage = {
	"Usage: pmcread snippet [OPTION...] ASSEMBLY\n"
	"Count events for one copy of some assembly, such as 'add %rax, %rbx'.",
	.outro = "%r14, %rdi and %rsi point at the buffer, and %rsp and %rbp into a stack. The rest are 0.",
};

struct request {
	struct snippet_source source;
	char *events;
	const char *output;
	enum format format;
	enum pmcshim_backend backend;
	int cpu;
};

static void parse_options(struct request *request, int argc, char **argv)
{
	const struct option_row *row, rows[] = {
		{ "-e, --event EVENTS", "a list, or @FILE; may be repeated (" DEFAULT_EVENTS ")",
		  .events = &request->events },
		SNIPPET_OPTIONS(&request->source),
		{ "-C, --cpu CPU", "run there, and not on the CPU that pmcread starts on", .key = 'C' },
		OPTION_BACKEND(.backend = &request->backend),
		{ "-o, --output FILE", "report there", .text = &request->output },
		OPTION_FORMAT("--json", "report for programs", &request->format, FORMAT_JSON),
		{}
	};

	while ((row = next_option(argc, argv, &usage, rows))) {
		if (row->key == 'C')
			request->cpu = (int)option_number("-C", optarg, 0, PMCSHIM_MAX_CPUS - 1);
		option_snippet(&request->source, row->key, optarg);
	}
	if (argc - optind != 1)
		die_usage("give the assembly as one argument, in single quotes");
	request->source.text = argv[optind];
}

static void pin_to(int cpu)
{
	struct pmcshim_cpus only = {};

	if (cpu < 0)
		die("cannot tell which CPU pmcread is on; name one with -C");
	only.bits[cpu / 64] = 1ULL << cpu % 64;
	if (sched_setaffinity(0, sizeof(only), (const cpu_set_t *)&only))
		die("CPU %d is offline, or not in this process's cpuset; name another with -C", cpu);
}

static const char *cost_status(const struct pmcshim_cost *cost)
{
	return !cost->flags && cost->traits & PMCSHIM_TRAIT_UNLISTED ? "unlisted" :
								       pmcshim_status_name(cost->flags);
}

static struct table *make_table(const struct pmcshim_measurement *measurement, unsigned int copies)
{
	static const struct column columns[] = {
		{ "name", NULL, 0 },
		{ "value", "per copy", COLUMN_RIGHT },
		{ "unit", "", COLUMN_SPARSE },
		{ NULL, "event", 0 },
		{ "modes", "mode", COLUMN_SPARSE },
		{ "spread", "spread", COLUMN_RIGHT },
		{ "status", NULL, 0 },
		{ NULL, "status", COLUMN_SPARSE },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < measurement->nr_events; i++) {
		const struct pmcshim_cost *cost = &measurement->events[i];
		bool counted = !(cost->flags & PMCSHIM_NOT_COUNTED);
		bool doubtful = cost->flags || cost->traits & PMCSHIM_TRAIT_UNLISTED;

		table_text(table, cost->name);
		table_double(table, counted ? cost->value / copies : NAN, 3);
		table_text(table, cost->traits & PMCSHIM_TRAIT_NANOSECONDS ? "ns" : NULL);
		table_text(table, cost->name);
		table_text(table, cost->traits & PMCSHIM_TRAIT_SOFTWARE ? NULL : modes_name(cost->modes));
		table_double(table, counted ? cost->spread / copies : NAN, 3);
		table_text(table, cost_status(cost));
		table_text(table, doubtful ? cost_status(cost) : NULL);
	}
	return table;
}

static void print_measurement(const struct request *request, const struct snippet *snippet,
			      const struct pmcshim_measurement *measurement, struct output *out)
{
	struct table *table = make_table(measurement, snippet->copies);
	struct json json = { .file = out->file };

	if (request->format == FORMAT_JSON) {
		json_document(&json);
		json_text(&json, "snippet", request->source.text);
		json_u64(&json, "bytes", snippet->size);
		json_u64(&json, "copies", snippet->copies);
		json_u64(&json, "cpu", request->cpu);
		json_text(&json, "backend", backend_name(measurement->backend));
		json_u64(&json, "passes", measurement->passes);
		table_json(table, &json, "events");
		json_end(&json);
	} else {
		table_print(table, out, FORMAT_TABLE);
		fprintf(out->file, "\n%zu byte%s; %u copies against %u, on CPU %d, %s back end",
			snippet->size, snippet->size == 1 ? "" : "s", 2 * snippet->copies,
			snippet->copies, request->cpu, backend_name(measurement->backend));
		if (measurement->passes > 1)
			fprintf(out->file, ", in %u passes", measurement->passes);
		fputs(".\n", out->file);
	}
	table_free(table);
}

int cmd_snippet(int argc, char **argv)
{
	struct request request = { .cpu = sched_getcpu() };
	struct pmcshim_measure_options options = {
		.size = sizeof(options),
		.reference = snippet_run_short,
	};
	struct pmcshim_measurement *measurement;
	struct pmcshim_error err;
	struct snippet snippet;
	struct output *out;

	parse_options(&request, argc, argv);
	pin_to(request.cpu);
	out = output_open(request.output, STDOUT_FILENO);
	snippet_load(&snippet, &request.source);
	options.backend = request.backend;
	if (pmcshim_measure(&measurement, request.events ?: DEFAULT_EVENTS, snippet_run_long,
			    &snippet, &options, &err) < 0)
		die_pointing_to_rig(&err);
	print_measurement(&request, &snippet, measurement, out);
	free(measurement);
	free(request.events);
	return output_close(out, 0);
}
