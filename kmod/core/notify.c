// SPDX-License-Identifier: GPL-2.0-only
#include <linux/irq_work.h>

#include "compat/compat.h"
#include "core/notify.h"

/* Notices from atomic context are gathered for this long, which bounds their rate. */
#define NOTICE_DELAY	(HZ / 10)

static const struct genl_family *family __ro_after_init;

static void send_notice(enum pmcshim_notice notice, int cpu)
{
	struct sk_buff *skb;
	void *header;

	if (!PMCSHIM_GENL_GROUPS_GUARDED || !genl_has_listeners(family, &init_net, 0))
		return;
	skb = genlmsg_new(2 * nla_total_size(sizeof(u32)), GFP_KERNEL);
	if (!skb)
		return;
	header = genlmsg_put(skb, 0, 0, family, 0, PMCSHIM_CMD_NOTICE);
	if (!header || nla_put_u32(skb, PMCSHIM_A_NOTICE, notice) ||
	    (cpu >= 0 && nla_put_u32(skb, PMCSHIM_A_CPU, cpu))) {
		nlmsg_free(skb);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast(family, skb, 0, 0, GFP_KERNEL);
}

static DEFINE_PER_CPU(unsigned long, pending_notices);

static void send_pending(struct work_struct *work)
{
	unsigned int cpu, notice;

	for_each_possible_cpu(cpu) {
		const unsigned long notices = xchg(per_cpu_ptr(&pending_notices, cpu), 0);

		for_each_set_bit(notice, &notices, BITS_PER_LONG)
			send_notice(notice, cpu);
	}
}
static DECLARE_DELAYED_WORK(notice_work, send_pending);

/* Notices that are still being gathered happened earlier, so they go first. */
void pmcshim_notify(enum pmcshim_notice notice)
{
	send_pending(NULL);
	send_notice(notice, -1);
}

/* Neither an NMI nor the scheduler can queue work. */
static void schedule_notices(struct irq_work *work)
{
	queue_delayed_work(pmcshim_unbound_wq, &notice_work, NOTICE_DELAY);
}
static DEFINE_IRQ_WORK(notice_irq_work, schedule_notices);

void pmcshim_notify_here(enum pmcshim_notice notice)
{
	if (!test_and_set_bit(notice, this_cpu_ptr(&pending_notices)))
		irq_work_queue(&notice_irq_work);
}

void __init pmcshim_notify_init(const struct genl_family *registered)
{
	family = registered;
}

/* No set is left, so nothing raises a notice any more. */
void pmcshim_notify_exit(void)
{
	irq_work_sync(&notice_irq_work);
	cancel_delayed_work_sync(&notice_work);
}
