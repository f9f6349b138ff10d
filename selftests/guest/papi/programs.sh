#!/bin/bash
# SPDX-License-Identifier: MIT
# Programs that were built against Debian's PAPI, and programs written for PAPI, on our library.
# With --all, the slow ones too.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

command -v papi_avail >/dev/null || skip_all "needs Debian's papi-tools"
export LD_LIBRARY_PATH=$build/papi
cd "$tmp" || exit 1

if [ "${PMCSHIM_RIG-}" = none ]; then
	run papi_avail
	check_match "without a PMU, no preset is available" "108 possible events, 0 are" "$out"
	run "$workloads/papi5"
	check_eq "and a program gets an error" "1 " "$status $out"
	run papi_component_avail
	check_match "and the component says why" "Disabled: .*PMU" "$out"
	finish
fi

# value EVENT: its count in the output of papi_command_line.
value()
{
	awk -v event="$1" '$1 == event && $2 == ":" { print $3 }' <<<"$out"
}

run papi_avail
listed=$(awk '/^PAPI_/ && $3 == "Yes" { print $1 }' <<<"$out")
check_match "papi_avail lists the basic presets" "PAPI_TOT_INS.*PAPI_BR_INS.*PAPI_TOT_CYC" "$listed"
check_match "and the CPU's model" "$(sed -n 's/^model name\t: //p;T;q' /proc/cpuinfo |
	sed 's/[][().+]/./g')" "$out"
run papi_avail --check
check_eq "an event set takes every one of them" "$listed" \
	"$(grep -oE '^PAPI_\w+' <<<"$out")"

run papi_decode -a
check_eq "papi_decode gives each of them its native events" "$listed" \
	"$(awk -F, '/^PAPI_/ && $NF !~ /^$|"$/ { print $1 }' <<<"$out")"
native=$(sed -n 's/^PAPI_TOT_INS,.*,//p' <<<"$out")

run papi_native_avail --noqual
check_range "papi_native_avail lists the CPU's events" 30 1000 "$(grep -c '^| [A-Z]' <<<"$out")"
check_match "with retired instructions among them" "\| (INST_RETIRED|RETIRED_INSTRUCTIONS) " "$out"

# It runs a loop of 20,000,000 rounds and a little more, which is slow in the rig.
if [ "${1-}" = --all ]; then
	run papi_command_line PAPI_TOT_INS "$native" PAPI_BR_INS
	check_range "papi_command_line counts its loop's branches" 20000000 21000000 \
		"$(value PAPI_BR_INS)"
	preset=$(value PAPI_TOT_INS)
	check_range "a preset and its native event agree" $((preset - 100)) $((preset + 100)) \
		"$(value "$native")"
fi

run papi_cost -t 200
check_match "papi_cost times start and stop, read, accum and reset" \
	"^0 .*PAPI_start/stop.*mean cycles +: [1-9].*PAPI_read .*PAPI_accum .*PAPI_reset " \
	"$status $out"

while read -r name; do
	if [ ! -e "$build/papi-examples/$name" ]; then
		skip "papi-examples: $name" "this system leaves out /usr/share/doc, which has its source"
		continue
	fi
	PATH=$build/papi-examples:$PATH run "$build/papi-examples/$name" TESTS_QUIET </dev/null
	check_match "papi-examples: $name" "^0 .*PASSED$" "$status $out"
done <"$top/selftests/slow/papi/quick.txt"

check_range "a PAPI 5 program counts its loops" 2000000 2005000 "$("$workloads/papi5")"

run "$build/examples/runtime" +PAPI_BR_INS '#0x40000000' 10
read -r _ mutator collector < <(grep ^PAPI_BR_INS <<<"$out")
check_range "the runtime's mutator has its loop" 40960 42000 "$mutator"
check_range "and its collector has its own" 10240 11200 "$collector"
check_match "the first native code is cycles" $'\ncycles +[1-9][0-9]+ +[1-9]' "$out"
run "$build/examples/runtime" '#0x40000040'
check_match "another library's native code is an error" "^1 .*no event has the code" "$status $err"

calls()
{
	strace -o "trace.$1" "$build/examples/runtime" +PAPI_TOT_INS +PAPI_TOT_CYC "$1" \
		>/dev/null && wc -l <"trace.$1"
}

few=$(calls 1)
# On a hybrid CPU the library starts a thread once, and may or may not have to wait for it.
check_range "200 more switches make no system call" $((few - 2)) $((few + 2)) "$(calls 101)"
finish
