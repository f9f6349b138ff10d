// SPDX-License-Identifier: MIT
/* PAPI_hl_*(): pmcshim's regions, set up from PAPI's variables; or else call_log.c. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/text.h"
#include "papi/call_log.h"
#include "papi/error.h"
#include "papi/library.h"
#include "papi/region_events.h"
#include "papi/state.h"
#include "regions/destination.h"
#include "regions/recorder.h"
#include "regions/region.h"
#include "regions/settings.h"

#define JSON_VARIABLE	"PMCSHIM_PAPI_JSON"

/* The regions print only their first error, but each event that is missing must be seen. */
static void note_errors(char *const *errors)
{
	struct pmcshim_error err;

	for (size_t i = 0; errors[i]; i++) {
		pmcshim_fail(&err, -ENOENT, "%s", errors[i]);
		pmcshim_recorder_fail(&err);
		if (i)
			pmcshim_complain(errors[i]);
	}
}

static int configure(struct pmcshim_region_settings *settings, struct pmcshim_error *err)
{
	const char *directory = secure_getenv("PAPI_OUTPUT_DIRECTORY");
	static struct papi_region_events events;
	bool json;
	int ret;

	settings->variable = "PAPI_EVENTS";
	settings->to_multiplex = PAPI_TO_MULTIPLEX;
	settings->echo = papi_variable_is_set("PAPI_REPORT");
	settings->report = pmcshim_pattern_in(directory && *directory ? directory : ".",
					      "papi_hl_output/rank_%r.json");
	if (papi_need_library() || !settings->report)
		return pmcshim_no_memory(err);
	ret = pmcshim_settings_switch(JSON_VARIABLE, &json, err) ?:
	      papi_region_events_choose(&events, false, err);
	note_errors(events.errors);
	settings->events = events.list;
	settings->flags = events.flags;
	return ret;
}

static COLD int translate(int ret)
{
	const struct pmcshim_error *err;

	if (ret > 0)
		return !(ret & ~PMCSHIM_SCALED) ? PAPI_OK :
		       papi_errorf(PAPI_ECLOST, "the region's status is '%s'",
				   pmcshim_status_name(ret));
	err = pmcshim_last_error();
	/* Unlike papi_error_from(), this keeps the advice that names PAPI_MULTIPLEX. */
	errno = -err->code;
	return papi_errorf(papi_code_for(err), "%s", err->message);
}

static __attribute__((constructor(102))) void take_over_regions(void)
{
	pmcshim_region_configure = configure;
	pmcshim_region_translate = translate;
}

static int read_region(const char *name)
{
	int ret = pmcshim_region_mark(name);

	return !ret ? PAPI_OK : translate(ret);
}

static int stop_regions(void)
{
	int ret = pmcshim_region_release();

	if (ret < 0)
		return papi_errorf(PAPI_EISRUN, "%s", pmcshim_last_error()->message);
	return ret ? PAPI_OK : papi_errorf(PAPI_ENOEVNT, "this thread's regions hold no counters");
}

static int begin_first(const char *name);

/*
 * A jump through these costs no more than a direct one, so only those who ask for PAPI's JSON pay
 * for it. They change once, before any region has begun.
 */
static struct {
	int (*begin)(const char *name);
	int (*end)(const char *name);
	int (*read)(const char *name);
	int (*stop)(void);
} calls = { begin_first, pmcshim_region_end, read_region, stop_regions };

/* Not at load time: a program may set the variable itself. configure() refuses a bad value. */
static void choose_calls(void)
{
	bool json;

	pmcshim_settings_switch(JSON_VARIABLE, &json, NULL);
	if (json) {
		calls.end = papi_log_end;
		calls.read = papi_log_read;
		calls.stop = papi_log_stop;
	}
	/* Last, since other threads then no longer wait for this. */
	__atomic_store_n(&calls.begin, json ? papi_log_begin : pmcshim_region_begin, __ATOMIC_RELEASE);
}

static int begin_first(const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, choose_calls);
	return calls.begin(name);
}

int PAPI_hl_region_begin(const char *name)
{
	return calls.begin(name);
}

int PAPI_hl_region_end(const char *name)
{
	return calls.end(name);
}

int PAPI_hl_read(const char *name)
{
	return calls.read(name);
}

int PAPI_hl_stop(void)
{
	return calls.stop();
}
