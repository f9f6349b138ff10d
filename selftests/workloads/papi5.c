// SPDX-License-Identifier: MIT
/* A program in the style of PAPI 5, in the common part of C89 and C++. */
#include <stdio.h>

#include <papi.h>

static void loop(unsigned long rounds)
{
	__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}

int main(void)
{
	int events[2] = { PAPI_TOT_INS, PAPI_TOT_CYC };
	long_long values[2], total;
	float real_time, cpu_time, ipc;

	if (PAPI_num_counters() < 2 || PAPI_start_counters(events, 2) != PAPI_OK)
		goto fail;
	loop(500000);
	if (PAPI_read_counters(values, 2) != PAPI_OK)
		goto fail;
	loop(500000);
	if (PAPI_accum_counters(values, 2) != PAPI_OK)
		goto fail;
	printf("%lld\n", values[0]);
	if (PAPI_stop_counters(values, 2) != PAPI_OK ||
	    PAPI_ipc(&real_time, &cpu_time, &total, &ipc) != PAPI_OK)
		goto fail;
	return 0;
fail:
	PAPI_perror("papi5");
	return 1;
}
