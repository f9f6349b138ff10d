// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "events/encode/combine.h"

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
	return pmcshim_with_reason(-EINVAL, PMCSHIM_REASON_MASK_COMBINATION, c->err);
}

enum opinion { NO_OPINION, ACCEPTS, REFUSES };

/* libpfm4 knows how the masks of its own names go together, and which defaults they need. */
static enum opinion ask_libpfm(const struct combination *c, unsigned int type,
			       struct pmcshim_encoding *encoding)
{
	for (unsigned int i = 0; i < c->choice->n; i++) {
		const struct pmcshim_mask *mask = c->choice->masks[i];

		if (mask->core_types >> type & 1 && !(mask->sources[type] & PMCSHIM_SOURCE_LIBPFM))
			return NO_OPINION;
	}
	return pmcshim_ask_libpfm(&c->machine->types[type], c->parsed->canonical, encoding) ?
	       ACCEPTS : REFUSES;
}

/* Whether each mask may join all the others. Unions on the way there need not be listed. */
static bool rules_share(const struct combination *c, unsigned int type)
{
	const struct pmcshim_pmu *pmu = &c->machine->types[type];

	for (unsigned int i = 0; i < c->choice->n; i++) {
		__u64 config = c->choice->masks[i]->on[type].config, others = 0;

		for (unsigned int j = 0; j < c->choice->n; j++)
			others |= j == i ? 0 : c->choice->masks[j]->on[type].config;
		if (!pmcshim_masks_share(pmu, event_of(pmu, config), umask_of(others),
					 umask_of(config)))
			return false;
	}
	return true;
}

static bool has_own_name(const struct pmcshim_native *native, unsigned int type, __u64 config)
{
	for (unsigned int i = 0; i < native->nr_masks; i++)
		if (native->masks[i].core_types >> type & 1 &&
		    native->masks[i].on[type].config == config)
			return true;
	return false;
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
	if (c->choice->n > PMCSHIM_MAX_PARTS)
		return refuse(c, type, a, b, "are among more masks than can be split");
	return SPLIT;
}

/* Returns the way to count the masks on one core type, or an error. */
static int choose_way(const struct combination *c, unsigned int type,
		      struct pmcshim_encoding *joined)
{
	struct pmcshim_encoding theirs = { 0 };
	enum opinion opinion = ask_libpfm(c, type, &theirs);
	struct pmcshim_ruling ruling;
	bool are_fields = false;
	int ret;

	*joined = (struct pmcshim_encoding){ 0 };
	for (unsigned int i = 0; i < c->choice->n; i++) {
		const struct pmcshim_mask *mask = c->choice->masks[i];

		are_fields |= !(mask->core_types >> type & 1) || mask->on[type].extra;
		joined->config |= mask->on[type].config;
	}
	ret = are_fields ? 0 : check_alike(c, type);
	if (ret)
		return ret;

	/*
	 * Some masks are not things to count, but fields of one event: of its second MSR, or of its
	 * unit mask, where each alone came with defaults for the others.
	 */
	if (opinion == ACCEPTS && (are_fields || theirs.config != joined->config)) {
		*joined = theirs;
		return SHARE;
	}
	if (are_fields)
		return refuse(c, type, 0, 1, "do not make one event together");
	if (rules_share(c, type) &&
	    (opinion != REFUSES || has_own_name(c->choice->native, type, joined->config)))
		return SHARE;

	ret = try_split(c, type);
	if (ret == SPLIT)
		return ret;
	/*
	 * Where the rules know nothing, libpfm4's word is enough, since the count is flagged. But a
	 * listed union that the rules do not call shared names some third thing.
	 */
	pmcshim_rule(&c->machine->types[type], joined, &ruling);
	if (opinion == ACCEPTS && ruling.verdict == PMCSHIM_VERDICT_UNLISTED)
		return SHARE;
	return c->flags & PMCSHIM_OPEN_ALLOW_REFUSED ? SHARE : ret;
}

static int add_joined(const struct combination *c, unsigned int types,
		      const struct pmcshim_encoding *joined)
{
	struct pmcshim_part *part = pmcshim_part_add(c->parsed, c->parsed->canonical, 1);
	unsigned int limited = 0;

	for (unsigned int i = 0; i < c->choice->n; i++) {
		const __u64 counters = c->choice->masks[i]->counters;

		if (!counters)
			continue;
		part->event.counters = (part->event.counters ?: ~0ULL) & counters;
		if (!part->event.counters)
			return refuse(c, __builtin_ctz(types), limited, i, "have no counter in common in the vendor's list");
		limited = i;
	}
	for_each_type(type, types)
		part_encode(part, type, joined[type]);
	return 0;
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
		part->event.counters = mask->counters;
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

	for (unsigned int i = 0; i < choice->n; i++)
		types &= choice->masks[i]->core_types ?: ~0U;
	if (!types)
		return pmcshim_reject(&parsed->spelling, err, -ENOENT, "no core type has all of these unit masks; count them as separate events");

	for_each_type(type, types) {
		int way = choose_way(&c, type, &joined[type]);

		if (way < 0)
			return way;
		to_split |= (way == SPLIT) << type;
	}
	if (!to_split)
		return add_joined(&c, types, joined);
	/* An event has the same parts on every core type. */
	for_each_type(type, types & ~to_split) {
		int way = try_split(&c, type);

		if (way < 0)
			return way;
	}
	add_split(&c, types);
	return 0;
}
