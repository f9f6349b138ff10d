// SPDX-License-Identifier: MIT
/*
 * A program has the inline read of the header that it was compiled with. That of release 0.1.0
 * has no sign extension, and must stay exact while a counter wraps and perf reloads it.
 */
#include "../../data/released-0.1.0/pmcshim.h"

#include "harness.h"
#include "machine.h"

#define ROUNDS	1000

FIXTURE(released) {};

FIXTURE_SETUP(released)
{
}

FIXTURE_TEARDOWN_PARENT(released)
{
	EXPECT_NE(NULL, rig("clear multiplier late-nmi"));
}

static __attribute__((noinline)) int interval(struct pmcshim_set *set, uint64_t *count)
{
	uint64_t before = 0, after = 0, rounds = ROUNDS;
	int status = pmcshim_read(set, &before, 1);

	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc", "memory");
	status |= pmcshim_read(set, &after, 1);
	*count = after - before;
	return status;
}

/*
 * An interval is about a sixteenth of perf's longest period. The interrupt comes late, so that
 * reads fall between the wrap and the reload.
 */
TEST_F(released, inline_reads_are_exact_across_wraps)
{
	struct pmcshim_options options = { sizeof(options), .backend = PMCSHIM_BACKEND_MODULE };
	struct pmcshim_ioc_info info;
	unsigned int shift, exact = 0;
	uint64_t count, least = UINT64_MAX;
	struct pmcshim_set *set;

	ASSERT_EQ(0, module_info(&info));
	if (info.cores[0].vendor == PMCSHIM_VENDOR_AMD && kernel_is_before(5, 19))
		SKIP(return, "perf does not use AMD's status register, so such a wrap is flagged");
	shift = (info.cores[0].features & PMCSHIM_FEATURE_FULL_WRITES ? 47 : 31) - 4 - 11;
	ASSERT_EQ(0, pmcshim_open(&set, "instructions:u", &options, NULL));
	ASSERT_EQ(1, pmcshim_uses_rdpmc(set));
	/* Only with a short period may a counter wrap on silicon: a timer restarts the others. */
	ASSERT_NE(NULL, rig("set multiplier=%llu late-nmi=%d", 1ULL << shift, shift < 20 ? 3000 : 1));
	for (int i = 0; i < 400; i++) {
		ASSERT_EQ(0, interval(set, &count));
		count >>= shift;
		ASSERT_LE(2 * ROUNDS, count);
		ASSERT_GT(2 * ROUNDS + 600, count);
		exact = count < least ? 1 : exact + (count == least);
		least = count < least ? count : least;
	}
	EXPECT_GT(2 * ROUNDS + 20, least);
	EXPECT_LT(100, exact);
}

TEST_HARNESS_MAIN
