#!/bin/bash
# SPDX-License-Identifier: MIT
# Named events, split masks, presets and multiplexing, counted on a workload of known operations.
# With the argument "accuracy" it judges scaled counts instead, which needs an idle host.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

[ -n "$PMCSHIM_RIG" ] || skip_all "exact counts need the rig"
steady=$workloads/steady
rounds=20000

# exact NAME EVENT=PER_ROUND...: "6+1" is 6 in each round, and 1 before the loop.
exact()
{
	local rows=("${@:2}") expected='' seen='' events row n

	printf -v events '%s:u,' "${rows[@]%=*}"
	count --backend module --no-multiplex -e "$events" "$steady"
	for row in "${rows[@]}"; do
		n=${row#*=}
		expected+="$((${n%+*} * rounds + n - ${n%+*})) ok "
		seen+="${value[${row%=*}:u]} ${state[${row%=*}:u]} "
	done
	check_eq "$1" "$expected" "$seen"
}

the_founding_case()
{
	run perf stat -x, -e r0510:u,r0110:u,r0410:u "$steady"
	check_match "perf prints 0 for r0510, though each mask alone counts" \
		"^0,,r0510:u.*$((3 * rounds)),,r0110:u.*$((7 * rounds)),,r0410:u" "$err"
	check_eq "the module refuses those bits in a direct ioctl" \
		"EINVAL, for its unit masks" "$("$workloads/create_raw" 0510)"
	check_eq "and accepts one mask" accepted "$("$workloads/create_raw" 0410)"
	exact "the named pair gives the exact sum" FP_COMP_OPS_EXE:X87:SSE_FP=10
	check_eq "with its parts shown" "$((3 * rounds)) $((7 * rounds))" \
		"${value[FP_COMP_OPS_EXE:X87]} ${value[FP_COMP_OPS_EXE:SSE_FP]}"
}

# Count twelve events on Nehalem's four counters, over $1 times the usual rounds. Sets $scaled,
# and in parts of 10,000 the $worst error and the $busy counters on average.
twelve_events()
{
	local rows=(
		FP_COMP_OPS_EXE:X87=3 FP_COMP_OPS_EXE:SSE_FP=7 FP_COMP_OPS_EXE:SSE_FP_PACKED=5
		FP_COMP_OPS_EXE:SSE_FP_SCALAR=2 FP_COMP_OPS_EXE:SSE_SINGLE_PRECISION=4
		FP_COMP_OPS_EXE:SSE_DOUBLE_PRECISION=3 SSEX_UOPS_RETIRED:PACKED_DOUBLE=1
		MEM_INST_RETIRED:LOADS=6 MEM_INST_RETIRED:STORES=2 BR_INST_RETIRED:NEAR_CALL=1
		BR_INST_RETIRED:CONDITIONAL=1 branches=3
	)
	local words=() events row name expected off

	while ((${#words[@]} + 1 < $1)); do
		words+=(word)
	done
	printf -v events '%s:u,' "${rows[@]%=*}"
	count --backend module -e "$events" "$steady" "${words[@]}"
	scaled=0 worst=0 busy=0
	for row in "${rows[@]}"; do
		name=${row%=*}:u expected=$((${row#*=} * rounds * $1))
		[ "${state[$name]}" != scaled ] || scaled=$((scaled + 1))
		off=$(((${value[$name]:-0} - expected) * 10000 / expected))
		worst=$((${off#-} > worst ? ${off#-} : worst))
		# A value times its coverage, which has six decimals, is what was really counted.
		busy=$((busy + ${value[$name]:-0} * 10#${coverage[$name]/./} / 100 / expected))
	done
	note "the worst of twelve events is off by $worst in 10,000"
}

case $PMCSHIM_RIG:${1:-} in
nehalem:accuracy)
	twelve_events 100
	check_eq "twelve events are scaled" 12 "$scaled"
	check_range "and each is within 5% of its exact count" 0 500 "$worst"
	;;
nehalem:)
	the_founding_case
	twelve_events 10
	check_eq "twelve events are scaled" 12 "$scaled"
	check_range "and every round was counted by three, which leaves perf one" 29985 30001 "$busy"
	# The last needs counter 0 or 1, which the others would take if they were placed in order.
	exact "a constrained event gets its counter, though it comes last" \
		PAPI_LD_INS=6+1 PAPI_SR_INS=2 branches=3 L1D_ALL_REF:ANY=8+1
	;;
lunarlake:)
	for cpu in 0 1; do
		taskset -p -c "$cpu" $$ >/dev/null
		exact "each core type has its own events for branches and loads: CPU $cpu" \
			PAPI_BR_CN=1 PAPI_LD_INS=6+1
	done
	exact "a small core counts FLOPs with one event" FP_FLOPS_RETIRED.ALL=20
	;;
skylake: | sapphirerapids:)
	exact "FLOPs are weighted by their elements" PAPI_FP_OPS=20
	exact "two masks that combine share a counter" \
		FP_ARITH_INST_RETIRED.SCALAR_DOUBLE:128B_PACKED_DOUBLE=3 PAPI_LD_INS=6+1
	;;
zen3: | zen4: | zen5:)
	exact "each FLOP event counts on a pair of counters, beside another event" \
		branches=3 PAPI_FP_OPS=20 RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS=20
	[ "$PMCSHIM_RIG" = zen3 ] ||
		exact "PAPI 7.2's presets count operations by type" PAPI_FP_INS=7 PAPI_VEC_INS=5
	;;
*)
	skip_all "nothing to count on $PMCSHIM_RIG"
	;;
esac
finish
