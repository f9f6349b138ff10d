# SPDX-License-Identifier: MIT
# shellcheck shell=bash

# Make ./vmlinux from ./bzImage.
# The boot protocol's header locates the compressed payload, which ends with four bytes of size.
extract_vmlinux() {
	local sectors offset length

	sectors=$(od -An -tu1 -j 497 -N 1 bzImage)
	read -r offset length < <(od -An -tu4 -j 584 -N 8 bzImage)
	dd if=bzImage of=payload iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	xz -dc <payload >vmlinux 2>/dev/null || zstd -dc <payload >vmlinux
	rm payload
}
