/* SPDX-License-Identifier: MIT */
/*
 * How `pmcread compare` tells its commands about the core types of a hybrid CPU.
 *
 * CPUID describes only the core that runs it, so the library sends a thread to each CPU. But compare
 * keeps its commands to one core type, and with that thread they would leave it: every count of
 * that type would then be partial.
 */
#ifndef PMCSHIM_BASE_CORE_TYPES_H
#define PMCSHIM_BASE_CORE_TYPES_H

#define PMCSHIM_CORE_TYPES	"PMCSHIM_CORE_TYPES"
/* The list starts with this file's line, since srun or mpirun may take it to another machine. */
#define PMCSHIM_BOOT_ID		"/proc/sys/kernel/random/boot_id"
#define PMCSHIM_BOOT_ID_SIZE	40

/*
 * One type, for both printf() and scanf(). These are the members of struct pmcshim_core that differ
 * between types: core_id, features, absent_events, counters, first_cpu and nr_cpus.
 */
#define PMCSHIM_CORE_TYPE_FORMAT	"%x:%x:%x:%llx:%u:%u;"

#endif
