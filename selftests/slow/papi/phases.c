// SPDX-License-Identifier: MIT
/*
 * Regions of known length, for either library: repeated, nested, read midway, and in a thread.
 * With "shutdown" or "daemon" it ends with that call. With "fork" it also does what real PAPI
 * cannot report: it forks inside a region, and leaves that one open.
 */
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(int result)
{
	if (result != PAPI_OK)
		exit(-result);
}

/* Each unit is 100,000 branches, and twice as many instructions. */
static void work(unsigned long units)
{
	unsigned long rounds = units * 100000;

	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

static void phase(const char *name, unsigned long units)
{
	check(PAPI_hl_region_begin(name));
	work(units);
	check(PAPI_hl_region_end(name));
}

static void *in_thread(void *unused)
{
	phase("step", 4);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	check(PAPI_hl_region_begin("solve"));
	for (int step = 1; step <= 3; step++)
		phase("step", step);
	check(PAPI_hl_region_end("solve"));

	check(PAPI_hl_region_begin("write"));
	for (int i = 0; i < 2; i++) {
		work(1);
		check(PAPI_hl_read("write"));
	}
	work(1);
	check(PAPI_hl_region_end("write"));

	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		return 100;
	if (argc == 1)
		return -PAPI_hl_stop();
	if (!strcmp(argv[1], "daemon"))
		return daemon(1, 1);
	if (!strcmp(argv[1], "shutdown")) {
		PAPI_shutdown();
		return 0;
	}
	check(PAPI_hl_region_begin("open"));
	if (!fork())
		phase("child", 5);
	wait(NULL);
	return chdir("/");
}
