// SPDX-License-Identifier: MIT
/* The findings, and their three forms: a table, KTAP and JSON. */
#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "cmd/quirks/findings.h"
#include "util/memory.h"
#include "util/table.h"
#include "util/text.h"

static const char *const judgements[] = {
	[NO_CLAIM] = "no-claim",
	[AGREES] = "agrees",
	[DIFFERS] = "differs",
	[SKIPPED] = "skipped",
};

struct finding *lab_finding(struct lab *lab, const char *event)
{
	struct finding *finding = xkeep(xcalloc(1, sizeof(*finding)));

	finding->experiment = lab->experiment;
	finding->core_type = lab->type;
	finding->event = textf("%s", event);
	*lab->tail = finding;
	lab->tail = &finding->next;
	return finding;
}

void finding_figure(struct finding *finding, const char *name, int64_t value)
{
	assert(finding->nr_figures < MAX_FIGURES);
	finding->figures[finding->nr_figures++] = (struct figure){ textf("%s", name), value };
}

void finding_result(struct finding *finding, const char *result, const char *expected,
		    const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->detail = xkeep(xvasprintf(format, args));
	va_end(args);
	finding->result = textf("%s", result);
	finding->expected = expected ? textf("%s", expected) : NULL;
	finding->judgement = !expected ? NO_CLAIM : !strcmp(result, expected) ? AGREES : DIFFERS;
}

void finding_inconclusive(struct finding *finding, const char *why)
{
	finding_result(finding, "inconclusive", NULL, "%s", why);
}

void finding_skip(struct finding *finding, const char *why)
{
	finding_result(finding, "skipped", NULL, "%s", why);
	finding->judgement = SKIPPED;
}

unsigned int findings_count(const struct lab *lab, enum judgement judgement)
{
	unsigned int n = 0;

	for (const struct finding *finding = lab->findings; finding; finding = finding->next)
		n += finding->judgement == judgement;
	return n;
}

static void print_core_type(const struct lab *lab, struct output *out, unsigned int type)
{
	static const struct column columns[] = {
		{ NULL, "experiment", 0 }, { NULL, "event", 0 }, { NULL, "result", 0 },
		{ NULL, "tables", 0 }, { NULL, "detail", 0 },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	for (const struct finding *finding = lab->findings; finding; finding = finding->next) {
		if (finding->core_type != type)
			continue;
		table_text(table, finding->experiment);
		table_text(table, finding->event);
		table_text(table, finding->result);
		if (finding->judgement == DIFFERS)
			table_textf(table, "DIFFER: %s", finding->expected);
		else
			table_text(table, finding->judgement == AGREES ? "agree" : "-");
		table_text(table, finding->detail);
	}
	fprintf(out->file, "%s\n\n", format_core_type(lab->hardware.processor->core_types[type]));
	table_print(table, out, FORMAT_TABLE);
	fputc('\n', out->file);
	table_free(table);
}

static void print_table(const struct lab *lab, struct output *out)
{
	for (unsigned int type = 0; type < lab->hardware.nr_types; type++)
		print_core_type(lab, out, type);
	fprintf(out->file, "%u agree with the tables, %u differ, %u without a claim, %u skipped\n",
		findings_count(lab, AGREES), findings_count(lab, DIFFERS),
		findings_count(lab, NO_CLAIM), findings_count(lab, SKIPPED));
}

/* In a KTAP description, # would start a directive. */
static void put_description(FILE *file, const char *text)
{
	char *copy = xkeep(xstrdup(text));

	for (char *hash = copy; (hash = strchr(hash, '#'));)
		*hash = '_';
	pmcshim_text_put(file, copy);
}

static void print_ktap(const struct lab *lab, FILE *file)
{
	const struct finding *finding;
	unsigned int n = 0;

	for (finding = lab->findings; finding; finding = finding->next)
		n++;
	fprintf(file, "KTAP version 1\n1..%u\n", n);
	for (finding = lab->findings, n = 1; finding; finding = finding->next, n++) {
		bool proved = finding->judgement == DIFFERS ||
			      (finding->judgement != SKIPPED &&
			       strcmp(finding->result, "inconclusive") != 0);

		if (proved)
			text_line(file, "# %s", finding->detail);
		if (finding->judgement == DIFFERS)
			fprintf(file, "# expected %s\nnot ", finding->expected);
		fprintf(file, "ok %u %s ", n, finding->experiment);
		put_description(file, finding->event);
		if (lab->hardware.nr_types > 1)
			fprintf(file, " on %s",
				lab->hardware.processor->core_types[finding->core_type]->pmu);
		text_line(file, proved ? ": %s" : " # SKIP %s",
			  proved ? finding->result : finding->detail);
	}
}

static void print_json(const struct lab *lab, FILE *file)
{
	struct json json = { .file = file };

	json_document(&json);
	json_list(&json, "experiments");
	for (const struct finding *finding = lab->findings; finding; finding = finding->next) {
		json_map(&json, NULL);
		json_text(&json, "name", finding->experiment);
		json_text(&json, "event", finding->event);
		json_text(&json, "result", finding->result);
		json_text(&json, "expected", finding->expected);
		json_text(&json, "verdict", judgements[finding->judgement]);
		json_text(&json, "core_type",
			  lab->hardware.processor->core_types[finding->core_type]->pmu);
		json_text(&json, "detail", finding->detail);
		json_map(&json, "measured");
		for (unsigned int i = 0; i < finding->nr_figures; i++)
			json_i64(&json, finding->figures[i].name, finding->figures[i].value);
		json_end(&json);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}

void findings_print(const struct lab *lab, struct output *out, enum format format)
{
	if (format == FORMAT_JSON)
		print_json(lab, out->file);
	else if (format == FORMAT_KTAP)
		print_ktap(lab, out->file);
	else
		print_table(lab, out);
}
