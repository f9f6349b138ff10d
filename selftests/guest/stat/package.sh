#!/bin/bash
# SPDX-License-Identifier: MIT
# Package events. The rig's package uses 100 nJ for an instruction, and stock perf is the judge.
# The rig has no uncore, so a tree of our own in sysfs's place gives other PMUs an uncore's names.
# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../../lib/pmcread.sh"

[ "${PMCSHIM_RIG-}" = skylake ] || skip_all "the encodings are those of the rig's skylake"
pmus=/sys/bus/event_source/devices
energy=power/energy-pkg/
least=$((100 * loop_instructions))
# The package's energy includes the kernel's instructions, which its checkers multiply.
slack=1
[ ! -e /proc/lockdep ] || slack=20
cd "$tmp" || exit

check_refused "without the driver, the message names it" "modprobe rapl" -e $energy
modprobe rapl
at_exit modprobe -r rapl

# perf counts around pmcread, so it sees the loop, and pmcread's start and end as well.
run perf stat -a -x, -e $energy pmcread stat --csv -o csv -e "instructions:u,$energy" "$loop"
load_counts
judged=$((10#$(tr -d . <<<"${err%%,*}") * 10000000))
check_count "core events count beside it" $loop_instructions instructions:u
check_eq "through the module" module "$backend"
check_range "the energy is at least the loop's, and at most perf's" $least $judged "${value[$energy]}"
check_range "and perf saw little else" $least $((3 * slack * least)) $judged
check_match "it is marked as the package's" "$energy,[0-9]+,ok,[0-9.]+,nJ,,.*,watts,.*,true" "$(<csv)"

count --backend perf --exact -M package_joules,package_watts -e instructions:u "$loop"
check_range "joules, on the other back end" 1 $slack "${metric[package_joules]%.*}"
check_match "and watts" '^[0-9]+\.[0-9]*[1-9]' "${metric[package_watts]}"

PMCSHIM_EVENTS=instructions:u PMCSHIM_METRICS=package_joules PMCSHIM_REPORT=team.csv \
	"$workloads/regions" team
IFS=, read -r -a row < <(grep "^outer/loop,.*,$energy" team.csv)
# Four threads run 3,000,000 instructions, and each of them sees some of the others' too.
check_eq "threads side by side are not added up" "coarse nJ true" "${row[*]:9:3}"
check_range "their energy is that of the slowest" 100000000 $((3 * row[15])) "${row[8]}"
check_match "a region has its metrics" $'\nearly/work,[^\n]*,package_joules,,,0\\.0[2-9]' "$(<team.csv)"

paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit eval "echo $(<$paranoid) >$paranoid"
echo 2 >$paranoid
chmod 755 .
cp "$build/pmcread" .
member=(setpriv --reuid 65534 --regid 65534 --groups "$(stat -c %g /dev/pmcshim)")
run "${member[@]}" ./pmcread stat --backend module -e "instructions:u,$energy" echo ran
check_match "the module's group does not get it" "^125  .*$energy: .*CAP_PERFMON" "$status $out $err"

# pmu NAME TYPE FILE=TEXT...
pmu()
{
	local file

	mkdir -p "tree/$1/events" "tree/$1/format"
	for file in "type=$2" cpumask=0 "${@:3}"; do
		echo "${file#*=}" >"tree/$1/${file%%=*}"
	done
}

# in_tree COMMAND...: away from CPU 0, where only the workload then does floating point.
in_tree()
{
	# shellcheck disable=SC2016 # for the inner shell
	run taskset -c 1 unshare -m sh -c 'mount --bind tree "$0" && exec "$@"' $pmus "$@"
}

# Each counts the 10,000 floating-point instructions of workloads/mix.S.
for name in uncore_imc_0 uncore_imc_1 uncore_imc_free_running_0; do
	pmu $name "$(<$pmus/cpu/type)" format/event=config:0-7 format/umask=config:8-9,11 \
		events/cas_count_{read,write}{=event=0xc7\,umask=5,.scale=6.103515625e-5,.unit=MiB}
done
ln -s "$(realpath $pmus/cpu)" "$(realpath $pmus/power)" tree
mix=(taskset -c 0 "$workloads/mix")
in_tree pmcread stat --csv -o csv -e uncore_imc/cas_count_read/,uncore_imc_1/umask=5,event=199,name=one/ \
	"${mix[@]}"
load_counts
check_count "numbered instances are summed, in bytes" 1280000 uncore_imc/cas_count_read/
check_count "one instance, by its fields" 10000 one
in_tree perf stat -a -x, -e uncore_imc/cas_count_read/ "${mix[@]}"
judged=${err%%/,*}
in_tree pmcread stat -x, -e uncore_imc/cas_count_read/ "${mix[@]}"
check_eq "-x gives perf's value and unit" "$judged" "${err%%/,*}"
in_tree pmcread stat --csv -o csv -M 'memory_read_bandwidth,s=duration_time' "${mix[@]}"
load_counts
check_range "bandwidth is bytes over the time" 1279000 1281000 \
	"$(awk "BEGIN { printf \"%d\", ${metric[memory_read_bandwidth]} * ${metric[s]} }")"
in_tree pmcread stat -e uncore_imc/umask=8/ true
check_match "a value beyond its field is refused" "^125 .*does not fit" "$status $err"

# RAPL ignores config1, and its events 1 and 2 use 70 and 100 nJ for an instruction.
rm -r tree/uncore_*
for name in amd_umc_0 amd_umc_1; do
	pmu $name "$(<$pmus/power/type)" format/event=config1:0-7 format/rdwrmask=config:0-1
done
in_tree pmcread stat --csv -o csv -e dram-read-bytes,dram-write-bytes,$energy "$loop"
load_counts
# Two instances of 64 bytes for each 2^-32 J make 550 bytes for a nanojoule.
check_range "AMD's memory controllers: writes" 540 560 $((value[dram-write-bytes] / value[$energy]))
check_range "and reads" 378 392 $((value[dram-read-bytes] / value[$energy]))

# An energy counter that stands still, as some virtual machines have: true does no floating point.
rm tree/power
pmu power "$(<$pmus/cpu/type)" format/event=config:0-7 format/umask=config:8-15 \
	events/energy-pkg{=event=0xc7\,umask=5,.scale=1e-9,.unit=Joules}
in_tree pmcread compare --json --runs 1 -e $energy true true
check_match "compare takes no zero for energy" '"status": "not-counted"' "$out"
finish
