// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "regions/destination.h"
#include "regions/process.h"

#define RANK_DEFAULT	"pmcshim-regions/rank-%r.json"

static const char *const format_names[] = {
	[PMCSHIM_FORMAT_TABLE] = "table",
	[PMCSHIM_FORMAT_CSV] = "csv",
	[PMCSHIM_FORMAT_JSON] = "json",
	[PMCSHIM_FORMAT_NONE] = "none",
};

static int find_format(const char *name)
{
	for (int format = 0; format <= PMCSHIM_FORMAT_NONE; format++)
		if (!strcasecmp(name, format_names[format]))
			return format;
	return -1;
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
	const char *suffix = pmcshim_path_extension(to->pattern);
	bool has_rank = false, has_pid = false;
	char host[HOST_NAME_MAX + 1] = "";
	struct pmcshim_buffer buffer;
	FILE *out = pmcshim_buffer_open(&buffer);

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
	return pmcshim_buffer_close(&buffer);
}

char *pmcshim_pattern_in(const char *directory, const char *pattern)
{
	char *result = malloc(2 * strlen(directory) + strlen(pattern) + sizeof("/")), *end = result;

	if (!result)
		return NULL;
	for (const char *p = directory; *p; p++) {
		*end++ = *p;
		if (*p == '%')
			*end++ = '%';
	}
	sprintf(end, "/%s", pattern);
	return result;
}

/* The program may change its directory before it exits. */
static char *make_absolute(const char *pattern)
{
	const char *shells = secure_getenv("PWD");
	char directory[PATH_MAX];

	if (*pattern == '/' || !getcwd(directory, sizeof(directory)))
		return strdup(pattern);
	/* daemon(3) has moved a process to the root, but the shell's $PWD is what the user meant. */
	if (!strcmp(directory, "/") && getpid() != pmcshim_origin.pid && shells && *shells == '/')
		return pmcshim_pattern_in(shells, pattern);
	return pmcshim_pattern_in(directory, pattern);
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
	to->file.own_directory = !pattern || !*pattern;
	if (to->file.own_directory)
		pattern = fallback ?: rank < 0 ? NULL : RANK_DEFAULT;
	else if (!strcmp(pattern, "-"))
		pattern = NULL;
	if (pattern && !(name && *name) && *pmcshim_path_extension(pattern))
		format = find_format(pmcshim_path_extension(pattern) + 1);
	to->format = format < 0 ? PMCSHIM_FORMAT_TABLE : format;
	if (!pattern)
		return 0;

	ret = check_pattern(pattern, err);
	if (ret)
		return ret;
	to->pattern = make_absolute(pattern);
	to->file.path = to->pattern ? expand(to, false) : NULL;
	if (!to->file.path)
		return pmcshim_fail(err, -ENOMEM, "out of memory");
	pmcshim_file_look(&to->file);
	/*
	 * In a worker that was forked before any region, a file that is newer than the program's start
	 * is the report of another worker. It must not be moved aside as an earlier run's.
	 */
	to->forked = getpid() != pmcshim_origin.pid &&
		     pmcshim_timespec_ns(to->file.seen.st_mtim) >= pmcshim_origin.file_time_ns;
	return 0;
}

/* NULL if memory has run out. */
static char *render(const struct pmcshim_report *report, enum pmcshim_format format, bool terminal)
{
	struct pmcshim_buffer buffer;

	if (!pmcshim_buffer_open(&buffer))
		return NULL;
	pmcshim_report_print(buffer.file, report, format, terminal);
	return pmcshim_buffer_close(&buffer);
}

bool pmcshim_pending_fill(struct pmcshim_pending *pending, const struct pmcshim_report *report,
			  enum pmcshim_format format)
{
	if (format == PMCSHIM_FORMAT_CSV) {
		pending->for_terminal = render(report, format, true);
		if (!pending->for_terminal)
			return false;
	}
	pending->text = render(report, format, false);
	return pending->text;
}

static const char *text_for(const struct pmcshim_pending *pending, int fd)
{
	return pending->for_terminal && isatty(fd) ? pending->for_terminal : pending->text;
}

static int cannot_write(const char *path, int code, struct pmcshim_error *err)
{
	return pmcshim_fail(err, code, "cannot write '%s': %s. The report went to stderr", path,
			    strerror(-code));
}

static int append(const struct pmcshim_pending *pending)
{
	int fd = open(pending->device, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY), ret;

	if (fd < 0)
		return -errno;
	ret = pmcshim_write_all(fd, text_for(pending, fd));
	return close(fd) && !ret ? -errno : ret;
}

/* In one piece, so that the reports of several processes do not mix. */
int pmcshim_pending_flush(struct pmcshim_pending *pending, FILE *stream, struct pmcshim_error *err)
{
	int ret = pending->text && pending->device ? append(pending) : 0;
	sigset_t mask;

	if (pending->text && (ret || !pending->device))
		fputs(text_for(pending, fileno(stream)), stream);
	if (ret)
		cannot_write(pending->device, ret, err);
	if (*pending->remark)
		pmcshim_complain(pending->remark);
	pmcshim_signals_block(&mask);
	free(pending->text);
	free(pending->for_terminal);
	free(pending->device);
	pmcshim_signals_restore(&mask);
	return ret;
}

static int use_own_name(struct pmcshim_destination *to)
{
	char *path = expand(to, true);

	if (!path)
		return -ENOMEM;
	/* A pattern with %p gave this name already, and the file may be our own. */
	to->file.written = to->file.written && !strcmp(path, to->file.path);
	free(to->file.path);
	to->file.path = path;
	to->own_name_of = getpid();
	return 0;
}

/* Root can write to any file, but should respect one that was protected. */
static bool is_read_only(const char *path, const struct stat *status)
{
	return status->st_mode && (!(status->st_mode & S_IWUSR) ||
				   (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) && errno == EACCES));
}

static int write_file(struct pmcshim_destination *to, const struct pmcshim_pending *pending,
		      bool yield)
{
	int ret = -EEXIST;

	if (to->own_name_of != getpid()) {
		if (!yield && !to->forked)
			ret = pmcshim_file_publish(&to->file, pending->text, false);
		if (ret != -EEXIST)
			return ret;
		ret = use_own_name(to);
		if (ret)
			return ret;
	}
	return pmcshim_file_publish(&to->file, pending->text, true);
}

static int write_regular(struct pmcshim_destination *to, const struct pmcshim_report *report,
			 struct pmcshim_pending *pending, struct pmcshim_error *err)
{
	struct pmcshim_file present = { .path = to->file.path };
	bool read_only, is_empty_report;
	int ret = 0;

	pmcshim_file_look(&present);
	if (present.seen.st_mode)
		to->file.like = present.seen;
	read_only = is_read_only(present.path, &present.seen);
	is_empty_report = !report->nr_events && present.seen.st_size && !to->file.written;

	/*
	 * A report that counted nothing does not replace one that did. A rank writes it under another
	 * name all the same, or a merge would take the earlier report for this run's.
	 */
	if (is_empty_report && report->job.rank < 0) {
		snprintf(pending->remark, sizeof(pending->remark),
			 "nothing was counted, so '%s' is left as it was", present.path);
	} else {
		ret = write_file(to, pending, read_only || is_empty_report);
		if (ret)
			return cannot_write(to->file.path, ret, err);
		if (read_only && !to->forked)
			snprintf(pending->remark, sizeof(pending->remark),
				 "the earlier report is read-only, so this one is in '%s'",
				 to->file.path);
	}
	free(pending->text);
	pending->text = NULL;
	return ret;
}

int pmcshim_destination_write(struct pmcshim_destination *to, struct pmcshim_report *report,
			      struct pmcshim_pending *pending, struct pmcshim_error *err)
{
	bool regular = to->file.path && !is_special(to->file.path);

	/* With no events, a table on stderr would only repeat the error. */
	if (to->format == PMCSHIM_FORMAT_NONE ||
	    (!to->file.path && !report->nr_events && to->format == PMCSHIM_FORMAT_TABLE))
		return 0;
	if (!report->round)
		report->round = 1 + (regular ? pmcshim_report_round_in(to->file.path, &report->job) : 0);
	if (to->file.path && !regular)
		pending->device = strdup(to->file.path);
	if ((to->file.path && !regular && !pending->device) ||
	    !pmcshim_pending_fill(pending, report, to->format))
		return pmcshim_fail(err, -ENOMEM, "out of memory: the region report is lost");
	return regular ? write_regular(to, report, pending, err) : 0;
}
