// SPDX-License-Identifier: MIT
/* pmcread's output formats, judged by jansson and the C library; and its arithmetic. */
#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "harness.h"

#include "measure/statistics.h"
#include "util/memory.h"
#include "util/options.h"
#include "util/table.h"
#include "util/text.h"

#define RANDOM_STRINGS	3000

struct capture {
	struct output out;
	char *text;
	size_t size;
};

static FILE *begin(struct capture *capture)
{
	*capture = (struct capture){};
	capture->out.file = open_memstream(&capture->text, &capture->size);
	return capture->out.file;
}

static char *end(struct capture *capture)
{
	fclose(capture->out.file);
	return capture->text;
}

/* Pieces of good and bad UTF-8, so that random strings meet the boundaries. */
static void random_text(char text[64], unsigned int *seed)
{
	static const char *const pieces[] = {
		"a", "\"", "\\", ",", "\n", "\r", "\x1b", "\x7f", "'", "=", "\xc2", "\x9b", "\x80",
		"\xbf", "\xc0", "\xe0", "\xa0", "\xed", "\xf0", "\x90", "\xf4", "\x8f", "\xff",
		"\xc3\xa9", "\xe2\x80\xae", "\xf0\x9f\x98\x80",
	};

	*text = '\0';
	for (int n = rand_r(seed) % 8; n > 0; n--)
		text = stpcpy(text, pieces[rand_r(seed) % ARRAY_SIZE(pieces)]);
}

TEST(json_takes_any_bytes)
{
	unsigned int seed = 1, valid = 0;

	for (int i = 0; i < RANDOM_STRINGS; i++) {
		struct capture capture;
		struct json json = { .file = begin(&capture), .one_line = i % 2 };
		json_t *parsed, *original;
		char text[64];

		random_text(text, &seed);
		json_map(&json, NULL);
		json_text(&json, "text", text);
		json_end(&json);
		parsed = json_loads(end(&capture), 0, NULL);
		ASSERT_NE(NULL, parsed) TH_LOG("%s", capture.text);
		EXPECT_EQ(NULL, strpbrk(capture.text, "\x1b\x7f\r"));

		/* jansson takes only valid UTF-8, and that must come back unchanged. */
		original = json_pack("s", text);
		if (original) {
			valid++;
			EXPECT_TRUE(json_equal(original, json_object_get(parsed, "text")));
		}
		json_decref(original);
		json_decref(parsed);
		free(capture.text);
	}
	EXPECT_GT(valid, RANDOM_STRINGS / 10);
}

TEST(json_numbers)
{
	struct capture capture;
	struct json json = { .file = begin(&capture), .one_line = true };

	json_list(&json, NULL);
	json_u64(&json, NULL, UINT64_MAX);
	json_i64(&json, NULL, INT64_MIN);
	json_double(&json, NULL, 0.25);
	json_double(&json, NULL, NAN);
	json_double(&json, NULL, INFINITY);
	json_map(&json, NULL);
	json_end(&json);
	json_end(&json);
	EXPECT_STREQ("[18446744073709551615, -9223372036854775808, 0.25, null, null, {}]\n",
		     end(&capture));
	free(capture.text);
}

TEST(terminal_text_is_printable)
{
	unsigned int seed = 2;

	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		SKIP(return, "no C.UTF-8 locale to judge with");
	for (int i = 0; i < RANDOM_STRINGS; i++) {
		struct capture capture;
		wchar_t wide[512];
		char text[64];
		size_t width;

		random_text(text, &seed);
		width = pmcshim_text_width(text);
		pmcshim_text_put(begin(&capture), text);
		ASSERT_NE((size_t)-1, mbstowcs(wide, end(&capture), ARRAY_SIZE(wide)));
		for (const wchar_t *c = wide; *c; c++)
			EXPECT_FALSE(iswcntrl(*c));
		/* An unassigned character has no width to compare. */
		if (wcswidth(wide, ARRAY_SIZE(wide)) >= 0)
			EXPECT_EQ((int)width, wcswidth(wide, ARRAY_SIZE(wide)));
		EXPECT_EQ(NULL, wcschr(wide, 0x202e));
		free(capture.text);
	}
}

TEST(commands_are_quoted)
{
	struct capture capture;

	text_put_command(begin(&capture), (char *[]){ "ls", "-l", "", "it's", "a b\x1b", NULL });
	EXPECT_STREQ("ls -l '' 'it'\\''s' 'a b\\x1b'", end(&capture));
	free(capture.text);
}

static char *print_sample(struct capture *capture, enum format format)
{
	static const struct column columns[] = {
		{ "name", "name", 0 },
		{ "empty", "empty", COLUMN_SPARSE },
		{ "value", "value", COLUMN_RIGHT },
	};
	static const char *const names[] = { "a,\"b\"", "=1+1", "two\nlines\xff" };
	struct table *table = table_new(columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		table_text(table, names[i]);
		table_null(table);
		if (i == 0)
			table_u64(table, UINT64_MAX);
		else if (i == 1)
			table_double(table, -1.5, 2);
		else
			table_null(table);
	}
	begin(capture);
	table_print(table, &capture->out, format);
	table_free(table);
	return end(capture);
}

TEST(csv)
{
	struct capture capture;

	print_sample(&capture, FORMAT_CSV);
	EXPECT_STREQ("name,empty,value\r\n"
		     "\"a,\"\"b\"\"\",,18446744073709551615\r\n"
		     "'=1+1,,-1.50\r\n"
		     "\"two\nlines\\xff\",,\r\n", capture.text);
	free(capture.text);
}

TEST(table)
{
	struct capture capture;

	print_sample(&capture, FORMAT_TABLE);
	EXPECT_STREQ("name                                   value\n"
		     "a,\"b\"             18,446,744,073,709,551,615\n"
		     "=1+1                                   -1.50\n"
		     "two\\x0alines\\xff\n", capture.text);
	free(capture.text);
}

TEST(a_continued_table_keeps_its_heading_in_line)
{
	static const struct column columns[] = {
		{ NULL, "ratio", COLUMN_RIGHT | COLUMN_SPARSE },
		{ NULL, "mode", 0 },
	};
	struct table *table = table_new(columns, ARRAY_SIZE(columns));
	const double ratios[] = { NAN, 0.5, 1.5 };
	struct capture capture;

	begin(&capture);
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++) {
		table_double(table, ratios[i], 1);
		table_text(table, "user");
		table_print(table, &capture.out, FORMAT_TABLE);
		table_continue(table);
	}
	table_free(table);
	EXPECT_STREQ("mode\nuser\nratio  mode\n  0.5  user\n  1.5  user\n", end(&capture));
	free(capture.text);
}

TEST(sizes_have_a_unit_that_fits)
{
	char buffer[TEXT_SIZE_LENGTH];

	EXPECT_STREQ("999 bytes", text_size(buffer, 999));
	EXPECT_STREQ("1.0 kB", text_size(buffer, 1000));
	EXPECT_STREQ("999.9 kB", text_size(buffer, 999949));
	EXPECT_STREQ("1.0 MB", text_size(buffer, 999951));
	EXPECT_STREQ("18.4 EB", text_size(buffer, UINT64_MAX));
}

TEST(numbers_are_strict)
{
	static const char *const bad[] = {
		"", " 1", "1 ", "+1", "-1", "1.0", "1e3", "0x", "0x0x1", "1k", "18446744073709551616",
	};
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_STRNE(bad[i], parse_number(bad[i], &value) ? bad[i] : "refused");
	EXPECT_TRUE(parse_number("010", &value) && value == 10);
	EXPECT_TRUE(parse_number("0x1f", &value) && value == 31);
	EXPECT_TRUE(parse_number("18446744073709551615", &value) && value == UINT64_MAX);
}

/* The sum overflows 64 bits, and the spread is far below a double's precision there. */
TEST(mean_and_spread_of_large_counts)
{
	const uint64_t base = 1ULL << 62;
	struct tally tally = {};

	for (int i = 0; i < 5; i++)
		tally_add(&tally, &(struct pmcshim_value){ .value = base + 1000ULL * i });
	EXPECT_EQ(base + 2000, tally_value(&tally));
	EXPECT_EQ(base, tally.min);
	EXPECT_EQ(base + 4000, tally.max);
	EXPECT_EQ(1581, lround(tally_deviation(&tally)));	/* 1000 * sqrt(10 / 4) */
}

TEST(a_run_that_was_not_counted_is_not_a_zero)
{
	const struct pmcshim_value missed = { .time_enabled = 30, .flags = PMCSHIM_NOT_COUNTED };
	struct tally tally = {};

	tally_add(&tally, &missed);
	EXPECT_EQ(PMCSHIM_NOT_COUNTED, tally_flags(&tally));
	tally_add(&tally, &(struct pmcshim_value){ 100, 100, 10, 10, 0, 0 });
	EXPECT_EQ(100, tally_value(&tally));
	EXPECT_EQ(PMCSHIM_SCALED, tally_flags(&tally));
	EXPECT_TRUE(tally_coverage(&tally) == 0.25);
}

TEST(an_interval_is_scaled_by_its_own_coverage)
{
	/* The estimate of the total falls here, from 1000 to 733. */
	const struct pmcshim_value first = { 1000, 100, 100, 10, PMCSHIM_SCALED, 0 };
	const struct pmcshim_value second = { 733, 110, 200, 30, PMCSHIM_SCALED, 0 };
	const struct pmcshim_value starved = { 1100, 110, 300, 30, PMCSHIM_SCALED, 0 };
	struct pmcshim_value delta = value_between(&first, &second);

	EXPECT_EQ(50, delta.value);
	EXPECT_EQ(PMCSHIM_SCALED, delta.flags);
	EXPECT_TRUE(value_between(&second, &starved).flags & PMCSHIM_NOT_COUNTED);
	/* A target that slept has a true count of 0. */
	delta = value_between(&second, &second);
	EXPECT_EQ(0, delta.value);
	EXPECT_EQ(0, delta.flags);
}

TEST_HARNESS_MAIN
