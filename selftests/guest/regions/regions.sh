#!/bin/bash
# SPDX-License-Identifier: MIT
# Named regions, their report, its merge under mpirun, and the examples: regions.sh [--million]
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

regions=$workloads/regions
export PMCSHIM_EVENTS=instructions:u,branches:u
cd "$tmp" || exit 1

# rows FILE...: each region's path, calls and instructions in units of 100,000. The library's own
# work in a first call is far below the rounding. pmcread reads the JSON: jq is slow in a guest.
rows()
{
	pmcread report --csv "$@" 2>/dev/null | tr -d '\r' | awk -F, '
		$2 == "calls" { printf "%s%s %s ", comma, $1, $5; comma = ", "; line = NR }
		NR == line + 2 { printf "%s", $5 == "" ? $10 : int($5 / 1e5) }'
}

# field FILE KEY: the numbers that KEY has in a report.
field()
{
	grep -oE "\"$2\": [0-9]+" "$1" | cut -d' ' -f2
}

# scene NAME EXPECTED WHAT
scene()
{
	PMCSHIM_REPORT=$1.json run "$regions" "$1"
	[ "$status" = 0 ] || note "$err"
	check_eq "$3" "0 $2" "$status $(rows "$1.json")"
}

scene nested "outer 1 3, outer/inner 2 3, inner 1 4" "regions nest, and the report ignores chdir"
check_range "a region's count is its loop and little else" 400000 402000 \
	"$(field nested.json value | sed -n 9p)"
check_range "a nested region's set-up is not in its parent" 300000 301000 \
	"$(field nested.json value | head -n 1)"
scene buffer "r0 5 4, r1 2 4" "a name's buffer may be reused"
scene plugins "first 1 1, second 1 1" "and so may a plugin's constant"
(ulimit -n 16 && PMCSHIM_REPORT=threads.json exec "$regions" threads)
check_eq "threads add up, ended or not" "work 21 21, forever 0 not-counted" "$(rows threads.json)"
check_eq "an open region is unfinished" "21 1 0 1" \
	"$({ field threads.json threads; field threads.json unfinished; } | xargs)"
scene team "outer 3 30, outer/loop 12 30, one 2 2, one/shared 2 2, shared 9 27, other 1 1, other/shared 1 1, early 1 2, early/work 1 2, work 1 1" \
	"workers' calls join their parent, unless it is ambiguous or over"
check_eq "the least, mean and most of the threads" "4 3 7 12" "$(pmcread report --csv team.json |
	awk -F, '$1 == "outer/loop" && $2 == "instructions:u" {
		print $13, int($14 / 1e5), int($15 / 1e5), int($16 / 1e5) }')"
scene forks "before 1 1, across 1 0" "a parent's report has none of its children's counts"
check_eq "only the child with regions reports, on its own" \
	"across 0 not-counted, across/child 1 2" "$(rows forks.pid*.json)"

if [ "${1-}" = --million ]; then
	PMCSHIM_REPORT=empty.json "$regions" empty
	check_range "a million empty regions stay small and positive" 1000000 150000000 \
		"$(field empty.json value | head -n 1)"
fi
if [ -n "${PMCSHIM_RIG-}" ]; then
	scene disturbed "before 1 1, hit 1 disturbed, after 1 1" \
		"a counter zeroed from outside voids its region alone"
else
	skip "a counter zeroed from outside voids its region alone" "needs the rig"
fi

PMCSHIM_REPORT=misuse.json run "$regions" misuse
check_eq "misuse is refused, and the first error printed" \
	"0 pmcshim: cannot end region 'never': this thread has none open" "$status $err"
check_eq "the report keeps the errors and the regions" "65 1" \
	"$(grep -c '"path"' misuse.json) $(grep -c '"errors".*64 deep' misuse.json)"

PMCSHIM_REPORT=names.json "$regions" names
check "any name stays text in JSON" \
	grep -F '["=1+2,\"x\"\u000a\u001b[2J\\ café \\xff"]' names.json
check "which a parser accepts" pmcread report names.json
PMCSHIM_REPORT=names.csv "$regions" names
check_match "in CSV" $'\n"\'=1\\+2,""x""\n\e\\[2J.*,instructions:u,user,false,100' \
	"$(<names.csv)"
run "$regions" names
check_match "and in the table on stderr" ' 100,[0-9]{3} .*\\x0a\\x1b\[2J' "$err"

PMCSHIM_EVENTS=instructions,bogus_event PMCSHIM_REPORT=bad.json run "$regions" unchecked
check_match "a bad event is named, once" $'^pmcshim: [^\n]*bogus_event[^\n]*$' "$err"
check_eq "every call fails" "-2 -2" "$(sort -u <<<"$out")"
check_eq "nothing is counted in its place" "0 1" \
	"$(grep -cE '"(name|path)"' bad.json) $(grep -c '"errors".*bogus_event' bad.json)"
PMCSHIM_FORMAT=xml run "$regions" unchecked
check_match "a bad format is an error" "PMCSHIM_FORMAT is 'xml'" "$err"
PMCSHIM_REPORT=nested.json/below.csv run "$regions" rank
check_match "a report that cannot be written goes to stderr" 'solve,1,.*cannot write' "$err"
printf '# mine\r\nbranches:u\r\n' >events
PMCSHIM_EVENTS=@events PMCSHIM_MULTIPLEX=1 PMCSHIM_REPORT=file.json "$regions" rank
check_range "events come from a file, and may be multiplexed" 50000 51000 \
	"$(field file.json value | head -n 1)"

"$regions" papi
check_eq "PAPI_hl reports where PAPI does" "hl 1 2, hl/read_1 1 1" \
	"$(rows papi_hl_output/rank_0.json)"
PAPI_EVENTS=PAPI_NONE=delta run "$regions" papi
check_match "a PAPI_EVENTS with nothing to count is PAPI_ENOEVNT, and named" "^7 .*PAPI_NONE" "$status $err"
many=cycles,instructions,branches,branch-misses,r00c1,r00c4,r00c8,r10000c4,r20000c4,r30000c4,r40000c4,r50000c4
for backend in module perf; do
	PMCSHIM_BACKEND=$backend PMCSHIM_EVENTS=$many run "$regions" unchecked
	check_match "too many events: $backend's advice is a variable" \
		'allow multiplexing \(set PMCSHIM_MULTIPLEX=1\)' "$err"
done
PAPI_EVENTS=$many run "$regions" papi
check_match "and PAPI_hl's is PAPI's" 'allow multiplexing \(set PAPI_MULTIPLEX=1\)' "$err"
PMCSHIM_EVENTS="cpu/instructions,name='größe'/u" PMCSHIM_REPORT=- run "$regions" unchecked
check_match "a heading is as wide as its letters, not its bytes" ' seconds {14}größe  region' "$out$err"
run pmcread stat --no-multiplex -e $many true
check_match "and pmcread's is an option" 'allow multiplexing \(leave out --no-multiplex' "$err"
run pmcread stat -e instructions:u,cycles:u true
check_match "stat heads the mode and the ratio" \
	$'  event {11}mode +ratio\n[^\n]*  instructions:u  user +[0-9.]+  instr' "$err"
PMCSHIM_REPORT=both.json "$regions" both
check_eq "both libraries in one process keep their reports" "hl own" \
	"$(sed -n 's/.*"path": \["\([a-z]*\)"\].*/\1/p' both*.json | sort | xargs)"

SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 PMCSHIM_REPORT=slurm.json "$regions" rank
check_eq "a Slurm task has its own file" "1 2" \
	"$(field slurm.rank1.json 'ranks?' | xargs)"
if command -v mpirun.mpich >/dev/null; then
	check "mpirun runs three ranks" timeout 200 mpirun.mpich -launcher fork \
		-localhost 127.0.0.1 -hosts 127.0.0.1 -n 3 "$regions" rank </dev/null
	run pmcread report --csv pmcshim-regions
	check_eq "their merge has the minimum, mean and maximum of 1, 2 and 5 units" \
		"0 solve 3 10 26 50 2 output 1 10 10 10 0" \
		"$status $(awk -F, '$2 == "instructions:u" {
			print $1, $4, int($5 / 1e4), int($6 / 1e4), int($7 / 1e4), $9 }' <<<"$out" |
			xargs)"
else
	skip "the merge under mpirun" "needs mpich"
fi

PMCSHIM_REPORT=scoped.json check "the C++ example runs" "$build/examples/scoped"
check_match "and has its scopes" "^main 1 [0-9]+, main/shuffle 3 [0-9]+, main/sort 3 " \
	"$(rows scoped.json)"
# Thread N has rows 250 N to 250 N + 249 of a triangle, so their work is as 1, 3, 5 and 7.
PMCSHIM_REPORT=openmp.csv "$build/examples/openmp" >/dev/null
check_eq "the OpenMP example shows the imbalance, and its cure" \
	"solve 1+3 solve/in blocks 4+0 7 solve/interleaved 4+0 1" "$(awk -F, '$6 == "instructions:u" {
		print $1, $4 "+" $13, $13 ? "" : int($16 / $14 + 0.5) }' openmp.csv | xargs)"
LD_LIBRARY_PATH=$build PMCSHIM_REPORT=python.json \
	run /usr/bin/python3 -S "$build/examples/regions.py"
check_match "the Python example counts" \
	"^0 [1-9][0-9]{5,} instructions, [1-9][0-9]+ branches: ok squares 3 [1-9]" \
	"$status $out $(rows python.json)"
finish
