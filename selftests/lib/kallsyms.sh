# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests that run perf record, report or script. Source it after ktap.sh.

# perf reads /proc/kallsyms several times, and under emulation each takes seconds. Until the test
# ends, the rig's guest has only the bounds of the kernel's text there.
hide_kallsyms()
{
	[ -n "${PMCSHIM_RIG-}" ] || return 0
	# shellcheck disable=SC2154 # ktap.sh sets it
	printf '%s T %s\n' ffffffff80000000 _text ffffffff80000000 _stext ffffffffbfffffff _etext \
		>"$tmp/kallsyms"
	mount --bind "$tmp/kallsyms" /proc/kallsyms && at_exit umount /proc/kallsyms
}
