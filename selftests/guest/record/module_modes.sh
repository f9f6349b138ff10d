#!/bin/bash
# SPDX-License-Identifier: MIT
# What the module adds for record: a frequency and the kernel's frames; and what it leaves to perf.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

[ "$(id -u)" = 0 ] || skip_all "needs root"
cd "$tmp" || exit
loop=$workloads/loop

# The timer is the judge of time. The first samples come faster, while the period grows.
run pmcread record -F 200 -e instructions:u,task-clock:u "$loop"
check_match "-F samples through the module" '^0 .*module back end.* 200 samples a second' "$status $err"
samples=$(field samples) ticks=$(field samples -e task-clock)
check_range "about as often as a timer" $((ticks / 2)) $((2 * ticks + 20)) "$samples"
check_range "and the periods add up to the loop's instructions" 6000000 10000004 \
	$((samples * $(field period)))

run pmcread record -f -e cycles:uP "$loop"
check_match "cycles:P works" '^0 .*module back end' "$status $err"
run pmcread record -f --backend module --call-graph dwarf true
check_match "the module refuses to copy stacks" '^125 .*perf back end' "$status $err"

many=$(seq -s, -f 'r%g0000c4:u' 5)
run pmcread record -f -e "$many" true
check_match "an event too many is refused" '^125 .*no counter is left for r50000c4:u' "$status $err"
run pmcread record -f --backend perf -e "$many" true
check_match "or, since perf_event takes it, flagged" ': disturbed: ' "$err"

pmcread record -q -f -g -c 50021 -e instructions "$workloads/many_faults" 1500 2>/dev/null
check_match "the kernel's frames follow the user's" ';main;asm_exc_page_fault;exc_page_fault;' \
	"$(pmcread report --folded 2>&1)"
pmcread record -q -f -g -c 20011 -e instructions:u "$workloads/many_faults" 500 2>/dev/null
check_eq "user mode alone has none" 0 "$(pmcread report --folded 2>&1 | grep -c 'kernel\|page_fault')"

pmcread record -q -f -a -c 10007 -e instructions:k sleep 0.2 2>/dev/null
check_eq "the idle threads have no name of their own, which pprof would reject" swapper \
	"$(rows perf.data command -s command | grep swapper)"

if [ ! -e /sys/bus/event_source/devices/ibs_op ]; then
	run pmcread record -e cycles:upp true
	check_match "PEBS is left to perf" '^125 .*perf record -e .*config=0x3c.*upp.* -- true' "$status $err"
	check_match "which takes our spelling" '10000004,,instructions.u,' \
		"$(perf stat -x, -e "$(pmcread explain --perf -e instructions:u)" "$loop" 2>&1)"
fi
finish
