# SPDX-License-Identifier: MIT
# PAPI's Fortran tests, as fortran_NAME among its C programs, so that "compare" runs them too.

# nineth is not in PAPI's own list either.
PE_FORTRAN := $(filter-out %_nineth,$(patsubst $(PAPI_EXAMPLES)/ftests/%.F,$(PE)/fortran_%, \
	$(wildcard $(PAPI_EXAMPLES)/ftests/*.F)))
PE_FC = gfortran -w -O1 -Dlinux -ffixed-line-length-none -I$(abspath $(PE)/fortran) -I/usr/include

$(PE)/fortran/fpapi_test.h: $(PAPI_EXAMPLES)/testlib/fpapi_test.h $(PE)/shrink.txt
	$(call step,GEN)
	$(Q)awk '$$2 == "NUM_FLOPS" { $$3 /= $(PAPI_EXAMPLES_SHRINK) } 1' $< >$@

$(PE)/fortran/support.o: $(PAPI_EXAMPLES)/testlib/ftests_util.F $(PE)/fortran/fpapi_test.h
	$(call step,FC)
	$(Q)$(PE_FC) -c -o $@ $<

$(PE)/fortran_openmp: private PE_FC += -fopenmp

# A test prints its result over column 41 of its path, so it is compiled under a short one.
$(PE_FORTRAN): $(PE)/fortran_%: $(PAPI_EXAMPLES)/ftests/%.F $(PE)/fortran/support.o $(PE)/libsupport.a
	$(call step,FC)
	$(Q)cd $(<D) && $(PE_FC) -o $(abspath $@) $(<F) $(abspath $(filter-out $<,$^)) -lpapi

papi-examples: $(PE_FORTRAN)
