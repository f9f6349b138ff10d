// SPDX-License-Identifier: MIT
/*
 * How a language runtime uses PAPI: the user names events, and two event sets with those events
 * take turns, one for the program (the mutator) and one for the garbage collector.
 *
 *	runtime [+PRESET | '#NATIVE_CODE']... [COLLECTIONS]
 *	runtime +PAPI_TOT_INS '#0x40000000' 1000
 *
 * After each set's first start, a switch makes no system call.
 */
#include <stdio.h>
#include <stdlib.h>

#include <papi.h>

#define MAX_EVENTS	8
#define HEAP_CELLS	4096

struct phase {
	int set;
	long long totals[MAX_EVENTS];
};

static struct phase mutator = { .set = PAPI_NULL }, collector = { .set = PAPI_NULL };
static int events[MAX_EVENTS], nr_events;
static volatile long heap[HEAP_CELLS];

static void check(int result, const char *what)
{
	if (result == PAPI_OK)
		return;
	PAPI_perror(what);
	exit(1);
}

static void refuse(const char *argument)
{
	fprintf(stderr, "bad argument '%s'\n", argument);
	fprintf(stderr,
		"usage: runtime [+PRESET | #NATIVE_CODE]... [COLLECTIONS], up to %d events\n",
		MAX_EVENTS);
	exit(2);
}

static long number(const char *argument, const char *digits, int base)
{
	char *end;
	long value = strtol(digits, &end, base);

	if (end == digits || *end || value < 0 || value > (long)UINT_MAX)
		refuse(argument);
	return value;
}

static void add_event(const char *argument)
{
	int code;

	if (nr_events == MAX_EVENTS)
		refuse(argument);
	if (*argument == '+')
		check(PAPI_event_name_to_code(argument + 1, &code), argument);
	else
		code = (int)number(argument, argument + 1, 16);
	check(PAPI_add_event(mutator.set, code), argument);
	check(PAPI_add_event(collector.set, code), argument);
	events[nr_events++] = code;
}

static void run(struct phase *phase, void (*work)(void))
{
	check(PAPI_start(phase->set), "PAPI_start");
	work();
	check(PAPI_accum(phase->set, phase->totals), "PAPI_accum");
	check(PAPI_stop(phase->set, NULL), "PAPI_stop");
}

static void mutate(void)
{
	for (int i = 0; i < HEAP_CELLS; i++)
		heap[i] = heap[i / 2] + i;
}

static void collect(void)
{
	for (int i = 0; i < HEAP_CELLS; i += 4)
		heap[i] = 0;
}

int main(int argc, char **argv)
{
	long collections = 100;

	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		check(PAPI_ENOINIT, "PAPI_library_init");
	check(PAPI_create_eventset(&mutator.set), "PAPI_create_eventset");
	check(PAPI_create_eventset(&collector.set), "PAPI_create_eventset");
	for (int i = 1; i < argc; i++) {
		if (*argv[i] == '+' || *argv[i] == '#')
			add_event(argv[i]);
		else
			collections = number(argv[i], argv[i], 10);
	}
	if (!nr_events)
		add_event("+PAPI_TOT_CYC");

	for (long i = 0; i < collections; i++) {
		run(&mutator, mutate);
		run(&collector, collect);
	}

	printf("%-32s %15s %15s\n", "event", "mutator", "collector");
	for (int i = 0; i < nr_events; i++) {
		char name[PAPI_MAX_STR_LEN];

		check(PAPI_event_code_to_name(events[i], name), "PAPI_event_code_to_name");
		printf("%-32s %15lld %15lld\n", name, mutator.totals[i], collector.totals[i]);
	}
	return 0;
}
