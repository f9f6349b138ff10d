// SPDX-License-Identifier: MIT
/*
 * Count the instructions and branches that qsort() takes for arrays of several sizes.
 *
 *	cc -O2 count.c $(pkg-config --cflags --libs pmcshim)
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pmcshim.h>

#define MOST	100000

static int compare(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

int main(void)
{
	static uint32_t numbers[MOST];
	struct pmcshim_error error;
	struct pmcshim_set *set;

	if (pmcshim_open(&set, "instructions:u,branches:u", NULL, &error))
		errx(1, "%s", error.message);
	printf("Counting with the %s back end, reading by %s\n",
	       pmcshim_backend(set) == PMCSHIM_BACKEND_MODULE ? "module" : "perf",
	       pmcshim_uses_rdpmc(set) ? "RDPMC" : "system call");
	printf("%10s %14s %14s\n", "sorted", "instructions", "branches");

	for (uint32_t n = 100; n <= MOST; n *= 10) {
		uint64_t before[2], after[2];
		int first, second;

		for (uint32_t i = 0; i < n; i++)
			numbers[i] = i * 2654435761U;

		first = pmcshim_read(set, before, 2);
		qsort(numbers, n, sizeof(numbers[0]), compare);
		second = pmcshim_read(set, after, 2);

		if (first < 0 || second < 0)
			errx(1, "cannot read: %s", strerror(first < 0 ? -first : -second));
		printf("%10" PRIu32 " %14" PRIu64 " %14" PRIu64 "  %s\n", n, after[0] - before[0],
		       after[1] - before[1], pmcshim_status_name(first | second));
	}
	pmcshim_close(set);
	return 0;
}
