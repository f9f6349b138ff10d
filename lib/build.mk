# SPDX-License-Identifier: MIT
# libpmcshim. libpfm4 and jansson are loaded on first use, so they are not linked.

LIB_DIRS := $(addprefix lib/,base events backend count measure sample metrics regions)
LIB_SRCS := $(call sources,$(LIB_DIRS),*.c) \
	$(filter-out %.mod.c,$(sort $(wildcard kmod/rules/*.c)))
LIB_OBJS := $(call objects,$(LIB_SRCS))
LIB_LIBS := -ldl
LIB_SONAME := libpmcshim.so.$(SOVERSION)
LIB_FILE := libpmcshim.so.$(VERSION)

$(eval $(call stamp,$(B)/obj/lib/sources,LIB_SRCS))

$(B)/obj/lib/%.o $(B)/obj/kmod/%.o: EXTRA_CFLAGS += -fPIC -fno-semantic-interposition
# Moving two counts into a vector register takes more instructions than it saves.
$(B)/obj/lib/regions/region.o: EXTRA_CFLAGS += -fno-tree-vectorize

$(B)/libpmcshim.a: $(LIB_OBJS) $(B)/obj/lib/sources
	$(archive)

$(B)/san/libpmcshim.a: $(call objects,$(LIB_SRCS),san) $(B)/obj/lib/sources
	$(archive)

# nodelete: fork, thread-exit and exit handlers must outlive a dlclose().
$(B)/$(LIB_FILE): $(LIB_OBJS) lib/libpmcshim.map $(B)/obj/lib/sources
	$(call step,LD)
	$(Q)$(CC) -shared $(ALL_LDFLAGS) -Wl,-soname,$(LIB_SONAME) -Wl,-z,defs,-z,nodelete \
		-static-libgcc -Wl,--version-script=lib/libpmcshim.map -o $@ $(LIB_OBJS) $(LIB_LIBS)

$(B)/$(LIB_SONAME): $(B)/$(LIB_FILE)
	$(Q)ln -sf $(<F) $@

$(B)/libpmcshim.so: $(B)/$(LIB_SONAME)
	$(Q)ln -sf $(<F) $@

# With PKG_CONFIG_PATH=$PWD/build, these describe the build tree.
$(B)/%.pc: lib/%.pc.in $(B)/obj/toolchain
	$(call step,GEN)
	$(Q)sed -e '/^#/d; /@PAPI_PREFIX@/d; s|@VERSION@|$(VERSION)|; s|@PREFIX@|$${pcfiledir}|' \
		-e 's|@INCLUDEDIR@|$${prefix}/../lib/include|; s|@LIBDIR@|$${prefix}|' \
		-e 's|@PAPI_INCLUDEDIR@|$${prefix}/papi/include|' \
		-e 's|@PAPI_LIBDIR@|$${prefix}/papi|; s|@RPATH@|-Wl,-rpath,$${libdir}|' $< >$@

programs: $(B)/libpmcshim.a $(B)/libpmcshim.so $(B)/pmcshim.pc $(B)/pmcshim-papi.pc
