// SPDX-License-Identifier: MIT
#include <stddef.h>
#include <string.h>

#include "papi/component.h"
#include "papi/layouts.h"
#include "papi/state.h"
#include "papi/version.h"

#define OFFSET(field)	offsetof(PAPI_component_info_t, field)

static union {
	struct papi50_component_info v50;
	struct papi54_component_info v54;
	struct papi72_component_info v72;
} copy;

static void fetch(void *to, size_t offset, size_t size)
{
	memcpy(to, (const char *)&papi_component + offset, size);
}

/* What every version has. The reason's last byte stays 0, since older versions have less room. */
#define FETCH_COMMON(v) do {								\
	fetch(&copy.v, 0, OFFSET(disabled_reason) + sizeof(copy.v.disabled_reason) - 1);\
	copy.v.disabled = papi_component.disabled;					\
	fetch(&copy.v.CmpIdx, OFFSET(CmpIdx),						\
	      OFFSET(component_type) + sizeof(int) - OFFSET(CmpIdx));			\
	fetch(&copy.v.flags, OFFSET(reserved) + sizeof(papi_component.reserved),	\
	      sizeof(copy.v.flags));							\
} while (0)

const PAPI_component_info_t *papi_component_publish(void)
{
	if (!papi_version_before(7, 0) && papi_version_before(7, 2))
		return &papi_component;
	if (papi_version_before(5, 4)) {
		FETCH_COMMON(v50);
	} else if (papi_version_before(7, 0)) {
		FETCH_COMMON(v54);
		fetch(copy.v54.pmu_names, OFFSET(pmu_names), sizeof(copy.v54.pmu_names));
	} else {
		FETCH_COMMON(v72);
		fetch(copy.v72.pmu_names, OFFSET(pmu_names), sizeof(copy.v72.pmu_names));
		copy.v72.initialized = papi_component.initialized;
	}
	return (const PAPI_component_info_t *)&copy;
}
