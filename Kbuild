# SPDX-License-Identifier: GPL-2.0-only
obj-m := pmcshim.o

# What the module assumes of perf and the scheduler has been checked from this release on.
ifeq ($(shell [ $(VERSION) -lt 5 ] || [ $(VERSION) -eq 5 -a $(PATCHLEVEL) -lt 10 ] || echo ok),)
$(error pmcshim.ko needs Linux 5.10 or later, but these headers are those of \
	$(VERSION).$(PATCHLEVEL): name a later kernel's with KDIR=, or do without the module by \
	"make programs")
endif

pmcshim-root := $(abspath $(src))
pmcshim-sources := $(sort $(wildcard $(addprefix $(pmcshim-root)/kmod/,*.c compat/grace.c \
	$(addsuffix /*.c,rules hw core sample sched api))))
pmcshim-y := $(patsubst $(pmcshim-root)/%.c,%.o,$(pmcshim-sources))

ccflags-y := -I$(pmcshim-root)/kmod -I$(obj)
# Linux is written in C11 only from 5.18 on.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Each PROBE_NAME section of probes.c that compiles defines HAVE_NAME for compat.h.
pmcshim-probes := $(pmcshim-root)/kmod/compat/probes.c
pmcshim-exports := $(objtree)/Module.symvers
quiet_cmd_probe = PROBE   $@
      cmd_probe = \
	for name in $$(sed -n 's/^.ifdef PROBE_//p' $<); do \
		if $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
			-include $(srctree)/include/linux/compiler_types.h -DMODULE \
			-DKBUILD_MODNAME='"probe"' -DPROBE_$$name -w -fsyntax-only $< \
			2>/dev/null; \
		then echo "$(pound)define HAVE_$$name 1"; fi; \
	done > $@; \
	if grep -qsw task_work_add $(pmcshim-exports); \
	then echo "$(pound)define HAVE_TASK_WORK_ADD 1" >> $@; fi

$(obj)/pmcshim-probes.h: $(pmcshim-probes) $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(pmcshim-y)): $(obj)/pmcshim-probes.h
targets += pmcshim-probes.h
