# SPDX-License-Identifier: MIT
# The PMU model and the guest's two programs. tools/rig/run builds them; QEMU is in the cache.

RIG_MODEL_OBJS := $(call objects,$(wildcard tools/rig/model/*.c))
RIG_INIT_OBJS := $(call objects,$(addprefix tools/rig/guest/,init.c relay.c system.c))

# The model must not see the module's headers. Its tables hold functions of one signature.
$(RIG_MODEL_OBJS): INCLUDES :=
$(RIG_MODEL_OBJS): EXTRA_CFLAGS += -fPIC -fvisibility=hidden -Wno-unused-parameter -O2 -flto
$(B)/rig/model.so: private EXTRA_LDFLAGS += -shared -Wl,-z,defs -O2 -flto
$(B)/rig/model.so: $(RIG_MODEL_OBJS)
	$(link)

$(B)/rig/init $(B)/rig/rigctl: private EXTRA_LDFLAGS += -static
$(B)/rig/init: $(RIG_INIT_OBJS)
	$(link)

$(B)/rig/rigctl: $(call objects,tools/rig/guest/rigctl.c)
	$(link)

.PHONY: rig
rig: $(B)/rig/model.so $(B)/rig/init $(B)/rig/rigctl

# For guests only. As for pmcshim.ko, kbuild runs among links to the sources.
RIG_MODULE_SRCS := $(wildcard tools/rig/guest/modules/*)
$(MODULE_OUT)/rig/modules.order: $(RIG_MODULE_SRCS) $(wildcard $(KDIR)/Module.symvers)
	$(call step,KBUILD)
	$(Q)ln -sf $(abspath $(RIG_MODULE_SRCS)) $(@D)
	$(Q)env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS \
		make -s -C '$(KDIR)' M='$(abspath $(@D))' CONFIG_DEBUG_INFO_BTF_MODULES= \
		$(if $(WERROR),KCFLAGS=-Werror) $(KBUILD_ARGS) modules && touch $@

.PHONY: rig-modules
rig-modules: $(MODULE_OUT)/rig/modules.order
