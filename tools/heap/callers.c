// SPDX-License-Identifier: MIT
/*
 * To unwind a stack takes over a thousand instructions a frame. So each thread remembers its last
 * few chains, and where on the stack it found their return addresses. If all those places still
 * hold the same addresses, the chain is the same.
 */
#include <stdbool.h>
#include <unwind.h>

#include "heap/callers.h"
#include "heap/code_maps.h"
#include "heap/log.h"

#define NR_REMEMBERED	8

static __thread struct callers remembered[NR_REMEMBERED];
static __thread unsigned int oldest;
static unsigned int generation;

static bool is_current(const struct callers *callers, const uint64_t *slot)
{
	if (callers->slots[0] != slot ||
	    callers->generation != __atomic_load_n(&generation, __ATOMIC_RELAXED))
		return false;
	for (unsigned int i = 0; i < callers->count; i++)
		if (*callers->slots[i] != callers->frames[i])
			return false;
	return true;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	/* This is the frame address of the function that was called; the call pushed below it. */
	const uint64_t *slot = (const uint64_t *)_Unwind_GetCFA(context) - 1;
	struct callers *callers = argument;
	int after_signal;
	uint64_t address = _Unwind_GetIPInfo(context, &after_signal);

	if (!address || after_signal)
		return _URC_END_OF_STACK;
	/* Our own frames come first. */
	if (slot <= callers->slots[0])
		return _URC_NO_REASON;
	callers->slots[callers->count] = slot;
	callers->frames[callers->count++] = address;
	return callers->count < HEAP_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const struct callers *callers_find(const uint64_t *slot)
{
	struct callers *callers;

	for (callers = remembered; callers < remembered + NR_REMEMBERED; callers++)
		if (is_current(callers, slot))
			return callers;

	callers = &remembered[oldest++ % NR_REMEMBERED];
	*callers = (struct callers){
		.count = 1, .frames = { *slot }, .slots = { slot },
		.generation = __atomic_load_n(&generation, __ATOMIC_RELAXED),
	};
	_Unwind_Backtrace(add_frame, callers);
	if (log_wants_maps())
		code_maps_log(callers->frames, callers->count);
	return callers;
}

void callers_forget(void)
{
	code_maps_forget();
	__atomic_fetch_add(&generation, 1, __ATOMIC_RELAXED);
}
