#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread stat gives the computed counts of an assembly loop, and stock perf's.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

count --backend module -e instructions:u,branches:u "$loop"
check_count "instructions equal the computed count" "$loop_instructions" instructions:u
check_count "branches equal the computed count" "$loop_branches" branches:u

# perf scales each core type of a hybrid CPU to the whole run, unless told not to.
if [ "${PMCSHIM_RIG:-nehalem}" != nehalem ]; then
	note "rig/perf.sh holds stock perf to the same counts of this loop, on each profile"
elif run perf stat --no-scale -x, -e instructions:u "$loop" && [ "$status" != 127 ]; then
	total=0
	while IFS=, read -r number _; do
		[[ ! $number =~ ^[0-9]+$ ]] || total=$((total + number))
	done <<<"$err"
	slack=$((loop_instructions / 1000))
	[ -z "${PMCSHIM_RIG:-}" ] || slack=0
	check_range "instructions equal stock perf's" $((total - slack)) $((total + slack)) \
		"${value[instructions:u]}"
else
	skip "instructions equal stock perf's" "perf is not installed"
fi

count "$workloads/x87_and_sse"
# On four counters they take turns, since the watchdog has one and perf is left another.
check_match "the default events exist here, and are counted" '^0 (ok|scaled) ok [1-9]' \
	"$status ${state[instructions]} ${state[task-clock]} ${value[cycles]}"

case ${PMCSHIM_RIG:-} in
nehalem)
	pair=FP_COMP_OPS_EXE:X87:SSE_FP:u
	pmcread stat --json -o "$tmp/json" -e "$pair,r7ffe:u" "$workloads/x87_and_sse"
	check_json "a split event shows its parts, and an unlisted one is flagged" "$tmp/json" '
		.backend == "module" and .events[1].status == "unlisted" and
		(.events[0] | .value == 500000 and .status == "ok" and .coverage == 1 and
		 .modes == "user" and [.parts[].value] == [300000, 200000])'
	check_refused "--no-split" 'X87.*SSE_FP' --no-split -e "$pair"
	check_match "explain gives the event that this CPUID calls for, and why" 'AAJ80.*pmc0 +0x7f89' \
		"$(pmcread explain branch-misses)"
	;;
alderlake | lunarlake)
	# CPU 0 is a P-core, and CPU 1 an E-core.
	run taskset -c 1 pmcread stat --csv -o "$tmp/csv" -e cpu_core/event=0xc0/u \
		"$workloads/x87_and_sse"
	load_counts
	check_eq "an event of the other core type has no value" "not-counted," \
		"${state[cpu_core/event=0xc0/u]},${value[cpu_core/event=0xc0/u]}"
	count -e cpu_core/event=0xc0/u taskset -c 0 taskset -c 1 "$workloads/x87_and_sse"
	check_eq "a move to that core type is flagged" partial "${state[cpu_core/event=0xc0/u]}"
	;;
esac

finish
