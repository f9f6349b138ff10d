// SPDX-License-Identifier: MIT
/* An open reuses a closed set's memory and compiled events, but never anything stale. */
#include <errno.h>
#include <sys/mman.h>

#include "counting.h"
#include "harness.h"

#define ROUNDS		100000ULL

BACKEND_FIXTURE(reopen);

TEST_F(reopen, after_the_program_has_taken_the_address)
{
	struct pmcshim_set *first = open_set(LOOP_EVENTS, &self->options);
	char *ours;

	ASSERT_NE(NULL, first);
	pmcshim_close(first);
	ours = mmap(first, 1, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	ASSERT_NE(MAP_FAILED, ours);
	*ours = 77;
	for (int i = 0; i < 3; i++) {
		pmcshim_close(self->set);
		self->set = open_set(LOOP_EVENTS, &self->options);
		ASSERT_NE(NULL, self->set);
		EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
		EXPECT_EQ(77, *ours);
	}
}

TEST_F(reopen, with_other_flags)
{
	self->set = open_set("instructions", &self->options);
	ASSERT_NE(NULL, self->set);
	if (!(pmcshim_event_modes(self->set, 0) & PMCSHIM_MODE_KERNEL))
		SKIP(return, "needs leave to count kernel mode");
	pmcshim_close(self->set);
	self->options.flags = PMCSHIM_OPEN_USER_DEFAULT;
	self->set = open_set("instructions", &self->options);
	ASSERT_NE(NULL, self->set);
	EXPECT_EQ(PMCSHIM_MODE_USER, pmcshim_event_modes(self->set, 0));
}

TEST_F(reopen, while_an_equal_set_outlives_the_cache)
{
	struct pmcshim_set *twin = open_set(LOOP_EVENTS, &self->options);

	self->set = open_set(LOOP_EVENTS, &self->options);
	ASSERT_TRUE(twin && self->set);
	pmcshim_close(twin);
	pmcshim_close(open_set("cycles:u", &self->options));
	EXPECT_STREQ("branches:u", pmcshim_event_name(self->set, 1));
	EXPECT_TRUE(loop_is_exact(self->set, ROUNDS));
}

TEST_F(reopen, with_another_search_path)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/reopen.json", getenv("TMPDIR") ?: "/tmp");
	file = fopen(path, "we");
	ASSERT_NE(NULL, file);
	fprintf(file, "[{\"EventName\": \"MY.OWN\", \"EventCode\": \"0xc0\", \"UMask\": \"0x00\"%s}]",
		access("/sys/devices/cpu_core", F_OK) ? "" : ", \"Unit\": \"cpu_core\"");
	fclose(file);
	setenv("PMCSHIM_EVENTS_PATH", path, 1);
	self->set = open_set("MY.OWN:u", &self->options);
	unlink(path);
	ASSERT_NE(NULL, self->set);
	pmcshim_close(self->set);
	unsetenv("PMCSHIM_EVENTS_PATH");
	EXPECT_EQ(-ENOENT, pmcshim_open(&self->set, "MY.OWN:u", &self->options, NULL));
}

TEST_HARNESS_MAIN
