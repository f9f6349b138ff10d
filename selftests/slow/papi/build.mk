# SPDX-License-Identifier: MIT
# The test programs of Debian's papi-examples, built against Debian's PAPI from where the package
# puts them. LD_LIBRARY_PATH decides which library they run on.

PAPI_EXAMPLES ?= /usr/share/doc/papi-examples/examples
# Divides the loop lengths that they share. With 1, the comparison takes hours in the rig.
PAPI_EXAMPLES_SHRINK ?= 50
PE := $(B)/papi-examples
PE_DIRS := $(addprefix $(PAPI_EXAMPLES)/,testlib validation_tests ctests)
PE_SRCS := $(wildcard $(addsuffix /*.c,$(PE_DIRS)))
PE_MAINS := $(if $(PE_SRCS),$(shell grep -lE '^(int |void )?main *\b' $(PE_SRCS)))
PE_SUPPORT := $(patsubst %.c,$(PE)/%.o,$(notdir $(filter-out $(PE_MAINS),$(PE_SRCS))))
# These need MPI, or no longer compile against PAPI itself.
PE_UNBUILT := cpi mpi_hl mpi_omp_hl mpifirst native nineth overflow_values pernode val_omp
# These are tools, not tests.
PE_UNBUILT += filter_helgrind vector_testcode
PE_PROGRAMS := $(addprefix $(PE)/,$(filter-out $(PE_UNBUILT),$(basename $(notdir $(PE_MAINS)))))
PE_QUICK := $(addprefix $(PE)/,$(strip $(file <selftests/slow/papi/quick.txt)))
PE_FLAGS = -w -O1 -pthread -DPAPI_NUM_COMP=5 -DSHRINK=$(PAPI_EXAMPLES_SHRINK) \
	-Iselftests/slow/papi $(addprefix -I,$(PE_DIRS))
PE_EDIT := $(if $(filter 1,$(PAPI_EXAMPLES_SHRINK)),,selftests/slow/papi/shrink.sed)

$(eval $(call stamp,$(PE)/shrink.txt,PAPI_EXAMPLES_SHRINK))

$(PE)/sdsc-mpx $(PE)/sdsc2 $(PE)/sdsc4-mpx: private PE_FLAGS += -DMPX
$(PE)/mendes-alt: private PE_FLAGS += -DMULTIPLEX
# It expects an interrupt within each loop, for its counts of kernel mode.
$(PE)/second: private PAPI_EXAMPLES_SHRINK := $(if $(PE_EDIT),5,1)
$(PE)/omp% $(PE)/%_omp: private PE_FLAGS += -fopenmp

# On standard input, a source does not find the do_loops.h beside it before ours.
define papi_example_rules
$(PE)/%.o: $(1)/%.c $(PE)/shrink.txt $(PE_EDIT)
	$$(call step,CC)
	$(Q)sed -e '' $(PE_EDIT:%=-f %) $$< | $(CC) $$(PE_FLAGS) -c -o $$@ -x c -

$(PE)/%: $(1)/%.c $(PE)/libsupport.a
	$$(call step,CC)
	$(Q)sed -e '' $(PE_EDIT:%=-f %) $$< | $(CC) $$(PE_FLAGS) -o $$@ -x c - -x none $(PE)/libsupport.a -lpapi -lm
endef
$(foreach dir,$(PE_DIRS),$(eval $(call papi_example_rules,$(dir))))

$(PE)/libsupport.a: $(PE_SUPPORT)
	$(archive)

test-support: $(if $(PE_SRCS),$(PE_QUICK))

$(PE)/ask.bin: selftests/slow/papi/ask.c $(PE)/shrink.txt
	$(call step,CC)
	$(Q)$(CC) -D_GNU_SOURCE -O1 -Wall -rdynamic -o $@ $< -lpapi -lpfm

$(PE)/phases.bin: selftests/slow/papi/phases.c $(PE)/shrink.txt
	$(call step,CC)
	$(Q)$(CC) -O1 -Wall -pthread -o $@ $< -lpapi

test-support: $(if $(PE_SRCS),$(PE)/phases.bin)

.PHONY: papi-examples check-papi
papi-examples: $(PE_PROGRAMS) $(PE)/ask.bin $(PE)/phases.bin

check-papi:
	@tools/setup build check
	@$(MAKE) -s -j$(JOBS) programs papi-examples
	@selftests/run -b nehalem -b zen3 papi/programs -- --all
	@selftests/run -b zen3 papi/hl_output -- --all
	@selftests/slow/papi/hl-output
	@selftests/slow/papi/strings
	@selftests/slow/papi/compare --ours-first
