/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCSHIM_NETLINK_H
#define PMCSHIM_NETLINK_H

#include "uapi/pmcshim.h"

/* May sleep. @cpu is -1 for a notice about the whole machine. */
void pmcshim_netlink_notice(enum pmcshim_notice notice, int cpu);
/* About this CPU, from any context that cannot migrate. Repeats are merged. */
void pmcshim_netlink_notice_here(enum pmcshim_notice notice);

int pmcshim_netlink_init(void);
void pmcshim_netlink_exit(void);

#endif
