// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/region_format.h"
#include "cmd/compare/comparison.h"
#include "util/text.h"

const struct quantity elapsed_time = { .kind = QUANTITY_TIME, .name = "time", .unit = "ns" };

const char *comparison_text(struct comparison *comparison, const char *text)
{
	return text ? dict_intern(&comparison->texts, text) : NULL;
}

/* Equal names have one copy, so the addresses of a path's names are its key. */
struct scope *comparison_region(struct comparison *comparison, const char *const path[],
				size_t depth)
{
	const char *key[PMCSHIM_REGION_MAX_DEPTH + 1] = {};
	struct scope *scope;

	for (size_t i = 0; i < depth; i++)
		key[i] = comparison_text(comparison, path[i]);
	scope = dict_get(&comparison->scopes, key, (depth + 1) * sizeof(*key), sizeof(*scope));
	if (!scope->path) {
		scope->path = dict_key(scope, NULL);
		(comparison->last_scope ?: &comparison->whole)->next = scope;
		comparison->last_scope = scope;
	}
	return scope;
}

struct row *scope_find(const struct scope *scope, const struct quantity *quantity)
{
	for_each_row(row, scope)
		if (row->quantity.kind == quantity->kind &&
		    !strcmp(row->quantity.name, quantity->name))
			return row;
	return NULL;
}

struct row *comparison_row(struct comparison *comparison, struct scope *scope,
			   const struct quantity *quantity)
{
	struct row *row = scope_find(scope, quantity);

	if (row)
		return row;
	scope->rows = xreallocarray(scope->rows, scope->nr_rows + 1, sizeof(*row));
	row = &scope->rows[scope->nr_rows++];
	*row = (struct row){ .quantity = *quantity };
	row->quantity.name = comparison_text(comparison, quantity->name);
	row->quantity.modes = comparison_text(comparison, quantity->modes);
	row->quantity.unit = comparison_text(comparison, quantity->unit);
	row->quantity.definition = comparison_text(comparison, quantity->definition);
	return row;
}

void comparison_add(struct comparison *comparison, struct series *series, size_t run, double value,
		    const char *status)
{
	if (status && strcmp(status, "ok") != 0 && !series->status)
		series->status = comparison_text(comparison, status);
	if (run < series->n) {
		series->values[run] += value;
		return;
	}
	series->values = xreallocarray(series->values, run + 1, sizeof(*series->values));
	while (series->n < run)
		series->values[series->n++] = NAN;
	series->values[series->n++] = value;
}

bool comparison_maximizes(const struct comparison *comparison, const struct quantity *quantity)
{
	/* Our own metrics, and their namesakes in the vendors' JSON. A mode may follow. */
	static const char gains[] =
		"?(*_)@(?(core)ipc|retiring|gflops|flopc|flops_per_cycle|vector_percent)?(:*)";

	for (size_t i = 0; i < comparison->maximized.count; i++)
		if (!strcmp(quantity->name, comparison->maximized.all[i]))
			return true;
	return quantity->kind == QUANTITY_METRIC &&
	       !fnmatch(gains, quantity->name, FNM_EXTMATCH | FNM_CASEFOLD);
}

void comparison_check_maximized(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->maximized.count; i++) {
		const char *name = comparison->maximized.all[i];
		bool found = false;

		for (const struct scope *scope = &comparison->whole; scope; scope = scope->next)
			for_each_row(row, scope)
				found |= !strcmp(row->quantity.name, name);
		if (!found)
			die("--maximize takes one event or metric as the report names it, and there is no '%s'",
			    name);
	}
}

static void free_rows(struct scope *scope)
{
	for_each_row(row, scope) {
		free(row->sides[SIDE_A].values);
		free(row->sides[SIDE_B].values);
	}
	free(scope->rows);
}

void comparison_free(struct comparison *comparison)
{
	free_rows(&comparison->whole);
	for (struct scope *region = comparison->whole.next; region; region = region->next)
		free_rows(region);
	strings_free(&comparison->notes);
	strings_free(&comparison->maximized);
	dict_free(&comparison->scopes);
	dict_free(&comparison->texts);
}

char *row_title(const struct scope *scope, const struct row *row)
{
	char *title = xstrdup(row->quantity.name);

	for (size_t i = 0; scope->path && scope->path[i]; i++)
		text_append(&title, i ? "/" : " in ", "%s", scope->path[i]);
	return title;
}

const char *status_meaning(const char *status)
{
	static const char *const meanings[][2] = {
		{ STATUS_UNLISTED, "the vendor lists no such encoding for this CPU, so it may count anything" },
		{ STATUS_LEFT_CHILDREN, "children were still running when the command ended; make it wait for them" },
		{ STATUS_ONLY_A, "B lacks it; if that is meant, save a new baseline, or add --no-regions" },
		{ STATUS_ONLY_B, "A lacks it; if that is meant, save a new baseline, or add --no-regions" },
		{ STATUS_INTERMITTENT, "some runs had no value for it" },
		{ STATUS_BELOW_ZERO, "a negative value has no ratio" },
		{ PMCSHIM_STATUS_UNFINISHED, "a call of the region never ended" },
		{ PMCSHIM_STATUS_INCOMPLETE, "some calls of the region could not be counted" },
		{ "undefined", "the metric divides by zero" },
		{ "approximate", "the metric is not exact on this CPU; compare its events" },
		{ "coarse", "energy needs 20 ms or more, and in a region one thread at a time" },
		{ "partial", "the command ran on a core type that lacks the event; choose CPUs with -C" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (!strcmp(status, meanings[i][0]))
			return meanings[i][1];
	return "the value is not exact; pmcread-stat(1) explains each status";
}
