/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting a grace period, and asking later whether it has ended. Neither call waits. */
#ifndef PMCSHIM_COMPAT_GRACE_H
#define PMCSHIM_COMPAT_GRACE_H

#include "compat/compat.h"

#ifdef HAVE_RCU_POLL
#define pmcshim_rcu_grace_start()	start_poll_synchronize_rcu()
#define pmcshim_rcu_grace_ended(cookie)	poll_state_synchronize_rcu(cookie)
#define pmcshim_rcu_grace_exit()	do { } while (0)
#else
unsigned long pmcshim_rcu_grace_start(void);
bool pmcshim_rcu_grace_ended(unsigned long cookie);
void pmcshim_rcu_grace_exit(void);
#endif

/*
 * Where tracepoints use SRCU, to detach a tracepoint's last probe starts a grace period, which the
 * next attachment waits for. A kernel that cannot poll SRCU does neither.
 */
#if defined(HAVE_TRACEPOINT_SRCU) && defined(HAVE_SRCU_POLL)
#define pmcshim_tracepoint_grace_start()	start_poll_synchronize_srcu(&tracepoint_srcu)
#define pmcshim_tracepoint_grace_ended(cookie)	poll_state_synchronize_srcu(&tracepoint_srcu, cookie)
#else
#define pmcshim_tracepoint_grace_start()	0
#define pmcshim_tracepoint_grace_ended(cookie)	((void)(cookie), true)
#endif

#endif
