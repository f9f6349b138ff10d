// SPDX-License-Identifier: MIT
/* The program pmcread-report, which `pmcread report` runs: its options, and the kinds of input. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/report/print_profile.h"
#include "cmd/report/region_merge.h"
#include "sys/launch.h"
#include "sys/signals.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/text.h"

#define DEFAULT_ROWS	20

static const struct usage usage = {
	"Usage: pmcread report [OPTION...] [FILE...]\n"
	"Summarize a recording from pmcread record or perf record. Given JSON region reports, or\n"
	"a directory of them, give each region's minimum, mean and maximum over the ranks.",
	.outro = "Example: pmcread report --sort line,variable --order latency",
};

/* Returns -1 for region reports: JSON, perhaps after a byte-order mark, or a directory. */
static int open_recording(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	char head[64 + 1] = "", *text;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open '%s': %m%s", path,
		    errno == ENOENT ? "; make a recording with pmcread record, or name one with -i" : "");
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		die("%s is no regular file; save it to one first", path);
	if (S_ISREG(status.st_mode) && read(fd, head, sizeof(head) - 1) < 0)
		die("cannot read '%s': %m", path);

	text = memcmp(head, UTF8_BOM, strlen(UTF8_BOM)) ? head : head + strlen(UTF8_BOM);
	if (S_ISDIR(status.st_mode) || text[strspn(text, " \t\r\n")] == '{') {
		close(fd);
		return -1;
	}
	if (memcmp(head, FILE_MAGIC, strlen(FILE_MAGIC)) != 0)
		die("%s is %snot a recording; make one with pmcread record, or a region report with PMCSHIM_FORMAT=json",
		    path, status.st_size ? "" : "empty, ");
	return fd;
}

/* Takes @fd. */
static int report_recording(const struct report_request *request, int fd)
{
	const char *path = request->inputs[0];
	struct pmcshim_error err;
	struct profile profile;
	int ret;

	if (request->nr_inputs > 1)
		die_usage("recordings cannot be merged; give one at a time");
	output_protect(request->out, path);
	/* libdw keeps each sampled file open. */
	raise_file_limit();
	ret = profile_read(&profile, request, fd, &err);
	close(fd);

	if (ret) {
		complain("%s: %s", path, err.message);
	} else {
		profile_print(&profile);
		output_flush(request->out);
		for (size_t i = 0; i < profile.warnings.count; i++)
			complain("%s", profile.warnings.all[i]);
	}
	profile_free(&profile);
	return ret ? EXIT_TOOL : 0;
}

/* Returns the value of -o. */
static const char *parse_options(struct report_request *to, int argc, char **argv)
{
	static const char *const orders[] = { "samples", "inclusive", "misses", "latency", NULL };
	/* All but the first are only for recordings. */
	enum { INPUT = 1, SORT, ORDER, LIMIT, STORED };
	const char *output = NULL;
	const struct option_row *row, rows[] = {
		{ "-i, --input FILE", "default perf.data", .key = INPUT },
		{ "-e, --event NAME", "which event of a recording (default: the first with samples)",
		  STORED, .text = &to->event },
		{ "-s, --sort KEYS", "a row for each combination of these, with commas between:\n"
		  "  code   symbol, line, instruction, object\n"
		  "  data   variable, allocation, page, cacheline, address, source\n"
		  "  tasks  command, pid, tid, cpu\n"
		  "(default: symbol, and a second table by variable)", .key = SORT },
		{ "--order BY", "samples, inclusive (with callees), misses or latency\n"
		  "(default: latency for data keys, else samples)", .key = ORDER },
		{ "-n, --limit N", "rows in each table; 0 is all (default: 20, all in JSON and CSV)",
		  .key = LIMIT },
		{ "--full-names", "keep parameters, and do not shorten names to fit the terminal",
		  STORED, .flag = &to->full_names },
		{ "--symfs DIR", "look for the sampled programs below DIR", STORED, .text = &to->symfs },
		OPTION_FORMAT("--json", "print JSON", &to->format, FORMAT_JSON),
		OPTION_FORMAT("--csv", "print CSV", &to->format, FORMAT_CSV),
		{ "--folded", "call stacks, for flame graphs", STORED, .flag = &to->folded },
		{ "-o, --output FILE", "instead of standard output", .text = &output },
		{}
	};

	while ((row = next_option(argc, argv, &usage, rows))) {
		const char *name = strstr(row->usage, "--");

		if (row->key > INPUT)
			to->sample_option = textf("%.*s", (int)strcspn(name, " "), name);
		if (row->key == INPUT)
			to->inputs[to->nr_inputs++] = optarg;
		else if (row->key == SORT && to->sort)
			die_usage("give --sort once, with commas between the keys");
		else if (row->key == SORT)
			to->sort = optarg;
		else if (row->key == ORDER)
			to->order = ORDER_SAMPLES + option_choice("--order", optarg, orders);
		else if (row->key == LIMIT)
			to->limit = option_number("--limit", optarg, 0, INT32_MAX) ?: SIZE_MAX;
	}
	return output;
}

int main(int argc, char **argv)
{
	struct report_request request = { .inputs = xcalloc(argc + 1, sizeof(char *)) };
	const char *output;
	int fd, status;

	reserve_standard_fds();
	signals_init();
	set_subcommand("report");
	output = parse_options(&request, argc, argv);
	if (request.folded && (request.format || request.sort || request.order || request.limit))
		die_usage("--folded prints every stack in a format of its own; drop the other options");
	if (!request.limit)
		request.limit = request.format == FORMAT_TABLE ? DEFAULT_ROWS : SIZE_MAX;
	while (optind < argc)
		request.inputs[request.nr_inputs++] = argv[optind++];
	if (!request.nr_inputs)
		request.inputs[request.nr_inputs++] = "perf.data";

	fd = open_recording(request.inputs[0]);
	request.out = output_open(output, STDOUT_FILENO);
	status = fd < 0 ? report_regions(&request) : report_recording(&request, fd);
	free(request.inputs);
	return output_close(request.out, status);
}
