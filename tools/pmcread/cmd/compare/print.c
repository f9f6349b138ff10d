// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/compare/print.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

#define MAX_NAMED	5	/* rows, in the last sentence */

enum { NAME, MODE, VALUE_A, VALUE_B, CHANGE, INTERVAL, VERDICT, NR_CELLS };

static const struct column columns[NR_CELLS] = {
	[NAME] = { NULL, "", 0 },
	[MODE] = { NULL, "mode", COLUMN_SPARSE },
	[VALUE_A] = { NULL, "A", COLUMN_RIGHT },
	[VALUE_B] = { NULL, "B", COLUMN_RIGHT },
	[CHANGE] = { NULL, "change", COLUMN_RIGHT },
	[INTERVAL] = { NULL, "interval", COLUMN_RIGHT | COLUMN_SPARSE },
	[VERDICT] = { NULL, "verdict", 0 },
};

static size_t count_pairs(const struct comparison *comparison)
{
	return comparison->runs[SIDE_B];
}

static void json_row(struct json *json, const char *key, const struct row *row)
{
	json_map(json, key);
	json_text(json, "name", row->quantity.name);
	json_double(json, "ratio", row->interval.ratio);
	json_double(json, "low", row->interval.low);
	json_double(json, "high", row->interval.high);
	json_text(json, "verdict", verdict_word(row->verdict));
	json_bool(json, "decides", row->quantity.decides);
	json_bool(json, "higher_is_better", row->higher_is_better);
	json_text(json, "status", row->status ?: "ok");
	json_double(json, "a", row->medians[SIDE_A]);
	json_double(json, "b", row->medians[SIDE_B]);
	json_text(json, "unit", row->quantity.unit);
	json_text(json, "modes", row->quantity.modes);
	json_end(json);
}

static void json_rows(struct json *json, const struct scope *scope)
{
	static const char *const keys[] = { [QUANTITY_EVENT] = "events", [QUANTITY_METRIC] = "metrics" };

	for (size_t kind = 0; kind < ARRAY_SIZE(keys); kind++) {
		json_list(json, keys[kind]);
		for_each_row(row, scope)
			if (row->quantity.kind == kind)
				json_row(json, NULL, row);
		json_end(json);
	}
}

static void json_conditions(struct json *json, const struct answer *answer)
{
	const struct conditions *conditions = answer->conditions;

	if (!conditions) {
		json_none(json, "conditions");
		return;
	}
	json_map(json, "conditions");
	json_text(json, "backend", conditions->backend);
	json_u64(json, "pairs", count_pairs(answer->comparison));
	json_u64(json, "passes", answer->passes);
	json_u64(json, "seed", answer->seed);
	json_bool(json, "fixed_addresses", conditions->fixed_addresses);
	json_u64(json, "environment_variables", conditions->environment.variables);
	json_u64(json, "environment_bytes", conditions->environment.bytes);
	json_text(json, "core_type", conditions->core_type);
	json_text(json, "cpus", conditions->pinned);
	json_end(json);
}

static void print_json(const struct answer *answer, FILE *file)
{
	const struct comparison *comparison = answer->comparison;
	const struct row *time = scope_find(&comparison->whole, &elapsed_time);
	struct json json = { .file = file };

	json_document(&json);
	json_text(&json, "a", comparison->labels[SIDE_A]);
	json_text(&json, "b", comparison->labels[SIDE_B]);
	json_text(&json, "verdict", verdict_word(answer->verdict));
	json_double(&json, "margin_percent", 100 * comparison->margin);
	json_rows(&json, &comparison->whole);
	if (time)
		json_row(&json, "time", time);
	else
		json_none(&json, "time");
	json_list(&json, "regions");
	for (const struct scope *scope = comparison->whole.next; scope; scope = scope->next) {
		json_map(&json, NULL);
		json_texts(&json, "path", (char *const *)scope->path);
		json_rows(&json, scope);
		json_end(&json);
	}
	json_end(&json);
	json_conditions(&json, answer);
	json_bool(&json, "interrupted", answer->interrupted);
	json_texts(&json, "warnings", comparison->notes.all);
	json_end(&json);
}

static char *format_value(const struct quantity *quantity, double value)
{
	const char *unit = quantity->unit ?: "";

	if (isnan(value))
		return xstrdup("-");
	if (!strcmp(unit, "ns") && quantity->kind != QUANTITY_METRIC)
		return xasprintf("%.3f ms", value / 1e6);
	if (quantity->kind == QUANTITY_EVENT && value >= 0 && value < 0x1p63)
		return xstrdup(grouped((unsigned long long)(value + 0.5)));
	return xasprintf("%.5g%s", value, strcmp(unit, "%") ? "" : unit);
}

static char *format_change(const struct comparison *comparison, double ratio)
{
	if (isinf(ratio))
		return xstrdup("from 0");
	if (isnan(ratio))
		return xstrdup("-");
	return xasprintf("%+.*f%%", comparison->margin < 1e-5 ? 6 : 3, 100 * (ratio - 1));
}

static void format_cells(const struct comparison *comparison, const struct scope *scope,
			 const struct row *row, char *cells[NR_CELLS])
{
	const struct quantity *quantity = &row->quantity;
	char *low = format_change(comparison, row->interval.low);
	char *high = format_change(comparison, row->interval.high);

	cells[NAME] = row_title(scope, row);
	cells[MODE] = xstrdup(quantity->modes ?: "");
	cells[VALUE_A] = format_value(quantity, row->medians[SIDE_A]);
	cells[VALUE_B] = format_value(quantity, row->medians[SIDE_B]);
	cells[CHANGE] = format_change(comparison, row->interval.ratio);
	cells[INTERVAL] = isnan(row->interval.low) || isinf(row->interval.low) ? xstrdup("") :
		xasprintf("%s to %s", low, isinf(row->interval.high) ? "any" : high);
	cells[VERDICT] = xasprintf(quantity->decides ? "%s%s%s" : "(%s%s%s)",
				   verdict_word(row->verdict), row->status ? ": " : "",
				   row->status ?: "");
	free(low);
	free(high);
}

/* Nothing in a code span is markup, if its fence is longer than any row of backticks in it. */
static void put_code(FILE *file, const char *text, bool in_table)
{
	size_t fence = 1;

	for (const char *p = strchr(text, '`'); p; p = strchr(p + strspn(p, "`"), '`'))
		if (strspn(p, "`") >= fence)
			fence = strspn(p, "`") + 1;
	for (size_t i = 0; i < fence; i++)
		fputc('`', file);
	fputs(fence > 1 ? " " : "", file);
	while (*text) {
		if (in_table && *text == '|')
			fputc('\\', file);
		text = pmcshim_text_put_one(file, text, true);
	}
	fputs(fence > 1 ? " " : "", file);
	for (size_t i = 0; i < fence; i++)
		fputc('`', file);
}

/* For text of ours that quotes a user's, or a file's. */
static void put_prose(FILE *file, const char *text, enum format format)
{
	while (*text) {
		if (format == FORMAT_MARKDOWN && strchr("\\`*_[]<>|&~$#@!", *text))
			fputc('\\', file);
		text = pmcshim_text_put_one(file, text, true);
	}
}

static void put_markdown_row(FILE *file, char *const cells[NR_CELLS], bool bold)
{
	fputs("| ", file);
	put_code(file, cells[NAME], true);
	for (size_t i = NAME + 1; i < NR_CELLS; i++) {
		fputs(bold && i == VERDICT ? " | **" : " | ", file);
		put_prose(file, cells[i], FORMAT_MARKDOWN);
	}
	fputs(bold ? "** |\n" : " |\n", file);
}

static void print_rows(const struct comparison *comparison, struct output *out, enum format format)
{
	struct table *table = table_new(columns, NR_CELLS);
	char *cells[NR_CELLS];

	if (format == FORMAT_MARKDOWN)
		fputs("| | Mode | A | B | Change | Interval | Verdict |\n|---|---|--:|--:|--:|--:|---|\n",
		      out->file);
	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			format_cells(comparison, scope, row, cells);
			if (format == FORMAT_MARKDOWN)
				put_markdown_row(out->file, cells,
						 row->quantity.decides && row->verdict != VERDICT_SAME);
			for (size_t i = 0; i < NR_CELLS; i++)
				table_take_text(table, cells[i]);
		}
	}
	if (format == FORMAT_TABLE)
		table_print(table, out, format);
	table_free(table);
}

/* "Worse: instructions:u, instructions:u in solve." */
static char *format_conclusion(const struct answer *answer)
{
	static const char *const openings[] = {
		[VERDICT_INCONCLUSIVE] = "Inconclusive",
		[VERDICT_SAME] = "The same",
		[VERDICT_BETTER] = "B is better",
		[VERDICT_WORSE] = "B is worse",
	};
	const struct comparison *comparison = answer->comparison;
	char *text = xasprintf("%s, with a margin of %g%%", openings[answer->verdict],
			       100 * comparison->margin);
	size_t n = 0;

	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			char *title;

			if (!row->quantity.decides || row->verdict != answer->verdict ||
			    ++n > MAX_NAMED)
				continue;
			title = row_title(scope, row);
			text_append(&text, n == 1 ? ": " : ", ", "%s", title);
			free(title);
		}
	}
	if (n > MAX_NAMED)
		text_append(&text, ", ", "and %zu more", n - MAX_NAMED);
	text_append(&text, "", ".");
	return text;
}

static char *format_conditions(const struct answer *answer)
{
	const struct conditions *conditions = answer->conditions;
	size_t pairs = count_pairs(answer->comparison);
	char *text = xasprintf("%zu pair%s", pairs, pairs == 1 ? "" : "s");

	if (answer->passes > 1)
		text_append(&text, " ", "in each of %zu passes", answer->passes);
	text_append(&text, ", ", "%s back end; %s addresses, environment padded to %s bytes",
		    conditions->backend, conditions->fixed_addresses ? "fixed" : "random",
		    grouped(conditions->environment.bytes));
	if (conditions->pinned)
		text_append(&text, ", ", "on CPUs %s", conditions->pinned);
	if (conditions->core_type)
		text_append(&text, " ", "(%s)", conditions->core_type);
	text_append(&text, "", ".");
	return text;
}

static void put_remark(FILE *file, const char *text, enum format format)
{
	fputs(format == FORMAT_MARKDOWN ? "- " : "", file);
	put_prose(file, text, format);
	fputc('\n', file);
}

static void put_directions(const struct comparison *comparison, FILE *file, enum format format)
{
	const struct scope *scope = comparison->whole.nr_rows ? &comparison->whole :
								comparison->whole.next;
	char *text = NULL;

	for_each_row(row, scope)
		if (row->higher_is_better)
			text_append(&text, text ? ", " : "", "%s%s", text ? "" : "More is better for ",
				    row->quantity.name);
	if (text)
		text_append(&text, "", ", and less for the rest.");
	put_remark(file, text ?: "Less is taken to be better; --maximize turns that round.", format);
	free(text);
}

static void print_remarks(const struct answer *answer, FILE *file, enum format format)
{
	const struct comparison *comparison = answer->comparison;
	struct dict statuses = {};
	bool all_decide = true, has_metrics = false;
	char *text;

	if (answer->conditions) {
		text = format_conditions(answer);
		put_remark(file, text, format);
		free(text);
	}
	for (const struct scope *scope = &comparison->whole; scope; scope = scope->next) {
		for_each_row(row, scope) {
			size_t before = statuses.count;

			all_decide &= row->quantity.decides;
			has_metrics |= row->quantity.kind == QUANTITY_METRIC;
			if (!row->status || !dict_intern(&statuses, row->status) ||
			    statuses.count == before)
				continue;
			text = xasprintf("%s: %s.", row->status, status_meaning(row->status));
			put_remark(file, text, format);
			free(text);
		}
	}
	dict_free(&statuses);
	if (has_metrics || comparison->maximized.count)
		put_directions(comparison, file, format);
	if (!all_decide)
		put_remark(file, "Verdicts in parentheses do not decide the exit status.", format);
	for (size_t i = 0; i < comparison->notes.count; i++)
		put_remark(file, comparison->notes.all[i], format);
}

static void print_labels(const struct comparison *comparison, FILE *file, enum format format)
{
	for (enum side side = SIDE_A; side < NR_SIDES; side++) {
		fprintf(file, format == FORMAT_MARKDOWN ? "- %c: " : "%c: ", 'A' + side);
		if (format == FORMAT_MARKDOWN)
			put_code(file, comparison->labels[side], false);
		else
			pmcshim_text_put(file, comparison->labels[side]);
		fputc('\n', file);
	}
	fputc('\n', file);
}

void print_answer(const struct answer *answer, struct output *out, enum format format)
{
	char *conclusion;

	if (format == FORMAT_JSON) {
		print_json(answer, out->file);
		return;
	}
	print_labels(answer->comparison, out->file, format);
	print_rows(answer->comparison, out, format);
	fputc('\n', out->file);
	print_remarks(answer, out->file, format);
	conclusion = format_conclusion(answer);
	fputs(format == FORMAT_MARKDOWN ? "\n**" : "", out->file);
	put_prose(out->file, conclusion, format);
	fputs(format == FORMAT_MARKDOWN ? "**\n" : "\n", out->file);
	free(conclusion);
}
