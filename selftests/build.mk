# SPDX-License-Identifier: MIT
# Test programs, and the targets that run them. Documentation/testing.md has the conventions.

# A kernel tree, or the few files of one that tools/linux-source keeps.
KSRC ?= $(CACHE)/linux-tools-6.12
HARNESS := $(KSRC)/tools/testing/selftests/kselftest_harness.h
TEST_INCLUDES := -Iselftests/lib -Itools -Itools/pmcread -isystem $(dir $(HARNESS))

$(HARNESS):
	$(Q)tools/linux-source tools >/dev/null

binaries = $(addprefix $(B)/,$(basename $(1)))
BUILD_FROM_HERE = $$ORIGIN/$(shell realpath -m --relative-to=$(@D) $(B))

HELPER_SRCS := $(wildcard selftests/lib/*.c selftests/lib/*.S)
UNIT_SRCS := $(call sources,selftests/unit,*.c)
GUEST_SRCS := $(call sources,selftests/guest selftests/rig selftests/slow/stress,*.c)
BENCH_SRCS := $(wildcard selftests/bench/*.c)
PLUGIN_SRCS := $(wildcard selftests/workloads/lib*.c)
WORKLOAD_SRCS := $(filter-out $(PLUGIN_SRCS),$(wildcard selftests/workloads/*.c))
WORKLOAD_ASM := $(wildcard selftests/workloads/*.S)
PAPI_TEST_SRCS := $(call papi_users,$(UNIT_SRCS) $(GUEST_SRCS) $(WORKLOAD_SRCS))

UNIT_TESTS := $(call binaries,$(UNIT_SRCS))
GUEST_TESTS := $(call binaries,$(GUEST_SRCS))
BENCHES := $(call binaries,$(BENCH_SRCS))
PLUGINS := $(addsuffix .so,$(call binaries,$(PLUGIN_SRCS)))
WORKLOADS := $(call binaries,$(WORKLOAD_SRCS) $(WORKLOAD_ASM)) $(PLUGINS)
PAPI_TESTS := $(call binaries,$(PAPI_TEST_SRCS))
STATIC_TESTS := $(filter-out $(PAPI_TESTS),$(GUEST_TESTS) $(call binaries,$(WORKLOAD_SRCS)))

$(B)/obj/selftests/%.o $(B)/san/selftests/%.o: INCLUDES += $(TEST_INCLUDES)
$(call objects,$(HELPER_SRCS) $(GUEST_SRCS) $(BENCH_SRCS)): | $(HARNESS)
$(call objects,$(HELPER_SRCS) $(UNIT_SRCS),san): | $(HARNESS)

$(B)/obj/libtest.a: $(call objects,$(HELPER_SRCS))
	$(archive)

$(B)/san/libtest.a: $(call objects,$(filter %.c,$(HELPER_SRCS)),san) \
		$(call objects,$(filter %.S,$(HELPER_SRCS)))
	$(archive)

$(UNIT_TESTS): private LDLIBS += $(PMCREAD_LIBS) -lpfm $(SANITIZE)
$(UNIT_TESTS): $(B)/%: $(B)/san/%.o $(B)/san/libtest.a $(B)/san/libpmcread.a \
		$(B)/san/libpmcshim-control.a $(B)/san/libpmcshim.a
	$(link)

$(STATIC_TESTS): private LDLIBS += $(PMCREAD_LIBS)
$(STATIC_TESTS): $(B)/%: $(B)/obj/%.o $(B)/obj/libtest.a $(B)/libpmcshim-control.a \
		$(B)/libpmcshim.a
	$(link)

# A test that includes papi.h gets ours.
$(call objects,$(PAPI_TEST_SRCS)) $(call objects,$(PAPI_TEST_SRCS),san): \
	INCLUDES += -Ilib/include/papi
$(PAPI_TESTS): private LDLIBS += -lm -Wl,-rpath,'$(BUILD_FROM_HERE):$(BUILD_FROM_HERE)/papi'
$(PAPI_TESTS): $(B)/papi/libpapi.so.7.0
$(filter-out $(UNIT_TESTS),$(PAPI_TESTS)): $(B)/%: $(B)/obj/%.o $(B)/obj/libtest.a \
		$(B)/libpmcshim.so
	$(link)

# A benchmark gets the system's PAPI, the peer; LD_LIBRARY_PATH=build/papi swaps ours in.
$(BENCHES): private LDLIBS += $(PMCREAD_LIBS) -lpapi -Wl,-rpath,'$(BUILD_FROM_HERE)'
$(BENCHES): $(B)/%: $(B)/obj/%.o $(B)/obj/libtest.a $(B)/libpmcshim.so
	$(link)

$(call objects,$(PLUGIN_SRCS)): EXTRA_CFLAGS += -fPIC
$(PLUGINS): private EXTRA_LDFLAGS += -shared
$(PLUGINS): $(B)/%.so: $(B)/obj/%.o
	$(link)

# Without a C library, every instruction that the program executes is in its source.
$(call binaries,$(WORKLOAD_ASM)): private EXTRA_LDFLAGS += -static -nostdlib -no-pie
$(call binaries,$(WORKLOAD_ASM)): $(B)/%: $(B)/obj/%.o
	$(link)

.PHONY: workloads benches test-support tests
workloads: $(WORKLOADS)
benches: test-support $(BENCHES)
test-support: programs examples workloads
tests: test-support $(UNIT_TESTS) $(GUEST_TESTS)

.PHONY: check check-unit check-debug check-stress check-newest check-oldest check-rt kselftest bench
check:
	@tools/setup build check
	@WERROR=1 selftests/run
	@WERROR=1 PMCSHIM_STRESS_PERCENT=5 selftests/run -b zen4 --rig='--append slub_debug=FZP' \
		stress/soak

check-unit:
	@WERROR=1 selftests/run --unit

# The checkers make the guest's kernel very slow, so the stress tests are short here. So is the
# list: the rig's tests of itself give the checkers none of our code, and scripts spend their time
# starting programs, so only the C tests run on both vendors. kmemleak scans each page's descriptor.
check-debug:
	@tools/setup build check kernel
	@WERROR=1 PMCSHIM_STRESS_PERCENT=$(or $(PMCSHIM_STRESS_PERCENT),2) selftests/run \
		--kernel debug -b pair --cover --stress --once '*.sh' --once '*/threads.c' \
		--omit rig --omit stray_nmi --rig='--memory 512' \
		--also leaks/kmemleak --timeout 3600

SLUB_DEBUG := FZP;FZPU,kmalloc-*,task_struct,mm_struct
check-stress:
	@tools/setup build check
	@WERROR=1 selftests/run -v -b zen4 --rig='--append slub_debug=$(SLUB_DEBUG)' --timeout 7200 \
		--also leaks/slab_leaks stress/fuzz stress/soak stress/threads

check-newest:
	@tools/setup build check kernel
	@WERROR=1 selftests/run --kernel newest

check-oldest:
	@tools/setup build check kernel
	@WERROR=1 selftests/run --kernel 5.10

check-rt:
	@tools/setup build check
	@WERROR=1 selftests/run --kernel 6.12-rt

.PHONY: check-profiles
check-profiles:
	@tools/setup build check
	@WERROR=1 selftests/run -b all-lunarlake -b all-zen5 --timeout 1800
	@WERROR=1 selftests/run -b big-lunarlake --timeout 1800 guest/papi count/readers manual/demo

# Scaled counts rest on the guest's clock, which a busy host upsets, so "check" leaves this out.
.PHONY: check-multiplex
check-multiplex: programs $(B)/selftests/workloads/steady
	@tools/rig/run --cpu nehalem --smp 1 -- \
		selftests/guest/events/stat.sh accuracy

kselftest:
	@selftests/run --host

bench:
	@tools/setup build check
	@$(MAKE) -s -j$(JOBS) benches
	@selftests/bench/run; status=$$?; selftests/bench/report && exit $$status

include $(filter-out selftests/build.mk,$(call sources,selftests,build.mk))
