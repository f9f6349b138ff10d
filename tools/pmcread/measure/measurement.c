// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "measure/measurement.h"
#include "util/memory.h"

void stat_result_free(struct stat_result *result)
{
	for (unsigned int i = 0; i < result->nr_events; i++) {
		for (unsigned int part = 0; part < result->events[i].nr_parts; part++)
			free(result->events[i].parts[part].name);
		free(result->events[i].name);
	}
	strings_free(&result->notes);
	free(result->events);
	free(result->rows);
	free(result->counts.tallies);
	free(result->backend_note);
}
