#!/bin/bash
# SPDX-License-Identifier: MIT
# A kernel that is too old for the module gets one line that says so, and no compiler errors.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

headers=$("$top/tools/rig/kernel" 6.1)/build
line=$'[^\n]*'

# The rig's headers stand in for older ones, under another number.
for old in 5.9 4.18; do
	run make -s -C "$top" module KDIR="$headers" MODULE_OUT="$tmp/module" \
		KBUILD_ARGS="VERSION=${old%.*} PATCHLEVEL=${old#*.}"
	check_match "$old is refused in one line" \
		"^2 ${line}needs Linux 5\.10 or later, but these headers are those of $old: $line$" \
		"$status $(grep -Ev '^make(\[[0-9]+\])?: ' <<<"$err")"
done

for new in 5.10 5.15 6.0; do
	check "$new is accepted" make -s -f "$top/Kbuild" --eval 'nothing: ;' nothing \
		VERSION="${new%.*}" PATCHLEVEL="${new#*.}"
done
finish
