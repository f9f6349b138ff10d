// SPDX-License-Identifier: MIT
/* A plugin that holds its own copy of libpmcshim.a. */
#include <stdlib.h>

#include <pmcshim-highlevel.h>

void plugin_count(void);

void plugin_count(void)
{
	if (pmcshim_counters_start(NULL) || pmcshim_region_begin("plugin") ||
	    pmcshim_region_end("plugin"))
		abort();
}
