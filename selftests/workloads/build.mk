# SPDX-License-Identifier: MIT

# The sampling tests need their call chains and source lines, whatever CFLAGS says.
$(B)/obj/selftests/workloads/chase.o: EXTRA_CFLAGS += -O2 -g -fno-omit-frame-pointer

$(B)/selftests/workloads/make_recording: $(call objects,$(addprefix tools/pmcread/,\
	perfdata/writer perfdata/memory perfdata/identity record/files dict launch signals \
	message output text))
