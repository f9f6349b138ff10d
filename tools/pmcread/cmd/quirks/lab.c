// SPDX-License-Identifier: MIT
/*
 * Counting one encoding over one workload. An experiment names the exact bits and the counter,
 * which the library would choose itself, so its sets are made with the module's own ioctls.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "cmd/quirks/lab.h"
#include "measure/loops.h"
#include "sys/launch.h"
#include "sys/signals.h"
#include "util/memory.h"
#include "util/text.h"

#define MIXED_ROUNDS	5000
#define SNIPPET_ROUNDS	10000	/* copies of a snippet, in one count */
#define TRIES		3

struct pmcshim_explanation *lab_encode(const struct lab *lab, const char *text)
{
	const unsigned int flags = PMCSHIM_OPEN_MULTIPLEX | PMCSHIM_OPEN_NO_SPLIT |
				   PMCSHIM_OPEN_ALLOW_REFUSED | PMCSHIM_OPEN_USER_DEFAULT;
	struct pmcshim_explanation *x = explain_events(lab->hardware.processor, text, flags);

	for (const struct pmcshim_explained_event *event = x->events; event; event = event->next) {
		if (event->refusal)
			die("%s", event->refusal->message);
		if (event->nr_parts != 1 || event->parts[0].type != PMCSHIM_EVENT_HARDWARE)
			die("%s: an experiment needs a hardware event that takes one counter; 'pmcread explain' shows its parts",
			    event->name);
		if (event->parts[0].flags & PMCSHIM_EVENT_KERNEL)
			die("%s: experiments count user mode only; leave out the mode", event->name);
	}
	return x;
}

struct ruling lab_rule(const struct lab *lab, const struct pmcshim_encoding *encoding)
{
	const char *text = textf(encoding->extra ? "%s/config=0x%llx,config1=0x%llx/" :
						   "%s/config=0x%llx/",
				 lab->pmu->pmu, encoding->config, encoding->extra);
	struct pmcshim_explanation *x = explain_events(lab->hardware.processor, text, 0);
	const struct pmcshim_explained_counter *counter = x->events->counters;
	struct ruling ruling = { .verdict = PMCSHIM_VERDICT_REFUSED };

	if (counter)
		ruling = (struct ruling){ counter->verdict, counter->hosts, counter->paired };
	pmcshim_explanation_free(x);
	return ruling;
}

int lab_open_device(void)
{
	int fd = open(PMCSHIM_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s: %s", PMCSHIM_DEVICE, strerror(errno));
	return fd;
}

/* @pid is a command that has not been started, or 0 for this thread. */
static int open_probe(struct lab *lab, const struct probe *probe, int pid)
{
	struct pmcshim_event event = {
		.core_types = 1U << lab->type,
		.flags = PMCSHIM_EVENT_USER,
		.counters = probe->counters,
	};
	struct pmcshim_ioc_create create = {
		.size = sizeof(create),
		.flags = (probe->refused ? PMCSHIM_SET_ALLOW_REFUSED : 0) |
			 (pid ? PMCSHIM_SET_ON_EXEC | PMCSHIM_SET_CHILDREN : 0),
		.pid = pid,
		.nr_events = 1,
		.events = (uintptr_t)&event,
		.event_size = sizeof(event),
	};
	const struct pmcshim_refusal *refusal = &create.refusal;
	int set = lab_open_device();

	event.on[lab->type] = probe->encoding;
	if (!TEMP_FAILURE_RETRY(ioctl(set, PMCSHIM_IOC_CREATE, &create)))
		return set;
	pmcshim_fail(&lab->err, -errno, "%s%s", refusal->event < 0 ? "" : "the event: ",
		     refusal->reason ? pmcshim_reason_text(refusal->reason) : strerror(errno));
	lab->err.reason = (int)refusal->reason;
	close(set);
	return lab->err.code;
}

int lab_open(struct lab *lab, const struct probe *probe)
{
	return open_probe(lab, probe, 0);
}

/* Not with RDPMC: such a read starts again after a context switch, so its own cost would vary. */
static int read_probe(struct lab *lab, int set, uint64_t *total)
{
	int flags = ioctl(set, PMCSHIM_IOC_TOTALS, total);

	if (flags < 0)
		return pmcshim_fail(&lab->err, -errno, "cannot read the count: %s", strerror(errno));
	if (flags)
		return pmcshim_fail(&lab->err, -EAGAIN, "the count was flagged: %s",
				    pmcshim_status_name(flags));
	return 0;
}

/* Not inlined, so that every call runs the same instructions around the workload. */
__attribute__((noinline)) int lab_run(struct lab *lab, int set, void (*workload)(uint64_t),
				      uint64_t rounds, uint64_t *count)
{
	uint64_t before = 0, after = 0;
	int ret = read_probe(lab, set, &before);

	workload(rounds);
	ret = ret ?: read_probe(lab, set, &after);
	*count = after - before;
	return ret;
}

static int count_command(struct lab *lab, const struct probe *probe, uint64_t *count)
{
	struct launch launch;
	int set, ret;

	launch_rewind_input();
	launch_prepare(&launch, lab->command, NULL, NULL);
	set = open_probe(lab, probe, launch.pid);
	if (set < 0) {
		launch_cancel(&launch);
		signals_release();
		return set;
	}
	if (launch_start(&launch))
		launch_wait(&launch, -1, -1);
	ret = read_probe(lab, set, count);
	close(set);
	if (launch.interrupt)
		exit(EXIT_SIGNAL_BASE + launch.interrupt);
	if (launch.status)
		die("'%s' ended with status %d; an experiment needs a command that succeeds each time",
		    lab->command[0], launch.status);
	signals_release();
	return ret;
}

static int count_built_in(struct lab *lab, const struct probe *probe, uint64_t counts[TRIES])
{
	int set, ret = 0;

	/* Fault the pages in first. */
	workload_mixed(WORKLOAD_SWEEP / 64);
	set = lab_open(lab, probe);
	if (set < 0)
		return set;
	for (int i = 0; i < TRIES && !ret; i++)
		ret = lab_run(lab, set, workload_mixed, MIXED_ROUNDS, &counts[i]);
	close(set);
	return ret;
}

static int count_routine(struct lab *lab, int set, void (*routine)(void *), uint64_t *count)
{
	uint64_t before = 0, after = 0;
	int ret = read_probe(lab, set, &before);

	for (size_t done = 0; done < SNIPPET_ROUNDS; done += lab->snippet->copies)
		routine(lab->snippet);
	ret = ret ?: read_probe(lab, set, &after);
	*count = after - before;
	return ret;
}

/* By taking a difference, the code around the copies cannot pass for them. */
static int count_snippet(struct lab *lab, const struct probe *probe, uint64_t counts[TRIES])
{
	int set = lab_open(lab, probe), ret = 0;

	if (set < 0)
		return set;
	for (int i = 0; i < TRIES && !ret; i++) {
		uint64_t more = 0, fewer = 0;

		ret = count_routine(lab, set, snippet_run_long, &more) ?:
		      count_routine(lab, set, snippet_run_short, &fewer);
		counts[i] = more > fewer ? more - fewer : 0;
	}
	close(set);
	return ret;
}

int lab_count(struct lab *lab, const struct probe *probe, struct spread *spread)
{
	uint64_t counts[TRIES];
	int ret = 0;

	if (!lab->command[0])
		ret = (lab->snippet ? count_snippet : count_built_in)(lab, probe, counts);
	for (int i = 0; i < TRIES && lab->command[0] && !ret; i++)
		ret = count_command(lab, probe, &counts[i]);
	if (ret)
		return ret;
	qsort(counts, TRIES, sizeof(*counts), compare_u64);
	*spread = (struct spread){ counts[TRIES / 2], counts[TRIES - 1] - counts[0] };
	return 0;
}
