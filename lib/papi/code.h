/* SPDX-License-Identifier: MIT */
/* PAPI's event codes, and the spellings that they stand for. */
#ifndef PMCSHIM_PAPI_CODE_H
#define PMCSHIM_PAPI_CODE_H

#include "papi/error.h"
#include "papi/spelling.h"

struct papi_event {
	char name[PAPI_HUGE_STR_LEN];
	size_t length;			/* pmcshim_compile() takes up to so much of it */
	struct papi_qualifiers qualifiers;	/* the rest */
	const char *description;	/* for a native event; never NULL */
	const char *mask_description;	/* NULL unless it has a listed unit mask */
	const char *units;
};

/* These return PAPI's result, and leave it to the caller to keep an error. */
int papi_code_decode(int code, struct papi_event *event);
int papi_code_find(const char *name, int *code, struct pmcshim_error *err);
/* The native event after @code, or else the unit mask; false if there is none. */
bool papi_code_next(int *code, bool mask);
int papi_code_count_natives(void);

#endif
