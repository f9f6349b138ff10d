# SPDX-License-Identifier: MIT
# libpapi, for each of PAPI's sonames, and its headers. Each library holds a private copy of
# libpmcshim, so it needs no search path of its own. They differ only in version.o.

PAPI_SONAMES := 5 6.0 7.0 7.1 7.2
# Other names that releases of PAPI 5 had, from PAPI's own makefile and from Debian.
PAPI5_ALIASES := 5.2.0.0 5.3.0.0 5.3.2.0 5.4.0.0 5.4.1.0 5.4.2.0 5.4.3.0 5.3 5.4 5.4.1 5.4.3 5.7

PAPI_SRCS := $(filter-out %/version.c,$(call sources,lib/papi,*.c))
PAPI_OBJS := $(call objects,$(PAPI_SRCS))
PAPI_LIBS := $(LIB_LIBS) -lrt
PAPI_VERSION_OBJS := $(PAPI_SONAMES:%=$(B)/obj/lib/papi/version-%.o)
PAPI_SHARED := $(PAPI_SONAMES:%=$(B)/papi/libpapi.so.%)
PAPI_ALIASES := $(PAPI5_ALIASES:%=$(B)/papi/libpapi.so.%)
PAPI_C_HEADERS := $(wildcard lib/include/papi/*.h)
PAPI_FORTRAN_HEADERS := $(addprefix $(B)/papi/include/,fpapi.h f77papi.h f90papi.h)

$(eval $(call stamp,$(B)/obj/lib/papi/sources,PAPI_SRCS))

$(PAPI_OBJS): EXTRA_CFLAGS += -fno-strict-aliasing
$(B)/obj/lib/papi/count.o: EXTRA_CFLAGS += -fno-tree-vectorize

$(PAPI_VERSION_OBJS): $(B)/obj/lib/papi/version-%.o: lib/papi/version.c $(B)/obj/toolchain
	$(call step,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $< \
		-D'NEWEST=PAPI_VERSION_NUMBER($(shell echo $(*:5=5.7) | tr . ,),0,0)'

# $(call link_papi,VERSION): a command that lacks only the output and its soname.
link_papi = $(CC) -shared $(ALL_LDFLAGS) -Wl,-z,defs,-z,nodelete,-z,now -Wl,-Bsymbolic \
	-Wl,--version-script=lib/papi/libpapi.map $(PAPI_OBJS) $(B)/obj/lib/papi/version-$(1).o \
	$(B)/libpmcshim.a $(PAPI_LIBS) -static-libgcc

$(PAPI_SHARED): $(B)/papi/libpapi.so.%: $(B)/obj/lib/papi/version-%.o $(PAPI_OBJS) \
		$(B)/libpmcshim.a lib/papi/libpapi.map $(B)/obj/lib/papi/sources
	$(call step,LD)
	$(Q)$(call link_papi,$*) -Wl,-soname,$(@F) -o $@

$(B)/papi/libpapi.so: $(B)/papi/libpapi.so.7.0
$(PAPI_ALIASES): $(B)/papi/libpapi.so.5
$(B)/papi/libpapi.so $(PAPI_ALIASES):
	$(Q)ln -sf $(<F) $@

# A static libgfortran that finds pthread_key_create() calls these too, through weak references
# that do not link them in. Without them, "gfortran -static" makes a program that crashes at exit.
GFORTRAN_CALLS := $(addprefix pthread_,cond_broadcast cond_destroy cond_init cond_wait getspecific \
	key_delete mutex_destroy mutex_init mutex_trylock rwlock_destroy rwlock_init rwlock_rdlock \
	rwlock_trywrlock rwlock_unlock rwlock_wrlock)

# One object, so that no constructor is left out, and so that its libpmcshim stays private even in
# a program that links libpmcshim.a as well.
$(B)/obj/lib/papi/whole.o: $(PAPI_OBJS) $(B)/obj/lib/papi/version-7.0.o $(B)/libpmcshim.a \
		$(B)/obj/lib/papi/sources
	$(call step,LD)
	$(Q)$(CC) -r -nostdlib $(GFORTRAN_CALLS:%=-u %) -o $@ $(filter %.o %.a,$^)
	$(Q)$(or $(OBJCOPY),objcopy) --wildcard -G 'PAPI_*' -G 'PAPIF_*' -G 'papif_*' $@

$(B)/papi/libpapi.a: $(B)/obj/lib/papi/whole.o
	$(archive)

$(PAPI_FORTRAN_HEADERS): lib/papi/fortran-include $(PAPI_C_HEADERS)
	$(call step,GEN)
	$(Q)$< $@ $(CC)

$(B)/papi/include/%.h: lib/include/papi/%.h
	$(call step,COPY)
	$(Q)cp $< $@

programs: $(PAPI_SHARED) $(PAPI_ALIASES) $(B)/papi/libpapi.so $(B)/papi/libpapi.a \
	$(PAPI_FORTRAN_HEADERS) $(PAPI_C_HEADERS:lib/include/papi/%=$(B)/papi/include/%)
