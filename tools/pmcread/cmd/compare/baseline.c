// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/region_format.h"
#include "cmd/compare/baseline.h"
#include "cmd/compare/judge.h"
#include "stored/json_file.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/text.h"
#include "util/whole_file.h"

#define SAVE_AGAIN	"save a new one with --save and --overwrite"

static const char *const kinds[NR_QUANTITY_KINDS] = {
	[QUANTITY_EVENT] = "event",
	[QUANTITY_METRIC] = "metric",
	[QUANTITY_TIME] = "time",
};

/* JSON cannot hold a byte that is not UTF-8. It becomes \xNN, and so a backslash is doubled. */
static char *escape_word(const char *word)
{
	struct pmcshim_buffer buffer;
	FILE *file = xbuffer_open(&buffer);

	while (*word) {
		if (*word == '\\')
			fputc('\\', file);
		word = pmcshim_text_put_one(file, word, false);
	}
	return xbuffer_close(&buffer);
}

static void write_row(struct json *json, const struct row *row, size_t runs, bool in_full)
{
	const struct series *series = &row->sides[SIDE_A];

	json_map(json, NULL);
	json->one_line = true;
	json_text(json, "kind", kinds[row->quantity.kind]);
	json_text(json, "name", row->quantity.name);
	if (in_full) {
		json_text(json, "modes", row->quantity.modes);
		json_text(json, "unit", row->quantity.unit);
		json_text(json, "definition", row->quantity.definition);
		json_bool(json, "decides", row->quantity.decides);
	}
	json_text(json, "status", series_status(series, runs) ?: "ok");
	json_list(json, "values");
	/* With fewer digits, a metric would differ from itself when it is read back. */
	for (size_t i = 0; i < runs; i++) {
		if (i < series->n && isfinite(series->values[i]))
			pmcshim_json_raw(json, NULL, "%.17g", series->values[i]);
		else
			json_none(json, NULL);
	}
	json_end(json);
	json_end(json);
	json->one_line = false;
}

static void write_rows(struct json *json, const struct scope *scope, size_t runs)
{
	json_list(json, "quantities");
	for_each_row(row, scope)
		write_row(json, row, runs, !scope->path);
	json_end(json);
}

static void write_job(struct json *json, const struct compare_request *request,
		      const struct conditions *conditions, char *const words[])
{
	struct fact facts[NR_FACTS];
	time_t now = time(NULL);
	char date[32];

	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	json_text(json, "saved", date);
	json_list(json, "command");
	for (size_t i = 0; words[i]; i++) {
		char *escaped = escape_word(words[i]);

		json_text(json, NULL, escaped);
		free(escaped);
	}
	json_end(json);
	json_text(json, "event_list", request->events);
	json_text(json, "metric_list", request->metrics);
	json_bool(json, "region_reports", !request->no_regions);
	json_u64(json, "environment_variables", conditions->environment.variables);
	json_u64(json, "environment_bytes", conditions->environment.bytes);

	conditions_facts(conditions, facts);
	json_map(json, "conditions");
	for (size_t i = 0; i < NR_FACTS; i++)
		json_text(json, facts[i].key, facts[i].value);
	json_end(json);
}

static void refuse_flagged(const struct comparison *comparison)
{
	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			const char *status = series_status(&row->sides[SIDE_A],
							   comparison->runs[SIDE_A]);

			if (status && row->quantity.decides)
				die("nothing was saved, since no run could pass against it: %s is flagged %s (%s)",
				    row_title(scope, row), status, status_meaning(status));
		}
	}
}

void baseline_save(const struct compare_request *request, const struct conditions *conditions,
		   char *const words[], const struct comparison *comparison)
{
	size_t size, runs = comparison->runs[SIDE_A];
	struct pmcshim_buffer buffer;
	struct json json = { .file = xbuffer_open(&buffer) };
	char *text;

	refuse_flagged(comparison);
	json_map(&json, NULL);
	json_text(&json, "format", BASELINE_FORMAT);
	json_u64(&json, "version", BASELINE_VERSION);
	write_job(&json, request, conditions, words);
	json_double(&json, "margin_percent", 100 * comparison->margin);
	json_texts(&json, "maximized", comparison->maximized.all);
	json_u64(&json, "runs", runs);
	write_rows(&json, &comparison->whole, runs);
	json_list(&json, "regions");
	for (const struct scope *scope = comparison->whole.next; scope; scope = scope->next) {
		json_map(&json, NULL);
		json_texts(&json, "path", (char *const *)scope->path);
		write_rows(&json, scope, runs);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
	text = xbuffer_close(&buffer);
	size = strlen(text);

	if (size > JSON_FILE_MAX_BYTES)
		die("the baseline would be over the limit of %d MiB; lower --runs, or add --no-regions",
		    JSON_FILE_MAX_BYTES >> 20);
	whole_file_write(request->save, request->overwrite, text, size);
	free(text);
}

static size_t read_bounded(const char *path, const json_t *object, const char *key, size_t most)
{
	size_t value = count_in(path, object, key, false);

	if (!value || value > most)
		die("%s is damaged: \"%s\" must be from 1 to %zu", path, key, most);
	return value;
}

/* A region's quantity is that of the whole command with the same kind and name. */
static struct quantity read_quantity(const char *path, const json_t *entry,
				     const struct scope *whole)
{
	struct quantity quantity = { .name = text_in(path, entry, "name") };
	const char *kind = text_in(path, entry, "kind");
	const struct row *row;

	while (strcmp(kind, kinds[quantity.kind]) != 0)
		if (++quantity.kind == NR_QUANTITY_KINDS)
			die("%s is damaged: \"kind\" must be event, metric or time", path);
	if (whole) {
		row = scope_find(whole, &quantity);
		if (!row)
			die("%s is damaged: only a region has \"%s\"", path, quantity.name);
		return row->quantity;
	}
	quantity.modes = text_if_any(path, entry, "modes");
	quantity.unit = text_if_any(path, entry, "unit");
	quantity.definition = text_if_any(path, entry, "definition");
	quantity.decides = flag_in(path, entry, "decides");
	return quantity;
}

static void read_rows(const char *path, const json_t *object, struct comparison *comparison,
		      struct scope *scope)
{
	const json_t *entries = list_in(path, object, "quantities", 1, MAX_QUANTITIES);
	size_t runs = comparison->runs[SIDE_A];

	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);
		const json_t *values = list_in(path, entry, "values", runs, runs);
		const char *status = text_in(path, entry, "status");
		struct quantity quantity = read_quantity(path, entry,
							 scope->path ? &comparison->whole : NULL);
		struct series *series = &comparison_row(comparison, scope, &quantity)->sides[SIDE_A];

		if (series->n)
			die("%s is damaged: it has \"%s\" twice", path, quantity.name);
		for (size_t run = 0; run < runs; run++)
			comparison_add(comparison, series, run,
				       as_number(path, json_array_get(values, run), "values"),
				       status);
	}
}

static void read_regions(const char *path, const json_t *regions, struct comparison *comparison)
{
	for (size_t i = 0; i < json_array_size(regions); i++) {
		const json_t *region = json_array_get(regions, i);
		const json_t *list = list_in(path, region, "path", 1, PMCSHIM_REGION_MAX_DEPTH);
		const char *names[PMCSHIM_REGION_MAX_DEPTH];
		size_t depth = json_array_size(list);

		for (size_t level = 0; level < depth; level++)
			names[level] = as_text(path, json_array_get(list, level), "path");
		read_rows(path, region, comparison, comparison_region(comparison, names, depth));
	}
}

static const char *saved_fact(const struct baseline *baseline, const char *key, bool needed)
{
	const json_t *facts = json_object_get(baseline->document, "conditions");

	return (needed ? text_in : text_if_any)(baseline->path, facts, key);
}

static void read_margin(const char *path, const json_t *margin, struct comparison *comparison)
{
	double percent = as_number(path, margin, "margin_percent");

	if (!(percent >= 0 && percent <= MAX_MARGIN_PERCENT))
		die("%s is damaged: \"margin_percent\" must be from 0 to %d", path,
		    MAX_MARGIN_PERCENT);
	comparison->margin = percent / 100;
}

void baseline_load(struct baseline *baseline, const struct compare_request *request,
		   struct comparison *comparison)
{
	const char *path = request->baseline;
	json_t *document = parse_json_file(path, "a baseline from 'pmcread compare --save'");
	const char *format = json_string_value(json_object_get(document, "format"));
	const json_t *margin = json_object_get(document, "margin_percent"), *maximized;
	const struct row *time;
	char *label;

	output_note_input(path);
	if (!format || strcmp(format, BASELINE_FORMAT) != 0)
		die("%s is no baseline; make one with 'pmcread compare --save'", path);
	check_version(path, document, BASELINE_VERSION);
	*baseline = (struct baseline){
		.path = path,
		.events = text_if_any(path, document, "event_list"),
		.metrics = text_if_any(path, document, "metric_list"),
		.region_reports = flag_in(path, document, "region_reports"),
		.environment.variables = read_bounded(path, document, "environment_variables",
						      ENVIRONMENT_MAX_VARIABLES),
		.environment.bytes = read_bounded(path, document, "environment_bytes",
						  ENVIRONMENT_MAX_BYTES),
		.document = document,
	};
	baseline->core_type = saved_fact(baseline, FACT_CORE_TYPE, true);

	label = xasprintf("%s, saved %s", path, text_in(path, document, "saved"));
	comparison->labels[SIDE_A] = comparison_text(comparison, label);
	free(label);
	comparison->runs[SIDE_A] = read_bounded(path, document, "runs", INTERVAL_MAX_PAIRS);
	maximized = list_in(path, document, "maximized", 0, MAX_QUANTITIES);
	for (size_t i = 0; i < json_array_size(maximized); i++)
		strings_add(&comparison->maximized,
			    xstrdup(as_text(path, json_array_get(maximized, i), "maximized")));
	if (margin && !request->has_margin)
		read_margin(path, margin, comparison);
	read_rows(path, document, comparison, &comparison->whole);
	time = scope_find(&comparison->whole, &elapsed_time);
	baseline->time_decides = time && time->quantity.decides;
	if (!request->no_regions)
		read_regions(path, list_in(path, document, "regions", 0, SIZE_MAX), comparison);
}

static void check_facts(const struct baseline *baseline, const struct conditions *conditions,
			bool must_match, struct comparison *comparison)
{
	struct fact facts[NR_FACTS];
	char *changes = NULL;

	conditions_facts(conditions, facts);
	for (size_t i = 0; i < NR_FACTS; i++) {
		const char *saved = saved_fact(baseline, facts[i].key, facts[i].must_match);

		if (facts[i].must_match == must_match && saved && strcmp(saved, facts[i].value) != 0)
			text_append(&changes, "; ", "%s was %s, and is %s", facts[i].key, saved,
				    facts[i].value);
	}
	if (changes && must_match)
		die("%s is from another CPU: %s. Keep a baseline for each CPU, or %s",
		    baseline->path, changes, SAVE_AGAIN);
	if (changes)
		comparison_note(comparison, "Since the baseline, something has changed that may move the counts: %s.",
				changes);
	free(changes);
}

/* The program may have moved, as it does between build directories. */
static void check_command(const struct baseline *baseline, char *const words[], bool any_command,
			  struct comparison *comparison)
{
	const json_t *saved = list_in(baseline->path, baseline->document, "command", 1, SIZE_MAX);
	size_t nr_saved = json_array_size(saved);

	for (size_t i = 0; i < nr_saved || words[i]; i++) {
		const char *was = i < nr_saved ?
			as_text(baseline->path, json_array_get(saved, i), "command") : NULL;
		char *is = words[i] ? escape_word(words[i]) : NULL, *change = NULL;
		bool moved = !i && was && is && !strcmp(basename(was), basename(is));

		if (!was)
			change = xasprintf("argument %zu, '%s', is new", i, is);
		else if (!is)
			change = xasprintf("argument %zu, '%s', is gone", i, was);
		else if (strcmp(was, is) != 0 && i)
			change = xasprintf("argument %zu was '%s', and is '%s'", i, was, is);
		else if (strcmp(was, is) != 0)
			change = xasprintf("the program was '%s', and is '%s'", was, is);
		free(is);
		if (!change)
			continue;
		if (!moved && !any_command)
			die("%s is of another command: %s. Add --any-command to compare all the same, or %s",
			    baseline->path, change, SAVE_AGAIN);
		comparison_note(comparison, "The command is not the baseline's: %s.", change);
		free(change);
		if (!moved)
			return;
	}
}

void baseline_check_job(const struct baseline *baseline, const struct conditions *conditions,
			char *const words[], bool any_command, struct comparison *comparison)
{
	check_facts(baseline, conditions, true, comparison);
	check_command(baseline, words, any_command, comparison);
}

static bool same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

void baseline_check_plan(const struct baseline *baseline, const struct conditions *conditions,
			 const struct quantity *quantities, size_t n, struct comparison *comparison)
{
	char *changes = NULL;

	for_each_row(row, &comparison->whole) {
		bool kept = !row->quantity.decides || row->quantity.kind == QUANTITY_TIME;

		for (size_t i = 0; i < n; i++)
			kept |= quantities[i].decides && scope_find(&comparison->whole, &quantities[i]) == row;
		if (!kept)
			text_append(&changes, "; ", "only the baseline has %s", row->quantity.name);
	}
	for (const struct quantity *now = quantities; now < quantities + n; now++) {
		const struct row *row = scope_find(&comparison->whole, now);
		const struct quantity *was = row ? &row->quantity : NULL;

		if (now->decides && (!was || !was->decides))
			text_append(&changes, "; ", "the baseline does not decide by %s", now->name);
		else if (was && (!same_text(was->modes, now->modes) ||
				 !same_text(was->definition, now->definition)))
			text_append(&changes, "; ", "%s was %s (%s), and is %s (%s)", now->name,
				    was->definition ?: "", was->modes ?: "any mode",
				    now->definition ?: "", now->modes ?: "any mode");
	}
	if (changes)
		die("%s has other events: %s. Leave out -e and -M to count the baseline's, or %s",
		    baseline->path, changes, SAVE_AGAIN);
	check_facts(baseline, conditions, false, comparison);
}

void baseline_free(struct baseline *baseline)
{
	json_decref(baseline->document);
}
