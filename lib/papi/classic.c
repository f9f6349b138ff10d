// SPDX-License-Identifier: MIT
/*
 * The classic calls of PAPI 5.7, and the rate calls of PAPI 7.0, on one hidden event set for
 * each thread. The set keeps its events after a stop, so starting the same ones again is cheap.
 */
#include <string.h>

#include "papi/classic.h"
#include "papi/count.h"
#include "papi/library.h"
#include "papi/version.h"

enum mode { IDLE, COUNTERS, FLIPS, FLOPS, IPC, EPC };

struct rate_call {
	enum mode mode;
	/* PAPI 5.7 gives totals and refuses a change of mode. PAPI 7.0 gives laps and restarts. */
	bool classic;
	int codes[3];
	int number;
	float *real_time, *cpu_time, *rate;
	long long *count;
	long long lap[3];
};

static void stop_unread(struct papi_classic *state)
{
	struct papi_set *set = papi_set_find(state->set);

	if (set && set->state & PAPI_RUNNING)
		papi_set_halt(set);
	state->mode = IDLE;
}

static void stop_hidden_set(struct papi_classic *state, bool destroy)
{
	stop_unread(state);
	if (destroy && state->set != PAPI_NULL && !PAPI_cleanup_eventset(state->set))
		PAPI_destroy_eventset(&state->set);
}

static bool is_ready(const struct papi_set *set, const int *codes, int number)
{
	if (set->nr_members != number || set->domain != papi_component.default_domain ||
	    set->granularity != papi_component.default_granularity)
		return false;
	for (int i = 0; i < number; i++)
		if (set->members[i].code != codes[i])
			return false;
	return true;
}

/* Whatever fails, the next call starts from its own events alone. */
static int start_mode(struct papi_classic *state, enum mode mode, const int *codes, int number)
{
	int ret = state->set == PAPI_NULL ? PAPI_create_eventset(&state->set) : PAPI_OK;
	struct papi_set *set;

	state->stop = stop_hidden_set;
	ret = ret ?: papi_set_get(state->set, 0, &set);
	if (!ret && !is_ready(set, codes, number)) {
		ret = PAPI_cleanup_eventset(state->set);
		for (int i = 0; !ret && i < number; i++)
			ret = PAPI_add_event(state->set, codes[i]);
	}
	ret = ret ?: PAPI_start(state->set);
	if (!ret)
		state->mode = mode;
	return ret;
}

int PAPI_num_counters(void)
{
	return papi_need_library() ?: PAPI_num_hwctrs();
}

int PAPI_start_counters(int *codes, int number)
{
	int ret = codes && number > 0 ? papi_need_library() : papi_error(PAPI_EINVAL);

	if (ret)
		return ret;
	if (papi_self->classic.mode != IDLE)
		return papi_errorf(PAPI_EINVAL, "counters are running: call PAPI_stop_counters");
	return start_mode(&papi_self->classic, COUNTERS, codes, number);
}

static int check_values(const long long *values, int number)
{
	int ret = papi_need_library();

	if (ret)
		return ret;
	if (papi_self->classic.mode != COUNTERS)
		return papi_errorf(PAPI_EINVAL, "call PAPI_start_counters first");
	if (!values || number < PAPI_num_events(papi_self->classic.set))
		return papi_errorf(PAPI_EINVAL, "the array needs room for %d values",
				   PAPI_num_events(papi_self->classic.set));
	return PAPI_OK;
}

int PAPI_accum_counters(long long *values, int number)
{
	return check_values(values, number) ?: PAPI_accum(papi_self->classic.set, values);
}

int PAPI_read_counters(long long *values, int number)
{
	int ret = check_values(values, number);
	size_t size;

	if (ret)
		return ret;
	size = PAPI_num_events(papi_self->classic.set) * sizeof(*values);
	ret = PAPI_accum(papi_self->classic.set, memset(values, 0, size));
	if (ret)
		memset(values, 0xff, size);
	return ret;
}

int PAPI_stop_counters(long long *values, int number)
{
	int ret = papi_need_library();

	if (ret)
		return ret;
	if (papi_self->classic.mode == IDLE)
		return papi_error(PAPI_ENOTRUN);
	if (papi_self->classic.mode != COUNTERS)
		return PAPI_rate_stop();
	ret = check_values(values, number);
	if (ret)
		return ret;
	papi_self->classic.mode = IDLE;
	return PAPI_stop(papi_self->classic.set, values);
}

int PAPI_rate_stop(void)
{
	if (!papi_self || papi_self->classic.mode <= COUNTERS)
		return papi_errorf(PAPI_ENOEVNT, "no rate is running");
	stop_unread(&papi_self->classic);
	return PAPI_OK;
}

static int begin_rate(struct papi_classic *state, const struct rate_call *call)
{
	int ret = start_mode(state, call->mode, call->codes, call->number);

	if (ret)
		return ret;
	state->first_code = call->codes[0];
	state->total = 0;
	state->first = pmcshim_clocks_now();
	state->previous = state->first;
	*call->real_time = 0;
	*call->cpu_time = 0;
	*call->count = 0;
	*call->rate = 0;
	return PAPI_OK;
}

static int continue_rate(struct papi_classic *state, struct rate_call *call)
{
	struct pmcshim_clocks since = call->classic ? state->first : state->previous, now;
	int ret = PAPI_accum(state->set, call->lap);
	double per;

	if (ret) {
		stop_unread(state);
		return ret;
	}
	now = pmcshim_clocks_now();
	if (call->mode == FLIPS || call->mode == FLOPS)
		per = (double)(now.cpu_ns - state->previous.cpu_ns) / 1e3;
	else
		per = (double)call->lap[1];
	state->previous = now;
	state->total += call->lap[0];
	*call->real_time = (float)((double)(now.real_ns - since.real_ns) / 1e9);
	*call->cpu_time = (float)((double)(now.cpu_ns - since.cpu_ns) / 1e9);
	*call->count = call->classic ? state->total : call->lap[0];
	*call->rate = per > 0 ? (float)((double)call->lap[0] / per) : 0;
	return PAPI_OK;
}

static int take_rate(struct rate_call *call)
{
	struct papi_classic *state;
	int ret;

	if (!call->real_time || !call->cpu_time || !call->count || !call->rate)
		return papi_errorf(PAPI_EINVAL, "a place for a result is NULL");
	ret = papi_need_library();
	if (ret)
		return ret;
	state = &papi_self->classic;
	if (state->mode == (int)call->mode && state->first_code == call->codes[0])
		return continue_rate(state, call);
	if (state->mode == COUNTERS || (state->mode != IDLE && call->classic))
		return papi_errorf(PAPI_EINVAL, "another mode is running: call PAPI_stop_counters");
	stop_unread(state);
	if (call->mode == EPC && call->codes[0] != PAPI_REF_CYC && !PAPI_query_event(PAPI_REF_CYC))
		call->codes[call->number++] = PAPI_REF_CYC;
	return begin_rate(state, call);
}

#define RATE_CALL(mode_, classic_, code, number_, rate_) (&(struct rate_call){		\
	.mode = (mode_), .classic = (classic_), .codes = { (code), PAPI_TOT_CYC },	\
	.number = (number_), .real_time = real_time, .cpu_time = cpu_time,		\
	.count = count, .rate = (rate_),						\
})

int PAPI_flips(float *real_time, float *cpu_time, long long *count, float *mflips)
{
	return take_rate(RATE_CALL(FLIPS, true, PAPI_FP_INS, 1, mflips));
}

int PAPI_flops(float *real_time, float *cpu_time, long long *count, float *mflops)
{
	return take_rate(RATE_CALL(FLOPS, true, PAPI_FP_OPS, 1, mflops));
}

int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflips)
{
	if (code != PAPI_FP_INS && code != PAPI_VEC_SP && code != PAPI_VEC_DP)
		return papi_errorf(PAPI_ENOEVNT, "use PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP");
	return take_rate(RATE_CALL(FLIPS, false, code, 1, mflips));
}

int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflops)
{
	if (code != PAPI_FP_OPS && code != PAPI_SP_OPS && code != PAPI_DP_OPS)
		return papi_errorf(PAPI_ENOEVNT, "use PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS");
	return take_rate(RATE_CALL(FLOPS, false, code, 1, mflops));
}

int PAPI_ipc(float *real_time, float *cpu_time, long long *count, float *ipc)
{
	return take_rate(RATE_CALL(IPC, true, PAPI_TOT_INS, 2, ipc));
}

int papi7_ipc(float *real_time, float *cpu_time, long long *count, float *ipc)
{
	return take_rate(RATE_CALL(IPC, papi_version_before(6, 0), PAPI_TOT_INS, 2, ipc));
}

/* Both versions give the cycles of the last lap, and 0 for reference cycles that a CPU lacks. */
static int take_epc(struct rate_call *call, long long *ref_cycles, long long *cycles)
{
	int ret;

	if (!ref_cycles || !cycles)
		return papi_errorf(PAPI_EINVAL, "a place for a result is NULL");
	ret = take_rate(call);
	if (!ret) {
		*cycles = call->lap[1];
		*ref_cycles = call->lap[call->codes[0] == PAPI_REF_CYC ? 0 : 2];
	}
	return ret;
}

int PAPI_epc(int code, float *real_time, float *cpu_time, long long *ref_cycles,
	     long long *cycles, long long *count, float *epc)
{
	return take_epc(RATE_CALL(EPC, true, code ?: PAPI_TOT_INS, 2, epc), ref_cycles, cycles);
}

int papi7_epc(int code, float *real_time, float *cpu_time, long long *ref_cycles,
	      long long *cycles, long long *count, float *epc)
{
	return take_epc(RATE_CALL(EPC, papi_version_before(6, 0), code ?: PAPI_TOT_INS, 2, epc),
			ref_cycles, cycles);
}
