#!/bin/bash
# SPDX-License-Identifier: MIT
# Through the module, children that end within one period or one turn get their share.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../lib/pmcread.sh"

cd "$tmp" || exit
# times N PROGRAM: a shell command that runs it N times.
times()
{
	echo "i=0; while [ \$i -lt $1 ]; do $2; i=\$((i + 1)); done"
}

# Each loop has 10,000,004 instructions, a quarter of the period. So twenty are worth five samples.
pmcread record -q --backend module -e instructions:u -c 40000000 \
	sh -c "$(times 20 "$workloads/loop")"
check_range "short children are sampled by their share of the events" 4 6 \
	"$(pmcread report --folded | awk '/^loop;/ { n += $NF } END { print n + 0 }')"

# mix ends long before its first turn does, and the shell counts only from its own exec.
events=$(for threshold in {1..12}; do printf 'r%x0000c0:u,' "$threshold"; done)
count --backend module -e "${events%,}" sh -c "$(times 24 "$workloads/mix")"
least=$(printf '%s\n' "${coverage[@]}" | sort -n | head -n 1)
note "coverages: ${coverage[*]}"
check_range "and each multiplexed event has its turns in them" 100000 1000000 $((10#${least/./}))
finish
