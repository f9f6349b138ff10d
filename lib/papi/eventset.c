// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/threads.h"
#include "papi/count.h"
#include "papi/counters.h"
#include "papi/event.h"
#include "papi/eventset.h"
#include "papi/overflow.h"

static int first_free, end_of_used;

int papi_set_changed(struct papi_set *set)
{
	papi_set_use_slow_paths(set);
	papi_overflow_close(set);
	papi_counters_clear(set);
	/* As in PAPI, an inherited set also counts the threads made before its start. */
	return set->inherit && set->nr_members ? papi_counters_begin(set) : PAPI_OK;
}

struct trial {
	struct papi_set *set;
	struct pmcshim_error err;
	int ret;
};

static void *run_trial(void *data)
{
	struct trial *trial = data;

	trial->ret = papi_counters_start(trial->set, &trial->err);
	papi_counters_close(trial->set);
	return NULL;
}

/*
 * The NMI watchdog and perf take counters too, so only a real open can tell whether the events
 * fit. Stopped sets give way to it, as they do to a start.
 */
static int check_fit(struct papi_set *set)
{
	struct trial trial = { .set = set };
	int ret = papi_counters_define(set);

	if (ret)
		return ret;
	run_trial(&trial);
	/* A thread runs one set at a time, so its running set will be out of the way by then. */
	if ((trial.ret == -EBUSY || trial.ret == -ENOSPC) && papi_self->running &&
	    !(set->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED)))
		pmcshim_run_in_thread(run_trial, &trial);
	papi_counters_clear(set);
	return trial.ret ? papi_error_from(&trial.err) : PAPI_OK;
}

static void drop_member(struct papi_set *set, int index)
{
	size_t after = set->nr_members - index - 1;

	papi_overflow_set(set, &set->members[index], 0, false);
	free(set->members[index].name);
	memmove(&set->members[index], &set->members[index + 1], after * sizeof(set->members[0]));
	memmove(&set->last[index], &set->last[index + 1], after * sizeof(set->last[0]));
	set->last[--set->nr_members] = 0;
}

static void init_set(struct papi_set *set, int handle)
{
	*set = (struct papi_set){
		.state = PAPI_STOPPED, .slow = &papi_slow_switches, .handle = handle,
	};
	papi_set_use_slow_paths(set);
}

static void empty_set(struct papi_set *set)
{
	while (set->nr_members)
		drop_member(set, set->nr_members - 1);
	papi_set_changed(set);
	init_set(set, set->handle);
}

static void destroy_set(struct papi_set *set)
{
	papi_lock();
	papi_sets[set->handle] = NULL;
	if (set->handle < first_free)
		first_free = set->handle;
	papi_unlock();
	empty_set(set);
	free(set);
}

void papi_sets_destroy(bool everything)
{
	for (int handle = 0; handle < end_of_used; handle++) {
		struct papi_set *set = papi_sets[handle];

		if (!set || (set->runner && set->runner != papi_self && !everything &&
			     set->state & PAPI_RUNNING))
			continue;
		if (set->state & PAPI_RUNNING)
			papi_set_halt(set);
		destroy_set(set);
	}
}

int PAPI_create_eventset(int *handle)
{
	int ret = PAPI_register_thread();
	struct papi_set *set;

	if (ret)
		return ret;
	if (!handle || *handle != PAPI_NULL)
		return papi_errorf(PAPI_EINVAL, "set the handle to PAPI_NULL first");
	set = malloc(sizeof(*set));
	if (!set)
		return papi_error(PAPI_ENOMEM);

	papi_lock();
	while (first_free < PAPI_MAX_SETS && papi_sets[first_free])
		first_free++;
	if (first_free < PAPI_MAX_SETS) {
		*handle = first_free;
		init_set(set, first_free);
		papi_sets[first_free] = set;
		if (first_free >= end_of_used)
			end_of_used = first_free + 1;
	}
	papi_unlock();
	if (*handle != PAPI_NULL)
		return PAPI_OK;
	free(set);
	return papi_errorf(PAPI_ENOMEM, "there are %d event sets: destroy some", PAPI_MAX_SETS);
}

int PAPI_cleanup_eventset(int handle)
{
	struct papi_set *set;
	int ret = papi_set_get(handle, PAPI_NEED_STOPPED, &set);

	if (!ret)
		empty_set(set);
	return ret;
}

int PAPI_destroy_eventset(int *handle)
{
	struct papi_set *set;
	int ret;

	if (!handle)
		return papi_error(PAPI_EINVAL);
	ret = papi_set_get(*handle, PAPI_NEED_STOPPED, &set);
	if (ret)
		return ret;
	if (set->nr_members)
		return papi_errorf(PAPI_EINVAL, "the set has events: call PAPI_cleanup_eventset");
	destroy_set(set);
	*handle = PAPI_NULL;
	return PAPI_OK;
}

static void bind_component(struct papi_set *set)
{
	if (set->bound)
		return;
	set->bound = true;
	set->domain = papi_component.default_domain;
	set->granularity = papi_component.default_granularity;
}

int PAPI_assign_eventset_component(int handle, int component)
{
	struct papi_set *set;
	int ret = papi_set_get(handle, 0, &set);

	if (ret)
		return ret;
	if (component)
		return papi_error(PAPI_ENOCMP);
	if (set->bound)
		return papi_errorf(PAPI_EINVAL, "the set has a component already");
	bind_component(set);
	return PAPI_OK;
}

int PAPI_get_eventset_component(int handle)
{
	struct papi_set *set;

	return papi_set_get(handle, PAPI_NEED_BOUND, &set);
}

int PAPI_add_event(int handle, int code)
{
	struct papi_set *set;
	int ret = papi_set_get(handle, PAPI_NEED_STOPPED, &set);

	if (ret)
		return ret;
	if (!(code & PAPI_UE_MASK))
		return papi_errorf(PAPI_EINVAL,
				   "%#x is no event code: for a raw selector, add \"r%x\" by name",
				   code, code);
	if (papi_set_member(set, code))
		return papi_errorf(PAPI_ECNFLCT, "the set has this event already");
	if (set->nr_members == PMCSHIM_MAX_EVENTS)
		return papi_errorf(PAPI_ECOUNT, "a set has at most %d events", PMCSHIM_MAX_EVENTS);
	ret = papi_member_init(&set->members[set->nr_members], code);
	if (ret)
		return ret;
	bind_component(set);
	set->nr_members++;
	ret = papi_set_changed(set);
	if (!ret && !set->first.watch.set)
		ret = check_fit(set);
	if (!ret)
		return PAPI_OK;
	drop_member(set, set->nr_members - 1);
	papi_set_changed(set);
	return ret;
}

int PAPI_remove_event(int handle, int code)
{
	struct papi_set *set;
	int ret = papi_set_get(handle, PAPI_NEED_STOPPED, &set);

	if (ret)
		return ret;
	if (!papi_set_member(set, code))
		return papi_errorf(PAPI_EINVAL, "the set lacks the event %#x", code);
	drop_member(set, papi_set_member(set, code) - set->members);
	return papi_set_changed(set);
}

static int change_named(int (*change)(int handle, int code), int handle, const char *name)
{
	int code = 0;

	return PAPI_event_name_to_code(name, &code) ?: change(handle, code);
}

int PAPI_add_named_event(int handle, const char *name)
{
	return change_named(PAPI_add_event, handle, name);
}

int PAPI_remove_named_event(int handle, const char *name)
{
	return change_named(PAPI_remove_event, handle, name);
}

/* After a partial success, PAPI returns how many events went through. */
static int change_each(int (*change)(int handle, int code), int handle, const int *codes,
		       int number)
{
	if (!codes || number <= 0)
		return papi_error(PAPI_EINVAL);
	for (int i = 0; i < number; i++) {
		int ret = change(handle, codes[i]);

		if (ret)
			return i ?: ret;
	}
	return PAPI_OK;
}

int PAPI_add_events(int handle, int *codes, int number)
{
	return change_each(PAPI_add_event, handle, codes, number);
}

int PAPI_remove_events(int handle, int *codes, int number)
{
	return change_each(PAPI_remove_event, handle, codes, number);
}

int PAPI_num_events(int handle)
{
	struct papi_set *set;

	return papi_set_get(handle, 0, &set) ?: set->nr_members;
}

int PAPI_list_events(int handle, int *codes, int *number)
{
	struct papi_set *set;
	int ret, room;

	if (!number || *number < 0 || (!codes && *number))
		return papi_error(PAPI_EINVAL);
	ret = papi_set_get(handle, 0, &set);
	if (ret)
		return ret;
	room = *number;
	if (!room || room > set->nr_members)
		*number = set->nr_members;
	for (int i = 0; room && i < *number; i++)
		codes[i] = set->members[i].code;
	return PAPI_OK;
}

int PAPI_state(int handle, int *state)
{
	struct papi_set *set;
	int ret;

	if (!state)
		return papi_error(PAPI_EINVAL);
	ret = papi_set_get(handle, 0, &set);
	if (!ret)
		*state = set->state;
	return ret;
}
