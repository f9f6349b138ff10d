// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "stress.h"

static __thread unsigned short state[3];

static unsigned long number_in(const char *variable, const char *otherwise)
{
	const char *text = getenv(variable) ?: otherwise;
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (end == text || *end)
		errx(1, "%s must be a whole number, not '%s'", variable, text);
	return number;
}

unsigned long stress_size(unsigned long full)
{
	return full * number_in("PMCSHIM_STRESS_PERCENT", "100") / 100 ?: 1;
}

void random_start(uint64_t stream)
{
	/* An odd multiplier spreads neighbouring streams over the generator's cycle. */
	const uint64_t seed = (number_in("PMCSHIM_SEED", "1") << 32 ^ stream) * 0x9e3779b97f4a7c15;

	for (int i = 0; i < 3; i++)
		state[i] = seed >> 16 * (i + 1);
}

uint64_t random_bits(void)
{
	const uint64_t high = (uint32_t)jrand48(state);

	return high << 32 ^ (uint32_t)jrand48(state) ^ high >> 16;
}

void *shared_memory(unsigned long size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map shared memory");
	return memory;
}
