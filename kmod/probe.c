// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/string.h>

#include "probe.h"
#include "set.h"

static void match(struct tracepoint *tracepoint, void *argument)
{
	struct pmcshim_probes *group = argument;
	unsigned int i;

	for (i = 0; i < group->nr; i++) {
		if (!strcmp(tracepoint->name, group->probes[i].name))
			group->probes[i].tracepoint = tracepoint;
	}
}

/* These tracepoints are not exported as symbols, but the list of all of them is. */
int pmcshim_probes_find(struct pmcshim_probes *group)
{
	unsigned int i;

	for_each_kernel_tracepoint(match, group);
	for (i = 0; i < group->nr; i++) {
		if (!group->probes[i].tracepoint) {
			pr_err("this kernel lacks the %s tracepoint\n", group->probes[i].name);
			return -ENOENT;
		}
	}
	return 0;
}

/*
 * This does not wait for running probes. They reach sets only through contexts and loaded
 * plans, and the module waits once, as it is unloaded.
 */
static void detach(struct pmcshim_probes *group, unsigned int nr)
{
	while (nr--)
		tracepoint_probe_unregister(group->probes[nr].tracepoint,
					    group->probes[nr].function, NULL);
}

int pmcshim_probes_get(struct pmcshim_probes *group)
{
	unsigned int i;

	lockdep_assert_held(&pmcshim_sets_lock);
	for (i = 0; !group->users && i < group->nr; i++) {
		int err = tracepoint_probe_register(group->probes[i].tracepoint,
						    group->probes[i].function, NULL);

		if (err) {
			detach(group, i);
			return err;
		}
	}
	group->users++;
	return 0;
}

void pmcshim_probes_put(struct pmcshim_probes *group)
{
	lockdep_assert_held(&pmcshim_sets_lock);
	if (!--group->users)
		detach(group, group->nr);
}
