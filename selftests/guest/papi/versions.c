// SPDX-License-Identifier: MIT
/*
 * Each soname, as a program built with that version's header sees it. The numbers were printed from
 * PAPI's own headers; "make check-papi" compares whole headers, and runs real programs.
 */
#include <dlfcn.h>
#include <papi.h>

#include "counting.h"
#include "harness.h"

#define ROUNDS		100000LL
#define CALLS		2000	/* more than the instructions of a few calls */
#define INHERIT_BIT	(1U << 12)	/* the last of the component's bit fields */

#define VERSION(major, minor)	PAPI_VERSION_NUMBER(major, minor, 0, 0)
#define CALL(function, ...) \
	(((typeof(function) *)dlsym(self->library, #function))(__VA_ARGS__))
#define INT_AT(base, offset)	(*(const int *)((const char *)(base) + (offset)))

FIXTURE(soname) { void *library; };

FIXTURE_VARIANT(soname) {
	const char *suffix;
	int version, refused;
	/* Offsets in PAPI_component_info_t. default_domain is four ints after num_cntrs. */
	int num_cntrs, bit_fields;
	int event_info_size;
	int enum_avail, enum_branches, enum_umasks;
};

FIXTURE_VARIANT_ADD(soname, v5_2) {
	"5.2.0.0", VERSION(5, 2), VERSION(4, 4), 648, 720, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v5_4) {
	"5.4.3.0", VERSION(5, 4), VERSION(5, 8), 648, 1040, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v5_7) {
	"5", VERSION(5, 7), VERSION(6, 0), 648, 1040, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v6_0) {
	"6.0", VERSION(6, 0), VERSION(5, 7), 648, 1040, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v7_0) {
	"7.0", VERSION(7, 0), VERSION(7, 1), 1548, 2264, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v7_1) {
	"7.1", VERSION(7, 1), VERSION(7, 0), 1548, 2264, 6680, 2, 6, 15
};

FIXTURE_VARIANT_ADD(soname, v7_2) {
	"7.2", VERSION(7, 2), VERSION(7, 1), 2576, 3288, 23068, 3, 7, 18
};

FIXTURE_SETUP(soname)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "build/papi/libpapi.so.%s", variant->suffix);
	self->library = dlopen(path, RTLD_NOW);
	ASSERT_NE(NULL, self->library) TH_LOG("%s", dlerror());
	ASSERT_EQ(PAPI_EINVAL, CALL(PAPI_library_init, variant->refused));
	ASSERT_EQ(variant->version, CALL(PAPI_library_init, variant->version));
	ASSERT_EQ(variant->version, CALL(PAPI_get_opt, PAPI_LIB_VERSION, NULL));
}

FIXTURE_TEARDOWN(soname) {}

/* One test, since each initialisation takes the rig a while. */
TEST_F(soname, has_its_own_layouts_and_numbers)
{
	const void *component = CALL(PAPI_get_component_info, 0);
	static union {
		PAPI_event_info_t info;
		char bytes[32768];
	} event;
	float real_time, cpu_time, ipc;
	int code, parent;
	long long count;

	EXPECT_STREQ("pmcshim", component);
	EXPECT_EQ(CALL(PAPI_num_hwctrs), INT_AT(component, variant->num_cntrs));
	EXPECT_EQ(1, INT_AT(component, variant->bit_fields) / INHERIT_BIT);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_set_domain, PAPI_DOM_KERNEL));
	EXPECT_EQ(PAPI_DOM_KERNEL, INT_AT(component, variant->num_cntrs + 4 * sizeof(int)));
	ASSERT_EQ(PAPI_OK, CALL(PAPI_set_domain, PAPI_DOM_USER));

	memset(&event, 1, sizeof(event));
	ASSERT_EQ(PAPI_OK, CALL(PAPI_get_event_info, PAPI_BR_MSP, &event.info));
	EXPECT_EQ(0, event.bytes[variant->event_info_size - 1]);
	EXPECT_EQ(1, event.bytes[variant->event_info_size]);
	EXPECT_EQ(3U << variant->enum_branches, event.info.event_type);	/* and conditionals */

	/* No x86 CPU has the preset after this one. */
	code = PAPI_L3_STM;
	ASSERT_EQ(PAPI_OK, CALL(PAPI_enum_event, &code, variant->enum_avail));
	EXPECT_GT(code, PAPI_BRU_IDL);
	ASSERT_EQ(PAPI_OK, CALL(PAPI_event_name_to_code, "INST_RETIRED", &parent));
	code = parent;
	ASSERT_EQ(PAPI_OK, CALL(PAPI_enum_cmp_event, &code, variant->enum_umasks, 0));
	EXPECT_EQ(parent + 1, code);

	/* PAPI 5 gives the total, and later versions the last interval. */
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(PAPI_OK, CALL(PAPI_ipc, &real_time, &cpu_time, &count, &ipc));
		run_loop(ROUNDS);
	}
	EXPECT_TRUE(count_is(count, (variant->version < VERSION(6, 0) ? 4 : 2) * ROUNDS, 5 * CALLS));
}

TEST_HARNESS_MAIN
