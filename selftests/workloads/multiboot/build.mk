# SPDX-License-Identifier: MIT
# An image for "tools/rig/run --multiboot". QEMU loads only 32-bit ones.

MULTIBOOT_IMAGE := $(B)/selftests/workloads/multiboot/count
$(MULTIBOOT_IMAGE): selftests/workloads/multiboot/count.S
	$(call step,AS)
	$(Q)$(CC) -m32 -static -nostdlib -no-pie -Wa,--noexecstack \
		-Wl,-Ttext-segment=0x100000,--build-id=none -o $@ $<

workloads: $(MULTIBOOT_IMAGE)
