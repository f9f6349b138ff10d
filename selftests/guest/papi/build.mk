# SPDX-License-Identifier: MIT

$(B)/selftests/workloads/papif: selftests/workloads/papif.F90 $(B)/papi/include/fpapi.h \
		$(B)/papi/libpapi.so.7.0
	$(call step,FC)
	$(Q)gfortran -O1 -I$(B)/papi/include -o $@ $(filter-out %.h,$^) \
		-Wl,-rpath,'$(BUILD_FROM_HERE)/papi'

workloads: $(B)/selftests/workloads/papif
