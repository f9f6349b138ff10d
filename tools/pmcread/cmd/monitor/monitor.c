// SPDX-License-Identifier: MIT
/* pmcread monitor: follow the module's notices. */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "cmd/monitor/monitor.h"
#include "sys/hardware.h"
#include "sys/launch.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/output.h"

#define MODULE_POLL_MS	1000

static const struct usage usage = {
	.intro = "Usage: pmcread monitor [OPTION...]\n"
		 "Print the module's notices until interrupted. Needs CAP_SYS_ADMIN.",
};

static const struct kind {
	const char *name;
	const char *meaning;
} kinds[] = {
	[PMCSHIM_NOTICE_LEASE_TAKEN] = { "lease-taken", "the module has borrowed counters from perf" },
	[PMCSHIM_NOTICE_LEASE_RELEASED] = { "lease-released", "the module has given them all back" },
	[PMCSHIM_NOTICE_INTERFERENCE] = { "interference", "something else wrote to the PMU" },
	[PMCSHIM_NOTICE_THROTTLE] = { "throttle", "samples came too fast, and were paused" },
};

static const struct kind listening = { "listening", "notices from now on will be shown" };
static const struct kind lost = { "lost", "notices came too fast, and some were dropped" };
static const struct kind unknown = { "unknown", "the module is newer than this pmcread" };

struct monitor {
	struct output *out;
	bool json;
	uint64_t remaining;
};

static void print_line(const struct monitor *monitor, const struct kind *kind, int cpu)
{
	struct json json = { .file = monitor->out->file, .one_line = true };
	struct timespec now;
	char seconds[32], stamp[64];
	struct tm utc;

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(seconds, sizeof(seconds), "%FT%T", gmtime_r(&now.tv_sec, &utc));
	snprintf(stamp, sizeof(stamp), "%s.%06ldZ", seconds, now.tv_nsec / 1000);
	if (!monitor->json) {
		fprintf(json.file, "%s  %-14s  ", stamp, kind->name);
		if (cpu >= 0)
			fprintf(json.file, "CPU %d: ", cpu);
		fprintf(json.file, "%s\n", kind->meaning);
		return;
	}
	json_document(&json);
	json_text(&json, "time", stamp);
	json_text(&json, "notice", kind->name);
	json_u64_if(&json, "cpu", cpu >= 0, cpu);
	json_end(&json);
}

static void print_notice(const struct pmcshim_control_notice *notice, void *context)
{
	struct monitor *monitor = context;

	if (!monitor->remaining)
		return;
	monitor->remaining--;
	print_line(monitor, notice->notice < ARRAY_SIZE(kinds) ? &kinds[notice->notice] : &unknown,
		   notice->cpu);
}

static void follow_notices(struct monitor *monitor, struct pmcshim_control *control)
{
	struct pmcshim_error err;
	struct launch waiter;
	int fd, ret;

	launch_prepare(&waiter, NULL, NULL, NULL);
	fd = pmcshim_control_subscribe(control, &err);
	if (fd < 0)
		die("%s", err.message);
	print_line(monitor, &listening, -1);

	/* Unloading the module does not wake the descriptor, so ask now and then. */
	while (output_flush(monitor->out) && monitor->remaining &&
	       launch_wait(&waiter, fd, MODULE_POLL_MS) != LAUNCH_DONE) {
		ret = pmcshim_control_notices(control, print_notice, monitor, &err);
		if (ret == -ENOBUFS)
			print_line(monitor, &lost, -1);
		else if (ret)
			die("%s", err.message);
	}
}

int cmd_monitor(int argc, char **argv)
{
	struct monitor monitor = { .remaining = UINT64_MAX };
	const struct option_row *row, rows[] = {
		{ "-n, --count N", "stop after N notices", .key = 'n' },
		{ "--json", "one JSON object a line", .flag = &monitor.json },
		{}
	};
	struct hardware hardware;
	struct pmcshim_error err;

	while ((row = next_option(argc, argv, &usage, rows)))
		if (row->key == 'n')
			monitor.remaining = option_number("-n", optarg, 1, UINT64_MAX);
	expect_no_operands(argc, argv);

	if (hardware_open(&hardware, &err))
		die("%s", err.message);
	monitor.out = output_open(NULL, STDOUT_FILENO);
	follow_notices(&monitor, hardware.control);
	hardware_close(&hardware);
	return output_close(monitor.out, 0);
}
