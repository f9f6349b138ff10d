# SPDX-License-Identifier: MIT
# The library that `pmcread record --heap` preloads into its command.

HEAP_LIBRARY := $(B)/libpmcread-heap.so

$(B)/obj/tools/heap/%.o: INCLUDES += -Itools -Itools/pmcread
# The general model of thread-local storage may call malloc(). Sanitizers follow frame pointers.
$(B)/obj/tools/heap/%.o: EXTRA_CFLAGS += -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-fno-builtin -fno-omit-frame-pointer -fasynchronous-unwind-tables

# With an unwinder of its own, it takes no lock that the program may hold while it allocates.
$(HEAP_LIBRARY): private LDLIBS += -shared -static-libgcc -Wl,-z,defs -ldl
# Every exec of the command pays for each segment, page and symbol, and most symbols are never used.
$(HEAP_LIBRARY): private LDLIBS += -nostartfiles \
	-Wl,-z,noseparate-code,-z,norelro,-z,lazy,-O1,--gc-sections
$(HEAP_LIBRARY): $(call objects,$(wildcard tools/heap/*.c))
	$(link)

$(B)/pmcread: | $(HEAP_LIBRARY)
