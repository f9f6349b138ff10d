// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/threads.h"
#include "sample/perf_record.h"
#include "sample/perf_sampler.h"
#include "sample/ring.h"

struct setup {
	struct pmcshim_sampler *sampler;
	const struct pmcshim_request *request;
	struct pmcshim_error *err;
	struct pmcshim_perf_slot dummy;
	int *threads;
	int nr_threads;
};

static int perf_connect(struct pmcshim_sampler *sampler, struct pmcshim_machine *machine,
			bool *kernel, struct pmcshim_error *err)
{
	int ret;

	*machine = *pmcshim_machine_host();
	/*
	 * A signal for a sample within execve() would stay pending, and kill the new program, which
	 * has no handler. perf_event cannot take it back.
	 */
	*kernel = !sampler->options.signal;
	sampler->perf = calloc(1, sizeof(*sampler->perf));
	if (!sampler->perf)
		return pmcshim_no_memory(err);
	ret = epoll_create1(EPOLL_CLOEXEC);
	ret = ret < 0 ? -errno : pmcshim_fd_keep_in_place(&sampler->fd, ret);
	return ret ? pmcshim_fail(err, ret, "cannot create an epoll: %s", strerror(-ret)) : 0;
}

static void make_sampling(const struct pmcshim_sampler *sampler, struct perf_event_attr *attr)
{
	const struct pmcshim_sampler_info *info = &sampler->info;

	attr->size = PERF_ATTR_SIZE_VER5;
	attr->sample_type = PMCSHIM_PERF_SAMPLE_TYPE;
	if (info->content & PMCSHIM_SAMPLER_CALLCHAIN)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (info->has_address)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	/* With a fixed period, this field would make a software event sample every time. */
	if (info->frequency)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (info->stack_size) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = PMCSHIM_STACK_REGS;
		attr->sample_stack_user = info->stack_size;
		attr->exclude_callchain_user = 1;
	}
	attr->freq = !!info->frequency;
	attr->sample_period = info->frequency ?: info->period;
	/*
	 * An event of a thread that is bound to no CPU runs on one core type only, so its time running
	 * tells nothing. One that is bound hands over a stale time enabled when a child exits elsewhere.
	 */
	attr->read_format = attr->inherit && !sampler->perf->of_cpus ? PERF_FORMAT_TOTAL_TIME_RUNNING :
								       PERF_FORMAT_TOTAL_TIME_ENABLED;
	if (sampler->perf->counts_losses)
		attr->read_format |= PMCSHIM_PERF_FORMAT_LOST;
	attr->exclude_user = !(info->modes & PMCSHIM_MODE_USER);
	attr->exclude_kernel = !(info->modes & PMCSHIM_MODE_KERNEL);
	attr->exclude_callchain_kernel = !(info->content & PMCSHIM_SAMPLER_KERNEL_FRAMES);
	attr->pinned = info->mode == PMCSHIM_BY_OVERFLOW;
	/* Closing at the exec is not enough: a forked child may hold the descriptor too. */
	pmcshim_perf_set_bit(attr, PMCSHIM_PERF_REMOVE_ON_EXEC, sampler->options.signal);
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->watermark = 1;
	attr->wakeup_watermark = sampler->options.wakeup ?:
				 info->ring_pages * PMCSHIM_PAGE_SIZE / 4;
}

/* It runs while sampling is off too, so that no mapping is missed. */
static void make_dummy(struct setup *setup)
{
	bool tasks = setup->sampler->info.content & PMCSHIM_SAMPLER_TASKS;
	struct perf_event_attr *attr = &setup->dummy.attr;

	setup->dummy = setup->sampler->perf->plan.slots[0];
	pmcshim_perf_make_dummy(attr);
	attr->disabled = !!(setup->request->flags & PMCSHIM_OPEN_ON_EXEC);
	attr->enable_on_exec = attr->disabled;
	attr->mmap = tasks;
	attr->mmap2 = tasks;
	attr->mmap_data = tasks && pmcshim_sampler_needs_data_maps(setup->sampler);
	attr->comm = tasks;
	attr->comm_exec = tasks;
	attr->task = tasks;
}

static int poll_event(struct pmcshim_sampler *sampler, int fd)
{
	sampler->perf->alive++;
	return epoll_ctl(sampler->fd.number, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN, .data.fd = fd });
}

static int map_ring(struct setup *setup, int fd, int cpu)
{
	if (pmcshim_ring_map(setup->sampler, fd, 0, cpu))
		return 0;
	if (errno == EPERM || errno == ENOMEM)
		return pmcshim_refuse(setup->err, -ENOMEM, PMCSHIM_REASON_MEMORY_LIMIT, NULL, -1,
				      "perf_event will not lock %u pages for each CPU: use smaller rings, or raise kernel.perf_event_mlock_kb",
				      setup->sampler->info.ring_pages);
	return pmcshim_fail(setup->err, -errno, "cannot map a perf ring: %m");
}

static int open_dummy(const struct setup *setup, struct pmcshim_fd *fd, int tid, int cpu)
{
	const struct pmcshim_perf_plan *plan = &setup->sampler->perf->plan;
	const struct perf_event_attr *dummy = &setup->dummy.attr;

	for (unsigned int i = 0; i < plan->nr_slots && setup->sampler->perf->compares_times; i++)
		if (pmcshim_perf_serves(plan, &plan->slots[i], cpu))
			return pmcshim_perf_keep_witness(fd, dummy, &plan->slots[i].attr, tid, cpu);
	return pmcshim_perf_keep(fd, dummy, tid, cpu, -1, 0);
}

/* The first event of a CPU gets the ring and becomes *@owner; the others write to it. */
static int add_event(struct setup *setup, const struct pmcshim_perf_slot *slot, int tid, int cpu,
		     int *owner)
{
	struct pmcshim_sampler *sampler = setup->sampler;
	struct pmcshim_perf_events *perf = sampler->perf;
	bool samples = slot != &setup->dummy;
	struct pmcshim_perf_event *events, *event;
	int fd, ret;

	events = reallocarray(perf->events, perf->count + 1, sizeof(*events));
	if (!events)
		return pmcshim_no_memory(setup->err);
	perf->events = events;
	event = &events[perf->count];
	*event = (struct pmcshim_perf_event){ .samples = samples, .on = slot->attr.enable_on_exec };
	ret = samples ? pmcshim_perf_keep(&event->fd, &slot->attr, tid, cpu, -1, 0) :
			open_dummy(setup, &event->fd, tid, cpu);
	if (ret == -ESRCH && setup->nr_threads > 1)
		return 0;
	if (ret)
		return pmcshim_perf_explain(ret, slot, false, &sampler->program, setup->request,
					    setup->err);
	perf->count++;
	fd = event->fd.number;

	if (*owner < 0) {
		*owner = fd;
		ret = map_ring(setup, fd, cpu);
	}
	if (!ret && ((*owner != fd && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, *owner)) ||
		     poll_event(sampler, fd) ||
		     (samples && sampler->options.signal &&
		      pmcshim_fd_send_signals(&event->fd, sampler->options.signal))))
		ret = pmcshim_fail(setup->err, -errno, "cannot set up a perf event: %m");
	return ret;
}

static int add_cpu(struct setup *setup, int cpu)
{
	const struct pmcshim_perf_events *perf = setup->sampler->perf;
	const struct pmcshim_perf_plan *plan = &perf->plan;
	int owner = -1, ret = 0;

	for (int t = 0; t < setup->nr_threads && !ret; t++) {
		const unsigned int before = perf->count;

		ret = add_event(setup, &setup->dummy, setup->threads[t], cpu, &owner);
		/* A thread that has gone has no dummy. */
		for (unsigned int i = 0; i < plan->nr_slots && perf->count > before && !ret; i++)
			if (pmcshim_perf_serves(plan, &plan->slots[i], cpu))
				ret = add_event(setup, &plan->slots[i], setup->threads[t], cpu,
						&owner);
	}
	return ret;
}

/* Its rings end a wait too, so that they are emptied in time. */
static int watch_execs(struct setup *setup)
{
	struct pmcshim_exec_watch *watch = &setup->sampler->perf->execs;
	int ret = pmcshim_exec_watch_open(watch, setup->request, setup->threads, setup->nr_threads,
					  setup->err);

	/* An event without a ring would poll as hung up. */
	for (unsigned int i = 0; i < watch->nr_fds && !watch->flags && !ret; i++)
		if (poll_event(setup->sampler, watch->fds[i].number))
			ret = pmcshim_fail(setup->err, -errno, "cannot set up a perf event: %m");
	return ret;
}

/* perf maps an inherited event only if it is bound to a CPU. */
static int add_cpus(struct setup *setup)
{
	const struct pmcshim_request *request = setup->request;
	struct pmcshim_perf_events *perf = setup->sampler->perf;
	struct pmcshim_cpus cpus = request->cpus;
	int ret = watch_execs(setup);

	if (ret)
		return ret;
	if (request->target == PMCSHIM_TARGET_THREAD && !pmcshim_perf_inherits(request))
		return add_cpu(setup, -1);
	if (!request->has_cpus) {
		perf->online = pmcshim_cpus_online_hash();
		ret = pmcshim_cpus_online(&cpus, setup->err);
	}
	for (int cpu = pmcshim_cpus_next(&cpus, -1); cpu >= 0 && !ret;
	     cpu = pmcshim_cpus_next(&cpus, cpu)) {
		ret = add_cpu(setup, cpu);
		if (ret && request->has_cpus && (ret == -EINVAL || ret == -EOPNOTSUPP))
			pmcshim_fail(setup->err, ret, "CPU %d may be offline or absent: %s", cpu,
				     setup->err->message);
	}
	return ret;
}

static int add_process(struct setup *setup)
{
	int pid = setup->request->pid, n = pmcshim_list_threads(&setup->threads, pid), ret;

	if (n < 0)
		return pmcshim_fail(setup->err, n, "cannot list the target's threads: %s", strerror(-n));
	setup->nr_threads = n;
	ret = add_cpus(setup);
	if (!ret && !setup->sampler->perf->count)
		ret = pmcshim_perf_explain(-ESRCH, &setup->dummy, false, NULL, setup->request,
					   setup->err);

	/* A thread born meanwhile may or may not have inherited the events. */
	if (!ret && pmcshim_has_new_thread(pid, setup->threads, n))
		setup->sampler->perf->flags |= PMCSHIM_MISSED_CHILD;
	free(setup->threads);
	return ret;
}

static int perf_start(struct pmcshim_sampler *sampler, const struct pmcshim_machine *machine,
		      const struct pmcshim_request *request, struct pmcshim_error *err)
{
	int thread = request->target == PMCSHIM_TARGET_CPUS ? -1 : request->pid;
	struct setup setup = { sampler, request, err, .threads = &thread, .nr_threads = 1 };
	struct pmcshim_perf_plan *plan = &sampler->perf->plan;
	int ret;

	if (pmcshim_sampler_is_ibs(sampler))
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "%s: the perf back end does not sample with IBS: use the module, or sample cycles",
				    sampler->event.name);
	if (sampler->info.jitter)
		return pmcshim_fail(err, -EOPNOTSUPP,
				    "perf_event cannot vary the period: use the module, or a prime period without jitter");
	ret = pmcshim_perf_plan(plan, &sampler->program, machine, request, err);
	if (ret)
		return ret;
	pmcshim_perf_plan_losses(sampler);
	sampler->perf->of_cpus = request->target == PMCSHIM_TARGET_CPUS;
	/* A CPU neither exits nor has children, so a read always tells. */
	sampler->perf->compares_times = sampler->info.mode == PMCSHIM_BY_OVERFLOW &&
					!sampler->perf->of_cpus;
	for (unsigned int i = 0; i < plan->nr_slots; i++)
		make_sampling(sampler, &plan->slots[i].attr);
	make_dummy(&setup);
	ret = request->target == PMCSHIM_TARGET_PROCESS ? add_process(&setup) : add_cpus(&setup);
	if (ret || sampler->info.mode != PMCSHIM_BY_OVERFLOW)
		return ret;
	if (plan->nr_slots + plan->nr_offline < machine->nr_types || plan->strays)
		sampler->perf->flags |= PMCSHIM_PARTIAL;
	return pmcshim_perf_check_pmu(plan->type_pmu, machine, err);
}

static int perf_enable(struct pmcshim_sampler *sampler, bool on)
{
	struct pmcshim_perf_events *perf = sampler->perf;
	int ret = 0;

	for (unsigned int i = 0; i < perf->count && !ret; i++)
		if (perf->events[i].samples)
			ret = pmcshim_perf_event_switch(perf, &perf->events[i], on);
	return ret;
}

static bool is_ready(const struct pmcshim_sampler *sampler)
{
	for (unsigned int i = 0; i < sampler->nr_rings; i++) {
		const struct pmcshim_ring *ring = &sampler->rings[i];

		if (__atomic_load_n(ring->head, __ATOMIC_RELAXED) - *ring->tail >=
		    (sampler->options.wakeup ?: ring->size / 4))
			return true;
	}
	return false;
}

/*
 * An event that has hung up leaves the epoll, but for the last, which keeps it readable. From Linux
 * 6.15 on, one that has lost its counter polls as an error for good. Its dummy serves the ring.
 */
static int perf_wait(struct pmcshim_sampler *sampler, int timeout)
{
	struct pmcshim_perf_events *perf = sampler->perf;
	const int epoll = pmcshim_fd_check(&sampler->fd);
	struct epoll_event events[64];
	int n, ret = is_ready(sampler) ? PMCSHIM_SAMPLER_READY : 0;

	if (epoll < 0)
		return epoll;
	do {
		n = epoll_wait(epoll, events, 64, ret ? 0 : timeout);
		if (n < 0)
			return -errno;
		for (int i = 0; i < n; i++) {
			if (!(events[i].events & (EPOLLHUP | EPOLLERR)))
				ret |= PMCSHIM_SAMPLER_READY;
			else if (perf->alive == 1)
				ret |= PMCSHIM_SAMPLER_HUNG_UP;
			else if (!epoll_ctl(epoll, EPOLL_CTL_DEL, events[i].data.fd, NULL))
				perf->alive--;
		}
	} while (n && !ret);
	pmcshim_exec_watch_drain(&perf->execs);
	return ret;
}

static int perf_count(struct pmcshim_sampler *sampler, uint64_t *events)
{
	struct pmcshim_sampler_stats stats = {};
	int ret = pmcshim_perf_stats(sampler, &stats);

	/* A timer's count is not kept apart by mode. */
	if (sampler->info.mode == PMCSHIM_BY_TIMER && !stats.events)
		return ret ?: -EOPNOTSUPP;
	*events = stats.events;
	/* What a full ring has cost does not touch the count. */
	return ret ?: (int)(stats.flags & ~PMCSHIM_LOSS_UNKNOWN);
}

static bool perf_signalled(const struct pmcshim_sampler *sampler, const siginfo_t *info)
{
	for (unsigned int i = 0; i < sampler->perf->count; i++)
		if (info->si_code == POLL_IN && info->si_fd == sampler->perf->events[i].fd.number)
			return true;
	return false;
}

static void perf_close(struct pmcshim_sampler *sampler)
{
	struct pmcshim_perf_events *perf = sampler->perf;

	if (!perf)
		return;
	/* A forked child's copies of the descriptors must not keep the signals coming. */
	if (sampler->ours)
		perf_enable(sampler, false);
	for (unsigned int i = 0; i < perf->count; i++)
		pmcshim_fd_close(&perf->events[i].fd);
	pmcshim_exec_watch_close(&perf->execs, !sampler->ours);
	free(perf->events);
	free(perf);
}

const struct pmcshim_sampler_ops pmcshim_perf_sampler = {
	.id = PMCSHIM_BACKEND_PERF,
	.head_offset = offsetof(struct perf_event_mmap_page, data_head),
	.tail_offset = offsetof(struct perf_event_mmap_page, data_tail),
	.size_shift = 8 * offsetof(struct perf_event_header, size),
	.connect = perf_connect,
	.start = perf_start,
	.enable = perf_enable,
	.wait = perf_wait,
	.stats = pmcshim_perf_stats,
	.count = perf_count,
	.decode = pmcshim_perf_decode,
	.signalled = perf_signalled,
	.close = perf_close,
};
