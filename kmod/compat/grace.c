// SPDX-License-Identifier: GPL-2.0-only
/* Where RCU cannot be polled, a worker does the waiting. A cookie is the number of a request. */
#include "compat/grace.h"

#ifndef HAVE_RCU_POLL
static atomic_long_t requested;
static unsigned long served;

/* A request that comes while this runs has queued it again. */
static void wait_for_rcu(struct work_struct *work)
{
	const unsigned long latest = atomic_long_read(&requested);

	synchronize_rcu();
	smp_store_release(&served, latest);	/* pairs with pmcshim_rcu_grace_ended() */
}
static DECLARE_WORK(waiting, wait_for_rcu);

unsigned long pmcshim_rcu_grace_start(void)
{
	const unsigned long cookie = atomic_long_inc_return(&requested);

	queue_work(pmcshim_unbound_wq, &waiting);
	return cookie;
}

bool pmcshim_rcu_grace_ended(unsigned long cookie)
{
	return ULONG_CMP_GE(smp_load_acquire(&served), cookie);	/* pairs with wait_for_rcu() */
}

/* After the last request. */
void pmcshim_rcu_grace_exit(void)
{
	cancel_work_sync(&waiting);
}
#endif
