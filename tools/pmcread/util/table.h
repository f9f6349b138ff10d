/* SPDX-License-Identifier: MIT */
/*
 * Rows that print as an aligned table, as CSV, or as a JSON array of objects. Add cells from
 * left to right; a row ends by itself after its last column. Text may hold any bytes.
 */
#ifndef PMCREAD_UTIL_TABLE_H
#define PMCREAD_UTIL_TABLE_H

#include "util/json.h"
#include "util/memory.h"
#include "util/output.h"

#define COLUMN_RIGHT	(1U << 0)	/* align to the right */
#define COLUMN_SPARSE	(1U << 1)	/* leave it out of a table if it is all empty */
#define COLUMN_ELASTIC	(1U << 2)	/* table_fit() may shorten its texts */

struct column {
	const char *key;	/* in CSV and JSON; NULL leaves the column out of them */
	const char *title;	/* in a table; NULL leaves the column out of it */
	unsigned int flags;
};

struct table;

/* @columns must outlive the table. */
struct table *table_new(const struct column *columns, size_t n);
void table_free(struct table *table);
size_t table_rows(const struct table *table);
/* Drop the rows. Later prints keep the widths so far, and repeat the heading only if one grows. */
void table_continue(struct table *table);

void table_text(struct table *table, const char *text);		/* NULL is null */
void table_take_text(struct table *table, char *text);		/* likewise, and it frees @text */
#define table_textf(table, ...)	table_take_text(table, xasprintf(__VA_ARGS__))
/* A JSON array, and elsewhere joined by commas. @texts is as for json_texts(), and is not copied. */
void table_texts(struct table *table, char *const texts[]);
void table_u64_if(struct table *table, bool known, uint64_t value);	/* 1,234 in a table, or null */
#define table_u64(table, value)	table_u64_if(table, true, value)
void table_id(struct table *table, int64_t value);		/* a pid or the like: 1234 */
void table_double(struct table *table, double value, int decimals);	/* null unless finite */
void table_metric(struct table *table, double value, int decimals);	/* likewise, or as 1e-09 */
#define table_null(table)	table_text(table, NULL)			/* empty in a table and in CSV */

/*
 * Narrow the widest elastic columns until a row takes at most @width, or they are too narrow to
 * read. @shorten returns an allocated text that is at most as wide as it is told.
 */
void table_fit(struct table *table, size_t width, char *(*shorten)(const char *text, size_t width));
/* @format is FORMAT_TABLE or FORMAT_CSV. A table whose titles are all "" has no heading. */
void table_print(struct table *table, struct output *out, enum format format);
void table_json(const struct table *table, struct json *json, const char *key);

#endif
