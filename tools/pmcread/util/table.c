// SPDX-License-Identifier: MIT
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

#define GAP		2
/* A longer cell pushes its own row to the right, and not every row. */
#define MAX_WIDTH	64
#define MIN_ELASTIC	12
#define NUMBER_SIZE	64

struct cell {
	enum { CELL_NULL, CELL_TEXT, CELL_TEXTS, CELL_COUNT, CELL_ID, CELL_DOUBLE } kind;
	int decimals;
	bool any_size;		/* a double that need not suit @decimals */
	union {
		char *text;
		char *const *texts;
		uint64_t count;
		int64_t id;
		double real;
	};
};

struct table {
	const struct column *columns;
	size_t nr_columns;
	struct cell *cells;
	size_t nr_cells;
	size_t *widths;		/* 0 for a column that is not shown */
	bool continued;
};

struct table *table_new(const struct column *columns, size_t n)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->columns = columns;
	table->nr_columns = n;
	table->widths = xcalloc(n, sizeof(*table->widths));
	return table;
}

size_t table_rows(const struct table *table)
{
	return table->nr_cells / table->nr_columns;
}

void table_continue(struct table *table)
{
	for (size_t i = 0; i < table->nr_cells; i++)
		if (table->cells[i].kind == CELL_TEXT)
			free(table->cells[i].text);
	table->nr_cells = 0;
	table->continued = true;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	table_continue(table);
	free(table->cells);
	free(table->widths);
	free(table);
}

static void add(struct table *table, struct cell cell)
{
	table->cells = xgrow(table->cells, table->nr_cells, sizeof(cell));
	table->cells[table->nr_cells++] = cell;
}

void table_take_text(struct table *table, char *text)
{
	add(table, (struct cell){ .kind = text ? CELL_TEXT : CELL_NULL, .text = text });
}

void table_text(struct table *table, const char *text)
{
	table_take_text(table, text ? xstrdup(text) : NULL);
}

void table_texts(struct table *table, char *const texts[])
{
	add(table, (struct cell){ .kind = CELL_TEXTS, .texts = texts });
}

void table_u64_if(struct table *table, bool known, uint64_t value)
{
	add(table, (struct cell){ .kind = known ? CELL_COUNT : CELL_NULL, .count = value });
}

void table_id(struct table *table, int64_t value)
{
	add(table, (struct cell){ .kind = CELL_ID, .id = value });
}

void table_double(struct table *table, double value, int decimals)
{
	add(table, (struct cell){ .kind = isfinite(value) ? CELL_DOUBLE : CELL_NULL,
				  .decimals = decimals, .real = value });
}

void table_metric(struct table *table, double value, int decimals)
{
	table_double(table, value, decimals);
	table->cells[table->nr_cells - 1].any_size = true;
}

/* Fixed decimals would round a small value to 0, and a huge one would not fit the buffer. */
static bool needs_exponent(const struct cell *cell)
{
	return cell->any_size && cell->real && (fabs(cell->real) < 0.01 || fabs(cell->real) >= 1e20);
}

static const char *cell_text(const struct cell *cell, enum format format, char buffer[NUMBER_SIZE])
{
	buffer[0] = '\0';
	if (cell->kind == CELL_TEXT)
		return cell->text;
	if (cell->kind == CELL_TEXTS)
		return text_join(cell->texts, ",");
	if (cell->kind == CELL_COUNT && format == FORMAT_TABLE)
		pmcshim_text_grouped(buffer, cell->count);
	else if (cell->kind == CELL_COUNT)
		snprintf(buffer, NUMBER_SIZE, "%" PRIu64, cell->count);
	else if (cell->kind == CELL_ID)
		snprintf(buffer, NUMBER_SIZE, "%" PRId64, cell->id);
	else if (cell->kind == CELL_DOUBLE)
		snprintf(buffer, NUMBER_SIZE, needs_exponent(cell) ? "%.*g" : "%.*f", cell->decimals,
			 cell->real);
	return buffer;
}

/* Returns whether the column has grown. */
static bool measure_column(struct table *table, size_t index, size_t limit)
{
	const struct column *column = &table->columns[index];
	size_t width = table->widths[index];
	char buffer[NUMBER_SIZE];

	for (size_t i = index; i < table->nr_cells; i += table->nr_columns) {
		size_t own = pmcshim_text_width(cell_text(&table->cells[i], FORMAT_TABLE, buffer));

		if (own > width && limit > width)
			width = own < limit ? own : limit;
	}
	if ((width || !(column->flags & COLUMN_SPARSE)) && width < strlen(column->title))
		width = strlen(column->title);
	if (width == table->widths[index])
		return false;
	table->widths[index] = width;
	return true;
}

/* Returns NULL if no column can give way. */
static size_t *widest_elastic(struct table *table)
{
	size_t *widest = NULL;

	for (size_t i = 0; i < table->nr_columns; i++)
		if (table->columns[i].flags & COLUMN_ELASTIC &&
		    table->widths[i] > (widest ? *widest : MIN_ELASTIC))
			widest = &table->widths[i];
	return widest;
}

static void shorten_column(struct table *table, size_t index,
			   char *(*shorten)(const char *text, size_t width))
{
	for (size_t i = index; i < table->nr_cells; i += table->nr_columns) {
		struct cell *cell = &table->cells[i];

		if (cell->kind == CELL_TEXT) {
			char *whole = cell->text;

			cell->text = shorten(whole, table->widths[index]);
			free(whole);
		}
	}
	/* That may have saved more than was asked. */
	table->widths[index] = 0;
	measure_column(table, index, SIZE_MAX);
}

void table_fit(struct table *table, size_t width, char *(*shorten)(const char *text, size_t width))
{
	size_t total = 0, *widest;

	for (size_t i = 0; i < table->nr_columns; i++) {
		if (table->columns[i].title)
			measure_column(table, i, width > MIN_ELASTIC ? width : MIN_ELASTIC);
		total += table->widths[i] ? table->widths[i] + GAP : 0;
	}
	for (; total > width + GAP && (widest = widest_elastic(table)); total--)
		--*widest;
	for (size_t i = 0; i < table->nr_columns; i++)
		if (table->columns[i].flags & COLUMN_ELASTIC)
			shorten_column(table, i, shorten);
}

/* @row is NULL for the heading. Padding is written only before text, so none trails. */
static void put_aligned_row(const struct table *table, const struct output *out, const struct cell *row)
{
	char buffer[NUMBER_SIZE];
	size_t owed = 0;
	bool empty = true;

	for (size_t i = 0; i < table->nr_columns; i++) {
		bool right = table->columns[i].flags & COLUMN_RIGHT;
		size_t width, spare;
		const char *text;

		if (!table->widths[i])
			continue;
		text = row ? cell_text(&row[i], FORMAT_TABLE, buffer) : table->columns[i].title;
		text = text ?: "";
		width = pmcshim_text_width(text);
		spare = width < table->widths[i] ? table->widths[i] - width : 0;
		owed += right ? spare : 0;
		if (*text) {
			fprintf(out->file, "%*s", (int)owed, "");
			pmcshim_text_put(out->file, text);
			owed = 0;
			empty = false;
		}
		owed += GAP + (right ? 0 : spare);
	}
	if (row || !empty)
		fputc('\n', out->file);
}

static void put_csv_row(const struct table *table, const struct output *out, const struct cell *row)
{
	const char *separator = "", *text;
	char buffer[NUMBER_SIZE];

	for (size_t i = 0; i < table->nr_columns; i++) {
		if (!table->columns[i].key)
			continue;
		fputs(separator, out->file);
		separator = ",";
		text = row ? cell_text(&row[i], FORMAT_CSV, buffer) : table->columns[i].key;
		if (row && (row[i].kind == CELL_TEXT || row[i].kind == CELL_TEXTS))
			pmcshim_csv_text(out->file, out->terminal, &text, 1);
		else
			fputs(text, out->file);
	}
	fputs("\r\n", out->file);
}

void table_print(struct table *table, struct output *out, enum format format)
{
	typeof(&put_csv_row) put_row = format == FORMAT_CSV ? put_csv_row : put_aligned_row;
	bool heading = !table->continued;

	assert(table->nr_cells % table->nr_columns == 0);
	for (size_t i = 0; format != FORMAT_CSV && i < table->nr_columns; i++)
		if (table->columns[i].title)
			heading |= measure_column(table, i, MAX_WIDTH);
	if (heading)
		put_row(table, out, NULL);
	for (size_t i = 0; i < table->nr_cells; i += table->nr_columns)
		put_row(table, out, &table->cells[i]);
}

static void put_json_cell(struct json *json, const char *key, const struct cell *cell)
{
	switch (cell->kind) {
	case CELL_NULL:
		json_none(json, key);
		break;
	case CELL_TEXT:
		json_text(json, key, cell->text);
		break;
	case CELL_TEXTS:
		json_texts(json, key, cell->texts);
		break;
	case CELL_COUNT:
		json_u64(json, key, cell->count);
		break;
	case CELL_ID:
		json_i64(json, key, cell->id);
		break;
	case CELL_DOUBLE:
		json_double(json, key, cell->real);
		break;
	}
}

void table_json(const struct table *table, struct json *json, const char *key)
{
	assert(table->nr_cells % table->nr_columns == 0);
	json_list(json, key);
	for (size_t row = 0; row < table->nr_cells; row += table->nr_columns) {
		json_map(json, NULL);
		for (size_t i = 0; i < table->nr_columns; i++)
			if (table->columns[i].key)
				put_json_cell(json, table->columns[i].key, &table->cells[row + i]);
		json_end(json);
	}
	json_end(json);
}
