#!/bin/bash
# SPDX-License-Identifier: MIT
# A guest that is not Linux, and never looks at the meter, finds a working PMU in the rig.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

image=$workloads/multiboot/count
rounds=100000
counts="$((2 * rounds + 6)) $rounds"

boot()
{
	run "$top/tools/rig/run" --smp 1 --timeout 300 --multiboot "$@"
}

boot "$image" --cpu skylake --append 0
check_eq "Intel's counters run from reset" "0 $counts" "$status $out$err"
boot "$image" --cpu zen4 --append 'ends with 128'
check_eq "so do AMD's, and the status is what the image wrote" "128 $counts" "$status $out$err"
boot "$image" --append 256 --fault frozen=pmc1
check_eq "faults apply, and a status above 255 is no success" "255 ${counts% *} 0" "$status $out"
boot "$image" --append reset
check_match "nor is a crash" "^125 $counts rig: the image stopped without" "$status $out $err"

boot "$tmp/missing"
check_match "a missing image is refused" "^125 rig: cannot read .*missing" "$status $err"
boot "$workloads/loop"
check_match "so is another kind of file" "^125 rig: .*no header of Multiboot" "$status $err"
boot "$image" -- true
check_match "and a command" "^125 rig: .*--append" "$status $err"
boot "$image" --kernel 6.12
check_match "and a kernel" "^125 rig: .*leave out --kernel" "$status $err"
finish
