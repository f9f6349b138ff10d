#!/bin/bash
# SPDX-License-Identifier: MIT
# Named events, split masks, presets and multiplexing, counted on a workload of known operations.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

[ -n "$PMCSHIM_PROFILE" ] || skip_all "exact counts need the rig"
rounds=20000

# count EVENTS [WORD...]: count the workload, and set $values and $statuses.
count()
{
	rm -f "$tmp/json"
	run pmcread stat --backend module --json -o "$tmp/json" -e "$1" "$workloads/mix" "${@:2}"
	[ "$status" = 0 ] || note "$err"
	read -ra values <<<"$(jq -j '.events[] | "\(.value) "' "$tmp/json")"
	statuses=$(jq -r '[.events[].status] | unique | join(" ")' "$tmp/json")
}

# exact NAME EVENTS PER_ROUND...: "6+1" is 6 in each round, and 1 before the loop.
exact()
{
	local expected=() n

	for n in "${@:3}"; do
		expected+=($((${n%+*} * rounds + n - ${n%+*})))
	done
	count "$2"
	check_eq "$1" "${expected[*]} ok" "${values[*]} $statuses"
}

the_founding_case()
{
	run perf stat -x, -e r0510:u,r0110:u,r0410:u "$workloads/mix"
	check_eq "perf prints 0 for r0510, though each mask alone counts" \
		"0 $((3 * rounds)) $((7 * rounds))" "$(cut -d, -f1 <<<"$err" | xargs)"
	check_eq "the module refuses those bits in a direct ioctl" \
		"EINVAL, for its unit masks" "$("$workloads/create_raw" 0510)"
	check_eq "and accepts one mask" accepted "$("$workloads/create_raw" 0410)"
	exact "the named pair gives the exact sum" FP_COMP_OPS_EXE:X87:SSE_FP:u 10
	check_eq "with its parts shown" "$((3 * rounds)) $((7 * rounds))" \
		"$(jq '.events[0].parts[].value' "$tmp/json" | xargs)"
}

twelve_events_on_four_counters()
{
	local table=(
		FP_COMP_OPS_EXE:X87=3 FP_COMP_OPS_EXE:SSE_FP=7 FP_COMP_OPS_EXE:SSE_FP_PACKED=5
		FP_COMP_OPS_EXE:SSE_FP_SCALAR=2 FP_COMP_OPS_EXE:SSE_SINGLE_PRECISION=4
		FP_COMP_OPS_EXE:SSE_DOUBLE_PRECISION=3 SSEX_UOPS_RETIRED:PACKED_DOUBLE=1
		MEM_INST_RETIRED:LOADS=6 MEM_INST_RETIRED:STORES=2 L1D_ALL_REF:ANY=8
		BR_INST_RETIRED:CONDITIONAL=1 branches=3
	)
	local events length worst i expected off words

	events=$(printf '%s:u,' "${table[@]%=*}")
	# The guest's clock runs while a busy host has it stopped, which only a longer run evens out.
	for length in 20 80 320; do
		mapfile -t words < <(seq 2 $length)
		count "$events" "${words[@]}"
		worst=0
		for i in "${!table[@]}"; do
			expected=$((${table[i]#*=} * rounds * length))
			off=$(((values[i] - expected) * 10000 / expected))
			worst=$((${off#-} > worst ? ${off#-} : worst))
		done
		note "over $((rounds * length)) rounds, the worst is off by $worst in 10,000"
		[ "$worst" -gt 500 ] || break
	done
	check_eq "twelve events on four counters are marked as scaled" "12 scaled" \
		"${#values[@]} $statuses"
	check_range "and each is within 5% of its exact count" 0 500 "$worst"
}

case $PMCSHIM_PROFILE in
nehalem)
	the_founding_case
	twelve_events_on_four_counters
	# The last needs counter 0 or 1, which the others would take if they were placed in order.
	exact "a constrained event gets its counter, though it comes last" \
		"{PAPI_LD_INS,PAPI_SR_INS,branches,L1D_ALL_REF:ANY}:u" 6+1 2 3 8+1
	;;
skylake | sapphirerapids)
	exact "FLOPs are weighted by their elements" PAPI_FP_OPS:u 20
	exact "two masks that combine share a counter" \
		FP_ARITH_INST_RETIRED.SCALAR_DOUBLE:128B_PACKED_DOUBLE:u,PAPI_LD_INS:u 3 6+1
	;;
zen3 | zen4)
	exact "the FLOP event counts on a pair of counters, beside others" \
		"{branches,PAPI_FP_OPS,PAPI_FAD_INS,PAPI_BR_CN}:u" 3 20 20 1
	;;
*)
	skip_all "nothing to count on $PMCSHIM_PROFILE"
	;;
esac
finish
