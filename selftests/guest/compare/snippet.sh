#!/bin/bash
# SPDX-License-Identifier: MIT
# snippet.sh [BACKEND]: the counts of pmcread snippet, and of the C++ form of pmcshim_measure().
# shellcheck disable=SC2016 # A dollar starts a number in AT&T syntax.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

export PMCSHIM_BACKEND=${1:-module}

# costs NAME VALUES ARG...: the events have exactly these values, and no flag.
costs()
{
	local line seen=()

	run pmcread snippet --json "${@:3}"
	while read -r line; do
		[[ ! $line =~ ^\"(value|status)\":\ \"?([^\",]*) ]] || seen+=("${BASH_REMATCH[2]}")
	done <<<"$out"
	check_eq "$1" "0 ${2// / ok } ok" "$status ${seen[*]}$err"
}

rigctl set overcount=1
at_exit rigctl clear overcount
costs "nop is one instruction, though each interrupt adds one" "1 0" -e instructions,branches nop
rigctl clear overcount
costs "a jump is one branch" "1 1" -e instructions:u,branches:u 'jmp 1f; 1:'
costs "--init is not counted, and more events than counters are exact" "10 3 3 2 2 1 1" \
	--init 'mov $50, %ecx; 1: loop 1b; lea 64(%r14), %rbx' \
	-e instructions,branches,PAPI_BR_CN,PAPI_LD_INS,PAPI_BR_TKN,PAPI_SR_INS,PAPI_BR_NTK \
	'mov $3, %ecx; again: dec %ecx; jnz again; mov (%rbx), %rax; mov 8(%rbx), %rax; mov %rax, (%rbx)'
[ "$PMCSHIM_RIG" != nehalem ] || check_match "in passes" '"passes": [2-9]' "$out"

run "$workloads/lambdas"
check_eq "lambdas" "lambda 5, reference 3, pointer 1, kept 1, thrown in call 3 of 3, error -22" "$out"
[ "$PMCSHIM_BACKEND" = module ] || finish

run "$build/examples/benchmark" --benchmark_min_time=0.001 --benchmark_filter=/100$
check_match "Google Benchmark gets the counts" 'sum/100 .* branches=[0-9]+ instructions=[1-9]' "$out"

if [ "$PMCSHIM_RIG" = nehalem ]; then
	run pmcread quirks --allow-refused --pair FP_COMP_OPS_EXE:X87,FP_COMP_OPS_EXE:SSE_FP \
		--init fld1 --snippet 'fmul %st, %st; addss %xmm1, %xmm0; addss %xmm1, %xmm0'
	check_match "quirks counts 10,000 copies, and nothing else" \
		'^0 .* zero .*A 10000, B 20000, A\|B 0' "$status $out"
fi
run pmcread quirks -x counters --snippet 'incq (%r14); cmpq $2000, (%r14); jb 1f; ud2; 1:'
check_match "and tells of a fault in mid-experiment" '^125 .*does not execute' "$status $err"
finish
