#!/bin/bash
# SPDX-License-Identifier: MIT
# Metrics of a command and of regions, on workloads whose counts are worked out in their sources.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

shares=(retiring bad_speculation frontend_bound backend_bound)
bound=$workloads/bound

# check_metric NAME METRIC STATUS VALUE: of the last count.
check_metric()
{
	check_eq "$1" "$3 $4" "${state[$2]-} ${metric[$2]-}"
}

# check_shares NAME STATUS LARGEST [PREFIX SUFFIX]: the four shares of the last count.
check_shares()
{
	local share key whole most=-1 largest='' sum=0 states=''

	for share in "${shares[@]}"; do
		key=${4-}$share:u${5-}
		whole=${metric[$key]:-0}
		whole=${whole%.*}
		sum=$((sum + whole)) states+=" ${state[$key]-}"
		((whole <= most)) || most=$whole largest=$share
	done
	check_eq "$1" "$3 $2 $2 $2 $2" "$largest$states"
	check_range "and the shares make a whole" 96 100 "$sum"
}

four_workloads()
{
	local i workload=(retiring speculation frontend backend)

	for i in 0 1 2 3; do
		count --exact -M topdown:u "$bound" "${workload[i]}"
		check_shares "${workload[i]} is bound by its own share" ok "${shares[i]}"
	done
}

# The status of the shares is $1.
regions()
{
	local region name value status

	PMCSHIM_METRICS=topdown:u PMCSHIM_REPORT=$tmp/regions.csv "$workloads/metric_regions"
	for region in add:retiring chase:backend_bound; do
		while IFS=, read -r -a f; do
			name=${f[5]} value=${f[8]} status=${f[9]}
			[ "${f[0]}" != "${region%:*}" ] || metric[$name]=$value state[$name]=$status
		done <"$tmp/regions.csv"
		check_shares "region ${region%:*}" "$1" "${region#*:}"
	done
}

case $PMCSHIM_RIG in
skylake)
	four_workloads
	# A round of mix has 22 instructions, 6 loads of which one misses, and 2 + 3 * 4 FLOPs.
	# Lines of an earlier program could hit (see rig.md), so a first run on the CPU pushes them out.
	taskset -c 0 pmcread stat -o /dev/null -M llc_mpki:u "$workloads/mix"
	run taskset -c 0 pmcread stat --csv -o "$tmp/csv" --exact \
		-M 'vector_percent:u,f:u=gflops*1e9*duration_time,llc_mpki:u' \
		-M 'none=branches/major-faults' "$workloads/mix"
	load_counts
	check_metric "three of five operations are on vectors" vector_percent:u ok 60.000000
	check_metric "FLOPs" f:u ok 28000.000000
	check_match "each round misses the last cache" '^45\.[45]' "${metric[llc_mpki:u]}"
	check_metric "a division by zero has no value" none undefined ''

	run pmcread stat --topdown "$bound" backend long
	check_match "beside the watchdog the groups take turns, and the table says so" \
		'backend_bound +% +scaled.*largest share is backend_bound.*count -M cache,tlb' "$err"
	at_exit sysctl -q "kernel.nmi_watchdog=$(</proc/sys/kernel/nmi_watchdog)"
	echo 0 >/proc/sys/kernel/nmi_watchdog
	regions ok
	;;
sapphirerapids)
	four_workloads
	if [ -e /sys/devices/cpu/events/slots ]; then
		count --backend perf -M topdown:u "$bound" frontend
		check_shares "through perf_event" ok frontend_bound
	else
		check_refused "not through a perf_event that is older than the CPU" \
			"older than the CPU" --backend perf -M topdown:u
	fi
	;;
zen4)
	four_workloads
	regions ok
	;;
zen5)
	# Its eight slots are too wide for metric_regions, whose additions come six at a time.
	four_workloads
	;;
haswell)
	count --exact -M topdown:u "$bound" speculation
	check_shares "with SMT, the shares are flagged" approximate bad_speculation
	;;
alderlake | lunarlake)
	run taskset -c 1 pmcread stat --csv -o "$tmp/csv" -M topdown:u "$bound" retiring
	load_counts
	check_shares "a small core has its own shares" ok retiring cpu_atom/ /
	run taskset -c 0 pmcread stat --csv -o "$tmp/csv" -M topdown:u "$bound" backend
	if [ -e /sys/devices/cpu_core ]; then
		load_counts
		check_shares "and so has a big one" ok backend_bound cpu_core/ /
		check_eq "a type that did not run has none" "" "${metric[cpu_atom/retiring:u/]-missing}"
	else
		check_match "a driver that is older than the CPU lends no slots counter" \
			'^125 .*kernel is older than the CPU' "$status $err"
	fi
	PMCSHIM_EVENTS=instructions:u,cpu_core/branches/u,cpu_atom/branches/u \
		PMCSHIM_REPORT=$tmp/regions.csv taskset -c 0 "$workloads/metric_regions"
	check_eq "and in a region it voids no other event" "ok ok not-counted" \
		"$(awk -F, '$1 == "add" && $6 ~ /^(instr|cpu_)/ { print $10 }' "$tmp/regions.csv" | xargs)"
	;;
nehalem)
	check_refused "a CPU without the events says so" "Nehalem has no events for top-down" --topdown
	count --exact -d -e instructions:u -M 'mixed=page-faults/branches' "$workloads/mix"
	check_eq "a ratio whose events may be of different runs is flagged" approximate "${state[mixed]}"
	# Nehalem has one offcore register, so the last level's two events are of different runs.
	check_eq "-d adds perf's cache events, and their ratios" "ok ok ok approximate" \
		"${state[L1-dcache-loads]} ${state[LLC-load-misses]} ${state[l1d_miss_rate]} ${state[llc_miss_rate]}"
	;;
esac
finish
