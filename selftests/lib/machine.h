/* SPDX-License-Identifier: MIT */
/* Changing the machine under a test: the rig's switches, the module, the CPUs and the user. */
#ifndef SELFTESTS_MACHINE_H
#define SELFTESTS_MACHINE_H

#include <stdbool.h>
#include <sys/types.h>
#include <unistd.h>

#include "uapi/pmcshim.h"

#define ALICE		((uid_t)61001)
#define BOB		((uid_t)61002)

/* One of rigctl's commands, from this thread. Returns its output, or NULL if it was refused. */
const char *rig(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* PMU MSR accesses since "forget". */
long rig_accesses(void);

/* The number in a file of /sys or /proc/sys, or -1. */
long read_setting(const char *path);
/* perf's switch for RDPMC. Each core type of a hybrid CPU has the file, and all are one switch. */
#define RDPMC_SETTING	(access("/sys/devices/cpu", F_OK) ? "/sys/devices/cpu_core/rdpmc" : \
							    "/sys/devices/cpu/rdpmc")
bool has_lockdep(void);
/* By its number, so only for what no kernel of the rig has had backported. */
bool kernel_is_before(int major, int minor);

/* These three return 0 or a negative errno. The module is the one that $PMCSHIM_KO names. */
int module_load(void);
int module_unload(void);
int module_info(struct pmcshim_ioc_info *info);
/* Whether the module's references fall to @users within some seconds. */
bool module_users_become(int users);
/* Whether it gives all its slots back within some seconds. */
bool module_becomes_idle(void);

/* Set the module's limit to one sample a second. The second call undoes the first, if it was made. */
bool throttle_all_sampling(void);
void stop_throttling(void);

bool set_cpu_online(int cpu, bool online);

bool keep_only_caps(__u64 caps);
/* From root to a dumpable process of @uid, in the device's group, with only the bits of @caps. */
bool become_user(uid_t uid, __u64 caps);

#endif
