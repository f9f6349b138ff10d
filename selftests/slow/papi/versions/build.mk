# SPDX-License-Identifier: MIT
# The part of "make check-papi" that concerns other versions of PAPI, builds and Fortran.

PV := selftests/slow/papi/versions
PV_CC = $(CC) -O2 -pthread $(INCLUDES) -Iselftests/lib -o $@ $<

$(B)/papi-versions/locks: $(PV)/locks.c
	$(call step,CC)
	$(Q)$(PV_CC)

# fiat needs a later C library than the host's, so it is resolved only when the program runs.
$(B)/papi-versions/hooked: $(PV)/hooked.c
	$(call step,CC)
	$(Q)$(PV_CC) -Wl,--allow-shlib-undefined \
		$$(find $$($(PV)/get-release forky) -type f -name 'libfiat.so.*')

.PHONY: check-papi-versions
check-papi: check-papi-versions
check-papi-versions:
	@tools/setup build check papi
	@$(MAKE) -s -j$(JOBS) programs $(B)/papi-versions/locks $(B)/papi-versions/hooked
	@$(PV)/layouts.sh
	@$(PV)/builds.sh
	@tools/rig/run --cpu nehalem --timeout 3600 -- $(PV)/clients.sh </dev/null
