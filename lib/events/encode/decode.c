// SPDX-License-Identifier: MIT
#include "events/encode/combine.h"
#include "events/encode/decode.h"
#include "events/names/portable.h"

#define MAX_MASKS_SHOWN	12

struct decoder {
	const struct pmcshim_native *natives;
	int nr_natives;
	const struct pmcshim_pmu *pmu;
	unsigned int type;
};

static bool decoder_init(struct decoder *decoder, const struct pmcshim_machine *machine,
			 unsigned int type)
{
	decoder->pmu = &machine->types[type];
	decoder->type = type;
	decoder->nr_natives = pmcshim_natives(&decoder->natives, machine, NULL);
	return decoder->nr_natives >= 0;
}

/*
 * Of several names for one encoding, Intel's says most, and on AMD libpfm4's, which spells out
 * what AMD abbreviates. Then comes one with a mask.
 */
static int name_rank(const struct decoder *decoder, const struct pmcshim_native *native,
		     const struct pmcshim_mask *mask)
{
	bool libpfm = mask->sources[decoder->type] & PMCSHIM_SOURCE_LIBPFM;

	return 1 + 2 * (is_amd_pmu(decoder->pmu) ? libpfm : is_vendors(mask)) +
	       (mask != &native->bare);
}

static const struct pmcshim_mask *best_mask(const struct decoder *decoder,
					    const struct pmcshim_native *native,
					    const struct pmcshim_encoding *encoding)
{
	const struct pmcshim_mask *best = NULL;

	for (unsigned int i = 0; i <= native->nr_masks; i++) {
		const struct pmcshim_mask *mask = i ? &native->masks[i - 1] : &native->bare;
		const struct pmcshim_encoding *on = &mask->on[decoder->type];

		if (mask->core_types >> decoder->type & 1 && same_encoding(on, encoding) &&
		    (!best || name_rank(decoder, native, mask) > name_rank(decoder, native, best)))
			best = mask;
	}
	return best;
}

/* One name for the whole of @encoding. */
static bool find_exact(const struct decoder *decoder, const struct pmcshim_encoding *encoding,
		       struct pmcshim_choice *choice)
{
	int best = 0;

	for (int i = 0; i < decoder->nr_natives; i++) {
		const struct pmcshim_native *native = &decoder->natives[i];
		const struct pmcshim_mask *mask = best_mask(decoder, native, encoding);

		if (mask && name_rank(decoder, native, mask) > best) {
			best = name_rank(decoder, native, mask);
			choice->native = native;
			choice->masks[0] = mask;
			choice->n = mask != &native->bare;
		}
	}
	return best;
}

/* A name for each bit of its unit mask, all of one event. */
static bool find_bits(const struct decoder *decoder, const struct pmcshim_encoding *encoding,
		      struct pmcshim_choice *choice)
{
	__u64 bits = encoding->config & SEL_UMASKS, rest = encoding->config & ~SEL_UMASKS;
	struct pmcshim_encoding one = { rest | (bits & -bits), encoding->extra };

	if (!bits || !find_exact(decoder, &one, choice) || choice->n != 1)
		return false;
	while ((bits &= bits - 1)) {
		const struct pmcshim_mask *mask;

		one.config = rest | (bits & -bits);
		mask = best_mask(decoder, choice->native, &one);
		if (!mask || mask == &choice->native->bare)
			return false;
		choice->masks[choice->n++] = mask;
	}
	return true;
}

static void print_choice(char *buffer, size_t size, const struct pmcshim_choice *choice)
{
	pmcshim_append(buffer, size, "%s", choice->native->bare.name);
	for (unsigned int i = 0; i < choice->n; i++)
		pmcshim_append(buffer, size, ":%s", choice->masks[i]->name);
}

static void print_rest(char *buffer, size_t size, const struct pmcshim_encoding *rest)
{
	static const struct {
		const char *key;
		__u64 bits;
	} fields[] = {
		{ "e", PMCSHIM_SEL_EDGE }, { "i", PMCSHIM_SEL_INVERT },
		{ "c", PMCSHIM_SEL_THRESHOLD }, { "eq", PMCSHIM_SEL_EQUAL },
		{ "intx", PMCSHIM_SEL_IN_TX }, { "intxcp", PMCSHIM_SEL_IN_TXCP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (rest->config & fields[i].bits)
			pmcshim_append(buffer, size, ":%s=%llu", fields[i].key,
				       (rest->config & fields[i].bits) >>
				       __builtin_ctzll(fields[i].bits));
}

int pmcshim_decode(char *name, size_t size, const struct pmcshim_machine *machine,
		   unsigned int type, const struct pmcshim_encoding *encoding)
{
	struct pmcshim_encoding plain = *encoding, rest = { 0 };
	const struct pmcshim_portable *portable;
	struct pmcshim_choice choice;
	struct decoder decoder;

	name[0] = '\0';
	if (type >= machine->nr_types || !decoder_init(&decoder, machine, type))
		return -ENOENT;
	if (find_exact(&decoder, encoding, &choice)) {
		print_choice(name, size, &choice);
		return 0;
	}

	rest.config = encoding->config & (SEL_COMPARISON | (is_amd_pmu(decoder.pmu) ? 0 :
					  PMCSHIM_SEL_IN_TX | PMCSHIM_SEL_IN_TXCP));
	plain.config &= ~rest.config;
	if (find_exact(&decoder, &plain, &choice) || find_bits(&decoder, &plain, &choice))
		print_choice(name, size, &choice);
	for (unsigned int i = 0; !name[0] && (portable = pmcshim_portable_at(i)); i++)
		if (plain.config && !plain.extra &&
		    pmcshim_portable_config(portable, decoder.pmu) == plain.config)
			pmcshim_append(name, size, "%s", portable->name);
	if (!name[0])
		return -ENOENT;
	print_rest(name, size, &rest);
	return 0;
}

void pmcshim_masks_text(char *buffer, size_t size, const struct pmcshim_native *native,
			unsigned int types)
{
	unsigned int n = 0;

	for (unsigned int i = 0; i < native->nr_masks; i++) {
		const struct pmcshim_mask *mask = &native->masks[i];

		if (mask->core_types && !(mask->core_types & types))
			continue;
		if (n++ < MAX_MASKS_SHOWN)
			pmcshim_append(buffer, size, "%s%s", n > 1 ? ", " : "", mask->name);
	}
	if (n > MAX_MASKS_SHOWN)
		pmcshim_append(buffer, size, " and %u more", n - MAX_MASKS_SHOWN);
}

bool pmcshim_advise_masks(char *buffer, size_t size, const struct pmcshim_machine *machine,
			  unsigned int type, const struct pmcshim_encoding *encoding,
			  enum pmcshim_reason reason)
{
	struct pmcshim_encoding plain = { encoding->config & ~SEL_COMPARISON, encoding->extra };
	struct pmcshim_choice choice;
	struct decoder decoder;
	unsigned int a, b;

	if ((reason != PMCSHIM_REASON_MASK_COMBINATION && reason != PMCSHIM_REASON_MASK_MISSING) ||
	    !decoder_init(&decoder, machine, type))
		return false;

	if (reason == PMCSHIM_REASON_MASK_MISSING) {
		plain.config |= umask_bits(1);
		if (!find_exact(&decoder, &plain, &choice) || !choice.n)
			return false;
		pmcshim_append(buffer, size, "%s counts nothing without a unit mask; add one, after a colon: ",
			       choice.native->bare.name);
		pmcshim_masks_text(buffer, size, choice.native, 1U << type);
		return true;
	}

	if (!find_bits(&decoder, &plain, &choice) || choice.n < 2)
		return false;
	pmcshim_append(buffer, size, "the unit masks ");
	for (unsigned int i = 0; i < choice.n; i++)
		pmcshim_append(buffer, size, "%s%s", !i ? "" : i == choice.n - 1 ? " and " : ", ",
			       choice.masks[i]->name);
	pmcshim_append(buffer, size, " of %s cannot share a counter on %s", choice.native->bare.name,
		       title_of(machine, (int)type));
	if (plain.config == encoding->config &&
	    pmcshim_choice_overlap(&choice, decoder.pmu, type, &a, &b) == PMCSHIM_OVERLAP_NONE) {
		pmcshim_append(buffer, size, "; for their sum, from a counter each, write ");
		print_choice(buffer, size, &choice);
	} else {
		pmcshim_append(buffer, size, ", and their counts do not add up; count them as separate events: ");
		pmcshim_choice_separately(buffer, size, &choice);
	}
	return true;
}
