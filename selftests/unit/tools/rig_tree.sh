#!/bin/bash
# SPDX-License-Identifier: MIT
# tools/rig/run says what is wrong with a build tree before it builds or boots anything. These
# trees are mocks; "make check-own-kernel" boots a real one.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

rig=$top/tools/rig/run
cd "$tmp" || exit

# mock [SED-SCRIPT]: a tree that was built from the fragment, with this change.
mock()
{
	rm -rf linux
	mkdir -p linux/include/config linux/arch/x86/boot
	sed "${1-}" "$top/tools/rig/kernels/rig.config" | tee linux/.config >linux/include/config/auto.conf
	touch linux/{vmlinux,Module.symvers}
}

# refused NAME REGEX [OPTION...]
refused()
{
	run "$rig" --kernel linux "${@:3}" -- true
	check_match "$1" "^125 rig: .*$2" "$status $err"
}

mock '/_9P_FS=/d; /_DEVTMPFS=/d; s/SERIAL_8250=y/SERIAL_8250=m/; s/NET_9P=y/NET_9P=m/'
refused "each missing option is named, and the fix" \
	"needs CONFIG_DEVTMPFS=y CONFIG_SERIAL_8250=y CONFIG_9P_FS=y\. .*merge_config.sh .*rig.config"
mock '/_TRACEPOINTS=/d; s/# CONFIG_MODULE_SIG_FORCE .*/CONFIG_MODULE_SIG_FORCE=y/'
refused "so is what the module needs" "needs CONFIG_TRACEPOINTS=y CONFIG_MODULE_SIG_FORCE=n\."
mock '/_MODULES=/d; /_PCI=/d'
refused "but not with --no-load" "needs CONFIG_PCI=y CONFIG_VIRTIO_PCI=y\." --no-load
mock '/_SMP=/d; /_SUSPEND=/d'
refused "and what the rig's options need" \
	"needs CONFIG_SMP=y CONFIG_SUSPEND=y CONFIG_HARDLOCKUP_DETECTOR_PERF=y\." --suspend --watchdog
mock s/NR_CPUS=.*/NR_CPUS=2/
refused "vCPUs are not left out in silence" "CONFIG_NR_CPUS=4 or more" --smp 4

mock
sed -i /_9P_FS=/d linux/include/config/auto.conf
refused "an option that is not built yet" "built before .config got CONFIG_9P_FS=y"
mock s/9P_FS=y/9P_FS=m/
refused "a driver that is not built yet" "no fs/9p/9p.ko: run 'make modules'"
mock /_PVH=/d
touch -d yesterday linux/arch/x86/boot/bzImage
refused "a stale bzImage" "older than vmlinux"
rm linux/Module.symvers
refused "no list of exports" "no Module.symvers: run 'make modules'"
rm linux/vmlinux
refused "no kernel" "no vmlinux"
refused "a directory that was never configured" "no .config" --kernel linux/arch
refused "no directory" "'linux/vmlinux' is not a directory" --kernel linux/vmlinux
mv linux "my linux"
refused "a path with a space" "cannot use '.*/my linux', whose path has ' '" --kernel "my linux"

mock /_9P_FS=/d
run "$rig" --bisect --kernel linux -- true
check_eq "git bisect skips a kernel that cannot boot" 125 "$status"
run "$rig" --bisect --kernel ./linus -- true
check_eq "but stops at a mistyped option" 255 "$status"
finish
