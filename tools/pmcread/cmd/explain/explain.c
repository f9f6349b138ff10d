// SPDX-License-Identifier: MIT
/* pmcread explain: what an event list means on a CPU, without counting anything. */
#include <stdlib.h>
#include <unistd.h>

#include "base/names.h"
#include "cmd/explain/explain.h"
#include "cmd/explain/for_perf.h"
#include "cmd/explain/formulas.h"
#include "sys/hardware.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/output.h"
#include "util/text.h"

static const struct usage usage = {
	"Usage: pmcread explain [OPTION...] [-e] EVENTS...\n"
	"Show each event's encoding, counter, second MSR and verdict. Needs no PMU, module or root.",
	.outro = "The exit status is 1 if anything is refused.",
};

static const char *const verdicts[] = {
	[PMCSHIM_VERDICT_LISTED] = "listed",
	[PMCSHIM_VERDICT_UNLISTED] = "unlisted",
	[PMCSHIM_VERDICT_REFUSED] = "refused",
};

static const struct pmcshim_explanation no_events;

struct report {
	struct pmcshim_processor *processor;
	struct pmcshim_explanation *explanation;
	struct pmcshim_control *module;		/* NULL unless it is loaded, and is the subject */
	struct formulas formulas;
	bool refused;
};

/* A loaded module has the last word, since it may be of another release than pmcread. */
static const char *judge_event(struct report *report, const struct pmcshim_explained_event *event,
			       const char **reason)
{
	struct pmcshim_error err;

	*reason = NULL;
	if (event->refusal)
		*reason = event->refusal->message;
	else if (report->module &&
		 pmcshim_control_validate(report->module, event->parts, event->nr_parts, 0, NULL,
					  NULL, &err))
		*reason = textf("the loaded module does not accept it: %s", err.message);
	if (*reason) {
		report->refused = true;
		return verdicts[PMCSHIM_VERDICT_REFUSED];
	}

	if (event->traits & PMCSHIM_TRAIT_SOFTWARE)
		*reason = "a software event, which takes no counter";
	else if (event->traits & PMCSHIM_TRAIT_PACKAGE)
		*reason = "an event of the whole package, which perf_event counts if the kernel has its PMU";
	else if (event->traits & PMCSHIM_TRAIT_SPLIT)
		*reason = "its unit masks cannot share a counter and do not overlap, so each gets a counter and they are summed";
	else if (event->verdict == PMCSHIM_VERDICT_LISTED)
		*reason = "the vendor lists the encoding, or its unit masks are known to combine";
	if (event->doubts)
		*reason = *reason ? textf("%s; %s", *reason, event->doubts) : event->doubts;
	return verdicts[event->verdict];
}

/* NULL where the event was not understood, or knows no mode. */
static const char *modes_of(const struct pmcshim_explained_event *event)
{
	unsigned int flags = event->nr_parts ? event->parts[0].flags : 0;

	return modes_name(flags & (PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL));
}

/* What a counter's numbers are called. All but @allowed may be NULL. */
struct counter_names {
	const char *place;
	const char *merge;
	const char *allowed;
	const char *decoded;
};

static struct counter_names name_counter(const struct report *report,
					 const struct pmcshim_explained_event *event,
					 const struct pmcshim_explained_counter *counter)
{
	const unsigned int type = counter->core_type;
	uint64_t usable = usable_counters(&report->processor->core_types[type]->core);
	struct counter_names names = { .allowed = format_counters_in_full(counter->hosts & usable) };
	char decoded[PMCSHIM_MAX_SPELLING + 1];

	if (counter->counter >= 0)
		names.place = format_counters(1ULL << counter->counter);
	if (counter->counter >= 0 && counter->paired)
		names.merge = format_counters(2ULL << counter->counter);
	if (!pmcshim_encoding_name(report->processor, type, &event->parts[counter->part].on[type],
				   decoded, sizeof(decoded)))
		names.decoded = textf("%s", decoded);
	return names;
}

static void json_counters(struct json *json, const struct report *report,
			  const struct pmcshim_explained_event *event)
{
	const struct pmcshim_explained_counter *counter;

	json_list(json, "counters");
	for (counter = event->counters; counter; counter = counter->next) {
		struct counter_names names = name_counter(report, event, counter);
		__u64 msr = counter->extra_msr, extra = counter->encoding.extra;

		json_map(json, NULL);
		json_hex(json, "config", counter->encoding.config);
		json_text(json, "counter", names.place);
		json_text(json, "part", counter->part_name);
		json_i64(json, "weight", counter->weight);
		json_text(json, "core_type", report->processor->core_types[counter->core_type]->pmu);
		json_text(json, "allowed", names.allowed);
		json_text(json, "merge_counter", names.merge);
		json_text(json, "extra_msr", msr ? textf("0x%llx", msr) : NULL);
		json_text(json, "extra", msr || extra ? textf("0x%llx", extra) : NULL);
		json_text(json, "verdict", verdicts[counter->verdict]);
		json_text(json, "decoded", names.decoded);
		json_end(json);
	}
	json_end(json);
}

static void print_json(FILE *file, struct report *report)
{
	const struct pmcshim_explanation *x = report->explanation ?: &no_events;
	struct json json = { .file = file };
	const char *reason;

	json_document(&json);
	json_text(&json, "processor", report->processor->title);
	formulas_json(&report->formulas, &json);
	json_list(&json, "events");
	for (const struct pmcshim_explained_event *event = x->events; event; event = event->next) {
		json_map(&json, NULL);
		json_text(&json, "name", event->name);
		json_text(&json, "verdict", judge_event(report, event, &reason));
		json_text(&json, "reason", reason);
		json_text(&json, "label", event->label);
		json_text(&json, "modes", modes_of(event));
		json_text(&json, "formula", event->formula);
		json_text(&json, "leaves_out", event->leaves_out);
		json_u64_if(&json, "turn", !event->refusal, event->turn + 1);
		json_counters(&json, report, event);
		json_end(&json);
	}
	json_end(&json);
	json_u64(&json, "turns", x->nr_turns);
	json_text(&json, "crowding", x->crowding);
	json_end(&json);
}

static void print_counters(FILE *file, const struct report *report,
			   const struct pmcshim_explained_event *event)
{
	const struct pmcshim_explained_counter *counter;

	for (counter = event->counters; counter; counter = counter->next) {
		struct counter_names names = name_counter(report, event, counter);
		char *line = xasprintf("%#llx", counter->encoding.config);

		if (report->processor->nr_core_types > 1)
			text_append(&line, " ", "on %s",
				    report->processor->core_types[counter->core_type]->pmu);
		if (names.decoded)
			text_append(&line, "  ", "%s", names.decoded);
		if (counter->weight != 1)
			text_append(&line, "  ", "times %d", counter->weight);
		if (counter->extra_msr)
			text_append(&line, "  ", "with MSR %#x = %#llx", counter->extra_msr,
				    counter->encoding.extra);
		if (names.merge)
			text_append(&line, "  ", "with Merge on %s", names.merge);
		if (names.place)
			text_append(&line, "  ", "(may use %s)", names.allowed);
		print_line(file, names.place ?: "encoding", xkeep(line));
	}
}

static void print_text(FILE *file, struct report *report)
{
	const struct pmcshim_explanation *x = report->explanation ?: &no_events;

	fprintf(file, "On %s:\n", report->processor->title);
	formulas_print(&report->formulas, file);
	for (const struct pmcshim_explained_event *event = x->events; event; event = event->next) {
		const char *reason;
		const char *verdict = judge_event(report, event, &reason);

		fputc('\n', file);
		text_line(file, "%s", event->name);
		print_line(file, verdict, reason);
		print_line(file, "formula", event->formula);
		print_line(file, "caveat", event->leaves_out);
		print_counters(file, report, event);
		if (event->refusal)
			continue;
		print_line(file, "modes", modes_of(event));
		if (x->nr_turns > 1 && event->counters)
			fprintf(file, "  %-10s %u of %u\n", "turn", event->turn + 1, x->nr_turns);
	}
	if (x->nr_turns > 1)
		fprintf(file, "\nThe events would take turns, and their counts be scaled: %s\n",
			x->crowding);
}

int cmd_explain(int argc, char **argv)
{
	bool json = false, perf = false, no_split = false, no_multiplex = false;
	const char *cpu = NULL, *path = NULL;
	struct report report = {};
	char *text = NULL;
	const struct option_row rows[] = {
		{ "-e, --event EVENTS", "a list of events, or @FILE", .events = &text },
		{ "-M, --metrics METRICS", "metrics, as for stat: show their formulas, then their events",
		  .metrics = &report.formulas.list },
		{ "--cpu MODEL", "another CPU than this one; see 'pmcread list --cpus'", .text = &cpu },
		{ "--no-split", "refuse unit masks that would need a counter each", .flag = &no_split },
		{ "--no-multiplex", "refuse events that do not all fit at once", .flag = &no_multiplex },
		{ "--perf", "print the checked events as a list for perf's -e", .flag = &perf },
		{ "--json", "print JSON", .flag = &json },
		{ "-o, --output FILE", "print to FILE", .text = &path },
		{}
	};
	struct output *out;
	unsigned int flags;

	take_options(argc, argv, &usage, rows);
	flags = (no_split ? PMCSHIM_OPEN_NO_SPLIT : 0) | (no_multiplex ? 0 : PMCSHIM_OPEN_MULTIPLEX);
	while (optind < argc)
		option_events(&text, argv[optind++]);
	if (!text && !report.formulas.list)
		die_usage("give the events or metrics to explain, as in -e cycles,r01c4 or -M topdown");
	if (perf && (json || report.formulas.list))
		die_usage("--perf prints one line of events for perf; drop --json and -M");

	report.processor = open_processor(cpu);
	if (!cpu && report.processor->no_pmu)
		complain("these events cannot be counted here: %s", report.processor->no_pmu);
	else if (!cpu)
		pmcshim_control_open(&report.module, NULL);
	report.refused = !formulas_plan(&report.formulas, report.processor, &text);
	report.explanation = text ? explain_events(report.processor, text, flags) : NULL;
	out = output_open(path, STDOUT_FILENO);
	if (perf)
		report.refused = !print_for_perf(out->file, report.processor, report.explanation);
	else
		(json ? print_json : print_text)(out->file, &report);
	pmcshim_explanation_free(report.explanation);
	formulas_free(&report.formulas);
	pmcshim_control_close(report.module);
	pmcshim_processor_close(report.processor);
	free(text);
	return output_close(out, report.refused ? EXIT_NEGATIVE : 0);
}
