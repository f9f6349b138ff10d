// SPDX-License-Identifier: MIT
/* PAPI_get_opt(), PAPI_set_opt(), and the calls that stand for one option. */
#include <sched.h>

#include "base/cpus.h"
#include "papi/component.h"
#include "papi/event.h"
#include "papi/eventset.h"
#include "papi/version.h"

static PAPI_debug_option_t debug;

/* The hypervisor's and the other domains have no mode bit on x86. */
static int check_domain(int domain, int unknown, int unsupported)
{
	if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
		return papi_errorf(unknown, "%#x is no domain", domain);
	if (!(domain & PAPI_DOMAINS))
		return papi_errorf(unsupported,
				   "the domain needs PAPI_DOM_USER or PAPI_DOM_KERNEL");
	return PAPI_OK;
}

/* As in PAPI, "all" is all that this user may count. A domain that is named is never dropped. */
static int domain_for(int domain)
{
	return domain == PAPI_DOM_ALL ? papi_available_domains() : domain & PAPI_DOMAINS;
}

static int check_granularity(int granularity)
{
	if (granularity == PAPI_GRN_THR || granularity == PAPI_GRN_SYS)
		return PAPI_OK;
	if (granularity == PAPI_GRN_PROC || granularity == PAPI_GRN_PROCG ||
	    granularity == PAPI_GRN_SYS_CPU)
		return papi_errorf(PAPI_ENOSUPP, "use PAPI_GRN_THR or PAPI_GRN_SYS");
	return papi_error(PAPI_EINVAL);
}

int PAPI_set_cmp_domain(int domain, int component)
{
	int ret = PAPI_register_thread() ?: check_domain(domain, PAPI_EINVAL, PAPI_ENOSUPP);

	if (ret || component)
		return ret ?: papi_error(PAPI_ENOCMP);
	papi_component.default_domain = domain_for(domain);
	papi_component_publish();
	return PAPI_OK;
}

int PAPI_set_domain(int domain)
{
	return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
	int ret = PAPI_register_thread() ?: check_granularity(granularity);

	if (ret || component)
		return ret ?: papi_error(PAPI_ENOCMP);
	papi_component.default_granularity = granularity;
	papi_component_publish();
	return PAPI_OK;
}

int PAPI_set_granularity(int granularity)
{
	return PAPI_set_cmp_granularity(granularity, 0);
}

static int attach_thread(struct papi_set *set, unsigned long tid)
{
	if (set->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED))
		return papi_errorf(set->state & PAPI_ATTACHED ? PAPI_EINVAL : PAPI_ECMP,
				   "the set is attached already");
	if (!tid || tid > INT_MAX || sched_getscheduler((pid_t)tid) < 0)
		return papi_errorf(PAPI_EINVAL, "there is no thread %lu", tid);
	set->state |= PAPI_ATTACHED;
	set->tid = (pid_t)tid;
	return papi_set_changed(set);
}

static int attach_cpu(struct papi_set *set, unsigned int cpu)
{
	struct pmcshim_cpus online;
	struct pmcshim_error err;

	if (set->state & PAPI_ATTACHED || set->inherit)
		return papi_errorf(PAPI_EINVAL, "the set follows threads, so it cannot take a CPU");
	if (pmcshim_cpus_online(&online, &err))
		return papi_error_from(&err);
	if (!pmcshim_cpus_has(&online, cpu))
		return papi_errorf(PAPI_EINVAL, "CPU %u is not online", cpu);
	set->state |= PAPI_CPU_ATTACHED;
	set->cpu = cpu;
	return papi_set_changed(set);
}

/* The handle in @value, if @option is one of an event set; else NULL. */
static const int *handle_in(int option, const PAPI_option_t *value)
{
	if (option == PAPI_GRANUL || option == PAPI_DOMAIN)
		return &value->domain.eventset;
	/* Each of these structs starts with the handle. */
	if (option == PAPI_ATTACH || option == PAPI_DETACH || option == PAPI_CPU_ATTACH ||
	    option == PAPI_MULTIPLEX || option == PAPI_INHERIT)
		return &value->attach.eventset;
	return NULL;
}

static int change_set(int option, const PAPI_option_t *value)
{
	struct papi_set *set;
	int ret = papi_set_get(*handle_in(option, value), PAPI_NEED_BOUND | PAPI_NEED_STOPPED, &set);

	if (ret)
		return ret;
	switch (option) {
	case PAPI_ATTACH:
		return attach_thread(set, value->attach.tid);
	case PAPI_CPU_ATTACH:
		return attach_cpu(set, value->cpu.cpu_num);
	case PAPI_DETACH:
		if (!(set->state & PAPI_ATTACHED))
			return papi_errorf(PAPI_EINVAL, "the set is not attached to a thread");
		set->state &= ~PAPI_ATTACHED;
		set->tid = 0;
		break;
	case PAPI_MULTIPLEX:
		if (set->state & PAPI_MULTIPLEXING || value->multiplex.ns < 0)
			return papi_error(PAPI_EINVAL);
		/* The kernel takes the turns, whatever the period and the flags say. */
		set->state |= PAPI_MULTIPLEXING;
		set->multiplex = value->multiplex;
		break;
	case PAPI_INHERIT:
		if (set->state & PAPI_CPU_ATTACHED)
			return papi_errorf(PAPI_ECMP, "a CPU has no children");
		set->inherit = value->inherit.inherit;
		break;
	case PAPI_GRANUL:
		ret = check_granularity(value->granularity.granularity);
		if (!ret)
			set->granularity = value->granularity.granularity;
		break;
	default:
		ret = check_domain(value->domain.domain, PAPI_EINVAL_DOM, PAPI_EINVAL_DOM);
		if (!ret)
			set->domain = domain_for(value->domain.domain);
	}
	return ret ?: papi_set_changed(set);
}

int PAPI_attach(int handle, unsigned long tid)
{
	return change_set(PAPI_ATTACH, &(PAPI_option_t){ .attach = { handle, tid } });
}

int PAPI_detach(int handle)
{
	return change_set(PAPI_DETACH, &(PAPI_option_t){ .attach.eventset = handle });
}

int PAPI_set_multiplex(int handle)
{
	PAPI_option_t value = { .multiplex = { .eventset = handle, .ns = papi_itimer.ns } };

	return change_set(PAPI_MULTIPLEX, &value);
}

int PAPI_get_multiplex(int handle)
{
	const struct papi_set *set = papi_set_find(handle);

	return set && set->state & PAPI_MULTIPLEXING;
}

int PAPI_multiplex_init(void)
{
	return PAPI_OK;
}

int PAPI_set_debug(int level)
{
	if (level < PAPI_QUIET || level > PAPI_VERB_ESTOP)
		return papi_error(PAPI_EINVAL);
	debug.level = level;
	return PAPI_OK;
}

static int set_itimer(const PAPI_itimer_option_t *option, bool whole)
{
	if (option->ns < 0)
		return papi_error(PAPI_EINVAL);
	papi_itimer.ns = option->ns ?: papi_itimer.ns;
	if (whole) {
		papi_itimer.itimer_num = option->itimer_num;
		papi_itimer.itimer_sig = option->itimer_sig;
	}
	return PAPI_OK;
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
	if (option != PAPI_DEBUG && !papi_init_level)
		return papi_error(PAPI_ENOINIT);
	if (!value)
		return papi_error(PAPI_EINVAL);
	if (handle_in(option, value))
		return change_set(option, value);
	switch (option) {
	case PAPI_DEBUG:
		debug.handler = value->debug.handler;
		return PAPI_set_debug(value->debug.level);
	case PAPI_DEFDOM:
		return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
	case PAPI_DEFGRN:
		return PAPI_set_cmp_granularity(value->defgranularity.granularity,
						value->defgranularity.def_cidx);
	case PAPI_DEF_ITIMER:
	case PAPI_DEF_ITIMER_NS:
		return set_itimer(&value->itimer, option == PAPI_DEF_ITIMER);
	case PAPI_DEF_MPX_NS:
	case PAPI_DATA_ADDRESS:
	case PAPI_INSTR_ADDRESS:
	case PAPI_USER_EVENTS_FILE:
		return papi_errorf(PAPI_ENOSUPP, "option %d cannot be set", option);
	default:
		return papi_errorf(PAPI_EINVAL, "%d is no option to set", option);
	}
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
	if (component)
		return papi_error(PAPI_ECMP);
	if (option == PAPI_MAX_HWCTRS)
		return papi_component.num_cntrs;
	if (option == PAPI_MAX_MPX_CTRS)
		return papi_component.num_mpx_cntrs;
	if (option == PAPI_DEFDOM)
		return papi_component.default_domain;
	if (option == PAPI_DEFGRN)
		return papi_component.default_granularity;
	if (option == PAPI_COMPONENTINFO && value) {
		value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(0);
		return PAPI_OK;
	}
	if (option == PAPI_SHLIBINFO && value) {
		value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
		return value->shlib_info ? PAPI_OK : papi_error(PAPI_ENOMEM);
	}
	return papi_error(PAPI_EINVAL);
}

int PAPI_num_cmp_hwctrs(int component)
{
	return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
	return PAPI_num_cmp_hwctrs(0);
}

static int get_set_option(int option, int handle, PAPI_option_t *value)
{
	struct papi_set *set;
	int ret = papi_set_get(handle, 0, &set);

	if (ret)
		return ret;
	switch (option) {
	case PAPI_ATTACH:
	case PAPI_DETACH:
		value->attach.tid = set->tid;
		return !(set->state & PAPI_ATTACHED) == (option == PAPI_DETACH);
	case PAPI_CPU_ATTACH:
		value->cpu.cpu_num = set->cpu;
		return !!(set->state & PAPI_CPU_ATTACHED);
	case PAPI_MULTIPLEX:
		value->multiplex.ns = set->multiplex.ns;
		value->multiplex.flags = set->multiplex.flags;
		return PAPI_get_multiplex(handle);
	case PAPI_INHERIT:
		value->inherit.inherit = set->inherit;
		return PAPI_OK;
	case PAPI_GRANUL:
		value->granularity.granularity = set->granularity;
		return PAPI_OK;
	default:
		value->domain.domain = set->domain;
		return PAPI_OK;
	}
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
	if (option == PAPI_LIB_VERSION)
		return papi_version;
	if (option != PAPI_DEBUG && !papi_init_level)
		return papi_error(PAPI_ENOINIT);
	if (option == PAPI_CLOCKRATE)
		return PAPI_get_hardware_info()->cpu_max_mhz;
	if (option == PAPI_MAX_CPUS)
		return PAPI_get_hardware_info()->ncpu;
	if (!value)
		return PAPI_get_cmp_opt(option, NULL, 0);
	if (handle_in(option, value))
		return get_set_option(option, *handle_in(option, value), value);
	switch (option) {
	case PAPI_DEBUG:
		value->debug = debug;
		return PAPI_OK;
	case PAPI_DEF_MPX_NS:
		value->multiplex.ns = papi_itimer.ns;
		return PAPI_OK;
	case PAPI_DEF_ITIMER:
	case PAPI_DEF_ITIMER_NS:
		value->itimer = papi_itimer;
		return PAPI_OK;
	case PAPI_PRELOAD:
		value->preload = (PAPI_preload_info_t){ "LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':' };
		return PAPI_OK;
	case PAPI_EXEINFO:
		value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
		return PAPI_OK;
	case PAPI_HWINFO:
		value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
		return PAPI_OK;
	default:
		return PAPI_get_cmp_opt(option, value, 0);
	}
}
