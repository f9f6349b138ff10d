#!/bin/bash
# SPDX-License-Identifier: MIT
# The targets of pmcread stat, more events than counters, and its refusals.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"
[ "$EUID" = 0 ] || skip_all "needs root"

small=$workloads/x87_and_sse
small_instructions=$((2 + 7 * 100000 + 3))

# Both watch at once. The slack is the C library's, around the loops.
mkfifo "$tmp/gate"
exec {gate}<>"$tmp/gate"
"$workloads/two_threads" <&"$gate" >"$tmp/tid" &
pid=$!
await contains "$tmp/tid" '[0-9]'
pmcread stat --csv -o "$tmp/process" -I 200 -e instructions:u -p "$pid" &
pmcread stat --csv -o "$tmp/thread" -I 200 -e instructions:u -t "$(<"$tmp/tid")" &
await contains "$tmp/process" instructions
await contains "$tmp/thread" instructions
echo >&"$gate"
wait
load_counts "$tmp/thread"
check_range "-t counts one thread" 6000000 6020000 "${value[instructions:u]}"
load_counts "$tmp/process"
check_range "-p counts every thread" 8000000 8040000 "${value[instructions:u]}"
sum=0
while IFS=, read -r _ number _ _ _ _ _ time _; do
	[[ ! $time =~ ^[0-9] ]] || sum=$((sum + number))
done <"$tmp/process"
check_eq "the intervals add up to the total" "${value[instructions:u]}" "$sum"

if [ -n "${PMCSHIM_RIG:-}" ]; then
	count -a -A -e instructions:u taskset -c 1 "$loop"
	check_range "-a finds the work on its CPU" "$loop_instructions" $((loop_instructions + 1000000)) \
		"${value[instructions:u@1]}"
	check_eq "the CPUs add up to the total" "${value[instructions:u]}" \
		$((${value[instructions:u@0]} + ${value[instructions:u@1]}))
	count -C 0 -e instructions:u taskset -c 1 "$loop"
	check_range "-C leaves out other CPUs" 0 1000000 "${value[instructions:u]}"
else
	skip "-a and -C" "needs a machine that runs nothing else"
fi

count -r 3 -e instructions:u,cycles:u "$small"
check_count "-r gives the mean" "$small_instructions" instructions:u
check_range "IPC is instructions over cycles" -1000 1000 \
	$((10#${metric[ipc]/./} - ${value[instructions:u]} * 1000000 / ${value[cycles:u]}))

# Thresholds make twelve encodings that cannot share a counter.
thresholds=
for threshold in {1..10}; do
	printf -v thresholds '%sr%02x0000c0:u,' "$thresholds" "$threshold"
done
many=instructions:u,${thresholds}cycles:u
count -e "$many" "$loop"
check_match "twelve events are multiplexed, and marked" '^0 scaled 0\.[0-9]+$' \
	"$status ${state[r010000c0:u]} ${coverage[r010000c0:u]}"
count --exact -e "$thresholds{instructions:u,branches:u}" "$small"
check_match "--exact gives every event a whole run" '^(1\.0+ ){12}$' "${coverage[*]} "
check_count "--exact is exact" 100000 branches:u
run pmcread stat -o /dev/null --exact -e branches:PMC1:u,instructions:PMC1:u -- echo ran
check_eq "--exact takes no further run for a counter that is named twice" "0 ran" "$status $out"
check_refused "a mistyped event" 'instructons.*instructions' -e instructons
check_refused "--no-multiplex" 'too many events|do not fit' --no-multiplex -e "$many"
check_refused "a group that cannot fit" 'too many events|do not fit' -e "{$many}"

for target in '' -a; do
	# shellcheck disable=SC2086 # No word, or one.
	count $target "$workloads/count_self"
	if [ -n "${PMCSHIM_RIG:-}" ]; then
		check_match "libpmcshim stays exact under stat $target" '^0 200000 ' "$status $out"
	else
		check_match "libpmcshim works under stat $target" '^0 (199|200)[0-9]{3} ' "$status $out"
	fi
	check_range "and stat $target counts it" 800000 100000000000 "${value[instructions]}"
done

# A copy, since the build tree may be closed to other users.
chmod 755 "$tmp"
cp "$build/pmcread" "$tmp/"
run "${as_nobody[@]}" "$tmp/pmcread" stat --backend module echo ran
check_match "no permission" '^125 pmcread: no permission.*usermod' "$status $out$err"
if [ "${PMCSHIM_RIG:-nehalem}" = nehalem ]; then
	run "${as_nobody[@]}" "$tmp/pmcread" stat -a true
	check_match "for whole CPUs, the group is no remedy" '^125 pmcread: perf_event gives no' "$status $err"
	run "${as_nobody[@]}" "$tmp/pmcread" doctor
	check_match "doctor says the same" 'problem +permissions[^>]*> sudo usermod' "$out"
fi
at_exit chmod "$(stat -c %a /dev/pmcshim)" /dev/pmcshim
chmod o+rw /dev/pmcshim
run "${as_nobody[@]}" "$tmp/pmcread" stat --backend module --csv -e instructions true
check_match "without privileges, user mode is counted and shown" 'instructions,[0-9]+,ok,1.0+,,user,' "$err"
run "${as_nobody[@]}" "$tmp/pmcread" stat --backend module -e instructions:k echo ran
check_match "an explicit :k is refused" '^125 pmcread: .*CAP_PERFMON' "$status $out$err"

finish
