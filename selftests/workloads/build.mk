# SPDX-License-Identifier: MIT

# The sampling tests need their call chains and source lines, whatever CFLAGS says.
$(B)/obj/selftests/workloads/chase.o: EXTRA_CFLAGS += -O2 -g -fno-omit-frame-pointer

$(B)/selftests/workloads/make_recording: $(call objects,$(addprefix tools/pmcread/,\
	perfdata/writer perfdata/memory perfdata/identity record/files dict launch signals \
	message output text))

$(B)/selftests/workloads/libcounting.so: private LDLIBS += $(LIB_LIBS)
$(B)/selftests/workloads/libcounting.so: $(B)/libpmcshim.a

# It measures first calls, to which its own lazy binding would add.
$(B)/selftests/workloads/regions: private EXTRA_LDFLAGS += -Wl,-z,now
