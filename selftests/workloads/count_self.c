// SPDX-License-Identifier: MIT
/*
 * Prints how many more instructions 100,001 rounds of a loop take than one round, and
 * whether RDPMC read them. With "stay" it then keeps its set until it is killed.
 * This is also valid C99 and C++, to try the header in each.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <pmcshim.h>

static uint64_t fewest(struct pmcshim_set *set, uint64_t rounds)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 5; i++) {
		uint64_t before, after, left = rounds;

		if (pmcshim_read(set, &before, 1))
			return 0;
		__asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(left) : : "cc", "memory");
		if (pmcshim_read_ordered(set, &after, 1))
			return 0;
		if (after - before < best)
			best = after - before;
	}
	return best;
}

int main(int argc, char **argv)
{
	/* Through a pointer, so that both lengths run the very same code. */
	static uint64_t (*volatile measure)(struct pmcshim_set *, uint64_t) = fewest;
	struct pmcshim_error error;
	struct pmcshim_set *set;

	if (pmcshim_open(&set, "instructions:u", NULL, &error)) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	printf("%" PRIu64 " %d\n", measure(set, 100001) - measure(set, 1),
	       pmcshim_uses_rdpmc(set));
	if (argc > 1 && !strcmp(argv[1], "stay") && !fflush(stdout))
		pause();
	pmcshim_close(set);
	return 0;
}
