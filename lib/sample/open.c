// SPDX-License-Identifier: MIT
/* Opening and closing a sampler, and choosing its back end. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "backend/refusal.h"
#include "base/clock.h"
#include "sample/module_sampler.h"
#include "sample/perf_sampler.h"
#include "sample/period.h"

#define KNOWN_FLAGS		(PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_ON_EXEC | \
				 PMCSHIM_OPEN_CHILDREN | PMCSHIM_OPEN_USER_DEFAULT)
#define KNOWN_CONTENT		(PMCSHIM_SAMPLER_KERNEL_FRAMES * 2 - 1)
#define DEFAULT_RING_PAGES	128
#define STACK_RING_PAGES	1024	/* 500 stacks of 8 KiB */
#define SIGNAL_RING_PAGES	4	/* a handler empties it after each sample */

/* One try at opening. After some refusals the next try asks for less. */
struct attempt {
	const char *event;
	struct pmcshim_sampler_options options;
	struct pmcshim_request request;
	bool kernel;
	uint32_t ring_pages;

	/* About the failure. */
	bool unavailable;	/* the back end is to blame, not the request */
	bool explicit_mode;
	bool ibs;
};

static const char *find_mistake(const struct pmcshim_sampler_options *options,
				const struct pmcshim_request *request)
{
	if (options->flags & ~KNOWN_FLAGS)
		return "flags may hold only PMCSHIM_OPEN_DISABLED, _ON_EXEC, _CHILDREN and _USER_DEFAULT";
	if (options->content & ~KNOWN_CONTENT)
		return "content has a bit that is no PMCSHIM_SAMPLER_* of this version";
	if (options->reserved)
		return "reserved must be 0";
	if (options->frequency && options->frequency != PMCSHIM_FREQUENCY_AUTO &&
	    (options->frequency > PMCSHIM_MAX_FREQUENCY || options->period || options->jitter))
		return "frequency is at most 100000, and excludes a period and a jitter";
	if (options->stack_size % 8 || options->stack_size > PMCSHIM_MAX_STACK_SIZE)
		return "stack_size must be a multiple of 8, up to 61440";
	if (options->signal < 0 || options->signal > SIGRTMAX || options->signal == SIGKILL ||
	    options->signal == SIGSTOP)
		return "signal must be one that can be caught";
	if (options->signal && (request->target != PMCSHIM_TARGET_THREAD || request->pid ||
				request->flags & (PMCSHIM_OPEN_CHILDREN | PMCSHIM_OPEN_ON_EXEC)))
		return "signal needs the calling thread alone as the target";
	return NULL;
}

static int parse_options(struct attempt *attempt, const struct pmcshim_sampler_options *given,
			 struct pmcshim_error *err)
{
	struct pmcshim_sampler_options *options = &attempt->options;
	const char *mistake;
	int ret;

	if (given) {
		const size_t first_size = offsetof(struct pmcshim_sampler_options, frequency);
		const size_t size = given->size == first_size ? first_size : sizeof(*given);

		ret = pmcshim_check_options_size(given, size, "pmcshim_sampler_options", err);
		if (ret)
			return ret;
		memcpy(options, given, size);
	}

	if (options->target == PMCSHIM_TARGET_CGROUP)
		return pmcshim_fail(err, -EOPNOTSUPP, "a cgroup can be counted, but not sampled; sample its processes");
	ret = pmcshim_request_parse(&attempt->request, &(struct pmcshim_options){
		.size = sizeof(struct pmcshim_options), .flags = options->flags,
		.backend = options->backend, .target = options->target, .pid = options->pid,
		.cpus = options->cpus,
	}, err);
	if (ret)
		return ret;
	mistake = find_mistake(options, &attempt->request);
	if (mistake)
		return pmcshim_fail(err, -EINVAL, "options.%s", mistake);
	if (options->ring_pages & (options->ring_pages - 1) ||
	    options->ring_pages > PMCSHIM_MAX_RING_PAGES)
		return pmcshim_refuse(err, -EINVAL, PMCSHIM_REASON_RING_SIZE, NULL, -1,
				      "a ring's pages must be a power of two up to %u, not %u",
				      PMCSHIM_MAX_RING_PAGES, options->ring_pages);
	return 0;
}

static int start_sampler(struct pmcshim_sampler *sampler, struct attempt *attempt,
			 struct pmcshim_error *err)
{
	const struct pmcshim_request *request = &attempt->request;
	const uint64_t now = pmcshim_clock_ns(CLOCK_MONOTONIC);
	unsigned int modes = PMCSHIM_MODE_USER, maps = 0;
	struct pmcshim_machine machine;
	bool kernel;
	int ret;

	ret = sampler->ops->connect(sampler, &machine, &kernel, err);
	attempt->unavailable = ret;
	if (ret)
		return ret;

	if (kernel && attempt->kernel)
		modes |= PMCSHIM_MODE_KERNEL;
	ret = pmcshim_sampler_plan(sampler, &machine, attempt->event, modes, err);
	if (ret)
		return ret;
	attempt->explicit_mode = sampler->event.explicit_mode;
	attempt->ibs = pmcshim_sampler_is_ibs(sampler) && !sampler->event.optional_ibs;
	sampler->info.ring_pages = attempt->ring_pages;
	if (sampler->options.wakeup >= attempt->ring_pages * PMCSHIM_PAGE_SIZE)
		return pmcshim_refuse(err, -EINVAL, PMCSHIM_REASON_RING_SIZE, NULL, -1,
				      "the wake-up amount must be less than a ring of %u pages",
				      attempt->ring_pages);

	ret = sampler->ops->start(sampler, &machine, request, err);
	if (ret) {
		attempt->unavailable = pmcshim_perf_may_serve(err) || pmcshim_sampler_needs_perf(sampler);
		return ret;
	}

	/* The module reports a mapping when a sample first needs it; perf only new ones. */
	if (sampler->ops->id == PMCSHIM_BACKEND_PERF)
		maps = PROT_EXEC | (pmcshim_sampler_needs_data_maps(sampler) ? PROT_READ : 0);
	if (sampler->info.content & PMCSHIM_SAMPLER_TASKS &&
	    !(request->flags & PMCSHIM_OPEN_ON_EXEC))
		ret = pmcshim_existing_load(&sampler->existing, request, maps, now);
	return ret ? pmcshim_fail(err, ret, "cannot list the target's threads: %s",
				  strerror(-ret)) : 0;
}

static bool ask_for_less(struct attempt *attempt, const struct pmcshim_error *err)
{
	if (pmcshim_lacks_kernel_mode(err) && attempt->kernel && !attempt->explicit_mode) {
		attempt->kernel = false;
		return true;
	}
	if (err->reason == PMCSHIM_REASON_MEMORY_LIMIT && !attempt->options.ring_pages &&
	    attempt->ring_pages > 1) {
		attempt->ring_pages /= 2;
		return true;
	}
	return false;
}

/* Its first page reads as zeros in a forked child, even in one of _Fork(). */
static struct pmcshim_sampler *map_sampler(void)
{
	const size_t size = sizeof(struct pmcshim_sampler);
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED)
		return NULL;
	if (!madvise(map, PMCSHIM_PAGE_SIZE, MADV_WIPEONFORK))
		return map;
	munmap(map, size);
	return NULL;
}

static int open_with(const struct pmcshim_sampler_ops *ops, struct pmcshim_sampler **result,
		     struct attempt *attempt, struct pmcshim_error *err)
{
	const struct pmcshim_sampler_options *options = &attempt->options;
	int ret;

	attempt->kernel = !(options->flags & PMCSHIM_OPEN_USER_DEFAULT);
	attempt->ring_pages = options->signal ? SIGNAL_RING_PAGES : DEFAULT_RING_PAGES;
	if (options->stack_size)
		attempt->ring_pages = STACK_RING_PAGES;
	if (options->ring_pages)
		attempt->ring_pages = options->ring_pages;
	do {
		struct pmcshim_sampler *sampler = map_sampler();

		if (!sampler)
			return pmcshim_no_memory(err);
		sampler->ops = ops;
		sampler->options = *options;
		sampler->ours = true;
		ret = start_sampler(sampler, attempt, err);
		if (ret)
			pmcshim_sampler_close(sampler);
		else
			*result = sampler;
	} while (ret && ask_for_less(attempt, err));
	return ret;
}

static int open_any(struct pmcshim_sampler **sampler, struct attempt *attempt,
		    struct pmcshim_error *err)
{
	struct pmcshim_error module;
	int ret;

	if (attempt->request.backend == PMCSHIM_BACKEND_PERF)
		return open_with(&pmcshim_perf_sampler, sampler, attempt, err);
	ret = open_with(&pmcshim_module_sampler, sampler, attempt, err);
	if (!ret || !attempt->unavailable || attempt->request.backend == PMCSHIM_BACKEND_MODULE ||
	    (attempt->ibs && attempt->event))
		return ret;

	module = *err;
	ret = open_with(&pmcshim_perf_sampler, sampler, attempt, err);
	if (!ret) {
		pmcshim_advise_multiplexing(&module, NULL);
		memcpy((*sampler)->backend_note, module.message, sizeof(module.message));
		(*sampler)->info.backend_note = (*sampler)->backend_note;
	} else {
		pmcshim_explain_both(err, &module, attempt->request.target);
	}
	return ret;
}

int pmcshim_sampler_open(struct pmcshim_sampler **sampler, const char *event,
			 const struct pmcshim_sampler_options *options, struct pmcshim_error *err)
{
	struct attempt attempt = { .event = event };
	struct pmcshim_error why = {};
	int ret, state;

	if (!sampler)
		return pmcshim_fail(err, -EINVAL, "the place for the new sampler is NULL");
	*sampler = NULL;
	state = pmcshim_fds_lock();
	ret = parse_options(&attempt, options, &why) ?: open_any(sampler, &attempt, &why);
	pmcshim_fds_unlock(state);

	/* Only now, so that a signal's handler finds *sampler set. */
	if (!ret && !(attempt.options.flags & (PMCSHIM_OPEN_DISABLED | PMCSHIM_OPEN_ON_EXEC))) {
		ret = pmcshim_sampler_enable(*sampler);
		if (ret) {
			pmcshim_sampler_close(*sampler);
			*sampler = NULL;
			pmcshim_fail(&why, ret, "cannot start sampling: %s", strerror(-ret));
		}
	}
	if (ret && err) {
		*err = why;
		pmcshim_advise_multiplexing(err, NULL);
	}
	return ret;
}

void pmcshim_sampler_close(struct pmcshim_sampler *sampler)
{
	if (!sampler)
		return;
	for (unsigned int i = 0; i < sampler->nr_rings && sampler->ours; i++)
		munmap(sampler->rings[i].map, PMCSHIM_PAGE_SIZE + sampler->rings[i].size);
	sampler->ops->close(sampler);
	pmcshim_fd_close(&sampler->fd);
	pmcshim_existing_free(&sampler->existing);
	free(sampler->rings);
	munmap(sampler, sizeof(*sampler));
}

int pmcshim_sampler_enable(struct pmcshim_sampler *sampler)
{
	return sampler->ours ? sampler->ops->enable(sampler, true) : -EBADF;
}

int pmcshim_sampler_disable(struct pmcshim_sampler *sampler)
{
	return sampler->ours ? sampler->ops->enable(sampler, false) : -EBADF;
}

const struct pmcshim_sampler_info *pmcshim_sampler_info(const struct pmcshim_sampler *sampler)
{
	return &sampler->info;
}

int pmcshim_sampler_stats(struct pmcshim_sampler *sampler, struct pmcshim_sampler_stats *stats)
{
	struct pmcshim_sampler_stats all = { .size = stats ? stats->size : 0 };
	uint32_t size = all.size;
	int ret;

	if (size < offsetof(struct pmcshim_sampler_stats, events) || size > PMCSHIM_MAX_STRUCT_SIZE)
		return -EINVAL;
	if (!sampler->ours)
		return -EBADF;
	ret = sampler->ops->stats(sampler, &all);
	memset(stats, 0, size);
	memcpy(stats, &all, size < sizeof(all) ? size : sizeof(all));
	return ret;
}

int pmcshim_sampler_wait(struct pmcshim_sampler *sampler, int timeout)
{
	return sampler->ours ? sampler->ops->wait(sampler, timeout) : -EBADF;
}

int pmcshim_sampler_fd(const struct pmcshim_sampler *sampler)
{
	return pmcshim_fd_check(&sampler->fd);
}

int pmcshim_sampler_signalled(const struct pmcshim_sampler *sampler, const void *siginfo)
{
	const siginfo_t *info = siginfo;

	return sampler && info && info->si_signo == sampler->options.signal &&
	       sampler->ops->signalled(sampler, info);
}
