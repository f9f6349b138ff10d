# SPDX-License-Identifier: MIT
# "make help" lists the targets. Each part's rules are in the build.mk beside it.

VERSION := 0.1.0
SOVERSION := 0

B := build
CACHE := $(or $(PMCSHIM_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pmcshim)
JOBS ?= $(shell nproc)

# CFLAGS, CXXFLAGS, CPPFLAGS and LDFLAGS are the user's. What the code needs is in ALL_*.
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WARNINGS = -Wall -Wextra $(if $(WERROR),-Werror)
INCLUDES := -Ilib/include -Ilib -Ikmod
DEFINES := -D_GNU_SOURCE -DPACKAGE_VERSION='"$(VERSION)"'
ALL_CPPFLAGS = $(INCLUDES) $(DEFINES) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS) $(EXTRA_CFLAGS)
ALL_LDFLAGS = -pthread -Wl,--as-needed $(LDFLAGS) $(EXTRA_LDFLAGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
.PHONY: all programs lint demo clean help FORCE

Q := $(if $(V),,@)
SILENT := $(findstring s,$(filter-out --%,$(firstword -$(MAKEFLAGS))))

# $(call step,TAG): announce the target and make its directory.
step = @$(if $(V)$(SILENT),,printf '  %-7s %s\n' '$(1)' '$@';) mkdir -p $(@D)

# $(call sources,DIRS,PATTERN): the matching files below those of DIRS that exist.
sources = $(sort $(if $(wildcard $(1)),$(shell find $(wildcard $(1)) -name '$(2)' ! -name '*.mod.c')))

# $(call objects,SOURCES[,TREE]): their objects in build/obj, or in build/TREE.
objects = $(addprefix $(B)/$(or $(2),obj)/,$(addsuffix .o,$(basename $(1))))

# $(eval $(call stamp,FILE,VARIABLE)): FILE becomes newer whenever VARIABLE's value changes.
define stamp
ifneq ($$(strip $$(file <$(1))),$$(strip $$($(2))))
$(1): FORCE
endif
$(1):
	@mkdir -p $$(@D) && printf '%s\n' '$$(subst ','\'',$$(strip $$($(2))))' >$$@
endef

TOOLCHAIN := $(CC) $(CXX) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS) $(VERSION)
$(eval $(call stamp,$(B)/obj/toolchain,TOOLCHAIN))

$(B)/obj/%.o: %.c $(B)/obj/toolchain
	$(call step,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(B)/obj/%.o: %.S $(B)/obj/toolchain
	$(call step,AS)
	$(Q)$(CC) $(ALL_CPPFLAGS) -g -Wa,--noexecstack -MMD -MP -c -o $@ $<

$(B)/san/%.o: %.c $(B)/obj/toolchain
	$(call step,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

define archive
$(call step,AR)
$(Q)rm -f $@ && $(AR) rcsD $@ $(filter %.o,$^)
endef

# Links the target's objects and libraries, in the order of its prerequisites.
define link
$(call step,LD)
$(Q)$(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a %.so %.so.7.0,$^) $(LDLIBS)
endef

include lib/build.mk
include lib/control/build.mk
include lib/papi/build.mk
include tools/pmcread/build.mk
include tools/heap/build.mk
include kmod/build.mk
include tools/rig/build.mk
include Documentation/examples/build.mk
include selftests/build.mk
include tools/packaging/build.mk

-include $(call sources,$(B)/obj $(B)/san,*.d)

all: programs

lint: export LINT_FLAGS = $(ALL_CPPFLAGS) $(TEST_INCLUDES) -Ilib/include/papi $(ALL_CFLAGS)
lint:
	@tools/setup build check lint
	@$(MAKE) -s $(HARNESS)
	@KSRC='$(KSRC)' JOBS=$(JOBS) tools/lint $(FILES)

demo:
	@tools/setup build check
	@$(MAKE) -j$(JOBS) programs examples
	@tools/rig/run --cpu $(or $(CPU),skylake) -- Documentation/examples/demo.sh

clean:
	rm -rf $(B)

help:
	@echo 'all             the library, pmcread, and the module if KDIR has kernel headers'
	@echo 'programs        the library and pmcread only'
	@echo 'module          build/pmcshim.ko, for the kernel in KDIR'
	@echo 'examples        build/examples'
	@echo 'demo            count real programs on the emulated PMU'
	@echo 'check           unit tests, and kselftests on the emulated PMU'
	@echo 'check-unit      the unit tests only'
	@echo 'check-debug     kselftests and a short stress, on a KASAN and lockdep kernel'
	@echo 'check-stress    the fuzzer and the soak at full size, on a stock kernel'
	@echo 'check-newest    the kselftests on the newest kernel that Debian ships'
	@echo 'check-oldest    the kselftests on Linux 5.10, the oldest that is supported'
	@echo 'check-rt        the kselftests on PREEMPT_RT'
	@echo 'check-profiles  the kselftests on the emulated Lunar Lake and Zen 5'
	@echo 'check-own-kernel build a small kernel; boot, debug, break and bisect it'
	@echo 'check-multiplex twelve events on four counters, within 5%; needs an idle host'
	@echo 'check-install   install the packages, and a clone, in a guest'
	@echo 'check-papi      the test programs of PAPI, on PAPI and on our layer'
	@echo 'check-papi-versions  of that, only other versions of PAPI, their clients, and builds'
	@echo 'check-vendor    the rules against the event lists of Intel, in PERFMON='
	@echo 'check-metrics   the metrics beside those of perf 6.12'
	@echo 'fuzz-events     libFuzzer on event spellings; also fuzz-metrics and fuzz-report'
	@echo 'kselftest       the kselftests on this machine, with the module already loaded'
	@echo 'bench           costs beside perf and PAPI'
	@echo 'lint            static checks; FILES= limits them'
	@echo 'install         the library, pmcread and the manual, under PREFIX and DESTDIR'
	@echo 'install-module  the module; also install-dkms, install-udev and sign-module'
	@echo 'uninstall       undo install; also uninstall-module, -dkms and -udev'
	@echo 'deb             Debian packages, in build/deb'
	@echo 'clean           remove build; V=1 shows commands, WERROR=1 stops at a warning'
