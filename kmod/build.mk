# SPDX-License-Identifier: GPL-2.0-only
# Drives kbuild; the module's own rules are in Kbuild. Linux 6.1 cannot put an external module's
# objects in another directory, so kbuild runs in a tree of links to the sources.

KDIR ?= /lib/modules/$(shell uname -r)/build
MODULE_OUT ?= $(B)
MODULE := $(MODULE_OUT)/pmcshim.ko
MODULE_TREE := $(MODULE_OUT)/kbuild
MODULE_SRCS := $(wildcard Kbuild) $(sort $(shell find kmod -type f ! -name '.*' ! -name '*.o' \
	! -name '*.mod.c' ! -name '*.order' ! -name '*.pyc' ! -name build.mk))

# KBUILD_ARGS goes on kbuild's command line, for example "C=2" or "LLVM=1".
MODULE_INPUTS := $(CURDIR) $(realpath $(KDIR)) $(KBUILD_ARGS) $(MODULE_SRCS)
$(eval $(call stamp,$(MODULE_TREE).inputs,MODULE_INPUTS))

# The user's CC and CFLAGS are not the kernel's, so kbuild does not inherit them. BTF needs the
# kernel's own vmlinux and pahole, which a headers package does not bring.
$(MODULE): $(MODULE_SRCS) $(MODULE_TREE).inputs $(wildcard $(KDIR)/Module.symvers)
	@test -e '$(KDIR)/Makefile' || { echo 'No kernel headers in $(KDIR).' \
		'Install linux-headers-$(shell uname -r), or name them with KDIR=.' >&2; exit 1; }
	$(call step,KBUILD)
	$(Q)exec 9>$(MODULE_TREE).lock && flock 9 && mkdir -p $(MODULE_TREE) && \
	find $(MODULE_TREE) -type l -delete && \
	for file in $(MODULE_SRCS); do \
		mkdir -p "$(MODULE_TREE)/$$(dirname $$file)" && \
		ln -sf "$(CURDIR)/$$file" "$(MODULE_TREE)/$$file" || exit; \
	done && \
	env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		make $(if $(V),V=1,-s) -j$(JOBS) -C '$(KDIR)' M='$(abspath $(MODULE_TREE))' \
		CONFIG_DEBUG_INFO_BTF_MODULES= $(if $(WERROR),KCFLAGS=-Werror) $(KBUILD_ARGS) \
		modules && \
	cp $(MODULE_TREE)/pmcshim.ko $@.new && mv $@.new $@

.PHONY: module
module: $(MODULE)
	@:

ifneq ($(wildcard $(KDIR)/Makefile)$(filter command environment,$(origin KDIR)),)
all: module
else
all:
	@echo 'No kernel headers in $(KDIR), so the module was not built (see KDIR=).'
endif
