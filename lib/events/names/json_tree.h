/* SPDX-License-Identifier: MIT */
/* Which files on $PMCSHIM_EVENTS_PATH hold the events or the metrics of a core type. */
#ifndef PMCSHIM_EVENTS_NAMES_JSON_TREE_H
#define PMCSHIM_EVENTS_NAMES_JSON_TREE_H

#include "events/names/json_event.h"

/* Read each file that @search_path has for @job. */
int pmcshim_json_walk(const struct pmcshim_json_job *job, const char *search_path);

#endif
