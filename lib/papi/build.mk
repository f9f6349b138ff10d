# SPDX-License-Identifier: MIT
# libpapi.so.7.0. It holds a private copy of libpmcshim, so it needs no search path of its own.

PAPI_SRCS := $(call sources,lib/papi,*.c)
PAPI_OBJS := $(call objects,$(PAPI_SRCS))

$(eval $(call stamp,$(B)/obj/lib/papi/sources,PAPI_SRCS))

$(PAPI_OBJS): EXTRA_CFLAGS += -fno-strict-aliasing
$(B)/obj/lib/papi/count.o: EXTRA_CFLAGS += -fno-tree-vectorize

$(B)/papi/libpapi.so.7.0: $(PAPI_OBJS) $(B)/libpmcshim.a lib/papi/libpapi.map \
		$(B)/obj/lib/papi/sources
	$(call step,LD)
	$(Q)$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(@F) -Wl,-z,defs,-z,nodelete,-z,now \
		-Wl,-Bsymbolic -Wl,--version-script=lib/papi/libpapi.map -o $@ $(PAPI_OBJS) \
		$(B)/libpmcshim.a $(LIB_LIBS) -lrt -static-libgcc

$(B)/papi/libpapi.so: $(B)/papi/libpapi.so.7.0
	$(Q)ln -sf $(<F) $@

programs: $(B)/papi/libpapi.so
