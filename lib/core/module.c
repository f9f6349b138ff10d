// SPDX-License-Identifier: MIT
/* The back end for /dev/pmcshim. */
#include <errno.h>
#include <sys/ioctl.h>

#include "core/device.h"
#include "core/error.h"
#include "core/set.h"

/* The inline read stores the kernel's events as they are, so it must miss any other set. */
static uint32_t gate_key(const struct pmcshim_set *set)
{
	return set->owner_key | !set->direct;
}

static int module_connect(struct pmcshim_set *set, struct pmcshim_machine *machine, bool *kernel,
			  struct pmcshim_error *err)
{
	struct pmcshim_ioc_info info;
	int ret = pmcshim_device_keep(&set->fd, pmcshim_fd_keep, &info, err);

	if (ret)
		return ret;
	pmcshim_machine_for_set(machine, &info);
	*kernel = info.flags & PMCSHIM_INFO_PRIVILEGED;
	return 0;
}

static int read_totals(struct pmcshim_set *set, uint64_t *values)
{
	if (pmcshim_set_is_inherited(set) || pmcshim_fd_ioctl(&set->fd, PMCSHIM_IOC_TOTALS, values))
		return pmcshim_read_in_full(set, values);
	return 0;
}

static int module_start(struct pmcshim_set *set, const struct pmcshim_machine *machine,
			const struct pmcshim_request *request, struct pmcshim_error *err)
{
	struct pmcshim_ioc_create create;
	int ret;

	(void)machine;
	pmcshim_device_prepare(&create, request, &set->program);
	if (set->owner_key)
		create.reader_key = gate_key(set);
	ret = pmcshim_device_create(set->fd.number, &create, &set->program, err);
	if (ret)
		return ret;

	ret = pmcshim_set_map_page(set, set->fd.number, err);
	if (ret) {
		pmcshim_fd_ioctl(&set->fd, PMCSHIM_IOC_DESTROY, NULL);
		return ret;
	}

	/* Plain totals cannot tell a true 0 from an exec that never came. */
	if (set->direct && !(request->flags & PMCSHIM_OPEN_ON_EXEC))
		set->by_syscall = read_totals;
	if (!(create.created & PMCSHIM_CREATED_RDPMC)) {
		set->owner_key = 0;
		pmcshim_set_reader(set, set->by_syscall);
	}
	return 0;
}

static int module_enable(struct pmcshim_set *set, bool on)
{
	return (int)pmcshim_fd_ioctl(&set->fd, on ? PMCSHIM_IOC_ENABLE : PMCSHIM_IOC_DISABLE, NULL);
}

static bool module_rdpmc(struct pmcshim_set *set, uint64_t *totals)
{
	return pmcshim_inline_try(set, gate_key(set), totals, set->program.nr_events);
}

static int module_read(struct pmcshim_set *set, int cpu, struct pmcshim_count *counts)
{
	struct pmcshim_ioc_read request = {
		.size = sizeof(request),
		.nr_counts = set->program.nr_events,
		.cpu = cpu,
		.counts = (uintptr_t)counts,
	};

	return (int)pmcshim_fd_ioctl(&set->fd, PMCSHIM_IOC_READ, &request);
}

static void module_close(struct pmcshim_set *set)
{
	/* A forked child's copy of the descriptor must not keep the counters. */
	if (set->mapped && !pmcshim_set_is_inherited(set))
		pmcshim_fd_ioctl(&set->fd, PMCSHIM_IOC_DESTROY, NULL);
	pmcshim_fd_close(&set->fd);
}

const struct pmcshim_backend_ops pmcshim_module_ops = {
	.id = PMCSHIM_BACKEND_MODULE,
	.connect = module_connect,
	.start = module_start,
	.enable = module_enable,
	.rdpmc = module_rdpmc,
	.read = module_read,
	.close = module_close,
};
