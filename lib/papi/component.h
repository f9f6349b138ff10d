/* SPDX-License-Identifier: MIT */
/* The component's description, in the layout of the program's version of PAPI. */
#ifndef PMCSHIM_PAPI_COMPONENT_H
#define PMCSHIM_PAPI_COMPONENT_H

#include <papi/papi.h>

/*
 * Bring the program's copy of papi_component up to date, and return it. Programs keep the pointer,
 * so call this after each change. The layer itself must not read through it.
 */
const PAPI_component_info_t *papi_component_publish(void);

#endif
