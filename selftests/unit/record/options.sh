#!/bin/bash
# SPDX-License-Identifier: MIT
# Frequencies, several events, software events and call graphs, on the host. Stock perf is the judge.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

cd "$tmp" || exit
for row in 'nehalem cycles:upp cpu/config=0x3c,name=cycles.upp/upp' \
	   'zen4 ibs_op//u,faults:u ibs_op/cnt_ctl=1/u,page-faults:u' \
	   'zen4 {r00c0,r00c2}:k {cpu/config=0xc0,name=_r00c0/k,cpu/config=0xc2,name=_r00c2/k}' \
	   'alderlake branches cpu_core/config=0xc4,name=branches/,cpu_atom/config=0xc4,name=branches/'; do
	read -r cpu events spelling <<<"$row"
	check_eq "$events for perf" "$spelling" "$(pmcread explain --perf --cpu "$cpu" -e "$events")"
done
run pmcread explain --perf --cpu nehalem -e cycles,r0510:pp
check_match "a refused mask leaves nothing for perf" '^1  pmcread: .*cannot share' "$status $out $err"
run pmcread record -F 99 --call-graph lbr -e task-clock -o a.data echo 'a b'
check_match "LBR is left to perf, with the whole command" \
	"^125 .*perf record -e task-clock -F 99 '?--call-graph=lbr'? -o a.data -- echo 'a b'\$" "$status $err"

# Made by this version, on a host without a PMU. The expected figures are those of `perf script`.
stored=$top/selftests/data/version-2.data
check_eq "format version 2 still opens" \
	"$(perf script -f -i "$stored" -F event | grep -c page-faults) software ok" \
	"$(ask "$stored" '"\(.samples) \(.mode) \(.status)"' -e page-faults --symfs /dev/null)"
check_match "with its heap blocks" '^three_arrays\+0x[0-9a-f]+$' \
	"$(ask "$stored" '.rows[0].variable' -e page-faults -s variable --symfs /dev/null)"

perf record -q -N -e cpu-clock:u -o probe.data true 2>/dev/null ||
	skip_all "perf_event does not sample on this host"
record=(pmcread record -q -f)
chase=$workloads/chase

"${record[@]}" -F 500 -e task-clock:u,page-faults:u "$chase" 1000000 2>/dev/null
check_eq "-F sets a timer's period" 2000000 "$(ask perf.data .period)"
check_eq "and a frequency for other events" 500 "$(ask perf.data .frequency --event page-faults)"
"${record[@]}" -e task-clock:u -e page-faults:u "$chase" 1000000
for event in task-clock page-faults; do
	check_eq "perf finds as many samples of $event" "$(perf script -F event | grep -c $event)" \
		"$(ask perf.data .samples --event $event)"
done
check_eq "every fault is sampled, with its variable" 1 \
	"$(ask perf.data '.variables[0] | select(.variable == "nodes") | .samples / 4096 | round' \
		--event page-faults:u)"
run pmcread report
check_match "the report names the other events" '--event .*task-clock:u, page-faults:u' "$err"
run pmcread report --event cycles
check_match "and so does a wrong name" '^125 .*no event .*task-clock:u, page-faults:u' "$status $err"
run "${record[@]}" -e context-switches:u true
check_match "an event that user mode never has is refused" '^125 .*kernel mode' "$status $err"
run "${record[@]}" -e cycles:uP true
check_eq "cycles:P works, even without a PMU" 0 "$status"
run "${record[@]}" -c 20 -e page-faults:u true
check_match "a few samples draw a warning" 'too few samples' "$err"

"${record[@]}" -e page-faults:u --call-graph dwarf "$workloads/many_faults" 20000
check_eq "with stacks, faults go by frequency" 4000 "$(ask perf.data .frequency)"
# The timer cannot keep up with this period, but the rings can.
fast=("${record[@]}" -e task-clock:u -c 10000)
"${fast[@]}" -m 2048 "$chase" 300000 2>/dev/null
check_eq "a timer that is late loses no sample" 0 "$(ask perf.data .lost)"
# shellcheck disable=SC2016 # The inner shell expands them.
"${fast[@]}" -m 4 sh -c 'kill -STOP $PPID; "$0" 300000; kill -CONT $PPID' "$chase" 2>/dev/null
check_range "a full ring does" 1 100000000 "$(ask perf.data .lost)"

# 65,536 are kept, then half of the next 131,072, and a quarter of the rest.
"${record[@]}" -m 2048 -e page-faults:u "$workloads/many_faults" 200000
check_range "a long run is thinned" 128000 135000 "$(ask perf.data .samples)"
check_eq "the totals still add up" true \
	"$(ask perf.data '.taken == .samples + .thinned + .lost and .thinned == .filtered')"
check_eq "and so do the stacks" "$(ask perf.data .samples)" \
	"$(pmcread report --folded | awk '{ n += $NF } END { print n }')"

for form in "--call-graph fp" --call-graph=fp --call-graph; do
	# shellcheck disable=SC2086 # One word or two.
	"${record[@]}" -e task-clock:u $form "$chase" 500000 2>/dev/null
	check_match "$form follows frame pointers" 'main;walk;chase' "$(pmcread report --folded 2>&1)"
done
"${record[@]}" -e task-clock:u -F 1000 --call-graph dwarf,4096 "$workloads/three_arrays" 10000000 2>/dev/null
check_match "perf unwinds a program without frame pointers" 'add_up[^ ]* main __libc_start' \
	"$(perf script --no-inline -F ip,sym | awk 'NF { print $2 }' | paste -sd ' ')"
if perf record -q -N -e cpu-clock:k -o probe.data true 2>/dev/null; then
	"${record[@]}" -g -e task-clock "$workloads/many_faults" 30000 2>/dev/null
	check_match "the kernel's frames follow the user's" ';main;[a-z_]*exc_page_fault;' \
		"$(pmcread report --folded 2>&1)"
fi
finish
