#!/bin/bash
# SPDX-License-Identifier: MIT
# What `pmcread record --heap` adds to the instructions of a program that allocates little. They
# are counted from the program's exec to its end, without the recorder's own.
set -euo pipefail

# With IBS the library has to list its mappings, which costs more. Long periods keep samples rare.
event=(-e page-faults -c 1000000000)
[ ! -e /sys/bus/event_source/devices/ibs_op ] || [ ! -e /dev/pmcshim ] || event=(-e ibs_op//u -c 1048560)

# least PROGRAM [OPTION]: the instructions of five runs, which differ by their timer ticks. They
# are on the last CPU, so that nohz_full can take the ticks away.
least()
{
	# shellcheck disable=SC2016 # The inner shell expands it.
	pmcread record -q -f -N -o /dev/null "${event[@]}" "${@:2}" \
		taskset -c $(($(nproc --all) - 1)) \
		sh -c 'for run in 1 2 3 4 5; do pmcread stat --csv -e instructions "$0"; done' "$1" 2>&1 |
		awk -F, '$1 == "instructions" { print $2 }' | sort -n | sed -n 1p
}

# row PROGRAM [PART]: the budget is that part of the program's own instructions.
row()
{
	local alone watched

	alone=$(least "$1") watched=$(least "$1" --heap)
	printf '95\tWhat record --heap adds to %s\t%d\t0\tthe program\t%d\t0\t%d\t-1\t\n' "${1##*/}" \
		$((${watched:?no count} - ${alone:?no count})) "$alone" $((${2-0} ? alone / ${2-1} : -1))
}

row build/selftests/workloads/three_arrays 20
row true
