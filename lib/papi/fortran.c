// SPDX-License-Identifier: MIT
/* The Fortran calls that take only numbers. Those with strings are in fortran_strings.c. */
#include "papi/classic.h"
#include "papi/error.h"
#include "papi/fortran.h"
#include "papi/state.h"

/* A subroutine with the given parameters, and a last one for the result of @call. */
#define DEFINE_CALL(name, capitals, call, ...)				\
	void papif_##name(__VA_ARGS__, int *check)			\
	{								\
		*check = (call);					\
	}								\
	FORTRAN_NAMES(name, capitals)

/* A subroutine whose only parameter is for the result of @call. */
#define DEFINE_VALUE(name, capitals, call)				\
	void papif_##name(typeof(call) *value)				\
	{								\
		*value = (call);					\
	}								\
	FORTRAN_NAMES(name, capitals)

#define RATE_PARAMETERS	float *real_time, float *cpu_time, long long *count, float *rate

/*
 * Until 7.2, PAPI took the event of a rate by value, against its manual. So a program that works
 * there passes %VAL(preset) or %VAL(0), and no variable has an address like these.
 */
static int rate_event(const int *code)
{
	uintptr_t high = (uintptr_t)code >> 32;
	int low = (int)(uintptr_t)code;

	return (!high || high == UINT32_MAX) && (!low || low < PAPI_END) ? low : *code;
}

/* PAPI_DEFDOM and PAPI_DEFGRN are a result, and PAPI_DOMAIN and PAPI_GRANUL are stored. */
static int get_setting(int set, int *setting, int option, int of_library, int of_set)
{
	PAPI_option_t value = { .domain.eventset = set };
	int ret;

	if (option != of_library && option != of_set)
		return papi_errorf(PAPI_EINVAL, "the mode must be %d or %d", of_library, of_set);
	ret = PAPI_get_opt(option, &value);
	if (ret < 0)
		return ret;
	*setting = option == of_library ? ret :
		   option == PAPI_DOMAIN ? value.domain.domain : value.granularity.granularity;
	return PAPI_OK;
}

/* The library and its threads. */
void papif_library_init(int *version)
{
	*version = PAPI_library_init(*version);
}
FORTRAN_NAMES(library_init, LIBRARY_INIT);

DEFINE_VALUE(is_initialized, IS_INITIALIZED, PAPI_is_initialized());
DEFINE_CALL(set_debug, SET_DEBUG, PAPI_set_debug(*level), int *level);
DEFINE_CALL(thread_init, THREAD_INIT, PAPI_thread_init(id), unsigned long (*id)(void));
DEFINE_VALUE(register_thread, REGISTER_THREAD, PAPI_register_thread());
DEFINE_VALUE(unregister_thread, UNREGISTER_THREAD, PAPI_unregister_thread());
DEFINE_CALL(lock, LOCK, PAPI_lock(*lock), int *lock);
DEFINE_CALL(unlock, UNLOCK, PAPI_unlock(*lock), int *lock);
DEFINE_VALUE(thread_id, THREAD_ID, PAPI_thread_id());

void papif_shutdown(void)
{
	PAPI_shutdown();
}
FORTRAN_NAMES(shutdown, SHUTDOWN);

/* Events and event sets. */
DEFINE_CALL(query_event, QUERY_EVENT, PAPI_query_event(*code), int *code);
DEFINE_CALL(enum_event, ENUM_EVENT, PAPI_enum_event(code, *modifier), int *code, int *modifier);
DEFINE_CALL(create_eventset, CREATE_EVENTSET, PAPI_create_eventset(set), int *set);
DEFINE_CALL(cleanup_eventset, CLEANUP_EVENTSET, PAPI_cleanup_eventset(*set), int *set);
DEFINE_CALL(destroy_eventset, DESTROY_EVENTSET, PAPI_destroy_eventset(set), int *set);
DEFINE_CALL(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT,
	    PAPI_assign_eventset_component(*set, *component), int *set, int *component);
DEFINE_CALL(add_event, ADD_EVENT, PAPI_add_event(*set, *code), int *set, int *code);
DEFINE_CALL(add_events, ADD_EVENTS, PAPI_add_events(*set, codes, *n), int *set, int *codes, int *n);
DEFINE_CALL(remove_event, REMOVE_EVENT, PAPI_remove_event(*set, *code), int *set, int *code);
DEFINE_CALL(remove_events, REMOVE_EVENTS, PAPI_remove_events(*set, codes, *n), int *set,
	    int *codes, int *n);
DEFINE_CALL(list_events, LIST_EVENTS, PAPI_list_events(*set, codes, n), int *set, int *codes,
	    int *n);
DEFINE_CALL(num_events, NUM_EVENTS, PAPI_num_events(*set), int *set);
DEFINE_CALL(state, STATE, PAPI_state(*set, state), int *set, int *state);

/* Counting. */
DEFINE_CALL(start, START, PAPI_start(*set), int *set);
DEFINE_CALL(stop, STOP, PAPI_stop(*set, values), int *set, long long *values);
DEFINE_CALL(read, READ, PAPI_read(*set, values), int *set, long long *values);
DEFINE_CALL(read_ts, READ_TS, PAPI_read_ts(*set, values, cycles), int *set, long long *values,
	    long long *cycles);
DEFINE_CALL(accum, ACCUM, PAPI_accum(*set, values), int *set, long long *values);
DEFINE_CALL(reset, RESET, PAPI_reset(*set), int *set);
DEFINE_CALL(write, WRITE, PAPI_write(*set, values), int *set, long long *values);
DEFINE_VALUE(hl_stop, HL_STOP, PAPI_hl_stop());

/* Options and facts. */
DEFINE_VALUE(multiplex_init, MULTIPLEX_INIT, PAPI_multiplex_init());
DEFINE_CALL(set_multiplex, SET_MULTIPLEX, PAPI_set_multiplex(*set), int *set);
DEFINE_CALL(get_multiplex, GET_MULTIPLEX, PAPI_get_multiplex(*set), int *set);
DEFINE_CALL(set_domain, SET_DOMAIN, PAPI_set_domain(*domain), int *domain);
DEFINE_CALL(set_cmp_domain, SET_CMP_DOMAIN, PAPI_set_cmp_domain(*domain, *component), int *domain,
	    int *component);
DEFINE_CALL(set_granularity, SET_GRANULARITY, PAPI_set_granularity(*granularity), int *granularity);
DEFINE_CALL(set_cmp_granularity, SET_CMP_GRANULARITY,
	    PAPI_set_cmp_granularity(*granularity, *component), int *granularity, int *component);
DEFINE_VALUE(num_hwctrs, NUM_HWCTRS, PAPI_num_hwctrs());
DEFINE_CALL(num_cmp_hwctrs, NUM_CMP_HWCTRS, PAPI_num_cmp_hwctrs(*component), int *component);
DEFINE_CALL(get_dmem_info, GET_DMEM_INFO, PAPI_get_dmem_info(info), PAPI_dmem_info_t *info);
DEFINE_VALUE(get_clockrate, GET_CLOCKRATE, PAPI_get_opt(PAPI_CLOCKRATE, NULL));
DEFINE_CALL(get_domain, GET_DOMAIN, get_setting(*set, domain, *mode, PAPI_DEFDOM, PAPI_DOMAIN),
	    int *set, int *domain, int *mode);
DEFINE_CALL(get_granularity, GET_GRANULARITY,
	    get_setting(*set, granularity, *mode, PAPI_DEFGRN, PAPI_GRANUL), int *set,
	    int *granularity, int *mode);
DEFINE_CALL(set_event_domain, SET_EVENT_DOMAIN,
	    PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){ .domain = { 0, *set, *domain } }),
	    int *set, int *domain);
DEFINE_CALL(set_inherit, SET_INHERIT,
	    papi_errorf(PAPI_ENOSUPP, "PAPIF_set_inherit(%d) names no set: use PAPI_set_opt in C",
			*inherit),
	    int *inherit);
DEFINE_CALL(enum_dev_type, ENUM_DEV_TYPE, PAPI_enum_dev_type(*modifier, handle), int *modifier,
	    void *handle);
DEFINE_CALL(get_dev_type_attr, GET_DEV_TYPE_ATTR,
	    ((void)text, PAPI_get_dev_type_attr(handle, *what, value)), int *handle, int *what,
	    int *value, char *text);
DEFINE_CALL(get_dev_attr, GET_DEV_ATTR, ((void)text, PAPI_get_dev_attr(handle, *id, *what, value)),
	    int *handle, int *id, int *what, int *value, char *text);
DEFINE_VALUE(get_real_cyc, GET_REAL_CYC, PAPI_get_real_cyc());
DEFINE_VALUE(get_real_usec, GET_REAL_USEC, PAPI_get_real_usec());
DEFINE_VALUE(get_real_nsec, GET_REAL_NSEC, PAPI_get_real_nsec());
DEFINE_VALUE(get_virt_cyc, GET_VIRT_CYC, PAPI_get_virt_cyc());
DEFINE_VALUE(get_virt_usec, GET_VIRT_USEC, PAPI_get_virt_usec());

/* The classic calls and the rates. */
DEFINE_VALUE(num_counters, NUM_COUNTERS, PAPI_num_counters());
DEFINE_CALL(start_counters, START_COUNTERS, PAPI_start_counters(codes, *n), int *codes, int *n);
DEFINE_CALL(read_counters, READ_COUNTERS, PAPI_read_counters(values, *n), long long *values,
	    int *n);
DEFINE_CALL(accum_counters, ACCUM_COUNTERS, PAPI_accum_counters(values, *n), long long *values,
	    int *n);
DEFINE_CALL(stop_counters, STOP_COUNTERS, PAPI_stop_counters(values, *n), long long *values,
	    int *n);
DEFINE_VALUE(rate_stop, RATE_STOP, PAPI_rate_stop());
DEFINE_CALL(flips, FLIPS, PAPI_flips(real_time, cpu_time, count, rate), RATE_PARAMETERS);
DEFINE_CALL(flops, FLOPS, PAPI_flops(real_time, cpu_time, count, rate), RATE_PARAMETERS);
DEFINE_CALL(ipc, IPC, papi7_ipc(real_time, cpu_time, count, rate), RATE_PARAMETERS);
DEFINE_CALL(epc, EPC,
	    papi7_epc(rate_event(code), real_time, cpu_time, ref_cycles, cycles, count, rate),
	    int *code, float *real_time, float *cpu_time, long long *ref_cycles, long long *cycles,
	    long long *count, float *rate);
DEFINE_CALL(flips_rate, FLIPS_RATE,
	    PAPI_flips_rate(rate_event(code), real_time, cpu_time, count, rate), int *code,
	    RATE_PARAMETERS);
DEFINE_CALL(flops_rate, FLOPS_RATE,
	    PAPI_flops_rate(rate_event(code), real_time, cpu_time, count, rate), int *code,
	    RATE_PARAMETERS);

/* PAPI exports these misspellings too. */
DEFINE_VALUE(unregster_thread, UNREGSTER_THREAD, PAPI_unregister_thread());
FORTRAN_ALIAS(PAPIF_num_hwctrs, num_hwctrs);
FORTRAN_ALIAS(PAPIF_num_cmp_hwctrs, num_cmp_hwctrs);
FORTRAN_ALIAS(PAPIF_unlock, unlock);
