// SPDX-License-Identifier: MIT
/* The one file that is compiled for each soname, with the newest version that the soname serves. */
#include "papi/layouts.h"
#include "papi/version.h"

#ifndef NEWEST
#define NEWEST	PAPI_VERSION
#endif

int papi_version = NEWEST;

/* From PAPI 6 on each minor version has its own soname. Most of PAPI 5 shared libpapi.so.5. */
bool papi_version_accept(int version)
{
	int oldest = PAPI_VERSION_MAJOR(NEWEST) == 5 ? PAPI_VERSION_NUMBER(5, 0, 0, 0) : NEWEST;

	if (version < oldest || version > NEWEST || version & 0xffff)
		return false;
	papi_version = version;
	return true;
}

size_t papi_event_info_size(void)
{
	return papi_version_before(7, 2) ? sizeof(PAPI_event_info_t) : sizeof(struct papi72_event_info);
}

/* A class's bit is the number of its modifier, and PAPI 7.2 put one more modifier before them. */
unsigned int papi_classes_for_program(unsigned int classes)
{
	return papi_version_before(7, 2) ? classes : classes << 1;
}

int papi_modifier_from_program(int modifier)
{
	if (papi_version_before(7, 2) || modifier <= PAPI_ENUM_FIRST)
		return modifier;
	switch (modifier) {
	case PAPI72_PRESET_ENUM_FIRST_COMP:	/* the presets of GPUs */
		return -1;
	case PAPI72_PRESET_ENUM_AVAIL ... PAPI72_PRESET_ENUM_FP:
		return modifier - PAPI72_PRESET_ENUM_AVAIL + PAPI_PRESET_ENUM_AVAIL;
	case PAPI72_PRESET_ENUM_CPU:
		return PAPI_ENUM_EVENTS;
	case PAPI72_PRESET_ENUM_CPU_AVAIL:
		return PAPI_PRESET_ENUM_AVAIL;
	default:
		return modifier - PAPI72_NTV_ENUM_UMASKS + PAPI_NTV_ENUM_UMASKS;
	}
}
