// SPDX-License-Identifier: MIT
/*
 * The tester's report. It leaves out whatever could name the host or a user: the live sets, the
 * kernel's build string and local version, and the user's settings.
 */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "cmd/doctor/self_check.h"
#include "cmd/doctor/tester_report.h"
#include "sys/hardware.h"
#include "sys/watchdog.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#define SYSLOG_READ_ALL		3
#define SYSLOG_SIZE_BUFFER	10

/* Messages would quote these, in whole or in part, so the report is made without them. */
static const char *const private_variables[] = {
	"PMCSHIM_EVENTS_PATH", "PMCSHIM_BACKEND", "PMCSHIM_EVENTS", "PMCSHIM_MULTIPLEX",
};

static void heading(FILE *file, const char *title)
{
	fprintf(file, "\n==== %s ====\n\n", title);
}

static void print_versions(FILE *file)
{
	char model[128] = "", microcode[32] = "";
	const struct pmcshim_proc_field fields[] = {
		{ "model name : %127[^\n]", model }, { "microcode : %31[^\n]", microcode },
	};
	struct utsname kernel = {};
	int length;

	uname(&kernel);
	length = (int)strspn(kernel.release, "0123456789.");
	fprintf(file, "pmcshim report, format 1\npmcread: %s\nLinux: %.*s\n", PACKAGE_VERSION, length,
		kernel.release);
	pmcshim_proc_scan("/proc/cpuinfo", fields, ARRAY_SIZE(fields));
	text_line(file, "model name: %s", model);
	text_line(file, "microcode: %s", *microcode ? microcode : "unknown");
}

/* Only the lines of the module's start-up, so that no name of a program can get in. */
static void print_boot_lines(FILE *file)
{
	int size = klogctl(SYSLOG_SIZE_BUFFER, NULL, 0), found = 0;
	char *log = xkeep(xcalloc(size > 0 ? size + 1 : 1, 1)), *rest = log, *line;

	if (size < 0 || klogctl(SYSLOG_READ_ALL, log, size) < 0) {
		fprintf(file, "The kernel log cannot be read: %m. Run this as root.\n");
		return;
	}
	while ((line = strsep(&rest, "\n"))) {
		line = strstr(line, "pmcshim: ");
		if (!line || (!strstr(line, "PMU version") && !strstr(line, "not loading")))
			continue;
		text_line(file, "%s", line);
		found++;
	}
	if (!found)
		fputs("The kernel log has none.\n", file);
}

/* Up to where `pmcread info` begins its list of sets. */
static void copy_public(FILE *to, FILE *from)
{
	char *line = NULL;
	size_t room;

	while (getline(&line, &room, from) > 0 && fnmatch("@(Sets|Your sets):*", line, FNM_EXTMATCH))
		fputs(line, to);
	free(line);
}

/* A section is either the function @own or the subcommand @argv. */
static NO_RETURN void become_section(int fd, void (*own)(struct output *out),
				     const char *const argv[])
{
	struct output *out;

	if (dup2(fd, STDOUT_FILENO) < 0 || dup2(fd, STDERR_FILENO) < 0)
		_exit(EXIT_TOOL);
	if (own) {
		out = output_open(NULL, STDOUT_FILENO);
		own(out);
		_exit(output_close(out, 0));
	}
	execv("/proc/self/exe", (char *const *)argv);
	complain("cannot run pmcread again: %m");
	_exit(EXIT_TOOL);
}

/* Each section has a process of its own: on untried hardware, a crash is a finding too. */
static void run_section(FILE *file, const char *title, void (*own)(struct output *out),
			const char *const argv[])
{
	int fd = memfd_create("section", MFD_CLOEXEC), status;
	FILE *captured = fd < 0 ? NULL : fdopen(fd, "r");
	pid_t pid = captured ? fork() : -1;

	if (!pid)
		become_section(fd, own, argv);
	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		die("cannot make the report: %m");

	heading(file, title);
	fseek(captured, 0, SEEK_SET);
	copy_public(file, captured);
	fclose(captured);
	if (WIFSIGNALED(status))
		fprintf(file, "\n[ended by signal %d]\n", WTERMSIG(status));
	else if (WEXITSTATUS(status))
		fprintf(file, "\n[exit status %d]\n", WEXITSTATUS(status));
	if (WIFSIGNALED(status) || WEXITSTATUS(status) > EXIT_NEGATIVE)
		complain("the section '%s' failed, and says why", title);
}

/* Even root may not, under lockdown or in a container, and then no experiment would run. */
static bool may_count_refused(void)
{
	return can_open("r00c0:u", PMCSHIM_BACKEND_MODULE,
			PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_MULTIPLEX | PMCSHIM_OPEN_ALLOW_REFUSED, NULL);
}

#define SUBCOMMAND(...)	((const char *const []){ "pmcread", __VA_ARGS__, NULL })

void doctor_report(struct output *out, bool pause_watchdog)
{
	struct pmcshim_buffer buffer;
	/* Gathered in memory, so that a report cut short does not replace a whole one. */
	FILE *file = xbuffer_open(&buffer);

	for (size_t i = 0; i < ARRAY_SIZE(private_variables); i++)
		unsetenv(private_variables[i]);
	print_versions(file);
	run_section(file, "Diagnosis", NULL, SUBCOMMAND("doctor"));
	heading(file, "The module's boot line");
	print_boot_lines(file);
	run_section(file, "PMU", NULL, SUBCOMMAND("info"));

	if (pause_watchdog)
		watchdog_pause();
	run_section(file, "Self-checks", doctor_self_check, NULL);
	run_section(file, "Quirks", NULL,
		    SUBCOMMAND("quirks", may_count_refused() ? "--allow-refused" : NULL));
	run_section(file, "Presets", NULL, SUBCOMMAND("list", "--presets"));
	run_section(file, "Native events", NULL, SUBCOMMAND("list", "--native", "--all"));

	fputs(xkeep(xbuffer_close(&buffer)), out->file);
}
