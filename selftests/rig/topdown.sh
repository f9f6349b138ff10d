#!/bin/bash
# SPDX-License-Identifier: MIT
# Stock perf counts the rig's top-down events, and the vendors' formulas are applied here.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

[ -n "${PMCSHIM_RIG-}" ] || skip_all "needs the rig"

# count WORKLOAD EVENT...: set the array $n to perf's counts of user mode.
count()
{
	local IFS=,

	run perf stat -x, -e "{${*:2}}:u" "$workloads/bound" "$1"
	mapfile -t n < <(cut -d, -f1 <<<"$err")
}

# Skylake's five events need the watchdog's counter.
at_exit sysctl -q "kernel.nmi_watchdog=$(</proc/sys/kernel/nmi_watchdog)"
echo 0 >/proc/sys/kernel/nmi_watchdog

# Of the 62 instructions of a round, the 61 simple ones fill 16 cycles of 4 slots or 11 of 6, and
# the branch takes one more. Start-up and interrupts add some, but less than a cycle a round.
case $PMCSHIM_RIG in
skylake)
	count retiring cycles r02c2
	check_range "independent additions overlap" 170000 179999 "${n[0]}"
	check_range "and each retires in one slot" 620000 620020 "${n[1]}"
	count speculation branch-misses r010e r02c2 r010d
	check_eq "a misprediction issues 8 cycles of uops" $((n[0] * 8 * 4)) $((n[1] - n[2]))
	check_eq "and recovers for 4" $((n[0] * 4)) "${n[3]}"
	;;
sapphirerapids)
	[ -e /sys/devices/cpu/events/slots ] || skip_all "this kernel's perf has no top-down events"
	count speculation slots topdown-{retiring,bad-spec,fe-bound,be-bound} r02c2 r04a4 r019c r02a4
	check_eq "the four events share out the slots" "${n[0]}" $((n[5] + n[6] + n[7] + n[8]))
	for i in 1 2 3 4; do
		check_range "byte $((i - 1)) of PERF_METRICS is its event's share, within a 255th" \
			$((n[i + 4] - n[0] / 255)) $((n[i + 4] + n[0] / 255)) "${n[i]}"
	done
	;;
lunarlake)
	# Eight other events fill a small core's general counters, so three must be on fixed ones.
	taskset -p -c 1 $$ >/dev/null
	count speculation cpu_atom/config={0x3c,0x73,0x19c,0x2c2,0x2a4,0x473,0x71,0x72,0xc4,0xc5,0x7ec4,0x7ec5}/
	check_eq "fixed counters 4 to 6 and the back end share out the slots" $((8 * n[0])) \
		$((n[1] + n[2] + n[3] + n[4]))
	check_eq "each counts its own share" "$((n[9] * 12 * 8)) ${n[6]} ${n[7]}" "${n[*]:1:3}"
	;;
zen4 | zen5)
	width=$((${PMCSHIM_RIG#zen} == 4 ? 6 : 8))
	count frontend cycles r1000001a0 r100001ea0 r07aa
	check_eq "every slot is dispatched or stalled" $((width * n[0])) $((n[1] + n[2] + n[3]))
	check_range "each of 61,440 lines comes 10 cycles late or more" $((61440 * 10 * width)) \
		$((width * n[0])) "${n[1]}"
	;;
esac
finish
