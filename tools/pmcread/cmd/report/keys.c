// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "cmd/report/keys.h"
#include "util/memory.h"
#include "util/message.h"

#define BIT(field)	(1U << FIELD_##field)

#define KEY(name, alias, ...) \
	{ name, alias, sizeof((enum field[]){ __VA_ARGS__ }) / sizeof(enum field), { __VA_ARGS__ } }

/* The aliases are perf's names. */
static const struct key {
	const char *name, *alias;
	unsigned int count;
	enum field fields[7];
} known_keys[] = {
	KEY("symbol", "sym", FIELD_SYMBOL, FIELD_OBJECT),
	KEY("line", "srcline", FIELD_FILE, FIELD_LINE, FIELD_SYMBOL, FIELD_OBJECT, FIELD_INLINED),
	KEY("instruction", "ip", FIELD_INSTRUCTION, FIELD_SYMBOL, FIELD_OFFSET, FIELD_FILE,
	    FIELD_LINE, FIELD_OBJECT, FIELD_INLINED),
	KEY("object", "dso", FIELD_OBJECT),
	KEY("variable", "symbol_daddr", FIELD_VARIABLE, FIELD_DATA_OBJECT, FIELD_REGION),
	KEY("allocation", NULL, FIELD_VARIABLE, FIELD_CALLER, FIELD_DATA_OBJECT, FIELD_REGION),
	KEY("page", NULL, FIELD_PAGE, FIELD_PID, FIELD_VARIABLE, FIELD_DATA_OBJECT, FIELD_REGION),
	KEY("cacheline", "dcacheline", FIELD_CACHELINE, FIELD_PID, FIELD_VARIABLE,
	    FIELD_DATA_OBJECT, FIELD_REGION),
	KEY("address", "daddr", FIELD_ADDRESS, FIELD_PID, FIELD_VARIABLE, FIELD_DATA_OBJECT,
	    FIELD_REGION),
	KEY("source", "mem", FIELD_SOURCE),
	KEY("command", "comm", FIELD_COMMAND),
	KEY("pid", NULL, FIELD_PID, FIELD_COMMAND),
	KEY("tid", NULL, FIELD_TID, FIELD_COMMAND),
	KEY("cpu", NULL, FIELD_CPU),
};

enum type { NUMBER, HEX, TEXT, PATH, SYMBOL, OBJECT };

static const struct {
	const char *name;
	enum type type;
	unsigned int flags;
} fields[NR_FIELDS] = {
	[FIELD_SYMBOL] = { "symbol", SYMBOL, 0 },
	[FIELD_OFFSET] = { "offset", HEX, COLUMN_RIGHT },
	[FIELD_INSTRUCTION] = { "instruction", HEX, COLUMN_RIGHT },
	[FIELD_OBJECT] = { "object", OBJECT, 0 },
	[FIELD_FILE] = { "file", PATH, 0 },
	[FIELD_LINE] = { "line", NUMBER, COLUMN_RIGHT },
	[FIELD_INLINED] = { "inlined", TEXT, COLUMN_SPARSE },
	[FIELD_COMMAND] = { "command", TEXT, 0 },
	[FIELD_PID] = { "pid", NUMBER, COLUMN_RIGHT },
	[FIELD_TID] = { "tid", NUMBER, COLUMN_RIGHT },
	[FIELD_CPU] = { "cpu", NUMBER, COLUMN_RIGHT },
	[FIELD_SOURCE] = { "source", TEXT, 0 },
	[FIELD_VARIABLE] = { "variable", SYMBOL, 0 },
	[FIELD_CALLER] = { "caller", SYMBOL, COLUMN_SPARSE },
	[FIELD_DATA_OBJECT] = { "data_object", OBJECT, 0 },
	[FIELD_REGION] = { "region", HEX, COLUMN_RIGHT | COLUMN_SPARSE },
	[FIELD_PAGE] = { "page", HEX, COLUMN_RIGHT },
	[FIELD_CACHELINE] = { "cacheline", HEX, COLUMN_RIGHT },
	[FIELD_ADDRESS] = { "address", HEX, COLUMN_RIGHT },
};

static const struct key *find_key(const char *text)
{
	char names[160], *end = names;

	for (size_t i = 0; i < ARRAY_SIZE(known_keys); i++) {
		const struct key *key = &known_keys[i];

		if (!strcmp(text, key->name) || !strcmp(text, key->alias ?: key->name))
			return key;
		end = stpcpy(stpcpy(end, i ? ", " : ""), key->name);
	}
	die_usage("'%.64s' is no sort key; the keys are %s", text, names);
}

void keys_parse(struct keys *keys, const char *list)
{
	*keys = (struct keys){};
	for (char *rest = xkeep(xstrdup(list)); rest;) {
		const struct key *key = find_key(strsep(&rest, ","));

		for (unsigned int i = 0; i < key->count; i++) {
			if (!(keys->mask >> key->fields[i] & 1))
				keys->fields[keys->count++] = key->fields[i];
			keys->mask |= 1U << key->fields[i];
		}
	}
}

void keys_resolve_code(unsigned int mask, const struct place *place, union value values[NR_FIELDS])
{
	struct source_line line = {};

	values[FIELD_SYMBOL].symbol = place->symbol;
	values[FIELD_OFFSET].number = place->symbol && place->object->kind != OBJECT_JIT ?
				      place->address - place->symbol->start : ABSENT;
	values[FIELD_INSTRUCTION].number = place->address ?: ABSENT;
	values[FIELD_OBJECT].object = place->object;
	if (mask & BIT(LINE) && place->in_file)
		line = object_line(place->object, place->address);
	values[FIELD_FILE].text = line.file;
	values[FIELD_LINE].number = line.file ? line.line : ABSENT;
	values[FIELD_INLINED].text = line.inlined;
}

static void resolve_data(uint64_t address, const struct place *place, union value *values)
{
	/* Nothing else tells one anonymous mapping from another. */
	bool nameless = place->object && !strcmp(place->object->path, "[anon]");

	values[FIELD_VARIABLE].symbol = place->symbol;
	values[FIELD_CALLER].symbol = NULL;
	values[FIELD_DATA_OBJECT].object = place->object;
	values[FIELD_REGION].number = nameless ? place->region : ABSENT;
	values[FIELD_PAGE].number = address & ~4095ULL;
	values[FIELD_CACHELINE].number = address & ~63ULL;
	values[FIELD_ADDRESS].number = address;
}

void keys_resolve(unsigned int mask, struct tasks *tasks, const struct record *record,
		  const struct access *access, union value values[NR_FIELDS])
{
	struct image *image = tasks_image_of(tasks, record);
	struct place place;

	if (keys_need_code(mask)) {
		place = tasks_locate(tasks, image, record->sample.ip, record->time, false);
		keys_resolve_code(mask, &place, values);
	}
	if (keys_need_address(mask) && record->sample.address) {
		place = tasks_locate(tasks, image, record->sample.address, record->time, true);
		resolve_data(record->sample.address, &place, values);
	}
	if (mask & BIT(COMMAND))
		values[FIELD_COMMAND].text = tasks_name(tasks, record->tid, record->time);
	values[FIELD_PID].number = record->pid == UINT32_MAX ? ABSENT : record->pid;
	values[FIELD_TID].number = record->tid == UINT32_MAX ? ABSENT : record->tid;
	values[FIELD_CPU].number = record->sample.cpu == UINT32_MAX ? ABSENT : record->sample.cpu;
	if (keys_need_source(mask))
		values[FIELD_SOURCE].text = source_name(access->source);
}

static const char *text_of(enum type type, union value value)
{
	if (type == SYMBOL)
		return value.symbol ? symbol_name(value.symbol) : NULL;
	if (type == OBJECT)
		return value.object ? value.object->path : NULL;
	return value.text;
}

int keys_compare(const struct keys *keys, const union value *a, const union value *b)
{
	int by_address = 0;

	for (unsigned int i = 0; i < keys->count; i++) {
		enum type type = fields[keys->fields[i]].type;
		int order;

		if (a[i].number == b[i].number)
			continue;
		if (type < TEXT)
			return a[i].number < b[i].number ? -1 : 1;
		order = strcmp(text_of(type, a[i]) ?: "", text_of(type, b[i]) ?: "");
		if (order)
			return order;
		/* Static functions and overloads share their names. */
		if (type == SYMBOL && a[i].symbol && b[i].symbol && !by_address)
			by_address = compare_u64(&a[i].symbol->start, &b[i].symbol->start);
	}
	return by_address;
}

/* Text has two columns: programs get a whole path or null, and people something shorter. */
size_t keys_columns(const struct keys *keys, struct column columns[MAX_KEY_COLUMNS])
{
	size_t n = 0;

	for (unsigned int i = 0; i < keys->count; i++) {
		enum field field = keys->fields[i];
		const char *name = fields[field].name;

		if (fields[field].type < TEXT) {
			columns[n++] = (struct column){ name, name, fields[field].flags };
			continue;
		}
		columns[n++] = (struct column){ name, NULL, 0 };
		columns[n++] = (struct column){ NULL, field == FIELD_DATA_OBJECT ? "in" : name,
						fields[field].flags | COLUMN_ELASTIC };
	}
	return n;
}

void keys_cells(const struct keys *keys, const union value *row, struct table *table)
{
	for (unsigned int i = 0; i < keys->count; i++) {
		enum type type = fields[keys->fields[i]].type;
		const char *text, *slash = NULL;

		if (type < TEXT) {
			if (row[i].number == ABSENT)
				table_null(table);
			else if (type == HEX)
				table_textf(table, "0x%" PRIx64, row[i].number);
			else
				table_id(table, (int64_t)row[i].number);
			continue;
		}
		text = text_of(type, row[i]);
		if (text && (type == PATH || type == OBJECT))
			slash = strrchr(text, '/');
		table_text(table, text);
		if (!text && !(fields[keys->fields[i]].flags & COLUMN_SPARSE))
			text = "?";
		table_text(table, slash ? slash + 1 : text);
	}
}
