/* SPDX-License-Identifier: MIT */
#ifndef PMCSHIM_PAPI_HARDWARE_H
#define PMCSHIM_PAPI_HARDWARE_H

#include <papi/papi.h>

/* As PAPI_get_hardware_info(), but also before the library is initialised. */
const PAPI_hw_info_t *papi_hardware(void);

#endif
