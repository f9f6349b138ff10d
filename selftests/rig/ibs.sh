#!/bin/bash
# SPDX-License-Identifier: MIT
# Stock perf and the kernel's own IBS driver judge the rig's IBS.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/kallsyms.sh
. "$top/selftests/lib/kallsyms.sh"

[ -n "${PMCSHIM_RIG-}" ] || skip_all "needs the rig"

program=$workloads/two_loads
cpu=$(($(nproc) - 1))
declare -A at
while read -r address _ name; do
	at[$name]=$(printf %x "0x$address")
done < <(nm "$program")

hide_kallsyms

# Left alone, perf throttles itself on so slow a machine.
for setting in perf_event_max_sample_rate=100000 perf_cpu_time_max_percent=0; do
	at_exit sysctl -q "kernel.${setting%=*}=$(sysctl -n "kernel.${setting%=*}")"
	sysctl -q "kernel.$setting"
done

# record EVENT PERIOD FIELDS [OPTION...]: the program's samples, in $tmp/samples.
record()
{
	rm -f "$tmp/data" "$tmp/samples"
	taskset -c 0 perf record -q --no-bpf-event -B --synth=no -C "$cpu" -e "$1" -c "$2" \
		-o "$tmp/data" "${@:4}" taskset -c "$cpu" "$program" &&
		perf script -i "$tmp/data" -F "$3" 2>/dev/null |
		grep -E '\b401...\b' >"$tmp/samples"
}

samples()
{
	grep -cE "$1" "$tmp/samples"
}

# 8,000,000 ops make 977 periods, and more since each includes the end of the NMI handler.
if [ "$PMCSHIM_RIG" = barcelona ]; then
	check "barcelona has IBS" test -d /sys/devices/ibs_op
	check "but cannot count ops" test ! -e /sys/devices/ibs_op/format/cnt_ctl
	finish
elif [[ $PMCSHIM_RIG != zen4 && $(uname -r) == 5.* ]]; then
	# Before Linux 6.1, perf's driver gives no data address or source.
	record ibs_op/cnt_ctl=1/ 8192 ip
	total=$(samples .)
	check_range "ops: the samples follow from the period" 970 1250 "$total"
	for load in after_slow after_fast; do
		check_range "ops: the load $load has its share" $((total / 13)) $((total / 6)) \
			"$(samples "${at[$load]}$")"
	done
elif [ "$PMCSHIM_RIG" != zen4 ]; then
	record ibs_op/cnt_ctl=1/ 8192 ip,addr,data_src,phys_addr -d --phys-data
	total=$(samples .)
	hit='.*OP LOAD.*L1 .*hit.*' page='+[1-9a-f][0-9a-f]*'
	check_range "ops: the samples follow from the period" 970 1250 "$total"
	check_range "ops: the load after a division has its share" $((total / 13)) $((total / 6)) \
		"$(samples "${at[first]} $hit ${at[after_slow]} ${page}000$")"
	check_range "ops: so has the other, with its own address" $((total / 13)) $((total / 6)) \
		"$(samples "${at[second]} $hit ${at[after_fast]} ${page}008$")"
	check_eq "an op that is not a load has no data" 0 "$(samples "OP LOAD.* ${at[middle]} ")"
fi

if [[ $PMCSHIM_RIG == zen[45] ]]; then
	# The loop lies in two 32-byte windows, which makes 122 periods. The kernel's fetches shift
	# their ends, the more so on a busy host.
	record ibs_fetch// 16384 ip
	check_range "fetch sampling" 112 145 "$(samples .)"
	if [ ! -e /sys/devices/ibs_op/format/l3missonly ]; then
		skip "l3missonly records" "this kernel's IBS driver is older than Zen 4"
		finish
	fi
	record ibs_op/cnt_ctl=1,l3missonly=1/ 8192 ip
	check "l3missonly records" test -s "$tmp/data"
	check_range "and drops the ops that hit" 0 2 "$(samples .)"
else
	# The division takes 30 of a round's 37 cycles.
	record ibs_op// 65536 ip
	total=$(samples .)
	check_range "cycles: the samples follow from the period" 555 680 "$total"
	check_range "cycles: they pile up after the division" $((total * 7 / 10)) "$total" \
		"$(samples "${at[after_slow]}")"
fi
finish
