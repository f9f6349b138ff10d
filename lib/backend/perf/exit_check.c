// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/perf/exit_check.h"

/*
 * The thread and the set share a check, and whichever is done last frees it. Only the thread
 * touches its list, so there is no lock for a fork to catch.
 */
enum state { PENDING, REMOVED, RUNNING, PASSED, FAILED };

struct pmcshim_exit_check {
	struct pmcshim_exit_check *next;
	const struct pmcshim_perf_plan *plan;
	const struct pmcshim_unit *unit;
	enum state state;
};

static pthread_key_t key;	/* of the thread's list */
static enum { NO_KEY, KEY_MADE, KEY_DELETED } key_state;

static enum state state_of(const struct pmcshim_exit_check *check)
{
	return __atomic_load_n(&check->state, __ATOMIC_ACQUIRE);
}

/* Returns whether @check was pending. */
static bool claim(struct pmcshim_exit_check *check, enum state state)
{
	enum state pending = PENDING;

	return __atomic_compare_exchange_n(&check->state, &pending, state, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_ACQUIRE);
}

static void run_checks(void *list)
{
	while (list) {
		struct pmcshim_exit_check *check = list;
		bool lost;

		list = check->next;
		if (!claim(check, RUNNING)) {
			free(check);
			continue;
		}
		lost = pmcshim_unit_check(check->plan, check->unit) == -EBUSY;
		__atomic_store_n(&check->state, lost ? FAILED : PASSED, __ATOMIC_RELEASE);
	}
}

static void free_removed(struct pmcshim_exit_check **link)
{
	while (*link) {
		struct pmcshim_exit_check *check = *link;

		if (state_of(check) == REMOVED) {
			*link = check->next;
			free(check);
		} else {
			link = &check->next;
		}
	}
}

/* A plugin that holds the static library can be unloaded before its threads exit. */
static __attribute__((destructor)) void delete_key(void)
{
	if (__atomic_exchange_n(&key_state, KEY_DELETED, __ATOMIC_ACQ_REL) == KEY_MADE)
		pthread_key_delete(key);
}

int pmcshim_exit_check_add(struct pmcshim_exit_check **result, const struct pmcshim_perf_plan *plan,
			   const struct pmcshim_unit *unit)
{
	struct pmcshim_exit_check *check;
	int error;

	if (__atomic_load_n(&key_state, __ATOMIC_ACQUIRE) == KEY_DELETED)
		return 0;
	if (__atomic_load_n(&key_state, __ATOMIC_ACQUIRE) == NO_KEY) {
		error = pthread_key_create(&key, run_checks);
		if (error)
			return -error;
		__atomic_store_n(&key_state, KEY_MADE, __ATOMIC_RELEASE);
	}
	check = malloc(sizeof(*check));
	if (!check)
		return -ENOMEM;
	*check = (struct pmcshim_exit_check){ pthread_getspecific(key), plan, unit, PENDING };
	error = pthread_setspecific(key, check);
	if (error) {
		free(check);
		return -error;
	}
	free_removed(&check->next);
	*result = check;
	return 0;
}

int pmcshim_exit_check_result(const struct pmcshim_exit_check *check)
{
	return check && state_of(check) == FAILED ? -EBUSY : 0;
}

void pmcshim_exit_check_remove(struct pmcshim_exit_check *check, bool inherited)
{
	if (!check || claim(check, REMOVED))
		return;
	/* A fork does not copy the thread that would finish. */
	while (!inherited && state_of(check) == RUNNING)
		usleep(100);
	free(check);
}
