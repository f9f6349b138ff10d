// SPDX-License-Identifier: MIT
/* The main thread ends. The second then says so, and spins until it is killed. */
#include <pthread.h>
#include <stdio.h>

static pthread_t first;

static void *survivor(void *unused)
{
	pthread_join(first, NULL);
	puts("alone");
	fflush(stdout);
	asm volatile("1: jmp 1b");
	return unused;
}

int main(void)
{
	pthread_t second;

	first = pthread_self();
	if (pthread_create(&second, NULL, survivor, NULL))
		return 1;
	pthread_exit(NULL);
}
