#!/bin/bash
# SPDX-License-Identifier: MIT
# On the perf back end, a profile says what share of the events no sample covers.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

cd "$tmp" || exit
loop=$workloads/loop
record=(pmcread record --backend perf -e instructions:u)

# field NAME: from the JSON in $out. In the rig, jq is slow to start.
field()
{
	sed -n "s/^  \"$1\": \"\\?\\([^\",]*\\).*/\\1/p" <<<"$out"
}

# The loop has 10,000,004 instructions, and the shell far fewer: no process lives for a period.
run "${record[@]}" -c 12000000 taskset -c 0 sh -c "$loop; $loop; $loop; :"
check_match "record says that no sample covers short children" 'no sample covers 100\.0%.*uncovered' "$err"
run pmcread report --json
check_eq "and so does the report" "uncovered 1" "$(field status) $(field uncovered)"
check_range "with the events of all of them" 30000012 32000000 "$(field events)"

taskset -c 0 "${record[@]}" -q -f -c 4000000 "$loop"
run pmcread report --json
check_match "one process leaves only its last period" '^ok 2 0\.(2|19999[0-9]*|20000[0-9]*)$' \
	"$(field status) $(field samples) $(field uncovered)"

run "${record[@]}" -f "$loop"
if [ -n "${PMCSHIM_RIG-}" ]; then
	check_match "by default, a period that gives this short run 99 samples" \
		'overflow, period 100,003 ' "$err"
else
	check_match "the default is a frequency" 'overflow, [0-9,]+ samples a second' "$err"
fi
finish
