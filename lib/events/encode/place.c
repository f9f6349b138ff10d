// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "events/encode/judge.h"
#include "events/encode/place.h"

/* The distinct encodings of some events on one core type. */
struct demand {
	const struct pmcshim_machine *machine;
	unsigned int type;
	__u64 usable;			/* its counters */
	unsigned int n;
	struct pmcshim_placed *first[PMCSHIM_MAX_EVENTS];	/* the first event of each */
	struct pmcshim_need storage[PMCSHIM_MAX_EVENTS];
	const struct pmcshim_need *needs[PMCSHIM_MAX_EVENTS];
	struct pmcshim_place places[PMCSHIM_MAX_EVENTS];
};

/* The index of the demand that @event shares a counter with, or demand->n. */
static unsigned int find_equal(const struct demand *demand, const struct pmcshim_event *event)
{
	unsigned int i;

	for (i = 0; i < demand->n; i++) {
		const struct pmcshim_event *other = demand->first[i]->event;

		if (!((other->flags ^ event->flags) & (PMCSHIM_EVENT_USER | PMCSHIM_EVENT_KERNEL)) &&
		    other->counters == event->counters &&
		    same_encoding(&other->on[demand->type], &event->on[demand->type]))
			break;
	}
	return i;
}

/* Try the demands whose bit is in @subset. */
static enum pmcshim_reason try_subset(struct demand *demand, __u64 subset)
{
	unsigned int n = 0;

	for (unsigned int i = 0; i < demand->n; i++)
		if (subset >> i & 1)
			demand->needs[n++] = &demand->storage[i];
	if (n > PMCSHIM_MAX_COUNTERS)
		return PMCSHIM_REASON_TOO_MANY;
	return pmcshim_assign(demand->needs, n, demand->usable, demand->places);
}

/* A subset that does not fit, and would without any one of its members. */
static __u64 find_conflict(struct demand *demand)
{
	__u64 subset = 1;

	while (!try_subset(demand, subset))
		subset = subset << 1 | 1;
	for (unsigned int i = 0; i < demand->n; i++)
		if (subset >> i & 1 && try_subset(demand, subset & ~(1ULL << i)))
			subset &= ~(1ULL << i);
	return subset;
}

static void name_members(char *buffer, size_t size, const struct demand *demand, __u64 subset)
{
	int previous = -1;

	for (unsigned int i = 0; i < demand->n; i++) {
		if (!(subset >> i & 1) || demand->first[i]->owner == previous)
			continue;
		pmcshim_append(buffer, size, "%s'%.80s'", previous < 0 ? "" : ", ",
			       quote(demand->first[i]->name));
		previous = demand->first[i]->owner;
	}
}

static int refuse(struct demand *demand, unsigned int flags, struct pmcshim_error *err)
{
	const char *title = title_of(demand->machine, (int)demand->type), *advice;
	int general = __builtin_popcountll(demand->usable & GENERAL_COUNTERS_MASK);
	int fixed = __builtin_popcountll(demand->usable) - general;
	__u64 conflict = find_conflict(demand), hosts = 0;
	enum pmcshim_reason reason = try_subset(demand, conflict);
	const struct pmcshim_placed *last = demand->first[63 - __builtin_clzll(conflict)];
	unsigned int wanted = 0, paired = 0;
	char names[480] = "", counters[64] = "";

	for (unsigned int i = 0; i < demand->n; i++) {
		wanted += 1 + demand->storage[i].paired;
		paired += demand->storage[i].paired;
		if (conflict >> i & 1)
			hosts |= demand->storage[i].counters & demand->usable;
	}
	name_members(names, sizeof(names), demand, conflict);
	append(counters, "%d general counter%s", general, general == 1 ? "" : "s");
	if (fixed)
		append(counters, " and %d fixed, each for one event only", fixed);

	if (demand->first[0]->owner == demand->first[demand->n - 1]->owner)
		advice = "its parts must be counted together, so count them as separate events (`pmcread explain` shows them)";
	else if (flags & PMCSHIM_OPEN_MULTIPLEX)
		advice = "a group is counted all at once, so make it smaller";
	else
		advice = "count fewer at once, or allow multiplexing";

	if (reason == PMCSHIM_REASON_EXTRA_CONFLICT)
		pmcshim_fail(err, -ENOSPC, "%s need more different values in a second MSR than %s can hold; %s",
			     names, title, advice);
	else if (!paired && (~hosts & demand->usable & GENERAL_COUNTERS_MASK))
		pmcshim_fail(err, -ENOSPC, "%s can only use %s on %s, which is too few for them; %s",
			     names, counters_text(hosts), title, advice);
	else
		pmcshim_fail(err, -ENOSPC, "too many events: they need %u counters%s, and %s has %s, so '%s' does not fit; %s",
			     wanted, paired ? " (a FLOP event takes two)" : "", title, counters,
			     quote(last->name), advice);
	if (err) {
		err->event = last->owner;
		err->reason = (int)reason;
	}
	return -ENOSPC;
}

static int place_on_type(struct demand *demand, struct pmcshim_placed *events, unsigned int n,
			 unsigned int flags, struct pmcshim_error *err)
{
	unsigned int type = demand->type;
	struct pmcshim_ruling ruling;

	demand->usable = pmcshim_pmu_usable(&demand->machine->types[type]);
	demand->n = 0;
	for (unsigned int i = 0; i < n; i++) {
		const struct pmcshim_event *event = events[i].event;

		if (!(event->core_types >> type & 1) || find_equal(demand, event) < demand->n)
			continue;
		pmcshim_rule_event(&demand->machine->types[type], event, type, flags, &ruling);
		demand->first[demand->n] = &events[i];
		demand->storage[demand->n++] = ruling.need;
	}
	if (demand->n && try_subset(demand, ~0ULL))
		return refuse(demand, flags, err);
	for (unsigned int i = 0; i < n; i++)
		if (events[i].event->core_types >> type & 1)
			events[i].on[type] = demand->places[find_equal(demand, events[i].event)];
	return 0;
}

int pmcshim_place(struct pmcshim_placed *events, unsigned int n,
		  const struct pmcshim_machine *machine, unsigned int flags,
		  struct pmcshim_error *err)
{
	struct demand *demand = malloc(sizeof(*demand));
	int ret = 0;

	if (!demand)
		return pmcshim_no_memory(err);
	demand->machine = machine;
	for (demand->type = 0; demand->type < machine->nr_types && !ret; demand->type++)
		ret = place_on_type(demand, events, n, flags, err);
	free(demand);
	return ret;
}
