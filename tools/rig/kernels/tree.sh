# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # tools/rig/run sets the options and paths.
# A developer's own kernel, in the directory where it was built: $tree. The rig only reads it.

fragment=$here/kernels/rig.config

# Does this value of --kernel mean a build tree, and not one of the rig's own kernels?
names_tree() {
	[[ $1 == */* || $1 == . || $1 == .. || -e ./$1/.config ]]
}

# kbuild puts paths into makefiles and shell commands without quoting them.
find_tree() {
	local unsafe='[][:space:]:;#$%&|<>()*?[\\`"'\'']'

	[ -d "$1" ] || die "--kernel '$1' is not a directory"
	tree=$(readlink -f -- "$1")
	[[ ! $tree =~ $unsafe ]] ||
		die "kbuild cannot use '$tree', whose path has '${BASH_REMATCH[0]}' in it:" \
			"build the kernel in a directory with a plainer name"
}

# .config can change after a build. auto.conf is what the last build used.
built_with() {
	grep -qx "CONFIG_$1=y" "$tree/include/config/auto.conf"
}

# The fragment's lines under one heading.
fragment_section() {
	sed -n "/^## $1\$/,/^## /p" "$fragment" | grep -E '^CONFIG_|^# CONFIG_\w+ is not set$'
}

# Print those of the settings on stdin that configuration file $1 does not have.
unmet_settings() {
	local setting

	while read -r setting; do
		case $setting in
		'# '*)
			setting=${setting#\# }
			! grep -q "^${setting%% *}=" "$1" || echo "${setting%% *}=n"
			;;
		# The initramfs loads these.
		*_VIRTIO_PCI=y | *9P*=y) grep -q "^${setting%y}[ym]" "$1" || echo "$setting" ;;
		*) grep -qxF "$setting" "$1" || echo "$setting" ;;
		esac
	done
}

needed_settings() {
	fragment_section "Needed to boot"
	[ -z "$load" ] || fragment_section "Needed by the module"
	[ "$smp" = 1 ] || echo CONFIG_SMP=y
	[ -z "$wants_suspend" ] || echo CONFIG_SUSPEND=y
	[[ -z $wants_watchdog || $watchdog = off ]] || echo CONFIG_HARDLOCKUP_DETECTOR_PERF=y
}

# need_file FILE TARGET: the kernel's make target that builds it.
need_file() {
	[ -e "$tree/$1" ] || die "$tree has no $1: run 'make $2' for that kernel"
}

check_configuration() {
	local unmet room

	[ -e "$tree/.config" ] ||
		die "$tree has no .config: name the directory that the kernel was built in," \
			"which after 'make O=DIRECTORY' is that one"
	unmet=$(needed_settings | unmet_settings "$tree/.config" | xargs)
	[ -z "$unmet" ] || die "the kernel in $tree needs $unmet. In its source, run this and build again:
  scripts/kconfig/merge_config.sh -O $tree $tree/.config ${fragment@Q}"

	need_file vmlinux all
	need_file include/config/auto.conf all
	unmet=$(needed_settings | unmet_settings "$tree/include/config/auto.conf" | xargs)
	[ -z "$unmet" ] || die "the kernel in $tree was built before .config got $unmet: build it again"

	# Linux would boot, and leave the other vCPUs out.
	room=$(sed -n 's/^CONFIG_NR_CPUS=//p' "$tree/include/config/auto.conf")
	((smp <= room)) || die "the kernel in $tree needs CONFIG_NR_CPUS=$smp or more, for --smp $smp"
}

# Die unless this run can boot the tree, and set $image.
check_tree() {
	local compressed=arch/x86/boot/bzImage driver

	check_configuration
	[ -z "$load" ] || need_file Module.symvers modules
	for driver in VIRTIO_PCI:drivers/virtio/virtio_pci NET_9P:net/9p/9pnet \
		NET_9P_VIRTIO:net/9p/9pnet_virtio 9P_FS:fs/9p/9p; do
		built_with "${driver%:*}" || need_file "${driver#*:}.ko" modules
	done

	# QEMU enters vmlinux by its PVH note, and boot() then takes interrupts from the MP table.
	built_with PVH && built_with X86_MPPARSE || image=bzImage
	[ "$image" = bzImage ] || return 0
	need_file "$compressed" bzImage
	[ ! "$tree/vmlinux" -nt "$tree/$compressed" ] ||
		die "$tree/$compressed is older than vmlinux: run 'make bzImage' for that kernel"
}

# The tree's own modules. Since Linux 6.2, modules.order names their objects.
tree_modules() {
	local path

	built_with MODULES && [ -e "$tree/modules.order" ] || return 0
	while read -r path; do
		[ ! -e "$tree/${path%.*}.ko" ] || echo "$tree/${path%.*}.ko"
	done <"$tree/modules.order"
}

# Fill the current directory with links, laid out as tools/rig/kernel's.
link_tree() {
	local release

	release=$(<"$tree/include/config/kernel.release")
	mkdir -p "root/lib/modules/$release/kernel"
	ln -s "root/lib/modules/$release" modules
	ln -s "$tree" build
	ln -s "$tree/vmlinux" "$tree/arch/x86/boot/bzImage" .
	ln -s "$tree"/modules.builtin{,.modinfo} modules
	tree_modules | xargs -r ln -st modules/kernel
	PATH=$PATH:/usr/sbin:/sbin depmod -b root "$release"
}

# Make $1/linux stand for the tree. $1 also takes our modules. After any build of the kernel it
# starts empty, since a changed header or export can change what the module's probes find.
lay_out_tree() (
	local state

	state=$({ tree_modules; printf '%s\n' "$tree"/{vmlinux,Module.symvers}; } |
		{ xargs stat -Lc '%n %s %y' 2>/dev/null || :; })
	mkdir -p "${1%/*}"
	exec 9>"$top/build/rig.lock"
	flock 9
	[[ ! -e $1/state || $state != "$(<"$1/state")" ]] || return 0
	rm -rf "$1"
	mkdir -p "$1/linux"
	cd "$1/linux" || return
	quietly "list the modules of $tree" link_tree
	echo "$state" >../state
)
