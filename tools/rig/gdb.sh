# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # tools/rig/run sets the options and paths.
# --gdb. Whoever reaches QEMU's stub controls QEMU, and so acts as the user who started it. So the
# stub listens on a socket in $work, which only that user can enter, and never on a port.

# Add to $machine a stub that holds the guest at its first instruction.
add_gdb_stub() {
	local socket=$work/gdb/socket

	(($(printf %s "$socket" | wc -c) < 108)) ||
		die "--gdb needs a shorter \$TMPDIR, since a socket's path has 107 bytes at most"
	mkdir "$work/gdb"
	cp "$here/gdb_attach.py" "$work/gdb/attach.py"
	if [ -z "$multiboot" ]; then
		ln -s "$linux/vmlinux" "$work/gdb/vmlinux"
		ln -s "$linux/modules/kernel" "$work/gdb/kernel-modules"
		ln -s "${module%/*}" "$work/gdb/our-modules"
	fi
	machine+=(-chardev "socket,id=gdb,path=${socket//,/,,},server=on,wait=off" -gdb chardev:gdb -S)
}

# Say how to attach, once QEMU listens.
invite_gdb() {
	until [ -S "$work/gdb/socket" ]; do
		sleep 0.1
	done
	printf 'rig: the guest waits for gdb. In another terminal, run:\n  gdb -x %q\n' \
		"$work/gdb/attach.py" >&2
}
