/* SPDX-License-Identifier: MIT */
/*
 * An event whose name has been looked up. It has a part for each counter that it needs: one,
 * unless it is a preset, or has unit masks that must be counted apart and then added.
 */
#ifndef PMCSHIM_EVENTS_ENCODE_PARSED_H
#define PMCSHIM_EVENTS_ENCODE_PARSED_H

#include <string.h>

#include "events/names/rows.h"
#include "events/syntax/modifier.h"

/* One counter's worth of an event. */
struct pmcshim_part {
	char name[NAME_SIZE];
	int weight;
	struct pmcshim_event event;
	struct pmcshim_ruling ruling[PMCSHIM_MAX_CORE_TYPES];	/* from pmcshim_judge() */
};

struct pmcshim_parsed {
	struct pmcshim_spelling spelling;
	char canonical[PMCSHIM_MAX_SPELLING + 1];	/* without PMU or modifiers */
	unsigned int traits;
	unsigned int modes;	/* that were asked for, also of a software event */
	int preset;		/* its index, or -1 */
	const char *doubt;	/* why the name may not mean its encoding, or NULL */
	unsigned int nr_parts;
	struct pmcshim_part parts[PMCSHIM_MAX_PARTS];
};

/* Start a hardware part that no core type has yet. */
static inline struct pmcshim_part *pmcshim_part_add(struct pmcshim_parsed *parsed, const char *name,
						    int weight)
{
	struct pmcshim_part *part = &parsed->parts[parsed->nr_parts++];

	memset(part, 0, sizeof(*part));
	append(part->name, "%s", name);
	part->weight = weight;
	return part;
}

static inline void part_encode(struct pmcshim_part *part, unsigned int type,
			       struct pmcshim_encoding encoding)
{
	part->event.core_types |= 1U << type;
	part->event.on[type] = encoding;
}

#endif
