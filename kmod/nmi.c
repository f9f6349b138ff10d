// SPDX-License-Identifier: GPL-2.0-only
/*
 * The handler can interrupt any instruction of starting and stopping, and an NMI can arrive
 * well after its source has stopped. Two rules cover both.
 *
 * A sampler is armed before its hardware can raise an NMI, and disarmed before the hardware
 * is stopped. So the handler and the stop never both write one register, and the handler
 * never restarts what is being stopped.
 *
 * While it stops, and for a short window after a sample or a stop that may have left an NMI on
 * its way, the CPU claims NMIs that have no visible cause. The kernel would report those as
 * unknown, and may panic. A virtual CPU can be held up for longer than any window, so a stop
 * that sees a sample cut off also claims the next NMI, for as long as the handler is
 * registered. Otherwise we claim nothing.
 */
#include <linux/cpu.h>
#include <linux/jiffies.h>
#include <linux/random.h>
#include <linux/timekeeping.h>
#include <asm/nmi.h>

#include "compat.h"
#include "cpu.h"
#include "hw/ibs_sample.h"
#include "hw/overflow.h"
#include "netlink.h"
#include "task.h"

#define CLAIM_JIFFIES	(HZ / 10)
#define LINGER_JIFFIES	HZ

/* Events after an overflow within which its NMI is expected: one period, kept between these. */
#define MIN_SKID	(1U << 13)
#define MAX_SKID	(1U << 20)

/* After this many cut-off samples with no NMI between them, interrupts are not arriving. */
#define MAX_UNANSWERED	3U

#define for_each_sampler(sampler, nmi) \
	for (sampler = (nmi)->samplers; sampler < (nmi)->end; sampler++)

static void open_claim_window(struct pmcshim_nmi *nmi)
{
	WRITE_ONCE(nmi->claim_until, get_jiffies_64() + CLAIM_JIFFIES);
}

static u32 next_period(struct pmcshim_nmi *nmi, const struct pmcshim_set *set)
{
	const struct pmcshim_sampling *sampling = &set->sampling;
	u32 random = nmi->random, period;

	if (!sampling->jitter)
		return sampling->period;
	/* Xorshift: the kernel's generators take locks. */
	random ^= random << 13;
	random ^= random >> 17;
	random ^= random << 5;
	nmi->random = random;
	period = sampling->period - sampling->jitter +
		 reciprocal_scale(random, 2 * sampling->jitter + 1);
	return round_down(period, set->period_step);
}

static noinline __cold void disturbed(struct pmcshim_sampler *sampler)
{
	pmcshim_set_flag(sampler->set, PMCSHIM_COUNT_DISTURBED);
	pmcshim_netlink_notice_here(PMCSHIM_NOTICE_INTERFERENCE);
}

/* IBS is someone else's now. The set never touches it again, on any CPU that reloads. */
static noinline __cold void yield_ibs(struct pmcshim_sampler *sampler)
{
	WRITE_ONCE(sampler->armed, false);
	sampler->programmed = false;
	WRITE_ONCE(sampler->set->yielded, true);
	disturbed(sampler);
}

static u32 events_to_arm(const struct pmcshim_set *set, u32 period, u32 done)
{
	return max(round_down(period - done, set->period_step), set->min_left);
}

static void start_counter(struct pmcshim_cpu *cpu, struct pmcshim_sampler *sampler)
{
	const struct pmcshim_member *member = sampler->member;

	sampler->counter = &cpu->hw.counters[sampler->slot->counter];
	if (!pmcshim_hw_arm(sampler->slot, sampler->counter,
			    events_to_arm(sampler->set, member->period, member->done))) {
		disturbed(sampler);
		return;
	}
	sampler->programmed = true;
	barrier();
	WRITE_ONCE(sampler->armed, true);
	if (!pmcshim_hw_enable(&cpu->hw, sampler->slot))
		disturbed(sampler);
}

static void start_ibs(struct pmcshim_sampler *sampler)
{
	const struct pmcshim_member *member = sampler->member;
	const struct pmcshim_set *set = sampler->set;

	if (READ_ONCE(set->yielded))
		return;
	if (!pmcshim_ibs_take(&set->ibs, &sampler->ibs)) {
		yield_ibs(sampler);
		return;
	}
	sampler->programmed = true;
	sampler->starting = true;
	barrier();
	WRITE_ONCE(sampler->armed, true);
	if (!pmcshim_ibs_start(&set->ibs, &sampler->ibs, member->period, member->done))
		yield_ibs(sampler);
	WRITE_ONCE(sampler->starting, false);
}

void pmcshim_nmi_start(struct pmcshim_cpu *cpu)
{
	const struct pmcshim_plan *plan = cpu->plan;
	struct pmcshim_nmi *nmi = &cpu->nmi;
	unsigned int i;

	for (i = 0; i < plan->nr_samplers; i++) {
		const struct pmcshim_plan_sampler *planned = &plan->samplers[i];
		struct pmcshim_sampler *sampler = &nmi->samplers[i];
		struct pmcshim_set *set = planned->set;

		/* Since the last stop it has been neither armed nor programmed. */
		sampler->set = set;
		sampler->member = planned->member;
		sampler->ring = set->rings[cpu->id];
		sampler->slot = planned->slot;
		sampler->modes = set->events[0].flags;
		WRITE_ONCE(nmi->end, sampler + 1);

		if (!sampler->ring || cpu->type == PMCSHIM_NO_TYPE) {
			pmcshim_set_flag(set, PMCSHIM_COUNT_INTERRUPTED);
			continue;
		}
		if (pmcshim_throttled(&nmi->throttle)) {
			pmcshim_set_flag(set, PMCSHIM_COUNT_THROTTLED);
			continue;
		}
		if (!sampler->member->period)
			sampler->member->period = next_period(nmi, set);
		if (sampler->slot)
			start_counter(cpu, sampler);
		else
			start_ibs(sampler);
	}
}

/*
 * A counter that someone has cleared looks like one that has overflowed, but raises no NMI.
 * So an overflow that a stop finds is believed only if it is recent.
 */
static bool plausible(const struct pmcshim_member *member, s64 left)
{
	return left <= member->period && -left <= clamp(member->period, MIN_SKID, MAX_SKID);
}

/* An overflow that the handler has not seen happens again as soon as the sampler resumes. */
static bool stop_counter(struct pmcshim_cpu *cpu, struct pmcshim_sampler *sampler, bool armed)
{
	struct pmcshim_member *member = sampler->member;
	bool sound;
	s64 left;

	sound = pmcshim_hw_disable(&cpu->hw, sampler->slot, &left) &&
		(!armed || plausible(member, left));
	if (!sound)
		disturbed(sampler);
	if (left <= 0)
		open_claim_window(&cpu->nmi);
	member->done = armed ? member->period - clamp_t(s64, left, 0, member->period) : 0;
	return sound && armed && left <= 0;
}

/* IBS may tag an op between the last look at it and the write that stops it. */
static bool stop_ibs(struct pmcshim_nmi *nmi, struct pmcshim_sampler *sampler, bool armed)
{
	const struct pmcshim_ibs_config *config = &sampler->set->ibs;

	open_claim_window(nmi);
	if (pmcshim_ibs_stop(config, &sampler->ibs, &sampler->member->done))
		return armed && (sampler->ibs.seen & config->unit->valid);
	yield_ibs(sampler);
	return false;
}

void pmcshim_nmi_stop(struct pmcshim_cpu *cpu)
{
	struct pmcshim_nmi *nmi = &cpu->nmi;
	struct pmcshim_sampler *sampler;
	bool cut_off = false, owed;

	/* Assume that an NMI will be owed, so that one which comes during the stop pays it. */
	WRITE_ONCE(nmi->stopping, true);
	owed = xchg(&nmi->owed, true);
	if (!owed)
		nmi->unanswered = 0;
	for_each_sampler(sampler, nmi) {
		/* One instruction, as the handler disarms a sampler that it throttles. */
		const bool armed = xchg(&sampler->armed, false);

		if (!sampler->programmed)
			continue;
		sampler->programmed = false;
		if (sampler->slot ? !stop_counter(cpu, sampler, armed) :
				    !stop_ibs(nmi, sampler, armed))
			continue;
		cut_off = true;
		if (unlikely(nmi->unanswered == MAX_UNANSWERED))
			disturbed(sampler);
	}
	if (cut_off)
		nmi->unanswered = min(nmi->unanswered + 1, MAX_UNANSWERED);
	else if (!owed)
		WRITE_ONCE(nmi->owed, false);
	WRITE_ONCE(nmi->end, &nmi->samplers[0]);
	WRITE_ONCE(nmi->stopping, false);
}

/*
 * For an NMI in kernel mode. A thread's samplers start in the scheduler, while current is still
 * the task before it. And during an exec, a speculative fetch may have a user address in a
 * program that the set is about to leave.
 */
static noinline bool is_foreign(const struct pmcshim_set *set)
{
	if (set->task && pmcshim_this_cpu()->thread->task != current)
		return true;
	return current->in_execve && !(set->events[0].flags & PMCSHIM_EVENT_KERNEL);
}

/* Neither kind of hardware can keep to a mode exactly: a counter skids, and IBS knows none. */
static __always_inline void take_sample(struct pmcshim_nmi *nmi, struct pmcshim_sampler *sampler,
					struct pt_regs *regs, struct pmcshim_hit *hit)
{
	const bool kernel = hit->ip ? (s64)hit->ip < 0 : unlikely(!user_mode(regs));

	if (unlikely(!(sampler->modes & (kernel ? PMCSHIM_EVENT_KERNEL : PMCSHIM_EVENT_USER)) ||
		     (!user_mode(regs) && is_foreign(sampler->set)))) {
		sampler->ring->filtered++;
		return;
	}
	hit->flags = (kernel ? PMCSHIM_RECORD_F_KERNEL : 0) |
		     (hit->ip ? PMCSHIM_RECORD_F_EXACT_IP : 0);
	hit->ip = hit->ip ?: regs->ip;
	hit->period = sampler->member->period;
	pmcshim_sample_deliver(sampler->ring, &nmi->sample, hit, regs);
}

/* Returns false, with the sampler disarmed, if the CPU needs a rest. */
static __always_inline bool begin_next_period(struct pmcshim_nmi *nmi,
					      struct pmcshim_sampler *sampler, struct pt_regs *regs,
					      u64 now)
{
	sampler->ring->taken++;
	if (sampler->set->sampling.jitter)
		sampler->member->period = next_period(nmi, sampler->set);
	if (likely(pmcshim_throttle_pass(&nmi->throttle, sampler->ring, regs, now)))
		return true;
	WRITE_ONCE(sampler->armed, false);
	return false;
}

static bool handle_counter(struct pmcshim_cpu *cpu, struct pmcshim_sampler *sampler,
			   struct pt_regs *regs)
{
	struct pmcshim_nmi *nmi = &cpu->nmi;
	struct pmcshim_hit hit = {};
	u32 period;
	u64 skid;

	if (!pmcshim_hw_overflowed(&cpu->hw, sampler->slot, sampler->counter, &skid))
		return false;
	hit.time = ktime_get_mono_fast_ns();
	take_sample(nmi, sampler, regs, &hit);
	if (!begin_next_period(nmi, sampler, regs, hit.time))
		return true;

	/* The skid belongs to the new interval, but must leave the interrupted code some of it. */
	period = sampler->member->period;
	if (!pmcshim_hw_arm(sampler->slot, sampler->counter,
			    events_to_arm(sampler->set, period, min_t(u64, skid, period / 2)))) {
		WRITE_ONCE(sampler->armed, false);
		disturbed(sampler);
	}
	return true;
}

/* @op is a constant, so that each unit gets straight code and a record of a known size. */
static __always_inline bool handle_ibs(struct pmcshim_nmi *nmi, struct pmcshim_sampler *sampler,
				       struct pt_regs *regs, bool op)
{
	const struct pmcshim_ibs_config *config = &sampler->set->ibs;
	struct pmcshim_ibs_sample ibs = { .regs = nmi->sample.words };
	const enum pmcshim_ibs_status status = pmcshim_ibs_collect(config, &sampler->ibs, op, &ibs);
	struct pmcshim_hit hit = {
		.ip = ibs.ip,
		.data_address = ibs.data_address,
		.nr_regs = op ? PMCSHIM_IBS_OP_NR_REGS : PMCSHIM_IBS_FETCH_NR_REGS,
	};

	if (status == PMCSHIM_IBS_TAKEN_OVER && !READ_ONCE(sampler->starting))
		yield_ibs(sampler);
	if (status == PMCSHIM_IBS_TAKEN_OVER || status == PMCSHIM_IBS_NOTHING)
		return false;

	hit.time = ktime_get_mono_fast_ns();
	if (likely(status == PMCSHIM_IBS_KEPT))
		take_sample(nmi, sampler, regs, &hit);
	else if (status == PMCSHIM_IBS_FILTERED)
		sampler->ring->filtered++;
	else
		sampler->ring->lost++;
	if (begin_next_period(nmi, sampler, regs, hit.time) &&
	    !pmcshim_ibs_rearm(config, &sampler->ibs, op, sampler->member->period))
		yield_ibs(sampler);
	return true;
}

/* The true number matters: after more than one, the kernel forgives a back-to-back NMI. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmcshim_cpu *cpu = pmcshim_this_cpu();
	struct pmcshim_nmi *nmi = &cpu->nmi;
	struct pmcshim_sampler *sampler;
	int handled = 0;

	for_each_sampler(sampler, nmi) {
		if (!READ_ONCE(sampler->armed))
			continue;
		if (sampler->slot)
			handled += handle_counter(cpu, sampler, regs);
		else if (sampler->set->ibs.unit == &pmcshim_ibs_op)
			handled += handle_ibs(nmi, sampler, regs, true);
		else
			handled += handle_ibs(nmi, sampler, regs, false);
	}
	if (!handled) {
		if (nmi->stopping || nmi->owed || time_before64(get_jiffies_64(), nmi->claim_until))
			handled = NMI_HANDLED;
	} else if (!cpu->hw.masks_lvt || handled > 1 || nmi->owed) {
		/* AMD's NMIs come late. On Intel, only one whose work was just done for it can. */
		open_claim_window(nmi);
	}
	nmi->owed = false;
	/*
	 * Even if the NMI is not claimed, since it may have been ours and masked the vector. Last,
	 * which avoids spurious NMIs on Haswell and later, and does no harm before.
	 */
	pmcshim_hw_unmask(&cpu->hw);
	return handled;
}

struct ibs_query {
	const struct pmcshim_ibs_unit *unit;
	bool busy;
};

static void query_ibs(void *argument)
{
	const struct pmcshim_nmi *nmi = &pmcshim_this_cpu()->nmi;
	const struct pmcshim_sampler *sampler;
	struct ibs_query *query = argument;

	for_each_sampler(sampler, nmi) {
		if (sampler->programmed && sampler->set->ibs.unit == query->unit)
			return;
	}
	if (pmcshim_ibs_running(query->unit))
		WRITE_ONCE(query->busy, true);
}

/* Is someone other than this module using the set's IBS unit, on any of its CPUs? */
bool pmcshim_nmi_ibs_busy(const struct pmcshim_set *set)
{
	struct ibs_query query = { .unit = set->ibs.unit };

	on_each_cpu_mask(set->cpus, query_ibs, &query, true);
	return query.busy;
}

/* Under pmcshim_sets_lock. */
static unsigned int nr_users;
static bool registered;

static void retire_handler(struct work_struct *work)
{
	mutex_lock(&pmcshim_sets_lock);
	if (registered && !nr_users) {
		unsigned int id;

		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
		registered = false;
		for_each_possible_cpu(id)
			pmcshim_cpu(id)->nmi.owed = false;
	}
	mutex_unlock(&pmcshim_sets_lock);
}
static DECLARE_DELAYED_WORK(retirement, retire_handler);

/* Ours comes first because perf's handler, once Intel PT has woken it, acknowledges all. */
int pmcshim_nmi_get(void)
{
	int err = registered ? 0 : register_nmi_handler(NMI_LOCAL, handle_nmi, NMI_FLAG_FIRST,
							KBUILD_MODNAME);

	if (err)
		return err;
	registered = true;
	nr_users++;
	return 0;
}

/* A handler slows every NMI, perf's included, so it goes: but only after any late one. */
void pmcshim_nmi_put(void)
{
	if (!--nr_users)
		mod_delayed_work(pmcshim_unbound_wq, &retirement, LINGER_JIFFIES);
}

void pmcshim_nmi_init(void)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		struct pmcshim_nmi *nmi = &pmcshim_cpu(id)->nmi;

		nmi->end = nmi->samplers;
		nmi->random = get_random_u32() | 1;
		nmi->claim_until = get_jiffies_64();
		pmcshim_throttle_init(&nmi->throttle);
	}
}

void pmcshim_nmi_exit(void)
{
	unsigned int id;

	flush_delayed_work(&retirement);
	for_each_possible_cpu(id)
		pmcshim_throttle_exit(&pmcshim_cpu(id)->nmi.throttle);
}
