#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: check.sh [STAGE...]
# What a kernel developer does with the rig, on a real build tree. Each stage starts from Debian's
# source, unchanged.
# shellcheck disable=SC2016 # The quoted scripts are for other shells.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/slow/own_kernel/kernel.sh
. "$top/selftests/slow/own_kernel/kernel.sh"

rig=$top/tools/rig/run
stages=${*:-boot debugger in_tree fault bisect drivers_as_modules}
# Both tools must find the 10,000,004 instructions that the loop's source works out.
count='for tool in perf pmcread; do
	$tool stat -e instructions:u "$0" 2>&1 | awk "/instructions:u/ { gsub(/,/, \"\"); print \$1 }"
done'
exact=$'10000004\n10000004'

must()
{
	"${@:2}" >"$tmp/log" 2>&1 && return
	fail "$1" "$(tail -n 40 "$tmp/log")"
	finish
}

boot()
{
	must "the kernel builds" kernel_make
	run "$rig" --kernel "$tree" --smp 4 -- sh -c "$count"'
		nproc && uname -v && modprobe msr && ls /dev/cpu/0/msr' "$workloads/loop"
	check_match "the tree boots, counts exactly, and loads its own modules" \
		"^0 $exact"$'\n4\n'"#$(<"$tree/.version") .*/dev/cpu/0/msr\$" "$status $out$err"

	cd "$tree/.." || exit
	run "$top/selftests/run" --kernel build -b skylake rig/perf
	check_match "the kselftest of perf passes on it, by a relative path" '^0 .* 0 failed' "$status $out$err"
	cd "$top" || exit
}

# cpuid.ko takes the place of our module, which then comes back at another address.
debugger()
{
	local guest script

	must "the kernel builds" kernel_make
	"$rig" --kernel "$tree" --gdb --timeout 900 -- sh -c "$count"'
		rmmod pmcshim && modprobe cpuid && insmod "$PMCSHIM_KO" && pmcread stat true 2>/dev/null
		head -c 16 /dev/cpu/0/cpuid >/dev/null' \
		"$workloads/loop" </dev/null >"$tmp/counts" 2>"$tmp/invitation" &
	guest=$!
	must "the rig says how to attach" await grep -q 'gdb -x' "$tmp/invitation"
	script=$(sed -n 's/^ *gdb -x //p' "$tmp/invitation")
	check_eq "only its user can reach the stub" "700 socket" \
		"$(stat -c %a "${script%/*/*}") $(stat -c %F "${script%/*}/socket")"

	run gdb -nx -batch -x "$script" -ex 'tbreak x86_pmu_hw_config' -ex continue \
		-ex 'tbreak do_create' -ex continue -ex 'tbreak pmcshim_probes_exit' -ex continue \
		-ex 'tbreak do_create' -ex continue -ex 'tbreak cpuid_read' -ex continue -ex detach
	check_match "gdb stops in perf's x86 code" 'breakpoint 1, [^,]*x86_pmu_hw_config ' "$out$err"
	check_match "and in our module" 'breakpoint 2, [^,]*do_create ' "$out$err"
	check_match "and there after a reload" 'breakpoint 4, [^,]*do_create ' "$out$err"
	check_match "and in one of the tree's modules" 'breakpoint 5, [^,]*cpuid_read ' "$out$err"
	status=0
	wait "$guest" || status=$?
	check_eq "the guest then ends, with exact counts" "0 $exact" "$status $(<"$tmp/counts")"
}

# The same objects among their sources, as a build without O= leaves them. This copy also hides
# that its vmlinux can be booted, so the rig takes bzImage.
in_tree()
{
	local both=$tree/../in-tree

	must "the kernel builds" kernel_make
	rm -rf "$both"
	at_exit rm -rf "$both"
	cp -al "$tree" "$both"
	rm "$both"/{Makefile,source,.gitignore}
	cp -aln "$source/." "$both"
	cd "$both" || exit
	sed -i /CONFIG_PVH=/d .config include/config/auto.conf
	run "$rig" --kernel . -- sh -c "$count" "$workloads/loop"
	check_eq "a tree that holds its sources boots too, by bzImage" "0 $exact" "$status $out$err"
	cd "$top" || exit
}

# commit SUBJECT FILE SED-SCRIPT
commit()
{
	sed -i "$3" "$source/arch/x86/events/$2"
	must "commit: $1" events_git commit -qam "$1"
}

# perf then counts kernel mode for an event that excludes it. Nothing crashes or warns.
count_the_kernel_too()
{
	commit "the fault" core.c \
		'/|= ARCH_PERFMON_EVENTSEL_USR;/{n;s/exclude_kernel/exclude_idle/}'
}

fault()
{
	count_the_kernel_too
	must "the faulty kernel builds" kernel_make
	run "$top/selftests/run" --kernel "$tree" -b skylake rig/perf
	check_match "a kselftest exposes a wrong count" \
		"^1 .*expected '10000004 5000000', saw '[0-9]+ [0-9]+'" "$status $out$err"

	# Intel's selectors fault on a reserved bit.
	commit "a reserved bit" core.c 's/hw.config = ARCH_PERFMON_EVENTSEL_INT;/&event->hw.config |= 1ULL << 63;/'
	must "a second faulty kernel builds" kernel_make
	run "$rig" --kernel "$tree" --no-load --bisect -- perf stat -e branches:u true
	check_match "the rig exposes a bad MSR write, as bad to git bisect" \
		'^1 .*unchecked MSR access error: WRMSR to 0x18[6-9]' "$status $err"
}

# git tries the middle commit first, and there the module cannot be built.
bisect()
{
	commit "harmless" amd/ibs.c '$a /* one */'
	count_the_kernel_too
	commit "an export goes" amd/ibs.c 's|^EXPORT_SYMBOL(get_ibs_caps);|// &|'
	commit "the export is back" amd/ibs.c 's|^// \(EXPORT_SYMBOL\)|\1|'
	commit "harmless too" amd/ibs.c '$a /* two */'
	commit "and so is this" amd/ibs.c '$a /* three */'
	cat >"$tmp/step" <<-EOF
		make -s -j${JOBS:-1} -C ${source@Q} O=${tree@Q} olddefconfig all || exit 125
		${rig@Q} --kernel ${tree@Q} --bisect --timeout 900 -- sh -c \
			'perf stat -x, -e instructions:u "\$0" 2>&1 | grep ^10000004,' ${workloads@Q}/loop
	EOF
	must "the bisection starts" events_git bisect start HEAD pristine
	run events_git bisect run bash "$tmp/step" </dev/null
	note "$(events_git bisect log | grep '^#')"
	check_match "git bisect run finds the fault" \
		'^0 .*# skip: [^ ]* an export goes.*# first bad commit: [^ ]* the fault$' \
		"$status $(events_git bisect log)"
	events_git bisect reset 2>/dev/null
}

drivers_as_modules()
{
	printf 'CONFIG_%s\n' {VIRTIO_PCI,NET_9P,NET_9P_VIRTIO,9P_FS}=m >"$tmp/modular.config"
	must "the drivers become modules" configure "$tmp/modular.config"
	must "the modular kernel builds" kernel_make
	run "$rig" --kernel "$tree" -- sh -c "$count"'
		grep -cE "^(virtio_pci|9pnet|9pnet_virtio|9p) " /proc/modules' "$workloads/loop"
	check_eq "virtio and 9p may be modules" "0 $exact"$'\n4' "$status $out$err"
}

open_kernel
must "the kernel is configured" configure
check_eq "each option of the fragment takes effect on tinyconfig" "" \
	"$(grep ^CONFIG "$top/tools/rig/kernels/rig.config" | grep -vxFf "$tree/.config")"
for stage in $stages; do
	events_git checkout -qf --detach pristine
	"$stage"
done
finish
