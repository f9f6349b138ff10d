/* SPDX-License-Identifier: MIT */
/* Proof that the NMI watchdog works, for root in a guest of the rig. */
#ifndef SELFTESTS_LOCKUP_H
#define SELFTESTS_LOCKUP_H

/*
 * Locks the calling thread's CPU up for some seconds. Returns 0 if the watchdog reported that,
 * -ETIME if it did not, or another negative errno if the lockup could not be staged. The report
 * does not fail the boot; any other still does.
 *
 * Meanwhile kernel.watchdog_thresh is 1. Changing that makes the kernel create the watchdog's
 * events anew, so set it beforehand to judge events that are older than this call.
 */
int lock_up_until_reported(void);

#endif
