// SPDX-License-Identifier: MIT
/*
 * Prints its second thread's id, and waits for a line on stdin. Then the first thread runs a
 * loop of 2,000,000 instructions, and the second one of 6,000,000.
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t start;

static void spin(unsigned long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

static void *second_thread(void *unused)
{
	printf("%d\n", gettid());
	fflush(stdout);
	pthread_barrier_wait(&start);
	spin(3000000);
	return unused;
}

int main(void)
{
	pthread_t thread;

	if (pthread_barrier_init(&start, NULL, 2) ||
	    pthread_create(&thread, NULL, second_thread, NULL) || getchar() != '\n')
		return 1;
	pthread_barrier_wait(&start);
	spin(1000000);
	return pthread_join(thread, NULL);
}
