#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread info, regs, monitor and doctor, against what the rig is known to be.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

case $PMCSHIM_RIG in
nehalem) model=26 counters=7 selector=0x00000000005100c4 ;;
zen4) model=17 counters=6 selector=0x00000000005100c2 ;;
zen5) model=2 counters=6 selector=0x00000000005100c2 ;;
*) skip_all "knows nehalem, zen4 and zen5 only" ;;
esac

pmcread monitor --json -n 3 >"$tmp/notices" &
monitor=$!
await contains "$tmp/notices" listening

pmcread stat --csv -o "$tmp/csv" -I 200 -C 1 -e branches:u &
counter=$!
await contains "$tmp/csv" branches
pmcread info --json >"$tmp/info"
run pmcread regs -C 1
check_match "regs decodes the live selector" \
	"1 +evtsel[01] +0x[0-9a-f]+ +$selector +enable event=0xc[24] user interrupt +[A-Za-z]" "$out"
check "regs -C leaves out other CPUs" test "${out/$'\n'  0 /}" = "$out"

rigctl set foreign-selector=all@1
await contains "$tmp/csv" disturbed
kill "$counter"
wait "$counter"
load_counts
check_eq "a foreign write flags the count" disturbed "${state[branches:u]}"
wipe_pmu
await contains "$tmp/notices" lease-released || kill "$monitor"
wait "$monitor"

pmcread doctor --json >"$tmp/doctor"
notices=$(<"$tmp/notices")
echo "[$(<"$tmp/info"), $(<"$tmp/doctor"), ${notices//$'\n'/,}]" >"$tmp/all"
check_json "the JSON of info, doctor and monitor" "$tmp/all" "
	(.[0] | .leased and (.core_types[0] | .model == $model and .cpus == \"0-1\" and
			     (.counters | length) == $counters) and
	 [.sets[] | [.owner, .target, .pid, .cpus, (.events | length)]] ==
	 [[$counter, \"cpus\", null, \"1\", 1]]) and
	all(.[]; .version == 1) and
	(.[1] | .backend == \"module\" and all(.checks[]; .status != \"problem\")) and
	[.[2:][] | [.notice, .cpu]] ==
	[[\"listening\", null], [\"lease-taken\", null], [\"interference\", 1],
	 [\"lease-released\", null]]"

at_exit rigctl clear
# Nehalem's workaround needs pmc1 to run, so with both faults pmc3 would fail too.
rigctl clear
rigctl set frozen=pmc1
rdpmc=/sys/bus/event_source/devices/cpu/rdpmc
at_exit eval "echo $(<$rdpmc) >$rdpmc"
echo 0 >$rdpmc
run pmcread doctor
check_match "doctor finds a frozen counter" 'problem +counters +pmc1 failed' "$out"
check_match "and that RDPMC is off" 'note +rdpmc +not granted[^>]*> echo 1' "$out"

finish
