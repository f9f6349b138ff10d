// SPDX-License-Identifier: MIT
/* pmcread doctor: its options. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/doctor/diagnose.h"
#include "cmd/doctor/doctor.h"
#include "cmd/doctor/tester_report.h"
#include "util/message.h"
#include "util/options.h"

#define DEFAULT_REPORT	"pmcshim-report.txt"

static const struct usage usage = {
	"Usage: pmcread doctor [--json] [-o FILE]\n"
	"       pmcread doctor --report [--pause-watchdog] [FILE]\n"
	"Say why counting does or does not work here, and how to fix it.",
	.outro = "The diagnosis exits with 1 if hardware events cannot be counted.",
};

static int write_report(const char *path, bool pause_watchdog)
{
	struct output *out;
	struct stat old;
	bool to_file;
	int status;

	if (!path && !stat(DEFAULT_REPORT, &old) && old.st_size)
		die("%s exists; move it, or name the file to write", DEFAULT_REPORT);
	path = path ?: DEFAULT_REPORT;
	out = output_open(path, STDOUT_FILENO);
	to_file = out->fd > STDERR_FILENO;
	doctor_report(out, pause_watchdog);
	status = output_close(out, 0);
	if (!status && to_file)
		complain("wrote %s; read it through, and send it to the project", path);
	return status;
}

int cmd_doctor(int argc, char **argv)
{
	bool report = false, pause_watchdog = false;
	enum format format = FORMAT_TABLE;
	const char *path = NULL;
	const struct option_row rows[] = {
		{ "--report", "write the diagnosis, events, self-checks and quirks to FILE, by\n"
		  "default " DEFAULT_REPORT "; it names no host or user", .optional = true,
		  .flag = &report, .text = &path },
		{ "--pause-watchdog", "free the NMI watchdog's counter, so that it is tested too (root)",
		  .flag = &pause_watchdog },
		{ "-o, --output FILE", "write there; - is standard output", .text = &path },
		OPTION_FORMAT("--json", "print the diagnosis as JSON", &format, FORMAT_JSON),
		{}
	};
	struct output *out;

	take_options(argc, argv, &usage, rows);
	if (report && !path && optind < argc)
		path = argv[optind++];
	expect_no_operands(argc, argv);
	if (report && format == FORMAT_JSON)
		die_usage("the report is text; leave out --json");
	if (pause_watchdog && !report)
		die_usage("--pause-watchdog goes with --report");

	if (report)
		return write_report(path, pause_watchdog);
	out = output_open(path, STDOUT_FILENO);
	return output_close(out, doctor_diagnose(out, format) ? 0 : EXIT_NEGATIVE);
}
