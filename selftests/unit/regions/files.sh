#!/bin/bash
# SPDX-License-Identifier: MIT
# No region report is lost, or mixed with another run's. Page faults are counted, so no PMU is needed.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

reporter=$workloads/reporter
export PMCSHIM_BACKEND=perf PMCSHIM_EVENTS=page-faults:u PAPI_EVENTS=page-faults:u
pmcread stat -o /dev/null -e page-faults:u true || skip_all "perf_event does not count on this host"

# Each scene has an empty directory.
scene()
{
	cd "$(mktemp -d -p "$tmp")" || exit
}

# names FILE...: the regions in them, sorted.
names()
{
	jq -r '.regions[].path | join("/")' "$@" | sort -V | xargs
}

# merged INPUT...: the status, and each region with the number of its ranks.
merged()
{
	run pmcread report --csv "$@"
	awk -F, -v ORS= 'BEGIN { print ARGV[1]; ARGC = 1 } $2 == "calls" { print "", $1, $4 }' \
		"$status" <<<"$out"
}

# rank N WORD...: one of two ranks, from a launcher that does not name its runs.
rank()
{
	PMI_RANK=$1 PMI_SIZE=2 "$reporter" "${@:2}"
}

# shellcheck disable=SC2317 # await calls it.
has_lines()
{
	[ "$(wc -l <"$2")" = "$1" ]
}

# together N WRAPPER...: N processes that have all begun before any ends.
together()
{
	{ await has_lines "$1" held; } | {
		for i in $(seq "$1"); do
			"${@:2}" "$reporter" "$i" hold <&0 >>held &
		done
		wait
	}
	rm held
}

export PMCSHIM_REPORT=r.json
scene
seq 20 | xargs -P4 -n1 "$reporter"
check_eq "20 processes, four at a time, leave 20 reports" "$(seq 20 | xargs)" "$(names ./*)"
check_eq "which merge" 20 "$(pmcread report --json ./*.json | jq .reports)"
scene
touch r.json held
together 8
check_eq "so do 8 that end together" "$(seq 8 | xargs) 8" "$(names ./*) $(find . -type f | wc -l)"
# As on NFS, and on a file system that has no hard links either.
for refused in renameat2 renameat2,link; do
	scene
	touch held
	"$reporter" 0
	together 8 strace -o /dev/null -e "inject=$refused:error=EINVAL"
	check_eq "and without $refused" "$(seq 0 8 | xargs) 9" "$(names ./*) $(find . -type f | wc -l)"
	scene
	strace -o /dev/null -e "inject=$refused:error=EINVAL" "$reporter" 1 report 2
	check_eq "where a process still knows its own report" "r.json 1 2" "$(echo *) $(names r.json)"
done
jq '.written_us -= 1 | del(.regions[1])' r.json >r.old1.json
check_eq "of two reports of one process, the later is merged" "0 1 1 2 1" "$(merged ./*.json)"

scene
"$reporter" first
"$reporter" second report third
check_eq "the latest run has the name, and replaces only its own report" \
	"r.json r.old1.json, second third, first" "$(echo *), $(names r.json), $(names r.old1.json)"
check_range "a region has its page faults" 100 102 "$(jq '.regions[1].values[0].value' r.json)"
check_eq "a directory's merge is of the latest run" "0 second 1 third 1" "$(merged .)"
PMCSHIM_EVENTS=page-fualts run "$reporter" typo
check_match "a run that counts nothing says that it keeps the report" "page-fualts.*left as it was" "$err"
check_eq "and does" "r.json r.old1.json, second third" "$(echo *), $(names r.json)"
chmod 600 r.json
"$reporter" private child younger
check_eq "a private report stays private" "600 600" "$(stat -c %a r.json r.pid*.json | xargs)"
rm r.pid*.json
chmod 400 r.json
run "$reporter" later
check_match "a read-only one stays, and the new name is given" '^private later .*read-only.*r\.pid' \
	"$(names r.json) $(names r.pid*.json) $err"
scene
ln -s real.json r.json
echo 'no report' >real.json
"$reporter" linked
check_eq "a link stays, and a file of another kind is kept" "real.json linked no report" \
	"$(readlink r.json) $(names real.json) $(<real.old1.json)"

scene
"$reporter" before report exec after
check_eq "an exec keeps the report from before it" "after before" "$(names ./*)"
check_eq "and the two merge" "0 after 1 before 1" "$(merged ./*.json)"
scene
"$reporter" before daemon after
check_eq "the parent of a daemon reports" before "$(names r.json)"
await compgen -G 'r.pid*.json' >/dev/null
check_eq "and so does the daemon" after "$(names r.pid*.json)"
scene
"$reporter" daemon after
await test -e r.json
check_eq "a daemon's first region finds the directory that it was started in" after "$(names r.json)"
scene
"$reporter" child one child two
check_eq "workers that were forked before any region are one run" "0 one 1 two 1" "$(merged .)"

scene
statuses=
for i in $(seq 20); do
	timeout -s KILL 20 "$reporter" "$i" signal || statuses+=" $?"
done
check_eq "exit() from a signal handler ends a report whole" "$(seq 20 | xargs), 20," \
	"$(names ./*), $(find . -type f | wc -l),$statuses"
scene
run "$reporter" plugin
check_eq "a thread outlives the plugin that it counted in" "0 plugin" "$status $(names r.json)"
scene
"$reporter" before closefrom hit after 2>/dev/null
check_eq "regions go on after closefrom()" "ok ok" \
	"$(jq -r '.regions[] | select(.path != ["hit"]) | .values[0].status' r.json | xargs)"

scene
PMCSHIM_REPORT=r.csv "$reporter" whole part starved part ended open ended 2>/dev/null
check_eq "CSV tells of calls that were not counted" "whole ok part incomplete ended unfinished" \
	"$(awk -F, 'NR > 1 { print $1, $10 }' r.csv | xargs)"
"$reporter" part starved part starved never 2>/dev/null
check_eq "and so does JSON" "1 1 incomplete 0 1 not-counted" \
	"$(jq -r '.regions[] | .calls, .missed, .values[0].status' r.json | xargs)"
check_eq "and the merge" "incomplete incomplete incomplete" \
	"$(pmcread report --json r.json 2>/dev/null | jq -r '.regions[0].metrics[].status' | xargs)"

unset PMCSHIM_REPORT
scene
rank 0 old
rank 1 old
rank 0 new
{ rank 1 new die; } 2>/dev/null
check_eq "a rank that was killed is missing, not taken from the run before" "1 new 1" \
	"$(merged pmcshim-regions)"
rank 0 newer
rank 1 newer
check_eq "the next whole run is whole" "0 newer 2" "$(merged pmcshim-regions)"
check_eq "and the first is kept" "0 old 2" "$(merged pmcshim-regions.old1)"
PMCSHIM_EVENTS=page-fualts rank 1 typo 2>/dev/null
check_match "a rank that counts nothing keeps its report, and fails the merge" "^newer 1" \
	"$(names pmcshim-regions/rank-1.json) $(merged pmcshim-regions)"
scene
PMIX_RANK=0 PMIX_NAMESPACE=a "$reporter" old
PMIX_RANK=1 PMIX_NAMESPACE=a "$reporter" old
PMIX_RANK=0 PMIX_NAMESPACE=b "$reporter" new
check_eq "likewise if the job's size is unknown" "1 new 1" "$(merged pmcshim-regions)"

scene
export SLURM_JOB_ID=7 SLURM_STEP_NUM_TASKS=2
SLURM_STEP_ID=0 SLURM_PROCID=1 "$reporter" old
SLURM_STEP_ID=1 SLURM_PROCID=0 "$reporter" new
check_eq "two Slurm steps are two runs" "7.1 1 new 1" \
	"$(jq -r .run pmcshim-regions/rank-0.json) $(merged pmcshim-regions)"
scene
cp "$reporter" other
for program in "$reporter" ./other; do
	for task in 0 1; do
		LD_LIBRARY_PATH=$build:$build/papi SLURM_STEP_ID=0 SLURM_PROCID=$task \
			"$program" "${program##*/}"
	done
done
check_eq "two programs in one step keep their reports" "0 other 2, 0 reporter 2" \
	"$(merged pmcshim-regions), $(merged pmcshim-regions.old1)"
check_eq "which do not mix" "0 other 2" "$(merged pmcshim-regions*)"
unset SLURM_JOB_ID SLURM_STEP_NUM_TASKS

if command -v mpirun.mpich >/dev/null; then
	scene
	mpirun=(timeout 100 mpirun.mpich -launcher fork -localhost 127.0.0.1 -hosts 127.0.0.1)
	"${mpirun[@]}" -n 1 true : -n 1 "$reporter" old </dev/null
	"${mpirun[@]}" -n 1 "$reporter" new : -n 1 true </dev/null
	check_eq "two runs of MPICH's launcher do not make one" "1 new 1" "$(merged pmcshim-regions)"
	"${mpirun[@]}" -n 2 "$reporter" whole </dev/null
	check_eq "and the ranks of one belong together" "0 whole 2" "$(merged pmcshim-regions)"
else
	skip "the runs of MPICH's launcher" "needs mpich"
fi

scene
"$reporter" papi first child younger
# A file's time moves in ticks.
touch -d '-1 second' papi_hl_output/*
"$reporter" papi second
check_eq "a second PAPI_hl run moves the first aside, with its children" "second, first younger" \
	"$(names papi_hl_output/*), $(names papi_hl_output.old1/*)"

scene
mkdir 100%p && cd 100%p && PAPI_OUTPUT_DIRECTORY=%r%z "$reporter" papi plain
check_eq "a % in a directory's name is no field" plain "$(names %r%z/papi_hl_output/rank_0.json)"

# JSON takes six bytes for each of these, so both reports would have over two megabytes.
long=$(printf '\001%.0s' {1..1000})
nested=()
for _ in {1..30}; do
	nested+=(open "$long")
done
lost="pmcshim: out of memory: the region report is lost"
scene
PMCSHIM_REPORT=r.json run "$reporter" "${nested[@]}" limit
check_eq "a report that does not fit in memory is an error, not half a file" "$lost" "$err$(ls)"
long=$(printf '\001%.0s' {1..100000})
scene
PMCSHIM_PAPI_JSON=1 run "$reporter" papi "$long" "$long" "$long" "$long" limit
check_eq "and so is PAPI's JSON" "$lost" "$err$(ls)"
finish
