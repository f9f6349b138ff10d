/* SPDX-License-Identifier: MIT */
/*
 * Regions for PAPI's own JSON. That has a record for every call of a region, where pmcshim's
 * regions keep only sums. So with $PMCSHIM_PAPI_JSON, PAPI_hl_*() come here instead.
 */
#ifndef PMCSHIM_PAPI_CALL_LOG_H
#define PMCSHIM_PAPI_CALL_LOG_H

/* These return PAPI's result. */
int papi_log_begin(const char *name);
int papi_log_end(const char *name);
int papi_log_read(const char *name);
int papi_log_stop(void);

#endif
