// SPDX-License-Identifier: MIT
/* Streams that write to memory. */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "harness.h"

/* A forked child flushes the streams of threads that it lacks, and may have reused their stacks. */
TEST(a_flush_does_not_need_the_stack_that_opened_the_stream)
{
	struct pmcshim_buffer on_the_stack, kept;
	char *text;

	ASSERT_NE(NULL, pmcshim_buffer_open(&on_the_stack));
	fputs("pending", on_the_stack.file);
	kept = on_the_stack;
	explicit_bzero(&on_the_stack, sizeof(on_the_stack));
	ASSERT_EQ(0, fflush(NULL));
	text = pmcshim_buffer_close(&kept);
	ASSERT_NE(NULL, text);
	EXPECT_STREQ("pending", text);
	free(text);
}

TEST_HARNESS_MAIN
