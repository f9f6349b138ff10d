/* SPDX-License-Identifier: MIT */
/* --pause-watchdog. */
#ifndef PMCREAD_SYS_WATCHDOG_H
#define PMCREAD_SYS_WATCHDOG_H

/* Not empty while some pmcread owes the machine its watchdog. */
#define WATCHDOG_STATE	"/run/pmcread-watchdog"

/*
 * Switch the NMI watchdog off until pmcread ends, however it ends. Call this before opening
 * any set, and close them all before exit(). Dies on failure.
 */
void watchdog_pause(void);

#endif
