# SPDX-License-Identifier: GPL-2.0-only
obj-m := pmcshim.o

pmcshim-root := $(abspath $(src))
pmcshim-sources := $(sort $(wildcard $(addprefix $(pmcshim-root)/kmod/,*.c \
	$(addsuffix /*.c,rules hw core sample sched api))))
pmcshim-y := $(patsubst $(pmcshim-root)/%.c,%.o,$(pmcshim-sources))

ccflags-y := -I$(pmcshim-root)/kmod -I$(obj)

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
