// SPDX-License-Identifier: MIT
/* Presets: against PAPI's own, against the names in them, and against arithmetic. */
#include <stdio.h>

#include "events-fixture.h"
#include "events/names/cache_event.h"
#include "harness.h"

#define MAX_FIELDS	24

/* Presets of PAPI's that are made of other events here. Documentation/events.md has the reasons. */
static const struct {
	const char *pmus, *presets;
} exceptions[] = {
	{ "snb snb_ep", "L2_DCM L2_TCM L3_TCM L3_DCA L3_TCA L3_TCR" },
	{ "skl", "SP_OPS DP_OPS VEC_SP VEC_DP" },
	{ "skl skx clx", "L2_DCW L2_TCW" },
	{ "hsw hsw_ep bdw bdw_ep skl skx clx icl icx", "L2_TCA" },
};

static bool is_exception(const char *pmu, const char *preset)
{
	for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++)
		if (pmcshim_among(pmu, exceptions[i].pmus) &&
		    pmcshim_among(preset + strlen("PAPI_"), exceptions[i].presets))
			return true;
	return false;
}

/* A count for each encoding, so that equal sums mean equal formulas. */
static long long pretend_count(struct pmcshim_encoding encoding)
{
	return (long long)((encoding.config * 31 + encoding.extra) * 0x9e3779b97f4a7c15ULL >> 24);
}

static long long our_value(const struct pmcshim_preset *preset)
{
	long long sum = 0;

	for (unsigned int i = 0; i < preset->nr_terms; i++)
		sum += preset->terms[i].weight *
		       pretend_count(preset->terms[i].on[0]);
	return sum;
}

static long long native_count(const struct pmcshim_machine *machine, const char *name)
{
	const struct pmcshim_item item = { name, "", false };
	static struct pmcshim_parsed parsed;
	struct pmcshim_error err;

	if (pmcshim_resolve(&parsed, machine, &item, 0, BOTH_MODES, &err))
		errx(1, "PAPI's event is refused: %s", err.message);
	return pretend_count(parsed.parts[0].event.on[0]);
}

static long long postfix_value(char *postfix, const long long *counts)
{
	long long stack[MAX_FIELDS] = { 0 };
	int top = 0;

	for (char *token; (token = strsep(&postfix, "|")) && *token;) {
		if (*token == 'N' || is_digit(*token)) {
			stack[++top] = *token == 'N' ? counts[strtol(token + 1, NULL, 10)] :
						       strtol(token, NULL, 10);
		} else if (top > 1) {
			top--;
			stack[top] = *token == '*' ? stack[top] * stack[top + 1] :
				     stack[top] + (*token == '-' ? -1 : 1) * stack[top + 1];
		}
	}
	return stack[top];
}

/* papi_decode prints: name, kind, postfix, three descriptions, and the native events. */
static long long papi_value(const struct pmcshim_machine *machine, char **fields, int n)
{
	long long counts[MAX_FIELDS] = { 0 }, sum = 0;

	for (int i = 6; i < n; i++) {
		counts[i - 6] = native_count(machine, fields[i]);
		sum += i > 6 && !strcmp(fields[1], "DERIVED_SUB") ? -counts[i - 6] : counts[i - 6];
	}
	return strcmp(fields[1], "DERIVED_POSTFIX") ? sum : postfix_value(fields[2], counts);
}

static int split_csv(char *line, char **fields)
{
	bool quoted = false;
	int n = 1;

	fields[0] = pmcshim_trim(line);
	for (; *line && n < MAX_FIELDS; line++) {
		quoted ^= *line == '"';
		if (*line == ',' && !quoted) {
			*line = '\0';
			fields[n++] = line + 1;
		}
	}
	return n - !*fields[n - 1];
}

static unsigned int compare_with_papi(struct __test_metadata *_metadata, const char *pmu)
{
	struct pmcshim_machine machine = machine_named(pmu);
	char line[2048], *fields[MAX_FIELDS];
	struct pmcshim_preset preset;
	unsigned int compared = 0;
	FILE *papi;

	setenv("LIBPFM_FORCE_PMU", pmu, 1);
	papi = popen("papi_decode -a 2>/dev/null", "re"); /* NOLINT(cert-env33-c): a fixed command */
	while (papi && fgets(line, sizeof(line), papi)) {
		int n = split_csv(line, fields), index = pmcshim_preset_find(fields[0]);

		if (index < 0)
			continue;
		pmcshim_preset_get(&preset, &machine, index);
		EXPECT_EQ(1, preset.core_types)
			TH_LOG("%s lacks %s", pmu, fields[0]);
		/* Without events, PAPI's definition goes through the kernel's generic ones. */
		if (n <= 6)
			continue;
		EXPECT_EQ(!is_exception(pmu, fields[0]),
			  papi_value(&machine, fields, n) == our_value(&preset))
			TH_LOG("%s on %s is %s", fields[0], pmu, preset.formula);
		compared++;
	}
	if (papi)
		pclose(papi);
	return compared;
}

TEST(those_of_papi_are_here_and_the_same)
{
	unsigned int compared = 0;
	struct pmcshim_pmu pmu;

	if (access("/usr/bin/papi_decode", X_OK))
		SKIP(return, "needs papi-tools");
	for (unsigned int i = 0; pmcshim_pmu_example(&pmu, i); i++)
		if (pmcshim_pmu_libpfm(&pmu) && same(pmcshim_pmu_libpfm(&pmu), pmcshim_pmu_name(&pmu)))
			compared += compare_with_papi(_metadata, pmcshim_pmu_name(&pmu));
	TH_LOG("%u definitions compared", compared);
	EXPECT_GE(compared, 1200);
}

/* The encodings of PAPI 7.2's events, for CPUs that 7.0 lacks. */
TEST(those_of_papi_7_2)
{
	static const struct {
		const char *cpu, *presets, *expected;
	} rows[] = {
		{ "spr", "PAPI_VEC_DP,PAPI_VEC_SP", "4c7+10c7+40c7,8c7+20c7+80c7" },
		{ "spr", "PAPI_L2_DCA,PAPI_L2_TCA", "151,151+e424" },
		{ "spr", "PAPI_L2_DCM,PAPI_L3_DCA,PAPI_CA_SHR", "821,821,821" },
		{ "zen4", "PAPI_L1_DCM,PAPI_L2_DCR", "e860,e860" },
		{ "zen5", "PAPI_L1_DCM,PAPI_L2_DCR,PAPI_L2_TCH", "e060,e060,f664" },
		{ "zen5", "PAPI_BR_TKN,PAPI_BR_PRC,PAPI_FMA_INS", "c4-1000000c9,d1-c3,400a+40a" },
		{ "zen4", "PAPI_FP_OPS,PAPI_FMA_INS", "1f03,400a+40a" },
		{ "zen5", "PAPI_FP_OPS", "f03" },
		{ "zen4", "PAPI_FP_INS,PAPI_VEC_INS,PAPI_FAD_INS", "f00a+f0a,f00a,100a+10a" },
		{ "zen5", "PAPI_FP_INS,PAPI_VEC_INS,PAPI_FAD_INS", "f00a+f0a,f00a,100a+10a" },
		{ "zen4", "PAPI_FML_INS,PAPI_FDV_INS,PAPI_FSQ_INS", "300a+30a,500a+50a,600a+60a" },
		{ "zen5", "PAPI_FML_INS,PAPI_FDV_INS,PAPI_FSQ_INS", "300a+30a,500a+50a,600a+60a" },
	};
	char shown[SHOWN_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct pmcshim_machine machine = machine_named(rows[i].cpu);

		show(shown, &machine, rows[i].presets, 0);
		EXPECT_STREQ(rows[i].expected, shown);
	}
}

TEST(the_order_is_papis)
{
	EXPECT_EQ(0x00, pmcshim_preset_find("PAPI_L1_DCM"));
	EXPECT_EQ(0x32, pmcshim_preset_find("PAPI_TOT_INS"));
	EXPECT_EQ(0x3b, pmcshim_preset_find("papi_tot_cyc"));
	EXPECT_EQ(0x66, pmcshim_preset_find("PAPI_FP_OPS"));
	EXPECT_EQ(0x6b, pmcshim_preset_find("PAPI_REF_CYC"));
	EXPECT_EQ(-ENOENT, pmcshim_preset_find("PAPI_"));
}

static void check_terms(struct __test_metadata *_metadata, const char *cpu,
			const struct pmcshim_machine *machine, const struct pmcshim_preset *preset)
{
	char shown[SHOWN_SIZE];

	EXPECT_EQ(0, show(shown, machine, preset->name, 0))
		TH_LOG("%s: %s", cpu, shown);
	/* Its two presets from libpfm4's Broadwell masks have other bits under Intel's names. */
	if (same(cpu, "bdw_de") && pmcshim_among(preset->name, "PAPI_PRF_DM PAPI_L2_ICH"))
		return;
	for (unsigned int t = 0; t < preset->nr_terms; t++) {
		const struct pmcshim_preset_term *term = &preset->terms[t];
		char expected[64] = "";

		append(expected, term->on[0].extra ? "%llx/%llx" : "%llx", term->on[0].config,
		       term->on[0].extra);
		show(shown, machine, term->name, 0);
		EXPECT_STREQ(expected, shown)
			TH_LOG("%s in %s on %s", term->name, preset->name, cpu);
	}
}

TEST(each_one_fits_and_its_names_are_its_encodings)
{
	struct pmcshim_preset preset;
	struct pmcshim_pmu pmu;

	for (unsigned int i = 0; pmcshim_pmu_example(&pmu, i); i++) {
		struct pmcshim_machine machine = machine_named(pmcshim_pmu_name(&pmu));
		unsigned int defined = 0;

		for (unsigned int index = 0; !pmcshim_preset_get(&preset, &machine, index); index++) {
			if (preset.core_types)
				check_terms(_metadata, pmcshim_pmu_name(&pmu), &machine, &preset);
			defined += preset.core_types;
		}
		EXPECT_GE(defined, 10);
	}
}

TEST(those_that_papi_lacks)
{
	static const char *const cpus[] = { "skl", "skx", "icl", "spr", "gnr", "alderlake",
					    "lunarlake", "zen4", "zen5" };
	char shown[SHOWN_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
		struct pmcshim_machine machine = machine_named(cpus[i]);

		EXPECT_EQ(0, show(shown, &machine,
				  "PAPI_TOT_INS,PAPI_LD_INS,PAPI_BR_CN,PAPI_BR_MSP,PAPI_L1_DCM,PAPI_L2_TCM,PAPI_FP_OPS",
				  PMCSHIM_OPEN_MULTIPLEX))
			TH_LOG("%s", shown);
	}
}

/* Each bit of FP_ARITH_INST_RETIRED's mask is one shape of instruction, with so many elements. */
TEST(flops_have_the_weights_of_their_vectors)
{
	static const int elements[8] = { 1, 1, 2, 4, 4, 8, 8, 16 };
	static const struct {
		const char *cpu;
		unsigned int nr_general, nr_shapes;
	} cpus[] = {
		{ "bdw", 4, 6 }, { "skl", 4, 6 }, { "skx", 4, 8 }, { "skx", 8, 8 }, { "icl", 8, 8 },
		{ "spr", 8, 8 }, { "adl_glc", 8, 6 }, { "lnl_lnc", 10, 6 },
	};
	static const char *const names[] = { "PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_FP_OPS" };
	struct pmcshim_preset preset;

	for (size_t i = 0; i < ARRAY_SIZE(cpus) * ARRAY_SIZE(names); i++) {
		struct pmcshim_machine machine = machine_named(cpus[i / 3].cpu);

		machine.types[0].core.counters |= (1ULL << cpus[i / 3].nr_general) - 1;
		pmcshim_preset_get(&preset, &machine, pmcshim_preset_find(names[i % 3]));
		EXPECT_LE(preset.nr_terms, cpus[i / 3].nr_general);
		for (unsigned int bit = 0; bit < cpus[i / 3].nr_shapes; bit++) {
			int flops = 0;

			for (unsigned int t = 0; t < preset.nr_terms; t++)
				if (preset.terms[t].on[0].config >> (8 + bit) & 1)
					flops += preset.terms[t].weight;
			EXPECT_EQ(i % 3 == 2 || i % 3 == bit % 2 ? elements[bit] : 0, flops)
				TH_LOG("%s on %s, bit %u", preset.name, cpus[i / 3].cpu, bit);
		}
	}
}

TEST(the_rules_accept_every_generic_cache_event)
{
	const struct pmcshim_cache_row *event = NULL;
	unsigned int n = 0;
	struct pmcshim_pmu pmu;

	while ((event = pmcshim_cache_event_next(event))) {
		for (unsigned int i = 0; pmcshim_pmu_example(&pmu, i); i++) {
			struct pmcshim_machine machine = { .nr_types = 1, .types = { pmu } };
			char shown[SHOWN_SIZE];

			n += !!pmcshim_cache_event_on(event, &pmu);
			EXPECT_EQ(pmcshim_cache_event_on(event, &pmu) ? 0 : -ENOENT,
				  show(shown, &machine, event->name, 0))
				TH_LOG("%s", shown);
		}
	}
	EXPECT_GT(n, 1000U);
}

TEST_HARNESS_MAIN
