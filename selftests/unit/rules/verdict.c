// SPDX-License-Identifier: MIT
/* Verdicts on encodings, and what the tables say of pairs of unit masks. */
#include "rules-fixture.h"
#include "rules/model.h"
#include "harness.h"

#define LISTED		{ PMCSHIM_VERDICT_LISTED, PMCSHIM_REASON_NONE }
#define UNLISTED	{ PMCSHIM_VERDICT_UNLISTED, PMCSHIM_REASON_NONE }
#define REFUSED(why)	{ PMCSHIM_VERDICT_REFUSED, PMCSHIM_REASON_##why }

#define SHANGHAI	"amd64_fam10h_shanghai"
#define BULLDOZER	"amd64_fam15h_interlagos"
#define ZEN3		"amd64_fam19h_zen3"
#define ZEN4		"amd64_fam19h_zen4"
#define ZEN5		"amd64_fam1ah_zen5"

/* A refusal that cannot be overridden leaves no counters. */
static const struct {
	const char *cpu;
	__u64 config, extra;
	struct {
		enum pmcshim_verdict verdict;
		enum pmcshim_reason reason;
	};
	__u64 counters;
} cases[] = {
	{ "nhm", 0x0110, 0, LISTED, 0xf },
	{ "nhm", 0x0510, 0, REFUSED(MASK_COMBINATION), 0xf },
	{ "wsm_dp", 0x01000fc7, 0, REFUSED(MASK_COMBINATION), 0xf },
	{ "nhm", 0x0010, 0, REFUSED(MASK_MISSING), 0xf },
	{ "snb", 0x1110, 0, UNLISTED, 0xf },
	{ "icx", 0x03c7, 0, LISTED, 0xff },
	{ "skx", 0x05c7, 0, LISTED, 0xf },
	{ "skx", 0x00c7, 0, REFUSED(MASK_MISSING), 0xf },

	{ "nhm", 0x0f40, 0, LISTED, 0x3 },
	{ "nhm", 0x0248, 0, UNLISTED, 0x3 },
	{ "wsm", 0x0160, 0, LISTED, 0x1 },
	{ "hsw", 0x0148, 0, LISTED, 0x4 },
	{ "icl", 0x0148, 0, LISTED, 0xf },
	{ "spr", 0x04a4, 0, LISTED, 0x1 },
	{ "spr", 0x0101, 0, UNLISTED, 0xf },
	{ "knl", 0x00c4, 0, LISTED, 0x3 },

	{ "skl", 0x00c0, 0, LISTED, 0xf | FIXED(0) },
	{ "skl", 0x0100, 0, LISTED, 0xf | FIXED(0) },
	{ "skl", 0x003c, 0, LISTED, 0xf | FIXED(1) },
	{ "skl", 0x0100003c, 0, LISTED, 0xf },
	{ "skl", 0x0300, 0, LISTED, FIXED(2) },
	{ "skl", 0x013c, 0, LISTED, 0xf },
	{ "skl", 0x01000300, 0, REFUSED(NO_COUNTER), 0 },
	{ "skl", 0x0400, 0, REFUSED(EVENT_ABSENT), 0 },
	{ "skl", 0x0000, 0, REFUSED(EVENT_ABSENT), 0 },
	{ "spr", 0x0400, 0, LISTED, 0xff | FIXED(3) },
	{ "spr", 0x8000, 0, REFUSED(EVENT_ABSENT), 0 },
	{ "lnl_skt", 0x0700, 0, LISTED, 0xff | FIXED(6) },
	{ "lnl_skt", 0x0073, 0, LISTED, 0xff | FIXED(4) },
	{ "lnl_skt", 0x019c, 0, LISTED, 0xff | FIXED(5) },
	{ "lnl_skt", 0x02c2, 0, LISTED, 0xff | FIXED(6) },
	{ "lnl_skt", 0x0400, 0, REFUSED(EVENT_ABSENT), 0 },

	/* Intel calls 0x013c CPU_CLK_UNHALTED.REF_TSC_P where it has the rate of fixed counter 2. */
	{ "icx", 0x0300, 0, LISTED, FIXED(2) },
	{ "glp", 0x0300, 0, LISTED, FIXED(2) },
	{ "tmt", 0x0300, 0, LISTED, 0xf | FIXED(2) },
	{ "spr", 0x0300, 0, LISTED, 0xff | FIXED(2) },
	{ "adl_grt", 0x0300, 0, LISTED, 0x3f | FIXED(2) },

	/* LBR_INSERTS */
	{ "snb", 0x20cc, 0, REFUSED(SAMPLING_ONLY), 0xf },
	{ "gnr", 0x20cc, 0, REFUSED(SAMPLING_ONLY), 0xff },
	{ "adl_grt", 0x01e4, 0, REFUSED(SAMPLING_ONLY), 0x3f },
	{ "lnl_lnc", 0x01e4, 0, REFUSED(SAMPLING_ONLY), 0x3ff },

	/* The constraints in Linux 7.3's driver */
	{ "nvl_cyc", 0x0479, 0, LISTED, 0xf },
	{ "nvl_cyc", 0x01df, 0, LISTED, 0xf },
	{ "nvl_cyc", 0x01b2, 0, LISTED, 0xf },
	{ "nvl_cyc", 0x7f20, 0, UNLISTED, 0xf },
	{ "nvl_arw", 0x0275, 0, LISTED, 0x2 },
	{ "lnl_lnc", 0x0479, 0, LISTED, 0x3ff },
	{ "lnl_lnc", 0x012a, 0x10001, LISTED, 0xf },
	{ "lnl_lnc", 0x0ca3, 0, UNLISTED, 0x4 },

	{ "skl", 0x0180010e, 0, LISTED, 0xf },
	{ "skl", 0x0080010e, 0, REFUSED(THRESHOLD), 0xf },
	{ "skl", 0x0004010e, 0, UNLISTED, 0xf },
	{ "skl", 0x040004a3, 0, LISTED, 0xf },
	{ "skl", 0x000004a3, 0, UNLISTED, 0xf },
	{ "hsw", 0x008002b1, 0, LISTED, 0xf },
	{ "slm", 0x00040105, 0, LISTED, 0x3 },
	{ "skl", 0x2000001c4ULL, 0, LISTED, 0x4 },
	{ "lnl_lnc", 0x030000002012ULL, 0, LISTED, 0x3ff },

	{ "skl", 0x01b7, 0x10001, LISTED, 0xf },
	{ "skl", 0x01b7, 0, REFUSED(EXTRA_MISSING), 0xf },
	{ "skl", 0x01b7, 0x00001, REFUSED(EXTRA_MISSING), 0xf },
	{ "skl", 0x01b7, 0x10000, REFUSED(EXTRA_MISSING), 0xf },
	{ "skl", 0x01b7, 0x11001, REFUSED(EXTRA_INVALID), 0 },
	{ "skl", 0x01b7, 0x10008, UNLISTED, 0xf },
	{ "skl", 0x00c4, 0x10001, REFUSED(EXTRA_INVALID), 0 },
	{ "bdw_de", 0x01b7, 0, REFUSED(EXTRA_MISSING), 0xf },
	{ "nhm", 0x01b7, 0x4001, LISTED, 0x4 },
	{ "nhm", 0x01b7, 0x00ff, REFUSED(EXTRA_MISSING), 0x4 },
	{ "nhm", 0x01bb, 0x4001, REFUSED(EXTRA_INVALID), 0 },
	{ "spr", 0x012a, 0x10001, LISTED, 0xf },
	{ "skl", 0x01c6, 0x11, LISTED, 0xf },
	{ "skl", 0x01c6, 0x400306, UNLISTED, 0xf },
	{ "skl", 0x01c6, 0x19, REFUSED(EXTRA_INVALID), 0 },
	{ "skl", 0x01c6, 0, REFUSED(EXTRA_MISSING), 0xf },
	{ "skl", 0x01cd, 0x20, REFUSED(SAMPLING_ONLY), 0 },

	{ ZEN3, 0x20000038fULL, 0, LISTED, 0x3f },
	{ ZEN3, 0x328f, 0, UNLISTED, 0x3f },
	{ ZEN3, 0x0503, 0, LISTED, 0x15 },
	{ ZEN3, 0xf000000ffULL, 0, REFUSED(EVENT_ABSENT), 0 },
	{ ZEN5, 0x4f03, 0, LISTED, 0x15 },
	{ ZEN5, 0x4003, 0, UNLISTED, 0x15 },
	{ SHANGHAI, 0x0303, 0, LISTED, 0xf },
	{ SHANGHAI, 0x4000001e0ULL, 0, UNLISTED, 0xf },
	{ BULLDOZER, 0x0076, 0, LISTED, 0x07 },
	{ BULLDOZER, 0x00c0, 0, LISTED, 0x3f },
	{ BULLDOZER, 0x0100, 0, LISTED, 0x38 },
	{ BULLDOZER, 0x1100, 0, LISTED, 0x08 },
	{ BULLDOZER, 0xff03, 0, LISTED, 0x08 },
	{ BULLDOZER, 0x0331, 0, REFUSED(MASK_COMBINATION), 0x07 },
	{ BULLDOZER, 0x01e0, 0, REFUSED(EVENT_ABSENT), 0 },
};

TEST(known_cases)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pmcshim_pmu pmu = cpu_named(cases[i].cpu);
		struct pmcshim_ruling r = rule(&pmu, cases[i].config, cases[i].extra);

		EXPECT_TRUE(r.verdict == cases[i].verdict && r.reason == cases[i].reason &&
			    r.need.counters == cases[i].counters)
			TH_LOG("%s %#llx, %#llx: verdict %d, reason %d, counters %#llx", cases[i].cpu,
			       cases[i].config, cases[i].extra, r.verdict, r.reason,
			       r.need.counters);
	}
}

TEST(pseudo_codes_become_selectors)
{
	static const __u64 selectors[] = { 0x00c0, 0x003c, 0x013c, 0, 0x0073, 0x019c, 0x02c2 };
	struct pmcshim_pmu pmu = cpu_named("lnl_skt");

	for (unsigned int i = 0; i < ARRAY_SIZE(selectors); i++)
		if (selectors[i])
			EXPECT_EQ(selectors[i], rule(&pmu, (i + 1) << 8, 0).need.config);
	pmu = cpu_named("spr");
	EXPECT_EQ(0x01a4, rule(&pmu, 0x0400, 0).need.config);
}

TEST(selector_allow_list)
{
	struct pmcshim_pmu pmu;

	for (unsigned int m = 0; pmcshim_pmu_example(&pmu, m); m++) {
		__u64 allowed = 0xff84ffff;

		if (pmu.core.vendor == PMCSHIM_VENDOR_AMD)
			allowed |= 0xfULL << 32;
		if (pmu.core.features & PMCSHIM_FEATURE_TSX)
			allowed |= 3ULL << 32;
		if (pmu.core.features & PMCSHIM_FEATURE_EQ)
			allowed |= 1ULL << 36;
		if (pmu.core.features & PMCSHIM_FEATURE_UMASK2)
			allowed |= 0xffULL << 40;

		for (unsigned int bit = 0; bit < 64; bit++) {
			struct pmcshim_ruling r = rule(&pmu, 0x010000c0 | 1ULL << bit, 0);

			ASSERT_EQ(!(allowed >> bit & 1), r.reason == PMCSHIM_REASON_SELECTOR_BITS);
			ASSERT_EQ(0, r.need.config & ~allowed);
			ASSERT_TRUE((allowed >> bit & 1) || (!r.overridable && !r.need.counters));
		}
	}
}

TEST(events_that_cpuid_marks_absent)
{
	struct pmcshim_pmu pmu = cpu_named("nhm");

	pmu.core.absent_events |= 1 << 6;
	EXPECT_EQ(PMCSHIM_REASON_ERRATUM, rule(&pmu, 0x00c5, 0).reason);
	EXPECT_NE(NULL, strstr(rule(&pmu, 0x00c5, 0).note, "AAJ80"));
	EXPECT_EQ(PMCSHIM_VERDICT_LISTED, rule(&pmu, 0x7f89, 0).verdict);

	pmu = cpu_named("skl");
	pmu.core.absent_events |= 1 << 1 | 1 << 4;
	EXPECT_EQ(PMCSHIM_VERDICT_UNLISTED, rule(&pmu, 0x412e, 0).verdict);
	pmu.core.features |= PMCSHIM_FEATURE_HYPERVISOR;
	EXPECT_EQ(PMCSHIM_REASON_EVENT_ABSENT, rule(&pmu, 0x412e, 0).reason);
	EXPECT_EQ(PMCSHIM_VERDICT_LISTED, rule(&pmu, 0x00c0, 0).verdict);
	EXPECT_EQ(FIXED(0), rule(&pmu, 0x00c0, 0).need.counters);
}

TEST(memory_events_corrupt_the_sibling)
{
	static const char *const cpus[] = { "snb", "ivb_ep", "hsw", "wsm", "bdw" };

	for (unsigned int i = 0; i < ARRAY_SIZE(cpus); i++) {
		for (__u64 event = 0xcf; event <= 0xd4; event++) {
			struct pmcshim_pmu pmu = cpu_named(cpus[i]);

			pmu.core.features |= PMCSHIM_FEATURE_SMT;
			EXPECT_EQ(PMCSHIM_REASON_NONE, rule(&pmu, 0x100 | event, 0).reason);
			EXPECT_EQ(i < 3 && event >= 0xd0 && event <= 0xd3,
				  rule(&pmu, 0x100 | event, 0).need.arbitrated);
		}
	}
}

TEST(northbridge_events_are_node_wide_on_any_model)
{
	struct pmcshim_pmu pmu = cpu_named(SHANGHAI);

	for (pmu.core.family = 0x10; pmu.core.family <= 0x1a; pmu.core.family++) {
		/* The tables have no model 7 of family 10h. */
		for (pmu.core.model = 6; pmu.core.model <= 7; pmu.core.model++) {
			pmcshim_pmu_bind(&pmu);
			for (__u64 event = 0; event <= 0xfff; event++) {
				__u64 config = (event & 0xf00) << 24 | 0x100 | (event & 0xff);

				ASSERT_EQ(pmu.core.family <= 0x14 && (event & 0xff) >= 0xe0,
					  rule(&pmu, config, 0).node_wide);
			}
		}
	}
}

TEST(lbr_inserts_are_refused_on_a_cpu_newer_than_the_tables)
{
	struct pmcshim_pmu pmu = cpu_named("lnl_lnc");

	pmu.model = NULL;
	EXPECT_EQ(PMCSHIM_REASON_SAMPLING_ONLY, rule(&pmu, 0x01e4, 0).reason);
}

TEST(period_floors)
{
	struct pmcshim_pmu nhm = cpu_named("nhm"), hsw = cpu_named("hsw"), bdw = cpu_named("bdw");

	EXPECT_EQ(32, rule(&nhm, 0x003c, 0).min_period);
	EXPECT_EQ(128, rule(&hsw, 0x01c0, 0).min_period);
	EXPECT_EQ(1, rule(&hsw, 0x01c0, 0).period_step);
	EXPECT_EQ(128, rule(&bdw, 0x01c0, 0).min_period);
	EXPECT_EQ(64, rule(&bdw, 0x01c0, 0).period_step);
	EXPECT_EQ(0, rule(&bdw, 0x00c0, 0).min_period);
}

TEST(an_offcore_value_goes_to_the_msr_that_has_its_bits)
{
	struct pmcshim_pmu pmu = cpu_named("glm");
	struct pmcshim_need need = rule(&pmu, 0x02b7, 0x4000000001ULL).need;
	__u32 msrs[PMCSHIM_MAX_EXTRA_MSRS];

	EXPECT_EQ(0x01b7, need.config);
	EXPECT_EQ(0x1a6, need.extra_msr[0]);
	EXPECT_EQ(0, need.extra_msr[1]);

	pmu = cpu_named("nhm");
	ASSERT_EQ(1, pmcshim_pmu_extra_msrs(&pmu, msrs));
	EXPECT_EQ(0x1a6, msrs[0]);
	pmu = cpu_named("nvl_cyc");
	EXPECT_EQ(5, pmcshim_pmu_extra_msrs(&pmu, msrs));
}

static __u64 config_of(const struct pmcshim_pmu *pmu, __u32 row)
{
	return row >> 24 | (row & 0xff00) | (__u64)(row >> 16 & 0xff) << (is_amd(pmu) ? 32 : 40);
}

static bool is_consistent(const struct pmcshim_pmu *pmu, const struct pmcshim_ruling *r)
{
	bool refused = r->verdict == PMCSHIM_VERDICT_REFUSED;

	return refused == (r->reason != PMCSHIM_REASON_NONE) &&
	       (!refused || r->overridable) == (r->need.counters != 0) &&
	       !(r->need.counters & ~pmu->core.counters);
}

/* A walk of the rows, beside the search that the rules use. */
TEST(every_event_and_mask_of_every_model)
{
	static __u32 rows[0x10000];
	struct pmcshim_pmu pmu;

	for (unsigned int m = 0; pmcshim_pmu_example(&pmu, m); m++) {
		const struct pmcshim_table *table = pmu.model->table;
		unsigned int combining[256] = { 0 };

		memset(rows, 0, sizeof(rows));
		for (unsigned int i = 0; i < table->nr_rows; i++) {
			__u32 row = table->rows[i];
			__u64 config = config_of(&pmu, row);
			struct pmcshim_ruling r = rule(&pmu, config | 1 << 24, 0);

			ASSERT_TRUE(!i || row >> 8 > table->rows[i - 1] >> 8);
			ASSERT_TRUE(is_consistent(&pmu, &r) &&
				    (r.verdict == PMCSHIM_VERDICT_LISTED ||
				     r.reason == PMCSHIM_REASON_EXTRA_MISSING ||
				     r.reason == PMCSHIM_REASON_SAMPLING_ONLY ||
				     (r.note && strstr(r.note, "northbridge")) ||
				     (r.note && strstr(r.note, "no operation"))))
				TH_LOG("%s %#llx: reason %d", pmu.model->name, config, r.reason);
			if (config >> 16)
				continue;
			rows[config] = row;
			if (row & ROW_COMBINES)
				combining[config & 0xff] |= config >> 8;
		}

		for (unsigned int config = 0; config < 0x10000; config++) {
			struct pmcshim_ruling r = rule(&pmu, config, 0);
			unsigned int event = config & 0xff, mask = config >> 8;
			bool known = rows[config] || (mask && !(mask & ~combining[event]));
			bool sound = is_consistent(&pmu, &r);

			if (rows[config] && !(r.need.counters & FIXED_COUNTERS))
				sound &= !(r.need.counters & ~ROW_COUNTERS(rows[config]));
			/* Architectural events need no row; they are listed on any CPU. */
			if (!known && r.verdict == PMCSHIM_VERDICT_LISTED) {
				struct pmcshim_pmu bare = { .core = pmu.core };

				sound &= rule(&bare, config, 0).verdict == PMCSHIM_VERDICT_LISTED;
			}
			ASSERT_TRUE(sound)
				TH_LOG("%s %#x", pmu.model->name, config);
		}
	}
}

TEST(examples_bind_to_their_own_models)
{
	struct pmcshim_pmu pmu, other;
	unsigned int m;

	for (m = 0; pmcshim_pmu_example(&pmu, m); m++) {
		ASSERT_NE(NULL, pmcshim_pmu_title(&pmu));
		for (unsigned int i = 0; i < m && pmcshim_pmu_example(&other, i); i++)
			ASSERT_STRNE(pmcshim_pmu_name(&other), pmcshim_pmu_name(&pmu));
	}
	EXPECT_GT(m, 60);
}

TEST(nehalem_masks_never_share)
{
	static const char *const cpus[] = { "nhm", "nhm_ex", "wsm", "wsm_dp", "wsm_ex" };

	for (unsigned int i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct pmcshim_pmu pmu = cpu_named(cpus[i]);

		for (unsigned int pair = 0; pair < 2 * 8 * 8; pair++) {
			unsigned int event = pair < 64 ? 0x10 : 0xc7;
			unsigned int a = 1 << pair / 8 % 8, b = 1 << pair % 8;

			if (a == b)
				continue;
			EXPECT_FALSE(pmcshim_masks_share(&pmu, event, a, b));
			EXPECT_EQ(PMCSHIM_OUTCOME_ZERO, pmcshim_masks_expect(&pmu, event, a, b));
			EXPECT_EQ(PMCSHIM_REASON_MASK_COMBINATION,
				  rule(&pmu, (a | b) << 8 | event, 0).reason);
		}
	}
}

#define PAIR(share, overlap, outcome) \
	{ share, PMCSHIM_OVERLAP_##overlap, PMCSHIM_OUTCOME_##outcome }

TEST(pairs_of_masks)
{
	static const struct {
		const char *cpu;
		unsigned int event, a, b;
		struct {
			bool share;
			enum pmcshim_overlap overlap;
			enum pmcshim_outcome outcome;
		};
	} pairs[] = {
		{ "nhm", 0x10, 0x01, 0x04, PAIR(false, NONE, ZERO) },	/* x87, SSE FP */
		{ "nhm", 0x10, 0x04, 0x10, PAIR(false, SOME, ZERO) },	/* SSE FP, packed */
		{ "nhm", 0x10, 0x10, 0x20, PAIR(false, NONE, ZERO) },	/* packed, scalar */
		{ "nhm", 0x10, 0x10, 0x80, PAIR(false, SOME, ZERO) },	/* packed, double */
		{ "nhm", 0x10, 0x40, 0x80, PAIR(false, NONE, ZERO) },	/* single, double */
		{ "wsm", 0xc7, 0x01, 0x10, PAIR(false, NONE, ZERO) },
		{ "nhm", 0x40, 0x01, 0x02, PAIR(false, NONE, UNKNOWN) },
		{ "nhm", 0x80, 0x01, 0x02, PAIR(true, NONE, ADDS) },
		{ "snb", 0x10, 0x01, 0x80, PAIR(false, NONE, UNKNOWN) },
		{ "hsw", 0xd0, 0x81, 0x42, PAIR(false, UNKNOWN, UNKNOWN) },
		{ "hsw", 0xd0, 0x41, 0x42, PAIR(false, NONE, UNKNOWN) },
		{ "skx", 0xc7, 0x01, 0x04, PAIR(true, NONE, ADDS) },
		{ "icx", 0xc7, 0x01, 0x02, PAIR(true, NONE, ADDS) },
		{ "icx", 0xc7, 0x01, 0x04, PAIR(false, NONE, UNKNOWN) },
		{ "icx", 0xc7, 0x03, 0x01, PAIR(true, SOME, OVERLAPS) },
		{ "spr", 0xc4, 0x02, 0x80, PAIR(false, SOME, UNKNOWN) },
		/* Here the union is listed, and means something else. */
		{ "adl_grt", 0xc4, 0x7e, 0x80, PAIR(false, UNKNOWN, UNKNOWN) },
		{ "gnr", 0xc6, 0x02, 0x01, PAIR(false, UNKNOWN, UNKNOWN) },
		{ ZEN4, 0x00a, 0x01, 0x02, PAIR(false, UNKNOWN, UNKNOWN) },
		{ ZEN3, 0x003, 0x01, 0x02, PAIR(true, NONE, ADDS) },
		{ SHANGHAI, 0x003, 0x01, 0x40, PAIR(true, UNKNOWN, UNKNOWN) },
	};

	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(pairs); i++) {
		const typeof(pairs[0]) *p = &pairs[i / 2];
		unsigned int a = i % 2 ? p->a : p->b, b = i % 2 ? p->b : p->a;
		struct pmcshim_pmu pmu = cpu_named(p->cpu);

		EXPECT_TRUE(pmcshim_masks_share(&pmu, p->event, a, b) == p->share &&
			    pmcshim_masks_overlap(&pmu, p->event, a, b) == p->overlap &&
			    pmcshim_masks_expect(&pmu, p->event, a, b) == p->outcome)
			TH_LOG("%s, event %#x, masks %#x and %#x", p->cpu, p->event, a, b);
	}
}

TEST(reasons_give_a_cause_and_a_fix)
{
	const char *unknown = pmcshim_reason_text(1000);
	const char *busy = pmcshim_reason_text(PMCSHIM_REASON_PERF_OWNS_PMU);

	/* The compiler sees to it that no reason lacks a text. */
	for (unsigned int reason = 1; reason < 256; reason++) {
		const char *text = pmcshim_reason_text(reason);

		EXPECT_TRUE(strstr(text, "; ") && text[strlen(text) - 1] != '.');
		for (unsigned int other = 0; text != unknown && other < reason; other++)
			EXPECT_STRNE(text, pmcshim_reason_text(other));
	}
	EXPECT_TRUE(strstr(busy, "NMI watchdog"));
	EXPECT_TRUE(strstr(busy, "multiplexing"));
}

TEST_HARNESS_MAIN
