#!/bin/bash
# SPDX-License-Identifier: MIT
# perf records no boot, and the same kernel puts a module elsewhere in the next one.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

[ "$(id -u)" = 0 ] || skip_all "needs root"
cd "$tmp" || exit
text=$(grep -m 1 ' _text$' /proc/kallsyms)
# A function with only one name: those that load and unload a module have two.
read -r ip _ name _ < <(grep -m 1 ' [tT] pmcshim_ioctl.*\[pmcshim\]' /proc/kallsyms)
start=$(awk '$1 == "pmcshim" { print $6 }' /proc/modules)

# symbol START: that of a sample in our module, if it was recorded at START.
symbol()
{
	/usr/bin/python3 -S "$top/selftests/lib/forge.py" kernel perf.data "${text%% *}" "$ip" "" \
		"$(uname -r)" pmcshim "$1"
	rows perf.data "object symbol"
}

check_eq "a module that has stayed has its symbols" "[kernel] $name" "$(symbol "$start")"
check_eq "one that has moved has none" "[kernel] " "$(symbol "$(printf %x $((start - 4096)))")"
finish
