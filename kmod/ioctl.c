// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls: copying in, checking the form, and copying out. */
#include <linux/cpu.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "access.h"
#include "ioctl.h"
#include "lease.h"
#include "refusal.h"
#include "ring.h"
#include "total.h"

/* Every struct starts with its size. No release had shorter ones than these. */
static int copy_in(void *to, size_t size, const void __user *from)
{
	u32 given;

	if (get_user(given, (const u32 __user *)from))
		return -EFAULT;
	if (given < size)
		return -EINVAL;
	if (given > PAGE_SIZE)
		return -E2BIG;
	return copy_struct_from_user(to, size, from, given);
}

static int copy_out(void __user *to, const void *from, size_t size)
{
	return copy_to_user(to, from, size) ? -EFAULT : 0;
}

static noinline int do_info(void __user *argument)
{
	struct pmcshim_ioc_info info;
	unsigned int type;
	int err;

	err = copy_in(&info, sizeof(info), argument);
	if (err)
		return err;
	info = (struct pmcshim_ioc_info){
		.size = info.size,
		.abi_version = PMCSHIM_ABI_VERSION,
		.flags = pmcshim_access_privileged() ? PMCSHIM_INFO_PRIVILEGED : 0,
		.nr_cpu_ids = nr_cpu_ids,
		.min_period = PMCSHIM_MIN_PERIOD,
	};
	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	if (pmcshim_lease_held())
		info.flags |= PMCSHIM_INFO_LEASED;
	info.nr_core_types = pmcshim_topology.nr_types;
	for (type = 0; type < info.nr_core_types; type++)
		pmcshim_topology_get(type, &info.cores[type], NULL);
	cpus_read_unlock();
	mutex_unlock(&pmcshim_sets_lock);
	return copy_out(argument, &info, sizeof(info));
}

static struct pmcshim_event *copy_events(struct pmcshim_ioc_create *request)
{
	const void __user *from = u64_to_user_ptr(request->events);
	struct pmcshim_event *events;
	unsigned int i;

	if (!request->nr_events || request->nr_events > PMCSHIM_MAX_EVENTS ||
	    request->event_size < sizeof(*events) || request->event_size > PAGE_SIZE)
		return ERR_PTR(pmcshim_refuse(&request->refusal, PMCSHIM_REASON_MALFORMED));
	events = kvmalloc_array(request->nr_events, sizeof(*events), GFP_KERNEL_ACCOUNT);
	if (!events)
		return ERR_PTR(-ENOMEM);
	for (i = 0; i < request->nr_events; i++, from += request->event_size) {
		int err = copy_struct_from_user(&events[i], sizeof(*events), from,
						request->event_size);

		if (err) {
			kvfree(events);
			return ERR_PTR(err);
		}
	}
	return events;
}

/* NULL if the request has no mask. The result is as long as any struct cpumask. */
static struct cpumask *copy_cpus(struct pmcshim_ioc_create *request)
{
	const unsigned int nr_bits = max_t(unsigned int, PMCSHIM_MAX_CPUS, NR_CPUS);
	unsigned long *bits;
	int err = 0;

	if (!request->cpus && !request->cpus_size)
		return NULL;
	if (!request->cpus || request->cpus_size > PMCSHIM_MAX_CPUS / BITS_PER_BYTE)
		return ERR_PTR(pmcshim_refuse(&request->refusal, PMCSHIM_REASON_MALFORMED));
	bits = bitmap_zalloc(nr_bits, GFP_KERNEL);
	if (!bits)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(bits, u64_to_user_ptr(request->cpus), request->cpus_size))
		err = -EFAULT;
	else if (find_next_bit(bits, nr_bits, nr_cpu_ids) < nr_bits)
		err = pmcshim_refuse(&request->refusal, PMCSHIM_REASON_NO_CPU);
	if (!err)
		return to_cpumask(bits);
	bitmap_free(bits);
	return ERR_PTR(err);
}

static struct pmcshim_set *create_set(struct pmcshim_ioc_create *request)
{
	struct cpumask *cpus = copy_cpus(request);
	struct pmcshim_event *events;
	struct pmcshim_set *set;

	if (IS_ERR(cpus))
		return ERR_CAST(cpus);
	events = copy_events(request);
	set = IS_ERR(events) ? ERR_CAST(events) : pmcshim_set_create(request, events, cpus);
	kfree(cpus);
	return set;
}

static noinline int do_create(struct file *file, void __user *argument)
{
	struct pmcshim_ioc_create request;
	struct pmcshim_set *set;
	int err;

	err = copy_in(&request, sizeof(request), argument);
	if (err)
		return err;
	request.id = 0;
	request.created = 0;
	request.refusal = PMCSHIM_NO_REFUSAL;

	set = pmcshim_file_set(file) ? ERR_PTR(-EEXIST) : create_set(&request);
	err = copy_out(argument, &request, sizeof(request));
	if (IS_ERR(set))
		return PTR_ERR(set);
	if (!err && cmpxchg(&file->private_data, NULL, set))
		err = -EEXIST;
	if (err) {
		pmcshim_set_stop(set);
		pmcshim_set_put(set);
	}
	return err;
}

static bool names_share(const struct pmcshim_set *set, int cpu)
{
	return cpu >= 0 && cpu < nr_cpu_ids && cpumask_test_cpu(cpu, set->cpus);
}

/* The read has a budget in instructions, so the usual size skips the general copy. */
static __always_inline int copy_read_request(struct pmcshim_ioc_read *request,
					     const struct pmcshim_ioc_read __user *from)
{
	if (!user_read_access_begin(from, sizeof(*from)))
		return -EFAULT;
	unsafe_get_user(request->size, &from->size, fault);
	if (unlikely(request->size != sizeof(*request))) {
		user_read_access_end();
		return copy_in(request, sizeof(*request), from);
	}
	unsafe_get_user(request->nr_counts, &from->nr_counts, fault);
	unsafe_get_user(request->cpu, &from->cpu, fault);
	unsafe_get_user(request->reserved, &from->reserved, fault);
	unsafe_get_user(request->counts, &from->counts, fault);
	user_read_access_end();
	return 0;
fault:
	user_read_access_end();
	return -EFAULT;
}

static __always_inline int copy_count(struct pmcshim_count __user *to,
				      const struct pmcshim_count *count)
{
	if (!user_write_access_begin(to, sizeof(*to)))
		return -EFAULT;
	unsafe_put_user(count->value, &to->value, fault);
	unsafe_put_user(count->time_enabled, &to->time_enabled, fault);
	unsafe_put_user(count->time_running, &to->time_running, fault);
	unsafe_put_user(count->time_waiting, &to->time_waiting, fault);
	unsafe_put_user(count->flags, &to->flags, fault);
	unsafe_put_user(0, &to->reserved, fault);
	user_write_access_end();
	return 0;
fault:
	user_write_access_end();
	return -EFAULT;
}

static int do_read(const struct pmcshim_set *set, const void __user *argument)
{
	struct pmcshim_count __user *counts;
	struct pmcshim_ioc_read request;
	unsigned int i;
	int err;

	err = copy_read_request(&request, argument);
	if (err)
		return err;
	if (request.reserved || pmcshim_set_samples(set))
		return -EINVAL;
	if (unlikely(request.cpu != -1)) {
		if (set->task || !names_share(set, request.cpu))
			return -EINVAL;
		request.cpu = array_index_nospec(request.cpu, nr_cpu_ids);
	}
	if (request.nr_counts < set->nr_events)
		return -ERANGE;

	pmcshim_totals_sync(set, request.cpu);
	counts = u64_to_user_ptr(request.counts);
	for (i = 0; !err && i < set->nr_events; i++) {
		struct pmcshim_count count;

		pmcshim_totals_get(set, i, request.cpu, &count);
		err = copy_count(&counts[i], &count);
	}
	return err;
}

static noinline int do_stats(const struct pmcshim_set *set, void __user *argument)
{
	struct pmcshim_ioc_stats stats;
	struct pmcshim_count count;
	int err;

	err = copy_in(&stats, sizeof(stats), argument);
	if (err)
		return err;
	if (!pmcshim_set_samples(set) || stats.reserved ||
	    (stats.cpu != -1 && !names_share(set, stats.cpu)))
		return -EINVAL;

	pmcshim_totals_sync(set, -1);
	pmcshim_totals_get(set, 0, -1, &count);
	stats = (struct pmcshim_ioc_stats){
		.size = stats.size,
		.cpu = stats.cpu,
		.flags = count.flags,
	};
	pmcshim_rings_stats(set, &stats);
	return copy_out(argument, &stats, sizeof(stats));
}

static noinline int do_poke(void __user *argument)
{
	struct pmcshim_refusal refusal = PMCSHIM_NO_REFUSAL;
	struct pmcshim_ioc_poke request;
	int err;

	err = pmcshim_access_check_raw(&refusal) ?: copy_in(&request, sizeof(request), argument);
	if (err)
		return err;
	if (request.flags & ~PMCSHIM_POKE_LEGACY)
		return -EINVAL;
	if (request.cpu >= nr_cpu_ids)
		return -ENODEV;
	return pmcshim_lease_poke(&request) ?: copy_out(argument, &request, sizeof(request));
}

static noinline int do_control(struct pmcshim_set *set, unsigned int request, unsigned long unused)
{
	if (unused)
		return -EINVAL;
	if (request != PMCSHIM_IOC_DESTROY)
		return pmcshim_set_enable(set, request == PMCSHIM_IOC_ENABLE);
	pmcshim_set_stop(set);
	return 0;
}

long pmcshim_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	struct pmcshim_set *set = pmcshim_file_set(file);
	void __user *pointer = (void __user *)argument;

	if (likely(request == PMCSHIM_IOC_READ))
		return set ? do_read(set, pointer) : -ENOENT;

	switch (request) {
	case PMCSHIM_IOC_INFO:
		return do_info(pointer);
	case PMCSHIM_IOC_CREATE:
		return do_create(file, pointer);
	case PMCSHIM_IOC_ENABLE:
	case PMCSHIM_IOC_DISABLE:
	case PMCSHIM_IOC_DESTROY:
		return set ? do_control(set, request, argument) : -ENOENT;
	case PMCSHIM_IOC_STATS:
		return set ? do_stats(set, pointer) : -ENOENT;
	case PMCSHIM_IOC_POKE:
		return do_poke(pointer);
	default:
		return -ENOTTY;
	}
}
