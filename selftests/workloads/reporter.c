// SPDX-License-Identifier: MIT
/*
 * A program that does what its arguments say, in order, for selftests/unit/regions/files.sh.
 * A word that is no verb is the name of a region, which makes a page fault for each of PAGES.
 */
#include <dlfcn.h>
#include <err.h>
#include <papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pmcshim-highlevel.h>

#define PAGES	100

static int (*begin)(const char *name) = pmcshim_region_begin;
static int (*end)(const char *name) = pmcshim_region_end;
static char **words;

static void *region(void *name)
{
	volatile char *memory = mmap(NULL, PAGES * 4096L, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				     -1, 0);

	begin(name);
	for (long i = 0; i < PAGES; i++)
		memory[i * 4096] = 1;
	end(name);
	return NULL;
}

static void use_papi(void)
{
	begin = PAPI_hl_region_begin;
	end = PAPI_hl_region_end;
}

static void leave_open(void)
{
	begin(*words++);
}

static void report(void)
{
	if (pmcshim_region_report())
		exit(1);
}

static void exec_self(void)
{
	execv("/proc/self/exe", words - 1);
	err(1, "exec");
}

static void become_daemon(void)
{
	if (daemon(0, 0))
		err(1, "daemon");
}

/* The child plays the next word, and ends before the parent goes on. */
static void child(void)
{
	if (!fork()) {
		region(*words);
		exit(0);
	}
	words++;
	wait(NULL);
}

/* Until the end of standard input, so that a test can let several processes go at once. */
static void hold(void)
{
	char byte;

	if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
		exit(1);
}

static void die(void)
{
	raise(SIGKILL);
}

/* The next word's region, in a thread that can open no counters. */
static void starved(void)
{
	struct rlimit limit;
	pthread_t thread;

	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max });
	pthread_create(&thread, NULL, region, *words++);
	pthread_join(thread, NULL);
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* From here on, the heap can grow by only a megabyte. */
static void limit_memory(void)
{
	PAPI_dmem_info_t info;
	rlim_t bytes;

	if (PAPI_get_dmem_info(&info))
		errx(1, "cannot find the size of the heap");
	bytes = (info.heap + 1024) * 1024;
	if (setrlimit(RLIMIT_DATA, &(struct rlimit){ bytes, bytes }))
		err(1, "setrlimit");
}

static void exit_now(int number)
{
	(void)number;
	exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do. */
}

static void report_until_signal(void)
{
	signal(SIGALRM, exit_now);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 5000 }, NULL);
	for (;;)
		report();
}

static pthread_barrier_t steps;

static void *use_plugin(void *plugin)
{
	((void (*)(void))dlsym(plugin, "plugin_count"))();
	pthread_barrier_wait(&steps);
	pthread_barrier_wait(&steps);
	return NULL;
}

/* A thread that has used a plugin ends after the plugin was closed. */
static void plugin(void)
{
	void *handle = dlopen("$ORIGIN/libcounting.so", RTLD_NOW | RTLD_DEEPBIND);
	pthread_t thread;

	if (!handle)
		errx(1, "%s", dlerror());
	pthread_barrier_init(&steps, NULL, 2);
	pthread_create(&thread, NULL, use_plugin, handle);
	pthread_barrier_wait(&steps);
	dlclose(handle);
	pthread_barrier_wait(&steps);
	pthread_join(thread, NULL);
}

static void close_descriptors(void)
{
	closefrom(3);
}

static const struct {
	const char *word;
	void (*play)(void);
} verbs[] = {
	{ "papi", use_papi }, { "open", leave_open }, { "report", report }, { "exec", exec_self },
	{ "daemon", become_daemon }, { "child", child }, { "hold", hold }, { "die", die },
	{ "starved", starved }, { "signal", report_until_signal }, { "plugin", plugin },
	{ "closefrom", close_descriptors }, { "limit", limit_memory },
};

int main(int argc, char **argv)
{
	for (words = argv + 1; words < argv + argc;) {
		size_t i = 0, n = sizeof(verbs) / sizeof(verbs[0]);
		char *word = *words++;

		while (i < n && strcmp(word, verbs[i].word) != 0)
			i++;
		if (i < n)
			verbs[i].play();
		else
			region(word);
	}
	return 0;
}
