#!/bin/bash
# SPDX-License-Identifier: MIT
# record --heap with IBS, as a member of the group. unit/record/heap_blocks.sh has the hard cases.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

[ "$(id -u)" = 0 ] || skip_all "needs root"
[ -e /sys/bus/event_source/devices/ibs_op ] || skip_all "needs IBS"
cd "$tmp" || exit
chmod 777 .
cp "$build"/{pmcread,libpmcread-heap.so} "$workloads/three_arrays" .
period=8192
[ ! -e /proc/lockdep ] || period=32768
run setpriv --reuid 65534 --regid 65534 --groups "$(stat -c %g /dev/pmcshim)" \
	./pmcread record -q --heap -e ibs_op//u -c $period --loads ./three_arrays $((period * 100))
check_eq "the recording ends well" 0 "$status"
rows perf.data "variable loads misses data_object" -s variable >rows.txt

# Each array is loaded once in a step, and there are 100 steps for each op of the period.
for array in weights table offsets; do
	line=$(grep -n "$array = malloc" "$top/selftests/workloads/three_arrays.c")
	read -r _ loads misses object < <(grep "^three_arrays.c:${line%%:*} " rows.txt)
	check_eq "$array is a row of the heap, named by its line" "[heap]" "$object"
	check_range "with its share of the loads" 55 175 "$loads"
	if [ $array = table ]; then
		check_range "nearly all miss" 90 100 $((100 * misses / loads))
		check_match "and it comes first" "^three_arrays.c:${line%%:*} " "$(<rows.txt)"
	else
		check_range "which mostly hit" 0 45 $((100 * misses / loads))
	fi
done
check_eq "perf skips the blocks, and agrees on the code" "$(perf_top perf.data)" "$(our_top perf.data)"

# The module reports execs, and code that allocates, in its own way. A static program is not reached.
run pmcread record -q -f -N --heap -a -e ibs_op//u -c $period --loads \
	sh -c "$workloads/loop; unshare -i ./three_arrays $((period * 5))"
check_match "only the program that gave no names is listed" '^0 [^(]*from loop .pid [0-9]+.: [^(]*$' \
	"$status $(grep 'no names from' <<<"$err")"
check_match "another IPC namespace has names" 'three_arrays.c:[0-9]+' \
	"$(rows perf.data variable -s variable)"
finish
