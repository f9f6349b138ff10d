/* SPDX-License-Identifier: MIT */
/* The version of PAPI that the program was built for. The rest of the layer speaks 7.0. */
#ifndef PMCSHIM_PAPI_VERSION_H
#define PMCSHIM_PAPI_VERSION_H

#include <papi/papi.h>
#include <stdbool.h>

/* The soname's version, until PAPI_library_init() tells which 5.x it is. */
extern int papi_version;

static inline bool papi_version_before(int major, int minor)
{
	return papi_version < PAPI_VERSION_NUMBER(major, minor, 0, 0);
}

/* Take the argument of PAPI_library_init(). False if this soname does not serve that version. */
bool papi_version_accept(int version);

/* The size of the program's PAPI_event_info_t, which starts as ours does. */
size_t papi_event_info_size(void);
/* Our PAPI_PRESET_BIT_* in the program's numbering. */
unsigned int papi_classes_for_program(unsigned int classes);
/* The program's modifier of PAPI_enum_event() in our numbering, or -1 if it selects no event. */
int papi_modifier_from_program(int modifier);

#endif
