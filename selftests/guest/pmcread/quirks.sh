#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread quirks finds each quirk that a fault switch turns on, and none that is off.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"
at_exit rigctl clear

# quirks ARG...: the KTAP lines of the results go to $results, without their numbers.
quirks()
{
	local line

	run pmcread quirks --ktap "$@"
	[ -z "$err" ] || note "$err"
	results=
	while read -r line; do
		[[ ! $line =~ ^(not )?ok\ [0-9]+\ (.*) ]] ||
			results+="${BASH_REMATCH[1]:+DIFFERS }${BASH_REMATCH[2]};"
	done <<<"$out"
}

# finds "FAULT..." STATUS REGEX ARG...
finds()
{
	# shellcheck disable=SC2086 # One word for each switch.
	rigctl set $1
	quirks --allow-refused "${@:4}"
	check_match "$1" "^$2 $3\$" "$status $results"
	rigctl clear
}

x87_sse=FP_COMP_OPS_EXE:X87,FP_COMP_OPS_EXE:SSE_FP

case $PMCSHIM_RIG in
nehalem)
	rigctl set nhm-stale
	pmcread quirks --allow-refused --json -o "$tmp/json"
	check_eq "with only Nehalem's erratum on, the tables hold" 0 $?
	rigctl clear
	# shellcheck disable=SC2016 # jq's variable.
	check_json "and only Nehalem's own quirks show" "$tmp/json" '
		def results($name): [.experiments[] | select(.name == $name).result] | unique;
		(.experiments[0] | .event == "FP_COMP_OPS_EXE:X87:SSE_FP" and .measured.both == 0) and
		results("masks") == ["zero"] and results("constraint") == ["enforced"] and
		results("counters") == ["pmc0-1", "pmc0-3", "pmc0-3,fixed0"] and
		results("width") == ["48"] and results("writes") == ["full-width", "sign-extends"] and
		results("overcount") == ["exact"] and results("skid") == ["none"]'

	quirks --pair "$x87_sse" -e L1D:REPL -x constraint
	check_match "without --allow-refused, refused encodings are skipped" \
		'^0 (masks|constraint)( [^;]* # SKIP needs --allow-refused;(constraint)?){2}$' \
		"$status $results"
	odd_pair=$'cpu/config=0x110,name=one\e[2J/,r0410'
	for format in "" --ktap --json; do
		run pmcread quirks $format --pair "$odd_pair"
		check_match "a pair's name is escaped in ${format:-a table}" \
			$'^0 [^\e]*name=one.(x1b|u001b).2J/,r0410[^\e]*$' "$status $out"
	done
	finds pair-adds=0x10 1 "DIFFERS masks $x87_sse: adds;" --pair "$x87_sse" \
		"$workloads/x87_and_sse"
	finds "pair-overlaps=0x10 confine=0x51:pmc1 skid=300" 1 \
		"DIFFERS masks $x87_sse: overlaps;DIFFERS counters L1D:REPL: pmc1;skid branches: skids;" \
		--pair "$x87_sse" -x counters -e L1D:REPL -x skid
	check_match "the skid's length" 'median (3[0-9][0-9]|[4-8][0-9][0-9]),' "$out"
	finds "frozen=pmc2 real-width=40" 1 \
		'DIFFERS counters [^;]*: pmc0-1,pmc3,fixed0;(DIFFERS width [^;]*: 40;){2}' \
		-x counters -e instructions -x width
	;;
alderlake)
	# Each switch is on for one core type, so the other must not show it. CPU 0 is the big one.
	big='DIFFERS masks FP[^;]*core: zero;(masks [^;]*core: adds;){2}'
	big+='DIFFERS counters r81d0 on cpu_core: pmc0-1,pmc3;(overcount [^;]*core: exact;){2}'
	big+='skid branches on cpu_core: skids;ibs all on cpu_core # SKIP [^;]*;'
	# The small core's only pair is of the confined event, which counts nothing on pmc0.
	small='masks [^;]*atom # SKIP [^;]*;DIFFERS counters r81d0 on cpu_atom: pmc1;'
	small+='(DIFFERS overcount [^;]*atom: overcounts;){2}skid branches on cpu_atom: none;ibs [^;]*;'
	finds "pair-zero=0xc7@0 reads-zero=pmc2@0 late-nmi=300@0 confine=0xd0:pmc1@1 multiplier=2@1" \
		1 "$big$small" -x masks -x counters -e r81d0 -x overcount -x skid -x ibs
	;;
shanghai)
	quirks -x counters -e branches
	check_match "the watchdog's counter is left out, and named" \
		'^0 counters branches: pmc1-3; .*held by perf or the watchdog: pmc0' \
		"$status $results $out"
	quirks --allow-refused --pause-watchdog
	check_match "with no switch on, the tables hold and no quirk shows" \
		'^0 masks [^;]*: adds;(counters [^;]*: pmc0-3;){4}width [^;]*: 48;writes [^;]*: full-width;(overcount [^;]*: exact;){2}skid [^;]*: none;ibs [^;]*=1/: even;ibs [^;]*=0/: uneven;' \
		"$status $results"
	finds overcount=1 0 'overcount instructions: overcounts;overcount branches: exact;' -x overcount
	finds "pair-zero=3 confine=0xc2:pmc1,pmc3 ibs-uneven" 1 \
		'DIFFERS masks [^;]*: zero;(counters [^;]*;){2}DIFFERS counters [^;]*: pmc1,pmc3;counters [^;]*;DIFFERS ibs [^;]*=1/: uneven;ibs [^;]*: uneven;' \
		-x masks -x counters -x ibs

	rigctl set sign-extend
	quirks -x writes
	rigctl clear
	check_match sign-extend '^1 DIFFERS writes [^;]*: sign-extends;$' "$status $results"

	quirks --pair r0103,r0203 "$workloads/x87_and_sse"
	check_match "a workload that excites neither mask proves nothing" \
		'^0 masks [^;]* # SKIP the workload does not excite' "$status $results"
	run pmcread quirks --pair r0103,r00c0
	check_match "a pair must be of one event" '^125 .*unit masks alone' "$status $err"
	;;
*)
	quirks --allow-refused
	check_eq "with no switch on, the tables hold" "0 0" "$status $(grep -c '^not ok' <<<"$out")"
	note "$out"
	;;
esac

finish
