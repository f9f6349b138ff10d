// SPDX-License-Identifier: MIT
/* Recordings with known content, through the writer, the reader and the report's arithmetic. */
#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "harness.h"
#undef ARRAY_SIZE
#include "../../slow/fuzz/report.h"
#include "cmd/report/spans.h"
#include "perfdata/writer.h"
#include "util/memory.h"

#define LOAD_HIT	(1ULL | 1ULL << 17)
#define LOAD_MISS(latency) (LOAD_HIT | 1ULL << 7 | (uint64_t)(latency) << 32)
#define STORE_MISS	(2ULL | 1ULL << 7 | 1ULL << 17 | 5000ULL << 32)
#define PAGE_WALK	(3ULL << 2)

FIXTURE(file) {
	int fd;
	uint64_t period;	/* of the next samples */
	struct writer writer;
	struct pmcshim_sampler_stats stats;
	struct report_request request;
	struct profile profile;
	struct pmcshim_error err;
};

FIXTURE_SETUP(file)
{
	const struct pmcshim_sampler_info info = {
		.event = "ibs_op//", .mode = PMCSHIM_BY_IBS_OPS, .modes = PMCSHIM_MODE_USER,
		.period = 4096, .content = PMCSHIM_SAMPLER_CALLCHAIN, .has_address = true,
		.frequency = 4000,
	};

	self->period = info.period;
	self->fd = memfd_create("recording", MFD_CLOEXEC);
	writer_open(&self->writer, self->fd, &info);
}

FIXTURE_TEARDOWN(file)
{
	profile_free(&self->profile);
	close(self->fd);
}

static void add_sample(FIXTURE_DATA(file) * self, uint32_t pid, uint64_t time, uint64_t ip,
		       uint64_t data3)
{
	static const uint64_t frames[] = { 0x1008, 0x2008 };
	struct pmcshim_ibs ibs;

	pmcshim_ibs_init(&ibs, PMCSHIM_IBS_UNIT_OP, 0x10, 4, 0x1f);
	ibs.regs[3] = 3;
	ibs.regs[4] = data3;
	ibs.regs[5] = 0x100000 + 8 * self->stats.taken;
	self->stats.delivered = ++self->stats.taken;
	writer_add(&self->writer, &(struct pmcshim_entry){
		.type = PMCSHIM_ENTRY_SAMPLE, .pid = pid, .tid = pid, .time = time,
		.sample = { ip, self->period, &ibs, frames, 2, .address = data3 & 3 ? ibs.regs[5] : 0 },
	}, NULL);
}

static void add_map(FIXTURE_DATA(file) * self, uint32_t pid, uint64_t time, const char *path)
{
	writer_add(&self->writer, &(struct pmcshim_entry){
		.type = PMCSHIM_ENTRY_MMAP, .pid = pid, .tid = pid, .time = time,
		.map = { 0x1000, 0x2000, .prot = 5, .path = path },
	}, NULL);
}

static void add_fork(FIXTURE_DATA(file) * self, uint32_t pid, uint64_t time, uint32_t parent)
{
	writer_add(&self->writer, &(struct pmcshim_entry){
		.type = PMCSHIM_ENTRY_FORK, .pid = pid, .tid = pid, .time = time,
		.task = { parent, parent },
	}, NULL);
}

static void add_exec(FIXTURE_DATA(file) * self, uint32_t pid, uint64_t time, const char *name)
{
	writer_add(&self->writer, &(struct pmcshim_entry){
		.type = PMCSHIM_ENTRY_COMM, .flags = PMCSHIM_ENTRY_EXEC, .pid = pid, .tid = pid,
		.time = time, .comm.name = name,
	}, NULL);
}

static void end_file(FIXTURE_DATA(file) * self)
{
	writer_close(&self->writer, &self->stats, ENDING_COMPLETE, (char *[]){ "test", NULL });
}

static int read_back(FIXTURE_DATA(file) * self, const char *sort)
{
	profile_free(&self->profile);
	self->request.sort = sort;
	return profile_read(&self->profile, &self->request, self->fd, &self->err);
}

/* With the keys "object,command". */
static uint64_t samples_in(const FIXTURE_DATA(file) * self, const char *path, const char *command)
{
	for (struct row **row = self->profile.rows.sorted; *row; row++) {
		const union value *key = dict_key(*row, NULL);

		if (!strcmp(key[0].object ? key[0].object->path : "", path) &&
		    !strcmp(key[1].text ?: "", command))
			return (*row)->samples;
	}
	return 0;
}

TEST_F(file, latencies_are_over_load_misses_only)
{
	const struct row *row;

	for (int i = 0; i < 200; i++) {
		add_sample(self, 1, 1, 0x1000, LOAD_MISS(1 + i * 77 % 200) | (i < 30 ? PAGE_WALK : 0));
		for (int hit = 0; hit < 3; hit++)
			add_sample(self, 1, 1, 0x1000, LOAD_HIT | 9000ULL << 32);
		add_sample(self, 1, 1, 0x1000, STORE_MISS);
		add_sample(self, 1, 1, 0x1000, 0);
	}
	end_file(self);

	ASSERT_EQ(0, read_back(self, "symbol"));
	row = self->profile.rows.sorted[0];
	EXPECT_EQ(1200, row->samples);
	EXPECT_EQ(800, row->loads);
	EXPECT_EQ(200, row->stores);
	EXPECT_EQ(200, row->misses);
	EXPECT_EQ(4096ULL * 200 * 201 / 2, (uint64_t)row->weighted.latency);
	EXPECT_EQ(100, row->p50);
	EXPECT_EQ(198, row->p99);
	EXPECT_EQ(30, row->tlb_misses);
	EXPECT_EQ(30, row->page_walks);
	EXPECT_EQ(SOURCE_DRAM, row->source);

	/* The addresses rise by 8 bytes a sample, over 9,600 bytes. */
	ASSERT_EQ(0, read_back(self, "page"));
	EXPECT_EQ(3, self->profile.rows.all.count);
	EXPECT_EQ(200, self->profile.rows.left_out);
	ASSERT_EQ(0, read_back(self, "cacheline"));
	EXPECT_EQ(150, self->profile.rows.all.count);
}

/* The report in @format, with each run of spaces and line ends as one space. */
static char *printed(FIXTURE_DATA(file) * self, enum format format)
{
	char *text, *end;
	size_t size;
	struct output out = { .file = open_memstream(&text, &size) };

	self->request = (struct report_request){ .format = format, .out = &out, .limit = 1 };
	profile_print(&self->profile);
	fclose(out.file);
	self->request.out = NULL;
	end = text;
	for (const char *at = text; *at; at++)
		if (!strchr("\n ", *at) || !strchr("\n ", at[1]))
			*end++ = *at == '\n' ? ' ' : *at;
	*end = '\0';
	return text;
}

/* One slow miss that stands for 3 periods, one quick miss for 1, and four hits for 1 each. */
TEST_F(file, rates_are_weighted_by_period)
{
	char *text;

	add_sample(self, 1, 1, 0x1000, LOAD_MISS(100));
	for (int hit = 0; hit < 4; hit++)
		add_sample(self, 1, 1, 0x1000, LOAD_HIT);
	self->period *= 3;
	add_sample(self, 1, 1, 0x1000, LOAD_MISS(300));
	end_file(self);
	ASSERT_EQ(0, read_back(self, NULL));

	text = printed(self, FORMAT_TABLE);
	EXPECT_NE(NULL, strstr(text, "of which 2 missed L1 (50.0%)"));
	EXPECT_NE(NULL, strstr(text, "mean 250.0, p50 300"));
	free(text);
}

/* Both commands have four samples, but the second has three times the events. */
TEST_F(file, folded_stacks_are_weighted_by_period)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	add_exec(self, 1, 1, "few");
	add_exec(self, 2, 1, "many");
	for (int i = 0; i < 8; i++) {
		self->period = i < 4 ? 4096 : 3 * 4096;
		add_sample(self, 1 + i / 4, 2, 0x1000, 0);
	}
	end_file(self);
	self->request.folded = true;
	ASSERT_EQ(0, read_back(self, NULL));

	folded_print(&self->profile.folded, file);
	fclose(file);
	EXPECT_NE(NULL, strstr(text, " 2\nmany;"));
	EXPECT_STREQ(" 6\n", strrchr(text, ' '));
	free(text);
}

TEST_F(file, the_histogram_has_the_misses_by_powers_of_two)
{
	static const unsigned int latencies[] = { 16, 31, 32, 128, 200, 200, 255, 0 };
	char *text;

	for (size_t i = 0; i < ARRAY_SIZE(latencies); i++)
		add_sample(self, 1, 1, 0x1000, LOAD_MISS(latencies[i]));
	add_sample(self, 1, 1, 0x1000, LOAD_HIT | 9000ULL << 32);
	add_sample(self, 1, 1, 0x1000, STORE_MISS);
	end_file(self);
	ASSERT_EQ(0, read_back(self, NULL));

	text = printed(self, FORMAT_TABLE);
	EXPECT_STREQ("cycles to misses 16 31 2 #################### 32 63 1 ########## 64 127 0 128 255 4 ########################################",
		     strstr(text, "cycles to") ?: text);
	free(text);
	text = printed(self, FORMAT_JSON);
	EXPECT_NE(NULL, strstr(text, "\"histogram\": [ { \"from\": 16, \"to\": 31, \"misses\": 2 },"));
	EXPECT_NE(NULL, strstr(text, "{ \"from\": 128, \"to\": 255, \"misses\": 4 } ]"));
	free(text);
}

TEST_F(file, task_records_count_by_their_time_not_their_place)
{
	static const struct {
		uint32_t pid;
		uint64_t time;
		int samples;
	} bursts[] = {
		{ 1, 25, 1 }, { 1, 45, 2 }, { 2, 45, 4 }, { 2, 55, 8 }, { 2, 65, 16 }, { 2, 75, 32 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bursts); i++)
		for (int n = 0; n < bursts[i].samples; n++)
			add_sample(self, bursts[i].pid, bursts[i].time, 0x1800, 0);
	add_fork(self, 2, 70, 1);	/* the pid is used again */
	add_map(self, 2, 60, "[third]");
	add_exec(self, 2, 50, "child");
	add_map(self, 1, 40, "[second]");
	add_fork(self, 2, 30, 1);
	add_map(self, 1, 20, "[first]");
	add_exec(self, 1, 10, "parent");
	end_file(self);

	ASSERT_EQ(0, read_back(self, "object,command"));
	EXPECT_EQ(1 + 4, samples_in(self, "[first]", "parent"));
	EXPECT_EQ(2 + 32, samples_in(self, "[second]", "parent"));
	EXPECT_EQ(8, samples_in(self, "", "child"));
	EXPECT_EQ(16, samples_in(self, "[third]", "child"));
}

TEST_F(file, repeated_mappings_take_no_memory)
{
	const uint64_t step = 100000000;

	add_exec(self, 1, 1, "parent");
	for (uint64_t i = 1; i <= 30000; i++) {
		add_sample(self, 1, i * step + 1, 0x1800, 0);
		add_map(self, 1, i * step, (i - 1) / 10000 == 1 ? "[second]" : "[first]");
	}
	end_file(self);

	ASSERT_EQ(0, read_back(self, "object,command"));
	EXPECT_EQ(20000, samples_in(self, "[first]", "parent"));
	EXPECT_EQ(10000, samples_in(self, "[second]", "parent"));
	EXPECT_LT(self->profile.tasks.room, 1000);
}

TEST_F(file, a_failed_write_keeps_the_whole_records)
{
	struct rlimit limit = { 5000, RLIM_INFINITY }, old;
	uint64_t start, size;

	writer_flush(&self->writer, &self->stats);
	start = self->writer.size;
	add_sample(self, 1, 1, 0x1000, LOAD_HIT);
	writer_flush(&self->writer, &self->stats);
	size = self->writer.size - start;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	limit.rlim_max = old.rlim_max;
	setrlimit(RLIMIT_FSIZE, &limit);
	for (int i = 0; i < 100; i++)
		add_sample(self, 1, 1, 0x1000, LOAD_HIT);
	end_file(self);
	setrlimit(RLIMIT_FSIZE, &old);

	EXPECT_EQ(EFBIG, self->writer.error);
	ASSERT_EQ(0, read_back(self, NULL));
	EXPECT_TRUE(self->profile.recording.cut_short);
	EXPECT_EQ((5000 - start) / size, self->profile.samples);
}

TEST_F(file, a_later_format_is_refused_by_name)
{
	self->writer.events[0].summary.version = SUMMARY_VERSION + 1;
	end_file(self);
	EXPECT_EQ(-ENOTSUP, read_back(self, NULL));
	EXPECT_NE(NULL, strstr(self->err.message, "version 3"));
}

static size_t small_recording(FIXTURE_DATA(file) * self, unsigned char *bytes, size_t room)
{
	add_exec(self, 1, 1, "parent");
	add_map(self, 1, 2, "/usr/bin/example");
	add_fork(self, 2, 3, 1);
	add_map(self, 2, 4, "//anon");
	/* A block that the child inherits and the parent frees. Its one frame follows it. */
	writer_add_heap(&self->writer, (struct heap_event[]){ { 2, 0x100000, 2048, 1, 1 }, { .time = 0x1008 } });
	writer_add_heap(&self->writer, &(struct heap_event){ 9, 0x100000, 0, 1, 0 });
	for (int i = 0; i < 8; i++)
		add_sample(self, 1 + i % 2, 5 + i, 0x1000 + i, i % 2 ? LOAD_MISS(50 * i) : LOAD_HIT);
	self->stats.lost = 3;
	end_file(self);
	return pread(self->fd, bytes, room, 0);
}

TEST_F(file, every_prefix_gives_an_error_or_its_whole_records)
{
	unsigned char bytes[4096];
	size_t size = small_recording(self, bytes, sizeof(bytes));
	long before = -1, steps = 0;

	for (size_t length = 0; length <= size; length++) {
		long samples = report_on_bytes(bytes, length, length);

		if (length < self->writer.header.data.offset) {
			ASSERT_EQ(-EBADMSG, samples);
			continue;
		}
		ASSERT_GE(samples, before);
		ASSERT_GE(samples, 0);
		steps += samples > before;
		before = samples;
	}
	EXPECT_EQ(8, before);
	EXPECT_EQ(9, steps);
}

TEST_F(file, damage_is_an_error_and_never_a_crash)
{
	static const uint64_t extremes[] = { 0, 1, 7, 8, 0xffff, 1ULL << 32, 1ULL << 61, ~0ULL };
	unsigned char bytes[4096], copy[4096];
	size_t size = small_recording(self, bytes, sizeof(bytes));
	int refused = 0, read = 0;

	srand48(4);
	for (int round = 0; round < 4000; round++) {
		memcpy(copy, bytes, size);
		for (long n = 1 + lrand48() % 6; n; n--) {
			size_t at = lrand48() % (size - 8);

			if (lrand48() % 2)
				copy[at] ^= 1 << lrand48() % 8;
			else
				memcpy(copy + (at & ~1UL), &extremes[lrand48() % 8],
				       2 << lrand48() % 3);
		}
		++*(report_on_bytes(copy, size, round) < 0 ? &refused : &read);
	}
	EXPECT_GT(refused, 400);
	EXPECT_GT(read, 400);
}

TEST(spans_agree_with_a_linear_search)
{
	srand48(1);
	for (size_t n = 0; n < 60; n++) {
		struct span all[60], *items[60];
		struct spans spans;

		for (size_t i = 0; i < n; i++) {
			all[i] = (struct span){ lrand48() % 50, lrand48() % 50, i / 2 };
			items[i] = &all[i];
		}
		spans_build(&spans, items, n);
		for (uint64_t address = 0; address <= 50; address++) {
			uint64_t time = lrand48() % 32;
			struct span *expected = NULL;

			for (size_t i = 0; i < n && all[i].time <= time; i++)
				if (all[i].start <= address && address < all[i].end)
					expected = &all[i];
			ASSERT_EQ(expected, spans_find(&spans, address, time));
		}
		spans_free(&spans);
	}
}

TEST_HARNESS_MAIN
