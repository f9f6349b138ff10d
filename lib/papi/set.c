// SPDX-License-Identifier: MIT
#include "base/buffer.h"
#include "papi/set.h"

struct papi_set *papi_sets[PAPI_MAX_SETS];
const struct pmcshim_inline_page papi_shut_gates;

int papi_set_get(int handle, int needs, struct papi_set **set)
{
	*set = papi_set_find(handle);
	if (!*set) {
		papi_errorf(PAPI_ENOEVST, "there is no event set %d", handle);
		return PAPI_ENOEVST;
	}
	if (needs & PAPI_NEED_BOUND && !(*set)->bound)
		return papi_errorf(PAPI_ENOCMP,
				   "add an event, or call PAPI_assign_eventset_component(set, 0)");
	if (needs & PAPI_NEED_STOPPED && (*set)->state & PAPI_RUNNING)
		return papi_errorf(PAPI_EISRUN, "stop event set %d first", handle);
	return PAPI_OK;
}

struct papi_member *papi_set_member(struct papi_set *set, int code)
{
	for_each_member(member, set)
		if (member->code == code)
			return member;
	return NULL;
}

char *papi_members_spell(const struct papi_member *members, int n, int domain)
{
	struct pmcshim_buffer buffer;
	FILE *out = pmcshim_buffer_open(&buffer);

	if (!out)
		return NULL;
	for (int i = 0; i < n; i++) {
		const char *name = members[i].name, *modes = "";

		if (members[i].counter)
			name = "task-clock";
		else if (members[i].takes_domain)
			modes = papi_qualifiers_modes(&members[i].qualifiers, domain);
		fprintf(out, "%s%s%s", i ? "," : "", name, modes);
	}
	return pmcshim_buffer_close(&buffer);
}

void papi_set_use_slow_paths(struct papi_set *set)
{
	set->live = &papi_shut_gates;
	set->switches = *set->slow;
}
