// SPDX-License-Identifier: MIT
/*
 * short_lives ROUNDS DIRECTORY: the same loop of 2 * ROUNDS instructions in a forked child, a
 * thread, and libfirst.so and libsecond.so of DIRECTORY. All are gone before the program ends.
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned long rounds;

__attribute__((noinline)) void spin_in_child(unsigned long left)
{
	asm volatile("1: dec %0; jnz 1b # child" : "+r"(left) : : "cc");
}

void *spin_in_thread(void *unused)
{
	unsigned long left = rounds;

	asm volatile("1: dec %0; jnz 1b # thread" : "+r"(left) : : "cc");
	return unused;
}

static void visit(const char *directory, const char *name)
{
	void (*spin)(unsigned long count);
	char text[4096];
	void *plugin;

	snprintf(text, sizeof(text), "%s/lib%s.so", directory, name);
	plugin = dlopen(text, RTLD_NOW);
	snprintf(text, sizeof(text), "spin_in_%s", name);
	spin = plugin ? (void (*)(unsigned long))dlsym(plugin, text) : NULL;
	if (!spin)
		errx(1, "%s", dlerror());
	spin(rounds);
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pid_t child;

	if (argc != 3)
		errx(2, "usage: short_lives ROUNDS DIRECTORY");
	rounds = strtoul(argv[1], NULL, 0) ?: 1;

	child = fork();
	if (!child) {
		spin_in_child(rounds);
		_exit(0);
	}
	if (child < 0 || waitpid(child, NULL, 0) < 0)
		err(1, "fork");
	if (pthread_create(&thread, NULL, spin_in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	visit(argv[2], "first");
	visit(argv[2], "second");
	return 0;
}
