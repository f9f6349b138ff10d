// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls: copying in, checking the form, and copying out. */
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "api/create.h"
#include "api/ioctl.h"
#include "compat/compat.h"
#include "core/access.h"
#include "core/errno.h"
#include "core/slot.h"
#include "sample/ring.h"
#include "sched/read.h"
#include "sched/reserve.h"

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
		.size = sizeof(info),
		.abi_version = PMCSHIM_ABI_VERSION,
		.flags = pmcshim_access_privileged() ? PMCSHIM_INFO_PRIVILEGED : 0,
		.nr_cpu_ids = nr_cpu_ids,
		.min_period = PMCSHIM_MIN_PERIOD,
	};
	mutex_lock(&pmcshim_sets_lock);
	cpus_read_lock();
	if (pmcshim_slots_held())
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

/* NULL if the request has no mask. */
static struct cpumask *copy_cpus(struct pmcshim_ioc_create *request)
{
	const unsigned int nr_bits = max_t(unsigned int, PMCSHIM_MAX_CPUS, nr_cpumask_bits);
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
	request.unlisted = 0;
	request.refusal = PMCSHIM_NO_REFUSAL;

	set = pmcshim_file_set(file) ? ERR_PTR(-EEXIST) : create_set(&request);
	err = copy_out(argument, &request, sizeof(request));
	if (IS_ERR(set))
		return PTR_ERR(set);
	set->page->closes = 1;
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

static noinline int do_read(const struct pmcshim_set *set, const void __user *argument)
{
	struct pmcshim_count __user *counts;
	struct pmcshim_ioc_read request;
	unsigned int i;
	int err;

	err = copy_in(&request, sizeof(request), argument);
	if (err)
		return err;
	if (request.reserved || set->ibs.unit)
		return -EINVAL;
	if (request.cpu != -1) {
		if (set->task || !names_share(set, request.cpu))
			return -EINVAL;
		request.cpu = array_index_nospec(request.cpu, nr_cpu_ids);
	}
	if (request.nr_counts < set->nr_events)
		return -ERANGE;

	pmcshim_read_sync(set, request.cpu);
	counts = u64_to_user_ptr(request.counts);
	for (i = 0; !err && i < set->nr_events; i++) {
		struct pmcshim_count count;

		pmcshim_read_event(set, i, request.cpu, &count);
		/* Our own throttle only pauses the samples, and leaves the counter counting. */
		if (!(atomic_read(&set->flags) & PMCSHIM_FLAG_GAPS))
			count.flags &= ~PMCSHIM_COUNT_THROTTLED;
		err = copy_out(&counts[i], &count, sizeof(count));
	}
	return err;
}

static noinline long do_totals(const struct pmcshim_set *set, u64 __user *totals)
{
	unsigned int i;
	u32 flags = 0;

	if (pmcshim_set_samples(set))
		return -EINVAL;
	pmcshim_read_sync(set, -1);
	for (i = 0; i < set->nr_events; i++) {
		struct pmcshim_count count;

		pmcshim_read_event(set, i, -1, &count);
		if (put_user(count.value, &totals[i]))
			return -EFAULT;
		flags |= count.flags;
	}
	return flags;
}

/* The caller's own set, read as the counter page says: what the caller would do with RDPMC. */
static inline long do_own_totals(const struct pmcshim_set *set, u64 __user *totals)
{
	const struct pmcshim_page_event *event = set->page->event, *end = event + set->nr_events;
	const u64 gate = READ_ONCE(*set->page_gate);
	u64 __user *to = totals;
	int err = 0;

	if (unlikely(!gate))
		return do_totals(set, totals);
	do {
		s64 total;

		barrier();
		total = pmc_get(event->index, &err) + event->offset;
		if (unlikely(err || total < 0 || put_user(total, to)))
			return do_totals(set, totals);
	} while (to++, ++event < end);
	barrier();
	return likely(READ_ONCE(*set->page_gate) == gate) ? 0 : do_totals(set, totals);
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

	pmcshim_read_sync(set, -1);
	pmcshim_read_event(set, 0, -1, &count);
	stats = (struct pmcshim_ioc_stats){
		.size = sizeof(stats),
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
	return pmcshim_poke(&request) ?: copy_out(argument, &request, sizeof(request));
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

static long call_set(struct pmcshim_set *set, unsigned int request, unsigned long argument)
{
	switch (request) {
	case PMCSHIM_IOC_ENABLE:
	case PMCSHIM_IOC_DISABLE:
	case PMCSHIM_IOC_DESTROY:
		return do_control(set, request, argument);
	case PMCSHIM_IOC_READ:
		return do_read(set, (void __user *)argument);
	case PMCSHIM_IOC_TOTALS:
		return do_totals(set, (void __user *)argument);
	default:
		return -EINVAL;
	}
}

/* With a reference, the file of the same driver as @any whose counter page is at @address. */
static struct file *get_mapped_file(const struct file *any, unsigned long address)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_start == address && !vma->vm_pgoff && vma->vm_file &&
	    vma->vm_file->f_op == any->f_op)
		file = get_file(vma->vm_file);
	mmap_read_unlock(current->mm);
	return file;
}

static noinline long do_forward(const struct file *any, const void __user *argument)
{
	struct pmcshim_ioc_forward forward;
	struct pmcshim_set *set;
	struct file *file;
	long ret;

	ret = copy_in(&forward, sizeof(forward), argument);
	if (ret)
		return ret;
	file = get_mapped_file(any, forward.page);
	if (!file)
		return -EBADF;
	/* A file cannot be mapped before it has a set. A forked child has the mapping too. */
	set = pmcshim_file_set(file);
	ret = set->mm == current->mm ? call_set(set, forward.request, forward.argument) : -EBADF;
	fput(file);
	return ret;
}

static noinline long dispatch(struct file *file, unsigned int request, unsigned long argument)
{
	struct pmcshim_set *set = pmcshim_file_set(file);
	void __user *pointer = (void __user *)argument;

	switch (request) {
	case PMCSHIM_IOC_INFO:
		return do_info(pointer);
	case PMCSHIM_IOC_CREATE:
		return do_create(file, pointer);
	case PMCSHIM_IOC_ENABLE:
	case PMCSHIM_IOC_DISABLE:
	case PMCSHIM_IOC_DESTROY:
	case PMCSHIM_IOC_READ:
	case PMCSHIM_IOC_TOTALS:
		return set ? call_set(set, request, argument) : -ENOENT;
	case PMCSHIM_IOC_FORWARD:
		return do_forward(file, pointer);
	case PMCSHIM_IOC_STATS:
		return set ? do_stats(set, pointer) : -ENOENT;
	case PMCSHIM_IOC_POKE:
		return do_poke(pointer);
	default:
		return -ENOTTY;
	}
}

long pmcshim_ioctl(struct file *file, unsigned int request, unsigned long argument)
{
	const struct pmcshim_set *set = pmcshim_file_set(file);

	if (likely(request == PMCSHIM_IOC_TOTALS && set && set->gated && set->task == current))
		return do_own_totals(set, (u64 __user *)argument);
	return dispatch(file, request, argument);
}
