// SPDX-License-Identifier: MIT
/* Where the region report goes. No process of a run overwrites another's. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/error.h"
#include "highlevel/report.h"

#define RANK_DEFAULT	"pmcshim-regions/rank-%r.json"

/* A launcher's own variables come before Slurm's, which may describe its daemons instead. */
static const struct {
	const char *rank, *size;
} launchers[] = {
	{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
	{ "PMI_RANK", "PMI_SIZE" },
	{ "PMIX_RANK", "SLURM_STEP_NUM_TASKS" },
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
};

static const char *const format_names[] = {
	[PMCSHIM_FORMAT_TABLE] = "table",
	[PMCSHIM_FORMAT_CSV] = "csv",
	[PMCSHIM_FORMAT_JSON] = "json",
	[PMCSHIM_FORMAT_NONE] = "none",
};

static long number_in(const char *variable)
{
	const char *text = secure_getenv(variable);

	if (!text || !*text || strlen(text) > 9 || text[strspn(text, "0123456789")])
		return -1;
	return strtol(text, NULL, 10);
}

void pmcshim_find_rank(long *rank, long *ranks)
{
	*rank = -1;
	for (size_t i = 0; *rank < 0 && i < sizeof(launchers) / sizeof(launchers[0]); i++) {
		*rank = number_in(launchers[i].rank);
		*ranks = number_in(launchers[i].size);
	}
	if (*rank < 0 || *rank >= *ranks)
		*ranks = -1;
}

static int find_format(const char *name)
{
	for (int format = 0; format <= PMCSHIM_FORMAT_NONE; format++)
		if (!strcasecmp(name, format_names[format]))
			return format;
	return -1;
}

/* The dot before the last component's extension, or else the end. */
static const char *extension(const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return dot && dot != name ? dot : name + strlen(name);
}

static bool is_special(const char *path)
{
	struct stat status;

	return !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/dev/std", 8) ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode));
}

/* Fill in the pattern, and add what it lacks to tell this process from the others. */
static char *expand(const struct pmcshim_destination *to, bool add_pid)
{
	const char *suffix = extension(to->pattern);
	bool has_rank = false, has_pid = false;
	char host[HOST_NAME_MAX + 1] = "", *path = NULL;
	size_t size;
	FILE *out = open_memstream(&path, &size);

	if (!out)
		return NULL;
	if (is_special(to->pattern)) {
		has_rank = true;
		has_pid = true;
	}
	gethostname(host, sizeof(host) - 1);
	for (const char *p = to->pattern;; p++) {
		if (p == suffix && !has_rank && !strstr(p, "%r") && to->rank >= 0)
			fprintf(out, ".rank%ld", to->rank);
		if (p == suffix && !has_pid && !strstr(p, "%p") && add_pid)
			fprintf(out, ".pid%d", getpid());
		if (!*p)
			break;
		if (*p != '%' || *++p == '%')
			fputc(*p, out);
		else if (*p == 'h')
			fputs(host, out);
		else if (*p == 'r')
			has_rank = fprintf(out, "%ld", to->rank < 0 ? 0 : to->rank) > 0;
		else
			has_pid = fprintf(out, "%d", getpid()) > 0;
	}
	if (!fclose(out))
		return path;
	free(path);
	return NULL;
}

/* The program may change its directory before it exits. */
static char *make_absolute(const char *pattern)
{
	char directory[PATH_MAX], escaped[2 * PATH_MAX], *end = escaped, *result;

	if (*pattern == '/' || !getcwd(directory, sizeof(directory)))
		return strdup(pattern);
	for (const char *p = directory; *p; p++) {
		*end++ = *p;
		if (*p == '%')
			*end++ = '%';
	}
	*end = '\0';
	return asprintf(&result, "%s/%s", escaped, pattern) < 0 ? NULL : result;
}

static void look(struct stat *status, const char *path)
{
	if (stat(path, status))
		memset(status, 0, sizeof(*status));
}

static int check_pattern(const char *pattern, struct pmcshim_error *err)
{
	struct stat status;

	for (const char *p = strchr(pattern, '%'); p; p = strchr(p + 2, '%'))
		if (!p[1] || !strchr("%hpr", p[1]))
			return pmcshim_fail(err, -EINVAL,
					    "PMCSHIM_REPORT has '%.2s': use %%r, %%p, %%h or %%%%",
					    p);
	if (!*basename(pattern) || (!stat(pattern, &status) && S_ISDIR(status.st_mode)))
		return pmcshim_fail(err, -EISDIR,
				    "PMCSHIM_REPORT is the directory '%s': name a file in it",
				    pattern);
	return 0;
}

int pmcshim_destination_choose(struct pmcshim_destination *to, const char *fallback, long rank,
			       struct pmcshim_error *err)
{
	const char *pattern = secure_getenv("PMCSHIM_REPORT");
	const char *name = secure_getenv("PMCSHIM_FORMAT");
	int format = PMCSHIM_FORMAT_TABLE, ret;

	*to = (struct pmcshim_destination){ .rank = rank };
	if (name && *name) {
		format = find_format(name);
		if (format < 0)
			return pmcshim_fail(err, -EINVAL,
					    "PMCSHIM_FORMAT is '%.40s': use table, csv, json or none",
					    name);
	}
	if (!pattern || !*pattern)
		pattern = fallback ?: rank < 0 ? NULL : RANK_DEFAULT;
	else if (!strcmp(pattern, "-"))
		pattern = NULL;
	if (pattern && !(name && *name) && *extension(pattern))
		format = find_format(extension(pattern) + 1);
	to->format = format < 0 ? PMCSHIM_FORMAT_TABLE : format;
	if (!pattern)
		return 0;

	ret = check_pattern(pattern, err);
	if (ret)
		return ret;
	to->pattern = make_absolute(pattern);
	to->path = to->pattern ? expand(to, false) : NULL;
	if (!to->path)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	look(&to->seen, to->path);
	return 0;
}

/* Whether another process has written the file since we looked. */
static bool has_changed(const struct pmcshim_destination *to)
{
	struct stat now;

	look(&now, to->path);
	return S_ISREG(now.st_mode) &&
	       (now.st_ino != to->seen.st_ino || now.st_size != to->seen.st_size ||
		now.st_mtim.tv_sec != to->seen.st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != to->seen.st_mtim.tv_nsec);
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

static int write_file(const char *path, const char *mode, const struct pmcshim_report *report,
		      enum pmcshim_format format)
{
	FILE *file = fopen(path, mode);
	int ret = 0;

	if (!file)
		return -errno;
	pmcshim_report_print(file, report, format);
	if (fflush(file) || ferror(file))
		ret = -(errno ?: EIO);
	return fclose(file) && !ret ? -errno : ret;
}

/* A full disk or a crash must leave the old report, not half of the new one. */
static int replace_file(char *path, const struct pmcshim_report *report, enum pmcshim_format format)
{
	char target[PATH_MAX], *scratch;
	const char *name = realpath(path, target) ?: path;
	int ret;

	if (is_special(path))
		return write_file(path, "ae", report, format);
	make_parents(path);
	if (asprintf(&scratch, "%s.%d.tmp", name, getpid()) < 0)
		return -ENOMEM;
	ret = write_file(scratch, "wxe", report, format);
	if (!ret && rename(scratch, name))
		ret = -errno;
	if (ret && ret != -EEXIST)
		unlink(scratch);
	free(scratch);
	return ret;
}

/* In one piece, so that the reports of several processes do not mix. */
static void write_stderr(const struct pmcshim_report *report, enum pmcshim_format format)
{
	char *text = NULL;
	size_t size;
	FILE *buffer = open_memstream(&text, &size);

	if (buffer)
		pmcshim_report_print(buffer, report, format);
	if (buffer && !fclose(buffer))
		fwrite(text, 1, size, stderr);
	else
		pmcshim_report_print(stderr, report, format);
	free(text);
}

int pmcshim_destination_write(struct pmcshim_destination *to, const struct pmcshim_report *report,
			      struct pmcshim_error *err)
{
	int ret;

	if (to->format == PMCSHIM_FORMAT_NONE)
		return 0;
	if (!to->path) {
		/* With no events, a table would only repeat the error. */
		if (report->nr_events || to->format != PMCSHIM_FORMAT_TABLE)
			write_stderr(report, to->format);
		return 0;
	}
	if (to->forked || has_changed(to)) {
		char *own = expand(to, true);

		if (!own)
			return pmcshim_fail(err, -ENOMEM,
					    "out of memory: the region report is lost");
		free(to->path);
		to->path = own;
	}
	ret = replace_file(to->path, report, to->format);
	look(&to->seen, to->path);
	if (!ret)
		return 0;
	write_stderr(report, to->format);
	return pmcshim_fail(err, ret, "cannot write '%s': %s. The report went to stderr", to->path,
			    strerror(-ret));
}
