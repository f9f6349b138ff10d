// SPDX-License-Identifier: MIT
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "events/machine/machine.h"
#include "papi/component.h"
#include "papi/error.h"
#include "papi/eventset.h"
#include "papi/library.h"
#include "papi/thread.h"
#include "papi/version.h"

/* Taken before papi_lock(). */
static pthread_mutex_t init_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t initialised_by;
static bool switched_off;

static void before_fork(void)
{
	pthread_mutex_lock(&init_lock);
	papi_lock();
}

static void after_fork(void)
{
	papi_unlock();
	pthread_mutex_unlock(&init_lock);
}

static void in_child(void)
{
	papi_threads_forked();
	after_fork();
	if (papi_self)
		papi_classic_stop(papi_self, false);
}

static __attribute__((constructor)) void guard_forks(void)
{
	pthread_atfork(before_fork, after_fork, in_child);
}

static void disable_component(int code, const char *reason)
{
	papi_component.disabled = code;
	snprintf(papi_component.disabled_reason, sizeof(papi_component.disabled_reason), "%s",
		 reason);
}

/* Count something, so that a machine that cannot does not list events as if it could. */
static void probe_counting(void)
{
	struct pmcshim_error err;
	struct pmcshim_set *set;
	int ret = pmcshim_open(&set, "instructions:u", NULL, &err);

	if (ret == -ENODEV || ret == -EACCES || ret == -EPERM || ret == -ENOSYS || ret == -EIO)
		disable_component(papi_code_for(&err), err.message);
	if (ret)
		return;
	papi_component.fast_counter_read = pmcshim_uses_rdpmc(set) != 0;
	snprintf(papi_component.kernel_version, sizeof(papi_component.kernel_version), "%s",
		 pmcshim_backend(set) == PMCSHIM_BACKEND_MODULE ? "module" : "perf");
	pmcshim_close(set);
}

static void describe_component(void)
{
	const struct pmcshim_machine *machine = pmcshim_machine_host();
	PAPI_component_info_t *info = &papi_component;

	info->default_domain = PAPI_DOM_USER;
	info->default_granularity = PAPI_GRN_THR;
	info->hardware_intr_sig = PAPI_SIGNAL;
	info->initialized = 1;
	info->num_cntrs = 0;
	if (switched_off)
		return;
	disable_component(PAPI_OK, "");
	probe_counting();
	for (unsigned int i = 0; i < machine->nr_types && !info->disabled; i++) {
		int counters = __builtin_popcountll(pmcshim_pmu_usable(&machine->types[i]));

		if (!i || counters < info->num_cntrs)
			info->num_cntrs = counters;
	}
}

static void shut_down(void)
{
	papi_sets_destroy(initialised_by != getpid());
	papi_lock();
	papi_threads_reset();
	papi_unlock();
	__atomic_store_n(&papi_init_level, PAPI_NOT_INITED, __ATOMIC_RELAXED);
}

static int initialise(int level)
{
	pthread_mutex_lock(&init_lock);
	/* A forked child that initialises again starts afresh. */
	if (papi_init_level && initialised_by != getpid() && level == PAPI_LOW_LEVEL_INITED)
		shut_down();
	if (!papi_init_level) {
		describe_component();
		papi_component_publish();
		initialised_by = getpid();
		__atomic_store_n(&papi_init_level, level, __ATOMIC_RELEASE);
		/* The first calls read files, which must not happen inside a measurement. */
		PAPI_get_hardware_info();
		PAPI_get_executable_info();
	}
	pthread_mutex_unlock(&init_lock);
	return papi_thread_get() ? PAPI_OK : papi_error(PAPI_ENOMEM);
}

int papi_need_library(void)
{
	if (__atomic_load_n(&papi_init_level, __ATOMIC_ACQUIRE) && papi_self)
		return PAPI_OK;
	return initialise(PAPI_HIGH_LEVEL_INITED);
}

int PAPI_library_init(int version)
{
	if (!papi_version_accept(version))
		return papi_errorf(PAPI_EINVAL,
				   "the program has the header of PAPI %d.%d and the library of %d.%d: "
				   "take both from one prefix, or preload the other libpapi.so",
				   PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
				   PAPI_VERSION_MAJOR(papi_version), PAPI_VERSION_MINOR(papi_version));
	return initialise(PAPI_LOW_LEVEL_INITED) ?: version;
}

int PAPI_is_initialized(void)
{
	return papi_init_level;
}

void PAPI_shutdown(void)
{
	pthread_mutex_lock(&init_lock);
	if (papi_init_level)
		shut_down();
	pthread_mutex_unlock(&init_lock);
}

int PAPI_num_components(void)
{
	return 1;
}

int PAPI_get_component_index(const char *name)
{
	/* Programs ask for the CPU's counters by the name that PAPI gives them on Linux. */
	if (name && (!strcmp(name, papi_component.name) || !strcmp(name, "perf_event")))
		return 0;
	return papi_error(PAPI_ENOCMP);
}

int PAPI_disable_component(int component)
{
	if (papi_init_level)
		return papi_errorf(PAPI_ENOINIT, "disable a component before PAPI_library_init");
	if (component)
		return papi_error(PAPI_ENOCMP);
	switched_off = true;
	disable_component(PAPI_ECMP_DISABLED, "the program has disabled it");
	papi_component_publish();
	return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
	return PAPI_disable_component(PAPI_get_component_index(name));
}

int PAPI_enum_dev_type(int modifier, void **handle)
{
	(void)modifier;
	(void)handle;
	return papi_errorf(PAPI_ENOSUPP, "devices are not listed: use PAPI_get_hardware_info");
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
	(void)value;
	return PAPI_enum_dev_type((int)attribute, &handle);
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
	(void)id;
	(void)value;
	return PAPI_enum_dev_type((int)attribute, &handle);
}
