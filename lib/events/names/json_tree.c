// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "events/machine/core_kinds.h"
#include "events/names/json_file.h"
#include "events/names/json_tree.h"
#include "events/syntax/text.h"

#define MAPFILE		"mapfile.csv"

/* The columns of a mapfile. perf's has only the first four. */
enum { MAP_CPU, MAP_VERSION, MAP_FILE, MAP_KIND, MAP_CORE_TYPE, MAP_NATIVE_ID, NR_MAP_COLUMNS };

static bool ends_with(const char *text, const char *end)
{
	size_t length = strlen(text);

	return length >= strlen(end) && !strcmp(text + length - strlen(end), end);
}

/*
 * Intel names a hybrid product's files PRODUCT_CORE_core.json. Returns 1 if @path is for the
 * job's core type, 0 if it is for another, and -1 if its name does not tell.
 */
static int names_this_type(const struct pmcshim_json_job *job, const char *path)
{
	const struct pmcshim_pmu *pmu = &job->machine->types[job->type];
	const char *name = strrchr(path, '/') ?: path;
	bool small = ends_with(name, "mont_core.json") || ends_with(name, "wolf_core.json");

	if (strchr(name, '_') == strrchr(name, '_') || (!small && !ends_with(name, "cove_core.json")))
		return job->machine->nr_types == 1 ? 1 : -1;
	if (!pmu->model && !pmu->core.core_id)
		return 1;
	if (pmcshim_core_kinds(pmu) & (CMT | SKT))
		return small && !strstr(name, "crestmont") == !(pmcshim_core_kinds(pmu) & CMT);
	return small == pmcshim_core_is_small(pmu);
}

static int is_json_file(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && ends_with(entry->d_name, ".json");
}

/* perf has metrics in files of every name. */
static bool is_worth_reading(const struct pmcshim_json_job *job, const char *name)
{
	return job->add_metrics || (!strstr(name, "uncore") && !strstr(name, "metric"));
}

/* Unlike alphasort(), the same in every locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int read_directory(const struct pmcshim_json_job *job, const char *directory)
{
	struct dirent **entries;
	int n = scandir(directory, &entries, is_json_file, by_name), ret = 0, nr_lists = 0;
	char path[PATH_MAX];

	if (n < 0)
		return pmcshim_json_unreadable(job, directory);
	if (!n)
		ret = pmcshim_fail(job->err, -EINVAL, "'%s' has neither %s nor JSON files; point $%s at a copy of Intel's perfmon tree or perf's pmu-events",
				   quote(directory), MAPFILE, EVENTS_PATH_VARIABLE);
	for (int i = 0; i < n; i++) {
		int ours;

		snprintf(path, sizeof(path), "%s/%s", directory, entries[i]->d_name);
		ours = is_worth_reading(job, entries[i]->d_name) ? names_this_type(job, path) : 0;
		if (!ret && ours && !job->add_metrics && ends_with(path, "_core.json") && nr_lists++)
			ret = pmcshim_fail(job->err, -EINVAL, "'%s' has the lists of several CPUs, and no %s to choose among them; point $%s at one file",
					   quote(directory), MAPFILE, EVENTS_PATH_VARIABLE);
		if (!ret && ours)
			ret = pmcshim_json_file(job, path, ours > 0, false);
		free(entries[i]);
	}
	free(entries);
	return ret;
}

/* @pattern is a regular expression for VENDOR-FAMILY-MODEL, with or without -STEPPING. */
static bool is_this_cpu(const char *pattern, const struct pmcshim_pmu *pmu)
{
	const char *vendor = is_amd_pmu(pmu) ? "AuthenticAMD" : "GenuineIntel";
	char anchored[256], id[64];
	regex_t regex;
	bool matches;

	if (!pmcshim_after(pattern, vendor))
		return false;
	snprintf(anchored, sizeof(anchored), "^(%s)(-[[:xdigit:]])?$", pattern);
	snprintf(id, sizeof(id), "%s-%u-%X-%X", vendor, pmu->core.family, pmu->core.model,
		 pmu->core.stepping);
	if (regcomp(&regex, anchored, REG_EXTENDED | REG_NOSUB))
		return false;
	matches = !regexec(&regex, id, 0, NULL, 0);
	regfree(&regex);
	return matches;
}

/* Intel has rows for metrics. perf has none, as its rows lead to directories that hold both. */
static bool is_wanted_kind(const struct pmcshim_json_job *job, char *const row[NR_MAP_COLUMNS])
{
	if (job->add_metrics && ends_with(row[MAP_FILE], ".json"))
		return same(row[MAP_KIND], "metrics");
	return pmcshim_among(row[MAP_KIND], "core hybridcore");
}

static bool is_this_row(char *const row[NR_MAP_COLUMNS], const struct pmcshim_pmu *pmu)
{
	__u64 type, native;

	if (same(row[MAP_KIND], "core") || !*row[MAP_CORE_TYPE])
		return is_this_cpu(row[MAP_CPU], pmu);
	if (!pmcshim_number(row[MAP_CORE_TYPE], 16, &type) ||
	    !pmcshim_number(row[MAP_NATIVE_ID], 16, &native))
		return false;
	/* With its small cores switched off, a hybrid product is known by its model alone. */
	if (pmu->core.core_id ? pmu->core.core_id != (type << 24 | native) :
				!pmu->model || (type == 0x20) != pmcshim_core_is_small(pmu))
		return false;
	return is_this_cpu(row[MAP_CPU], pmu);
}

/* The first row for this CPU counts. A tree without one has no names for it. */
static int read_tree(const struct pmcshim_json_job *job, const char *root, FILE *map)
{
	char line[512], path[PATH_MAX + sizeof(line)], none[] = "";
	struct stat status;

	while (fgets(line, sizeof(line), map)) {
		char *row[NR_MAP_COLUMNS], *rest = line;

		for (int i = 0; i < NR_MAP_COLUMNS; i++)
			row[i] = pmcshim_trim(strsep(&rest, ",") ?: none);
		if (!is_wanted_kind(job, row) || !is_this_row(row, &job->machine->types[job->type]))
			continue;
		snprintf(path, sizeof(path), "%s/%s", root, row[MAP_FILE] + (*row[MAP_FILE] == '/'));
		/* A copy of Intel's tree often has only the events. */
		if (stat(path, &status))
			return job->add_metrics && errno == ENOENT ? 0 : pmcshim_json_unreadable(job, path);
		return S_ISDIR(status.st_mode) ? read_directory(job, path) :
						 pmcshim_json_file(job, path, true, true);
	}
	return 0;
}

static int read_entry(const struct pmcshim_json_job *job, const char *entry)
{
	static const char *const roots[] = { "", "/x86", "/arch/x86", "/pmu-events/arch/x86",
					     "/tools/perf/pmu-events/arch/x86" };
	struct stat status;
	char path[PATH_MAX];
	int ret;

	if (stat(entry, &status))
		return pmcshim_json_unreadable(job, entry);
	if (!S_ISDIR(status.st_mode)) {
		ret = names_this_type(job, entry);
		return ret ? pmcshim_json_file(job, entry, ret > 0, true) : 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		struct pmcshim_json_job mapped = *job;
		FILE *map;

		snprintf(path, sizeof(path), "%s%s/%s", entry, roots[i], MAPFILE);
		map = fopen(path, "re");
		if (!map && errno != ENOENT && errno != ENOTDIR)
			return pmcshim_json_unreadable(job, path);
		if (!map)
			continue;
		*strrchr(path, '/') = '\0';
		mapped.mapped = true;
		ret = read_tree(&mapped, path, map);
		fclose(map);
		return ret;
	}
	return read_directory(job, entry);
}

int pmcshim_json_walk(const struct pmcshim_json_job *job, const char *search_path)
{
	char *copy = strdup(search_path), *rest = copy, *entry;
	int ret = copy ? 0 : -ENOMEM;

	while (!ret && (entry = strsep(&rest, ":")))
		if (*entry)
			ret = read_entry(job, entry);
	free(copy);
	return ret;
}
