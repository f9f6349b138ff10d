// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "cmd/compare/reports.h"
#include "stored/json_file.h"
#include "util/json.h"
#include "util/message.h"

#define WHAT	"a report of 'pmcread stat --json' or of regions"

void reports_add_regions(struct comparison *comparison, enum side side,
			 const struct regions_file *file, const struct quantity *quantities, size_t n,
			 bool with_time)
{
	size_t run = comparison->runs[side];
	struct regions_row region;

	for (size_t i = 0; i < file->nr_regions; i++) {
		struct scope *scope;

		regions_row(file, i, &region);
		/* A forked child lists its parent's open regions, as the path to its own. */
		if (!region.calls && !region.unfinished && region.missed <= 0)
			continue;
		scope = comparison_region(comparison, region.path, region.depth);
		for (size_t event = 0; event < n && event < file->nr_events; event++) {
			struct row *row = comparison_row(comparison, scope, &quantities[event]);

			comparison_add(comparison, &row->sides[side], run,
				       region.values[event] < 0 ? NAN : (double)region.values[event],
				       region.statuses[event]);
			if (file->events[event].unlisted)
				comparison_add(comparison, &row->sides[side], run, 0, STATUS_UNLISTED);
		}
		if (with_time)
			comparison_add(comparison,
				       &comparison_row(comparison, scope, &elapsed_time)->sides[side], run,
				       region.time_ns < 0 ? NAN : (double)region.time_ns, NULL);
	}
}

static bool is_called(const struct quantity *quantity, const char *name)
{
	size_t length = strlen(name);

	return !strncasecmp(quantity->name, name, length) &&
	       (!quantity->name[length] || !strcmp(quantity->name + length, ":u"));
}

static bool is_user_mode(const struct quantity *quantity)
{
	return quantity->modes && !strcmp(quantity->modes, "user");
}

static bool is_user_instructions(const struct quantity *quantity)
{
	return is_user_mode(quantity) &&
	       (is_called(quantity, "instructions") || is_called(quantity, "PAPI_TOT_INS"));
}

static struct quantity saved_event(const char *name, const char *modes, const char *unit)
{
	struct quantity event = { .kind = QUANTITY_EVENT, .name = name, .modes = modes, .unit = unit };

	event.repeatable = is_user_instructions(&event) ||
			   (is_user_mode(&event) &&
			    (is_called(&event, "branches") || is_called(&event, "PAPI_BR_INS") ||
			     is_called(&event, "branch-instructions")));
	return event;
}

static void check_modes(const struct comparison *comparison, const struct quantity *event)
{
	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		const struct row *row = scope_find(scope, event);

		if (row && strcmp(row->quantity.modes ?: "", event->modes ?: "") != 0)
			die("the reports count %s in different modes, %s and %s; count it with :u in both",
			    event->name, row->quantity.modes ?: "none", event->modes ?: "none");
	}
}

static void load_region_report(struct comparison *comparison, const char *path, enum side side)
{
	struct quantity events[PMCSHIM_MAX_EVENTS];
	struct regions_file file;

	regions_load(&file, path);
	if (file.nr_errors)
		die("%s reports an error, so its counts may be incomplete: %s", path,
		    regions_error(&file, 0));
	for (size_t i = 0; i < file.nr_events; i++) {
		events[i] = saved_event(file.events[i].name, file.events[i].mode, NULL);
		check_modes(comparison, &events[i]);
	}
	reports_add_regions(comparison, side, &file, events, file.nr_events, false);
	regions_free(&file);
}

/* An event that a report lists twice is taken once. */
static void add_figure(struct comparison *comparison, const char *path, const json_t *figure,
		       const struct quantity *quantity, enum side side, const char *doubt)
{
	struct series *series = &comparison_row(comparison, &comparison->whole, quantity)->sides[side];
	int64_t runs = count_if_any(path, figure, "runs");

	if (series->n)
		return;
	comparison_add(comparison, series, 0,
		       as_number(path, json_object_get(figure, "value"), "value"),
		       doubt ?: text_in(path, figure, "status"));
	if (runs < 2)
		return;
	series->runs = runs;
	series->min = as_number(path, json_object_get(figure, "min"), "min");
	series->max = as_number(path, json_object_get(figure, "max"), "max");
}

/* Returns the status that every count deserves, or NULL. */
static const char *take_warnings(struct comparison *comparison, const char *path,
				 const json_t *report)
{
	const json_t *warnings = list_in(path, report, "warnings", 0, SIZE_MAX);
	const char *doubt = NULL;

	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const char *text = as_text(path, json_array_get(warnings, i), "warnings");

		comparison_note(comparison, "%s: %s", path, text);
		if (strstr(text, "still running"))
			doubt = STATUS_LEFT_CHILDREN;
	}
	return doubt;
}

static void load_stat_report(struct comparison *comparison, const char *path, const json_t *report,
			     enum side side)
{
	const json_t *events = list_in(path, report, "events", 1, PMCSHIM_MAX_EVENTS);
	const char *doubt = take_warnings(comparison, path, report);

	check_version(path, report, JSON_VERSION);
	if (count_in(path, report, "exit_status", false) || flag_in(path, report, "interrupted"))
		die("the command of %s failed or was interrupted, so there is nothing to compare", path);
	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *figure = json_array_get(events, i);
		struct quantity event = saved_event(text_in(path, figure, "name"),
						    text_if_any(path, figure, "modes"),
						    text_if_any(path, figure, "unit"));

		check_modes(comparison, &event);
		add_figure(comparison, path, figure, &event, side, doubt);
	}
	comparison_add(comparison,
		       &comparison_row(comparison, &comparison->whole, &elapsed_time)->sides[side], 0,
		       (double)count_in(path, report, "elapsed_ns", false), doubt);
}

/* Returns whether it is a region report. */
static bool load_report(struct comparison *comparison, const char *path, enum side side)
{
	json_t *report = parse_json_file(path, WHAT);
	const char *format = json_string_value(json_object_get(report, "format")) ?: "";
	bool of_regions = !strcmp(format, PMCSHIM_REPORT_FORMAT);

	output_note_input(path);
	if (!strcmp(format, BASELINE_FORMAT))
		die("%s is a baseline; compare a command with it, by --baseline", path);
	if (of_regions)
		load_region_report(comparison, path, side);
	else if (json_object_get(report, "exit_status"))
		load_stat_report(comparison, path, report, side);
	else
		die("%s is not %s", path, WHAT);
	json_decref(report);
	comparison->labels[side] = path;
	comparison->runs[side] = 1;
	return of_regions;
}

/* Let the rows decide whose name comes first in @list. Returns its length, or 0 if none has it. */
static size_t choose_first(struct comparison *comparison, const char *list)
{
	size_t found = 0;

	for (struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			size_t length = strlen(row->quantity.name);

			if (strncmp(list, row->quantity.name, length) != 0 ||
			    (list[length] && list[length] != ','))
				continue;
			row->quantity.decides = true;
			found = length;
		}
	}
	return found;
}

static void choose_named(struct comparison *comparison, const char *list)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = choose_first(comparison, list);

		if (!length)
			die("neither report has '%.*s'; spell it as they do",
			    (int)strcspn(list, ","), list);
		list += length;
	}
}

static bool is_event(const struct quantity *quantity)
{
	return quantity->kind == QUANTITY_EVENT;
}

static bool choose_all(struct comparison *comparison, bool (*wanted)(const struct quantity *))
{
	bool any = false;

	for (struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			row->quantity.decides = wanted(&row->quantity);
			any |= row->quantity.decides;
		}
	}
	return any;
}

static void complete_single_runs(struct comparison *comparison)
{
	for (struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			for (struct series *series = row->sides; series < row->sides + NR_SIDES;
			     series++) {
				if (!series->n || series->runs)
					continue;
				series->runs = 1;
				series->min = series->values[0];
				series->max = series->values[0];
			}
		}
	}
}

void reports_load(struct comparison *comparison, const struct compare_request *request)
{
	const char *const *paths = request->operands;
	bool of_regions = load_report(comparison, paths[SIDE_A], SIDE_A);

	if (load_report(comparison, paths[SIDE_B], SIDE_B) != of_regions)
		die("%s is a report of regions, and %s one of stat; give two of a kind",
		    paths[!of_regions], paths[of_regions]);
	comparison->from_reports = true;
	complete_single_runs(comparison);
	if (request->events)
		choose_named(comparison, request->events);
	else if (!choose_all(comparison, is_user_instructions) && !choose_all(comparison, is_event))
		die("neither report has a count");
}
