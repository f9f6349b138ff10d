// SPDX-License-Identifier: MIT
/* What a caller may ask about a set. */
#include <pmcshim-events.h>

#include "backend/set.h"

static const struct pmcshim_formula *formula_at(const struct pmcshim_set *set, size_t index)
{
	return index < set->program.nr_formulas ? &set->program.formulas[index] : NULL;
}

size_t pmcshim_nr_events(const struct pmcshim_set *set)
{
	return set->program.nr_formulas;
}

const char *pmcshim_event_name(const struct pmcshim_set *set, size_t index)
{
	const struct pmcshim_formula *formula = formula_at(set, index);

	return formula ? formula->name : NULL;
}

unsigned int pmcshim_event_modes(const struct pmcshim_set *set, size_t index)
{
	const struct pmcshim_formula *formula = formula_at(set, index);
	unsigned int modes = 0;

	for (unsigned int t = 0; formula && t < formula->nr_terms; t++)
		modes |= set->program.events[formula->terms[t].event].flags &
			 (PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL);
	/* A software event that knows no mode counts both. */
	return formula && !modes ? PMCSHIM_MODE_USER | PMCSHIM_MODE_KERNEL : modes;
}

unsigned int pmcshim_event_traits(const struct pmcshim_set *set, size_t index)
{
	const struct pmcshim_formula *formula = formula_at(set, index);

	return formula ? formula->traits : 0;
}

static const struct pmcshim_term *term_at(const struct pmcshim_set *set, size_t index, size_t part)
{
	const struct pmcshim_formula *formula = formula_at(set, index);

	return formula && part < formula->nr_terms ? &formula->terms[part] : NULL;
}

const char *pmcshim_part_name(const struct pmcshim_set *set, size_t index, size_t part)
{
	const struct pmcshim_term *term = term_at(set, index, part);

	return term ? term->name : NULL;
}

int pmcshim_part_weight(const struct pmcshim_set *set, size_t index, size_t part)
{
	const struct pmcshim_term *term = term_at(set, index, part);

	return term ? term->weight : 0;
}

const struct pmcshim_event *pmcshim_part_event(const struct pmcshim_set *set, size_t index,
					       size_t part)
{
	const struct pmcshim_term *term = term_at(set, index, part);

	return term ? &set->program.events[term->event] : NULL;
}

enum pmcshim_backend pmcshim_backend(const struct pmcshim_set *set)
{
	return set->ops->id;
}

const char *pmcshim_backend_note(const struct pmcshim_set *set)
{
	return set->note;
}

int pmcshim_uses_rdpmc(const struct pmcshim_set *set)
{
	return set->owner_key && !pmcshim_set_is_inherited(set);
}

const char *pmcshim_status_name(unsigned int flags)
{
	static const struct {
		unsigned int flag;
		const char *name;
	} gravest_first[] = {
		{ PMCSHIM_NOT_COUNTED, "not-counted" },
		{ PMCSHIM_DISTURBED, "disturbed" },
		{ PMCSHIM_NEGATIVE, "negative" },
		{ PMCSHIM_DETACHED, "detached" },
		{ PMCSHIM_MISSED_CHILD, "missed-child" },
		{ PMCSHIM_HIDDEN, "hidden" },
		{ PMCSHIM_PARTIAL, "partial" },
		{ PMCSHIM_INTERRUPTED, "interrupted" },
		{ PMCSHIM_THROTTLED, "throttled" },
		{ PMCSHIM_COARSE, "coarse" },
		{ PMCSHIM_LOSS_UNKNOWN, "loss-unknown" },
		{ PMCSHIM_SCALED, "scaled" },
	};

	for (size_t i = 0; i < sizeof(gravest_first) / sizeof(gravest_first[0]); i++)
		if (flags & gravest_first[i].flag)
			return gravest_first[i].name;
	return flags ? "flagged" : "ok";
}

const char *pmcshim_version(void)
{
	return PACKAGE_VERSION;
}
