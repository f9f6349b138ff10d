// SPDX-License-Identifier: MIT
/* pmcread: the table of subcommands. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/doctor/doctor.h"
#include "cmd/explain/explain.h"
#include "cmd/info/info.h"
#include "cmd/list/list.h"
#include "cmd/monitor/monitor.h"
#include "cmd/quirks/quirks.h"
#include "cmd/record/record.h"
#include "cmd/regs/regs.h"
#include "cmd/snippet/snippet.h"
#include "cmd/stat/stat.h"
#include "sys/signals.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/output.h"

/*
 * Some subcommands need libdw or jansson, and to load those would cost more than all else in a short
 * `pmcread stat`. So each is a program of its own, in the directory of pmcread's executable.
 */
static int run_program(int argc, char **argv)
{
	char *self = realpath("/proc/self/exe", NULL);

	(void)argc;
	if (!self)
		die("cannot find pmcread's own directory through /proc: %m; run pmcread-%s instead",
		    argv[0]);
	argv[0] = xasprintf("%s/pmcread-%s", dirname(self), argv[0]);
	execv(argv[0], argv);
	die("cannot run %s: %m; it belongs beside pmcread, so install pmcread again or copy both",
	    argv[0]);
}

/* A subcommand gets its own name as argv[0], and returns the exit status. */
static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} subcommands[] = {
	{ "stat", cmd_stat, "count events for a command, a process, a thread or CPUs" },
	{ "compare", run_program, "say whether a change made a command better or worse" },
	{ "snippet", cmd_snippet, "count events for a few lines of assembly" },
	{ "info", cmd_info, "describe the PMU and the live sets" },
	{ "list", cmd_list, "list the events that can be counted" },
	{ "explain", cmd_explain, "show how events are encoded and placed, or why they are refused" },
	{ "record", cmd_record, "sample a command, a process or CPUs into a perf.data file" },
	{ "report", run_program, "summarize a recording" },
	{ "doctor", cmd_doctor, "say why counting does or does not work here" },
	{ "quirks", cmd_quirks, "measure what the PMU really does" },
	{ "regs", cmd_regs, "show the PMU registers, decoded" },
	{ "monitor", cmd_monitor, "follow the module's notices" },
};

static int print_help(void)
{
	struct output *out = output_open(NULL, STDOUT_FILENO);

	fputs("Usage: pmcread SUBCOMMAND [OPTION...]\n"
	      "       pmcread [OPTION...] [--] COMMAND...    the same as pmcread stat\n\n",
	      out->file);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(out->file, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
	fputs("\n'pmcread SUBCOMMAND --help' lists its options. --version prints the version.\n",
	      out->file);
	return output_close(out, 0);
}

static int print_version(void)
{
	struct output *out = output_open(NULL, STDOUT_FILENO);

	fputs("pmcread " PACKAGE_VERSION "\n", out->file);
	return output_close(out, 0);
}

int main(int argc, char **argv)
{
	reserve_standard_fds();
	signals_init();

	if (argc < 2)
		die_usage("give a command to count, or a subcommand");
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return print_help();
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		return print_version();

	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[1], subcommands[i].name)) {
			set_subcommand(argv[1]);
			return subcommands[i].run(argc - 1, argv + 1);
		}
	}
	set_subcommand("stat");
	return cmd_stat(argc, argv);
}
