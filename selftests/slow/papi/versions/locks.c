// SPDX-License-Identifier: MIT
/* For EZTrace, which reads its counters at each call of a mutex: a loop between each two. */
#include <pthread.h>

#include "counting.h"

int main(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	for (int i = 0; i < 3; i++) {
		pthread_mutex_lock(&mutex);
		run_loop(1000000);
		pthread_mutex_unlock(&mutex);
	}
	return 0;
}
