// SPDX-License-Identifier: MIT
/* pmcread list: the names of events, and whether each can be counted. */
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/list/list.h"
#include "cmd/list/metric_rows.h"
#include "sys/hardware.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/table.h"
#include "util/text.h"

static const struct usage usage = {
	"Usage: pmcread list [OPTION...] [WORD...]\n"
	"List the events that can be counted, or those with every WORD in their name or description.",
	.outro = "The exit status is 1 if nothing matches.",
};

static const char *const kind_names[] = {
	[PMCSHIM_KIND_PORTABLE] = "portable",
	[PMCSHIM_KIND_SOFTWARE] = "software",
	[PMCSHIM_KIND_PRESET] = "preset",
	[PMCSHIM_KIND_NATIVE] = "native",
	[PMCSHIM_KIND_PACKAGE] = "package",
};

static const struct column event_columns[] = {
	{ "name", "Event", 0 },
	{ "kind", NULL, 0 },
	{ "status", "Status", 0 },
	{ "config", "Encoding", COLUMN_SPARSE },
	{ "extra", NULL, 0 },
	{ "description", NULL, 0 },
	{ "formula", NULL, 0 },
	{ "leaves_out", NULL, 0 },
	{ "reason", NULL, 0 },
	{ NULL, "Description", 0 },
};

struct listing {
	struct pmcshim_processor *processor;
	char **words;
	bool all, metrics;
	struct table *table;
};

/* Dots, colons, dashes and underscores are alike, so that any dialect's name finds its event. */
static const char *fold_name(const char *text)
{
	char *copy = xkeep(xstrdup(text));

	for (char *c = copy; *c; c++)
		*c = strchr(".:-", *c) ? '_' : (char)toupper((unsigned char)*c);
	return copy;
}

static bool matches(char *const words[], const char *name, const char *description)
{
	for (; *words; words++)
		if (!strstr(fold_name(textf("%s\n%s", name, description)), fold_name(*words)))
			return false;
	return true;
}

/* How counting @event would go, in a word. */
static const char *status_of(const struct pmcshim_explained_event *event,
			     const struct pmcshim_processor *processor)
{
	const struct pmcshim_error *refusal = event->refusal;

	if (refusal)
		return refusal->code == -ENOENT || refusal->code == -ENODEV ||
		       refusal->reason == PMCSHIM_REASON_EVENT_ABSENT ? "absent" : "refused";
	if (event->traits & (PMCSHIM_TRAIT_SOFTWARE | PMCSHIM_TRAIT_PACKAGE))
		return "ok";
	if (processor->no_pmu)
		return "no-pmu";
	if (event->parts[0].core_types != (1U << processor->nr_core_types) - 1)
		return "partial";
	return event->verdict == PMCSHIM_VERDICT_UNLISTED ? "unlisted" : "ok";
}

/* "0x11c4", or "0x11c4/0x7ec4" where core types differ, with "-" for one that lacks it. */
static const char *encoding_of(const struct listing *listing,
			       const struct pmcshim_explained_event *event, bool extra)
{
	unsigned int nr_types = event->nr_parts == 1 ? listing->processor->nr_core_types : 0;
	__u64 any = 0, common = ~0ULL;
	char *text = NULL;

	for (unsigned int type = 0; type < nr_types; type++) {
		const struct pmcshim_encoding *on = &event->parts[0].on[type];
		bool present = event->parts[0].core_types >> type & 1;
		__u64 value = !present ? 0 : extra ? on->extra : on->config;

		text_append(&text, "/", present ? "%#llx" : "-", value);
		any |= value;
		common &= value;
	}
	xkeep(text);
	if (!any)
		return NULL;
	return any == common ? textf("%#llx", any) : text;
}

static void add_row(struct listing *listing, const struct pmcshim_listed_event *entry,
		    const struct pmcshim_explained_event *event)
{
	char *summary = xstrdup(entry->description);
	struct table *table = listing->table;

	if (entry->formula)
		text_append(&summary, " ", "= %s", entry->formula);
	if (entry->leaves_out)
		text_append(&summary, " ", "(%s)", entry->leaves_out);
	if (event->refusal)
		text_append(&summary, *summary ? " " : "", "[%s]", event->refusal->message);

	table_text(table, entry->name);
	table_text(table, kind_names[entry->kind]);
	table_text(table, status_of(event, listing->processor));
	table_text(table, encoding_of(listing, event, false));
	table_text(table, encoding_of(listing, event, true));
	table_text(table, entry->description);
	table_text(table, entry->formula);
	table_text(table, entry->leaves_out);
	table_text(table, event->refusal ? event->refusal->message : event->doubts);
	table_text(table, xkeep(summary));
}

static void add_if_wanted(const struct pmcshim_listed_event *entry, void *context)
{
	struct pmcshim_explanation *explanation;
	struct listing *listing = context;

	if (!matches(listing->words, entry->name, entry->description))
		return;
	explanation = explain_events(listing->processor, entry->name, PMCSHIM_OPEN_USER_DEFAULT);
	if (!explanation->events->refusal || listing->all)
		add_row(listing, entry, explanation->events);
	pmcshim_explanation_free(explanation);
}

static void add_cpus(struct listing *listing)
{
	static const struct column columns[] = {
		{ "name", "Name", 0 }, { "processor", "CPU", 0 }, { "counters", "Counters", 0 },
	};
	const char *name;

	listing->table = table_new(columns, ARRAY_SIZE(columns));
	for (size_t i = 0; (name = pmcshim_processor_name(i)); i++) {
		struct pmcshim_processor *processor = open_processor(name);
		char *counters = NULL;

		if (matches(listing->words, name, processor->title)) {
			for (unsigned int type = 0; type < processor->nr_core_types; type++)
				text_append(&counters, " / ", "%s",
					    format_counters_in_full(processor->core_types[type]->core.counters));
			table_text(listing->table, name);
			table_text(listing->table, processor->title);
			table_text(listing->table, xkeep(counters));
		}
		pmcshim_processor_close(processor);
	}
}

/* A PMU may be there and still be out of reach: no module, and perf forbidden. */
static void warn_if_out_of_reach(const struct pmcshim_processor *processor)
{
	struct pmcshim_error err;

	if (processor->no_pmu)
		complain("only software events can be counted here: %s", processor->no_pmu);
	else if (!can_open("instructions:u", PMCSHIM_BACKEND_AUTO,
			   PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_MULTIPLEX, &err))
		complain("hardware events cannot be counted here just now: %s", err.message);
}

static void add_events(struct listing *listing, const char *cpu, unsigned int kinds)
{
	struct pmcshim_error err;

	listing->processor = open_processor(cpu);
	if (!cpu)
		warn_if_out_of_reach(listing->processor);
	if (listing->metrics) {
		listing->table = list_metrics(listing->processor, listing->words, matches, listing->all);
		return;
	}
	listing->table = table_new(event_columns, ARRAY_SIZE(event_columns));
	if (pmcshim_list_events(listing->processor, kinds, add_if_wanted, listing, &err))
		die("%s", err.message);
}

static void print_listing(const struct listing *listing, struct output *out, enum format format)
{
	struct json json = { .file = out->file };

	if (format != FORMAT_JSON) {
		if (table_rows(listing->table) || format == FORMAT_CSV)
			table_print(listing->table, out, format);
		return;
	}
	json_document(&json);
	if (listing->processor)
		json_text(&json, "processor", listing->processor->title);
	table_json(listing->table, &json, !listing->processor ? "processors" :
		   listing->metrics ? "metrics" : "events");
	json_end(&json);
}

int cmd_list(int argc, char **argv)
{
	struct listing listing = { 0 };
	enum format format = FORMAT_TABLE;
	const char *cpu = NULL, *path = NULL;
	bool cpus = false, found;
	const struct option_row *row, rows[] = {
		{ "--cpu MODEL", "another CPU than this one; needs no PMU, module or root", .text = &cpu },
		{ "--cpus", "list the names that --cpu takes", .flag = &cpus },
		{ "--portable", "portable and software events",
		  .key = PMCSHIM_KIND_PORTABLE | PMCSHIM_KIND_SOFTWARE },
		{ "--presets", "presets, with their formulas and caveats", .key = PMCSHIM_KIND_PRESET },
		{ "--native", "the CPU's own events and unit masks (default: all three kinds)",
		  .key = PMCSHIM_KIND_NATIVE },
		{ "--metrics", "metrics, in place of events", .flag = &listing.metrics },
		{ "-a, --all", "also what cannot be counted, with the reason", .flag = &listing.all },
		OPTION_FORMAT("--json", "print JSON", &format, FORMAT_JSON),
		OPTION_FORMAT("--csv", "print CSV", &format, FORMAT_CSV),
		{ "-o, --output FILE", "print to FILE", .text = &path },
		{}
	};
	unsigned int kinds = 0;
	struct output *out;

	while ((row = next_option(argc, argv, &usage, rows)))
		kinds |= row->key;
	listing.words = argv + optind;

	out = output_open(path, STDOUT_FILENO);
	if (cpus)
		add_cpus(&listing);
	else
		add_events(&listing, cpu, kinds ?: ~0U);
	print_listing(&listing, out, format);
	found = table_rows(listing.table);
	table_free(listing.table);
	pmcshim_processor_close(listing.processor);
	if (!found)
		complain("nothing matches%s", listing.all || cpus ? "" :
			 "; --all also lists what cannot be counted");
	return output_close(out, found ? 0 : EXIT_NEGATIVE);
}
