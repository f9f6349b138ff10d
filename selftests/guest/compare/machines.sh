#!/bin/bash
# SPDX-License-Identifier: MIT
# What pmcread compare does on one kind of machine.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

stored=$top/selftests/data/baseline-v1.json
PATH=$workloads:$PATH
cd "$tmp" || exit
exec </dev/null

# ends NAME REGEX COMMAND...: REGEX matches the status, the output and the errors.
ends()
{
	run "${@:3}"
	check_match "$1" "$2" "$status $out$err"
}

# Through perf_event, which must know the core types.
regions_on_one_core_type()
{
	local regions=(pmcread compare --backend perf -r 1 -M 'per_k=2000*branches/instructions')
	# shellcheck disable=SC2016 # For the command's shell.
	local elsewhere='sh -c '\''PMCSHIM_CORE_TYPES=x${PMCSHIM_CORE_TYPES#?} exec phases both=1000'\'

	ends "a program with regions has its metric" '^2 .*per_k in all/both +[0-9]' \
		"${regions[@]}" 'phases both=1000' 'phases both=1000'
	check "and visits no other core type, so no row is flagged" test "${out/inconclusive:/}" = "$out"
	ends "it does visit them if their list is another machine's" \
		'^2 .*inconclusive: partial.*per_k in all/both +[0-9]' "${regions[@]}" \
		"$elsewhere" "$elsewhere"
}

case $PMCSHIM_RIG in
none)
	ends "without a PMU, compare points to the rig" '^125 .*no PMU.*tools/rig/run' \
		pmcread compare true true
	ends "and so does snippet" '^125 .*no PMU.*tools/rig/run' pmcread snippet nop
	;;
alderlake | lunarlake)
	ends "both commands keep to the big cores" ' on CPUs 0 \(cpu_core\)' \
		pmcread compare -r 1 'rounds 1000' 'rounds 1000'
	pmcread compare -C 1 -r 8 -e instructions --save small 'rounds 1000' 2>/dev/null
	ends "a baseline brings its core type" ' on CPUs 1 \(cpu_atom\)' \
		pmcread compare -r 1 --baseline small 'rounds 1000'
	ends "and refuses the other" '^125 .*core_type was cpu_atom, and is cpu_core' \
		pmcread compare -C 0 --baseline small 'rounds 1000'
	ends "an event of the other type is no pass" '^2 .*inconclusive: (partial|not-counted)' \
		pmcread compare -e cpu_atom/instructions/u 'rounds 1000' 'rounds 1000'
	[ ! -e /sys/devices/cpu_core ] || regions_on_one_core_type
	ends "a baseline of another CPU is refused" '^125 .*model 0x1a, and is .*model 0x(97|bd)' \
		pmcread compare --baseline "$stored" 'rounds 50000'
	;;
nehalem)
	ends "a baseline of version 1 is read" \
		'^1 .*instructions:u +user +100,054 +102,054 +\+1.999%.*B is worse' \
		pmcread compare --any-command --baseline "$stored" 'rounds 51000'
	check_match "with its metrics" 'per_branch +2\.0006 +2\.0005 .* same' "$out"
	ends "other events are refused" '^125 .*only the baseline has instructions:u' \
		pmcread compare -e branches --baseline "$stored" 'rounds 50000'

	# Without padding, these would add over a tenth to the instructions of true.
	pmcread compare -e instructions -r 8 --save base true 2>/dev/null
	ends "a larger environment changes little" 'instructions +user [0-9, ]+ [-+]0\.[0-9]+% ' \
		env CI_VARIABLE_{10..59}=/some/value pmcread compare -r 1 --baseline base true

	at_exit wipe_pmu
	ends "a disturbed count is no pass" '^2 .*inconclusive: disturbed' \
		pmcread compare --backend module -e instructions:u true 'rigctl set wipe'
	;;
esac
finish
