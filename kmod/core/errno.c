// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>

#include "core/errno.h"

int pmcshim_refuse(struct pmcshim_refusal *refusal, enum pmcshim_reason reason)
{
	refusal->reason = reason;
	switch (reason) {
	case PMCSHIM_REASON_TOO_MANY:
	case PMCSHIM_REASON_EXTRA_CONFLICT:
	case PMCSHIM_REASON_OLD_DRIVER:
		return -ENOSPC;
	case PMCSHIM_REASON_COUNTERS_TAKEN:
	case PMCSHIM_REASON_PERF_OWNS_PMU:
	case PMCSHIM_REASON_NO_LOCK:
	case PMCSHIM_REASON_IBS_BUSY:
	case PMCSHIM_REASON_TARGET_FULL:
		return -EBUSY;
	case PMCSHIM_REASON_PMU_BROKEN:
		return -EIO;
	case PMCSHIM_REASON_SET_LIMIT:
		return -EMFILE;
	case PMCSHIM_REASON_MEMORY_LIMIT:
		return -ENOMEM;
	case PMCSHIM_REASON_NO_TASK:
		return -ESRCH;
	case PMCSHIM_REASON_NO_CPU:
		return -ENODEV;
	case PMCSHIM_REASON_DENIED_KERNEL ... PMCSHIM_REASON_DENIED_NODE:
		return -EACCES;
	case PMCSHIM_REASON_NO_IBS ... PMCSHIM_REASON_NO_APIC:
		return -EOPNOTSUPP;
	default:
		return -EINVAL;
	}
}
