#!/bin/bash
# SPDX-License-Identifier: MIT
# Stock perf and the kernel's own PMU driver judge the rig's counters. The expected counts are
# worked out in the workloads' sources.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"
# shellcheck source=selftests/lib/kallsyms.sh
. "$top/selftests/lib/kallsyms.sh"

[ -n "${PMCSHIM_RIG-}" ] || skip_all "needs the rig"

# count WORKLOAD EVENT...: set $counts to perf's figures, leaving out core types that did not run.
count()
{
	local IFS=,

	run taskset -c "$cpu" perf stat -x, -e "${*:2}" "$workloads/$1"
	counts=$(awk -F, '$1 ~ /^[0-9]+$/ { printf "%s%s", sep, $1; sep = " " }' <<<"$err")
}

# expect NAME EVENT=COUNT...: on the mix workload.
expect()
{
	local pairs=("${@:2}")

	count mix "${pairs[@]%=*}"
	check_eq "$1" "${pairs[*]##*=}" "$counts"
}

# An event's encoding on one core type of a hybrid CPU.
on()
{
	echo "cpu_$1/config=$2/u"
}

# On Zen 5, the three pairs below need every counter.
at_exit sysctl -q "kernel.nmi_watchdog=$(</proc/sys/kernel/nmi_watchdog)"
[ "$PMCSHIM_RIG" != zen5 ] || echo 0 >/proc/sys/kernel/nmi_watchdog

cpu=0
count loop instructions:u branches:u
check_eq "the loop's instructions and branches" "10000004 5000000" "$counts"

r=2000
instructions=$((22 * r + 10)) loads=$((6 * r)) stores=$((5 * r + 3 * 4096)) taken=$((9 * r - 1))
# One profile for each event table: perf is slow to start here.
case $PMCSHIM_RIG in
nehalem)
	expect "faults and REP add nothing; loads, stores and branches" \
		instructions:u=$instructions r010b:u=$loads r020b:u=$stores r7f88:u=$((10 * r)) \
		r4088:u=$taken
	at_exit rigctl clear pair-adds
	rigctl set pair-adds=0xc7
	expect "two masks read zero together, unless pair-adds says otherwise" r0110:u=$r \
		r0410:u=$((5 * r)) r0510:u=0 r09c7:u=$((5 * r))
	;;
skylake)
	expect "faults and REP add nothing; loads, stores and floating point" \
		instructions:u=$instructions r81d0:u=$loads r82d0:u=$stores r20c4:u=$taken \
		r09c7:u=$((5 * r))
	;;
alderlake)
	if [ ! -e /sys/devices/cpu_atom ]; then
		skip "each core type's encodings" "this kernel's perf has one PMU for both"
		finish
	fi
	# On a big core, 0x7e is every kind of branch, so also the final SYSCALL.
	expect "a big core's encodings" "$(on core 0xc0)=$instructions" \
		"$(on core 0x11c4)=$((4 * r))" "$(on core 0x7ec4)=$((10 * r + 1))"
	cpu=1
	expect "a small core's encodings" "$(on atom 0xc0)=$instructions" \
		"$(on atom 0x11c4)=0" "$(on atom 0x7ec4)=$((4 * r))"
	;;
lunarlake)
	# The second unit mask is in bits 47:40, and the equality flag is bit 36. The LOOP instruction
	# of mix jumps forwards twice in a round, and its JNZ backwards once.
	expect "a big core's ten counters, and its second unit mask" "$(on core 0xc0)=$instructions" \
		"$(on core 0x100000000c4)=$((2 * r))" "$(on core 0x1c4)=$((r - 1))" \
		"$(on core 0x100000011c4)=$((4 * r))" "$(on core 0x10c4)=$((r + 1))" \
		"$(on core 0x20c4)=$taken" "$(on core 0x81d0)=$loads" "$(on core 0x82d0)=$stores" \
		"$(on core 0x8c4)=$((3 * r))" "$(on core 0x1c7)=$((2 * r))" \
		"$(on core 0x8c7)=$((3 * r))"
	cpu=1
	# FP32 operations come four to a cycle, and FP64 ones singly.
	expect "a small core's encodings, and the equality flag" "$(on atom 0xc0)=$instructions" \
		"$(on atom 0x7ec4)=$((4 * r))" "$(on atom 0x3c8)=$((14 * r))" \
		"$(on atom 0x10003c8)=$((5 * r))" "$(on atom 0x10010003c8)=$((2 * r))" \
		"$(on atom 0x10040003c8)=$((3 * r))" "$(on atom 0x10048003c8)=$((2 * r))"
	;;
shanghai)
	expect "faults and REP add nothing; accesses" \
		instructions:u=$instructions r0040:u=$((loads + stores))
	expect "branches and FLOPs" r00c4:u=$taken r7f03:u=$((14 * r))
	;;
zen3)
	expect "faults and REP add nothing; loads, stores and merged FLOPs" \
		instructions:u=$instructions r0129:u=$loads r0229:u=$stores r0f03:u=$((14 * r))
	;;
zen5)
	expect "FLOPs of any type, of scalar doubles, and of packed singles" r0f03:u=$((14 * r)) \
		r8f03:u=$((2 * r)) r6f03:u=$((12 * r))
	;;
esac

if [ "$PMCSHIM_RIG" = skylake ]; then
	count mix r20d1:u r0e08:u cpu/event=0xb7,umask=1,offcore_rsp=0x10001/u branch-misses:u
	read -r llc tlb offcore mispredicted <<<"$counts"
	check_range "each new page misses the last cache" $r $((r + 10)) "$llc"
	check_range "and the TLB" $r $((r + 10)) "$tlb"
	check_range "and is an offcore response" $r $((r + r / 10)) "$offcore"
	check_range "a steady pattern of branches is learnt" 1 $((r / 10)) "$mispredicted"
fi

hide_kallsyms

# Left alone, perf throttles itself on so slow a machine.
for setting in perf_event_max_sample_rate=100000 perf_cpu_time_max_percent=0; do
	at_exit sysctl -q "kernel.${setting%=*}=$(sysctl -n "kernel.${setting%=*}")"
	sysctl -q "kernel.$setting"
done
run taskset -c "$cpu" perf record --no-bpf-event -N -e instructions:u -c 999983 -o "$tmp/data" \
	"$workloads/loop"
check_match "perf record takes a sample in each period" '\(10 samples\)' "$err"

echo 0 >/proc/sys/kernel/nmi_watchdog
idle=$(rigctl regs)
check "the NMI watchdog can be switched on" sysctl kernel.nmi_watchdog=1
started=$(rigctl regs)
check "it programs the PMU" test "$idle" != "$started"
check "its counter runs" test "$started" != "$(rigctl regs)"
finish
