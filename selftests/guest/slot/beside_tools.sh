#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread and stock perf count one program together, whichever runs the other.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

[ "$EUID" = 0 ] || skip_all "needs root"
# perf counts each core type of a hybrid CPU apart, so stay on one.
[ ! -e /sys/devices/cpu_core ] || taskset -p -c "$(</sys/devices/cpu_core/cpus)" $$ >/dev/null
perf=(perf stat "-x," -o "$tmp/perf" -e instructions:u)

# Sets $perf_count and $perf_share, the percentage of the time that it was counting.
load_perf()
{
	IFS=, read -r perf_count _ _ _ perf_share _ < <(grep instructions "$tmp/perf")
}

"${perf[@]}" pmcread stat --csv -o "$tmp/csv" -e instructions:u,branches:u "$loop"
load_counts
load_perf
check_eq "under perf, pmcread uses the module" module "$backend"
check_count "and is right" "$loop_instructions" instructions:u
check_range "perf sees the program and pmcread" "$loop_instructions" \
	$((loop_instructions + 2000000)) "$perf_count"
check_eq "all the time" 100.00 "$perf_share"

count "${perf[@]}" "$loop"
load_perf
check_eq "over perf, the default events use the module" module "$backend"
check_eq "and leave perf its counter" 100.00 "$perf_share"
check_range "on which it is right" "$loop_instructions" \
	$((loop_instructions + loop_instructions / 1000)) "$perf_count"
check "pmcread sees the program and perf" test "${value[instructions]}" -gt "$loop_instructions"

# These fill the PMU, and events of a whole CPU go before those of a command unless those are pinned.
perf stat -o /dev/null -a -e "$(seq -s, -f 'r%g0000c4' 8)" \
	pmcread stat --csv -o "$tmp/csv" -e branches:u "$loop"
load_counts
check_match "under a perf that wants every counter, stat still counts" '^module (ok|scaled)$' \
	"$backend ${state[branches:u]}"

finish
