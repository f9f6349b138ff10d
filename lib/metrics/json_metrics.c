// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "events/machine/core_kinds.h"
#include "events/names/json_file.h"
#include "events/names/json_tree.h"
#include "events/syntax/text.h"
#include "metrics/expression.h"
#include "metrics/json_metrics.h"
#include "metrics/word.h"

#define MAX_METRICS	4096

#define for_each_element(item, array) \
	for (size_t at_ = 0; ((item) = pmcshim_jansson.element(array, at_)); at_++)

struct loader {
	struct pmcshim_json_job job;
	struct pmcshim_recipes *recipes;
	struct pmcshim_strings *strings;
	const json_t *entries;		/* of the file that is being read */
};

static const json_t *member(const json_t *object, const char *key)
{
	return pmcshim_jansson.member(object, key);
}

static const char *text_of(const json_t *object, const char *key)
{
	return pmcshim_jansson.string(member(object, key)) ?: "";
}

static const char *keep(const struct loader *loader, const char *text)
{
	return pmcshim_strings_keep(loader->strings, strdup(text));
}

/* The element of @array whose @key is the @length bytes at @value, or NULL. */
static const json_t *find(const json_t *array, const char *key, const char *value, size_t length)
{
	const json_t *element;

	for_each_element(element, array) {
		const char *own = text_of(element, key);

		if (!strncmp(own, value, length) && !own[length])
			return element;
	}
	return NULL;
}

static void put_constant(FILE *file, const char *name)
{
	static const char *const known[][2] = {
		{ "HYPERTHREADING_ON", "#SMT_on" },
		{ "THREADS_PER_CORE", "(1 + #SMT_on)" },
		{ "DURATIONTIMEINSECONDS", DURATION_NAME },
		{ "DURATIONTIMEINMILLISECONDS", "(1000 * " DURATION_NAME ")" },
		{ "system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (same(name, known[i][0])) {
			fputs(known[i][1], file);
			return;
		}
	}
	fprintf(file, "%s%s", is_digit(*name) ? "" : "#", name);
}

static void put_alias(const struct loader *loader, FILE *file, const json_t *object,
		      const char *word, size_t length)
{
	const json_t *event = find(member(object, "Events"), "Alias", word, length);
	const json_t *constant = find(member(object, "Constants"), "Alias", word, length);
	const json_t *metric = find(member(object, "ThresholdMetrics"), "Alias", word, length);
	const char *legacy = text_of(metric, "Value");

	if (metric)
		metric = find(loader->entries, "LegacyName", legacy, strlen(legacy));
	if (event)
		fputs(text_of(event, "Name"), file);
	else if (constant)
		put_constant(file, text_of(constant, "Name"));
	else if (metric)
		fputs(text_of(metric, "MetricName"), file);
	else if (pmcshim_after(word, "DURATIONTIMEINSECONDS"))
		fputs(DURATION_NAME, file);
	else
		fwrite(word, 1, length, file);
}

/* Intel's formulas are over letters, which lists beside them explain. NULL if there is none. */
static const char *intel_formula(const struct loader *loader, const json_t *object)
{
	const char *at = text_of(object, "Formula");
	struct pmcshim_buffer buffer;
	size_t length;
	FILE *file;

	if (!*at)
		return NULL;
	file = pmcshim_buffer_open(&buffer);
	for (; file && *at && ftell(file) <= EXPRESSION_MAX_BYTES; at += length ?: 1) {
		for (length = 0; pmcshim_is_word_character(at[length]);)
			length++;
		if (length)
			put_alias(loader, file, object, at, length);
		else
			fputc(*at, file);
	}
	return pmcshim_strings_keep(loader->strings, file ? pmcshim_buffer_close(&buffer) : NULL);
}

/* Intel's tree is in other fields, and gets the groups that perf's has. */
static char *read_intel(const struct loader *loader, const json_t *entry,
			struct pmcshim_recipe *recipe)
{
	const char *parent = text_of(entry, "ParentCategory"), *unit = text_of(entry, "UnitOfMeasure");
	char extra[2 * NAME_SIZE] = "", *groups;

	recipe->expression = intel_formula(loader, entry);
	recipe->threshold = intel_formula(loader, member(entry, "Threshold"));
	recipe->unit = same(unit, "percent") ? "%" : keep(loader, unit);
	if (*parent || (same(text_of(entry, "Category"), "TMA") && same(unit, "percent") &&
			same(text_of(entry, "CountDomain"), "Slots")))
		append(extra, " TopdownL%lld", pmcshim_jansson.integer(member(entry, "Level")));
	if (*parent)
		append(extra, " %s_group", parent);
	return asprintf(&groups, "%s%s", text_of(entry, "MetricGroup"), extra) < 0 ? NULL : groups;
}

static char *read_perf(const struct loader *loader, const json_t *entry,
		       struct pmcshim_recipe *recipe)
{
	const char *threshold = text_of(entry, "MetricThreshold");
	char *unit;

	recipe->expression = keep(loader, text_of(entry, "MetricExpr"));
	recipe->threshold = *threshold ? keep(loader, threshold) : NULL;
	recipe->scale = pmcshim_read_double(text_of(entry, "ScaleUnit"), &unit);
	recipe->unit = keep(loader, unit);
	return strdup(text_of(entry, "MetricGroup"));
}

static void set_groups(const struct loader *loader, struct pmcshim_recipe *recipe, char *groups)
{
	char names[2][sizeof("PipelineL9")] = { "TopdownL0", "PipelineL0" };

	for (char *at = groups; at && (at = strchr(at, ';'));)
		*at = ' ';
	recipe->groups = pmcshim_strings_keep(loader->strings, groups);
	recipe->groups += strspn(recipe->groups, " ");
	for (unsigned int level = 1; level <= 9; level++) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			names[i][strlen(names[i]) - 1] = (char)('0' + level);
			if (pmcshim_among(names[i], recipe->groups))
				recipe->level = level;
		}
	}
}

/* perf's "Unit" is a core type, or an uncore PMU whose events will be refused by name. */
static bool is_for_another_type(const struct pmcshim_json_job *job, const char *unit)
{
	if (!pmcshim_after(unit, "cpu_"))
		return false;
	if (job->machine->nr_types > 1)
		return !same(unit, pmcshim_machine_pmu(job->machine, job->type));
	return same(unit, "cpu_core") == pmcshim_core_is_small(&job->machine->types[0]);
}

static int add_entry(const struct loader *loader, const char *path, const json_t *entry, size_t index)
{
	const char *name = text_of(entry, "MetricName");
	bool intels = *text_of(entry, "Formula"), perfs = *text_of(entry, "MetricExpr");
	struct pmcshim_recipe recipe = { .source = FROM_JSON };
	struct pmcshim_error *err = loader->job.err;

	if (!*name && !intels && !perfs)
		return 0;
	if (!*name || !(intels || perfs))
		return pmcshim_fail(err, -EINVAL, "entry %zu of '%s' has no text under \"%s\", which a metric needs; add it",
				    index + 1, quote(path), *name ? "MetricExpr" : "MetricName");
	if (is_for_another_type(&loader->job, text_of(entry, "Unit")) ||
	    pmcshim_recipe_find(loader->recipes->at, name))
		return 0;
	if (loader->recipes->n == MAX_METRICS)
		return pmcshim_fail(err, -E2BIG, "with '%s' there are more than the limit of %d metrics; take it off $%s",
				    quote(path), MAX_METRICS, EVENTS_PATH_VARIABLE);
	if (member(entry, "ScaleUnit") && !json_is_string(member(entry, "ScaleUnit")))
		return pmcshim_fail(err, -EINVAL, "the ScaleUnit of %s in '%s' is not text; write it as in \"100%%\"",
				    quote(name), quote(path));

	recipe.name = keep(loader, name);
	recipe.description = keep(loader, text_of(entry, "BriefDescription"));
	set_groups(loader, &recipe, (perfs ? read_perf : read_intel)(loader, entry, &recipe));
	if (loader->strings->failed || !pmcshim_recipes_add(loader->recipes, &recipe))
		return pmcshim_no_memory(err);
	return 0;
}

static int add_file(const struct pmcshim_json_job *job, const char *path, const json_t *root)
{
	struct loader loader = *(const struct loader *)job->context;
	const json_t *entry;
	size_t index = 0;
	int ret = 0;

	loader.entries = json_is_array(root) ? root : member(root, "Metrics");
	for_each_element(entry, loader.entries)
		ret = ret ?: add_entry(&loader, path, entry, index++);
	return ret;
}

int pmcshim_json_metrics(struct pmcshim_recipes *recipes, struct pmcshim_strings *strings,
			 const struct pmcshim_machine *machine, unsigned int type,
			 struct pmcshim_error *err)
{
	struct loader loader = {
		.job = { .machine = machine, .type = type, .err = err, .add_metrics = add_file },
		.recipes = recipes,
		.strings = strings,
	};

	loader.job.context = &loader;
	return pmcshim_json_walk(&loader.job, secure_getenv(EVENTS_PATH_VARIABLE) ?: "");
}
