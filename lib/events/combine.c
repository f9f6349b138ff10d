// SPDX-License-Identifier: MIT
/* Several unit masks of one event: on one counter, split and summed, or refused. */
#include <stdio.h>

#include "events/catalog.h"

struct combination {
	struct pmcshim_parsed *parsed;
	const struct pmcshim_choice *choice;
	const struct pmcshim_machine *machine;
	unsigned int flags;
	struct pmcshim_error *err;
};

enum way { SHARE, SPLIT };

enum pmcshim_overlap pmcshim_choice_overlap(const struct pmcshim_choice *choice,
					    const struct pmcshim_pmu *pmu, unsigned int type,
					    unsigned int *a, unsigned int *b)
{
	enum pmcshim_overlap gravest = PMCSHIM_OVERLAP_NONE;

	*a = 0;
	*b = 1;
	for (unsigned int i = 0; i < choice->n; i++) {
		for (unsigned int j = i + 1; j < choice->n; j++) {
			__u64 x = choice->masks[i]->on[type].config;
			__u64 y = choice->masks[j]->on[type].config;
			enum pmcshim_overlap overlap;

			overlap = pmcshim_masks_overlap(pmu, event_of(pmu, x), umask_of(x),
							umask_of(y));
			if (overlap == PMCSHIM_OVERLAP_NONE)
				continue;
			gravest = overlap;
			*a = i;
			*b = j;
			if (overlap == PMCSHIM_OVERLAP_SOME)
				return overlap;
		}
	}
	return gravest;
}

void pmcshim_choice_separately(char *buffer, size_t size, const struct pmcshim_choice *choice)
{
	for (unsigned int i = 0; i < choice->n; i++)
		pmcshim_append(buffer, size, "%s%s:%s", i ? "," : "", choice->native->bare.name,
			       choice->masks[i]->name);
}

static int refuse(const struct combination *c, unsigned int type, unsigned int a, unsigned int b,
		  const char *why)
{
	char separately[500] = "";

	pmcshim_choice_separately(separately, sizeof(separately), c->choice);
	pmcshim_reject(&c->parsed->spelling, c->err, -EINVAL, "on %s the unit masks %s and %s %s; count them as separate events: %s",
		       title_of(c->machine, (int)type), c->choice->masks[a]->name,
		       c->choice->masks[b]->name, why, separately);
	if (c->err)
		c->err->reason = PMCSHIM_REASON_MASK_COMBINATION;
	return -EINVAL;
}

/* libpfm4 knows how the masks of its own names go together, and which defaults they need. */
static bool ask_libpfm(const struct combination *c, unsigned int type,
		       struct pmcshim_encoding *encoding)
{
	bool accepted;

	for (unsigned int i = 0; i < c->choice->n; i++) {
		const struct pmcshim_mask *mask = c->choice->masks[i];

		if (mask->core_types >> type & 1 && mask->source[type] != PMCSHIM_SOURCE_LIBPFM)
			return false;
	}
	pmcshim_catalog_lock();
	accepted = pmcshim_libpfm_encode(&c->machine->types[type], c->parsed->canonical, encoding);
	pmcshim_catalog_unlock();
	return accepted;
}

static bool rules_share(const struct combination *c, unsigned int type)
{
	const struct pmcshim_pmu *pmu = &c->machine->types[type];
	__u64 config = c->choice->masks[0]->on[type].config;
	unsigned int event = event_of(pmu, config), so_far = umask_of(config);

	/* With three masks or more, only the last union need be one that the vendor lists. */
	for (unsigned int last = c->choice->n; last--;) {
		unsigned int mask = umask_of(c->choice->masks[last]->on[type].config);

		so_far = 0;
		for (unsigned int i = 0; i < c->choice->n; i++)
			if (i != last)
				so_far |= umask_of(c->choice->masks[i]->on[type].config);
		if (!pmcshim_masks_share(pmu, event, so_far, mask))
			return false;
	}
	return true;
}

/* Masks that fill in a second MSR, or that only make an event together, are libpfm4's to join. */
static int join_fields(const struct combination *c, unsigned int type,
		       struct pmcshim_encoding *encoding)
{
	if (ask_libpfm(c, type, encoding))
		return SHARE;
	return refuse(c, type, 0, 1, "do not make one event together");
}

static int check_alike(const struct combination *c, unsigned int type)
{
	__u64 first = c->choice->masks[0]->on[type].config;

	for (unsigned int i = 1; i < c->choice->n; i++) {
		__u64 difference = (first ^ c->choice->masks[i]->on[type].config) & ~SEL_UMASKS;

		if (difference & SEL_COMPARISON)
			return refuse(c, type, 0, i, "have different thresholds (or edge or invert bits), so neither one counter nor a sum gives both");
		if (difference)
			return refuse(c, type, 0, i, "belong to different event numbers");
	}
	return 0;
}

static int try_split(const struct combination *c, unsigned int type)
{
	const struct pmcshim_modifiers *modifiers = &c->parsed->spelling.modifiers;
	unsigned int a, b;

	switch (pmcshim_choice_overlap(c->choice, &c->machine->types[type], type, &a, &b)) {
	case PMCSHIM_OVERLAP_SOME:
		return refuse(c, type, a, b, "cannot share a counter, and they overlap, so a sum would count some things twice");
	case PMCSHIM_OVERLAP_UNKNOWN:
		return refuse(c, type, a, b, "are not known to share a counter, nor to add up without overlap");
	case PMCSHIM_OVERLAP_NONE:
		break;
	}
	if (c->choice->masks[0]->on[type].config & SEL_COMPARISON ||
	    modifiers->value[FIELD_THRESHOLD] || modifiers->value[FIELD_EDGE] ||
	    modifiers->value[FIELD_INVERT])
		return refuse(c, type, a, b, "cannot share a counter, and counts with a threshold do not add up");
	if (modifiers->given & (FIELD(COUNTER) | FIELD(UMASK) | FIELD(UMASK2)))
		return refuse(c, type, a, b, "cannot share a counter, so they cannot take one counter or one numeric mask");
	if (c->flags & PMCSHIM_OPEN_NO_SPLIT)
		return refuse(c, type, a, b, "cannot share a counter, and splitting is switched off");
	if (c->choice->n > PMCSHIM_MAX_TERMS)
		return refuse(c, type, a, b, "are among more masks than can be split");
	return SPLIT;
}

/* Returns the way to count the masks on one core type, or an error. */
static int decide(const struct combination *c, unsigned int type, struct pmcshim_encoding *joined)
{
	struct pmcshim_encoding by_libpfm;
	struct pmcshim_ruling ruling;
	int ret;

	*joined = (struct pmcshim_encoding){ 0 };
	for (unsigned int i = 0; i < c->choice->n; i++) {
		const struct pmcshim_mask *mask = c->choice->masks[i];

		if (!(mask->core_types >> type & 1) || mask->on[type].extra)
			return join_fields(c, type, joined);
		joined->config |= mask->on[type].config;
	}
	ret = check_alike(c, type);
	if (ret)
		return ret;
	if (rules_share(c, type))
		return SHARE;

	/*
	 * Where the rules know nothing, libpfm4's word is enough: the count is flagged as unlisted.
	 * But a listed union that the rules do not call shared names some third thing, unless
	 * libpfm4 has only filled in defaults or joined AMD's flag bits.
	 */
	pmcshim_rule(&c->machine->types[type], joined, &ruling);
	ret = try_split(c, type);
	if (ret != SPLIT && ruling.verdict != PMCSHIM_VERDICT_REFUSED &&
	    ask_libpfm(c, type, &by_libpfm) && ruling.verdict == PMCSHIM_VERDICT_UNLISTED) {
		*joined = by_libpfm;
		return SHARE;
	}
	if (ret < 0 && c->flags & PMCSHIM_OPEN_ALLOW_REFUSED)
		return SHARE;
	return ret;
}

static void add_split(const struct combination *c, unsigned int types)
{
	char name[NAME_SIZE];

	c->parsed->traits |= PMCSHIM_TRAIT_SPLIT;
	for (unsigned int i = 0; i < c->choice->n; i++) {
		const struct pmcshim_mask *mask = c->choice->masks[i];
		struct pmcshim_part *part;

		snprintf(name, sizeof(name), "%s:%s", c->choice->native->bare.name, mask->name);
		part = pmcshim_part_add(c->parsed, name, 1);
		for_each_type(type, types)
			part_encode(part, type, mask->on[type]);
	}
}

int pmcshim_combine(struct pmcshim_parsed *parsed, const struct pmcshim_choice *choice,
		    const struct pmcshim_machine *machine, unsigned int types, unsigned int flags,
		    struct pmcshim_error *err)
{
	const struct combination c = { parsed, choice, machine, flags, err };
	struct pmcshim_encoding joined[PMCSHIM_MAX_CORE_TYPES];
	unsigned int to_split = 0;
	struct pmcshim_part *part;

	for (unsigned int i = 0; i < choice->n; i++)
		types &= choice->masks[i]->core_types ?: ~0U;
	if (!types)
		return pmcshim_reject(&parsed->spelling, err, -ENOENT, "no core type has all of these unit masks; count them as separate events");

	for_each_type(type, types) {
		int way = decide(&c, type, &joined[type]);

		if (way < 0)
			return way;
		to_split |= (way == SPLIT) << type;
	}
	if (!to_split) {
		part = pmcshim_part_add(parsed, parsed->canonical, 1);
		for_each_type(type, types)
			part_encode(part, type, joined[type]);
		return 0;
	}
	/* An event has the same parts on every core type. */
	for_each_type(type, types & ~to_split) {
		int way = try_split(&c, type);

		if (way < 0)
			return way;
	}
	add_split(&c, types);
	return 0;
}
