#!/bin/bash
# SPDX-License-Identifier: MIT
# What PAPI_hl_*() make of PAPI_EVENTS, and their output in PAPI's format.
# slow/papi/hl-output compares that format with real PAPI's. With --all, the failures too.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

phases=$build/papi-examples/phases.bin
[ -e "$phases" ] || skip_all "needs Debian's papi-examples and libpapi-dev"
export LD_LIBRARY_PATH=$build/papi
cd "$tmp" || exit 1

# units KEY FILE: the numbers that KEY has, in units of 100,000.
units()
{
	awk -F'"' -v key="$1" '$2 == key && $4 ~ /^[0-9]/ { printf "%d ", $4 / 1e5 }' "$2"
}

PAPI_EVENTS=PAPI_L3_ICW,perf::BRANCHES:u=1:pinned,PAPI_NONE,cycles=instant run "$phases"
check_eq "events that cannot be counted are each named, and regions succeed" \
	"0 cycles PAPI_L3_ICW PAPI_NONE" \
	"$status $(sed -n 's/.*PAPI_EVENTS: \(\w*\) is not counted.*/\1/p' <<<"$err" | xargs)"
report=$(<papi_hl_output/rank_0.json)
check_match "the report has their errors" '"errors": \[[^]]*PAPI_L3_ICW is not counted' "$report"
check_match "and the other event's count, under its name as typed" \
	'"name": "perf::BRANCHES:u=1:pinned".*\["write"\][^[]*\[\{"value": 30[0-9]{4}, "status": "ok"' \
	"$report"

export PMCSHIM_PAPI_JSON=1
PAPI_EVENTS=PAPI_BR_INS,PAPI_L3_ICW,PAPI_TOT_INS=instant run "$phases" fork
check_match "PAPI's format: stderr has what is missing" "^0 .*PAPI_L3_ICW is not.*one of 'open'" \
	"$status $err"
check_eq "the earlier run has moved aside" ./papi_hl_output.old1/rank_0.json "$(echo ./*/rank_0.json)"
file=papi_hl_output/rank_000000.json
check_eq "each call has a record" "6 1 2 3 4 " "$(units PAPI_BR_INS "$file")"
check_eq "an instant value is the count since the thread's first region" "12 2 6 12 8 " \
	"$(units PAPI_TOT_INS "$file")"
check_match "a read has the count so far" \
	'"PAPI_BR_INS": \{\s*"region_value": "30....",\s*"read_1": "10....",\s*"read_2": "20...."' \
	"$(<"$file")"
check_eq "a child reports only its own calls" "5 " "$(units PAPI_BR_INS papi_hl_output/*pid*)"

[ "${1-}" = --all ] || finish
for ending in shutdown daemon; do
	PAPI_OUTPUT_DIRECTORY=$ending PAPI_EVENTS=PAPI_BR_INS run "$phases" $ending
	check_eq "the report survives $ending()" "0 6 1 2 3 4 " \
		"$status $(units PAPI_BR_INS "$ending/$file")"
done
mkdir linked scratch
ln -s ../scratch linked/papi_hl_output
for event in PAPI_TOT_INS PAPI_BR_INS; do
	PAPI_OUTPUT_DIRECTORY=linked PAPI_EVENTS=$event run "$phases"
done
check_eq "behind a link, an earlier run's file moves aside too" \
	"scratch.old1/rank_000000.json scratch/rank_000000.json 6 1 2 3 4 " \
	"$(printf '%s\n' scratch*/* | LC_ALL=C sort | xargs) $(units PAPI_BR_INS "linked/$file")"
modprobe rapl
PAPI_OUTPUT_DIRECTORY=energy PAPI_EVENTS=power/energy-pkg/ run "$phases"
check_match "energy is the package's, and flagged in a short region" \
	'"perf_event_uncore".*"power/energy-pkg/": "coarse"' "$(<"energy/$file")"
modprobe -r rapl
PAPI_EVENTS=PAPI_NONE run "$phases"
check_match "with nothing to count, a region fails, and the files stay" \
	"^7 6 1 2 3 4 .*PAPI_NONE" "$status $(units PAPI_BR_INS "$file")$err"
PAPI_OUTPUT_DIRECTORY=/dev/null run "$phases"
check_match "a report that cannot be written goes to stderr" 'cannot write.*"threads"' "$err"
PMCSHIM_PAPI_JSON=yes run "$phases"
check_match "the switch is 0 or 1" "^1 .*PMCSHIM_PAPI_JSON is 'yes'" "$status $err"
finish
