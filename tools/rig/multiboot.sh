# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154 # The variables are those of run.
# The part of tools/rig/run that boots a multiboot image, such as a bare-metal test, and no Linux.

# check_multiboot IMAGE [WORD...], with the words that followed the options.
check_multiboot() {
	(($# == 1)) || die "--multiboot runs no command: give the image its arguments with --append"
	[[ $kernel == 6.1 && $image == vmlinux && -z $log ]] ||
		die "--multiboot boots no Linux: leave out --kernel, --suspend and --log"
	[[ -f $1 && -r $1 ]] || die "cannot read the image '$1'"
	# QEMU would take any other file for a very old Linux, and run it.
	[[ $(od -An -v -tx4 -N8192 <"$1") == *1badb002* ]] ||
		die "'$1' has no header of Multiboot version 1 in its first 8 KiB"
}

# boot_multiboot IMAGE COMMAND-LINE. The two devices are those that kvm-unit-tests expects.
boot_multiboot() {
	local relay

	# QEMU gets a pipe of its own, since it would truncate a file and leave a terminal non-blocking.
	exec 8> >(exec cat)
	relay=$!
	machine=(-serial file:/dev/fd/8 -kernel "$1" -append "$2"
		 -device "isa-debug-exit,iobase=0xf4,iosize=4" -device pc-testdev)
	run_machine 3</dev/null 4>&8 5>&2
	exec 8>&-
	wait "$relay" || :
}
