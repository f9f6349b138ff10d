// SPDX-License-Identifier: MIT
#include <pmcshim.h>

#include "sample/perf_events.h"

int pmcshim_perf_event_read(struct pmcshim_perf_events *perf, const struct pmcshim_perf_event *event,
			    struct pmcshim_perf_event_totals *totals)
{
	long got;

	*totals = (struct pmcshim_perf_event_totals){};
	got = pmcshim_fd_read(&event->fd, totals, sizeof(*totals));
	/* A pinned event that found no counter. */
	if (!got)
		perf->flags |= PMCSHIM_DISTURBED;
	return got < 0 ? (int)got : 0;
}

static int read_witness(struct pmcshim_perf_events *perf, const struct pmcshim_perf_event *event,
			struct pmcshim_perf_event_totals *totals)
{
	while (event->samples)
		event--;
	return pmcshim_perf_event_read(perf, event, totals);
}

static bool is_behind(const struct pmcshim_perf_event *event, uint64_t witness_time, uint64_t time)
{
	return (int64_t)((event->on ? witness_time - event->time_due : event->time_due) - time) > 0;
}

int pmcshim_perf_event_is_behind(struct pmcshim_perf_events *perf,
				 const struct pmcshim_perf_event *event, uint64_t witness_time,
				 uint64_t time)
{
	struct pmcshim_perf_event_totals witness, own;
	int ret;

	if (!perf->compares_times || !is_behind(event, witness_time, time))
		return 0;
	/* A time that was read in the middle of a context switch is stale. */
	ret = read_witness(perf, event, &witness) ?: pmcshim_perf_event_read(perf, event, &own);
	return ret ?: is_behind(event, witness.time, own.time);
}

static int note_switch(struct pmcshim_perf_events *perf, struct pmcshim_perf_event *event, bool on)
{
	struct pmcshim_perf_event_totals witness;
	int ret;

	if (!perf->compares_times || on == event->on)
		return 0;
	ret = read_witness(perf, event, &witness);
	if (ret)
		return ret;
	event->time_due = witness.time - event->time_due;
	event->on = on;
	return 0;
}

/* The time that is due lies within the event's own, so an event that keeps its counter is never behind. */
int pmcshim_perf_event_switch(struct pmcshim_perf_events *perf, struct pmcshim_perf_event *event,
			      bool on)
{
	struct pmcshim_perf_event_totals totals;
	int ret;

	if (!on) {
		ret = note_switch(perf, event, false);
		return (int)pmcshim_fd_ioctl(&event->fd, PERF_EVENT_IOC_DISABLE, NULL) ?: ret;
	}
	/* Enabling a displaced event revives it, and each start lets it catch up a little. */
	ret = pmcshim_perf_event_read(perf, event, &totals);
	if (!ret && !event->on && totals.time < event->time_due)
		perf->flags |= PMCSHIM_DISTURBED;
	return ret ?: (int)pmcshim_fd_ioctl(&event->fd, PERF_EVENT_IOC_ENABLE, NULL) ?:
	       note_switch(perf, event, true);
}
