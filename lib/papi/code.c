// SPDX-License-Identifier: MIT
/*
 * A native code depends on the event, the CPU and the event tables, never on what the program
 * looked up before. Below the native bit, it is one of:
 *
 *	n < 0x1000			portable[n], the same on every CPU
 *	(event + 1) << 12		an event of pmcshim_natives()
 *	(event + 1) << 12 | (mask + 1)	the same with one unit mask
 *	HASHED | hash			any other spelling, by its canonical form
 */
#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/encode/single.h"
#include "events/names/catalog.h"
#include "events/names/preset.h"
#include "papi/code.h"
#include "papi/state.h"

#define MASK_BITS	12
#define MASK_FIELD	((1 << MASK_BITS) - 1)
#define HASHED		(1 << 29)

/* Append only: programs keep these codes. */
static const struct {
	const char *name, *description, *units;
} portable[] = {
	{ "cycles", "Core cycles while not halted", "" },
	{ "instructions", "Retired instructions", "" },
	{ "branches", "Retired branch instructions", "" },
	{ "branch-misses", "Retired branches that were mispredicted", "" },
	{ "task-clock", "Time on a CPU (PERF_COUNT_SW_TASK_CLOCK)", "ns" },
	{ "page-faults", "Page faults (PERF_COUNT_SW_PAGE_FAULTS)", "" },
	{ "context-switches", "Context switches (PERF_COUNT_SW_CONTEXT_SWITCHES)", "" },
};

#define NR_PORTABLE	((int)(ARRAY_SIZE(portable)))

struct hashed {
	int code;
	size_t length;
	struct papi_qualifiers qualifiers;
	char name[];
};

static void *hashed_codes;

static int load_natives(const struct pmcshim_native **natives)
{
	int n = pmcshim_natives(natives, pmcshim_machine_host(), NULL);

	return n < 0 ? 0 : n;
}

int papi_code_count_natives(void)
{
	const struct pmcshim_native *natives;

	return NR_PORTABLE + load_natives(&natives);
}

static int compare_codes(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static int decode_hashed(int code, struct papi_event *event)
{
	struct hashed **found;

	papi_lock();
	found = tfind(&code, &hashed_codes, compare_codes);
	if (found) {
		snprintf(event->name, sizeof(event->name), "%s", (*found)->name);
		event->length = (*found)->length;
		event->qualifiers = (*found)->qualifiers;
	}
	papi_unlock();
	return found ? PAPI_OK : PAPI_ENOEVNT;
}

/* The listed event of a code, or NULL. */
static const struct pmcshim_native *native_of(int code)
{
	const struct pmcshim_native *natives;
	int event = ((code & ~PAPI_NATIVE_MASK) >> MASK_BITS) - 1;

	if (!IS_NATIVE(code) || event < 0 || code & HASHED ||
	    event >= load_natives(&natives) ||
	    (unsigned int)(code & MASK_FIELD) > natives[event].nr_masks)
		return NULL;
	return &natives[event];
}

int papi_code_decode(int code, struct papi_event *event)
{
	int index = code & PAPI_UE_AND_MASK;
	const struct pmcshim_native *native;
	const struct pmcshim_mask *mask;

	event->length = sizeof(event->name);
	event->qualifiers = (struct papi_qualifiers){};
	event->description = "";
	event->mask_description = NULL;
	event->units = "";
	if (IS_PRESET(code)) {
		struct pmcshim_preset preset;

		if (pmcshim_preset_get(&preset, pmcshim_machine_host(), index))
			return PAPI_ENOTPRESET;
		snprintf(event->name, sizeof(event->name), "%s", preset.name);
		return PAPI_OK;
	}
	if (!IS_NATIVE(code))
		return PAPI_ENOEVNT;
	if (code & HASHED)
		return decode_hashed(code, event);
	if (index < NR_PORTABLE) {
		snprintf(event->name, sizeof(event->name), "%s", portable[index].name);
		event->description = portable[index].description;
		event->units = portable[index].units;
		return PAPI_OK;
	}
	native = native_of(code);
	if (!native)
		return PAPI_ENOEVNT;
	mask = code & MASK_FIELD ? &native->masks[(code & MASK_FIELD) - 1] : NULL;
	snprintf(event->name, sizeof(event->name), "%s%s%s", native->bare.name, mask ? ":" : "",
		 mask ? mask->name : "");
	event->description = native->bare.description;
	event->mask_description = mask ? mask->description : NULL;
	return PAPI_OK;
}

bool papi_code_next(int *code, bool mask)
{
	int index = *code & PAPI_UE_AND_MASK;
	int next = (int)((unsigned int)(mask ? *code : *code | MASK_FIELD) + 1);

	if (!mask && index + 1 < NR_PORTABLE)
		return ++*code;
	if ((mask && !(next & MASK_FIELD)) || !native_of(next))
		return false;
	*code = next;
	return true;
}

/* The code of "EVENT" or "EVENT:MASK" in any letter case, or 0. */
static int find_listed(const char *name)
{
	const struct pmcshim_native *natives;
	size_t length = strcspn(name, ":");
	int n;

	for (int i = 0; i < NR_PORTABLE; i++)
		if (!strcasecmp(name, portable[i].name))
			return PAPI_NATIVE_MASK | i;
	n = load_natives(&natives);
	for (int i = 0; i < n; i++) {
		const struct pmcshim_native *native = &natives[i];
		int code = PAPI_NATIVE_MASK | (i + 1) << MASK_BITS;

		if (strncasecmp(name, native->bare.name, length) != 0 || native->bare.name[length])
			continue;
		if (!name[length])
			return code;
		for (unsigned int m = 0; m < native->nr_masks && m < MASK_FIELD; m++)
			if (!strcasecmp(name + length + 1, native->masks[m].name))
				return code | (int)(m + 1);
	}
	return 0;
}

/* FNV-1a. */
static int hash(const char *name)
{
	uint32_t sum = 2166136261U;

	for (; *name; name++)
		sum = (sum ^ (unsigned char)*name) * 16777619U;
	return (int)((sum ^ sum >> 29) & (HASHED - 1));
}

/* Moving one of two colliding names would make its code depend on the order, so it is refused. */
static int add_hashed(const char *name, size_t length, const struct papi_qualifiers *qualifiers,
		      int *code, struct pmcshim_error *err)
{
	size_t size = strlen(name) + 1;
	struct hashed *entry = malloc(sizeof(*entry) + size), **slot;
	int ret = 0;

	if (!entry)
		return pmcshim_no_memory(err);
	entry->code = PAPI_NATIVE_MASK | HASHED | hash(name);
	entry->length = length;
	entry->qualifiers = *qualifiers;
	memcpy(entry->name, name, size);
	papi_lock();
	slot = tsearch(entry, &hashed_codes, compare_codes);
	if (!slot)
		ret = pmcshim_no_memory(err);
	else if (strcmp((*slot)->name, name) != 0)
		ret = pmcshim_fail(err, -EBUSY, "'%s' has the code of '%s': spell one another way",
				   name, (*slot)->name);
	else
		*code = entry->code;
	if (!slot || *slot != entry)
		free(entry);
	papi_unlock();
	return ret;
}

static int find_known(const char *name)
{
	int preset = pmcshim_preset_find(name);

	return preset >= 0 ? PAPI_PRESET_MASK | preset : find_listed(name);
}

int papi_code_find(const char *name, int *code, struct pmcshim_error *err)
{
	char canonical[PAPI_HUGE_STR_LEN], suffix[32] = "";
	struct papi_spelling spelling;
	size_t length;
	int known;

	if (papi_spelling_parse(&spelling, name, err))
		return papi_code_for(err);
	papi_qualifiers_print(suffix, sizeof(suffix), &spelling.qualifiers);
	known = *suffix ? 0 : find_known(spelling.event);
	if (!known) {
		if (pmcshim_canonical(canonical, sizeof(canonical) - strlen(suffix),
				      pmcshim_machine_host(), spelling.event, err))
			return err->code == -EINVAL && !err->reason ? PAPI_ENOEVNT :
								      papi_code_for(err);
		known = *suffix ? 0 : find_known(canonical);
	}
	if (known) {
		*code = known;
		return PAPI_OK;
	}
	length = strlen(canonical);
	append(canonical, "%s", suffix);
	return add_hashed(canonical, length, &spelling.qualifiers, code, err) ? papi_code_for(err) :
										PAPI_OK;
}
